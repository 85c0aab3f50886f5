//! Findings that someone has decided to live with.

use std::path::Path;

use serde::Deserialize;
use wildmatch::WildMatch;

use crate::{
    cause::Cause,
    fault::Fault,
    input::{InputError, Source, Spanned},
};

/// An entry of the file of accepted findings.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    /// The finding's name; `*` stands for any text.
    pub name: String,
    /// Only where this fault is among those that struck.
    pub fault: Option<Cause>,
    /// Why it is accepted.
    pub reason: String,
}

impl Accepted {
    /// Reads a list of them.
    pub fn load(path: &Path) -> Result<Vec<Self>, InputError> {
        let source = Source::read(path)?;
        let check = |entry: Spanned<Self>| match entry.value.reason.trim() {
            "" => Err(source.error_at(&entry, "expected a reason")),
            _ => Ok(entry.value),
        };
        source.parse::<Option<Vec<_>>>()?.unwrap_or_default().into_iter().map(check).collect()
    }

    pub(super) fn covers(&self, name: &str, faults: &[Fault]) -> bool {
        WildMatch::new(&self.name).matches(name)
            && self.fault.is_none_or(|kind| faults.iter().any(|fault| fault.name() == kind))
    }
}
