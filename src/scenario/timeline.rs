//! A run's trace as bars and points in lanes, small enough to keep with its result.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    time::Duration,
};

use serde::{Deserialize, Serialize, Serializer};

use super::{Outcome, checks::Redactor, play::Played};
use crate::{
    cause::Cause,
    request::Verb,
    trace::{Entry, Event, Sent, StepState},
};

/// How many marks are kept: of a run that passed, and of any other.
const MARK_LIMITS: (usize, usize) = (400, 3000);

/// How many characters of a mark's text are.
const TEXT_LIMIT: usize = 400;

const UNANSWERED: &str = "unanswered";

/// What happened in a run, in the order in which it began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The bars and points.
    #[serde(serialize_with = "one_to_a_line")]
    pub marks: Vec<Mark>,
    /// How many more there were.
    pub left_out: usize,
    /// How often the subject tried something again.
    pub retries: usize,
}

/// Indented like the rest of a results file, marks would take up nine lines each.
fn one_to_a_line<S: Serializer>(marks: &[Mark], serializer: S) -> Result<S::Ok, S::Error> {
    serializer
        .collect_seq(marks.iter().map(|mark| serde_json::value::to_raw_value(mark).expect("a mark is plain data")))
}

/// Something that happened, or that held for a while.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// What sort of thing.
    pub lane: Lane,
    /// Whose: a step's, a fault's or a pod's name, or a resource.
    pub row: String,
    /// When it began, in milliseconds since the subject's start.
    pub from: u64,
    /// When it ended.
    pub to: u64,
    /// How it went.
    pub tone: Tone,
    /// A word or two.
    pub label: String,
    /// The whole of it, which stands on its own.
    pub text: String,
}

/// The sorts of mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each holds what it is named for")]
pub enum Lane {
    Subject,
    Steps,
    Faults,
    Requests,
    Retries,
    Pods,
    Notes,
}

/// How something went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// Neither well nor badly.
    Plain,
    /// Well.
    Good,
    /// It is held up.
    Slow,
    /// It was injected.
    Fault,
    /// It failed.
    Bad,
}

/// What a timeline needs beside the trace.
#[derive(Clone)]
pub struct Course {
    began: Duration,
    took: Duration,
    outcome: Outcome,
    /// When each fault came into force, and when it ended if it has.
    faults: Vec<(Cause, Duration, Option<Duration>)>,
    /// When the subject was run again for the checks, and how that ended.
    pub rerun: Option<(Range<Duration>, Outcome)>,
}

impl Course {
    pub fn of(played: &Played) -> Self {
        let spans = played.faults.iter().filter(|fault| fault.moot().is_none());
        let faults = spans.filter_map(|fault| fault.span().map(|(from, to)| (fault.name(), from, to))).collect();
        Self { began: played.began, took: played.took, outcome: played.ending.outcome, faults, rerun: None }
    }

    pub fn timeline(&self, trace: &[Entry], redactor: &Redactor, passed: bool) -> Timeline {
        let millis = |at: Duration| at.saturating_sub(self.began).as_millis() as u64;
        let took = self.took.as_millis() as u64;
        let last = trace.last().map_or(0, |entry| millis(entry.at)).max(took);
        let rerun = self.rerun.as_ref().map(|(span, outcome)| (millis(span.start), millis(span.end), *outcome));
        let rerun = rerun.filter(|(from, ..)| last > took && *from <= last);
        let end = rerun.map_or(last, |(_, to, _)| to.max(last));
        let mut pen = Pen { end, ..Pen::default() };

        pen.subject("subject", took, self.outcome);
        if end > took {
            pen.now = took;
            let text = "time passes, to see what stays healthy, and the faults are lifted";
            let bar = pen.add(Lane::Subject, "subject", Tone::Plain, "afterwards", text.into());
            bar.to = rerun.map_or(end, |(from, ..)| from);
        }
        if let Some((from, to, outcome)) = rerun {
            pen.now = from;
            pen.subject("rerun", to, outcome);
        }
        for (name, from, to) in self.faults.iter().filter(|(_, from, _)| millis(*from) <= end) {
            pen.now = millis(*from);
            let bar =
                pen.add(Lane::Faults, &name.to_string(), Tone::Fault, "in force", format!("fault {name} is in force"));
            bar.to = to.map_or(end, millis).min(end);
        }
        for entry in trace {
            pen.now = millis(entry.at);
            pen.draw(&entry.event);
        }

        let Pen { mut marks, retries, .. } = pen;
        marks.sort_by_key(|mark| mark.from);
        let (count, limit) = (marks.len(), if passed { MARK_LIMITS.0 } else { MARK_LIMITS.1 });
        let is_routine = |mark: &Mark| mark.tone < Tone::Slow && (mark.lane == Lane::Requests || mark.label.is_empty());
        thin(&mut marks, limit, is_routine);
        thin(&mut marks, limit, |mark| mark.lane != Lane::Subject);
        for mark in &mut marks {
            mark.text = redactor.redact(&mark.text);
            if let Some((end, _)) = mark.text.char_indices().nth(TEXT_LIMIT) {
                mark.text.replace_range(end.., "…");
            }
        }
        Timeline { left_out: count - marks.len(), marks, retries }
    }
}

/// Drops marks that `may_go`, from the middle, until there are few enough.
fn thin(marks: &mut Vec<Mark>, limit: usize, may_go: impl Fn(&Mark) -> bool) {
    let spare = marks.iter().filter(|mark| may_go(mark)).count();
    let excess = marks.len().saturating_sub(limit).min(spare);
    let (dropped, mut positions) = ((spare - excess) / 2..(spare + excess) / 2, 0..);
    marks.retain(|mark| !(may_go(mark) && positions.next().is_some_and(|position| dropped.contains(&position))));
}

