//! Faults, and the layer that injects them between a subject and any cluster.
//!
//! A [`Fault`] is one of the catalogue's kinds and a [`Schedule`]. Build one with typed calls, or parse its YAML:
//!
//! ```
//! use kubesquall::fault::{Fault, Match, Throttled, Verb};
//!
//! let typed = Fault::from(Throttled::default()).times(2).matching(Match::verb(Verb::Create));
//! let parsed: Fault = "throttled: {times: 2, match: {verb: create}}".parse().unwrap();
//! assert_eq!(typed, parsed);
//! ```

mod action;
pub(crate) mod admin;
pub(crate) mod call;
mod catalogue;
pub(crate) mod credentials;
mod eks;
pub(crate) mod front;
mod kill;
mod layer;
mod live;
pub(crate) mod object;
pub(crate) mod rewrite;
mod schedule;
mod schema;
pub(crate) mod secrets;
mod spec;
pub(crate) mod stage;
pub(crate) mod staging;
pub(crate) mod target;

use std::time::Duration;

pub use catalogue::*;
pub(crate) use layer::Layer;
pub use layer::{Injected, Unfit};
pub use object::{ObjectName, ObjectState};
pub use schedule::{Match, Schedule, Trigger};

use crate::cause::Cause;
pub use crate::request::Verb;

/// Something that goes wrong, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// What goes wrong.
    pub kind: Kind,
    /// When, and to which requests. What it leaves out is taken from the kind's [`Entry::usual`].
    pub schedule: Schedule,
}

impl Fault {
    /// The fault's name, which is also the cause that the engine reports for it.
    pub fn name(&self) -> Cause {
        self.kind.entry().name
    }

    /// Starts it at `trigger`.
    pub fn starting(mut self, trigger: Trigger) -> Self {
        self.schedule.from = Some(trigger);
        self
    }

    /// Ends it at `trigger`.
    pub fn until(mut self, trigger: Trigger) -> Self {
        self.schedule.until = Some(trigger);
        self
    }

    /// Keeps it up until it is lifted.
    pub fn forever(self) -> Self {
        self.until(Trigger::Never)
    }

    /// Ends it that long after it starts.
    pub fn lasting(mut self, duration: Duration) -> Self {
        self.schedule.lasts = Some(duration.into());
        self
    }

    /// Ends it once it has struck that often.
    pub fn times(mut self, times: u32) -> Self {
        self.schedule.times = Some(times);
        self
    }

    /// Limits it to some requests.
    pub fn matching(mut self, requests: Match) -> Self {
        self.schedule.matching = requests;
        self
    }
}
