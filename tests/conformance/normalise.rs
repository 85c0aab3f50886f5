//! Replaces what a cluster allocates with placeholders such as `<uid-2>`. Doing it twice changes nothing more.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use crate::{
    answer::Answer,
    behaviour::{Behaviour, Tier},
    path::Path,
};

/// What is allocated, as it looks inside any text. Where a pattern has a group, only the group is replaced.
const ALLOCATED: &[(&str, &str)] = &[
    ("pem", r"(?s)-----BEGIN [A-Z ]+-----.*-----END [A-Z ]+-----\n?|LS0tLS1CRUdJTi[A-Za-z0-9+/=]+"),
    ("token", r"eyJ[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+|ZXlKaGJHY2[A-Za-z0-9+/=]+"),
    ("uid", r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    ("microtime", r"2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9:]{8}\.[0-9]+Z"),
    ("time", r"2[0-9]{3}-[0-9]{2}-[0-9]{2}(?:T[0-9:]{8}Z| [0-9:.]{8,} \+0000 UTC)"),
    ("age", r"\(([0-9smh]+) ago\)"),
    ("digest", r"(?-u:\b)(?:[0-9A-F]{128}|[0-9a-f]{64}|[0-9a-f]{16})(?-u:\b)"),
    ("version", r"(?:esource ?[vV]ersion(?: in \w+)?(?:: | \(|.:.)|, current: )([1-9][0-9]*)"),
    ("version", r"resource version: [0-9a-z<>]+ \(([0-9]+)\)"),
    ("ip", r"(?-u:\b)(?:10|172|192)(?:\.[0-9]{1,3}){3}(?-u:\b)"),
    ("port", r":(3[0-2][0-9]{3})/[A-Z]"),
    ("hash", r"(?:^|[-=])([4-9bcdf]{7,10})(?-u:\b)"),
    ("suffix", r"[a-z0-9>]-([bcdfghjklmnpqrstvwxz24-9]{5})(?-u:\b)"),
];

static RULES: LazyLock<Vec<(&str, Regex)>> =
    LazyLock::new(|| ALLOCATED.iter().map(|(class, pattern)| (*class, Regex::new(pattern).unwrap())).collect());
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<([a-z]+)-[0-9]+>").unwrap());
/// Every rule needs one of these, and most texts have none.
const TELLTALES: &[char] = &['-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9'];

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
        for path in behaviour.ignore.iter().chain(&step.ignore) {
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
            Value::String(text) => *text = self.text(text),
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
            for (index, _) in columns.iter().enumerate().filter(|(_, column)| holds_ages(column)) {
                Path::from(format!("rows.*.cells.{index}")).edit(object, mask_age);
            }
        } else if object["kind"] == "Table" {
            Path::from("rows.*.cells.*").edit(object, mask_age);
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

    fn text(&mut self, text: &str) -> String {
        if !text.contains(TELLTALES) {
            return text.to_owned();
        }
        let mut text =
            NUMBERED.replace_all(text, |found: &Captures| self.placeholder(&found[1], &found[0])).into_owned();
        for (class, pattern) in RULES.iter() {
            if pattern.is_match(&text) {
                text = pattern.replace_all(&text, |found: &Captures| self.replacement(class, found)).into_owned();
            }
        }
        text
    }

    fn replacement(&mut self, class: &str, found: &Captures) -> String {
        let whole = found.get_match();
        let part = found.get(1).unwrap_or(whole);
        if class != "version" && class != "age" && self.written.contains(part.as_str()) {
            return whole.as_str().to_owned();
        }
        let mut replaced = whole.as_str().to_owned();
        let range = part.start() - whole.start()..part.end() - whole.start();
        replaced.replace_range(range, &self.placeholder(class, part.as_str()));
        replaced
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
