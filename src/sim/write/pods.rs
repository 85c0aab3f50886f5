//! A pod's `binding` and `eviction` subresources.

use jiff::Timestamp;

use super::{Component, DeleteOptions, Write};
use crate::sim::{
    field_error::FieldError,
    json::{Json, json},
    resource::{DISRUPTION_BUDGETS, Resource},
    selector::LabelSelector,
    status::{Result, Status},
    world::World,
};

impl Write<'_> {
    /// Acts on a decoded Binding.
    pub fn bind(&mut self, world: &mut World, mut binding: Json) -> Result<()> {
        self.mutate(world, None, &mut binding)?;
        let (target, mut errors) = (&binding["target"], Vec::new());
        if !matches!(target["kind"].str(), "" | "Node") {
            errors.push(FieldError::unsupported("target.kind", &target["kind"], &["Node", "<empty>"]).to_string());
        }
        if target["name"].is_null() {
            errors.push(FieldError::required("target.name", "").to_string());
        }
        match errors.len() {
            0 => self.admit(world, None, &binding)?,
            1 => return Err(Status::plain(errors.concat())),
            _ => return Err(Status::plain(format!("[{}]", errors.join(", ")))),
        }
        self.assign(world, binding.name(), target["name"].str(), &binding).map(drop)
    }

    pub(super) fn assign(&mut self, world: &mut World, name: &str, node: &str, binding: &Json) -> Result<Json> {
        let mut pod = self.stored(world, name)?;
        if !binding.uid().is_empty() && binding.uid() != pod.uid() {
            return Err(self.precondition_failed(name, "UID", binding.uid(), pod.uid()));
        }
        let obstacle = match pod["spec"]["nodeName"].as_str() {
            _ if pod.is_deleting() => Some("is being deleted, cannot be assigned to a host".into()),
            Some(assigned) => Some(format!("is already assigned to node {assigned:?}")),
            None => pod["spec"].get("schedulingGates").map(|_| "has non-empty .spec.schedulingGates".into()),
        };
        if let Some(obstacle) = obstacle {
            return Err(Status::conflict(&Resource::new("", "pods/binding"), name, &format!("pod {name} {obstacle}")));
        }
        pod.at("spec").set("nodeName", node);
        for (key, value) in binding.annotations().entries() {
            pod.at("metadata").at("annotations").set(key, value);
        }
        set_condition(
            &mut pod,
            json!({"type": "PodScheduled", "status": "True", "lastProbeTime": null}),
            world.clock.now(),
        );
        self.commit(world, pod)
    }

    /// Deletes the pod that a decoded Eviction names, if its disruption budget allows.
    pub fn evict(&mut self, world: &mut World, mut eviction: Json, options: &DeleteOptions) -> Result<()> {
        self.mutate(world, None, &mut eviction)?;
        self.admit(world, None, &eviction)?;
        let mut pod = self.stored(world, eviction.name())?;
        if !pod.is_deleting() && !matches!(pod["status"]["phase"].str(), "Failed" | "Pending" | "Succeeded") {
            self.spend_budget(world, &pod)?;
        }
        let condition = json!({
            "type": "DisruptionTarget",
            "status": "True",
            "reason": "EvictionByEvictionAPI",
            "message": "Eviction API: evicting",
            "lastProbeTime": null,
        });
        self.check_preconditions(&pod, options)?;
        if !pod.holds("DisruptionTarget") {
            set_condition(&mut pod, condition, world.clock.now());
            self.commit(world, pod)?;
        }
        let options = DeleteOptions { resource_version: None, ..options.clone() };
        Write { subresource: "", ..self.afresh() }.delete(world, eviction.name(), &options).map(drop)
    }

    fn spend_budget(&self, world: &mut World, pod: &Json) -> Result<()> {
        let covers = |budget: &&Json| LabelSelector::from_object(&budget["spec"]["selector"]).matches(pod.labels());
        let budgets: Vec<&Json> = world.store.within(DISRUPTION_BUDGETS, self.namespace).filter(covers).collect();
        let mut budget = match budgets[..] {
            [] => return Ok(()),
            [budget] => budget.clone(),
            _ => {
                return Err(Status::plain(
                    "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
                ));
            }
        };
        let [healthy, needed, allowed, observed] =
            ["currentHealthy", "desiredHealthy", "disruptionsAllowed", "observedGeneration"]
                .map(|key| budget["status"][key].int());
        let may_go_unready =
            budget["spec"]["unhealthyPodEvictionPolicy"] == "AlwaysAllow" || (healthy >= needed && needed > 0);
        if !pod.holds("Ready") && may_go_unready {
            return Ok(());
        }
        if observed < budget["metadata"]["generation"].int() {
            let mut status = over_budget(&budget, "is still being processed by the server.");
            status.details.set("retryAfterSeconds", 10);
            return Err(status);
        }
        if allowed <= 0 {
            return Err(over_budget(&budget, &format!("needs {needed} healthy pods and has {healthy} currently")));
        }
        if !self.dry_run {
            budget.at("status").set("disruptionsAllowed", allowed - 1);
            if allowed == 1 {
                let mut spent = json!({"type": "DisruptionAllowed", "status": "False", "reason": "InsufficientPods", "message": ""});
                spent.set("observedGeneration", observed);
                set_condition(&mut budget, spent, world.clock.now());
            }
            budget.at("status").at("disruptedPods").set(pod.name(), world.clock.now());
            world.update_subresource(Component("kube-apiserver"), DISRUPTION_BUDGETS, "status", budget)?;
        }
        Ok(())
    }
}

fn over_budget(budget: &Json, why: &str) -> Status {
    let cause =
        json!({"reason": "DisruptionBudget", "message": format!("The disruption budget {} {why}", budget.name())});
    let message = "Cannot evict pod as it would violate the pod's disruption budget.";
    Status { details: json!({"causes": [cause]}), ..Status::new(429, "TooManyRequests", message) }
}

fn set_condition(object: &mut Json, mut condition: Json, now: Timestamp) {
    condition.set("lastTransitionTime", now);
    let conditions = object.at("status").at("conditions").items_mut();
    match conditions.iter_mut().find(|other| other["type"] == condition["type"]) {
        Some(other) => *other = condition,
        None => conditions.push(condition),
    }
}
