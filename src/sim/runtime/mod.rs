//! What runs on the nodes, as far as the API server can see it: images, logs, and who answers behind a Service.

use super::{json::Str, world::World};
use crate::image::Image;

/// The state of the nodes that is not in any object.
#[derive(Default)]
pub struct Runtime {}

/// Says what some images do.
#[derive(Clone, Debug, Default)]
pub struct ImageRule {
    /// See [`crate::image::matches`].
    pub image: String,
    /// Only for pods in this namespace.
    pub namespace: Option<String>,
    /// Only for pods whose name begins with this.
    pub pod: Option<String>,
    pub behaviour: Image,
}

/// Why the API server cannot reach a Service.
#[derive(Clone, Debug, PartialEq)]
pub enum Unreachable {
    NoService,
    NoSuchPort,
    NoEndpoints,
    /// At this `ip:port`.
    Refused(Str),
    /// At this `ip:port`.
    TimesOut(Str),
}

impl World {
    /// Whether a call from the control plane to a Service's port would be answered.
    pub fn reach(&self, _namespace: &str, _service: &str, _port: i64) -> Result<(), Unreachable> {
        Err(Unreachable::NoService)
    }
}
