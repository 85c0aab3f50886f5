//! Argo CD's built-in health checks. A crash-looping Deployment is only Progressing until its progress deadline.

use serde_json::Value;

use super::cache::Key;
use crate::{cluster::addons::items, fault::admin::text};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
pub enum State {
    Healthy,
    Suspended,
    Progressing,
    Missing,
    Degraded,
    Unknown,
}

pub struct Health {
    pub state: State,
    pub message: String,
}

impl State {
    fn saying(self, message: impl Into<String>) -> Health {
        Health { state: self, message: message.into() }
    }

    fn unless_healthy(self, is_healthy: bool) -> Health {
        if is_healthy { Self::Healthy } else { self }.saying("")
    }
}

/// None for a kind that has no health.
pub fn of(key: &Key, live: Option<&Value>, judges_applications: bool) -> Option<Health> {
    let check: fn(&Value) -> Health = match (&*key.group, &*key.kind) {
        ("apps", "Deployment") => deployment,
        ("apps", "StatefulSet") => stateful_set,
        ("apps", "DaemonSet") => daemon_set,
        ("batch", "Job") => job,
        ("", "Pod") => pod,
        ("", "PersistentVolumeClaim") => |claim| State::Progressing.unless_healthy(claim["status"]["phase"] == "Bound"),
        ("", "Service") => |service| {
            State::Progressing.unless_healthy(service["spec"]["type"] != "LoadBalancer" || has_address(service))
        },
        ("networking.k8s.io", "Ingress") => |ingress| State::Progressing.unless_healthy(has_address(ingress)),
        ("apiregistration.k8s.io", "APIService") => api_service,
        _ if key.is_application() && judges_applications => application,
        _ => return None,
    };
    Some(match live {
        None => State::Missing.saying(""),
        Some(live) if !live["metadata"]["deletionTimestamp"].is_null() => State::Progressing.saying("Pending deletion"),
        Some(live) => check(live),
    })
}

fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    items(&object["status"]["conditions"]).iter().find(|found| found["type"] == kind).unwrap_or(&Value::Null)
}

fn count(object: &Value, field: &str) -> i64 {
    object["status"][field].as_i64().unwrap_or_default()
}

fn is_observed(object: &Value) -> bool {
    count(object, "observedGeneration") >= object["metadata"]["generation"].as_i64().unwrap_or(1)
}

fn has_address(object: &Value) -> bool {
    !items(&object["status"]["loadBalancer"]["ingress"]).is_empty()
}

fn rolling_out(why: &str) -> Health {
    State::Progressing.saying(format!("Waiting for rollout to finish: {why}"))
}

fn deployment(live: &Value) -> Health {
    let wanted = live["spec"]["replicas"].as_i64().unwrap_or(1);
    let [present, updated, available] = ["replicas", "updatedReplicas", "availableReplicas"].map(|it| count(live, it));
    if live["spec"]["paused"] == true {
        State::Suspended.saying("Deployment is paused")
    } else if !is_observed(live) {
        rolling_out("observed deployment generation less than desired generation")
    } else if condition(live, "Progressing")["reason"] == "ProgressDeadlineExceeded" {
        State::Degraded.saying(format!("Deployment {} exceeded its progress deadline", live["metadata"]["name"]))
    } else if updated < wanted {
        rolling_out(&format!("{updated} out of {wanted} new replicas have been updated..."))
    } else if present > updated {
        rolling_out(&format!("{} old replicas are pending termination...", present - updated))
    } else if available < updated {
        rolling_out(&format!("{available} of {updated} updated replicas are available..."))
    } else {
        State::Healthy.saying("")
    }
}

fn stateful_set(live: &Value) -> Health {
    let (wanted, strategy) = (live["spec"]["replicas"].as_i64().unwrap_or(1), &live["spec"]["updateStrategy"]);
    let unready = wanted - count(live, "readyReplicas");
    if !is_observed(live) {
        return State::Progressing.saying("Waiting for statefulset spec update to be observed...");
    } else if unready > 0 {
        return State::Progressing.saying(format!("Waiting for {unready} pods to be ready..."));
    }
    State::Progressing.unless_healthy(match strategy["rollingUpdate"]["partition"].as_i64() {
        Some(partition) => count(live, "updatedReplicas") >= wanted - partition,
        None => strategy["type"] == "OnDelete" || live["status"]["updateRevision"] == live["status"]["currentRevision"],
    })
}

fn daemon_set(live: &Value) -> Health {
    let has_all = |field: &&str| count(live, field) >= count(live, "desiredNumberScheduled");
    let is_rolled_out = live["spec"]["updateStrategy"]["type"] == "OnDelete"
        || ["updatedNumberScheduled", "numberAvailable"].iter().all(has_all);
    State::Progressing.unless_healthy(is_observed(live) && is_rolled_out)
}

fn job(live: &Value) -> Health {
    let ends = [("Failed", State::Degraded), ("Complete", State::Healthy), ("Suspended", State::Suspended)];
    let mut ends = ends.into_iter().map(|(kind, state)| (condition(live, kind), state));
    match ends.find(|(found, _)| found["status"] == "True") {
        Some((found, state)) => state.saying(text(&found["message"])),
        None => State::Progressing.saying(""),
    }
}

fn pod(live: &Value) -> Health {
    let stays_up = live["spec"]["restartPolicy"] == "Always";
    let mut waits = items(&live["status"]["containerStatuses"]).iter().map(|status| &status["state"]["waiting"]);
    let trouble = waits.find(|wait| ["Err", "BackOff"].iter().any(|word| text(&wait["reason"]).contains(word)));
    match (text(&live["status"]["phase"]), trouble.filter(|_| stays_up)) {
        (_, Some(wait)) => State::Degraded.saying(text(&wait["message"])),
        ("Failed", _) => State::Degraded.saying(text(&live["status"]["message"])),
        (phase, _) => State::Progressing
            .unless_healthy(phase == "Succeeded" || (stays_up && condition(live, "Ready")["status"] == "True")),
    }
}

fn api_service(live: &Value) -> Health {
    let available = condition(live, "Available");
    if available.is_null() {
        return State::Progressing.saying("Waiting to be processed");
    }
    let state = if available["status"] == "True" { State::Healthy } else { State::Progressing };
    state.saying(format!("{}: {}", text(&available["reason"]), text(&available["message"])))
}

fn application(live: &Value) -> Health {
    let health = &live["status"]["health"];
    text(&health["status"]).parse().unwrap_or(State::Progressing).saying(text(&health["message"]))
}
