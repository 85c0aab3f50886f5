//! `kubesquall serve`.

use std::{
    ffi::OsString,
    io,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
};

use kubesquall::{
    Cluster,
    cloud::Cloud,
    cluster::{Listener, real::Real},
    fault::{Fault, Injected},
    scenario::Scenario,
};
use rustix::process::{Pid, Signal, kill_process};

use super::{
    Exit, PASSED, Stop,
    real::ClusterFlags,
    run::parse_faults,
    show,
    signals::{Interrupts, exit_code},
    tell,
};

/// Start a cluster, and run a command against it or wait for Ctrl-C.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall serve -- kubectl get nodes
  kubesquall serve --fault 'container-exit: {code: 132}' -- helm install web ./chart --wait
  kubesquall serve scenarios/outage.yaml")]
pub struct Serve {
    /// A scenario whose objects, images and faults are staged; its subject is not run
    scenario: Option<PathBuf>,
    /// A cloud's name, or a profile's file [default: the scenario's first, or else generic]
    #[arg(long, value_name = "NAME")]
    cloud: Option<String>,
    /// A fault to inject, as YAML, such as 'latency: {delay: 50ms}'
    #[arg(long, value_name = "SPEC")]
    fault: Vec<String>,
    /// Decides uids and generated names
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many nodes to simulate [default: the cloud's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=10_000))]
    nodes: Option<u16>,
    /// Print the trace to stderr at the end
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// The command; without one, the kubeconfig's path is printed
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Serve {
    pub fn execute(self) -> Exit {
        let scenario = self.scenario.as_deref().map(Scenario::load_to_serve).transpose()?;
        let mut faults = scenario.as_ref().map(|scenario| scenario.faults.clone()).unwrap_or_default();
        faults.extend(parse_faults(&self.fault)?);
        let cloud = self.cloud(scenario.as_ref())?;
        if let Some(options) = self.cluster.options()? {
            if self.nodes.is_some() {
                return Err(Stop::bad_input("--nodes is for the simulator"));
            }
            let serve =
                |real: &Real| real.runtime().block_on(self.serve(Some(real), scenario.as_ref(), cloud, &faults));
            return self.cluster.serve(options, serve);
        }
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(16 << 20).build()?;
        runtime.block_on(self.serve(None, scenario.as_ref(), cloud, &faults))
    }

    fn cloud(&self, scenario: Option<&Scenario>) -> Result<Cloud, Stop> {
        let Some(word) = &self.cloud else {
            return Ok(scenario.and_then(|scenario| scenario.clouds.as_ref()?.first().cloned()).unwrap_or_default());
        };
        let clouds = Cloud::select(word, Path::new("")).map_err(Stop::bad_input)?;
        <[Cloud; 1]>::try_from(clouds)
            .map(|[cloud]| cloud)
            .map_err(|_| Stop::bad_input("serve starts one cluster, so it takes one cloud"))
    }

    async fn serve(&self, real: Option<&Real>, scenario: Option<&Scenario>, cloud: Cloud, faults: &[Fault]) -> Exit {
        let mut interrupts = Interrupts::catch()?;
        let mut builder = Cluster::builder().cloud(cloud).seed(self.seed);
        if let Some(nodes) = self.nodes {
            builder = builder.nodes(nodes.into());
        }
        if let Some(scenario) = scenario {
            builder = scenario.given.describe(builder);
        }
        let cluster = builder.start_on(real).await.map_err(Stop::cannot_tell)?;
        if !self.trace {
            cluster.trace().keep_only_gaps();
        }
        if let Some(scenario) = scenario {
            scenario.given.stage(&cluster).await.map_err(Stop::bad_input)?;
        }
        let listener = cluster.listen().await.map_err(Stop::cannot_tell)?;
        let injected = cluster.inject_all(faults).await.map_err(Stop::cannot_tell)?;
        for (fault, why) in injected.iter().filter_map(|fault| Some((fault.name(), fault.moot()?))) {
            tell(format_args!("kubesquall: {fault} has nothing to break: {why}"));
        }

        let code = if self.command.is_empty() {
            show(format_args!("{}\n", listener.kubeconfig().display()))?;
            tell(format_args!(
                "kubesquall: serving on https://{}; set KUBECONFIG to that file. Ctrl-C stops it.",
                listener.address()
            ));
            interrupts.next().await;
            PASSED
        } else {
            self.run_command(&cluster, &listener, &mut interrupts).await?
        };
        self.sum_up(&cluster, &injected);
        Ok(code)
    }

    async fn run_command(&self, cluster: &Cluster, listener: &Listener, interrupts: &mut Interrupts) -> Exit {
        let mut command = tokio::process::Command::from(listener.command(&self.command[0])?);
        let mut child = command.args(&self.command[1..]).kill_on_drop(true).spawn().map_err(|error| {
            let message = format!("cannot run {}: {error}", self.command[0].display());
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) {
                Stop::bad_input(message)
            } else {
                Stop::cannot_tell(message)
            }
        })?;
        loop {
            let signal = tokio::select! {
                status = child.wait() => {
                    let status = status?;
                    return Ok(status.code().map_or_else(|| exit_code(status.signal().unwrap_or_default()), |code| code as u8));
                }
                signal = interrupts.next() => signal,
                () = cluster.killed() => Signal::KILL,
            };
            if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id as i32)) {
                kill_process(pid, signal).map_err(io::Error::from)?;
            }
        }
    }

    fn sum_up(&self, cluster: &Cluster, faults: &[Injected]) {
        if self.trace {
            tell(format!("{:?}", cluster.trace()).trim_end());
        }
        for gap in cluster.trace().gaps() {
            tell(format_args!("kubesquall: not modelled: {gap}"));
        }
        for fault in faults.iter().filter(|fault| fault.moot().is_none()) {
            if let Some(error) = fault.error() {
                tell(format_args!("kubesquall: {error}"));
            } else if fault.strikes() == 0 {
                tell(format_args!(
                    "kubesquall: fault {} never fired; it was to act {}",
                    fault.name(),
                    fault.schedule()
                ));
            }
        }
    }
}
