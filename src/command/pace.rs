//! Moving a simulated cluster's clock on while a command only waits, and telling when it waits in vain.

use std::{collections::BTreeSet, time::Duration};

use tokio::time::Instant;

use super::processes::Family;
use crate::{
    cluster::{Cluster, Naps},
    trace::Event,
};

/// How often the processes are looked at. The OS gives no word when a process comes to rest.
const TICKS: (Duration, Duration) = (Duration::from_millis(2), Duration::from_millis(10));

/// Jumps start this small and double, so that each of the cluster's chained delays gets its turn.
const FIRST_JUMP: Duration = Duration::from_millis(50);

/// How much faster a `sleep` passes while some other process has a connection open. That one keeps real time.
const GENTLE_RATE: u32 = 20;

/// Clients pause for about this long by themselves, as when they wait for a cache.
const HURRY_AFTER: Duration = Duration::from_millis(250);

/// How to treat a command that waits by other means than `sleep`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Haste {
    /// How far the cluster's clock may be moved on during one wait.
    pub hurry: Duration,
    /// When it is waiting in vain.
    pub limit: Option<Stall>,
}

/// A stretch in which a command asks the cluster nothing new.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stall {
    /// Real time, in all.
    pub real: Duration,
    /// Real time in which it neither worked nor called `sleep`.
    pub idle: Duration,
    /// Calls of `sleep`.
    pub naps: u32,
}

/// How a command spent its time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// The most of each measure in any one stall.
    pub longest: Stall,
    /// How far the cluster's clock was moved on without its knowing.
    pub hurried: Duration,
    /// Whether a wait of its was ended for it.
    pub was_cut: bool,
}

impl Timing {
    /// The most of each.
    pub fn most(self, other: Self) -> Self {
        let (left, right) = (self.longest, other.longest);
        let (real, idle, naps) = (left.real.max(right.real), left.idle.max(right.idle), left.naps.max(right.naps));
        Self { longest: Stall { real, idle, naps }, ..self }
    }
}

impl Haste {
    /// Gives up on a stall that is far longer than the `usual` ones, by at least `spare` of real rest.
    pub fn beyond(usual: Timing, spare: Duration, hurry: Duration) -> Self {
        let Stall { real, idle, naps } = usual.longest;
        // Scripts often try sixty times.
        let limit = Stall { real: Duration::from_secs(60) + real * 4, idle: spare + idle * 2, naps: 64 + naps * 3 };
        Self { hurry, limit: Some(limit) }
    }
}

/// How a command waits in vain.
pub enum Stuck {
    /// On a timer or a connection of its own.
    Waiting,
    /// Round and round.
    Looping,
}

pub struct Pace<'a> {
    cluster: &'a Cluster,
    naps: &'a Naps,
    haste: Haste,
    pub timing: Timing,
    /// How much of the trace has been read.
    read: usize,
    asked: BTreeSet<String>,
    stall: Stall,
    hurried_in_stall: Duration,
    next_jump: Duration,
    naps_taken: u32,
}

impl<'a> Pace<'a> {
    pub fn new(cluster: &'a Cluster, naps: &'a Naps, haste: Haste) -> Self {
        let (timing, asked, stall, hurried_in_stall) = Default::default();
        let (read, naps_taken) = (cluster.trace().since(0).len(), naps.taken());
        Self { cluster, naps, haste, timing, read, asked, stall, hurried_in_stall, next_jump: FIRST_JUMP, naps_taken }
    }

    /// Runs until the command is stuck.
    pub async fn keep(&mut self, family: &Family) -> Stuck {
        self.begin_stall();
        let mut was_at_rest = false;
        loop {
            let (began, tick) = (Instant::now(), if self.naps.next_end().is_some() { TICKS.0 } else { TICKS.1 });
            tokio::time::sleep(tick).await;
            self.stall.real += began.elapsed();
            let is_at_rest = !self.read_requests() && !family.is_busy();
            // One look may fall between a request and its answer.
            if is_at_rest && was_at_rest {
                self.pass_time(tick);
            }
            was_at_rest = is_at_rest;
            self.stall.naps += self.naps.taken() - std::mem::replace(&mut self.naps_taken, self.naps.taken());
            self.timing = self.timing.most(Timing { longest: self.stall, ..Timing::default() });
            match self.haste.limit {
                Some(limit) if self.stall.idle > limit.idle => return Stuck::Waiting,
                Some(limit) if self.stall.naps > limit.naps || self.stall.real > limit.real => return Stuck::Looping,
                _ => {}
            }
        }
    }

    fn begin_stall(&mut self) {
        (self.stall, self.hurried_in_stall, self.next_jump) = (Stall::default(), Duration::ZERO, FIRST_JUMP);
    }

    /// Whether any have come since the last look.
    fn read_requests(&mut self) -> bool {
        let (entries, mut any) = (self.cluster.trace().since(self.read), false);
        self.read += entries.len();
        for entry in entries {
            let Event::Request(sent) = entry.event else { continue };
            any = true;
            let path = sent.line.split('?').next().unwrap_or_default();
            if self.asked.insert(format!("{path} {} {}", sent.info.verb, sent.object)) {
                self.begin_stall();
            } else if sent.writes {
                self.next_jump = FIRST_JUMP;
            }
        }
        any
    }

    fn pass_time(&mut self, tick: Duration) {
        let clock = self.cluster.clock();
        let jump = match self.naps.next_end().map(|end| end.saturating_sub(clock.elapsed())) {
            Some(left) if self.cluster.has_connections() => return clock.jump(left.min(tick * GENTLE_RATE)),
            Some(left) => left.min(self.next_jump),
            None => {
                self.stall.idle += tick;
                if self.stall.idle < HURRY_AFTER || !self.cluster.is_hurried() {
                    return;
                }
                let jump = self.next_jump.min(self.haste.hurry.saturating_sub(self.hurried_in_stall));
                self.hurried_in_stall += jump;
                self.timing.hurried += jump;
                jump
            }
        };
        clock.jump(jump);
        self.next_jump = self.next_jump.max(jump * 2);
    }
}
