//! The names that a CustomResourceDefinition is granted, and the conditions that say so.

use crate::sim::{
    json::{Json, json},
    resource::CRDS,
    status::aggregate,
    world::World,
};

pub const APPROVAL: &str = "api-approved.kubernetes.io";

/// `acceptedNames`, and the conditions in their order and without their times, once the API server has seen `crd`.
/// If `NamesAccepted` is not true, the answer may change when another definition of the group does.
pub fn establish(world: &World, crd: &Json) -> (Json, Vec<Json>) {
    let (names, conflict) = grant_names(world, crd);
    let is_established = crd.holds("Established") || conflict.is_none();
    let mut conditions = Vec::from_iter(approval(crd));
    conditions.push(match conflict {
        Some((reason, message)) => condition("NamesAccepted", false, reason, &message),
        None => condition("NamesAccepted", true, "NoConflicts", "no conflicts found"),
    });
    conditions.push(match is_established {
        true => condition("Established", true, "InitialNamesAccepted", "the initial names have been accepted"),
        false => condition("Established", false, "NotAccepted", "not all names are accepted"),
    });
    (names, conditions)
}

fn condition(kind: &str, holds: bool, reason: &str, message: &str) -> Json {
    json!({"type": kind, "status": if holds { "True" } else { "False" }, "reason": reason, "message": message})
}

/// The names that are free or already its own, and the last conflict.
fn grant_names(world: &World, crd: &Json) -> (Json, Option<(&'static str, String)>) {
    let (wanted, held) = (&crd["spec"]["names"], &crd["status"]["acceptedNames"]);
    if wanted == held {
        return (held.clone(), None);
    }
    let neighbours = world.store.all(CRDS).filter(|other| other["spec"]["group"] == crd["spec"]["group"]);
    let (mut resources, mut kinds) = (Vec::new(), Vec::new());
    for names in neighbours.map(|other| &other["status"]["acceptedNames"]) {
        resources.extend([&names["plural"], &names["singular"]].into_iter().chain(names["shortNames"].items()));
        kinds.extend([&names["kind"], &names["listKind"]]);
    }
    let (mut granted, mut conflict) = (held.clone(), None);
    for (key, reason, taken) in [
        ("plural", "PluralConflict", &resources),
        ("singular", "SingularConflict", &resources),
        ("shortNames", "ShortNamesConflict", &resources),
        ("kind", "KindConflict", &kinds),
        ("listKind", "ListKindConflict", &kinds),
    ] {
        let [asked, own] =
            [&wanted[key], &held[key]].map(|names| names.as_array().unwrap_or(std::slice::from_ref(names)));
        let clashes = asked.iter().filter(|name| !name.is_null() && !own.contains(name) && taken.contains(name));
        let clashes: Vec<String> = clashes.map(|name| format!("{name} is already in use")).collect();
        if clashes.is_empty() {
            granted.set_or_remove(key, &wanted[key]);
        } else {
            conflict = Some((reason, aggregate(clashes)));
        }
    }
    granted.set_or_remove("categories", &wanted["categories"]);
    (granted, conflict)
}

/// Whether the group belongs to the Kubernetes project, whose approval a definition then has to cite.
pub fn is_protected(group: &str) -> bool {
    ["k8s.io", "kubernetes.io"]
        .iter()
        .any(|own| group.strip_suffix(own).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

fn approval(crd: &Json) -> Option<Json> {
    const KIND: &str = "KubernetesAPIApprovalPolicyConformant";
    let citation = crd.annotations()[APPROVAL].as_str().filter(|_| is_protected(crd["spec"]["group"].str()))?;
    Some(match citation.starts_with("unapproved") {
        true => condition(KIND, false, "UnapprovedAnnotation", &format!("not approved: {citation:?}")),
        false => condition(KIND, true, "ApprovedAnnotation", &format!("approved in {citation}")),
    })
}
