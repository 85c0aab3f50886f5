//! The six checks that any installer can be held to, with no word from its author on what to expect.

mod baseline;
mod compare;
mod discreet;
mod evidence;
mod judge;
mod state;
mod timely;
mod violation;

use std::collections::BTreeSet;

pub(crate) use baseline::Baseline;
pub(crate) use discreet::Redactor;
pub(crate) use evidence::Evidence;
pub(crate) use judge::{Judge, Trouble};
use serde::{Deserialize, Serialize};
pub(crate) use state::Key;
pub use violation::Violation;

use super::Subject;

/// Something that a sound installer does. The gravest come first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumIter,
)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Check {
    /// With the faults lifted, running it again converges on the fault-free state.
    Rerunnable,
    /// If it reports success, the cluster is as after a fault-free run, and stays healthy.
    Honest,
    /// No secret value is in its output.
    Discreet,
    /// After a passing fault, it succeeds.
    Survives,
    /// If it fails, its message names the cause.
    Explains,
    /// It stops soon after a lasting fault is evident, and goes on soon after a passing one clears.
    Prompt,
}

/// Some of the checks.
pub type Checks = BTreeSet<Check>;

impl Check {
    /// Whether it compares a run with a fault-free one.
    pub(crate) fn needs_baseline(self) -> bool {
        matches!(self, Self::Rerunnable | Self::Honest | Self::Prompt)
    }

    /// Those that fail a run unless others are selected. Plain kubectl dies on a single 500, so only the engine is
    /// held to all six.
    pub fn usual(subject: &Subject) -> Checks {
        let applies = |check: &Self| subject.is_engine() || *check <= Self::Discreet;
        <Self as strum::IntoEnumIterator>::iter().filter(applies).collect()
    }
}
