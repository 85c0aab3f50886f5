//! Ways to find objects without scanning, kept up to date from the store's changes.

use std::collections::{BTreeMap, BTreeSet};

use super::{agenda::Label, pods, scheduler::Occupancy};
use crate::sim::{
    json::{Json, Str},
    resource::{CONTROLLER_REVISIONS, ENDPOINT_SLICES, Key, NODES, PODS, REPLICA_SETS, Resource},
    selector::LabelSelector,
    store::{Change, Store},
};

/// A label selector, with the labels that every match must have.
pub struct Selection {
    selector: LabelSelector,
    required: Json,
}

impl Selection {
    /// From a `metav1.LabelSelector`. Null selects nothing.
    pub fn new(selector: &Json) -> Self {
        Self { selector: LabelSelector::from_object(selector), required: selector["matchLabels"].clone() }
    }

    /// From a plain map of labels, as a Service has.
    pub fn of_labels(labels: &Json) -> Self {
        Self { selector: LabelSelector::from_labels(labels), required: labels.clone() }
    }

    pub fn matches(&self, object: &Json) -> bool {
        self.selector.matches(object.labels())
    }
}

/// From a key to the set of things that have it.
pub struct Groups<K, V>(BTreeMap<K, BTreeSet<V>>);

impl<K, V> Default for Groups<K, V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord, V: Ord> Groups<K, V> {
    pub fn get<'a>(&'a self, key: &K) -> impl Iterator<Item = &'a V> + use<'a, K, V> {
        self.0.get(key).into_iter().flatten()
    }

    fn size(&self, key: &K) -> usize {
        self.0.get(key).map_or(0, BTreeSet::len)
    }

    fn set(&mut self, key: K, member: V, present: bool) {
        if present {
            self.0.entry(key).or_default().insert(member);
        } else if self.0.get_mut(&key).is_some_and(|members| members.remove(&member) && members.is_empty()) {
            self.0.remove(&key);
        }
    }
}

#[derive(Default)]
pub struct Index {
    /// Names by resource, namespace and label.
    labelled: Groups<(Resource, Str, Label), Str>,
    /// Pods by node.
    pub on_node: Groups<Str, Key>,
    /// The names of the pods that mount each claim, by its namespace and name.
    pub claim_users: Groups<(Str, Str), Str>,
    /// The uids of removed objects that something still names as its owner.
    pub departed: BTreeSet<Str>,
    pub occupancy: Occupancy,
    pub pod_count: usize,
    pub ready_nodes: usize,
}

/// Whether objects of that resource are found, and can be waited for, by label.
pub fn is_labelled(resource: &Resource) -> bool {
    [PODS, REPLICA_SETS, CONTROLLER_REVISIONS, ENDPOINT_SLICES, NODES].contains(&resource)
}

pub fn labels_of(labels: &Json) -> impl Iterator<Item = Label> {
    labels.entries().map(|(key, value)| (key.clone(), value.str().into()))
}

impl Index {
    pub fn note(&mut self, store: &Store, change: &Change) {
        let Key { resource, namespace, name } = &change.key;
        let (before, after) = (change.before.as_ref(), change.after());
        let sides = || [(before, false), (after, true)].into_iter().filter_map(|(side, is)| Some((side?, is)));
        if is_labelled(resource) && before.map(Json::labels) != after.map(Json::labels) {
            for (object, present) in sides() {
                for label in labels_of(object.labels()) {
                    self.labelled.set((resource.clone(), namespace.clone(), label), name.clone(), present);
                }
            }
        }
        if resource == PODS {
            if before.map(pods::node) != after.map(pods::node) {
                for (pod, present) in sides() {
                    self.pod_count = if present { self.pod_count + 1 } else { self.pod_count - 1 };
                    if !pods::node(pod).is_empty() {
                        self.on_node.set(pods::node(pod).into(), change.key.clone(), present);
                    }
                    for claim in pods::claims(pod) {
                        self.claim_users.set((namespace.clone(), claim), name.clone(), present);
                    }
                }
            }
            self.occupancy.note_pod(before, after);
        } else if resource == NODES {
            self.occupancy.note_node(name, after);
            let ready = |node: Option<&Json>| usize::from(node.is_some_and(|node| node.holds("Ready")));
            self.ready_nodes = self.ready_nodes + ready(after) - ready(before);
        }
        if change.removed {
            if store.dependents(change.object.uid()).next().is_some() {
                self.departed.insert(change.object.uid().into());
            }
            for uid in change.object.owners().iter().map(|owner| owner["uid"].str()) {
                if self.departed.contains(uid) && store.dependents(uid).next().is_none() {
                    self.departed.remove(uid);
                }
            }
        }
    }

    /// Of the labels that a selection requires, the one that fewest objects have, and how many do.
    pub fn rarest(&self, resource: &Resource, namespace: &str, selection: &Selection) -> Option<(usize, Label)> {
        let size = |label: &Label| self.labelled.size(&(resource.clone(), namespace.into(), label.clone()));
        labels_of(&selection.required).map(|label| (size(&label), label)).min()
    }

    /// The objects that match, by name. The resource must be one that [`is_labelled`].
    pub fn select(&self, store: &Store, resource: &Resource, namespace: &str, selection: &Selection) -> Vec<Json> {
        let matches = |object: &&Json| selection.matches(object);
        match self.rarest(resource, namespace, selection) {
            Some((_, label)) => {
                let names = self.labelled.get(&(resource.clone(), namespace.into(), label));
                names.filter_map(|name| store.get(resource, namespace, name)).filter(matches).cloned().collect()
            }
            None => store.within(resource, namespace).filter(matches).cloned().collect(),
        }
    }
}
