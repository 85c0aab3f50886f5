//! The garbage collector: deletes what has no owner left, and carries out foreground and orphaning deletions.

use super::{
    Controller,
    agenda::Topic,
    context::{Context, has_finalizer},
    ownership::keeping_owners,
};
use crate::sim::{json::Json, resource::Key, status::Result, write::Propagation};

const FOREGROUND: &str = "foregroundDeletion";
const ORPHAN: &str = "orphan";

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Present,
    /// Being deleted, once its dependents have been.
    Waiting,
    Gone,
}

pub fn sync(cx: &mut Context, object: &Json) -> Result<()> {
    if !object.is_deleting() {
        return collect(cx, object);
    }
    if has_finalizer(object, ORPHAN) {
        for (key, dependent) in dependents(cx, object) {
            cx.update(&key.resource, keeping_owners(&dependent, |owner| owner["uid"] != object.uid()))?;
        }
        cx.remove_finalizer(&cx.task.key.resource, object, ORPHAN)?;
    } else if has_finalizer(object, FOREGROUND) {
        await_dependents(cx, object)?;
    }
    Ok(())
}

fn dependents(cx: &Context, owner: &Json) -> Vec<(Key, Json)> {
    cx.world.store.dependents(owner.uid()).map(|(key, object)| (key.clone(), object.clone())).collect()
}

fn await_dependents(cx: &mut Context, owner: &Json) -> Result<()> {
    let dependents = dependents(cx, owner);
    cx.rest_after_reading(dependents.len());
    for (key, _) in dependents.iter().filter(|(_, dependent)| !dependent.is_deleting()) {
        cx.wake(Controller::GarbageCollector, key.clone());
    }
    let blocks = |reference: &Json| reference["uid"] == owner.uid() && reference["blockOwnerDeletion"].is_true();
    match dependents.into_iter().rfind(|(_, dependent)| dependent.owners().iter().any(blocks)) {
        Some((key, _)) => cx.watch(Topic::Object(key)),
        None => drop(cx.remove_finalizer(&cx.task.key.resource, owner, FOREGROUND)?),
    }
    Ok(())
}

fn collect(cx: &mut Context, object: &Json) -> Result<()> {
    let owners: Vec<Owner> = object.owners().iter().map(|reference| look_up(cx, object, reference)).collect();
    if owners.iter().all(|owner| *owner == Owner::Present) {
        return Ok(());
    }
    let resource = &cx.task.key.resource;
    if owners.contains(&Owner::Present) {
        let kept = keeping_owners(object, |reference| look_up(cx, object, reference) == Owner::Present);
        return cx.update(resource, kept).map(drop);
    }
    let dependents = dependents(cx, object);
    let propagation = if has_finalizer(object, ORPHAN) {
        Propagation::Orphan
    } else if has_finalizer(object, FOREGROUND) || (owners.contains(&Owner::Waiting) && !dependents.is_empty()) {
        Propagation::Foreground
    } else {
        Propagation::Background
    };
    // Owners in a ring would each wait for the next for ever.
    if dependents.iter().any(|(_, dependent)| dependent.is_deleting() && has_finalizer(dependent, FOREGROUND)) {
        let mut unblocking = object.clone();
        for reference in unblocking.at("metadata").at("ownerReferences").items_mut() {
            reference.set("blockOwnerDeletion", false);
        }
        cx.update(resource, unblocking)?;
    }
    cx.delete_with(resource, object, propagation, None)
}

/// An owner that cannot be looked up, for its kind or its scope, counts as present.
fn look_up(cx: &Context, dependent: &Json, reference: &Json) -> Owner {
    if cx.index.departed.contains(reference["uid"].str()) {
        return Owner::Gone;
    }
    let Some(served) = cx.world.registry.by_kind(reference["apiVersion"].str(), reference["kind"].str()) else {
        return Owner::Present;
    };
    if served.namespaced && dependent.namespace().is_empty() {
        return Owner::Present;
    }
    let namespace = if served.namespaced { dependent.namespace() } else { "" };
    match cx
        .world
        .store
        .get(&served.resource, namespace, reference["name"].str())
        .filter(|owner| reference["uid"] == owner.uid())
    {
        Some(owner) if owner.is_deleting() && has_finalizer(owner, FOREGROUND) => Owner::Waiting,
        Some(_) => Owner::Present,
        None => Owner::Gone,
    }
}
