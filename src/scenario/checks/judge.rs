//! Holding runs to the checks. Before anything is held against a subject, more fault-free runs must bear it out.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;

use super::{Baseline, Check, Checks, Evidence, Key, Violation, compare::Difference, timely};
use crate::{
    fault::{Fault, ImagePullFails, Match},
    request::Verb,
    scenario::{
        Ending, Outcome,
        play::{self, Play},
    },
    trace::{Event, Sent},
};

/// Why a subject cannot be judged.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("the subject {} even with no fault", if .0.outcome == Outcome::Hangs { "does not end" } else { "fails" })]
    FailsAnyway(Ending),
    #[error("{0}")]
    Doubt(String),
    #[error(transparent)]
    Play(#[from] play::Error),
}

/// Judges runs of one subject on one cloud.
pub struct Judge<'a> {
    /// With no faults.
    play: Play<'a>,
    checks: Checks,
    baseline: Mutex<Arc<Baseline>>,
    runs: AtomicU64,
    /// Differences that a fault-free run made after them did not have.
    borne_out: Mutex<BTreeSet<Difference>>,
    awaited: Mutex<BTreeMap<Key, bool>>,
}

impl<'a> Judge<'a> {
    pub fn new(play: Play<'a>, checks: Checks) -> Self {
        let (baseline, runs, borne_out, awaited) = Default::default();
        Self { play: Play { faults: &[], ..play }, checks, baseline, runs, borne_out, awaited }
    }

    pub fn baseline(&self) -> Arc<Baseline> {
        self.baseline.lock().clone()
    }

    pub fn checks(&self) -> &Checks {
        &self.checks
    }

    /// Makes a fault-free run, and then a second on the same cluster if asked to. Each has a seed of its own.
    pub fn learn(&self, with_rerun: bool) -> Result<Evidence, Trouble> {
        let seed = self.play.seed.wrapping_add(self.runs.fetch_add(1, Ordering::Relaxed));
        let checks = [Check::Honest].into_iter().chain(with_rerun.then_some(Check::Rerunnable)).collect();
        let play = Play { seed, ..self.play };
        let (run, secrets) = play.on_own_runtime(async {
            let mut played = play.run().await?;
            let run = Evidence::gather(&play, &mut played, &self.baseline(), &checks).await?;
            Ok((run, play.secrets(&played.cluster)))
        })?;
        if let Some(doubt) = run.doubts.first() {
            return Err(Trouble::Doubt(doubt.clone()));
        } else if !run.succeeded() {
            return Err(Trouble::FailsAnyway(Ending { output: run.redactor.redact(&run.ending.output), ..run.ending }));
        }
        Arc::make_mut(&mut self.baseline.lock()).add(&run, secrets);
        Ok(run)
    }

    /// A run among `faults` that is given up on once it stalls for far longer than the fault-free ones.
    pub fn play<'b>(&'b self, faults: &'b [Fault]) -> Play<'b> {
        Play { faults, usual: Some(self.baseline().timing), ..self.play }
    }

    /// Makes a run among `faults`.
    pub fn observe(&self, faults: &[Fault], checks: &Checks) -> Result<Evidence, play::Error> {
        let play = self.play(faults);
        play.on_own_runtime(async { Evidence::gather(&play, &mut play.run().await?, &self.baseline(), checks).await })
    }

    /// The checks that do not hold for `run`, the gravest first.
    pub fn judge(&self, run: &Evidence) -> Result<Vec<Violation>, Trouble> {
        let mut violations = Vec::new();
        for check in &self.checks {
            violations.extend(match check {
                Check::Rerunnable => self.rerunnable(run)?,
                Check::Honest => self.honest(run)?,
                Check::Discreet => {
                    let outputs = [&run.ending].into_iter().chain(run.rerun.as_ref().map(|rerun| &rerun.ending));
                    let leak = outputs.into_iter().find_map(|ending| run.redactor.leak(&ending.output));
                    leak.map(|(key, line)| Violation::leaked(run, key, &line))
                }
                Check::Survives => timely::survives(run, &self.baseline(), &self.play),
                Check::Explains => timely::explains(run),
                Check::Prompt => timely::prompt(run, &self.baseline()),
            });
        }
        Ok(violations)
    }

