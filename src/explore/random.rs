//! Random combinations of the sweep's faults.

use std::time::Duration;

use crate::fault::{Fault, Nature};

/// Most draws are made again if they are lasting, since one lasting fault ends a run before the others can strike.
const REDRAWS: usize = 3;

/// Schedule `number` of the sequence that `seed` stands for. It depends on nothing else, so threads and shards agree.
pub fn combination(sweep: &[Fault], seed: u64, number: usize) -> Vec<Fault> {
    let mut rng = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(&(number as u64).to_le_bytes(), seed));
    let mut faults: Vec<Fault> = Vec::new();
    for _ in 0..rng.usize(2..=4) {
        let mut draws = std::iter::repeat_with(|| &sweep[rng.usize(..sweep.len())]);
        let goes_on = |fault: &&Fault| matches!(fault.kind.entry().nature, Nature::Passing | Nature::Fatal);
        let drawn = draws.by_ref().take(REDRAWS).find(goes_on).or_else(|| draws.next()).cloned();
        let Some(mut fault) = drawn.filter(|fault| !faults.contains(fault)) else { continue };
        if fault.schedule.lasts.is_some() {
            fault = fault.lasting(Duration::from_secs(rng.u64(1..=30)));
        } else if fault.schedule.times.is_some() {
            fault = fault.times(rng.u32(1..=2));
        }
        faults.push(fault);
    }
    faults
}
