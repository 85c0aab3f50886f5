//! What the controllers have to do: now, at some time, or once something changes.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use super::Controller;
use crate::sim::{
    json::Str,
    resource::{Key, Resource},
};

/// One object for one controller to look at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Task {
    pub controller: Controller,
    pub key: Key,
}

/// A label's key and value.
pub type Label = (Str, Str);

/// Something that a task can wait for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// Any change to that object.
    Object(Key),
    /// Any change to an object of that resource.
    Every(Resource),
    /// Any change to an object in that namespace.
    Namespace(Str),
    /// A change to an object of that resource and namespace that has or had the label, or to any if none is given.
    Labelled(Resource, Str, Option<Label>),
    /// The same, for objects that no controller owns.
    Orphan(Resource, Str, Option<Label>),
    /// A node changed, or a pod left one.
    Room,
    /// The last ready node stopped being so, or there is one again.
    Outage,
    /// A pod came to a node.
    Placement,
    /// A kubelet came up or went down, or its node's network did.
    Machine(Str),
    /// A container started under an account that had none, or an account's rights changed.
    Rights,
}

/// Tasks in the order in which they came up, each at most once.
#[derive(Default)]
pub struct Agenda {
    queue: VecDeque<Task>,
    queued: BTreeSet<Task>,
    timers: BTreeSet<(Duration, Task)>,
    due: BTreeMap<Task, Duration>,
    /// Tasks that may not run before some time, however often they are woken.
    held: BTreeMap<Task, Duration>,
    waiting: BTreeMap<Topic, BTreeSet<Task>>,
}

impl Agenda {
    pub fn push(&mut self, task: Task) {
        if let Some(&until) = self.held.get(&task) {
            self.push_at(until, task);
        } else if self.queued.insert(task.clone()) {
            self.queue.push_back(task);
        }
    }

    /// Of several times for one task the earliest counts, so a task sets its timers afresh whenever it runs.
    pub fn push_at(&mut self, moment: Duration, task: Task) {
        if self.due.get(&task).is_some_and(|&due| due <= moment) {
            return;
        }
        if let Some(later) = self.due.insert(task.clone(), moment) {
            self.timers.remove(&(later, task.clone()));
        }
        self.timers.insert((moment, task));
    }

    pub fn hold(&mut self, task: Task, until: Duration) {
        self.held.insert(task, until);
    }

    /// Runs `task` once, the next time that `topic` comes up.
    pub fn subscribe(&mut self, topic: Topic, task: Task) {
        self.waiting.entry(topic).or_default().insert(task);
    }

    pub fn publish(&mut self, topic: &Topic) {
        for task in self.waiting.remove(topic).into_iter().flatten() {
            self.push(task);
        }
    }

    /// Drops what the other tasks wait for, and says how many subscriptions are left.
    pub fn retain(&mut self, matters: impl Fn(&Task) -> bool) -> usize {
        self.held.retain(|task, _| matters(task));
        self.waiting.retain(|_, tasks| {
            tasks.retain(&matters);
            !tasks.is_empty()
        });
        self.waiting.values().map(BTreeSet::len).sum()
    }

    /// Queues the tasks whose time has come.
    pub fn release(&mut self, now: Duration) {
        while self.timers.first().is_some_and(|(due, _)| *due <= now) {
            let Some((_, task)) = self.timers.pop_first() else { break };
            self.due.remove(&task);
            if self.held.get(&task).is_some_and(|&until| until <= now) {
                self.held.remove(&task);
            }
            self.push(task);
        }
    }

    pub fn pop(&mut self) -> Option<Task> {
        let task = self.queue.pop_front()?;
        self.queued.remove(&task);
        Some(task)
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn next_due(&self) -> Option<Duration> {
        if self.queue.is_empty() { self.timers.first().map(|(due, _)| *due) } else { Some(Duration::ZERO) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::resource::PODS;

    fn task(name: &str) -> Task {
        Task { controller: Controller::Kubelet, key: Key::new(PODS, "default", name) }
    }

    fn drain(agenda: &mut Agenda) -> Vec<Str> {
        std::iter::from_fn(|| agenda.pop()).map(|task| task.key.name).collect()
    }

    #[test]
    fn tasks_run_once_in_the_order_that_they_came() {
        let mut agenda = Agenda::default();
        agenda.subscribe(Topic::Room, task("c"));
        ["b", "a", "b"].into_iter().for_each(|name| agenda.push(task(name)));
        agenda.publish(&Topic::Room);
        assert_eq!(drain(&mut agenda), ["b", "a", "c"]);
        agenda.publish(&Topic::Room);
        assert_eq!(agenda.next_due(), None);
    }

    #[test]
    fn a_task_that_no_longer_matters_is_not_woken() {
        let mut agenda = Agenda::default();
        ["gone", "there"].into_iter().for_each(|name| agenda.subscribe(Topic::Room, task(name)));
        agenda.subscribe(Topic::Rights, task("gone"));
        assert_eq!(agenda.retain(|task| task.key.name == "there"), 1);
        assert_eq!(agenda.waiting.len(), 1);
        agenda.publish(&Topic::Room);
        assert_eq!(drain(&mut agenda), ["there"]);
    }

    #[test]
    fn a_held_task_waits_even_for_an_earlier_timer() {
        let mut agenda = Agenda::default();
        agenda.hold(task("a"), Duration::from_secs(5));
        agenda.push_at(Duration::from_secs(1), task("a"));
        agenda.release(Duration::from_secs(1));
        assert_eq!(agenda.next_due(), Some(Duration::from_secs(5)));
        agenda.release(Duration::from_secs(5));
        assert_eq!(drain(&mut agenda), ["a"]);
    }
}
