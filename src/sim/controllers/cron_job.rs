//! CronJobs: a Job at each time of a schedule, and a short history of them.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use super::{
    context::{Context, list_or_null},
    job::has_finished,
    ownership,
};
use crate::sim::{
    json::{Json, format_str, json},
    resource::{CRON_JOBS, JOBS},
    schedule::Schedule,
    status::Result,
};

pub fn sync(cx: &mut Context, cron: &Json) -> Result<()> {
    let jobs = cx.controlled(cron, JOBS);
    let mut status = cron["status"].clone();
    let mut active = Vec::new();
    for reference in cron["status"]["active"].items() {
        match jobs.iter().find(|job| reference["uid"] == job.uid()) {
            Some(job) if has_finished(job) => {
                let how = if job.holds("Complete") { "Complete" } else { "Failed" };
                cx.normal(cron, "SawCompletedJob", format_str!("Saw completed job: {}, condition: {how}", job.name()));
            }
            Some(_) => active.push(reference.clone()),
            None => cx.normal(cron, "MissingJob", format_str!("Active job went missing: {}", reference["name"].str())),
        }
    }
    let successes =
        jobs.iter().map(|job| &job["status"]["completionTime"]).chain([&cron["status"]["lastSuccessfulTime"]]);
    status.set_or_remove("lastSuccessfulTime", successes.filter_map(Json::as_time).max());
    trim_history(cx, cron, &jobs)?;

    let mut outcome = Ok(());
    let runs = !cron.is_deleting() && !cron["spec"]["suspend"].is_true() && !cx.is_closed(cron.namespace());
    if runs && let Some(time) = time_to_serve(cx, cron) {
        outcome = start(cx, cron, time, &jobs, &mut active).map(|started| {
            if started {
                status.set("lastScheduleTime", time);
            }
        });
    }
    status.set_or_remove("active", list_or_null(active));
    cx.set_status(CRON_JOBS, cron, status)?;
    outcome
}

/// The latest time of the schedule that has passed with no Job. The task runs again at the next one.
fn time_to_serve(cx: &mut Context, cron: &Json) -> Option<Timestamp> {
    let spec = &cron["spec"];
    let schedule: Schedule = spec["schedule"].str().parse().ok()?;
    let Ok(zone) = spec["timeZone"].as_str().map_or(Ok(TimeZone::UTC), TimeZone::get) else {
        cx.gap("a CronJob's time zone that this machine has no data for");
        return None;
    };
    let now = cx.now();
    let mut since = cron["status"]["lastScheduleTime"].as_time().or(cron["metadata"]["creationTimestamp"].as_time())?;
    if let Some(deadline) = spec["startingDeadlineSeconds"].as_int() {
        since = since.max(now.checked_sub(SignedDuration::from_secs(deadline)).unwrap_or(since));
    }
    // A client may write any date into the status, and only the latest missed time matters.
    since = since.max(now - SignedDuration::from_hours(366 * 24));
    let mut missed = None;
    for time in std::iter::successors(schedule.after(since, &zone), |time| schedule.after(*time, &zone)) {
        if !cx.has_passed(time, 0) {
            break;
        }
        missed = Some(time);
    }
    missed
}

/// Makes the Job for `time`, unless the concurrency policy forbids it.
fn start(cx: &mut Context, cron: &Json, time: Timestamp, jobs: &[Json], active: &mut Vec<Json>) -> Result<bool> {
    match cron["spec"]["concurrencyPolicy"].str() {
        "Forbid" if !active.is_empty() => {
            cx.normal(
                cron,
                "JobAlreadyActive",
                "Not starting job because prior execution is running and concurrency policy is Forbid",
            );
            return Ok(false);
        }
        "Replace" => {
            for job in jobs.iter().filter(|job| active.iter().any(|reference| reference["uid"] == job.uid())) {
                delete(cx, cron, job)?;
            }
            active.clear();
        }
        _ => {}
    }
    let template = &cron["spec"]["jobTemplate"];
    let name = format_str!("{}-{}", cron.name(), time.as_second() / 60);
    let mut metadata =
        json!({"name": &name, "namespace": cron.namespace(), "ownerReferences": [ownership::controlled_by(cron)]});
    metadata.set_or_remove("labels", template.labels());
    metadata.set("annotations", template.annotations());
    metadata.at("annotations").set("batch.kubernetes.io/cronjob-scheduled-timestamp", time);
    match cx.create(JOBS, json!({"metadata": metadata, "spec": &template["spec"]})) {
        Ok(job) => {
            cx.normal(cron, "SuccessfulCreate", format_str!("Created job {name}"));
            active.push(ownership::reference(&job));
        }
        Err(status) if status.reason == "AlreadyExists" => {}
        Err(status) => {
            cx.warning(cron, "FailedCreate", format_str!("Error creating job: {}", status.message));
            return Err(status);
        }
    }
    Ok(true)
}

fn delete(cx: &mut Context, cron: &Json, job: &Json) -> Result<()> {
    cx.delete(JOBS, job)?;
    cx.normal(cron, "SuccessfulDelete", format_str!("Deleted job {}", job.name()));
    Ok(())
}

fn trim_history(cx: &mut Context, cron: &Json, jobs: &[Json]) -> Result<()> {
    for (outcome, limit) in [("Complete", "successfulJobsHistoryLimit"), ("Failed", "failedJobsHistoryLimit")] {
        let mut ended: Vec<&Json> = jobs.iter().filter(|job| job.holds(outcome) && !job.is_deleting()).collect();
        ended.sort_by_key(|job| job["status"]["startTime"].str());
        let kept = usize::try_from(cron["spec"][limit].int()).unwrap_or(usize::MAX);
        ended[..ended.len().saturating_sub(kept)].iter().try_for_each(|job| delete(cx, cron, job))?;
    }
    Ok(())
}
