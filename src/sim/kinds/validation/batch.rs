//! Jobs and CronJobs.

use std::collections::BTreeSet;

use super::{
    field::{Field, IMMUTABLE, check},
    metadata, pod, workloads,
};
use crate::sim::{
    json::{Json, json},
    kinds::{edit::restore, syntax},
    schedule::Schedule,
    selector::LabelSelector,
};

const MOST_INDEXES: i64 = 100_000;
const UID_LABEL: &str = "batch.kubernetes.io/controller-uid";

/// What a Job shares with a CronJob's template for one.
fn job_settings(spec: Field) {
    spec.counts(&["parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"]);
    spec.counts(&["backoffLimitPerIndex", "maxFailedIndexes"]);
    let (per_index, most_failed) = (spec.at("backoffLimitPerIndex"), spec.at("maxFailedIndexes"));
    per_index.required_if(per_index.is_null() && !most_failed.is_null(), "when maxFailedIndexes is specified");
    if let Some(manager) = spec.some("managedBy") {
        metadata::domain_prefixed_path(manager);
        manager.at_most_bytes(63);
    }
    spec.at("completionMode").may_be_one_of(&["NonIndexed", "Indexed"]);
    let indexed = spec["completionMode"] == "Indexed";
    if indexed {
        spec.needed_because("completions", "when completion mode is Indexed");
        let detail = format!("must be less than or equal to {MOST_INDEXES} when completion mode is Indexed");
        spec.at("parallelism").within(..=MOST_INDEXES, &detail);
        let most = spec["completions"].as_int().unwrap_or(i64::MAX);
        most_failed.may_be_within(..=most, "must be less than or equal to completions");
        let is_vast = !per_index.is_null() && spec["completions"].int() > MOST_INDEXES;
        let detail = format!("must be specified when completions is above {MOST_INDEXES}");
        most_failed.required_if(is_vast && most_failed.is_null(), &detail);
    } else if matches!(spec["completionMode"].as_str(), None | Some("NonIndexed")) {
        [per_index, most_failed]
            .iter()
            .for_each(|field| field.invalid_if(!field.is_null(), "requires indexed completion mode"));
    }
    let failure = spec.at("podFailurePolicy");
    failure.at("rules").at_most_items(20);
    failure.each("rules").for_each(|rule| failure_rule(rule, &spec));
    match spec.some("successPolicy") {
        Some(policy) if indexed => success_policy(policy, spec["completions"].int()),
        Some(policy) => policy.invalid_struct("SuccessPolicy", "requires indexed completion mode"),
        None => {}
    }
    let replacements: &[&str] = if failure.is_null() { &["Failed", "TerminatingOrFailed"] } else { &["Failed"] };
    spec.at("podReplacementPolicy").may_be_one_of(replacements);
    pod::template(spec.at("template"));
    let restart = spec.at("template.spec.restartPolicy");
    match restart.str() {
        "Always" => restart.required("valid values: \"OnFailure\", \"Never\""),
        "OnFailure" => {
            restart.invalid_if(!failure.is_null(), "only \"Never\" is supported when podFailurePolicy is specified")
        }
        _ => restart.one_of(&["OnFailure", "Never"]),
    }
}

