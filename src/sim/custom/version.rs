//! One version of a custom resource: what its definition does to its objects.

use jiff::Timestamp;

use super::{shape, values};
use crate::sim::{
    field_error::FieldError,
    json::{Json, Str, json},
    kinds,
    write::Attempt,
};

pub struct Version {
    api_version: Json,
    /// The entry in `spec.versions`.
    version: Json,
}

impl Version {
    pub fn new(crd: &Json, version: &Json) -> Self {
        let api_version = format!("{}/{}", crd["spec"]["group"].str(), version["name"].str()).into();
        Self { api_version, version: version.clone() }
    }

    fn schema(&self) -> &Json {
        &self.version["schema"]["openAPIV3Schema"]
    }

    /// Prunes and defaults a client's object, whose metadata has been read. Gives the paths of what was pruned.
    pub fn decode(&self, object: &mut Json) -> Vec<String> {
        let unknown = shape::prune(object, self.schema(), true);
        shape::default(object, self.schema());
        unknown
    }

    /// A stored object as this version serves it.
    pub fn read(&self, stored: &Json) -> Json {
        let mut object = stored.clone();
        object.set("apiVersion", &self.api_version);
        self.decode(&mut object);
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
        let mut errors = match attempt.old {
            Some(old) => kinds::validate_metadata_update(object, old),
            None => kinds::validate_metadata(object, kinds::syntax::dns_subdomain),
        };
        errors.extend(values::validate("", object, attempt.old, self.schema()));
        errors
    }

    pub fn selectable_field(&self, object: &Json, field: &str) -> Option<Str> {
        let declared = self.version["selectableFields"].items();
        declared.iter().find(|declared| declared["jsonPath"].str().strip_prefix('.') == Some(field))?;
        let value = field.split('.').fold(object, |value, key| &value[key]);
        Some(if value.is_null() { Str::default() } else { value.go_text().into() })
    }

    pub fn columns(&self) -> Json {
        json!([{"name": "Name", "type": "string", "format": "name", "description": "", "priority": 0}])
    }

    pub fn cells(&self, object: &Json, _now: Timestamp) -> Json {
        json!([object.name()])
    }
}
