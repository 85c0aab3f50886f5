//! The objects and pods' logs in `kubectl get -o yaml|json`, `kubectl cluster-info dump` and support bundles.

use std::collections::BTreeMap;

use serde_json::Value;

use super::plain;
use crate::{
    engine::json::text,
    import::pattern::{head, pattern},
    yaml,
};

/// How much of the end of a container's log is kept, in lines and in bytes of each.
const LOG_TAIL: (usize, usize) = (10, 400);

/// A support bundle names the kind only in the path, and older ones leave it off the items.
const KINDS_BY_PATH: [(&str, &str, &str); 12] = [
    ("pods", "v1", "Pod"),
    ("events", "v1", "Event"),
    ("nodes", "v1", "Node"),
    ("namespaces", "v1", "Namespace"),
    ("services", "v1", "Service"),
    ("endpoints", "v1", "Endpoints"),
    ("pvcs", "v1", "PersistentVolumeClaim"),
    ("deployments", "apps/v1", "Deployment"),
    ("replicasets", "apps/v1", "ReplicaSet"),
    ("statefulsets", "apps/v1", "StatefulSet"),
    ("daemonsets", "apps/v1", "DaemonSet"),
    ("jobs", "batch/v1", "Job"),
];

#[derive(Default)]
pub struct Dump {
    /// Each has a `kind` and a name.
    pub objects: Vec<Value>,
    /// The last lines, by namespace, pod and container.
    pub logs: BTreeMap<[String; 3], Vec<String>>,
    /// Whether a Service that it lacks is known not to exist.
    pub has_every_service: bool,
}

