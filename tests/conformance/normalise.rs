//! Replaces what a cluster allocates with placeholders such as `<uid-2>`. Doing it twice changes nothing more.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use crate::{
    allocated,
    answer::Answer,
    behaviour::{Behaviour, Tier},
    path::Path,
};

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<([a-z]+)-[0-9]+>").unwrap());

const RECURRING: [&str; 7] = [
    "BackOff",
    "ExternalProvisioning",
    "FailedCreate",
    "FailedMount",
    "ProvisioningFailed",
    "Unhealthy",
    "WaitForFirstConsumer",
];

/// Numbers the values of each class in the order in which they are met, so that equal stays equal.
struct Normaliser<'a> {
    /// The behaviour's own text. What it spells out was not allocated.
    written: &'a str,
    numbered: &'a [&'a str],
    seen: BTreeMap<String, Vec<String>>,
}

/// The answers as they are recorded.
pub fn normalise(behaviour: &Behaviour, mut answers: Vec<Answer>) -> Vec<Answer> {
    // Controllers write when they like, so versions and addresses repeat reliably only without them.
    let numbered: &[&str] = match behaviour.cluster {
        Tier::Bare => &["uid", "hash", "suffix", "rv", "ip", "port"],
        Tier::Controllers | Tier::Node => &["uid", "hash", "suffix"],
    };
    let written = Value::from(behaviour.source.clone()).to_string();
    let mut normaliser = Normaliser { written: &written, numbered, seen: BTreeMap::new() };
    for answer in &mut answers {
        normaliser.value(&mut answer.body);
        answer.warnings = answer.warnings.iter().map(|warning| normaliser.text(warning)).collect();
    }
    answers
}

/// Normalised answers as they are compared: without what the behaviour ignores, and numbered afresh.
pub fn comparable(behaviour: &Behaviour, mut answers: Vec<Answer>) -> Vec<Answer> {
    let sorter = Normaliser { written: "", numbered: &[], seen: BTreeMap::new() };
    for (step, answer) in behaviour.steps.iter().zip(&mut answers) {
        for path in &behaviour.ignore {
            path.remove(&mut answer.body);
        }
        for path in behaviour.unordered.iter().chain(&step.unordered) {
            path.edit(&mut answer.body, |list| sorter.sort(list));
        }
    }
    normalise(behaviour, answers)
}

