//! Claims for devices, and their templates.

use std::collections::BTreeSet;

use super::{cluster::named, field::Field, metadata};
use crate::sim::{json::Json, kinds::syntax};

pub fn claim(object: Field) {
    named(object);
    let spec = object.some("spec.spec").unwrap_or(object.at("spec"));
    let mut names = BTreeSet::new();
    for request in spec.each("devices.requests") {
        request.at("name").is(syntax::dns_label);
        request.at("name").unique(&mut names);
        let vague = request["exactly"].is_null() && request["firstAvailable"].is_null();
        request.required_if(vague, "exactly one of `exactly` or `firstAvailable` is required");
        for wanted in request.some("exactly").into_iter().chain(request.each("firstAvailable")) {
            wanted.at("deviceClassName").must_be(syntax::dns_subdomain);
            wanted.at("allocationMode").one_of(&["All", "ExactCount"]);
            wanted.at("count").may_be_within(1.., "must be greater than zero");
        }
    }
}

pub fn claim_update(object: Field, old: &Json) {
    claim(object);
    metadata::standard_update(object, old);
    let is_template = object["spec"].get("spec").is_some();
    let name = if is_template { "ResourceClaimTemplateSpec" } else { "ResourceClaimSpec" };
    object.at("spec").immutable_struct(name, &old["spec"]);
}
