//! Why a workload's pods are not running. No condition of a Deployment or Job says.

use std::sync::Arc;

use serde_json::Value;

use super::{
    feeds::Feeds,
    readiness::{Verdict, held_back, is_observed, judge, quote_event, recognised},
};
use crate::{
    cause::{Cause, Class},
    engine::{
        api::{
            Address, Live,
            resource::{CLAIMS, NODES, PODS, REPLICA_SETS},
        },
        json::{items, number, text},
        problem::Problem,
    },
};

const REVISION: &str = "deployment.kubernetes.io/revision";

/// The pods that a workload owns and that are not on their way out; none while they have not been listed.
/// Of a Deployment's, only those of its present template count.
pub fn owned(address: &Address, live: &Arc<Live>, feeds: &Feeds) -> Option<Vec<Arc<Live>>> {
    let kind = address.kind();
    if kind == "Pod" {
        return Some(vec![live.clone()]);
    }
    let pods = feeds.view(&PODS, &address.namespace);
    let mut owners = vec![live];
    if kind == "Deployment" {
        let sets = feeds.view(&REPLICA_SETS, &address.namespace)?.owned_by(live);
        owners = sets.filter(|set| set.meta.annotations[REVISION] == live.meta.annotations[REVISION]).collect();
    }
    let pods = pods?;
    // An evicted pod stays behind, though another has taken its place.
    let counts = |pod: &&Arc<Live>| !pod.is_being_deleted() && (kind == "Job" || !has_ended(pod));
    let owned = owners.into_iter().flat_map(|owner| pods.owned_by(owner)).filter(counts);
    Some(if kind == "Job" || is_observed(live) { owned.cloned().collect() } else { Vec::new() })
}

/// Leaves out the pods whose trouble says nothing about the workload: those about to be replaced, and a Job's
/// failed attempts while another is under way.
pub fn keep_telling(kind: &str, live: &Live, pods: &mut Vec<Arc<Live>>) {
    let matches = |pod: &Live, label: &str, current: &Value| {
        held_back(&live["spec"], 1) > 0
            || current.is_null()
            || [current, &Value::Null].contains(&&pod.meta.labels[label])
    };
    match kind {
        "StatefulSet" => pods.retain(|pod| matches(pod, "controller-revision-hash", &live["status"]["updateRevision"])),
        "DaemonSet" => {
            let generation = &live.meta.annotations["deprecated.daemonset.template.generation"];
            pods.retain(|pod| matches(pod, "pod-template-generation", generation));
        }
        "Job" if pods.iter().any(|pod| !has_ended(pod)) => pods.retain(|pod| !has_ended(pod)),
        // The last to change tells how the Job stands.
        "Job" => *pods = pods.iter().max_by_key(|pod| pod.meta.version()).cloned().into_iter().collect(),
        _ => {}
    }
}

fn has_ended(pod: &Live) -> bool {
    matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")
}

/// The statuses of a pod's init containers and containers.
pub fn statuses(pod: &Live) -> impl Iterator<Item = &Value> {
    items(&pod["status"]["initContainerStatuses"]).iter().chain(items(&pod["status"]["containerStatuses"]))
}

/// Whether the kubelet is putting off its next attempt at one of the pod's containers, or has given up on it.
pub fn is_backing_off(pod: &Live) -> bool {
    statuses(pod).any(|status| {
        let state = &status["state"];
        number(&state["terminated"]["exitCode"]) != 0
            || matches!(
                text(&state["waiting"]["reason"]),
                "CrashLoopBackOff" | "RunContainerError" | "ImagePullBackOff" | "ErrImagePull"
            )
    })
}

