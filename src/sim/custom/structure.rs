//! What makes a schema structural: every field has a type, and logic stays out of the shape.

use super::shape::{EMBEDDED, PRESERVES};
use crate::sim::{
    json::{Json, json},
    kinds::validation::field::{Field, is_blank},
    pattern,
};

const INT_OR_STRING: &str = "x-kubernetes-int-or-string";

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Root,
    Item,
    Field,
}

pub fn check(root: Field) {
    check_shape(root, Level::Root);
    each_alternative(root, &mut |alternative| check_declared(alternative, root));
}

/// Calls `act` on each schema under `not`, `allOf`, `oneOf` and `anyOf`.
pub fn each_alternative(schema: Field, act: &mut dyn FnMut(Field)) {
    schema
        .some("not")
        .into_iter()
        .chain(["allOf", "oneOf", "anyOf"].into_iter().flat_map(|key| schema.each(key)))
        .for_each(act);
}

pub fn each_property(schema: Field, mut act: impl FnMut(&str, Field)) {
    let properties = schema.at("properties");
    properties.entries().for_each(|(name, _)| act(name, properties.key(name)));
}

/// Most of a large schema is such leaves, of which there is nothing to check.
pub fn is_plain_leaf(schema: &Json) -> bool {
    matches!(schema["type"].str(), "string" | "integer" | "boolean" | "number")
        && schema.entries().all(|(key, _)| matches!(key.as_str(), "type" | "description" | "format" | "enum"))
}

fn check_shape(schema: Field, level: Level) {
    if level != Level::Root && is_plain_leaf(&schema) {
        return;
    }
    let (kind, is_root) = (schema.at("type"), level == Level::Root);
    let [is_embedded, is_open, is_either] = [EMBEDDED, PRESERVES, INT_OR_STRING].map(|key| schema[key].is_true());
    match schema.some("items") {
        Some(items) => check_shape(items, Level::Item),
        None => schema.at("items").required_if(*kind == "array", "must be specified"),
    }
    each_property(schema, |_, property| check_shape(property, Level::Field));
    if let Some(values) = schema.some("additionalProperties") {
        values.forbidden_if(is_root, "must not be used at the root");
        values.forbidden_if(is_embedded, "must not be used if x-kubernetes-embedded-resource is set");
        if values.as_map().is_some() {
            check_shape(values, Level::Field);
        }
    }
    for flag in [PRESERVES, EMBEDDED].into_iter().filter(|flag| is_either && schema[*flag].is_true()) {
        schema.at(flag).invalid("must be false if x-kubernetes-int-or-string is true");
    }
    check_logic(schema, true);

    if is_embedded && *kind != "object" {
        demand(kind, "must be object if x-kubernetes-embedded-resource is true");
    } else if kind.is_blank() && !is_either && !is_open {
        kind.required(match level {
            Level::Root => "must not be empty at the root",
            Level::Item => "must not be empty for specified array items",
            Level::Field => "must not be empty for specified object fields",
        });
    }
    kind.invalid_if(is_root && !kind.is_blank() && *kind != "object", "must be object at the root");
    if is_root || is_embedded {
        check_resource(schema, is_root);
    }
    let detail =
        "must not be empty if x-kubernetes-embedded-resource is true without x-kubernetes-preserve-unknown-fields";
    schema.at("properties").required_if(is_embedded && !is_open && is_blank(&schema["properties"]), detail);
}

/// Reports a field that is not as it must be, whether it is absent or wrong.
pub fn demand(field: Field, detail: &str) {
    if field.is_blank() { field.required(detail) } else { field.invalid(detail) }
}

fn check_resource(schema: Field, is_root: bool) {
    each_property(schema, |name, property| match name {
        "kind" | "apiVersion" => property.at("type").invalid_if(property["type"] != "string", "must be string"),
        "metadata" => {
            property.at("type").invalid_if(property["type"] != "object", "must be object");
            let says_more = property.entries().any(|(key, value)| match key.as_str() {
                "properties" => value.entries().any(|(name, _)| name != "name" && name != "generateName"),
                key => !matches!(key, "type" | "default" | "example" | "externalDocs"),
            });
            let detail =
                "must not specify anything other than name and generateName, but metadata is implicitly specified";
            property.forbidden_if(is_root && says_more, detail);
        }
        _ => {}
    });
}

/// `anyOf: [integer, string]` is let through at the top of a field, or of its first `allOf`.
fn check_logic(schema: Field, may_be_either: bool) {
    if let Some(flaw) = schema["pattern"].as_str().and_then(pattern::flaw) {
        schema.at("pattern").invalid(&format!("must be a valid regular expression, but isn't: {flaw}"));
    }
    let is_either = |choices: &Json| !choices.is_null() && *choices == json!([{"type": "integer"}, {"type": "string"}]);
    let mut rest = schema.value.clone();
    if may_be_either && is_either(&rest["anyOf"]) {
        rest.remove("anyOf");
    }
    if may_be_either && is_either(&rest["allOf"][0]["anyOf"]) {
        rest.at("allOf").items_mut()[0].remove("anyOf");
    }
    each_alternative(schema.holding(&rest), &mut check_alternative);
}

fn check_alternative(schema: Field) {
    check_logic(schema, false);
    schema.some("items").into_iter().for_each(check_alternative);
    each_property(schema, |name, property| {
        check_alternative(property);
        property.forbidden_if(name == "metadata", "must not be specified in a nested context");
    });
    for (key, value) in schema.entries() {
        let state = match key.as_str() {
            "type" | "title" | "description" | "x-kubernetes-list-map-keys" | "x-kubernetes-validations" => "empty",
            "additionalProperties" | "default" | "x-kubernetes-list-type" | "x-kubernetes-map-type" => "undefined",
            "nullable" | PRESERVES | EMBEDDED | INT_OR_STRING if value.is_true() => "false",
            _ => continue,
        };
        schema.at(key).forbidden(&format!("must be {state} to be structural"));
    }
}

/// Whatever an alternative speaks of must be declared outside it too.
fn check_declared(alternative: Field, shape: Field) {
    if shape.is_null() {
        return shape.required(&format!("because it is defined in {alternative}"));
    }
    each_alternative(alternative, &mut |inner| check_declared(inner, shape));
    if let Some(items) = alternative.some("items") {
        check_declared(items, shape.at("items"));
    }
    each_property(alternative, |name, property| check_declared(property, shape.at("properties").key(name)));
}
