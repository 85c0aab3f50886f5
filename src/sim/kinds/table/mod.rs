//! The columns and cells that `kubectl get` prints for each built-in kind.

mod cluster;
mod network;
mod workloads;

use jiff::{SignedDuration, Timestamp};

use super::defaults::TEMPLATE_GENERATION;
use crate::sim::{
    data,
    json::{Json, json},
    resource::{DAEMON_SETS, Resource},
    selector::LabelSelector,
};

const NONE: &str = "<none>";
const UNSET: &str = "<unset>";
const UNKNOWN: &str = "<unknown>";

/// A Table's `columnDefinitions`.
pub fn columns(resource: &Resource) -> Json {
    data::row(data::COLUMNS, &resource.to_string()).unwrap_or_default()
}

/// An object's `cells` in a Table.
pub fn cells(resource: &Resource, object: &Json, now: Timestamp) -> Json {
    let created = &object["metadata"]["creationTimestamp"];
    let row = Row {
        object,
        spec: &object["spec"],
        status: &object["status"],
        name: object.name(),
        age: &age(created, now),
        now,
    };
    let plural = resource.plural.as_str();
    let cells =
        workloads::cells(plural, row).or_else(|| network::cells(plural, row)).or_else(|| cluster::cells(plural, row));
    cells.unwrap_or_else(|| json!([row.name, created]))
}

/// An object as a Table's row sees it, without the annotation that stands for an internal field.
pub fn as_tabled(resource: &Resource, mut object: Json) -> Json {
    if resource == DAEMON_SETS {
        let annotations = object.at("metadata").at("annotations").map_mut();
        annotations.remove(TEMPLATE_GENERATION);
        if annotations.is_empty() {
            object.at("metadata").remove("annotations");
        }
    }
    object
}

/// An object, with what most rows show of it.
#[derive(Clone, Copy)]
struct Row<'a> {
    object: &'a Json,
    spec: &'a Json,
    status: &'a Json,
    name: &'a str,
    age: &'a str,
    now: Timestamp,
}

/// How long ago a time in an object was, as an AGE column says it.
pub fn age(time: &Json, now: Timestamp) -> String {
    time.as_time().map_or_else(|| UNKNOWN.into(), |time| rough(now.duration_since(time)))
}

/// A duration to two or three figures.
fn rough(duration: SignedDuration) -> String {
    const MINUTE: (i64, char) = (60, 'm');
    const HOUR: (i64, char) = (3600, 'h');
    const DAY: (i64, char) = (24 * HOUR.0, 'd');
    const YEAR: (i64, char) = (365 * DAY.0, 'y');
    let seconds = duration.as_secs();
    let ((large, letter), small) = match seconds {
        ..-1 => return "<invalid>".into(),
        -1..120 => return format!("{}s", seconds.max(0)),
        _ if seconds < 10 * MINUTE.0 => (MINUTE, Some((1, 's'))),
        _ if seconds < 3 * HOUR.0 => (MINUTE, None),
        _ if seconds < 8 * HOUR.0 => (HOUR, Some(MINUTE)),
        _ if seconds < 2 * DAY.0 => (HOUR, None),
        _ if seconds < 8 * DAY.0 => (DAY, Some(HOUR)),
        _ if seconds < 2 * YEAR.0 => (DAY, None),
        _ if seconds < 8 * YEAR.0 => (YEAR, Some(DAY)),
        _ => (YEAR, None),
    };
    let rest = small.filter(|(small, _)| seconds % large >= *small);
    let rest = rest.map(|(small, letter)| format!("{}{letter}", seconds % large / small));
    format!("{}{letter}{}", seconds / large, rest.unwrap_or_default())
}

fn or(text: impl AsRef<str>, otherwise: &str) -> String {
    Some(text.as_ref()).filter(|text| !text.is_empty()).unwrap_or(otherwise).into()
}

/// A number or a string as plain text.
fn plain(value: &Json, otherwise: &str) -> String {
    match value {
        Json::Null => otherwise.into(),
        Json::Str(text) => text.to_string(),
        _ => value.to_string(),
    }
}

fn joined(parts: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    parts.into_iter().map(|part| part.as_ref().to_owned()).collect::<Vec<_>>().join(separator)
}

/// The strings of a list, with commas between.
fn listed(list: &Json) -> String {
    joined(list.items().iter().map(Json::str), ",")
}

/// One member of each item of a list, with commas between.
fn column(list: &Json, member: &str) -> String {
    joined(list.items().iter().map(|item| item[member].str()), ",")
}

/// The first three, and how many more there are.
fn some_of(parts: &[String]) -> String {
    let shown = joined(parts.iter().take(3), ",");
    if parts.len() > 3 { format!("{shown} + {} more...", parts.len() - 3) } else { shown }
}

fn labels(labels: &Json) -> String {
    or(LabelSelector::from_labels(labels).to_string(), NONE)
}

fn selector(selector: &Json) -> String {
    or(LabelSelector::from_object(selector).to_string(), NONE)
}
