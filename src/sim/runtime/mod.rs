//! What runs on the nodes, as far as the API server can see it: images, logs, and who answers behind a Service.

mod container;
mod exec;
mod images;
mod log;
mod network;
mod target;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

pub use container::{Container, Exit, Role, Run, Sandbox, Wait};
pub use exec::{exec, switch_protocols};
pub use images::{CLUSTER_DNS_IMAGE, ImageRule, Rules};
pub use log::log;
pub use network::{Machine, Unreachable};

use super::{json::Str, kinds, resource::Key, store::Change, world::World};
use crate::trace::Event;

/// The state of the nodes that is not in any object.
#[derive(Default)]
pub struct Runtime {
    /// While a new cluster is being set up, nothing takes time and nothing is reported.
    pub booting: bool,
    /// The nodes that have a kubelet.
    pub machines: BTreeMap<Str, Machine>,
    pub sandboxes: BTreeMap<Key, Sandbox>,
    pub rules: Rules,
    /// The service accounts, by namespace and name, under which a sound container has started.
    pub started_accounts: BTreeSet<(Str, Str)>,
    /// The objects that are there because of a guess.
    pub guessed: BTreeSet<Key>,
    recorded: BTreeSet<String>,
}

impl World {
    /// How long one of the cluster's own delays takes here. Hurrying keeps delays in their order: the 0.9 s in which
    /// a pod starts become 36 ms, and five minutes of back-off become 3 s.
    pub fn own_delay(&self, delay: Duration) -> Duration {
        let first_second = delay.min(Duration::from_secs(1));
        match (self.runtime.booting, self.config.hurried) {
            (true, _) => Duration::ZERO,
            (false, true) => first_second / 25 + (delay - first_second) / 100,
            (false, false) => delay,
        }
    }

    /// Records a guess or a gap, unless it has been already.
    pub fn record_once(&mut self, event: Event) {
        if self.runtime.recorded.insert(event.to_string()) {
            self.trace.record(event);
        }
    }

    /// Traces a pod's new state, or clears away what a removed pod leaves on its node.
    pub fn note_pod(&mut self, change: &Change) {
        let Change { key, before, object: pod, .. } = change;
        if change.removed {
            if let Some(mut sandbox) = self.runtime.sandboxes.remove(key) {
                self.runtime.release_address(&mut sandbox);
            }
            return;
        }
        let state = kinds::pod::summary(pod).status;
        if !self.runtime.booting && before.as_ref().is_none_or(|before| kinds::pod::summary(before).status != state) {
            self.trace.record(Event::Pod { pod: format!("{}/{}", key.namespace, key.name), state: state.into() });
        }
    }
}
