//! `/api` and `/apis`, aggregated and legacy.

use std::{cmp::Reverse, collections::BTreeMap};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{HeaderValue, Method, StatusCode, header};
use ring::digest::{SHA256, digest};

use super::{
    body,
    format::{Accepted, Format},
    options::Query,
    page_not_found,
};
use crate::{
    request::RequestInfo,
    sim::{
        data,
        json::{Json, Str, format_str, json},
        registry::{Definition, ResourceType, split_api_version},
        resource::API_SERVICES,
        status::{Result, Status},
        world::World,
    },
    wire::{self, Request, Response},
};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/// It comes first, and has no APIService to say so.
const AGGREGATOR_GROUP: &str = "apiregistration.k8s.io";

/// What the APIService of a custom resource's group gets.
const CUSTOM_GROUP_PRIORITY: i64 = 1000;
const CUSTOM_VERSION_PRIORITY: i64 = 100;

#[derive(Default)]
struct Group {
    priority: i64,
    /// Each version's priority, and its entry in aggregated discovery.
    versions: BTreeMap<Str, (i64, Json)>,
}

impl Group {
    /// The preferred one first.
    fn versions(&self) -> impl Iterator<Item = &Json> {
        let mut versions: Vec<_> = self.versions.iter().collect();
        versions.sort_by_key(|(name, (priority, _))| (Reverse(*priority), precedence(name)));
        versions.into_iter().map(|(_, (_, entry))| entry)
    }

    fn legacy(&self, name: &str) -> Json {
        let version = |entry: &Json| json!({"groupVersion": format!("{name}/{}", entry["version"].str()), "version": &entry["version"]});
        let versions: Json = self.versions().map(version).collect();
        json!({"name": name, "preferredVersion": &versions[0], "versions": &versions})
    }
}

/// Sorts versions as Kubernetes does: stable, beta, alpha, each the highest first, and then other names.
pub fn precedence(version: &str) -> impl Ord + use<> {
    let parsed = version.strip_prefix('v').and_then(|rest| {
        let staged =
            [("beta", 1), ("alpha", 2)].into_iter().find_map(|(word, stage)| Some((stage, rest.split_once(word)?)));
        let (stage, (major, minor)) = staged.unwrap_or((0, (rest, "0")));
        Some((stage, Reverse(major.parse::<u64>().ok()?), Reverse(minor.parse::<u64>().ok()?)))
    });
    (parsed.is_none(), parsed, Str::from(version))
}

fn built_in_list(group: &str, version: &str) -> Option<&'static Json> {
    data::RESOURCE_LISTS.iter().find(|list| split_api_version(list["groupVersion"].str()) == (group, version))
}

fn is_built_in(group: &str, version: &str) -> bool {
    built_in_list(group, version).is_some()
}

/// Whether the path lies within a built-in group, whose router answers a wrong path with a Status.
pub fn is_built_in_path(info: &RequestInfo) -> bool {
    data::GROUPS.iter().any(|known| known.name() == info.group)
}

pub fn answer(world: &mut World, request: &Request, info: &RequestInfo) -> Result<Response> {
    let is_core = !request.uri().path().starts_with("/apis");
    let document = match (info.group.as_str(), info.version.as_str()) {
        ("", "") if wants_aggregated(request) => return Ok(aggregated(world, request, is_core)),
        ("", "") if is_core => {
            let address = json!({"clientCIDR": "0.0.0.0/0", "serverAddress": body::header(request, header::HOST)});
            json!({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": [address]})
        }
        ("", "") => {
            let groups: Json = by_priority(&groups(world)).map(|(name, group)| group.legacy(name)).collect();
            json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups})
        }
        (name, "") => {
            let Some(mut group) = groups(world).get(name).map(|group| group.legacy(name)) else {
                return Ok(page_not_found());
            };
            group.set("kind", "APIGroup");
            group.set("apiVersion", "v1");
            group
        }
        (group, version) => match resource_list(world, group, version) {
            Some(list) => list,
            None if is_built_in_path(info) => {
                return Err(Status::no_such_resource());
            }
            None => return Ok(page_not_found()),
        },
    };
    if request.method() != Method::GET && is_built_in(&info.group, &info.version) {
        return Err(Status::method_not_allowed());
    }
    Ok(Format::plain(request, &Query::of(request.uri())).respond(200, &document))
}

fn wants_aggregated(request: &Request) -> bool {
    let is_aggregated =
        |accepted: &Accepted| accepted.parameter("as") == "APIGroupDiscoveryList" && accepted.parameter("v") == "v2";
    let accepted = Accepted::by(request);
    accepted
        .iter()
        .find(|accepted| is_aggregated(accepted) || accepted.parameter("as").is_empty())
        .is_some_and(is_aggregated)
}

fn aggregated(world: &mut World, request: &Request, is_core: bool) -> Response {
    let text = cached(world, if is_core { "api" } else { "apis" }, |world| {
        let entry = |(name, group): (&Str, &Group)| json!({"metadata": {"name": name}, "versions": group.versions().collect::<Json>()});
        let items = if is_core { json!([&data::GROUPS[0]]) } else { by_priority(&groups(world)).map(entry).collect() };
        json!({"kind": "APIGroupDiscoveryList", "apiVersion": "apidiscovery.k8s.io/v2", "metadata": {}, "items": items})
            .to_vec()
    });
    let mut response = tagged(request, AGGREGATED, text);
    response.headers_mut().insert(header::VARY, HeaderValue::from_static("Accept"));
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("public"));
    response
}

