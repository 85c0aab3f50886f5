//! The record of a run: every request, answer, fault, step and pod state, in order.

use std::{collections::BTreeSet, fmt, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use crate::{cause::Cause, clock::Clock, request::RequestInfo};

/// Entries past this many are counted and digested but not kept.
pub const ENTRY_LIMIT: usize = 200_000;

const GAP_LIMIT: usize = 1000;

/// Something that happened. No event holds a request's or an answer's body, so none holds a Secret's value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// The subject sent a request.
    Request(Sent),
    /// The cluster, or a fault, answered.
    Answer {
        /// The [`Sent::id`] of the request.
        request: u64,
        /// The HTTP status, or none if the answer never came.
        code: Option<u16>,
    },
    /// A fault did something.
    Fault {
        /// Which fault.
        kind: Cause,
        /// What it did.
        detail: String,
    },
    /// A step of a plan changed state.
    Step {
        /// The step's name.
        name: String,
        /// Its new state.
        state: StepState,
        /// What it waits for, or why it stopped.
        detail: String,
    },
    /// The engine will try something again.
    Retry {
        /// The step's name.
        step: String,
        /// What went wrong.
        cause: Cause,
        /// What was being done.
        detail: String,
    },
    /// The engine is about to change something.
    Effect {
        /// The step's name.
        step: String,
        /// Such as `apply deployment/web`.
        what: String,
    },
    /// A pod's state changed.
    Pod {
        /// `namespace/name`.
        pod: String,
        /// As kubectl's STATUS column gives it.
        state: String,
    },
    /// The simulator guessed that a sound install works.
    Assumption {
        /// What it guessed.
        detail: String,
    },
    /// The simulator was asked for something that it does not model, which makes a run inconclusive.
    Gap {
        /// What is missing.
        detail: String,
    },
    /// Something that a reader of the report should know, such as a fallback image being used.
    Note {
        /// The remark.
        detail: String,
    },
}

/// A request of the subject's.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sent {
    /// Counts from 1.
    pub id: u64,
    /// The method, path and query.
    pub line: String,
    /// What it is about.
    #[serde(flatten)]
    pub info: RequestInfo,
    /// The name of its object, from the path, a field selector or the body; empty if it has none.
    pub object: String,
    /// Whether it asks for a real change: a write that is neither a dry run nor an access review.
    pub writes: bool,
    /// The step that sent it, if the subject is the engine.
    pub step: Option<String>,
}

/// Where a step stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum StepState {
    /// At work.
    Running,
    /// Held up by something that time may fix.
    Waiting,
    /// Held up until a person acts.
    Blocked,
    /// Finished.
    Done,
    /// Given up.
    Failed,
    /// Not tried, because a step that it needs did not finish.
    Skipped,
}

/// An event and when it happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The time since the run began.
    pub at: Duration,
    /// What happened.
    pub event: Event,
}

/// A run's record. Clones write to the same one.
#[derive(Clone)]
pub struct Trace {
    clock: Clock,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
struct Record {
    keeps_only_gaps: bool,
    entries: Vec<Entry>,
    dropped: usize,
    digest: Xxh3,
}

impl Trace {
    /// An empty trace, timed by `clock`.
    pub fn new(clock: Clock) -> Self {
        Self { clock, record: Arc::default() }
    }

    /// From now on it keeps only what was not modelled, so that a cluster can serve for days in steady memory.
    pub fn keep_only_gaps(&self) {
        self.record.lock().keeps_only_gaps = true;
    }

    pub(crate) fn keeps_only_gaps(&self) -> bool {
        self.record.lock().keeps_only_gaps
    }

    /// Adds an event at the present time.
    pub fn record(&self, event: Event) {
        tracing::debug!(%event);
        let at = self.clock.elapsed();
        let mut record = self.record.lock();
        // A verdict depends on the first gap, however late it comes.
        let is_gap = matches!(event, Event::Gap { .. });
        let is_kept = match record.keeps_only_gaps {
            true => {
                is_gap && record.entries.len() < GAP_LIMIT && record.entries.iter().all(|entry| entry.event != event)
            }
            false => record.entries.len() < ENTRY_LIMIT || is_gap && !record.entries.iter().any(Entry::is_gap),
        };
        if is_kept {
            record.entries.push(Entry { at, event });
        } else {
            record.dropped += 1;
        }
    }

    /// Folds a piece of a request or an answer, and the present time, into the digest.
    pub(crate) fn absorb(&self, request: u64, piece: &[u8]) {
        let at = self.clock.elapsed().as_nanos() as u64;
        let digest = &mut self.record.lock().digest;
        for number in [request, at, piece.len() as u64] {
            digest.update(&number.to_le_bytes());
        }
        digest.update(piece);
    }

    /// A fingerprint of every request, answer and time so far. Two replays of a run share it.
    pub fn digest(&self) -> String {
        format!("{:032x}", self.record.lock().digest.digest128())
    }

    /// Everything so far, oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        self.record.lock().entries.clone()
    }

    /// The entries after the first `count`.
    pub(crate) fn since(&self, count: usize) -> Vec<Entry> {
        self.record.lock().entries.get(count..).unwrap_or_default().to_vec()
    }

    /// The subject's requests so far, oldest first.
    pub fn requests(&self) -> Vec<Sent> {
        let sent = |entry: &Entry| match &entry.event {
            Event::Request(sent) => Some(sent.clone()),
            _ => None,
        };
        self.record.lock().entries.iter().filter_map(sent).collect()
    }

    /// What the simulator was asked for and does not model, each once.
    pub fn gaps(&self) -> BTreeSet<String> {
        let gap = |entry: &Entry| match &entry.event {
            Event::Gap { detail } => Some(detail.clone()),
            _ => None,
        };
        self.record.lock().entries.iter().filter_map(gap).collect()
    }

    /// How many entries came after [`ENTRY_LIMIT`].
    pub fn dropped(&self) -> usize {
        self.record.lock().dropped
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.record.lock().entries.iter().try_for_each(|entry| writeln!(f, "{entry}"))
    }
}

impl Entry {
    fn is_gap(&self) -> bool {
        matches!(self.event, Event::Gap { .. })
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>8.3}s {}", self.at.as_secs_f64(), self.event)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request(sent) => write!(f, "#{} {}", sent.id, sent.line),
            Self::Answer { request, code: Some(code) } => write!(f, "#{request} answered {code}"),
            Self::Answer { request, code: None } => write!(f, "#{request} got no answer"),
            Self::Fault { kind, detail } => write!(f, "fault {kind}: {detail}"),
            Self::Step { name, state, detail } if detail.is_empty() => write!(f, "step {name} {state}"),
            Self::Step { name, state, detail } => write!(f, "step {name} {state}: {detail}"),
            Self::Retry { step, cause, detail } => write!(f, "step {step} retries after {cause}: {detail}"),
            Self::Effect { step, what } => write!(f, "step {step}: {what}"),
            Self::Pod { pod, state } => write!(f, "pod {pod} {state}"),
            Self::Assumption { detail } => write!(f, "assumed: {detail}"),
            Self::Gap { detail } => write!(f, "not modelled: {detail}"),
            Self::Note { detail } => write!(f, "note: {detail}"),
        }
    }
}
