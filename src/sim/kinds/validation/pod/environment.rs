//! A container's environment, and the downward API that volumes share with it.

use crate::sim::{
    kinds::{syntax, validation::field::Field},
    quantity::Quantity,
};

const FOR_VARIABLES: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
pub const FOR_FILES: &[&str] =
    &["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];
const ONE_SOURCE: &str = "may not have more than one field specified at a time";

pub fn variable(variable: Field) {
    variable.at("name").must_be(syntax::variable_name);
    let Some(source) = variable.some("valueFrom") else { return };
    source.some("fieldRef").inspect(|reference| pod_field(*reference, FOR_VARIABLES));
    source.if_some("resourceFieldRef", container_resource);
    for reference in ["configMapKeyRef", "secretKeyRef"].iter().filter_map(|kind| source.some(kind)) {
        reference.at("name").is(syntax::dns_subdomain);
        reference.at("key").must_be(syntax::config_key);
    }
    let complaint = match source.entries().count() {
        0 => "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`",
        _ if !variable["value"].str().is_empty() => "may not be specified when `value` is not empty",
        1 => return,
        _ => ONE_SOURCE,
    };
    source.invalid_as("", complaint);
}

pub fn source(source: Field) {
    source.at("prefix").may_be(syntax::variable_name);
    let references: Vec<Field> = ["configMapRef", "secretRef"].iter().filter_map(|kind| source.some(kind)).collect();
    references.iter().for_each(|reference| reference.at("name").must_be(syntax::subdomain_prefix));
    match references.len() {
        0 => source.unindexed().invalid_as("", "must specify one of: `configMapRef` or `secretRef`"),
        1 => {}
        _ => source.unindexed().invalid_as("", ONE_SOURCE),
    }
}

pub fn pod_field(reference: Field, supported: &[&str]) {
    let Some(path) = reference.needed("fieldPath") else { return };
    let subscripted = path.str().strip_suffix("']").and_then(|path| path.split_once("['"));
    let known = |path: &str| {
        let unoffered = matches!(path, "spec.restartPolicy" | "spec.schedulerName" | "spec.host" | "status.phase");
        unoffered || FOR_VARIABLES.contains(&path) || FOR_FILES.contains(&path)
    };
    let failure = match subscripted {
        _ if reference["apiVersion"] != "v1" => format!("unsupported pod version: {}", reference["apiVersion"].str()),
        Some(("metadata.labels", key)) => return reference.spells(key, syntax::qualified_name),
        Some(("metadata.annotations", key)) => {
            return reference.spells(key, |key| syntax::qualified_name(&key.to_lowercase()));
        }
        Some(_) => format!("field label does not support subscript: {}", path.str()),
        None if *path == "spec.host" && supported == FOR_VARIABLES => return,
        None if known(path.str()) => return path.one_of(supported),
        None => format!("field label not supported: {}", path.str()),
    };
    path.invalid(&format!("error converting fieldPath: {failure}"));
}

pub fn container_resource(reference: Field) {
    let resource = reference.at("resource");
    let name = resource.str().strip_prefix("limits.").or(resource.str().strip_prefix("requests.")).unwrap_or_default();
    if !name.starts_with("hugepages-") {
        let supported =
            ["limits", "requests"].map(|side| ["cpu", "ephemeral-storage", "memory"].map(|it| format!("{side}.{it}")));
        resource.must_be_one_of(&Vec::from_iter(supported.as_flattened().iter().map(String::as_str)));
    }
    let sizes = "1, 1k, 1M, 1G, 1T, 1P, 1E, 1Ki, 1Mi, 1Gi, 1Ti, 1Pi, 1Ei";
    let (allowed, what) = match name {
        "cpu" => ("1m and 1", "cpu"),
        "memory" => (sizes, "memory"),
        "ephemeral-storage" => (sizes, "local ephemeral storage"),
        _ if name.starts_with("hugepages-") => (sizes, "hugepages"),
        _ => return,
    };
    let divisor = reference.at("divisor");
    if !Quantity::of(&divisor).is_zero() && !allowed.split([',', ' ']).any(|size| *divisor == size) {
        divisor.invalid_as(
            resource.value,
            &format!("only divisor's values {allowed} are supported with the {what} resource"),
        );
    }
}
