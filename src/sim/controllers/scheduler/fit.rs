//! Whether a pod fits a node, judged by the two alone.

use super::{
    REQUIRED,
    occupancy::{Load, host_ports},
};
use crate::sim::{
    json::{Json, Str},
    kinds::pod::Amounts,
    quantity::Quantity,
};

/// Whether a node has the labels and the name that a pod's spec asks for.
pub fn suits(spec: &Json, node: &Json) -> bool {
    spec["nodeSelector"].entries().all(|(key, value)| node.labels().get(key) == Some(value))
        && is_selected(node, &spec["affinity"]["nodeAffinity"][REQUIRED])
}

/// Whether a `NodeSelector` selects a node. Null selects all.
pub fn is_selected(node: &Json, selector: &Json) -> bool {
    let holds = |term: &Json| {
        let (labels, fields) = (term["matchExpressions"].items(), term["matchFields"].items());
        labels.len() + fields.len() > 0
            && labels.iter().all(|requirement| meets(node.labels().get(requirement["key"].str()), requirement))
            && fields.iter().all(|requirement| meets(node["metadata"].get("name"), requirement))
    };
    selector.is_null() || selector["nodeSelectorTerms"].items().iter().any(holds)
}

fn meets(value: Option<&Json>, requirement: &Json) -> bool {
    let listed = value.is_some_and(|value| requirement["values"].items().contains(value));
    let numbers = || Some((value?.str().parse::<i64>().ok()?, requirement["values"][0].str().parse::<i64>().ok()?));
    match requirement["operator"].str() {
        "In" => listed,
        "NotIn" => !listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers().is_some_and(|(value, bound)| value > bound),
        "Lt" => numbers().is_some_and(|(value, bound)| value < bound),
        _ => false,
    }
}

/// The one node that a pod's affinity names, as a DaemonSet's pods do.
pub fn pinned_node(spec: &Json) -> Option<&str> {
    let [term] = spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].items() else { return None };
    term["matchFields"].items().iter().find(|field| field["operator"] == "In")?["values"][0].as_str()
}

pub fn ports_are_free(spec: &Json, load: &Load) -> bool {
    let everywhere = |port: &Json| matches!(port["hostIP"].str(), "" | "0.0.0.0");
    let clash = |left: &Json, right: &Json| {
        (left["hostPort"] == right["hostPort"] && left["protocol"] == right["protocol"])
            && (everywhere(left) || everywhere(right) || left["hostIP"] == right["hostIP"])
    };
    !host_ports(spec).any(|wanted| load.host_ports.iter().any(|taken| clash(wanted, taken)))
}

/// A resource that a node has too little of.
pub struct Shortage {
    pub resource: Str,
    pub requested: Quantity,
    pub used: Quantity,
    pub capacity: Quantity,
}

pub fn shortages(requests: &Amounts, node: &Json, load: &Load) -> Vec<Shortage> {
    let slot = (Str::new_static("pods"), Quantity::from(1), Quantity::from(load.pods));
    let used = |resource| load.requested.get(resource).copied().unwrap_or_default();
    let asked = requests.iter().map(|(resource, amount)| (resource.clone(), *amount, used(resource)));
    let shortage = |(resource, requested, used): (Str, Quantity, Quantity)| {
        let capacity = Quantity::of(&node["status"]["allocatable"][resource.as_str()]);
        (requested.is_positive() && used + requested > capacity).then_some(Shortage {
            resource,
            requested,
            used,
            capacity,
        })
    };
    [slot].into_iter().chain(asked).filter_map(shortage).collect()
}
