//! What came of a run.

use serde::{Deserialize, Serialize};

use super::{Timeline, Violation};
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, strum::Display)]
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
    /// Its exit code, unless it had to be stopped. That of the engine or of a function is 0 or 1.
    pub exit_code: Option<i32>,
    /// The causes that it named.
    pub causes: Vec<Cause>,
    /// Its own words.
    pub output: String,
}

impl Ending {
    /// The ending of a subject that has no exit code but the one that `outcome` stands for.
    pub fn new(outcome: Outcome, causes: Vec<Cause>, output: String) -> Self {
        let exit_code = (outcome != Outcome::Hangs).then_some(i32::from(outcome != Outcome::Succeeds));
        Self { outcome, exit_code, causes, output }
    }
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
    /// What the scenario shows.
    #[serde(default)]
    pub about: String,
    /// The faults, as `--fault` takes them.
    #[serde(default)]
    pub faults: Vec<String>,
    /// How the subject ended, if it ran.
    pub ending: Option<Ending>,
    /// Why the verdict is not `passed`.
    #[serde(default)]
    pub problems: Vec<String>,
    /// The checks that did not hold.
    #[serde(default)]
    pub violations: Vec<Violation>,
    /// Faults that had nothing to break, and what else a reader should know.
    #[serde(default)]
    pub notes: Vec<String>,
    /// What the simulator guessed.
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// The command that runs it again.
    #[serde(default)]
    pub replay: String,
    /// What happened, in short.
    #[serde(default)]
    pub timeline: Timeline,
    /// What happened.
    #[serde(skip)]
    pub trace: Vec<Entry>,
}

impl RunResult {
    /// A run that has not been made.
    pub fn blank(scenario: &str, cloud: &str, seed: u64) -> Self {
        Self {
            scenario: scenario.into(),
            cloud: cloud.into(),
            seed,
            verdict: Verdict::Skipped,
            simulated_seconds: 0.0,
            trace_digest: None,
            about: String::new(),
            faults: Vec::new(),
            ending: None,
            problems: Vec::new(),
            violations: Vec::new(),
            notes: Vec::new(),
            assumptions: Vec::new(),
            replay: String::new(),
            timeline: Timeline::default(),
            trace: Vec::new(),
        }
    }
}
