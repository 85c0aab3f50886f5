//! HorizontalPodAutoscalers, in the form of `autoscaling/v2`.

use super::{field::Field, metadata, resources};
use crate::sim::{json::Json, kinds::syntax, quantity::Quantity};

/// Each type of metric, and the member that describes it.
const SOURCES: [(&str, &str); 5] = [
    ("Object", "object"),
    ("External", "external"),
    ("Pods", "pods"),
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
];

pub fn autoscaler(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    spec(object.at("spec"));
}

pub fn spec(spec: Field) {
    let (least, most) = (spec.at("minReplicas"), spec.at("maxReplicas"));
    least.within(1.., "must be greater than or equal to 1");
    most.within(1.., "must be greater than 0");
    most.within(least.int().., "must be greater than or equal to `minReplicas`");
    let target = spec.at("scaleTargetRef");
    reference(target);
    let version = target.at("apiVersion");
    match version.str().split('/').count() {
        1 => version.invalid_if(target["kind"] != "ReplicationController", "apiVersion must specify API group"),
        2 => {}
        _ => version.invalid(&format!("unexpected GroupVersion string: {}", version.str())),
    }
    spec.each("metrics").for_each(metric);
    let outside = spec["metrics"].items().iter().any(|metric| matches!(metric["type"].str(), "Object" | "External"));
    let detail = "must specify at least one Object or External metric to support scaling to zero replicas";
    spec.at("metrics").forbidden_if(least.int() == 0 && !outside, detail);
    ["behavior.scaleUp", "behavior.scaleDown"].iter().filter_map(|direction| spec.some(direction)).for_each(scaling);
}

fn reference(reference: Field) {
    ["kind", "name"].iter().for_each(|member| reference.at(member).must_be(syntax::path_segment));
}

fn metric(metric: Field) {
    let kind = metric.at("type");
    kind.required_if(kind.is_blank(), "must specify a metric source type");
    let present: Vec<&str> =
        SOURCES.iter().map(|(_, member)| *member).filter(|member| !metric[*member].is_null()).collect();
    let expected = SOURCES.iter().find(|(name, _)| *kind == *name).map(|(_, member)| *member);
    let supported = || kind.unsupported(&["ContainerResource", "External", "Object", "Pods", "Resource"]);
    if expected.is_none() {
        supported();
    }
    present.first().inspect(|member| source(metric.at(member), member));
    match expected {
        Some(member) => metric
            .at(member)
            .required_if(!present.contains(&member), "must populate information for the given metric source"),
        None => supported(),
    }
    for member in present.iter().filter(|member| present.len() != 1 && Some(**member) != expected) {
        metric.at(member).forbidden("must populate the given metric source only");
    }
}

fn source(source: Field, kind: &str) {
    let of_resource = matches!(kind, "resource" | "containerResource");
    if kind == "object" {
        reference(source.at("describedObject"));
    }
    if of_resource {
        let name = source.needed_because("name", "must specify a resource name");
        name.filter(|_| kind == "containerResource").inspect(|name| resources::container_name(*name, name.str()));
    } else {
        source
            .needed_because("metric.name", "must specify a metric name")
            .inspect(|name| name.is(syntax::path_segment));
    }
    if kind == "containerResource" {
        source.needed_because("container", "must specify a container").inspect(|name| name.is(syntax::dns_label));
    }
    let target = source.at("target");
    let form = target.at("type");
    form.required_if(form.is_blank(), "must specify a metric target type");
    form.invalid_if(
        !matches!(form.str(), "Utilization" | "Value" | "AverageValue"),
        "must be either Utilization, Value, or AverageValue",
    );
    for amount in ["value", "averageValue"].iter().filter_map(|member| target.some(member)) {
        amount.invalid_if(!Quantity::of(&amount).is_positive(), "must be positive");
    }
    let (average, utilization) = (target.at("averageValue"), target.at("averageUtilization"));
    utilization.may_be_within(1.., "must be greater than 0");
    let other = if of_resource { utilization } else { target.at("value") };
    let (neither, both) = (average.is_null() && other.is_null(), !average.is_null() && !other.is_null());
    match kind {
        "pods" => average.required_if(average.is_null(), "must specify a positive target averageValue"),
        "object" => average.required_if(neither, "must set either a target value or averageValue"),
        "external" => {
            average.required_if(neither, "must set either a target value for metric or a per-pod target");
            other.forbidden_if(both, "may not set both a target value for metric and a per-pod target");
        }
        _ => {
            utilization.required_if(neither, "must set either a target raw value or a target utilization");
            average.forbidden_if(both, "may not set both a target raw value and a target utilization");
        }
    }
}

fn scaling(rules: Field) {
    let window = rules.at("stabilizationWindowSeconds");
    window.within(0.., "must be greater than or equal to zero");
    window.within(..=3600, "must be less than or equal to 3600");
    rules.at("selectPolicy").may_be_one_of(&["Disabled", "Max", "Min"]);
    rules.needed_because("policies", "must specify at least one Policy");
    for policy in rules.each("policies") {
        policy.at("type").one_of(&["Percent", "Pods"]);
        policy.at("value").within(1.., "must be greater than zero");
        policy.at("periodSeconds").within(1.., "must be greater than zero");
        policy.at("periodSeconds").within(..=1800, "must be less than or equal to 1800");
    }
}

pub fn status(object: Field, _old: &Json) {
    object.at("status").counts(&["currentReplicas", "desiredReplicas"]);
}
