//! Searching for the faults that break a subject.
//!
//! ```
//! use k8s_openapi::api::core::v1::ConfigMap;
//! use kubesquall::{explore::Exploration, scenario::{Scenario, Subject}};
//!
//! async fn install(client: kube::Client) -> kube::Result<()> {
//!     let mut settings = ConfigMap::default();
//!     settings.metadata.name = Some("settings".into());
//!     kube::Api::default_namespaced(client).create(&Default::default(), &settings).await.map(drop)
//! }
//!
//! let scenario = Scenario::of("install", Subject::function(install));
//! let explored = Exploration { schedules: Some(20), ..Exploration::of(scenario) }.run().unwrap();
//! assert_eq!(explored.findings[0].violation.name, "rerunnable-already-exists");
//! ```

mod accepted;
mod finding;
mod merge;
mod points;
mod random;
mod search;
mod shrink;
mod sweep;
mod written;

use std::{num::NonZero, time::Duration};

pub use accepted::Accepted;
pub use finding::{Coverage, Explored, Finding};
pub use search::Progress;

use crate::{
    cloud::Cloud,
    cluster::real::Real,
    scenario::{Ending, Scenario, Shard, Trial},
};

/// A search that is yet to be made.
#[derive(Clone)]
pub struct Exploration {
    /// The subject and its surroundings. Its faults are in every schedule; what it expects is not looked at.
    pub trial: Trial,
    /// The clouds that schedules take turns on; if there are none, the trial's.
    pub clouds: Vec<Cloud>,
    /// How much real time it may take.
    pub budget: Duration,
    /// How many schedules to try at most, in all shards together.
    pub schedules: Option<usize>,
    /// Only this share of the schedules.
    pub shard: Option<Shard>,
    /// How many runs to make at once; by default, enough for every core.
    pub jobs: Option<NonZero<usize>>,
    /// Findings that are known, and are not to count.
    pub accepted: Vec<Accepted>,
}

/// Why there is no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nothing to compare with.
    #[error("the subject does not succeed on {cloud} even with no fault{}", quote(&.ending.output))]
    FailsAnyway {
        /// The cloud's name.
        cloud: String,
        /// How it ended, with no secret in it.
        ending: Ending,
    },
    /// The subject cannot be started.
    #[error("{0}")]
    BadInput(String),
    /// The harness cannot tell.
    #[error("{0}")]
    Inconclusive(String),
}

fn quote(output: &str) -> String {
    let lines: Vec<&str> = output.lines().collect();
    let last: String = lines[lines.len().saturating_sub(30)..].iter().map(|line| format!("\n  {line:.2000}")).collect();
    if last.is_empty() { last } else { format!(". It said:{last}") }
}

impl Exploration {
    /// A minute's search on the generic cloud.
    pub fn of(scenario: Scenario) -> Self {
        let budget = Duration::from_secs(60);
        let trial = Trial::of(scenario);
        Self { trial, clouds: Vec::new(), budget, schedules: None, shard: None, jobs: None, accepted: Vec::new() }
    }

    /// Searches on the simulator, on threads of its own.
    pub fn run(&self) -> Result<Explored, Error> {
        self.run_on(None, |_| ())
    }

    /// Searches on `real`, or else on the simulator, telling `progress` of each schedule.
    pub fn run_on(&self, real: Option<&Real>, progress: impl Fn(Progress<'_>) + Sync) -> Result<Explored, Error> {
        search::run(self, real, &progress)
    }
}
