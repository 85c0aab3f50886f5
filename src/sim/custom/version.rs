//! One version of a custom resource: what its definition does to its objects.

use jiff::Timestamp;

use super::{
    definition::update_errors,
    extensions::{check_embedded, check_list_type, each_part},
    json_path, keywords, rules, shape, table, values,
};
use crate::sim::{
    field_error::FieldError,
    json::{Json, Str, format_str},
    kinds::{
        self,
        validation::field::{Field, check, dig},
    },
    write::Attempt,
};

pub struct Version {
    api_version: Json,
    /// The definition's `spec`.
    spec: Json,
    /// The entry in `spec.versions`.
    version: Json,
}

impl Version {
    pub fn new(crd: &Json, version: &Json) -> Self {
        let api_version = format_str!("{}/{}", crd["spec"]["group"].str(), version["name"].str()).into();
        Self { api_version, spec: crd["spec"].clone(), version: version.clone() }
    }

    fn schema(&self) -> &Json {
        &self.version["schema"]["openAPIV3Schema"]
    }

    /// Prunes and defaults a client's object, whose metadata has been read. Gives the paths of what was pruned.
    pub fn decode(&self, object: &mut Json) -> Result<Vec<String>, String> {
        let unknown = shape::prune(object, self.schema(), true);
        shape::default(object, self.schema());
        unknown
    }

    /// A stored object as this version serves it. Its defaults are those of the version that it was stored in.
    pub fn read(&self, stored: &Json) -> Json {
        let mut object = stored.clone();
        let stored_as = stored["apiVersion"].str().rsplit('/').next().unwrap_or_default();
        if let Some(version) = self.spec["versions"].items().iter().find(|version| version["name"] == stored_as) {
            let _ = shape::prune(&mut object, &version["schema"]["openAPIV3Schema"], true);
            shape::default(&mut object, &version["schema"]["openAPIV3Schema"]);
        }
        if object["apiVersion"] != self.api_version {
            object.set("apiVersion", &self.api_version);
            let _ = shape::prune(&mut object, self.schema(), true);
        }
        object
    }

    /// Keeps status and the rest apart, and counts generations.
    pub fn prepare(&self, attempt: &Attempt, object: &mut Json) {
        let old = attempt.old.unwrap_or(&Json::Null);
        if attempt.subresource == "status" {
            let status = std::mem::replace(object, old.clone());
            object.set_or_remove("status", &status["status"]);
            object.at("metadata").set_or_remove("managedFields", &status["metadata"]["managedFields"]);
            return;
        }
        if self.version["subresources"].get("status").is_some() {
            object.set_or_remove("status", &old["status"]);
        }
        let is_content = |(key, _): &(&Str, &Json)| *key != "metadata";
        if !object.entries().filter(is_content).eq(old.entries().filter(is_content)) {
            object.at("metadata").set("generation", old["metadata"]["generation"].int() + 1);
        }
    }

