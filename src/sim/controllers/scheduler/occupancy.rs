//! What the pods on each node take up, kept as running totals so that placing a pod reads no other pod.

use std::collections::{BTreeMap, BTreeSet};

use super::REQUIRED;
use crate::sim::{
    controllers::pods,
    json::{Json, Str},
    kinds::pod::{Amounts, requests},
};

#[derive(Clone, Default)]
pub struct Load {
    pub pods: i64,
    pub requested: Amounts,
    pub host_ports: Vec<Json>,
}

/// An anti-affinity term that running pods have.
pub struct Repellent {
    /// That of the pods.
    pub namespace: Str,
    pub term: Json,
    /// How many such pods each node has.
    pub nodes: BTreeMap<Str, i64>,
}

#[derive(Default)]
pub struct Occupancy {
    loads: BTreeMap<Str, Load>,
    /// The nodes that exist, by their number of pods.
    emptiest_first: BTreeSet<(i64, Str)>,
    repellents: BTreeMap<(Str, String), Repellent>,
    /// Moves whenever anything that scheduling depends on does.
    pub version: u64,
}

/// The container ports that also take a port of the node.
pub fn host_ports(spec: &Json) -> impl Iterator<Item = &Json> {
    pods::containers(spec).flat_map(|container| container["ports"].items()).filter(|port| port["hostPort"].int() > 0)
}

impl Load {
    pub fn add(&mut self, spec: &Json, sign: i64) {
        self.pods += sign;
        for (resource, amount) in requests(spec) {
            *self.requested.entry(resource).or_default() += amount * sign;
        }
        for port in host_ports(spec) {
            if sign > 0 {
                self.host_ports.push(port.clone());
            } else if let Some(position) = self.host_ports.iter().position(|taken| taken == port) {
                self.host_ports.swap_remove(position);
            }
        }
    }
}

impl Occupancy {
    pub fn load(&self, node: &str) -> Option<&Load> {
        self.loads.get(node)
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &Str> {
        self.emptiest_first.iter().map(|(_, name)| name)
    }

    pub fn repellents(&self) -> impl Iterator<Item = &Repellent> {
        self.repellents.values()
    }

    pub fn note_node(&mut self, name: &Str, node: Option<&Json>) {
        self.version += 1;
        let entry = (self.loads.entry(name.clone()).or_default().pods, name.clone());
        if node.is_some() {
            self.emptiest_first.insert(entry);
        } else {
            self.emptiest_first.remove(&entry);
        }
    }

    pub fn note_pod(&mut self, before: Option<&Json>, after: Option<&Json>) {
        let [before, after] = [before, after].map(|pod| pod.filter(|pod| pods::takes_room(pod)));
        if before.map(|pod| (&pod["spec"], pod.labels())) != after.map(|pod| (&pod["spec"], pod.labels())) {
            self.version += 1;
            before.into_iter().for_each(|pod| self.add(pod, -1));
            after.into_iter().for_each(|pod| self.add(pod, 1));
        }
    }

    fn add(&mut self, pod: &Json, sign: i64) {
        let node = Str::from(pods::node(pod));
        let load = self.loads.entry(node.clone()).or_default();
        if self.emptiest_first.remove(&(load.pods, node.clone())) {
            self.emptiest_first.insert((load.pods + sign, node.clone()));
        }
        load.add(&pod["spec"], sign);
        for term in pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED].items() {
            let key = (Str::from(pod.namespace()), term.to_string());
            let new = || Repellent { namespace: key.0.clone(), term: term.clone(), nodes: BTreeMap::new() };
            let nodes = &mut self.repellents.entry(key.clone()).or_insert_with(new).nodes;
            let count = nodes.entry(node.clone()).or_default();
            *count += sign;
            if *count == 0 && nodes.remove(&node).is_some() && nodes.is_empty() {
                self.repellents.remove(&key);
            }
        }
    }
}
