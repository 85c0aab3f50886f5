//! The little that may change in a pod, through each of its subresources.

use super::{MIRROR, metadata_and_spec, placement};
use crate::sim::{
    json::{Json, json},
    kinds::{
        edit::{erase, restore, visit},
        pod,
        strategy::pod::APP_ARMOR_PREFIX,
        syntax,
        validation::{address, diff, field::Field, metadata},
    },
};

const LISTS: [&str; 2] = ["containers", "initContainers"];

fn whole(pod: Field, old: &Json) {
    metadata::standard_update(pod, old);
    metadata_and_spec(pod);
    annotations(pod, old);
}

fn annotations(pod: Field, old: &Json) {
    let annotations = pod.at("metadata.annotations");
    let guarded = |key: &str| match key {
        MIRROR => Some("mirror pod annotation"),
        _ => key.starts_with(APP_ARMOR_PREFIX).then_some("AppArmor annotations"),
    };
    for (key, _) in old.annotations().entries().filter(|(key, value)| annotations.get(key) != Some(value)) {
        guarded(key).inspect(|what| annotations.key(key).forbidden(&format!("may not remove or update {what}")));
    }
    for (key, _) in annotations.entries().filter(|(key, _)| old.annotations().get(key).is_none()) {
        guarded(key).inspect(|what| annotations.key(key).forbidden(&format!("may not add {what}")));
    }
}

/// `spec`, with these members of each container as they are in `old`.
fn with_old(spec: &Json, old: &Json, members: &[&str]) -> Json {
    let mut spec = spec.clone();
    for list in LISTS {
        let mut before = old[list].items().iter();
        visit(&mut spec, list, |container| restore(container, before.next().unwrap_or(&Json::Null), members));
    }
    spec
}

pub fn update(pod: Field, old: &Json) {
    whole(pod, old);
    let (spec, old) = (pod.at("spec"), &old["spec"]);
    for list in LISTS {
        if spec[list].items().len() != old[list].items().len() {
            return spec.at(list).forbidden("pod updates may not add or remove containers");
        }
        for container in spec.each(list) {
            let Some(image) = container.needed("image") else { continue };
            image.invalid_if(image.str().trim() != image.str(), "must not have leading or trailing whitespace");
        }
    }
    let deadline = spec.at("activeDeadlineSeconds");
    match (deadline.as_int(), old["activeDeadlineSeconds"].as_int()) {
        (Some(..0 | 0x8000_0000..), _) => return deadline.invalid("must be between 0 and 2147483647, inclusive"),
        (Some(now), Some(before)) if now > before => {
            return deadline.invalid("must be less than or equal to previous value");
        }
        (None, Some(_)) => deadline.invalid_as(Json::Null, "must not update from a positive integer to nil value"),
        _ => {}
    }
    let untimed = |spec: &Json| {
        let mut tolerations = spec["tolerations"].clone();
        erase(&mut tolerations, &["tolerationSeconds"]);
        tolerations
    };
    let kept = untimed(&spec);
    if untimed(old).items().iter().all(|toleration| kept.items().contains(toleration)) {
        spec.each("tolerations").for_each(placement::toleration);
    } else {
        spec.at("tolerations").forbidden("existing toleration can not be modified except its tolerationSeconds");
    }
    for gate in spec.each("schedulingGates").filter(|gate| !old["schedulingGates"].items().contains(gate)) {
        gate.at("name")
            .forbidden(&format!("only deletion is allowed, but found new scheduling gate '{}'", gate["name"].str()));
    }
    let mut rest = with_old(&spec, old, &["image"]);
    restore(&mut rest, old, &["activeDeadlineSeconds", "tolerations", "schedulingGates"]);
    if !old["schedulingGates"].is_null() {
        narrow_while_gated(spec, old, &mut rest);
    }
    if rest != *old {
        spec.forbidden(&format!(
            "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,\
             `spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),\
             `spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)\n{}",
            diff::between("PodSpec", old, &rest)
        ));
    }
}

/// Until it is scheduled, a gated pod's choice of nodes may be narrowed.
fn narrow_while_gated(spec: Field, old: &Json, rest: &mut Json) {
    let selector = spec.at("nodeSelector");
    if old["nodeSelector"].entries().any(|(key, value)| selector.get(key) != Some(value)) {
        selector
            .invalid_as(selector.value, "only additions to spec.nodeSelector are allowed (no mutations or deletions)");
    }
    restore(rest, old, &["nodeSelector"]);
    let path = format!("affinity.nodeAffinity.{}.nodeSelectorTerms", placement::REQUIRED);
    let (terms, before) = (spec.at(&path), &old["affinity"]["nodeAffinity"][placement::REQUIRED]["nodeSelectorTerms"]);
    if !before.is_null() && terms.items().len() != before.items().len() {
        terms.invalid_struct(
            "NodeSelectorTerm",
            "no additions/deletions to non-empty NodeSelectorTerms list are allowed",
        );
    } else {
        for (term, before) in terms.elements().zip(before.items()) {
            if !["matchExpressions", "matchFields"]
                .iter()
                .all(|list| term[*list].items().starts_with(before[*list].items()))
            {
                term.invalid_struct("NodeSelectorTerm", "only additions are allowed (no mutations or deletions)");
            }
        }
    }
    restore(rest.at("affinity"), &old["affinity"], &["nodeAffinity"]);
    if old["affinity"].is_null() && rest["affinity"].entries().next().is_none() {
        rest.remove("affinity");
    }
}

