//! What objects count for against a ResourceQuota.

use crate::sim::{
    json::{Json, Str, format_str},
    kinds::pod::{self, Amounts, amounts},
    quantity::Quantity,
    resource::{CLAIMS, PODS, Resource, SERVICES},
    world::World,
};

const CLASS_SUFFIX: &str = ".storageclass.storage.k8s.io/";

/// A quota's `status.used`, counted afresh. It leaves out what no served resource can count.
pub fn quota_usage(world: &World, quota: &Json) -> Json {
    let mut used = Amounts::new();
    let mut resources = Vec::new();
    for (name, resource) in
        quota["spec"]["hard"].entries().filter_map(|(name, _)| Some((name, counted_resource(name)?)))
    {
        if world.registry.serves(&resource) {
            used.insert(name.clone(), Quantity::default());
            resources.extend((!resources.contains(&resource)).then_some(resource));
        }
    }
    for resource in &resources {
        for object in
            world.store.within(resource, quota.namespace()).filter(|object| is_in_scope(quota, resource, object))
        {
            for (name, amount) in usage(resource, object) {
                used.entry(name).and_modify(|total| *total += amount);
            }
        }
    }
    Json::Object(used.into_iter().map(|(name, amount)| (name, amount.into())).collect())
}

/// The resource whose objects count for an entry of `spec.hard`.
pub fn counted_resource(name: &str) -> Option<Resource> {
    if let Some(counted) = name.strip_prefix("count/") {
        let (plural, group) = counted.split_once('.').unwrap_or((counted, ""));
        return Some(Resource::new(group, plural));
    }
    Some(match name {
        "configmaps" | "secrets" | "replicationcontrollers" | "resourcequotas" => Resource::new("", name),
        "services" | "services.nodeports" | "services.loadbalancers" => SERVICES.clone(),
        "persistentvolumeclaims" | "requests.storage" => CLAIMS.clone(),
        _ if name.contains(CLASS_SUFFIX) => CLAIMS.clone(),
        "pods" | "cpu" | "memory" | "ephemeral-storage" => PODS.clone(),
        "limits.cpu" | "limits.memory" | "limits.ephemeral-storage" => PODS.clone(),
        _ if name.starts_with("requests.") || name.starts_with("hugepages-") => PODS.clone(),
        _ => return None,
    })
}

/// What one object takes, by the names that a quota may limit.
pub fn usage(resource: &Resource, object: &Json) -> Amounts {
    let one = Quantity::from(1);
    let spec = &object["spec"];
    let mut used = Amounts::from([(format_str!("count/{resource}"), one)]);
    let mut count = |name: &str, amount| used.extend([(Str::from(name), amount)]);
    match resource.parts() {
        ("", "pods") if !matches!(object["status"]["phase"].str(), "Succeeded" | "Failed") => {
            count("pods", one);
            for (name, amount) in pod::requests(spec) {
                count(&format!("requests.{name}"), amount);
                count(&name, amount);
            }
            pod::limits(spec).into_iter().for_each(|(name, amount)| count(&format!("limits.{name}"), amount));
        }
        ("", "services") => {
            let is_balanced = spec["type"] == "LoadBalancer";
            let allocates = spec["allocateLoadBalancerNodePorts"].as_bool() != Some(false);
            let has_node_port = |port: &&Json| {
                spec["type"] == "NodePort" || (is_balanced && (allocates || port["nodePort"].int() != 0))
            };
            count("services", one);
            count("services.loadbalancers", i64::from(is_balanced).into());
            count("services.nodeports", (spec["ports"].items().iter().filter(has_node_port).count() as i64).into());
        }
        ("", "persistentvolumeclaims") => {
            let size = amounts(&spec["resources"]["requests"]).remove("storage").unwrap_or_default();
            let class = spec["storageClassName"].as_str().map(|class| format!("{class}{CLASS_SUFFIX}"));
            for prefix in class.into_iter().chain([String::new()]) {
                count(&format!("{prefix}persistentvolumeclaims"), one);
                count(&format!("{prefix}requests.storage"), size);
            }
        }
        ("", plural @ ("configmaps" | "secrets" | "replicationcontrollers" | "resourcequotas")) => count(plural, one),
        _ => {}
    }
    used
}

/// Whether an object falls under all of a quota's scopes.
pub fn is_in_scope(quota: &Json, resource: &Resource, object: &Json) -> bool {
    let spec = &object["spec"];
    let holds = |scope: &str, operator: &str, values: &[Json]| {
        let selects = |value: &Json| match operator {
            "In" => values.contains(value),
            "NotIn" => !values.contains(value),
            _ => value.str().is_empty() == (operator == "DoesNotExist"),
        };
        match scope {
            "VolumeAttributesClass" => resource == CLAIMS && selects(&spec["volumeAttributesClassName"]),
            _ if resource != PODS => false,
            "Terminating" | "NotTerminating" => spec["activeDeadlineSeconds"].is_null() == (scope == "NotTerminating"),
            "BestEffort" | "NotBestEffort" => {
                (pod::quality_of_service(spec) == "BestEffort") == (scope == "BestEffort")
            }
            "PriorityClass" => selects(&spec["priorityClassName"]),
            _ => has_affinity_across_namespaces(&spec["affinity"]),
        }
    };
    let expressions = quota["spec"]["scopeSelector"]["matchExpressions"].items();
    quota["spec"]["scopes"].items().iter().all(|scope| holds(scope.str(), "Exists", &[]))
        && expressions.iter().all(|term| holds(term["scopeName"].str(), term["operator"].str(), term["values"].items()))
}

fn has_affinity_across_namespaces(affinity: &Json) -> bool {
    let lists = ["podAffinity", "podAntiAffinity"].into_iter().flat_map(|side| affinity[side].entries());
    let mut terms = lists.flat_map(|(_, terms)| terms.items()).map(|term| term.get("podAffinityTerm").unwrap_or(term));
    terms.any(|term| !term["namespaces"].items().is_empty() || !term["namespaceSelector"].is_null())
}
