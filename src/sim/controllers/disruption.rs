//! PodDisruptionBudgets: how many of the selected pods may be evicted now.

use std::collections::BTreeMap;

use super::{
    agenda::Topic,
    conditions::{self, condition},
    context::{Context, count, scaled},
    index::Selection,
    ownership::controller_of,
    pods,
};
use crate::sim::{
    json::{Json, Map},
    resource::{DEPLOYMENTS, DISRUPTION_BUDGETS, Key, PODS},
    status::Result,
};

/// How long an eviction that was allowed may take to delete its pod.
const EVICTION_SECONDS: i64 = 120;

pub fn sync(cx: &mut Context, budget: &Json) -> Result<()> {
    let spec = &budget["spec"];
    let selected = cx.select(PODS, budget.namespace(), &Selection::new(&spec["selector"]));
    let (expected, desired) = match (spec.get("maxUnavailable"), &spec["minAvailable"]) {
        (Some(most), _) => {
            let expected = scale_of_owners(cx, &selected);
            (expected, (expected - scaled(most, expected, true)).max(0))
        }
        (None, share @ Json::Str(_)) => {
            let expected = scale_of_owners(cx, &selected);
            (expected, scaled(share, expected, true))
        }
        (None, least) => (if least.is_null() { 0 } else { selected.len() as i64 }, least.int()),
    };
    let mut status = budget["status"].clone();
    let pending = budget["status"]["disruptedPods"].entries().filter(|(name, since)| {
        cx.world.store.get(PODS, budget.namespace(), name).is_some_and(|pod| !pod.is_deleting())
            && since.as_time().is_some_and(|since| !cx.has_passed(since, EVICTION_SECONDS))
    });
    let pending: Map = pending.map(|(name, since)| (name.clone(), since.clone())).collect();
    let healthy =
        count(&selected, |pod| pods::is_ready(pod) && !pod.is_deleting() && pending.get(pod.name()).is_none());
    let allowed = if expected > 0 { (healthy - desired).max(0) } else { 0 };
    status.set("currentHealthy", healthy);
    status.set("desiredHealthy", desired);
    status.set_or_remove("disruptedPods", (!pending.is_empty()).then_some(pending));
    status.set("disruptionsAllowed", allowed);
    status.set("expectedPods", expected);
    status.set("observedGeneration", &budget["metadata"]["generation"]);
    let mut verdict = condition(
        "DisruptionAllowed",
        allowed > 0,
        if allowed > 0 { "SufficientPods" } else { "InsufficientPods" },
        "",
    );
    verdict.set("message", "");
    verdict.set("observedGeneration", &budget["metadata"]["generation"]);
    conditions::set(&mut status, verdict, cx.now());
    cx.set_status(DISRUPTION_BUDGETS, budget, status).map(drop)
}

/// The replicas that the pods' controllers want in all. A Deployment speaks for its ReplicaSets.
fn scale_of_owners(cx: &mut Context, selected: &[Json]) -> i64 {
    let owners: BTreeMap<&str, &Json> =
        selected.iter().filter_map(controller_of).map(|owner| (owner["uid"].str(), owner)).collect();
    let (namespace, mut scales) = (&cx.task.key.namespace, BTreeMap::new());
    for reference in owners.into_values() {
        let Some(served) = cx.world.registry.by_kind(reference["apiVersion"].str(), reference["kind"].str()) else {
            continue;
        };
        let mut key = Key::new(&served.resource, namespace, reference["name"].str());
        if let Some(above) =
            cx.world.store.find(&key).and_then(controller_of).filter(|above| above["kind"] == "Deployment")
        {
            key = Key::new(DEPLOYMENTS, namespace, above["name"].str());
        }
        scales.insert(key.clone(), cx.world.store.find(&key).map_or(0, |owner| owner["spec"]["replicas"].int()));
        cx.watch(Topic::Object(key));
    }
    scales.into_values().sum()
}
