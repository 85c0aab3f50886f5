//! The flags for real clusters, a real cluster's life around a command, and `kubesquall clean`.

use std::{
    collections::BTreeMap,
    num::NonZero,
    panic::resume_unwind,
    sync::{Arc, OnceLock},
    thread,
    time::Instant,
};

use clap::builder::PossibleValuesParser;
use kubesquall::{
    cluster::{
        Scratch,
        real::{Kind, Options, Real},
    },
    scenario::{RunResult, Trial, Verdict},
};
use parking_lot::Mutex;
use strum::VariantNames;
use tokio_util::sync::CancellationToken;

use super::{
    Exit, PASSED, Stop,
    signals::{Interrupts, exit_code},
    tell,
};

const SIMULATOR: &str = "sim";

#[derive(clap::Args)]
pub struct ClusterFlags {
    /// The kind of cluster
    #[arg(long, value_name = "KIND", default_value = SIMULATOR, help_heading = "Real clusters",
        value_parser = PossibleValuesParser::new([&[SIMULATOR], Kind::VARIANTS].concat()))]
    cluster: String,
    /// With `existing`: the context of your kubeconfig
    #[arg(long, value_name = "NAME", help_heading = "Real clusters")]
    context: Option<String>,
    /// With `kind`, `k3d` or `k3s`: the node's image
    #[arg(long, value_name = "IMAGE", help_heading = "Real clusters")]
    node_image: Option<String>,
    /// The BusyBox that acts out described images [default: one that the nodes have, or else busybox:1.37]
    #[arg(long, value_name = "IMAGE", help_heading = "Real clusters")]
    stand_in_image: Option<String>,
    /// Stop at the first failure, and leave the cluster as it is
    #[arg(long, help_heading = "Real clusters")]
    keep: bool,
}

impl ClusterFlags {
    /// None for the simulator.
    pub fn options(&self) -> Result<Option<Options>, Stop> {
        let kind = self.cluster.parse::<Kind>().ok();
        let mistake = if (kind == Some(Kind::Existing)) != self.context.is_some() {
            "--cluster existing and --context NAME go together, so that no cluster is used by accident"
        } else if self.node_image.is_some() && !matches!(kind, Some(Kind::Kind | Kind::K3d | Kind::K3s)) {
            "--node-image goes with --cluster kind, k3d or k3s"
        } else if kind.is_none() && (self.keep || self.stand_in_image.is_some()) {
            "--keep and --stand-in-image need a real cluster, such as --cluster kind"
        } else {
            return Ok(kind.map(|kind| Options {
                kind,
                context: self.context.clone(),
                node_image: self.node_image.clone(),
                stand_in_image: self.stand_in_image.clone(),
            }));
        };
        Err(Stop::bad_input(mistake))
    }

    /// Makes the runs on `jobs` clusters, one at a time on each, telling `finished` of each run.
    pub fn run(
        &self,
        options: &Options,
        trials: &[Trial],
        jobs: Option<NonZero<usize>>,
        finished: impl Fn(&RunResult) + Sync,
    ) -> Result<Vec<RunResult>, Stop> {
        let is_shared = options.kind == Kind::Existing || trials.iter().any(Trial::needs_the_machine);
        let clusters = jobs.filter(|_| !is_shared).map_or(1, NonZero::get).min(trials.len());
        let interruption = Interruption::watch()?;
        let (waiting, results) = (Mutex::new(trials.iter().enumerate()), Mutex::new(BTreeMap::new()));
        let on_one_cluster = || {
            let (real, mut failed) = (interruption.start(options.clone())?, false);
            for (position, trial) in std::iter::from_fn(|| waiting.lock().next()) {
                let began = Instant::now();
                let result = trial.run_on(Some(&real));
                interruption.check()?;
                finished(&result);
                failed |= result.verdict > Verdict::Passed;
                let (mut results, seconds) = (results.lock(), began.elapsed().as_secs());
                let (number, count, name) = (results.len() + 1, trials.len(), &result.scenario);
                // The table may be an hour away.
                let why = result.problems.first().and_then(|problem| problem.lines().next());
                let why = why.map(|why| format!(": {}", why.replace(char::is_control, " "))).unwrap_or_default();
                tell(format_args!("[{number}/{count}] {name} {} in {seconds}s{why}", result.verdict));
                results.insert(position, result);
                if self.keep && failed {
                    waiting.lock().by_ref().for_each(drop);
                }
            }
            self.finish(&real, failed)
        };
        let ended: Vec<Result<(), Stop>> = thread::scope(|scope| {
            // The simulator, on which each run is rehearsed, needs a deep stack.
            let spawn = |_| thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, on_one_cluster);
            let threads: Vec<_> = (0..clusters).map(spawn).collect();
            threads.into_iter().map(|thread| thread?.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        });
        ended.into_iter().collect::<Result<(), Stop>>()?;
        Ok(results.into_inner().into_values().collect())
    }

    /// Keeps a cluster up for `serve`, which handles interrupts itself once it has begun.
    pub fn serve(&self, options: Options, serve: impl FnOnce(&Real) -> Exit) -> Exit {
        let real = Interruption::watch()?.start(options)?;
        let exit = serve(&real);
        self.finish(&real, !matches!(exit, Ok(PASSED)))?;
        exit
    }

    pub fn finish(&self, real: &Real, failed: bool) -> Result<(), Stop> {
        if !(self.keep && failed) {
            return real.finish().map_err(|error| Stop::cannot_tell(format!("cannot clean the cluster: {error}")));
        }
        match real.keep().map_err(Stop::cannot_tell)? {
            Some(kubeconfig) => tell(format_args!(
                "kubesquall: kept the cluster; `kubesquall clean` removes it. To look at it:\nexport KUBECONFIG={}",
                kubeconfig.display()
            )),
            None => {
                tell("kubesquall: kept the run's objects; after `kubesquall clean`, the next run there removes them")
            }
        }
        Ok(())
    }
}

/// Turns the first signal into an orderly end.
pub struct Interruption {
    pub token: CancellationToken,
    code: Arc<OnceLock<u8>>,
}

impl Interruption {
    pub fn watch() -> Result<Self, Stop> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut interrupts = runtime.block_on(async { Interrupts::catch() })?;
        let this = Self { token: CancellationToken::new(), code: Arc::default() };
        let (token, code) = (this.token.clone(), this.code.clone());
        std::thread::spawn(move || {
            code.get_or_init(|| exit_code(runtime.block_on(interrupts.next()).as_raw()));
            token.cancel();
        });
        Ok(this)
    }

    pub fn start(&self, options: Options) -> Result<Real, Stop> {
        if options.kind != Kind::Existing {
            tell(format_args!("kubesquall: starting a {} cluster", options.kind));
        }
        let started = Real::start(options, self.token.clone());
        self.check()?;
        started.map_err(Stop::cannot_tell)
    }

    pub fn check(&self) -> Result<(), Stop> {
        self.code.get().map_or(Ok(()), |&code| Err(Stop { code, message: "interrupted".into() }))
    }
}

/// Remove the clusters that --keep left, and those of killed runs.
#[derive(clap::Args)]
#[command(after_help = "Example:
  kubesquall run --cluster kind --keep
  kubesquall clean")]
pub struct Clean {}

impl Clean {
    pub fn execute(self) -> Exit {
        for folder in Scratch::remove_kept() {
            tell(format_args!(
                "kubesquall: {} stays for now: it lists what only the next run on that cluster can remove",
                folder.display()
            ));
        }
        Ok(PASSED)
    }
}
