//! The one path of every write, a client's or a controller's: default, admit, validate, store.

use super::{
    admission,
    auth::User,
    json::{Json, Str, format_str},
    kinds,
    resource::{Key, Resource},
    status::{Result, Status},
    world::World,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

/// A write on its way to the store.
pub struct Attempt<'a> {
    pub operation: Operation,
    pub resource: &'a Resource,
    /// The API version that the request names.
    pub version: &'a str,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub user: &'a User,
    pub dry_run: bool,
    /// What is stored now; none for a creation.
    pub old: Option<&'a Json>,
    /// Sent back as `Warning` headers.
    pub warnings: Vec<String>,
}

/// A part of the cluster that writes, by its name in `managedFields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Propagation {
    Background,
    Foreground,
    Orphan,
}

#[derive(Clone, Debug, Default)]
pub struct DeleteOptions {
    pub propagation: Option<Propagation>,
    pub grace_seconds: Option<i64>,
    pub uid: Option<Str>,
    pub resource_version: Option<Str>,
}

/// The writes of the cluster's own components. Objects need no `apiVersion` or `kind`, and are stored with both.
impl World {
    pub fn create(&mut self, _by: Component, resource: &Resource, mut object: Json) -> Result<Json> {
        if object.name().is_empty() {
            let name = format_str!("{}{}", object["metadata"]["generateName"].str(), self.new_suffix(5));
            object.at("metadata").set("name", name);
        }
        if self.store.find(&Key::of(resource, &object)).is_some() {
            return Err(Status::already_exists(resource, object.name()));
        }
        object.at("metadata").set("uid", self.new_uid());
        object.at("metadata").set("creationTimestamp", self.clock.now());
        self.pass(resource, "", None, object)
    }

    /// Replaces an object. One that changes nothing makes no new revision.
    pub fn update(&mut self, by: Component, resource: &Resource, object: Json) -> Result<Json> {
        self.update_subresource(by, resource, "", object)
    }

    /// Replaces the part that `subresource` covers: `status`, or a namespace's `finalize`.
    pub fn update_subresource(
        &mut self,
        _by: Component,
        resource: &Resource,
        subresource: &str,
        object: Json,
    ) -> Result<Json> {
        let old = self.store.find(&Key::of(resource, &object)).cloned();
        let old = old.ok_or_else(|| Status::not_found(resource, object.name()))?;
        self.pass(resource, subresource, Some(&old), object)
    }

    /// Server-side applies `object`, with force, finding its resource by `apiVersion` and `kind`.
    pub fn apply(&mut self, _manager: &str, _object: Json) -> Result<Json> {
        Err(Status::not_modelled("server-side apply"))
    }

    pub fn delete(&mut self, _by: Component, key: &Key, _options: &DeleteOptions) -> Result<Json> {
        let old = self.store.find(key).cloned();
        old.and_then(|old| self.store.remove(&key.resource, old))
            .ok_or_else(|| Status::not_found(&key.resource, &key.name))
    }

    fn pass(&mut self, resource: &Resource, subresource: &str, old: Option<&Json>, mut object: Json) -> Result<Json> {
        let (user, namespace) = (User::administrator(), Str::from(object.namespace()));
        let operation = if old.is_some() { Operation::Update } else { Operation::Create };
        let (version, namespace, user, warnings) = ("v1", &namespace, &user, Vec::new());
        let mut attempt =
            Attempt { operation, resource, version, subresource, namespace, user, dry_run: false, old, warnings };
        kinds::default(resource, &mut object);
        admission::mutate(self, &mut attempt, &mut object)?;
        kinds::prepare(self, &mut attempt, &mut object)?;
        let errors = kinds::validate(self, &mut attempt, &object);
        if !errors.is_empty() {
            return Err(Status::invalid(&resource.group, object["kind"].str(), object.name(), &errors));
        }
        admission::validate(self, &mut attempt, &object)?;
        Ok(if old == Some(&object) { object } else { self.store.put(resource, object) })
    }
}
