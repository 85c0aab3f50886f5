//! Watches: a position in a resource's history, read forward.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use http::StatusCode;
use tokio::sync::Notify;

use super::{
    Call,
    body::{JSON, PROTOBUF},
    format::{Format, not_acceptable},
    list::{self, ListOptions},
};
use crate::{
    sim::{
        Simulator, data,
        json::{Json, json},
        status::{Result, Status},
        store::Change,
        world::World,
    },
    wire::{self, Response},
};

/// A watch that sets no limit ends between this many seconds and twice as many.
const LEAST_DEFAULT_SECONDS: u64 = 1800;
const BOOKMARK_INTERVAL: Duration = Duration::from_secs(60);
/// The last bookmark comes this long before the watch ends.
const LAST_BOOKMARK: Duration = Duration::from_secs(2);
/// How many events go in one piece of the body.
const BATCH: usize = 500;

enum Event {
    /// Its type, and the object as stored.
    Change(&'static str, Json),
    Bookmark {
        revision: u64,
        ends_initial_events: bool,
    },
    Error(Status),
}

struct Watch {
    sim: Simulator,
    call: Call,
    format: Format,
    options: ListOptions,
    grown: Arc<Notify>,
    /// Everything up to this revision has been looked at.
    position: u64,
    /// The revision that the watch began at.
    start: u64,
    pending: std::vec::IntoIter<Event>,
    deadline: Duration,
    next_bookmark: Option<Duration>,
    has_sent_columns: bool,
    is_over: bool,
}

pub async fn answer(sim: &Simulator, call: Call, format: Format) -> Result<Response> {
    let options = ListOptions::of(&call)?;
    format.check(&call, false)?;
    if format.is_yaml() {
        let why = format!("only the following media types are accepted: {JSON};stream=watch, {PROTOBUF};stream=watch");
        return Err(not_acceptable(&why));
    }
    let seconds = call.query.number("timeoutSeconds")?.and_then(|seconds| u64::try_from(seconds).ok());
    let from = options.version.filter(|version| *version != 0);
    let sends_initial = call.query.flag("sendInitialEvents").unwrap_or(from.is_none());
    let wants_bookmarks = call.query.flag("allowWatchBookmarks").unwrap_or_default();
    let refusal = list::reach(sim, from.filter(|_| sends_initial)).await.err();

    let watch = sim.with(|world| {
        let (now, revision) = (world.clock.elapsed(), world.store.revision());
        let mut pending: Vec<Event> = refusal.into_iter().map(Event::Error).collect();
        let is_over = !pending.is_empty();
        if sends_initial && !is_over {
            pending.extend(options.current(world, &call).into_iter().map(|stored| Event::Change("ADDED", stored)));
            pending.extend(wants_bookmarks.then_some(Event::Bookmark { revision, ends_initial_events: true }));
        }
        let seconds = seconds.filter(|seconds| *seconds != 0);
        let seconds = seconds.unwrap_or_else(|| world.rng.u64(LEAST_DEFAULT_SECONDS..2 * LEAST_DEFAULT_SECONDS));
        let deadline = now + Duration::from_secs(seconds.min(u32::MAX.into()));
        let start = from.filter(|_| !sends_initial).unwrap_or(revision);
        Watch {
            sim: sim.clone(),
            grown: world.store.history(&call.kind.stored).grown(),
            call,
            format,
            options,
            position: start,
            start,
            pending: pending.into_iter(),
            deadline,
            next_bookmark: bookmark_after(now, deadline).filter(|_| wants_bookmarks),
            has_sent_columns: false,
            is_over,
        }
    });
    let pieces = futures::stream::unfold(watch, async |mut watch| watch.next_piece().await.map(|piece| (piece, watch)));
    Ok(wire::respond(StatusCode::OK, JSON, wire::streamed(pieces)))
}

fn bookmark_after(now: Duration, deadline: Duration) -> Option<Duration> {
    Some((now + BOOKMARK_INTERVAL).min(deadline.saturating_sub(LAST_BOOKMARK))).filter(|moment| *moment > now)
}

impl Watch {
    async fn next_piece(&mut self) -> Option<Bytes> {
        let (sim, grown) = (self.sim.clone(), self.grown.clone());
        while self.pending.len() == 0 {
            if self.is_over {
                return None;
            }
            let changed = pin!(grown.notified());
            self.pending = sim.with(|world| self.catch_up(world)).into_iter();
            if self.pending.len() == 0 && !self.is_over {
                tokio::select! {
                    biased;
                    () = changed => {}
                    () = sim.0.clock.sleep_until(self.next_bookmark.unwrap_or(self.deadline)) => {}
                }
            }
        }
        let mut piece = Vec::new();
        for event in self.pending.by_ref().take(BATCH).collect::<Vec<_>>() {
            let event = match event {
                Event::Change(name, stored) => sim
                    .converted(&self.call.kind, &stored)
                    .await
                    .map_or_else(Event::Error, |object| Event::Change(name, object)),
                other => other,
            };
            self.write(event, &mut piece);
        }
        Some(piece.into())
    }

