//! A running step: what it may use, and how it reports its progress.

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
    /// Its watches may outlive it by a moment, and must say no more.
    has_ended: bool,
    /// Dropping it unsent tells the steps that need this one that it did not finish.
    release: Option<oneshot::Sender<()>>,
}

impl Step {
    pub fn new(run: Arc<Run>, index: usize, release: oneshot::Sender<()>) -> Self {
        Self {
            run,
            index,
            progress: Arc::new(Mutex::new(Progress { shown: None, has_ended: false, release: Some(release) })),
        }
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

    /// Reports a state, unless it is the one last reported.
    pub fn enter(&self, state: StepState, detail: &str) {
        let shown = Some((state, detail.to_owned()));
        let is_news = {
            let mut progress = self.progress.lock();
            !progress.has_ended && std::mem::replace(&mut progress.shown, shown.clone()) != shown
        };
        if is_news {
            self.host().record(Event::Step { name: self.name().into(), state, detail: self.run.quotable(detail) });
        }
    }

    /// Reports its last state, and lets the steps that wait for it start or tells them that they will not.
    pub fn end(&self, state: StepState, detail: &str) {
        self.enter(state, detail);
        if state == StepState::Done {
            self.release();
        }
        let mut progress = self.progress.lock();
        (progress.has_ended, progress.release) = (true, None);
    }

    pub fn running(&self) {
        self.enter(StepState::Running, "");
    }

    pub fn waiting(&self, detail: &str) {
        self.enter(StepState::Waiting, detail);
    }

    pub fn retrying(&self, problem: &Problem) {
        if self.progress.lock().has_ended {
            return;
        }
        let detail = problem.to_string();
        self.host().record(Event::Retry {
            step: self.name().into(),
            cause: problem.cause,
            detail: self.run.quotable(&detail),
        });
        self.waiting(&detail);
    }

    /// Leaves a task running for the steps after this one. It ends with the run.
    pub fn leave_running(&self, task: impl Future<Output = ()> + Send + 'static) {
        let task = self.run.ended.clone().run_until_cancelled_owned(task);
        self.host().spawn(Box::pin(async { task.await.unwrap_or_default() }));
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
}
