//! Results for people and for machines, and the gate that compares them with baselines.

mod agreement;
pub mod gate;
pub mod html;
pub mod junit;
pub mod markdown;
mod matrix;
mod part;
mod results;
pub mod terminal;
pub(crate) mod text;

pub use agreement::Agreement;
pub use part::{Part, Provenance, assemble};
pub use results::Results;
