//! Workloads that can stand in another cluster than their own.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::pattern::pattern;
use crate::engine::json::{descendants, items, text};

/// What ties a pod to the cluster that it came from.
const LOCAL: [&str; 15] = [
    "nodeName",
    "priority",
    "priorityClassName",
    "preemptionPolicy",
    "runtimeClassName",
    "overhead",
    "schedulerName",
    "schedulingGates",
    "readinessGates",
    "resourceClaims",
    "ephemeralContainers",
    "activeDeadlineSeconds",
    "serviceAccount",
    "hostname",
    "subdomain",
];

/// Where a pod may go. It matters only where that is the trouble.
const PLACEMENT: [&str; 4] = ["nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"];

/// A workload of one pod. A kind that is not built in gets a Deployment's shape.
pub fn new(kind: &str, namespace: &str, name: &str, mut pod: Value) -> Value {
    let name = label(name).unwrap_or_else(|| "reported".into());
    let metadata = json!({"name": name, "namespace": label(namespace).unwrap_or_else(|| "default".into())});
    let labels = json!({"app": name});
    match kind {
        "Pod" => json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": pod}),
        "Job" => {
            pod["restartPolicy"] = json!(if pod["restartPolicy"] == "OnFailure" { "OnFailure" } else { "Never" });
            json!({"apiVersion": "batch/v1", "kind": kind, "metadata": metadata, "spec": {"template": {"spec": pod}}})
        }
        _ => {
            remove(&mut pod, &["restartPolicy"]);
            let kind = if matches!(kind, "StatefulSet" | "DaemonSet") { kind } else { "Deployment" };
            let template = json!({"metadata": {"labels": labels}, "spec": pod});
            let spec = json!({"selector": {"matchLabels": labels}, "template": template});
            json!({"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec})
        }
    }
}

/// A DNS label that is as near to `name` as can be.
pub fn label(name: &str) -> Option<String> {
    let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '-' };
    let label: String = name.chars().take(52).map(plain).collect();
    Some(label.trim_matches('-').to_owned()).filter(|label| !label.is_empty())
}

/// The name of the Deployment that a ReplicaSet or a pod of this name belongs to.
pub fn without_hash(name: &str) -> &str {
    let hash = pattern!(r"-[b-df-hj-np-tv-z0-9]{8,10}(?:-[a-z0-9]{5}|-)?$");
    &name[..hash.find(name).map_or(name.len(), |hash| hash.start())]
}

/// The workload that a pod belongs to, or that an object is, with nothing that ties it to its cluster.
pub fn of(object: &Value) -> Option<Value> {
    let metadata = &object["metadata"];
    let owner = &metadata["ownerReferences"][0];
    let named = if object["kind"] == "Pod" && owner["name"].is_string() { owner } else { metadata };
    let kind = text(if std::ptr::eq(named, owner) { &owner["kind"] } else { &object["kind"] });
    let name = if kind == "ReplicaSet" { without_hash(text(&named["name"])) } else { text(&named["name"]) };

    let mut pod = spec(object).clone();
    let are_objects =
        |list: &Value| list.is_null() || list.as_array().is_some_and(|all| all.iter().all(Value::is_object));
    let lists = ["containers", "initContainers", "volumes"];
    if items(&pod["containers"]).is_empty() || !lists.iter().all(|list| are_objects(&pod[list])) {
        return None;
    }
    remove(&mut pod, &LOCAL);
    let is_injected = |part: &Value| text(&part["name"]).starts_with("kube-api-access-");
    retain(&mut pod, "volumes", |volume| !is_injected(volume));
    retain(&mut pod, "initContainers", |_| true);
    for volume in pod.get_mut("volumes").and_then(Value::as_array_mut).into_iter().flatten() {
        // Storage is the old cluster's own; what a container does with it is not simulated.
        if !["secret", "configMap", "emptyDir", "hostPath", "downwardAPI"].iter().any(|kind| volume[kind].is_object()) {
            *volume = json!({"name": volume["name"], "emptyDir": {}});
        }
    }
    for container in containers_of(&mut pod) {
        retain(container, "volumeMounts", |mount| !is_injected(mount));
        remove(container, &["terminationMessagePath", "terminationMessagePolicy", "volumeDevices"]);
    }
    let kind = if kind == "Node" { "Pod" } else { kind };
    Some(new(kind, text(&metadata["namespace"]), name, pod))
}

/// Lets its pods go on any simulated node.
pub fn place_anywhere(workload: &mut Value) {
    remove(spec_mut(workload), &PLACEMENT);
    for container in containers(workload) {
        let memory = container["resources"]["limits"]["memory"].clone();
        remove(container, &["resources"]);
        if memory.is_string() {
            container["resources"] = json!({"limits": {"memory": memory}, "requests": {"memory": "1Mi"}});
        }
    }
}

pub fn spec(workload: &Value) -> &Value {
    if workload["kind"] == "Pod" { &workload["spec"] } else { &workload["spec"]["template"]["spec"] }
}

pub fn spec_mut(workload: &mut Value) -> &mut Value {
    if workload["kind"] == "Pod" { &mut workload["spec"] } else { &mut workload["spec"]["template"]["spec"] }
}

pub fn containers(workload: &mut Value) -> impl Iterator<Item = &mut Value> {
    containers_of(spec_mut(workload))
}

fn containers_of(pod: &mut Value) -> impl Iterator<Item = &mut Value> {
    let lists = pod.as_object_mut().into_iter().flatten();
    let lists = lists.filter(|(key, _)| matches!(key.as_str(), "containers" | "initContainers"));
    lists.filter_map(|(_, list)| list.as_array_mut()).flatten()
}

/// The names of the Secrets or ConfigMaps that its pods are given.
pub fn references<'a>(workload: &'a Value, kind: &str) -> BTreeSet<&'a str> {
    keys_wanted(workload, kind).into_keys().collect()
}

