//! What is particular to each built-in kind: defaults, strategies, validation, selectable fields and table columns.

pub mod pod;
pub mod syntax;
pub mod validation;

pub use validation::{validate_metadata, validate_metadata_update};

use super::{
    field_error::FieldError,
    json::{Json, Str},
    resource::Resource,
    status::Result,
    world::World,
    write::Attempt,
};

/// Fills in what the API server defaults when it decodes an object.
pub fn default(_resource: &Resource, _object: &mut Json) {}

/// The registry's strategy: initial status, what an update may not touch, generation, allocated addresses.
pub fn prepare(_world: &mut World, _attempt: &mut Attempt, _object: &mut Json) -> Result<()> {
    Ok(())
}

/// Everything wrong with an object, its metadata included. Adds the kind's warnings to `attempt`.
pub fn validate(_world: &World, _attempt: &mut Attempt, _object: &Json) -> Vec<FieldError> {
    Vec::new()
}

/// The value that a field selector sees, or none if the kind cannot be selected by that field.
pub fn selectable_field(_resource: &Resource, _object: &Json, _field: &str) -> Option<Str> {
    None
}

/// A Table's `columnDefinitions`.
pub fn columns(_resource: &Resource) -> Json {
    Json::Null
}

/// An object's `cells` in a Table.
pub fn cells(_resource: &Resource, _object: &Json, _now: jiff::Timestamp) -> Json {
    Json::Null
}
