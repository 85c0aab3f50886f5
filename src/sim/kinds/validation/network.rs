//! Endpoints, EndpointSlices, Ingresses and NetworkPolicies.

use std::collections::BTreeSet;

use super::{
    address,
    field::Field,
    metadata,
    service::{PROTOCOLS, host_name},
};
use crate::sim::{json::Json, kinds::syntax};

const INGRESS_CLASS: &str = "kubernetes.io/ingress.class";

pub fn endpoints(endpoints: Field) {
    metadata::standard(endpoints, syntax::dns_subdomain);
    for subset in endpoints.each("subsets") {
        let empty = subset["addresses"].is_null() && subset["notReadyAddresses"].is_null();
        subset.required_if(empty, "must specify `addresses` or `notReadyAddresses`");
        for entry in subset.each("addresses").chain(subset.each("notReadyAddresses")) {
            address::ip(entry.at("ip"));
            entry.at("hostname").may_be(syntax::dns_label);
            entry.some("nodeName").inspect(|name| name.is(syntax::dns_subdomain));
            address::routable(entry.at("ip"));
        }
        for port in subset.each("ports") {
            let name = port.at("name");
            if subset["ports"].items().len() > 1 {
                name.must_be(syntax::dns_label)
            } else {
                name.may_be(syntax::dns_label)
            }
            port.at("port").port();
            port.at("protocol").must_be_one_of(PROTOCOLS);
            port.some("appProtocol").inspect(|protocol| protocol.is(syntax::qualified_name));
        }
    }
}

pub fn slice(slice: Field) {
    metadata::standard(slice, syntax::dns_subdomain);
    let family = slice.at("addressType");
    family.must_be_one_of(&["FQDN", "IPv4", "IPv6"]);
    let mut names = BTreeSet::new();
    for port in slice.each("ports") {
        port.at("name").may_be(syntax::dns_label);
        port.at("name").unique(&mut names);
        port.at("protocol").one_of(PROTOCOLS);
        port.some("appProtocol").inspect(|protocol| protocol.is(syntax::qualified_name));
    }
    slice.at("endpoints").at_most_items(1000);
    for endpoint in slice.each("endpoints") {
        endpoint.needed_because("addresses", "must contain at least 1 address");
        endpoint.at("addresses").at_most_items(100);
        for entry in endpoint.each("addresses") {
            match (family.str(), address::parse_ip(entry.str())) {
                ("FQDN", _) => metadata::full_name(entry, 2),
                ("IPv4" | "IPv6", Some(ip)) if ip.is_ipv4() != (*family == "IPv4") => {
                    entry.unindexed().holding(&entry).invalid(&format!("must be an {} address", family.str()));
                }
                ("IPv4" | "IPv6", Some(_)) => address::routable(entry),
                ("IPv4" | "IPv6", None) => _ = address::ip(entry),
                _ => {}
            }
        }
        endpoint.some("nodeName").inspect(|name| name.is(syntax::dns_subdomain));
        endpoint.some("hostname").inspect(|name| name.is(syntax::dns_label));
        let hinted: [(&str, syntax::Syntax); 2] =
            [("hints.forZones", syntax::label_value), ("hints.forNodes", syntax::dns_subdomain)];
        for (hints, form) in hinted {
            let mut names = BTreeSet::new();
            for hint in endpoint.each(hints) {
                hint.at("name").unique(&mut names);
                hint.at("name").is(form);
            }
        }
    }
}

pub fn slice_update(object: Field, old: &Json) {
    slice(object);
    object.at("addressType").immutable(&old["addressType"]);
}

pub fn ingress(ingress: Field) {
    metadata::standard(ingress, syntax::dns_subdomain);
    ingress_spec(ingress.at("spec"));
    let (annotated, named) = (&ingress.annotations()[INGRESS_CLASS], &ingress["spec"]["ingressClassName"]);
    if !annotated.is_null() && !named.is_null() && annotated != named {
        ingress
            .at("annotations")
            .at(INGRESS_CLASS)
            .invalid_as(annotated, "must match `ingressClassName` when both are specified");
    }
}

pub fn ingress_update(ingress: Field, old: &Json) {
    metadata::standard_update(ingress, old);
    metadata::standard(ingress, syntax::dns_subdomain);
    ingress_spec(ingress.at("spec"));
}

fn host_pattern(host: Field) {
    host.is(if host.str().contains('*') { syntax::wildcard_subdomain } else { syntax::dns_subdomain });
}

fn ingress_spec(spec: Field) {
    if spec["rules"].is_null() && spec["defaultBackend"].is_null() {
        spec.invalid_as(Json::Null, "either `defaultBackend` or `rules` must be specified");
    }
    spec.if_some("defaultBackend", backend);
    for rule in spec.each("rules") {
        if let Some(host) = rule.given("host") {
            host.invalid_if(address::parse_ip(host.str()).is_some(), "must be a DNS name, not an IP address");
            host_pattern(host);
        }
        rule.some("http").inspect(|http| http.needs(&["paths"]));
        rule.each("http.paths").for_each(route);
    }
    for certificate in spec.each("tls") {
        certificate.each("hosts").for_each(host_pattern);
        certificate.at("secretName").may_be(syntax::dns_subdomain);
    }
    spec.some("ingressClassName").inspect(|class| class.is(syntax::dns_subdomain));
}

