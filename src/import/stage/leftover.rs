//! What is in the way of a plain client, and not of the engine, whose every write is safe to repeat.

use serde_json::{Value, json};

use super::{Draft, Facts, facts::label, sample};
use crate::{
    cause::Cause,
    engine::json::text,
    import::{pattern::pattern, workload},
};

const IMMUTABLE: [&str; 5] =
    ["immutable", "may not change", "cannot change roleRef", "updates to statefulset spec", "are forbidden"];

pub fn leftover(draft: &mut Draft, facts: Facts<'_>) {
    let is_taken = facts.has(&["a name that is still in use", "release: already exists", "a release named"]);
    if facts.has(&IMMUTABLE) {
        immutable_field(draft, facts);
    } else if is_taken || facts.has(&["another operation", "pending-", "has no deployed releases"]) {
        pending_release(draft, facts, is_taken);
    } else {
        let object = sample::reported(facts);
        draft.fails_saying(format!("{:?} already exists", text(&object["metadata"]["name"])));
        draft.give(object.clone());
        draft.install.push(object);
        draft.calls.push(("create", None));
    }
}

fn pending_release(draft: &mut Draft, facts: Facts<'_>, is_an_install: bool) {
    let named = pattern!(concat!(
        r#"(?:[Rr]elease(?: named)? "|for release |upgrade for |helm\.release\.v1\."#,
        r"|helm (?:upgrade|install)(?: --install| -i)? )",
        label!(),
    ));
    let (release, namespace) = (facts.find(named).unwrap_or("reported"), facts.namespace());
    let (call, words) = match is_an_install {
        true => ("helm-install", "cannot reuse a name that is still in use"),
        false => ("helm-upgrade", "another operation (install/upgrade/rollback) is in progress"),
    };
    if namespace != "default" {
        draft.give(sample::object("Namespace", "", namespace));
    }
    draft.fault(Cause::Leftover, json!({"what": "pending-release"}));
    draft.calls.push((call, Some(format!("{namespace}/{release}"))));
    draft.fails_saying(words);
}

/// The old object is there beforehand, and the subject applies one whose field differs.
fn immutable_field(draft: &mut Draft, facts: Facts<'_>) {
    let (kind, name) = facts.object().unwrap_or(("Deployment", "reported"));
    let mut old = sample::object(kind, facts.namespace(), name);
    let mut new = old.clone();
    let mut words = "field is immutable";
    match kind {
        "StatefulSet" if !facts.has(&["spec.selector"]) => {
            (new["spec"]["serviceName"], words) = ("changed".into(), "updates to statefulset spec");
        }
        "Job" => workload::spec_mut(&mut new)["containers"][0]["image"] = "example.test/changed:2".into(),
        "Pod" => (new["spec"]["hostname"], words) = ("changed".into(), "pod updates may not change fields"),
        "Service" => (new["spec"]["clusterIP"], words) = ("None".into(), "may not change once set"),
        "ConfigMap" | "Secret" => {
            (old["immutable"], new["immutable"], new["data"]) = (true.into(), true.into(), json!({"changed": ""}))
        }
        "PersistentVolumeClaim" => {
            (new["spec"]["accessModes"], words) = (json!(["ReadWriteMany"]), "immutable after creation")
        }
        "StorageClass" => (new["parameters"], words) = (json!({"type": "changed"}), "parameters"),
        "RoleBinding" | "ClusterRoleBinding" => {
            (new["roleRef"]["name"], words) = ("edit".into(), "cannot change roleRef")
        }
        _ => {
            draft.fault(Cause::Leftover, Value::Null);
            draft.says("spec.selector");
            draft.says(words);
            return draft.installs(sample::workload(kind, facts.namespace(), name, None));
        }
    }
    draft.fails_saying(words);
    draft.says(text(&new["metadata"]["name"]));
    draft.give(old);
    draft.install.push(new);
    draft.calls.push(("apply", None));
}

/// A client's picture of its own write is wrong: it takes one that was stored for lost, or cannot read it back.
pub fn out_of_step(draft: &mut Draft, cause: Cause, facts: Facts<'_>) {
    let object = sample::reported(facts);
    let (then, words) = if cause == Cause::ReplyLost { ("create", "already exists") } else { ("get", "not found") };
    if facts.has(&["too large resource version"]) {
        draft
            .notes
            .push("a read that does not find a new object stands for one that is behind a resource version".into());
    }
    draft.fails_saying(format!("{:?} {words}", text(&object["metadata"]["name"])));
    if let Some(namespace) = object["metadata"]["namespace"].as_str().filter(|namespace| *namespace != "default") {
        draft.give(sample::object("Namespace", "", namespace));
    }
    draft.fault(cause, Value::Null);
    draft.install.push(object);
    draft.calls.extend([("create", None), (then, None)]);
}
