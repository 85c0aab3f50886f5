//! Groups and kinds that the cluster does not serve.

use serde_json::{Value, json};

use super::{
    Draft, Facts,
    facts::{dotted, label},
    sample,
};
use crate::{cause::Cause, engine::json::text, import::pattern::pattern};

macro_rules! version {
    () => {
        r"(v\d+(?:(?:alpha|beta)\d+)?)"
    };
}

pub fn api_service(draft: &mut Draft, facts: Facts<'_>) {
    let by_group =
        pattern!(concat!(r"(?:APIs:|list for|response for:|discovery:|/apis/|,)\s*", dotted!(), "/", version!()));
    let by_name = pattern!(concat!(r"\b", version!(), r"\.", dotted!()));
    let name = [facts.said, facts.text].into_iter().find_map(|text| {
        let grouped = by_group.captures(text).map(|found| format!("{}.{}", &found[2], &found[1]));
        grouped.or_else(|| Some(by_name.find(text)?.as_str().into()))
    });
    let name = name.or_else(|| facts.has(&["metrics.k8s.io"]).then(|| "v1beta1.metrics.k8s.io".into()));
    name.iter().for_each(|name| draft.says(name));
    draft.fault(
        Cause::ApiserviceUnavailable,
        json!({"name": name, "backend": backend(Facts { said: facts.text, ..facts })}),
    );
    if facts.has(&["Discovery failed for some groups"]) {
        let named = facts.get(pattern!(concat!("namespace/", label!()))).or(facts.named_namespace());
        let namespace = named.filter(|name| *name != "default" && !name.starts_with("kube-")).unwrap_or("reported");
        draft.give(sample::object("Namespace", "", namespace));
        draft.steps.push(json!({"name": "delete", "delete": format!("namespace/{namespace}")}));
        return draft.says(format!("namespace/{namespace}"));
    }
    insist_on_discovery(draft);
}

fn backend(facts: Facts<'_>) -> Option<&'static str> {
    let backends =
        [("FailedDiscoveryCheck", "refused"), ("MissingEndpoints", "no-endpoints"), ("ServiceNotFound", "no-service")];
    backends.into_iter().find(|(reason, _)| facts.has(&[reason])).map(|(_, backend)| backend)
}

/// An unrelated install that wants every group to answer, as Helm and kapp once did.
fn insist_on_discovery(draft: &mut Draft) {
    draft.engine["discovery"] = "strict".into();
    draft.without_retries();
    draft.says("unable to retrieve the complete list of server APIs");
    draft.installs(sample::object("ConfigMap", "default", "unrelated"));
}

/// The APIService is there beforehand, with as much of its backend as it had.
pub fn give_api_service(draft: &mut Draft, reported: &Value, facts: Facts<'_>) {
    let (name, service) = (text(&reported["metadata"]["name"]), &reported["spec"]["service"]);
    let (version, group) = name.split_once('.').unwrap_or_default();
    let [service, namespace] = [("name", "backend"), ("namespace", "kube-system")]
        .map(|(field, usual)| service[field].as_str().unwrap_or(usual));
    let place = json!({"name": service, "namespace": namespace});
    if matches!(backend(facts), Some("refused" | "no-endpoints")) {
        draft.give(sample::object("Service", namespace, service));
    }
    if backend(facts) == Some("refused") {
        let mut slice = json!({
            "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "metadata": place, "addressType": "IPv4",
            "endpoints": [{"addresses": ["192.0.2.1"], "conditions": {"ready": true}}],
            "ports": [{"name": "https", "port": 443}],
        });
        slice["metadata"]["labels"]["kubernetes.io/service-name"] = service.into();
        draft.give(slice);
    }
    draft.give(json!({
        "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": name},
        "spec": {
            "group": group, "version": version, "service": place, "groupPriorityMinimum": 1000, "versionPriority": 15,
        },
    }));
    if draft.install.is_empty() {
        insist_on_discovery(draft);
    }
    draft.says(group);
}

/// The `apiVersion` and `kind` that a client could not map.
fn unknown_kind(facts: Facts<'_>) -> Option<(String, String)> {
    let forms = [
        pattern!(r#"kind\s*"(?P<kind>[A-Z]\w*)"\s*in\s*version\s*"(?P<api>[a-z0-9.-]+/v\d\w*)""#),
        pattern!(r#"(?P<api>[a-z0-9.-]+/v\d[a-z0-9]*)(?:, Kind=|[./:])(?P<kind>[A-Z]\w*)"#),
        pattern!(r#"version "(?P<version>v\d\w*)" of (?P<group>[a-z0-9.-]+)/(?P<kind>[A-Z]\w*)"#),
        pattern!(r#"find (?P<group>[a-z0-9.-]+)/(?P<kind>[A-Z]\w*)"#),
        pattern!(r#"kind "(?P<kind>[A-Z]\w*)" in group "(?P<group>[a-z0-9.-]+)""#),
    ];
    let found = forms.iter().find_map(|form| form.captures(facts.said))?;
    let part = |name| found.name(name).map(|part| part.as_str());
    let composed = || format!("{}/{}", part("group").unwrap_or_default(), part("version").unwrap_or("v1"));
    Some((part("api").map_or_else(composed, String::from), found["kind"].to_owned()))
}

fn instance(api_version: &str, kind: &str, facts: Facts<'_>) -> Value {
    let name = facts
        .get(pattern!(concat!(r#"for name: ""#, label!(), r#""|[A-Z]\w+/[a-z0-9-]+/"#, label!())))
        .unwrap_or("reported");
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "default"}})
}

pub fn crd_not_established(draft: &mut Draft, facts: Facts<'_>) {
    let named = unknown_kind(facts).filter(|(api_version, _)| api_version.contains('.'));
    let (api_version, kind) = named.unwrap_or(("example.test/v1".into(), "Reported".into()));
    let (group, version) = api_version.split_once('/').unwrap_or_default();
    let definition = sample::definition(group, version, &kind, None);
    draft.says(text(&definition["metadata"]["name"]));
    draft.install.extend([definition, instance(&api_version, &kind, facts)]);
    draft.engine["timeout"] = "5s".into();
    draft.lasting(Cause::CrdNotEstablished, Value::Null);
}

pub fn api_removed(draft: &mut Draft, facts: Facts<'_>) {
    let (api_version, kind) = unknown_kind(facts).unwrap_or_else(|| {
        draft.notes.push("the report does not name the kind, so a PodSecurityPolicy stands for it".into());
        ("policy/v1beta1".into(), "PodSecurityPolicy".into())
    });
    // The simulated Kubernetes has dropped every alpha and beta version already.
    if !api_version.contains("alpha") && !api_version.contains("beta") {
        draft.fault(Cause::ApiRemoved, json!({"api-version": api_version}));
    }
    draft.says(format!("{kind} in {api_version}"));
    draft.install.push(instance(&api_version, &kind, facts));
}
