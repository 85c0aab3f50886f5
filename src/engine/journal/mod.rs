//! What runs of a plan have begun and finished, in a file that outlives them.
//!
//! The file is JSON lines: the format's version, then [`Record`]s. A run starts by replacing it, atomically, with one
//! record that sums it up, and then only appends. So a kill or a power cut can damage nothing but its end.

mod cluster;
mod memory;
mod ownership;
mod place;
mod record;

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::{Value, json};

pub use self::record::{Claim, Cluster, End, Name, Past, Record, StepPast};
use super::problem::{Problem, Result};
use crate::{
    cause::Cause,
    host::{Host, Lock},
};

const FORMAT: u64 = 1;
const FILE: &str = "journal";

pub struct Journal {
    host: Arc<dyn Host>,
    folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    past: Past,
    /// Nothing is written without it.
    lock: Option<Lock>,
    /// Whether a write has failed, so that the file may end in half a line and lacks what memory has.
    is_behind: bool,
    effects: u64,
    /// The objects that are claimed durably and not yet written.
    reserved: BTreeSet<Name>,
    /// The steps that hold the only copy of an answer, and must be let store it elsewhere.
    unstoppable: BTreeSet<String>,
}

/// How safe a record must be before the run goes on.
#[derive(Clone, Copy, PartialEq)]
pub enum Safety {
    /// From a kill. A power cut may take it, unless a later record is durable.
    Written,
    Durable,
}

impl Journal {
    /// One that knows `past`, and writes nothing.
    fn in_memory(host: Arc<dyn Host>, folder: PathBuf, past: Past) -> Self {
        Self { host, folder, state: Mutex::new(State { past, ..State::default() }) }
    }

    /// Takes the journal in `folder` for this run. `adopt` checks whose it is, and says whose it is now.
    fn open(host: Arc<dyn Host>, folder: PathBuf, adopt: impl FnOnce(Past) -> Result<Past>) -> Result<Self> {
        let lock = lock(&*host, &folder)?;
        let past = adopt(read(&*host, &folder)?)?;
        let journal = Self::in_memory(host, folder, past);
        journal.rewrite(&journal.state.lock().past).map_err(|error| unwritable(&journal.folder, &error))?;
        journal.state.lock().lock = Some(lock);
        Ok(journal)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_kept(&self) -> bool {
        self.state.lock().lock.is_some()
    }

    /// Whether another run holds it.
    pub fn is_in_use(&self) -> bool {
        let is_there = self.host.read(&self.folder.join(FILE)).is_ok();
        is_there && lock(&*self.host, &self.folder).is_err_and(|problem| problem.cause == Cause::AlreadyRunning)
    }

    /// Lets the next run in. Tasks of this one may linger, and write no more.
    pub fn close(&self) {
        self.state.lock().lock = None;
    }

    pub fn past<T>(&self, read: impl FnOnce(&Past) -> T) -> T {
        read(&self.state.lock().past)
    }

    /// Even if this fails, the run knows the record, and the next write that succeeds brings it to the disk.
    pub fn write(&self, record: Record, safety: Safety) -> Result {
        let mut state = self.state.lock();
        let line = state.lock.is_some().then(|| line(&record));
        state.past.take_in(record);
        let written = match line {
            None => Ok(()),
            Some(_) if state.is_behind => self.rewrite(&state.past),
            Some(line) => self.host.append(&self.folder.join(FILE), line.as_bytes(), safety == Safety::Durable),
        };
        state.is_behind = written.is_err();
        written.map_err(|error| unwritable(&self.folder, &error))
    }

    /// For a record of what has happened, where stopping would not help: a failure shows at the next intent.
    pub fn mention(&self, record: Record) {
        let _ = self.write(record, Safety::Written);
    }

    fn rewrite(&self, past: &Past) -> io::Result<()> {
        let text = format!("{}\n{}", json!({"format": FORMAT}), line(&Record::Past(Box::new(past.clone()))));
        self.host.write_private(&self.folder.join(FILE), text.as_bytes())
    }
}

fn line(record: &Record) -> String {
    // Only a path that is not Unicode can fail, and a plan's texts cannot make one.
    serde_json::to_string(record).unwrap_or_default() + "\n"
}

fn lock(host: &dyn Host, folder: &Path) -> Result<Lock> {
    host.lock(&folder.join("lock")).map_err(|error| match error.kind() {
        io::ErrorKind::WouldBlock => {
            Problem::lasting(Cause::AlreadyRunning, "is in use by another run of this plan").about(shown(folder))
        }
        _ => unwritable(folder, &error),
    })
}

/// What the journal in `folder` says; nothing, if there is none.
fn read(host: &dyn Host, folder: &Path) -> Result<Past> {
    let bytes = match host.read(&folder.join(FILE)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| unusable(folder, format!("cannot be read: {error}")))?,
    };
    let mut past = Past::default();
    if bytes.is_empty() {
        return Ok(past);
    }
    let damaged = |line: usize| {
        unusable(folder, format!("is damaged at line {line}, and was left as it is"))
            .advising("Restore it, or move it away. Without it the plan runs, but no longer knows what it made.")
    };
    let mut lines = bytes.split(|byte| *byte == b'\n');
    let head: Value = lines.next().and_then(|line| serde_json::from_slice(line).ok()).unwrap_or_default();
    match head["format"].as_u64().ok_or_else(|| damaged(1))? {
        FORMAT => {}
        other => {
            return Err(unusable(folder, format!("is in format {other}, and this version reads format {FORMAT}"))
                .advising("Use the version of kubesquall that wrote it."));
        }
    }
    let mut first_bad = None;
    for (number, line) in (2..).zip(lines) {
        match (serde_json::from_slice(line), first_bad) {
            (Ok(record), None) => past.take_in(record),
            (Ok(_), Some(bad)) => return Err(damaged(bad)),
            // The summary is put in place whole, so it cannot be torn.
            (Err(_), _) if number == 2 => return Err(damaged(2)),
            (Err(_), _) => first_bad = first_bad.or(Some(number)),
        }
    }
    Ok(past)
}

fn shown(folder: &Path) -> String {
    format!("the journal {}", folder.join(FILE).display())
}

fn unusable(folder: &Path, summary: String) -> Problem {
    Problem::lasting(Cause::JournalUnusable, summary).about(shown(folder))
}

fn unwritable(folder: &Path, error: &io::Error) -> Problem {
    unusable(folder, format!("cannot be written: {error}"))
}