fn failure_rule(rule: Field, spec: &Json) {
    let (action, actions) = (rule.at("action"), ["Count", "FailIndex", "FailJob", "Ignore"]);
    match action.str() {
        "" => action.required(r#"valid values: ["Count" "FailIndex" "FailJob" "Ignore"]"#),
        "FailIndex" => {
            action.invalid_if(spec["backoffLimitPerIndex"].is_null(), "requires the backoffLimitPerIndex to be set")
        }
        _ => action.one_of(&actions),
    }
    rule.some("onExitCodes").inspect(|codes| exit_codes(*codes, &spec["template"]["spec"]));
    rule.at("onPodConditions").at_most_items(20);
    for pattern in rule.each("onPodConditions") {
        pattern.at("type").is(syntax::qualified_name);
        let status = pattern.at("status");
        if status.is_blank() {
            status.required(r#"valid values: ["False" "True" "Unknown"]"#);
        } else {
            status.one_of(&["False", "True", "Unknown"]);
        }
    }
    match (rule.some("onExitCodes"), rule.given("onPodConditions")) {
        (Some(_), Some(_)) => rule.invalid_text("", "specifying both OnExitCodes and OnPodConditions is not supported"),
        (None, None) => rule.invalid_text("", "specifying one of OnExitCodes and OnPodConditions is required"),
        _ => {}
    }
}

fn exit_codes(codes: Field, pod: &Json) {
    let (operator, values) = (codes.at("operator"), codes.at("values"));
    if operator.is_blank() {
        operator.required(r#"valid values: ["In" "NotIn"]"#)
    } else {
        operator.one_of(&["In", "NotIn"])
    }
    if let Some(name) = codes.some("containerName") {
        let known = pod["containers"].items().iter().chain(pod["initContainers"].items()).any(|it| it["name"] == *name);
        name.invalid_if(!known, "must be one of the container or initContainer names in the pod template");
    }
    if values.is_blank() {
        values.invalid_as(values.value, "at least one value is required");
    }
    values.at_most_items(255);
    let mut seen = BTreeSet::new();
    for value in values.elements() {
        value.invalid_if(*operator == "In" && value.int() == 0, "must not be 0 for the In operator");
        if !seen.insert(value.int()) {
            value.duplicate();
        }
    }
    values.invalid_if(!values.items().is_sorted_by_key(Json::int), "must be ordered");
}

fn success_policy(policy: Field, completions: i64) {
    policy.needed_because("rules", "at least one rules must be specified when the successPolicy is specified");
    policy.at("rules").at_most_items(20);
    for rule in policy.each("rules") {
        rule.required_if(rule.is_blank(), "at least one of succeededCount or succeededIndexes must be specified");
        let indexes = rule.some("succeededIndexes").map(|indexes| {
            count_indexes(indexes.str(), completions).unwrap_or_else(|why| {
                indexes.invalid(&format!("error parsing succeededIndexes: {why}"));
                0
            })
        });
        let count = rule.at("succeededCount");
        count.not_negative();
        count.within(
            ..=completions,
            &format!("must be less than or equal to {completions} (the number of specified completions)"),
        );
        if let Some(indexes) = indexes {
            let detail = format!(
                "must be less than or equal to {indexes} (the number of indexes in the specified succeededIndexes field)"
            );
            count.within(..=indexes, &detail);
        }
    }
}

/// How many indexes a list such as `1,3-5` holds.
fn count_indexes(list: &str, completions: i64) -> Result<i64, String> {
    let (mut last, mut count) = (-1, 0);
    for interval in list.split(',').filter(|_| !list.is_empty()) {
        if interval.split('-').count() > 2 {
            return Err(format!(
                "the fragment {interval:?} violates the requirement that an index interval can have at most two parts separated by '-'"
            ));
        }
        for (end, text) in interval.split('-').enumerate() {
            let index: i64 =
                text.parse().map_err(|_| format!("cannot convert string to integer for index: {text:?}"))?;
            if index >= completions {
                return Err(format!("too large index: {text:?}"));
            } else if index <= last {
                return Err(format!("non-increasing order, previous: {last}, current: {index}"));
            }
            count += if end == 0 { 1 } else { index - last };
            last = index;
        }
    }
    Ok(count)
}

fn job_spec(spec: Field) {
    job_settings(spec);
    let selector = spec.at("selector");
    selector.required_if(selector.is_null(), "");
    let before = selector.errors_so_far();
    metadata::selector(selector);
    if selector.errors_so_far() == before {
        workloads::selects_template(spec, &LabelSelector::from_object(&selector));
    }
}

pub fn job(job: Field) {
    metadata::standard(job, syntax::dns_subdomain);
    let spec = job.at("spec");
    if !spec["manualSelector"].is_true() {
        let (labels, mut expected) = (spec.at("template.metadata.labels"), json!({}));
        let legacy = [("controller-uid", job.uid()), ("job-name", job.name())];
        for (key, value) in
            legacy.into_iter().chain([(UID_LABEL, job.uid()), ("batch.kubernetes.io/job-name", job.name())])
        {
            if labels[key] != value {
                labels.key(key).invalid_as(labels.value, &format!("must be '{value}'"));
            }
            expected.set(key, value);
        }
        let is_sound = check("", &spec["selector"], metadata::selector).is_empty();
        if is_sound && !LabelSelector::from_object(&spec["selector"]).matches(&expected) {
            spec.at("selector").invalid_struct("LabelSelector", "`selector` not auto-generated");
        }
    }
    job_spec(spec);
    if spec["completionMode"] == "Indexed" && spec["completions"].int() > 0 {
        let last = format!("{}-{}", job.name(), spec["completions"].int() - 1);
        let detail = format!("will not able to create pod with invalid DNS label: {last}");
        job.at("metadata.name").invalid_if(!syntax::dns_label(&last).is_empty(), &detail);
    }
}

pub fn job_update(object: Field, old: &Json) {
    metadata::standard(object, syntax::dns_subdomain);
    job_spec(object.at("spec"));
    metadata::standard_update(object, old);
    let (spec, unstarted, old) = (object.at("spec"), old["status"]["startTime"].is_null(), &old["spec"]);
    job_spec(spec);
    let completions = spec.at("completions");
    if spec["completionMode"] != "Indexed" {
        completions.immutable_or_null(&old["completions"]);
    } else if completions.differs(&old["completions"]) && !completions.is_null() {
        completions
            .invalid_if(*completions != spec["parallelism"], "can only be modified in tandem with spec.parallelism");
    }
    spec.at("selector").immutable_struct("LabelSelector", &old["selector"]);
    let (template, mut before) = (spec.at("template"), old["template"].clone());
    if old["suspend"].is_true() && unstarted {
        // Where its pods go can still be changed.
        restore(before.at("metadata"), &template["metadata"], &["labels", "annotations"]);
        restore(before.at("spec"), &template["spec"], &["nodeSelector", "tolerations", "schedulingGates"]);
        let [now, was] = [&template["spec"]["affinity"], &before["spec"]["affinity"]];
        if ["podAffinity", "podAntiAffinity"].iter().all(|kind| now[*kind] == was[*kind]) {
            restore(before.at("spec"), &template["spec"], &["affinity"]);
        }
    }
    template.immutable_struct("PodTemplateSpec", &before);
    spec.at("completionMode").immutable(&old["completionMode"]);
    spec.at("podFailurePolicy").immutable_struct("PodFailurePolicy", &old["podFailurePolicy"]);
    spec.at("backoffLimitPerIndex").immutable_or_null(&old["backoffLimitPerIndex"]);
    spec.at("managedBy").immutable_or_null(&old["managedBy"]);
    spec.at("successPolicy").immutable_struct("SuccessPolicy", &old["successPolicy"]);
}

pub fn job_status(job: Field, old: &Json) {
    let (status, before) = (job.at("status"), &old["status"]);
    status.counts(&["active", "succeeded", "failed", "ready", "terminating"]);
    let mut uncounted = BTreeSet::new();
    for uid in status.each("uncountedTerminatedPods.succeeded").chain(status.each("uncountedTerminatedPods.failed")) {
        if uid.is_blank() { uid.invalid("must not be empty") } else { uid.unique(&mut uncounted) }
    }
    let changed = |member: &str| status[member] != before[member];
    let turned = |kinds: &[&str]| kinds.iter().any(|kind| job.holds(kind) != old.holds(kind));
    let (complete, failed) = (job.holds("Complete"), job.holds("Failed"));
    let (finished, just_finished) = (complete || failed, turned(&["Complete", "Failed"]));
    let (conditions, end) = (status.at("conditions"), status.at("completionTime"));
    let refuse = |fault: bool, detail: &str| {
        if fault {
            conditions.invalid_text("", detail);
        }
    };
    refuse(complete && failed && just_finished, "cannot set Complete=True and Failed=true conditions");
    let targeted = job.holds("FailureTarget");
    refuse(
        complete && targeted && turned(&["Complete", "FailureTarget"]),
        "cannot set Complete=True and FailureTarget=true conditions",
    );
    if changed("completionTime") || turned(&["Complete"]) {
        end.invalid_if(
            !end.is_null() && !complete,
            "cannot set completionTime when there is no Complete=True condition",
        );
        end.required_if(end.is_null() && complete, "completionTime is required for Complete jobs");
    }
    refuse(
        failed && !targeted && turned(&["Failed"]),
        "cannot set Failed=True condition without the FailureTarget=true condition",
    );
    refuse(
        complete && !job.holds("SuccessCriteriaMet") && turned(&["Complete"]),
        "cannot set Complete=True condition without the SuccessCriteriaMet=true condition",
    );
    let start = status.at("startTime");
    let reversed = end.as_time().zip(start.as_time()).is_some_and(|(end, start)| end < start);
    end.invalid_if(
        reversed && (changed("startTime") || changed("completionTime")),
        "must be equal to or after `startTime`",
    );
    if finished {
        status.at("active").invalid_if(
            status["active"].int() > 0 && (just_finished || changed("active")),
            "active>0 is invalid for finished job",
        );
        start.required_if(
            start.is_null() && (just_finished || changed("startTime")),
            "startTime is required for finished job",
        );
    }
    let is_counted = |member: &str| member == "completedIndexes" || !job["spec"]["backoffLimitPerIndex"].is_null();
    for member in
        ["completedIndexes", "failedIndexes"].into_iter().filter(|member| changed(member) && is_counted(member))
    {
        if let Err(why) = count_indexes(status[member].str(), job["spec"]["completions"].int()) {
            status.at(member).invalid(&format!("error parsing {member}: {why}"));
        }
    }
    let (completed, failed) = (status.at("completedIndexes"), status.at("failedIndexes"));
    completed.invalid_if(
        changed("completedIndexes") && !completed.is_blank() && job["spec"]["completionMode"] != "Indexed",
        "cannot set non-empty completedIndexes when non-indexed completion mode",
    );
    failed.invalid_if(
        changed("failedIndexes") && !failed.is_null() && job["spec"]["backoffLimitPerIndex"].is_null(),
        "cannot set non-null failedIndexes when backoffLimitPerIndex is null",
    );
    if (changed("ready") || changed("active")) && !status["ready"].is_null() {
        status.at("ready").within(..=status["active"].int(), "cannot set more ready pods than active");
    }
    for kind in ["Failed", "Complete", "FailureTarget"] {
        refuse(old.holds(kind) && !job.holds(kind), &format!("cannot disable the terminal {kind}=True condition"));
    }
    status.at("failed").within(before["failed"].int().., "cannot decrease the failed counter");
    if job["spec"]["completionMode"] != "Indexed" {
        status.at("succeeded").within(before["succeeded"].int().., "cannot decrease the succeeded counter");
    }
    end.invalid_if(!end.is_null() && !before["completionTime"].is_null() && changed("completionTime"), IMMUTABLE);
    let moved = !before["startTime"].is_null() && changed("startTime") && !job["spec"]["suspend"].is_true();
    start.required_if(moved, "startTime cannot be removed for unsuspended job");
    refuse(
        old.holds("SuccessCriteriaMet") && !job.holds("SuccessCriteriaMet"),
        "cannot disable the SuccessCriteriaMet=True condition",
    );
}

fn cron_job_spec(spec: Field, old: &Json) {
    if let Some(schedule) = spec.needed("schedule") {
        let zoned = schedule.str().starts_with("TZ=") || schedule.str().starts_with("CRON_TZ=");
        let times = schedule.str().split_once(' ').filter(|_| zoned).map_or(schedule.str(), |(_, times)| times.trim());
        if let Err(why) = times.parse::<Schedule>() {
            schedule.invalid(&why);
        }
        if schedule.str().contains("TZ") && !old["schedule"].str().contains("TZ") {
            schedule.invalid("cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
        }
    }
    spec.at("startingDeadlineSeconds").not_negative();
    spec.some("timeZone")
        .filter(|zone| zone.differs(&old["timeZone"]) || zone.is_blank())
        .into_iter()
        .for_each(time_zone);
    spec.at("concurrencyPolicy").must_be_one_of(&["Allow", "Forbid", "Replace"]);
    let job = spec.at("jobTemplate.spec");
    job_settings(job);
    job.some("selector")
        .inspect(|selector| selector.invalid_struct("LabelSelector", "`selector` will be auto-generated"));
    if job["manualSelector"].is_true() {
        job.at("manualSelector").unsupported(&["nil", "false"]);
    }
    spec.counts(&["successfulJobsHistoryLimit", "failedJobsHistoryLimit"]);
}

fn time_zone(zone: Field) {
    let name = zone.str();
    let is_part = |part: &str| {
        let plain = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_+".contains(&byte));
        plain && (1..=14).contains(&part.len()) && !matches!(part, "." | "..") && !part.starts_with('-')
    };
    let known = || jiff::tz::TimeZone::get(name).is_ok_and(|found| found.iana_name() == Some(name));
    if name.is_empty() {
        zone.invalid("timeZone must be nil or non-empty string");
    } else if !name.split('/').all(is_part) {
        zone.invalid(&format!("unknown time zone {name}"));
    } else {
        let detail = "timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones";
        zone.invalid_if(name.eq_ignore_ascii_case("local"), detail);
        zone.invalid_if(name != "Local" && !known(), &format!("unknown time zone {name}"));
    }
}

pub fn cron_job(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    cron_job_spec(object.at("spec"), &Json::Null);
    object.at("metadata.name").invalid_if(object.name().len() > 52, "must be no more than 52 characters");
}

pub fn cron_job_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    cron_job_spec(object.at("spec"), &old["spec"]);
}
