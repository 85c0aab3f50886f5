//! Between the version in which an object is stored and the one that a request names.

use super::{ResourceType, autoscaler};
use crate::sim::{json::Json, kinds, schema::Link};

/// What an Event's fields are called in the core group, and in `events.k8s.io`.
const EVENT_FIELDS: [(&str, &str); 7] = [
    ("involvedObject", "regarding"),
    ("message", "note"),
    ("reportingComponent", "reportingController"),
    ("source", "deprecatedSource"),
    ("firstTimestamp", "deprecatedFirstTimestamp"),
    ("lastTimestamp", "deprecatedLastTimestamp"),
    ("count", "deprecatedCount"),
];

impl ResourceType {
    pub fn to_served(&self, stored: &Json) -> Json {
        let converted = match (self.custom_behaviour(), self.api_version.as_str()) {
            (Some(behaviour), _) => return behaviour.read(stored),
            (None, "events.k8s.io/v1") => renamed(stored, EVENT_FIELDS),
            (None, "autoscaling/v1") if self.kind != "Scale" => autoscaler::to_first_version(stored),
            _ => return stored.clone(),
        };
        self.tidy(self.typed(converted), &Json::Null)
    }

    /// The form that admission and validation see: a built-in kind's stored version, or a custom resource as sent.
    pub fn to_internal(&self, served: Json) -> Json {
        let (api_version, mut object) = match self.api_version.as_str() {
            "events.k8s.io/v1" => ("v1", renamed(&served, EVENT_FIELDS.map(|(core, new)| (new, core)))),
            "autoscaling/v1" if self.kind != "Scale" => ("autoscaling/v2", autoscaler::to_second_version(&served)),
            _ => return served,
        };
        object.set("apiVersion", api_version);
        kinds::default(&self.stored, &mut object);
        Link::of_kind(api_version, &self.kind).unwrap_or_default().as_stored(&object, &Json::Null)
    }
}

fn renamed(event: &Json, names: [(&str, &str); 7]) -> Json {
    let mut event = event.clone();
    for (from, to) in names {
        let value = event.remove(from);
        event.set_or_remove(to, value);
    }
    event
}
