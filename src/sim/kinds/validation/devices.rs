//! Classes of devices, claims for them, and templates of claims.

use std::collections::BTreeSet;

use super::{cluster::named, field::Field, metadata, storage};
use crate::sim::{
    cel::{self, Type},
    json::Json,
    kinds::syntax,
};

const ONE_FORM: &str = "exactly one of `exactly` or `firstAvailable` is required";

pub fn class(object: Field) {
    named(object);
    class_spec(object.at("spec"));
}

pub fn class_spec(spec: Field) {
    spec.each("selectors").for_each(selector);
    spec.each("config").for_each(configuration);
}

pub fn claim(object: Field) {
    named(object);
    claim_spec(object.at("spec"));
}

pub fn claim_update(object: Field, old: &Json) {
    claim(object);
    metadata::standard_update(object, old);
    let is_template = object["spec"].get("spec").is_some();
    let name = if is_template { "ResourceClaimTemplateSpec" } else { "ResourceClaimSpec" };
    object.at("spec").immutable_struct(name, &old["spec"]);
    claim_spec(object.at("spec"));
}

/// Only a namespace that is labelled for it may ask for more than the ordinary use of a device.
pub fn admin_access(object: Field, namespace: &Json) {
    const LABEL: &str = "resource.kubernetes.io/admin-access";
    let spec = object.some("spec.spec").unwrap_or(object.at("spec")).called("spec");
    let asking = spec.each("devices.requests").find(|request| request["exactly"]["adminAccess"].is_true());
    if let Some(request) = asking.filter(|_| namespace.labels()[LABEL] != "true") {
        let detail = format!("admin access to devices requires the `{LABEL}: true` label on the containing namespace");
        request.at("adminAccess").forbidden(&detail);
    }
}

fn claim_spec(spec: Field) {
    spec.if_some("metadata", metadata::of_template);
    let devices = spec.some("spec.devices").unwrap_or(spec.at("devices"));
    let mut names = BTreeSet::new();
    for request in devices.each("requests") {
        request.at("name").is(syntax::dns_label);
        let mut alternatives = BTreeSet::new();
        for alternative in request.each("firstAvailable") {
            alternative.at("name").is(syntax::dns_label);
            wanted(alternative);
            alternative.at("name").unique(&mut alternatives);
        }
        request.if_some("exactly", wanted);
        match (request.some("exactly"), request.given("firstAvailable")) {
            (None, None) => request.required(ONE_FORM),
            (Some(_), Some(_)) => request.invalid_text("null", &format!("{ONE_FORM}, but multiple fields are set")),
            _ => {}
        }
        request.at("name").unique(&mut names);
    }
    for constraint in devices.each("constraints") {
        request_names(constraint, &devices);
        match constraint.some("matchAttribute").or(constraint.some("distinctAttribute")) {
            Some(name) => attribute(name),
            None => constraint.at("matchAttribute").required(""),
        }
    }
    for setting in devices.each("config") {
        request_names(setting, &devices);
        configuration(setting);
    }
}

fn wanted(wanted: Field) {
    wanted.at("deviceClassName").must_be(syntax::dns_subdomain);
    wanted.each("selectors").for_each(selector);
    let count = wanted.at("count");
    match wanted["allocationMode"].str() {
        "All" => count.invalid_if(count.int() != 0, "must not be specified when allocationMode is 'All'"),
        "ExactCount" => count.within(1.., "must be greater than zero"),
        _ => wanted.at("allocationMode").unsupported(&["All", "ExactCount"]),
    }
    for toleration in wanted.each("tolerations") {
        toleration.at("key").may_be(syntax::qualified_name);
        let value = toleration.at("value");
        match toleration["operator"].str() {
            "Exists" => value.invalid_if(!value.is_blank(), "must be empty for operator `Exists`"),
            "Equal" => value.is(syntax::label_value),
            _ => toleration.at("operator").unsupported(&["Equal", "Exists"]),
        }
        toleration.given("effect").inspect(|effect| effect.one_of(&["NoExecute", "NoSchedule"]));
    }
}

fn selector(selector: Field) {
    let Some(rule) = selector.some("cel") else { return selector.at("cel").required("") };
    let expression = rule.at("expression");
    if let Err(why) = cel::check(expression.str(), &[("device", Type::Unknown), ("cel", Type::Unknown)]) {
        expression.invalid(&format!("compilation failed: {why}"));
    }
}

fn configuration(setting: Field) {
    let Some(opaque) = setting.some("opaque") else { return setting.at("opaque").required("") };
    storage::driver_name(opaque.at("driver"));
    opaque.at("parameters").required_if(opaque["parameters"].is_null(), "");
}

fn request_names(holder: Field, devices: &Json) {
    let named = |list: &Json, name: &str| list.items().iter().find(|item| item["name"] == name).cloned();
    let mut seen = BTreeSet::new();
    for reference in holder.each("requests") {
        let parts: Vec<&str> = reference.str().split('/').collect();
        parts.iter().for_each(|part| reference.spells(part, syntax::dns_label));
        let is_known = named(&devices["requests"], parts[0])
            .is_some_and(|request| parts.get(1).is_none_or(|part| named(&request["firstAvailable"], part).is_some()));
        let detail =
            "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'";
        reference.invalid_if(!is_known, detail);
        reference.unique(&mut seen);
    }
}

fn attribute(name: Field) {
    if name.is_blank() {
        return name.required("name required");
    }
    let (domain, identifier) = name.str().split_once('/').map_or((None, name.str()), |(one, two)| (Some(one), two));
    domain.inspect(|domain| storage::driver_name(name.holding(&(*domain).into())));
    name.holding(&identifier.into()).at_most_bytes(32);
    name.spells(identifier, syntax::c_identifier);
    name.invalid_if(domain.is_none(), "must include a domain");
}
