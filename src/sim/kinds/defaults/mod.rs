//! What the API server fills in as it decodes an object.

mod pod;
mod workloads;

pub use workloads::inherit_labels;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    edit::{fill, visit},
    service,
};
use crate::sim::{
    json::{Json, Map, json},
    quantity::Quantity,
    resource::Resource,
};

/// An internal field of a DaemonSet, which the API shows as an annotation.
pub const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";
const RBAC: &str = "rbac.authorization.k8s.io";

/// Fills in what the API server defaults when it decodes an object.
pub fn default(resource: &Resource, object: &mut Json) {
    match resource.parts() {
        ("", "pods") => pod::pod(object),
        ("", "podtemplates") => workloads::template(object),
        ("", "replicationcontrollers") => workloads::replication_controller(object),
        ("", "services") => service(object),
        ("", "endpoints") => visit(object, "subsets.ports", tcp),
        ("", "secrets") => secret(object),
        ("", "namespaces") => namespace(object),
        ("", "nodes") => node(object),
        ("", "limitranges") => visit(object, "spec.limits", limit_range_item),
        ("", "resourcequotas") => round_amounts(object, &["spec.hard", "status.hard", "status.used"]),
        ("", "persistentvolumeclaims") => claim(object),
        ("", "persistentvolumes") => {
            fill(object.at("status"), "phase", "Pending");
            volume_spec(object.at("spec"));
        }
        ("apps", "deployments") => workloads::deployment(object.at("spec")),
        ("apps", "replicasets") => workloads::replica_set(object.at("spec")),
        ("apps", "daemonsets") => {
            object.at("metadata").at("annotations").set_default(TEMPLATE_GENERATION, "0");
            workloads::daemon_set(object.at("spec"));
        }
        ("apps", "statefulsets") => workloads::stateful_set(object.at("spec")),
        ("batch", "jobs") => workloads::job(object),
        ("batch", "cronjobs") => workloads::cron_job(object.at("spec")),
        ("autoscaling", "horizontalpodautoscalers") => workloads::autoscaler(object),
        ("discovery.k8s.io", "endpointslices") => visit(object, "ports", |port| {
            port.set_default("name", "");
            port.set_default("protocol", "TCP");
        }),
        ("networking.k8s.io", "networkpolicies") => network_policy(object.at("spec")),
        ("networking.k8s.io", "ingressclasses") => {
            visit(object, "spec.parameters", |parameters| parameters.set_default("scope", "Cluster"));
        }
        (RBAC, "rolebindings" | "clusterrolebindings") => binding(object),
        ("admissionregistration.k8s.io", plural) => admission(plural, object),
        ("apiregistration.k8s.io", "apiservices") => visit(object, "spec.service", https),
        ("scheduling.k8s.io", "priorityclasses") => object.set_default("preemptionPolicy", "PreemptLowerPriority"),
        ("storage.k8s.io", "storageclasses") => {
            object.set_default("reclaimPolicy", "Delete");
            object.set_default("volumeBindingMode", "Immediate");
        }
        ("storage.k8s.io", "csidrivers") => storage_driver(object.at("spec")),
        ("storage.k8s.io", "volumeattachments") => visit(object, "spec.source.inlineVolumeSpec", pod::storage_source),
        ("flowcontrol.apiserver.k8s.io", "flowschemas") => fill(object.at("spec"), "matchingPrecedence", 1000),
        ("flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations") => priority_level(object.at("spec")),
        ("resource.k8s.io", "resourceclaims") => visit(object, "spec.devices.requests", device_request),
        ("resource.k8s.io", "resourceclaimtemplates") => visit(object, "spec.spec.devices.requests", device_request),
        _ => {}
    }
}

/// Resource lists hold nothing finer than thousandths.
fn round_amounts(holder: &mut Json, lists: &[&str]) {
    for path in lists {
        visit(holder, path, |list| {
            for (name, amount) in list.clone().entries() {
                let exact = Quantity::of(amount);
                if exact.rounded_up_to_millis() != exact {
                    list.set(name, exact.rounded_up_to_millis());
                }
            }
        });
    }
}

fn tcp(port: &mut Json) {
    fill(port, "protocol", "TCP");
}

fn https(service: &mut Json) {
    service.set_default("port", 443);
}

