//! What the API server refuses in each built-in kind, with its field paths, order and wording.
//!
//! Kubernetes runs some checks twice on an update, and a Status lists a cause each time. So some run twice here.

mod access;
pub mod address;
mod autoscaler;
mod batch;
mod cluster;
mod devices;
mod diff;
pub mod extension;
pub mod field;
mod flow;
mod internal;
pub mod metadata;
mod network;
mod pod;
mod resources;
pub mod service;
mod settings;
mod signing;
mod storage;
mod workloads;

use field::Field;

use super::{
    edit::restore,
    syntax::{self, Syntax},
    warnings,
};
use crate::sim::{
    field_error::FieldError,
    json::Json,
    resource::{NAMESPACES, Resource},
    world::World,
    write::Attempt,
};

type Check = fn(Field);
type CheckChange = fn(Field, &Json);

/// How an update of a kind is checked.
enum Update {
    /// As a new object is, and then the change to its metadata.
    Again,
    /// As `Again`, after checking it as a new object once more.
    Twice,
    /// The change to its metadata, and then as a new object is.
    MetadataFirst,
    /// The change to its metadata, and then one member.
    Part(&'static str, Check),
    /// As `Again`, and then one member.
    Around(&'static str, Check),
    By(CheckChange),
}

fn checks(resource: &Resource) -> (Check, Update) {
    use Update::{Again, Around, By, MetadataFirst, Part, Twice};
    match resource.plural.as_str() {
        "pods" => (pod::pod, By(pod::update::update)),
        "podtemplates" => (pod::pod_template, Part("template", pod::template)),
        "deployments" => (workloads::deployment, By(workloads::deployment_update)),
        "replicasets" => (workloads::replica_set, By(workloads::replica_set_update)),
        "daemonsets" => (workloads::daemon_set, By(workloads::daemon_set_update)),
        "statefulsets" => (workloads::stateful_set, By(workloads::stateful_set_update)),
        "replicationcontrollers" => (workloads::controller, By(workloads::controller_update)),
        "controllerrevisions" => (workloads::revision, By(workloads::revision_update)),
        "poddisruptionbudgets" => (workloads::disruption_budget, By(|budget, _| workloads::disruption_budget(budget))),
        "horizontalpodautoscalers" => (autoscaler::autoscaler, Part("spec", autoscaler::spec)),
        "jobs" => (batch::job, By(batch::job_update)),
        "cronjobs" => (batch::cron_job, By(batch::cron_job_update)),
        "services" => (service::service, By(service::update)),
        "endpoints" => (network::endpoints, MetadataFirst),
        "endpointslices" => (network::slice, By(network::slice_update)),
        "ingresses" => (network::ingress, By(network::ingress_update)),
        "ingressclasses" => (network::ingress_class, By(network::ingress_class_update)),
        "networkpolicies" => (network::policy, Around("spec", network::policy_spec)),
        "servicecidrs" => (network::service_range, Again),
        "configmaps" => (settings::config_map, By(settings::config_map_update)),
        "secrets" => (settings::secret, By(settings::secret_update)),
        "persistentvolumeclaims" => (storage::claim, By(storage::claim_update)),
        "persistentvolumes" => (storage::persistent_volume, By(storage::persistent_volume_update)),
        "storageclasses" => (storage::class, By(storage::class_update)),
        "volumeattributesclasses" => (storage::attributes_class, By(storage::attributes_class_update)),
        "csidrivers" => (storage::driver, By(storage::driver_update)),
        "csinodes" => (storage::node_drivers, Around("spec", storage::node_drivers_spec)),
        "csistoragecapacities" => (storage::capacity, By(storage::capacity_update)),
        "volumeattachments" => (storage::attachment, By(storage::attachment_update)),
        "roles" | "clusterroles" => (access::role, Twice),
        "rolebindings" | "clusterrolebindings" => (access::binding, By(access::binding_update)),
        "certificatesigningrequests" => (signing::request, Again),
        "mutatingwebhookconfigurations" | "validatingwebhookconfigurations" => {
            (extension::webhooks, By(|object, _| extension::webhooks(object)))
        }
        "validatingadmissionpolicies" => (extension::policy, By(|object, _| extension::policy(object))),
        "validatingadmissionpolicybindings" => {
            (extension::policy_binding, By(|object, _| extension::policy_binding(object)))
        }
        "apiservices" => (extension::api_service, By(|object, _| extension::api_service(object))),
        "resourcequotas" => (resources::quota, By(resources::quota_update)),
        "limitranges" => (resources::limit_range, By(|object, _| resources::limit_range(object))),
        "namespaces" => (cluster::namespace, By(cluster::namespace_update)),
        "nodes" => (cluster::node, By(cluster::node_update)),
        "leases" => (cluster::lease, By(cluster::lease_update)),
        "priorityclasses" => (cluster::priority_class, By(cluster::priority_class_update)),
        "runtimeclasses" => (cluster::runtime_class, By(cluster::runtime_class_update)),
        "flowschemas" => (flow::flow_schema, Again),
        "prioritylevelconfigurations" => (flow::priority_level, Again),
        "events" if resource.group.is_empty() => (cluster::event, By(|object, _| cluster::event(object))),
        "events" => (cluster::new_style_event, By(cluster::new_style_event_update)),
        "resourceclaims" | "resourceclaimtemplates" => (devices::claim, By(devices::claim_update)),
        "deviceclasses" => (devices::class, Around("spec", devices::class_spec)),
        "ipaddresses" => (network::ip_address, Again),
        _ => (cluster::named, MetadataFirst),
    }
}

fn status_check(resource: &Resource) -> CheckChange {
    match resource.plural.as_str() {
        "pods" => pod::update::status,
        "deployments" => workloads::deployment_status,
        "replicasets" | "replicationcontrollers" => workloads::replica_set_status,
        "daemonsets" => workloads::daemon_set_status,
        "statefulsets" => workloads::stateful_set_status,
        "poddisruptionbudgets" => workloads::disruption_budget_status,
        "horizontalpodautoscalers" => autoscaler::status,
        "jobs" => batch::job_status,
        "services" => service::status,
        "ingresses" => network::ingress_status,
        "persistentvolumeclaims" => storage::claim_status,
        "resourcequotas" => resources::quota_status,
        "namespaces" => cluster::namespace_status,
        "nodes" => cluster::node_status,
        "certificatesigningrequests" => signing::status,
        "validatingadmissionpolicies" => extension::policy_status,
        _ => |_, _| {},
    }
}

/// Everything wrong with an object, its metadata included. Adds the kind's warnings to `attempt`.
pub fn validate(world: &World, attempt: &mut Attempt, object: &Json) -> Vec<FieldError> {
    let (check, update) = checks(attempt.resource);
    let compared_strictly = match attempt.resource.plural.as_str() {
        "configmaps" => Some("binaryData"),
        "secrets" => Some("data"),
        "persistentvolumeclaims" => Some("spec"),
        _ => None,
    };
    let mut held = object.clone();
    if let Some(member) = compared_strictly.filter(|_| attempt.old.is_some()) {
        restore(&mut held, &attempt.with_empties(object), &[member]);
    }
    let errors = field::check("", &held, |object| {
        let Some(old) = attempt.old else {
            if attempt.resource.group == "resource.k8s.io" {
                devices::admin_access(
                    object,
                    world.store.get(NAMESPACES, "", attempt.namespace).unwrap_or(&Json::Null),
                );
            }
            check(object);
            if object.errors_so_far() == 0 && attempt.resource.plural != "pods" {
                // Some kinds leave their metadata to this general check.
                metadata::created(object.at("metadata"), syntax::path_segment);
            }
            return;
        };
        // Most updates are of a status, and leave the metadata as it was when it was last checked.
        let touched = ["labels", "annotations", "finalizers", "ownerReferences", "uid", "deletionTimestamp"];
        let touched =
            attempt.subresource != "status" || touched.iter().any(|it| object["metadata"][*it] != old["metadata"][*it]);
        if touched {
            metadata::created(object.at("metadata"), syntax::path_segment);
            metadata::updated(object.at("metadata"), &old["metadata"]);
        }
        match (attempt.subresource, update) {
            ("status", _) => {
                if touched && !matches!(attempt.resource.plural.as_str(), "cronjobs" | "poddisruptionbudgets") {
                    metadata::standard_update(object, old);
                }
                status_check(attempt.resource)(object, old);
            }
            ("ephemeralcontainers", _) => pod::update::ephemeral_containers(object, old),
            ("approval", _) => signing::approval(object, old),
            ("resize", _) => pod::update::resize(object, old),
            (_, Update::By(check)) => check(object, old),
            (_, repeats @ (Update::Again | Update::Twice)) => {
                if matches!(repeats, Update::Twice) {
                    check(object);
                }
                check(object);
                metadata::standard_update(object, old);
            }
            (_, Update::Part(member, check)) => {
                metadata::standard_update(object, old);
                check(object.at(member));
            }
            (_, Update::Around(member, check_member)) => {
                check(object);
                metadata::standard_update(object, old);
                check_member(object.at(member));
            }
            (_, Update::MetadataFirst) => {
                metadata::standard_update(object, old);
                check(object);
            }
        }
    });
    if errors.is_empty() && attempt.subresource.is_empty() {
        let found = warnings::about(attempt.resource, object, attempt.old);
        attempt.warnings.extend(found);
    }
    errors
}

/// What is wrong with the metadata of a new object of any kind, whose names follow `name`.
pub fn validate_metadata(object: &Json, name: Syntax) -> Vec<FieldError> {
    field::check("metadata", &object["metadata"], |field| metadata::created(field, name))
}

/// What is wrong with a change to the metadata of an object of any kind.
pub fn validate_metadata_update(object: &Json, old: &Json) -> Vec<FieldError> {
    field::check("metadata", &object["metadata"], |field| metadata::updated(field, &old["metadata"]))
}
