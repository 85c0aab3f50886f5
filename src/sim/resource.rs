//! The names of resources and of the objects in them.

use std::fmt;

use super::json::{Json, Str};

/// A collection of objects, whatever version it is served in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    pub plural: Str,
    pub group: Str,
}

impl Resource {
    pub fn new(group: &str, plural: &str) -> Self {
        Self { group: group.into(), plural: plural.into() }
    }

    /// The group and the plural, for `match`.
    pub fn parts(&self) -> (&str, &str) {
        (&self.group, &self.plural)
    }
}

impl fmt::Display for Resource {
    /// As error messages give it: `deployments.apps`, `pods`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.group.is_empty() { f.write_str(&self.plural) } else { write!(f, "{}.{}", self.plural, self.group) }
    }
}

/// Where an object is stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub resource: Resource,
    /// Empty for objects outside namespaces.
    pub namespace: Str,
    pub name: Str,
}

impl Key {
    pub fn new(resource: &Resource, namespace: &str, name: &str) -> Self {
        Self { resource: resource.clone(), namespace: namespace.into(), name: name.into() }
    }

    pub fn of(resource: &Resource, object: &Json) -> Self {
        Self::new(resource, object.namespace(), object.name())
    }
}

macro_rules! built_in {
    ($($name:ident = $group:literal $plural:literal;)*) => {$(
        pub static $name: &Resource = &Resource { group: Str::new_static($group), plural: Str::new_static($plural) };
    )*};
}

built_in! {
    CONFIG_MAPS = "" "configmaps";
    ENDPOINTS = "" "endpoints";
    EVENTS = "" "events";
    LIMIT_RANGES = "" "limitranges";
    NAMESPACES = "" "namespaces";
    NODES = "" "nodes";
    CLAIMS = "" "persistentvolumeclaims";
    VOLUMES = "" "persistentvolumes";
    PODS = "" "pods";
    REPLICATION_CONTROLLERS = "" "replicationcontrollers";
    QUOTAS = "" "resourcequotas";
    SECRETS = "" "secrets";
    SERVICE_ACCOUNTS = "" "serviceaccounts";
    SERVICES = "" "services";
    MUTATING_WEBHOOKS = "admissionregistration.k8s.io" "mutatingwebhookconfigurations";
    VALIDATING_WEBHOOKS = "admissionregistration.k8s.io" "validatingwebhookconfigurations";
    ADMISSION_POLICIES = "admissionregistration.k8s.io" "validatingadmissionpolicies";
    ADMISSION_POLICY_BINDINGS = "admissionregistration.k8s.io" "validatingadmissionpolicybindings";
    CRDS = "apiextensions.k8s.io" "customresourcedefinitions";
    API_SERVICES = "apiregistration.k8s.io" "apiservices";
    CONTROLLER_REVISIONS = "apps" "controllerrevisions";
    DAEMON_SETS = "apps" "daemonsets";
    DEPLOYMENTS = "apps" "deployments";
    REPLICA_SETS = "apps" "replicasets";
    STATEFUL_SETS = "apps" "statefulsets";
    CRON_JOBS = "batch" "cronjobs";
    JOBS = "batch" "jobs";
    LEASES = "coordination.k8s.io" "leases";
    ENDPOINT_SLICES = "discovery.k8s.io" "endpointslices";
    INGRESS_CLASSES = "networking.k8s.io" "ingressclasses";
    IP_ADDRESSES = "networking.k8s.io" "ipaddresses";
    RUNTIME_CLASSES = "node.k8s.io" "runtimeclasses";
    DISRUPTION_BUDGETS = "policy" "poddisruptionbudgets";
    CLUSTER_ROLE_BINDINGS = "rbac.authorization.k8s.io" "clusterrolebindings";
    CLUSTER_ROLES = "rbac.authorization.k8s.io" "clusterroles";
    ROLE_BINDINGS = "rbac.authorization.k8s.io" "rolebindings";
    ROLES = "rbac.authorization.k8s.io" "roles";
    PRIORITY_CLASSES = "scheduling.k8s.io" "priorityclasses";
    STORAGE_CLASSES = "storage.k8s.io" "storageclasses";
}
