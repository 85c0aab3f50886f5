//! Nodes: their readiness, the taints that follow from it, and the eviction of their pods.

use std::time::Duration;

use super::{
    Controller,
    agenda::{Agenda, Task, Topic},
    conditions::{self, condition},
    context::{Context, list_or_null},
    index::Index,
    pods,
};
use crate::sim::{
    json::{Json, format_str, json},
    resource::{Key, LEASES, NODES, PODS},
    status::Result,
};

pub const NO_NETWORK: &str = "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady \
    message:Network plugin returns error: cni plugin not initialized";
const TAINT_PREFIX: &str = "node.kubernetes.io/";
/// How long a node may be silent, and how long a new one may take to speak.
const SILENCE: Duration = Duration::from_secs(50);
const FIRST_SILENCE: Duration = Duration::from_secs(60);
/// How long a node must have been gone before its pods are removed.
const QUARANTINE: Duration = Duration::from_secs(40);
/// The conditions that taint a node while they hold.
const PRESSURES: [(&str, &str); 4] = [
    ("MemoryPressure", "memory-pressure"),
    ("DiskPressure", "disk-pressure"),
    ("PIDPressure", "pid-pressure"),
    ("NetworkUnavailable", "network-unavailable"),
];

/// The last sign of life from a node that a client runs.
pub struct Heartbeat {
    /// The node's uid, and the times in its status and its lease.
    signs: [Json; 3],
    heard_at: Duration,
}

pub fn taint(name: &str, effect: &str) -> Json {
    json!({"effect": effect, "key": format_str!("{TAINT_PREFIX}{name}")})
}

/// What a kubelet says of its node's readiness.
pub fn readiness(network_ready: bool) -> Json {
    match network_ready {
        true => condition("Ready", true, "KubeletReady", "kubelet is posting ready status"),
        false => condition("Ready", false, "KubeletNotReady", NO_NETWORK),
    }
}

pub fn sync(cx: &mut Context, node: &Json) -> Result<()> {
    let mut status = node["status"].clone();
    match cx.world.runtime.machines.get(node.name()).map(|machine| machine.network_ready) {
        Some(ready) if ready != node.holds("Ready") => {
            let mut report = readiness(ready);
            report.set("lastHeartbeatTime", cx.now());
            conditions::set(&mut status, report, cx.now());
        }
        None if has_fallen_silent(cx, node) => mark_unknown(cx, node, &mut status),
        _ => {}
    }
    let was_ready = node.holds("Ready");
    let node = cx.set_status(NODES, node, status)?;
    if was_ready && !node.holds("Ready") {
        cx.normal(&node, "NodeNotReady", format_str!("Node {} status is now: NodeNotReady", node.name()));
        if !cx.world.runtime.machines.contains_key(node.name()) {
            mark_pods_not_ready(cx, &node)?;
        }
    }
    if !node.holds("Ready") {
        cx.watch(Topic::Outage);
    }
    let node = cx.update(NODES, retainted(cx, &node))?;
    if node["spec"]["taints"].items().iter().any(|taint| taint["effect"] == "NoExecute") {
        evict_from(cx.index, cx.agenda, node.name());
    }
    Ok(())
}

/// Has each pod on a node judged for eviction.
pub fn evict_from(index: &Index, agenda: &mut Agenda, node: &str) {
    for key in index.on_node.get(&node.into()) {
        agenda.push(Task { controller: Controller::Eviction, key: key.clone() });
    }
}

fn has_fallen_silent(cx: &mut Context, node: &Json) -> bool {
    let ready = node.condition("Ready").cloned().unwrap_or_default();
    let lease = cx.watched(LEASES, "kube-node-lease", node.name()).unwrap_or_default();
    let signs = [node.uid().into(), ready["lastHeartbeatTime"].clone(), lease["spec"]["renewTime"].clone()];
    let heard = cx.memory.heartbeats.get(node.name()).filter(|last| last.signs == signs);
    let heard_at = heard.map_or_else(|| cx.elapsed(), |last| last.heard_at);
    cx.memory.heartbeats.insert(node.name().into(), Heartbeat { signs, heard_at });
    // The client keeps its own time, so this delay is never hurried.
    ready["status"] != "Unknown" && cx.has_come(heard_at + if ready.is_null() { FIRST_SILENCE } else { SILENCE })
}

fn mark_unknown(cx: &Context, node: &Json, status: &mut Json) {
    for kind in ["Ready", "MemoryPressure", "DiskPressure", "PIDPressure"] {
        let (reason, message, heard) = match node.condition(kind) {
            Some(old) => ("NodeStatusUnknown", "Kubelet stopped posting node status.", &old["lastHeartbeatTime"]),
            None => {
                ("NodeStatusNeverUpdated", "Kubelet never posted node status.", &node["metadata"]["creationTimestamp"])
            }
        };
        let unknown = json!({"lastHeartbeatTime": heard, "message": message, "reason": reason, "status": "Unknown", "type": kind});
        conditions::set(status, unknown, cx.now());
    }
}

