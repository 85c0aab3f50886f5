//! Claims and volumes: matching, provisioning, protection while in use, and reclaiming.

use std::time::Duration;

use super::{
    agenda::Topic,
    context::{Context, created},
    index::Selection,
    ownership, pods, scheduler,
};
use crate::{
    sim::{
        json::{Json, format_str, json},
        quantity::Quantity,
        resource::{CLAIMS, Key, NODES, PODS, STORAGE_CLASSES, VOLUMES},
        status::Result,
        store::Store,
    },
    trace::Event,
};

pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
const NO_PROVISIONER: &str = "kubernetes.io/no-provisioner";
const PROVISIONING: Duration = Duration::from_secs(1);

pub fn is_bound(claim: &Json) -> bool {
    claim["status"]["phase"] == "Bound"
}

fn class_name(object: &Json) -> &str {
    object.annotations()["volume.beta.kubernetes.io/storage-class"]
        .as_str()
        .unwrap_or(object["spec"]["storageClassName"].str())
}

fn class<'a>(store: &'a Store, claim: &Json) -> Option<&'a Json> {
    store.get(STORAGE_CLASSES, "", class_name(claim))
}

pub fn waits_for_consumer(store: &Store, claim: &Json) -> bool {
    claim["spec"]["volumeName"].is_null()
        && class(store, claim).is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer")
}

fn is_reachable(volume: &Json, node: &Json) -> bool {
    scheduler::is_selected(node, &volume["spec"]["nodeAffinity"]["required"])
}

/// Why a pod that mounts the claim cannot go on that node.
pub fn objection(store: &Store, claim: &Json, node: &Json) -> Option<&'static str> {
    if let Some(volume) = store.get(VOLUMES, "", claim["spec"]["volumeName"].str()) {
        return (!is_reachable(volume, node)).then_some("node(s) didn't match PersistentVolume's node affinity");
    }
    let can_have_one = match claim.annotations()[SELECTED_NODE].as_str() {
        Some(selected) => selected == node.name(),
        None => {
            class(store, claim).is_some_and(|class| class["provisioner"] != NO_PROVISIONER)
                || best_match(store, claim, Some(node)).is_some()
        }
    };
    (!can_have_one).then_some("node(s) didn't find available persistent volumes to bind")
}

fn capacity(volume: &Json) -> Quantity {
    Quantity::of(&volume["spec"]["capacity"]["storage"])
}

fn is_reserved_for(volume: &Json, claim: &Json) -> bool {
    let holder = &volume["spec"]["claimRef"];
    holder["name"] == claim.name()
        && holder["namespace"] == claim.namespace()
        && holder["uid"].as_str().is_none_or(|uid| uid == claim.uid())
}

fn satisfies(volume: &Json, claim: &Json) -> bool {
    let (has, wants) = (&volume["spec"], &claim["spec"]);
    !volume.is_deleting()
        && has["volumeMode"] == wants["volumeMode"]
        && wants["accessModes"].items().iter().all(|mode| has["accessModes"].items().contains(mode))
        && capacity(volume) >= Quantity::of(&wants["resources"]["requests"]["storage"])
        && (is_reserved_for(volume, claim) || (has["claimRef"].is_null() && class_name(volume) == class_name(claim)))
}

/// The volume that is reserved for the claim, or else the smallest that will do.
fn best_match<'a>(store: &'a Store, claim: &Json, node: Option<&Json>) -> Option<&'a Json> {
    let selection = claim["spec"].get("selector").map(Selection::new);
    let is_open_to_it = |volume: &Json| {
        selection.as_ref().is_none_or(|selection| selection.matches(volume))
            && node.map_or_else(|| !waits_for_consumer(store, claim), |node| is_reachable(volume, node))
    };
    let candidates = store.all(VOLUMES).filter(|volume| {
        is_reserved_for(volume, claim) || (volume["spec"]["claimRef"].is_null() && is_open_to_it(volume))
    });
    candidates
        .filter(|volume| satisfies(volume, claim))
        .min_by_key(|volume| (!is_reserved_for(volume, claim), capacity(volume)))
}

