//! JSON as CEL sees it.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use kube_cel::cel::{
    Value,
    objects::{Key, Map, Opaque, OptionalValue},
};

use super::library::call_library;
use crate::sim::json::Json;

/// A type as a value, which `type(x) == int` compares.
#[derive(Debug, PartialEq, Eq)]
pub struct TypeName(pub String);

impl Opaque for TypeName {
    fn runtime_type_name(&self) -> &str {
        "type"
    }
}

pub fn to_value(json: &Json) -> Value {
    convert(json, &Json::Null, &mut Vec::new())
}

/// Converts a value that `schema` describes.
/// Sets and map lists, which are equal in any order, are also added to `unordered`.
pub fn convert(json: &Json, schema: &Json, unordered: &mut Vec<Arc<Vec<Value>>>) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(*value),
        Json::Int(value) if schema["type"] == "number" => Value::Float(*value as f64),
        Json::Int(value) => Value::Int(*value),
        Json::Float(value) => Value::Float(value.0),
        Json::Str(text) => formatted(text, schema["format"].str()).unwrap_or_else(|| text.as_str().into()),
        Json::Array(items) => {
            let list = Arc::new(Vec::from_iter(items.iter().map(|item| convert(item, &schema["items"], unordered))));
            unordered.extend(matches!(schema["x-kubernetes-list-type"].str(), "map" | "set").then(|| list.clone()));
            Value::List(list)
        }
        Json::Object(members) => {
            let (properties, others) = (&schema["properties"], &schema["additionalProperties"]);
            let present = members.iter().filter(|(_, value)| !value.is_null() || !others.is_null());
            map(present
                .map(|(name, value)| (key(name), convert(value, properties.get(name).unwrap_or(others), unordered))))
        }
    }
}

fn formatted(text: &str, format: &str) -> Option<Value> {
    match format {
        "byte" => STANDARD.decode(text).ok().map(Value::from),
        "duration" => call_library("duration", None, vec![text.into()]).ok(),
        "date-time" => call_library("timestamp", None, vec![text.into()]).ok(),
        "date" => call_library("timestamp", None, vec![format!("{text}T00:00:00Z").into()]).ok(),
        _ => None,
    }
}

pub fn optional(value: Option<Value>) -> Value {
    Value::Opaque(Arc::new(value.map_or_else(OptionalValue::none, OptionalValue::of)))
}

/// What an optional holds; none if `value` is not an optional.
pub fn as_optional(value: &Value) -> Option<Option<&Value>> {
    if let Value::Opaque(opaque) = value { opaque.downcast_ref().map(OptionalValue::value) } else { None }
}

pub fn key(name: &str) -> Key {
    Key::String(Arc::new(name.into()))
}

pub fn map(entries: impl IntoIterator<Item = (Key, Value)>) -> Value {
    Value::Map(Map { map: Arc::new(entries.into_iter().collect()) })
}

pub fn type_name(value: &Value) -> &str {
    match value {
        Value::List(_) => "list",
        Value::Map(_) => "map",
        Value::Int(_) => "int",
        Value::UInt(_) => "uint",
        Value::Float(_) => "double",
        Value::String(_) => "string",
        Value::Bytes(_) => "bytes",
        Value::Bool(_) => "bool",
        Value::Duration(_) => "google.protobuf.Duration",
        Value::Timestamp(_) => "google.protobuf.Timestamp",
        Value::Opaque(opaque) => opaque.runtime_type_name(),
        Value::Null | Value::Function(..) => "null_type",
    }
}

pub fn names_a_type(name: &str) -> bool {
    matches!(name, "list" | "map" | "int" | "uint" | "double" | "string" | "bytes" | "bool" | "null_type" | "type")
}
