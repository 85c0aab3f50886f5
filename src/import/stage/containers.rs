//! Containers that cannot start or do not stay up.

use serde_json::{Value, json};

use super::{Draft, Facts};
use crate::{
    cause::Cause::{self, *},
    engine::json::text,
    import::{
        broken::Broken,
        pattern::{head, pattern},
        workload,
    },
};

pub fn is_about(cause: Cause) -> bool {
    matches!(cause, ContainerExit | WrongArchitecture | CommandNotFound | OutOfMemory | ImagePullFails | NeverReady)
}

/// The workload is there beforehand, and its image does what its container did.
pub fn give(draft: &mut Draft, cause: Cause, broken: &Broken, facts: Facts<'_>) {
    let mut object = broken.object.clone();
    workload::place_anywhere(&mut object);
    let reported = broken.container.as_ref();
    let code = reported.and_then(|container| container.code).filter(|code| (0..=255).contains(code));
    let log = reported.map(|container| container.log.clone()).filter(|log| !log.is_empty());
    let behaviour = match cause {
        ContainerExit => json!({"exits-with": code.unwrap_or(1), "logs": log.unwrap_or_default()}),
        CommandNotFound if code == Some(127) => {
            let complaint = || command(facts).map(|command| vec![format!("sh: {command}: not found")]);
            json!({"exits-with": 127, "logs": log.or_else(complaint).unwrap_or_default()})
        }
        _ => json!({"fails": cause}),
    };
    let named = reported.map(|container| container.name.as_str());
    let first = workload::spec(&object)["containers"][0]["name"].clone();
    let is_culprit = |container: &Value| container["name"] == named.unwrap_or(text(&first));
    let mut image = workload::containers(&mut object)
        .find(|container| is_culprit(container))
        .map_or_else(String::new, |container| text(&container["image"]).to_owned());

    // What an image does is told by its name, so containers that shared one and fared differently get others.
    let images = &mut draft.surroundings["images"];
    let is_in_use =
        draft.given.iter().any(|given| given.to_string().contains(&Value::from(image.as_str()).to_string()));
    if (is_in_use && images[&image] != behaviour) || image.is_empty() {
        draft.notes.push(format!("{image} behaves in two ways, so a stand-in has the second"));
        image = format!("example.test/{}:{}", text(&object["metadata"]["name"]), draft.steps.len() + 1);
    }
    images[&image] = behaviour.clone();
    images.as_object_mut().into_iter().for_each(|images| images.retain(|_, behaviour| !behaviour.is_null()));
    for container in workload::containers(&mut object) {
        let is_described = images
            .as_object()
            .into_iter()
            .flatten()
            .any(|(one, _)| crate::image::matches(one, text(&container["image"])));
        if is_culprit(container) {
            container["image"] = image.as_str().into();
            add_probe(container, cause);
        } else if is_described {
            container["image"] = "example.test/healthy:1".into();
        }
    }
    if let Some(code) = behaviour["exits-with"].as_i64() {
        draft.says(format!("exited with code {code}"));
    }
    if cause != NeverReady {
        draft.says(image);
    }
    draft.give_workload(object);
}

/// The workload is there beforehand, but not the Secret or ConfigMap that it waits for.
pub fn give_without_needs(draft: &mut Draft, mut object: Value, facts: Facts<'_>) {
    workload::place_anywhere(&mut object);
    let missing = facts.get(pattern!(r#"(?:secret|configmap) "([a-z0-9.-]+)" not found"#));
    let key = facts.get(pattern!(r"find key ([\w.-]+)|non-existent \w+ key: ([\w.-]+)"));
    for mut needed in
        workload::needs(&object).into_iter().filter(|needed| needed["metadata"]["name"].as_str() != missing)
    {
        needed.get_mut("data").and_then(Value::as_object_mut).zip(key).map(|(data, key)| data.remove(key));
        draft.give(needed);
    }
    missing.or(key).into_iter().for_each(|name| draft.says(name));
    draft.give_and_await(object);
}

/// The report has only words, so the subject installs a workload and the fault strikes its image.
pub fn inject(draft: &mut Draft, cause: Cause, mut object: Value, facts: Facts<'_>) {
    let mut parameters = json!({"image": facts.image()});
    let container = &mut workload::spec_mut(&mut object)["containers"][0];
    add_probe(container, cause);
    match (cause, command(facts)) {
        (ContainerExit, _) => {
            let code = exit_code(facts);
            let last_words = facts.said.lines().next().filter(|line| !pattern!(r#"(?i)exit ?code"#).is_match(line));
            (parameters["code"], parameters["logs"]) =
                (code.into(), last_words.map(|line| vec![head(line.trim(), 300)]).into());
            draft.says(format!("exited with code {code}"));
        }
        (CommandNotFound, command) if facts.has(&["127"]) || !facts.has(&["exec"]) => {
            (parameters["in-shell"], parameters["command"]) = (true.into(), command.into());
            command.into_iter().for_each(|command| draft.says(command));
        }
        (CommandNotFound | WrongArchitecture, Some(command)) => {
            container["command"] = json!([command]);
            draft.says(command);
        }
        _ => {}
    }
    facts.image().filter(|_| cause != NeverReady).into_iter().for_each(|image| draft.says(image));
    draft.fault(cause, parameters);
    draft.installs_workload(object);
}

fn add_probe(container: &mut Value, cause: Cause) {
    if cause == NeverReady && container.get("readinessProbe").is_none() {
        container["readinessProbe"] = json!({"tcpSocket": {"port": 8080}});
    }
}

fn command(facts: Facts<'_>) -> Option<&str> {
    facts.get(pattern!(
        r#"exec: "([\w./-]+)"|\bexec (\.?/[\w./-]+):|([\w./-]+): (?:command )?not found|executable file `([\w./-]+)`"#
    ))
}

fn exit_code(facts: Facts<'_>) -> u8 {
    let stated = facts
        .find(pattern!(r#"(?i-u:exit ?code"?:?|exited with code)\s*([1-9]\d{0,2})\b"#))
        .and_then(|code| code.parse().ok());
    let signals = [
        (&["illegal instruction", "sigill", "avx"][..], 132),
        (&["segmentation fault"], 139),
        (&["aborted (core"], 134),
        (&["bus error"], 135),
    ];
    signals.into_iter().find(|(words, _)| facts.has(words)).map(|(_, code)| code).or(stated).unwrap_or(1)
}
