//! LimitRanger: default and permitted resources in a namespace.

use crate::sim::{
    json::Json,
    kinds::pod::{Amounts, amounts, of_containers},
    resource::LIMIT_RANGES,
    status::aggregate,
    world::World,
};

pub fn default(world: &World, namespace: &str, pod: &mut Json) {
    for range in world.store.within(LIMIT_RANGES, namespace) {
        let mut notes = Vec::new();
        for (list, called) in [("containers", "container"), ("initContainers", "init container")] {
            for container in
                pod.at("spec").get_mut(list).filter(|list| !list.is_null()).into_iter().flat_map(Json::items_mut)
            {
                for (side, source) in [("requests", "defaultRequest"), ("limits", "default")] {
                    let mut set = Vec::new();
                    let limits =
                        range["spec"]["limits"].items().iter().rev().filter(|limit| limit["type"] == "Container");
                    for (name, amount) in limits.flat_map(|limit| limit[source].entries()) {
                        if container["resources"][side].get(name).is_none() {
                            container.at("resources").at(side).set(name, amount);
                            set.push(name.as_str());
                        }
                    }
                    set.sort_unstable();
                    let (side, name) = (side.trim_end_matches('s'), container["name"].str());
                    notes.extend((!set.is_empty()).then(|| format!("{} {side} for {called} {name}", set.join(", "))));
                }
            }
        }
        if !notes.is_empty() {
            let note = format!("LimitRanger plugin set: {}", notes.join("; "));
            pod.at("metadata").at("annotations").set("kubernetes.io/limit-ranger", note);
        }
    }
}

/// Checks a pod or a claim.
pub fn check(world: &World, namespace: &str, object: &Json) -> Result<(), String> {
    let spec = &object["spec"];
    let is_pod = object["kind"] == "Pod";
    for range in world.store.within(LIMIT_RANGES, namespace) {
        let mut faults = Vec::new();
        for limit in range["spec"]["limits"].items() {
            let mut judge = |requests, limits| faults.extend(violations(limit, &requests, &limits));
            match limit["type"].str() {
                "Container" => {
                    for container in spec["containers"].items().iter().chain(spec["initContainers"].items()) {
                        judge(amounts(&container["resources"]["requests"]), amounts(&container["resources"]["limits"]));
                    }
                }
                "Pod" if is_pod => judge(of_containers(spec, "requests"), of_containers(spec, "limits")),
                "PersistentVolumeClaim" if !is_pod => judge(amounts(&spec["resources"]["requests"]), Amounts::new()),
                _ => {}
            }
        }
        if !faults.is_empty() {
            return Err(aggregate(faults));
        }
    }
    Ok(())
}

fn violations(rule: &Json, requests: &Amounts, limits: &Amounts) -> Vec<String> {
    let kind = rule["type"].str();
    let mut faults = Vec::new();
    for (name, least) in amounts(&rule["min"]) {
        let fault = match (requests.get(&name), limits.get(&name)) {
            (None, _) => ".  No request is specified".into(),
            (Some(request), _) if *request < least => format!(", but request is {request}"),
            (_, Some(limit)) if *limit < least => format!(", but limit is {limit}"),
            _ => continue,
        };
        faults.push(format!("minimum {name} usage per {kind} is {least}{fault}"));
    }
    let is_claim = kind == "PersistentVolumeClaim";
    for (name, most) in amounts(&rule["max"]) {
        let fault = match (requests.get(&name), limits.get(&name)) {
            (None, _) if is_claim => ".  No request is specified".into(),
            (_, None) if !is_claim => ".  No limit is specified".into(),
            (_, Some(limit)) if *limit > most => format!(", but limit is {limit}"),
            (Some(request), _) if *request > most => format!(", but request is {request}"),
            _ => continue,
        };
        faults.push(format!("maximum {name} usage per {kind} is {most}{fault}"));
    }
    for (name, ratio) in amounts(&rule["maxLimitRequestRatio"]).into_iter().filter(|_| !is_claim) {
        let [request, limit] = [requests, limits].map(|side| side.get(&name).map_or(0, |amount| amount.millis()));
        let fault = match limit as f64 / request as f64 {
            _ if request == 0 => "no request is specified or request is 0".into(),
            _ if limit == 0 => "no limit is specified or limit is 0".into(),
            provided if provided * 1000.0 > ratio.millis() as f64 => format!("provided ratio is {provided:.6}"),
            _ => continue,
        };
        faults.push(format!("{name} max limit to request ratio per {kind} is {ratio}, but {fault}"));
    }
    faults
}
