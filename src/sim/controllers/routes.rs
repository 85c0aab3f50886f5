//! Which tasks each change to the store calls for.

use std::time::Duration;

use super::{
    Controller, accounts,
    agenda::{Agenda, Task, Topic},
    context::{Memory, has_finalizer},
    index::{is_labelled, labels_of},
    job, namespace, ownership, pods,
};
use crate::sim::{
    json::{Json, Str},
    resource::{
        CLAIMS, CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, EVENTS, JOBS, Key, NAMESPACES, PODS, REPLICA_SETS,
        REPLICATION_CONTROLLERS, Resource, SERVICES, STATEFUL_SETS,
    },
    store::Change,
    world::World,
};

/// The Job controller gathers changes to pods for this long.
const JOB_BATCH: Duration = Duration::from_secs(1);

struct Router<'a> {
    world: &'a mut World,
    agenda: &'a mut Agenda,
    change: &'a Change,
}

pub fn route(world: &mut World, agenda: &mut Agenda, memory: &mut Memory, change: &Change) {
    if change.key.resource == *EVENTS {
        if !change.removed {
            let due = memory.events.note(change, world.clock.elapsed());
            agenda.push_at(due, Task { controller: Controller::EventExpiry, key: Key::new(EVENTS, "", "") });
        }
        return;
    }
    if change.removed {
        memory.events.forget(change.object.uid());
        memory.jobs.remove(&change.key);
    }
    let mut router = Router { world, agenda, change };
    router.wake_by_kind();
    router.wake_owners();
    router.wake_collector();
    router.publish();
}

impl<'a> Router<'a> {
    fn wake(&mut self, controller: Controller, key: Key) {
        self.agenda.push(Task { controller, key });
    }

    fn wake_own(&mut self, controller: Controller) {
        self.wake(controller, self.change.key.clone());
    }

    /// The object as it was, if it was, and as it is or last was.
    fn states(&self) -> impl Iterator<Item = &'a Json> + use<'a> {
        self.change.before.iter().chain([&self.change.object])
    }

    /// Whether the object is new, or that part of it differs.
    fn differs(&self, part: impl Fn(&Json) -> &Json) -> bool {
        self.change.before.as_ref().is_none_or(|before| part(before) != part(&self.change.object))
    }

    fn began_deleting(&self) -> bool {
        self.change.object.is_deleting() && self.differs(|object| &object["metadata"]["deletionTimestamp"])
    }

    fn wake_by_kind(&mut self) {
        let Change { key, object, .. } = self.change;
        let namespace = || Key::new(NAMESPACES, "", &key.namespace);
        match key.resource.parts() {
            ("", "pods") => self.wake_for_pod(),
            ("", "namespaces") if object.is_deleting() => {
                let task = Task { controller: Controller::Namespace, key: key.clone() };
                if self.began_deleting() {
                    self.agenda.hold(task.clone(), self.world.clock.elapsed() + self.world.own_delay(namespace::DELAY));
                }
                self.agenda.push(task);
            }
            ("", "namespaces") => {
                self.wake_own(Controller::ServiceAccount);
                self.wake_own(Controller::RootCa);
            }
            ("", "serviceaccounts") if self.change.removed && key.name == "default" => {
                self.wake(Controller::ServiceAccount, namespace());
            }
            ("", "configmaps") if key.name == accounts::ROOT_CA => self.wake(Controller::RootCa, namespace()),
            ("", "secrets") if object["type"] == accounts::TOKEN_TYPE => self.wake_own(Controller::Token),
            ("", "services") => {
                self.wake_own(Controller::Endpoints);
                if self.states().any(|service| service["spec"]["type"] == "LoadBalancer") {
                    self.wake_own(Controller::LoadBalancer);
                }
            }
            ("", "endpoints") if self.world.store.get(SERVICES, &key.namespace, &key.name).is_none() => {}
            ("", "endpoints") => self.wake(Controller::Endpoints, Key::new(SERVICES, &key.namespace, &key.name)),
            ("", "nodes") => {
                self.wake_own(Controller::Node);
                self.agenda.publish(&Topic::Room);
            }
            ("", "persistentvolumeclaims") => self.wake_own(Controller::Claim),
            ("", "persistentvolumes") => self.wake_own(Controller::Volume),
            ("", "resourcequotas") => self.wake_own(Controller::Quota),
            ("", "replicationcontrollers") | ("apps", "replicasets") => self.wake_own(Controller::ReplicaSet),
            ("apps", "deployments") => self.wake_own(Controller::Deployment),
            ("apps", "daemonsets") => self.wake_own(Controller::DaemonSet),
            ("apps", "statefulsets") => self.wake_own(Controller::StatefulSet),
            ("batch", "jobs") => self.wake_for_job(),
            ("batch", "cronjobs") => self.wake_own(Controller::CronJob),
            ("policy", "poddisruptionbudgets") => self.wake_own(Controller::DisruptionBudget),
            ("apiextensions.k8s.io", "customresourcedefinitions") => self.wake_own(Controller::Crd),
            ("apiregistration.k8s.io", "apiservices") => self.wake_own(Controller::ApiService),
            ("rbac.authorization.k8s.io", _) => {
                if !object["aggregationRule"].is_null() {
                    self.wake_own(Controller::RoleAggregation);
                }
                self.agenda.publish(&Topic::Rights);
            }
            _ => {}
        }
    }

