//! The status that a kubelet reports for a pod.

use jiff::Timestamp;

use super::{Worker, run::START_ERROR};
use crate::sim::{
    controllers::{conditions::condition, context::list_or_null, pods},
    json::{Json, json},
    runtime::{Container, Role, Run},
};

pub const OVERDUE: &str = "Pod was active on the node longer than the specified deadline";

fn state_of(run: &Run) -> Json {
    let Some((finished, exit)) = &run.ended else { return json!({"running": {"startedAt": run.began}}) };
    let started = if exit.reason == START_ERROR { Timestamp::UNIX_EPOCH } else { run.began };
    let mut ended = json!({"containerID": &run.id, "exitCode": exit.code, "finishedAt": *finished, "reason": exit.reason, "startedAt": started});
    ended.set_or_remove("message", exit.message.as_ref());
    json!({"terminated": ended})
}

impl Worker<'_, '_> {
    pub(super) fn status(&self, overdue: bool) -> Json {
        let (old, containers) = (&self.pod["status"], &self.sandbox.containers);
        let phase = if overdue && self.sandbox.closed { "Failed" } else { self.phase() };
        let mut status = old.clone();
        status.set("phase", phase);
        status.set("observedGeneration", &self.pod["metadata"]["generation"]);
        status.set_default("startTime", self.cx.now());
        if overdue && self.sandbox.closed {
            status.set("message", OVERDUE);
            status.set("reason", "DeadlineExceeded");
        }
        let host = self.cx.world.runtime.machines.get(&self.sandbox.node).map(|machine| machine.address());
        for (one, list, address) in [("hostIP", "hostIPs", &host), ("podIP", "podIPs", &self.sandbox.address)] {
            if let Some(address) = address {
                status.set(one, address);
                status.set(list, json!([{"ip": address}]));
            }
        }
        let each = containers.iter().zip(pods::containers(&self.pod["spec"]));
        let mut inits: Vec<Json> = each.map(|(container, spec)| self.container_status(container, spec)).collect();
        let mains = inits.split_off(self.pod["spec"]["initContainers"].items().len());
        status.set("containerStatuses", mains);
        status.set_or_remove("initContainerStatuses", list_or_null(inits));
        status.set("conditions", self.conditions(phase));
        status
    }

    fn mains(&self) -> impl Iterator<Item = &Container> {
        self.sandbox.containers.iter().filter(|container| container.role == Role::Main)
    }

    fn phase(&self) -> &str {
        if self.sandbox.closed {
            return if self.mains().all(|main| main.exit_code() == Some(0)) { "Succeeded" } else { "Failed" };
        }
        // The phase is final only once everything has been stopped; until then it stays as it was.
        if self.is_over() || self.mains().any(|main| main.run.is_none()) { pods::phase(self.pod) } else { "Running" }
    }

    fn is_ready(&self, container: &Container) -> bool {
        match container.role {
            Role::Init => container.exit_code() == Some(0),
            _ => container.running().and_then(|run| run.ready_at).is_some_and(|moment| moment <= self.cx.elapsed()),
        }
    }

    fn container_status(&self, container: &Container, spec: &Json) -> Json {
        let state = match (&container.wait, &container.run) {
            (Some(wait), _) => json!({"waiting": {"message": &wait.message, "reason": wait.reason}}),
            (None, Some(run)) => state_of(run),
            (None, None) if self.sandbox.closed && !self.is_over() => json!({"terminated": {
                "exitCode": 137,
                "finishedAt": null,
                "message": "The container could not be located when the pod was terminated",
                "reason": "ContainerStatusUnknown",
                "startedAt": null,
            }}),
            (None, None) if self.pod["spec"]["initContainers"].is_null() => {
                json!({"waiting": {"reason": "ContainerCreating"}})
            }
            (None, None) => json!({"waiting": {"reason": "PodInitializing"}}),
        };
        let old = pods::container_statuses(self.pod).find(|old| old["name"] == spec["name"]);
        let mut status = old.cloned().unwrap_or_else(|| {
            let mut status = json!({"imageID": "", "name": &spec["name"]});
            status.set_or_remove(
                "volumeMounts",
                list_or_null(spec["volumeMounts"].items().iter().map(mount_status).collect()),
            );
            status
        });
        status.set("image", container.run.as_ref().map_or(&container.image, |run| &run.image));
        status.set("lastState", container.last_run().map_or_else(Json::object, state_of));
        status.set("ready", self.is_ready(container));
        status.set("restartCount", container.restarts);
        status.set("started", container.running().is_some_and(|run| run.started_at <= self.cx.elapsed()));
        status.set("state", state);
        if let Some(run) = &container.run {
            status.set("containerID", &run.id);
            status.set("imageID", &run.image_id);
            status.set("resources", spec.get("resources").cloned().unwrap_or_else(Json::object));
            status.set_or_remove("allocatedResources", &spec["resources"]["requests"]);
        }
        status
    }

