//! The choices that each resource's storage makes, which neither discovery nor OpenAPI tells.

use super::ResourceType;
use crate::sim::{patch::managed::Paths, status::Status};

impl ResourceType {
    /// Whether a PUT makes an object that is not there.
    pub fn creates_on_update(&self) -> bool {
        !self.is_custom()
            && matches!(
                self.stored.parts(),
                ("", "endpoints" | "events" | "limitranges" | "services")
                    | ("coordination.k8s.io" | "node.k8s.io" | "rbac.authorization.k8s.io", _)
            )
    }

    /// Whether a PUT must say which resource version it replaces.
    pub fn needs_version_to_update(&self) -> bool {
        self.is_custom()
            || matches!(
                self.resource.parts(),
                ("admissionregistration.k8s.io" | "apiextensions.k8s.io" | "apiregistration.k8s.io", _)
                    | ("coordination.k8s.io" | "node.k8s.io" | "policy", _)
                    | ("storage.k8s.io", "csidrivers" | "csinodes" | "csistoragecapacities" | "volumeattachments")
            )
    }

    /// Whether a DELETE answers with the object, in place of a Status.
    pub fn returns_deleted(&self) -> bool {
        !self.is_custom()
            && matches!(
                self.resource.parts(),
                ("", "namespaces" | "persistentvolumeclaims" | "persistentvolumes" | "pods" | "podtemplates")
                    | ("", "resourcequotas" | "serviceaccounts" | "services")
                    | ("resource.k8s.io", _)
                    | ("storage.k8s.io", "csidrivers" | "csinodes" | "storageclasses" | "volumeattachments")
                    | ("storage.k8s.io", "volumeattributesclasses")
            )
    }

    /// Whether a deletion with no policy leaves the dependents behind.
    pub fn orphans_by_default(&self) -> bool {
        matches!(self.resource.parts(), ("", "replicationcontrollers") | ("batch", "jobs"))
    }

    /// Its folder in etcd, which some errors show.
    pub fn storage_prefix(&self) -> String {
        match self.stored.parts() {
            (group, plural) if self.is_custom() || matches!(plural, "apiservices" | "customresourcedefinitions") => {
                return format!("{group}/{plural}");
            }
            (_, "endpoints") => "services/endpoints",
            (_, "ingresses") => "ingress",
            (_, "nodes") => "minions",
            (_, "replicationcontrollers") => "controllers",
            (_, "services") => "services/specs",
            (_, plural) => plural,
        }
        .into()
    }

    /// Resources outside namespaces take `metadata.namespace` in a selector, unless they list their own fields.
    pub(super) fn selects_by_empty_namespace(&self) -> bool {
        !self.is_custom()
            && !matches!(
                self.resource.parts(),
                ("", "namespaces" | "nodes") | (_, "certificatesigningrequests" | "resourceslices")
            )
    }

    /// The refusal of a selector that names `field`, whose wording depends on who checks it.
    pub fn unselectable(&self, field: &str) -> Status {
        Status::bad_request(match self.resource.plural.as_str() {
            "resourceslices" => {
                format!("field label not supported for {}, Kind={}: {field}", self.api_version, self.kind)
            }
            "jobs" if !self.is_custom() => format!("field label {field:?} not supported for Job"),
            "certificatesigningrequests"
            | "events"
            | "namespaces"
            | "nodes"
            | "pods"
            | "replicationcontrollers"
            | "secrets"
            | "services" => {
                format!("field label not supported: {field}")
            }
            _ if self.is_custom() => format!("field label not supported: {field}"),
            _ => format!("{field:?} is not a known field selector: only \"metadata.name\", \"metadata.namespace\""),
        })
    }

    /// What a write through `subresource` cannot change, and so never comes to own.
    pub fn reset_fields(&self, subresource: &str) -> Paths {
        let plural = if self.is_custom() { "" } else { self.resource.plural.as_str() };
        match (plural, subresource) {
            (_, "ephemeralcontainers" | "resize") => &[],
            ("certificatesigningrequests", "") => &[&["spec"], &["status"]],
            ("certificatesigningrequests", "status") => &[&["spec"], &["status", "conditions"]],
            ("certificatesigningrequests", "approval") => &[&["spec"], &["status", "certificate"]],
            ("deployments", "status") => &[&["spec"], &["metadata", "labels"]],
            ("pods", "status") => &[&["spec"], &["metadata", "deletionTimestamp"], &["metadata", "ownerReferences"]],
            ("apiservices" | "customresourcedefinitions" | "volumeattachments", "status")
            | ("flowschemas" | "prioritylevelconfigurations" | "validatingadmissionpolicies", "status") => {
                &[&["spec"], &["metadata"]]
            }
            (_, "status") => &[&["spec"]],
            _ if self.entry("status").is_some() => &[&["status"]],
            _ => &[],
        }
    }
}
