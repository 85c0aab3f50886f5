//! Running the steps of a plan, each as soon as those that it needs are done.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock, atomic::AtomicUsize},
    time::Duration,
};

use futures::{
    FutureExt, TryFutureExt,
    channel::oneshot,
    future::{BoxFuture, join_all, try_join, try_join_all},
};
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{
    Failure, Options, Outcome, Plan, Report,
    api::Catalogue,
    connection::Connection,
    flight::SingleFlight,
    install::Unserved,
    journal::{Cluster, Journal},
    problem::{Problem, Result},
    redact::Redactor,
    references::Reference,
    step::Step,
};
use crate::{
    host::Host,
    input,
    trace::{Event, StepState},
};

/// Longer texts lose their middle. The server's refusal of a changed Job quotes its whole template.
const QUOTE_LIMIT: usize = 900;

/// What the steps of one run share.
pub struct Run {
    pub host: Arc<dyn Host>,
    pub plan: Plan,
    pub options: Arc<Options>,
    pub redactor: Arc<Redactor>,
    pub connection: Arc<Connection>,
    pub client: kube::Client,
    pub catalogue: SingleFlight<Arc<Catalogue>>,
    /// The verdict on the whole plan, once there is one.
    pub preflight: Mutex<Option<Result>>,
    pub inputs: Mutex<BTreeMap<String, String>>,
    pub outputs: Mutex<BTreeMap<Reference, String>>,
    /// The steps whose `when` did not hold.
    pub passed_over: Mutex<BTreeSet<String>>,
    pub errand: Errand,
    pub journal: OnceLock<Result<Journal>>,
    pub cluster: SingleFlight<Cluster>,
    /// How many child tools have been given a kubeconfig.
    pub children: AtomicUsize,
    /// The webhooks whose backend another step may yet bring, each with the name of its own step.
    pub unserved: Mutex<Vec<(String, Unserved)>>,
    /// Ends what steps have left running for later ones.
    pub ended: CancellationToken,
    report: Mutex<Report>,
}

/// What a run is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Errand {
    Bootstrap,
    Destroy,
    /// It reads the journal, and changes nothing.
    Look,
}

/// Why a step did not finish.
pub enum Stop {
    /// It waited for this step.
    Needs(String),
    Problem(Problem),
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

/// Ends when the steps that one waits for have let it start.
pub type Turn = BoxFuture<'static, std::result::Result<(), Stop>>;

/// Frees the journal when a run ends or is dropped, though tasks of its own may linger.
pub struct Closing(pub Arc<Run>);

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.ended.cancel();
        self.0.journal.get().into_iter().flatten().for_each(Journal::close);
    }
}

/// Runs a plan to its end. It needs a tokio runtime, whose clock may be paused.
pub async fn run(host: Arc<dyn Host>, plan: &Plan, options: &Options) -> Report {
    let Closing(run) = &Closing(Run::new(host, plan, options, Errand::Bootstrap));
    let needs = |index: usize| {
        let previous = index.checked_sub(1).filter(|_| !options.policy.independent_steps);
        plan.0.steps[index].needs.iter().copied().chain(previous).collect()
    };
    let steps = run.steps(needs).into_iter().map(|(step, turn)| run_step(step, turn));
    let mut outcomes = join_all(steps.collect::<Vec<_>>()).await;
    if outcomes.iter().all(|outcome| outcome.state == StepState::Done) {
        check_backends(run, &mut outcomes).await;
    }
    run.report(outcomes)
}

/// Fails the first step with a webhook whose backend no step has brought.
async fn check_backends(run: &Arc<Run>, outcomes: &mut [Outcome]) {
    let unserved = std::mem::take(&mut *run.unserved.lock());
    for ((step, _), outcome) in run.steps(|_| Vec::new()).into_iter().zip(outcomes) {
        let own: Vec<_> = unserved.iter().filter(|(name, _)| name == step.name()).collect();
        let waits: Vec<_> = own.iter().map(|(_, one)| one.await_backend(&step)).collect();
        if let Err(problem) = try_join_all(waits).await {
            step.journal_end(StepState::Failed, &problem.to_string(), outcome.took, None);
            *outcome = step.conclude(Err(problem.into()), outcome.took);
            return;
        }
    }
}

#[tracing::instrument(name = "step", skip_all, fields(name = step.name()))]
async fn run_step(step: Step, turn: Turn) -> Outcome {
    if let Err(stop) = prepare(&step, turn).await {
        return step.conclude(Err(stop), Duration::ZERO);
    }
    if step.run.applies(step.declared()) == Some(false) {
        step.run.passed_over.lock().insert(step.name().into());
        return step.conclude(Ok("its `when` does not hold"), Duration::ZERO);
    }
    let began = Instant::now();
    step.running();
    if step.declared().once && is_done_already(&step).await {
        step.journal().past(|past| step.run.recall_outputs(past, step.name()));
        return step.conclude(Ok("in an earlier run"), began.elapsed());
    }
    let result = async { step.journal_start().map(|()| step.declared().action.run(&step))?.await }.await;
    match &result {
        Ok(()) => {
            let has_cluster = step.declared().once && step.run.connection.server().is_some();
            let cluster = if has_cluster {
                Some(step.check_cluster().await.map(|found| found.id).unwrap_or_default())
            } else {
                None
            };
            step.journal_end(StepState::Done, "", began.elapsed(), cluster);
        }
        Err(problem) => step.journal_end(state_after(problem), &problem.to_string(), began.elapsed(), None),
    }
    step.conclude(result.map(|()| "").map_err(Stop::Problem), began.elapsed())
}

