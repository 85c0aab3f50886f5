//! How a kind of fault acts.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::{
    call::{Call, Reply},
    front::line::Cut,
    live::Live,
    stage::Stage,
    target::Need,
};
use crate::wire::{BoxError, Response};

pub type Staging<'a> = BoxFuture<'a, Result<(), BoxError>>;

/// One injection of a fault. Whatever it changes, it hands the way back to [`Live::defer`].
pub trait Action: Send + Sync + 'static {
    /// What it needs of the cluster.
    fn needs(&self) -> Option<Need> {
        None
    }

    /// Why it has nothing to break here, if it has not.
    fn moot(&self, _stage: &Stage) -> Option<String> {
        None
    }

    /// The requests that it is about, before the schedule's `match` narrows them.
    fn concerns(&self, call: &Call) -> bool {
        call.is_for_objects()
    }

    /// Whether it must see a request that it is not about, to keep up a pretence.
    fn follows(&self, _call: &Call) -> bool {
        false
    }

    fn begin<'a>(&'a self, _live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async { Ok(()) })
    }

    /// Handles a request that it is about, or follows, while it is in force.
    fn intercept<'a>(&'a self, _live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        next.run(call)
    }

    /// Gets hold of the answer to a request that came before it began, which for a watch is still flowing.
    fn await_start(&self, _live: &Arc<Live>, response: Response) -> Response {
        response
    }
}

/// The faults that have yet to see a request, and then the cluster.
#[derive(Clone, Copy)]
pub struct Next<'a> {
    pub faults: &'a [Arc<Live>],
    pub stage: &'a Stage,
}

impl<'a> Next<'a> {
    pub fn run(self, call: Call) -> BoxFuture<'a, Reply> {
        match self.faults.split_first() {
            Some((live, faults)) => live.handle(call, Next { faults, ..self }),
            None => Box::pin(async move { self.stage.target.answer(call.request).await.map_err(|_| Cut::Close) }),
        }
    }
}

/// An action that answers in the cluster's place.
pub struct Answering<F> {
    pub concerns: fn(&Call) -> bool,
    pub reply: F,
}

impl<F: Fn(&Call) -> Reply + Send + Sync + 'static> Action for Answering<F> {
    fn concerns(&self, call: &Call) -> bool {
        (self.concerns)(call)
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        if live.strike_at(&call) { Box::pin(async move { (self.reply)(&call) }) } else { next.run(call) }
    }
}

pub fn answering(
    concerns: fn(&Call) -> bool,
    reply: impl Fn(&Call) -> Reply + Send + Sync + 'static,
) -> Box<dyn Action> {
    Box::new(Answering { concerns, reply })
}
