//! The one clock of a run.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use jiff::Timestamp;
use tokio::{sync::Notify, time::Instant};

/// Time since the run began, on tokio's clock, plus any jumps. Clones share one time.
#[derive(Clone, Debug)]
pub struct Clock(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    epoch: Timestamp,
    started: Instant,
    paused: bool,
    jumped_nanos: AtomicU64,
    jump: Notify,
}

impl Clock {
    /// The date at which replayable runs begin: 2026-01-01T00:00:00Z.
    pub const REPLAY_EPOCH: Timestamp = Timestamp::constant(1_767_225_600, 0);

    /// A clock that starts at the machine's date.
    #[expect(clippy::disallowed_methods, reason = "this is where the wall clock comes in")]
    pub fn starting_now() -> Self {
        Self::starting_at(Timestamp::now())
    }

    /// A clock that starts at `epoch`.
    pub fn starting_at(epoch: Timestamp) -> Self {
        let (started, paused) = (Instant::now(), tokio_is_paused());
        Self(Arc::new(Inner { epoch, started, paused, jumped_nanos: AtomicU64::new(0), jump: Notify::new() }))
    }

    /// Whether waiting is free, as on tokio's paused clock.
    pub fn is_paused(&self) -> bool {
        self.0.paused
    }

    /// The time since the run began.
    pub fn elapsed(&self) -> Duration {
        self.0.started.elapsed() + Duration::from_nanos(self.0.jumped_nanos.load(Ordering::Relaxed))
    }

    /// The date and time.
    pub fn now(&self) -> Timestamp {
        self.0.epoch + self.elapsed()
    }

    /// The date and time for those whose own clocks have not jumped with it.
    pub(crate) fn now_without_jumps(&self) -> Timestamp {
        self.0.epoch + self.0.started.elapsed()
    }

    /// Moves the clock forward, waking whatever that makes due.
    pub fn jump(&self, by: Duration) {
        self.0.jumped_nanos.fetch_add(by.as_nanos() as u64, Ordering::Relaxed);
        self.0.jump.notify_waiters();
    }

    /// Waits for `duration` on this clock.
    pub async fn sleep(&self, duration: Duration) {
        self.sleep_until(self.elapsed() + duration).await;
    }

    /// Waits until [`elapsed`](Self::elapsed) reaches `moment`.
    pub async fn sleep_until(&self, moment: Duration) {
        loop {
            let jump = pin!(self.0.jump.notified());
            let left = moment.saturating_sub(self.elapsed());
            if left.is_zero() || tokio::time::timeout(left, jump).await.is_err() {
                return;
            }
        }
    }
}

/// tokio has no call for this, but a paused clock stands still while the real one moves.
fn tokio_is_paused() -> bool {
    let before = Instant::now();
    let real = std::time::Instant::now();
    while real.elapsed().is_zero() {
        std::hint::spin_loop();
    }
    Instant::now() == before
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn knows_that_it_is_paused() {
        assert!(Clock::starting_now().is_paused());
    }

    #[tokio::test]
    async fn a_jump_wakes_sleepers_on_the_wall_clock() {
        let clock = Clock::starting_now();
        assert!(!clock.is_paused());
        let hour = Duration::from_secs(3600);
        tokio::join!(biased; clock.sleep(hour), async { clock.jump(hour) });
        assert!(clock.elapsed() >= hour);
    }
}
