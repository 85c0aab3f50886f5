//! Objects that are written in a row are mostly alike, such as the pods of one template, and need not each hold a copy.

use crate::sim::json::Json;

/// `value` with each part that equals the same part of `other` replaced by that part, if there is any to replace.
pub fn shared(value: &Json, other: &Json) -> Option<Json> {
    if value.is_same(other) {
        return None;
    }
    let mut copy = None;
    match (value, other) {
        (Json::Object(members), Json::Object(_)) => {
            for (key, member) in members.iter() {
                if let Some(member) = other.get(key).and_then(|other| shared(member, other)) {
                    *copy.get_or_insert_with(|| value.clone()).at(key) = member;
                }
            }
        }
        (Json::Array(items), Json::Array(others)) => {
            for (position, (item, other)) in items.iter().zip(others.iter()).enumerate() {
                if let Some(item) = shared(item, other) {
                    copy.get_or_insert_with(|| value.clone()).items_mut()[position] = item;
                }
            }
        }
        _ => return None,
    }
    if copy.as_ref().unwrap_or(value) == other { Some(other.clone()) } else { copy }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::json::json;

    #[test]
    fn equal_parts_are_held_once_and_the_value_stays() {
        let pod = |name: &str| json!({"list": [{"name": name}, {"port": 80}], "spec": {"labels": {"app": "web"}}});
        let (first, second) = (pod("a"), pod("b"));
        let lean = shared(&second, &first).unwrap();
        assert_eq!(lean, second);
        assert!(lean["spec"].is_same(&first["spec"]) && lean["list"][1].is_same(&first["list"][1]));
    }
}
