//! Events: repeats are counted, floods are combined and then dropped, and all expire after an hour.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::LazyLock,
    time::Duration,
};

use jiff::Timestamp;

use super::{Controller, context::Context};
use crate::sim::{
    json::{Json, Str, format_str, json},
    resource::{EVENTS, Key},
    status::Result,
    store::{Change, Store},
};

const KUBELET: &str = "kubelet";
const SCHEDULER: &str = "default-scheduler";
const TIME_TO_LIVE: Duration = Duration::from_secs(3600);
/// A source may report this many events of one level about one object, and then one more every [`REFILL`].
const BURST: u32 = 25;
const REFILL: Duration = Duration::from_secs(300);
/// From this many different messages for one reason, they are combined into one event.
const SIMILAR: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Level {
    Normal,
    Warning,
}

#[derive(Default)]
pub struct Events {
    /// By the uid of the object that they are about.
    told: BTreeMap<Str, Vec<Stream>>,
    /// When each write to an event expires, with its revision, oldest first.
    expiry: VecDeque<(Duration, Key, u64)>,
    /// Names end in the time in nanoseconds, which must differ even while the clock stands still.
    last_stamp: i128,
}

/// What one source has said about one object at one level.
struct Stream {
    source: &'static str,
    level: Level,
    /// When its allowance will be whole again.
    replenished: Duration,
    events: Vec<Told>,
}

struct Told {
    reason: Str,
    field: Option<Str>,
    /// None for the event that combines similar ones.
    message: Option<Str>,
    name: Str,
}

impl Events {
    /// Notes a write to an event, and says when the next one expires.
    pub fn note(&mut self, change: &Change, now: Duration) -> Duration {
        self.expiry.push_back((now + TIME_TO_LIVE, change.key.clone(), change.revision));
        self.expiry[0].0
    }

    pub fn forget(&mut self, uid: &str) {
        self.told.remove(uid);
    }

    /// Stops minding the events that have been removed, and says how many writes are still to expire.
    pub fn sweep(&mut self, store: &Store) -> usize {
        self.expiry.retain(|(_, key, _)| store.find(key).is_some());
        self.expiry.len()
    }
}

fn source(controller: Controller, object: &Json) -> &'static str {
    match controller {
        Controller::Claim | Controller::Volume => "persistentvolume-controller",
        Controller::CronJob => "cronjob-controller",
        Controller::DaemonSet => "daemonset-controller",
        Controller::Deployment => "deployment-controller",
        Controller::Eviction => "taint-eviction-controller",
        Controller::Job => "job-controller",
        Controller::Kubelet => KUBELET,
        Controller::LoadBalancer => "service-controller",
        Controller::Node => "node-controller",
        Controller::ReplicaSet if object["kind"] == "ReplicaSet" => "replicaset-controller",
        Controller::ReplicaSet => "replication-controller",
        Controller::Scheduler => SCHEDULER,
        Controller::StatefulSet => "statefulset-controller",
        _ => "controllermanager",
    }
}

