//! What the API server refuses in each built-in kind, with its field paths, order and wording.

pub mod field;
pub mod metadata;

use super::syntax::Syntax;
use crate::sim::{field_error::FieldError, json::Json};

/// What is wrong with the metadata of a new object of any kind, whose names follow `name`.
pub fn validate_metadata(object: &Json, name: Syntax) -> Vec<FieldError> {
    field::check("metadata", &object["metadata"], |field| metadata::created(field, name))
}

/// What is wrong with a change to the metadata of an object of any kind.
pub fn validate_metadata_update(object: &Json, old: &Json) -> Vec<FieldError> {
    field::check("metadata", &object["metadata"], |field| metadata::updated(field, &old["metadata"]))
}
