//! The simulator's JSON value: immutable, shared and compact.
//!
//! A clone costs one reference count and a change copies only the path to it, so a pod shares its spec with its
//! template, and each revision of an object shares whatever did not change.

mod build;
mod codec;
pub mod go;
mod map;
mod meta;
mod text;

use std::{ops::Index, sync::Arc};

pub(crate) use build::json;
pub use map::{Map, order};
pub use smol_str::{SmolStr as Str, format_smolstr as format_str};

/// A JSON value.
#[derive(Clone, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(Float),
    Str(Str),
    Array(Arc<Vec<Json>>),
    Object(Map),
}

/// A finite number with a fraction. JSON has no NaN, so equality is total.
#[derive(Clone, Copy, PartialEq)]
pub struct Float(pub f64);

// With `Eq`, `Arc` compares pointers first, so shared subtrees are equal at no cost.
impl Eq for Json {}

static NULL: Json = Json::Null;

impl Json {
    pub fn object() -> Self {
        Self::Object(Map::default())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(*value as f64),
            Self::Float(value) => Some(value.0),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(value) = self { Some(value) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Json]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Object(map) = self { Some(map) } else { None }
    }

    // These read an absent or mistyped value as Go's zero value, which is what Kubernetes' own code sees.

    pub fn is_true(&self) -> bool {
        self.as_bool().unwrap_or_default()
    }

    pub fn int(&self) -> i64 {
        self.as_int().unwrap_or_default()
    }

    pub fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    pub fn items(&self) -> &[Json] {
        self.as_array().unwrap_or_default()
    }

    /// The members of an object, in key order.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&Str, &Json)> + Clone {
        self.as_map().into_iter().flat_map(Map::iter)
    }

    /// The member `key`, even if it is null.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.as_map()?.get(key)
    }

    /// The member `key`, if it is there.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        if let Self::Object(map) = self { map.get_mut(key) } else { None }
    }

    /// The members, for changing. Anything but an object becomes an empty one.
    pub fn map_mut(&mut self) -> &mut Map {
        if !matches!(self, Self::Object(_)) {
            *self = Self::object();
        }
        let Self::Object(map) = self else { unreachable!("it was just made an object") };
        map
    }

    /// The items, for changing. Anything but an array becomes an empty one.
    pub fn items_mut(&mut self) -> &mut Vec<Json> {
        if !matches!(self, Self::Array(_)) {
            *self = Self::Array(Arc::default());
        }
        let Self::Array(items) = self else { unreachable!("it was just made an array") };
        Arc::make_mut(items)
    }

    /// The member `key`, for changing; it is added as null if absent. `pod.at("status").set("phase", "Running")`.
    pub fn at(&mut self, key: &str) -> &mut Json {
        self.map_mut().entry(key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        self.map_mut().insert(key, value.into());
    }

    /// Sets `key` unless it has a value other than null.
    pub fn set_default(&mut self, key: &str, value: impl Into<Json>) {
        if self[key].is_null() {
            self.set(key, value);
        }
    }

    /// Sets `key`, or removes it if `value` is null.
    pub fn set_or_remove(&mut self, key: &str, value: impl Into<Json>) {
        match value.into() {
            Self::Null => drop(self.remove(key)),
            value => self.set(key, value),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        if let Self::Object(map) = self { map.remove(key) } else { None }
    }

    /// Whether both are the very same array or object, which says that nothing below differs without looking.
    pub fn is_same(&self, other: &Json) -> bool {
        match (self, other) {
            (Self::Array(left), Self::Array(right)) => Arc::ptr_eq(left, right),
            (Self::Object(left), Self::Object(right)) => left.is_same(right),
            _ => false,
        }
    }
}

impl Index<&str> for Json {
    type Output = Json;

    /// The member `key`, or null.
    fn index(&self, key: &str) -> &Json {
        self.get(key).unwrap_or(&NULL)
    }
}

impl Index<usize> for Json {
    type Output = Json;

    /// The item at `index`, or null.
    fn index(&self, index: usize) -> &Json {
        self.items().get(index).unwrap_or(&NULL)
    }
}

impl PartialEq<str> for Json {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == Some(other)
    }
}

impl PartialEq<&str> for Json {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == Some(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_copies_only_its_path() {
        let before = json!({"spec": {"replicas": 1}, "status": {"ready": 0}});
        let mut after = before.clone();
        after.at("status").set("ready", 1);
        assert!(after["spec"].is_same(&before["spec"]));
        assert_eq!((before["status"]["ready"].int(), after["status"]["ready"].int()), (0, 1));
    }

    #[test]
    fn text_comes_back_sorted_with_the_last_duplicate() {
        let value = Json::parse(br#"{"b":[1,2.5,null,1.0],"a":"x","a":"y"}"#).unwrap();
        assert_eq!(value.to_string(), r#"{"a":"y","b":[1,2.5,null,1]}"#);
        assert_eq!(value, json!({"b": [1, 2.5, null, 1], "a": "y"}));
    }
}
