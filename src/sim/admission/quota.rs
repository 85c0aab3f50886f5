//! ResourceQuota: refusing what would exceed a quota, and charging what does not.

use super::{
    forbidden,
    usage::{counted_resource, is_in_scope, usage},
};
use crate::sim::{
    json::{Json, Str},
    kinds::pod::{Amounts, amounts},
    resource::{PODS, QUOTAS},
    status::Result,
    world::World,
    write::{Attempt, Component},
};

pub fn charge(world: &mut World, attempt: &Attempt, object: &Json) -> Result<()> {
    let resource = attempt.resource;
    let mut charged = Vec::new();
    // Only what the quota controller has put in the status is enforced.
    for quota in world.store.within(QUOTAS, attempt.namespace).filter(|quota| is_in_scope(quota, resource, object)) {
        let (mut hard, used) = (amounts(&quota["status"]["hard"]), amounts(&quota["status"]["used"]));
        hard.retain(|name, _| counted_resource(name).as_ref() == Some(resource));
        let refuse = |why: String| Err(forbidden(attempt, object, &why));
        if let Some(missing) =
            (resource == PODS && attempt.old.is_none()).then(|| unspecified(&hard, &object["spec"])).flatten()
        {
            return refuse(format!("failed quota: {}: must specify {missing}", quota.name()));
        }
        let before = attempt
            .old
            .filter(|old| is_in_scope(quota, resource, old))
            .map(|old| usage(resource, old))
            .unwrap_or_default();
        let mut requested = usage(resource, object);
        requested.retain(|name, amount| {
            *amount -= before.get(name).copied().unwrap_or_default();
            amount.is_positive() && hard.contains_key(name)
        });
        if requested.is_empty() {
            continue;
        }
        if hard.keys().any(|name| !used.contains_key(name)) {
            let names = Vec::from_iter(hard.keys().map(Str::as_str)).join(",");
            return refuse(format!("status unknown for quota: {}, resources: {names}", quota.name()));
        }
        let exceeded: Vec<&Str> =
            requested.keys().filter(|name| used[*name] + requested[*name] > hard[*name]).collect();
        if !exceeded.is_empty() {
            let [requested, used, limited] = [&requested, &used, &hard].map(|amounts| {
                Vec::from_iter(exceeded.iter().map(|name| format!("{name}={}", amounts[*name]))).join(",")
            });
            return refuse(format!(
                "exceeded quota: {}, requested: {requested}, used: {used}, limited: {limited}",
                quota.name()
            ));
        }
        let mut quota = quota.clone();
        requested.iter().for_each(|(name, amount)| quota.at("status").at("used").set(name, used[name] + *amount));
        charged.push(quota);
    }
    for quota in charged.into_iter().filter(|_| !attempt.dry_run) {
        world.update_subresource(Component("kube-apiserver"), QUOTAS, "status", quota)?;
    }
    Ok(())
}

/// Where CPU or memory is limited, every container has to say what it takes.
fn unspecified(hard: &Amounts, spec: &Json) -> Option<String> {
    let missing = hard.keys().filter(|_| spec["resources"].is_null()).filter_map(|name| {
        let (side, what) = name.split_once('.').unwrap_or(("requests", name));
        let containers = spec["containers"].items().iter().chain(spec["initContainers"].items());
        let silent = containers
            .filter(|container| matches!(what, "cpu" | "memory") && container["resources"][side][what].is_null());
        let mut silent: Vec<&str> = silent.map(|container| container["name"].str()).collect();
        silent.sort_unstable();
        (!silent.is_empty()).then(|| format!("{name} for: {}", silent.join(",")))
    });
    missing.reduce(|all, next| all + "; " + &next)
}
