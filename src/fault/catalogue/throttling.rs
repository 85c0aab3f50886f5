//! Answers of 429, and holding a client to the wait that they ask for.

use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use http::StatusCode;
use parking_lot::Mutex;

use super::{Parameters, RetryAfter, parameters};
use crate::{
    clock::Clock,
    fault::{
        action::{Action, Next, Staging, answering},
        call::{Call, Reply, with_retry_after},
        live::{Live, Phase},
        stage::Stage,
    },
    wire::{self, Response},
};

parameters! {
    /// The API server sheds load with 429.
    Throttled {
        /// The `Retry-After` header, in seconds; `null` sends none.
        retry_after: Option<RetryAfter> = Some(RetryAfter(1)),
        /// Refuses a request that comes back early, and starts its wait afresh; that does not count towards `times`. The
        /// API server does not do this, but a rate limiter in front of it may.
        enforced: bool = false,
    }
}

impl Parameters for Throttled {
    fn action(&self, stage: &Stage) -> Box<dyn Action> {
        match self.retry_after {
            Some(wait) if self.enforced => Box::new(Limiter { wait, clock: stage.clock.clone(), due: Arc::default() }),
            wait => answering(Call::is_for_objects, move |_| Ok(too_many(wait))),
        }
    }
}

fn too_many(wait: Option<RetryAfter>) -> Response {
    let response = wire::respond_text(StatusCode::TOO_MANY_REQUESTS, "Too many requests, please try again later.\n");
    with_retry_after(response, wait.map(|wait| wait.0))
}

/// What a request has in common with its repeats, and not with a like one from another step.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Errand {
    line: String,
    object: String,
    step: Option<String>,
}

impl Errand {
    fn of(call: &Call) -> Self {
        Self { line: call.sent.line.clone(), object: call.sent.object.clone(), step: call.sent.step.clone() }
    }
}

struct Limiter {
    wait: RetryAfter,
    clock: Clock,
    /// When each refused request may come back.
    due: Arc<Mutex<BTreeMap<Errand, Duration>>>,
}

impl Action for Limiter {
    fn follows(&self, call: &Call) -> bool {
        self.due.lock().get(&Errand::of(call)).is_some_and(|due| self.clock.elapsed() < *due)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        let (clock, due) = (self.clock.clone(), self.due.clone());
        let holding = live.lifted.clone().run_until_cancelled_owned(async move {
            let last = || due.lock().values().copied().max().filter(|last| clock.elapsed() < *last);
            while let Some(last) = last() {
                clock.sleep_until(last).await;
            }
        });
        // Its last strike does not end it while a request is still held. A time or an event that is set for that does.
        if live.schedule.lasts.is_none() && live.schedule.until.is_none() {
            live.defer(holding.map(|_| Ok::<_, Infallible>(())));
        }
        Box::pin(async { Ok(()) })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        if self.follows(&call) {
            live.note(format!("{} {} came back early", call.request.method(), call.path()));
        } else if !(live.phase() == Phase::InForce && live.strike_at(&call)) {
            return next.run(call);
        }
        self.due.lock().insert(Errand::of(&call), self.clock.elapsed() + self.wait.duration());
        Box::pin(async { Ok(too_many(Some(self.wait))) })
    }
}
