//! The objects of a plan.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use serde_json::Value;

use super::{
    api::{Resource, resource::built_in_kind},
    json::{items, text},
};
use crate::{input::InputError, manifest::Manifest};

/// Where in the order of writes a kind belongs. Deletes go the other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Namespaces and CRDs.
    Definitions,
    /// What others refer to by name: accounts, roles, Secrets, classes, quotas.
    Referents,
    /// What refers to those: bindings, claims, Services, and the other built-in kinds.
    Wiring,
    Workloads,
    /// What makes the API server call a backend: APIServices and webhook configurations.
    Registrations,
    /// Objects of a kind that something in the plan brings.
    Custom,
}

impl Stage {
    pub const ALL: [Self; 6] =
        [Self::Definitions, Self::Referents, Self::Wiring, Self::Workloads, Self::Registrations, Self::Custom];

    /// `kind` is empty unless it is built in.
    pub fn of(kind: &str) -> Self {
        match kind {
            "" => Self::Custom,
            "Namespace" | "CustomResourceDefinition" => Self::Definitions,
            "ServiceAccount"
            | "Secret"
            | "ConfigMap"
            | "Role"
            | "ClusterRole"
            | "ResourceQuota"
            | "LimitRange"
            | "PersistentVolume"
            | "ValidatingAdmissionPolicy"
            | "MutatingAdmissionPolicy"
            | "PriorityLevelConfiguration"
            | "CSIDriver" => Self::Referents,
            class if class.ends_with("Class") => Self::Referents,
            "Deployment"
            | "StatefulSet"
            | "DaemonSet"
            | "ReplicaSet"
            | "ReplicationController"
            | "Job"
            | "CronJob"
            | "Pod" => Self::Workloads,
            "APIService" | "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => Self::Registrations,
            _ => Self::Wiring,
        }
    }
}

/// A manifest that is ready to send. Clones share it, and its JSON is written once however often it is sent.
#[derive(Clone, Debug)]
pub struct Object(Arc<Prepared>);

struct Prepared {
    manifest: Manifest,
    body: OnceLock<Bytes>,
}

impl std::fmt::Debug for Prepared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.manifest.fmt(f)
    }
}

impl Deref for Object {
    type Target = Manifest;

    fn deref(&self) -> &Manifest {
        &self.0.manifest
    }
}

impl Object {
    pub fn new(mut manifest: Manifest) -> Result<Self, InputError> {
        if manifest.name().is_empty() {
            let message = format!(
                "the {} needs a `metadata.name`: with `generateName`, every run would make another",
                manifest.kind()
            );
            return Err(manifest.origin.error(message));
        }
        // An exported object carries these, and with them it could only be applied to the cluster that it came from.
        if let Some(metadata) = manifest.value["metadata"].as_object_mut() {
            metadata.retain(|field, _| !matches!(field.as_str(), "resourceVersion" | "uid" | "managedFields"));
        }
        Ok(Self(Arc::new(Prepared { manifest, body: OnceLock::new() })))
    }

    /// A copy with changes.
    pub fn edited(&self, edit: impl FnOnce(&mut Value)) -> Self {
        let mut manifest = self.0.manifest.clone();
        edit(&mut manifest.value);
        Self(Arc::new(Prepared { manifest, body: OnceLock::new() }))
    }

    pub fn body(&self) -> Bytes {
        self.0.body.get_or_init(|| serde_json::to_vec(&self.value).expect("a JSON value can be written").into()).clone()
    }

    /// See [`built_in_kind`].
    pub fn built_in_kind(&self) -> &str {
        built_in_kind(self.api_version(), self.kind())
    }

    pub fn stage(&self) -> Stage {
        // The token controller deletes one whose account does not exist yet.
        let is_account_token = self.value["type"] == "kubernetes.io/service-account-token";
        if is_account_token { Stage::Wiring } else { Stage::of(self.built_in_kind()) }
    }

    /// Such as `deployment/web in shop`, as far as it is written.
    pub fn title(&self) -> String {
        let place = self.namespace().map(|namespace| format!(" in {namespace}"));
        format!("{}/{}{}", self.kind().to_lowercase(), self.name(), place.unwrap_or_default())
    }

    /// Whether it is a Job that the cluster deletes once it has finished.
    pub fn expires(&self) -> bool {
        self.built_in_kind() == "Job" && !self.value["spec"]["ttlSecondsAfterFinished"].is_null()
    }

    /// The kinds that it defines, if it is a CRD.
    pub fn defines(&self) -> Vec<Resource> {
        if self.built_in_kind() == "CustomResourceDefinition" { served_by(&self.value["spec"]) } else { Vec::new() }
    }
}

/// The kinds that a CRD with this spec serves: one for each version.
pub fn served_by(spec: &Value) -> Vec<Resource> {
    let resource = |version: &Value| Resource {
        api_version: format!("{}/{}", text(&spec["group"]), text(&version["name"])).into(),
        kind: text(&spec["names"]["kind"]).into(),
        plural: text(&spec["names"]["plural"]).into(),
        namespaced: spec["scope"] == "Namespaced",
        has_operator: version["subresources"]["status"].is_object(),
    };
    items(&spec["versions"]).iter().filter(|version| version["served"] == true).map(resource).collect()
}

/// Where a workload's spec keeps the spec of its pods, as a JSON pointer.
pub fn pod_spec_pointer(kind: &str) -> &'static str {
    match kind {
        "Pod" => "",
        "CronJob" => "/jobTemplate/spec/template/spec",
        _ => "/template/spec",
    }
}

/// The init containers and containers in a workload's spec.
pub fn containers<'a>(kind: &str, spec: &'a Value) -> impl Iterator<Item = &'a Value> + use<'a> {
    let pod = spec.pointer(pod_spec_pointer(kind)).unwrap_or(&Value::Null);
    items(&pod["initContainers"]).iter().chain(items(&pod["containers"]))
}

/// The Services, as namespace and name, that a registration sends calls to. An APIService has a `spec`, and a
/// webhook configuration has `webhooks`.
pub fn backends(spec: &Value, webhooks: &Value) -> Vec<(String, String)> {
    let services = items(webhooks).iter().map(|webhook| &webhook["clientConfig"]["service"]).chain([&spec["service"]]);
    services
        .filter(|service| service.is_object())
        .map(|service| (text(&service["namespace"]).into(), text(&service["name"]).into()))
        .collect()
}
