//! The rules that depend on where other pods are: affinity, anti-affinity and spread.

use std::collections::{BTreeMap, BTreeSet};

use super::{Objection, REQUIRED, suits};
use crate::sim::{
    controllers::{context::Context, index::Selection, pods},
    json::{Json, Str},
    resource::{NAMESPACES, NODES, PODS},
};

/// Some values of one node label.
struct Domains {
    key: Str,
    values: BTreeSet<Str>,
}

impl Domains {
    fn of<'a>(cx: &Context, key: &Json, nodes: impl Iterator<Item = &'a str>) -> Self {
        let value = |node| cx.world.store.get(NODES, "", node)?.labels()[key.str()].as_str().map(Str::from);
        Self { key: key.str().into(), values: nodes.filter_map(value).collect() }
    }

    fn knows(&self, node: &Json) -> bool {
        node.labels().get(&self.key).is_some()
    }

    fn contain(&self, node: &Json) -> bool {
        node.labels()[self.key.as_str()].as_str().is_some_and(|value| self.values.contains(value))
    }
}

/// Where one pod may and may not go, worked out once for all nodes.
#[derive(Default)]
pub struct Neighbours {
    /// Where spread constraints allow it.
    even: Vec<Domains>,
    attracting: Vec<Domains>,
    /// The first of a group of pods that want to be together may go anywhere.
    is_first: bool,
    avoided: Vec<Domains>,
    hostile: Vec<Domains>,
}

fn covers_namespace(cx: &Context, term: &Json, own: &str, namespace: &str) -> bool {
    let (listed, selector) = (term["namespaces"].items(), &term["namespaceSelector"]);
    if listed.is_empty() && selector.is_null() {
        return namespace == own;
    }
    listed.iter().any(|name| name == namespace)
        || cx.world.store.get(NAMESPACES, "", namespace).is_some_and(|object| Selection::new(selector).matches(object))
}

fn covers(cx: &Context, term: &Json, own_namespace: &str, pod: &Json) -> bool {
    covers_namespace(cx, term, own_namespace, pod.namespace()) && Selection::new(&term["labelSelector"]).matches(pod)
}

/// The pods on nodes that a term of `pod` selects.
fn selected(cx: &Context, term: &Json, pod: &Json) -> Vec<Json> {
    let (store, selection) = (&cx.world.store, Selection::new(&term["labelSelector"]));
    let namespaces: Vec<&str> = if term["namespaces"].is_null() && term["namespaceSelector"].is_null() {
        vec![pod.namespace()]
    } else {
        store.all(NAMESPACES).map(Json::name).filter(|name| covers_namespace(cx, term, pod.namespace(), name)).collect()
    };
    namespaces
        .into_iter()
        .flat_map(|name| cx.index.select(store, PODS, name, &selection))
        .filter(pods::takes_room)
        .collect()
}

fn even_domains(cx: &Context, constraint: &Json, pod: &Json) -> Domains {
    let (key, spec) = (constraint["topologyKey"].str(), &pod["spec"]);
    let counts_node = |node: &&Json| {
        (constraint["nodeAffinityPolicy"] == "Ignore" || suits(spec, node))
            && (constraint["nodeTaintsPolicy"] != "Honor"
                || pods::untolerated(spec, node, &["NoSchedule", "NoExecute"]).is_none())
    };
    let domain = |node: &Json| node.labels()[key].as_str().map(Str::from);
    let nodes = cx.world.store.all(NODES).filter(counts_node);
    let mut counts: BTreeMap<Str, i64> = nodes.filter_map(domain).map(|domain| (domain, 0)).collect();
    for other in selected(cx, constraint, pod).iter().filter(|other| !other.is_deleting()) {
        let place = cx.world.store.get(NODES, "", pods::node(other)).filter(counts_node).and_then(domain);
        if let Some(count) = place.and_then(|place| counts.get_mut(&place)) {
            *count += 1;
        }
    }
    let enough = counts.len() as i64 >= constraint["minDomains"].int();
    let least = counts.values().copied().min().filter(|_| enough).unwrap_or_default();
    let most = least + constraint["maxSkew"].int() - i64::from(covers(cx, constraint, pod.namespace(), pod));
    Domains {
        key: key.into(),
        values: counts.into_iter().filter(|(_, count)| *count <= most).map(|(domain, _)| domain).collect(),
    }
}

impl Neighbours {
    pub fn of(cx: &Context, pod: &Json) -> Self {
        let terms = |kind: &str| pod["spec"]["affinity"][kind][REQUIRED].items();
        let domains =
            |term: &Json| Domains::of(cx, &term["topologyKey"], selected(cx, term, pod).iter().map(pods::node));
        let attracting: Vec<Domains> = terms("podAffinity").iter().map(domains).collect();
        let is_first = attracting.iter().all(|domains| domains.values.is_empty())
            && terms("podAffinity").iter().all(|term| covers(cx, term, pod.namespace(), pod));
        let repellents = cx.index.occupancy.repellents().filter(|other| covers(cx, &other.term, &other.namespace, pod));
        let constraints = pod["spec"]["topologySpreadConstraints"].items().iter();
        Self {
            even: constraints
                .filter(|constraint| constraint["whenUnsatisfiable"] == "DoNotSchedule")
                .map(|constraint| even_domains(cx, constraint, pod))
                .collect(),
            attracting,
            is_first,
            avoided: terms("podAntiAffinity").iter().map(domains).collect(),
            hostile: repellents
                .map(|other| Domains::of(cx, &other.term["topologyKey"], other.nodes.keys().map(Str::as_str)))
                .collect(),
        }
    }

    /// Whether another pod's coming could make room for this one.
    pub fn could_be_helped_by_arrival(&self) -> bool {
        !self.attracting.is_empty() || !self.even.is_empty()
    }

    pub fn objection(&self, node: &Json) -> Option<Objection> {
        let attracts = |domains: &Domains| if self.is_first { domains.knows(node) } else { domains.contain(node) };
        Some(if !self.even.iter().all(|domains| domains.knows(node)) {
            Objection::lasting("node(s) didn't match pod topology spread constraints (missing required label)")
        } else if !self.even.iter().all(|domains| domains.contain(node)) {
            Objection::for_now("node(s) didn't match pod topology spread constraints")
        } else if !self.attracting.iter().all(attracts) {
            Objection::lasting("node(s) didn't match pod affinity rules")
        } else if self.avoided.iter().any(|domains| domains.contain(node)) {
            Objection::for_now("node(s) didn't match pod anti-affinity rules")
        } else if self.hostile.iter().any(|domains| domains.contain(node)) {
            Objection::for_now("node(s) didn't satisfy existing pods anti-affinity rules")
        } else {
            return None;
        })
    }
}
