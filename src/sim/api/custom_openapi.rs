//! A custom resource's OpenAPI. The paths are those that a real API server published for a specimen, renamed.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::sim::{
    data,
    json::{Json, json},
    registry::{Definition, ResourceType},
};

const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
const SELECTABLE: &str = "x-kubernetes-selectable-fields";
const TYPE_AND_METADATA: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// Every form of the specimen's names, the longer of two that overlap first.
const SPECIMEN: [&str; 8] = [
    "test.sample.v9.",
    "SampleTestV9",
    "sampleTest_v9",
    "sample.test",
    "v9",
    "SpecimenCollection",
    "Specimen",
    "specimens",
];

static SPECIMEN_NAMES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&SPECIMEN.map(regex::escape).join("|")).expect("the names are escaped"));

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Swagger,
    OpenApi,
}

/// The part of a document that describes `kind`.
pub fn describe(kind: &ResourceType, definition: &Definition, dialect: Dialect) -> Json {
    let group = kind.resource.group.as_str();
    let prefix = format!("{}.{}.", group.rsplit('.').collect::<Vec<_>>().join("."), kind.version);
    let (camel, version) = (camel_case(group), camel_case(&kind.version));
    let tag = format!("{}{}_{}", camel[..1].to_lowercase(), &camel[1..], kind.version);
    let names = [
        &prefix,
        &format!("{camel}{version}"),
        &tag,
        group,
        &kind.version,
        &kind.list_kind,
        &kind.kind,
        &kind.resource.plural,
    ];
    let mut document = specimen(kind, dialect, names);

    let has_part = |path: &str, part: &str| !path.ends_with(&format!("}}/{part}")) || kind.entry(part).is_some();
    document.at("paths").map_mut().retain(|path, _| has_part(path, "status") && has_part(path, "scale"));
    let schemas =
        if dialect == Dialect::Swagger { document.at("definitions") } else { document.at("components").at("schemas") };
    schemas.map_mut().retain(|name, _| !name.starts_with("io.k8s.api.autoscaling") || kind.entry("scale").is_some());

    let fields = definition.version["selectableFields"].items().iter();
    let fields: Vec<Json> =
        fields.map(|field| json!({"fieldPath": field["jsonPath"].str().trim_start_matches('.')})).collect();
    let fields = Json::from((!fields.is_empty()).then_some(fields));
    schemas.at(&format!("{prefix}{}", kind.list_kind)).set_or_remove(SELECTABLE, &fields);
    let slot = schemas.at(&format!("{prefix}{}", kind.kind));
    *slot = root(&definition.version["schema"]["openAPIV3Schema"], slot, dialect);
    slot.set_or_remove(SELECTABLE, fields);
    document
}

fn specimen(kind: &ResourceType, dialect: Dialect, names: [&str; 8]) -> Json {
    let scope = if kind.namespaced { "namespaced" } else { "cluster" };
    let file = format!("specimen-{scope}-{}.json", if dialect == Dialect::Swagger { "v2" } else { "v3" });
    let text = data::gunzipped(data::openapi_gzipped(&file).expect("the dump has each specimen"));
    let rename =
        |found: &Captures| SPECIMEN.iter().position(|name| *name == &found[0]).map_or("", |index| names[index]);
    data::parsed(&SPECIMEN_NAMES.replace_all(&String::from_utf8_lossy(&text), rename))
}

fn camel_case(name: &str) -> String {
    let words = name.trim_end_matches(".k8s.io").split(['.', '-']).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

fn root(schema: &Json, specimen: &Json, dialect: Dialect) -> Json {
    let mut root = json!({"type": "object"});
    if dialect == Dialect::OpenApi || !schema[PRESERVES].is_true() {
        root = published(schema, &specimen["properties"]["embedded"], dialect);
        for name in TYPE_AND_METADATA {
            root.at("properties").set(name, &specimen["properties"][name]);
        }
    }
    root.set("x-kubernetes-group-version-kind", &specimen["x-kubernetes-group-version-kind"]);
    root
}

/// A schema with Kubernetes' extensions spelled out, or with what Swagger cannot say left out.
fn published(original: &Json, embedded: &Json, dialect: Dialect) -> Json {
    if original.as_map().is_none() {
        return original.clone();
    }
    let mut schema = original.clone();
    for key in ["items", "additionalProperties"] {
        schema.set_or_remove(key, published(&original[key], embedded, dialect));
    }
    for (name, property) in original["properties"].entries() {
        schema.at("properties").set(name, published(property, embedded, dialect));
    }
    if dialect == Dialect::Swagger {
        reduce_to_swagger(&mut schema, original);
    } else if original["x-kubernetes-int-or-string"].is_true() {
        schema.set_default("anyOf", json!([{"type": "integer"}, {"type": "string"}]));
    }
    if original["x-kubernetes-embedded-resource"].is_true()
        && (dialect == Dialect::OpenApi || !original[PRESERVES].is_true())
    {
        for name in TYPE_AND_METADATA {
            schema.at("properties").set(name, &embedded["properties"][name]);
        }
        let missing = embedded["required"].items().iter().filter(|name| !original["required"].items().contains(name));
        schema.at("required").items_mut().extend(missing.cloned());
    }
    schema
}

fn reduce_to_swagger(schema: &mut Json, original: &Json) {
    let is_open = original["nullable"].is_true() || original[PRESERVES].is_true();
    schema.map_mut().retain(|key, _| match key {
        "allOf" | "anyOf" | "default" | "not" | "nullable" | "oneOf" | "required" => false,
        "items" | "properties" | "type" => !is_open,
        _ => true,
    });
    let is_needed = |name: &&Json| !original["properties"][name.str()]["nullable"].is_true();
    let required: Vec<&Json> = original["required"].items().iter().filter(is_needed).collect();
    schema.set_or_remove("required", (!required.is_empty()).then_some(required));
}
