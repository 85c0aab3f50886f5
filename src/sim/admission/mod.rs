//! The admission chain, in the API server's order.

mod usage;

pub use usage::{counted_resource, quota_usage};

use super::{json::Json, status::Result, world::World, write::Attempt};

/// The mutating phase. For a deletion, `object` is null.
pub fn mutate(_world: &mut World, _attempt: &mut Attempt, _object: &mut Json) -> Result<()> {
    Ok(())
}

/// The validating phase. For a deletion, `object` is null.
pub fn validate(_world: &mut World, _attempt: &mut Attempt, _object: &Json) -> Result<()> {
    Ok(())
}
