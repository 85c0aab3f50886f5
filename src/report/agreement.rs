//! How far the simulator and a real cluster agree.

use std::fmt::{self, Display, Formatter};

use crate::scenario::{RunResult, Verdict};

/// The same runs, in the same order, on both.
pub struct Agreement<'a> {
    /// On the simulator.
    pub simulated: &'a [RunResult],
    /// On the real cluster.
    pub real: &'a [RunResult],
}

impl Agreement<'_> {
    /// Whether every run that was made on both has the same verdict and causes.
    pub fn is_complete(&self) -> bool {
        self.pairs().all(|(simulated, real)| simulated.agrees_with(real))
    }

    fn pairs(&self) -> impl Iterator<Item = (&RunResult, &RunResult)> {
        let were_made = |(simulated, real): &(&RunResult, &RunResult)| {
            simulated.verdict != Verdict::Skipped && real.verdict != Verdict::Skipped
        };
        self.simulated.iter().zip(self.real).filter(were_made)
    }
}

impl Display for Agreement<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut compared, mut agreeing) = (0_usize, 0);
        for (simulated, real) in self.pairs() {
            compared += 1;
            if simulated.agrees_with(real) {
                agreeing += 1;
            } else {
                writeln!(f, "\n{} on {} differs", real.scenario, real.cloud)?;
                writeln!(f, "  simulator     {}\n  real cluster  {}", simulated.gist(), real.gist())?;
            }
        }
        match (agreeing * 100_usize).checked_div(compared) {
            Some(percent) => writeln!(f, "\n{agreeing} of {compared} runs agree in verdict and cause ({percent}%)"),
            None => writeln!(f, "\nNo scenario could run on both, so there is nothing to compare."),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn run(verdict: &str, cause: &str) -> RunResult {
        serde_json::from_value(json!({
            "scenario": "crash", "cloud": "generic", "seed": 0, "verdict": verdict, "simulated_seconds": 0,
            "ending": {"outcome": "fails", "causes": [cause], "output": ""},
            "problems": [], "notes": [], "assumptions": [], "replay": "",
        }))
        .unwrap()
    }

    #[test]
    fn another_verdict_or_cause_disagrees_and_a_skipped_run_does_not_count() {
        let simulated = &vec![run("passed", "out-of-memory"); 4];
        let real = &[
            run("passed", "out-of-memory"),
            run("passed", "container-exit"),
            run("failed", "out-of-memory"),
            run("skipped", "container-exit"),
        ];
        let agreement = Agreement { simulated, real };
        assert!(!agreement.is_complete());
        assert!(agreement.to_string().contains("real cluster  passed: fails (container-exit)"));
        assert!(agreement.to_string().ends_with("1 of 3 runs agree in verdict and cause (33%)\n"));
    }
}
