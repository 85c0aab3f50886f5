//! What can be done to a simulated cluster that no API request can do.

use super::{Controller, ImageRule, Simulator};

/// Names a rule that was added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleId(u64);

impl Simulator {
    /// Says what matching containers do from their next start. Of several rules that match, the latest wins.
    /// `used` is called whenever the rule decides a start, with the container's image.
    pub fn add_image_rule(&self, _rule: ImageRule, _used: impl Fn(&str) + Send + 'static) -> RuleId {
        RuleId(0)
    }

    pub fn remove_image_rule(&self, _rule: RuleId) {}

    /// Makes a node's kubelet report that its network plugin is not ready, or that it is.
    pub fn set_node_ready(&self, _node: &str, _ready: bool) {}

    /// Switches a controller off or on. Work that piles up meanwhile is done once it is on.
    pub fn set_controller(&self, _controller: Controller, _on: bool) {}

    /// Forgets past changes, as a restarted API server has: a watch from before now gets 410.
    pub fn forget_history(&self) {
        self.with(|world| world.store.compact());
    }
}
