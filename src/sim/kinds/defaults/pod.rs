//! The defaults of pods, their templates and their volumes.

use std::sync::LazyLock;

use regex::Regex;

use super::round_amounts;
use crate::sim::{
    json::{Json, Map, json},
    kinds::{
        edit::{fill, visit},
        pod,
    },
};

const FILE_MODE: i64 = 0o644;

/// A pod has more defaults than a template has.
pub fn pod(pod: &mut Json) {
    visit(pod, "spec", |spec| {
        spec.set_default("enableServiceLinks", true);
        let host_network = spec["hostNetwork"].is_true();
        for list in ["containers", "initContainers"] {
            visit(spec, list, |container| {
                visit(container, "resources", |resources| request_the_limits(resources, |_| true));
                if host_network {
                    visit(container, "ports", |port| {
                        if port["containerPort"].int() != 0 {
                            fill(port, "hostPort", port["containerPort"].int());
                        }
                    });
                }
            });
        }
        if spec["resources"]["limits"].entries().next().is_some() {
            for (name, amount) in pod::of_containers(spec, "requests") {
                if matches!(name.as_str(), "cpu" | "memory") {
                    spec.at("resources").at("requests").set_default(&name, amount);
                }
            }
            let is_shared = |name: &str| matches!(name, "cpu" | "memory") || name.starts_with("hugepages-");
            request_the_limits(spec.at("resources"), is_shared);
        }
        if spec["terminationGracePeriodSeconds"].int() < 0 {
            spec.set("terminationGracePeriodSeconds", 1);
        }
        self::spec(spec);
    });
    visit(pod, "status", |status| {
        let (address, listed) = (status["podIP"].clone(), status["podIPs"][0]["ip"].clone());
        if address.str().is_empty() {
            status.set_or_remove("podIP", listed);
        } else if address != listed {
            status.set("podIPs", json!([{"ip": address}]));
        }
    });
}

fn request_the_limits(resources: &mut Json, applies: fn(&str) -> bool) {
    for (name, limit) in resources["limits"].clone().entries() {
        if applies(name) && resources["requests"][name.as_str()].is_null() {
            resources.at("requests").set(name, limit);
        }
    }
}

pub fn spec(spec: &mut Json) {
    fill(spec, "dnsPolicy", "ClusterFirst");
    fill(spec, "restartPolicy", "Always");
    fill(spec, "schedulerName", "default-scheduler");
    spec.set_default("securityContext", Map::default());
    spec.set_default("terminationGracePeriodSeconds", 30);
    let aliases = ["serviceAccountName", "serviceAccount"];
    if let Some(account) = aliases.iter().map(|alias| &spec[*alias]).find(|name| !name.str().is_empty()).cloned() {
        aliases.iter().for_each(|alias| spec.set(alias, &account));
    }
    for list in ["containers", "initContainers", "ephemeralContainers"] {
        visit(spec, list, container);
    }
    visit(spec, "volumes", volume);
    round_amounts(spec, &["overhead", "resources.limits", "resources.requests"]);
}

fn container(container: &mut Json) {
    if container["imagePullPolicy"].str().is_empty() {
        container.set("imagePullPolicy", if is_latest(container["image"].str()) { "Always" } else { "IfNotPresent" });
    }
    fill(container, "terminationMessagePath", "/dev/termination-log");
    fill(container, "terminationMessagePolicy", "File");
    visit(container, "ports", |port| fill(port, "protocol", "TCP"));
    visit(container, "env.valueFrom.fieldRef", field_reference);
    round_amounts(container, &["resources.limits", "resources.requests"]);
    for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
        visit(container, probe, |probe| {
            fill(probe, "timeoutSeconds", 1);
            fill(probe, "periodSeconds", 10);
            fill(probe, "successThreshold", 1);
            fill(probe, "failureThreshold", 3);
            visit(probe, "httpGet", http_get);
            visit(probe, "grpc", |grpc| grpc.set_default("service", ""));
        });
    }
    visit(container, "lifecycle.postStart.httpGet", http_get);
    visit(container, "lifecycle.preStop.httpGet", http_get);
}

/// Whether a well-formed image reference has the tag `latest`, or neither tag nor digest.
fn is_latest(image: &str) -> bool {
    static REPOSITORY: LazyLock<Regex> = LazyLock::new(|| {
        let (host, part) = ("[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?(:[0-9]+)?", "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*");
        Regex::new(&format!("^({host}/)?{part}(/{part})*$")).expect("the pattern is fixed")
    });
    let (named, digest) = image.split_once('@').map_or((image, None), |(named, digest)| (named, Some(digest)));
    match named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
        _ if named.len() > 255 => false,
        Some((repository, tag)) => tag == "latest" && REPOSITORY.is_match(repository),
        None => digest.is_none() && REPOSITORY.is_match(named),
    }
}

fn http_get(action: &mut Json) {
    fill(action, "path", "/");
    fill(action, "scheme", "HTTP");
}

fn field_reference(reference: &mut Json) {
    fill(reference, "apiVersion", "v1");
}

fn volume(volume: &mut Json) {
    if volume.entries().all(|(key, _)| key == "name") {
        volume.set("emptyDir", Map::default());
    }
    for source in ["secret", "configMap", "downwardAPI", "projected"] {
        visit(volume, source, |source| source.set_default("defaultMode", FILE_MODE));
    }
    visit(volume, "downwardAPI.items.fieldRef", field_reference);
    visit(volume, "projected.sources", |source| {
        visit(source, "downwardAPI.items.fieldRef", field_reference);
        visit(source, "serviceAccountToken", |token| token.set_default("expirationSeconds", 3600));
    });
    visit(volume, "ephemeral.volumeClaimTemplate.spec", claim_spec);
    storage_source(volume);
}

/// The sources that both a pod's volume and a PersistentVolume can have.
pub fn storage_source(volume: &mut Json) {
    visit(volume, "hostPath", |source| source.set_default("type", ""));
    visit(volume, "iscsi", |source| fill(source, "iscsiInterface", "default"));
    visit(volume, "rbd", |source| {
        fill(source, "pool", "rbd");
        fill(source, "user", "admin");
        fill(source, "keyring", "/etc/ceph/keyring");
    });
    visit(volume, "azureDisk", |source| {
        source.set_default("cachingMode", "ReadWrite");
        source.set_default("fsType", "ext4");
        source.set_default("readOnly", false);
        source.set_default("kind", "Shared");
    });
    visit(volume, "scaleIO", |source| {
        fill(source, "storageMode", "ThinProvisioned");
        fill(source, "fsType", "xfs");
    });
}

pub fn claim_spec(spec: &mut Json) {
    spec.set_default("volumeMode", "Filesystem");
    round_amounts(spec, &["resources.limits", "resources.requests"]);
}
