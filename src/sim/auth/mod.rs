//! Who is asking, and whether they may.

mod escalation;
mod impersonation;
mod rbac;
mod review;
mod token;

use std::collections::BTreeMap;

pub use escalation::prevent_escalation;
use http::header;
pub use impersonation::incomplete_impersonation;
pub use rbac::{Access, Target, decide};
pub use review::review;
pub use token::{legacy_token, request_token};

use super::{
    json::{Json, Str, format_str, json},
    status::{Result, Status},
    world::World,
};
use crate::{
    request::{RequestInfo, Verb, query_value},
    wire,
};

const MASTERS: &str = "system:masters";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";
const ANONYMOUS: &str = "system:anonymous";

/// Whom a request acts as.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct User {
    pub name: Str,
    pub uid: Str,
    pub groups: Vec<Str>,
    pub extra: BTreeMap<Str, Vec<Str>>,
}

impl User {
    pub fn administrator() -> Self {
        Self { uid: "admin".into(), ..Self::new("admin", &[MASTERS, AUTHENTICATED]) }
    }

    pub fn service_account(namespace: &str, account: &str) -> Self {
        let groups = ["system:serviceaccounts", &format!("system:serviceaccounts:{namespace}"), AUTHENTICATED];
        Self::new(&format_str!("system:serviceaccount:{namespace}:{account}"), &groups)
    }

    fn new(name: &str, groups: &[&str]) -> Self {
        Self { name: name.into(), groups: groups.iter().copied().map(Str::from).collect(), ..Self::default() }
    }

    fn is_in(&self, group: &str) -> bool {
        self.groups.iter().any(|own| own == group)
    }

    /// As a `UserInfo`.
    pub fn to_json(&self) -> Json {
        let mut info = json!({"username": &self.name});
        info.set_or_remove("uid", (!self.uid.is_empty()).then_some(&self.uid));
        info.set_or_remove("groups", (!self.groups.is_empty()).then(|| self.groups.clone()));
        for (key, values) in &self.extra {
            info.at("extra").set(key, values.clone());
        }
        info
    }
}

/// The namespace and name of the service account that a user name stands for.
fn account_of(user: &str) -> Option<(&str, &str)> {
    let (namespace, name) = user.strip_prefix("system:serviceaccount:")?.split_once(':')?;
    (!namespace.is_empty() && !name.is_empty() && !name.contains(':')).then_some((namespace, name))
}

/// Authenticates, impersonates and authorizes a request.
pub fn check(world: &World, request: &wire::Request, info: &RequestInfo) -> Result<User> {
    let user = impersonation::apply(world, authenticate(world, request)?, request.headers())?;
    if user.is_in(MASTERS) {
        return Ok(user);
    }
    if info.resource.is_empty() {
        let verb = request.method().as_str().to_ascii_lowercase();
        require(world, &user, &Access { verb: &verb, target: Target::Path(request.uri().path()) })?;
    } else {
        // Asking for one name by selector needs only the right to that name.
        let selector =
            query_value(request.uri(), "fieldSelector").filter(|_| matches!(info.verb, Verb::List | Verb::Watch));
        let selected =
            selector.iter().flat_map(|terms| terms.split(',')).find_map(|term| term.strip_prefix("metadata.name="));
        require(world, &user, &Access::of(info, selected.map_or(&info.name, |name| name.trim_start_matches('='))))?;
    }
    Ok(user)
}

/// Whether RBAC lets a service account make that request.
pub fn account_may(world: &World, namespace: &str, account: &str, info: &RequestInfo) -> bool {
    decide(world, &User::service_account(namespace, account), &Access::of(info, &info.name)).allowed
}

/// A PUT or an apply that makes an object needs the right to create it too.
pub fn require_create(
    world: &World,
    user: &User,
    resource: &super::resource::Resource,
    namespace: &str,
    name: &str,
) -> Result<()> {
    if user.is_in(MASTERS) {
        Ok(())
    } else {
        require(world, user, &Access::to_object("create", resource, namespace, name))
    }
}

fn authenticate(world: &World, request: &wire::Request) -> Result<User> {
    if request.extensions().get::<wire::Administrator>().is_some() {
        return Ok(User::administrator());
    }
    let credential = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    match credential.and_then(|value| value.trim().split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token::verify(world, token, &[])
            .map(|bearer| bearer.user)
            .map_err(|_| Status::new(401, "Unauthorized", "Unauthorized")),
        _ => Ok(User::new(ANONYMOUS, &[UNAUTHENTICATED])),
    }
}

fn require(world: &World, user: &User, access: &Access) -> Result<()> {
    let decision = decide(world, user, access);
    if decision.allowed { Ok(()) } else { Err(access.refusal(user, &decision.reason)) }
}
