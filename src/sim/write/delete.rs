//! Deleting an object: preconditions, grace periods, finalizers and propagation.

use jiff::{SignedDuration, Timestamp};

use super::{Operation, Write};
use crate::sim::{
    admission,
    json::{Json, Str, json},
    resource::{CRDS, EVENTS, NAMESPACES, PODS, PRIORITY_CLASSES, Resource, SERVICES},
    status::{Result, Status},
    world::World,
};

const ORPHAN: &str = "orphan";
const FOREGROUND: &str = "foregroundDeletion";
const CRD_CLEANUP: &str = "customresourcecleanup.apiextensions.k8s.io";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub enum Propagation {
    Background,
    Foreground,
    Orphan,
}

#[derive(Clone, Debug, Default)]
pub struct DeleteOptions {
    pub propagation: Option<Propagation>,
    pub grace_seconds: Option<i64>,
    pub uid: Option<Str>,
    pub resource_version: Option<Str>,
}

pub struct Deletion {
    /// As served.
    pub object: Json,
    /// False while finalizers or a grace period hold it.
    pub is_gone: bool,
}

impl Write<'_> {
    pub fn delete(&mut self, world: &mut World, name: &str, options: &DeleteOptions) -> Result<Deletion> {
        if self.kind.stored == *PRIORITY_CLASSES && matches!(name, "system-node-critical" | "system-cluster-critical") {
            return Err(Status::forbidden(
                PRIORITY_CLASSES,
                name,
                "this is a system priority class and cannot be deleted",
            ));
        }
        let stored = self.stored(world, name)?;
        let (resource, now) = (&self.kind.stored, world.clock.now());
        self.check_preconditions(&stored, options)?;
        let old = if self.kind.is_custom() { self.served(world, &stored)? } else { stored.clone() };
        self.attempt(Operation::Delete, Some(&old), |attempt| {
            admission::mutate(world, attempt, &mut Json::Null)?;
            admission::validate(world, attempt, &Json::Null)
        })?;

        let mut object = stored.clone();
        let is_held = if resource == CRDS && !stored.is_deleting() {
            begin_crd_cleanup(&mut object, now);
            true
        } else if resource == NAMESPACES && !stored.is_deleting() {
            object.at("metadata").set("deletionTimestamp", now);
            object.at("status").set("phase", "Terminating");
            self.set_policy(&mut object, options.propagation);
            true
        } else if resource == NAMESPACES && !stored["spec"]["finalizers"].items().is_empty() {
            true
        } else {
            self.mark(&mut object, options, now)
        };
        if object != stored && (is_held || resource == PODS) {
            object = self.commit(world, object)?;
        }
        let object = if is_held { object } else { self.remove(world, object) };
        Ok(Deletion { object: self.served(world, &object)?, is_gone: !is_held })
    }

    pub(super) fn check_preconditions(&self, stored: &Json, options: &DeleteOptions) -> Result<()> {
        let (name, resource) = (stored.name(), &self.kind.resource);
        let checks = [
            ("UID", &options.uid, "uid", "deleted and then recreated"),
            ("ResourceVersion", &options.resource_version, "resourceVersion", "modified"),
        ];
        for (what, expected, field, fate) in checks {
            let found = stored["metadata"][field].str();
            let Some(expected) = expected.as_ref().filter(|expected| *expected != found) else { continue };
            return Err(if resource == NAMESPACES || resource == CRDS {
                let why =
                    format!("Precondition failed: {what} in precondition: {expected}, {what} in object meta: {found}");
                Status::conflict(resource, name, &why)
            } else {
                let why = format!(
                    "the {what} in the precondition ({expected}) does not match the {what} in record ({found}). The \
                     object might have been {fate}"
                );
                Status::conflict(&Resource::new(&resource.group, &self.kind.kind), name, &why)
            });
        }
        Ok(())
    }

    /// Marks the object as its finalizers and grace period ask, and says whether they hold it.
    fn mark(&mut self, object: &mut Json, options: &DeleteOptions, now: Timestamp) -> bool {
        let asked = options.grace_seconds.map(|seconds| if seconds < 0 { 1 } else { seconds });
        let running = object["metadata"]["deletionGracePeriodSeconds"].int();
        if running > 0 && asked.is_none_or(|seconds| seconds >= running) {
            return true;
        }
        self.set_policy(object, options.propagation);
        let deadline = object["metadata"]["deletionTimestamp"].as_time();
        let after = |time: Timestamp, seconds| time.saturating_add(SignedDuration::from_secs(seconds)).unwrap_or(time);
        let (time, grace) = match deadline {
            None if self.kind.stored == *PODS => (after(now, pod_grace(object, asked)), pod_grace(object, asked)),
            Some(deadline) if running > 0 => {
                match (after(deadline, asked.unwrap_or(0) - running), asked.unwrap_or(0)) {
                    (time, grace) if time < now => (now, grace.min(1)),
                    shortened => shortened,
                }
            }
            _ if object.finalizers().is_empty() => return false,
            _ => (deadline.map_or(now, |deadline| deadline.min(now)), 0),
        };
        let metadata = object.at("metadata");
        if deadline.is_none() && metadata["generation"].int() > 0 {
            metadata.set("generation", metadata["generation"].int() + 1);
        }
        metadata.set("deletionTimestamp", time);
        metadata.set("deletionGracePeriodSeconds", grace);
        grace > 0 || !object.finalizers().is_empty()
    }

    /// The garbage collector reads the policy from the object's finalizers.
    fn set_policy(&mut self, object: &mut Json, asked: Option<Propagation>) {
        let is_policy = |finalizer: &&Json| *finalizer == ORPHAN || *finalizer == FOREGROUND;
        let present = object.finalizers().iter().find(is_policy).map(Json::str);
        let wanted = match asked {
            _ if self.kind.stored == *EVENTS => return,
            Some(Propagation::Background) => None,
            Some(Propagation::Foreground) => Some(FOREGROUND),
            Some(Propagation::Orphan) => Some(ORPHAN),
            None => present.or(self.kind.orphans_by_default().then_some(ORPHAN)),
        };
        if wanted != present {
            let kept = object.finalizers().iter().filter(|finalizer| !is_policy(finalizer)).cloned();
            let finalizers: Vec<Json> = kept.chain(wanted.map(Json::from)).collect();
            object.at("metadata").set_or_remove("finalizers", (!finalizers.is_empty()).then_some(finalizers));
        }
    }

    pub(super) fn remove(&self, world: &mut World, last: Json) -> Json {
        if self.dry_run {
            return last;
        }
        let last = world.store.remove(&self.kind.stored, last.clone()).unwrap_or(last);
        if self.kind.stored == *SERVICES {
            world.record_address(&last, &Json::Null);
        }
        world.follow(&self.kind.stored, &last, None);
        last
    }
}

/// A pod that runs nowhere has nothing to wait for.
fn pod_grace(pod: &Json, asked: Option<i64>) -> i64 {
    let is_running =
        !pod["spec"]["nodeName"].is_null() && !matches!(pod["status"]["phase"].str(), "Failed" | "Succeeded");
    let seconds = asked.unwrap_or(pod["spec"]["terminationGracePeriodSeconds"].int());
    match seconds {
        _ if !is_running => 0,
        ..0 => 1,
        _ => seconds,
    }
}

fn begin_crd_cleanup(crd: &mut Json, now: Timestamp) {
    crd.at("metadata").set("deletionTimestamp", now);
    if !crd.finalizers().iter().any(|finalizer| finalizer == CRD_CLEANUP) {
        crd.at("metadata").at("finalizers").items_mut().push(CRD_CLEANUP.into());
    }
    let conditions = crd.at("status").at("conditions").items_mut();
    conditions.retain(|condition| condition["type"] != "Terminating");
    conditions.push(json!({
        "type": "Terminating",
        "status": "True",
        "reason": "InstanceDeletionPending",
        "message": "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon",
        "lastTransitionTime": now,
    }));
}
