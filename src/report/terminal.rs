//! Results as text: a scenario-by-cloud table, then what went wrong.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::Results;
use crate::{
    scenario::{RunResult, Verdict},
    trace::{Entry, Event, StepState},
};

/// How many trace lines a failure shows.
const TRACE_LINES: usize = 12;

/// The whole report. It has colour codes, for a stream that strips them where they are not wanted.
pub struct Report<'a>(pub &'a Results);

/// Why one run did not pass, and how to run it again.
pub struct Explanation<'a>(pub &'a RunResult);

fn look(verdict: Verdict) -> (&'static str, Style) {
    match verdict {
        Verdict::Passed => ("ok", AnsiColor::Green.on_default()),
        Verdict::Failed => ("FAIL", AnsiColor::Red.on_default().bold()),
        Verdict::Inconclusive => ("?", AnsiColor::Yellow.on_default().bold()),
        Verdict::Skipped => ("-", Style::new().dimmed()),
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.table(f)?;
        self.notes(f)?;
        for run in self.0.runs.iter().filter(|run| run.verdict > Verdict::Passed) {
            let (_, style) = look(run.verdict);
            writeln!(f, "\n{style}{}{style:#} {} on {}, seed {}", run.verdict, run.scenario, run.cloud, run.seed)?;
            write!(f, "{}", Explanation(run))?;
        }
        let counts = [Verdict::Passed, Verdict::Failed, Verdict::Inconclusive, Verdict::Skipped]
            .into_iter()
            .filter(|verdict| matches!(verdict, Verdict::Passed | Verdict::Failed) || self.0.count(*verdict) > 0)
            .map(|verdict| format!("{} {verdict}", self.0.count(verdict)));
        writeln!(f, "\n{}", counts.collect::<Vec<_>>().join(", "))
    }
}

impl Report<'_> {
    fn rows(&self) -> impl Iterator<Item = &[RunResult]> {
        self.0.runs.chunk_by(|left, right| left.scenario == right.scenario)
    }

    fn table(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let clouds = distinct(self.0.runs.iter().map(|run| run.cloud.as_str()));
        let name_width = self.0.runs.iter().map(|run| run.scenario.chars().count()).fold("scenario".len(), usize::max);
        // The last column is not padded, so that no line ends in spaces.
        let width = |cloud: &str| if Some(&cloud) == clouds.last() { 0 } else { cloud.chars().count().max(4) };
        write!(f, "{:name_width$}", "scenario")?;
        clouds.iter().try_for_each(|cloud| write!(f, "  {cloud:0$}", width(cloud)))?;
        for runs in self.rows() {
            write!(f, "\n{:name_width$}", runs[0].scenario)?;
            for cloud in &clouds {
                let worst = runs.iter().filter(|run| run.cloud == *cloud).map(|run| run.verdict).max();
                let (word, style) = look(worst.unwrap_or(Verdict::Skipped));
                write!(f, "  {style}{word:0$}{style:#}", width(cloud))?;
            }
        }
        writeln!(f)
    }

    /// Each remark once for a scenario, with the clouds that it holds on. A lone run lists its assumptions too.
    fn notes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for runs in self.rows() {
            let remarks = |run: &RunResult| {
                let skipped = run
                    .problems
                    .iter()
                    .filter(|problem| run.verdict == Verdict::Skipped && !problem.starts_with("it is not for"));
                run.notes.iter().cloned().chain(skipped.map(|why| format!("skipped: {why}"))).collect::<Vec<_>>()
            };
            for remark in distinct(runs.iter().flat_map(remarks)) {
                let clouds =
                    distinct(runs.iter().filter(|run| remarks(run).contains(&remark)).map(|run| run.cloud.as_str()));
                let everywhere = runs.iter().all(|run| clouds.contains(&run.cloud.as_str()));
                let scope = if everywhere { String::new() } else { format!(" on {}", clouds.join(", ")) };
                lines.push(format!("{}{scope}: {remark}", runs[0].scenario));
            }
        }
        match &self.0.runs[..] {
            [only] => lines.extend(only.assumptions.iter().map(|assumption| format!("assumed: {assumption}"))),
            runs if runs.iter().any(|run| !run.assumptions.is_empty()) => {
                lines.push("The simulator made assumptions; --json lists them, as does a single run.".into());
            }
            _ => {}
        }
        if lines.is_empty() { Ok(()) } else { writeln!(f, "\n{}", printable(&lines.join("\n"))) }
    }
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let run = self.0;
        let mut section = |title: &str, text: &str| match text.trim_end() {
            "" => Ok(()),
            text => writeln!(f, "  {title}\n    {}", printable(text).replace('\n', "\n    ")),
        };
        section("problems:", &run.problems.join("\n"))?;
        section("the subject said:", run.ending.as_ref().map_or("", |ending| &ending.output))?;
        section("trace:", &key_lines(&run.trace).join("\n"))?;
        writeln!(f, "  replay: {}", run.replay)
    }
}

/// The first and the last of the entries that tell of trouble, without repeats.
fn key_lines(trace: &[Entry]) -> Vec<String> {
    let tells = |entry: &&Entry| match &entry.event {
        Event::Fault { .. } | Event::Retry { .. } | Event::Gap { .. } | Event::Note { .. } => true,
        Event::Step { state, .. } => matches!(state, StepState::Waiting | StepState::Blocked | StepState::Failed),
        Event::Pod { state, .. } => !matches!(&**state, "Pending" | "ContainerCreating" | "Running" | "Completed"),
        _ => false,
    };
    let mut seen = std::collections::BTreeSet::new();
    let mut lines: Vec<String> =
        trace.iter().filter(tells).filter(|entry| seen.insert(entry.event.to_string())).map(Entry::to_string).collect();
    if lines.len() > TRACE_LINES {
        let left_out = TRACE_LINES / 2..lines.len() - TRACE_LINES / 2;
        lines.splice(left_out.clone(), [format!("{:>9} {} more", "…", left_out.len())]);
    }
    lines
}

/// A subject's words must not drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' && c != '\t' { '\u{fffd}' } else { c }).collect()
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}
