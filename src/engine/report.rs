//! How a run ended, for people and for programs.

use std::{fmt, time::Duration};

use serde::Serialize;

use crate::{cause::Cause, trace::StepState};

/// The result of running a plan. It holds no secret value.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    /// How each step ended, in the plan's order.
    pub steps: Vec<Outcome>,
    /// What went wrong, earliest first.
    pub failures: Vec<Failure>,
    /// What a reader should know even after a success, such as a fallback image being used.
    pub notes: Vec<String>,
}

/// How one step ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// The step's name.
    pub name: String,
    /// Done, failed, blocked or skipped.
    pub state: StepState,
    /// How long it ran, without its wait for other steps.
    pub took: Duration,
}

/// Why a step did not finish.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failure {
    /// The step's name.
    pub step: String,
    /// What kind of thing went wrong.
    pub cause: Cause,
    /// Whether the step cannot start until a person supplies something.
    pub blocked: bool,
    /// The object at fault, such as `deployment/web in shop`.
    pub object: Option<String>,
    /// What happened, in a sentence.
    pub summary: String,
    /// What shows it: exit codes, log lines, events.
    pub evidence: Vec<String>,
    /// What to do.
    pub advice: String,
}

impl Report {
    /// Whether every step finished.
    pub fn succeeded(&self) -> bool {
        self.steps.iter().all(|step| step.state == StepState::Done)
    }

    fn steps_in(&self, state: StepState) -> Vec<&str> {
        self.steps.iter().filter(|step| step.state == state).map(|step| step.name.as_str()).collect()
    }
}

impl Failure {
    fn same_as(&self, other: &Self) -> bool {
        (self.cause, &self.object, &self.summary) == (other.cause, &other.object, &other.summary)
    }

    fn describe(&self, steps: &[&str], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, verb) = if steps.len() == 1 { ("step", "is") } else { ("steps", "are") };
        let ending = if self.blocked { format!("{verb} blocked") } else { "failed".to_owned() };
        writeln!(f, "{noun} {} {ending}: {}", steps.join(", "), self.cause)?;
        self.explain(f)
    }

    fn explain(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.object {
            Some(object) => writeln!(f, "  {object}: {}", self.summary)?,
            None => writeln!(f, "  {}", self.summary)?,
        }
        self.evidence.iter().flat_map(|piece| piece.lines()).try_for_each(|line| writeln!(f, "    {line}"))?;
        writeln!(f, "  what to do: {}", self.advice)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.cause)?;
        self.explain(f)
    }
}

impl fmt::Display for Report {
    /// Steps that one problem stopped are named together.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups: Vec<(&Failure, Vec<&str>)> = Vec::new();
        for failure in &self.failures {
            match groups.iter_mut().find(|(first, _)| first.same_as(failure)) {
                Some((_, steps)) => steps.push(&failure.step),
                None => groups.push((failure, vec![&failure.step])),
            }
        }
        groups.iter().try_for_each(|(failure, steps)| failure.describe(steps, f))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        let total = self.steps.len();
        write!(
            f,
            "{} of {total} {} done",
            self.steps_in(StepState::Done).len(),
            if total == 1 { "step" } else { "steps" }
        )?;
        match self.steps_in(StepState::Skipped).as_slice() {
            [] => Ok(()),
            skipped => write!(f, "; skipped: {}", skipped.join(", ")),
        }
    }
}
