//! Putting the stand-in in a container's place, in a way that can be taken off again from the object alone.
//!
//! A pod's command cannot change, but its annotations can. So the command is a file that the downward API fills from
//! an annotation, and each start of the container runs whatever that says by then.

use serde_json::{Map, Value, json};

use crate::fault::admin::text;

/// Keeps a pod from being scheduled until its annotations are there.
pub const GATE: &str = "kubesquall.dev/stand-in";

/// Where a container finds its script, and where it may write.
pub const SCRIPTS: &str = "/.stand-in/bin";
pub const STATE: &str = "/.stand-in/state";

/// What is put before an image's name so that no registry has it.
pub const ABSENT: &str = "example.test/absent/";

const VOLUME_PREFIX: &str = "kubesquall-";

/// The variable that holds, as JSON, the fields of the container as its author wrote them.
const ORIGINAL: &str = "KUBESQUALL_ORIGINAL";

const LISTS: [&str; 2] = ["initContainers", "containers"];

/// The first port on which stand-ins answer their readiness probes.
const FIRST_PORT: usize = 29_400;

const OUT_OF_MEMORY_AT: &str = "32Mi";

/// What a container is to be made ready for.
#[derive(Clone, Copy)]
pub struct Fit {
    pub runs_out_of_memory: bool,
}

/// A stand-in in a pod.
pub struct Role<'a> {
    pub container: &'a Value,
    pub own_image: String,
    pub list: &'static str,
}

/// Where objects of this resource have a pod's spec.
pub fn spec_pointer(group: &str, resource: &str) -> Option<&'static str> {
    match (group, resource) {
        ("", "pods") => Some("/spec"),
        ("", "replicationcontrollers")
        | ("apps", "deployments" | "statefulsets" | "daemonsets" | "replicasets")
        | ("batch", "jobs") => Some("/spec/template/spec"),
        ("batch", "cronjobs") => Some("/spec/jobTemplate/spec/template/spec"),
        _ => None,
    }
}

pub fn script_annotation(container: &str) -> String {
    format!("script.kubesquall.dev/{container}")
}

pub fn path_annotation(container: &str) -> String {
    format!("path.kubesquall.dev/{container}")
}

/// Gives the stand-in's image to each container that `fit` picks by its own. False if it picks none.
pub fn dress(spec: &mut Value, stand_in: &str, gated: bool, fit: impl Fn(&str) -> Option<Fit>) -> bool {
    let pod_security = spec["securityContext"].clone();
    let mut scripts = Vec::new();
    for list in LISTS {
        for container in each(spec, list) {
            let Some(fit) = container["image"].as_str().and_then(&fit) else { continue };
            let runs_on = list == "containers" || container["restartPolicy"] == "Always";
            let port = runs_on.then_some(FIRST_PORT + scripts.len());
            scripts.push(dress_container(container, stand_in, fit, port, &pod_security));
        }
    }
    if scripts.is_empty() {
        return false;
    }
    let volumes = [
        json!({"name": format!("{VOLUME_PREFIX}scripts"), "downwardAPI": {"defaultMode": 0o755, "items": scripts}}),
        json!({"name": format!("{VOLUME_PREFIX}state"), "emptyDir": {}}),
    ];
    extend(spec, "volumes", volumes);
    // A pod that names its node is not scheduled, and may have no gate.
    if gated && text(&spec["nodeName"]).is_empty() {
        extend(spec, "schedulingGates", [json!({"name": GATE})]);
    }
    true
}

