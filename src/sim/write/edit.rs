//! From the object that is there, and a replacement or a patch, to the object that the client wants.

use super::{FieldValidation, Received, Write};
use crate::sim::{
    field_error::FieldError,
    json::{Json, json},
    patch::{self, managed::Manager, operations, strategic},
    registry::{ResourceType, split_api_version},
    status::{Result, Status},
    world::World,
};

pub enum Edit {
    /// With a decoded object.
    Replace(Json),
    Merge(Received),
    Strategic(Received),
    Operations(Received),
    Apply {
        applied: Received,
        force: bool,
    },
}

impl<'a> Write<'a> {
    /// The wanted object, defaulted and with its ownership recorded.
    pub(super) fn edited(&mut self, world: &World, kind: &'a ResourceType, live: &Json, edit: Edit) -> Result<Json> {
        let manager = self.field_manager(kind, world);
        let mut object = match edit {
            Edit::Apply { applied, force } => return self.applied(&manager, kind, live, &applied, force),
            Edit::Replace(object) => object,
            Edit::Merge(received) => {
                let mut patched = live.clone();
                patch::merge(&mut patched, &received.value);
                self.patched(kind, live, &patched, &received, || patched.to_string())?
            }
            Edit::Strategic(received) => {
                let patched = strategic::merge(kind.schema(), live, &received.value)?;
                let shown = || received.value.go_text();
                self.patched(kind, live, &patched, &received, shown).map_err(|status| {
                    kind.schema().conversion_error(&patched).map_or(status, |why| invalid_patch(shown(), &why))
                })?
            }
            Edit::Operations(received) => {
                let patched = operations::apply(live, received.value.items()).ok_or_else(|| {
                    Status::generic(422, "Invalid", "the server rejected our request due to an error in our request")
                })?;
                self.patched(kind, live, &patched, &received, || patched.to_string())?
            }
        };
        manager.record_update(live, &mut object);
        Ok(object)
    }

    fn patched(
        &mut self,
        kind: &ResourceType,
        live: &Json,
        patched: &Json,
        patch: &Received,
        shown: impl Fn() -> String,
    ) -> Result<Json> {
        let invalid = |why: String| invalid_patch(shown(), &why);
        let decoded = kind.decode(&keeping_reset(patched), live).map_err(invalid)?;
        self.sent = patched.clone();
        self.judge_fields(patch.complaints(&decoded.unknown, false)).map_err(invalid)?;
        Ok(if kind.is_custom() { decoded.value } else { kind.typed(decoded.value) })
    }

    fn applied(
        &mut self,
        manager: &Manager,
        kind: &ResourceType,
        live: &Json,
        received: &Received,
        force: bool,
    ) -> Result<Json> {
        let applied = &received.value;
        let (group, version) = split_api_version(applied["apiVersion"].str());
        let described = format!("{group}/{version}, Kind={}", applied["kind"].str());
        if applied["apiVersion"] != *kind.api_version || applied["kind"] != *kind.kind {
            return Err(Status::bad_request(format!("invalid object type: {described}")));
        }
        if !applied["metadata"]["managedFields"].is_null() {
            return Err(Status::bad_request("metadata.managedFields must be nil"));
        }
        let failed = |to: &str, then: &str, why: String| {
            Status::plain(format!(
                "failed to {to} ({}/{}; {described}){then}: {why}",
                applied.namespace(),
                applied.name()
            ))
        };
        manager.refuse_keyless_items(live)?;
        manager.check(applied).map_err(|why| failed("create typed patch object", "", why))?;
        let merged = manager.apply(live, applied, force)?;
        let mut decoded = kind.decode(&merged, live).map_err(|why| {
            let why = kind.schema().conversion_error(&merged).filter(|_| !kind.is_custom()).unwrap_or(why);
            let why = format!("unable to convert unstructured object to {described}: {why}");
            failed("convert new object", " to proper version", why)
        })?;
        if kind.is_custom() {
            restore_nulls(&mut decoded.value, &merged);
        }
        self.sent = merged;
        if let Some(why) = received.yaml_error().filter(|_| self.validation == FieldValidation::Strict) {
            return Err(Status::bad_request(format!(
                "error strict decoding YAML: error converting YAML to JSON: {why}"
            )));
        }
        self.judge_fields(received.yaml_repeats.clone()).map_err(Status::bad_request)?;
        Ok(decoded.value)
    }
}

/// Other writes drop a null that a custom resource's schema does not allow. An apply leaves it for validation to refuse.
fn restore_nulls(decoded: &mut Json, merged: &Json) {
    if decoded == merged {
        return;
    }
    for (key, value) in merged.entries().filter(|(key, _)| *key != "metadata") {
        match decoded.get_mut(key) {
            Some(inner) => restore_nulls(inner, value),
            None if value.is_null() => decoded.set(key, Json::Null),
            None => {}
        }
    }
    if decoded.as_array().is_some() {
        decoded.items_mut().iter_mut().zip(merged.items()).for_each(|(item, value)| restore_nulls(item, value));
    }
}

fn invalid_patch(shown: String, why: &str) -> Status {
    Status::invalid("", "", "", &[FieldError::invalid("patch", shown, why)])
}

/// An empty `managedFields` asks to clear the record. Decoding would drop it, so it takes the other spelling.
pub(super) fn keeping_reset(object: &Json) -> Json {
    let mut object = object.clone();
    if object["metadata"]["managedFields"].as_array().is_some_and(<[Json]>::is_empty) {
        object.at("metadata").set("managedFields", json!([{}]));
    }
    object
}
