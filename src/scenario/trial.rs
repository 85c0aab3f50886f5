//! One scenario on one cloud with one seed: running it and its control, and reaching a verdict.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use super::{
    Expect, Origin, RunResult, Scenario, Verdict,
    play::{self, Play, Played},
};
use crate::{cloud::Cloud, cluster::real::Real, fault::Fault, trace::Event, wire::BoxError};

/// A run that is yet to be made.
#[derive(Clone)]
pub struct Trial {
    /// The scenario.
    pub scenario: Arc<Scenario>,
    /// The cloud.
    pub cloud: Cloud,
    /// The seed.
    pub seed: u64,
    /// Faults on top of the scenario's own.
    pub more_faults: Vec<Fault>,
}

impl Trial {
    /// Runs it on the simulator, on a paused clock and a runtime of its own.
    pub fn run(&self) -> RunResult {
        self.run_on(None)
    }

    /// Runs it on `real` and the wall clock, or else on the simulator.
    pub fn run_on(&self, real: Option<&Real>) -> RunResult {
        let mut result = self.blank_result(real);
        if self.scenario.clouds.as_ref().is_some_and(|clouds| clouds.iter().all(|cloud| cloud.name != self.cloud.name))
        {
            result.add(Verdict::Skipped, format!("it is not for {}", self.cloud.name));
            return result;
        }
        if let Some(reason) = real.and_then(|real| self.misfit(real.shape())) {
            result.add(Verdict::Skipped, reason);
            return result;
        }
        let ran = catch_unwind(AssertUnwindSafe(|| self.run_into(real, &mut result)));
        match ran.unwrap_or_else(|_| Err("kubesquall panicked; please report it with the replay command".into())) {
            Ok(()) if result.problems.is_empty() => result.verdict = Verdict::Passed,
            Ok(()) => {}
            Err(error) => result.give_up(error.to_string()),
        }
        result
    }

    fn run_into(&self, real: Option<&Real>, result: &mut RunResult) -> Result<(), BoxError> {
        let scenario = &*self.scenario;
        let faults: Vec<Fault> = scenario.faults.iter().chain(&self.more_faults).cloned().collect();
        let subject = scenario.subject.as_ref().ok_or("the scenario has no subject")?;
        let play = Play {
            scenario,
            subject,
            policy: &scenario.policy,
            faults: &faults,
            cloud: &self.cloud,
            seed: self.seed,
            real,
        };
        let expect = scenario
            .expect_on
            .iter()
            .find(|(cloud, _)| *cloud == self.cloud.name)
            .map_or(&scenario.expect, |(_, expect)| expect);

        let bites = drive(real, async {
            let played = match play.run().await {
                Err(play::Error::Unfit(unfit)) if unfit.beforehand => {
                    result.add(Verdict::Skipped, unfit.to_string());
                    return Ok(false);
                }
                played => played?,
            };
            result.record(&played);
            result.judge(&played, expect, "").await;
            Ok::<_, play::Error>(played.faults.is_empty() || played.faults.iter().any(|fault| fault.moot().is_none()))
        })??;

        let runs_here =
            |clouds: &Option<Vec<String>>| clouds.as_ref().map_or(bites, |clouds| clouds.contains(&self.cloud.name));
        if let Some(control) =
            scenario.control.as_ref().filter(|control| result.problems.is_empty() && runs_here(&control.clouds))
        {
            drive(real, async {
                let played = Play { policy: &control.policy, ..play }.run().await?;
                result.judge(&played, &control.expect, "control: ").await;
                if !result.problems.is_empty() {
                    (result.ending, result.trace) = (Some(played.ending), played.cluster.trace().entries());
                }
                Ok::<_, play::Error>(())
            })??;
        }
        Ok(())
    }

    fn blank_result(&self, real: Option<&Real>) -> RunResult {
        RunResult {
            scenario: self.scenario.name.clone(),
            cloud: self.cloud.name.clone(),
            seed: self.seed,
            verdict: Verdict::Skipped,
            simulated_seconds: 0.0,
            trace_digest: None,
            ending: None,
            problems: Vec::new(),
            notes: Vec::new(),
            assumptions: Vec::new(),
            replay: self.replay_command(real),
            trace: Vec::new(),
        }
    }

    fn replay_command(&self, real: Option<&Real>) -> String {
        let mut words = vec!["kubesquall".into(), "run".into()];
        match &self.scenario.origin {
            Origin::File(path) => words.push(path.display().to_string()),
            Origin::BuiltIn => words.extend(["--name".into(), self.scenario.name.clone()]),
        }
        let cloud = self.cloud.file.as_ref().unwrap_or(&self.cloud.name);
        words.extend(["--cloud".into(), cloud.clone(), "--seed".into(), self.seed.to_string()]);
        words.extend(self.more_faults.iter().flat_map(|fault| ["--fault".into(), fault.to_string()]));
        words.extend(real.into_iter().flat_map(|real| real.options().flags()));
        shell_words::join(words)
    }
}

/// A simulated run has a paused runtime to itself, so that nothing of one is left to disturb the next.
pub(super) fn drive<T>(real: Option<&Real>, run: impl Future<Output = T>) -> Result<T, BoxError> {
    if let Some(real) = real {
        return Ok(real.run(run)?);
    }
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build()?.block_on(run))
}

impl RunResult {
    fn add(&mut self, verdict: Verdict, problem: String) {
        self.verdict = self.verdict.max(verdict);
        self.problems.push(problem);
    }

    /// What the harness got wrong may be why an expectation failed, so this outranks a failure.
    fn give_up(&mut self, problem: String) {
        self.verdict = Verdict::Inconclusive;
        self.problems.insert(0, problem);
    }

    fn record(&mut self, played: &Played) {
        let trace = played.cluster.trace();
        self.simulated_seconds = played.took.as_secs_f64();
        self.trace_digest = played.cluster.clock().is_paused().then(|| trace.digest());
        self.ending = Some(played.ending.clone());
        self.trace = trace.entries();
        let moot = played
            .faults
            .iter()
            .filter_map(|fault| Some(format!("{} had nothing to break: {}", fault.name(), fault.moot()?)));
        self.notes.extend(moot);
        for entry in &self.trace {
            match &entry.event {
                Event::Note { detail } => self.notes.push(detail.clone()),
                Event::Assumption { detail } => self.assumptions.push(detail.clone()),
                _ => {}
            }
        }
    }

    async fn judge(&mut self, played: &Played, expect: &Expect, prefix: &str) {
        for idle in played.faults.iter().filter(|fault| fault.strikes() == 0 && fault.moot().is_none()) {
            self.add(
                Verdict::Failed,
                format!("{prefix}fault {} never fired; it was to act {}", idle.name(), idle.schedule()),
            );
        }
        let mut doubts = Vec::new();
        match expect.unmet(played).await {
            Ok(unmet) => unmet.into_iter().for_each(|unmet| self.add(Verdict::Failed, format!("{prefix}{unmet}"))),
            Err(error) => doubts.push(error.to_string()),
        }
        played.cluster.lift_faults().await;
        doubts.extend(played.faults.iter().filter_map(|fault| fault.error()));
        doubts.extend(played.cluster.trace().gaps().into_iter().map(|gap| format!("not modelled: {gap}")));
        doubts.into_iter().for_each(|doubt| self.give_up(format!("{prefix}{doubt}")));
    }
}
