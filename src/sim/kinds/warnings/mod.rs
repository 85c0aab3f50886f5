//! What the API server accepts with a `Warning` header.

mod pod;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    service,
    strategy::template_path,
    syntax,
    validation::{
        address::{parse_ip, parse_range},
        field::{Field, check, dig},
    },
};
use crate::sim::{json::Json, resource::Resource};

/// The warnings for a write of a valid object.
pub fn about(resource: &Resource, object: &Json, old: Option<&Json>) -> Vec<String> {
    let found = check("", object, |object| {
        let plural = resource.plural.as_str();
        let named_after =
            matches!(plural, "pods" | "deployments" | "replicasets" | "replicationcontrollers" | "jobs" | "cronjobs");
        if named_after && old.is_none() {
            unusable_as_host_name(object, plural);
        }
        if let Some(path) = template_path(resource)
            && old.is_none_or(|old| old["metadata"]["generation"] != object["metadata"]["generation"])
        {
            pod::template(object.at(path));
        }
        match plural {
            "pods" if old.is_none() => pod::template(object),
            "services" => service(object),
            "secrets" if object["type"] == "kubernetes.io/tls" => key_pair(object),
            "endpoints" => object.each("subsets").for_each(|subset| {
                subset
                    .each("addresses")
                    .chain(subset.each("notReadyAddresses"))
                    .for_each(|it| ambiguous_ip(it.at("ip")));
            }),
            "nodes" if !object["spec"]["externalID"].is_null() => {
                object.at("spec.externalID").warn("this field is deprecated, and is unused by Kubernetes")
            }
            "endpointslices" if object["addressType"] == "FQDN" && old.is_none() => {
                object.at("spec.addressType").warn("FQDN endpoints are deprecated")
            }
            "networkpolicies" => network_policy(object.at("spec")),
            "ingresses" if old.is_none() => ingress(object),
            "persistentvolumeclaims" => claim(object),
            "persistentvolumes" => volume(object),
            "statefulsets" => stateful_set(object.at("spec")),
            _ => {}
        }
    });
    found
        .iter()
        .map(|warning| if warning.field.is_empty() { warning.body.clone() } else { warning.to_string() })
        .collect()
}

fn unusable_as_host_name(object: Field, plural: &str) {
    let complaints = syntax::dns_label(object.name());
    if !complaints.is_empty() {
        let used_in = if plural == "pods" { "the Pod's hostname" } else { "Pod names and hostnames" };
        object.at("metadata.name").warn(&format!(
            "this is used in {used_in}, which can result in surprising behavior; a DNS label is recommended: [{}]",
            complaints.join(" ")
        ));
    }
}

fn ambiguous_ip(field: Field) {
    let Some(address) = parse_ip(field.str()).filter(|address| *field != address.to_string().as_str()) else { return };
    let (text, canonical) = (field.str(), address.to_string());
    field.warn(&if address.is_ipv4() {
        format!("non-standard IP address {text:?} will be considered invalid in a future Kubernetes release: use {canonical:?}")
    } else {
        format!("IPv6 address {text:?} should be in RFC 5952 canonical format ({canonical:?})")
    });
}

fn ambiguous_range(field: Field) {
    if let Some(range) = parse_range(field.str()).filter(|range| *range != range.trunc()) {
        let (network, host, bits) = (range.trunc(), range.addr(), range.max_prefix_len());
        field.warn(&format!(
            "CIDR value {} is ambiguous in this context (should be \"{network}\" or \"{host}/{bits}\"?)",
            *field
        ));
    }
}

fn service(object: Field) {
    let spec = object.at("spec");
    let ignored = |member: &str, kind: &str| object.warn(&format!("spec.{member} is ignored {kind}"));
    if object.annotations().get("service.kubernetes.io/topology-aware-hints").is_some() {
        object.warn("annotation service.kubernetes.io/topology-aware-hints is deprecated, please use service.kubernetes.io/topology-mode instead");
    }
    spec.each("clusterIPs").for_each(ambiguous_ip);
    if service::is_headless(&spec) {
        ["loadBalancerIP", "externalIPs"]
            .iter()
            .filter(|it| !spec[**it].is_null())
            .for_each(|it| ignored(it, "for headless services"));
        if spec["sessionAffinity"] == "ClientIP" {
            ignored("SessionAffinity", "for headless services");
        }
    }
    spec.each("externalIPs").chain(spec.some("loadBalancerIP")).for_each(ambiguous_ip);
    spec.each("loadBalancerSourceRanges").for_each(ambiguous_range);
    match spec["type"] == "ExternalName" {
        true if !spec["externalIPs"].is_null() => ignored("externalIPs", "when spec.type is \"ExternalName\""),
        false if !spec["externalName"].is_null() => ignored("externalName", "when spec.type is not \"ExternalName\""),
        _ => {}
    }
}

fn key_pair(secret: Field) {
    let is_pem = |key: &str| {
        String::from_utf8_lossy(&BASE64_STANDARD.decode(secret["data"][key].str()).unwrap_or_default())
            .contains("-----END ")
    };
    if let Some((_, input)) = [("tls.crt", "certificate"), ("tls.key", "key")].iter().find(|(key, _)| !is_pem(key)) {
        secret.warn(&format!("tls: failed to find any PEM data in {input} input"));
    }
}

fn network_policy(spec: Field) {
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.each(direction) {
            for peer in rule.each(peers) {
                peer.some("ipBlock.cidr").into_iter().chain(peer.each("ipBlock.except")).for_each(ambiguous_range);
            }
        }
    }
}

fn ingress(object: Field) {
    if object.annotations().get("kubernetes.io/ingress.class").is_some()
        && dig(&object, "spec.ingressClassName").is_null()
    {
        object.warn(
            "annotation \"kubernetes.io/ingress.class\" is deprecated, please use 'spec.ingressClassName' instead",
        );
    }
}

fn class_annotation(object: Field) {
    let annotations = object.at("metadata.annotations");
    let class = annotations.key("volume.beta.kubernetes.io/storage-class");
    if !class.is_null() {
        class.warn("deprecated since v1.8; use \"storageClassName\" attribute instead");
    }
}

fn stateful_set(spec: Field) {
    spec.each("volumeClaimTemplates").for_each(|claim| claim_size(claim.at("spec")));
    if let Some(limit) = spec.some("revisionHistoryLimit").filter(|limit| limit.int() < 0) {
        limit.warn("a negative value retains all historical revisions; a value >= 0 is recommended");
    }
}

fn claim(claim: Field) {
    class_annotation(claim);
    claim_size(claim.at("spec"));
}

fn claim_size(spec: Field) {
    ["resources.requests", "resources.limits"].iter().for_each(|list| pod::whole_bytes(spec.at(list).key("storage")));
}

fn volume(volume: Field) {
    class_annotation(volume);
    let spec = volume.at("spec");
    if spec["persistentVolumeReclaimPolicy"] == "Recycle" {
        spec.at("persistentVolumeReclaimPolicy")
            .warn("The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.");
    }
    spec.each("nodeAffinity.required.nodeSelectorTerms").for_each(pod::node_term);
    pod::retired_source(spec);
}
