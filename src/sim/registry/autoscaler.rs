//! HorizontalPodAutoscalers between `autoscaling/v2` and `v1`, which keeps what it has no field for in annotations.

use crate::sim::{
    field_error::ordered,
    json::{Json, Str, json},
};

const ANNOTATION: &str = "autoscaling.alpha.kubernetes.io/";

/// For each source of metrics: a field of version 1, where `*` is `target` or `current`, and its path in version 2.
const METRIC_FIELDS: [(&str, &str, &str); 19] = [
    ("object", "target", "describedObject"),
    ("object", "metricName", "metric.name"),
    ("object", "*Value", "*.value"),
    ("object", "selector", "metric.selector"),
    ("object", "averageValue", "*.averageValue"),
    ("pods", "metricName", "metric.name"),
    ("pods", "*AverageValue", "*.averageValue"),
    ("pods", "selector", "metric.selector"),
    ("resource", "name", "name"),
    ("resource", "*AverageUtilization", "*.averageUtilization"),
    ("resource", "*AverageValue", "*.averageValue"),
    ("containerResource", "name", "name"),
    ("containerResource", "*AverageUtilization", "*.averageUtilization"),
    ("containerResource", "*AverageValue", "*.averageValue"),
    ("containerResource", "container", "container"),
    ("external", "metricName", "metric.name"),
    ("external", "metricSelector", "metric.selector"),
    ("external", "*Value", "*.value"),
    ("external", "*AverageValue", "*.averageValue"),
];

/// The order in which Go writes the members of those annotations.
const ORDER: &str = "type status lastTransitionTime reason message target kind name apiVersion metricName \
    metricSelector targetValue currentValue targetAverageUtilization currentAverageUtilization targetAverageValue \
    currentAverageValue selector averageValue container matchLabels ScaleUp ScaleDown StabilizationWindowSeconds \
    SelectPolicy Policies Tolerance Type Value PeriodSeconds";

pub fn to_first_version(stored: &Json) -> Json {
    let mut object = stored.clone();
    let (metrics, current) = (stored["spec"]["metrics"].items(), stored["status"]["currentMetrics"].items());
    let (target, usage) = (|metric| cpu_use(metric, "target"), |metric| cpu_use(metric, "current"));
    object.at("spec").set_or_remove("targetCPUUtilizationPercentage", metrics.iter().find_map(target));
    object.at("status").set_or_remove("currentCPUUtilizationPercentage", current.iter().find_map(usage));
    let others = metrics.iter().filter(|metric| target(metric).is_none());
    let extras = [
        ("metrics", others.map(|metric| flattened(metric, "target")).collect()),
        ("current-metrics", current.iter().map(|metric| flattened(metric, "current")).collect()),
        ("conditions", stored["status"]["conditions"].clone()),
        ("behavior", go_behavior(&stored["spec"]["behavior"])),
    ];
    let order: Vec<&str> = ORDER.split(' ').collect();
    for (name, value) in extras.iter().filter(|(_, value)| value.as_map().is_some() || !value.items().is_empty()) {
        object.at("metadata").at("annotations").set(&format!("{ANNOTATION}{name}"), ordered(value, &order));
    }
    object
}

pub fn to_second_version(served: &Json) -> Json {
    let mut object = served.clone();
    let [metrics, current, conditions, behavior] =
        ["metrics", "current-metrics", "conditions", "behavior"].map(|name| {
            let text =
                object.at("metadata").at("annotations").remove(&format!("{ANNOTATION}{name}")).unwrap_or_default();
            Json::parse(text.str().as_bytes()).unwrap_or_default()
        });
    let cpu = |role: &str, percent: &Json| {
        let flat = json!({"name": "cpu", (format!("{role}AverageUtilization")): percent});
        percent.as_int().map(|_| nested(&json!({"type": "Resource", "resource": flat}), role))
    };
    let target = cpu("target", &served["spec"]["targetCPUUtilizationPercentage"]);
    let metrics: Json = metrics.items().iter().map(|metric| nested(metric, "target")).chain(target).collect();
    object.at("spec").set_or_remove("metrics", (!metrics.items().is_empty()).then_some(metrics));
    object.at("spec").set_or_remove("behavior", recased(&behavior, str::to_lowercase));
    let usage = cpu("current", &served["status"]["currentCPUUtilizationPercentage"]).filter(|_| current.is_null());
    let current: Json = current.items().iter().map(|metric| nested(metric, "current")).chain(usage).collect();
    object.at("status").set("currentMetrics", current);
    object.at("status").set("conditions", conditions);
    object
}

fn cpu_use<'a>(metric: &'a Json, role: &str) -> Option<&'a Json> {
    metric["resource"][role].get("averageUtilization").filter(|_| metric["resource"]["name"] == "cpu")
}

fn flattened(metric: &Json, role: &str) -> Json {
    let mut flat = json!({"type": &metric["type"]});
    for (source, field, path) in METRIC_FIELDS.iter().filter(|(source, ..)| metric.get(source).is_some()) {
        let value = path.replace('*', role).split('.').fold(&metric[*source], |value, key| &value[key]).clone();
        let is_required = matches!((*source, *field), ("object", "*Value") | ("pods", "*AverageValue"))
            || (role == "current" && *field == if *source == "external" { "*Value" } else { "*AverageValue" });
        flat.at(source)
            .set_or_remove(&field.replace('*', role), if value.is_null() && is_required { "0".into() } else { value });
    }
    flat
}

fn nested(flat: &Json, role: &str) -> Json {
    let mut metric = json!({"type": &flat["type"]});
    for (source, field, path) in METRIC_FIELDS {
        let Some(value) = flat[source].get(&field.replace('*', role)) else { continue };
        *path.replace('*', role).split('.').fold(metric.at(source), |place, key| place.at(key)) = value.clone();
        if role == "target" && path.starts_with('*') && metric[source][role]["type"] != "Utilization" {
            let kind = path
                .strip_prefix("*.average")
                .map_or("Value", |rest| if rest == "Value" { "AverageValue" } else { rest });
            metric.at(source).at(role).set("type", kind);
        }
    }
    metric
}

/// The annotation holds Go's internal struct, whose names are capitalised and whose absent members are null.
fn go_behavior(behavior: &Json) -> Json {
    let mut behavior = recased(behavior, str::to_uppercase);
    for direction in ["ScaleUp", "ScaleDown"] {
        if let Some(rules) = behavior.get_mut(direction) {
            rules.at("StabilizationWindowSeconds");
            rules.at("Tolerance");
        }
    }
    behavior
}

/// Changes the first letter of every key.
fn recased(value: &Json, case: fn(&str) -> String) -> Json {
    let key = |key: &Str| key.split_at_checked(1).map(|(first, rest)| case(first) + rest).unwrap_or_default();
    match value {
        Json::Array(items) => items.iter().map(|item| recased(item, case)).collect(),
        Json::Object(map) => Json::Object(map.iter().map(|(name, inner)| (key(name), recased(inner, case))).collect()),
        _ => value.clone(),
    }
}