fn keys_wanted<'a>(workload: &'a Value, kind: &str) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let fields = match kind {
        "Secret" => ["secretKeyRef", "secretRef", "secret"],
        _ => ["configMapKeyRef", "configMapRef", "configMap"],
    };
    let mut wanted = BTreeMap::<_, BTreeSet<_>>::new();
    for reference in descendants(spec(workload)).flat_map(|part| fields.map(|field| &part[field])) {
        if let Some(name) =
            reference["name"].as_str().or(reference["secretName"].as_str()).filter(|name| !name.is_empty())
        {
            wanted.entry(name).or_default().extend(descendants(reference).filter_map(|part| part["key"].as_str()));
        }
    }
    wanted
}

/// The account, Secrets and ConfigMaps that its pods need, with their keys and no values.
pub fn needs(workload: &Value) -> Vec<Value> {
    let namespace = &workload["metadata"]["namespace"];
    let object =
        |kind, name| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}});
    let account = spec(workload)["serviceAccountName"].as_str().filter(|name| !matches!(*name, "" | "default"));
    let mut needed: Vec<Value> = account.map(|name| object("ServiceAccount", name)).into_iter().collect();
    for kind in ["Secret", "ConfigMap"] {
        for (name, keys) in keys_wanted(workload, kind).into_iter().filter(|(name, _)| *name != "kube-root-ca.crt") {
            let mut holder = object(kind, name);
            holder["data"] = keys.into_iter().map(|key| (key, "")).collect();
            needed.push(holder);
        }
    }
    needed
}

fn remove(object: &mut Value, keys: &[&str]) {
    object.as_object_mut().into_iter().for_each(|object| object.retain(|key, _| !keys.contains(&key.as_str())));
}

/// Filters a list, and leaves out one that ends up empty.
fn retain(object: &mut Value, key: &str, keep: impl Fn(&Value) -> bool) {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().for_each(|list| list.retain(&keep));
    if items(&object[key]).is_empty() {
        remove(object, &[key]);
    }
}
