//! Kinds of object, and the addresses of objects.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use smol_str::SmolStr;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

/// A kind, as one API version serves it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    pub api_version: SmolStr,
    pub kind: SmolStr,
    pub plural: SmolStr,
    pub namespaced: bool,
    /// Whether it is a custom kind with a status subresource, so that an operator is meant to report on its objects.
    pub has_operator: bool,
}

const fn built_in(api_version: &'static str, kind: &'static str, plural: &'static str, namespaced: bool) -> Resource {
    Resource {
        api_version: SmolStr::new_static(api_version),
        kind: SmolStr::new_static(kind),
        plural: SmolStr::new_static(plural),
        namespaced,
        has_operator: false,
    }
}

pub static API_SERVICES: Resource = built_in("apiregistration.k8s.io/v1", "APIService", "apiservices", false);
pub static CLAIMS: Resource = built_in("v1", "PersistentVolumeClaim", "persistentvolumeclaims", true);
pub static CONFIG_MAPS: Resource = built_in("v1", "ConfigMap", "configmaps", true);
pub static CRDS: Resource =
    built_in("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", false);
pub static ENDPOINT_SLICES: Resource = built_in("discovery.k8s.io/v1", "EndpointSlice", "endpointslices", true);
pub static EVENTS: Resource = built_in("v1", "Event", "events", true);
pub static MUTATING_WEBHOOKS: Resource =
    built_in("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", false);
pub static NAMESPACES: Resource = built_in("v1", "Namespace", "namespaces", false);
pub static NODES: Resource = built_in("v1", "Node", "nodes", false);
pub static PODS: Resource = built_in("v1", "Pod", "pods", true);
pub static REPLICA_SETS: Resource = built_in("apps/v1", "ReplicaSet", "replicasets", true);
pub static SECRETS: Resource = built_in("v1", "Secret", "secrets", true);
pub static SERVICES: Resource = built_in("v1", "Service", "services", true);
pub static STORAGE_CLASSES: Resource = built_in("storage.k8s.io/v1", "StorageClass", "storageclasses", false);
pub static VALIDATING_WEBHOOKS: Resource = built_in(
    "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration",
    "validatingwebhookconfigurations",
    false,
);

/// The groups of Kubernetes itself that end in `.k8s.io`. Others that do, such as the Gateway API's, are CRDs.
const BUILT_IN_GROUPS: [&str; 19] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "auditregistration",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "settings",
    "storage",
];

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// Whether the API server itself owns the group, so that nothing can be installed to serve it.
pub fn is_built_in(api_version: &str) -> bool {
    let group = group_of(api_version);
    !group.contains('.') || group.strip_suffix(".k8s.io").is_some_and(|short| BUILT_IN_GROUPS.contains(&short))
}

/// The kind if it is one of Kubernetes' own, and otherwise empty: a custom `Service` is no Service.
pub fn built_in_kind<'a>(api_version: &str, kind: &'a str) -> &'a str {
    if is_built_in(api_version) { kind } else { "" }
}

/// The name of the APIService that serves a group version.
pub fn api_service_of(api_version: &str) -> String {
    api_version.split_once('/').map_or(format!("{api_version}."), |(group, version)| format!("{version}.{group}"))
}

/// Where a group version's resources are listed.
pub fn root_of(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

impl Resource {
    /// See [`built_in_kind`].
    pub fn built_in_kind(&self) -> &str {
        built_in_kind(&self.api_version, &self.kind)
    }

    /// The path of its objects in a namespace, which is ignored if the kind has none.
    pub fn path(&self, namespace: &str) -> String {
        let root = root_of(&self.api_version);
        match self.namespaced {
            true => format!("{root}/namespaces/{}/{}", utf8_percent_encode(namespace, ESCAPED), self.plural),
            false => format!("{root}/{}", self.plural),
        }
    }

    pub fn object(&self, namespace: &str, name: &str) -> Address {
        Address {
            resource: self.clone(),
            namespace: if self.namespaced { namespace.into() } else { SmolStr::default() },
            name: name.into(),
        }
    }
}

/// Where one object lives.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub resource: Resource,
    /// Empty for a kind that has none.
    pub namespace: SmolStr,
    pub name: SmolStr,
}

impl Address {
    pub fn path(&self) -> String {
        format!("{}/{}", self.resource.path(&self.namespace), utf8_percent_encode(&self.name, ESCAPED))
    }

    /// See [`built_in_kind`].
    pub fn kind(&self) -> &str {
        self.resource.built_in_kind()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.resource.kind.to_lowercase(), self.name)?;
        if self.namespace.is_empty() { Ok(()) } else { write!(f, " in {}", self.namespace) }
    }
}
