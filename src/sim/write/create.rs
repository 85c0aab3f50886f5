//! Making an object.

use super::Write;
use crate::sim::{
    json::{Json, Str, format_str},
    registry::ResourceType,
    status::{Result, Status},
    world::World,
};

const SUFFIX_LENGTH: usize = 5;
const LONGEST_PREFIX: usize = 63 - SUFFIX_LENGTH;
const NAME_ATTEMPTS: usize = 8;

impl Write<'_> {
    /// Stores a decoded object, and gives it back as served.
    pub fn create(&mut self, world: &mut World, mut object: Json) -> Result<Json> {
        self.place(&mut object)?;
        self.record_creation(world, self.kind, &mut object);
        self.store_new(world, object)
    }

    /// Drops what only the server may set, and makes the writer the owner of the rest.
    pub fn record_creation(&self, world: &World, kind: &ResourceType, object: &mut Json) {
        clear_system_fields(object);
        self.field_manager(kind, world).record_update(kind.blank(), object);
    }

    /// Takes an object whose ownership has been recorded.
    pub(super) fn store_new(&mut self, world: &mut World, object: Json) -> Result<Json> {
        let mut object = self.kind.to_internal(object);
        self.mutate(world, None, &mut object)?;
        let prefix = Str::from(object["metadata"]["generateName"].str());
        if object.name().is_empty() && !prefix.is_empty() {
            object.at("metadata").set("name", self.generate_name(world, &prefix));
        }
        let metadata = object.at("metadata");
        metadata.set("uid", world.new_uid());
        metadata.set("creationTimestamp", world.clock.now());
        self.prepare(world, None, &mut object)?;
        self.admit(world, None, &object)?;

        let version = &object["metadata"]["resourceVersion"];
        if !self.dry_run && version.str().parse::<u64>().is_ok_and(|version| version != 0) {
            return Err(Status::plain("resourceVersion should not be set on objects to be created"));
        }
        if let Some(existing) = world.store.get(&self.kind.stored, self.namespace, object.name()) {
            let mut status = Status::already_exists(&self.kind.resource, object.name());
            if existing.is_deleting() {
                status.message.insert_str(0, "object is being deleted: ");
            }
            return Err(status);
        }
        let object = self.storable(world, object, &Json::Null)?;
        self.commit(world, object).and_then(|stored| self.served(world, &stored))
    }

    fn generate_name(&self, world: &mut World, prefix: &str) -> Str {
        let prefix = &prefix[..prefix.floor_char_boundary(LONGEST_PREFIX)];
        let mut name = Str::default();
        for _ in 0..NAME_ATTEMPTS {
            name = format_str!("{prefix}{}", world.new_suffix(SUFFIX_LENGTH));
            if world.store.get(&self.kind.stored, self.namespace, &name).is_none() {
                break;
            }
        }
        name
    }
}

pub(super) fn clear_system_fields(object: &mut Json) {
    for field in ["creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "selfLink", "uid"] {
        object.at("metadata").remove(field);
    }
}
