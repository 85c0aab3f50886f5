//! Pods and pod templates.

mod container;
mod environment;
pub mod placement;
pub mod remote_volume;
mod security;
pub mod update;
pub mod volume;

use std::collections::BTreeSet;

use super::{address, field::Field, metadata, resources};
use crate::sim::{
    json::{Json, Str, json},
    kinds::{pod, syntax},
    quantity::Quantity,
};

pub const PREEMPTION_POLICIES: &[&str] = &["PreemptLowerPriority", "Never"];
const MIRROR: &str = "kubernetes.io/config.mirror";

pub fn pod(pod: Field) {
    metadata_and_spec(pod);
    let spec = pod.at("spec");
    spec.at("ephemeralContainers").absent("cannot be set on create");
    let gated = !spec["nodeName"].is_null() && !spec["schedulingGates"].is_null();
    spec.at("nodeName").forbidden_if(gated, "cannot be set until all schedulingGates have been cleared");
}

fn metadata_and_spec(pod: Field) {
    metadata::standard(pod, syntax::dns_subdomain);
    annotations(pod.at("metadata.annotations"), &pod["spec"]);
    let field = pod.at("spec");
    spec(field);
    for container in field.each("containers").chain(field.each("initContainers")) {
        let image = container.at("image");
        image.invalid_if(image.str().trim() != image.str(), "must not have leading or trailing whitespace");
    }
    for volume in field.each("volumes").filter(|_| field["serviceAccountName"].is_null()) {
        for source in volume.each("projected.sources") {
            source.at("serviceAccountToken").absent("must not be specified when serviceAccountName is not set");
        }
    }
}

pub fn template_metadata(template: Field) {
    let annotated = template.at("metadata.annotations").called("annotations");
    metadata::labels(template.at("metadata.labels").called("labels"));
    metadata::annotations(annotated);
    annotations(annotated, &template["spec"]);
}

pub fn template(template: Field) {
    template_metadata(template);
    spec(template.at("spec"));
    template.at("spec.ephemeralContainers").absent("ephemeral containers not allowed in pod template");
}

pub fn pod_template(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    template(object.at("template"));
}

fn annotations(annotations: Field, spec: &Json) {
    let mirror = annotations.key(MIRROR);
    mirror.invalid_if(
        !mirror.is_null() && spec["nodeName"].is_null(),
        "must set spec.nodeName if mirror pod annotation is set",
    );
    let cost = annotations.key("controller.kubernetes.io/pod-deletion-cost");
    let plain = |text: &str| text.parse::<i32>().is_ok() && (text == "0" || !text.starts_with(['+', '0']));
    cost.invalid_if(cost.as_str().is_some_and(|text| !plain(text)), "must be a 32bit integer");
    security::annotations(annotations, spec);
}

/// Every container of a pod, in the order that Kubernetes visits them.
fn containers<'a>(spec: &'a Field) -> impl Iterator<Item = Field<'a>> {
    ["initContainers", "containers", "ephemeralContainers"].into_iter().flat_map(|list| spec.each(list))
}

fn spec(spec: Field) {
    let volumes = volume::volumes(spec);
    resource_claims(spec);
    container::containers(spec, &volumes);
    spec.some("resources").inspect(|own| pod_resources(*own, spec));
    if spec["hostNetwork"].is_true() {
        host_network(spec);
    }
    spec.at("restartPolicy").must_be_one_of(&["Always", "OnFailure", "Never"]);
    spec.at("dnsPolicy").must_be_one_of(&["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"]);
    metadata::labels(spec.at("nodeSelector"));
    security::of_pod(spec);
    spec.if_some("affinity", placement::affinity);
    dns(spec);
    spec.each("readinessGates").for_each(|gate| gate.at("conditionType").is(syntax::qualified_name));
    let mut gates = BTreeSet::new();
    for gate in spec.each("schedulingGates").map(|gate| gate.inline("name")) {
        gate.is(syntax::qualified_name);
        gate.unique(&mut gates);
    }
    placement::spread(spec.at("topologySpreadConstraints"));
    security::host_process(spec);
    security::user_namespace(spec);
    spec.at("serviceAccountName").may_be(syntax::dns_subdomain);
    spec.at("nodeName").may_be(syntax::dns_subdomain);
    spec.at("activeDeadlineSeconds").may_be_within(1..=i32::MAX.into(), "must be between 1 and 2147483647, inclusive");
    spec.at("hostname").may_be(syntax::dns_label);
    spec.at("subdomain").may_be(syntax::dns_label);
    spec.each("tolerations").for_each(placement::toleration);
    for alias in spec.each("hostAliases") {
        address::ip(alias.at("ip"));
        alias.each("hostnames").for_each(|name| name.is(syntax::dns_subdomain));
    }
    spec.at("priorityClassName").may_be(syntax::dns_subdomain);
    spec.some("runtimeClassName").inspect(|class| class.is(syntax::dns_subdomain));
    spec.some("preemptionPolicy").inspect(|policy| policy.must_be_one_of(PREEMPTION_POLICIES));
    spec.if_some("overhead", overhead);
    if let Some(system) = spec.some("os") {
        match system["name"].str() {
            "" => system.at("name").required(""),
            "linux" | "windows" => security::suits_system(spec),
            _ => system.inline("name").unsupported(&["linux", "windows"]),
        }
    }
}

