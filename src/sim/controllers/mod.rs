//! The controller manager, the scheduler and the kubelets. Each wakes on a change or a timer; nothing polls.

use std::time::Duration;

use super::world::World;

/// A controller, which can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum Controller {
    /// Marks CustomResourceDefinitions established.
    Crd,
    /// Gives each namespace its `default` ServiceAccount.
    ServiceAccount,
}

pub struct Controllers {}

impl Controllers {
    /// Adds the nodes and what else a new cluster runs, already settled.
    pub fn start(_world: &mut World) -> Self {
        Self {}
    }

    /// Does all the work that is due.
    pub fn settle(&mut self, world: &mut World) {
        world.store.take_unseen();
    }

    /// When more work falls due, as a time since the run began.
    pub fn next_due(&self) -> Option<Duration> {
        None
    }
}
