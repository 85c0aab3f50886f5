//! A Job's pod failure policy and success policy.

use std::collections::BTreeSet;

use super::indexes;
use crate::sim::{controllers::pods, json::Json};

/// What a failed pod means for its Job.
#[derive(PartialEq, Eq)]
pub enum Action {
    Count,
    Ignore,
    FailIndex,
    /// For this reason.
    FailJob(String),
}

pub fn action_for(job: &Json, pod: &Json) -> Action {
    for (position, rule) in job["spec"]["podFailurePolicy"]["rules"].items().iter().enumerate() {
        let Some(finding) = by_exit_code(&rule["onExitCodes"], pod).or_else(|| by_condition(rule, pod)) else {
            continue;
        };
        return match rule["action"].str() {
            "Ignore" => Action::Ignore,
            "FailIndex" => Action::FailIndex,
            "FailJob" => Action::FailJob(format!("{finding} matching FailJob rule at index {position}")),
            _ => Action::Count,
        };
    }
    Action::Count
}

fn by_exit_code(requirement: &Json, pod: &Json) -> Option<String> {
    let listed = requirement.get("values")?.items();
    pods::container_statuses(pod).find_map(|status| {
        let code = status["state"]["terminated"]["exitCode"].as_int().filter(|code| *code != 0)?;
        let named = requirement.get("containerName").is_none_or(|name| *name == status["name"]);
        (named && listed.contains(&code.into()) == (requirement["operator"] == "In")).then(|| {
            let (container, namespace, name) = (status["name"].str(), pod.namespace(), pod.name());
            format!("Container {container} for pod {namespace}/{name} failed with exit code {code}")
        })
    })
}

fn by_condition(rule: &Json, pod: &Json) -> Option<String> {
    let holds =
        |wanted: &&Json| pod.condition(wanted["type"].str()).is_some_and(|has| has["status"] == wanted["status"]);
    let kind = rule["onPodConditions"].items().iter().find(holds)?["type"].str();
    Some(format!("Pod {}/{} has condition {kind}", pod.namespace(), pod.name()))
}

/// The position of the first rule of the success policy that these indexes satisfy.
pub fn met_success_rule(job: &Json, completed: &BTreeSet<i64>) -> Option<usize> {
    job["spec"]["successPolicy"]["rules"].items().iter().position(|rule| {
        let listed = rule.get("succeededIndexes").map(|list| indexes::parse(job, list));
        let done = listed.as_ref().map_or(completed.len(), |listed| listed.intersection(completed).count());
        let needed = rule["succeededCount"].as_int().or(listed.map(|listed| listed.len() as i64));
        done > 0 && needed.is_some_and(|needed| done as i64 >= needed)
    })
}