    fn catch_up(&mut self, world: &mut World) -> Vec<Event> {
        let (kind, now, revision) = (&self.call.kind, world.clock.elapsed(), world.store.revision());
        let is_served =
            world.registry.find(&kind.resource, &kind.version).is_some_and(|found| Arc::ptr_eq(found, kind));
        self.is_over = !is_served || now >= self.deadline;
        let mut events: Vec<Event> = match world.store.history(&kind.stored).since(self.position) {
            Ok(changes) => changes.filter_map(|change| self.event(change)).collect(),
            Err(_) if !is_served => return Vec::new(),
            Err(oldest) => {
                self.is_over = true;
                let message = format!("too old resource version: {} ({oldest})", self.position);
                return vec![Event::Error(Status::new(410, "Expired", message))];
            }
        };
        self.position = self.position.max(revision);
        if self.next_bookmark.is_some_and(|moment| moment <= now) {
            self.next_bookmark = bookmark_after(now, self.deadline);
            events.extend((revision > self.start).then_some(Event::Bookmark { revision, ends_initial_events: false }));
        }
        events
    }

    /// To a watcher, an object that stops matching its selectors is deleted, and one that starts to is added.
    fn event(&self, change: &Change) -> Option<Event> {
        let namespace = &self.call.info.namespace;
        if !namespace.is_empty() && *namespace != change.key.namespace {
            return None;
        }
        let selected = |object: &&Json| self.options.selects(&self.call.kind, object);
        Some(match (change.before.as_ref().filter(selected), change.after().filter(selected)) {
            (None, None) => return None,
            (None, Some(after)) => Event::Change("ADDED", after.clone()),
            (Some(_), Some(after)) => Event::Change("MODIFIED", after.clone()),
            (Some(before), None) => {
                let mut last = before.clone();
                last.at("metadata").set("resourceVersion", change.revision.to_string());
                Event::Change("DELETED", last)
            }
        })
    }

    fn write(&mut self, event: Event, piece: &mut Vec<u8>) {
        let (kind, now) = (&self.call.kind, self.sim.0.clock.now());
        let (name, mut object) = match event {
            Event::Error(status) => ("ERROR", status.to_json()),
            Event::Change(name, stored) => (name, self.format.object(kind, kind.to_served(&stored), now)),
            Event::Bookmark { revision, ends_initial_events } => {
                let recorded = data::row(data::BOOKMARKS, &format!("{} {}", kind.api_version, kind.kind));
                let mut object = recorded.unwrap_or_else(|| kind.blank().clone());
                object.at("metadata").set("resourceVersion", revision.to_string());
                if ends_initial_events {
                    object.at("metadata").set("annotations", json!({"k8s.io/initial-events-end": "true"}));
                }
                ("BOOKMARK", self.format.object(kind, object, now))
            }
        };
        if self.format.is_table() && name != "ERROR" && std::mem::replace(&mut self.has_sent_columns, true) {
            object.set("columnDefinitions", Json::Null);
        }
        piece.extend(format!(r#"{{"type":"{name}","object":"#).bytes());
        object.write(piece);
        piece.extend(b"}\n");
    }
}
