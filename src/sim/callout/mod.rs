//! Calls from the API server to webhooks.
//!
//! A write runs under the world's lock, and a call takes time. So a write that needs a call stops, the call is made
//! with the lock free, and the write runs again with the answer remembered in its [`Dialogue`].

mod https;
mod webhook;

use std::{collections::BTreeMap, time::Duration};

pub use webhook::{Failure, Webhook};

use super::{
    Simulator,
    json::{Json, Str},
    resource::Key,
    status::{Result, Status},
    world::World,
    write::Attempt,
};
use crate::clock::Clock;

/// What a webhook sent back, or why it did not.
type Reply = Result<Json, Failure>;

/// The calls of one request, or of one run of a controller.
#[derive(Default)]
pub struct Dialogue {
    replies: BTreeMap<Question, Reply>,
    /// The generator as each stopped write found it, so that running again picks the same uid and names.
    generators: BTreeMap<Key, fastrand::Rng>,
    /// The write under way, and the generator as it found it.
    write: Option<(Key, fastrand::Rng)>,
    /// The world's own generator, while a write that runs again uses its earlier one.
    set_aside: Option<fastrand::Rng>,
    needed: Option<Call>,
}

/// The write, if any, and the webhook.
type Question = (Option<Key>, Str);

/// A call that has to be made before a write can go on.
pub struct Call {
    question: Question,
    /// None for a backend that never answers.
    post: Option<https::Post>,
    timeout: Duration,
    timed_out: Failure,
}

impl Call {
    /// Makes the call, and notes its outcome.
    pub async fn make(self, clock: &Clock, dialogue: &mut Dialogue) {
        let reply = match self.post {
            Some(post) => post.send(clock, self.timeout).await,
            None => {
                clock.sleep(self.timeout).await;
                None
            }
        };
        dialogue.replies.insert(self.question, reply.unwrap_or(Err(self.timed_out)));
    }
}

impl Simulator {
    /// Runs `act` under the lock, and again after each call that it turns out to need.
    pub(super) async fn with_calls<T>(&self, mut act: impl FnMut(&mut World) -> T) -> T {
        let mut dialogue = Dialogue::default();
        loop {
            match self.with(|world| world.converse(&mut dialogue, &mut act)) {
                Ok(result) => return result,
                Err(call) => call.make(&self.0.clock, &mut dialogue).await,
            }
        }
    }
}

impl World {
    /// Runs `act` with what `dialogue` remembers. If that is not enough, its result is void, and the call is given.
    pub fn converse<T>(&mut self, dialogue: &mut Dialogue, act: impl FnOnce(&mut World) -> T) -> Result<T, Box<Call>> {
        let outer = self.dialogue.replace(std::mem::take(dialogue));
        let result = act(self);
        *dialogue = std::mem::replace(&mut self.dialogue, outer).unwrap_or_default();
        let (write, own) = (dialogue.write.take(), dialogue.set_aside.take());
        let Some(call) = dialogue.needed.take() else {
            own.into_iter().for_each(|own| self.rng = own);
            return Ok(result);
        };
        dialogue.generators.extend(write);
        self.rng = own.unwrap_or_else(|| self.rng.fork());
        Err(call.into())
    }

    /// Whether a write has stopped for a call, so that its error is not one to report.
    pub fn awaits_call(&self) -> bool {
        self.dialogue.as_ref().is_some_and(|dialogue| dialogue.needed.is_some())
    }

    /// Notes which write is under way. Once one has stopped for a call, no later one may overtake it.
    pub fn begin_write(&mut self, attempt: &Attempt, object: &Json) -> Result<()> {
        let Some(dialogue) = &mut self.dialogue else { return Ok(()) };
        if dialogue.needed.is_some() {
            return Err(stopped());
        }
        let key = Key::new(attempt.resource, attempt.namespace, attempt.old.unwrap_or(object).name());
        if let Some(earlier) = dialogue.generators.get(&key) {
            let current = std::mem::replace(&mut self.rng, earlier.clone());
            dialogue.set_aside.get_or_insert(current);
        }
        dialogue.write = Some((key, self.rng.clone()));
        Ok(())
    }

    /// Forgets the calls of an admitted write whose name was generated, since the next such write is another.
    pub fn end_write(&mut self) {
        let Some(dialogue) = self.dialogue.as_mut().filter(|dialogue| dialogue.needed.is_none()) else { return };
        if let Some((key, _)) = dialogue.write.take().filter(|(key, _)| key.name.is_empty()) {
            dialogue.replies.retain(|(write, _), _| write.as_ref() != Some(&key));
            dialogue.generators.remove(&key);
        }
    }

    /// The reply to a call that has been made. Otherwise, the write stops until it has.
    fn reply(&mut self, id: &str, post: Option<https::Post>, timeout: Duration, timed_out: Failure) -> Result<Reply> {
        // A fault's own writes cannot wait.
        let Some(dialogue) = &mut self.dialogue else { return Ok(Err(timed_out)) };
        let question = (dialogue.write.as_ref().map(|(key, _)| key.clone()), Str::from(id));
        if let Some(reply) = dialogue.replies.get(&question) {
            return Ok(reply.clone());
        }
        dialogue.needed.get_or_insert(Call { question, post, timeout, timed_out });
        Err(stopped())
    }
}

/// No client sees this: whatever ends with it runs again.
fn stopped() -> Status {
    Status::internal("waiting for a webhook")
}
