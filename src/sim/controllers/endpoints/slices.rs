//! Sharing endpoints out among EndpointSlices, moving as few as possible.

use std::collections::BTreeMap;

use super::{OWN_SLICES, SERVICE_NAME, TRIGGER_TIME};
use crate::sim::{
    controllers::{
        context::{Context, list_or_null},
        ownership,
    },
    json::{Json, Str, format_str, json},
    resource::ENDPOINT_SLICES,
    status::Result,
};

const MANAGED_BY: &str = "endpointslice.kubernetes.io/managed-by";
const CAPACITY: usize = 100;

/// Endpoints that serve at the same ports.
pub struct Group {
    ports: Json,
    /// By address and target.
    endpoints: BTreeMap<(Str, Str), Json>,
}

/// By the text of their ports.
pub type Groups = BTreeMap<String, Group>;

fn identity(endpoint: &Json) -> (Str, Str) {
    (endpoint["addresses"][0].str().into(), endpoint["targetRef"]["name"].str().into())
}

pub fn add(groups: &mut Groups, ports: Json, endpoint: Json) {
    let group = groups.entry(ports.to_string()).or_insert_with(|| Group { ports, endpoints: BTreeMap::new() });
    group.endpoints.insert(identity(&endpoint), endpoint);
}

/// Makes the slices that `manager` keeps for `owner` hold those endpoints.
pub fn write(cx: &mut Context, owner: &Json, labels: &Json, manager: &str, mut groups: Groups) -> Result<()> {
    let mut present = cx.controlled(owner, ENDPOINT_SLICES);
    present.retain(|slice| slice.labels()[MANAGED_BY] == manager && !slice.is_deleting());
    let (mut planned, mut spare) = (Vec::new(), Vec::new());
    for slice in present {
        let ports: Json = slice["ports"].items().iter().collect();
        let mut group = groups.get_mut(&ports.to_string());
        let stays = |endpoint| group.as_mut()?.endpoints.remove(&identity(endpoint));
        let endpoints: Vec<Json> = slice["endpoints"].items().iter().filter_map(stays).collect();
        if endpoints.is_empty() { spare.push(slice) } else { planned.push((Some(slice), ports, endpoints)) }
    }
    for Group { ports, endpoints } in groups.into_values() {
        let mut left = endpoints.into_values().peekable();
        for (_, _, endpoints) in planned.iter_mut().filter(|(_, served, _)| *served == ports) {
            endpoints.extend(left.by_ref().take(CAPACITY.saturating_sub(endpoints.len())));
        }
        while left.peek().is_some() {
            planned.push((spare.pop(), ports.clone(), left.by_ref().take(CAPACITY).collect()));
        }
    }
    // An empty slice tells "no endpoints" from "not looked at yet".
    if planned.is_empty() && manager == OWN_SLICES {
        planned.push((spare.pop(), Json::Null, Vec::new()));
    }

    let mut labels = labels.clone();
    labels.set(MANAGED_BY, manager);
    labels.set(SERVICE_NAME, owner.name());
    for (old, ports, endpoints) in planned {
        let mut slice = old.clone().unwrap_or_else(|| {
            let (stem, owners) = (format_str!("{}-", owner.name()), json!([ownership::controlled_by(owner)]));
            let is_v6 = endpoints.first().is_some_and(|endpoint| endpoint["addresses"][0].str().contains(':'));
            json!({
                "addressType": if is_v6 { "IPv6" } else { "IPv4" },
                "metadata": {"generateName": stem, "namespace": owner.namespace(), "ownerReferences": owners},
            })
        });
        let holds_them = slice["ports"].items() == ports.items() && slice["endpoints"].items() == endpoints;
        if old.is_some() && holds_them && *slice.labels() == labels {
            continue;
        }
        slice.at("metadata").set("labels", &labels);
        if manager == OWN_SLICES {
            slice.at("metadata").at("annotations").set(TRIGGER_TIME, cx.now());
        }
        slice.set("endpoints", list_or_null(endpoints));
        slice.set("ports", ports);
        if old.is_some() {
            cx.update(ENDPOINT_SLICES, slice)?
        } else {
            cx.create(ENDPOINT_SLICES, slice)?
        };
    }
    spare.iter().try_for_each(|slice| cx.delete(ENDPOINT_SLICES, slice))
}