    fn wake_for_job(&mut self) {
        self.wake_own(Controller::Job);
        if self.change.removed || self.began_deleting() {
            for (key, _) in
                self.world.store.dependents(self.change.object.uid()).filter(|(key, _)| key.resource == *PODS)
            {
                self.agenda.push(Task { controller: Controller::Job, key: key.clone() });
            }
        }
    }

    fn wake_for_pod(&mut self) {
        let Change { key, before, object: pod, removed, .. } = self.change;
        self.world.note_pod(self.change);
        let (was_placed, placed) = (before.as_ref().is_some_and(pods::takes_room), !removed && pods::takes_room(pod));
        let relabelled = before.is_some() && self.differs(Json::labels);
        if was_placed && (!placed || relabelled) {
            self.agenda.publish(&Topic::Room);
        }
        if placed && (!was_placed || relabelled) {
            self.agenda.publish(&Topic::Placement);
        }
        if *removed || pods::has_ended(pod) {
            for claim in pods::claims(pod) {
                self.wake(Controller::Claim, Key::new(CLAIMS, &key.namespace, &claim));
            }
        }
        if *removed {
            return;
        }
        if before.is_none() && pod["spec"]["volumes"].items().iter().any(|volume| volume.get("ephemeral").is_some()) {
            self.wake_own(Controller::EphemeralVolume);
        }
        let instructed = self.differs(|pod| &pod["spec"]) || self.differs(|pod| &pod["metadata"]["deletionTimestamp"]);
        if pods::node(pod).is_empty() {
            if instructed {
                self.wake_own(Controller::Scheduler);
            }
        } else {
            if instructed || !pod["spec"]["readinessGates"].is_null() {
                self.wake_own(Controller::Kubelet);
            }
            if instructed {
                self.wake_own(Controller::Eviction);
            }
        }
        if has_finalizer(pod, job::TRACKING) && self.differs(|pod| &pod["metadata"]["ownerReferences"]) {
            self.wake_own(Controller::Job);
        }
    }

    fn wake_owners(&mut self) {
        for owner in self.states().filter_map(ownership::controller_of) {
            let Some((controller, resource)) = controller_for(owner) else { continue };
            let task = Task { controller, key: Key::new(resource, &self.change.key.namespace, owner["name"].str()) };
            if controller == Controller::Job {
                self.agenda.push_at(self.world.clock.elapsed() + self.world.own_delay(JOB_BATCH), task);
            } else {
                self.agenda.push(task);
            }
        }
    }

    fn wake_collector(&mut self) {
        let object = &self.change.object;
        if self.change.removed {
            for (key, _) in self.world.store.dependents(object.uid()) {
                self.agenda.push(Task { controller: Controller::GarbageCollector, key: key.clone() });
            }
        } else if (object.is_deleting() && !object.finalizers().is_empty())
            || (!object.owners().is_empty() && self.differs(|object| &object["metadata"]["ownerReferences"]))
        {
            self.wake_own(Controller::GarbageCollector);
        }
    }

    fn publish(&mut self) {
        let key = &self.change.key;
        self.agenda.publish(&Topic::Object(key.clone()));
        self.agenda.publish(&Topic::Every(key.resource.clone()));
        self.agenda.publish(&Topic::Namespace(key.namespace.clone()));
        if !is_labelled(&key.resource) {
            return;
        }
        let orphan = ownership::controller_of(&self.change.object).is_none();
        for object in self.states().skip(usize::from(!self.differs(Json::labels))) {
            for label in labels_of(object.labels()).map(Some).chain([None]) {
                let (resource, namespace): (Resource, Str) = (key.resource.clone(), key.namespace.clone());
                if orphan {
                    self.agenda.publish(&Topic::Orphan(resource.clone(), namespace.clone(), label.clone()));
                }
                self.agenda.publish(&Topic::Labelled(resource, namespace, label));
            }
        }
    }
}

fn controller_for(owner: &Json) -> Option<(Controller, &'static Resource)> {
    Some(match owner["kind"].str() {
        "CronJob" => (Controller::CronJob, CRON_JOBS),
        "DaemonSet" => (Controller::DaemonSet, DAEMON_SETS),
        "Deployment" => (Controller::Deployment, DEPLOYMENTS),
        "Job" => (Controller::Job, JOBS),
        "ReplicaSet" => (Controller::ReplicaSet, REPLICA_SETS),
        "ReplicationController" => (Controller::ReplicaSet, REPLICATION_CONTROLLERS),
        "Service" => (Controller::Endpoints, SERVICES),
        "StatefulSet" => (Controller::StatefulSet, STATEFUL_SETS),
        _ => return None,
    })
}
