//! The Endpoints and EndpointSlices of each Service, from the pods that it selects.

mod slices;

use std::collections::BTreeMap;

use slices::Groups;

use super::{
    context::{Context, list_or_null},
    index::Selection,
    ownership, pods,
};
use crate::sim::{
    json::{Json, json},
    resource::{ENDPOINTS, NODES, PODS},
    status::Result,
};

pub const SERVICE_NAME: &str = "kubernetes.io/service-name";
const TRIGGER_TIME: &str = "endpoints.kubernetes.io/last-change-trigger-time";
const OWN_SLICES: &str = "endpointslice-controller.k8s.io";
const MIRRORED_SLICES: &str = "endpointslicemirroring-controller.k8s.io";
/// The most addresses that an Endpoints object holds.
const CAPACITY: usize = 1000;

pub fn sync(cx: &mut Context, service: &Json) -> Result<()> {
    let key = &cx.task.key;
    let legacy = cx.world.store.get(ENDPOINTS, &key.namespace, &key.name).cloned();
    if service.is_null() {
        return legacy.map_or(Ok(()), |legacy| cx.delete(ENDPOINTS, &legacy));
    }
    let spec = &service["spec"];
    if service.is_deleting() || spec["type"] == "ExternalName" || cx.is_closed(&key.namespace) {
        return Ok(());
    }
    if spec["selector"].is_null() {
        let mirrored = legacy.filter(|legacy| legacy.labels()["endpointslice.kubernetes.io/skip-mirror"] != "true");
        return mirrored
            .map_or(Ok(()), |legacy| slices::write(cx, &legacy, legacy.labels(), MIRRORED_SLICES, mirror(&legacy)));
    }
    let mut members = cx.select(PODS, &key.namespace, &Selection::of_labels(&spec["selector"]));
    members.retain(|pod| !pod["status"]["podIP"].is_null() && !pods::has_ended(pod));
    let mut labels = service.labels().clone();
    labels.set_or_remove("service.kubernetes.io/headless", (spec["clusterIP"] == "None").then_some(""));

    let mut groups = Groups::new();
    for pod in &members {
        slices::add(&mut groups, ports(service, pod), endpoint(cx, service, pod));
    }
    if let Some(legacy) = &legacy {
        slices::write(cx, legacy, &labels, MIRRORED_SLICES, Groups::new())?;
    }
    slices::write(cx, service, &labels, OWN_SLICES, groups)?;
    write_legacy(cx, service, labels, legacy, &members)
}

/// The ports at which a pod serves a Service, as an EndpointSlice has them.
fn ports(service: &Json, pod: &Json) -> Json {
    let resolve = |port: &Json| {
        let mut declared = pods::containers(&pod["spec"]).flat_map(|container| container["ports"].items());
        let number = match &port["targetPort"] {
            name @ Json::Str(_) => {
                &declared.find(|it| it["name"] == *name && it["protocol"] == port["protocol"])?["containerPort"]
            }
            number => number,
        };
        let mut resolved = json!({"name": port["name"].str(), "port": number, "protocol": &port["protocol"]});
        resolved.set_or_remove("appProtocol", &port["appProtocol"]);
        Some(resolved)
    };
    service["spec"]["ports"].items().iter().filter_map(resolve).collect()
}

/// What an address has in both forms.
fn identity(service: &Json, pod: &Json) -> Json {
    let mut target = ownership::reference(pod);
    target.remove("apiVersion");
    target.remove("resourceVersion");
    let mut identity = json!({"targetRef": target});
    identity.set_or_remove("nodeName", &pod["spec"]["nodeName"]);
    if pod["spec"]["subdomain"] == service.name() {
        identity.set_or_remove("hostname", &pod["spec"]["hostname"]);
    }
    identity
}

fn counts_as_ready(service: &Json, pod: &Json) -> bool {
    service["spec"]["publishNotReadyAddresses"].is_true() || (pods::is_ready(pod) && !pod.is_deleting())
}

fn endpoint(cx: &Context, service: &Json, pod: &Json) -> Json {
    let mut endpoint = identity(service, pod);
    endpoint.set("addresses", json!([&pod["status"]["podIP"]]));
    let ready = counts_as_ready(service, pod);
    endpoint
        .set("conditions", json!({"ready": ready, "serving": pods::is_ready(pod), "terminating": pod.is_deleting()}));
    let node = cx.world.store.get(NODES, "", pods::node(pod));
    endpoint.set_or_remove("zone", node.map(|node| &node.labels()["topology.kubernetes.io/zone"]));
    endpoint
}

/// The slices' form of Endpoints that a client wrote.
fn mirror(legacy: &Json) -> Groups {
    let mut groups = Groups::new();
    for subset in legacy["subsets"].items() {
        let named = |port: &Json| {
            let mut port = port.clone();
            port.set_default("name", "");
            port
        };
        let ports: Json = subset["ports"].items().iter().map(named).collect();
        for (list, ready) in [("addresses", true), ("notReadyAddresses", false)] {
            for mut endpoint in subset[list].items().iter().cloned() {
                let address = endpoint.remove("ip");
                endpoint.set("addresses", json!([address]));
                endpoint.set("conditions", json!({"ready": ready}));
                slices::add(&mut groups, ports.clone(), endpoint);
            }
        }
    }
    groups
}

fn write_legacy(cx: &mut Context, service: &Json, mut labels: Json, old: Option<Json>, members: &[Json]) -> Result<()> {
    let mut subsets: BTreeMap<String, Json> = BTreeMap::new();
    let listed = members.iter().filter(|pod| !pod.is_deleting() || counts_as_ready(service, pod));
    let mut listed: Vec<&Json> = listed.take(CAPACITY).collect();
    listed.sort_by_key(|pod| pod["status"]["podIP"].str());
    for pod in listed {
        let mut ports = ports(service, pod);
        if ports.items().is_empty() && !service["spec"]["ports"].is_null() {
            continue;
        }
        for port in ports.items_mut().iter_mut().filter(|port| port["name"] == "") {
            port.remove("name");
        }
        let mut address = identity(service, pod);
        address.set("ip", &pod["status"]["podIP"]);
        let subset = subsets.entry(ports.to_string()).or_default();
        subset.set_or_remove("ports", list_or_null(ports.items().to_vec()));
        subset
            .at(if counts_as_ready(service, pod) { "addresses" } else { "notReadyAddresses" })
            .items_mut()
            .push(address);
    }
    labels.set("endpoints.kubernetes.io/managed-by", "endpoint-controller");
    let mut new =
        old.clone().unwrap_or_else(|| json!({"metadata": {"name": service.name(), "namespace": service.namespace()}}));
    new.at("metadata").set("labels", labels);
    new.set_or_remove("subsets", list_or_null(subsets.into_values().collect()));
    if old.as_ref() == Some(&new) {
        return Ok(());
    }
    let annotations = new.at("metadata").at("annotations");
    annotations.set(TRIGGER_TIME, cx.now());
    annotations
        .set_or_remove("endpoints.kubernetes.io/over-capacity", (members.len() > CAPACITY).then_some("truncated"));
    if old.is_some() { cx.update(ENDPOINTS, new) } else { cx.create(ENDPOINTS, new) }.map(drop)
}