fn route(route: Field) {
    let (kind, path) = (route.at("pathType"), route.at("path"));
    let relative = !path.str().starts_with('/');
    match kind.as_str() {
        None => return kind.required("pathType must be specified"),
        Some("Exact" | "Prefix") => {
            path.invalid_if(relative, "must be an absolute path");
            for part in ["//", "/./", "/../", "%2f", "%2F"] {
                path.invalid_if(path.str().contains(part), &format!("must not contain '{part}'"));
            }
            for end in ["/..", "/."] {
                path.invalid_if(path.str().ends_with(end), &format!("cannot end with '{end}'"));
            }
        }
        Some("ImplementationSpecific") => path.invalid_if(relative && !path.is_blank(), "must be an absolute path"),
        Some(_) => kind.unsupported(&["Exact", "ImplementationSpecific", "Prefix"]),
    }
    backend(route.at("backend"));
}

fn backend(backend: Field) {
    match (backend.some("service"), backend.some("resource")) {
        (Some(_), Some(_)) => backend.invalid_as("", "cannot set both resource and service backends"),
        (None, None) => backend.invalid_as("", "resource or service backend is required"),
        (None, Some(resource)) => reference(resource),
        (Some(service), None) => {
            service.at("name").must_be(syntax::dns_1035_label);
            match (service.given("port.name"), service.some("port.number")) {
                (Some(_), Some(_)) => backend.invalid_as("", "cannot set both port name & port number"),
                (Some(name), None) => name.is(syntax::port_name),
                (None, Some(number)) => number.port(),
                (None, None) => backend.required("port name or number is required"),
            }
        }
    }
}

fn reference(reference: Field) {
    reference.some("apiGroup").inspect(|group| group.is(syntax::dns_subdomain));
    ["kind", "name"].iter().for_each(|member| reference.at(member).must_be(syntax::path_segment));
}

pub fn ingress_status(ingress: Field, _old: &Json) {
    for point in ingress.each("status.loadBalancer.ingress") {
        point.given("ip").map(address::ip);
        point.given("hostname").into_iter().for_each(host_name);
    }
}

pub fn ingress_class(class: Field) {
    metadata::standard(class, syntax::dns_subdomain);
    let controller = class.at("spec.controller");
    controller.at_most_bytes(250);
    metadata::domain_prefixed_path(controller);
    let Some(parameters) = class.some("spec.parameters") else { return };
    reference(parameters);
    let namespace = parameters.at("namespace");
    match parameters["scope"].str() {
        "Cluster" => namespace.absent("`parameters.scope` is set to 'Cluster'"),
        "Namespace" if namespace.is_null() => namespace.required("`parameters.scope` is set to 'Namespace'"),
        "Namespace" => namespace.is(syntax::dns_label),
        _ => parameters.at("scope").unsupported(&["Cluster", "Namespace"]),
    }
}

pub fn ingress_class_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    object.at("spec.controller").immutable(&old["spec"]["controller"]);
    ingress_class(object);
}

pub fn policy(policy: Field) {
    metadata::standard(policy, syntax::dns_subdomain);
    policy_spec(policy.at("spec"));
}

pub fn policy_spec(spec: Field) {
    metadata::selector(spec.at("podSelector"));
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.each(direction) {
            rule.each("ports").for_each(policy_port);
            rule.each(peers).for_each(peer);
        }
    }
    let types = spec.at("policyTypes");
    if types.items().len() > 2 {
        return types.invalid("may not specify more than two policyTypes");
    }
    types.elements().for_each(|kind| kind.one_of(&["Ingress", "Egress"]));
}

fn policy_port(rule: Field) {
    rule.at("protocol").one_of(&["TCP", "UDP", "SCTP"]);
    let (port, end) = (rule.at("port"), rule.at("endPort"));
    match port.value {
        Json::Null => end.invalid_if(!end.is_null(), "may not be specified when `port` is not specified"),
        Json::Str(_) => {
            end.invalid_if(!end.is_null(), "may not be specified when `port` is non-numeric");
            port.is(syntax::port_name);
        }
        _ => {
            port.port();
            if !end.is_null() {
                end.holding(&port).invalid_if(end.int() < port.int(), "must be greater than or equal to `port`");
                end.port();
            }
        }
    }
}

fn peer(peer: Field) {
    metadata::selector(peer.at("podSelector"));
    metadata::selector(peer.at("namespaceSelector"));
    let block = peer.some("ipBlock");
    if let Some((block, range)) = block.as_ref().and_then(|block| Some((block, address::range(block.needed("cidr")?)?)))
    {
        for hole in block.each("except") {
            let outside =
                address::range(hole).is_some_and(|it| !range.contains(&it) || it.prefix_len() == range.prefix_len());
            hole.invalid_if(outside, "must be a strict subset of `cidr`");
        }
    }
    peer.required_if(peer.is_blank(), "must specify a peer");
    peer.forbidden_if(block.is_some() && peer.entries().count() > 1, "may not specify both ipBlock and another peer");
}

pub fn service_range(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    let Some(ranges) = object.needed_because("spec.cidrs", "at least one CIDR required") else { return };
    ranges.invalid_if(ranges.items().len() > 2, "may only hold up to 2 values");
    ranges.elements().for_each(|range| _ = address::range(range));
}

pub fn ip_address(object: Field) {
    address::ip(object.at("metadata.name"));
    object.needed("spec.parentRef").inspect(|parent| parent.needs(&["resource", "name"]));
}
