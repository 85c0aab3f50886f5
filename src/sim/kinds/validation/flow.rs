//! The kinds of API priority and fairness.

use super::{cluster::named, field::Field};
use crate::sim::kinds::syntax;

const VERBS: &str = "verbs must contain at least one value";

pub fn flow_schema(schema: Field) {
    named(schema);
    let (spec, precedence) = (schema.at("spec"), schema.at("spec.matchingPrecedence"));
    precedence.within(1.., "must be a positive value");
    precedence.within(..=10000, "must not be greater than 10000");
    precedence.invalid_if(
        precedence.int() == 1 && schema.name() != "exempt",
        "only the schema named 'exempt' may have matchingPrecedence 1",
    );
    spec.some("distinguisherMethod").inspect(|method| method.at("type").one_of(&["ByNamespace", "ByUser"]));
    let level = spec.needed_because("priorityLevelConfiguration.name", "must reference a priority level");
    level.inspect(|name| name.is(syntax::dns_subdomain));
    for rule in spec.each("rules") {
        rule.needed_because("subjects", "subjects must contain at least one value");
        rule.each("subjects").for_each(subject);
        let empty = rule["resourceRules"].is_null() && rule["nonResourceRules"].is_null();
        rule.required_if(empty, "at least one of resourceRules and nonResourceRules has to be non-empty");
        for resources in rule.each("resourceRules") {
            resources.needed_because("verbs", VERBS);
            resources.needed_because("apiGroups", "resource rules must supply at least one api group");
            resources.needed_because("resources", "resource rules must supply at least one resource");
            if !resources["clusterScope"].is_true() {
                let detail = "resource rules that are not cluster scoped must supply at least one namespace";
                resources.needed_because("namespaces", detail);
            }
        }
        for urls in rule.each("nonResourceRules") {
            urls.needed_because("verbs", VERBS);
            urls.needed_because("nonResourceURLs", "nonResourceURLs must contain at least one value");
        }
    }
}

fn subject(subject: Field) {
    let kind = subject["kind"].str();
    let member = match kind {
        "User" => "user",
        "Group" => "group",
        "ServiceAccount" => "serviceAccount",
        _ => return subject.at("kind").unsupported(&["Group", "ServiceAccount", "User"]),
    };
    let Some(who) = subject.some(member) else {
        return subject.at(member).required(&format!("{member} is required when subject kind is '{kind}'"));
    };
    who.needed("name");
    if kind == "ServiceAccount" {
        who.needed_because("namespace", "must specify namespace for service account");
    }
}

pub fn priority_level(level: Field) {
    named(level);
    let (kind, limited) = (level.at("spec.type"), level.at("spec.limited"));
    kind.invalid_if(
        (*kind == "Exempt") != (level.name() == "exempt"),
        "must be 'Exempt' if and only if `name` is 'exempt'",
    );
    kind.one_of(&["Exempt", "Limited"]);
    if limited.is_null() {
        return limited.required_if(*kind == "Limited", "must not be empty when type is Limited");
    }
    limited.at("nominalConcurrencyShares").within(0.., "must be a non-negative integer");
    let (response, queuing) = (limited.at("limitResponse.type"), limited.at("limitResponse.queuing"));
    response.one_of(&["Queue", "Reject"]);
    queuing.required_if(
        *response == "Queue" && queuing.is_null(),
        "must not be empty if limited.limitResponse.type is Limited",
    );
    limited.at("lendablePercent").within(0..=100, "must be between 0 and 100, inclusive");
}
