//! What several controllers need to know about pods, and how they make and delete them.

use std::cmp::Reverse;

use super::{
    context::{Context, created},
    ownership,
};
use crate::sim::{
    json::{Json, Str, format_str, json},
    resource::PODS,
    status::{Result, Status},
};

/// Over three times what Kubernetes supports; a mistyped replica count must not use up the machine's memory.
const MOST_PODS: usize = 500_000;

pub fn node(pod: &Json) -> &str {
    pod["spec"]["nodeName"].str()
}

pub fn phase(pod: &Json) -> &str {
    pod["status"]["phase"].str()
}

pub fn has_ended(pod: &Json) -> bool {
    matches!(phase(pod), "Succeeded" | "Failed")
}

pub fn is_active(pod: &Json) -> bool {
    !has_ended(pod) && !pod.is_deleting()
}

pub fn is_ready(pod: &Json) -> bool {
    pod.holds("Ready")
}

/// Whether it counts against a node's capacity.
pub fn takes_room(pod: &Json) -> bool {
    !node(pod).is_empty() && !has_ended(pod)
}

/// The names of the claims that it mounts, those of ephemeral volumes included.
pub fn claims(pod: &Json) -> impl Iterator<Item = Str> {
    pod["spec"]["volumes"].items().iter().filter_map(|volume| match volume.get("ephemeral") {
        Some(_) => Some(format_str!("{}-{}", pod.name(), volume["name"].str())),
        None => volume["persistentVolumeClaim"]["claimName"].as_str().map(Str::from),
    })
}

/// The init containers, then the others, of a pod's spec.
pub fn containers(spec: &Json) -> impl Iterator<Item = &Json> {
    spec["initContainers"].items().iter().chain(spec["containers"].items())
}

pub fn container_statuses(pod: &Json) -> impl Iterator<Item = &Json> {
    pod["status"]["initContainerStatuses"].items().iter().chain(pod["status"]["containerStatuses"].items())
}

pub fn tolerates(toleration: &Json, taint: &Json) -> bool {
    let either = |field: &str| toleration[field].str().is_empty() || toleration[field] == taint[field];
    either("effect")
        && either("key")
        && (toleration["operator"] == "Exists" || toleration["value"].str() == taint["value"].str())
}

/// The first of a node's taints with one of those effects that a pod's spec does not tolerate.
pub fn untolerated<'a>(spec: &Json, node: &'a Json, effects: &[&str]) -> Option<&'a Json> {
    node["spec"]["taints"].items().iter().find(|taint| {
        effects.contains(&taint["effect"].str())
            && !spec["tolerations"].items().iter().any(|toleration| tolerates(toleration, taint))
    })
}

/// Sorts the pods that matter least first.
pub fn sort_for_deletion(pods: &mut [Json]) {
    pods.sort_by_cached_key(|pod| {
        let cost = pod.annotations()["controller.kubernetes.io/pod-deletion-cost"].str().parse::<i32>().unwrap_or(0);
        let restarts = container_statuses(pod).map(|status| status["restartCount"].int()).max();
        let placed = (!node(pod).is_empty(), phase(pod) == "Running", is_ready(pod));
        (placed, cost, Reverse(restarts), Reverse(Str::from(created(pod))))
    });
}

/// A pod from `owner`'s template, which it shares.
pub fn from_template(owner: &Json, template: &Json) -> Json {
    let mut metadata = json!({
        "generateName": format_str!("{}-", owner.name()),
        "namespace": owner.namespace(),
        "ownerReferences": [ownership::controlled_by(owner)],
    });
    for field in ["labels", "annotations", "finalizers"] {
        metadata.set_or_remove(field, &template["metadata"][field]);
    }
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": &template["spec"]})
}

impl Context<'_> {
    /// Whether a pod has been ready for that many seconds. If it soon will have been, the task runs again then.
    pub fn is_available(&mut self, pod: &Json, min_ready_seconds: i64) -> bool {
        let since = || pod.condition("Ready")?["lastTransitionTime"].as_time();
        is_ready(pod) && (min_ready_seconds == 0 || since().is_some_and(|at| self.has_passed(at, min_ready_seconds)))
    }

    /// Makes sure that the simulator can hold that many more pods.
    pub fn reserve_pods(&mut self, more: usize) -> Result<()> {
        if self.index.pod_count.saturating_add(more) <= MOST_PODS {
            return Ok(());
        }
        let what = format!("more than {MOST_PODS} pods");
        self.gap(&what);
        Err(Status::not_modelled(&what))
    }

    pub fn create_pod(&mut self, owner: &Json, pod: Json) -> Result<Json> {
        let created = self.create(PODS, pod);
        match &created {
            Ok(pod) => self.normal(owner, "SuccessfulCreate", format_str!("Created pod: {}", pod.name())),
            Err(status) => self.warning(owner, "FailedCreate", format_str!("Error creating: {}", status.message)),
        }
        created
    }

    pub fn delete_pod(&mut self, owner: &Json, pod: &Json) -> Result<()> {
        let deleted = self.delete(PODS, pod);
        match &deleted {
            Ok(()) => self.normal(owner, "SuccessfulDelete", format_str!("Deleted pod: {}", pod.name())),
            Err(status) => self.warning(owner, "FailedDelete", format_str!("Error deleting: {}", status.message)),
        }
        deleted
    }
}
