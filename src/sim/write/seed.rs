//! The objects that an API server makes for itself when it first starts.

use crate::sim::{data, json::Json, world::World};

impl World {
    /// They were admitted and validated where they were recorded, so they go straight to the store.
    pub fn seed(&mut self) {
        let now = Json::from(self.clock.now());
        for mut object in data::OBJECTS.iter().cloned() {
            let metadata = object.at("metadata");
            metadata.set("uid", self.new_uid());
            metadata.set("creationTimestamp", &now);
            stamp(metadata.get_mut("managedFields"), "time", &now);
            stamp(object.get_mut("status").and_then(|status| status.get_mut("conditions")), "lastTransitionTime", &now);
            if let Some(kind) = self.registry.by_kind(object["apiVersion"].str(), object["kind"].str()) {
                self.store.put(&kind.stored, object);
            }
        }
    }
}

fn stamp(list: Option<&mut Json>, key: &str, now: &Json) {
    list.into_iter().flat_map(Json::items_mut).for_each(|item| item.set(key, now));
}
