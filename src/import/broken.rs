//! The objects of a dump whose state shows trouble.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    pattern::{head, pattern},
    read::Dump,
    workload,
};
use crate::{
    cause::{self, Cause},
    engine::json::{items, text},
};

/// No more objects than this are looked at for one cause.
const MOST: usize = 10;

pub struct Broken {
    /// None where the wording of `said` decides.
    pub cause: Option<Cause>,
    /// Whether it has recovered for now, or may never have been in trouble.
    pub weak: bool,
    /// What its status or an event says.
    pub said: String,
    /// As much of it as is needed to make it again. For a pod, that is its workload.
    pub object: Value,
    pub container: Option<Container>,
}

/// The container that a pod's trouble is in.
pub struct Container {
    pub pod: String,
    pub name: String,
    pub code: Option<i64>,
    pub log: Vec<String>,
}

/// The latest warning about each object, by its kind, namespace and name.
type Warnings<'a> = BTreeMap<[&'a str; 3], &'a Value>;

pub fn find(dump: &Dump) -> Vec<Broken> {
    let mut events: Vec<&Value> = dump.all("Event").filter(|event| event["type"] == "Warning").collect();
    events.sort_by_key(|event| event["lastTimestamp"].as_str().or(event["eventTime"].as_str()));
    let mut warnings: Warnings = events.into_iter().map(|event| (subject_of(event), event)).collect();
    let mut found = Vec::new();
    for object in dump.objects.iter().filter(|object| object["kind"] != "Event") {
        let (kind, metadata) = (text(&object["kind"]), &object["metadata"]);
        let warning = warnings.remove(&[kind, text(&metadata["namespace"]), text(&metadata["name"])]).map(quote_event);
        let broken = if kind == "Pod" { pod(object, warning, dump) } else { other(object, warning, dump) };
        let called = format!("{}/{}", kind.to_lowercase(), text(&metadata["name"]));
        found.extend(broken.map(|broken| Broken { said: format!("{called}: {}", head(&broken.said, 4000)), ..broken }));
    }
    // What is left is about objects that are gone, unless the dump does not list their kind at all.
    let listed: BTreeSet<&str> = dump.objects.iter().map(|object| text(&object["kind"])).collect();
    for ([kind, _, name], event) in warnings.into_iter().filter(|([kind, ..], _)| !listed.contains(kind)) {
        let said = format!("{}/{name}: {}", kind.to_lowercase(), quote_event(event));
        found.push(Broken { weak: listed.len() > 1, ..Broken::new(None, said, Value::Null) });
    }
    // One pod speaks for its workload: one that is still in trouble, and best one that says why.
    found.sort_by_key(|broken| (broken.weak, broken.container.as_ref().is_some_and(|one| one.log.is_empty())));
    let (mut seen, mut counts) = (BTreeSet::new(), BTreeMap::<_, usize>::new());
    found.retain(|Broken { cause, object, said, .. }| {
        let identity =
            if object.is_null() { said.clone() } else { format!("{}{}", object["kind"], object["metadata"]) };
        let count = counts.entry(cause.or_else(|| Some(cause::recognise(said)?.0))).or_default();
        let is_kept = *count < MOST && seen.insert(identity);
        *count += usize::from(is_kept);
        is_kept
    });
    found
}

impl Broken {
    fn new(cause: Option<Cause>, said: String, object: Value) -> Self {
        Self { cause, weak: false, said, object, container: None }
    }
}

fn subject_of(event: &Value) -> [&str; 3] {
    let about = if event["regarding"].is_object() { &event["regarding"] } else { &event["involvedObject"] };
    ["kind", "namespace", "name"].map(|field| text(&about[field]))
}

fn quote_event(event: &Value) -> String {
    format!("{}: {}{}", text(&event["reason"]), text(&event["message"]), text(&event["note"]))
}

/// Quotes the condition of that type, if it has one of those statuses.
fn condition(object: &Value, kind: &str, statuses: &[&str]) -> Option<String> {
    let is_it = |condition: &&Value| condition["type"] == kind && statuses.contains(&text(&condition["status"]));
    let found = items(&object["status"]["conditions"]).iter().find(is_it)?;
    Some(format!("{kind}={} ({}): {}", text(&found["status"]), text(&found["reason"]), text(&found["message"])))
}