/// A document that stays as it is until the registry changes.
pub fn cached(world: &mut World, name: &str, make: impl FnOnce(&World) -> Vec<u8>) -> Bytes {
    if let Some(text) = world.registry.documents.get(name) {
        return text.clone();
    }
    let text = Bytes::from(make(world));
    world.registry.documents.insert(name.into(), text.clone());
    text
}

pub fn fingerprint(text: &[u8]) -> String {
    format!("{:032X}", xxhash_rust::xxh3::xxh3_128(text)).repeat(4)
}

/// An answer with an ETag, or 304 if the client has it already.
pub fn tagged(request: &Request, content_type: &'static str, text: Bytes) -> Response {
    let tag = format!("\"{}\"", fingerprint(&text));
    let mut response = wire::respond(StatusCode::OK, content_type, wire::whole(text));
    if body::header(request, header::IF_NONE_MATCH) == tag {
        response = Response::new(wire::whole(""));
        *response.status_mut() = StatusCode::NOT_MODIFIED;
    }
    response.headers_mut().extend(HeaderValue::try_from(tag).map(|tag| (header::ETAG, tag)));
    response
}

fn by_priority(groups: &BTreeMap<Str, Group>) -> impl Iterator<Item = (&Str, &Group)> {
    let mut groups: Vec<_> = groups.iter().collect();
    groups.sort_by_key(|(_, group)| Reverse(group.priority));
    groups.into_iter()
}

/// Every named group.
fn groups(world: &World) -> BTreeMap<Str, Group> {
    let mut groups: BTreeMap<Str, Group> = BTreeMap::new();
    for known in &data::GROUPS[1..] {
        let versions =
            known["versions"].items().iter().map(|entry| (entry["version"].str().into(), (0, entry.clone())));
        let priority = if known.name() == AGGREGATOR_GROUP { i64::MAX } else { 0 };
        groups.insert(known.name().into(), Group { priority, versions: versions.collect() });
    }
    for (kind, _) in world.registry.discoverable().filter(|(kind, _)| !is_built_in(&kind.resource.group, &kind.version))
    {
        let group = groups.entry(kind.resource.group.clone()).or_default();
        group.priority = CUSTOM_GROUP_PRIORITY;
        let blank = || (CUSTOM_VERSION_PRIORITY, json!({"version": &kind.version, "freshness": "Current"}));
        group
            .versions
            .entry(kind.version.clone())
            .or_insert_with(blank)
            .1
            .at("resources")
            .items_mut()
            .push(resource_entry(kind));
    }
    for service in world.store.all(API_SERVICES) {
        let (spec, version) = (&service["spec"], service["spec"]["version"].str());
        if !spec["service"].is_null() {
            let entry =
                json!({"version": version, "freshness": if service.holds("Available") { "Current" } else { "Stale" }});
            groups.entry(spec["group"].str().into()).or_default().versions.insert(version.into(), (0, entry));
        }
        if let Some(group) = groups.get_mut(spec["group"].str())
            && let Some((priority, _)) = group.versions.get_mut(version)
        {
            *priority = spec["versionPriority"].int();
            group.priority = group.priority.max(spec["groupPriorityMinimum"].int());
        }
    }
    groups
}

/// A custom resource's entry in aggregated discovery.
fn resource_entry(kind: &ResourceType) -> Json {
    let response_kind = |entry: &Json| match entry.get("group") {
        Some(group) => json!({"group": group, "version": &entry["version"], "kind": &entry["kind"]}),
        None => json!({"group": &kind.resource.group, "version": &kind.version, "kind": &kind.kind}),
    };
    let own = &kind.discovery[0];
    let mut entry = json!({
        "resource": &own["name"],
        "responseKind": response_kind(own),
        "scope": if kind.namespaced { "Namespaced" } else { "Cluster" },
        "singularResource": &own["singularName"],
        "verbs": &own["verbs"],
    });
    entry.set_or_remove("shortNames", &own["shortNames"]);
    entry.set_or_remove("categories", &own["categories"]);
    for part in &kind.discovery[1..] {
        let name = part["name"].str().rsplit('/').next();
        let part = json!({"subresource": name, "responseKind": response_kind(part), "verbs": &part["verbs"]});
        entry.at("subresources").items_mut().push(part);
    }
    entry
}

fn resource_list(world: &World, group: &str, version: &str) -> Option<Json> {
    let mut resources = Vec::new();
    if super::aggregated(world, group, version).is_none() {
        if let Some(list) = built_in_list(group, version) {
            return Some(list.clone());
        }
        for (kind, definition) in world.registry.discoverable() {
            if kind.resource.group == group && kind.version == version {
                let mut entries = kind.discovery.clone();
                entries[0].set("storageVersionHash", storage_version_hash(kind, definition));
                resources.append(&mut entries);
            }
        }
        resources.first()?;
    }
    let name = format_str!("{group}/{version}");
    Some(json!({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": name, "resources": resources}))
}

fn storage_version_hash(kind: &ResourceType, definition: &Definition) -> String {
    let stored = definition.crd["spec"]["versions"].items().iter().find(|version| version["storage"].is_true());
    let name = format!("{}/{}/{}", kind.resource.group, stored.unwrap_or(&definition.version)["name"].str(), kind.kind);
    BASE64_STANDARD.encode(&digest(&SHA256, name.as_bytes()).as_ref()[..8])
}
