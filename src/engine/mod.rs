//! The bootstrap engine: it runs a [`Plan`] against a cluster, survives what passes and names what does not.

mod policy;
mod report;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use self::{
    policy::{Discovery, Policy},
    report::{Failure, Outcome, Report},
};
use crate::{cause::Cause, host::Host, input::InputError, trace::StepState};

/// What a run is given besides its plan.
#[derive(Clone, Default)]
pub struct Options {
    /// The defences.
    pub policy: Policy,
    /// Values for the plan's inputs. They win over the inputs file.
    pub inputs: BTreeMap<String, String>,
    /// A YAML file of `name: value` pairs, read again while inputs are missing.
    pub inputs_file: Option<PathBuf>,
    /// The kubeconfig, instead of `KUBECONFIG` or `~/.kube/config`.
    pub kubeconfig: Option<PathBuf>,
    /// The context, instead of the kubeconfig's current one.
    pub context: Option<String>,
}

/// Steps and what they need.
#[derive(Clone, Debug)]
pub struct Plan(());

impl Plan {
    /// Reads a plan.
    pub fn load(path: &Path) -> Result<Self, InputError> {
        crate::input::load::<serde_json::Value>(path).map(|_| Self(()))
    }

    /// A plan of one step, `apply`.
    pub fn applying(paths: &[PathBuf], _namespace: Option<String>, _wait: bool) -> Result<Self, InputError> {
        crate::manifest::load(paths).map(|_| Self(()))
    }
}

/// Runs a plan to its end.
pub async fn run(_host: Arc<dyn Host>, _plan: &Plan, _options: &Options) -> Report {
    let (step, summary) = ("apply".to_owned(), "the engine runs no steps yet".to_owned());
    let steps = vec![Outcome { name: step.clone(), state: StepState::Failed }];
    let failure = Failure {
        step,
        cause: Cause::Unknown,
        blocked: false,
        object: None,
        summary,
        evidence: Vec::new(),
        advice: String::new(),
    };
    Report { steps, failures: vec![failure], notes: Vec::new() }
}
