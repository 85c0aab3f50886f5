//! The life of one injected fault: waiting for its start, striking, and being undone.

use std::{
    future::{Future, pending},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{Notify, OnceCell};
use tokio_util::sync::CancellationToken;

use super::{
    Fault, Schedule, Trigger,
    action::{Action, Next},
    call::{Call, Reply},
    stage::Stage,
    target::Undo,
};
use crate::{
    cause::Cause,
    trace::{Event, StepState},
    wire::BoxError,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    #[default]
    Pending,
    /// Its start has come, and it is being set up.
    Due,
    InForce,
    /// Its end has come, and it is being undone.
    Ending,
    Over,
}

#[derive(Default)]
struct State {
    phase: Phase,
    /// When it came into force, and when it ended.
    span: Option<(Duration, Option<Duration>)>,
    requests_seen: u32,
    strikes: u32,
    undo: Vec<Undo>,
    error: Option<String>,
}

pub struct Live {
    pub name: Cause,
    pub schedule: Schedule,
    pub stage: Arc<Stage>,
    action: Box<dyn Action>,
    injected_at: Duration,
    state: Mutex<State>,
    moved: Notify,
    /// Set when it is ended from outside, so that it must not linger.
    pub lifted: CancellationToken,
    begun: OnceCell<()>,
}

impl Live {
    pub fn new(fault: &Fault, action: Box<dyn Action>, stage: Arc<Stage>) -> Self {
        let entry = fault.kind.entry();
        let mut schedule = fault.schedule.or(&entry.usual);
        // The effect that it names is its start.
        if matches!(&fault.kind, super::Kind::SubjectKilled(killed) if killed.effect.is_some()) {
            schedule.from = fault.schedule.from.clone();
        }
        let at_once = schedule.from.as_ref().is_none_or(|from| *from == Trigger::Time(Duration::ZERO.into()));
        let state = Mutex::new(State { phase: if at_once { Phase::Due } else { Phase::Pending }, ..State::default() });
        let (injected_at, (moved, lifted, begun)) = (stage.clock.elapsed(), Default::default());
        Self { name: entry.name, schedule, stage, action, injected_at, state, moved, lifted, begun }
    }

    pub fn phase(&self) -> Phase {
        self.state.lock().phase
    }

    pub fn span(&self) -> Option<(Duration, Option<Duration>)> {
        self.state.lock().span
    }

    pub fn strikes(&self) -> u32 {
        self.state.lock().strikes
    }

    /// Why it could not be set up or undone.
    pub fn error(&self) -> Option<String> {
        self.state.lock().error.clone()
    }

    /// Counts a strike and traces it, unless the fault is used up.
    pub fn strike(&self, detail: impl FnOnce() -> String) -> bool {
        let mut state = self.state.lock();
        if self.schedule.times.is_some_and(|times| state.strikes >= times) {
            return false;
        }
        state.strikes += 1;
        let was_last = self.schedule.times == Some(state.strikes);
        drop(state);
        self.note(detail());
        if was_last {
            self.advance(Phase::Ending);
        }
        true
    }

    pub fn strike_at(&self, call: &Call) -> bool {
        self.strike(|| format!("struck {} {}", call.request.method(), call.path()))
    }

    pub fn note(&self, detail: String) {
        self.stage.trace.record(Event::Fault { kind: self.name, detail });
    }

    /// Keeps `undo` for the end. The latest runs first.
    pub fn defer<E: Into<BoxError>>(&self, undo: impl Future<Output = Result<(), E>> + Send + 'static) {
        self.state.lock().undo.push(Box::pin(async { undo.await.map_err(Into::into) }));
    }

    /// A fault that could not do its work makes the run inconclusive.
    pub fn check(&self, result: Result<(), impl Into<BoxError>>) {
        if let Err(error) = result {
            self.state.lock().error.get_or_insert(format!("fault {}: {}", self.name, error.into()));
        }
    }

    pub fn advance(&self, phase: Phase) {
        let mut state = self.state.lock();
        if state.phase >= phase {
            return;
        }
        state.phase = phase;
        let now = self.stage.clock.elapsed();
        match (phase, &mut state.span) {
            (Phase::Due | Phase::InForce, span @ None) => *span = Some((now, None)),
            (Phase::Ending, Some((_, end))) => *end = Some(now),
            _ => {}
        }
        drop(state);
        if phase == Phase::Ending {
            self.stage.withdraw(self);
        }
        self.moved.notify_waiters();
    }

    pub async fn reached(&self, phase: Phase) {
        loop {
            let moved = pin!(self.moved.notified());
            if self.phase() >= phase {
                return;
            }
            moved.await;
        }
    }

    /// Sets the fault up if its start has come. Callers wait for that, so that nothing slips past it.
    pub async fn catch_up(self: &Arc<Self>) {
        let begin = || async {
            self.check(self.action.begin(self).await);
            self.advance(Phase::InForce);
        };
        if self.phase() == Phase::Due {
            self.begun.get_or_init(begin).await;
        }
    }

    pub fn see_step(&self, name: &str, state: StepState) {
        self.see(|trigger| matches!(trigger, Trigger::Step(step, wanted) if step == name && *wanted == state));
    }

    pub async fn see_request(self: &Arc<Self>, call: &Call) {
        if self.phase() < Phase::Ending && self.concerns(call) {
            let nth = {
                let mut state = self.state.lock();
                state.requests_seen += 1;
                state.requests_seen
            };
            self.see(|trigger| *trigger == Trigger::Request(nth));
        }
        self.catch_up().await;
        // The request that ends a fault must find it gone.
        if self.phase() == Phase::Ending && matches!(self.schedule.until, Some(Trigger::Request(_) | Trigger::Step(..)))
        {
            self.reached(Phase::Over).await;
        }
    }

    fn see(&self, is_now: impl Fn(&Trigger) -> bool) {
        if self.schedule.from.as_ref().is_some_and(&is_now) {
            self.advance(Phase::Due);
        } else if self.schedule.until.as_ref().is_some_and(is_now) {
            self.advance(Phase::Ending);
        }
    }

    pub fn concerns(&self, call: &Call) -> bool {
        self.action.concerns(call) && self.schedule.matching.picks(&call.sent)
    }

    pub fn handle<'a>(self: &'a Arc<Self>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        match self.phase() {
            Phase::Pending if self.concerns(&call) => {
                Box::pin(async move { Ok(self.action.await_start(self, next.run(call).await?)) })
            }
            Phase::InForce if self.concerns(&call) => self.action.intercept(self, call, next),
            Phase::InForce | Phase::Ending if self.action.follows(&call) => self.action.intercept(self, call, next),
            _ => next.run(call),
        }
    }

    /// Sees the fault through from injection to its end.
    pub async fn supervise(self: Arc<Self>) {
        tokio::select! {
            biased;
            () = self.reached(Phase::Due) => {}
            () = self.arrival(&self.schedule.from) => self.advance(Phase::Due),
        }
        self.catch_up().await;
        let time_up = async {
            match self.schedule.lasts {
                Some(lasts) => self.stage.clock.sleep(lasts.0).await,
                None => pending().await,
            }
        };
        tokio::select! {
            biased;
            () = self.reached(Phase::Ending) => {}
            () = time_up => {}
            () = self.arrival(&self.schedule.until) => {}
        }
        // A request may still be setting it up.
        self.begun.get_or_init(|| async {}).await;
        self.advance(Phase::Ending);
        self.stage.withdraw(&self);
        while let Some(undo) = self.next_undo() {
            self.check(undo.await);
        }
        if self.strikes() > 0 {
            self.note("over".into());
        }
        self.advance(Phase::Over);
    }

    /// Forgets what there is to undo, which holds the fault alive, when the cluster goes away with it.
    pub fn abandon(&self) {
        while self.next_undo().is_some() {}
    }

    fn next_undo(&self) -> Option<Undo> {
        self.state.lock().undo.pop()
    }

    /// Waits for a time or an object's state. Requests and steps announce themselves.
    async fn arrival(&self, trigger: &Option<Trigger>) {
        match trigger {
            Some(Trigger::Time(time)) => self.stage.clock.sleep_until(self.injected_at + time.0).await,
            Some(Trigger::Object(name, state)) => {
                // Another fault may have the API server down.
                while self.stage.admin.await_state(name, state).await.is_err() {
                    self.stage.clock.sleep(Duration::from_millis(250)).await;
                }
            }
            _ => pending().await,
        }
    }
}
