//! How kubesquall talks to a keeper: lines of JSON, some with a file descriptor.

use std::{
    io::{self, IoSlice, IoSliceMut, Write},
    mem::MaybeUninit,
    net::Shutdown,
    os::{
        fd::{BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
};

use rustix::{
    io::retry_on_intr,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
        recvmsg, sendmsg,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::command::Launch;

#[derive(Serialize, Deserialize)]
pub enum Order {
    Socket,
    Start(Launch),
    EndWaits,
    Kill,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Done,
    EndedCommand,
    Failed(String),
}

/// Another run may be starting a process at the same moment, which must not inherit a socket.
#[cfg(target_os = "linux")]
const RECEIVING: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const RECEIVING: RecvFlags = RecvFlags::empty();

/// The two ends take turns, so one read never holds parts of two messages.
pub struct Channel(pub UnixStream);

impl Channel {
    pub fn pair() -> io::Result<(Self, OwnedFd)> {
        UnixStream::pair().map(|(near, far)| (Self(near), far.into()))
    }

    pub fn ask(&self, order: &Order) -> io::Result<(Reply, Option<OwnedFd>)> {
        self.send(order, &[])?;
        self.receive()
    }

    pub fn send(&self, message: &impl Serialize, files: &[BorrowedFd<'_>]) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut extra = SendAncillaryBuffer::new(&mut space);
        if !files.is_empty() {
            extra.push(SendAncillaryMessage::ScmRights(files));
        }
        let line = serde_json::to_string(message)? + "\n";
        let sent =
            retry_on_intr(|| sendmsg(&self.0, &[IoSlice::new(line.as_bytes())], &mut extra, SendFlags::empty()))?;
        (&self.0).write_all(&line.as_bytes()[sent..])
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Option<OwnedFd>)> {
        let (mut line, mut file, mut piece) = (Vec::new(), None, [0; 4096]);
        while !line.ends_with(b"\n") {
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
            let mut extra = RecvAncillaryBuffer::new(&mut space);
            let length =
                retry_on_intr(|| recvmsg(&self.0, &mut [IoSliceMut::new(&mut piece)], &mut extra, RECEIVING))?.bytes;
            if length == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            line.extend(&piece[..length]);
            if let Some(RecvAncillaryMessage::ScmRights(mut files)) = extra.drain().next() {
                file = files.next();
            }
        }
        Ok((serde_json::from_slice(&line)?, file))
    }

    pub fn close(&self) {
        // The keeper may have gone first.
        let _ = self.0.shutdown(Shutdown::Both);
    }
}
