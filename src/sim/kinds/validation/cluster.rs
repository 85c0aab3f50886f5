//! Namespaces, nodes, events, and the small kinds that tune a cluster.

use std::collections::BTreeSet;

use super::{
    address,
    field::Field,
    internal, metadata,
    pod::{self, placement},
    resources,
};
use crate::sim::{json::Json, kinds::syntax};

/// A kind with nothing to check but its metadata.
pub fn named(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
}

pub fn namespace(namespace: Field) {
    metadata::standard(namespace, syntax::dns_label);
    for finalizer in namespace.each("spec.finalizers") {
        namespace_finalizer(finalizer.unindexed());
    }
}

fn namespace_finalizer(finalizer: Field) {
    finalizer.is(syntax::qualified_name);
    metadata::standard_finalizer(finalizer);
}

pub fn namespace_update(namespace: Field, old: &Json) {
    if namespace["spec"] == old["spec"] {
        self::namespace(namespace);
    } else {
        namespace.each("spec.finalizers").for_each(namespace_finalizer);
    }
    metadata::standard_update(namespace, old);
}

pub fn namespace_status(namespace: Field, _old: &Json) {
    let (phase, state) = if namespace.is_deleting() { ("Terminating", "not empty") } else { ("Active", "empty") };
    let field = namespace.at("status.phase").called("status.Phase");
    field.invalid_if(*field != phase, &format!("may only be '{phase}' if `deletionTimestamp` is {state}"));
}

pub fn node(node: Field) {
    named(node);
    taints(node);
    node_amounts(node);
    let ranges: Vec<_> = node.each("spec.podCIDRs").filter_map(address::range).map(|range| range.addr()).collect();
    node.at("spec.podCIDRs")
        .invalid_if(address::repeats_a_family(&ranges), "may specify no more than one CIDR for each IP family");
    let swap = node.at("status.nodeInfo.swap.capacity").called("metadata.nodeSwapStatus.capacity");
    swap.may_be_within(1.., "must be greater than zero");
}

fn taints(node: Field) {
    let taints = node.at("spec.taints").called("metadata.taints");
    let mut seen = BTreeSet::new();
    for taint in taints.elements() {
        taint.at("key").is(syntax::qualified_name);
        let complaints = syntax::label_value(taint["value"].str());
        taint.at("value").invalid_if(!complaints.is_empty(), &complaints.join(";"));
        taint.at("effect").must_be_one_of(placement::EFFECTS);
        if !seen.insert((taint.value["key"].str(), taint.value["effect"].str())) {
            taint.duplicate_text(&format!(
                "{}: taints must be unique by key and effect pair",
                internal::text("Taint", &taint)
            ));
        }
    }
}

fn node_amounts(node: Field) {
    for list in ["status.capacity", "status.allocatable"].map(|list| node.at(list)) {
        list.entries().for_each(|(name, amount)| resources::amount(list.at(name).holding(amount), name));
    }
}

pub fn node_update(object: Field, old: &Json) {
    node(object);
    metadata::standard_update(object, old);
    taints(object);
    object
        .at("spec.externalID")
        .forbidden_if(object["spec"]["externalID"] != old["spec"]["externalID"], "may not be updated");
    for (member, what) in [("podCIDRs", "podCIDR"), ("providerID", "providerID")] {
        let changed = old["spec"].get(member).is_some_and(|before| *before != object["spec"][member]);
        object
            .at("spec")
            .at(member)
            .forbidden_if(changed, &format!("node updates may not change {what} except from \"\" to valid"));
    }
}

pub fn node_status(node: Field, _old: &Json) {
    node_amounts(node);
    let addresses = node.at("status.addresses");
    for (index, address) in addresses.elements().enumerate() {
        if addresses.items()[..index].contains(&address) {
            address.duplicate_text(&internal::text("NodeAddress", &address));
        }
    }
}

/// An event as `v1` takes it.
pub fn event(event: Field) {
    any_event(event, "reportingComponent");
}

/// The two groups have different names for the `reporter`.
fn any_event(event: Field, reporter: &str) {
    let subject = event.at("involvedObject.namespace");
    let at_home =
        matches!(event.namespace(), "default") || event.namespace() == "kube-system" && !event["eventTime"].is_null();
    let misplaced =
        if subject.is_blank() { !at_home } else { event["eventTime"].is_null() && *subject != event.namespace() };
    subject.invalid_if(misplaced, "does not match event.namespace");
    if event["eventTime"].is_null() {
        return;
    }
    let reporter = event.at("reportingComponent").called(reporter);
    reporter.required_if(reporter.is_blank(), "");
    reporter.is(syntax::qualified_name);
    for member in ["reportingInstance", "action", "reason"] {
        event.needed(member);
        event
            .at(member)
            .holding(&"".into())
            .invalid_if(event[member].str().len() > 128, "can have at most 128 characters");
    }
    event
        .at("message")
        .holding(&"".into())
        .invalid_if(event["message"].str().len() > 1024, "can have at most 1024 characters");
}

