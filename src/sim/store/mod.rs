//! What etcd holds: every object, and the recent changes that watches replay.

mod history;
mod sharing;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
};

pub use history::{Change, History};

use super::{
    json::{Json, Str, format_str},
    resource::{Key, Resource},
};

/// The objects of one resource, by namespace and then name.
#[derive(Default)]
struct Table {
    namespaces: BTreeMap<Str, BTreeMap<Str, Json>>,
    history: History,
    /// By uid, the objects that were written in another form than they are read in.
    written: BTreeMap<Str, Json>,
}

/// Every object. Nothing here validates; writes come through `World`.
#[derive(Default)]
pub struct Store {
    revision: u64,
    /// Changes up to this revision were forgotten, also for resources that had none.
    compacted: u64,
    tables: BTreeMap<Resource, Table>,
    /// From an owner's uid to the objects that name it.
    dependents: BTreeMap<Str, BTreeSet<Key>>,
    /// Changes that the controllers have not seen.
    unseen: Vec<Change>,
}

impl Store {
    /// The resource version of the latest write.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn get(&self, resource: &Resource, namespace: &str, name: &str) -> Option<&Json> {
        self.tables.get(resource)?.namespaces.get(namespace)?.get(name)
    }

    pub fn find(&self, key: &Key) -> Option<&Json> {
        self.get(&key.resource, &key.namespace, &key.name)
    }

    /// The objects in every namespace.
    pub fn all<'a>(&'a self, resource: &Resource) -> impl Iterator<Item = &'a Json> + use<'a> {
        self.tables.get(resource).into_iter().flat_map(|table| table.namespaces.values()).flat_map(BTreeMap::values)
    }

    /// The objects in one namespace, by name.
    pub fn within<'a>(&'a self, resource: &Resource, namespace: &str) -> impl Iterator<Item = &'a Json> + use<'a> {
        self.tables
            .get(resource)
            .and_then(|table| table.namespaces.get(namespace))
            .into_iter()
            .flat_map(BTreeMap::values)
    }

    /// The objects in one namespace whose names come after `name`.
    pub fn within_after<'a>(
        &'a self,
        resource: &Resource,
        namespace: &str,
        name: &str,
    ) -> impl Iterator<Item = &'a Json> + use<'a> {
        let names = self.tables.get(resource).and_then(|table| table.namespaces.get(namespace));
        let later = names.map(|names| names.range::<str, _>((Bound::Excluded(name), Bound::Unbounded)));
        later.into_iter().flatten().map(|(_, object)| object)
    }

    /// The objects after `namespace/name` in etcd's order, where `a-b/` comes before `a/`.
    pub fn after<'a>(&'a self, resource: &Resource, key: &str) -> impl Iterator<Item = &'a Json> + use<'a> {
        let (first, name) = key.split_once('/').unwrap_or((key, ""));
        let folder = |namespace: &str| format_str!("{namespace}/");
        let namespaces = self.tables.get(resource).into_iter().flat_map(|table| table.namespaces.keys());
        let mut later: Vec<&Str> =
            namespaces.filter(|namespace| key.is_empty() || folder(namespace) >= folder(first)).collect();
        later.sort_by_cached_key(|namespace| folder(namespace));
        let objects =
            |namespace: &Str| self.within_after(resource, namespace, if namespace == first { name } else { "" });
        later.into_iter().map(objects).collect::<Vec<_>>().into_iter().flatten()
    }

    /// The resources that have objects in `namespace`.
    pub fn resources_within<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Resource> {
        self.tables
            .iter()
            .filter(move |(_, table)| table.namespaces.contains_key(namespace))
            .map(|(resource, _)| resource)
    }

    /// The objects whose owner references name `uid`.
    pub fn dependents<'a>(&'a self, uid: &str) -> impl Iterator<Item = (&'a Key, &'a Json)> + use<'a> {
        self.dependents.get(uid).into_iter().flatten().filter_map(|key| Some((key, self.find(key)?)))
    }

    /// Stores `object` under a new resource version, and gives it back as stored.
    pub fn put(&mut self, resource: &Resource, mut object: Json) -> Json {
        let key = Key::of(resource, &object);
        self.stamp(&mut object);
        let latest = self.table(resource).history.latest_of_many();
        let object = latest.and_then(|latest| sharing::shared(&object, latest)).unwrap_or(object);
        let names = self.table(resource).namespaces.entry(key.namespace.clone()).or_default();
        let before = names.insert(key.name.clone(), object.clone());
        self.announce(Change { revision: self.revision, key, before, object: object.clone(), removed: false });
        object
    }

    /// Notes that the object just stored was written in this form.
    pub fn note_written(&mut self, resource: &Resource, mut written: Json) {
        written.at("metadata").set("resourceVersion", format_str!("{}", self.revision));
        self.table(resource).written.insert(written.uid().into(), written);
    }

    /// The form in which a stored object was written.
    pub fn written<'a>(&'a self, resource: &Resource, stored: &'a Json) -> &'a Json {
        self.tables.get(resource).and_then(|table| table.written.get(stored.uid())).unwrap_or(stored)
    }

    /// Removes the object that `last` is the final state of, and gives it back with the deletion's resource version.
    pub fn remove(&mut self, resource: &Resource, mut last: Json) -> Option<Json> {
        let key = Key::of(resource, &last);
        let namespaces = &mut self.tables.get_mut(resource)?.namespaces;
        let names = namespaces.get_mut(&key.namespace)?;
        let before = names.remove(&key.name)?;
        if names.is_empty() {
            namespaces.remove(&key.namespace);
        }
        self.stamp(&mut last);
        self.announce(Change {
            revision: self.revision,
            key,
            before: Some(before),
            object: last.clone(),
            removed: true,
        });
        Some(last)
    }

    pub fn history(&mut self, resource: &Resource) -> &mut History {
        &mut self.table(resource).history
    }

    /// Forgets every past change, as a restarted API server's watch cache has.
    pub fn compact(&mut self) {
        self.revision += 1;
        self.compacted = self.revision;
        for table in self.tables.values_mut() {
            table.history.forget_through(self.revision);
        }
    }

    pub fn has_unseen(&self) -> bool {
        !self.unseen.is_empty()
    }

    /// Hands the controllers every change since they last asked.
    pub fn take_unseen(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.unseen)
    }

    fn table(&mut self, resource: &Resource) -> &mut Table {
        self.tables.entry(resource.clone()).or_insert_with(|| {
            let mut table = Table::default();
            table.history.forget_through(self.compacted);
            table
        })
    }

    fn stamp(&mut self, object: &mut Json) {
        self.revision += 1;
        object.at("metadata").set("resourceVersion", format_str!("{}", self.revision));
    }

    fn announce(&mut self, change: Change) {
        let had = change.before.as_ref().map_or(&[][..], Json::owners);
        let has = change.after().map_or(&[][..], Json::owners);
        if had != has {
            for uid in had.iter().map(|owner| owner["uid"].str()) {
                if self.dependents.get_mut(uid).is_some_and(|keys| keys.remove(&change.key) && keys.is_empty()) {
                    self.dependents.remove(uid);
                }
            }
            for owner in has {
                self.dependents.entry(owner["uid"].str().into()).or_default().insert(change.key.clone());
            }
        }
        let table = self.table(&change.key.resource);
        table.written.remove(change.object.uid());
        table.history.push(change.clone());
        self.unseen.push(change);
    }
}
