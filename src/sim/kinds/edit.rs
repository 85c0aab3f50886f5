//! Changing an object deep down, while whatever does not change stays shared.

use super::validation::field::is_blank;
use crate::sim::json::Json;

/// Calls `change` on what is at a dotted path, if anything is. A path goes on through each item of a list.
pub fn visit(value: &mut Json, path: &str, mut change: impl FnMut(&mut Json)) {
    descend(value, path, &mut change);
}

fn descend(value: &mut Json, path: &str, change: &mut dyn FnMut(&mut Json)) {
    match value {
        Json::Array(_) => {
            for index in 0..value.items().len() {
                let mut item = value[index].clone();
                descend(&mut item, path, change);
                if item != value[index] {
                    value.items_mut()[index] = item;
                }
            }
        }
        _ if path.is_empty() => change(value),
        _ => {
            let (key, rest) = path.split_once('.').unwrap_or((path, ""));
            if let Some(mut member) = value.get(key).filter(|member| !member.is_null()).cloned() {
                descend(&mut member, rest, change);
                value.set(key, member);
            }
        }
    }
}

/// Gives a default to a field that Go holds by value, and so cannot tell from one that is empty or zero.
pub fn fill(value: &mut Json, key: &str, default: impl Into<Json>) {
    if is_blank(&value[key]) || value[key].as_int() == Some(0) {
        value.set(key, default);
    }
}

/// Removes the field at each dotted path.
pub fn erase(value: &mut Json, paths: &[&str]) {
    for path in paths {
        let (above, key) = path.rsplit_once('.').unwrap_or(("", path));
        visit(value, above, |holder| drop(holder.remove(key)));
    }
}

/// Makes these members what they are in `old`.
pub fn restore(value: &mut Json, old: &Json, members: &[&str]) {
    for member in members {
        value.set_or_remove(member, &old[*member]);
    }
}
