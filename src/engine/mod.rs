//! The bootstrap engine: it runs a [`Plan`] against a cluster, survives what passes and names what does not.
//!
//! ```no_run
//! # async fn install() -> Result<(), kubesquall::input::InputError> {
//! use kubesquall::{engine, host::System};
//!
//! let plan = engine::Plan::load("plan.yaml".as_ref())?;
//! let host = std::sync::Arc::new(System::new(|event| eprintln!("{event}")));
//! println!("{}", engine::run(host, &plan, &engine::Options::default()).await);
//! # Ok(())
//! # }
//! ```

mod api;
mod connection;
mod destroy;
mod flight;
mod folder;
mod inputs;
mod install;
mod journal;
pub(crate) mod json;
mod loader;
mod object;
mod outside;
mod overview;
mod plan;
mod policy;
mod preflight;
mod problem;
mod redact;
mod references;
mod report;
mod retry;
mod runner;
mod step;
mod steps;
mod values;
mod wait;

use std::{collections::BTreeMap, path::PathBuf};

pub(crate) use self::plan::PlanFile;
pub use self::{
    destroy::destroy,
    overview::{Overview, Standing, View, look},
    plan::Plan,
    policy::{Discovery, Policy},
    report::{Failure, Outcome, Report},
    runner::run,
};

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
    /// The folder for the journal and `${plan.state}`, instead of one under `~/.local/state/kubesquall`.
    pub state: Option<PathBuf>,
    /// For [`destroy`]: the steps that used the cluster are forgotten, and only the others are undone.
    pub cluster_is_gone: bool,
}
