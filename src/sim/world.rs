//! All the state of a simulated cluster.

use super::{
    callout::Dialogue,
    config::Config,
    json::{Str, format_str},
    registry::Registry,
    runtime::Runtime,
    store::Store,
};
use crate::{clock::Clock, trace::Trace};

pub struct World {
    pub config: Config,
    pub clock: Clock,
    pub trace: Trace,
    pub rng: fastrand::Rng,

    pub store: Store,
    pub registry: Registry,
    pub allocations: super::kinds::Allocations,

    pub runtime: Runtime,
    pub services: super::services::Services,
    /// The webhook calls of the request or the controller that is at work.
    pub dialogue: Option<Dialogue>,
}

impl World {
    pub fn new(config: Config, clock: Clock, trace: Trace) -> Self {
        Self {
            rng: fastrand::Rng::with_seed(config.seed),
            config,
            clock,
            trace,

            store: Store::default(),
            registry: Registry::default(),
            allocations: Default::default(),

            runtime: Runtime::default(),
            services: Default::default(),
            dialogue: None,
        }
    }

    /// A random version 4 UUID.
    pub fn new_uid(&mut self) -> Str {
        let (high, low) = (self.rng.u64(..), self.rng.u64(..));
        let (variant, node) = (0x8000 | (low >> 50), low & 0xffff_ffff_ffff);
        format_str!("{:08x}-{:04x}-4{:03x}-{variant:04x}-{node:012x}", high >> 32, (high >> 16) & 0xffff, high & 0xfff)
    }

    /// Random characters of the kind that `generateName` appends.
    pub fn new_suffix(&mut self, length: usize) -> Str {
        const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
        (0..length).map(|_| char::from(ALPHABET[self.rng.usize(..ALPHABET.len())])).collect()
    }
}
