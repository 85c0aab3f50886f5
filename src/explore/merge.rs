//! Searches as one, and as the runs that reports are made of.

use std::collections::{BTreeMap, btree_map::Entry};

use super::{Coverage, Explored, Finding};
use crate::{
    report::{Provenance, Results, assemble},
    scenario::{Ending, Outcome, RunResult, Shard, Verdict},
};

impl Explored {
    /// Named results as one. The shards of a search that `--schedules` ends give what it would have given whole.
    pub fn merge(inputs: Vec<(String, Self)>, only: Option<Shard>) -> Self {
        let inputs = inputs.into_iter().map(|(name, explored)| (name, explored.provenance.clone(), explored));
        let (works, provenance) = assemble(inputs.collect(), only);
        let mut merged = Self { provenance, ..Self::default() };
        // Each bug with its list. One that any shard has confirmed is confirmed.
        let mut bugs: BTreeMap<(String, bool), (usize, Finding)> = BTreeMap::new();
        for mut shard in works.into_iter().flatten() {
            merged.schedules += shard.schedules;
            merged.coverage.add(&shard.coverage);
            for (list, findings) in shard.lists().into_iter().enumerate() {
                for finding in findings.drain(..) {
                    match bugs.entry((finding.violation.name.clone(), finding.reason.is_some())) {
                        Entry::Vacant(place) => drop(place.insert((list, finding))),
                        Entry::Occupied(mut place) => {
                            let kept = place.get_mut();
                            let seen = kept.1.seen + finding.seen;
                            if (list, finding.position) < (kept.0, kept.1.position) {
                                *kept = (list, finding);
                            }
                            kept.1.seen = seen;
                        }
                    }
                }
            }
        }
        bugs.into_values().for_each(|(list, finding)| merged.lists()[list].push(finding));
        merged.sort();
        merged
    }

    fn lists(&mut self) -> [&mut Vec<Finding>; 4] {
        [&mut self.findings, &mut self.accepted, &mut self.unconfirmed, &mut self.advice]
    }

    /// The gravest first, and then the earliest.
    pub(super) fn sort(&mut self) {
        for list in self.lists() {
            list.sort_by_key(|finding| (finding.violation.check, finding.position));
        }
    }

    /// Failed with a finding; inconclusive if it is partial, or could judge too little.
    pub fn verdict(&self) -> Verdict {
        match self.findings.is_empty() {
            false => Verdict::Failed,
            true if self.doubts().is_empty() => Verdict::Passed,
            true => Verdict::Inconclusive,
        }
    }

    /// Why the lack of a finding would show nothing.
    pub(super) fn doubts(&self) -> Vec<String> {
        let shard = self.provenance.part.as_ref().map(|part| part.shard).filter(|shard| shard.count() > 1);
        let too_few = match (self.schedules, self.coverage.inconclusive, shard) {
            (0, 0, Some(shard)) => {
                format!("shard {shard} tried no schedule: use fewer shards, more --schedules or more --budget")
            }
            (0, 0, None) => "no schedule was tried in the time".into(),
            _ => "the harness could not judge half of the schedules".into(),
        };
        let too_few = (self.schedules <= self.coverage.inconclusive && self.findings.is_empty()).then_some(too_few);
        self.provenance.gaps.iter().cloned().chain(too_few).collect()
    }

    /// A failed run for each finding, a skipped one for each that does not count, and one for the search itself.
    pub fn as_results(&self) -> Results {
        let mut runs: Vec<RunResult> =
            self.findings.iter().map(|finding| finding.as_run(Verdict::Failed, "")).collect();
        for (title, findings) in self.asides() {
            runs.extend(findings.iter().map(|finding| finding.as_run(Verdict::Skipped, &format!("{title}: "))));
        }
        let cloud = runs.first().map_or("all", |run| &run.cloud);
        let search = RunResult::blank("the search", cloud, 0);
        runs.push(RunResult { verdict: Verdict::Passed, about: self.tally(), ..search });
        let provenance = Provenance { gaps: self.doubts(), ..Provenance::default() };
        Results { search: Some(self.tally()), ..Results::new(runs, provenance) }
    }
}

impl Coverage {
    fn add(&mut self, other: &Self) {
        (self.writes, self.reads) = (self.writes.max(other.writes), self.reads.max(other.reads));
        self.sweep += other.sweep;
        self.swept += other.swept;
        self.random += other.random;
        self.idle += other.idle;
        self.inconclusive += other.inconclusive;
        self.note_doubt(other.doubt.clone());
    }

    /// Keeps the same one whatever order they come in.
    pub(super) fn note_doubt(&mut self, doubt: Option<String>) {
        self.doubt = self.doubt.take().into_iter().chain(doubt).min();
    }
}

impl Finding {
    fn as_run(&self, verdict: Verdict, prefix: &str) -> RunResult {
        let remark = self.reason.clone().unwrap_or_else(|| self.sentence());
        RunResult {
            verdict,
            faults: self.faults.iter().map(ToString::to_string).collect(),
            ending: Some(Ending::new(Outcome::default(), Vec::new(), self.violation.said.clone())),
            problems: vec![format!("{prefix}{remark}")],
            violations: vec![self.violation.clone()],
            replay: self.replay.clone().unwrap_or_default(),
            timeline: self.timeline.clone(),
            ..RunResult::blank(&self.violation.name, &self.cloud, 0)
        }
    }
}
