//! Who is asking, and whether they may.

use super::{
    json::Str,
    status::{Result, Status},
    world::World,
};
use crate::{request::RequestInfo, wire};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct User {
    pub name: Str,
    pub groups: Vec<Str>,
}

impl User {
    pub fn administrator() -> Self {
        Self { name: "admin".into(), groups: vec!["system:masters".into(), "system:authenticated".into()] }
    }
}

/// Authenticates, impersonates and authorizes a request.
pub fn check(_world: &World, request: &wire::Request, _info: &RequestInfo) -> Result<User> {
    let administrator = request.extensions().get::<wire::Administrator>().map(|_| User::administrator());
    administrator.ok_or_else(|| Status::new(401, "Unauthorized", "Unauthorized"))
}

/// Whether RBAC lets a service account make that request.
pub fn account_may(_world: &World, _namespace: &str, _account: &str, _info: &RequestInfo) -> bool {
    false
}