impl Normaliser<'_> {
    fn value(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.message(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(_) => {
                self.by_shape(value);
                let Value::Object(fields) = value else { return };
                for (key, mut field) in std::mem::take(fields) {
                    self.field(&key, &mut field);
                    fields.insert(self.text(&key), field);
                }
            }
            _ => {}
        }
    }

    fn field(&mut self, key: &str, value: &mut Value) {
        match (key, &mut *value) {
            ("resourceVersion", Value::String(text)) if text.parse::<u64>().is_ok_and(|version| version > 0) => {
                *text = self.placeholder("rv", text);
            }
            ("continue", Value::String(text)) if !text.is_empty() => *text = "<continue>".into(),
            ("nodePort" | "healthCheckNodePort", Value::Number(port)) if !self.written.contains(&port.to_string()) => {
                *value = self.placeholder("port", &port.to_string()).into();
            }
            // The server orders these by the second in which they were written.
            ("managedFields", Value::Array(entries)) => {
                let by = ["operation", "manager", "subresource", "apiVersion"];
                entries.sort_by_cached_key(|entry| by.map(|key| entry[key].to_string()));
                self.value(value);
            }
            _ => self.value(value),
        }
    }

    /// What only the surrounding object shows to be allocated.
    fn by_shape(&self, object: &mut Value) {
        if let Some(columns) = object["columnDefinitions"].as_array().cloned() {
            // A row may end in an age that has no column.
            for index in (0..=columns.len()).filter(|index| columns.get(*index).is_none_or(holds_ages)) {
                Path::from(format!("rows.*.cells.{index}")).edit(object, mask_age);
            }
        } else if object["kind"] == "Table" {
            Path::from("rows.*.cells.*").edit(object, mask_age);
        }
        // How often a lasting state has been reported so far tells only how much time has passed.
        if RECURRING.iter().any(|reason| object["reason"] == *reason) && object["count"].is_number() {
            object["count"] = "<times>".into();
        }
        for list in ["items", "rows"] {
            if object[list].as_array().is_some_and(|items| items.iter().any(has_generated_name)) {
                self.sort(&mut object[list]);
            }
        }
        let Some(metadata) = object.get_mut("metadata").filter(|metadata| metadata.is_object()) else { return };
        // A list or a bookmark carries the version of the whole cluster, which other behaviours move.
        if metadata["name"].is_null() && metadata["resourceVersion"].as_str().is_some_and(|text| !text.is_empty()) {
            metadata["resourceVersion"] = "<rv>".into();
        }
        if let (Some(prefix), Some(name)) = (metadata["generateName"].as_str(), metadata["name"].as_str())
            && let Some((stem, _)) = name.split_at_checked(name.len().saturating_sub(5))
            && prefix.starts_with(stem)
            && !stem.ends_with('-')
            && !name.ends_with('>')
            && !self.written.contains(name)
        {
            metadata["name"] = format!("{stem}<suffix>").into();
        }
    }

    /// Orders a list by what is left of its items without the allocated parts.
    fn sort(&self, list: &mut Value) {
        let mut blind = Normaliser { written: self.written, numbered: &[], seen: BTreeMap::new() };
        let Value::Array(items) = list else { return };
        items.sort_by_cached_key(|item| {
            let mut item = item.clone();
            blind.value(&mut item);
            [&item["metadata"]["name"], &item["reason"], &item["message"], &item].map(Value::to_string)
        });
    }

    /// The refusal of a patch quotes the whole patched object, which is treated like any other.
    fn message(&mut self, text: &str) -> String {
        const LEAD: &str = "Invalid value: ";
        let quoted =
            text.split_once(LEAD).filter(|(_, rest)| rest.starts_with(r#""{\""#)).and_then(|(before, rest)| {
                let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                let object: Value = serde_json::from_str(&stream.next()?.ok()?).ok()?;
                Some((before, object, &rest[stream.byte_offset()..]))
            });
        let Some((before, mut object, after)) = quoted else { return self.text(text) };
        self.value(&mut object);
        format!("{}{LEAD}{}{}", self.text(before), Value::from(object.to_string()), self.text(after))
    }

    fn text(&mut self, text: &str) -> String {
        let text = NUMBERED.replace_all(text, |found: &Captures| self.placeholder(&found[1], &found[0]));
        allocated::replace(&text, |class, value| match class {
            // These are short enough to be in any behaviour by chance.
            "version" | "age" => self.placeholder(class, value),
            _ if self.written.contains(value) => value.to_owned(),
            _ => self.placeholder(class, value),
        })
    }

    fn placeholder(&mut self, class: &str, value: &str) -> String {
        if !self.numbered.contains(&class) {
            return format!("<{class}>");
        }
        let seen = self.seen.entry(class.to_owned()).or_default();
        let index = seen.iter().position(|other| other == value).unwrap_or_else(|| {
            seen.push(value.to_owned());
            seen.len() - 1
        });
        format!("<{class}-{}>", index + 1)
    }
}

fn has_generated_name(item: &Value) -> bool {
    static EVENT_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.(?:[0-9a-f]{16}|<digest>)$").unwrap());
    let metadata = &item.get("object").unwrap_or(item)["metadata"];
    metadata["generateName"].is_string()
        || metadata["labels"]["pod-template-hash"].is_string()
        || metadata["name"].as_str().is_some_and(|name| EVENT_NAME.is_match(name))
}

fn holds_ages(column: &Value) -> bool {
    column["type"] == "date"
        || ["Age", "Duration", "Last Seen", "First Seen"].iter().any(|name| column["name"] == *name)
}

fn mask_age(cell: &mut Value) {
    static AGE: LazyLock<Regex> = LazyLock::new(|| Regex::new("^(?:[0-9]+[smhdy])+$").unwrap());
    if cell.as_str().is_some_and(|text| AGE.is_match(text)) {
        *cell = "<age>".into();
    }
}
