//! The result of an import, for people and for programs.

use std::fmt;

use serde_json::{Value, json};

use super::{Diagnosis, Finding, Imported, Quote};
use crate::{
    report::text::{excerpt, printable},
    scenario::{RunResult, Verdict},
};

/// What came of an import.
pub struct Summary<'a> {
    /// What the report shows.
    pub diagnosis: &'a Diagnosis,
    /// The scenario and its run, if there was a cause to make one of.
    pub imported: Option<(&'a Imported, &'a RunResult)>,
}

impl Summary<'_> {
    /// Whether the symptom came back, which is what the scenario expects: the report's cause and its particulars.
    pub fn is_reproduced(&self) -> bool {
        self.imported.is_some_and(|(_, run)| run.verdict == Verdict::Passed)
    }

    /// As `--json` gives it.
    pub fn to_json(&self) -> Value {
        let Diagnosis { findings, symptoms, cloud, tool, replaced, .. } = self.diagnosis;
        let (imported, run) = self.imported.unzip();
        let is_a_fault = |finding: &&Finding| finding.is_a_fault() && imported.is_some();
        let (faults, others): (Vec<_>, Vec<_>) = findings.iter().partition(is_a_fault);
        json!({
            "faults": faults, "other_causes": others, "symptoms": symptoms,
            "scenario": imported.map(|imported| imported.scenario.to_string_lossy()),
            "fixture": imported.map(|imported| imported.fixture.to_string_lossy()),
            "reproduced": self.is_reproduced(),
            "output": run.and_then(|run| Some(&run.ending.as_ref()?.output)),
            "collect": if imported.is_some() { Vec::new() } else { self.diagnosis.questions() },
            "cloud": cloud, "tool": tool, "replaced": replaced, "notes": self.notes(),
        })
    }

    fn notes(&self) -> Vec<&String> {
        self.diagnosis.notes.iter().chain(self.imported.iter().flat_map(|(imported, _)| &imported.notes)).collect()
    }

    fn write_causes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, finding) in self.diagnosis.findings.iter().enumerate() {
            let heading = match (index, finding.certain) {
                (0, true) => "cause",
                (0, false) => "likely cause",
                (_, true) => "also shown",
                (_, false) => "also hinted at",
            };
            writeln!(f, "{heading}: {}", finding.cause)?;
            finding.evidence.iter().try_for_each(|quote| writeln!(f, "{quote}"))?;
            if index == 0 {
                writeln!(f, "  what to do: {}", finding.cause.advice())?;
            }
        }
        Ok(())
    }

    fn write_doubts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnosis { findings, symptoms, .. } = self.diagnosis;
        if let Some(root) = findings.first() {
            return writeln!(f, "\n{} is not a fault of the catalogue, so no scenario was written.", root.cause);
        }
        let what = if symptoms.is_empty() { "no failure that is known here" } else { "only a symptom" };
        writeln!(f, "cannot tell: the report shows {what}")?;
        symptoms.iter().try_for_each(|symptom| writeln!(f, "symptom: {}\n{}", symptom.what, symptom.evidence))?;
        writeln!(f, "\nImport it again with what these print, or use `kubesquall import --context NAME`:")?;
        self.diagnosis.questions().iter().try_for_each(|question| writeln!(f, "  {question}"))
    }

    fn write_run(&self, imported: &Imported, run: &RunResult, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scenario = imported.scenario.to_string_lossy();
        writeln!(f, "\ncloud:    {}\nfixture:  {}\nscenario: {scenario}", run.cloud, imported.fixture.display())?;
        let replaced: Vec<String> =
            self.diagnosis.replaced.iter().map(|(sort, count)| format!("{sort} ({count})")).collect();
        writeln!(f, "replaced: {}", if replaced.is_empty() { "nothing".into() } else { replaced.join(", ") })?;

        writeln!(f, "\n{}", if self.is_reproduced() { "reproduced:" } else { "not reproduced:" })?;
        let output = run.ending.as_ref().map(|ending| excerpt(&ending.output, 16)).unwrap_or_default();
        let lines = run.problems.iter().map(String::as_str).chain(output.lines());
        lines.filter(|line| !line.contains("what to do:")).try_for_each(|line| writeln!(f, "  {}", printable(line)))?;

        let scenario = shell_words::quote(&scenario);
        writeln!(f, "\nrun it again: kubesquall run {scenario}\nlook around:  kubesquall serve {scenario}")?;
        imported.install.iter().try_for_each(|install| {
            writeln!(f, "  and there:  kubectl apply -f {}", shell_words::quote(&install.to_string_lossy()))
        })
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_causes(f)?;
        match self.imported {
            Some((imported, run)) => self.write_run(imported, run, f)?,
            None => self.write_doubts(f)?,
        }
        self.notes().iter().try_for_each(|note| writeln!(f, "note: {}", printable(note)))
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "  {:>4} | {}", self.line.map(|line| line.to_string()).unwrap_or_default(), printable(&self.text))
    }
}
