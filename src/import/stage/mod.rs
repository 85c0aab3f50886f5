//! From a cause and its particulars to the parts of a scenario that shows it again.

mod admission;
mod containers;
mod discovery;
mod facts;
mod leftover;
mod outside;
mod placement;
mod sample;
mod wire;

use serde_json::{Value, json};

pub use self::{facts::Facts, sample::FILLER_SIZE};
use super::{Diagnosis, Finding, broken::Broken, workload};
use crate::{cause::Cause, cloud::Cloud, engine::json::text};

/// A scenario that is being put together. The subject is its calls, or else its steps, or else applying `install`.
#[derive(Clone, Default)]
pub struct Draft {
    pub about: String,
    pub cloud: Cloud,
    /// A profile of its own, where no built-in cloud has the report's credential plugin.
    pub profile: Option<Value>,
    pub given: Vec<Value>,
    /// The rest of `given`: images, services and programs.
    pub surroundings: Value,
    pub install: Vec<Value>,
    pub steps: Vec<Value>,
    /// Each is about `install`, unless it names a release.
    pub calls: Vec<(&'static str, Option<String>)>,
    pub engine: Value,
    pub faults: Vec<Value>,
    pub expect: Value,
    /// Where it differs from the report.
    pub notes: Vec<String>,
}

/// Stages the root cause. Other objects that were broken in their own right are there too.
pub fn draft(diagnosis: &Diagnosis, root: &Finding) -> Draft {
    let facts = |finding| facts_of(diagnosis, finding);
    let mut draft = Draft {
        about: format!("The {} that {} reported.", root.cause, diagnosis.tool.unwrap_or("a client")),
        cloud: diagnosis.cloud.as_deref().and_then(|name| Cloud::named(name).ok()).unwrap_or_default(),
        expect: json!({"cause": root.cause}),
        ..Draft::default()
    };
    if !give(&mut draft, root, facts(root)) {
        inject(&mut draft, root, facts(root));
    }
    let only_waits = |draft: &Draft| draft.install.is_empty() && draft.faults.is_empty() && draft.engine.is_null();
    for other in diagnosis.findings.iter().skip(1).filter(|other| other.certain) {
        let mut both = draft.clone();
        let is_installed = |broken: &Broken| draft.install.iter().any(|own| is_same(own, &broken.object));
        if other.broken.iter().any(is_installed) || !give(&mut both, other, facts(other)) {
            continue;
        }
        // Where the root stops the subject early, the others are there only to be looked at.
        draft = if only_waits(&both) {
            both
        } else {
            Draft { given: both.given, surroundings: both.surroundings, ..draft }
        };
    }
    draft
}

fn facts_of<'a>(diagnosis: &'a Diagnosis, finding: &'a Finding) -> Facts<'a> {
    Facts { said: &finding.said, text: &diagnosis.text }
}

/// Makes the broken objects `given`, and says whether any of them can be broken again just by being there.
fn give(draft: &mut Draft, finding: &Finding, facts: Facts<'_>) -> bool {
    let mut is_given = false;
    for broken in &finding.broken {
        let (object, own) = (broken.object.clone(), Facts { said: &broken.said, ..facts });
        let runs_pods = workload::spec(&object)["containers"].is_array();
        match (finding.cause, text(&broken.object["kind"])) {
            (cause, _) if containers::is_about(cause) && runs_pods => containers::give(draft, cause, broken, facts),
            (Cause::ObjectMissing, _) if runs_pods => containers::give_without_needs(draft, object, own),
            (Cause::Unschedulable, _) if runs_pods => placement::give_unschedulable(draft, object, own),
            (Cause::QuotaExceeded | Cause::PodSecurity, _) if runs_pods => {
                admission::give_refused(draft, finding.cause, object, own)
            }
            (Cause::VolumePending, "PersistentVolumeClaim") => placement::give_claim(draft, &object, own),
            (Cause::ApiserviceUnavailable, "APIService") => discovery::give_api_service(draft, &object, own),
            (Cause::WebhookUnavailable, kind) if kind.ends_with("Configuration") => {
                admission::give_webhook(draft, object, own)
            }
            _ => continue,
        }
        is_given = true;
    }
    is_given
}

/// Stages the catalogue's fault, and a subject that runs into it.
fn inject(draft: &mut Draft, finding: &Finding, facts: Facts<'_>) {
    use Cause::*;
    let (kind, name) = facts.workload();
    let reported = finding.broken.iter().map(|broken| &broken.object).find(|object| workload::spec(object).is_object());
    let workload = reported.cloned().unwrap_or_else(|| sample::workload(kind, facts.namespace(), name, facts.image()));
    match finding.cause {
        cause if containers::is_about(cause) => containers::inject(draft, cause, workload, facts),
        Unschedulable => placement::unschedulable(draft, workload, facts),
        VolumePending => placement::volume_pending(draft, workload, facts),
        NodeNotReady => placement::node_not_ready(draft, workload),
        cause @ (QuotaExceeded | PodSecurity | ServiceAccountDelayed) => {
            admission::refuse_pods(draft, cause, workload, facts)
        }
        WebhookUnavailable => admission::webhook_unavailable(draft, facts),
        AdmissionDenied => admission::denied(draft, facts),
        NamespaceTerminating => admission::namespace_terminating(draft, facts),
        ApiserviceUnavailable => discovery::api_service(draft, facts),
        CrdNotEstablished => discovery::crd_not_established(draft, facts),
        ApiRemoved => discovery::api_removed(draft, facts),
        Leftover | ReplyLost if facts.has(&["vault is already initialized"]) => outside::vault_keys_lost(draft),
        Leftover => leftover::leftover(draft, facts),
        cause @ (ReplyLost | StaleRead) => leftover::out_of_step(draft, cause, facts),
        RequestTooLarge => wire::too_large(draft, facts),
        ServiceUnavailable => outside::service(draft, facts),
        ToolFails => outside::tool(draft, facts),
        cause @ (PortForwardDrops | VaultSealed) => outside::vault(draft, cause),
        cause @ (ExecMissing | ExecFails | ExecHangs | ExecOldVersion | TokenExpires) => {
            outside::plugin(draft, cause, facts)
        }
        cause => wire::fault(draft, cause, facts),
    }
}

impl Draft {
    /// Adds a fault that stays, so that it is there to be seen under `serve` too.
    fn lasting(&mut self, cause: Cause, mut parameters: Value) {
        parameters["until"] = "never".into();
        self.fault(cause, parameters);
    }

