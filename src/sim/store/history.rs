//! The recent changes of one resource. A watch is a position in it, so a slow watcher holds no memory.

use std::{collections::VecDeque, sync::Arc};

use tokio::sync::Notify;

use crate::sim::{json::Json, resource::Key};

/// A watcher further behind than this many changes gets 410 and must list again.
const CAPACITY: usize = 10_000;

/// One write.
#[derive(Clone, Debug)]
pub struct Change {
    pub revision: u64,
    pub key: Key,
    /// None for a creation.
    pub before: Option<Json>,
    /// The new state or, for a removal, the last.
    pub object: Json,
    pub removed: bool,
}

impl Change {
    /// None for a removal.
    pub fn after(&self) -> Option<&Json> {
        (!self.removed).then_some(&self.object)
    }
}

#[derive(Default)]
pub struct History {
    changes: VecDeque<Change>,
    /// Changes up to this revision are gone.
    forgotten: u64,
    grown: Arc<Notify>,
}

impl History {
    /// The changes after `revision`, or the oldest revision that can still be watched from.
    pub fn since(&self, revision: u64) -> Result<impl DoubleEndedIterator<Item = &Change>, u64> {
        if revision < self.forgotten {
            return Err(self.forgotten);
        }
        Ok(self.changes.range(self.changes.partition_point(|change| change.revision <= revision)..))
    }

    /// Wakes its waiters at each change.
    pub fn grown(&self) -> Arc<Notify> {
        self.grown.clone()
    }

    /// The latest object written, once there have been enough writes for memory to matter.
    pub(super) fn latest_of_many(&self) -> Option<&Json> {
        self.changes.back().filter(|_| self.changes.len() > CAPACITY / 10).map(|change| &change.object)
    }

    pub(super) fn push(&mut self, change: Change) {
        if self.changes.len() == CAPACITY
            && let Some(oldest) = self.changes.pop_front()
        {
            self.forgotten = oldest.revision;
        }
        self.changes.push_back(change);
        self.grown.notify_waiters();
    }

    pub fn forget_through(&mut self, revision: u64) {
        self.changes.clear();
        self.forgotten = revision;
        self.grown.notify_waiters();
    }
}
