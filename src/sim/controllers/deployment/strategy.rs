//! How many replicas each ReplicaSet of a Deployment should have next.

use std::cmp::Reverse;

use super::{
    Rollout, available,
    sets::{DESIRED_REPLICAS, MAX_REPLICAS, annotated},
    wanted,
};
use crate::sim::{
    controllers::{agenda::Topic, pods},
    resource::{Key, PODS},
    status::Result,
};

impl Rollout<'_, '_> {
    /// How large the new set may be, given its present size.
    pub(super) fn room_for_new(&self, present: i64) -> i64 {
        if !self.is_rolling() {
            return self.replicas();
        }
        let room = self.replicas() + self.max_surge() - self.total(wanted);
        (present + room.max(0)).min(self.replicas())
    }

    /// One step of a rolling update: grow the new set if there is room, or else shrink the old ones.
    pub(super) fn roll(&mut self) -> Result<()> {
        let new = self.ensure_new_set()?;
        if self.scale(new, self.room_for_new(wanted(&self.sets[new])))? {
            return Ok(());
        }
        let must_be_available = self.replicas() - self.max_unavailable();
        let new_unavailable = wanted(&self.sets[new]) - available(&self.sets[new]);
        let allowance = self.total(wanted) - must_be_available - new_unavailable;
        if allowance <= 0 {
            return Ok(());
        }
        // Replicas that are not available go first, since that costs no availability.
        self.shrink_old(allowance, |wanted, available| wanted - available)?;
        self.shrink_old(self.total(available) - must_be_available, |wanted, _| wanted)
    }

    /// Takes up to `allowance` replicas from the old sets, oldest first, and from each what it can spare.
    fn shrink_old(&mut self, mut allowance: i64, spare: fn(i64, i64) -> i64) -> Result<()> {
        for position in self.old() {
            let set = &self.sets[position];
            let fewer = spare(wanted(set), available(set)).min(allowance);
            if fewer > 0 {
                self.scale(position, wanted(set) - fewer)?;
                allowance -= fewer;
            }
        }
        Ok(())
    }

    /// One step of `Recreate`: every old pod has ended before a new one is made.
    pub(super) fn recreate(&mut self) -> Result<()> {
        self.shrink_old(i64::MAX, |wanted, _| wanted)?;
        for position in self.old() {
            let pods = self.cx.controlled(&self.sets[position], PODS);
            if let Some(running) = pods.iter().rfind(|pod| !pods::has_ended(pod)) {
                self.cx.watch(Topic::Object(Key::of(PODS, running)));
                return Ok(());
            }
        }
        let new = self.ensure_new_set()?;
        self.scale(new, self.replicas()).map(drop)
    }

    /// Whether the Deployment's replica count changed since its sets were last sized.
    pub(super) fn was_scaled(&self) -> bool {
        let sized_for =
            self.sets.iter().filter(|set| wanted(set) > 0).filter_map(|set| annotated(set, DESIRED_REPLICAS));
        sized_for.into_iter().any(|replicas| replicas != self.replicas())
    }

    /// Follows the replica count without moving the rollout on.
    pub(super) fn scale_in_proportion(&mut self) -> Result<()> {
        let mut active: Vec<usize> =
            (0..self.sets.len()).filter(|&position| wanted(&self.sets[position]) > 0).collect();
        if active.len() <= 1 {
            let only = active.pop().or(self.new).or(self.sets.len().checked_sub(1));
            return only.map_or(Ok(()), |only| self.scale(only, self.replicas()).map(drop));
        }
        let replicas = self.replicas();
        let saturated = self.new.map(|new| &self.sets[new]).is_some_and(|set| {
            wanted(set) == replicas && available(set) == replicas && annotated(set, DESIRED_REPLICAS) == Some(replicas)
        });
        if saturated || !self.is_rolling() {
            return self.shrink_old(i64::MAX, |wanted, _| wanted);
        }
        let allowed = if replicas > 0 { replicas + self.max_surge() } else { 0 };
        let mut left = allowed - self.total(wanted);
        let growing = left > 0;
        if growing {
            active.reverse();
        }
        active.sort_by_key(|&position| Reverse(wanted(&self.sets[position])));
        let mut sizes = Vec::new();
        for &position in &active {
            let set = &self.sets[position];
            let allowed_before = annotated(set, MAX_REPLICAS).unwrap_or(self.total(wanted)).max(1);
            let share = (wanted(set) as f64 * allowed as f64 / allowed_before as f64).round() as i64 - wanted(set);
            let more = if left == 0 {
                0
            } else if growing {
                share.min(left)
            } else {
                share.max(left)
            };
            left -= more;
            sizes.push(wanted(set) + more);
        }
        sizes[0] += left;
        active.into_iter().zip(sizes).try_for_each(|(position, size)| self.scale(position, size.max(0)).map(drop))
    }
}
