//! The four kinds of patch.

pub mod managed;
pub mod operations;
pub mod strategic;

use super::json::Json;

/// RFC 7386.
pub fn merge(target: &mut Json, patch: &Json) {
    let Json::Object(members) = patch else {
        *target = patch.clone();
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
