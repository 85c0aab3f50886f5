//! A Deployment's status: its counts, and whether it is available and making progress.

use jiff::Timestamp;

use super::{Rollout, available, wanted};
use crate::sim::{
    controllers::{conditions, context::set_counts},
    json::{Json, json},
    status::Result,
};

const PROGRESSING: &str = "Progressing";
const COMPLETE: &str = "NewReplicaSetAvailable";
const TIMED_OUT: &str = "ProgressDeadlineExceeded";

/// A Deployment's condition is left alone while its status and reason hold, and moves to the end when they change.
fn note(status: &mut Json, kind: &str, state: &str, reason: &str, message: &str, now: Timestamp) {
    if conditions::find(status, kind).is_none_or(|old| old["status"] != state || old["reason"] != reason) {
        renew(status, kind, state, reason, message, now);
    }
}

fn renew(status: &mut Json, kind: &str, state: &str, reason: &str, message: &str, now: Timestamp) {
    let unchanged = conditions::find(status, kind).filter(|old| old["status"] == state);
    let since = unchanged.map_or_else(|| now.into(), |old| old["lastTransitionTime"].clone());
    conditions::remove(status, kind);
    status.at("conditions").items_mut().push(json!({
        "lastTransitionTime": since,
        "lastUpdateTime": now,
        "message": message,
        "reason": reason,
        "status": state,
        "type": kind,
    }));
}

fn has_progressed(before: &Json, after: &Json) -> bool {
    let old_pods = |status: &Json| status["replicas"].int() - status["updatedReplicas"].int();
    let grew = |count: &str| after[count].int() > before[count].int();
    old_pods(after) < old_pods(before)
        || ["updatedReplicas", "readyReplicas", "availableReplicas"].into_iter().any(grew)
}

impl Rollout<'_, '_> {
    fn deadline(&self) -> Option<i64> {
        self.deployment["spec"]["progressDeadlineSeconds"].as_int().filter(|seconds| *seconds != i64::from(i32::MAX))
    }

    fn progress_reason(&self) -> &str {
        self.deployment.condition(PROGRESSING).map_or("", |condition| condition["reason"].str())
    }

    pub(super) fn note_progress(&mut self, state: &str, reason: &str, message: &str) {
        if self.deadline().is_some() {
            note(self.deployment.at("status"), PROGRESSING, state, reason, message, self.cx.now());
        }
    }

    pub(super) fn note_pause(&mut self) -> Result<()> {
        match (self.deployment["spec"]["paused"].is_true(), self.progress_reason()) {
            (_, TIMED_OUT) => {}
            (true, _) => self.note_progress("Unknown", "DeploymentPaused", "Deployment is paused"),
            (false, "DeploymentPaused") => self.note_progress("Unknown", "DeploymentResumed", "Deployment is resumed"),
            (false, _) => {}
        }
        self.save()
    }

    pub(super) fn is_complete(&self, status: &Json) -> bool {
        ["replicas", "updatedReplicas", "availableReplicas"].iter().all(|count| status[*count].int() == self.replicas())
    }

    /// Writes the status. Progress is judged only while `rolling_out`.
    pub(super) fn report(&mut self, rolling_out: bool) -> Result<()> {
        let (now, mut status) = (self.cx.now(), self.deployment["status"].clone());
        set_counts(
            &mut status,
            &[
                ("availableReplicas", self.total(available)),
                ("observedGeneration", self.deployment["metadata"]["generation"].int()),
                ("readyReplicas", self.total(|set| set["status"]["readyReplicas"].int())),
                ("replicas", self.total(|set| set["status"]["replicas"].int())),
                ("unavailableReplicas", (self.total(wanted) - self.total(available)).max(0)),
                ("updatedReplicas", self.new.map_or(0, |new| self.sets[new]["status"]["replicas"].int())),
            ],
        );
        let (state, reason, message) = if self.total(available) >= self.replicas() - self.max_unavailable() {
            ("True", "MinimumReplicasAvailable", "Deployment has minimum availability.")
        } else {
            ("False", "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
        };
        note(&mut status, "Available", state, reason, message, now);
        if rolling_out {
            self.judge_progress(&mut status);
            let sets = self.new.into_iter().chain(self.old()).map(|position| &self.sets[position]);
            match sets.into_iter().find_map(|set| set.condition("ReplicaFailure")) {
                Some(failure) => {
                    note(&mut status, "ReplicaFailure", "True", failure["reason"].str(), failure["message"].str(), now);
                }
                None => conditions::remove(&mut status, "ReplicaFailure"),
            }
        }
        self.deployment.set("status", status);
        self.save()
    }

    fn judge_progress(&mut self, status: &mut Json) {
        let Some(deadline) = self.deadline() else { return conditions::remove(status, PROGRESSING) };
        // Once a rollout has finished, pods that fail later never bring the deadline back.
        if self.progress_reason() == COMPLETE && status["replicas"] == status["updatedReplicas"] {
            return;
        }
        let now = self.cx.now();
        let subject = match self.new {
            Some(new) => format!("ReplicaSet {:?}", self.sets[new].name()),
            None => format!("Deployment {:?}", self.deployment.name()),
        };
        if self.is_complete(status) {
            return note(
                status,
                PROGRESSING,
                "True",
                COMPLETE,
                &format!("{subject} has successfully progressed."),
                now,
            );
        }
        if has_progressed(&self.deployment["status"], status) {
            renew(status, PROGRESSING, "True", "ReplicaSetUpdated", &format!("{subject} is progressing."), now);
        }
        let running = conditions::find(status, PROGRESSING).filter(|condition| condition["reason"] != COMPLETE);
        let since = running.and_then(|condition| condition["lastUpdateTime"].as_time());
        // Kubernetes looks a second after the deadline, since its times are rounded down.
        if !self.progress_reason().eq(TIMED_OUT) && since.is_some_and(|since| self.cx.has_passed(since, deadline + 1)) {
            note(status, PROGRESSING, "False", TIMED_OUT, &format!("{subject} has timed out progressing."), now);
        }
    }
}