    pub fn validate(&self, attempt: &mut Attempt, object: &Json) -> Vec<FieldError> {
        let (old, schema, kind) = (attempt.old, self.schema(), &self.spec["names"]["kind"]);
        let mut errors = old.map(|old| update_errors(object, old)).unwrap_or_default();
        let mistyped =
            [("kind", kind), ("apiVersion", &self.api_version)].into_iter().filter(|(key, own)| object[*key] != **own);
        let mistyped = Vec::from_iter(
            mistyped.map(|(key, own)| FieldError::invalid(key, object[key].str(), &format!("must be {}", own.str()))),
        );
        if !mistyped.is_empty() {
            return [errors, mistyped].concat();
        }
        errors.extend(match old {
            Some(old) => kinds::validate_metadata_update(object, old),
            None => kinds::validate_metadata(object, kinds::syntax::dns_subdomain),
        });
        let is_status = attempt.subresource == "status";
        if !is_status {
            errors.extend(values::validate("", object, old, schema));
        } else if let Some(status) = object.get("status") {
            errors.extend(values::validate(
                "status",
                status,
                old.and_then(|old| old.get("status")),
                &schema["properties"]["status"],
            ));
        }
        errors.extend(check("", object, |object| {
            self.check_scale(object);
            each_part(object, schema, &mut check_embedded);
        }));
        // Lists that already break their type do not stand in the way of an update.
        let repeats = |object: &Json| check("", object, |object| each_part(object, schema, &mut check_list_type));
        errors.extend(
            Some(repeats(object))
                .filter(|found| !found.is_empty() && old.is_none_or(|old| repeats(old).is_empty()))
                .into_iter()
                .flatten(),
        );

        let blocks_rules = |error: &FieldError| {
            matches!(
                error.reason.trim_start_matches("FieldValue"),
                "NotSupported" | "Required" | "TooLong" | "TooMany" | "TypeInvalid"
            )
        };
        if !errors.iter().any(blocks_rules) {
            errors.extend(check("", object, |object| rules::run(object, old, schema, false, &mut attempt.warnings)));
        } else if keywords::has(schema, rules::RULES) {
            let detail = "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation";
            errors.push(FieldError::invalid("<nil>", Json::Null, detail));
        }
        if errors.is_empty() {
            attempt.warnings.extend(finalizer_warnings(object, old));
        }
        errors
    }

    fn check_scale(&self, object: Field) {
        let scale = &self.version["subresources"]["scale"];
        for (key, kind) in
            [("specReplicasPath", "int64"), ("statusReplicasPath", "int64"), ("labelSelectorPath", "string")]
        {
            let Some(path) = scale[key].as_str() else { continue };
            let field = object.holding(dig(object.value, &path[1..])).rooted(path);
            match (field.value, kind) {
                (Json::Null, _) | (Json::Str(_), "string") => {}
                (Json::Int(count), "int64") => {
                    field.invalid_if(*count < 0, "should be a non-negative integer");
                    field.invalid_if(*count > i32::MAX.into(), "should be less than or equal to 2147483647");
                }
                (value, _) => {
                    let found = match value {
                        Json::Bool(_) => "bool",
                        Json::Int(_) => "int64",
                        Json::Float(_) => "float64",
                        Json::Array(_) => "[]interface {}",
                        Json::Object(_) => "map[string]interface {}",
                        _ => "string",
                    };
                    let detail =
                        format!("{path} accessor error: {} is of the type {found}, expected {kind}", value.go_text());
                    field.invalid_as(if kind == "string" { Json::from("") } else { 0.into() }, &detail);
                }
            }
        }
    }

    pub fn selectable_field(&self, object: &Json, field: &str) -> Option<Str> {
        let mut declared = self.version["selectableFields"].items().iter().map(|declared| declared["jsonPath"].str());
        let path = declared.find(|path| path.strip_prefix('.') == Some(field))?;
        Some(
            json_path::first(path, &self.read(object))
                .filter(|value| !value.is_null())
                .map(Json::go_text)
                .unwrap_or_default()
                .into(),
        )
    }

    pub fn columns(&self) -> Json {
        table::columns(&self.version)
    }

    pub fn cells(&self, object: &Json, now: Timestamp) -> Json {
        table::cells(&self.version, object, now)
    }
}

fn finalizer_warnings(object: &Json, old: Option<&Json>) -> Vec<String> {
    let added =
        object.finalizers().iter().filter(|name| old.is_none_or(|old| !old.finalizers().contains(name))).map(Json::str);
    let unqualified =
        added.filter(|name| !name.contains('/') && !matches!(*name, "kubernetes" | "orphan" | "foregroundDeletion"));
    let warnings = unqualified.map(|name| {
        let advice = if name.contains('.') { " including a path (/)" } else { "" };
        format!("metadata.finalizers: {name:?}: prefer a domain-qualified finalizer name{advice} to avoid accidental conflicts with other finalizer writers")
    });
    warnings.collect()
}
