//! The rows of pods, of what makes them, and of what scales and guards them.

use jiff::Timestamp;

use super::{NONE, Row, UNKNOWN, age, column, joined, labels, or, plain, rough, selector};
use crate::sim::{
    json::{Json, json},
    kinds::pod,
};

pub fn cells(plural: &str, row: Row) -> Option<Json> {
    let Row { object, spec, status, name, age: created, now } = row;
    let template = match plural {
        "podtemplates" => &object["template"],
        "cronjobs" => &spec["jobTemplate"]["spec"]["template"],
        _ => &spec["template"],
    };
    let [names, images] = ["name", "image"].map(|member| column(&template["spec"]["containers"], member));
    let count = |member: &str| status[member].int();
    let (replicas, selected) = (spec["replicas"].int(), || selector(&spec["selector"]));
    let ready = || format!("{}/{replicas}", count("readyReplicas"));
    Some(match plural {
        "pods" => pod(row),
        "podtemplates" => json!([name, names, images, labels(template.labels())]),
        "deployments" => {
            json!([
                name,
                ready(),
                count("updatedReplicas"),
                count("availableReplicas"),
                created,
                names,
                images,
                selected()
            ])
        }
        "replicasets" | "replicationcontrollers" => {
            let selected = if plural == "replicasets" { selected() } else { labels(&spec["selector"]) };
            json!([name, replicas, count("replicas"), count("readyReplicas"), created, names, images, selected])
        }
        "statefulsets" => json!([name, ready(), created, names, images]),
        "daemonsets" => json!([
            name,
            count("desiredNumberScheduled"),
            count("currentNumberScheduled"),
            count("numberReady"),
            count("updatedNumberScheduled"),
            count("numberAvailable"),
            labels(&template["spec"]["nodeSelector"]),
            created,
            names,
            images,
            selected(),
        ]),
        "jobs" => json!([
            name,
            job_state(object),
            completions(row),
            job_duration(status, now),
            created,
            names,
            images,
            selected()
        ]),
        "cronjobs" => json!([
            name,
            spec["schedule"].str(),
            plain(&spec["timeZone"], NONE),
            if spec["suspend"].is_true() { "True" } else { "False" },
            status["active"].items().len(),
            status.get("lastScheduleTime").map_or_else(|| NONE.into(), |time| age(time, now)),
            created,
            names,
            images,
            selector(&spec["jobTemplate"]["spec"]["selector"]),
        ]),
        "controllerrevisions" => {
            let owner = object.owners().iter().find(|owner| owner["controller"].is_true());
            json!([name, owner.map_or_else(|| NONE.into(), controller), object["revision"].int(), created])
        }
        "poddisruptionbudgets" => {
            let [least, most] = ["minAvailable", "maxUnavailable"].map(|member| plain(&spec[member], "N/A"));
            json!([name, least, most, count("disruptionsAllowed"), created])
        }
        "horizontalpodautoscalers" => {
            let target = format!("{}/{}", spec["scaleTargetRef"]["kind"].str(), spec["scaleTargetRef"]["name"].str());
            let (least, most) = (plain(&spec["minReplicas"], "<unset>"), spec["maxReplicas"].int());
            json!([name, target, metrics(row), least, most, count("currentReplicas"), created])
        }
        _ => return None,
    })
}

fn pod(Row { object, spec, status, name, age, now }: Row) -> Json {
    let pod::Summary { status: state, ready, containers, restarts } = pod::summary(object);
    let last = restarts.last.filter(|_| restarts.count != 0);
    let last = last.map(|last| format!(" ({} ago)", rough(now.duration_since(last)))).unwrap_or_default();
    let gates = spec["readinessGates"].items();
    let open = gates.iter().filter(|gate| object.holds(gate["conditionType"].str())).count();
    json!([
        name,
        format!("{ready}/{containers}"),
        state,
        format!("{}{last}", restarts.count),
        age,
        or(status["podIP"].str(), NONE),
        or(spec["nodeName"].str(), NONE),
        or(status["nominatedNodeName"].str(), NONE),
        if gates.is_empty() { NONE.into() } else { format!("{open}/{}", gates.len()) },
    ])
}

fn job_state(job: &Json) -> &'static str {
    let holding = |kinds: &[&'static str]| kinds.iter().copied().find(|kind| job.holds(kind));
    (holding(&["Complete", "Failed"]).or(job.is_deleting().then_some("Terminating")))
        .or_else(|| holding(&["Suspended", "FailureTarget", "SuccessCriteriaMet"]))
        .unwrap_or("Running")
}

fn completions(Row { spec, status, .. }: Row) -> String {
    let succeeded = status["succeeded"].int();
    match (spec["completions"].as_int(), spec["parallelism"].int()) {
        (Some(wanted), _) => format!("{succeeded}/{wanted}"),
        (None, parallelism @ 2..) => format!("{succeeded}/1 of {parallelism}"),
        (None, _) => format!("{succeeded}/1"),
    }
}

fn job_duration(status: &Json, now: Timestamp) -> String {
    let end = status["completionTime"].as_time().unwrap_or(now);
    status.get("startTime").map(|start| age(start, end)).unwrap_or_default()
}

/// Such as `daemonset.apps/agent`.
fn controller(owner: &Json) -> String {
    let group = owner["apiVersion"].str().split_once('/').map(|(group, _)| format!(".{group}")).unwrap_or_default();
    format!("{}{group}/{}", owner["kind"].str().to_lowercase(), owner["name"].str())
}

fn metrics(Row { spec, status, .. }: Row) -> String {
    let metrics = spec["metrics"].items();
    let shown = metrics.iter().take(2).enumerate().map(|(index, metric)| {
        let sources = ["resource", "containerResource", "pods", "object", "external"];
        let source = sources.into_iter().find(|source| !metric[*source].is_null()).unwrap_or_default();
        let (target, current) = (&metric[source]["target"], &status["currentMetrics"][index][source]["current"]);
        let pair = |member: &str, unit: &str| {
            let current = current.get(member).map_or_else(|| UNKNOWN.into(), |value| plain(value, "") + unit);
            format!("{current}/{}{unit}", plain(&target[member], "<auto>"))
        };
        let (resource, averaged) = (metric[source]["name"].str(), !target["averageValue"].is_null());
        match source {
            "pods" => pair("averageValue", ""),
            "object" | "external" if averaged => pair("averageValue", "") + " (avg)",
            "object" | "external" => pair("value", ""),
            _ if averaged => format!("{resource}: {}", pair("averageValue", "")),
            _ => format!("{resource}: {}", pair("averageUtilization", "%")),
        }
    });
    let more = if metrics.len() > 2 { format!(" + {} more...", metrics.len() - 2) } else { String::new() };
    or(joined(shown, ", ") + &more, NONE)
}
