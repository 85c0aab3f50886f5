//! The small plugins that fill in storage, ingress and node defaults.

use crate::sim::{
    json::{Json, json},
    quantity::Quantity,
    resource::{INGRESS_CLASSES, Resource, STORAGE_CLASSES},
    world::World,
};

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// DefaultStorageClass.
pub fn storage_class(world: &World, claim: &mut Json) {
    if claim["spec"]["storageClassName"].is_null() && claim.annotations()[CLASS_ANNOTATION].is_null() {
        claim.at("spec").set_or_remove("storageClassName", default_storage_class(world).map(Json::name));
    }
}

fn default_storage_class(world: &World) -> Option<&Json> {
    let marks = ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
    newest_marked(world, STORAGE_CLASSES, &marks)
}

/// DefaultIngressClass.
pub fn ingress_class(world: &World, ingress: &mut Json) {
    if ingress["spec"]["ingressClassName"].is_null()
        && ingress.annotations()["kubernetes.io/ingress.class"].is_null()
        && let Some(class) = newest_marked(world, INGRESS_CLASSES, &["ingressclass.kubernetes.io/is-default-class"])
    {
        ingress.at("spec").set("ingressClassName", class.name());
    }
}

/// Of equally new ones, the first by name.
fn newest_marked<'a>(world: &'a World, classes: &Resource, marks: &[&str]) -> Option<&'a Json> {
    let marked = world.store.all(classes).filter(|class| marks.iter().any(|mark| class.annotations()[*mark] == "true"));
    marked.min_by_key(|class| std::cmp::Reverse(class["metadata"]["creationTimestamp"].str()))
}

/// StorageObjectInUseProtection.
pub fn protect(object: &mut Json, finalizer: &str) {
    if !object.finalizers().iter().any(|own| own == finalizer) {
        object.at("metadata").at("finalizers").items_mut().push(finalizer.into());
    }
}

/// TaintNodesByCondition.
pub fn taint_until_ready(node: &mut Json) {
    let taint = json!({"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"});
    if !node["spec"]["taints"].items().iter().any(|own| own["key"] == taint["key"] && own["effect"] == taint["effect"])
    {
        node.at("spec").at("taints").items_mut().push(taint);
    }
}

/// PersistentVolumeClaimResize.
pub fn check_resize(world: &World, old: Option<&Json>, claim: &Json) -> Result<(), String> {
    let size = |claim: &Json| Quantity::of(&claim["spec"]["resources"]["requests"]["storage"]);
    if old.is_none_or(|old| size(claim) <= size(old)) {
        return Ok(());
    }
    let class = claim.annotations().get(CLASS_ANNOTATION).unwrap_or(&claim["spec"]["storageClassName"]);
    if world.store.get(STORAGE_CLASSES, "", class.str()).is_some_and(|class| class["allowVolumeExpansion"].is_true()) {
        return Ok(());
    }
    let why = "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize";
    Err(why.into())
}
