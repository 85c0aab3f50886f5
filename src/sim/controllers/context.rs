//! What a controller has at hand while it works on one object.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;

use super::{
    Controller,
    agenda::{Agenda, Task, Topic},
    events::{Events, Level},
    index::Index,
    job, nodes, scheduler,
};
use crate::{
    sim::{
        json::{Json, Str},
        resource::{Key, NAMESPACES, Resource},
        status::{Result, Status},
        world::World,
        write::{Component, DeleteOptions, Propagation},
    },
    trace::Event,
};

/// What controllers remember that is in no object.
#[derive(Default)]
pub struct Memory {
    pub events: Events,
    pub jobs: BTreeMap<Key, job::Setbacks>,
    pub heartbeats: BTreeMap<Str, nodes::Heartbeat>,
    pub refusal: Option<scheduler::Refusal>,
    /// When each task began the wait that it is in; see [`Context::waiting_since`].
    pub waits: BTreeMap<Task, Duration>,
    /// How many load balancers have had an address.
    pub load_balancers: u32,
}

pub struct Context<'a> {
    pub world: &'a mut World,
    pub index: &'a Index,
    pub memory: &'a mut Memory,
    pub agenda: &'a mut Agenda,
    pub task: &'a Task,
}

/// Time, and asking to run again.
impl Context<'_> {
    pub fn now(&self) -> Timestamp {
        self.world.clock.now()
    }

    pub fn elapsed(&self) -> Duration {
        self.world.clock.elapsed()
    }

    pub fn again_at(&mut self, moment: Duration) {
        self.agenda.push_at(moment, self.task.clone());
    }

    /// Whether `moment` has come. If not, the task runs again when it does.
    pub fn has_come(&mut self, moment: Duration) -> bool {
        let come = moment <= self.elapsed();
        if !come {
            self.again_at(moment);
        }
        come
    }

    /// Whether that many seconds have passed since `date`. If not, the task runs again when they have.
    pub fn has_passed(&mut self, date: Timestamp, seconds: i64) -> bool {
        let passed = self.now().duration_since(date);
        let left = jiff::SignedDuration::from_secs(seconds.min(i32::MAX.into())).saturating_sub(passed);
        if left.is_positive() {
            self.again_at(self.elapsed() + left.unsigned_abs());
        }
        !left.is_positive()
    }

    /// When the task began the wait that it is in, which is now if it was in none.
    pub fn waiting_since(&mut self) -> Duration {
        let now = self.elapsed();
        *self.memory.waits.entry(self.task.clone()).or_insert(now)
    }

    pub fn stop_waiting(&mut self) {
        self.memory.waits.remove(self.task);
    }

    /// Whether one of the cluster's own delays has gone by since the task first asked.
    pub fn has_waited(&mut self, delay: Duration) -> bool {
        let end = self.waiting_since() + self.world.own_delay(delay);
        let over = self.has_come(end);
        if over {
            self.stop_waiting();
        }
        over
    }

    pub fn watch(&mut self, topic: Topic) {
        self.agenda.subscribe(topic, self.task.clone());
    }

    /// An object, if it is there. The task runs again when that changes.
    pub fn watched(&mut self, resource: &Resource, namespace: &str, name: &str) -> Option<Json> {
        self.watch(Topic::Object(Key::new(resource, namespace, name)));
        self.world.store.get(resource, namespace, name).cloned()
    }

    pub fn wake(&mut self, controller: Controller, key: Key) {
        self.agenda.push(Task { controller, key });
    }

    /// After reading many objects a task rests, so that it takes changes in batches and the work stays linear.
    pub fn rest_after_reading(&mut self, objects: usize) {
        if objects > 100 {
            let rest = Duration::from_micros(20 * objects as u64);
            self.agenda.hold(self.task.clone(), self.elapsed() + rest);
        }
    }
}

