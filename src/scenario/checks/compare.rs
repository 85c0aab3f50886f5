//! How a cluster differs from what fault-free runs leave. Whatever differs between those runs is not held against it.

use std::collections::{BTreeMap, BTreeSet};

use super::state::{Fields, Key, REPEATS, State};

/// A generated value this long is not the same in two places by chance. Secrets' values are in base64.
const SHARED_LENGTH: usize = 12;

/// What fault-free runs left.
#[derive(Clone, Default)]
pub struct Samples {
    /// After one run on a fresh cluster.
    pub first: Vec<State>,
    /// After a second on the same.
    pub again: Vec<State>,
}

/// One way in which an object is not as it should be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    pub key: Key,
    /// The rest of a sentence about it, such as `is missing`.
    pub what: String,
    /// It is something that the subject makes for a while and then removes.
    pub is_litter: bool,
}

fn difference(key: &Key, what: String) -> Difference {
    Difference { key: key.clone(), what, is_litter: false }
}

impl Samples {
    /// The objects that every fault-free run writes to. Any other has a name that changes.
    pub fn steady(&self) -> BTreeSet<Key> {
        let in_all = |key: &&Key| self.first.iter().all(|state| state.written.contains(key));
        self.first.iter().take(1).flat_map(|state| &state.written).filter(in_all).cloned().collect()
    }

    fn all(&self) -> impl Iterator<Item = &State> {
        self.first.iter().chain(&self.again)
    }

    fn lasting(&self) -> impl Iterator<Item = Key> {
        self.steady().into_iter().filter(|key| self.all().all(|state| !state.fleeting.contains(key)))
    }

    /// `ran_once` says that `actual` is what one run left, so that it should hold no more than such a run makes.
    pub fn differences(&self, actual: &State, ran_once: bool) -> Vec<Difference> {
        let mut found = Vec::new();
        for key in self.lasting().filter(|key| !actual.fleeting.contains(key)) {
            if key.name.is_empty() {
                found.extend(self.miscount(&key, actual, ran_once));
                continue;
            }
            let usual: Vec<&Fields> = self.all().filter_map(|state| state.objects.get(&key)).collect();
            match actual.objects.get(&key) {
                None if usual.len() == self.all().count() => found.push(difference(&key, "is missing".into())),
                Some(_) if usual.is_empty() => {
                    found.push(Difference { is_litter: true, ..difference(&key, "is still there".into()) });
                }
                Some(fields) => found.extend(odd_field(&key, &usual, fields).map(|what| difference(&key, what))),
                None => {}
            }
        }
        found.extend(self.split_secrets(actual));
        found
    }

    fn miscount(&self, key: &Key, actual: &State, ran_once: bool) -> Option<Difference> {
        let count = |state: &State| state.generated.get(key).copied().unwrap_or_default();
        let (least, most) = (self.all().map(count).min()?, self.first.iter().map(count).max()?);
        // With none, they are made for a while only.
        let is_odd = count(actual) < least || (ran_once && most > 0 && count(actual) > most);
        is_odd.then(|| difference(key, format!("number {}, not {most}", count(actual))))
    }

    /// A generated password that every fault-free run keeps the same in two Secrets must be the same in both.
    fn split_secrets(&self, actual: &State) -> Vec<Difference> {
        let mut places: BTreeMap<Vec<&String>, Vec<(&Key, &String)>> = BTreeMap::new();
        let objects = self.first.iter().take(1).flat_map(|state| &state.objects);
        for (key, fields) in objects.filter(|(key, _)| key.resource == "secrets") {
            for path in fields.keys().filter(|path| path.starts_with("data.") && fields[*path].len() >= SHARED_LENGTH) {
                let values: Option<Vec<_>> = self.all().map(|state| state.objects.get(key)?.get(path)).collect();
                if let Some(values) = values.filter(|values| values.iter().any(|value| *value != values[0])) {
                    places.entry(values).or_default().push((key, path));
                }
            }
        }
        let value = |(key, path): (&Key, &String)| actual.objects.get(key)?.get(path);
        let pairs = places.values().flat_map(|same| same[1..].iter().map(|other| (same[0], *other)));
        pairs
            .filter(|(one, other)| value(*one).zip(value(*other)).is_some_and(|(one, other)| one != other))
            .map(|(one, (key, path))| difference(key, format!("has another {path} than {}", one.0)))
            .collect()
    }

    /// What a second run spoils even with no fault. A changed value may be a counter, so only losses and doubles count.
    pub fn drift(&self) -> Vec<Difference> {
        let (Some(first), Some(again)) = (self.first.first(), self.again.first()) else { return Vec::new() };
        let spoiled = |key: Key| {
            let before = first.objects.get(&key)?;
            let Some(after) = again.objects.get(&key) else { return Some(difference(&key, "is missing".into())) };
            let is_steady = |path: &String| {
                self.first
                    .iter()
                    .all(|state| state.objects.get(&key).and_then(|fields| fields.get(path)) == before.get(path))
            };
            let has_doubled = |(path, value): &(&String, &String)| match before.get(*path) {
                _ if !is_steady(path) => false,
                earlier if path.ends_with(REPEATS) => earlier != Some(value),
                Some(earlier) => value
                    .strip_prefix(earlier.as_str())
                    .is_some_and(|added| added.len() > 8 && earlier.contains(added.trim())),
                None => false,
            };
            let (path, _) = after.iter().find(has_doubled)?;
            Some(difference(&key, format!("has something twice in {}", path.trim_end_matches(REPEATS))))
        };
        self.lasting().filter_map(spoiled).collect()
    }
}

/// The first field that is not as in every one of the `usual`.
fn odd_field(key: &Key, usual: &[&Fields], actual: &Fields) -> Option<String> {
    let show = |value: &str| match value.len() {
        ..=60 if key.resource != "secrets" => format!(" {value:?}"),
        _ => String::new(),
    };
    for (path, value) in usual[0] {
        let is_steady = usual.iter().all(|fields| fields.get(path) == Some(value));
        let is_filled = usual.iter().all(|fields| fields.get(path).is_some_and(|value| !value.is_empty()));
        match actual.get(path) {
            None if is_steady || is_filled => return Some(format!("lacks {path}")),
            Some(found) if found.is_empty() && is_filled => return Some(format!("has an empty {path}")),
            Some(found) if is_steady && found != value => {
                return Some(match (show(found), show(value)) {
                    (found, value) if found.is_empty() || value.is_empty() => format!("has another {path}"),
                    (found, value) => format!("has {path}{found}, not{value}"),
                });
            }
            _ => {}
        }
    }
    // Where the very keys differ between fault-free runs, a new one says nothing.
    let keys_are_steady = usual.iter().all(|fields| fields.keys().eq(usual[0].keys()));
    let extra = actual.keys().find(|path| keys_are_steady && !usual[0].contains_key(*path))?;
    Some(format!("has an extra {}", extra.trim_end_matches(REPEATS)))
}
