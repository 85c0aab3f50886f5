//! `kubesquall apply` and `kubesquall bootstrap`: the engine on its own, against the user's cluster.

use std::{path::PathBuf, sync::Arc, time::Instant};

use kubesquall::{
    engine::{self, Options, Plan},
    host::System,
    input,
    trace::{Entry, Event},
};

use super::{Exit, FAILED, PASSED, show, tell};

/// Apply manifests to your cluster in the right order, and wait until they are ready.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall apply -f manifests/
  helm template web ./chart | kubesquall apply -f - -n web")]
pub struct Apply {
    /// A manifest file, a folder of them, or - for standard input
    #[arg(long = "filename", short, value_name = "PATH", required = true)]
    files: Vec<PathBuf>,
    /// The namespace of objects that name none [default: the context's]
    #[arg(long, short)]
    namespace: Option<String>,
    /// Keep the order, but do not wait for readiness
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    common: Common,
}

/// Run a plan against your cluster.
#[derive(clap::Args)]
#[command(after_help = "Example:
  kubesquall bootstrap plan.yaml --input domain=example.com --inputs secrets.yaml")]
pub struct Bootstrap {
    /// The plan's file
    plan: PathBuf,
    /// A value for one of the plan's inputs
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// A YAML file of inputs, which is read again while any is missing
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// The kubeconfig [default: $KUBECONFIG, or else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Changes to the engine's policy, as YAML, such as '{discovery: strict}'
    #[arg(long, value_name = "YAML")]
    policy: Option<String>,
    /// Accepted for scripts' sake; keys and passwords come from the OS whatever it says
    #[arg(long, value_name = "N", hide = true)]
    seed: Option<u64>,
}

impl Apply {
    pub fn execute(self) -> Exit {
        self.common.run(&Plan::applying(&self.files, self.namespace, !self.no_wait)?, Options::default())
    }
}

impl Bootstrap {
    pub fn execute(self) -> Exit {
        // The text may be a secret, so it is not quoted back.
        let split = |pair: &String| pair.split_once('=').map(|(name, value)| (name.into(), value.into()));
        let inputs = self
            .input
            .iter()
            .map(split)
            .collect::<Option<_>>()
            .ok_or_else(|| super::Stop::bad_input("--input takes NAME=VALUE"))?;
        let plan = Plan::built_in(&self.plan).unwrap_or_else(|| Plan::load(&self.plan))?;
        self.common.run(&plan, Options { inputs, inputs_file: self.inputs, ..Options::default() })
    }
}

impl Common {
    fn run(self, plan: &Plan, options: Options) -> Exit {
        let policy = self.policy.map(|text| input::parse(&text, "--policy")).transpose()?.unwrap_or_default();
        let options = Options { policy, kubeconfig: self.kubeconfig, context: self.context, ..options };
        let began = Instant::now();
        let host = System::new(move |event| {
            if !matches!(event, Event::Effect { .. }) {
                tell(Entry { at: began.elapsed(), event });
            }
        });
        let report = tokio::runtime::Runtime::new()?.block_on(engine::run(Arc::new(host), plan, &options));
        show(format_args!("{}\n", report.to_string().trim_end()))?;
        Ok(if report.succeeded() { PASSED } else { FAILED })
    }
}