pub fn ephemeral_containers(pod: Field, old: &Json) {
    whole(pod, old);
    let containers = pod.at("spec.ephemeralContainers");
    for before in old["spec"]["ephemeralContainers"].items() {
        let fault = match containers.items().iter().find(|container| container["name"] == before["name"]) {
            None => "removed\n".into(),
            Some(now) if now == before => continue,
            Some(now) => format!("changed\n{}", diff::between("EphemeralContainer", before, now)),
        };
        containers.forbidden(&format!("existing ephemeral containers {} may not be {fault}", before["name"]));
    }
}

pub fn resize(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    metadata_and_spec(object);
    let (spec, class) = (object.at("spec"), &old["status"]["qosClass"]);
    if *class != pod::quality_of_service(&spec) {
        spec.invalid_as(class, "Pod QOS Class may not change as a result of resizing");
    }
    let old = &old["spec"];
    let mut rest = with_old(&spec, old, &["resizePolicy"]);
    for list in LISTS {
        for (container, before) in spec.each(list).zip(old[list].items()) {
            for side in ["requests", "limits"] {
                let removed = before["resources"][side]
                    .entries()
                    .any(|(name, _)| container["resources"][side].get(name).is_none());
                container.at("resources").at(side).forbidden_if(removed, &format!("resource {side} cannot be removed"));
            }
        }
    }
    let mut old = json!(old);
    for spec in [&mut rest, &mut old] {
        for list in LISTS {
            visit(spec, list, |container| {
                if list == "containers" || pod::is_sidecar(container) {
                    for side in ["resources.requests", "resources.limits"] {
                        visit(container, side, |amounts| erase(amounts, &["cpu", "memory"]));
                    }
                    container.at("resources").map_mut().retain(|_, amounts| amounts.entries().next().is_some());
                }
            });
        }
    }
    spec.forbidden_if(rest != old, "only cpu and memory resources are mutable");
}

pub fn status(pod: Field, old: &Json) {
    annotations(pod, old);
    let status = pod.at("status");
    for condition in status.each("conditions") {
        condition.at("type").called("Type").is(syntax::qualified_name);
        condition.at("observedGeneration").within(0.., "must be a non-negative integer");
    }
    if status["nominatedNodeName"] != old["status"]["nominatedNodeName"] {
        status.at("nominatedNodeName").may_be(syntax::dns_subdomain);
    }
    status.at("observedGeneration").within(0.., "must be a non-negative integer");
    status.at("qosClass").immutable(&old["status"]["qosClass"]);
    let policy = old["spec"]["restartPolicy"].str();
    for list in ["containerStatuses", "initContainerStatuses"].into_iter().filter(|_| policy != "Always") {
        for container in status.each(list).filter(|container| container["state"]["terminated"].is_null()) {
            let is_named = |other: &&Json| other["name"] == container["name"];
            let ended =
                old["status"][list].items().iter().find(is_named).and_then(|before| before["state"].get("terminated"));
            let restarts = old["spec"]["initContainers"].items().iter().find(is_named).is_some_and(pod::is_sidecar);
            let finished = ended.is_some_and(|ended| policy == "Never" || ended["exitCode"].int() == 0);
            container
                .at("state")
                .forbidden_if(finished && !restarts, "may not be transitioned to non-terminated state");
        }
    }
    for claim in status.each("resourceClaimStatuses") {
        let is_known = pod["spec"]["resourceClaims"].items().iter().any(|known| known["name"] == claim["name"]);
        claim.at("name").invalid_if(!is_known, "must match the name of an entry in `spec.resourceClaims`");
        claim.if_some("resourceClaimName", |name| name.called("name").is(syntax::dns_subdomain));
    }
    let addresses: Vec<_> = status.each("podIPs").filter_map(|entry| address::ip(entry.inline("ip"))).collect();
    if address::repeats_a_family(&addresses) {
        status.at("podIPs").invalid_struct("PodIP", "may specify no more than one IP for each IP family");
    }
    if let Some(first) = status.each("hostIPs").next().filter(|first| first["ip"].str() != status["hostIP"].str()) {
        first.at("ip").invalid("must be equal to `hostIP`");
    }
    status.each("hostIPs").for_each(|entry| _ = address::ip(entry.inline("ip")));
    for list in ["containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses"] {
        for container in status.each(list) {
            let user = container.at("user.linux");
            [user.at("uid"), user.at("gid")]
                .into_iter()
                .chain(user.each("supplementalGroups"))
                .for_each(super::security::identity);
        }
    }
}