    fn honest(&self, run: &Evidence) -> Result<Option<Violation>, Trouble> {
        let Some(state) = run.state.as_ref() else { return Ok(None) };
        // After a kill, what is missing is the rerun's doing.
        let is_the_reruns = run.is_a_rerun() && self.checks.contains(&Check::Rerunnable);
        if !(is_the_reruns || run.struck.is_empty()) {
            let is_litter = |odd: &Difference| odd.is_litter && run.requests().any(|sent| makes(sent, &odd.key));
            let differences = self.bear_out(run, |baseline| {
                let mut differences = baseline.samples.differences(state, !run.was_killed());
                differences.retain(|odd| !is_litter(odd));
                differences
            })?;
            if !differences.is_empty() {
                return Ok(Some(Violation::false_success(run, &differences)));
            }
        }
        // What is unhealthy anyway may be meant so, as a suspended Job is, unless the scenario says what images do.
        let counts_anyway = run.struck.is_empty() && !self.play.scenario.given.images.is_empty();
        for workload in run.unhealthy.iter().filter(|key| counts_anyway || !self.baseline().unhealthy.contains(key)) {
            if self.waited_for(run, workload)? {
                return Ok(Some(Violation::unhealthy(run, workload)));
            }
        }
        Ok(None)
    }

    fn rerunnable(&self, run: &Evidence) -> Result<Option<Violation>, Trouble> {
        let (ending, state) = match &run.rerun {
            Some(rerun) => (&rerun.ending, &rerun.state),
            None if run.is_a_rerun() => (&run.ending, &run.state),
            None => return Ok(None),
        };
        let after_faults = !run.struck.is_empty();
        let Some(state) = state else { return Ok(Some(Violation::wedged(run, ending, after_faults))) };
        let differences = self.bear_out(run, |baseline| {
            let mut samples = baseline.samples.clone();
            if after_faults {
                return samples.differences(state, false).into_iter().filter(|odd| !odd.is_litter).collect();
            }
            samples.again = vec![state.clone()];
            samples.drift()
        })?;
        Ok((!differences.is_empty()).then(|| Violation::diverged(run, ending, &differences)))
    }

    /// The differences that remain once enough is known of what differs anyway. On the wall clock, that takes a
    /// fault-free run that is later than the one in question, since a value may be the time of day.
    fn bear_out(
        &self,
        run: &Evidence,
        compare: impl Fn(&Baseline) -> Vec<Difference>,
    ) -> Result<Vec<Difference>, Trouble> {
        // A declared fallback is another image on purpose.
        let fell_back =
            run.trace.iter().any(|entry| matches!(&entry.event, Event::Note { detail } if detail.contains("fallback")));
        let compare = || {
            let mut differences = compare(&self.baseline());
            differences.retain(|odd| !(fell_back && odd.what.contains(".image")));
            differences
        };
        let is_new = |odd: &Difference| !self.play.is_paused() && !self.borne_out.lock().contains(odd);
        let suspected = compare();
        if suspected.is_empty() || (self.baseline().is_thorough() && !suspected.iter().any(is_new)) {
            return Ok(suspected);
        }
        self.learn(!self.baseline().is_thorough())?;
        let differences = compare();
        self.borne_out.lock().extend(differences.iter().cloned());
        Ok(differences)
    }

    /// A watch of the workload by name is a wait. Other looks may be only for show, so a run in which its pods never
    /// start decides.
    fn waited_for(&self, run: &Evidence, workload: &Key) -> Result<bool, Trouble> {
        let since_write = run.requests().rev().take_while(|sent| !(sent.writes && Key::of(sent) == *workload));
        let is_look = |sent: &&Sent| {
            !sent.info.verb.writes()
                && [&*workload.resource, "pods", "replicasets", "endpoints"].contains(&&*sent.info.resource)
        };
        let looks: Vec<&Sent> = since_write.filter(is_look).collect();
        if looks.is_empty() || looks.iter().any(|sent| sent.info.verb == Verb::Watch && Key::of(sent) == *workload) {
            return Ok(!looks.is_empty());
        } else if let Some(known) = self.awaited.lock().get(workload) {
            return Ok(*known);
        }
        let pods = Match::default().namespace(&workload.namespace).name(&format!("{}-*", workload.name));
        let (stuck, usual) =
            (self.observe(&[Fault::from(ImagePullFails::default()).matching(pods)], &Checks::new())?, self.baseline());
        let waited = !stuck.succeeded()
            || stuck.timing.was_cut
            || stuck.timing.longest.naps > usual.timing.longest.naps + 1
            || stuck.requests().count() > usual.requests.len() + 4
            || stuck.took > usual.took + Duration::from_secs(if self.play.is_paused() { 10 } else { 300 });
        self.awaited.lock().insert(workload.clone(), waited);
        Ok(waited)
    }
}

fn makes(sent: &Sent, key: &Key) -> bool {
    sent.writes && sent.info.verb != Verb::Delete && Key::of(sent) == *key
}
