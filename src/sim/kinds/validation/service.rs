//! Services.

use std::collections::BTreeSet;

use super::{
    address,
    field::{Field, IMMUTABLE},
    internal, metadata,
};
use crate::sim::{
    json::{Json, json},
    kinds::{service::*, syntax},
};

pub const PROTOCOLS: &[&str] = &["SCTP", "TCP", "UDP"];
const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";
const ONLY_BALANCED: &str = "may only be used when `type` is 'LoadBalancer'";

pub fn service(service: Field) {
    metadata::standard(service, syntax::dns_1035_label);
    contents(service);
}

fn contents(service: Field) {
    let spec = service.at("spec");
    let (ports, headless) = (spec.at("ports"), is_headless(&spec));
    ports.required_if(ports.is_blank() && !headless && has_cluster_ip(&spec), "");
    if has_node_ports(&spec) && headless {
        spec.at("clusterIPs")
            .index(0)
            .invalid(&format!("may not be set to 'None' for {} services", spec["type"].str()));
    } else if !has_cluster_ip(&spec) {
        external_name(spec);
    }
    let mut names = BTreeSet::new();
    for port in ports.elements() {
        let name = port.at("name");
        name.required_if(name.is_blank() && ports.items().len() > 1, "");
        if !name.is_blank() {
            name.is(syntax::dns_label);
            name.unique(&mut names);
        }
        port.at("port").port();
        port.at("protocol").must_be_one_of(PROTOCOLS);
        port_or_name(port.at("targetPort"));
        port.some("appProtocol").inspect(|protocol| protocol.is(syntax::qualified_name));
    }
    metadata::labels(spec.at("selector"));
    spec.at("sessionAffinity").must_be_one_of(&["ClientIP", "None"]);
    if spec["sessionAffinity"] == "ClientIP" {
        let timeout = spec.at("sessionAffinityConfig.clientIP.timeoutSeconds");
        timeout.within(1..=86400, "must be greater than 0 and less than 86400");
    }
    cluster_ips(spec);
    spec.each("externalIPs").filter(|ip| address::ip(*ip).is_some()).for_each(address::routable);
    spec.at("type").must_be_one_of(&["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
    distinct_ports(spec);
    source_ranges(service);
    let automatic = spec.at("allocateLoadBalancerNodePorts");
    automatic.forbidden_if(!automatic.is_null() && !is_balanced(&spec), ONLY_BALANCED);
    if let Some(class) = spec.some("loadBalancerClass") {
        if is_balanced(&spec) { class.is(syntax::qualified_name) } else { class.forbidden(ONLY_BALANCED) }
    }
    external_traffic(spec);
    spec.at("internalTrafficPolicy").may_be_one_of(&["Cluster", "Local"]);
    spec.at("trafficDistribution").may_be_one_of(&["PreferClose", "PreferSameZone", "PreferSameNode"]);
}

pub fn port_or_name(port: Field) {
    if port.as_str().is_some() { port.is(syntax::port_name) } else { port.port() }
}

fn external_name(spec: Field) {
    for member in ["clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        spec.at(member).absent("may not be set for ExternalName services");
    }
    let name = spec.at("externalName");
    match name.str().strip_suffix('.').unwrap_or(name.str()) {
        "" => name.required(""),
        host => name.spells(host, syntax::dns_subdomain),
    }
}

fn distinct_ports(spec: Field) {
    for port in spec.each("ports").filter(|_| spec["type"] == "ClusterIP") {
        port.at("nodePort").absent("may not be used when `type` is 'ClusterIP'");
    }
    let mut seen = BTreeSet::new();
    for port in spec.each("ports").filter(|port| port["nodePort"].int() != 0) {
        if !seen.insert((port["nodePort"].int(), port.value["protocol"].str())) {
            port.at("nodePort").duplicate();
        }
    }
    seen.clear();
    for port in spec.each("ports") {
        if !seen.insert((port["port"].int(), port.value["protocol"].str())) {
            let key = json!({"port": &port["port"], "protocol": &port["protocol"]});
            port.duplicate_text(&internal::text("ServicePort", &key));
        }
    }
}

/// The addresses and their families, which are checked before any is allocated and again afterwards.
pub fn cluster_ips(spec: Field) {
    if !has_cluster_ip(&spec) {
        return;
    }
    let (addresses, families) = (spec.at("clusterIPs"), spec.at("ipFamilies"));
    if spec["clusterIP"].str().is_empty() {
        addresses.invalid_if(!addresses.is_blank(), "must be empty when `clusterIP` is not specified");
    } else {
        addresses.invalid_if(addresses[0] != spec["clusterIP"], "first value must match `clusterIP`");
    }
    let mut seen = BTreeSet::new();
    for family in families.elements() {
        family.one_of(&["IPv4", "IPv6"]);
        family.unique(&mut seen);
    }
    spec.at("ipFamilyPolicy").may_be_one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]);
    let count = addresses.items().len();
    let headless = addresses[0] == "None";
    addresses.invalid_if(headless && count > 1, "'None' must be the first and only value");
    let parsed: Vec<_> = addresses.elements().skip(headless.into()).filter_map(address::ip).collect();
    addresses.invalid_if(count > 2, "may only hold up to 2 values");
    if parsed.len() < count {
        return;
    }
    let mixed = parsed.iter().any(|address| address.is_ipv4() != parsed[0].is_ipv4());
    addresses.invalid_if(count > 1 && !mixed, "may specify no more than one IP for each IP family");
    for (index, (address, family)) in parsed.iter().zip(families.items()).enumerate() {
        let wrong = *family == if address.is_ipv4() { "IPv6" } else { "IPv4" };
        let detail = format!("expected an {} address as indicated by `ipFamilies[{index}]`", family.str());
        addresses.index(index).invalid_if(wrong, &detail);
    }
}

