//! Deployments: one ReplicaSet for each template, and the rollout from the old ones to the new.

mod progress;
mod sets;
mod strategy;

use super::{
    context::{Context, by_age, scaled},
    index::Selection,
};
use crate::sim::{
    json::Json,
    resource::{DEPLOYMENTS, REPLICA_SETS},
    status::Result,
};

/// A Deployment and its ReplicaSets, kept current as they are written.
struct Rollout<'a, 'b> {
    cx: &'a mut Context<'b>,
    deployment: Json,
    /// Oldest first.
    sets: Vec<Json>,
    /// Which of the sets has the Deployment's present template.
    new: Option<usize>,
}

pub fn sync(cx: &mut Context, deployment: &Json) -> Result<()> {
    let mut sets = cx.claim(deployment, REPLICA_SETS, &Selection::new(&deployment["spec"]["selector"]))?;
    sets.sort_by(by_age);
    let new = sets.iter().position(|set| sets::has_template_of(set, deployment));
    let halted = deployment.is_deleting() || cx.is_closed(deployment.namespace());
    let mut rollout = Rollout { cx, deployment: deployment.clone(), sets, new };
    if halted {
        return rollout.report(false);
    }
    rollout.note_pause()?;
    rollout.refresh_new_set()?;
    let paused = deployment["spec"]["paused"].is_true();
    if paused || rollout.was_scaled() {
        rollout.scale_in_proportion()?;
        if paused {
            rollout.trim_history()?;
        }
        return rollout.report(false);
    }
    if rollout.is_rolling() {
        rollout.roll()?
    } else {
        rollout.recreate()?
    };
    rollout.report(true)?;
    if rollout.is_complete(&rollout.deployment["status"]) { rollout.trim_history() } else { Ok(()) }
}

fn wanted(set: &Json) -> i64 {
    set["spec"]["replicas"].int()
}

fn available(set: &Json) -> i64 {
    set["status"]["availableReplicas"].int()
}

impl Rollout<'_, '_> {
    fn replicas(&self) -> i64 {
        wanted(&self.deployment)
    }

    fn total(&self, measure: impl Fn(&Json) -> i64) -> i64 {
        self.sets.iter().map(measure).sum()
    }

    /// The positions of the sets with another template, oldest first.
    fn old(&self) -> Vec<usize> {
        (0..self.sets.len()).filter(|&position| Some(position) != self.new).collect()
    }

    fn is_rolling(&self) -> bool {
        self.deployment["spec"]["strategy"]["type"] != "Recreate"
    }

    fn max_surge(&self) -> i64 {
        scaled(&self.deployment["spec"]["strategy"]["rollingUpdate"]["maxSurge"], self.replicas(), true)
    }

    fn max_unavailable(&self) -> i64 {
        let limit =
            scaled(&self.deployment["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"], self.replicas(), false);
        // With both limits rounded to zero, no rollout could take a step.
        let stuck = self.is_rolling() && limit == 0 && self.max_surge() == 0;
        (if stuck { 1 } else { limit }).min(self.replicas())
    }

    /// Writes the status, and with it the revision annotation, which thereby leaves the generation alone.
    fn save(&mut self) -> Result<()> {
        self.deployment = self.cx.update_subresource(DEPLOYMENTS, "status", self.deployment.clone())?;
        Ok(())
    }
}
