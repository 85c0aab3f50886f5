//! Object metadata, label selectors and conditions, which all kinds share.

use std::collections::BTreeSet;

use super::{
    field::{Field, IMMUTABLE},
    internal,
};
use crate::sim::{
    json::Json,
    kinds::syntax::{self, Syntax},
};

const ANNOTATION_BYTES: usize = 256 * 1024;

/// The metadata of a new object of most built-in kinds, which take only standard finalizers.
pub fn standard(object: Field, name: Syntax) {
    created(object.at("metadata"), name);
    object.each("metadata.finalizers").for_each(standard_finalizer);
}

pub fn standard_update(object: Field, old: &Json) {
    updated(object.at("metadata"), &old["metadata"]);
    object.each("metadata.finalizers").for_each(standard_finalizer);
}

/// What holds for the metadata of a new object.
pub fn created(metadata: Field, name: Syntax) {
    if let Some(prefix) = metadata.given("generateName") {
        let masked = syntax::masked(prefix.str());
        for complaint in name(&masked).iter().filter(|complaint| !complaint.starts_with("may not be '.")) {
            prefix.invalid(complaint);
        }
    }
    if let Some(given) = metadata.needed_because("name", "name or generateName is required") {
        given.is(name);
    }
    metadata.at("namespace").may_be(syntax::dns_label);
    metadata.at("generation").not_negative();
    contents(metadata);
    finalizers(metadata.at("finalizers"));
}

/// What holds between the metadata of an object and of its last revision.
pub fn updated(metadata: Field, old: &Json) {
    if !old["deletionTimestamp"].is_null() {
        let known = old["finalizers"].items();
        let added = metadata["finalizers"].items().iter().filter(|finalizer| !known.contains(finalizer));
        let added: BTreeSet<String> = added.map(Json::to_string).collect();
        if !added.is_empty() {
            let added = Vec::from_iter(added).join(", ");
            metadata.at("finalizers").forbidden(&format!(
                "no new finalizers can be added if the object is being deleted, found new finalizers []string{{{added}}}"
            ));
        }
    }
    metadata.at("generation").within(old["generation"].int().., "must not be decremented");
    for member in ["name", "namespace", "uid"] {
        metadata.at(member).immutable(&old[member]);
    }
    for member in ["creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"] {
        if metadata[member] != old[member] {
            metadata.at(member).invalid_as(&metadata[member], IMMUTABLE);
        }
    }
    contents(metadata);
}

fn contents(metadata: Field) {
    labels(metadata.at("labels"));
    annotations(metadata.at("annotations"));
    owners(metadata.at("ownerReferences"));
}

pub fn labels(labels: Field) {
    for (key, value) in labels.entries() {
        labels.spells(key, syntax::qualified_name);
        labels.spells(value.str(), syntax::label_value);
    }
}

pub fn annotations(annotations: Field) {
    for (key, _) in annotations.entries() {
        annotations.spells(key, |key| syntax::qualified_name(&key.to_lowercase()));
    }
    if annotations.entries().map(|(key, value)| key.len() + value.str().len()).sum::<usize>() > ANNOTATION_BYTES {
        annotations.too_long(ANNOTATION_BYTES);
    }
}

fn owners(owners: Field) {
    let mut controller: Option<&Json> = None;
    for owner in owners.items() {
        let field = owners.holding(owner);
        let api_version = owner["apiVersion"].str();
        let version = api_version.split_once('/').map_or(api_version, |(_, version)| version);
        field.at("apiVersion").invalid_if(version.is_empty() || version.contains('/'), "version must not be empty");
        for member in ["kind", "name", "uid"] {
            field.at(member).invalid_if(owner[member].str().is_empty(), "must not be empty");
        }
        if api_version == "v1" && owner["kind"] == "Event" {
            owners.invalid_text(
                &internal::text("OwnerReference", owner),
                "/v1, Kind=Event is disallowed from being an owner",
            );
        }
        match controller {
            _ if !owner["controller"].is_true() => {}
            None => controller = Some(owner),
            Some(first) => {
                let [first, second] = [first, owner].map(|it| format!("{}/{}", it["kind"].str(), it["name"].str()));
                let detail = format!(
                    "Only one reference can have Controller set to true. Found \"true\" in references for {first} and \
                     {second}"
                );
                owners.invalid_text(&internal::text("OwnerReference", &owners), &detail);
            }
        }
    }
}

