#![doc = include_str!("../docs/library.md")]

pub mod cause;
pub mod clock;
pub mod cloud;
pub mod cluster;
pub mod command;
pub mod engine;
pub mod explore;
pub mod fault;
#[cfg(feature = "rstest")]
pub mod fixtures;
pub mod host;
pub mod image;
pub mod import;
pub mod input;
pub mod manifest;
pub mod outside;
pub mod period;
pub mod report;
pub mod request;
pub mod scenario;
pub mod schema;
mod sim;
pub mod testing;
pub mod trace;
pub mod wire;
pub mod yaml;

pub use cluster::Cluster;
pub use image::Image;
pub use sim::Controller;
