//! Writes that the API server turns down.

use serde_json::{Value, json};

use super::{
    Draft, Facts,
    facts::{dotted, label},
    sample,
};
use crate::{
    cause::Cause,
    engine::json::{items, text},
    import::{
        pattern::{head, pattern},
        workload,
    },
};

/// An object that the faults of webhooks strike.
fn guarded(facts: Facts<'_>) -> Value {
    let kinds = ["ConfigMap", "Deployment", "StatefulSet", "DaemonSet", "Job"];
    let (kind, name) = facts.object().filter(|(kind, _)| kinds.contains(kind)).unwrap_or(("ConfigMap", "reported"));
    sample::object(kind, Some(facts.namespace()).filter(|name| !name.starts_with("kube-")).unwrap_or("default"), name)
}

fn webhook_name<'a>(draft: &mut Draft, facts: Facts<'a>) -> Option<&'a str> {
    let name =
        facts.get(pattern!(concat!(r#"webhook\s*""#, dotted!(), "\""))).filter(|name| name.matches('.').count() >= 2);
    name.inspect(|name| draft.says(*name))
}

pub fn webhook_unavailable(draft: &mut Draft, facts: Facts<'_>) {
    let backends = [
        (&["no endpoints available"][..], "no-endpoints", "no endpoints available"),
        (&["\" not found"], "no-service", "not found"),
        (&["x509", "tls:", "bad certificate"], "wrong-ca", "x509"),
        (
            &["deadline exceeded", "timeout exceeded", "i/o timeout", "timed out", "canceled"],
            "hangs",
            "deadline exceeded",
        ),
        (&["connection refused"], "refused", "connection refused"),
    ];
    let backend = backends.into_iter().find(|(words, ..)| facts.has(words));
    match backend {
        Some((.., words)) => draft.says(words),
        None => draft.notes.push("a Service with no endpoints stands for the way in which the webhook failed".into()),
    }
    let service = pattern!(concat!("https://", label!(), r"\.", label!(), r"\.svc")).captures(facts.said);
    let [service, namespace] = [1, 2].map(|group| service.as_ref().map(|found| &found[group]));
    let parameters = json!({
        "name": webhook_name(draft, facts), "backend": backend.map(|(_, backend, _)| backend),
        "service": service, "namespace": namespace, "timeout": facts.get(pattern!(r"timeout=([1-9]s|[12]\ds|30s)")),
    });
    let mut object = guarded(facts);
    // The fault spares a namespace of the system's, and the subject must not be the one to make the webhook's own.
    if object["metadata"]["namespace"].as_str() == namespace {
        object["metadata"]["namespace"] = "default".into();
    }
    draft.lasting(Cause::WebhookUnavailable, parameters);
    draft.without_retries();
    draft.installs(object);
}

/// The configuration is there beforehand, with as much of its backend as it had.
pub fn give_webhook(draft: &mut Draft, mut configuration: Value, facts: Facts<'_>) {
    let webhook = &mut configuration["webhooks"][0];
    let guards_maps =
        json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]});
    let rules: Vec<&Value> = items(&webhook["rules"]).iter().chain([&guards_maps]).collect();
    webhook["rules"] = json!(rules);
    (webhook["sideEffects"], webhook["admissionReviewVersions"]) = ("None".into(), json!(["v1"]));
    let service = &webhook["clientConfig"]["service"];
    if facts.has(&["no endpoints"]) {
        draft.give(sample::object("Service", text(&service["namespace"]), text(&service["name"])));
    }
    draft.says(text(&webhook["name"]));
    draft.notes.push("the webhook guards ConfigMaps too, so that the subject has something to write".into());
    draft.give(configuration);
    draft.without_retries();
    draft.installs(sample::object("ConfigMap", "default", "reported"));
}

pub fn denied(draft: &mut Draft, facts: Facts<'_>) {
    let message =
        facts.get(pattern!(r"denied (?:the )?request:\s*(\S[^\n]*)")).map(|message| head(message, 200).trim_end());
    let name = webhook_name(draft, facts);
    draft.says("denied the request");
    draft.fault(Cause::AdmissionDenied, json!({"name": name, "message": message}));
    draft.installs(guarded(facts));
}