impl Context<'_> {
    /// Reports on an object, or on the part of it at `field`.
    pub fn event(&mut self, object: &Json, field: Option<Str>, level: Level, reason: &str, message: Str) {
        let namespace = if object.namespace().is_empty() { "default" } else { object.namespace() };
        if self.world.runtime.booting || self.world.awaits_call() || self.is_closed(namespace) {
            return;
        }
        let (source, elapsed, now) = (source(self.task.controller, object), self.elapsed(), self.now());
        let component = self.component();
        let Events { told, last_stamp, .. } = &mut self.memory.events;
        let streams = told.entry(object.uid().into()).or_default();
        let position = streams.iter().position(|stream| stream.source == source && stream.level == level);
        let position = position.unwrap_or_else(|| {
            streams.push(Stream { source, level, replenished: elapsed, events: Vec::new() });
            streams.len() - 1
        });
        let stream = &mut streams[position];
        if stream.replenished > elapsed + REFILL * (BURST - 1) {
            return;
        }
        stream.replenished = stream.replenished.max(elapsed) + REFILL;

        let store = &self.world.store;
        stream.events.retain(|told| store.get(EVENTS, namespace, &told.name).is_some());
        let similar = || stream.events.iter().filter(|told| told.reason == reason);
        let same = similar().find(|told| told.field == field && told.message.as_ref() == Some(&message));
        let combined = same.is_none() && similar().count() >= SIMILAR - 1;
        let earlier = if combined { similar().find(|told| told.message.is_none()) } else { same };
        let mut event = match earlier.and_then(|told| store.get(EVENTS, namespace, &told.name)) {
            Some(event) => event.clone(),
            None => {
                *last_stamp = now.as_nanosecond().max(*last_stamp + 1);
                let name = format_str!("{}.{last_stamp:x}", object.name());
                let mut event = first_report(object, field.as_ref(), source, reason, now);
                let manager = json!({"manager": component.0, "operation": "Update", "time": now});
                let metadata = json!({
                    "creationTimestamp": now,
                    "managedFields": [with_fields(manager, source)],
                    "name": &name,
                    "namespace": namespace,
                    "uid": self.world.new_uid(),
                });
                event.set("metadata", metadata);
                event.set("type", <&str>::from(level));
                stream.events.push(Told {
                    reason: reason.into(),
                    field,
                    message: (!combined).then(|| message.clone()),
                    name,
                });
                event
            }
        };
        if source != SCHEDULER {
            event.set("count", event["count"].int() + 1);
            event.set("lastTimestamp", now);
        }
        event.set("message", if combined { format_str!("(combined from similar events): {message}") } else { message });
        // Events outnumber every other write and are valid as built, so they go straight to the store.
        self.world.store.put(EVENTS, event);
    }
}

/// The scheduler writes through `events.k8s.io`, which fills in other fields.
fn first_report(object: &Json, field: Option<&Str>, source: &'static str, reason: &str, now: Timestamp) -> Json {
    let mut involved = super::ownership::reference(object);
    involved.set_or_remove("fieldPath", field);
    let host = if source == KUBELET { object["spec"]["nodeName"].as_str() } else { None };
    let mut event = json!({
        "apiVersion": "v1",
        "eventTime": null,
        "firstTimestamp": now,
        "involvedObject": involved,
        "kind": "Event",
        "lastTimestamp": null,
        "reason": reason,
        "reportingComponent": source,
        "reportingInstance": host.unwrap_or_default(),
        "source": {"component": source},
    });
    event.at("source").set_or_remove("host", host);
    if source == SCHEDULER {
        event.set("action", if reason == "Scheduled" { "Binding" } else { "Scheduling" });
        event.set("eventTime", format_str!("{now:.6}"));
        event.set("firstTimestamp", Json::Null);
        event.set("reportingInstance", "default-scheduler-control-plane");
        event.set("source", Json::object());
    }
    event
}

/// Completes an entry of `managedFields` with what that source sets.
fn with_fields(mut entry: Json, source: &str) -> Json {
    static FIELDS: LazyLock<[Json; 3]> = LazyLock::new(|| {
        let fields =
            |names: &str| Json::Object(names.split(' ').map(|name| (format!("f:{name}"), Json::object())).collect());
        let mut plain =
            fields("count firstTimestamp involvedObject lastTimestamp message reason reportingComponent type");
        let mut on_node = plain.clone();
        plain.set("f:source", fields("component"));
        on_node.set("f:source", fields("component host"));
        on_node.set("f:reportingInstance", Json::object());
        [plain, on_node, fields("action eventTime note reason regarding reportingController reportingInstance type")]
    });
    let (version, fields) = match source {
        SCHEDULER => ("events.k8s.io/v1", &FIELDS[2]),
        KUBELET => ("v1", &FIELDS[1]),
        _ => ("v1", &FIELDS[0]),
    };
    entry.set("apiVersion", version);
    entry.set("fieldsType", "FieldsV1");
    entry.set("fieldsV1", fields);
    entry
}

/// Removes the events that were last written an hour ago, as etcd does when their lease ends.
pub fn expire(cx: &mut Context, _: &Json) -> Result<()> {
    while let Some((due, key, revision)) = cx.memory.events.expiry.front().cloned()
        && cx.has_come(due)
    {
        cx.memory.events.expiry.pop_front();
        let unchanged = |event: &&Json| event["metadata"]["resourceVersion"].str().parse() == Ok(revision);
        if let Some(event) = cx.world.store.find(&key).filter(unchanged).cloned() {
            cx.world.store.remove(EVENTS, event);
        }
    }
    Ok(())
}
