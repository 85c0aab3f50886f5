//! A running step: what it may use, and the gate through which it changes anything.

use std::{sync::Arc, time::Duration};

use futures::channel::oneshot;
use parking_lot::Mutex;

use super::{Policy, plan::Declared, problem::Problem, runner::Run};
use crate::{
    host::Host,
    trace::{Event, StepState},
};

/// A handle on one step of a run. Clones are the same step.
#[derive(Clone)]
pub struct Step {
    pub(super) run: Arc<Run>,
    index: usize,
    progress: Arc<Mutex<Progress>>,
}

struct Progress {
    shown: Option<(StepState, String)>,
    /// Dropping it unsent tells the steps that need this one that it did not finish.
    release: Option<oneshot::Sender<()>>,
}

impl Step {
    pub fn new(run: Arc<Run>, index: usize, release: oneshot::Sender<()>) -> Self {
        Self { run, index, progress: Arc::new(Mutex::new(Progress { shown: None, release: Some(release) })) }
    }

    pub fn declared(&self) -> &Declared {
        &self.run.plan.0.steps[self.index]
    }

    pub fn name(&self) -> &str {
        &self.declared().name
    }

    pub fn host(&self) -> &dyn Host {
        &*self.run.host
    }

    pub fn policy(&self) -> &Policy {
        &self.run.options.policy
    }

    pub fn concurrency(&self) -> usize {
        self.policy().concurrency.get().into()
    }

    /// How long it waits for any one object.
    pub fn timeout(&self) -> Duration {
        self.declared().timeout.unwrap_or(self.policy().timeout).0
    }

    /// The namespace for what names none: the step's, the plan's, or else the kubeconfig's.
    pub fn namespace(&self) -> String {
        self.declared()
            .namespace
            .as_ref()
            .map_or_else(|| self.run.connection.namespace(), |namespace| self.fill(namespace))
    }

    /// The gate. Everything that changes the world is done inside a call to this.
    pub async fn effect<T>(&self, what: String, act: impl Future<Output = T>) -> T {
        self.host().record(Event::Effect { step: self.name().into(), what: self.run.quotable(&what) });
        act.await
    }

    /// Reports a state, unless it is the one last reported.
    pub fn enter(&self, state: StepState, detail: &str) {
        let shown = Some((state, detail.to_owned()));
        if std::mem::replace(&mut self.progress.lock().shown, shown.clone()) != shown {
            self.host().record(Event::Step { name: self.name().into(), state, detail: self.run.quotable(detail) });
        }
    }

    pub fn running(&self) {
        self.enter(StepState::Running, "");
    }

    pub fn waiting(&self, detail: &str) {
        self.enter(StepState::Waiting, detail);
    }

    pub fn retrying(&self, problem: &Problem) {
        let detail = problem.to_string();
        self.host().record(Event::Retry {
            step: self.name().into(),
            cause: problem.cause,
            detail: self.run.quotable(&detail),
        });
        self.waiting(&detail);
    }

    /// Adds a remark to the report.
    pub fn note(&self, remark: &str) {
        self.run.note(&format!("{}: {remark}", self.name()));
    }

    /// Lets the steps that need this one start, though it may go on watching that its containers stay up.
    pub fn release(&self) {
        if let Some(release) = self.progress.lock().release.take() {
            // It fails only if no step needs this one.
            let _ = release.send(());
        }
    }

    /// Tells the steps that need this one, and have not started, that they will not.
    pub fn withhold(&self) {
        self.progress.lock().release = None;
    }
}
