//! The admission chain, in the API server's order.

mod defaults;
mod expressions;
mod limits;
mod matching;
mod pods;
mod policy;
mod quota;
mod security;
mod usage;
mod webhook;

pub use expressions::{check_annotation, check_condition, check_policy};
pub use usage::{counted_resource, quota_usage};

use super::{
    auth,
    json::{Json, json},
    resource::{NAMESPACES, PODS, SERVICE_ACCOUNTS},
    status::{Result, Status},
    world::World,
    write::{Attempt, Operation},
};

/// The mutating phase. For a deletion, `object` is null.
pub fn mutate(world: &mut World, attempt: &mut Attempt, object: &mut Json) -> Result<()> {
    world.begin_write(attempt, object)?;
    check_namespace(world, attempt, object)?;
    let class =
        object["spec"]["runtimeClassName"].as_str().filter(|_| attempt.resource == PODS && attempt.old.is_none());
    if let Some(why) = class.and_then(pods::unaskable) {
        return Err(Status::plain(why));
    }
    let built_in = |world: &mut World, attempt: &Attempt, object: &mut Json| {
        complete(world, attempt, object).map_err(|why| forbidden(attempt, object, &why))
    };
    built_in(world, attempt, object)?;
    webhook::mutate(world, attempt, object, built_in)?;
    auth::prevent_escalation(world, attempt, object)
}

/// The validating phase. For a deletion, `object` is null.
pub fn validate(world: &mut World, attempt: &mut Attempt, object: &Json) -> Result<()> {
    let is_kept = attempt.operation != Operation::Delete;
    let refuse = |attempt: &Attempt, why: String| forbidden(attempt, object, &why);
    if is_kept {
        if let (("", "pods"), "", None) | (("", "pods"), "resize", _) | (("", "persistentvolumeclaims"), "", _) =
            (attempt.resource.parts(), attempt.subresource, attempt.old)
        {
            limits::check(world, attempt.namespace, object).map_err(|why| refuse(attempt, why))?;
        }
        if attempt.resource == SERVICE_ACCOUNTS {
            attempt.warnings.extend(pods::limit_warning(object, attempt.old));
        }
        security::check(world, attempt, object)?;
        match (attempt.resource.parts(), attempt.subresource) {
            (("scheduling.k8s.io", "priorityclasses"), "") => pods::check_single_default(world, object),
            (("", "persistentvolumeclaims"), "") => defaults::check_resize(world, attempt.old, object),
            (("", "pods"), "") if attempt.old.is_none() => pods::check_overhead(world, &object["spec"]),
            _ => Ok(()),
        }
        .map_err(|why| refuse(attempt, why))?;
    }
    if !is_review(attempt) {
        policy::validate(world, attempt, object)?;
    }
    webhook::validate(world, attempt, object)?;
    world.end_write();
    if is_kept && matches!(attempt.subresource, "" | "resize") { quota::charge(world, attempt, object) } else { Ok(()) }
}

/// The built-in mutating plugins. The error is the reason for a refusal.
fn complete(world: &mut World, attempt: &Attempt, object: &mut Json) -> Result<(), String> {
    match (attempt.operation, attempt.resource.parts(), attempt.subresource) {
        (Operation::Create, ("", "pods"), "") => {
            limits::default(world, attempt.namespace, object);
            pods::service_account(world, attempt.namespace, object)?;
            pods::priority(world, object.at("spec"))?;
            pods::tolerate_node_trouble(object.at("spec"));
            pods::runtime_class(world, object.at("spec"))?;
        }
        (Operation::Update, ("", "pods"), "") => {
            attempt.old.inspect(|old| pods::keep_priority(object.at("spec"), &old["spec"]));
            pods::tolerate_node_trouble(object.at("spec"));
        }
        (Operation::Create, ("", "nodes"), "") => defaults::taint_until_ready(object),
        (Operation::Create, ("", "persistentvolumeclaims"), "") => {
            defaults::storage_class(world, object);
            defaults::protect(object, "kubernetes.io/pvc-protection");
        }
        (Operation::Create, ("", "persistentvolumes"), "") => defaults::protect(object, "kubernetes.io/pv-protection"),
        (Operation::Create, ("storage.k8s.io", "volumeattributesclasses"), "") => {
            defaults::protect(object, "kubernetes.io/vac-protection")
        }
        (Operation::Create, ("networking.k8s.io", "ingresses"), "") => defaults::ingress_class(world, object),
        _ => {}
    }
    Ok(())
}

/// NamespaceLifecycle.
fn check_namespace(world: &World, attempt: &Attempt, object: &Json) -> Result<()> {
    let name = attempt.namespace;
    if attempt.operation == Operation::Delete {
        let is_immortal = |old: &Json| matches!(old.name(), "default" | "kube-system" | "kube-public");
        let is_refused = attempt.resource == NAMESPACES && attempt.old.is_some_and(is_immortal);
        return if is_refused { Err(forbidden(attempt, object, "this namespace may not be deleted")) } else { Ok(()) };
    }
    if name.is_empty() || attempt.resource == NAMESPACES || is_review(attempt) {
        return Ok(());
    }
    let namespace = world.store.get(NAMESPACES, "", name).ok_or_else(|| Status::not_found(NAMESPACES, name))?;
    if attempt.operation == Operation::Update
        || attempt.subresource == "exec"
        || namespace["status"]["phase"] != "Terminating"
    {
        return Ok(());
    }
    let why = format!("unable to create new content in namespace {name} because it is being terminated");
    let mut status = forbidden(attempt, object, &why);
    let message = format!("namespace {name} is being terminated");
    status
        .details
        .set("causes", json!([{"reason": "NamespaceTerminating", "message": message, "field": "metadata.namespace"}]));
    Err(status)
}

fn is_review(attempt: &Attempt) -> bool {
    matches!(attempt.resource.group.as_str(), "authentication.k8s.io" | "authorization.k8s.io")
}

fn forbidden(attempt: &Attempt, object: &Json, why: &str) -> Status {
    let names = [attempt.old.unwrap_or(object).name(), object["metadata"]["generateName"].str()];
    Status::forbidden(attempt.resource, names.into_iter().find(|name| !name.is_empty()).unwrap_or("Unknown"), why)
}
