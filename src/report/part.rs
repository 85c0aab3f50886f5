//! Which share of which work a result is, and telling a whole set of shards from any other.

use std::collections::{BTreeMap, btree_map::Entry};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::text::{distinct, ends};
use crate::scenario::{Origin, Shard, Subject, Trial};

/// What a results file says of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The work that it is all or a share of; none for a merger of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    /// Why it is less than what was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
    /// Why it cannot stand for a whole run, though it is all that was asked for. Merging makes gaps of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reservations: Vec<String>,
}

/// One share of some work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// A fingerprint of the whole work, which its shards have in common.
    pub selection: String,
    /// Which share.
    pub shard: Shard,
    /// How many runs the whole work has. A search does not know.
    pub runs: Option<usize>,
}

impl Part {
    /// A share of `trials`. `manner` is whatever else would change their results.
    pub fn of(trials: &[Trial], manner: &str, shard: Option<Shard>) -> Self {
        let mut hash = Xxh3::new();
        hash.update(format!("{} {manner}\n", env!("CARGO_PKG_VERSION")).as_bytes());
        for same in trials.chunk_by(|left, right| left.scenario.name == right.scenario.name) {
            let scenario = &same[0].scenario;
            if let Origin::File(path) = &scenario.origin {
                hash.update(&std::fs::read(path).unwrap_or_default());
            }
            if let Some(Subject::Command(command)) = &scenario.subject {
                hash.update(command.to_string().as_bytes());
            }
            for Trial { cloud, seed, more_faults, setting, .. } in same {
                hash.update(
                    format!("{:?}", (&scenario.name, &cloud.name, seed, more_faults, &setting.checks)).as_bytes(),
                );
            }
        }
        Self {
            selection: format!("{:016x}", hash.digest()),
            shard: shard.unwrap_or_default(),
            runs: Some(trials.len()),
        }
    }

    /// How many runs this share has.
    pub fn planned(&self) -> Option<usize> {
        self.runs.map(|runs| self.shard.share_of(runs))
    }
}

/// Sorts named results into the shards of each piece of work, in order, and says what is amiss. With `only`, no other
/// shard is expected. The provenance is that of them all together.
pub fn assemble<T>(inputs: Vec<(String, Provenance, T)>, only: Option<Shard>) -> (Vec<Vec<T>>, Provenance) {
    let (mut works, mut positions, mut gaps) = (Vec::<Work<T>>::new(), BTreeMap::new(), Vec::new());
    for (name, Provenance { part, gaps: own, reservations }, results) in inputs {
        gaps.extend(own.into_iter().chain(reservations));
        let shard = part.as_ref().map(|part| part.shard).unwrap_or_default();
        if let Some(only) = only.filter(|only| *only != shard) {
            gaps.push(format!("{name} holds shard {shard}, and only shard {only} is expected"));
        }
        let key = part.as_ref().map(|part| (part.selection.clone(), shard.count()));
        let position = key.map_or(works.len(), |key| *positions.entry(key).or_insert(works.len()));
        if position == works.len() {
            works.push(Work { part, shards: BTreeMap::new() });
        }
        match works[position].shards.entry(shard.index()) {
            Entry::Vacant(place) => drop(place.insert((name, results))),
            Entry::Occupied(first) if shard.count() == 1 => gaps.push(format!("{name} repeats {}", first.get().0)),
            Entry::Occupied(first) => gaps.push(format!("shard {shard} is repeated, in {} and {name}", first.get().0)),
        }
    }
    let incomplete: Vec<&Work<T>> = works.iter().filter(|work| only.is_none() && !work.is_whole()).collect();
    gaps.extend(incomplete.iter().map(|work| work.gap()));
    if let [first, second, ..] = incomplete[..] {
        gaps.push(format!(
            "{} and {} are shards of different suites: their scenarios, flags, versions or numbers of shards differ",
            first.name(),
            second.name()
        ));
    }
    let part = match &works[..] {
        [work] if gaps.is_empty() => work.part.clone().map(|part| Part { shard: only.unwrap_or_default(), ..part }),
        _ => None,
    };
    let shards = works.into_iter().map(|work| work.shards.into_values().map(|(_, results)| results).collect());
    (shards.collect(), Provenance { part, gaps: ends(distinct(gaps.into_iter()), 20), reservations: Vec::new() })
}

struct Work<T> {
    part: Option<Part>,
    /// By index, with the name of its file.
    shards: BTreeMap<usize, (String, T)>,
}

impl<T> Work<T> {
    fn count(&self) -> usize {
        self.part.as_ref().map_or(1, |part| part.shard.count())
    }

    fn is_whole(&self) -> bool {
        self.shards.len() == self.count()
    }

    fn name(&self) -> &str {
        self.shards.values().next().map_or("", |(name, _)| name)
    }

    fn gap(&self) -> String {
        let (count, absent) = (self.count(), self.count() - self.shards.len());
        let missing = (1..=count).filter(|index| !self.shards.contains_key(index));
        let mut named: Vec<String> = missing.take(8).map(|index| format!("{index}/{count}")).collect();
        named.extend((absent > named.len()).then(|| format!("{} more", absent - named.len())));
        let (noun, verb) = if absent == 1 { ("shard", "is") } else { ("shards", "are") };
        format!("{noun} {} {verb} missing beside {}", named.join(", "), self.name())
    }
}
