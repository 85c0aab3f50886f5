//! The signals that ask a command to stop.

use std::io;

use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};

/// Once this exists, these signals no longer end the process on their own.
pub struct Interrupts([unix::Signal; 3]);

impl Interrupts {
    pub fn catch() -> io::Result<Self> {
        let [interrupt, terminate, hangup] =
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(unix::signal);
        Ok(Self([interrupt?, terminate?, hangup?]))
    }

    pub async fn next(&mut self) -> Signal {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => Signal::INT,
            _ = terminate.recv() => Signal::TERM,
            _ = hangup.recv() => Signal::HUP,
        }
    }
}

/// The code that a shell gives for a process that a signal ended.
pub fn exit_code(signal: i32) -> u8 {
    (128 + signal) as u8
}
