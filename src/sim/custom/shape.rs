//! Pruning and defaulting a custom resource by its schema. What does not change stays shared.

use crate::sim::{field_error::FieldError, json::Json, schema::Link};

pub const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";

pub fn is_type_or_metadata(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}

/// The schema of an object's member, if it is declared. It is `true` or `false` where `additionalProperties` is.
pub fn member<'a>(schema: &'a Json, name: &str) -> Option<&'a Json> {
    schema["properties"].get(name).or_else(|| schema.get("additionalProperties"))
}

/// Drops what the schema does not declare, and gives the paths of what was dropped.
/// An embedded resource whose type or metadata cannot be read is an error.
pub fn prune(value: &mut Json, schema: &Json, is_resource: bool) -> Result<Vec<String>, String> {
    let mut pruner = Pruner::default();
    if let Some(pruned) = pruner.visit(value, schema, is_resource, false) {
        *value = pruned;
    }
    pruner.dropped.sort();
    pruner.error.map_or_else(|| Ok([pruner.dropped, pruner.dropped_metadata].concat()), |error| Err(error.to_string()))
}

#[derive(Default)]
struct Pruner {
    path: String,
    dropped: Vec<String>,
    dropped_metadata: Vec<String>,
    error: Option<FieldError>,
}

impl Pruner {
    fn embedded(&mut self, resource: &Json) -> Option<Json> {
        for key in ["apiVersion", "kind"]
            .into_iter()
            .filter(|key| resource.get(key).is_some_and(|given| given.as_str().is_none()))
        {
            self.error.get_or_insert(FieldError::invalid(
                format!("{}.{key}", self.path),
                &resource[key],
                "must be a string",
            ));
        }
        let (given, path) = (resource.get("metadata")?, format!("{}.metadata", self.path));
        let decoded = Link::object_meta().decode(given, &Json::Null);
        let decoded = decoded.map_err(|why| self.error = Some(FieldError::invalid(&path, given, &why))).ok()?;
        self.dropped_metadata.extend(decoded.unknown.iter().map(|inner| format!("{path}.{inner}")));
        let mut resource = resource.clone();
        resource.set("metadata", Link::object_meta().as_stored(&decoded.value, &Json::Null));
        Some(resource)
    }

    /// The new value, if it differs.
    fn visit(&mut self, value: &Json, schema: &Json, is_root: bool, within_open_list: bool) -> Option<Json> {
        let (above, is_open) = (self.path.len(), within_open_list || schema[PRESERVES].is_true());
        let mut changed = if schema[EMBEDDED].is_true() && !is_root { self.embedded(value) } else { None };
        for (index, item) in value.items().iter().enumerate().filter(|(_, item)| is_composite(item)) {
            self.path += &format!("[{index}]");
            if let Some(pruned) = self.visit(item, &schema["items"], false, is_open) {
                changed.get_or_insert_with(|| value.clone()).items_mut()[index] = pruned;
            }
            self.path.truncate(above);
        }
        let is_resource = is_root || schema[EMBEDDED].is_true();
        for (name, inner) in value.entries().filter(|(name, _)| !(is_resource && is_type_or_metadata(name))) {
            self.path.extend([if above == 0 { "" } else { "." }, name]);
            match member(schema, name) {
                Some(declared) if is_composite(inner) => {
                    if let Some(pruned) = self.visit(inner, declared, false, false) {
                        *changed.get_or_insert_with(|| value.clone()).at(name) = pruned;
                    }
                }
                None if !is_open => {
                    self.dropped.push(self.path.clone());
                    changed.get_or_insert_with(|| value.clone()).remove(name);
                }
                _ => {}
            }
            self.path.truncate(above);
        }
        changed
    }
}

fn is_composite(value: &Json) -> bool {
    matches!(value, Json::Array(_) | Json::Object(_))
}

/// Fills in defaults. A null where none is allowed counts as absent.
pub fn default(value: &mut Json, schema: &Json) {
    if let Some(filled) = defaulted(value, schema) {
        *value = filled;
    }
}

/// The new value, if it differs.
fn defaulted(value: &Json, schema: &Json) -> Option<Json> {
    let is_void =
        |value: &Json, schema: &Json| value.is_null() && schema.as_map().is_some() && !schema["nullable"].is_true();
    let fallback = |schema: &Json| {
        let given = schema.get("default").filter(|given| !given.is_null())?;
        Some(defaulted(given, schema).unwrap_or_else(|| given.clone()))
    };
    let mut changed: Option<Json> = None;
    for (index, item) in value.items().iter().enumerate() {
        let declared = &schema["items"];
        if let Some(filled) = if is_void(item, declared) { fallback(declared) } else { defaulted(item, declared) } {
            changed.get_or_insert_with(|| value.clone()).items_mut()[index] = filled;
        }
    }
    for (name, inner) in value.entries() {
        let Some(declared) = member(schema, name) else { continue };
        if is_void(inner, declared) {
            changed.get_or_insert_with(|| value.clone()).set_or_remove(name, fallback(declared));
        } else if let Some(filled) = defaulted(inner, declared) {
            *changed.get_or_insert_with(|| value.clone()).at(name) = filled;
        }
    }
    if let Some(members) = value.as_map() {
        for (name, declared) in schema["properties"].entries().filter(|(name, _)| members.get(name).is_none()) {
            if let Some(filled) = fallback(declared) {
                changed.get_or_insert_with(|| value.clone()).set(name, filled);
            }
        }
    }
    changed
}
