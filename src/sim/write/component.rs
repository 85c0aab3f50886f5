//! The writes of the cluster's own components, which take the same path as a client's.

use std::sync::{Arc, LazyLock};

use super::{DeleteOptions, Edit, FieldValidation, Received, Write};
use crate::sim::{
    auth::User,
    json::{Json, Str},
    registry::ResourceType,
    resource::{Key, PODS, Resource},
    status::{Result, Status},
    world::World,
};

/// A part of the cluster that writes, by its name in `managedFields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component(pub &'static str);

static ADMINISTRATOR: LazyLock<User> = LazyLock::new(User::administrator);

impl<'a> Write<'a> {
    pub fn by(manager: &'a str, kind: &'a ResourceType, subresource: &'a str, namespace: &'a str) -> Self {
        Self {
            kind,
            subresource,
            namespace: if kind.namespaced { namespace } else { "" },
            user: &ADMINISTRATOR,
            manager,
            dry_run: false,
            validation: FieldValidation::Ignore,
            is_large: false,
            is_collective: false,
            sent: Json::Null,
            warnings: Vec::new(),
        }
    }
}

/// Objects need no `apiVersion` or `kind`, and are stored with both.
impl World {
    pub fn create(&mut self, by: Component, resource: &Resource, object: Json) -> Result<Json> {
        let kind = self.stored_type(resource)?;
        let namespace = Str::from(object.namespace());
        Write::by(by.0, &kind, "", &namespace).create(self, as_sent(&kind, object, &Json::Null))
    }

    /// Replaces an object, or the part of it that `subresource` covers. A write that changes nothing makes no revision.
    pub fn update_subresource(
        &mut self,
        by: Component,
        resource: &Resource,
        subresource: &str,
        object: Json,
    ) -> Result<Json> {
        let (kind, key) = (self.stored_type(resource)?, Key::of(resource, &object));
        let mut write = Write::by(by.0, &kind, subresource, &key.namespace);
        let object = as_sent(&kind, object, &write.stored(self, &key.name)?);
        write.update(self, &key.name, Edit::Replace(object)).map(|updated| updated.object)
    }

    /// Server-side applies `object`, with force, finding its resource by `apiVersion` and `kind`.
    pub fn apply(&mut self, manager: &str, object: Json) -> Result<Json> {
        let kind = self.registry.by_kind(object["apiVersion"].str(), object["kind"].str());
        let (kind, named) = (kind.cloned().ok_or_else(Status::no_such_resource)?, object.clone());
        let edit = Edit::Apply { applied: Received::from(object), force: true };
        Write::by(manager, &kind, "", named.namespace()).update(self, named.name(), edit).map(|updated| updated.object)
    }

    /// Gives the object as the deletion left it.
    pub fn delete(&mut self, by: Component, key: &Key, options: &DeleteOptions) -> Result<Json> {
        let kind = self.stored_type(&key.resource)?;
        Write::by(by.0, &kind, "", &key.namespace).delete(self, &key.name, options).map(|deletion| deletion.object)
    }

    /// Assigns a pod to a node.
    pub fn bind(&mut self, pod: &Key, node: &str) -> Result<Json> {
        let kind = self.stored_type(PODS)?;
        Write::by("", &kind, "binding", &pod.namespace).assign(self, &pod.name, node, &Json::Null)
    }

    fn stored_type(&self, resource: &Resource) -> Result<Arc<ResourceType>> {
        self.registry.stored(resource).cloned().ok_or_else(Status::no_such_resource)
    }
}

/// What the API server would hold after decoding `object` from a Go client.
fn as_sent(kind: &ResourceType, object: Json, known: &Json) -> Json {
    let mut object = kind.tidy(kind.typed(object), known);
    // A stored object has its defaults, and no status gets any.
    let is_new =
        |(key, value): (&Str, &Json)| !matches!(key.as_str(), "metadata" | "status") && *value != known[key.as_str()];
    if !kind.is_custom() && object.entries().any(is_new) {
        kind.default(&mut object);
    }
    object
}
