//! One scenario on one cloud with one seed: running it and its control, and reaching a verdict.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use tokio_util::sync::CancellationToken;

use super::{
    Check, Checks, Expect, Origin, Outcome, RunResult, Scenario, Subject, Verdict,
    checks::{Evidence, Judge, Redactor, Trouble},
    play::{self, Play, Played},
    timeline::Course,
};
use crate::{cloud::Cloud, cluster::real::Real, command::Confinement, fault::Fault, trace::Event, wire::BoxError};

/// How runs are made, whatever their scenario.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// The checks that fail a run, instead of the scenario's.
    pub checks: Option<Checks>,
    /// How commands are confined.
    pub confinement: Confinement,
    /// Ends the runs under way, and all that they started.
    pub stop: CancellationToken,
}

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
    /// How it is made.
    pub setting: Setting,
}

impl Trial {
    /// A run of `scenario` on the generic cloud, with seed 0.
    pub fn of(scenario: Scenario) -> Self {
        Self {
            scenario: Arc::new(scenario),
            cloud: Cloud::default(),
            seed: 0,
            more_faults: Vec::new(),
            setting: Setting::default(),
        }
    }

    /// Whether its subject is a command that is not confined, so that no other may run meanwhile.
    pub fn needs_the_machine(&self) -> bool {
        matches!(self.scenario.subject, Some(Subject::Command(_)))
            && self.setting.confinement == Confinement::Unconfined
    }

    /// Runs it on the simulator, on a runtime of its own. Only a command is on the wall clock.
    pub fn run(&self) -> RunResult {
        self.run_on(None)
    }

