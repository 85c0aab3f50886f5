//! Dealing work out to several machines.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// One of several equal shares, written `I/N` and counted from 1. The default is the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Its I.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its N.
    pub fn count(self) -> usize {
        self.count
    }

    /// The first position in this share that is not before `position`. Both count from 0.
    pub fn next_from(self, position: usize) -> usize {
        self.share_of(position).saturating_mul(self.count).saturating_add(self.index - 1)
    }

    /// How many of `total` items it holds.
    pub fn share_of(self, total: usize) -> usize {
        total.saturating_sub(self.index - 1).div_ceil(self.count)
    }

    /// Its share of `items`.
    pub fn take<T>(self, items: Vec<T>) -> Vec<T> {
        items.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/N, with I from 1 to N".into()),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