fn mark_pods_not_ready(cx: &mut Context, node: &Json) -> Result<()> {
    for key in cx.index.on_node.get(&node.name().into()) {
        let Some(pod) = cx.world.store.find(key).filter(|pod| pods::is_ready(pod)).cloned() else { continue };
        let mut status = pod["status"].clone();
        conditions::set(&mut status, condition("Ready", false, "", ""), cx.now());
        cx.set_status(PODS, &pod, status)?;
        cx.warning(&pod, "NodeNotReady", "Node is not ready");
    }
    Ok(())
}

/// The node with the taints that its conditions call for, and without those that they no longer do.
fn retainted(cx: &Context, node: &Json) -> Json {
    let ready = node.condition("Ready").map_or("", |ready| ready["status"].str());
    let mut rules = vec![("unschedulable", "NoSchedule", node["spec"]["unschedulable"].is_true())];
    rules.extend(PRESSURES.map(|(kind, name)| (name, "NoSchedule", node.holds(kind))));
    for (name, holds) in [("not-ready", ready == "False"), ("unreachable", ready == "Unknown")] {
        // With no node ready there is nowhere to go, so Kubernetes evicts nothing.
        let evicts = holds && cx.index.ready_nodes > 0;
        rules.extend([(name, "NoSchedule", holds), (name, "NoExecute", evicts)]);
    }
    let mut taints = node["spec"]["taints"].items().to_vec();
    for (name, effect, wanted) in rules {
        let is_it =
            |taint: &Json| taint["key"].str().strip_prefix(TAINT_PREFIX) == Some(name) && taint["effect"] == effect;
        if !wanted {
            taints.retain(|taint| !is_it(taint));
        } else if !taints.iter().any(is_it) {
            let mut added = taint(name, effect);
            added.set("timeAdded", cx.now());
            taints.push(added);
        }
    }
    let mut node = node.clone();
    node.at("metadata").at("annotations").set_default("node.alpha.kubernetes.io/ttl", "0");
    node.at("spec").set_or_remove("taints", list_or_null(taints));
    node
}

/// Deletes a pod whose node is gone, or has a `NoExecute` taint that the pod does not tolerate any longer.
pub fn evict(cx: &mut Context, pod: &Json) -> Result<()> {
    let Some(node) = cx.world.store.get(NODES, "", pods::node(pod)).cloned() else {
        cx.watch(Topic::Object(Key::new(NODES, "", pods::node(pod))));
        // A client that binds pods may be about to register the node, so this delay is never hurried.
        let began = cx.waiting_since();
        if !cx.has_come(began + QUARANTINE) {
            return Ok(());
        }
        cx.stop_waiting();
        let pod = disrupt(cx, pod, "DeletionByPodGC", "PodGC: node no longer exists", true)?;
        return cx.delete_now(PODS, &pod);
    };
    let taints = node["spec"]["taints"].items().iter().filter(|taint| taint["effect"] == "NoExecute");
    let patience = |taint: &Json| match pod["spec"]["tolerations"].items().iter().find(|it| pods::tolerates(it, taint))
    {
        Some(toleration) => toleration["tolerationSeconds"].as_int(),
        None => Some(0),
    };
    let Some(seconds) = taints.filter_map(patience).min().filter(|_| !pod.is_deleting()) else {
        cx.stop_waiting();
        return Ok(());
    };
    cx.watch(Topic::Object(Key::of(NODES, &node)));
    let began = cx.waiting_since();
    if !cx.has_come(began + Duration::from_secs(seconds.clamp(0, i32::MAX.into()).unsigned_abs())) {
        return Ok(());
    }
    cx.stop_waiting();
    cx.normal(pod, "TaintManagerEviction", format_str!("Marking for deletion Pod {}/{}", pod.namespace(), pod.name()));
    let pod = disrupt(cx, pod, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint", false)?;
    cx.delete(PODS, &pod)
}

fn disrupt(cx: &mut Context, pod: &Json, reason: &str, message: &str, fails: bool) -> Result<Json> {
    if pods::has_ended(pod) {
        return Ok(pod.clone());
    }
    let mut status = pod["status"].clone();
    let mut target = condition("DisruptionTarget", true, reason, message);
    target.set("lastProbeTime", Json::Null);
    target.set("observedGeneration", &pod["metadata"]["generation"]);
    conditions::set(&mut status, target, cx.now());
    if fails {
        status.set("observedGeneration", &pod["metadata"]["generation"]);
        status.set("phase", "Failed");
    }
    cx.set_status(PODS, pod, status)
}