fn finalizers(finalizers: Field) {
    for finalizer in finalizers.items() {
        finalizers.spells(finalizer.str(), syntax::qualified_name);
    }
    let has = |name: &str| finalizers.items().iter().any(|finalizer| finalizer == name);
    finalizers.invalid_if(
        has("orphan") && has("foregroundDeletion"),
        "finalizer orphan and foregroundDeletion cannot be both set",
    );
}

/// The core kinds take only standard finalizers, or ones with a domain.
pub fn standard_finalizer(finalizer: Field) {
    let name = finalizer.str();
    let known = name.contains('/') || matches!(name, "kubernetes" | "orphan" | "foregroundDeletion");
    finalizer.invalid_if(!known, "name is neither a standard finalizer name nor is it fully qualified");
}

pub fn selector(selector: Field) {
    labels(selector.at("matchLabels"));
    for requirement in selector.each("matchExpressions") {
        let values = requirement.at("values");
        match requirement["operator"].str() {
            "In" | "NotIn" => {
                values.required_if(values.is_blank(), "must be specified when `operator` is 'In' or 'NotIn'");
            }
            "Exists" | "DoesNotExist" => values
                .forbidden_if(!values.is_blank(), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'"),
            _ => requirement.at("operator").invalid("not a valid selector operator"),
        }
        requirement.at("key").is(syntax::qualified_name);
        values.elements().for_each(|value| value.is(syntax::label_value));
    }
}

/// A domain name of at least two or three labels.
pub fn full_name(name: Field, labels: usize) {
    let text = if labels == 2 { name.str().trim_end_matches('.') } else { name.str() };
    let complaints = syntax::dns_subdomain(text);
    if text.is_empty() {
        name.required("");
    } else if !complaints.is_empty() {
        name.invalid(&complaints.join(","));
    } else if text.split('.').count() < labels {
        let count = if labels == 2 { "two" } else { "three" };
        name.invalid(&format!("should be a domain with at least {count} segments separated by dots"));
    }
}

/// The name of a controller, such as `example.test/ingress`.
pub fn domain_prefixed_path(name: Field) {
    match name.str().split_once('/') {
        _ if name.is_blank() => name.required(""),
        Some((domain, path)) if !domain.is_empty() && !path.is_empty() => name.spells(domain, syntax::dns_subdomain),
        _ => name.invalid("must be a domain-prefixed path (such as \"acme.io/foo\")"),
    }
}

/// A list of `metav1.Condition`.
pub fn conditions(conditions: Field) {
    let mut types = BTreeSet::new();
    for condition in conditions.elements() {
        condition.at("type").unique(&mut types);
        condition.at("type").is(syntax::qualified_name);
        condition.at("status").one_of(&["False", "True", "Unknown"]);
        condition.at("observedGeneration").within(0.., "must be greater than or equal to zero");
        condition.needed_because("lastTransitionTime", "");
        if let Some(reason) = condition.needed_because("reason", "") {
            reason.is(condition_reason);
            reason.at_most_bytes(1024);
        }
        condition.at("message").at_most_bytes(32 * 1024);
    }
}

fn condition_reason(text: &str) -> syntax::Complaints {
    let sound = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with([',', ':'])
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_,:".contains(&byte));
    let message = "a condition reason must start with alphabetic character, optionally followed by a string of \
        alphanumeric characters or '_,:', and must end with an alphanumeric character or '_'";
    let examples = ["my_name", "MY_NAME", "MyName", "ReasonA,ReasonB", "ReasonA:ReasonB"];
    Vec::from_iter((!sound).then(|| syntax::mismatch(message, "[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?", &examples)))
}

/// What a template for a claim may say of the claims that are made from it.
pub fn of_template(metadata: Field) {
    annotations(metadata.at("annotations"));
    labels(metadata.at("labels"));
    for (member, value) in metadata.entries() {
        let allowed = value.is_null() || matches!(member.as_str(), "labels" | "annotations");
        metadata.at(if member == "uid" { "uID" } else { member }).forbidden_if(!allowed, "cannot be set");
    }
}
