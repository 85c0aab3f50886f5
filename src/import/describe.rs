//! Pods from what `kubectl describe` prints. It goes by the field names alone, so the line breaks may be gone.

use serde_json::{Value, json};

use super::pattern::{capture, head, pattern};

/// A field, and the text up to the next.
struct Field<'a> {
    name: &'a str,
    value: &'a str,
}

/// The pods that a text describes, as far as their trouble goes. A fragment gives a pod with fewer fields.
pub fn pods(text: &str) -> Vec<Value> {
    let start = pattern!(r"\bName:\s+\S+\s+Namespace:\s");
    let mut starts: Vec<usize> = start.find_iter(text).map(|found| found.start()).collect();
    starts.insert(0, 0);
    starts.push(text.len());
    starts.windows(2).filter_map(|ends| pod(&fields(&text[ends[0]..ends[1]]))).collect()
}

fn fields(text: &str) -> Vec<Field<'_>> {
    let name = pattern!(concat!(
        r"\b(Name|Namespace|Priority|Priority Class Name|Service Account|Node|Start Time|Labels|Annotations|Status",
        r"|IPs?",
        r"|Controlled By|Init Containers|Containers|Container ID|Image ID|Image|Host Ports?|Ports?|SeccompProfile",
        r"|Command",
        r"|Args|Last State|State|Reason|Message|Exit Code|Started|Finished|Ready|Restart Count|Limits|Requests",
        r"|Liveness",
        r"|Readiness|Startup|Environment Variables from|Environment|Mounts|Conditions|Volumes|QoS Class|Events):",
    ));
    let found: Vec<_> = name.find_iter(text).collect();
    let field = |(index, name): (usize, &regex::Match<'_>)| Field {
        name: &text[name.start()..name.end() - 1],
        value: &text[name.end()..found.get(index + 1).map_or(text.len(), regex::Match::start)],
    };
    found.iter().enumerate().map(field).collect()
}

fn pod(fields: &[Field<'_>]) -> Option<Value> {
    let first = |name: &str| fields.iter().find(|field| field.name == name).map_or("", |field| word(field.value));
    let or =
        |name: &str, otherwise: &'static str| Some(first(name)).filter(|word| !word.is_empty()).unwrap_or(otherwise);
    let has_header = fields.first().is_some_and(|field| field.name == "Name") && !first("Namespace").is_empty();
    let name = if has_header { first("Name") } else { "reported" };
    let mut pod = json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": or("Namespace", "default")},
        "spec": {"containers": [], "initContainers": []},
        "status": {"phase": first("Status"), "containerStatuses": [], "initContainerStatuses": []},
    });
    if let Some((kind, owner)) = first("Controlled By").split_once('/') {
        pod["metadata"]["ownerReferences"] = json!([{"kind": kind, "name": owner}]);
    }
    let begins = |index: &usize| match fields[*index].name {
        "Container ID" => true,
        "Image" => *index == 0 || fields[index - 1].name != "Container ID",
        _ => false,
    };
    let end = fields.iter().position(|field| matches!(field.name, "Volumes" | "Events")).unwrap_or(fields.len());
    let mut starts: Vec<usize> = (0..end).filter(begins).collect();
    starts.push(end);
    for ends in starts.windows(2) {
        let before = &fields[..ends[0]];
        let section = before.iter().rfind(|field| field.name.ends_with("Containers"));
        let [specs, statuses] = match section.is_some_and(|section| section.name == "Init Containers") {
            true => ["initContainers", "initContainerStatuses"],
            false => ["containers", "containerStatuses"],
        };
        // A container's name is the last word before its first field.
        let name = before.last().and_then(|field| capture(pattern!(r"([a-z0-9-]+):\s*$"), field.value));
        let Some((spec, status)) = container(name.unwrap_or("main"), &fields[ends[0]..ends[1]]) else { continue };
        pod["spec"][specs].as_array_mut()?.push(spec);
        pod["status"][statuses].as_array_mut()?.push(status);
    }
    let has_restarted = fields.iter().any(|field| field.name == "Restart Count" && word(field.value) != "0");
    let is_a_job = first("Controlled By").starts_with("Job/");
    pod["spec"]["restartPolicy"] = json!(match (is_a_job, has_restarted) {
        (true, true) => "OnFailure",
        (true, false) => "Never",
        (false, _) if first("Status") == "Failed" || first("Status") == "Succeeded" => "Never",
        (false, _) => "Always",
    });
    (starts.len() > 1).then_some(pod)
}

/// A container's spec and status. A workload's template has no state, and gives none.
fn container(name: &str, fields: &[Field<'_>]) -> Option<(Value, Value)> {
    let (mut spec, mut status) = (json!({"name": name}), json!({"name": name}));
    let mut state: Option<(&str, String)> = None;
    for Field { name, value } in fields {
        let mut detail = |key: &str, value: Value| {
            if let Some((which, phase)) = &state {
                status[*which][phase][key] = value;
            }
        };
        match *name {
            "Reason" => detail("reason", word(value).into()),
            "Message" => detail("message", head(value.trim(), 1000).into()),
            "Exit Code" => detail("exitCode", word(value).parse::<i64>().ok().into()),
            "Image" => spec["image"] = word(value).into(),
            "Command" => spec["command"] = words(value).into(),
            "Args" => spec["args"] = words(value).into(),
            "Limits" => {
                let memory = capture(pattern!(r"memory:\s+(\d+[KMG]i?)\b"), value);
                memory.into_iter().for_each(|memory| spec["resources"] = json!({"limits": {"memory": memory}}));
            }
            "Ready" => status["ready"] = (word(value) == "True").into(),
            "State" | "Last State" => {
                let (which, phase) = (if *name == "State" { "state" } else { "lastState" }, word(value).to_lowercase());
                status[which] = json!({phase.as_str(): {}});
                state = Some((which, phase));
            }
            "Mounts" | "Conditions" => break,
            _ => {}
        }
    }
    (state.is_some() && spec["image"].as_str().is_some_and(|image| !image.is_empty())).then_some((spec, status))
}

fn word(value: &str) -> &str {
    value.split_whitespace().next().unwrap_or_default()
}

/// Each line is one argument. With the lines gone each word is, but for a shell's script.
fn words(value: &str) -> Vec<String> {
    let value = head(value.trim(), 4096);
    let parts: Vec<&str> = match value.contains('\n') {
        true => value.lines().map(str::trim).filter(|line| !line.is_empty()).collect(),
        false => value.split_whitespace().collect(),
    };
    let is_shell = parts.first().is_some_and(|program| program.ends_with("sh") || program.starts_with('-'));
    let script = parts.iter().position(|part| is_shell && pattern!(r"^-[a-z]*c$").is_match(part));
    let (plain, script) = parts.split_at(script.map_or(parts.len(), |flag| flag + 1));
    let script = (!script.is_empty()).then(|| script.join(if value.contains('\n') { "\n" } else { " " }));
    plain.iter().map(|part| part.to_string()).chain(script).collect()
}
