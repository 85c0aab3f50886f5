//! What is particular to each built-in kind: defaults, strategies, validation, selectable fields and table columns.

mod defaults;
mod edit;
pub mod pod;
mod reading;
mod selectable;
mod service;
mod strategy;
pub mod syntax;
mod table;
pub mod validation;
mod warnings;

pub use defaults::default;
pub use reading::as_read;
pub use selectable::selectable_field;
pub use strategy::{Allocations, prepare};
pub use table::{age, as_tabled, cells, columns};
pub use validation::{validate, validate_metadata, validate_metadata_update};
