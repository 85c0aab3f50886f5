//! Scenarios: a subject, the faults that it meets, and what must come of it.

mod calls;
pub(crate) mod checks;
mod expect;
mod file;
mod given;
mod kills;
mod platform;
pub(crate) mod play;
mod rehearsal;
mod render;
mod result;
mod shard;
mod subject;
mod suite;
pub(crate) mod timeline;
mod trial;

use std::{path::PathBuf, time::Duration};

pub use checks::{Check, Checks, Violation};
pub(crate) use expect::DIFF_KEY;
pub use expect::Expect;
pub(crate) use file::ScenarioFile;
pub use given::Given;
pub use kills::{Aftermath, Destroyed, Kills};
pub use render::{Form, Package, Rendering};
pub use result::{Ending, Outcome, RunResult, Verdict};
pub use shard::Shard;
pub use subject::{Function, Plans, Subject};
pub use suite::{Selection, Suite, run_all};
pub use timeline::{Lane, Mark, Timeline, Tone};
pub use trial::{Setting, Trial};

use crate::{cloud::Cloud, engine::Policy, fault::Fault};

/// A scenario, with every file that it names read.
#[derive(Clone)]
pub struct Scenario {
    /// Its name in results: its path within the suite's folder, less the extension.
    pub name: String,
    /// Where it came from.
    pub origin: Origin,
    /// What it shows, in a sentence.
    pub about: String,
    /// Words to pick it by.
    pub tags: Vec<String>,
    /// The clouds that it is for; none if it does not say.
    pub clouds: Option<Vec<Cloud>>,
    /// What is there beforehand.
    pub given: Given,
    /// What is tested. Only a scenario for `serve` may have none.
    pub subject: Option<Subject>,
    /// The engine's policy.
    pub policy: Policy,
    /// What goes wrong.
    pub faults: Vec<Fault>,
    /// What must come of it.
    pub expect: Expect,
    /// What must come of it instead on some clouds, by name.
    pub expect_on: Vec<(String, Expect)>,
    /// The same run with a defence off.
    pub control: Option<Control>,
    /// How long the subject may take.
    pub timeout: Option<Duration>,
    /// The checks that it is held to, instead of the [usual](Check::usual).
    pub checks: Option<Checks>,
    /// The check that `explore` found to fail here. Then nothing but checks is judged, and a command is hurried.
    pub found: Option<Check>,
    /// What is added to each run's seed.
    pub seed: u64,
}

impl Scenario {
    /// A scenario with no faults, in which `subject` is to succeed.
    pub fn of(name: &str, subject: Subject) -> Self {
        Self {
            name: name.into(),
            origin: Origin::Code,
            about: String::new(),
            tags: Vec::new(),
            clouds: None,
            given: Given { objects: Vec::new(), images: Default::default(), outside: Default::default(), assume: true },
            subject: Some(subject),
            policy: Policy::default(),
            faults: Vec::new(),
            expect: Expect::default(),
            expect_on: Vec::new(),
            control: None,
            timeout: None,
            checks: None,
            found: None,
            seed: 0,
        }
    }
}

/// Where a scenario came from, which is how to run it again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// This file.
    File(PathBuf),
    /// The suite inside the binary.
    BuiltIn,
    /// [`Scenario::of`].
    Code,
}

/// A run that proves that a scenario bites.
#[derive(Clone)]
pub struct Control {
    /// The scenario's policy, with the defence off.
    pub policy: Policy,
    /// What must come of that.
    pub expect: Expect,
    /// The clouds that it runs on, by name; by default all where a fault has something to break.
    pub clouds: Option<Vec<String>>,
}
