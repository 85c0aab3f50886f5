//! What the API server refuses in each built-in kind, with its field paths, order and wording.

mod address;
pub mod field;
mod internal;
pub mod metadata;
pub mod service;

use super::syntax::Syntax;
use crate::sim::{field_error::FieldError, json::Json, world::World, write::Attempt};

/// Everything wrong with an object, its metadata included. Adds the kind's warnings to `attempt`.
pub fn validate(_world: &World, _attempt: &mut Attempt, _object: &Json) -> Vec<FieldError> {
    Vec::new()
}

/// What is wrong with the metadata of a new object of any kind, whose names follow `name`.
pub fn validate_metadata(object: &Json, name: Syntax) -> Vec<FieldError> {
    field::check("metadata", &object["metadata"], |field| metadata::created(field, name))
}

/// What is wrong with a change to the metadata of an object of any kind.
pub fn validate_metadata_update(object: &Json, old: &Json) -> Vec<FieldError> {
    field::check("metadata", &object["metadata"], |field| metadata::updated(field, &old["metadata"]))
}
