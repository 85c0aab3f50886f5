//! Pods that find no node, and claims that find no volume.

use serde_json::{Value, json};

use super::{Draft, Facts, facts::label, sample};
use crate::{
    cause::Cause,
    cloud::Cloud,
    engine::json::text,
    import::{pattern::pattern, workload},
};

pub fn unschedulable(draft: &mut Draft, mut object: Value, facts: Facts<'_>) {
    if !make_unfit(draft, &mut object, facts) {
        let taint = facts.get(pattern!(r"taint \{([a-z0-9][\w./-]*)"));
        draft.fault(Cause::Unschedulable, json!({"taint": taint}));
        draft.says("untolerated taint");
        if !facts.has(&["taint"]) {
            draft.notes.push("a taint stands for the scheduler's reason".into());
        }
    }
    workload::needs(&object).into_iter().chain([object]).for_each(|object| draft.installs(object));
}

pub fn give_unschedulable(draft: &mut Draft, mut object: Value, facts: Facts<'_>) {
    if !make_unfit(draft, &mut object, facts) {
        workload::spec_mut(&mut object)["nodeSelector"] = json!({"kubesquall.dev/absent": "true"});
        draft.notes.push("a selector that no node fits stands for the scheduler's reason".into());
    }
    draft.give_workload(object);
}

/// Changes a workload so that the simulated nodes refuse it for the reported reason, if that lies with the workload.
fn make_unfit(draft: &mut Draft, object: &mut Value, facts: Facts<'_>) -> bool {
    let selector = workload::spec(object)["nodeSelector"].clone();
    workload::place_anywhere(object);
    let (labels, is_replicated) =
        (json!({"app": object["metadata"]["name"]}), matches!(text(&object["kind"]), "Deployment" | "StatefulSet"));
    let pod = workload::spec_mut(object);
    if let Some(resource) = facts.get(pattern!(r"Insufficient ?(cpu|memory|ephemeral-storage|[a-z0-9.-]+/[\w-]+)")) {
        let amount = if resource == "cpu" || resource.contains('/') { "64" } else { "64Ti" };
        pod["containers"][0]["resources"] = json!({"limits": {resource: amount}});
        draft.says(format!("Insufficient {resource}"));
    } else if facts.has(&["anti-affinity"]) && is_replicated {
        let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}});
        pod["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
        object["spec"]["replicas"] = (draft.cloud.nodes + 1).into();
        draft.says("didn't match pod anti-affinity rules");
    } else if facts.has(&["free ports"]) && is_replicated {
        pod["containers"][0]["ports"] = json!([{"containerPort": 8080, "hostPort": 8080}]);
        object["spec"]["replicas"] = (draft.cloud.nodes + 1).into();
        draft.says("didn't have free ports");
    } else if facts.has(&["node selector", "pod's node affinity"]) {
        pod["nodeSelector"] = if selector.is_object() { selector } else { json!({}) };
        pod["nodeSelector"]["kubesquall.dev/absent"] = "true".into();
        draft.says("didn't match Pod's node affinity/selector");
    } else {
        return false;
    }
    true
}

pub fn node_not_ready(draft: &mut Draft, object: Value) {
    draft.fault(Cause::NodeNotReady, Value::Null);
    draft.installs_workload(object);
}

pub fn volume_pending(draft: &mut Draft, mut object: Value, facts: Facts<'_>) {
    let named = pattern!(concat!(
        r#"(?:persistentvolumeclaim/|pvc/|ClaimName: +)"#,
        label!(),
        r"|(?m:^)",
        label!(),
        r" +Pending  "
    ));
    let name = facts.find(named).unwrap_or("data");
    let mut claim = sample::object("PersistentVolumeClaim", text(&object["metadata"]["namespace"]), name);
    if let Some(class) = missing_class(draft, facts) {
        claim["spec"]["storageClassName"] = class.into();
    } else {
        let provisioner = provisioner(draft, facts);
        draft.fault(Cause::VolumePending, json!({"provisioner": provisioner}));
    }
    let pod = workload::spec_mut(&mut object);
    pod["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": name}}]);
    workload::containers(&mut object).for_each(|container| container["volumeMounts"] = json!([]));
    draft.installs(claim);
    draft.installs_workload(object);
}

pub fn give_claim(draft: &mut Draft, reported: &Value, facts: Facts<'_>) {
    let metadata = &reported["metadata"];
    let mut claim = sample::object(
        "PersistentVolumeClaim",
        metadata["namespace"].as_str().unwrap_or("default"),
        text(&metadata["name"]),
    );
    let name = reported["spec"]["storageClassName"].as_str().filter(|name| !name.is_empty()).unwrap_or("unprovisioned");
    // A class cannot be changed, and the cloud has one of its own.
    let is_taken = Cloud::all().iter().flat_map(|cloud| &cloud.storage).any(|storage| storage.class == name);
    let name = if is_taken { format!("{name}-reported") } else { name.to_owned() };
    if missing_class(draft, facts).is_none() {
        let mut class = sample::object("StorageClass", "", &name);
        provisioner(draft, facts).into_iter().for_each(|provisioner| class["provisioner"] = provisioner.into());
        draft.give(class);
    }
    claim["spec"]["storageClassName"] = name.into();
    draft.give_and_await(claim);
}

/// The class that the report says does not exist, unless the cloud has it.
fn missing_class<'a>(draft: &Draft, facts: Facts<'a>) -> Option<&'a str> {
    let class = facts.get(pattern!(r#"storageclass.storage.k8s.io "([a-z0-9.-]+)" not found"#));
    class.filter(|class| draft.cloud.storage.as_ref().is_none_or(|storage| storage.class != *class))
}

/// The provisioner that the report waits for, unless it is the one that works on the cloud.
fn provisioner<'a>(draft: &mut Draft, facts: Facts<'a>) -> Option<&'a str> {
    let name = facts.find(pattern!(r#"provisioner(?::\s+| ["'])([a-z0-9][a-z0-9./-]*[a-z0-9])"#))?;
    if draft.cloud.storage.as_ref().is_some_and(|storage| storage.provisioner == name && !storage.missing) {
        draft.notes.push(format!("{name} works on the simulated {}, so an absent one stands for it", draft.cloud.name));
        return None;
    }
    draft.says(name);
    Some(name)
}
