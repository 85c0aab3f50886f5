//! An in-process Kubernetes 1.34: API server, controllers, scheduler and kubelets.

mod admission;
mod api;
mod auth;
mod callout;
mod cel;
mod config;
mod controllers;
mod custom;
mod data;
mod field_error;
mod json;
mod kinds;
mod levers;
mod patch;
mod pattern;
mod quantity;
mod registry;
mod resource;
mod runtime;
mod schedule;
mod schema;
mod selector;
mod services;
mod status;
mod store;
mod world;
mod write;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

pub use config::{Config, Storage};
pub use controllers::Controller;
use controllers::Controllers;
use parking_lot::Mutex;
pub use runtime::{ImageRule, switch_protocols};
pub use services::{VaultPlace, git, tar};
use tokio::sync::Notify;
use world::World;

use crate::{
    clock::Clock,
    trace::Trace,
    wire::{Request, Response},
};

/// A running simulated cluster. It stops when the last clone is dropped.
#[derive(Clone)]
pub struct Simulator(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    clock: Clock,
    /// Tells the driver that there is new work, or that the cluster is gone.
    stirred: Arc<Notify>,
}

struct State {
    world: World,
    controllers: Controllers,
}

impl Simulator {
    /// Starts a cluster on the current tokio runtime.
    pub fn start(config: Config, clock: Clock, trace: Trace) -> Self {
        let mut world = World::new(config, clock.clone(), trace);
        world.seed();
        let controllers = Controllers::start(&mut world);
        let stirred = Arc::new(Notify::new());
        let state = Mutex::new(State { world, controllers });
        let shared = Arc::new(Shared { state, clock: clock.clone(), stirred: stirred.clone() });
        tokio::spawn(drive(Arc::downgrade(&shared), clock, stirred));
        Self(shared)
    }

    /// Answers a request as the API server would.
    pub async fn answer(&self, request: Request) -> Response {
        api::answer(self, request).await
    }

    fn with<T>(&self, act: impl FnOnce(&mut World) -> T) -> T {
        self.with_state(|state| act(&mut state.world))
    }

    /// Due work is done first, so what a client sees never depends on how threads were scheduled.
    fn with_state<T>(&self, act: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.0.state.lock();
        let driver_wakes_at = state.controllers.next_due();
        state.settle();
        let result = act(&mut state);
        if state.world.store.has_unseen()
            || state.controllers.has_errands()
            || state.controllers.next_due() != driver_wakes_at
        {
            self.0.stirred.notify_one();
        }
        result
    }
}

impl State {
    fn settle(&mut self) -> Option<Duration> {
        self.controllers.settle(&mut self.world);
        self.controllers.next_due()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.stirred.notify_one();
    }
}

/// Runs the controllers whenever something changes or a timer is due.
async fn drive(shared: Weak<Shared>, clock: Clock, stirred: Arc<Notify>) {
    let turn = |state: &mut State| (state.settle(), state.controllers.take_errands());
    while let Some((due, errands)) = shared.upgrade().map(|shared| turn(&mut shared.state.lock())) {
        for errand in errands {
            let (shared, clock) = (shared.clone(), clock.clone());
            tokio::spawn(async move {
                let wake = errand.run(&clock).await;
                if let Some(shared) = shared.upgrade() {
                    wake(&mut shared.state.lock().controllers);
                    shared.stirred.notify_one();
                }
            });
        }
        match due {
            Some(due) => tokio::select! {
                biased;
                () = stirred.notified() => {}
                () = clock.sleep_until(due) => {}
            },
            None => stirred.notified().await,
        }
    }
}

/// A built-in object that was sent as protobuf.
pub fn decode_protobuf(body: &[u8]) -> Option<serde_json::Value> {
    let envelope = schema::protobuf::Envelope::open(body).ok()?;
    let schema = schema::Link::of_kind(&envelope.api_version, &envelope.kind)?;
    Some(envelope.to_json(&schema).ok()?.to_value())
}
