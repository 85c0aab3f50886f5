//! Writing status conditions.

use jiff::Timestamp;

use super::context::list_or_null;
use crate::sim::json::{Json, json};

/// A condition without its times. An empty reason or message is left out.
pub fn condition(kind: &str, holds: bool, reason: &str, message: &str) -> Json {
    let mut condition = json!({"type": kind, "status": if holds { "True" } else { "False" }});
    condition.set_or_remove("reason", (!reason.is_empty()).then_some(reason));
    condition.set_or_remove("message", (!message.is_empty()).then_some(message));
    condition
}

pub fn find<'a>(status: &'a Json, kind: &str) -> Option<&'a Json> {
    status["conditions"].items().iter().find(|condition| condition["type"] == kind)
}

/// Replaces the condition of that type where it stands, or adds it. Its transition time moves only with its status.
pub fn set(status: &mut Json, mut condition: Json, now: Timestamp) {
    let position = status["conditions"].items().iter().position(|old| old["type"] == condition["type"]);
    let old = position.map(|position| &status["conditions"][position]);
    let unchanged = old.filter(|old| old["status"] == condition["status"]);
    condition.set("lastTransitionTime", unchanged.map_or_else(|| now.into(), |old| old["lastTransitionTime"].clone()));
    match position {
        Some(_) if old == Some(&condition) => {}
        Some(position) => status.at("conditions").items_mut()[position] = condition,
        None => status.at("conditions").items_mut().push(condition),
    }
}

pub fn remove(status: &mut Json, kind: &str) {
    if find(status, kind).is_some() {
        let kept = status["conditions"].items().iter().filter(|condition| condition["type"] != kind);
        status.set_or_remove("conditions", list_or_null(kept.cloned().collect()));
    }
}
