//! What came of a run.

use serde::{Deserialize, Serialize};

use super::Violation;
use crate::{cause::Cause, trace::Entry};

/// The judgement on one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// It was not run: it is not for this cloud, or a fault cannot act on this cluster.
    Skipped,
    /// Everything expected held.
    Passed,
    /// The harness could not tell.
    Inconclusive,
    /// Something expected did not hold.
    Failed,
}

/// How a subject ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// It reports success.
    #[default]
    Succeeds,
    /// It reports a failure of any sort.
    Fails,
    /// It reports a failure that a person must act on.
    Blocked,
    /// It had not ended when the time was up.
    Hangs,
}

/// How a subject ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// The kind of end.
    pub outcome: Outcome,
    /// The causes that it named.
    pub causes: Vec<Cause>,
    /// Its own words.
    pub output: String,
}

/// One scenario on one cloud with one seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunResult {
    /// The scenario's name.
    pub scenario: String,
    /// The cloud's name.
    pub cloud: String,
    /// The seed.
    pub seed: u64,
    /// The judgement.
    pub verdict: Verdict,
    /// How long the subject took on the run's clock.
    pub simulated_seconds: f64,
    /// The same for every replay of the run; none on the wall clock.
    pub trace_digest: Option<String>,
    /// How the subject ended, if it ran.
    pub ending: Option<Ending>,
    /// Why the verdict is not `passed`.
    pub problems: Vec<String>,
    /// The checks that did not hold.
    #[serde(default)]
    pub violations: Vec<Violation>,
    /// Faults that had nothing to break, and what else a reader should know.
    pub notes: Vec<String>,
    /// What the simulator guessed.
    pub assumptions: Vec<String>,
    /// The command that runs it again.
    pub replay: String,
    /// What happened.
    #[serde(skip)]
    pub trace: Vec<Entry>,
}
