//! A kubelet's own check of a pod that was put on its node without the scheduler.

use crate::sim::{
    controllers::{context::Context, pods, scheduler},
    json::Json,
    kinds::pod::requests,
    resource::{NODES, PODS},
    status::Result,
};

/// The reason and the message for which the pod may not run there.
pub fn refusal(cx: &Context, pod: &Json) -> Option<(String, String)> {
    if pod.holds("PodScheduled") {
        return None;
    }
    let (spec, node) = (&pod["spec"], cx.world.store.get(NODES, "", pods::node(pod))?);
    let mut load = scheduler::Load::default();
    let admitted = cx.index.on_node.get(&node.name().into()).filter(|key| cx.world.runtime.sandboxes.contains_key(key));
    for other in admitted.filter_map(|key| cx.world.store.find(key)).filter(|other| pods::takes_room(other)) {
        load.add(&other["spec"], 1);
    }
    if let Some(lack) = scheduler::shortages(&requests(spec), node, &load).first() {
        let resource = &lack.resource;
        let [requested, used, capacity] = [lack.requested, lack.used, lack.capacity]
            .map(|amount| if resource == "cpu" { amount.millis() } else { amount.units() });
        let figures = format!("requested: {requested}, used: {used}, capacity: {capacity}");
        return Some((format!("OutOf{resource}"), format!("Node didn't have enough resource: {resource}, {figures}")));
    }
    let (check, why) = if !scheduler::suits(spec, node) {
        ("NodeAffinity", "node(s) didn't match Pod's node affinity/selector")
    } else if !scheduler::ports_are_free(spec, &load) {
        ("NodePorts", "node(s) didn't have free ports for the requested pod ports")
    } else {
        return None;
    };
    Some((check.into(), format!("Predicate {check} failed: {why}")))
}

pub fn reject(cx: &mut Context, pod: &Json, reason: &str, message: &str) -> Result<()> {
    // An owner replaces a rejected pod at once, so without this delay the two would never let the clock move.
    if !cx.has_waited(super::SET_UP) {
        return Ok(());
    }
    cx.warning(pod, reason, message);
    let mut status = pod["status"].clone();
    status.set("message", format!("Pod was rejected: {message}"));
    status.set("observedGeneration", &pod["metadata"]["generation"]);
    status.set("phase", "Failed");
    status.set("reason", reason);
    status.set("startTime", cx.now());
    cx.set_status(PODS, pod, status).map(drop)
}
