//! What an object's own status says of it.

use serde_json::Value;

use super::feeds::Feeds;
use crate::{
    cause::{Cause, Class, recognise},
    engine::{
        api::{
            Address, Live,
            resource::{STORAGE_CLASSES, api_service_of},
        },
        json::{items, number, text},
        problem::Problem,
    },
};

const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

#[derive(Clone, Debug)]
pub enum Verdict {
    /// It is as wanted, and nothing more can be learned by watching it.
    Done,
    /// It is as wanted for now: its containers may yet die, or its operator may yet speak.
    Ready,
    /// It is on its way. The problem is what to report if it never arrives.
    Pending(Problem),
    /// Something is wrong. The problem's class says how long to bear with it.
    Troubled(Problem),
}

pub fn pending(summary: impl Into<String>) -> Verdict {
    Verdict::Pending(Problem::passing(Cause::NeverReady, summary))
}

/// A problem from a message of Kubernetes, or `otherwise` if its wording is not known.
pub fn recognised(message: &str, summary: impl Into<String>, otherwise: (Cause, Class)) -> Problem {
    let (cause, class) = recognise(message).unwrap_or(otherwise);
    Problem::new(cause, class, summary).shown_by([message.to_owned()])
}

pub fn runs_pods(kind: &str) -> bool {
    matches!(kind, "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "ReplicationController" | "Job" | "Pod")
}

/// Whether its controller has seen its latest spec. Until then, its status is about an earlier one.
pub fn is_observed(live: &Live) -> bool {
    number(&live["status"]["observedGeneration"]) >= live.meta.generation
}

/// Judges an object by itself. Without `feeds`, whatever needs another object is pending.
pub fn judge(address: &Address, live: &Live, feeds: Option<&Feeds>) -> Verdict {
    match address.kind() {
        "Job" => job(live),
        _ if live.is_being_deleted() => pending("is being deleted"),
        "Pod" => pod(live),
        kind if runs_pods(kind) && !is_observed(live) => pending("its controller has not seen this version of it"),
        kind if runs_pods(kind) => rollout(kind, live),
        "CustomResourceDefinition" => definition(live),
        "APIService" if !live.has_condition("Available") => Verdict::Troubled(
            Problem::passing(Cause::ApiserviceUnavailable, "is unavailable")
                .shown_by(live.quote_condition("Available")),
        ),
        "Service"
            if live["spec"]["type"] == "LoadBalancer"
                && items(&live["status"]["loadBalancer"]["ingress"]).is_empty() =>
        {
            let advice = "Check that the cluster has a load-balancer controller, or use another type of Service.";
            Verdict::Pending(Problem::passing(Cause::NeverReady, "its load balancer has no address").advising(advice))
        }
        "PersistentVolumeClaim" => claim(address, live, feeds),
        "" => custom(address, live),
        _ => Verdict::Done,
    }
}

fn rollout(kind: &str, live: &Live) -> Verdict {
    let (spec, status) = (&live["spec"], &live["status"]);
    let count = |field: &str| number(&status[field]);
    let replicas = spec["replicas"].as_i64().unwrap_or(1);
    let (wanted, ready, updated, present) = match kind {
        "DaemonSet" => (count("desiredNumberScheduled"), count("numberAvailable"), count("updatedNumberScheduled"), 0),
        "Deployment" | "StatefulSet" => {
            (replicas, count("availableReplicas"), count("updatedReplicas"), count("replicas"))
        }
        _ => (replicas, count("availableReplicas"), replicas, count("replicas")),
    };
    let summary = if updated < wanted - held_back(spec, wanted) {
        format!("{updated} of {wanted} pods are up to date")
    } else if ready < wanted {
        format!("{ready} of {wanted} pods are ready")
    } else if present > wanted {
        "its old pods have not gone".to_owned()
    } else {
        return Verdict::Ready;
    };
    let (failure, progress) = (live.condition("ReplicaFailure"), live.condition("Progressing"));
    if failure["status"] == "True" {
        return Verdict::Troubled(refused_pods(text(&failure["message"])));
    }
    let problem = Problem::doubtful(Cause::NeverReady, summary);
    match progress["reason"] == "ProgressDeadlineExceeded" {
        true => Verdict::Troubled(problem.shown_by(live.quote_condition("Progressing"))),
        false => Verdict::Pending(problem),
    }
}

/// How many pods the controller will not update by itself.
pub fn held_back(spec: &Value, wanted: i64) -> i64 {
    let strategy = &spec["updateStrategy"];
    if strategy["type"] == "OnDelete" { wanted } else { number(&strategy["rollingUpdate"]["partition"]) }
}

pub fn refused_pods(message: &str) -> Problem {
    recognised(message, "its pods cannot be created", (Cause::AdmissionDenied, Class::Doubtful))
}

fn job(live: &Live) -> Verdict {
    match ["Failed", "FailureTarget"].into_iter().find(|condition| live.has_condition(condition)) {
        Some(failed) => {
            let cause = if live.condition(failed)["reason"] == "DeadlineExceeded" {
                Cause::NeverReady
            } else {
                Cause::ContainerExit
            };
            Verdict::Troubled(Problem::lasting(cause, "has failed").shown_by(live.quote_condition(failed)))
        }
        // A suspended Job is meant to stand still.
        None if live.has_condition("Complete") || live["spec"]["suspend"] == true => Verdict::Done,
        None => pending("has not completed"),
    }
}

fn pod(live: &Live) -> Verdict {
    let status = &live["status"];
    match text(&status["phase"]) {
        "Succeeded" => Verdict::Done,
        "Failed" => {
            let message = status["message"].as_str().map(str::to_owned);
            Verdict::Troubled(Problem::lasting(Cause::ContainerExit, "has failed").shown_by(message))
        }
        _ if live.has_condition("Ready") => Verdict::Ready,
        _ => pending("is not ready"),
    }
}

fn definition(live: &Live) -> Verdict {
    if live.condition("NamesAccepted")["status"] == "False" {
        let problem = Problem::doubtful(Cause::CrdNotEstablished, "its names clash with those of another CRD");
        return Verdict::Troubled(
            problem.shown_by(live.quote_condition("NamesAccepted")).advising("Rename one of the two CRDs."),
        );
    }
    match live.has_condition("Established") {
        true => Verdict::Done,
        false => Verdict::Troubled(
            Problem::passing(Cause::CrdNotEstablished, "is not established")
                .shown_by(live.quote_condition("Established")),
        ),
    }
}

fn claim(address: &Address, live: &Live, feeds: Option<&Feeds>) -> Verdict {
    if live["status"]["phase"] == "Bound" {
        return Verdict::Done;
    }
    let class = text(&live["spec"]["storageClassName"]);
    let problem = Problem::doubtful(Cause::VolumePending, format!("has no volume (storage class `{class}`)"));
    let Some(feeds) = feeds else { return Verdict::Pending(problem) };
    let Some(classes) = feeds.view(&STORAGE_CLASSES, "") else { return Verdict::Pending(problem) };
    let binds_late = classes.get(class).is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer");
    // It cannot bind until a pod uses it, and the wait for that pod covers it then.
    if binds_late && live.meta.annotations[SELECTED_NODE].is_null() {
        return Verdict::Done;
    }
    let events = feeds.events(&address.namespace, live);
    let with_reason = |reason: &str| events.iter().find(|event| event["reason"] == reason);
    // A provisioner that is at work says so, and may then take minutes.
    let at_work = with_reason("Provisioning").is_some() && with_reason("ProvisioningFailed").is_none();
    let telling = with_reason("ProvisioningFailed").or(events.first());
    let problem = problem.shown_by(telling.map(|event| quote_event(event)));
    if at_work { Verdict::Pending(problem) } else { Verdict::Troubled(problem) }
}

pub fn quote_event(event: &Live) -> String {
    format!("event {}: {}", text(&event["reason"]), text(&event["message"]))
}

/// A custom resource is held to the conventional conditions, if it has them.
fn custom(address: &Address, live: &Live) -> Verdict {
    let is_behind =
        |reported: &Value| reported["observedGeneration"].as_i64().is_some_and(|seen| seen < live.meta.generation);
    let unmet = |condition: &str| {
        Problem::doubtful(Cause::NeverReady, "is not ready").shown_by(live.quote_condition(condition))
    };
    let main = ["Ready", "Available"].into_iter().find(|condition| !live.condition(condition).is_null());
    match main {
        _ if is_behind(&live["status"]) || main.is_some_and(|main| is_behind(live.condition(main))) => {
            pending("its operator has not seen this version of it")
        }
        _ if live.has_condition("Stalled") => Verdict::Troubled(unmet("Stalled")),
        _ if live.has_condition("Reconciling") => Verdict::Pending(unmet("Reconciling")),
        Some(main) if !live.has_condition(main) => Verdict::Pending(unmet(main)),
        None if address.resource.has_operator && items(&live["status"]["conditions"]).is_empty() => Verdict::Ready,
        _ => Verdict::Done,
    }
}

/// What holds up an object that is being deleted.
pub fn judge_deletion(live: &Live) -> Verdict {
    const DISCOVERY: &str = "NamespaceDeletionDiscoveryFailure";
    if live.has_condition(DISCOVERY) {
        // The message ends with `GROUP/VERSION: why` for each group that fails.
        let listed = text(&live.condition(DISCOVERY)["message"]).split("server APIs: ").nth(1).unwrap_or_default();
        let groups =
            listed.split(", ").filter_map(|entry| entry.split(": ").next()).filter(|group| group.contains('/'));
        let names: Vec<String> = groups.map(api_service_of).collect();
        let summary = format!("cannot finish being deleted while the APIService {} is unavailable", names.join(", "));
        return Verdict::Troubled(
            Problem::passing(Cause::ApiserviceUnavailable, summary).shown_by(live.quote_condition(DISCOVERY)),
        );
    }
    if !live.is_being_deleted() {
        return pending("still exists");
    }
    let finalizers = items(&live.meta.finalizers).iter().map(|finalizer| format!("finalizer {}", text(finalizer)));
    let remaining = ["NamespaceContentRemaining", "NamespaceFinalizersRemaining"]
        .into_iter()
        .filter(|kind| live.has_condition(kind));
    let cause =
        if live["status"]["phase"] == "Terminating" { Cause::NamespaceTerminating } else { Cause::FinalizerStuck };
    let problem = Problem::passing(cause, "is still being deleted").shown_by(finalizers);
    Verdict::Troubled(problem.shown_by(remaining.filter_map(|kind| live.quote_condition(kind))))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::engine::api::Resource;

    #[rstest]
    #[case("Deployment", json!({"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}}), "Pending")]
    #[case("Deployment", json!({"status": {"observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1}}), "Pending")]
    #[case("Deployment", json!({"status": {"observedGeneration": 2, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}}), "Ready")]
    #[case("StatefulSet", json!({"spec": {"updateStrategy": {"type": "OnDelete"}}, "status": {"observedGeneration": 2}}), "Pending")]
    #[case("StatefulSet", json!({"spec": {"updateStrategy": {"type": "OnDelete"}}, "status": {"observedGeneration": 2, "availableReplicas": 1}}), "Ready")]
    #[case("Job", json!({"status": {"active": 1, "startTime": "2026-01-01T00:00:00Z"}}), "Pending")]
    #[case("Pod", json!({"status": {"phase": "Failed"}}), "Troubled")]
    #[case("Service", json!({"spec": {"type": "LoadBalancer"}}), "Pending")]
    #[case("APIService", json!({"status": {"conditions": [{"type": "Available", "status": "False"}]}}), "Troubled")]
    #[case("Widget", json!({"status": {"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}]}}), "Pending")]
    #[case("Widget", json!({"status": {"conditions": [{"type": "Available", "status": "False"}]}}), "Pending")]
    #[case("Widget", json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}}), "Done")]
    #[case("Widget", json!({}), "Ready")]
    fn no_trap_reads_as_ready(#[case] kind: &str, #[case] mut object: Value, #[case] expected: &str) {
        object["metadata"] = json!({"generation": 2});
        let api_version = if kind == "Widget" { "example.test/v1" } else { "v1" }.into();
        let resource =
            Resource { api_version, kind: kind.into(), plural: "".into(), namespaced: true, has_operator: true };
        let verdict = format!(
            "{:?}",
            judge(&resource.object("a", "b"), &serde_json::from_str(&object.to_string()).unwrap(), None)
        );
        assert!(verdict.starts_with(expected), "{verdict}");
    }
}