pub fn sync_claim(cx: &mut Context, claim: &Json) -> Result<()> {
    let store = &cx.world.store;
    if claim.is_deleting() {
        let users = cx.index.claim_users.get(&(claim.namespace().into(), claim.name().into()));
        if !users.filter_map(|pod| store.get(PODS, claim.namespace(), pod)).any(|pod| !pods::node(pod).is_empty()) {
            cx.remove_finalizer(CLAIMS, claim, "kubernetes.io/pvc-protection")?;
        }
        return Ok(());
    }
    if let Some(name) = claim["spec"]["volumeName"].as_str() {
        return match cx.watched(VOLUMES, "", name) {
            Some(volume) if is_reserved_for(&volume, claim) || satisfies(&volume, claim) => bind(cx, claim, volume),
            None if is_bound(claim) => cx.set_status(CLAIMS, claim, json!({"phase": "Lost"})).map(drop),
            _ => Ok(()),
        };
    }
    let node = store.get(NODES, "", claim.annotations()[SELECTED_NODE].str()).cloned();
    if let Some(volume) = best_match(store, claim, node.as_ref()).cloned() {
        return bind(cx, claim, volume);
    }
    let (class, awaits_pod) = (class(store, claim).cloned(), node.is_none() && waits_for_consumer(store, claim));
    match class {
        _ if awaits_pod => {
            cx.normal(claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
        }
        Some(class) if class["provisioner"] != NO_PROVISIONER => return provision(cx, claim, &class, node.as_ref()),
        Some(_) => {}
        None if class_name(claim).is_empty() => {
            let is_default =
                |class: &&Json| class.annotations()["storageclass.kubernetes.io/is-default-class"] == "true";
            if let Some(default) = store
                .all(STORAGE_CLASSES)
                .filter(is_default)
                .max_by_key(|class| created(class))
                .filter(|_| claim["spec"]["storageClassName"].is_null())
            {
                let mut claim = claim.clone();
                claim.at("spec").set("storageClassName", default.name());
                return cx.update(CLAIMS, claim).map(drop);
            }
            cx.normal(
                claim,
                "FailedBinding",
                "no persistent volumes available for this claim and no storage class is set",
            );
        }
        None => cx.warning(
            claim,
            "ProvisioningFailed",
            format_str!("storageclass.storage.k8s.io {:?} not found", class_name(claim)),
        ),
    }
    cx.watch(Topic::Every(VOLUMES.clone()));
    cx.watch(Topic::Every(STORAGE_CLASSES.clone()));
    cx.agenda.hold(cx.task.clone(), cx.elapsed() + cx.world.own_delay(PROVISIONING));
    Ok(())
}

/// Whether a provisioner runs: the cloud's own does if it is installed, and another is guessed to once it could.
fn provisioner_runs(cx: &mut Context, provisioner: &str) -> bool {
    if cx.world.config.storage.as_ref().is_some_and(|own| own.installed && own.provisioner == provisioner) {
        return true;
    }
    // An account that may even create nodes may do anything, which is no sign of a provisioner.
    let (volume, node) = (Key::new(VOLUMES, "", ""), Key::new(NODES, "", ""));
    let Some(maker) = cx.presumed_maker(&volume, Some(&node)) else { return false };
    cx.world.record_once(Event::Assumption {
        detail: format!("provisioner {provisioner} runs under service account {maker}"),
    });
    true
}

fn provision(cx: &mut Context, claim: &Json, class: &Json, node: Option<&Json>) -> Result<()> {
    let provisioner = class["provisioner"].str();
    let mut claim = claim.clone();
    for key in ["volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner"] {
        claim.at("metadata").at("annotations").set(key, provisioner);
    }
    let claim = cx.update(CLAIMS, claim)?;
    if !provisioner_runs(cx, provisioner) {
        let message = format_str!(
            "Waiting for a volume to be created either by the external provisioner '{provisioner}' or manually by the \
             system administrator. If volume creation is delayed, please verify that the provisioner is running and \
             correctly registered."
        );
        cx.normal(&claim, "ExternalProvisioning", message);
        cx.watch(Topic::Every(VOLUMES.clone()));
        return Ok(());
    }
    if !cx.has_waited(PROVISIONING) {
        return Ok(());
    }
    let (name, wants) = (format_str!("pvc-{}", claim.uid()), &claim["spec"]);
    let mut spec = json!({
        "accessModes": &wants["accessModes"],
        "capacity": {"storage": &wants["resources"]["requests"]["storage"]},
        "claimRef": ownership::reference(&claim),
        "hostPath": {"path": format_str!("/var/volumes/{name}")},
        "persistentVolumeReclaimPolicy": &class["reclaimPolicy"],
        "storageClassName": class.name(),
        "volumeMode": &wants["volumeMode"],
    });
    if let Some(node) = node {
        let on_node = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": [node.name()]});
        spec.set("nodeAffinity", json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}}));
    }
    let volume = cx.create(
        VOLUMES,
        json!({"metadata": {"annotations": {PROVISIONED_BY: provisioner}, "name": &name}, "spec": spec}),
    )?;
    cx.normal(&claim, "ProvisioningSucceeded", format_str!("Successfully provisioned volume {name}"));
    bind(cx, &claim, volume)
}