    fn fault(&mut self, cause: Cause, mut parameters: Value) {
        parameters.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
        let is_plain = parameters.as_object().is_none_or(serde_json::Map::is_empty);
        self.faults.push(if is_plain { json!(cause) } else { json!({cause.to_string(): parameters}) });
    }

    /// Makes the engine give up at the first error, as the reported tool did.
    fn without_retries(&mut self) {
        self.engine["retry-limit"] = "0s".into();
        self.engine["patience"] = "0s".into();
    }

    /// Adds a particular that the run must show.
    fn says(&mut self, words: impl Into<String>) {
        let (mut all, words) = (self.expect["says"].as_array().cloned().unwrap_or_default(), Value::from(words.into()));
        all.extend((!all.contains(&words)).then_some(words));
        self.expect["says"] = all.into();
    }

    /// For a subject that names no cause, so that its words are all there is to go by.
    fn fails_saying(&mut self, words: impl Into<String>) {
        self.expect = json!({"outcome": "fails"});
        self.says(words);
    }

    /// Adds an object to those that are there beforehand, after its namespace.
    fn give(&mut self, object: Value) {
        add(&mut self.given, object);
    }

    /// Adds an object to those that the subject writes.
    fn installs(&mut self, object: Value) {
        add(&mut self.install, object);
    }

    fn installs_workload(&mut self, mut workload: Value) {
        workload::place_anywhere(&mut workload);
        workload::needs(&workload).into_iter().chain([workload]).for_each(|object| self.installs(object));
    }

    /// Adds a workload with all that its pods need, and a step that waits for it.
    fn give_workload(&mut self, workload: Value) {
        workload::needs(&workload).into_iter().for_each(|needed| self.give(needed));
        self.give_and_await(workload);
    }

    fn give_and_await(&mut self, object: Value) {
        let called = format!("{}/{}", text(&object["kind"]).to_lowercase(), text(&object["metadata"]["name"]));
        let name = format!("wait-{}", self.steps.len() + 1);
        self.steps.push(json!({"name": name, "namespace": object["metadata"]["namespace"], "wait": called}));
        self.says(called);
        self.give(object);
    }
}

fn add(objects: &mut Vec<Value>, object: Value) {
    let namespace = object["metadata"]["namespace"].as_str().filter(|name| !matches!(*name, "default" | "kube-system"));
    for object in namespace.map(|name| sample::object("Namespace", "", name)).into_iter().chain([object]) {
        if !objects.iter().any(|known| is_same(known, &object)) {
            objects.push(object);
        }
    }
}

fn is_same(left: &Value, right: &Value) -> bool {
    left["kind"] == right["kind"]
        && ["name", "namespace"].iter().all(|key| left["metadata"][key] == right["metadata"][key])
}
