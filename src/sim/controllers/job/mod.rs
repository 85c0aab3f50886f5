//! Jobs: runs pods until enough have succeeded or too many have failed.
//!
//! Each pod carries a finalizer until it has been counted, so the status stays right when pods are deleted.

mod indexes;
mod policy;
mod tally;

use std::{collections::BTreeSet, time::Duration};

pub use tally::Setbacks;
use tally::{Tally, setback};

use super::{
    conditions::{self, condition},
    context::{Context, count, set_counts},
    index::Selection,
    ownership, pods,
};
use crate::sim::{
    json::{Json, json},
    resource::{JOBS, PODS},
    status::Result,
    write::Propagation,
};

pub const TRACKING: &str = "batch.kubernetes.io/job-tracking";
const FAILURE_TARGET: &str = "FailureTarget";
const SUCCESS_CRITERIA_MET: &str = "SuccessCriteriaMet";

pub fn has_finished(job: &Json) -> bool {
    job.holds("Complete") || job.holds("Failed")
}

pub fn sync(cx: &mut Context, job: &Json) -> Result<()> {
    if cx.task.key.resource == *PODS {
        return release_if_abandoned(cx, job);
    }
    if job["spec"]["managedBy"].as_str().is_some_and(|manager| manager != "kubernetes.io/job-controller") {
        return expire(cx, job);
    }
    let own = cx.claim(job, PODS, &Selection::new(&job["spec"]["selector"]))?;
    if has_finished(job) {
        own.iter().try_for_each(|pod| cx.remove_finalizer(PODS, pod, TRACKING).map(drop))?;
        return expire(cx, job);
    }
    let mut status = job["status"].clone();
    note_suspension(cx, job, &mut status);
    let mut tally = Tally::take(cx, job, own);
    let decided = [FAILURE_TARGET, SUCCESS_CRITERIA_MET].into_iter().find_map(|kind| job.condition(kind).cloned());
    let verdict = decided.or_else(|| judge(cx, job, &status, &tally));
    let outcome = match &verdict {
        Some(_) => tally.stop_all(cx),
        None if job.is_deleting() || cx.is_closed(job.namespace()) => Ok(()),
        None => manage(cx, job, &mut tally),
    };

    tally.write(&mut status);
    status.set("ready", count(&tally.active, pods::is_ready));
    status.set("terminating", tally.terminating.len());
    status.set("uncountedTerminatedPods", json!({}));
    set_counts(&mut status, &[("active", tally.active.len() as i64)]);
    if let Some(verdict) = verdict {
        conclude(cx, job, &mut status, verdict, outcome.is_ok() && tally.terminating.is_empty());
    }
    cx.set_status(JOBS, job, status)?;
    outcome
}

fn set_condition(cx: &Context, status: &mut Json, mut condition: Json) {
    if conditions::find(status, condition["type"].str()).is_none_or(|old| old["status"] != condition["status"]) {
        condition.set("lastProbeTime", cx.now());
        conditions::set(status, condition, cx.now());
    }
}

fn note_suspension(cx: &mut Context, job: &Json, status: &mut Json) {
    match (job["spec"]["suspend"].is_true(), job.holds("Suspended")) {
        (true, true) => {}
        (true, false) => {
            set_condition(cx, status, condition("Suspended", true, "JobSuspended", "Job suspended"));
            cx.normal(job, "Suspended", "Job suspended");
        }
        (false, true) => {
            set_condition(cx, status, condition("Suspended", false, "JobResumed", "Job resumed"));
            cx.normal(job, "Resumed", "Job resumed");
            status.set("startTime", cx.now());
        }
        (false, false) => status.set_default("startTime", cx.now()),
    }
}

/// The condition that says how the Job will end, once that is certain.
fn judge(cx: &mut Context, job: &Json, status: &Json, tally: &Tally) -> Option<Json> {
    let spec = &job["spec"];
    let failure = |reason, message: &str| Some(condition(FAILURE_TARGET, true, reason, message));
    let success = |reason, message: &str| Some(condition(SUCCESS_CRITERIA_MET, true, reason, message));
    if let Some(message) = &tally.fatal {
        return failure("PodFailurePolicy", message);
    }
    let limit = spec["backoffLimit"].int();
    let restarts: i64 =
        tally.active.iter().flat_map(pods::container_statuses).map(|status| status["restartCount"].int()).sum();
    if tally.failed > limit || (spec["template"]["spec"]["restartPolicy"] == "OnFailure" && restarts >= limit.max(1)) {
        return failure("BackoffLimitExceeded", "Job has reached the specified backoff limit");
    }
    if let (Some(started), Some(seconds)) = (status["startTime"].as_time(), spec["activeDeadlineSeconds"].as_int())
        && !spec["suspend"].is_true()
        && cx.has_passed(started, seconds)
    {
        return failure("DeadlineExceeded", "Job was active longer than specified deadline");
    }
    let lost = tally.failed_indexes.len() as i64;
    if spec["maxFailedIndexes"].as_int().is_some_and(|most| lost > most) {
        return failure("MaxFailedIndexesExceeded", "Job has exceeded the specified maximal number of failed indexes");
    }
    if lost > 0 && lost + tally.succeeded >= spec["completions"].int() {
        return failure("FailedIndexes", "Job has failed indexes");
    }
    if let Some(rule) = policy::met_success_rule(job, &tally.completed_indexes) {
        return success("SuccessPolicy", &format!("Matched rules at index {rule}"));
    }
    if tally.active.is_empty() && tally.succeeded >= spec["completions"].as_int().unwrap_or(1) {
        return success("CompletionsReached", "Reached expected number of succeeded pods");
    }
    None
}

