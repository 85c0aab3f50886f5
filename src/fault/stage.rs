//! What faults act on: the cluster, the connections to it and the subject's surroundings.

use std::{
    collections::BTreeSet,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{
    Outage, admin::Admin, credentials::Credentials, front::line::Lines, kill::Kill, live::Live, target::Target,
};
use crate::{
    clock::Clock,
    cloud::{Cloud, Identity, Plugin},
    trace::Trace,
};

/// What a new connection meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Door {
    Refused,
    /// Packets are dropped.
    Unanswered,
    /// The port accepts, and the handshake waits for as long as this holds.
    Stalled,
    WrongName,
    /// The certificate is valid only from this far ahead.
    NotYetValid(Duration),
}

/// How a program misbehaves.
#[derive(Clone, Debug, PartialEq)]
pub enum Misbehaviour {
    Missing,
    Fails {
        code: u8,
        stderr: String,
    },
    Hangs,
    /// A credential plugin answers in `v1alpha1`.
    OldVersion,
}

/// A state of things that a fault keeps up.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Door(Door),
    Program(String, Misbehaviour),
    /// The program of that name, or any but the credential plugin.
    Tool(Option<String>, Misbehaviour),
    /// The outside services whose host fits the pattern.
    Service(String, Outage),
    /// The subject has no credentials for the cloud itself.
    LoggedOut,
    KubeconfigMissing,
    KubeconfigOldVersion,
    /// The engine dies at its nth effect: after it if `stored`, and otherwise before.
    KillAtEffect {
        effect: u32,
        stored: bool,
    },
}

/// Keeps something outside the process, such as a port or a file, in step with the conditions.
pub trait Mirror: Send + Sync {
    fn reflect(&self, stage: &Stage);
}

pub struct Stage {
    pub target: Arc<dyn Target>,
    pub admin: Admin,
    pub cloud: Cloud,
    pub clock: Clock,
    pub trace: Trace,
    pub credentials: Credentials,
    pub lines: Lines,
    /// Told when a fault kills the subject.
    pub kill: Kill,
    /// Tells its waiters whenever the conditions change.
    pub changed: Notify,
    /// The programs that a fault may come to strike.
    pub tools: Mutex<BTreeSet<String>>,
    conditions: Mutex<Vec<(Condition, Weak<Live>)>>,
    mirrors: Mutex<Vec<Weak<dyn Mirror>>>,
}

impl Stage {
    pub fn new(target: Arc<dyn Target>, cloud: Cloud, credentials: Credentials, clock: Clock, trace: Trace) -> Self {
        let (lines, kill, changed, tools, conditions, mirrors) = Default::default();
        let admin = Admin::new(target.clone());
        Self { target, admin, cloud, clock, trace, credentials, lines, kill, changed, tools, conditions, mirrors }
    }

    /// Whether this is a token that the subject has made from its cloud account's keys.
    pub(super) fn is_signed_by_account(&self, authorization: &str) -> bool {
        let Some(Identity::Eks { cluster }) = self.cloud.plugin().and_then(Plugin::identity) else { return false };
        // A real process signs by the wall clock, which the cluster's may have jumped ahead of.
        let times = [self.clock.now(), self.clock.now_without_jumps()];
        let token = authorization.strip_prefix("Bearer ").unwrap_or_default();
        times.into_iter().any(|now| self.credentials.cloud_keys.accept(token, cluster, now))
    }

    pub fn add_mirror(&self, mirror: &Arc<impl Mirror + 'static>) {
        self.mirrors.lock().push(Arc::downgrade(mirror) as Weak<dyn Mirror>);
        mirror.reflect(self);
    }

    /// The first condition that `pick` takes, and the fault behind it.
    pub(super) fn find<T>(&self, pick: impl Fn(&Condition) -> Option<T>) -> Option<(T, Arc<Live>)> {
        self.conditions.lock().iter().find_map(|(condition, live)| Some((pick(condition)?, live.upgrade()?)))
    }

    /// The first condition that `pick` takes. The subject has run into it, so it counts as a strike.
    pub fn meet<T>(&self, doing: &str, pick: impl Fn(&Condition) -> Option<T>) -> Option<T> {
        self.find(pick).filter(|(_, live)| live.strike(|| doing.into())).map(|(picked, _)| picked)
    }

    pub fn holds(&self, condition: &Condition) -> bool {
        self.find(|held| (held == condition).then_some(())).is_some()
    }

    pub(super) fn stand_in_for(&self, tools: Vec<&str>) {
        self.tools.lock().extend(tools.into_iter().map(String::from));
        self.announce();
    }

    pub(super) fn impose(&self, condition: Condition, by: &Arc<Live>) {
        self.conditions.lock().push((condition, Arc::downgrade(by)));
        self.announce();
    }

    pub(super) fn withdraw(&self, by: &Live) {
        let withdrawn = self.conditions.lock().extract_if(.., |(_, live)| std::ptr::eq(live.as_ptr(), by)).count();
        if withdrawn > 0 {
            self.announce();
        }
    }

    /// Mirrors are brought up to date before anything else happens, or a quick subject could outrun a fault.
    fn announce(&self) {
        let mirrors: Vec<_> = self.mirrors.lock().iter().filter_map(Weak::upgrade).collect();
        for mirror in mirrors {
            mirror.reflect(self);
        }
        self.changed.notify_waiters();
    }
}

impl Condition {
    pub fn door(&self) -> Option<Door> {
        if let Self::Door(door) = self { Some(*door) } else { None }
    }
}
