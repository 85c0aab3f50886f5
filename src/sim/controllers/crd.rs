//! CustomResourceDefinitions: establishing them, registering their versions, and emptying them before they go.

use super::{
    agenda::Topic,
    conditions::{self, condition},
    context::{Context, has_finalizer},
};
use crate::sim::{
    custom,
    json::{Json, json},
    resource::{API_SERVICES, CRDS, Resource},
    status::Result,
};

const CLEAN_UP: &str = "customresourcecleanup.apiextensions.k8s.io";
const AUTOMANAGED: &str = "kube-aggregator.kubernetes.io/automanaged";

pub fn sync(cx: &mut Context, crd: &Json) -> Result<()> {
    // A definition is named after its plural and its group.
    let (plural, group) = cx.task.key.name.split_once('.').unwrap_or_default();
    if crd.is_null() {
        return register(cx, group, crd);
    }
    if crd.is_deleting() {
        return empty(cx, crd, &Resource::new(group, plural));
    }
    let (names, found) = custom::establish(cx.world, crd);
    let mut status = crd["status"].clone();
    status.set("acceptedNames", names);
    found.into_iter().for_each(|condition| conditions::set(&mut status, condition, cx.now()));
    if !cx.set_status(CRDS, crd, status)?.holds("NamesAccepted") {
        cx.watch(Topic::Every(CRDS.clone()));
    }
    register(cx, group, crd)
}

fn served_versions(crd: &Json) -> impl Iterator<Item = &Json> {
    crd["spec"]["versions"].items().iter().filter(|version| version["served"].is_true()).map(|version| &version["name"])
}

/// Keeps a local APIService for each version that some definition of the group serves.
fn register(cx: &mut Context, group: &str, crd: &Json) -> Result<()> {
    for version in served_versions(crd) {
        let name = format!("{}.{group}", version.str());
        if cx.world.store.get(API_SERVICES, "", &name).is_none() {
            let spec =
                json!({"group": group, "groupPriorityMinimum": 1000, "version": version, "versionPriority": 100});
            cx.create(
                API_SERVICES,
                json!({"metadata": {"labels": {AUTOMANAGED: "true"}, "name": name}, "spec": spec}),
            )?;
        }
    }
    if crd["metadata"]["generation"].int() == 1 {
        return Ok(());
    }
    let store = &cx.world.store;
    let is_served = |version: &Json| {
        store
            .all(CRDS)
            .filter(|other| other["spec"]["group"] == group)
            .flat_map(served_versions)
            .any(|served| served == version)
    };
    let own =
        store.all(API_SERVICES).filter(|api| api["spec"]["group"] == group && api.labels()[AUTOMANAGED] == "true");
    let unused: Vec<Json> = own.filter(|api| !is_served(&api["spec"]["version"])).cloned().collect();
    unused.iter().try_for_each(|api| cx.delete(API_SERVICES, api))
}

fn empty(cx: &mut Context, crd: &Json, resource: &Resource) -> Result<()> {
    if !has_finalizer(crd, CLEAN_UP) {
        return Ok(());
    }
    let mut status = crd["status"].clone();
    // What is stored under the name of a definition may be the objects of a built-in kind.
    let is_own = cx.world.registry.stored(resource).is_some_and(|kind| kind.is_custom());
    let objects: Vec<Json> =
        cx.world.store.all(resource).filter(|object| is_own && !object.is_deleting()).cloned().collect();
    let outcome = objects.iter().try_for_each(|object| cx.delete(resource, object));
    let left = if is_own { cx.world.store.all(resource).count() } else { 0 };
    let terminating = match left {
        0 => condition("Terminating", false, "InstanceDeletionCompleted", "removed all instances"),
        _ => condition("Terminating", true, "InstanceDeletionInProgress", "CustomResource deletion is in progress"),
    };
    conditions::set(&mut status, terminating, cx.now());
    let crd = cx.set_status(CRDS, crd, status)?;
    if left > 0 {
        cx.rest_after_reading(left);
        cx.watch(Topic::Every(resource.clone()));
        return outcome;
    }
    cx.remove_finalizer(CRDS, &crd, CLEAN_UP).map(drop)
}
