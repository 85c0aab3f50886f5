//! Paths into JSON, such as `status.conditions.type=Ready.status`.

use serde::Deserialize;
use serde_json::Value;

/// Parts between dots: a key, an index, `key=value` for the matching items, `*` for every child, `**` for any depth,
/// `#` for a length. Single quotes protect dots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "String")]
pub struct Path(Vec<String>);

impl<T: AsRef<str>> From<T> for Path {
    fn from(text: T) -> Self {
        let (mut parts, mut part, mut quoted) = (Vec::new(), String::new(), false);
        for letter in text.as_ref().chars() {
            match letter {
                '\'' => quoted = !quoted,
                '.' if !quoted => parts.push(std::mem::take(&mut part)),
                _ => part.push(letter),
            }
        }
        parts.push(part);
        Self(parts)
    }
}

impl Path {
    /// Every value that the path leads to.
    pub fn find(&self, root: &Value) -> Vec<Value> {
        let (parts, counts) = match self.0.split_last() {
            Some((last, parts)) if last == "#" => (parts, true),
            _ => (&self.0[..], false),
        };
        let mut found = Vec::new();
        visit(parts, &mut root.clone(), &mut |value| {
            found.push(if counts { children(value, "*").len().into() } else { value.clone() });
        });
        found
    }

    /// Changes every value that the path leads to.
    pub fn edit(&self, root: &mut Value, mut change: impl FnMut(&mut Value)) {
        visit(&self.0, root, &mut change);
    }

    /// Removes every value that the path leads to.
    pub fn remove(&self, root: &mut Value) {
        let Some((last, parents)) = self.0.split_last() else { return };
        visit(parents, root, &mut |parent| match parent {
            Value::Object(map) => map.retain(|key, _| last != "*" && key != last),
            Value::Array(items) => {
                let mut indices = 0..;
                items.retain(|item| !indices.next().is_some_and(|index| picks(last, index, item)));
            }
            _ => {}
        });
    }
}

/// A value as it would be written inside a URL or a message.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn visit(parts: &[String], value: &mut Value, act: &mut dyn FnMut(&mut Value)) {
    match parts.split_first() {
        None => act(value),
        Some((part, rest)) if part == "**" => {
            visit(rest, value, act);
            children(value, "*").into_iter().for_each(|child| visit(parts, child, act));
        }
        Some((part, rest)) => children(value, part).into_iter().for_each(|child| visit(rest, child, act)),
    }
}

fn children<'a>(value: &'a mut Value, part: &str) -> Vec<&'a mut Value> {
    match value {
        Value::Object(map) => map.iter_mut().filter(|(key, _)| part == "*" || *key == part).map(|(_, v)| v).collect(),
        Value::Array(items) => {
            items.iter_mut().enumerate().filter(|(index, item)| picks(part, *index, item)).map(|(_, v)| v).collect()
        }
        _ => Vec::new(),
    }
}

fn picks(part: &str, index: usize, item: &Value) -> bool {
    match part.split_once('=') {
        Some((key, wanted)) => item.get(key).is_some_and(|value| plain(value) == wanted),
        None => part == "*" || part.parse() == Ok(index),
    }
}