fn pod(pod: &Value, warning: Option<String>, dump: &Dump) -> Option<Broken> {
    let status = &pod["status"];
    if status["phase"] == "Succeeded"
        || status["reason"] == "Evicted"
        || pod["metadata"]["deletionTimestamp"].is_string()
    {
        return None;
    }
    // A Job that got there in the end leaves its failed attempts behind.
    let (namespace, owner) = (text(&pod["metadata"]["namespace"]), &pod["metadata"]["ownerReferences"][0]);
    let job = (owner["kind"] == "Job").then(|| dump.find("Job", namespace, text(&owner["name"]))).flatten();
    if job.is_some_and(|job| condition(job, "Complete", &["True"]).is_some()) {
        return None;
    }
    let statuses = items(&status["initContainerStatuses"]).iter().chain(items(&status["containerStatuses"]));
    let troubled = statuses.filter_map(|status| container(pod, status, warning.as_deref(), dump));
    let broken = troubled.min_by_key(|broken| broken.weak).or_else(|| {
        let is_pending = status["phase"] == "Pending";
        let said = condition(pod, "PodScheduled", &["False"]).or(warning.clone().filter(|_| is_pending))?;
        Some(Broken::new(None, said, Value::Null))
    })?;
    let mut object = workload::of(pod).unwrap_or_default();
    if let Some(limit) =
        job.map(|job| &job["spec"]["backoffLimit"]).filter(|limit| limit.is_u64() && object.is_object())
    {
        // Under `OnFailure` the pod is deleted at the limit, with all that shows what happened.
        object["spec"]["backoffLimit"] = if pod["spec"]["restartPolicy"] == "Never" { limit.clone() } else { json!(6) };
    }
    Some(Broken { object, ..broken })
}

fn container(pod: &Value, status: &Value, warning: Option<&str>, dump: &Dump) -> Option<Broken> {
    let [namespace, pod_name, name] =
        [&pod["metadata"]["namespace"], &pod["metadata"]["name"], &status["name"]].map(|name| text(name).to_owned());
    let log = dump.logs.get(&[namespace, pod_name.clone(), name.clone()]).cloned().unwrap_or_default();
    let (state, waiting) = (&status["state"], &status["state"]["waiting"]);
    let exit = if state["terminated"].is_object() { &state["terminated"] } else { &status["lastState"]["terminated"] };
    let is_looping = waiting["reason"] == "CrashLoopBackOff";
    // 255 with reason `Unknown` is a node's restart.
    let code = exit_code(exit).filter(|code| (*code != 0 || is_looping) && exit["reason"] != "Unknown");
    let waits = format!("is waiting: {}: {}", text(&waiting["reason"]), text(&waiting["message"]));
    let (cause, said) = match (text(&waiting["reason"]), code) {
        ("ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull", _) => (None, waits),
        ("CreateContainerConfigError" | "CreateContainerError", _) => (None, waits),
        (_, Some(code)) => {
            let (reason, message) = (text(&exit["reason"]), text(&exit["message"]));
            let last = log.last().map(|line| format!("; its log ends: {line}")).unwrap_or_default();
            let said = format!("exited with code {code} ({reason}) {message}");
            (Some(cause_of_exit(exit, log.last().map_or("", String::as_str))), format!("{}{last}", said.trim_end()))
        }
        ("CrashLoopBackOff" | "RunContainerError", None) => (None, waits),
        _ if state["running"].is_object() && status["ready"] == false => {
            (Some(Cause::NeverReady), format!("is running, but is not ready. {}", warning.unwrap_or_default()))
        }
        _ => return None,
    };
    let weak = status["ready"] == true || (cause == Some(Cause::NeverReady) && warning.is_none());
    let said = format!("container {name} {}", said.trim_end());
    Some(Broken {
        cause,
        weak,
        said,
        object: Value::Null,
        container: Some(Container { pod: pod_name, name, code, log }),
    })
}

/// A dump that went through another tool may have it as text, or with a point.
fn exit_code(exit: &Value) -> Option<i64> {
    exit["exitCode"].as_f64().or_else(|| text(&exit["exitCode"]).parse().ok()).map(|code| code as i64)
}

fn cause_of_exit(exit: &Value, last_line: &str) -> Cause {
    // Only the runtime's own last words count, not a program's report about some other file.
    let is_runtimes = pattern!(r"^exec |exec user process|exec format error$").is_match(last_line);
    let words = if is_runtimes { last_line } else { text(&exit["message"]) };
    match cause::recognise(words).map(|(cause, _)| cause) {
        _ if exit["reason"] == "OOMKilled" => Cause::OutOfMemory,
        Some(cause @ (Cause::WrongArchitecture | Cause::CommandNotFound)) => cause,
        _ if exit_code(exit) == Some(127) => Cause::CommandNotFound,
        _ => Cause::ContainerExit,
    }
}

