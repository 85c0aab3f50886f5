//! Replacing or patching an object.

use super::{Edit, Write, create::clear_system_fields};
use crate::sim::{
    auth,
    field_error::{FieldError, quoted},
    json::Json,
    kinds,
    patch::managed,
    resource::{NAMESPACES, SERVICES},
    status::{Result, Status},
    world::World,
};

pub struct Updated {
    pub object: Json,
    /// Whether the object was not there before.
    pub created: bool,
}

impl Write<'_> {
    pub fn update(&mut self, world: &mut World, name: &str, mut edit: Edit) -> Result<Updated> {
        if let Edit::Replace(object) = &mut edit {
            self.check_identity(object, name)?;
        }
        let stored = match self.stored(world, name) {
            // What a Service hides is hidden only from clients, and not in the answer to a write of its status.
            Ok(stored) if self.kind.stored == *SERVICES => world.store.written(SERVICES, &stored).clone(),
            Ok(stored) => stored,
            Err(absent) => return self.update_absent(world, name, edit, absent),
        };
        if let Edit::Replace(object) = &edit
            && !object.uid().is_empty()
            && object.uid() != stored.uid()
        {
            return Err(self.precondition_failed(name, "UID", object.uid(), stored.uid()));
        }
        if self.subresource == "scale" {
            return self.update_scale(world, &stored, edit).map(|object| Updated { object, created: false });
        }
        let live = self.served(world, &stored)?;
        let is_patch = !matches!(edit, Edit::Replace(_));
        let mut object = self.edited(world, self.kind, &live, edit)?;
        if is_patch {
            self.drop_repeated_owners(&mut object, " after mutating admission happens");
        }
        self.check_identity(&mut object, name)?;
        let mut object = self.kind.to_internal(object);
        let old = if self.kind.is_custom() { &live } else { &stored };
        self.mutate(world, Some(old), &mut object)?;
        self.prepare_update(world, old, &mut object)?;
        self.admit(world, Some(old), &object)?;
        let mut object = self.store_update(world, &stored, object)?;
        if self.kind.stored == *SERVICES && self.subresource == "status" {
            object.set("spec", &stored["spec"]);
        }
        Ok(Updated { object: self.served(world, &object)?, created: false })
    }

    fn update_absent(&mut self, world: &mut World, name: &str, edit: Edit, absent: Status) -> Result<Updated> {
        let is_apply = matches!(edit, Edit::Apply { .. });
        match &edit {
            Edit::Replace(object) if self.kind.creates_on_update() && !object.uid().is_empty() => {
                return Err(self.precondition_failed(name, "UID", object.uid(), ""));
            }
            Edit::Replace(_) if self.kind.creates_on_update() => {}
            _ if is_apply && (self.subresource.is_empty() || self.kind.creates_on_update()) => {}
            _ => return Err(absent),
        }
        let mut object = self.edited(world, self.kind, self.kind.blank(), edit)?;
        if !object.uid().is_empty() {
            let why = format!(
                "uid mismatch: the provided object specified uid {}, and no existing object was found",
                object.uid()
            );
            return Err(Status::conflict(&self.kind.resource, name, &why));
        }
        self.check_identity(&mut object, name)?;
        clear_system_fields(&mut object);
        object.at("metadata").remove("resourceVersion");
        auth::require_create(world, self.user, &self.kind.resource, self.namespace, name)?;
        self.store_new(world, object).map(|object| Updated { object, created: true })
    }

    pub(super) fn check_identity(&self, object: &mut Json, name: &str) -> Result<()> {
        self.place(object)?;
        Err(Status::bad_request(match object.name() {
            given if given == name => return Ok(()),
            "" => format!("the name of the object ({name} based on URL) was undeterminable: name must be provided"),
            given => format!("the name of the object ({given}) does not match the name on the URL ({name})"),
        }))
    }

    /// Checks the resource version, restores what only the server may set, and validates.
    pub(super) fn prepare_update(&mut self, world: &mut World, old: &Json, object: &mut Json) -> Result<()> {
        self.check_version(old, object["metadata"]["resourceVersion"].str())?;
        let (metadata, before) = (object.at("metadata"), &old["metadata"]);
        for field in ["creationTimestamp", "generation", "resourceVersion"] {
            metadata.set_or_remove(field, &before[field]);
        }
        metadata.remove("selfLink");
        metadata.set_default("uid", &before["uid"]);
        if old.is_deleting() {
            metadata.set("deletionTimestamp", &before["deletionTimestamp"]);
        }
        if let Some(grace) = before.get("deletionGracePeriodSeconds") {
            metadata.set_default("deletionGracePeriodSeconds", grace);
        }
        self.prepare(world, Some(old), object)
    }

    fn check_version(&self, old: &Json, given: &str) -> Result<()> {
        let resource = &self.kind.resource;
        match if given.is_empty() { Ok(0) } else { given.parse::<u64>() } {
            Err(_) => Err(Status::plain(format!("strconv.ParseUint: parsing {}: invalid syntax", quoted(given)))),
            Ok(0) if self.kind.needs_version_to_update() => {
                let error = FieldError::invalid("metadata.resourceVersion", 0, "must be specified for an update");
                Err(Status::invalid(&resource.group, &resource.plural, old.name(), &[error]))
            }
            Ok(version) if version == 0 || old["metadata"]["resourceVersion"].str().parse() == Ok(version) => Ok(()),
            Ok(_) => Err(Status::conflict(
                resource,
                old.name(),
                "the object has been modified; please apply your changes to the latest version and try again",
            )),
        }
    }

    pub(super) fn store_update(&mut self, world: &mut World, stored: &Json, object: Json) -> Result<Json> {
        let object = self.storable(world, object, stored)?;
        let is_held = !object.finalizers().is_empty()
            || stored["metadata"]["deletionGracePeriodSeconds"].int() != 0
            || (self.kind.stored == *NAMESPACES && !object["spec"]["finalizers"].items().is_empty());
        if stored.is_deleting() && !is_held {
            // The update that lets an object go is never stored: watchers last see it with its finalizers.
            self.remove(world, stored.clone());
            return Ok(object);
        }
        if managed::differ_only_in_times(world.store.written(&self.kind.stored, stored), &object) {
            return Ok(kinds::as_read(&self.kind.stored, stored));
        }
        self.commit(world, object)
    }
}