#[derive(Default)]
struct Pen {
    marks: Vec<Mark>,
    now: u64,
    end: u64,
    retries: usize,
    /// The mark of the state that each step and pod is in.
    states: BTreeMap<(Lane, String), usize>,
    /// The marks of requests that await their answers, with what makes another request the same.
    unanswered: BTreeMap<u64, (usize, Option<String>)>,
    /// A subject that does not report its retries is seen to make one when it sends one of these again.
    failed: BTreeSet<String>,
}

impl Pen {
    fn add(&mut self, lane: Lane, row: &str, tone: Tone, label: &str, text: String) -> &mut Mark {
        self.marks.push(Mark { lane, row: row.into(), from: self.now, to: self.now, tone, label: label.into(), text });
        self.marks.last_mut().expect("it was just added")
    }

    fn subject(&mut self, which: &str, to: u64, outcome: Outcome) {
        let tone = if outcome == Outcome::Succeeds { Tone::Good } else { Tone::Bad };
        let text = format!(
            "the {which} starts, and in the end it {}",
            if outcome == Outcome::Blocked { "is blocked".into() } else { outcome.to_string() }
        );
        self.add(Lane::Subject, which, tone, &outcome.to_string(), text).to = to;
    }

    fn draw(&mut self, event: &Event) {
        let text = event.to_string();
        let (lane, row, tone, label) = match event {
            Event::Request(sent) => return self.request(sent),
            Event::Answer { request, code } => return self.answer(*request, *code),
            Event::Step { name, state, .. } => {
                let (tone, lasts) = match state {
                    StepState::Running => (Tone::Plain, true),
                    StepState::Waiting => (Tone::Slow, true),
                    StepState::Blocked => (Tone::Bad, true),
                    StepState::Done => (Tone::Good, false),
                    StepState::Failed => (Tone::Bad, false),
                    StepState::Skipped => (Tone::Plain, false),
                };
                return self.enter(Lane::Steps, name, (tone, &state.to_string(), text), lasts);
            }
            Event::Pod { pod, state } => {
                let is_starting =
                    matches!(&**state, "Pending" | "ContainerCreating" | "PodInitializing" | "Terminating")
                        || state.starts_with("Init:") && state.contains('/');
                let tone = match &**state {
                    "Running" | "Completed" => Tone::Good,
                    _ if is_starting => Tone::Plain,
                    _ => Tone::Bad,
                };
                return self.enter(Lane::Pods, pod, (tone, state, text), state != "Terminating");
            }
            Event::Retry { step, cause, .. } => {
                self.retries += 1;
                (Lane::Retries, step.as_str(), Tone::Slow, cause.into())
            }
            Event::Fault { kind, .. } => (Lane::Faults, <&str>::from(kind), Tone::Fault, "strikes"),
            Event::Effect { step, .. } => (Lane::Steps, step.as_str(), Tone::Plain, ""),
            Event::Assumption { .. } => (Lane::Notes, "assumed", Tone::Plain, "assumed"),
            Event::Gap { .. } => (Lane::Notes, "not modelled", Tone::Bad, "not modelled"),
            Event::Note { .. } => (Lane::Notes, "note", Tone::Slow, "note"),
        };
        self.add(lane, row, tone, label, text);
    }

    fn enter(&mut self, lane: Lane, row: &str, (tone, label, text): (Tone, &str, String), lasts: bool) {
        if let Some(previous) = self.states.remove(&(lane, row.into())) {
            self.marks[previous].to = self.now;
        }
        self.states.extend(lasts.then(|| ((lane, row.into()), self.marks.len())));
        let to = if lasts { self.end } else { self.now };
        self.add(lane, row, tone, label, text).to = to;
    }

    fn request(&mut self, sent: &Sent) {
        let path = sent.line.split('?').next().unwrap_or_default();
        let info = &sent.info;
        let row = if info.resource.is_empty() { "discovery" } else { info.resource.as_str() };
        // The query is left out, since that of an `exec` holds a command line.
        let what = match &*sent.object {
            _ if info.resource.is_empty() => path.to_owned(),
            object => {
                let parts = [row, object, info.subresource.as_str()].into_iter().filter(|part| !part.is_empty());
                let place = if info.namespace.is_empty() { String::new() } else { format!(" in {}", info.namespace) };
                format!("{} {}{place}", info.verb, parts.collect::<Vec<_>>().join("/"))
            }
        };
        let identity = sent.step.is_none().then(|| what.clone());
        if identity.as_ref().is_some_and(|identity| self.failed.remove(identity)) {
            self.retries += 1;
            self.add(Lane::Retries, row, Tone::Slow, "again", format!("sent again: {what}"));
        }
        self.unanswered.insert(sent.id, (self.marks.len(), identity));
        // The trace does not say when a request was given up. That is the usual end of a watch.
        let tone = if info.verb == Verb::Watch { Tone::Plain } else { Tone::Slow };
        self.add(Lane::Requests, row, tone, UNANSWERED, format!("{what}: {UNANSWERED}"));
    }

    fn answer(&mut self, request: u64, code: Option<u16>) {
        let Some((position, identity)) = self.unanswered.remove(&request) else { return };
        let mark = &mut self.marks[position];
        mark.to = self.now;
        mark.label = code.map_or("no answer".into(), |code| code.to_string());
        mark.text = format!("{}{}", mark.text.trim_end_matches(UNANSWERED), mark.label);
        mark.tone = match code {
            Some(..400) => Tone::Good,
            // That is how an installer learns what to make.
            Some(404) => Tone::Plain,
            _ => Tone::Bad,
        };
        self.failed.extend(identity.filter(|_| matches!(code, None | Some(401 | 429 | 500..))));
    }
}
