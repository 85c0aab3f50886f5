//! What a command prints, of which only the start and the end are kept.

use std::{collections::VecDeque, future::pending, io};

use tokio::{io::AsyncReadExt, net::unix::pipe};

const KEPT_AT_EACH_END: usize = 512 << 10;

/// The pipe that both of a command's streams write to.
pub struct Output {
    pipe: pipe::Receiver,
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: usize,
}

impl Output {
    pub fn new(pipe: io::PipeReader) -> io::Result<Self> {
        let pipe = pipe::Receiver::from_owned_fd(pipe.into())?;
        Ok(Self { pipe, start: Vec::new(), end: VecDeque::new(), left_out: 0 })
    }

    /// Keeps reading for as long as it is polled.
    pub async fn gather(&mut self) -> ! {
        let mut piece = vec![0; 64 << 10];
        while let Ok(length @ 1..) = self.pipe.read(&mut piece).await {
            self.keep(&piece[..length]);
        }
        pending().await
    }

    /// Everything since the last call. The writers must have ended.
    pub fn take(&mut self) -> String {
        let mut piece = vec![0; 1 << 20];
        // tokio may not have heard yet that there is more.
        if let Ok(length) = rustix::io::read(&self.pipe, &mut piece) {
            self.keep(&piece[..length]);
        }
        let mut text = std::mem::take(&mut self.start);
        if self.left_out > 0 {
            text.extend(format!("\n[{} bytes left out]\n", std::mem::take(&mut self.left_out)).bytes());
        }
        text.extend(self.end.drain(..));
        String::from_utf8_lossy(&text).into()
    }

    fn keep(&mut self, piece: &[u8]) {
        let (early, late) = piece.split_at(piece.len().min(KEPT_AT_EACH_END - self.start.len()));
        self.start.extend(early);
        self.end.extend(late);
        let excess = self.end.len().saturating_sub(KEPT_AT_EACH_END);
        self.end.drain(..excess);
        self.left_out += excess;
    }
}
