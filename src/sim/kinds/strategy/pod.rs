//! What a new pod starts with, and what each way of updating one may touch.

use crate::sim::{
    json::{Json, json},
    kinds::{
        edit::{erase, fill, restore, visit},
        pod,
    },
};

pub const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

/// Drops the fields whose feature gates are off by default.
pub fn drop_disabled(spec: &mut Json) {
    erase(spec, &["hostnameOverride"]);
    drop_image_volumes(spec);
    erase(spec, &["containers.restartPolicy", "ephemeralContainers.restartPolicy"]);
    visit(spec, "initContainers", |container| {
        if !pod::is_sidecar(container) {
            container.remove("restartPolicy");
        }
    });
    visit(spec, "volumes", |volume| {
        erase(volume, &["projected.sources.clusterTrustBundle", "projected.sources.podCertificate"]);
    });
    for list in ["containers", "initContainers", "ephemeralContainers"] {
        visit(spec, list, |container| {
            erase(container, &["restartPolicyRules", "env.valueFrom.fileKeyRef"]);
            if container["lifecycle"].get("stopSignal").is_some() {
                erase(container, &["lifecycle.stopSignal"]);
                if container["lifecycle"].entries().next().is_none() {
                    container.remove("lifecycle");
                }
            }
        });
    }
}

fn drop_image_volumes(spec: &mut Json) {
    let keep = |holder: &mut Json, list: &str, wanted: &dyn Fn(&Json) -> bool| {
        let kept: Vec<Json> = holder[list].items().iter().filter(|item| wanted(item)).cloned().collect();
        holder.set_or_remove(list, (!kept.is_empty()).then_some(kept));
    };
    for image in spec["volumes"].clone().items().iter().filter(|volume| !volume["image"].is_null()) {
        let is_other = |item: &Json| item["name"] != image["name"];
        keep(spec, "volumes", &is_other);
        for list in ["containers", "initContainers", "ephemeralContainers"] {
            visit(spec, list, |container| keep(container, "volumeMounts", &is_other));
        }
    }
}

pub fn create(pod: &mut Json) {
    let class = pod["status"]["qosClass"].as_str().unwrap_or(pod::quality_of_service(&pod["spec"]));
    let mut status = json!({"phase": "Pending", "qosClass": class});
    if !pod["spec"]["schedulingGates"].items().is_empty() {
        let gated = json!({
            "type": "PodScheduled",
            "status": "False",
            "reason": "SchedulingGated",
            "message": "Scheduling is blocked due to non-empty scheduling gates",
            "lastProbeTime": null,
            "lastTransitionTime": &pod["metadata"]["creationTimestamp"],
        });
        status.set("conditions", vec![gated]);
    }
    pod.set("status", status);
    let (labels, annotations) = (pod.labels().clone(), pod.annotations().clone());
    visit(pod, "spec", |spec| {
        for kind in ["affinity.podAffinity", "affinity.podAntiAffinity"] {
            visit(spec, kind, |affinity| {
                let select = |term: &mut Json| select_by_label_keys(term, &labels);
                visit(affinity, "requiredDuringSchedulingIgnoredDuringExecution", select);
                visit(affinity, "preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm", select);
            });
        }
        visit(spec, "topologySpreadConstraints", |constraint| select_by_label_keys(constraint, &labels));
        if annotations.entries().any(|(key, _)| key.starts_with(APP_ARMOR_PREFIX)) && spec["os"]["name"] != "windows" {
            adopt_app_armor_annotations(spec, &annotations);
        }
    });
}

/// Writes the pod's own values for `matchLabelKeys` and `mismatchLabelKeys` into the selector beside them.
fn select_by_label_keys(term: &mut Json, labels: &Json) {
    if term["labelSelector"].is_null() {
        return;
    }
    for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        for key in term[list].clone().items() {
            if let Some(value) = labels.get(key.str()) {
                let requirement = json!({"key": key, "operator": operator, "values": [value]});
                term.at("labelSelector").at("matchExpressions").items_mut().push(requirement);
            }
        }
    }
}

/// The `appArmorProfile` that an annotation's value stands for.
pub fn app_armor_profile(annotation: &str) -> Option<Json> {
    match annotation {
        "unconfined" => Some(json!({"type": "Unconfined"})),
        "runtime/default" => Some(json!({"type": "RuntimeDefault"})),
        _ => {
            let profile = annotation.strip_prefix("localhost/").filter(|profile| !profile.is_empty())?;
            Some(json!({"type": "Localhost", "localhostProfile": profile}))
        }
    }
}

fn adopt_app_armor_annotations(spec: &mut Json, annotations: &Json) {
    let shared = spec["securityContext"]["appArmorProfile"].clone();
    for list in ["containers", "initContainers"] {
        visit(spec, list, |container| {
            let annotation = &annotations[format!("{APP_ARMOR_PREFIX}{}", container["name"].str()).as_str()];
            if let Some(profile) = app_armor_profile(annotation.str()).filter(|profile| *profile != shared) {
                container.at("securityContext").set_default("appArmorProfile", profile);
            }
        });
    }
}

pub fn update_status(pod: &mut Json, old: &Json) {
    restore(pod.at("metadata"), &old["metadata"], &["ownerReferences"]);
    erase(pod, &["status.extendedResourceClaimStatus"]);
    for list in ["containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses"] {
        visit(pod.at("status"), list, |container| erase(container, &["allocatedResourcesStatus"]));
    }
    for member in ["qosClass", "observedGeneration"] {
        if let Some(kept) = old["status"].get(member) {
            fill(pod.at("status"), member, kept);
        }
    }
}

/// The `ephemeralcontainers` and `resize` subresources each take one part of the pod that they are sent.
pub fn update_part(subresource: &str, pod: &mut Json, old: &Json) {
    let sent = std::mem::replace(pod, old.clone());
    restore(pod.at("metadata"), &sent["metadata"], &["managedFields", "resourceVersion"]);
    let (spec, sent) = (pod.at("spec"), &sent["spec"]);
    if subresource == "ephemeralcontainers" {
        return restore(spec, sent, &["ephemeralContainers"]);
    }
    restore(spec, sent, &["resources"]);
    for list in ["containers", "initContainers"] {
        let names = |spec: &Json| Json::from_iter(spec[list].items().iter().map(|container| &container["name"]));
        if names(spec) != names(sent) {
            // Left for validation to refuse.
            restore(spec, sent, &[list]);
        }
        let mut resized = sent[list].items().iter();
        visit(spec, list, |container| {
            restore(container, resized.next().unwrap_or(&Json::Null), &["resources", "resizePolicy"]);
        });
    }
}
