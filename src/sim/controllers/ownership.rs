//! Owner references: making them, and adopting and releasing objects by label.

use super::{
    agenda::Topic,
    context::{Context, list_or_null},
    index::Selection,
};
use crate::sim::{
    json::{Json, json},
    resource::Resource,
    status::Result,
};

/// The owner reference that is marked as the controller.
pub fn controller_of(object: &Json) -> Option<&Json> {
    object.owners().iter().find(|owner| owner["controller"].is_true())
}

pub fn is_controlled_by(object: &Json, owner: &Json) -> bool {
    controller_of(object).is_some_and(|controller| controller["uid"] == owner.uid())
}

/// The reference that a controller puts on what it makes.
pub fn controlled_by(owner: &Json) -> Json {
    json!({
        "apiVersion": &owner["apiVersion"],
        "blockOwnerDeletion": true,
        "controller": true,
        "kind": &owner["kind"],
        "name": &owner["metadata"]["name"],
        "uid": &owner["metadata"]["uid"],
    })
}

/// An `ObjectReference`.
pub fn reference(object: &Json) -> Json {
    let mut reference = json!({"apiVersion": &object["apiVersion"], "kind": &object["kind"]});
    for field in ["name", "namespace", "resourceVersion", "uid"] {
        reference.set_or_remove(field, &object["metadata"][field]);
    }
    reference
}

/// `object` with only those owner references that pass `keep`.
pub fn keeping_owners(object: &Json, keep: impl Fn(&Json) -> bool) -> Json {
    let kept = object.owners().iter().filter(|owner| keep(owner)).cloned().collect();
    let mut object = object.clone();
    object.at("metadata").set_or_remove("ownerReferences", list_or_null(kept));
    object
}

impl Context<'_> {
    /// The objects of one resource that `owner` controls, by name.
    pub fn controlled(&self, owner: &Json, resource: &Resource) -> Vec<Json> {
        let dependents = self.world.store.dependents(owner.uid());
        let own = dependents.filter(|(key, object)| {
            key.resource == *resource && key.namespace == owner.namespace() && is_controlled_by(object, owner)
        });
        own.map(|(_, object)| object.clone()).collect()
    }

    /// The objects that match. The task runs again when any such object changes.
    pub fn select(&mut self, resource: &Resource, namespace: &str, selection: &Selection) -> Vec<Json> {
        let label = self.index.rarest(resource, namespace, selection).map(|(_, label)| label);
        self.watch(Topic::Labelled(resource.clone(), namespace.into(), label));
        let selected = self.index.select(&self.world.store, resource, namespace, selection);
        self.rest_after_reading(selected.len());
        selected
    }

    /// What `owner` controls, after releasing what no longer matches and adopting the orphans that do.
    pub fn claim(&mut self, owner: &Json, resource: &Resource, selection: &Selection) -> Result<Vec<Json>> {
        let (mut own, strays): (Vec<_>, Vec<_>) =
            self.controlled(owner, resource).into_iter().partition(|object| selection.matches(object));
        self.rest_after_reading(own.len());
        if owner.is_deleting() {
            return Ok(own);
        }
        for stray in strays {
            self.update(resource, keeping_owners(&stray, |reference| reference["uid"] != owner.uid()))?;
        }
        let rarest = self.index.rarest(resource, owner.namespace(), selection);
        let all_are_own = rarest.as_ref().is_some_and(|(matching, _)| *matching == own.len());
        self.watch(Topic::Orphan(resource.clone(), owner.namespace().into(), rarest.map(|(_, label)| label)));
        if all_are_own {
            return Ok(own);
        }
        for mut orphan in self.index.select(&self.world.store, resource, owner.namespace(), selection) {
            if controller_of(&orphan).is_none() && !orphan.is_deleting() {
                orphan = keeping_owners(&orphan, |reference| reference["uid"] != owner.uid());
                orphan.at("metadata").at("ownerReferences").items_mut().push(controlled_by(owner));
                own.push(self.update(resource, orphan)?);
            }
        }
        Ok(own)
    }
}
