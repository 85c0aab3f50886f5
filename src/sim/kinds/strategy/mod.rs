//! What the registry does to an object before validating it: status, generation and allocated values.

mod allocator;
pub mod pod;
mod service;

pub use allocator::Allocations;
use jiff::Timestamp;

use super::{
    defaults::{self, TEMPLATE_GENERATION},
    edit::{erase, restore, visit},
    validation::field::dig,
};
use crate::sim::{
    json::{Json, json},
    resource::Resource,
    status::Result,
    world::World,
    write::Attempt,
};

/// The registry's strategy: initial status, what an update may not touch, generation, allocated addresses.
pub fn prepare(world: &mut World, attempt: &mut Attempt, object: &mut Json) -> Result<()> {
    let (resource, now) = (attempt.resource, world.clock.now());
    match (attempt.old, attempt.subresource) {
        (None, _) => {
            drop_disabled(resource, object);
            create(attempt, object, now);
        }
        (Some(old), "status" | "approval") => {
            update_status(attempt, object, old, now);
            return Ok(());
        }
        (Some(old), subresource) => {
            if matches!(subresource, "ephemeralcontainers" | "resize") {
                pod::update_part(subresource, object, old);
            }
            drop_disabled(resource, object);
            update(attempt, object, old);
        }
    }
    match resource.parts() {
        ("", "services") => return service::prepare(world, attempt, object),
        // Dropped only now, so it does make a generation.
        ("discovery.k8s.io", _) => erase(object, &["endpoints.deprecatedTopology"]),
        _ => {}
    }
    Ok(())
}

/// Where a kind keeps a pod's metadata and spec, if it is a template for one.
pub fn template_path(resource: &Resource) -> Option<&'static str> {
    match resource.parts() {
        ("", "podtemplates") => Some("template"),
        ("batch", "cronjobs") => Some("spec.jobTemplate.spec.template"),
        ("apps", "deployments" | "replicasets" | "daemonsets" | "statefulsets")
        | ("batch", "jobs")
        | ("", "replicationcontrollers") => Some("spec.template"),
        _ => None,
    }
}

/// Drops the fields whose feature gates are off by default.
fn drop_disabled(resource: &Resource, object: &mut Json) {
    if let Some(path) = template_path(resource) {
        visit(object, path, |template| visit(template, "spec", pod::drop_disabled));
    }
    match resource.parts() {
        ("", "pods") => visit(object, "spec", pod::drop_disabled),
        ("", "nodes") => erase(object, &["spec.configSource", "status.config"]),
        ("", "serviceaccounts") => visit(object, "secrets", |secret| secret.map_mut().retain(|key, _| key == "name")),
        ("", "persistentvolumeclaims") => visit(object, "spec", claim_sources),
        ("apps", "statefulsets") => erase(object, &["spec.updateStrategy.rollingUpdate.maxUnavailable"]),
        ("autoscaling", _) => erase(object, &["spec.behavior.scaleUp.tolerance", "spec.behavior.scaleDown.tolerance"]),
        ("coordination.k8s.io", "leases") => erase(object, &["spec.strategy", "spec.preferredHolder"]),
        ("resource.k8s.io", "deviceclasses") => erase(object, &["spec.extendedResourceName"]),
        ("resource.k8s.io", _) => ["spec.devices.requests", "spec.spec.devices.requests"].iter().for_each(|requests| {
            visit(object, requests, |request| erase(request, &["exactly.capacity", "firstAvailable.capacity"]));
        }),
        ("storage.k8s.io", "csidrivers") => erase(object, &["spec.nodeAllocatableUpdatePeriodSeconds"]),
        _ => {}
    }
}

