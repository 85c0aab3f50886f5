//! The completion indexes of an Indexed Job.

use std::collections::BTreeSet;

use crate::sim::json::{Json, format_str, json};

const INDEX: &str = "batch.kubernetes.io/job-completion-index";
const VARIABLE: &str = "JOB_COMPLETION_INDEX";

pub fn is_indexed(job: &Json) -> bool {
    job["spec"]["completionMode"] == "Indexed"
}

pub fn of(pod: &Json) -> Option<i64> {
    pod.annotations()[INDEX].str().parse().ok()
}

/// Makes `pod` the one for an index that has failed that many times.
pub fn assign(job: &Json, mut pod: Json, index: i64, failures: u32) -> Json {
    let metadata = pod.at("metadata");
    // The index must survive when a long name is cut to make room for the random suffix.
    let tail = format_str!("-{index}-");
    let stem: String = job.name().chars().take(58 - tail.len()).collect();
    metadata.set("generateName", format_str!("{stem}{tail}"));
    metadata.at("labels").set(INDEX, index.to_string());
    metadata.at("annotations").set(INDEX, index.to_string());
    if !job["spec"]["backoffLimitPerIndex"].is_null() {
        metadata.at("annotations").set("batch.kubernetes.io/job-index-failure-count", failures.to_string());
    }
    let spec = pod.at("spec");
    spec.set("hostname", format_str!("{}-{index}", job.name()));
    let source = json!({"fieldRef": {"apiVersion": "v1", "fieldPath": format!("metadata.labels['{INDEX}']")}});
    for list in ["initContainers", "containers"] {
        for container in spec.get_mut(list).into_iter().flat_map(Json::items_mut) {
            if container["env"].items().iter().all(|variable| variable["name"] != VARIABLE) {
                container.at("env").items_mut().push(json!({"name": VARIABLE, "valueFrom": &source}));
            }
        }
    }
    pod
}

/// Reads a list such as `1,3-5`, leaving out what is beyond the Job's completions.
pub fn parse(job: &Json, list: &Json) -> BTreeSet<i64> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse::<i64>().ok()?..=last.parse::<i64>().ok()?.min(job["spec"]["completions"].int() - 1))
    };
    list.str().split(',').filter_map(range).flatten().collect()
}

pub fn format(indexes: &BTreeSet<i64>) -> String {
    let indexes: Vec<i64> = indexes.iter().copied().collect();
    let runs = indexes.chunk_by(|left, right| left + 1 == *right).map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(i64::to_string).collect::<Vec<_>>().join(","),
    });
    runs.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_written_as_they_are_read() {
        let indexes = parse(&json!({"spec": {"completions": 9}}), &"0,1,3-5,7-20".into());
        assert_eq!(format(&indexes), "0,1,3-5,7,8");
    }
}