/// Records the verdict and, once `quiet` says that no pod still runs, the end.
fn conclude(cx: &mut Context, job: &Json, status: &mut Json, verdict: Json, quiet: bool) {
    set_condition(cx, status, verdict.clone());
    if !quiet {
        return;
    }
    let (reason, message) = (verdict["reason"].str(), verdict["message"].str());
    if verdict["type"] == FAILURE_TARGET {
        set_condition(cx, status, condition("Failed", true, reason, message));
        cx.warning(job, reason, message);
    } else {
        set_condition(cx, status, condition("Complete", true, reason, message));
        status.set("completionTime", cx.now());
        cx.normal(job, "Completed", "Job completed");
    }
}

/// Makes or deletes pods until as many run as should.
fn manage(cx: &mut Context, job: &Json, tally: &mut Tally) -> Result<()> {
    let spec = &job["spec"];
    let wanted = match spec["completions"].as_int() {
        _ if spec["suspend"].is_true() => 0,
        Some(completions) => (completions - tally.succeeded).min(spec["parallelism"].int()),
        // With no count, the first success means that the work is shared out and no new pod is needed.
        None if tally.succeeded > 0 => tally.active.len() as i64,
        None => spec["parallelism"].int(),
    };
    let wanted = usize::try_from(wanted).unwrap_or_default();
    if tally.active.len() > wanted {
        return tally.dismiss(cx, tally.active.len() - wanted);
    }
    let awaited = if tally::waits_for_termination(job) { &tally.terminating[..] } else { &[] };
    let missing = wanted.saturating_sub(tally.active.len() + awaited.len());
    if missing == 0 || (spec["backoffLimitPerIndex"].is_null() && !cx.has_come(setback(cx, None).retry_at)) {
        return Ok(());
    }
    cx.reserve_pods(missing)?;
    let mut pod = pods::from_template(job, &spec["template"]);
    pod.at("metadata").at("finalizers").items_mut().push(TRACKING.into());
    let drafts = if indexes::is_indexed(job) {
        let taken: BTreeSet<i64> = tally.active.iter().chain(awaited).filter_map(indexes::of).collect();
        let is_free = |index: &i64| {
            [&taken, &tally.completed_indexes, &tally.failed_indexes].iter().all(|set| !set.contains(index))
        };
        let mut free: Vec<i64> = (0..spec["completions"].int()).filter(is_free).take(missing).collect();
        free.retain(|&index| spec["backoffLimitPerIndex"].is_null() || cx.has_come(setback(cx, Some(index)).retry_at));
        free.into_iter()
            .map(|index| indexes::assign(job, pod.clone(), index, setback(cx, Some(index)).failures))
            .collect()
    } else {
        vec![pod; missing]
    };
    for draft in drafts {
        match cx.create_pod(job, draft) {
            Ok(pod) => tally.active.push(pod),
            Err(status) => {
                cx.agenda.hold(cx.task.clone(), cx.elapsed() + cx.world.own_delay(Duration::from_secs(1)));
                return Err(status);
            }
        }
    }
    Ok(())
}

fn expire(cx: &mut Context, job: &Json) -> Result<()> {
    let ended =
        ["Complete", "Failed"].into_iter().find_map(|kind| job.condition(kind)?["lastTransitionTime"].as_time());
    match (ended, job["spec"]["ttlSecondsAfterFinished"].as_int()) {
        (Some(ended), Some(seconds)) if !job.is_deleting() && cx.has_passed(ended, seconds) => {
            cx.delete_with(JOBS, job, Propagation::Foreground, None)
        }
        _ => Ok(()),
    }
}

/// Takes the finalizer off a pod that no Job will ever count.
fn release_if_abandoned(cx: &mut Context, pod: &Json) -> Result<()> {
    let owner = ownership::controller_of(pod);
    let job = owner.and_then(|owner| cx.world.store.get(JOBS, pod.namespace(), owner["name"].str()));
    if job.is_some_and(|job| ownership::is_controlled_by(pod, job) && !job.is_deleting() && !has_finished(job)) {
        return Ok(());
    }
    cx.remove_finalizer(PODS, pod, TRACKING).map(drop)
}