/// A claim's two ways of naming a data source are kept alike.
fn claim_sources(spec: &mut Json) {
    if !spec["dataSourceRef"]["namespace"].str().is_empty() {
        spec.remove("dataSourceRef");
    }
    let (source, reference) = (spec["dataSource"].clone(), spec["dataSourceRef"].clone());
    let is_known = matches!(
        (source["apiGroup"].str(), source["kind"].str()),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    if reference.is_null() {
        spec.set_or_remove(if is_known { "dataSourceRef" } else { "dataSource" }, is_known.then_some(source));
    } else {
        spec.set_default("dataSource", reference);
    }
}

/// The status of a new object, for the kinds whose status a client cannot set with the rest.
fn initial_status(resource: &Resource) -> Option<Json> {
    Some(match resource.parts() {
        ("", "namespaces") => json!({"phase": "Active"}),
        ("", "pods" | "persistentvolumes") => json!({"phase": "Pending"}),
        ("", "services") | ("networking.k8s.io", "ingresses") => json!({"loadBalancer": {}}),
        ("", "replicationcontrollers") | ("apps", "replicasets") => json!({"replicas": 0}),
        ("apps", "statefulsets") => json!({"replicas": 0, "availableReplicas": 0}),
        ("apps", "daemonsets") => {
            json!({"currentNumberScheduled": 0, "numberMisscheduled": 0, "desiredNumberScheduled": 0, "numberReady": 0})
        }
        ("autoscaling", "horizontalpodautoscalers") => json!({"desiredReplicas": 0, "currentMetrics": null}),
        ("policy", "poddisruptionbudgets") => {
            json!({"disruptionsAllowed": 0, "currentHealthy": 0, "desiredHealthy": 0, "expectedPods": 0})
        }
        ("storage.k8s.io", "volumeattachments") => json!({"attached": false}),
        ("", "persistentvolumeclaims" | "resourcequotas")
        | ("apps", "deployments")
        | ("batch" | "apiregistration.k8s.io" | "certificates.k8s.io" | "flowcontrol.apiserver.k8s.io", _)
        | ("admissionregistration.k8s.io", "validatingadmissionpolicies")
        | ("networking.k8s.io", "servicecidrs")
        | ("resource.k8s.io", "resourceclaims") => Json::object(),
        _ => return None,
    })
}

/// The parts whose change makes a new generation, for the kinds that start at generation 1.
fn counted_parts(resource: &Resource) -> Option<&'static [&'static str]> {
    Some(match resource.parts() {
        ("apps", "deployments") => &["spec", "metadata.annotations"],
        ("", "podtemplates") => &["template"],
        ("discovery.k8s.io", _) => &["addressType", "endpoints", "ports", "metadata.labels"],
        ("scheduling.k8s.io", _) => &[],
        ("admissionregistration.k8s.io", _) => &["spec", "webhooks"],
        ("", "pods" | "replicationcontrollers")
        | ("apps", "replicasets" | "daemonsets" | "statefulsets")
        | ("batch" | "policy" | "flowcontrol.apiserver.k8s.io", _)
        | ("networking.k8s.io", "ingresses" | "ingressclasses" | "networkpolicies")
        | ("resource.k8s.io", "deviceclasses" | "resourceslices") => &["spec"],
        _ => return None,
    })
}

fn create(attempt: &Attempt, object: &mut Json, now: Timestamp) {
    if let Some(status) = initial_status(attempt.resource).filter(|_| attempt.resource.plural != "pods") {
        object.set("status", status);
    }
    if counted_parts(attempt.resource).is_some() {
        object.at("metadata").set("generation", 1);
    }
    match attempt.resource.parts() {
        ("", "pods") => pod::create(object),
        ("", "persistentvolumes") => object.at("status").set("lastPhaseTransitionTime", now),
        ("", "namespaces") => {
            defaults::label_with_name(object);
            let finalizers = object.at("spec").at("finalizers").items_mut();
            if !finalizers.iter().any(|finalizer| finalizer == "kubernetes") {
                finalizers.push("kubernetes".into());
            }
        }
        ("apps", "daemonsets") => set_template_generation(object, template_generation(object).max(1)),
        ("batch", "jobs") if !object["spec"]["manualSelector"].is_true() => select_job_by_uid(object),
        ("apiregistration.k8s.io", _) if object["spec"]["service"].is_null() => {
            let available = json!({
                "type": "Available",
                "status": "True",
                "reason": "Local",
                "message": "Local APIServices are always available",
                "lastTransitionTime": now,
            });
            object.at("status").set("conditions", vec![available]);
        }
        ("certificates.k8s.io", _) => {
            let spec = object.at("spec");
            erase(spec, &["extra"]);
            spec.set_or_remove("uid", (!attempt.user.uid.is_empty()).then_some(&attempt.user.uid));
            spec.set("username", &attempt.user.name);
            spec.set("groups", attempt.user.groups.clone());
        }
        _ => {}
    }
}

