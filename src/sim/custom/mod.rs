//! Custom resources: what a CustomResourceDefinition makes the API server do.

mod compile;
pub mod definition;
mod extensions;
mod formats;
mod internal;
mod json_path;
mod keywords;
mod rules;
mod shape;
mod status;
mod structure;
mod values;

pub use status::establish;
