//! What fault-free runs have shown of a subject.

use std::{collections::BTreeSet, time::Duration};

use super::{Evidence, Key, compare::Samples};
use crate::{
    command::Timing,
    fault::secrets::Secrets,
    scenario::Ending,
    trace::{Event, Sent},
};

#[derive(Clone, Default)]
pub struct Baseline {
    /// The first run's.
    pub requests: Vec<Sent>,
    /// The step of each of the first run's effects, if the subject is the engine.
    pub effects: Vec<String>,
    /// The longest that one took, by its own reckoning.
    pub took: Duration,
    pub timing: Timing,
    pub(super) samples: Samples,
    /// Workloads that are not healthy even so.
    pub(super) unhealthy: BTreeSet<Key>,
    /// How a second run on the same cluster ended, with no secret in it, if it did not succeed.
    pub failed_rerun: Option<Ending>,
    pub(super) secrets: Secrets,
}

impl Baseline {
    pub(super) fn add(&mut self, run: &Evidence, secrets: Secrets) {
        if self.samples.first.is_empty() {
            self.requests = run.requests().cloned().collect();
            for entry in &run.trace {
                if let Event::Effect { step, .. } = &entry.event {
                    self.effects.push(step.clone());
                }
            }
        }
        self.took = self.took.max(run.took.saturating_sub(run.timing.hurried));
        self.timing = run.timing.most(self.timing);
        self.samples.first.extend(run.state.clone());
        self.unhealthy.extend(run.unhealthy.iter().cloned());
        self.secrets.0.extend(secrets.0);
        if let Some(rerun) = &run.rerun {
            match &rerun.state {
                Some(state) => self.samples.again.push(state.clone()),
                None => {
                    self.failed_rerun =
                        Some(Ending { output: run.redactor.redact(&rerun.ending.output), ..rerun.ending.clone() });
                }
            }
        }
    }

    /// Whether it has seen enough to know what differs anyway.
    pub(super) fn is_thorough(&self) -> bool {
        self.samples.first.len() > 1 && (!self.samples.again.is_empty() || self.failed_rerun.is_some())
    }

    /// Whether every fault-free run writes to an object of that name.
    pub fn steady(&self) -> BTreeSet<Key> {
        self.samples.steady()
    }
}
