//! The fields that a field selector can name, beyond an object's name and namespace.

use super::validation::field::dig;
use crate::sim::{
    json::{Json, Str, format_str},
    resource::Resource,
};

/// The value that a field selector sees, or none if the kind cannot be selected by that field.
pub fn selectable_field(resource: &Resource, object: &Json, field: &str) -> Option<Str> {
    let text = |path: &str| Some(dig(object, path).str().into());
    let flag = || Some(format_str!("{}", dig(object, field).is_true()));
    let number = |path: &str| Some(format_str!("{}", dig(object, path).int()));
    match (resource.plural.as_str(), field) {
        (_, "metadata.name" | "metadata.namespace")
        | ("pods", "spec.nodeName" | "spec.restartPolicy" | "spec.schedulerName" | "spec.serviceAccountName")
        | ("pods", "status.phase" | "status.podIP" | "status.nominatedNodeName")
        | ("namespaces", "status.phase")
        | ("secrets", "type")
        | ("services", "spec.clusterIP" | "spec.type")
        | ("certificatesigningrequests", "spec.signerName")
        | ("resourceslices", "spec.nodeName" | "spec.driver") => text(field),
        ("pods", "spec.host") => text("spec.nodeName"),
        // Accepted, but never given a value.
        ("pods", "status.podIPs") => Some(Str::default()),
        ("pods", "spec.hostNetwork") | ("nodes", "spec.unschedulable") => flag(),
        ("replicationcontrollers", "status.replicas") => number(field),
        ("jobs", "status.successful") => number("status.succeeded"),
        ("events", _) => event_field(&resource.group, object, field).map(Str::from),
        _ => None,
    }
}

fn event_field<'a>(group: &str, event: &'a Json, field: &str) -> Option<&'a str> {
    const OF_SUBJECT: [&str; 7] = ["kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath"];
    let (subject, reporter) = if group.is_empty() {
        ("involvedObject.", "reportingComponent")
    } else {
        ("regarding.", "reportingController")
    };
    match field {
        "reason" | "type" => Some(event[field].str()),
        "source" if group.is_empty() => Some(event["source"]["component"].as_str().unwrap_or(event[reporter].str())),
        _ if field == reporter => Some(event["reportingComponent"].str()),
        _ => {
            field.strip_prefix(subject).filter(|it| OF_SUBJECT.contains(it)).map(|it| event["involvedObject"][it].str())
        }
    }
}