fn other(object: &Value, warning: Option<String>, dump: &Dump) -> Option<Broken> {
    let (metadata, status) = (&object["metadata"], &object["status"]);
    let mut kept =
        json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": {"name": metadata["name"]}});
    if metadata["namespace"].is_string() {
        kept["metadata"]["namespace"] = metadata["namespace"].clone();
    }
    let (cause, said) = match text(&object["kind"]) {
        "Node" => {
            let said = condition(object, "Ready", &["False", "Unknown"])?;
            // Nodes come and go, so one that is down among sound ones explains little.
            let weak = dump.all("Node").any(|node| condition(node, "Ready", &["True"]).is_some());
            return Some(Broken { weak, ..Broken::new(Some(Cause::NodeNotReady), said, kept) });
        }
        "APIService" => {
            kept["spec"] = json!({"service": object["spec"]["service"]});
            (Some(Cause::ApiserviceUnavailable), condition(object, "Available", &["False"])?)
        }
        "Namespace" if status["phase"] == "Terminating" => {
            match condition(object, "NamespaceDeletionDiscoveryFailure", &["True"]) {
                Some(said) => (Some(Cause::ApiserviceUnavailable), said),
                None => (Some(Cause::NamespaceTerminating), "is Terminating".into()),
            }
        }
        "CustomResourceDefinition" => {
            let spec = &object["spec"];
            let defines = format!("{}/{}", text(&spec["group"]), text(&spec["versions"][0]["name"]));
            let said = condition(object, "Established", &["False"])?;
            (Some(Cause::CrdNotEstablished), format!("{said}; kind {} in version {defines:?}", spec["names"]["kind"]))
        }
        "Secret" if metadata["labels"]["owner"] == "helm" => {
            let state = Some(text(&metadata["labels"]["status"])).filter(|state| state.starts_with("pending-"))?;
            (Some(Cause::Leftover), format!("release {} is {state}", metadata["labels"]["name"]))
        }
        "PersistentVolumeClaim" if status["phase"] == "Pending" => {
            let annotations = &metadata["annotations"];
            let provisioner =
                ["volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner"];
            let provisioner = provisioner.iter().find_map(|key| annotations[key].as_str());
            kept["spec"] = json!({"storageClassName": object["spec"]["storageClassName"]});
            // With neither, it may only be waiting for its first consumer.
            let weak = provisioner.is_none() && warning.is_none();
            let waits = provisioner.map(|name| format!(", for provisioner {name:?}")).unwrap_or_default();
            let said = format!("is Pending{waits}. {}", warning.unwrap_or_default());
            return Some(Broken { weak, ..Broken::new(Some(Cause::VolumePending), said.trim_end().into(), kept) });
        }
        "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => {
            let (webhook, said) =
                items(&object["webhooks"]).iter().find_map(|hook| Some((hook, dead_end(hook, dump)?)))?;
            let service = &webhook["clientConfig"]["service"];
            kept["webhooks"] =
                json!([{"name": webhook["name"], "rules": webhook["rules"], "clientConfig": {"service": service}}]);
            (Some(Cause::WebhookUnavailable), said)
        }
        "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" | "Job" => {
            let has_pods = ["readyReplicas", "numberReady", "active", "succeeded"]
                .iter()
                .any(|count| status[count].as_i64() > Some(0));
            let refused = warning
                .filter(|warning| warning.starts_with("FailedCreate") && !has_pods && object["spec"]["replicas"] != 0);
            let said = condition(object, "ReplicaFailure", &["True"]).or(refused);
            // If it has pods, they are what is broken, and its own condition is only a symptom.
            kept = said.as_ref().and_then(|_| workload::of(object)).unwrap_or_default();
            let stalled = || condition(object, "Failed", &["True"]).or(condition(object, "Progressing", &["False"]));
            (None, said.or_else(stalled)?)
        }
        // An operator's object repeats the error that the operator met.
        _ => {
            let is_failing = |entry: &&Value| entry["status"] == "False" || text(&entry["type"]).ends_with("Error");
            let conditions = items(&status["conditions"]).iter().filter(is_failing);
            let operation = Some(&status["operationState"]).filter(|operation| operation["phase"] != "Succeeded");
            let said: Vec<&str> = conditions.chain(operation).filter_map(|entry| entry["message"].as_str()).collect();
            let is_told = !said.is_empty() && object["kind"] != "Namespace";
            return is_told.then(|| Broken::new(None, said.join("; "), Value::Null));
        }
    };
    Some(Broken::new(cause, said, kept))
}

/// Why a webhook that must be called cannot be, where the dump holds enough to tell.
fn dead_end(webhook: &Value, dump: &Dump) -> Option<String> {
    let service = &webhook["clientConfig"]["service"];
    let (namespace, name) = (service["namespace"].as_str()?, service["name"].as_str()?);
    let in_namespace = |object: &&Value| object["metadata"]["namespace"] == namespace;
    let is_its = |slice: &&Value| slice["metadata"]["labels"]["kubernetes.io/service-name"] == name;
    let mut slices = dump.all("EndpointSlice").filter(in_namespace).filter(is_its).peekable();
    let is_ready = |slice: &Value| items(&slice["endpoints"]).iter().any(|one| one["conditions"]["ready"] != false);
    let has_none = match dump.find("Endpoints", namespace, name) {
        Some(endpoints) => items(&endpoints["subsets"]).iter().all(|subset| items(&subset["addresses"]).is_empty()),
        None => slices.peek().is_some() && !slices.any(is_ready),
    };
    let spans_namespaces = ["default", "kube-system"]
        .map(|namespace| dump.all("Service").any(|service| service["metadata"]["namespace"] == namespace));
    let lists_them =
        dump.has_every_service || spans_namespaces == [true; 2] || dump.all("Service").any(|one| in_namespace(&one));
    let why = match dump.find("Service", namespace, name) {
        _ if webhook["failurePolicy"] == "Ignore" => return None,
        _ if has_none => format!("no endpoints available for service {name:?}"),
        None if lists_them => format!("service {name:?} not found"),
        _ => return None,
    };
    Some(format!("webhook {} at https://{name}.{namespace}.svc cannot be called: {why}", webhook["name"]))
}
