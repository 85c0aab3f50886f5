//! A connection that can be broken from outside, in the ways that a network breaks one.

use std::{
    io,
    pin::Pin,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use futures::task::AtomicWaker;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf},
    net::TcpStream,
    sync::Notify,
};

use crate::{clock::Clock, trace::Sent, wire::Socket};

/// How a connection breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The peer sees the end of the stream, with no TLS goodbye.
    Close,
    /// The peer sees a reset.
    Reset,
    /// Nothing gets through any more, and the peer is not told.
    Silence,
}

/// The state of one connection.
#[derive(Default)]
pub struct Line {
    cut: OnceLock<Cut>,
    coming_cut: OnceLock<Cut>,
    /// The request that made it a port-forward, if one has.
    pub tunnel: OnceLock<Sent>,
    reader: AtomicWaker,
    has_certificate: AtomicBool,
    last_used_millis: AtomicU64,
    /// Asks the server to send GOAWAY.
    pub wind_down: Notify,
}

impl Line {
    /// Breaks the connection. The first cut stands.
    pub fn cut(&self, cut: Cut) {
        self.cut.get_or_init(|| cut);
        self.reader.wake();
    }

    /// Breaks the connection when the client next sends something, which is lost.
    pub fn cut_at_next_input(&self, cut: Cut) {
        self.coming_cut.get_or_init(|| cut);
    }

    pub fn cut_by(&self) -> Option<Cut> {
        self.cut.get().copied()
    }

    /// Whether the client showed a certificate from our authority.
    pub fn has_certificate(&self) -> bool {
        self.has_certificate.load(Ordering::Relaxed)
    }

    pub(super) fn set_has_certificate(&self, has: bool) {
        self.has_certificate.store(has, Ordering::Relaxed);
    }

    /// When a byte last crossed it, as a time since the run began.
    pub(super) fn last_used(&self) -> Duration {
        Duration::from_millis(self.last_used_millis.load(Ordering::Relaxed))
    }

    fn touch(&self, clock: &Clock) {
        self.last_used_millis.store(clock.elapsed().as_millis() as u64, Ordering::Relaxed);
    }
}

/// The open connections.
#[derive(Default)]
pub struct Lines(Mutex<Vec<Weak<Line>>>);

impl Lines {
    pub(super) fn open(&self, clock: &Clock) -> Arc<Line> {
        let line = Arc::new(Line::default());
        line.touch(clock);
        let mut lines = self.0.lock();
        if lines.len() == lines.capacity() {
            lines.retain(|line| line.strong_count() > 0);
        }
        lines.push(Arc::downgrade(&line));
        line
    }

    pub fn any_open(&self) -> bool {
        self.0.lock().iter().any(|line| line.strong_count() > 0)
    }

    pub fn all(&self) -> Vec<Arc<Line>> {
        self.0.lock().iter().filter_map(Weak::upgrade).collect()
    }

    pub fn cut_all(&self, cut: Cut) {
        self.all().iter().for_each(|line| line.cut(cut));
    }
}

/// A socket that can be made to end with a reset.
pub trait Resettable: Socket {
    fn reset_on_close(&self) {}
}

/// A pipe has no reset of its own: [`ClientEnd`] reports it.
impl Resettable for DuplexStream {}

impl Resettable for TcpStream {
    fn reset_on_close(&self) {
        // If this fails, the peer has already gone.
        let _ = self.set_zero_linger();
    }
}

/// The server's end of a connection, which obeys its [`Line`].
pub(super) struct ServerEnd<S: Resettable> {
    pub socket: S,
    pub line: Arc<Line>,
    pub clock: Clock,
}

impl<S: Resettable> AsyncRead for ServerEnd<S> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.line.reader.register(cx.waker());
        let before = buf.filled().len();
        loop {
            match self.line.cut_by() {
                Some(Cut::Close | Cut::Reset) => return Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into())),
                None => {
                    ready!(Pin::new(&mut self.socket).poll_read(cx, buf))?;
                    if let Some(cut) = self.line.coming_cut.get().filter(|_| buf.filled().len() > before) {
                        self.line.cut(*cut);
                        buf.set_filled(before);
                        continue;
                    }
                    self.line.touch(&self.clock);
                    return Poll::Ready(Ok(()));
                }
                // What arrives is thrown away, but the end of the stream still frees the connection.
                Some(Cut::Silence) => {
                    ready!(Pin::new(&mut self.socket).poll_read(cx, buf))?;
                    if buf.filled().len() == before {
                        return Poll::Ready(Ok(()));
                    }
                    buf.set_filled(before);
                }
            }
        }
    }
}

impl<S: Resettable> AsyncWrite for ServerEnd<S> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        match self.line.cut_by() {
            Some(Cut::Silence) => Poll::Ready(Ok(buf.len())),
            Some(Cut::Close | Cut::Reset) => Poll::Ready(Err(io::ErrorKind::BrokenPipe.into())),
            None => {
                self.line.touch(&self.clock);
                Pin::new(&mut self.socket).poll_write(cx, buf)
            }
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.line.cut_by().is_some() { Poll::Ready(Ok(())) } else { Pin::new(&mut self.socket).poll_shutdown(cx) }
    }
}

impl<S: Resettable> Drop for ServerEnd<S> {
    fn drop(&mut self) {
        if self.line.cut_by() == Some(Cut::Reset) {
            self.socket.reset_on_close();
        }
    }
}

/// The client's end of a pipe, which gives the errors that a socket would.
pub(super) struct ClientEnd {
    pub pipe: DuplexStream,
    pub line: Arc<Line>,
}

impl AsyncRead for ClientEnd {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let before = buf.filled().len();
        ready!(Pin::new(&mut self.pipe).poll_read(cx, buf))?;
        match self.line.cut_by().filter(|_| buf.filled().len() == before) {
            Some(Cut::Reset) => Poll::Ready(Err(rustix::io::Errno::CONNRESET.into())),
            Some(Cut::Silence) => Poll::Pending,
            Some(Cut::Close) | None => Poll::Ready(Ok(())),
        }
    }
}

impl AsyncWrite for ClientEnd {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.pipe).poll_write(cx, buf)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.pipe).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.pipe).poll_shutdown(cx)
    }
}