pub fn namespace_terminating(draft: &mut Draft, facts: Facts<'_>) {
    let named = facts.get(pattern!(concat!(r#"namespace(?: |/|s ")"#, label!(), r#"(?: because| is being|: is|")"#)));
    let name = named.or(facts.named_namespace()).unwrap_or("reported");
    draft.lasting(Cause::NamespaceTerminating, json!({"name": name}));
    draft.says(name);
    // The namespace is left out, so that the subject meets the refusal and not the namespace itself.
    draft.install.push(sample::object("ConfigMap", name, "reported"));
    draft.without_retries();
}

/// A quota, a Pod Security Standard or a late account keeps the workload's pods from being made.
pub fn refuse_pods(draft: &mut Draft, cause: Cause, mut object: Value, facts: Facts<'_>) {
    workload::place_anywhere(&mut object);
    match cause {
        Cause::QuotaExceeded => {
            let hard = exceed_quota(draft, &mut object, facts);
            draft.fault(cause, json!({"hard": hard}));
        }
        Cause::PodSecurity => {
            let level = violate_standard(draft, &mut object, facts);
            draft.fault(cause, json!({"level": level}));
        }
        _ => draft.lasting(cause, Value::Null),
    }
    draft.engine["patience"] = "0s".into();
    workload::needs(&object).into_iter().chain([object]).for_each(|object| draft.installs(object));
}

pub fn give_refused(draft: &mut Draft, cause: Cause, mut object: Value, facts: Facts<'_>) {
    workload::place_anywhere(&mut object);
    let namespace = text(&object["metadata"]["namespace"]).to_owned();
    if cause == Cause::QuotaExceeded {
        let name = facts.get(pattern!(concat!("(?:exceeded|failed) quota: ", label!()))).unwrap_or("limits");
        let mut quota = sample::object("ResourceQuota", &namespace, name);
        quota["spec"]["hard"] = exceed_quota(draft, &mut object, facts);
        draft.give(quota);
    } else {
        let mut labelled = sample::object("Namespace", "", &namespace);
        labelled["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] =
            violate_standard(draft, &mut object, facts).into();
        draft.given.retain(|given| given["kind"] != "Namespace" || given["metadata"]["name"] != *namespace);
        draft.give(labelled);
    }
    draft.give_workload(object);
}

/// The limits of a quota that has no room left of the reported resource, which the workload is made to ask for.
fn exceed_quota(draft: &mut Draft, object: &mut Value, facts: Facts<'_>) -> Value {
    let resource = facts.get(pattern!(r"(?:limited:|must specify) ?((?:limits\.|requests\.)?(?:cpu|memory)|pods)\b"));
    if resource.is_none() {
        draft.notes.push("a quota of no pods stands for the reported one".into());
    }
    let resource = resource.unwrap_or("pods");
    if facts.has(&["must specify"]) && resource != "pods" {
        workload::containers(object).for_each(|container| container["resources"] = json!({}));
        draft.says(format!("must specify {resource}"));
    } else {
        let asks = json!({"limits": {"cpu": "100m", "memory": "64Mi"}});
        workload::containers(object)
            .filter(|_| resource != "pods")
            .for_each(|container| container["resources"] = asks.clone());
        draft.says(format!("limited: {resource}="));
    }
    json!({resource: "0"})
}

/// The reported level, which the workload is made to break.
fn violate_standard(draft: &mut Draft, object: &mut Value, facts: Facts<'_>) -> &'static str {
    let level = if facts.has(&["\"baseline"]) { "baseline" } else { "restricted" };
    if level == "baseline" {
        workload::spec_mut(object)["hostPID"] = true.into();
    }
    if !facts.has(&["PodSecurity \""]) {
        draft.notes.push("a Pod Security Standard stands for the reported policy".into());
    }
    draft.says(format!("violates PodSecurity \"{level}"));
    level
}
