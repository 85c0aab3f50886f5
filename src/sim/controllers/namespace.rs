//! Deleting a namespace: everything in it first, and only when every API group can be asked what that is.

use std::{collections::BTreeMap, time::Duration};

use super::{
    agenda::Topic,
    conditions::{self, condition},
    context::{Context, list_or_null},
};
use crate::sim::{
    json::Json,
    resource::{API_SERVICES, NAMESPACES, Resource},
    status::Result,
};

/// The controller waits this long before it starts, and between looks.
pub const DELAY: Duration = Duration::from_secs(5);
const FINALIZER: &str = "kubernetes";

pub fn sync(cx: &mut Context, namespace: &Json) -> Result<()> {
    let name = namespace.name();
    if !namespace.is_deleting() || namespace["spec"]["finalizers"].items().is_empty() {
        return Ok(());
    }
    let refusals = delete_contents(cx, name);
    let (mut remaining, mut finalizers) = (BTreeMap::new(), BTreeMap::new());
    for resource in cx.world.store.resources_within(name) {
        for object in cx.world.store.within(resource, name) {
            *remaining.entry(format!("{}.{} has", resource.plural, resource.group)).or_insert(0) += 1;
            for finalizer in object.finalizers() {
                *finalizers.entry(format!("{} in", finalizer.str())).or_insert(0) += 1;
            }
        }
    }
    let listed = |counts: BTreeMap<String, usize>, opening: &str| {
        let parts: Vec<String> =
            counts.iter().map(|(what, count)| format!("{what} {count} resource instances")).collect();
        (!parts.is_empty()).then(|| format!("{opening}: {}", parts.join(", ")))
    };
    let findings = [
        (
            "NamespaceDeletionDiscoveryFailure",
            "DiscoveryFailed",
            undiscovered(cx),
            "ResourcesDiscovered",
            "All resources successfully discovered",
        ),
        (
            "NamespaceDeletionGroupVersionParsingFailure",
            "",
            None,
            "ParsedGroupVersions",
            "All legacy kube types successfully parsed",
        ),
        (
            "NamespaceDeletionContentFailure",
            "ContentDeletionFailed",
            refusals,
            "ContentDeleted",
            "All content successfully deleted, may be waiting on finalization",
        ),
        (
            "NamespaceContentRemaining",
            "SomeResourcesRemain",
            listed(remaining, "Some resources are remaining"),
            "ContentRemoved",
            "All content successfully removed",
        ),
        (
            "NamespaceFinalizersRemaining",
            "SomeFinalizersRemain",
            listed(finalizers, "Some content in the namespace has finalizers remaining"),
            "ContentHasNoFinalizers",
            "All content-preserving finalizers finished",
        ),
    ];
    let mut status = namespace["status"].clone();
    for (kind, bad_reason, trouble, good_reason, all_well) in &findings {
        let found = match trouble {
            Some(message) => condition(kind, true, bad_reason, message),
            None => condition(kind, false, good_reason, all_well),
        };
        conditions::set(&mut status, found, cx.now());
    }
    let mut namespace = cx.set_status(NAMESPACES, namespace, status)?;
    if findings.iter().any(|(_, _, trouble, ..)| trouble.is_some()) {
        let next_look = cx.elapsed() + cx.world.own_delay(DELAY);
        cx.agenda.hold(cx.task.clone(), next_look);
        cx.watch(Topic::Namespace(name.into()));
        cx.watch(Topic::Every(API_SERVICES.clone()));
        // What refuses a deletion, such as a webhook, can change its mind without any sign.
        if namespace.holds("NamespaceDeletionContentFailure") {
            cx.again_at(next_look);
        }
        return Ok(());
    }
    let kept =
        namespace["spec"]["finalizers"].items().iter().filter(|finalizer| *finalizer != FINALIZER).cloned().collect();
    namespace.at("spec").set_or_remove("finalizers", list_or_null(kept));
    cx.update_subresource(NAMESPACES, "finalize", namespace).map(drop)
}

/// Deletes what is in a namespace, and words the refusals.
fn delete_contents(cx: &mut Context, namespace: &str) -> Option<String> {
    let resources: Vec<Resource> = cx.world.store.resources_within(namespace).cloned().collect();
    let mut refusals = Vec::new();
    for resource in &resources {
        let objects: Vec<Json> =
            cx.world.store.within(resource, namespace).filter(|object| !object.is_deleting()).cloned().collect();
        refusals.extend(
            objects.iter().try_for_each(|object| cx.delete(resource, object)).err().map(|status| status.message),
        );
    }
    refusals.sort();
    (!refusals.is_empty())
        .then(|| format!("Failed to delete all resource types, {} remaining: {}", refusals.len(), refusals.join(", ")))
}

fn undiscovered(cx: &Context) -> Option<String> {
    let broken =
        cx.world.store.all(API_SERVICES).filter(|api| !api["spec"]["service"].is_null() && !api.holds("Available"));
    let versions = broken.map(|api| format!("{}/{}", api["spec"]["group"].str(), api["spec"]["version"].str()));
    let mut errors: Vec<String> =
        versions.map(|version| format!("{version}: stale GroupVersion discovery: {version}")).collect();
    errors.sort();
    (!errors.is_empty()).then(|| {
        let (count, errors) = (errors.len(), errors.join(", "));
        format!("Discovery failed for some groups, {count} failing: unable to retrieve the complete list of server APIs: {errors}")
    })
}