    /// Runs it on `real` and the wall clock, or else on the simulator.
    pub fn run_on(&self, real: Option<&Real>) -> RunResult {
        let _span =
            tracing::info_span!("run", scenario = self.scenario.name, cloud = self.cloud.name, seed = self.seed)
                .entered();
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

    /// A run of it among `faults`.
    pub(crate) fn play<'a>(&'a self, subject: &'a Subject, faults: &'a [Fault], real: Option<&'a Real>) -> Play<'a> {
        let scenario = &*self.scenario;
        Play {
            scenario,
            subject,
            policy: &scenario.policy,
            faults,
            cloud: &self.cloud,
            seed: self.seed.wrapping_add(scenario.seed),
            real,
            confinement: self.setting.confinement,
            hurried: scenario.found.is_some(),
            usual: None,
            stop: &self.setting.stop,
        }
    }

    fn run_into(&self, real: Option<&Real>, result: &mut RunResult) -> Result<(), BoxError> {
        let scenario = &*self.scenario;
        let faults: Vec<Fault> = scenario.faults.iter().chain(&self.more_faults).cloned().collect();
        let subject = scenario.subject.as_ref().ok_or("the scenario has no subject")?;
        let play = self.play(subject, &faults, real);
        let expect = scenario
            .expect_on
            .iter()
            .find(|(cloud, _)| *cloud == self.cloud.name)
            .map_or(&scenario.expect, |(_, expect)| expect);
        let judge = self.judge(play, expect, result)?;

        let play = judge.play(&faults);
        let observed = play.on_own_runtime(async {
            let mut played = play.run().await?;
            result.record(&played);
            // The fix for a finding may do away with the request that its fault struck.
            if scenario.found.is_some() {
                result.notes.extend(played.idle_faults());
            } else {
                played.idle_faults().for_each(|remark| result.add(Verdict::Failed, remark));
                result.hold_to(&played, expect, "").await;
            }
            if !result.problems.is_empty() {
                // What is to stay ready has been watched for longer.
                result.trace = played.cluster.trace().entries();
            }
            let bites = played.faults.is_empty() || played.faults.iter().any(|fault| fault.moot().is_none());
            Ok((Evidence::gather(&play, &mut played, &judge.baseline(), judge.checks()).await?, bites))
        });
        let (run, bites) = match observed {
            Err(play::Error::Unfit(unfit)) if unfit.beforehand => {
                result.add(Verdict::Skipped, unfit.to_string());
                return Ok(());
            }
            observed => observed?,
        };
        result.ending = Some(run.ending.clone());
        result.redact(&run.redactor);
        result.violations = judge.judge(&run)?;
        for violation in result.violations.clone() {
            let is_news = !violation.said.is_empty()
                && !result.ending.as_ref().is_some_and(|ending| ending.output.contains(&violation.said));
            let quote = if is_news { format!("\n  {}", violation.said.replace('\n', "\n  ")) } else { String::new() };
            result.add(Verdict::Failed, format!("{violation}{quote}"));
        }
        run.doubts.iter().for_each(|doubt| result.give_up(doubt.clone()));
        if !result.violations.is_empty() {
            result.trace = run.whole_trace();
        }
        result.timeline = run.course.timeline(&result.trace, &run.redactor, result.problems.is_empty());

        let runs_here =
            |clouds: &Option<Vec<String>>| clouds.as_ref().map_or(bites, |clouds| clouds.contains(&self.cloud.name));
        if let Some(control) =
            scenario.control.as_ref().filter(|control| result.problems.is_empty() && runs_here(&control.clouds))
        {
            play.on_own_runtime(async {
                let played = Play { policy: &control.policy, ..play }.run().await?;
                // With a defence off, one fault may end the run before the next has its turn.
                if played.faults.iter().all(|fault| fault.strikes() == 0) {
                    played.idle_faults().for_each(|remark| result.add(Verdict::Failed, format!("control: {remark}")));
                }
                result.hold_to(&played, &control.expect, "control: ").await;
                played.cluster.lift_faults().await;
                played.doubts().into_iter().for_each(|doubt| result.give_up(format!("control: {doubt}")));
                if !result.problems.is_empty() {
                    (result.ending, result.trace) = (Some(played.ending.clone()), played.cluster.trace().entries());
                    result.timeline = Course::of(&played).timeline(&result.trace, &run.redactor, false);
                    result.redact(&run.redactor);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// A judge of the checks that apply, which has seen a fault-free run if they need one.
    fn judge<'a>(&self, play: Play<'a>, expect: &Expect, result: &mut RunResult) -> Result<Judge<'a>, BoxError> {
        let scenario = &*self.scenario;
        let selected =
            self.setting.checks.clone().or(scenario.checks.clone()).or(scenario.found.map(|check| [check].into()));
        let is_meant_to_fail = expect.outcome() != Outcome::Succeeds;
        let mut checks = selected.clone().unwrap_or_else(|| {
            let mut usual = Check::usual(play.subject);
            // The scenario says better how it is to fail, and another run on a real cluster takes minutes.
            usual.retain(|check| !(is_meant_to_fail && matches!(check, Check::Survives | Check::Explains)));
            usual.retain(|check| {
                !(check.needs_baseline() && (play.real.is_some() || is_meant_to_fail && play.faults.is_empty()))
            });
            usual
        });
        let judge = Judge::new(play, checks.clone());
        if !checks.iter().any(|check| check.needs_baseline()) && !play.hurried {
            return Ok(judge);
        }
        match judge.learn(false) {
            Ok(_) => return Ok(judge),
            Err(Trouble::FailsAnyway(ending)) if selected.is_some() => {
                result.ending = Some(ending);
                return Err(
                    "the subject does not succeed even with no fault, so it cannot be held to the checks".into()
                );
            }
            // The run itself will show what is wrong.
            Err(Trouble::FailsAnyway(_) | Trouble::Doubt(_)) if selected.is_none() => {
                // The faults are not why it fails, so it is not blamed for how it meets them.
                checks.retain(|check| *check == Check::Discreet)
            }
            Err(trouble) => return Err(trouble.into()),
        }
        Ok(Judge::new(play, checks))
    }

    fn blank_result(&self, real: Option<&Real>) -> RunResult {
        RunResult {
            about: self.scenario.about.clone(),
            faults: self.scenario.faults.iter().chain(&self.more_faults).map(Fault::to_string).collect(),
            replay: self.replay_command(real),
            ..RunResult::blank(&self.scenario.name, &self.cloud.name, self.seed)
        }
    }

    fn replay_command(&self, real: Option<&Real>) -> String {
        let mut words = vec!["kubesquall".into(), "run".into()];
        match &self.scenario.origin {
            Origin::File(path) => words.push(path.display().to_string()),
            Origin::Code => return format!("call `Trial::run` on {} with seed {}", self.cloud.name, self.seed),
            Origin::BuiltIn => words.extend(["--name".into(), self.scenario.name.clone()]),
        }
        let cloud = self.cloud.file.as_ref().unwrap_or(&self.cloud.name);
        words.extend(["--cloud".into(), cloud.clone(), "--seed".into(), self.seed.to_string()]);
        words.extend(self.more_faults.iter().flat_map(|fault| ["--fault".into(), fault.to_string()]));
        words.extend(real.into_iter().flat_map(|real| real.options().flags()));
        words.extend(self.setting.confinement.flag().map(String::from));
        if let Some(checks) = &self.setting.checks {
            words.extend(["--checks".into(), checks.iter().map(Check::to_string).collect::<Vec<_>>().join(",")]);
        }
        shell_words::join(words)
    }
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

    fn redact(&mut self, redactor: &Redactor) {
        let output = self.ending.iter_mut().map(|ending| &mut ending.output);
        for text in output.chain(&mut self.problems).chain(&mut self.notes).chain(&mut self.assumptions) {
            *text = redactor.redact(text);
        }
    }

    fn record(&mut self, played: &Played) {
        let trace = played.cluster.trace();
        // With no more digits than this, it reads back from JSON as the same number.
        self.simulated_seconds = played.took.as_micros() as f64 / 1e6;
        self.trace_digest = played.cluster.clock().is_paused().then(|| trace.digest());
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

    async fn hold_to(&mut self, played: &Played, expect: &Expect, prefix: &str) {
        match expect.unmet(played).await {
            Ok(unmet) => unmet.into_iter().for_each(|unmet| self.add(Verdict::Failed, format!("{prefix}{unmet}"))),
            Err(error) => self.give_up(format!("{prefix}{error}")),
        }
    }
}
