//! What can be done to a simulated cluster that no API request can do.

use super::{Controller, ImageRule, Simulator};

/// Names a rule that was added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleId(u64);

impl Simulator {
    /// Says what matching containers do from their next start. Of several rules that match, the latest wins.
    /// `used` is called whenever the rule decides a start, with the container's image.
    pub fn add_image_rule(&self, rule: ImageRule, used: impl Fn(&str) + Send + 'static) -> RuleId {
        RuleId(self.with(|world| world.runtime.rules.add(rule, Box::new(used))))
    }

    /// Containers that run by the rule go on as they are; their next start is free of it.
    pub fn remove_image_rule(&self, rule: RuleId) {
        self.with(|world| world.runtime.rules.remove(rule.0));
    }

    /// Makes a node's kubelet report that its network plugin is not ready, or that it is.
    pub fn set_node_ready(&self, node: &str, ready: bool) {
        self.with_state(|state| state.controllers.set_node_ready(&mut state.world, node, ready));
    }

    /// Switches a controller off or on. Work that piles up meanwhile is done once it is on.
    pub fn set_controller(&self, controller: Controller, on: bool) {
        self.with_state(|state| state.controllers.switch(controller, on));
    }

    /// Forgets past changes, as a restarted API server has: a watch from before now gets 410.
    pub fn forget_history(&self) {
        self.with(|world| world.store.compact());
    }
}
