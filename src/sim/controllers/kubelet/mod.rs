//! The kubelets: take each pod from its volumes and network through its containers to its end.

mod admission;
mod containers;
mod needs;
mod run;
mod status;

use std::time::Duration;

use super::{agenda::Topic, context::Context, doubled, pods};
use crate::sim::{
    json::{Json, Str, format_str},
    kinds::pod::is_sidecar,
    resource::{CLAIMS, PODS},
    runtime::{Container, Role, Sandbox},
    status::Result,
};

/// From a pod's arrival to its first container.
const SET_UP: Duration = Duration::from_millis(900);
/// From the end of a pod's last container, or its deletion, to its final phase.
const TEAR_DOWN: Duration = Duration::from_millis(1200);

/// One pod, and the kubelet's turn at it.
struct Worker<'a, 'b> {
    cx: &'a mut Context<'b>,
    pod: &'a Json,
    sandbox: Sandbox,
}

pub fn sync(cx: &mut Context, pod: &Json) -> Result<()> {
    if !cx.world.runtime.machines.contains_key(pods::node(pod)) {
        return Ok(());
    }
    let key = &cx.task.key;
    let mut pod = pod.clone();
    if !pods::has_ended(&pod) {
        let sandbox = match cx.world.runtime.sandboxes.remove(key) {
            Some(sandbox) => sandbox,
            None => match admission::refusal(cx, &pod) {
                Some((reason, message)) => return admission::reject(cx, &pod, &reason, &message),
                None => new_sandbox(&pod),
            },
        };
        let mut worker = Worker { cx, pod: &pod, sandbox };
        let overdue = worker.is_overdue();
        worker.advance(overdue);
        let (status, sandbox) = (worker.status(overdue), worker.sandbox);
        cx.world.runtime.sandboxes.insert(key.clone(), sandbox);
        pod = cx.set_status(PODS, &pod, status)?;
    }
    if pod.is_deleting() && pods::has_ended(&pod) { cx.delete_now(PODS, &pod) } else { Ok(()) }
}

fn new_sandbox(pod: &Json) -> Sandbox {
    let inits = pod["spec"]["initContainers"].items().len();
    let containers = pods::containers(&pod["spec"]).enumerate().map(|(position, spec)| Container {
        name: spec["name"].str().into(),
        image: spec["image"].str().into(),
        role: match position < inits {
            true if is_sidecar(spec) => Role::Sidecar,
            true => Role::Init,
            false => Role::Main,
        },
        ..Container::default()
    });
    Sandbox { node: pods::node(pod).into(), containers: containers.collect(), ..Sandbox::default() }
}

impl Worker<'_, '_> {
    /// The time at which one of the cluster's own delays would end, if it began now.
    fn after(&self, delay: Duration) -> Duration {
        self.cx.elapsed() + self.cx.world.own_delay(delay)
    }

    fn is_overdue(&mut self) -> bool {
        let started = self.pod["status"]["startTime"].as_time().unwrap_or_else(|| self.cx.now());
        self.pod["spec"]["activeDeadlineSeconds"].as_int().is_some_and(|seconds| self.cx.has_passed(started, seconds))
    }

    fn advance(&mut self, overdue: bool) {
        if !self.pod["spec"]["ephemeralContainers"].is_null() {
            self.cx.gap("ephemeral containers");
        }
        if self.sandbox.closes_at.is_none() && !self.pod.is_deleting() && !overdue && self.open() {
            self.tend_containers();
        }
        if self.sandbox.closes_at.is_none() && (self.pod.is_deleting() || overdue || self.is_over()) {
            if overdue {
                self.cx.normal(self.pod, "DeadlineExceeded", status::OVERDUE);
            }
            self.announce_stop();
            let grace = self.pod["metadata"]["deletionGracePeriodSeconds"].as_int().map(i64::unsigned_abs);
            self.sandbox.closes_at =
                Some(self.after(grace.map_or(TEAR_DOWN, |grace| TEAR_DOWN.min(Duration::from_secs(grace)))));
        }
        if self.sandbox.closes_at.is_some_and(|moment| self.cx.has_come(moment)) {
            self.stop_containers();
            self.cx.world.runtime.release_address(&mut self.sandbox);
            self.sandbox.closed = true;
        }
    }

    /// Sets up the volumes and the network, and says whether containers may start.
    fn open(&mut self) -> bool {
        if self.sandbox.address.is_some() {
            return true;
        }
        if self.sandbox.opens_at.is_none() {
            if let Some((reason, message)) = self.obstacle() {
                self.cx.warning(self.pod, reason, message);
                let retry = doubled(Duration::from_millis(500), self.sandbox.setbacks, Duration::from_secs(122));
                self.sandbox.setbacks += 1;
                self.cx.again_at(self.after(retry));
                return false;
            }
            self.sandbox.opens_at = Some(self.after(SET_UP));
        }
        if !self.sandbox.opens_at.is_some_and(|moment| self.cx.has_come(moment)) {
            return false;
        }
        let Some(machine) = self.cx.world.runtime.machines.get_mut(&self.sandbox.node) else { return false };
        if self.pod["spec"]["hostNetwork"].is_true() {
            self.sandbox.address = Some(machine.address());
        } else {
            self.sandbox.lease = machine.lease();
            self.sandbox.address = self.sandbox.lease.map(|last| machine.pod_address(last));
        }
        if self.sandbox.address.is_none() {
            self.cx.watch(Topic::Room);
        }
        self.sandbox.address.is_some()
    }

    /// The reason and the message of what keeps the pod from being set up.
    fn obstacle(&mut self) -> Option<(&'static str, Str)> {
        let node = &self.sandbox.node;
        let networked = self.cx.world.runtime.machines.get(node).is_some_and(|machine| machine.network_ready);
        if !networked && !self.pod["spec"]["hostNetwork"].is_true() {
            self.cx.watch(Topic::Machine(node.clone()));
            return Some(("NetworkNotReady", format_str!("network is not ready: {}", super::nodes::NO_NETWORK)));
        }
        for name in pods::claims(self.pod) {
            let namespace = self.pod.namespace();
            if !self.cx.watched(CLAIMS, namespace, &name).is_some_and(|claim| super::volumes::is_bound(&claim)) {
                let why = format!("error processing PVC {namespace}/{name}: PVC is not bound");
                return Some(("FailedMount", format_str!("Unable to attach or mount volumes: {why}")));
            }
        }
        needs::missing_for_volumes(self.cx, self.pod).map(|message| ("FailedMount", message))
    }
}
