//! Results for people and for machines.

mod agreement;
pub mod terminal;

pub use agreement::Agreement;
use serde::{Deserialize, Serialize};

use crate::scenario::{RunResult, Verdict};

/// The results of a `run`, as `--json` writes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    /// Every run, by scenario, cloud and seed.
    pub runs: Vec<RunResult>,
}

impl Results {
    /// The worst verdict. If nothing ran, nothing was shown, so that is inconclusive.
    pub fn verdict(&self) -> Verdict {
        let worst = self.runs.iter().map(|run| run.verdict).max();
        worst.filter(|worst| *worst != Verdict::Skipped).unwrap_or(Verdict::Inconclusive)
    }

    /// How many runs have that verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.runs.iter().filter(|run| run.verdict == verdict).count()
    }
}
