//! Checking the schema in a CustomResourceDefinition.

use std::collections::BTreeSet;

use super::{
    compile::Compiler,
    extensions, formats, internal,
    rules::{self, RULES},
    shape::{self, EMBEDDED, PRESERVES, is_type_or_metadata},
    structure::{self, demand, each_alternative, each_property, is_plain_leaf},
    values,
};
use crate::sim::{
    field_error::FieldError,
    json::Json,
    kinds::validation::field::{Field, check, is_blank},
};

const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_TYPE: &str = "x-kubernetes-map-type";
const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const UNSUPPORTED: [&str; 6] = ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"];
const AT_ROOT_WITH_STATUS: &str = "Description Type Format Title Maximum ExclusiveMaximum Minimum ExclusiveMinimum MaxLength \
    MinLength Pattern MaxItems MinItems UniqueItems MultipleOf Required Items Properties ExternalDocs Example \
    XPreserveUnknownFields XValidations";

/// Checks an `openAPIV3Schema`.
pub fn check_schema(root: Field, has_status: bool) {
    if has_status {
        let is_allowed = |key: &str| AT_ROOT_WITH_STATUS.split(' ').any(|allowed| allowed == internal::name_of(key));
        if !root.entries().all(|(key, _)| is_allowed(key)) {
            let detail = format!(
                "only [{AT_ROOT_WITH_STATUS}] fields are allowed at the root of the schema if the status subresource is enabled"
            );
            root.invalid_text(&internal::schema(&root), &detail);
        } else if root["type"].as_str().is_some_and(|kind| kind != "object") {
            root.at("type")
                .invalid(r#"only "object" is allowed as the type at the root if the status subresource is enabled"#);
        }
    }
    root.at("nullable").forbidden_if(root["nullable"].is_true(), "nullable cannot be true at the root");

    let path = root.to_string();
    let keyword_errors = check(&path, &root, |root| check_keywords(root, Place::Root));
    let is_readable = !keyword_errors
        .iter()
        .any(|error| error.body.ends_with(" is not supported") || error.body.ends_with("not an array"));
    let mut errors = if is_readable { check(&path, &root, structure::check) } else { Vec::new() };
    errors.sort_by_cached_key(FieldError::to_string);
    if is_readable && errors.is_empty() {
        errors = check(&path, &root, |root| check_defaults(root, true));
    }
    let is_sound = is_readable && errors.is_empty();
    errors.iter().chain(&keyword_errors).for_each(|error| root.report(error.clone()));
    if is_sound {
        Compiler::check(root, &keyword_errors);
    }
}

/// The formats of strings that will not be checked.
pub fn unknown_formats(schema: &Json, found: &mut Vec<String>) {
    if let Some(format) = schema["format"].as_str().filter(|_| schema["type"] == "string") {
        found.extend(formats::conforms(format, "").is_none().then(|| format.into()));
    }
    within(schema).for_each(|inner| unknown_formats(inner, found));
}

/// Whether `schema` or any within it uses the keyword.
pub fn has(schema: &Json, keyword: &str) -> bool {
    schema.get(keyword).is_some() || within(schema).any(|inner| has(inner, keyword))
}

fn within(schema: &Json) -> impl Iterator<Item = &Json> {
    let properties = schema["properties"].entries().map(|(_, property)| property);
    properties.chain(schema.get("items")).chain(schema.get("additionalProperties"))
}

#[derive(Clone, Copy, PartialEq)]
enum Place<'a> {
    Root,
    Content,
    /// In `apiVersion`, `kind` or `metadata`, with why there may be no default, if so.
    Meta(Option<&'a str>),
}

fn check_keywords(schema: Field, place: Place) {
    if is_plain_leaf(&schema) {
        return;
    }
    if let (Place::Meta(Some(why)), Some(default)) = (place, schema.some("default")) {
        default.forbidden(&format!("must not be set {why}"));
    }
    for keyword in UNSUPPORTED.into_iter().filter_map(|keyword| Some((keyword, schema.given(keyword)?))) {
        keyword.1.forbidden(&format!("{} is not supported", keyword.0));
    }
    let (kind, is_embedded) = (schema.at("type"), schema[EMBEDDED].is_true());
    kind.may_be_one_of(&["array", "boolean", "integer", "number", "object", "string"]);
    kind.forbidden_if(*kind == "null", "type cannot be set to null, use nullable as an alternative");
    schema
        .at("items")
        .forbidden_if(!schema["items"].items().is_empty(), "items must be a schema object and not an array");
    schema
        .at(EMBEDDED)
        .forbidden_if(is_embedded && matches!(place, Place::Meta(_)), "must not be used inside of resource meta");
    let detail = "uniqueItems cannot be set to true since the runtime complexity becomes quadratic";
    schema.at("uniqueItems").forbidden_if(schema["uniqueItems"].is_true(), detail);

    let within = if place == Place::Root { Place::Content } else { place };
    if let Some(values) = schema.some("additionalProperties") {
        let clashes = !is_blank(&schema["properties"]) && !values.is_true();
        values.forbidden_if(clashes, "additionalProperties and properties are mutual exclusive");
        let in_metadata = Place::Meta(Some("inside additionalProperties applying to object metadata"));
        check_keywords(values, if within == Place::Content { within } else { in_metadata });
    }
    each_property(schema, |name, property| match is_type_or_metadata(name) {
        true if place == Place::Root => check_keywords(property, Place::Meta(Some(&format!("in top-level {name}")))),
        true if is_embedded => check_keywords(property, Place::Meta(None)),
        _ => check_keywords(property, within),
    });
    each_alternative(schema, &mut |alternative| check_keywords(alternative, within));
    schema.some("items").into_iter().for_each(|items| check_keywords(items, within));

    schema.at(PRESERVES).invalid_if(schema[PRESERVES].as_bool() == Some(false), "must be true or undefined");
    for (keyword, needed, values) in
        [(MAP_TYPE, "object", &["atomic", "granular"][..]), (LIST_TYPE, "array", &["atomic", "set", "map"])]
    {
        if let Some(given) = schema.some(keyword) {
            if *kind != needed {
                demand(kind, &format!("must be {needed} if {keyword} is specified"));
            }
            given.one_of(values);
        }
    }
    check_list(schema);
    schema.each(RULES).for_each(|rule| check_rule(rule, &schema));
}

fn check_list(list: Field) {
    let (list_type, keys, items) = (list.at(LIST_TYPE), list.at(MAP_KEYS), list.at("items"));
    if *list_type == "set" {
        let is_atomic = match items["type"].str() {
            "array" => items[LIST_TYPE].as_str().is_none_or(|inner| inner == "atomic"),
            "object" => items[MAP_TYPE] == "atomic",
            _ => true,
        };
        if !is_atomic {
            let keyword = items.at(if items["type"] == "array" { LIST_TYPE } else { MAP_TYPE });
            keyword.invalid_as(&items[LIST_TYPE], "must be atomic as item of a list with x-kubernetes-list-type=set");
        }
    }
    if !keys.is_blank() && *list_type != "map" {
        demand(list_type, "must be map if x-kubernetes-list-map-keys is non-empty");
    }
    if *list_type == "map" {
        keys.required_if(keys.is_blank(), "must not be empty if x-kubernetes-list-type is map");
        if items.is_null() {
            items.required("must have a schema if x-kubernetes-list-type is map");
        } else if items["type"] != "object" {
            items.at("type").invalid("must be object if parent array's x-kubernetes-list-type is map");
        } else {
            check_keys(keys, items);
        }
    }
    if (*list_type == "map" || *list_type == "set") && items["nullable"].is_true() {
        items
            .at("nullable")
            .forbidden(&format!("cannot be nullable when x-kubernetes-list-type is {}", list_type.str()));
    }
    let properties = items.at("properties");
    for key in keys.items().iter().filter(|key| *list_type == "map" && properties.get(key.str()).is_some()) {
        let property = properties.key(key.str());
        let may_be_absent = !items["required"].items().contains(key) && property["default"].is_null();
        let detail =
            "this property is in x-kubernetes-list-map-keys, so it must have a default or be a required property";
        property.at("default").required_if(may_be_absent, detail);
        let detail = "this property is in x-kubernetes-list-map-keys, so it cannot be nullable";
        property.at("nullable").forbidden_if(property["nullable"].is_true(), detail);
    }
}

fn check_keys(keys: Field, items: Field) {
    let (properties, mut seen) = (items.at("properties"), BTreeSet::new());
    for name in keys.items().iter().map(Json::str) {
        let property = properties.key(name);
        keys.invalid_if(property.is_null(), "entries must all be names of item properties");
        if matches!(property["type"].str(), "array" | "object") {
            property
                .at("type")
                .invalid_as("object", "must be a scalar type if parent array's x-kubernetes-list-type is map");
        }
        keys.invalid_if(!seen.insert(name), "must not contain duplicate entries");
    }
}

fn check_rule(rule: Field, schema: &Json) {
    let (source, message) = (rule["rule"].str().trim(), rule.at("message"));
    let has_breaks = |text: &str| text.trim().contains(['\n', '\r']);
    if source.is_empty() {
        rule.at("rule").required("rule is not specified");
    } else if !message.is_blank() && message.str().trim().is_empty() {
        message.invalid("must be non-empty if specified");
    } else if has_breaks(message.str()) {
        message.invalid("must not contain line breaks");
    } else {
        message.required_if(
            has_breaks(source) && message.is_blank(),
            "message must be specified if rule contains line breaks",
        );
    }
    if let Some(expression) = rule.given("messageExpression") {
        expression.required_if(expression.str().trim().is_empty(), "messageExpression must be non-empty if specified");
    }
    rule.at("reason").may_be_one_of(&[
        "FieldValueDuplicate",
        "FieldValueForbidden",
        "FieldValueInvalid",
        "FieldValueRequired",
    ]);
    if let Some(path) = rule.given("fieldPath") {
        path.invalid_if(path.str().trim().is_empty(), "must be non-empty if specified");
        path.invalid_if(has_breaks(path.str()), "must not contain line breaks");
        path.invalid_if(rules::resolve_path(path.str(), schema, true).is_err(), "must be a valid path");
    }
}

fn check_defaults(schema: Field, is_root: bool) {
    if let Some(default) = schema.some("default") {
        let dropped = shape::prune(&mut default.value.clone(), &schema, is_root);
        default.invalid_if(dropped.is_ok_and(|paths| !paths.is_empty()), "must not have unknown fields");
        let before = default.errors_so_far();
        extensions::each_part(default, &schema, &mut extensions::check_embedded);
        if default.errors_so_far() == before {
            values::validate(&default.to_string(), &default, None, &schema)
                .into_iter()
                .for_each(|error| default.report(error));
        }
        if default.errors_so_far() == before {
            rules::run(default, None, &schema, false, &mut Vec::new());
        }
    }
    schema.some("items").into_iter().for_each(|items| check_defaults(items, false));
    let is_resource = is_root || schema[EMBEDDED].is_true();
    each_property(schema, |name, property| {
        if !(is_resource && name == "metadata") {
            check_defaults(property, false);
        }
    });
}