    /// Those that others wrote, and then the kubelet's own.
    fn conditions(&self, phase: &str) -> Json {
        let containers = &self.sandbox.containers;
        let those = |kind, reason, state, lagging: Vec<&str>| match lagging.is_empty() {
            true => condition(kind, true, "", ""),
            false => {
                condition(kind, false, reason, &format!("containers with {state} status: [{}]", lagging.join(" ")))
            }
        };
        let past_init = self.mains().any(|main| main.run.is_some());
        let incomplete = containers.iter().filter(|container| !past_init && !self.has_done_its_part(container));
        let unready = containers.iter().filter(|container| container.role != Role::Init && !self.is_ready(container));
        let mut initialized =
            those("Initialized", "ContainersNotInitialized", "incomplete", incomplete.map(|it| &*it.name).collect());
        let containers_ready = match phase {
            "Succeeded" => {
                initialized.set("reason", "PodCompleted");
                condition("ContainersReady", false, "PodCompleted", "")
            }
            "Failed" => condition("ContainersReady", false, "PodFailed", ""),
            _ => those("ContainersReady", "ContainersNotReady", "unready", unready.map(|it| &*it.name).collect()),
        };
        let mut ready = containers_ready.clone();
        ready.set("type", "Ready");
        if let Some(why) = self.closed_gates().filter(|_| ready["status"] == "True") {
            ready = condition("Ready", false, "ReadinessGatesNotReady", &why);
        }
        let open = self.sandbox.address.is_some() && !self.sandbox.closed;
        let own = [
            condition("PodReadyToStartContainers", open, "", ""),
            initialized,
            ready,
            containers_ready,
            condition("PodScheduled", true, "", ""),
        ];
        let old = self.pod["status"]["conditions"].items();
        let others = old.iter().filter(|old| own.iter().all(|own| own["type"] != old["type"]));
        others.cloned().chain(own.iter().map(|condition| self.stamped(condition))).collect()
    }

    fn stamped(&self, condition: &Json) -> Json {
        let old = self.pod.condition(condition["type"].str()).filter(|old| old["status"] == condition["status"]);
        let mut new = condition.clone();
        new.set("lastProbeTime", Json::Null);
        new.set(
            "lastTransitionTime",
            old.map_or_else(|| self.cx.now().into(), |old| old["lastTransitionTime"].clone()),
        );
        new.set("observedGeneration", &self.pod["metadata"]["generation"]);
        // Revisions of a pod share what did not change.
        old.filter(|old| **old == new).cloned().unwrap_or(new)
    }

    fn closed_gates(&self) -> Option<String> {
        let closed = self.pod["spec"]["readinessGates"].items().iter().filter_map(|gate| {
            let kind = gate["conditionType"].str();
            match self.pod.condition(kind).map(|condition| condition["status"].str()) {
                Some("True") => None,
                Some(status) => {
                    Some(format!("the status of pod readiness gate {kind:?} is not \"True\", but {status}"))
                }
                None => Some(format!("corresponding condition of pod readiness gate {kind:?} does not exist.")),
            }
        });
        Some(closed.collect::<Vec<_>>().join(", ")).filter(|why| !why.is_empty())
    }
}

fn mount_status(mount: &Json) -> Json {
    let mut status = json!({"mountPath": &mount["mountPath"], "name": &mount["name"]});
    if mount["readOnly"].is_true() {
        status.set("readOnly", true);
        status.set("recursiveReadOnly", "Disabled");
    }
    status
}