/// Gives the item of the downward API volume that holds its script.
fn dress_container(container: &mut Value, stand_in: &str, fit: Fit, port: Option<usize>, pod: &Value) -> Value {
    let name = text(&container["name"]).to_owned();
    // The runtime's errors name the command, so it keeps its name.
    let command = container["command"][0].as_str().unwrap_or(text(&container["image"]));
    let command = command.rsplit('/').next().and_then(|last| last.split([':', '@', ' ', '$']).next());
    let command = command.filter(|name| name.starts_with(char::is_alphanumeric)).unwrap_or("entrypoint").to_owned();

    let probe = port.map(|port| json!({"tcpSocket": {"port": port}, "periodSeconds": 1, "timeoutSeconds": 5}));
    let mut changes = json!({
        "image": stand_in, "imagePullPolicy": "IfNotPresent", "command": [command], "readinessProbe": probe,
        "livenessProbe": null, "startupProbe": null, "lifecycle": null,
    });
    let security =
        |field: &str| [&container["securityContext"][field], &pod[field]].into_iter().find(|set| !set.is_null());
    if security("runAsNonRoot").is_some_and(|wanted| wanted == true) && security("runAsUser").is_none() {
        changes["securityContext"] = merged(&container["securityContext"], json!({"runAsUser": 65532}));
    }
    if fit.runs_out_of_memory {
        let memory = json!({"memory": OUT_OF_MEMORY_AT});
        changes["resources"] = merged(&container["resources"], json!({"limits": memory, "requests": memory}));
    }
    let original = replace(container, changes);

    let annotation = |key: String| json!({"fieldPath": format!("metadata.annotations['{key}']")});
    let own_path = take(container, "env", |variable| variable["name"] == "PATH");
    let variables = [
        json!({"name": ORIGINAL, "value": json!({"fields": original, "env": own_path}).to_string()}),
        json!({"name": "PATH", "valueFrom": {"fieldRef": annotation(path_annotation(&name))}}),
    ];
    extend(container, "env", variables);
    let mounts = [
        json!({"name": format!("{VOLUME_PREFIX}scripts"), "mountPath": SCRIPTS, "readOnly": true}),
        json!({"name": format!("{VOLUME_PREFIX}state"), "mountPath": STATE}),
    ];
    extend(container, "volumeMounts", mounts);
    json!({"path": format!("{name}/{command}"), "fieldRef": annotation(script_annotation(&name))})
}

/// Takes every stand-in out of a pod's spec. An image that a patch has put in a stand-in's place stays.
pub fn undress(spec: &mut Value, stand_in: &str) {
    let is_ours = |volume: &Value| {
        text(&volume["name"]).strip_prefix(VOLUME_PREFIX).is_some_and(|rest| rest == "scripts" || rest == "state")
    };
    take(spec, "volumes", is_ours);
    take(spec, "schedulingGates", |gate| gate["name"] == GATE);
    for list in LISTS {
        for container in each(spec, list) {
            let Some(mut original) = original(container) else { continue };
            let image = text(&container["image"]);
            if image != stand_in && !image.starts_with(ABSENT) {
                original["fields"]["image"] = image.into();
            }
            replace(container, original["fields"].take());
            take(container, "volumeMounts", is_ours);
            take(container, "env", |variable| variable["name"] == ORIGINAL || variable["name"] == "PATH");
            if let Value::Array(own_path) = original["env"].take() {
                extend(container, "env", own_path);
            }
        }
    }
}

/// Makes a pod's status speak of the images that its author named. It reads them from the spec's stand-ins.
pub fn undress_status(pod: &mut Value) {
    let own: Vec<_> = roles(&pod["spec"]).map(|role| (role.container["name"].clone(), role.own_image)).collect();
    let Some(status) = pod.get_mut("status").filter(|_| !own.is_empty()) else { return };
    take(status, "conditions", |condition| condition["reason"] == "SchedulingGated");
    for list in ["initContainerStatuses", "containerStatuses"] {
        for container in each(status, list) {
            if let Some((_, image)) = own.iter().find(|(name, _)| *name == container["name"]) {
                container["image"] = image.as_str().into();
            }
            undress_message(container.pointer_mut("/state/waiting/message"));
        }
    }
}

/// A table's cells have no container around them, so only the names of absent images can be put right.
pub fn undress_table(table: &mut Value) {
    each(table, "rows").flat_map(|row| each(row, "cells")).for_each(|cell| undress_message(Some(cell)));
}

pub fn undress_message(message: Option<&mut Value>) {
    if let Some(Value::String(message)) = message.filter(|message| text(message).contains(ABSENT)) {
        *message = message.replace(ABSENT, "");
    }
}

