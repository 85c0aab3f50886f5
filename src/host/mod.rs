//! Everything outside the engine: connections, processes, files, time and randomness.
//!
//! The engine reaches the world only through [`Host`], so the same code runs in production and in a scenario.
//! It waits on tokio's clock, which a scenario pauses.

mod system;

use std::{
    io,
    path::{Path, PathBuf},
};

use futures::{future::BoxFuture, stream::BoxStream};
use jiff::Timestamp;

pub use self::system::System;
use crate::{trace::Event, wire::Socket};

/// The machine that a subject runs on.
pub trait Host: Send + Sync + 'static {
    /// The date and time, for certificates, tokens and annotations.
    fn now(&self) -> Timestamp;

    /// Resolves `name` and opens a TCP connection. It may never finish, so the caller sets a deadline.
    fn connect<'a>(&'a self, name: &'a str, port: u16) -> BoxFuture<'a, io::Result<Box<dyn Socket>>>;

    /// Opens a free port on loopback, for the programs that it runs. Dropping the connections closes it.
    fn listen(&self) -> BoxFuture<'_, io::Result<(u16, Connections)>> {
        Box::pin(async { Err(io::ErrorKind::Unsupported.into()) })
    }

    /// Runs a program to its end. Dropping the future kills it. A missing program is [`io::ErrorKind::NotFound`].
    fn run<'a>(&'a self, program: &'a Program) -> BoxFuture<'a, io::Result<Output>>;

    /// Reads a file that may appear or change during the run, such as the kubeconfig.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Puts a file in place whole and durably, making its folder if need be.
    fn write(&self, path: &Path, content: &[u8], executable: bool) -> io::Result<()>;

    /// As [`write`](Self::write), for a file that only this user may read. So are the folders that it makes.
    fn write_private(&self, path: &Path, content: &[u8]) -> io::Result<()>;

    /// Adds to the end of a file that exists. If `durably`, the whole file is on the disk when this returns.
    fn append(&self, path: &Path, content: &[u8], durably: bool) -> io::Result<()>;

    /// Every file beneath a folder, as sorted paths from it. Symbolic links are left out.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// Removes a file, or a folder with all that is in it. One that is not there is no error.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Takes a lock that ends with its holder, however that ends. One that is held is [`io::ErrorKind::WouldBlock`].
    fn lock(&self, path: &Path) -> io::Result<Lock>;

    /// Whether a file is there and may be run.
    fn is_executable(&self, path: &Path) -> bool;

    /// The certificate authorities that vouch for outside services, in PEM.
    fn authorities(&self) -> Vec<u8>;

    /// An environment variable.
    fn variable(&self, name: &str) -> Option<String>;

    /// A number in `0.0..1.0`, for jitter.
    fn random(&self) -> f64;

    /// Fills `bytes` with key material.
    fn fill_secret(&self, bytes: &mut [u8]);

    /// Starts a background task, which ends with the subject.
    fn spawn(&self, task: BoxFuture<'static, ()>);

    /// Reports progress.
    fn record(&self, event: Event);

    /// An effect is on record and about to begin. A host may hold the engine here, and give the effect a number.
    fn before_effect(&self) -> BoxFuture<'_, u32> {
        Box::pin(async { 0 })
    }

    /// The effect of that number has ended, and nothing is on record of how. A host may hold the engine here too.
    fn after_effect(&self, _number: u32) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// The connections that are made to a port.
pub type Connections = BoxStream<'static, Box<dyn Socket>>;

/// A lock, held until it is dropped.
pub type Lock = Box<dyn Send + Sync>;

/// A program to run.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// A name to find on `PATH`, or a path.
    pub command: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables on top of the host's own.
    pub env: Vec<(String, String)>,
    /// Where it runs, instead of the host's working folder.
    pub folder: Option<PathBuf>,
    /// Its standard input.
    pub stdin: Vec<u8>,
}

/// What a program left behind.
#[derive(Clone, Default)]
pub struct Output {
    /// The exit code, or none if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
}
