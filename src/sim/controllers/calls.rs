//! Controllers whose writes wait for a webhook.

use std::collections::BTreeMap;

use super::{Controllers, agenda::Task};
use crate::{
    clock::Clock,
    sim::callout::{Call, Dialogue},
};

#[derive(Default)]
pub struct Calls {
    /// What each stopped task has been told so far; nothing while its call is under way.
    stopped: BTreeMap<Task, Option<Dialogue>>,
    due: Vec<Errand>,
}

/// A call for the driver to make.
pub struct Errand {
    task: Task,
    dialogue: Dialogue,
    call: Call,
}

impl Calls {
    /// What a task starts with, or none if it has to go on waiting.
    pub(super) fn resume(&mut self, task: &Task) -> Option<Dialogue> {
        match self.stopped.get(task) {
            None => Some(Dialogue::default()),
            Some(None) => None,
            Some(Some(_)) => self.stopped.remove(task).flatten(),
        }
    }

    pub(super) fn suspend(&mut self, task: Task, dialogue: Dialogue, call: Call) {
        self.stopped.insert(task.clone(), None);
        self.due.push(Errand { task, dialogue, call });
    }
}

impl Errand {
    /// Makes the call, and gives what wakes the task with its outcome.
    pub async fn run(self, clock: &Clock) -> impl FnOnce(&mut Controllers) + use<> {
        let Self { task, mut dialogue, call } = self;
        call.make(clock, &mut dialogue).await;
        move |controllers| {
            controllers.calls.stopped.insert(task.clone(), Some(dialogue));
            controllers.agenda.push(task);
        }
    }
}

impl Controllers {
    pub fn has_errands(&self) -> bool {
        !self.calls.due.is_empty()
    }

    pub fn take_errands(&mut self) -> Vec<Errand> {
        std::mem::take(&mut self.calls.due)
    }
}
