//! What Kubernetes' own schema extensions demand of a value: unique list items and sound embedded resources.

use std::collections::BTreeMap;

use super::{
    shape::{EMBEDDED, member},
    values::identity,
};
use crate::sim::{
    field_error::FieldError,
    json::Json,
    kinds::{
        syntax,
        validation::{field::Field, metadata},
    },
};

/// Calls `act` on each object and list within `value`, with its schema.
pub fn each_part(value: Field, schema: &Json, act: &mut dyn FnMut(Field, &Json)) {
    if schema.as_map().is_none() || !matches!(*value, Json::Array(_) | Json::Object(_)) {
        return;
    }
    act(value, schema);
    value.elements().for_each(|item| each_part(item, &schema["items"], act));
    for (name, inner) in value.entries() {
        let Some(declared) = member(schema, name) else { continue };
        let place = if schema["properties"].get(name).is_some() { value.at(name) } else { value.key(name) };
        each_part(place.holding(inner), declared, act);
    }
}

pub fn check_list_type(list: Field, schema: &Json) {
    let is_map = match schema["x-kubernetes-list-type"].str() {
        "set" => false,
        "map" => true,
        _ => return,
    };
    if let Some(stray) = list.elements().find(|item| is_map && !item.is_null() && item.as_map().is_none()) {
        return stray.invalid("must be an object for an array of list-type map");
    }
    let mut times_seen = BTreeMap::new();
    for item in list.elements().filter(|item| !is_map || !item.is_null()) {
        let key = if is_map { identity(&item, schema) } else { item.value.clone() };
        if *times_seen.entry(key.to_string()).and_modify(|times| *times += 1).or_insert(1) == 2 {
            item.report(FieldError::duplicate(item, key));
        }
    }
}

pub fn check_embedded(object: Field, schema: &Json) {
    if !schema[EMBEDDED].is_true() || object.as_map().is_none() {
        return;
    }
    for name in ["apiVersion", "kind"] {
        let field = object.at(name);
        match field.as_str() {
            None if field.is_null() => field.required(""),
            None => field.invalid("must be a string"),
            Some("") => field.invalid("must not be empty"),
            Some(kind) if name == "kind" => check_kind(field, kind),
            Some(version) => {
                field.invalid_if(
                    version.matches('/').count() > 1,
                    &format!("unexpected GroupVersion string: {version}"),
                );
            }
        }
    }
    if let Some(given) = object.some("metadata") {
        let mut named = given.value.clone();
        named.set_default("name", "unnamed");
        metadata::created(given.holding(&named), syntax::path_segment);
    }
}

pub fn check_kind(field: Field, kind: &str) {
    let complaints = syntax::dns_1035_label(&kind.to_lowercase()).join(",");
    field.invalid_if(!complaints.is_empty(), &format!("may have mixed case, but should otherwise match: {complaints}"));
}
