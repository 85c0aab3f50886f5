//! The stand-in for `sleep`, which waits on the cluster's clock.

use std::{
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use parking_lot::Mutex;

use crate::clock::Clock;

/// Longer ones, such as `infinity`, are a way to wait for something else, so time is not moved on for them.
const LONGEST: f64 = 86_400.0;

/// A command's calls of `sleep`. Whoever watches the command moves the clock on.
#[derive(Default)]
pub struct Naps {
    /// When each ends, on the cluster's clock.
    ends: Mutex<Vec<Duration>>,
    taken: AtomicU32,
}

impl Naps {
    /// When the first of those under way ends.
    pub fn next_end(&self) -> Option<Duration> {
        self.ends.lock().iter().min().copied()
    }

    /// How many have begun.
    pub fn taken(&self) -> u32 {
        self.taken.load(Ordering::Relaxed)
    }

    /// Forgets those under way, whose processes have been killed.
    pub fn forget(&self) {
        self.ends.lock().clear();
    }

    /// Sleeps, unless `abandoned` comes first. The error is what `sleep` says of arguments that it does not take.
    pub(super) async fn take(&self, arguments: &str, clock: &Clock, abandoned: impl Future) -> Result<(), String> {
        let seconds = seconds(arguments)?;
        if seconds > LONGEST {
            abandoned.await;
            return Ok(());
        }
        let end = clock.elapsed() + Duration::from_secs_f64(seconds);
        self.ends.lock().push(end);
        self.taken.fetch_add(1, Ordering::Relaxed);
        tokio::select! {
            biased;
            () = clock.sleep_until(end) => {}
            _ = abandoned => {}
        }
        let mut ends = self.ends.lock();
        if let Some(position) = ends.iter().position(|other| *other == end) {
            ends.swap_remove(position);
        }
        Ok(())
    }
}

fn seconds(arguments: &str) -> Result<f64, String> {
    let read = |word: &str| {
        let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86_400.0)];
        let with_unit = units.into_iter().find_map(|(unit, seconds)| Some((word.strip_suffix(unit)?, seconds)));
        let (number, unit) = with_unit.unwrap_or((word, 1.0));
        let number = number.parse::<f64>().ok().filter(|number| *number >= 0.0);
        number.map(|number| number * unit).ok_or_else(|| format!("sleep: invalid time interval '{word}'"))
    };
    match arguments.trim() {
        "" => Err("sleep: missing operand".into()),
        arguments => arguments.split_whitespace().filter(|word| *word != "--").map(read).sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::seconds;

    #[test]
    fn reads_what_sleep_reads() {
        assert_eq!(seconds("1m 0.5 2s"), Ok(62.5));
        assert_eq!(seconds("infinity"), Ok(f64::INFINITY));
        assert!(["", "-1", "soon", "nan"].iter().all(|bad| seconds(bad).is_err()));
    }
}