fn source_ranges(service: Field) {
    let (ranges, annotations) = (service.at("spec.loadBalancerSourceRanges"), service.at("metadata.annotations"));
    let (ranges, annotation) = (ranges.called("spec.LoadBalancerSourceRanges"), annotations.key(SOURCE_RANGES));
    let balanced = is_balanced(&service["spec"]);
    if !ranges.is_blank() {
        ranges.forbidden_if(!balanced, ONLY_BALANCED);
        for range in ranges.elements() {
            address::range(range.holding(&range.str().trim().into()));
        }
    } else if !annotation.is_null() {
        annotation.forbidden_if(!balanced, ONLY_BALANCED);
        for range in annotation.str().split(',').filter(|_| !annotation.str().trim().is_empty()) {
            address::range(annotation.holding(&range.trim().into()));
        }
    }
}

fn external_traffic(spec: Field) {
    let (policy, health) = (spec.at("externalTrafficPolicy"), spec.at("healthCheckNodePort"));
    if is_external(&spec) {
        policy.must_be_one_of(&["Cluster", "Local"]);
    } else {
        policy.invalid_if(!policy.is_blank(), "may only be set for externally-accessible services");
    }
    if has_health_check(&spec) {
        health.port();
    } else {
        let detail = "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'";
        health.invalid_if(!health.is_null(), detail);
    }
}

pub fn update(object: Field, old: &Json) {
    const FIXED: &str = "may not change once set";
    metadata::standard_update(object, old);
    let (spec, old) = (object.at("spec"), &old["spec"]);
    for member in ["clusterIPs", "ipFamilies"] {
        let exempt = !has_cluster_ip(&spec) || !has_cluster_ip(old);
        let list = spec.at(member);
        if !(exempt || member == "ipFamilies" && (is_headless(&spec) || is_headless(old))) {
            for (item, _) in list.elements().zip(old[member].items()).filter(|(item, before)| item.differs(before)) {
                item.invalid_as(list.value, FIXED);
            }
        }
    }
    let class = spec.at("loadBalancerClass");
    if is_balanced(&spec) && is_balanced(old) && class.differs(&old["loadBalancerClass"]) {
        class.invalid_as(class.value, FIXED);
    }
    class.forbidden_if(!class.is_null() && !is_balanced(&spec), ONLY_BALANCED);
    let health = spec.at("healthCheckNodePort");
    health.forbidden_if(
        has_health_check(&spec) && has_health_check(old) && health.differs(&old["healthCheckNodePort"]),
        IMMUTABLE,
    );
    contents(object);
}

pub fn status(service: Field, _old: &Json) {
    let balancer = service.at("status.loadBalancer");
    if !is_balanced(&service["spec"]) && !balancer["ingress"].items().is_empty() {
        return balancer.at("ingress").forbidden("may only be used when `spec.type` is 'LoadBalancer'");
    }
    for point in balancer.each("ingress") {
        let mode = point.at("ipMode");
        if point.given("ip").map(address::ip).is_some() {
            mode.one_of(&["Proxy", "VIP"]);
        } else {
            mode.absent("may not be specified when `ip` is not set");
        }
        point.given("hostname").into_iter().for_each(host_name);
    }
}

/// A name that is not an address.
pub fn host_name(name: Field) {
    name.is(syntax::dns_subdomain);
    name.invalid_if(address::parse_ip(name.str()).is_some(), "must be a DNS name, not an IP address");
}
