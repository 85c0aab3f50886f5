//! Counting a Job's pods, each once, and the back-off that their failures earn.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    SUCCESS_CRITERIA_MET, TRACKING, indexes,
    policy::{self, Action},
};
use crate::sim::{
    controllers::{
        context::{Context, has_finalizer, set_counts},
        doubled, pods,
    },
    json::Json,
    resource::PODS,
    status::Result,
};

const FIRST_BACK_OFF: Duration = Duration::from_secs(10);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(600);

/// A Job's failures since its last success or, where each index has its own limit, each index's.
#[derive(Default)]
pub struct Setbacks(BTreeMap<Option<i64>, Setback>);

#[derive(Clone, Copy, Default)]
pub struct Setback {
    pub failures: u32,
    /// When there may be a new pod.
    pub retry_at: Duration,
}

/// That of the task's Job, or of one of its indexes.
pub fn setback(cx: &Context, index: Option<i64>) -> Setback {
    cx.memory.jobs.get(&cx.task.key).and_then(|setbacks| setbacks.0.get(&index).copied()).unwrap_or_default()
}

pub struct Tally<'a> {
    job: &'a Json,
    pub active: Vec<Json>,
    pub terminating: Vec<Json>,
    pub succeeded: i64,
    pub failed: i64,
    pub completed_indexes: BTreeSet<i64>,
    pub failed_indexes: BTreeSet<i64>,
    /// Why the pod failure policy ends the Job, if it does.
    pub fatal: Option<String>,
}

/// Whether a pod that is being deleted is replaced, and counts as failed, only once it has ended.
pub fn waits_for_termination(job: &Json) -> bool {
    job["spec"]["podReplacementPolicy"] == "Failed"
}

impl<'a> Tally<'a> {
    /// Adds the pods that have newly ended to what the status holds, and takes their finalizers off.
    pub fn take(cx: &mut Context, job: &'a Json, own: Vec<Json>) -> Self {
        let status = &job["status"];
        let mut tally = Self {
            job,
            active: Vec::new(),
            terminating: Vec::new(),
            succeeded: status["succeeded"].int(),
            failed: status["failed"].int(),
            completed_indexes: indexes::parse(job, &status["completedIndexes"]),
            failed_indexes: indexes::parse(job, &status["failedIndexes"]),
            fatal: None,
        };
        for pod in own {
            let over = pods::has_ended(&pod) || (pod.is_deleting() && !waits_for_termination(job));
            // A pod whose finalizer cannot be taken off yet is counted when it can be.
            if over && has_finalizer(&pod, TRACKING) {
                match cx.remove_finalizer(PODS, &pod, TRACKING) {
                    Ok(_) => tally.count(cx, &pod),
                    Err(_) => {
                        cx.again_at(cx.elapsed() + cx.world.own_delay(FIRST_BACK_OFF));
                        tally.terminating.push(pod);
                        continue;
                    }
                }
            }
            if pods::is_active(&pod) {
                tally.active.push(pod);
            } else if !pods::has_ended(&pod) {
                tally.terminating.push(pod);
            }
        }
        if indexes::is_indexed(job) {
            tally.succeeded = tally.completed_indexes.len() as i64;
        }
        tally
    }

    fn count(&mut self, cx: &mut Context, pod: &Json) {
        let index = indexes::of(pod).filter(|index| *index < self.job["spec"]["completions"].int());
        let limit_per_index = self.job["spec"]["backoffLimitPerIndex"].as_int();
        let now = cx.now();
        let setbacks = &mut cx.memory.jobs.entry(cx.task.key.clone()).or_default().0;
        if pods::phase(pod) == "Succeeded" {
            self.succeeded += 1;
            self.completed_indexes.extend(index);
            setbacks.remove(&None);
            return;
        }
        let setback = setbacks.entry(limit_per_index.and(index)).or_default();
        let finished = |status: &Json| status["state"]["terminated"]["finishedAt"].as_time();
        let ended = pods::container_statuses(pod).filter_map(finished).max().unwrap_or(now);
        let back_off = doubled(FIRST_BACK_OFF, setback.failures, LONGEST_BACK_OFF);
        let left = back_off.saturating_sub(now.duration_since(ended).unsigned_abs());
        setback.retry_at = cx.world.clock.elapsed() + cx.world.own_delay(left);
        let action = policy::action_for(self.job, pod);
        if action == Action::Ignore || self.job.holds(SUCCESS_CRITERIA_MET) {
            return;
        }
        setback.failures += 1;
        self.failed += 1;
        if action == Action::FailIndex || limit_per_index.is_some_and(|limit| i64::from(setback.failures) > limit) {
            self.failed_indexes.extend(index);
        }
        if let Action::FailJob(why) = action {
            self.fatal.get_or_insert(why);
        }
    }

    /// Deletes the active pods of a Job that is over. They count as failed, unless the Job has succeeded.
    pub fn stop_all(&mut self, cx: &mut Context) -> Result<()> {
        while let Some(pod) = self.active.last() {
            cx.delete_pod(self.job, pod)?;
            self.terminating.extend(self.active.pop());
        }
        Ok(())
    }

    /// Deletes pods that are not needed, without counting them as failed.
    pub fn dismiss(&mut self, cx: &mut Context, surplus: usize) -> Result<()> {
        pods::sort_for_deletion(&mut self.active);
        for pod in self.active.drain(..surplus) {
            cx.remove_finalizer(PODS, &pod, TRACKING)?;
            cx.delete_pod(self.job, &pod)?;
            self.terminating.push(pod);
        }
        Ok(())
    }

    pub fn write(&self, status: &mut Json) {
        set_counts(status, &[("failed", self.failed), ("succeeded", self.succeeded)]);
        let completed = indexes::format(&self.completed_indexes);
        status.set_or_remove("completedIndexes", (!completed.is_empty()).then_some(completed));
        if !self.job["spec"]["backoffLimitPerIndex"].is_null() {
            status.set("failedIndexes", indexes::format(&self.failed_indexes));
        }
    }
}
