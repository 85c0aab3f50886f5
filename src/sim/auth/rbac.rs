//! The RBAC authorizer.

use super::{MASTERS, User, account_of};
use crate::{
    request::RequestInfo,
    sim::{
        json::Json,
        resource::{CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES, Resource},
        status::{Result, Status, aggregate},
        world::World,
    },
};

/// Something that a user wants to do.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub verb: &'a str,
    pub target: Target<'a>,
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Path(&'a str),
    Resource { group: &'a str, resource: &'a str, subresource: &'a str, namespace: &'a str, name: &'a str },
}

pub struct Decision {
    pub allowed: bool,
    /// The binding that allows it, or the roles that could not be found.
    pub reason: String,
}

impl<'a> Access<'a> {
    pub(super) fn of(info: &'a RequestInfo, name: &'a str) -> Self {
        let RequestInfo { group, resource, subresource, .. } = info;
        let namespace = if group.is_empty() && resource == "namespaces" { &info.name } else { &info.namespace };
        Self { verb: info.verb.into(), target: Target::Resource { group, resource, subresource, namespace, name } }
    }

    pub(super) fn to_object(verb: &'a str, resource: &'a Resource, namespace: &'a str, name: &'a str) -> Self {
        let (group, resource) = resource.parts();
        Self { verb, target: Target::Resource { group, resource, subresource: "", namespace, name } }
    }

    pub(super) fn refusal(&self, user: &User, reason: &str) -> Status {
        let (resource, name, what) = match self.target {
            Target::Path(path) => (Resource::new("", ""), "", format!("path {path:?}")),
            Target::Resource { group, resource, subresource, namespace, name } => {
                let slash = if subresource.is_empty() { "" } else { "/" };
                let scope = match namespace {
                    "" => "at the cluster scope".into(),
                    _ => format!("in the namespace {namespace:?}"),
                };
                let what = format!("resource \"{resource}{slash}{subresource}\" in API group {group:?} {scope}");
                (Resource::new(group, resource), name, what)
            }
        };
        let mut why = format!("User {:?} cannot {} {what}", user.name, self.verb);
        why = why.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        if !reason.is_empty() {
            why = format!("{why}: {reason}");
        }
        match self.target {
            Target::Path(_) => {
                Status { details: Json::object(), ..Status::new(403, "Forbidden", format!("forbidden: {why}")) }
            }
            Target::Resource { .. } => Status::forbidden(&resource, name, &why),
        }
    }

    /// Whether a `PolicyRule` covers this.
    pub(super) fn is_granted_by(&self, rule: &Json) -> bool {
        let lists = |key: &str, wanted: &str| rule[key].items().iter().any(|item| item == "*" || item == wanted);
        if !lists("verbs", self.verb) {
            return false;
        }
        match self.target {
            Target::Path(path) => rule["nonResourceURLs"].items().iter().map(Json::str).any(|pattern| {
                pattern == path || (pattern.ends_with('*') && path.starts_with(pattern.trim_end_matches('*')))
            }),
            Target::Resource { group, resource, subresource, name, .. } => {
                let covers = |listed: &str| match listed.split_once('/') {
                    Some((whole, part)) if !subresource.is_empty() => {
                        part == subresource && (whole == "*" || whole == resource)
                    }
                    _ => listed == "*" || (subresource.is_empty() && listed == resource),
                };
                let names = rule["resourceNames"].items();
                lists("apiGroups", group)
                    && rule["resources"].items().iter().map(Json::str).any(covers)
                    && (names.is_empty() || names.iter().any(|listed| listed == name))
            }
        }
    }
}

pub fn decide(world: &World, user: &User, access: &Access) -> Decision {
    if user.is_in(MASTERS) {
        return Decision { allowed: true, reason: String::new() };
    }
    let namespace = if let Target::Resource { namespace, .. } = access.target { namespace } else { "" };
    let mut missing = Vec::new();
    for (binding, subject) in bindings_of(world, user, namespace) {
        match rules_of(world, &binding["roleRef"], binding.namespace()) {
            Ok(rules) if rules.iter().any(|rule| access.is_granted_by(rule)) => {
                return Decision { allowed: true, reason: format!("RBAC: allowed by {}", describe(binding, subject)) };
            }
            Ok(_) => {}
            Err(status) => missing.push(status.message),
        }
    }
    Decision {
        allowed: false,
        reason: if missing.is_empty() { String::new() } else { format!("RBAC: {}", aggregate(missing)) },
    }
}

/// Every rule that applies to a user in a namespace, and the errors for bound roles that do not exist.
pub(super) fn held_rules<'a>(world: &'a World, user: &User, namespace: &str) -> (Vec<&'a Json>, Vec<String>) {
    let (mut held, mut missing) = (Vec::new(), Vec::new());
    for (binding, _) in bindings_of(world, user, namespace) {
        match rules_of(world, &binding["roleRef"], binding.namespace()) {
            Ok(rules) => held.extend(rules),
            Err(status) => missing.push(status.message),
        }
    }
    (held, missing)
}

fn rules_of<'a>(world: &'a World, role: &Json, namespace: &str) -> Result<&'a [Json]> {
    let (resource, namespace) = if role["kind"] == "Role" { (ROLES, namespace) } else { (CLUSTER_ROLES, "") };
    let name = role["name"].str();
    // The authorizer reads a cache, whose errors name the kind rather than the resource.
    let absent = || Status::not_found(&Resource::new(&resource.group, resource.plural.trim_end_matches('s')), name);
    world.store.get(resource, namespace, name).map(|role| role["rules"].items()).ok_or_else(absent)
}

/// The bindings that name a user, each with the subject that does.
fn bindings_of<'a>(world: &'a World, user: &User, namespace: &str) -> impl Iterator<Item = (&'a Json, &'a Json)> {
    let bindings = world.store.all(CLUSTER_ROLE_BINDINGS).chain(world.store.within(ROLE_BINDINGS, namespace));
    bindings.filter_map(move |binding| {
        let names_user = |subject: &&Json| match subject["kind"].str() {
            "User" => subject["name"] == user.name.as_str(),
            "Group" => user.is_in(subject["name"].str()),
            _ => account_of(&user.name) == Some((home(binding, subject), subject["name"].str())),
        };
        Some((binding, binding["subjects"].items().iter().find(names_user)?))
    })
}

/// The namespace of a service account that a binding names.
fn home<'a>(binding: &'a Json, subject: &'a Json) -> &'a str {
    subject["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(binding.namespace())
}

fn describe(binding: &Json, subject: &Json) -> String {
    let source = match binding.namespace() {
        "" => format!("ClusterRoleBinding {:?}", binding.name()),
        namespace => format!("RoleBinding \"{}/{namespace}\"", binding.name()),
    };
    let receiver = match subject["kind"].str() {
        "ServiceAccount" => format!("ServiceAccount \"{}/{}\"", subject["name"].str(), home(binding, subject)),
        kind => format!("{kind} {:?}", subject["name"].str()),
    };
    format!("{source} of {} {:?} to {receiver}", binding["roleRef"]["kind"].str(), binding["roleRef"]["name"].str())
}
