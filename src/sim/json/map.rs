//! The members of a JSON object.

use std::{cmp::Ordering, sync::Arc};

use super::{Json, Str};

/// Members sorted by key, shared until changed.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Map(Arc<Vec<(Str, Json)>>);

/// The order of two keys. They are short and mostly differ at once, so a loop beats a call to `memcmp`.
#[inline]
pub fn order(left: &str, right: &str) -> Ordering {
    let difference = left.bytes().zip(right.bytes()).find(|(left, right)| left != right);
    difference.map_or_else(|| left.len().cmp(&right.len()), |(left, right)| left.cmp(&right))
}

impl Map {
    fn position(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(name, _)| order(name, key))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Str, &Json)> + Clone {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        // Most objects are small, and comparing lengths first beats bisecting them.
        if self.0.len() <= 16 {
            return self
                .0
                .iter()
                .find(|(name, _)| name.len() == key.len() && order(name, key).is_eq())
                .map(|(_, value)| value);
        }
        self.position(key).ok().map(|index| &self.0[index].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.position(key).ok().map(|index| &mut Arc::make_mut(&mut self.0)[index].1)
    }

    /// The member `key`, added as null if absent.
    pub fn entry(&mut self, key: &str) -> &mut Json {
        let position = self.position(key);
        let members = Arc::make_mut(&mut self.0);
        let index = position.unwrap_or_else(|index| {
            members.insert(index, (key.into(), Json::Null));
            index
        });
        &mut members[index].1
    }

    /// Sets a member. Setting what is already there keeps the sharing.
    pub fn insert(&mut self, key: &str, value: Json) {
        if self.get(key) != Some(&value) {
            *self.entry(key) = value;
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        self.position(key).ok().map(|index| Arc::make_mut(&mut self.0).remove(index).1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut Json) -> bool) {
        Arc::make_mut(&mut self.0).retain_mut(|(key, value)| keep(key, value));
    }

    pub(super) fn is_same(&self, other: &Map) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl From<Vec<(Str, Json)>> for Map {
    /// Of equal keys, the last wins.
    fn from(mut members: Vec<(Str, Json)>) -> Self {
        if !members.is_sorted_by(|left, right| order(&left.0, &right.0).is_lt()) {
            members.reverse();
            members.sort_by(|left, right| left.0.cmp(&right.0));
            members.dedup_by(|later, earlier| later.0 == earlier.0);
        }
        members.shrink_to_fit();
        Self(Arc::new(members))
    }
}

impl<K: Into<Str>> FromIterator<(K, Json)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Json)>>(members: I) -> Self {
        members.into_iter().map(|(key, value)| (key.into(), value)).collect::<Vec<_>>().into()
    }
}
