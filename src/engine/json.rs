//! Lenient reading of JSON: what is absent is empty or zero, as it is to Kubernetes.

use serde_json::Value;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn number(value: &Value) -> i64 {
    value.as_i64().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value and everything inside it.
pub fn descendants(value: &Value) -> impl Iterator<Item = &Value> {
    let mut unvisited = vec![value];
    std::iter::from_fn(move || {
        let value = unvisited.pop()?;
        unvisited.extend(items(value).iter().chain(value.as_object().into_iter().flat_map(|map| map.values())));
        Some(value)
    })
}

/// Changes every string inside a value. Keys stay as they are.
pub fn edit_strings(value: &mut Value, edit: &impl Fn(&mut String)) {
    match value {
        Value::String(string) => edit(string),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_strings(item, edit)),
        Value::Object(map) => map.values_mut().for_each(|item| edit_strings(item, edit)),
        _ => {}
    }
}