/// What keeps a pod from being ready, other than a crash. Events and nodes are read only when `thorough`, so a quick
/// install never lists them.
pub fn obstacle(namespace: &str, pod: &Live, feeds: &Feeds, thorough: bool) -> Option<Verdict> {
    let name = &pod.meta.name;
    if let Some(problem) = statuses(pod).find_map(|status| refused_by_kubelet(name, status)) {
        return Some(Verdict::Troubled(problem));
    }
    if !thorough || has_ended(pod) || pod.has_condition("Ready") {
        return None;
    }
    let events = feeds.events(namespace, pod);
    let Some(node) = pod["spec"]["nodeName"].as_str() else { return unscheduled(namespace, pod, &events, feeds) };
    let has_started = statuses(pod).any(|status| status["state"]["running"].is_object());
    let latest = events.first().filter(|event| event["type"] == "Warning");
    match latest.map(|event| (text(&event["reason"]), event)) {
        Some(("FailedMount" | "FailedAttachVolume" | "FailedCreatePodSandBox" | "NetworkNotReady", event))
            if !has_started =>
        {
            let otherwise =
                if event["reason"] == "FailedCreatePodSandBox" { Cause::NodeNotReady } else { Cause::VolumePending };
            Some(Verdict::Troubled(recognised(
                &quote_event(event),
                format!("pod {name} cannot start"),
                (otherwise, Class::Passing),
            )))
        }
        _ if has_started => {
            let probe = events.iter().find(|event| event["reason"] == "Unhealthy").map(|event| quote_event(event));
            let summary = format!("pod {name} is running, but is not ready");
            probe.map(|probe| Verdict::Pending(Problem::passing(Cause::NeverReady, summary).shown_by([probe])))
        }
        _ => {
            let node = feeds.view(&NODES, "")?.get(node).filter(|node| !node.has_condition("Ready"))?;
            let problem = Problem::passing(Cause::NodeNotReady, format!("pod {name} is on a node that is not ready"));
            Some(Verdict::Troubled(problem.shown_by([quote_node(node)])))
        }
    }
}

fn refused_by_kubelet(pod: &str, status: &Value) -> Option<Problem> {
    let (waiting, container) = (&status["state"]["waiting"], text(&status["name"]));
    let reason = text(&waiting["reason"]);
    let message = format!("{reason}: {}", text(&waiting["message"]));
    let cannot_pull = |class| {
        let summary = format!("pod {pod} cannot pull the image {}", text(&status["image"]));
        Problem {
            image: Some(text(&status["image"]).into()),
            ..recognised(&message, summary, (Cause::ImagePullFails, class))
        }
    };
    match reason {
        "ErrImagePull" | "ImagePullBackOff" => Some(cannot_pull(Class::Doubtful)),
        "InvalidImageName" | "ErrImageNeverPull" => Some(cannot_pull(Class::Lasting)),
        "CreateContainerConfigError" | "CreateContainerError" => Some(recognised(
            &message,
            format!("container `{container}` of pod {pod} cannot be created"),
            (Cause::InvalidObject, Class::Doubtful),
        )),
        _ => None,
    }
}

fn unscheduled(namespace: &str, pod: &Live, events: &[&Arc<Live>], feeds: &Feeds) -> Option<Verdict> {
    let (name, scheduled) = (&pod.meta.name, pod.condition("PodScheduled"));
    let refusal = (scheduled["reason"] == "Unschedulable").then(|| {
        recognised(
            text(&scheduled["message"]),
            format!("pod {name} cannot be scheduled"),
            (Cause::Unschedulable, Class::Doubtful),
        )
    });
    if refusal.as_ref().is_none_or(|problem| problem.cause == Cause::VolumePending) {
        let claims = items(&pod["spec"]["volumes"])
            .iter()
            .filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str());
        let unbound = claims.filter_map(|claim| unbound_claim(&CLAIMS.object(namespace, claim), feeds)).next();
        return unbound.or(refusal.map(Verdict::Troubled));
    }
    let problem = refusal?;
    // An autoscaler has promised it a node.
    if events.iter().any(|event| matches!(text(&event["reason"]), "TriggeredScaleUp" | "Nominated")) {
        return Some(Verdict::Pending(problem));
    }
    // The scheduler does not always say which taint it met.
    let nodes = feeds.view(&NODES, "").filter(|_| text(&scheduled["message"]).contains("taint"));
    let unready: Vec<String> = nodes
        .iter()
        .flat_map(|nodes| nodes.all())
        .filter(|node| !node.has_condition("Ready"))
        .take(3)
        .map(|node| quote_node(node))
        .collect();
    let problem = if unready.is_empty() {
        problem
    } else {
        Problem { cause: Cause::NodeNotReady, class: Class::Passing, ..problem }
    };
    Some(Verdict::Troubled(problem.shown_by(unready)))
}

fn unbound_claim(address: &Address, feeds: &Feeds) -> Option<Verdict> {
    let claim = feeds.view(&CLAIMS, &address.namespace)?.get(&address.name)?;
    let named =
        |problem: Problem| Problem { summary: format!("its claim {} {}", address.name, problem.summary), ..problem };
    match judge(address, claim, Some(feeds)) {
        Verdict::Pending(problem) => Some(Verdict::Pending(named(problem))),
        Verdict::Troubled(problem) => Some(Verdict::Troubled(named(problem))),
        Verdict::Done | Verdict::Ready => None,
    }
}

fn quote_node(node: &Live) -> String {
    format!(
        "node {}: {}",
        node.meta.name,
        node.quote_condition("Ready").unwrap_or_else(|| "it has reported nothing".into())
    )
}
