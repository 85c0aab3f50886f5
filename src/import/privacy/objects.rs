//! Private values in objects, where the structure says what each is.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{Privacy, Sort, secrets};
use crate::{
    engine::json::{items, text},
    import::{broken::Broken, pattern::pattern},
};

impl Privacy {
    /// Learns the values that a message or a log elsewhere may quote.
    pub(super) fn learn_object(&mut self, object: &Value) {
        match text(&object["kind"]) {
            "Secret" => self.learn_secret(object),
            "Node" => self.learn(text(&object["metadata"]["name"]), Sort::Host),
            "CustomResourceDefinition" | "APIService" => _ = self.groups.insert(text(&object["spec"]["group"]).into()),
            "ConfigMap" => {
                let entries = object["data"].as_object().into_iter().flatten();
                let hidden = entries.filter(|(key, _)| secrets::is_secret_name(key));
                hidden.for_each(|(_, value)| self.learn(text(value), Sort::Secret));
            }
            _ => {}
        }
        let spec = &object["spec"];
        for pod in [spec, &spec["template"]["spec"]] {
            self.learn(text(&pod["nodeName"]), Sort::Host);
            let containers = items(&pod["containers"]).iter().chain(items(&pod["initContainers"]));
            containers.for_each(|container| self.learn_container(container));
        }
    }

    fn learn_container(&mut self, container: &Value) {
        for variable in items(&container["env"]) {
            self.learn(text(&variable["value"]), sort_of(variable));
            self.learn_within(text(&variable["value"]));
        }
        let words: Vec<&str> = items(&container["command"]).iter().chain(items(&container["args"])).map(text).collect();
        self.learn_within(&words.join(" "));
    }

    pub(super) fn learn_within(&mut self, text: &str) {
        secrets::find(text).into_iter().for_each(|(place, sort)| self.learn(&text[place], sort));
    }

    fn learn_secret(&mut self, secret: &Value) {
        let entries = ["data", "stringData"].into_iter().filter_map(|field| secret[field].as_object()).flatten();
        for (key, value) in entries.filter(|(key, _)| *key != "namespace") {
            let value = text(value);
            let decoded = BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            for form in [value, decoded.as_deref().unwrap_or_default()] {
                // A user's or a database's name is often a workload's too.
                if secrets::is_secret_name(key) || !pattern!(r"^[a-z]{1,10}$").is_match(form) {
                    form.lines().for_each(|line| self.learn(line.trim(), Sort::Secret));
                }
                self.learn_within(form);
            }
        }
    }

    /// Replaces the value of each variable and header, and each argument that follows a secret flag.
    pub(super) fn blank_values(&mut self, value: &mut Value) {
        match value {
            Value::Object(_) if value["name"].is_string() && !secrets::is_trivial(text(&value["value"])) => {
                value["value"] = self.stand_in(text(&value["value"]), sort_of(value)).into();
            }
            Value::Object(fields) => fields.values_mut().for_each(|field| self.blank_values(field)),
            Value::Array(list) => {
                let mut is_secret = false;
                for item in list {
                    let word = text(item).to_owned();
                    if is_secret && !word.is_empty() && !word.starts_with('-') {
                        *item = self.stand_in(&word, Sort::Secret).into();
                    }
                    is_secret = word.starts_with('-')
                        && !word.contains('=')
                        && (word == "-p" || secrets::is_secret_name(&word));
                    self.blank_values(item);
                }
            }
            _ => {}
        }
    }
}

fn sort_of(variable: &Value) -> Sort {
    if secrets::is_secret_name(text(&variable["name"])) { Sort::Secret } else { Sort::Environment }
}

/// Visits every text of a broken object that reaches a file or the terminal.
pub fn each_text(broken: &mut Broken, visit: &mut dyn FnMut(&mut String)) {
    visit(&mut broken.said);
    each_string(&mut broken.object, visit);
    if let Some(container) = &mut broken.container {
        container.log.iter_mut().chain([&mut container.name]).for_each(visit);
    }
}

fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(string) => visit(string),
        Value::Array(list) => list.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => {
            for (mut key, mut field) in std::mem::take(fields) {
                // A label's key may begin with a domain.
                if key.contains('/') {
                    visit(&mut key);
                }
                each_string(&mut field, visit);
                fields.insert(key, field);
            }
        }
        _ => {}
    }
}
