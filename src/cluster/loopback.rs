//! The ports that a subject opens on its simulated workstation.

use std::io;

use futures::channel::mpsc;
use parking_lot::Mutex;
use rustix::io::Errno;

use crate::{host::Connections, wire::Socket};

pub const ADDRESS: &str = "127.0.0.1";

const FIRST_PORT: u16 = 32_768;
const PIPE_BYTES: usize = 64 << 10;

/// No port is given out twice, so that nothing can come to rely on its number.
#[derive(Default)]
pub struct Loopback(Mutex<Vec<mpsc::UnboundedSender<Box<dyn Socket>>>>);

impl Loopback {
    pub fn listen(&self) -> io::Result<(u16, Connections)> {
        let ((sender, connections), mut ports) = (mpsc::unbounded(), self.0.lock());
        let port = u16::try_from(usize::from(FIRST_PORT) + ports.len()).map_err(|_| Errno::ADDRINUSE)?;
        ports.push(sender);
        Ok((port, Box::pin(connections)))
    }

    pub fn connect(&self, port: u16) -> io::Result<Box<dyn Socket>> {
        let ((near_end, far_end), ports) = (tokio::io::duplex(PIPE_BYTES), self.0.lock());
        let listener = port.checked_sub(FIRST_PORT).and_then(|index| ports.get(usize::from(index)));
        listener.and_then(|listener| listener.unbounded_send(Box::new(far_end)).ok()).ok_or(Errno::CONNREFUSED)?;
        Ok(Box::new(near_end))
    }
}