fn template_generation(daemon_set: &Json) -> i64 {
    daemon_set.annotations()[TEMPLATE_GENERATION].str().parse().unwrap_or_default()
}

fn set_template_generation(daemon_set: &mut Json, generation: i64) {
    daemon_set.at("metadata").at("annotations").set(TEMPLATE_GENERATION, generation.to_string());
}

fn select_job_by_uid(job: &mut Json) {
    let (name, uid) = (Json::from(job.name()), Json::from(job.uid()));
    // Defaulting has the Job share its template's map of labels, so both get the new ones.
    let shares_labels = job.labels().is_same(job["spec"]["template"].labels());
    let spec = job.at("spec");
    let labels = spec.at("template").at("metadata").at("labels");
    for prefix in ["", "batch.kubernetes.io/"] {
        labels.set_default(&format!("{prefix}job-name"), &name);
        labels.set_default(&format!("{prefix}controller-uid"), &uid);
    }
    let labels = labels.clone();
    spec.at("selector").at("matchLabels").set_default("batch.kubernetes.io/controller-uid", uid);
    if shares_labels {
        job.at("metadata").set("labels", labels);
    }
}

fn update(attempt: &Attempt, object: &mut Json, old: &Json) {
    let resource = attempt.resource;
    if initial_status(resource).is_some() || resource.parts() == ("", "nodes") {
        restore(object, old, &["status"]);
    }
    match resource.parts() {
        ("", "namespaces") if attempt.subresource != "finalize" => restore(object, old, &["spec"]),
        ("certificates.k8s.io", _) => restore(object, old, &["spec"]),
        ("apps", "daemonsets") => {
            let changed = object["spec"]["template"] != old["spec"]["template"];
            set_template_generation(object, template_generation(old) + i64::from(changed));
        }
        _ => {}
    }
    let parts = if resource.parts() == ("storage.k8s.io", "csidrivers") {
        Some(&["spec"][..])
    } else {
        counted_parts(resource)
    };
    let compares_strictly =
        matches!(resource.plural.as_str(), "networkpolicies") || resource.plural.ends_with("webhookconfigurations");
    let held = if compares_strictly { attempt.with_empties(object) } else { object.clone() };
    let changed = parts.unwrap_or_default().iter().any(|part| dig(&held, part) != dig(old, part));
    let generation = old["metadata"]["generation"].int() + i64::from(changed);
    object.at("metadata").set_or_remove("generation", (generation != 0).then_some(generation));
}

fn update_status(attempt: &Attempt, object: &mut Json, old: &Json, now: Timestamp) {
    restore(object, old, &["spec"]);
    let fixed: &[&str] = match attempt.resource.parts() {
        ("apps", "deployments") => &["generation", "labels"],
        ("" | "apps" | "batch" | "autoscaling" | "policy" | "certificates.k8s.io", _) | (_, "ingresses") => {
            &["generation"]
        }
        _ => &["generation", "labels", "annotations", "finalizers", "ownerReferences"],
    };
    restore(object.at("metadata"), &old["metadata"], fixed);
    if attempt.subresource == "approval" {
        restore(object.at("status"), &old["status"], &["certificate"]);
    }
    match attempt.resource.parts() {
        ("", "pods") => pod::update_status(object, old),
        ("", "persistentvolumes") => {
            let (status, before) = (object.at("status"), &old["status"]);
            let stated = status.get("lastPhaseTransitionTime");
            if status["phase"] == before["phase"] && stated.is_none() {
                restore(status, before, &["lastPhaseTransitionTime"]);
            } else if status["phase"] != before["phase"]
                && stated.is_none_or(|it| *it == before["lastPhaseTransitionTime"])
            {
                status.set("lastPhaseTransitionTime", now);
            }
        }
        ("", "nodes") => erase(object, &["status.config"]),
        ("storage.k8s.io", _) => erase(object, &["status.attachError.errorCode", "status.detachError.errorCode"]),
        ("apps", "deployments" | "replicasets") => erase(object, &["status.terminatingReplicas"]),
        ("certificates.k8s.io", _) => visit(object, "status.conditions", |condition| {
            let before =
                old.condition(condition["type"].str()).filter(|before| before["status"] == condition["status"]);
            condition.set_default("lastUpdateTime", now);
            condition
                .set_default("lastTransitionTime", before.map_or(now.into(), |it| it["lastTransitionTime"].clone()));
        }),
        _ => {}
    }
}