fn bind(cx: &mut Context, claim: &Json, mut volume: Json) -> Result<()> {
    if volume["spec"]["claimRef"].is_null() {
        volume.at("metadata").at("annotations").set(BOUND_BY_CONTROLLER, "yes");
    }
    if volume["spec"]["claimRef"]["uid"].is_null() {
        volume.at("spec").set("claimRef", ownership::reference(claim));
    }
    let volume = cx.update(VOLUMES, volume)?;
    let mut claim = claim.clone();
    if claim["spec"]["volumeName"].is_null() {
        claim.at("spec").set("volumeName", volume.name());
        claim.at("metadata").at("annotations").set(BOUND_BY_CONTROLLER, "yes");
    }
    claim.at("metadata").at("annotations").set("pv.kubernetes.io/bind-completed", "yes");
    let claim = cx.update(CLAIMS, claim)?;
    let mut status = claim["status"].clone();
    status.set("accessModes", &volume["spec"]["accessModes"]);
    status.set_default("capacity", &volume["spec"]["capacity"]);
    status.set("phase", "Bound");
    cx.set_status(CLAIMS, &claim, status).map(drop)
}

pub fn sync_volume(cx: &mut Context, volume: &Json) -> Result<()> {
    let holder = &volume["spec"]["claimRef"];
    let phase = match holder["uid"].as_str() {
        None => "Available",
        Some(uid) => match cx.watched(CLAIMS, holder["namespace"].str(), holder["name"].str()) {
            Some(claim) if claim.uid() == uid => "Bound",
            _ => "Released",
        },
    };
    let mut status = volume["status"].clone();
    if status["phase"] != phase {
        status.set("lastPhaseTransitionTime", cx.now());
        status.set("phase", phase);
    }
    let volume = cx.set_status(VOLUMES, volume, status)?;
    if volume.is_deleting() && phase != "Bound" {
        cx.remove_finalizer(VOLUMES, &volume, "kubernetes.io/pv-protection")?;
    } else if phase == "Released"
        && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
        && volume.annotations()[PROVISIONED_BY].as_str().is_some_and(|provisioner| provisioner_runs(cx, provisioner))
    {
        cx.delete(VOLUMES, &volume)?;
    }
    Ok(())
}

pub fn make_ephemeral_claims(cx: &mut Context, pod: &Json) -> Result<()> {
    for volume in pod["spec"]["volumes"].items() {
        let Some(template) = volume["ephemeral"].get("volumeClaimTemplate") else { continue };
        let name = format_str!("{}-{}", pod.name(), volume["name"].str());
        if !pod.is_deleting() && cx.world.store.get(CLAIMS, pod.namespace(), &name).is_none() {
            let mut claim = template.clone();
            let metadata = claim.at("metadata");
            metadata.set("name", name);
            metadata.set("namespace", pod.namespace());
            metadata.set("ownerReferences", json!([ownership::controlled_by(pod)]));
            cx.create(CLAIMS, claim)?;
        }
    }
    Ok(())
}