fn service(object: &mut Json) {
    let spec = object.at("spec");
    fill(spec, "type", "ClusterIP");
    fill(spec, "sessionAffinity", "None");
    match spec["sessionAffinity"].str() {
        "None" => drop(spec.remove("sessionAffinityConfig")),
        "ClientIP" => spec.at("sessionAffinityConfig").at("clientIP").set_default("timeoutSeconds", 10800),
        _ => {}
    }
    visit(spec, "ports", |port| {
        tcp(port);
        fill(port, "targetPort", port["port"].int());
    });
    if service::is_external(spec) {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if spec["type"] != "ExternalName" {
        spec.set_default("internalTrafficPolicy", "Cluster");
    }
    if spec["type"] == "LoadBalancer" {
        spec.set_default("allocateLoadBalancerNodePorts", true);
        visit(object, "status.loadBalancer.ingress", |ingress| {
            if !ingress["ip"].str().is_empty() {
                ingress.set_default("ipMode", "VIP");
            }
        });
    }
}

fn secret(secret: &mut Json) {
    fill(secret, "type", "Opaque");
    for (key, text) in secret.remove("stringData").unwrap_or_default().entries() {
        secret.at("data").set(key, BASE64_STANDARD.encode(text.str()));
    }
}

fn namespace(namespace: &mut Json) {
    fill(namespace.at("status"), "phase", "Active");
    label_with_name(namespace);
}

/// A namespace's name is always one of its labels.
pub fn label_with_name(namespace: &mut Json) {
    if !namespace.name().is_empty() {
        let name = Json::from(namespace.name());
        namespace.at("metadata").at("labels").set("kubernetes.io/metadata.name", name);
    }
}

fn node(node: &mut Json) {
    visit(node, "spec", |spec| {
        let (range, listed) = (spec["podCIDR"].clone(), spec["podCIDRs"][0].clone());
        if range.str().is_empty() {
            spec.set_or_remove("podCIDR", listed);
        } else if range != listed {
            spec.set("podCIDRs", vec![range]);
        }
    });
    visit(node, "status", |status| {
        if let Some(capacity) = status.get("capacity").cloned() {
            status.set_default("allocatable", capacity);
        }
        round_amounts(status, &["capacity", "allocatable"]);
    });
}

fn limit_range_item(item: &mut Json) {
    if item["type"] == "Container" {
        for (list, from) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
            for (name, amount) in item[from].clone().entries() {
                item.at(list).set_default(name, amount);
            }
        }
    }
    round_amounts(item, &["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"]);
}

fn claim(claim: &mut Json) {
    fill(claim.at("status"), "phase", "Pending");
    pod::claim_spec(claim.at("spec"));
    round_amounts(claim, &["status.capacity", "status.allocatedResources"]);
}

fn volume_spec(spec: &mut Json) {
    fill(spec, "persistentVolumeReclaimPolicy", "Retain");
    spec.set_default("volumeMode", "Filesystem");
    round_amounts(spec, &["capacity"]);
    pod::storage_source(spec);
}

fn network_policy(spec: &mut Json) {
    for path in ["ingress.ports", "egress.ports"] {
        visit(spec, path, |port| port.set_default("protocol", "TCP"));
    }
    let types = if spec["egress"].items().is_empty() { json!(["Ingress"]) } else { json!(["Ingress", "Egress"]) };
    fill(spec, "policyTypes", types);
}

fn binding(binding: &mut Json) {
    fill(binding.at("roleRef"), "apiGroup", RBAC);
    visit(binding, "subjects", |subject| {
        if matches!(subject["kind"].str(), "User" | "Group") {
            fill(subject, "apiGroup", RBAC);
        }
    });
}

fn admission(plural: &str, object: &mut Json) {
    let matching = |matching: &mut Json| {
        matching.set_default("matchPolicy", "Equivalent");
        matching.set_default("namespaceSelector", Map::default());
        matching.set_default("objectSelector", Map::default());
        for rules in ["rules", "resourceRules", "excludeResourceRules"] {
            visit(matching, rules, |rule| rule.set_default("scope", "*"));
        }
    };
    visit(object, "webhooks", |webhook| {
        matching(webhook);
        webhook.set_default("failurePolicy", "Fail");
        webhook.set_default("timeoutSeconds", 10);
        visit(webhook, "clientConfig.service", https);
        if plural == "mutatingwebhookconfigurations" {
            webhook.set_default("reinvocationPolicy", "Never");
        }
    });
    visit(object, "spec.matchConstraints", matching);
    visit(object, "spec.matchResources", matching);
    if plural == "validatingadmissionpolicies" {
        object.at("spec").set_default("failurePolicy", "Fail");
    }
}

fn storage_driver(spec: &mut Json) {
    spec.set_default("attachRequired", true);
    for option in ["podInfoOnMount", "storageCapacity", "requiresRepublish", "seLinuxMount"] {
        spec.set_default(option, false);
    }
    spec.set_default("fsGroupPolicy", "ReadWriteOnceWithFSType");
    fill(spec, "volumeLifecycleModes", json!(["Persistent"]));
}

fn priority_level(spec: &mut Json) {
    for (kind, shares) in [("exempt", 0), ("limited", 30)] {
        visit(spec, kind, |level| {
            level.set_default("nominalConcurrencyShares", shares);
            level.set_default("lendablePercent", 0);
        });
    }
    visit(spec, "limited.limitResponse.queuing", |queuing| {
        fill(queuing, "handSize", 8);
        fill(queuing, "queues", 64);
        fill(queuing, "queueLengthLimit", 50);
    });
}

fn device_request(request: &mut Json) {
    for form in ["exactly", "firstAvailable"] {
        visit(request, form, |wanted| {
            fill(wanted, "allocationMode", "ExactCount");
            visit(wanted, "tolerations", |toleration| fill(toleration, "operator", "Equal"));
            if wanted["allocationMode"] == "ExactCount" {
                fill(wanted, "count", 1);
            }
        });
    }
}
