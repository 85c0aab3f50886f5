//! The smallest valid object of a kind, for a report that gives only its name.

use kube::core::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};

use super::Facts;
use crate::import::workload;

/// The length of each value that [`filler`] gives.
pub const FILLER_SIZE: usize = 8192;

/// The object that the report is about, or else a ConfigMap.
pub fn reported(facts: Facts<'_>) -> Value {
    let (kind, name) = facts.object().unwrap_or(("ConfigMap", "reported"));
    object(kind, facts.namespace(), name)
}

pub fn workload(kind: &str, namespace: &str, name: &str, image: Option<&str>) -> Value {
    let name = workload::label(name).unwrap_or_else(|| "reported".into());
    let image = image.map_or_else(|| format!("example.test/{name}:1"), String::from);
    workload::new(kind, namespace, &name, json!({"containers": [{"name": "main", "image": image}]}))
}

pub fn object(kind: &str, namespace: &str, name: &str) -> Value {
    let role = json!({"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"}});
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let (api_version, mut object) = match kind {
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "Job" | "Pod" => {
            return workload(kind, namespace, name, None);
        }
        "CustomResourceDefinition" => {
            let (plural, group) =
                name.split_once('.').filter(|(_, group)| group.contains('.')).unwrap_or(("widgets", "example.test"));
            return definition(group, "v1", "Reported", Some(plural));
        }
        "Service" => (
            "v1",
            json!({"spec": {"selector": {"kubesquall.dev/absent": "true"}, "ports": [{"name": "https", "port": 443}]}}),
        ),
        "PersistentVolumeClaim" => ("v1", json!({"spec": claim})),
        "StorageClass" => ("storage.k8s.io/v1", json!({"provisioner": "absent.csi.example.com"})),
        "RoleBinding" | "ClusterRoleBinding" => ("rbac.authorization.k8s.io/v1", role),
        _ => ("v1", json!({})),
    };
    (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
    object["metadata"]["name"] = name.into();
    if !matches!(kind, "Namespace" | "StorageClass" | "ClusterRoleBinding") {
        object["metadata"]["namespace"] = namespace.into();
    }
    object
}

pub fn definition(group: &str, version: &str, kind: &str, plural: Option<&str>) -> Value {
    let guessed = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind)).plural;
    let plural = plural.unwrap_or(&guessed);
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let mut definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
        },
    });
    if group.ends_with(".k8s.io") || group.ends_with(".kubernetes.io") {
        definition["metadata"]["annotations"] = json!({"api-approved.kubernetes.io": "unapproved, a stand-in"});
    }
    definition
}

/// Keys and values of just more than `size` bytes in all.
pub fn filler(size: usize) -> Value {
    (0..=size / FILLER_SIZE).map(|number| (format!("filler-{number:03}"), "x".repeat(FILLER_SIZE))).collect()
}
