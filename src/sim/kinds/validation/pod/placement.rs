//! Where a pod may run: affinities, tolerations and topology spread.

use crate::sim::{
    json::Json,
    kinds::{
        syntax,
        validation::{field::Field, metadata},
    },
};

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
pub const EFFECTS: &[&str] = &["NoSchedule", "PreferNoSchedule", "NoExecute"];

pub fn affinity(affinity: Field) {
    let weight = |preference: Field| preference.at("weight").within(1..=100, "must be in the range 1-100");
    let nodes = affinity.at("nodeAffinity");
    nodes.if_some(REQUIRED, node_selector);
    for preference in nodes.each(PREFERRED) {
        weight(preference);
        node_term(preference.at("preference"), false);
    }
    for pods in ["podAffinity", "podAntiAffinity"].map(|kind| affinity.at(kind)) {
        pods.each(REQUIRED).for_each(pod_term);
        for preference in pods.each(PREFERRED) {
            weight(preference);
            pod_term(preference.at("podAffinityTerm"));
        }
    }
}

pub fn node_selector(selector: Field) {
    selector.needed_because("nodeSelectorTerms", "must have at least one node selector term");
    selector.each("nodeSelectorTerms").for_each(|term| node_term(term, true));
}

fn node_term(term: Field, is_required: bool) {
    for expression in term.each("matchExpressions") {
        let values = expression.at("values");
        let count = values.items().len();
        match expression["operator"].str() {
            "In" | "NotIn" => values.required_if(count == 0, "must be specified when `operator` is 'In' or 'NotIn'"),
            "Exists" | "DoesNotExist" => {
                values.forbidden_if(count > 0, "may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
            }
            "Gt" | "Lt" => {
                values.required_if(count != 1, "must be specified single value when `operator` is 'Lt' or 'Gt'")
            }
            _ => expression.at("operator").invalid("not a valid selector operator"),
        }
        expression.at("key").is(syntax::qualified_name);
        values.elements().filter(|_| is_required).for_each(|value| value.is(syntax::label_value));
    }
    for expression in term.each("matchFields") {
        let values = expression.at("values");
        if matches!(expression["operator"].str(), "In" | "NotIn") {
            let detail = "must be only one value when `operator` is 'In' or 'NotIn' for node field selector";
            values.required_if(values.items().len() != 1, detail);
        } else {
            expression.at("operator").invalid("not a valid selector operator");
        }
        if expression["key"] == "metadata.name" {
            values.elements().for_each(|name| name.is(syntax::dns_subdomain));
        } else {
            expression.at("key").invalid("not a valid field selector key");
        }
    }
}

fn pod_term(term: Field) {
    metadata::selector(term.at("labelSelector"));
    metadata::selector(term.at("namespaceSelector"));
    for namespace in term["namespaces"].items() {
        term.at("namespace").spells(namespace.str(), syntax::dns_label);
    }
    label_keys(term);
    term.needed_because("topologyKey", "can not be empty");
    term.at("topologyKey").is(syntax::qualified_name);
}

fn label_keys(term: Field) {
    let selector = &term["labelSelector"];
    for keys in ["matchLabelKeys", "mismatchLabelKeys"].iter().filter_map(|list| term.given(list)) {
        if selector.is_null() {
            keys.forbidden("must not be specified when labelSelector is not set");
        } else {
            keys.elements().for_each(|key| key.is(syntax::qualified_name));
        }
    }
    let keys = term["matchLabelKeys"].items();
    for (index, key) in keys.iter().enumerate().filter(|(index, key)| !keys[index + 1..].contains(key)) {
        // A pod's selector has been given one expression for the key; any other use of it is the author's.
        let expressions = selector["matchExpressions"].items().iter().filter(|it| it["key"] == *key).count();
        for _ in 1..expressions + usize::from(selector["matchLabels"].get(key.str()).is_some()) {
            term.index(index).invalid_as(key, "exists in both matchLabelKeys and labelSelector");
        }
    }
    for key in term.each("matchLabelKeys") {
        key.invalid_if(
            term["mismatchLabelKeys"].items().contains(&key),
            "exists in both matchLabelKeys and mismatchLabelKeys",
        );
    }
}

pub fn spread(constraints: Field) {
    for (index, constraint) in constraints.elements().enumerate() {
        constraint.at("maxSkew").within(1.., "must be greater than zero");
        constraint.needed_because("topologyKey", "can not be empty");
        let action = constraint.at("whenUnsatisfiable");
        action.one_of(&["DoNotSchedule", "ScheduleAnyway"]);
        let pair = |it: &Json| format!("{{{}, {}}}", it["topologyKey"].str(), it["whenUnsatisfiable"].str());
        if constraints.items()[index + 1..].iter().any(|later| pair(later) == pair(&constraint)) {
            constraint.at("{topologyKey, whenUnsatisfiable}").holding(&pair(&constraint).into()).duplicate();
        }
        if let Some(domains) = constraint.some("minDomains") {
            domains.within(1.., "must be greater than zero");
            let detail = format!("can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {}", action.str());
            domains.invalid_if(*action != "DoNotSchedule", &detail);
        }
        constraint.at("nodeAffinityPolicy").may_be_one_of(&["Honor", "Ignore"]);
        constraint.at("nodeTaintsPolicy").may_be_one_of(&["Honor", "Ignore"]);
        label_keys(constraint);
        metadata::selector(constraint.at("labelSelector"));
    }
}

pub fn toleration(toleration: Field) {
    let (key, operator, effect) = (toleration.at("key"), toleration.at("operator"), toleration.at("effect"));
    key.may_be(syntax::qualified_name);
    let detail = "operator must be Exists when `key` is empty, which means \"match all values and all keys\"";
    operator.invalid_if(key.is_blank() && *operator != "Exists", detail);
    let timed = !toleration["tolerationSeconds"].is_null();
    effect.invalid_if(timed && *effect != "NoExecute", "effect must be 'NoExecute' when `tolerationSeconds` is set");
    let value = operator.holding(&toleration["value"]);
    match operator.str() {
        "" | "Equal" => {
            let complaints = syntax::label_value(value.str());
            value.invalid_if(!complaints.is_empty(), &complaints.join(";"));
        }
        "Exists" => value.invalid_if(!value.is_blank(), "value must be empty when `operator` is 'Exists'"),
        _ => operator.unsupported(&["Equal", "Exists"]),
    }
    effect.may_be_one_of(EFFECTS);
}
