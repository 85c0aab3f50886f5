//! Nobody may grant what they do not hold, unless they may `escalate` or `bind`.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    MASTERS,
    rbac::{Access, Target, decide, held_rules},
};
use crate::sim::{
    json::{Json, Str, json},
    resource::{CLUSTER_ROLES, ROLES},
    status::{Result, Status},
    world::World,
    write::Attempt,
};

/// Checks the creation or update of a role or a binding. Anything else passes.
pub fn prevent_escalation(world: &World, attempt: &Attempt, object: &Json) -> Result<()> {
    let Attempt { resource, namespace, user, .. } = *attempt;
    if resource.group != ROLES.group
        || object.is_null()
        || user.is_in(MASTERS)
        || only_collects_garbage(attempt, object)
    {
        return Ok(());
    }
    let refuse = |why: &str| Status::forbidden(resource, object.name(), why);
    let may = |access| decide(world, user, &access).allowed;
    if let Some(role) = object.get("roleRef") {
        let (roles, home) = if role["kind"] == "Role" { (ROLES, namespace) } else { (CLUSTER_ROLES, "") };
        let name = role["name"].str();
        if may(Access::to_object("bind", roles, namespace, name)) {
            return Ok(());
        }
        let role = world.store.get(roles, home, name).ok_or_else(|| Status::not_found(resource, name))?;
        return confirm_held(world, attempt, role["rules"].items()).map_err(|why| refuse(&why));
    }
    // A creation's path holds no name, so a right that is limited to names does not cover it.
    if may(Access::to_object("escalate", resource, namespace, attempt.old.map_or("", Json::name))) {
        return Ok(());
    }
    confirm_held(world, attempt, object["rules"].items()).map_err(|why| refuse(&why))?;
    let aggregates = |role: &Json| !role["aggregationRule"]["clusterRoleSelectors"].items().is_empty();
    if aggregates(object) || attempt.old.is_some_and(aggregates) {
        let everything = json!([{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}, {"verbs": ["*"], "nonResourceURLs": ["*"]}]);
        confirm_held(world, attempt, everything.items())
            .map_err(|_| refuse("must have cluster-admin privileges to use the aggregationRule"))?;
    }
    Ok(())
}

fn only_collects_garbage(attempt: &Attempt, object: &Json) -> bool {
    let essence = |object: &Json| {
        let mut object = object.clone();
        for key in ["ownerReferences", "finalizers", "managedFields"] {
            object.at("metadata").remove(key);
        }
        object
    };
    attempt.old.is_some_and(|old| essence(old) == essence(object))
}

fn confirm_held(world: &World, attempt: &Attempt, rules: &[Json]) -> Result<(), String> {
    let (held, unresolved) = held_rules(world, attempt.user, attempt.namespace);
    let lacks = |verb, target| !held.iter().any(|rule| Access { verb, target }.is_granted_by(rule));
    let mut verbs_lacking: BTreeMap<(&str, &str, Option<&str>), Vec<&str>> = BTreeMap::new();
    let mut lines = BTreeSet::new();
    for rule in rules {
        let listed = |key: &str| rule[key].items().iter().map(Json::str);
        let mut names: Vec<Option<&str>> = listed("resourceNames").map(Some).collect();
        if names.is_empty() {
            names.push(None);
        }
        for (group, whole) in listed("apiGroups").flat_map(|group| listed("resources").map(move |whole| (group, whole)))
        {
            let (resource, subresource) = whole.split_once('/').unwrap_or((whole, ""));
            for (verb, name) in listed("verbs").flat_map(|verb| names.iter().map(move |name| (verb, *name))) {
                if lacks(
                    verb,
                    Target::Resource { group, resource, subresource, namespace: "", name: name.unwrap_or("") },
                ) {
                    verbs_lacking.entry((group, whole, name)).or_default().push(verb);
                }
            }
        }
        for (path, verb) in listed("nonResourceURLs").flat_map(|path| listed("verbs").map(move |verb| (path, verb))) {
            if lacks(verb, Target::Path(path)) {
                lines.insert(format!("{{NonResourceURLs:[{path:?}], Verbs:[{verb:?}]}}"));
            }
        }
    }
    lines.extend(verbs_lacking.into_iter().map(|((group, resource, name), verbs)| {
        let name = name.map(|name| format!("ResourceNames:[{name:?}], ")).unwrap_or_default();
        format!("{{APIGroups:[{group:?}], Resources:[{resource:?}], {name}Verbs:{}}}", quoted(verbs))
    }));
    if lines.is_empty() {
        return Ok(());
    }
    let (user, groups) = (&attempt.user.name, quoted(attempt.user.groups.iter().map(Str::as_str)));
    let lines = Vec::from_iter(lines).join("\n");
    let unresolved =
        if unresolved.is_empty() { String::new() } else { format!("; resolution errors: [{}]", unresolved.join(" ")) };
    Err(format!(
        "user {user:?} (groups={groups}) is attempting to grant RBAC permissions not currently held:\n{lines}{unresolved}"
    ))
}

/// As Go's `%q` prints a list.
fn quoted<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", items.into_iter().map(|item| format!("{item:?}")).collect::<Vec<_>>().join(" "))
}