async fn prepare(step: &Step, turn: Turn) -> std::result::Result<(), Stop> {
    // Missing inputs are announced at once, so that they can be supplied while the earlier steps run.
    try_join(turn, step.await_inputs().map_err(Stop::Problem)).await?;
    step.run.open_journal()?;
    // Its `when` may have been waiting for an output.
    step.await_inputs().await?;
    Ok(step.check_outputs()?)
}

/// Whether a `once` step was done as it is, and for this cluster if there was one.
async fn is_done_already(step: &Step) -> bool {
    match step.done_as_it_is().map(|end| end.cluster) {
        Some(Some(cluster)) => {
            step.run.connection.server().is_some() && step.check_cluster().await.is_ok_and(|found| found.id == cluster)
        }
        end => end.is_some(),
    }
}

fn state_after(problem: &Problem) -> StepState {
    if problem.blocks() { StepState::Blocked } else { StepState::Failed }
}

impl Step {
    /// Ends it. A success may come with a remark.
    pub(super) fn conclude(&self, result: std::result::Result<&str, Stop>, took: Duration) -> Outcome {
        let (state, detail) = match result {
            Ok(remark) => (StepState::Done, remark.into()),
            Err(Stop::Needs(name)) => (StepState::Skipped, format!("it needs {name}")),
            Err(Stop::Problem(problem)) => {
                let failure = self.run.failure(self.name(), &problem);
                self.run.report.lock().failures.push(failure);
                (state_after(&problem), problem.to_string())
            }
        };
        self.end(state, &detail);
        Outcome { name: self.name().into(), state, took }
    }
}

impl Run {
    pub fn new(host: Arc<dyn Host>, plan: &Plan, options: &Options, errand: Errand) -> Arc<Self> {
        let (redactor, options) = (Arc::<Redactor>::default(), Arc::new(options.clone()));
        let connection = Connection::new(host.clone(), options.clone(), redactor.clone());
        let (catalogue, preflight, inputs, outputs, passed_over) = Default::default();
        let (journal, cluster, children, unserved, ended, report) = Default::default();
        let run = Self {
            host,
            plan: plan.clone(),
            options,
            redactor,
            client: connection.clone().client(),
            connection,
            catalogue,
            preflight,
            inputs,
            outputs,
            passed_over,
            errand,
            journal,
            cluster,
            children,
            unserved,
            ended,
            report,
        };
        run.note_unknown_inputs();
        Arc::new(run)
    }

    /// Every step, with its wait for the steps at the positions that `after` gives for its own.
    pub fn steps(self: &Arc<Self>, after: impl Fn(usize) -> Vec<usize>) -> Vec<(Step, Turn)> {
        let declared = &self.plan.0.steps;
        let (senders, released): (Vec<_>, Vec<_>) =
            declared.iter().map(|_| oneshot::channel()).map(|(sender, receiver)| (sender, receiver.shared())).unzip();
        let wait = |other: usize| {
            let name = declared[other].name.clone();
            released[other].clone().map_err(|_| Stop::Needs(name))
        };
        let step = |(index, sender)| {
            let turn = try_join_all(after(index).into_iter().map(wait).collect::<Vec<_>>()).map_ok(drop);
            (Step::new(self.clone(), index, sender), turn.boxed())
        };
        senders.into_iter().enumerate().map(step).collect()
    }

    pub fn report(&self, steps: Vec<Outcome>) -> Report {
        Report { steps, ..std::mem::take(&mut *self.report.lock()) }
    }

    /// A text fit for an event or a report: without secrets or terminal controls, and of a readable length.
    pub fn quotable(&self, text: &str) -> String {
        let clean: Vec<char> =
            self.redactor.clean(text).chars().filter(|letter| letter.is_whitespace() || !letter.is_control()).collect();
        match clean.len() {
            0..=QUOTE_LIMIT => clean.into_iter().collect(),
            length => clean[..QUOTE_LIMIT / 2]
                .iter()
                .chain(&[' ', '…', ' '])
                .chain(&clean[length - QUOTE_LIMIT / 2..])
                .collect(),
        }
    }

    pub fn note(&self, remark: &str) {
        let detail = self.quotable(remark);
        self.report.lock().notes.push(detail.clone());
        self.host.record(Event::Note { detail });
    }

    fn note_unknown_inputs(&self) {
        let declared = &self.plan.0.inputs;
        for name in self.options.inputs.keys().filter(|name| !declared.contains_key(*name)) {
            let nearest = input::nearest(name, declared.keys().map(String::as_str));
            self.note(&format!(
                "the plan has no input `{name}`{}",
                nearest.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
            ));
        }
    }

    pub fn failure(&self, step: &str, problem: &Problem) -> Failure {
        Failure {
            step: step.into(),
            cause: problem.cause,
            blocked: problem.blocks(),
            object: problem.object.as_deref().map(|object| self.quotable(object)),
            summary: self.quotable(&problem.summary),
            evidence: problem.evidence.iter().map(|piece| self.quotable(piece)).collect(),
            advice: problem
                .advice
                .as_deref()
                .map_or_else(|| problem.cause.advice().into(), |advice| self.quotable(advice)),
        }
    }
}