pub fn overhead(list: Field) {
    let limits = json!({"limits": list.value});
    resources::requirements(list.holding(&limits), resources::container_name);
}

fn resource_claims(spec: Field) {
    let mut names = BTreeSet::new();
    for claim in spec.each("resourceClaims") {
        let name = claim.at("name");
        if names.contains(name.str()) {
            name.duplicate()
        } else {
            name.must_be(syntax::dns_label)
        }
        names.insert(Str::from(name.str()));
        let sources = ["resourceClaimName", "resourceClaimTemplateName"].map(|source| claim.some(source));
        let complaint = match sources {
            [Some(_), Some(_)] => "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified",
            [None, None] => "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`",
            _ => "",
        };
        if !complaint.is_empty() {
            claim.invalid_struct("PodResourceClaim", complaint);
        }
        sources.iter().flatten().for_each(|source| source.is(syntax::dns_subdomain));
    }
}

fn pod_resources(own: Field, spec: Field) {
    if spec["os"]["name"] == "windows" {
        return own.forbidden("may not be set for a windows pod");
    }
    own.at("claims").absent("claims may not be set for Resources at pod-level");
    resources::requirements(own, resources::pod_name);
    container::claims(spec, &spec);
    let requests = own.at("requests");
    for (name, total) in pod::of_containers(&spec, "requests") {
        let detail = format!("must be greater than or equal to aggregate container requests of {total}");
        requests
            .key(&name)
            .invalid_if(requests.get(&name).is_some_and(|request| total > Quantity::of(request)), &detail);
    }
    for container in own.holding(&spec).each("containers") {
        for (name, limit) in container["resources"]["limits"].entries() {
            if let Some(most) = own["limits"].get(name).filter(|most| Quantity::of(limit) > Quantity::of(most)) {
                let detail = format!("must be less than or equal to pod limits of {}", most.str());
                container.key(name).at("limits").invalid_as(limit, &detail);
            }
        }
    }
}

fn host_network(spec: Field) {
    for container in spec.each("containers") {
        for port in container.each("ports") {
            let host = port.at("hostPort");
            host.invalid_if(
                !host.is_null() && *host != port["containerPort"],
                "must match `containerPort` when `hostNetwork` is true",
            );
        }
    }
}

fn dns(spec: Field) {
    let config = spec.at("dnsConfig");
    let (servers, searches) = (config.at("nameservers"), config.at("searches"));
    if spec["dnsPolicy"] == "None" && config.is_null() {
        return config.required("must provide `dnsConfig` when `dnsPolicy` is None");
    } else if spec["dnsPolicy"] == "None" && servers.is_blank() {
        return servers.required("must provide at least one DNS nameserver when `dnsPolicy` is None");
    }
    servers.invalid_if(servers.items().len() > 3, "must not have more than 3 nameservers");
    servers.elements().for_each(|server| _ = address::ip(server));
    searches.invalid_if(searches.items().len() > 32, "must not have more than 32 search paths");
    let length: usize = searches.items().iter().map(|search| search.str().len() + 1).sum();
    searches.invalid_if(length > 2049, "must not have more than 2048 characters (including spaces) in the search list");
    for search in searches.elements().filter(|search| **search != ".") {
        search.spells(search.str().strip_suffix('.').unwrap_or(search.str()), syntax::search_domain);
    }
    config.each("options").for_each(|option| option.required_if(option["name"].is_null(), "must not be empty"));
}