impl Dump {
    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.objects.iter().filter(move |object| object["kind"] == kind)
    }

    pub fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&Value> {
        self.objects.iter().find(|object| {
            let metadata = &object["metadata"];
            object["kind"] == kind && metadata["name"] == name && text(&metadata["namespace"]) == namespace
        })
    }

    /// Keeps a support bundle's log of one container, and says whether the file was one.
    pub fn take_log_file(&mut self, path: &str, log: &str) -> bool {
        let layout = pattern!(r"cluster-resources/pods/logs/([^/]+)/([^/]+)/([^/]+?)(?:-previous)?\.log$");
        let found = layout.captures(path).map(|found| found.extract::<3>().1);
        found.map(|container| self.add_log(container, log)).is_some()
    }

    /// The first log that has a line stays: a bundle lists the container that ended before the one that replaced it.
    pub fn add_log(&mut self, container: [&str; 3], log: &str) {
        let tail = log.lines().rev().filter(|line| !line.trim().is_empty()).take(LOG_TAIL.0);
        let plain = |line| plain::unescape(&plain::undecorate(head(line, LOG_TAIL.1))).trim_end().to_owned();
        let mut tail: Vec<String> = tail.map(plain).collect();
        tail.reverse();
        if !tail.is_empty() {
            self.logs.entry(container.map(String::from)).or_insert(tail);
        }
    }

    /// Keeps what it can read of a text, and gives back the rest. A fragment of an object stays text.
    pub fn take_from(&mut self, whole: &str, path: Option<&str>) -> String {
        let start = pattern!(concat!(
            r#"(?m)^(?:[ \t]*(?:- )?(?:apiVersion|kind): [\w./"'-]+ *$|==== START logs for container .*"#,
            r#"|[ \t]*(?:\[\s*)?\{\s*"(?:apiVersion|kind|metadata|items|spec|status)")"#,
        ));
        let kind = path.and_then(kind_by_path);
        let (mut rest, mut kept_to, mut from) = (String::new(), 0, 0);
        while let Some(found) = start.find_at(whole, from) {
            let block = &whole[found.start()..];
            let (length, is_taken) = match found.as_str().trim_start().as_bytes()[0] {
                b'=' => self.take_log(block),
                b'{' | b'[' => self.take_json(block, kind),
                _ => self.take_yaml(block, kind),
            };
            from = whole.ceil_char_boundary((found.start() + length).max(found.end()));
            if is_taken {
                rest.push_str(&whole[kept_to..found.start()]);
                kept_to = from;
            }
        }
        rest + &whole[kept_to..]
    }

    fn take_log(&mut self, block: &str) -> (usize, bool) {
        let (header, body) = block.split_once('\n').unwrap_or((block, ""));
        let Some(found) = pattern!(r"container (\S+) of pod ([^/\s]+)/(\S+)").captures(header) else {
            return (0, false);
        };
        let end = pattern!(r"(?m)==== END logs for container .*").find(body);
        self.add_log([&found[2], &found[3], &found[1]], &body[..end.map_or(body.len(), |end| end.start())]);
        (block.len() - body.len() + end.map_or(body.len(), |end| end.end()), true)
    }

    fn take_json(&mut self, block: &str, kind: Option<(&str, &str)>) -> (usize, bool) {
        let mut values = serde_json::Deserializer::from_str(block).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => (values.byte_offset(), self.add(value, kind)),
            // What has been read is not read again, or the time would grow with the square of the size.
            Some(Err(error)) => (block.split_inclusive('\n').take(error.line() - 1).map(str::len).sum(), false),
            None => (0, false),
        }
    }

    fn take_yaml(&mut self, block: &str, kind: Option<(&str, &str)>) -> (usize, bool) {
        let indent = block.len() - block.trim_start_matches([' ', '\t']).len();
        let key = pattern!(r"^(?:[a-z]\w*:(?: |$)|- |#)");
        let belongs = |(index, line): &(usize, &str)| {
            let content = line.trim_start();
            let depth = line.len() - content.len();
            let is_key = key.is_match(content.trim_end()) && !content.starts_with("error:");
            let starts_another = *index > 1 && content.starts_with("apiVersion:");
            content.is_empty() || depth > indent || (depth == indent && is_key && !starts_another)
        };
        let length = block.split_inclusive('\n').enumerate().take_while(belongs).map(|(_, line)| line.len()).sum();
        let documents = yaml::documents(&block[..length]).unwrap_or_default();
        (length, documents.into_iter().next().is_some_and(|document| self.add(document.value, kind)))
    }

    /// Keeps an object, or those of a list, and says whether that is what the value was.
    pub fn add(&mut self, mut value: Value, kind: Option<(&str, &str)>) -> bool {
        if let Value::Array(items) = value {
            return items
                .into_iter()
                .filter(|item| !item.is_array())
                .map(|item| self.add(item, kind))
                .filter(|kept| *kept)
                .count()
                > 0;
        }
        if let Some(items) = value.get_mut("items").map(Value::take) {
            let own = text(&value["kind"]).strip_suffix("List").filter(|kind| !kind.is_empty());
            let kind = own.map(|kind| (text(&value["apiVersion"]), kind)).or(kind);
            return items.is_null() || items.as_array().is_some_and(Vec::is_empty) || self.add(items, kind);
        }
        if text(&value["metadata"]["name"]).is_empty() {
            return false;
        }
        if let Some((api_version, kind)) = kind.filter(|_| !value["kind"].is_string()) {
            (value["apiVersion"], value["kind"]) = (api_version.into(), kind.into());
        }
        let is_object = value["kind"].is_string();
        self.objects.extend(is_object.then_some(value));
        is_object
    }
}

fn kind_by_path(path: &str) -> Option<(&'static str, &'static str)> {
    let of = |part: &str| KINDS_BY_PATH.iter().find(|(plural, ..)| Some(*plural) == part.split('.').next());
    let mut parts = path.rsplit('/').take(2).collect::<Vec<_>>();
    // In a bundle the folder names the kind and the file the namespace; in a cluster dump it is the other way round.
    if path.contains("cluster-resources/") {
        parts.reverse();
    }
    parts.into_iter().find_map(of).map(|&(_, api_version, kind)| (api_version, kind))
}
