//! The schema of a custom resource, from the OpenAPI in its definition.

use super::{Field, Link, List, Object, Scalar, Shape};
use crate::sim::json::{Json, Str};

impl Link {
    pub fn of_custom_resource(openapi: &Json) -> Self {
        Shape::Object(object(openapi, true)).into()
    }
}

fn read(openapi: &Json) -> Link {
    let shape = match openapi["type"].str() {
        "object" => Shape::Object(object(openapi, openapi["x-kubernetes-embedded-resource"].is_true())),
        "array" => Shape::List(List { item: read(&openapi["items"]), keys: keys(openapi) }),
        "string" => Shape::Scalar(Scalar::String),
        "boolean" => Shape::Scalar(Scalar::Bool),
        "integer" | "number" => Shape::Scalar(Scalar::Float),
        _ => return Link::Any,
    };
    shape.into()
}

fn keys(list: &Json) -> Option<Vec<Str>> {
    let mut keys: Vec<Str> = list["x-kubernetes-list-map-keys"].items().iter().map(|key| key.str().into()).collect();
    keys.sort();
    matches!(list["x-kubernetes-list-type"].str(), "map" | "set").then_some(keys)
}

fn object(openapi: &Json, is_resource: bool) -> Object {
    let field = |name: &str, schema| Field { name: name.into(), schema, ..Field::default() };
    let mut fields = Vec::new();
    if is_resource {
        let text = || Link::from(Shape::Scalar(Scalar::String));
        fields = vec![field("apiVersion", text()), field("kind", text()), field("metadata", Link::object_meta())];
    }
    for (name, property) in openapi["properties"].entries() {
        if !is_resource || !matches!(name.as_str(), "apiVersion" | "kind" | "metadata") {
            fields.push(Field { default: property["default"].clone(), ..field(name, read(property)) });
        }
    }
    fields.sort_by(|left, right| left.name.cmp(&right.name));
    let open = openapi["x-kubernetes-preserve-unknown-fields"].is_true() || fields.is_empty();
    let others = match &openapi["additionalProperties"] {
        values @ Json::Object(_) => Some(read(values)),
        allowed => (open || allowed.is_true()).then_some(Link::Any),
    };
    Object { fields, others, atomic: openapi["x-kubernetes-map-type"] == "atomic" }
}
