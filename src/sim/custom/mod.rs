//! Custom resources: what a CustomResourceDefinition makes the API server do.

mod compile;
mod conversion;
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
mod table;
mod values;
mod version;

pub use status::establish;
pub use version::Version;
