//! Deleting the objects that a step made, and nothing with them that it did not.

use futures::{StreamExt, TryStreamExt, stream};

use crate::engine::{
    api::{Address, Catalogue, Collection, Live, Resource, resource::group_of},
    journal::{Claim, Name, Record},
    json::items,
    object::{Stage, served_by},
    problem::Result,
    step::Step,
    wait::Target,
};

/// Kinds that cannot be listed, or whose objects only mirror or coordinate others.
const BYPRODUCTS: [&str; 6] = ["Binding", "Endpoints", "Event", "Lease", "LocalSubjectAccessReview", "PodMetrics"];

/// What every namespace is given.
const FURNITURE: [(&str, &str); 2] = [("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")];

/// Deletes what the step named `maker` made, in the reverse of the order of writes.
pub async fn remove(step: &Step, maker: &str) -> Result {
    let claims: Vec<(Name, Claim)> = step.journal().past(|past| past.claims_of(maker));
    if claims.is_empty() {
        return Ok(());
    }
    let catalogue = step.catalogue_newer_than(Some(&step.catalogue().await?)).await?;
    let mut placed = Vec::new();
    for (name, claim) in &claims {
        placed.extend(address_of(step, &catalogue, name, &claims).await?.map(|address| (address, claim.clone())));
    }
    for stage in Stage::ALL.into_iter().rev() {
        let due = placed.iter().filter(|(address, _)| Stage::of(address.kind()) == stage);
        let deletes: Vec<_> = due.map(|(address, claim)| delete(step, address, claim)).collect();
        let going: Vec<Option<Target>> = stream::iter(deletes).buffered(step.concurrency()).try_collect().await?;
        step.wait_for(going.into_iter().flatten().collect()).await?;
    }
    for (object, _) in claims {
        step.journal().mention(Record::Owner { step: maker.into(), object, uid: None });
    }
    Ok(())
}

/// None if its kind is gone, or goes with a broken APIService that is among `fellows`.
async fn address_of(
    step: &Step,
    served: &Catalogue,
    object: &Name,
    fellows: &[(Name, Claim)],
) -> Result<Option<Address>> {
    let [group, kind, namespace, name] = object.parts();
    let registers = |(fellow, _): &(Name, Claim)| {
        let [_, kind, _, name] = fellow.parts();
        kind == "APIService" && name.split_once('.').is_some_and(|(_, registered)| registered == group)
    };
    let is_broken = served.broken().iter().any(|broken| group_of(broken) == group);
    let resource = match served.in_group(group, kind) {
        None if is_broken && !fellows.iter().any(registers) => {
            Some(step.await_kind(kind, group, |served| served.in_group(group, kind)).await?)
        }
        found => found.cloned(),
    };
    Ok(resource.map(|resource| resource.object(namespace, name)))
}

async fn delete(step: &Step, address: &Address, claim: &Claim) -> Result<Option<Target>> {
    let Some(live) = step.get(address).await? else { return Ok(None) };
    if !claim.covers(&live) {
        if claim.uid.is_some() {
            step.note(&format!("{address} is kept: someone has made it anew since the plan did"));
        }
        return Ok(None);
    }
    if let Some(stranger) = stranger_in(step, address, &live).await? {
        step.note(&format!("{address} is kept: deleting it would take {stranger} too, which the plan did not make"));
        return Ok(None);
    }
    Ok(step.delete_exactly(address, &live).await?.map(|live| Target::going(address.clone(), live)))
}

/// An object that would go with this Namespace or CRD, and that is neither the plan's nor a byproduct.
async fn stranger_in(step: &Step, address: &Address, live: &Live) -> Result<Option<Address>> {
    let (kinds, namespace): (Vec<Resource>, _) = match address.kind() {
        _ if live.is_being_deleted() => return Ok(None),
        "Namespace" => {
            let catalogue = step.catalogue().await?;
            let is_preferred =
                |kind: &&Resource| catalogue.in_group(group_of(&kind.api_version), &kind.kind) == Some(*kind);
            let held = catalogue.resources().filter(|kind| kind.namespaced && !BYPRODUCTS.contains(&&*kind.kind));
            (held.filter(is_preferred).cloned().collect(), &*address.name)
        }
        "CustomResourceDefinition" => (served_by(&live["spec"]).into_iter().take(1).collect(), ""),
        _ => return Ok(None),
    };
    for kind in kinds {
        // Without a namespace in its path, a list spans them all.
        let spanning = Resource { namespaced: !namespace.is_empty(), ..kind.clone() };
        for held in step.list_if_served(&Collection::new(&spanning, namespace)).await? {
            let place = kind.object(&held.meta.namespace, &held.meta.name);
            let is_ours = step
                .journal()
                .past(|past| past.objects.get(&Name::of(&place)).is_some_and(|claim| claim.covers(&held)));
            let goes_anyway = held.is_being_deleted() || !items(&held.meta.owner_references).is_empty();
            if !is_ours && !goes_anyway && !FURNITURE.contains(&(place.kind(), &place.name)) {
                return Ok(Some(place));
            }
        }
    }
    Ok(None)
}
