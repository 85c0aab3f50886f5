//! Which resources the API server serves: the built-in ones, and those that CustomResourceDefinitions add.

mod autoscaler;
mod conversion;
mod resource_type;
mod rules;

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use bytes::Bytes;
pub use resource_type::{Definition, ResourceType, split_api_version};

use super::{
    data,
    json::{Json, Str},
    resource::{API_SERVICES, CRDS, Resource},
};

#[derive(Default)]
struct Types {
    /// The versions of each resource, the stored one first.
    by_resource: BTreeMap<Resource, Vec<Arc<ResourceType>>>,
    /// By kind and group.
    by_kind: BTreeMap<(Str, Str), Resource>,
}

static BUILT_IN: LazyLock<Types> = LazyLock::new(|| {
    let mut types = Types::default();
    for list in data::RESOURCE_LISTS.iter() {
        for entry in list["resources"].items().iter().filter(|entry| !entry["name"].str().contains('/')) {
            types.add(ResourceType::built_in(list, entry));
        }
    }
    types
});

impl Types {
    fn add(&mut self, added: ResourceType) {
        self.by_kind.insert((added.kind.clone(), added.resource.group.clone()), added.resource.clone());
        self.by_resource.entry(added.resource.clone()).or_default().push(Arc::new(added));
    }

    fn remove(&mut self, resource: &Resource) {
        for removed in self.by_resource.remove(resource).into_iter().flatten() {
            self.by_kind.remove(&(removed.kind.clone(), resource.group.clone()));
        }
    }
}

/// One cluster's resources. The built-in ones are shared by all clusters.
#[derive(Default)]
pub struct Registry {
    custom: Types,
    /// Documents made from the registry, kept until it changes.
    pub documents: BTreeMap<Str, Bytes>,
}

impl Registry {
    fn versions(&self, resource: &Resource) -> &[Arc<ResourceType>] {
        BUILT_IN.by_resource.get(resource).or_else(|| self.custom.by_resource.get(resource)).map_or(&[], Vec::as_slice)
    }

    pub fn find(&self, resource: &Resource, version: &str) -> Option<&Arc<ResourceType>> {
        self.versions(resource).iter().find(|found| found.version == version && found.served)
    }

    pub fn by_kind(&self, api_version: &str, kind: &str) -> Option<&Arc<ResourceType>> {
        let (group, version) = split_api_version(api_version);
        let key = (kind.into(), group.into());
        self.find(BUILT_IN.by_kind.get(&key).or_else(|| self.custom.by_kind.get(&key))?, version)
    }

    /// The version in which the store holds a resource's objects.
    pub fn stored(&self, resource: &Resource) -> Option<&Arc<ResourceType>> {
        self.versions(resource).first()
    }

    pub fn serves(&self, resource: &Resource) -> bool {
        self.versions(resource).iter().any(|found| found.served)
    }

    /// Every served version of every established CustomResourceDefinition.
    pub fn discoverable(&self) -> impl Iterator<Item = (&ResourceType, &Definition)> {
        let served = self.custom.by_resource.values().flatten().filter(|found| found.served);
        served
            .filter_map(|found| Some((&**found, found.definition.as_ref()?)))
            .filter(|(_, definition)| definition.crd.holds("Established"))
    }

    /// Follows a write; `after` is none for a removal. Gives the resource whose watches must end, if there is one.
    pub fn note(&mut self, resource: &Resource, written: &Json, after: Option<&Json>) -> Option<Resource> {
        if resource == API_SERVICES || resource == CRDS {
            self.documents.clear();
        }
        if resource != CRDS {
            return None;
        }
        let defined = Resource::new(written["spec"]["group"].str(), written["spec"]["names"]["plural"].str());
        let crd = after.filter(|crd| crd.holds("NamesAccepted") || crd.holds("Established"));
        let known = self.custom.by_resource.get(&defined).and_then(|versions| versions.first()?.definition.as_ref());
        if let (Some(known), Some(crd)) = (known, crd)
            && known.crd["spec"] == crd["spec"]
            && known.crd["status"]["acceptedNames"] == crd["status"]["acceptedNames"]
            && known.crd.holds("Established") == crd.holds("Established")
        {
            return None;
        }
        self.custom.remove(&defined);
        if let Some(crd) = crd {
            let mut versions = crd["spec"]["versions"].items().to_vec();
            versions.sort_by_key(|version| !version["storage"].is_true());
            for version in &versions {
                self.custom.add(ResourceType::custom(crd, version));
            }
        }
        Some(defined)
    }
}
