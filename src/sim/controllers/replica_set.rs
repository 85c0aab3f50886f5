//! ReplicaSets and ReplicationControllers: keeps the number of pods.

use super::{
    conditions::{self, condition},
    context::{Context, count, set_counts},
    index::Selection,
    pods,
};
use crate::sim::{
    json::Json,
    resource::{PODS, REPLICA_SETS},
    status::Result,
};

pub fn sync(cx: &mut Context, set: &Json) -> Result<()> {
    let (resource, spec) = (&cx.task.key.resource, &set["spec"]);
    let selection = if resource == REPLICA_SETS { Selection::new } else { Selection::of_labels }(&spec["selector"]);
    let mut active = cx.claim(set, PODS, &selection)?;
    active.retain(pods::is_active);

    let wanted = usize::try_from(spec["replicas"].int()).unwrap_or_default();
    let outcome =
        if set.is_deleting() || cx.is_closed(set.namespace()) { Ok(()) } else { scale(cx, set, &mut active, wanted) };

    let template_labels = Selection::of_labels(spec["template"].labels());
    let mut status = set["status"].clone();
    status.set("replicas", active.len());
    set_counts(
        &mut status,
        &[
            ("availableReplicas", count(&active, |pod| cx.is_available(pod, spec["minReadySeconds"].int()))),
            ("fullyLabeledReplicas", count(&active, |pod| template_labels.matches(pod))),
            ("observedGeneration", set["metadata"]["generation"].int()),
            ("readyReplicas", count(&active, pods::is_ready)),
        ],
    );
    match &outcome {
        Ok(()) => conditions::remove(&mut status, "ReplicaFailure"),
        Err(_) if set.condition("ReplicaFailure").is_some() => {}
        Err(error) => {
            let reason = if active.len() < wanted { "FailedCreate" } else { "FailedDelete" };
            conditions::set(&mut status, condition("ReplicaFailure", true, reason, &error.message), cx.now());
        }
    }
    cx.set_status(resource, set, status)?;
    outcome
}

fn scale(cx: &mut Context, set: &Json, active: &mut [Json], wanted: usize) -> Result<()> {
    if let Some(surplus) = active.len().checked_sub(wanted).filter(|surplus| *surplus > 0) {
        pods::sort_for_deletion(active);
        return active[..surplus].iter().try_for_each(|pod| cx.delete_pod(set, pod));
    }
    let missing = wanted - active.len();
    cx.reserve_pods(missing)?;
    let pod = pods::from_template(set, &set["spec"]["template"]);
    (0..missing).try_for_each(|_| cx.create_pod(set, pod.clone()).map(drop))
}
