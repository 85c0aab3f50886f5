//! Refusing a plan that cannot work before it has changed anything.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    api::{
        Catalogue, Collection, Resource,
        resource::{CRDS, api_service_of, group_of, is_built_in},
    },
    json::{items, text},
    object::{Object, Stage, served_by},
    problem::{Problem, Result},
    runner::Errand,
    step::Step,
};
use crate::{cause::Cause, input};

/// How many further refused objects a failure lists.
const LISTED: usize = 12;

impl Step {
    /// Checks that every kind in the whole plan is served, or may come to be. The first write of a run waits for this.
    pub async fn preflight(&self) -> Result {
        if !self.policy().preflight || self.run.errand == Errand::Destroy {
            return Ok(());
        }
        if let Some(verdict) = self.run.preflight.lock().clone() {
            return verdict;
        }
        let catalogue = self.catalogue().await?;
        let due = self.run.plan.0.steps.iter().filter(|step| self.run.applies(step) != Some(false));
        let objects: Vec<&Object> = due.flat_map(|step| step.action.objects()).collect();
        let mut refused = unaccounted_for(&objects, &catalogue);
        let awaits_others = self.run.plan.0.steps.iter().any(|step| step.action.awaits_others());
        if awaits_others || may_create_crds(&objects) {
            refused.retain(|object| is_built_in(object.api_version()));
        }
        // Discovery lacks a CRD that is not established yet, and all of them just after the API server restarts.
        if !refused.is_empty() && !refused.iter().any(|object| is_built_in(object.api_version())) {
            let crds = match self.list(&Collection::new(&CRDS, "")).await {
                Err(problem) if problem.cause == Cause::RbacDelayed => None,
                list => list?.items,
            };
            let defined = kinds(crds.iter().flatten().flat_map(|crd| served_by(&crd["spec"])));
            refused.retain(|object| !defined.contains(&kind_of(object)));
        }
        self.run.preflight.lock().insert(refusal(&refused, &catalogue)).clone()
    }
}

fn kind_of(object: &Object) -> (String, String) {
    (object.api_version().into(), object.kind().into())
}

fn kinds(resources: impl Iterator<Item = Resource>) -> BTreeSet<(String, String)> {
    resources.map(|resource| (resource.api_version.into(), resource.kind.into())).collect()
}

/// The objects whose kind is neither served, nor defined or registered by the plan, nor in a group that may recover.
fn unaccounted_for<'a>(objects: &[&'a Object], catalogue: &Catalogue) -> Vec<&'a Object> {
    let defined = kinds(objects.iter().flat_map(|object| object.defines()));
    let registered: BTreeSet<&str> =
        objects.iter().filter(|object| object.built_in_kind() == "APIService").map(|object| object.name()).collect();
    let accounted_for = |object: &Object| {
        catalogue.find(object.api_version(), object.kind()).is_some()
            || catalogue.broken().contains(object.api_version())
            || defined.contains(&kind_of(object))
            || registered.contains(&*api_service_of(object.api_version()))
    };
    objects.iter().copied().filter(|object| !accounted_for(object)).collect()
}

/// Whether the plan runs something and grants the right to create CRDs, as it does for an operator that brings its own.
fn may_create_crds(objects: &[&Object]) -> bool {
    let allows =
        |list: &Value, wanted: &[&str]| items(list).iter().any(|item| item == "*" || wanted.contains(&text(item)));
    let grants = |object: &&Object| match object.built_in_kind() {
        "ClusterRole" => items(&object.value["rules"]).iter().any(|rule| {
            allows(&rule["resources"], &["customresourcedefinitions"]) && allows(&rule["verbs"], &["create", "patch"])
        }),
        "ClusterRoleBinding" => object.value["roleRef"]["name"] == "cluster-admin",
        _ => false,
    };
    objects.iter().any(|object| object.stage() == Stage::Workloads) && objects.iter().any(grants)
}

fn refusal(refused: &[&Object], catalogue: &Catalogue) -> Result {
    // A removed API comes first, since a CRD written in one explains the unknown kinds after it.
    let Some(first) = refused.iter().find(|object| is_built_in(object.api_version())).or(refused.first()) else {
        return Ok(());
    };
    let mut named = BTreeSet::from([kind_of(first)]);
    let others = refused.iter().filter(|object| named.insert(kind_of(object))).take(LISTED);
    let others: Vec<String> =
        others.map(|object| format!("{}: {}", object.origin, unserved(object, catalogue).summary)).collect();
    let problem = unserved(first, catalogue).about(format!(
        "{}/{} at {}",
        first.kind().to_lowercase(),
        first.name(),
        first.origin
    ));
    Err(problem.shown_by(others).shown_by(["nothing was written".to_owned()]))
}

/// Why the cluster does not serve an object's kind.
pub fn unserved(object: &Object, catalogue: &Catalogue) -> Problem {
    let (api_version, kind) = (object.api_version(), object.kind());
    let not_served = format!("the cluster does not serve {kind} in {api_version}");
    let related =
        |other: &str| group_of(other) == group_of(api_version) || (is_built_in(other) && is_built_in(api_version));
    if let Some(other) = catalogue.resources().find(|resource| resource.kind == kind && related(&resource.api_version))
    {
        return Problem::lasting(Cause::ApiRemoved, format!("{not_served}; it does in {}", other.api_version));
    }
    let siblings = catalogue.resources().filter(|resource| resource.api_version == api_version);
    let is_slip = |near: &&str| strsim::damerau_levenshtein(&near.to_lowercase(), &kind.to_lowercase()) <= 2;
    match input::nearest(kind, siblings.map(|resource| resource.kind.as_str())).filter(is_slip) {
        Some(near) => Problem::lasting(Cause::InvalidObject, format!("{not_served}; did you mean `{near}`?")),
        None if is_built_in(api_version) => Problem::lasting(Cause::ApiRemoved, not_served),
        None => Problem::lasting(Cause::ObjectMissing, format!("{not_served}, and nothing in the plan brings its CRD"))
            .advising("Install the CRD first, or add it to the plan."),
    }
}
