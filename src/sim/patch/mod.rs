//! The four kinds of patch.

pub mod managed;
pub mod operations;
pub mod strategic;

use super::json::Json;

/// RFC 7386, except that nulls are also dropped from the objects in a list, as Go's library does.
pub fn merge(target: &mut Json, patch: &Json) {
    let Json::Object(members) = patch else {
        *target = patch.clone();
        if let Some(items) = patch.as_array() {
            for (slot, item) in target.items_mut().iter_mut().zip(items) {
                merge(slot, item);
            }
        }
        return;
    };
    let target = target.map_mut();
    for (key, value) in members.iter() {
        if value.is_null() {
            target.remove(key);
        } else {
            merge(target.entry(key), value);
        }
    }
}