/// Writes, in the name of the program that the controller belongs to.
impl Context<'_> {
    pub fn component(&self) -> Component {
        match self.task.controller {
            Controller::Kubelet => Component("kubelet"),
            Controller::Scheduler => Component("kube-scheduler"),
            controller if controller.is_in_api_server() => Component("kube-apiserver"),
            _ => Component("kube-controller-manager"),
        }
    }

    pub fn create(&mut self, resource: &Resource, object: Json) -> Result<Json> {
        self.world.create(self.component(), resource, object)
    }

    pub fn update(&mut self, resource: &Resource, object: Json) -> Result<Json> {
        self.update_subresource(resource, "", object)
    }

    pub fn update_subresource(&mut self, resource: &Resource, subresource: &str, object: Json) -> Result<Json> {
        if self.world.store.get(resource, object.namespace(), object.name()) == Some(&object) {
            return Ok(object);
        }
        self.world.update_subresource(self.component(), resource, subresource, object)
    }

    pub fn set_status(&mut self, resource: &Resource, object: &Json, status: Json) -> Result<Json> {
        let mut changed = object.clone();
        changed.set("status", status);
        self.update_subresource(resource, "status", changed)
    }

    /// Deletes in the background. An object that is already gone is no error.
    pub fn delete(&mut self, resource: &Resource, object: &Json) -> Result<()> {
        self.delete_with(resource, object, Propagation::Background, None)
    }

    /// Deletes with no grace period.
    pub fn delete_now(&mut self, resource: &Resource, object: &Json) -> Result<()> {
        let options = DeleteOptions { grace_seconds: Some(0), ..DeleteOptions::default() };
        self.send_delete(resource, object, &options)
    }

    pub fn delete_with(
        &mut self,
        resource: &Resource,
        object: &Json,
        propagation: Propagation,
        grace_seconds: Option<i64>,
    ) -> Result<()> {
        let options = DeleteOptions { propagation: Some(propagation), grace_seconds, ..DeleteOptions::default() };
        self.send_delete(resource, object, &options)
    }

    fn send_delete(&mut self, resource: &Resource, object: &Json, options: &DeleteOptions) -> Result<()> {
        match self.world.delete(self.component(), &Key::of(resource, object), options) {
            Err(status) if status.code != 404 => Err(status),
            _ => Ok(()),
        }
    }

    pub fn remove_finalizer(&mut self, resource: &Resource, object: &Json, finalizer: &str) -> Result<Json> {
        if !has_finalizer(object, finalizer) {
            return Ok(object.clone());
        }
        let mut changed = object.clone();
        let kept = object.finalizers().iter().filter(|name| *name != finalizer);
        changed.at("metadata").set_or_remove("finalizers", list_or_null(kept.cloned().collect()));
        self.update(resource, changed)
    }

    /// Whether the namespace refuses new objects, so that there is no use in trying.
    pub fn is_closed(&self, namespace: &str) -> bool {
        self.world.store.get(NAMESPACES, "", namespace).is_none_or(Json::is_deleting)
    }

    pub fn normal(&mut self, object: &Json, reason: &str, message: impl Into<Str>) {
        self.event(object, None, Level::Normal, reason, message.into());
    }

    pub fn warning(&mut self, object: &Json, reason: &str, message: impl Into<Str>) {
        self.event(object, None, Level::Warning, reason, message.into());
    }

    /// Records, once, that the cluster holds something that no controller here can act on truly.
    pub fn gap(&mut self, what: &str) {
        self.world.record_once(Event::Gap { detail: Status::not_modelled(what).message });
    }
}

pub fn has_finalizer(object: &Json, finalizer: &str) -> bool {
    object.finalizers().iter().any(|name| name == finalizer)
}

/// Go leaves empty lists out.
pub fn list_or_null(items: Vec<Json>) -> Json {
    if items.is_empty() { Json::Null } else { items.into() }
}

/// Go leaves most counts out while they are zero.
pub fn set_counts(status: &mut Json, counts: &[(&str, i64)]) {
    for &(name, count) in counts {
        status.set_or_remove(name, (count != 0).then_some(count));
    }
}

/// How many of `objects` pass `test`.
pub fn count<'a>(objects: impl IntoIterator<Item = &'a Json>, mut test: impl FnMut(&Json) -> bool) -> i64 {
    objects.into_iter().filter(|object| test(object)).count() as i64
}

/// A number, or a percentage of `total`.
pub fn scaled(value: &Json, total: i64, round_up: bool) -> i64 {
    match value.str().strip_suffix('%').and_then(|percent| percent.parse::<i32>().ok()) {
        Some(percent) => (i64::from(percent) * total + if round_up { 99 } else { 0 }) / 100,
        None => value.int(),
    }
}

/// Sorts oldest first, as Kubernetes does: by the second of creation, then by name.
pub fn by_age(left: &Json, right: &Json) -> std::cmp::Ordering {
    (created(left), left.name()).cmp(&(created(right), right.name()))
}

/// Such dates sort as text.
pub fn created(object: &Json) -> &str {
    object["metadata"]["creationTimestamp"].str()
}
