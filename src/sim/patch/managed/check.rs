//! Whether an applied configuration fits its schema.

use std::collections::BTreeSet;

use super::{set::describe, walk::element};
use crate::sim::{
    field_error::shown,
    json::Json,
    schema::{List, Scalar, Schema, Shape},
};

pub fn check(schema: &Schema, value: &Json) -> Result<(), String> {
    match &problems(schema, value)[..] {
        [] => Ok(()),
        [problem] => Err(problem.clone()),
        problems => Err(format!("errors:\n  {}", problems.join("\n  "))),
    }
}

/// Each begins with its path from `value`.
fn problems(schema: &Schema, value: &Json) -> Vec<String> {
    let expected = |what: &str| vec![format!(": expected {what}")];
    match (&schema.shape, value) {
        (_, Json::Null) | (Shape::Any, _) => Vec::new(),
        (Shape::Scalar(scalar), _) => mismatch(*scalar, value).map(|what| expected(&what)).unwrap_or_default(),
        (Shape::List(list), Json::Array(items)) => item_problems(list, items),
        (Shape::List(_), _) => expected(&format!("list, got &{{{}}}", value.go_text())),
        (Shape::Object(object), Json::Object(map)) => {
            let mut found = Vec::new();
            for (name, member) in map.iter() {
                let Some(schema) = object.member(name) else {
                    found.push(format!(".{name}: field not declared in schema"));
                    break;
                };
                found.extend(problems(schema, member).into_iter().map(|problem| format!(".{name}{problem}")));
            }
            found
        }
        (Shape::Object(_), _) => expected(&format!("map, got &{{{}}}", value.go_text())),
    }
}

fn mismatch(scalar: Scalar, value: &Json) -> Option<String> {
    use Scalar as S;
    match (scalar, value) {
        (S::Int32 | S::Int64 | S::Float, _) if value.as_float().is_none() => {
            Some(format!("numeric (int or float), got {}", value.go_type()))
        }
        (S::String | S::Bytes, _) if value.as_str().is_none() => {
            Some(format!("string, got &value.valueUnstructured{{Value:{}}}", go_syntax(value)))
        }
        (S::Bool, _) if value.as_bool().is_none() => Some(format!("boolean, got &{{{}}}", value.go_text())),
        (S::Quantity | S::IntOrString | S::Time | S::MicroTime, Json::Array(_) | Json::Object(_)) => {
            Some(format!("any scalar, got &{{{}}}", value.go_text()))
        }
        _ => None,
    }
}

/// As `%#v` prints it.
fn go_syntax(value: &Json) -> String {
    let parts: Vec<String> = match value {
        Json::Null => return "interface {}(nil)".into(),
        Json::Array(items) => items.iter().map(go_syntax).collect(),
        Json::Object(map) => map.iter().map(|(key, member)| format!("{key:?}:{}", go_syntax(member))).collect(),
        _ => return shown(value),
    };
    format!("{}{{{}}}", value.go_type(), parts.join(", "))
}

fn item_problems(list: &List, items: &[Json]) -> Vec<String> {
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for (index, item) in items.iter().enumerate() {
        let element = list.keys.is_some().then(|| element(list, item));
        if let Some(element) = &element {
            if let Some(why) = unidentifiable(list, item, element) {
                found.push(format!(": element {index}: {why}"));
                break;
            }
            if !seen.insert(element.clone()) {
                found.push(format!(": duplicate entries for key {}", describe(element)));
            }
        }
        let place = || element.as_deref().map_or_else(|| format!("[{index}]"), describe);
        found.extend(problems(&list.item, item).into_iter().map(|problem| place() + &problem));
    }
    found
}

fn unidentifiable(list: &List, item: &Json, element: &str) -> Option<String> {
    let keys = list.keys.as_deref().unwrap_or_default();
    Some(match item {
        Json::Null if keys.is_empty() => "associative list without keys has an element that's an explicit null".into(),
        Json::Array(_) if keys.is_empty() => "not supported: associative list with lists as elements".into(),
        Json::Object(_) if keys.is_empty() => "associative list without keys has an element that's a map type".into(),
        _ if keys.is_empty() => return None,
        Json::Null => "associative list with keys may not have a null element".into(),
        Json::Object(_) if element == "k:{}" => {
            let keys: Vec<String> = keys.iter().map(|key| format!("{key:?}")).collect();
            format!(
                "associative list with keys has an element that omits all key fields [{}] (and doesn't have default \
                 values for any key fields)",
                keys.join(" ")
            )
        }
        Json::Object(_) => return None,
        _ => "associative list with keys may not have non-map elements".into(),
    })
}
