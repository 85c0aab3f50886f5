//! A Kubernetes bootstrap engine that survives faults, and a harness that injects them.

pub mod cause;
pub mod clock;
pub mod engine;
pub mod host;
pub mod image;
pub mod input;
pub mod manifest;
pub mod period;
pub mod request;
mod sim;
pub mod trace;
pub mod wire;
pub mod yaml;