/// `events.k8s.io` asks more of an event. It is checked in its stored form.
pub fn new_style_event(object: Field) {
    any_event(object, "reportingController");
    named(object);
    event_series(object);
    object.needed("eventTime");
    let kind = object.at("type");
    if !matches!(kind.str(), "Normal" | "Warning") {
        kind.invalid_as("", &format!("has invalid value: {}", kind.str()));
    }
    for member in
        ["firstTimestamp", "lastTimestamp", "count", "source"].iter().filter_map(|member| object.given(member))
    {
        member.invalid_as("", "needs to be unset");
    }
}

fn event_series(event: Field) {
    let Some(series) = event.some("series") else { return };
    series.at("count").holding(&"".into()).invalid_if(series["count"].int() < 2, "should be at least 2");
    series.needed("lastObservedTime");
}

pub fn new_style_event_update(object: Field, old: &Json) {
    any_event(object, "reportingController");
    metadata::standard_update(object, old);
    if object["series"] != old["series"] {
        event_series(object);
    }
    object.at("involvedObject").immutable_struct("ObjectReference", &old["involvedObject"]);
    object.at("reason").immutable(&old["reason"]);
    object.at("message").immutable(&old["message"]);
    object.at("source").immutable_struct("EventSource", &old["source"]);
    for member in ["firstTimestamp", "lastTimestamp", "count", "reason", "type", "eventTime", "action"] {
        object.at(member).immutable(&old[member]);
    }
    object.at("related").immutable_struct("ObjectReference", &old["related"]);
    object.at("reportingComponent").called("reportingController").immutable(&old["reportingComponent"]);
    object.at("reportingInstance").immutable(&old["reportingInstance"]);
}

pub fn lease(lease: Field) {
    metadata::created(lease.at("metadata"), syntax::dns_subdomain);
    lease_spec(lease);
}

pub fn lease_update(lease: Field, old: &Json) {
    metadata::updated(lease.at("metadata"), &old["metadata"]);
    lease_spec(lease);
}

fn lease_spec(lease: Field) {
    lease.at("spec.leaseDurationSeconds").may_be_within(1.., "must be greater than 0");
    lease.at("spec.leaseTransitions").not_negative();
}

pub fn priority_class(class: Field) {
    named(class);
    let (name, value) = (class.name(), class.at("value"));
    let system = [("system-node-critical", 2_000_001_000), ("system-cluster-critical", 2_000_000_000)];
    if name.starts_with("system-") {
        let why = match system.iter().find(|(known, _)| *known == name) {
            None => Some(format!("{name} is not a known system priority class")),
            Some((_, wanted)) => {
                (value.int() != *wanted).then(|| format!("value of {name} PriorityClass must be {wanted}"))
            }
        };
        let reserved = "priority class names with 'system-' prefix are reserved for system use only. error:";
        why.inspect(|why| class.at("metadata.name").forbidden(&format!("{reserved} {why}")));
    } else {
        value.forbidden_if(
            value.int() > 1_000_000_000,
            "maximum allowed value of a user defined priority is 1000000000",
        );
    }
    class.at("preemptionPolicy").must_be_one_of(pod::PREEMPTION_POLICIES);
}

pub fn priority_class_update(class: Field, old: &Json) {
    metadata::standard_update(class, old);
    class.at("value").forbidden_if(class["value"] != old["value"], "may not be changed in an update.");
    class.at("preemptionPolicy").immutable(&old["preemptionPolicy"]);
}

pub fn runtime_class(class: Field) {
    metadata::created(class.at("metadata"), syntax::dns_subdomain);
    class.at("handler").is(syntax::dns_label);
    class.if_some("overhead", |overhead| pod::overhead(overhead.inline("podFixed")));
    metadata::labels(class.at("scheduling.nodeSelector"));
    let tolerations = class.at("scheduling.tolerations");
    tolerations.called("scheduling.tolerations.tolerations").elements().for_each(placement::toleration);
    let gist = |toleration: &Json| ["key", "operator", "value", "effect"].map(|member| toleration[member].clone());
    for (index, toleration) in tolerations.elements().enumerate() {
        if tolerations.items()[..index].iter().any(|earlier| gist(earlier) == gist(&toleration)) {
            toleration.duplicate_text(&internal::text("Toleration", &toleration));
        }
    }
}

pub fn runtime_class_update(class: Field, old: &Json) {
    runtime_class(class);
    metadata::updated(class.at("metadata"), &old["metadata"]);
    class.at("handler").immutable(&old["handler"]);
}