pub fn roles(spec: &Value) -> impl Iterator<Item = Role<'_>> {
    LISTS.into_iter().flat_map(move |list| {
        spec[list].as_array().into_iter().flatten().filter_map(move |container| {
            Some(Role { container, own_image: text(&original(container)?["fields"]["image"]).into(), list })
        })
    })
}

fn original(container: &Value) -> Option<Value> {
    let variable = container["env"].as_array()?.iter().find(|variable| variable["name"] == ORIGINAL)?;
    serde_json::from_str(text(&variable["value"])).ok().filter(|original: &Value| original["fields"].is_object())
}

/// Sets each of `fields`, or removes it if it is null, and gives what they were.
fn replace(object: &mut Value, fields: Value) -> Map<String, Value> {
    let (Some(object), Value::Object(fields)) = (object.as_object_mut(), fields) else { return Map::new() };
    let swap = |(name, value): (String, Value)| {
        let before = if value.is_null() { object.remove(&name) } else { object.insert(name.clone(), value) };
        (name, before.unwrap_or_default())
    };
    fields.into_iter().map(swap).collect()
}

fn merged(value: &Value, patch: Value) -> Value {
    let mut merged = value.clone();
    json_patch::merge(&mut merged, &patch);
    merged
}

fn each<'a>(object: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> {
    object.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

/// What is not a list is left for the API server to refuse.
fn extend(object: &mut Value, list: &str, items: impl IntoIterator<Item = Value>) {
    match &mut object[list] {
        Value::Array(present) => present.extend(items),
        absent @ Value::Null => *absent = items.into_iter().collect(),
        _ => {}
    }
    take(object, list, |_| false);
}

/// Takes items out of a list, and the list away if that empties it.
fn take(object: &mut Value, list: &str, picks: impl Fn(&Value) -> bool) -> Vec<Value> {
    let Some(items) = object.get_mut(list).and_then(Value::as_array_mut) else { return Vec::new() };
    let taken = items.extract_if(.., |item| picks(item)).collect();
    if items.is_empty() {
        replace(object, json!({list: null}));
    }
    taken
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dressed(spec: &Value) -> Value {
        let mut spec = spec.clone();
        let fit = |image: &str| image.starts_with("example.test/").then_some(Fit { runs_out_of_memory: true });
        dress(&mut spec, "busybox", true, fit);
        spec
    }

    #[test]
    fn undressing_gives_back_what_was_written() {
        let spec = json!({
            "securityContext": {"runAsNonRoot": true},
            "volumes": [{"name": "data", "emptyDir": {}}],
            "initContainers": [{"name": "first", "image": "example.test/tools:3", "command": ["/bin/helm", "up"]}],
            "containers": [
                {"name": "web", "image": "example.test/web:1", "env": [{"name": "PATH", "value": "/app"}],
                 "livenessProbe": {"httpGet": {"port": 80}}, "resources": {"limits": {"cpu": "1"}}},
                {"name": "other", "image": "other:1"},
            ],
        });
        let mut changed = dressed(&spec);
        let own: Vec<String> = roles(&changed).map(|role| role.own_image).collect();
        assert_eq!(own, ["example.test/tools:3", "example.test/web:1"]);
        assert_eq!(changed["initContainers"][0]["command"], json!(["helm"]));
        assert_eq!(changed["containers"][0]["image"], "busybox");
        assert_eq!(changed["containers"][1], spec["containers"][1]);

        undress(&mut changed, "busybox");
        assert_eq!(changed, spec);
    }

    #[test]
    fn malformed_specs_are_left_for_the_api_server() {
        for spec in [json!(3), json!({"containers": "x"}), json!({"containers": [1, {"image": 2}]})] {
            assert_eq!(dressed(&spec), spec);
        }
        let odd = json!({"volumes": 1, "containers": [{"image": "example.test/a", "env": 1, "securityContext": 1}]});
        assert_eq!(dressed(&odd)["containers"][0]["env"], 1);
    }
}
