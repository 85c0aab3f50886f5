//! The fault that strikes the subject itself.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::{Parameters, connection::replace_answer, parameters};
use crate::fault::{
    Trigger,
    action::{Action, Next, Staging},
    call::{Call, Reply},
    front::line::Cut,
    live::Live,
    stage::{Condition, Stage},
};
use crate::period::Period;

parameters! {
    /// The subject is killed, with no chance to clean up: at a write, or at once if `from` is not a request.
    /// A scenario then starts it again, and judges that run.
    SubjectKilled {
        /// Whether the write that it was making is stored.
        stored: bool = true,
        /// Kills the engine at its nth effect instead, counted from 1. Programs, files and outside services count too.
        effect: Option<u32> = None,
        /// Kills it this long after a `from` that is not a request, such as in the middle of a step.
        after: Option<Period> = None,
    }
}

impl Parameters for SubjectKilled {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for SubjectKilled {
    fn concerns(&self, call: &Call) -> bool {
        call.writes && self.effect.is_none() && self.after.is_none()
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        if let Some(effect) = self.effect {
            live.stage.impose(Condition::KillAtEffect { effect, stored: self.stored }, live);
        } else if let Some(after) = self.after {
            let (fault, clock) = (Arc::downgrade(live), live.stage.clock.clone());
            tokio::spawn(async move {
                clock.sleep(after.0).await;
                if let Some(live) = fault.upgrade().filter(|live| live.strike(|| "killed the subject".into())) {
                    live.stage.kill.announce();
                }
            });
        } else if !matches!(live.schedule.from, Some(Trigger::Request(_)))
            && live.strike(|| "killed the subject".into())
        {
            live.stage.kill.announce();
        }
        Box::pin(async { Ok(()) })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        replace_answer(live, call, next, self.stored, async move {
            live.stage.kill.announce();
            // Any answer, even a broken connection, would give it time to react.
            Err(Cut::Silence)
        })
    }
}
