//! Running the steps of a plan, each as soon as those that it needs are done.

use std::{collections::BTreeMap, sync::Arc};

use futures::{
    FutureExt, TryFutureExt,
    channel::oneshot,
    future::{Shared, join_all, try_join, try_join_all},
};
use parking_lot::Mutex;

use super::{
    Failure, Options, Outcome, Plan, Report,
    api::Catalogue,
    connection::Connection,
    flight::SingleFlight,
    problem::{Problem, Result},
    redact::Redactor,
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
    report: Mutex<Report>,
}

/// Runs a plan to its end. It needs a tokio runtime, whose clock may be paused.
pub async fn run(host: Arc<dyn Host>, plan: &Plan, options: &Options) -> Report {
    let run = Arc::new(Run::new(host, plan.clone(), Arc::new(options.clone())));
    run.note_unknown_inputs();
    let declared = &plan.0.steps;
    let (senders, released): (Vec<_>, Vec<_>) =
        declared.iter().map(|_| oneshot::channel()).map(|(sender, receiver)| (sender, receiver.shared())).unzip();
    let steps = senders.into_iter().enumerate().map(|(index, sender)| {
        let previous = index.checked_sub(1).filter(|_| !options.policy.independent_steps);
        let needs = declared[index]
            .needs
            .iter()
            .copied()
            .chain(previous)
            .map(|need| (&*declared[need].name, released[need].clone()));
        run_step(Step::new(run.clone(), index, sender), needs.collect())
    });
    let steps = join_all(steps.collect::<Vec<_>>()).await;
    Report { steps, ..std::mem::take(&mut *run.report.lock()) }
}

enum Stop<'a> {
    Needs(&'a str),
    Problem(Problem),
}

async fn run_step(step: Step, needs: Vec<(&str, Shared<oneshot::Receiver<()>>)>) -> Outcome {
    let mut needed = Vec::new();
    for (name, released) in needs {
        needed.push(async move { released.await.map_err(|_| Stop::Needs(name)) });
    }
    // Missing inputs are announced at once, so that they can be supplied while the earlier steps run.
    let mut result = try_join(try_join_all(needed), step.await_inputs().map_err(Stop::Problem)).await.map(drop);
    if result.is_ok() {
        step.running();
        result = step.declared().action.run(&step).await.map_err(Stop::Problem);
    }
    let (state, detail) = match result {
        Ok(()) => (StepState::Done, String::new()),
        Err(Stop::Needs(name)) => (StepState::Skipped, format!("it needs {name}")),
        Err(Stop::Problem(problem)) => {
            step.run.record_failure(step.name(), &problem);
            (if problem.blocks() { StepState::Blocked } else { StepState::Failed }, problem.to_string())
        }
    };
    step.enter(state, &detail);
    if state == StepState::Done {
        step.release()
    } else {
        step.withhold()
    }
    Outcome { name: step.name().into(), state }
}

impl Run {
    fn new(host: Arc<dyn Host>, plan: Plan, options: Arc<Options>) -> Self {
        let redactor = Arc::<Redactor>::default();
        let connection = Connection::new(host.clone(), options.clone(), redactor.clone());
        let client = connection.clone().client();
        let (catalogue, preflight, inputs, report) = Default::default();
        Self { host, plan, options, redactor, connection, client, catalogue, preflight, inputs, report }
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

    fn record_failure(&self, step: &str, problem: &Problem) {
        let failure = Failure {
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
        };
        self.report.lock().failures.push(failure);
    }
}
