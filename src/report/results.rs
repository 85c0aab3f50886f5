//! The results of a `run`, and merging those of several.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Provenance, assemble, gate::Gate, text::count};
use crate::scenario::{RunResult, Shard, Verdict};

/// The results of a `run`, as `--json` writes them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    /// What they are the results of.
    #[serde(default)]
    pub provenance: Provenance,
    /// How they compare with the baselines, if they have been compared.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// If the runs stand for the findings of a search: how much it tried.
    #[serde(skip)]
    pub search: Option<String>,
    /// Every run, by scenario, cloud and seed.
    pub runs: Vec<RunResult>,
}

impl Results {
    /// The runs that were made of a part. It notes if they are too few.
    pub fn new(runs: Vec<RunResult>, mut provenance: Provenance) -> Self {
        if let Some(part) = &provenance.part
            && let Some(planned) = part.planned().filter(|planned| *planned != runs.len())
        {
            let place = if part.shard.count() > 1 { format!(" of shard {}", part.shard) } else { String::new() };
            provenance.gaps.push(format!(
                "there are results for {} of the {}{place}",
                runs.len(),
                count(planned, "run")
            ));
        }
        Self { provenance, runs, ..Self::default() }
    }

    /// Named results as one. The shards of a run give what it would have given whole.
    pub fn merge(inputs: Vec<(String, Self)>, only: Option<Shard>) -> Self {
        let checked = inputs.into_iter().map(|(name, results)| (name, Self::new(results.runs, results.provenance)));
        let (works, mut provenance) =
            assemble(checked.map(|(name, results)| (name, results.provenance, results.runs)).collect(), only);
        let mut runs = Vec::new();
        for shards in works {
            // They were dealt out in turn.
            let mut hands: Vec<_> = shards.into_iter().map(Vec::into_iter).collect();
            while !hands.is_empty() {
                hands.retain_mut(|hand| hand.next().map(|run| runs.push(run)).is_some());
            }
        }
        let mut seen = BTreeSet::new();
        let mut repeats = runs.iter().filter(|run| !seen.insert((&run.scenario, &run.cloud, run.seed, &run.faults)));
        if let Some(RunResult { scenario, cloud, seed, .. }) = repeats.next() {
            let others = repeats.count();
            let more = if others > 0 { format!(", as are {others} more") } else { String::new() };
            provenance.gaps.push(format!("the run of {scenario} on {cloud} with seed {seed} is repeated{more}"));
        }
        Self { provenance, runs, ..Self::default() }
    }

    /// The gate's verdict, or else the worst run's. What is empty or partial is at best inconclusive.
    pub fn verdict(&self) -> Verdict {
        let floor = if self.doubts().is_empty() { Verdict::Passed } else { Verdict::Inconclusive };
        match &self.gate {
            Some(gate) => gate.verdict.max(floor),
            None => self.runs.iter().map(|run| run.verdict).fold(floor, Verdict::max),
        }
    }

    /// Why these results are not all that was asked for, or show nothing.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = self.provenance.gaps.clone();
        if self.runs.iter().all(|run| run.verdict == Verdict::Skipped) {
            doubts.push(match &self.provenance.part {
                _ if !self.runs.is_empty() => "nothing ran: every run was skipped".into(),
                Some(part) if part.shard.count() > 1 && part.planned() == Some(0) => {
                    let runs = count(part.runs.unwrap_or_default(), "run");
                    format!("shard {} is empty: it is a share of only {runs}, so use fewer shards", part.shard)
                }
                _ => "nothing ran".into(),
            });
        }
        doubts
    }

    /// How many runs have that verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.runs.iter().filter(|run| run.verdict == verdict).count()
    }

    /// Such as `9 passed, 0 failed, 2 skipped`.
    pub fn tally(&self) -> String {
        if let Some(search) = &self.search {
            return search.trim_end_matches('.').into();
        }
        let counts = [Verdict::Passed, Verdict::Failed, Verdict::Inconclusive, Verdict::Skipped]
            .map(|verdict| (verdict, self.count(verdict)))
            .into_iter()
            .filter(|(verdict, count)| matches!(verdict, Verdict::Passed | Verdict::Failed) || *count > 0);
        counts.map(|(verdict, count)| format!("{count} {verdict}")).collect::<Vec<_>>().join(", ")
    }
}
