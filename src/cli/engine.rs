//! `kubesquall apply` and `kubesquall bootstrap`: the engine on its own, against the user's cluster.

use std::{io, path::PathBuf, sync::Arc};

use kubesquall::{
    engine::{self, Options, Overview, Plan, View},
    host::System,
    input,
};

use super::{
    Exit, FAILED, PASSED, Stop,
    progress::{Progress, slowest},
    show,
    signals::{Interrupts, exit_code},
    tell,
};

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
#[command(after_help = "Examples:
  kubesquall bootstrap plan.yaml --input domain=example.com --inputs secrets.yaml
  kubesquall bootstrap plan.yaml --status
  kubesquall bootstrap plan.yaml --destroy")]
pub struct Bootstrap {
    /// The plan's file, or `platform` for the built-in plan
    plan: PathBuf,
    /// A value for one of the plan's inputs
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// A YAML file of inputs, which is read again while any is missing
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Say how far the last run got, and change nothing
    #[arg(long, conflicts_with_all = ["dry_run", "destroy"])]
    status: bool,
    /// Undo what the plan has made, last step first
    #[arg(long)]
    destroy: bool,
    /// Destroy without asking
    #[arg(long, short, requires = "destroy")]
    yes: bool,
    /// Leave out the steps that used the cluster, since it no longer exists
    #[arg(long, requires = "destroy")]
    cluster_is_gone: bool,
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
    /// The folder for the journal [default: one for this plan and cluster under ~/.local/state/kubesquall]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Changes to the engine's policy, as YAML, such as '{discovery: strict}'
    #[arg(long, value_name = "YAML")]
    policy: Option<String>,
    /// Accepted for scripts' sake; keys and passwords come from the OS whatever it says
    #[arg(long, value_name = "N", hide = true)]
    seed: Option<u64>,
}

impl Apply {
    pub fn execute(self) -> Exit {
        carry_out(&Plan::applying(&self.files, self.namespace, !self.no_wait)?, &self.common.options()?, false)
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
            .ok_or_else(|| Stop::bad_input("--input takes NAME=VALUE"))?;
        let plan = Plan::built_in(&self.plan).unwrap_or_else(|| Plan::load(&self.plan))?;
        let options = Options {
            inputs,
            inputs_file: self.inputs,
            cluster_is_gone: self.cluster_is_gone,
            ..self.common.options()?
        };
        let view = match (self.status, self.destroy, self.dry_run) {
            (true, ..) => View::Status,
            (_, true, _) => View::Destroy,
            (_, _, true) => View::DryRun,
            _ => return carry_out(&plan, &options, false),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        let overview = runtime.block_on(engine::look(Arc::new(System::new(drop)), &plan, &options, view));
        let overview =
            overview.map_err(|failure| Stop { code: FAILED, message: failure.to_string().trim_end().into() })?;
        if view == View::Destroy && overview.steps.is_empty() {
            show("nothing to destroy: no journal shows that this plan has made anything for this cluster\n")?;
        } else if view == View::Destroy && !self.dry_run {
            confirm(&overview, self.yes)?;
            return carry_out(&plan, &options, true);
        }
        show(overview)?;
        Ok(PASSED)
    }
}

impl Common {
    fn options(self) -> Result<Options, Stop> {
        let policy = self.policy.map(|text| input::parse(&text, "--policy")).transpose()?.unwrap_or_default();
        let Self { kubeconfig, context, state, .. } = self;
        Ok(Options { policy, kubeconfig, context, state, ..Options::default() })
    }
}

fn confirm(overview: &Overview, is_confirmed: bool) -> Result<(), Stop> {
    tell(overview);
    if is_confirmed {
        return Ok(());
    }
    tell("This cannot be taken back. Type `yes` to destroy it:");
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer).is_ok() && answer.trim().eq_ignore_ascii_case("yes") {
        return Ok(());
    }
    Err(Stop { code: FAILED, message: "nothing was destroyed; answer `yes`, or pass --yes".into() })
}

/// A signal ends the run where it is, as a kill would, but takes its children and their credentials with it.
fn carry_out(plan: &Plan, options: &Options, destroys: bool) -> Exit {
    let progress = Arc::new(Progress::new(plan.steps().count()));
    let shown = progress.clone();
    let host = Arc::new(System::new(move |event| shown.take(event)));
    let work = async {
        if destroys { engine::destroy(host, plan, options).await } else { engine::run(host, plan, options).await }
    };
    let runtime = tokio::runtime::Runtime::new()?;
    let ended = runtime.block_on(async {
        let mut interrupts = Interrupts::catch()?;
        tokio::select! {
            report = work => Ok(report),
            signal = interrupts.next() => {
                Err(Stop { code: exit_code(signal.as_raw()), message: "stopped; run it again to go on".into() })
            }
            () = progress.tick() => unreachable!("it never ends"),
        }
    });
    runtime.shutdown_background();
    progress.finish();
    let report = ended?;
    show(format_args!("{}{}\n", slowest(&report), report.to_string().trim_end()))?;
    Ok(if report.succeeded() { PASSED } else { FAILED })
}
