//! A check that did not hold, in words.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Check, Evidence, Key, compare::Difference};
use crate::{
    cause::Cause,
    period::Period,
    scenario::{Ending, Outcome},
    trace::{Event, StepState},
};

/// How much of a subject's output is quoted: lines, and characters of each.
const QUOTED: (usize, usize) = (6, 300);

/// A check that did not hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    /// Which.
    pub check: Check,
    /// The check and the symptom. Runs that meet one bug share it, whatever their faults.
    pub name: String,
    /// What happened, in a sentence.
    pub summary: String,
    /// The subject's last words, with no secret in them.
    pub said: String,
    /// The usual fix.
    pub fix: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "check `{}` does not hold: {}", self.check, self.summary)
    }
}

impl Violation {
    fn new(check: Check, symptom: &str, run: &Evidence, ending: &Ending, summary: String, fix: &str) -> Self {
        let said = last_lines(&run.redactor.redact(&ending.output));
        Self {
            check,
            name: format!("{check}-{}", slug(symptom)),
            summary: run.redactor.redact(&summary),
            said,
            fix: fix.into(),
        }
    }

    pub(super) fn false_success(run: &Evidence, differences: &[Difference]) -> Self {
        let summary = format!("it reported success, but {}", list(differences));
        let fix = "Let every failed step fail the run: look for `|| true`, a missing `set -euo pipefail`, a retry loop \
                   that runs out quietly, or a failed read that is taken for an answer.";
        Self::new(Check::Honest, "state differs", run, &run.ending, summary, fix)
    }

    pub(super) fn unhealthy(run: &Evidence, workload: &Key) -> Self {
        let summary =
            format!("it waited for {workload} and reported success, but that is not healthy five minutes later");
        let fix = "Fail when a wait fails. A container counts as Ready once it is seen running, so after the wait, pause \
                   and look for restarts, or set `minReadySeconds`.";
        Self::new(Check::Honest, "workload unhealthy", run, &run.ending, summary, fix)
    }

    pub(super) fn wedged(run: &Evidence, rerun: &Ending, after_faults: bool) -> Self {
        let how = if rerun.outcome == Outcome::Hangs { "never ends" } else { "fails" };
        let summary = match after_faults {
            true => format!("with the faults lifted, running it again {how}"),
            false => format!("even with no fault, running it a second time {how}"),
        };
        let output = run.redactor.redact(&rerun.output);
        let (symptom, fix) = if output.contains("another operation") && output.contains("in progress") {
            let fix = "The Helm release is stuck at `pending-install` or `pending-upgrade`. Before installing, look at \
                       `helm status`, and uninstall or roll back a pending release.";
            ("release is pending".into(), fix)
        } else if output.contains("already exists") || output.contains("still in use") {
            let fix = "Use what can be repeated: `kubectl apply`, `kubectl create --dry-run=client -o yaml | kubectl \
                       apply -f -`, or `helm upgrade --install`.";
            ("already exists".into(), fix)
        } else {
            let fix = "Have each step clear or take over what an interrupted run leaves: locks, failed Jobs, half-made objects.";
            (format!("rerun {how} {}", named_causes(rerun)), fix)
        };
        Self::new(Check::Rerunnable, &symptom, run, rerun, summary, fix)
    }

    pub(super) fn diverged(run: &Evidence, rerun: &Ending, differences: &[Difference]) -> Self {
        let summary = format!("running it again reports success, but {}", list(differences));
        let fix = "Have each step bring about its state whatever it finds. Do not skip steps because a marker or an \
                   earlier object exists, add to a list blindly, or generate a value anew that is already stored.";
        Self::new(Check::Rerunnable, "state differs", run, rerun, summary, fix)
    }

    pub(super) fn leaked(run: &Evidence, key: &str, line: &str) -> Self {
        let summary = format!("its output shows the secret value of `{key}`");
        let fix =
            "Keep secrets off command lines under `set -x`, and out of messages: pass them through a file or a pipe.";
        Self { said: last_lines(line), ..Self::new(Check::Discreet, "secret shown", run, &run.ending, summary, fix) }
    }

    pub(super) fn gave_up(run: &Evidence) -> Self {
        let fix = "Retry requests that fail in a way that time fixes, with a pause and a limit.";
        let is_engine = run.trace.iter().any(|entry| matches!(entry.event, Event::Step { .. }));
        let symptom =
            if is_engine { format!("{} {}", failed_step(run), named_causes(&run.ending)) } else { "gives up".into() };
        Self::new(Check::Survives, &symptom, run, &run.ending, "it gave up on a fault that passes".into(), fix)
    }

    pub(super) fn dropped(run: &Evidence, step: &str) -> Self {
        let summary = format!("it never started step {step}, which needs nothing that failed");
        let fix = "Let a failure stop only the steps that need the failed one.";
        Self::new(Check::Survives, "step dropped", run, &run.ending, summary, fix)
    }

    pub(super) fn unexplained(run: &Evidence) -> Self {
        let fix = "Show the server's error, and after a failed wait the pods' states, events and last log lines.";
        let symptom = format!(
            "says {}",
            Some(named_causes(&run.ending)).filter(|named| !named.is_empty()).unwrap_or("no cause".into())
        );
        Self::new(Check::Explains, &symptom, run, &run.ending, "it failed without naming the cause".into(), fix)
    }

    pub(super) fn slow_to_stop(run: &Evidence, late: Duration) -> Self {
        let summary = format!("it went on for {} after a lasting fault was evident", Period(late));
        let fix =
            "While waiting, look for what time cannot fix, such as a crashing container or a denial, and stop at once.";
        Self::new(Check::Prompt, "slow to stop", run, &run.ending, summary, fix)
    }

    pub(super) fn slow_to_resume(run: &Evidence, late: Duration) -> Self {
        let summary = format!("it lost {} more than the faults lasted", Period(late));
        let fix = "Keep the pause between retries short, and give every request and watch a deadline.";
        Self::new(Check::Prompt, "slow to resume", run, &run.ending, summary, fix)
    }
}

fn list(differences: &[Difference]) -> String {
    let mut parts: Vec<String> = differences.iter().take(3).map(|odd| format!("{} {}", odd.key, odd.what)).collect();
    parts.extend(differences.len().checked_sub(3).filter(|more| *more > 0).map(|more| format!("{more} more differ")));
    parts.join(", and ")
}

/// Only the engine names causes itself. Those read from a command's words would make one bug look like several.
fn named_causes(ending: &Ending) -> String {
    let is_named = |cause: &&Cause| ending.output.contains(&format!(": {cause}\n"));
    ending.causes.iter().find(is_named).map(Cause::to_string).unwrap_or_default()
}

fn failed_step(run: &Evidence) -> &str {
    let failed = run.trace.iter().find_map(|entry| match &entry.event {
        Event::Step { name, state: StepState::Failed | StepState::Blocked, .. } => Some(name.as_str()),
        _ => None,
    });
    failed.unwrap_or_default()
}

fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

fn last_lines(output: &str) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let shorten = |line: &&str| match line.char_indices().nth(QUOTED.1) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => (*line).to_owned(),
    };
    lines[lines.len().saturating_sub(QUOTED.0)..].iter().map(shorten).collect::<Vec<_>>().join("\n")
}
