//! Running a subject once: on a fresh cluster, among faults.

use std::{future::pending, time::Duration};

use tokio_util::sync::CancellationToken;

use super::{Ending, Outcome, Scenario, Subject, subject::Actor};
use crate::{
    cloud::Cloud,
    cluster::{
        self, Cluster,
        real::{self, Real},
    },
    command::{self, Confinement, Haste, Timing},
    engine::{self, Options, Plan, Policy, Report},
    fault::{Fault, Injected, Unfit, admin, secrets::Secrets},
    trace::Event,
};

/// How long a subject may take where the scenario does not say: on the paused clock, and on the wall clock.
/// The engine has deadlines of its own, so it gets the former on both.
const TIMEOUTS: (Duration, Duration) = (Duration::from_secs(4 * 3600), Duration::from_secs(900));

/// How far one wait of a command's may be hurried: with no fault, and with some. The latter passes a Deployment's
/// progress deadline, at which Helm and `kubectl rollout status` give up by themselves.
const HURRY: (Duration, Duration) = (Duration::from_secs(60), Duration::from_secs(660));

/// How much longer than usual a command may rest before its wait is ended: among faults, and in a rerun, where that
/// counts against it. A real cluster takes its time, and gets this many times as much.
const SPARE: (Duration, Duration, u32) = (Duration::from_millis(1500), Duration::from_secs(5), 12);

/// Why a subject could not be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error("{0}")]
    Given(String),
    #[error("{0}")]
    Render(String),
    #[error(transparent)]
    Command(#[from] command::Error),
    #[error("cannot read what the subject left: {0}")]
    Read(#[from] admin::Error),
    #[error(transparent)]
    Real(#[from] real::Error),
    #[error("cannot start a runtime: {0}")]
    Runtime(#[from] std::io::Error),
    #[error("it was stopped before its end")]
    Stopped,
}

/// A run that has ended, with its cluster still up and its faults still in force.
pub struct Played {
    actor: Actor,
    pub cluster: Cluster,
    pub faults: Vec<Injected>,
    /// For each fault, whether it was in force when the subject ended.
    pub lasted: Vec<bool>,
    pub ending: Ending,
    /// When the subject started, on the cluster's clock.
    pub began: Duration,
    pub took: Duration,
    pub timing: Timing,
    /// How long the trace was when the subject ended.
    pub entries: usize,
}

impl Played {
    /// Has the engine undo its plan; none for any other subject.
    pub async fn destroy(&self) -> Option<Report> {
        let Actor::Engine { plans, policy, workstation } = &self.actor else { return None };
        let options = Options { policy: (**policy).clone(), inputs: plans.inputs.clone(), ..Options::default() };
        Some(engine::destroy(workstation.clone(), &plans.plan, &options).await)
    }

    /// The engine's plan, unless others ran beside it.
    pub fn only_plan(&self) -> Option<&Plan> {
        let Actor::Engine { plans, .. } = &self.actor else { return None };
        plans.beside.is_empty().then_some(&plans.plan)
    }

    /// A remark for each fault that had something to break, and never did.
    pub fn idle_faults(&self) -> impl Iterator<Item = String> {
        let idle = self.faults.iter().filter(|fault| fault.strikes() == 0 && fault.moot().is_none());
        idle.map(|fault| format!("fault {} never fired; it was to act {}", fault.name(), fault.schedule()))
    }

    /// Why the run may not be true to life.
    pub fn doubts(&self) -> Vec<String> {
        let gaps = self.cluster.trace().gaps().into_iter().map(|gap| format!("not modelled: {gap}"));
        self.faults.iter().filter_map(Injected::error).chain(gaps).collect()
    }
}

/// What one run is made of.
#[derive(Clone, Copy)]
pub struct Play<'a> {
    pub scenario: &'a Scenario,
    pub subject: &'a Subject,
    pub policy: &'a Policy,
    pub faults: &'a [Fault],
    pub cloud: &'a Cloud,
    pub seed: u64,
    pub real: Option<&'a Real>,
    pub confinement: Confinement,
    /// Whether the cluster's clock is moved on while a command waits by other means than `sleep`.
    pub hurried: bool,
    /// How a fault-free run spends its time. A hurried run that stalls for far longer is ended.
    pub usual: Option<Timing>,
    pub stop: &'a CancellationToken,
}

impl Play<'_> {
    pub fn is_paused(&self) -> bool {
        self.real.is_none() && !matches!(self.subject, Subject::Command(_))
    }

    /// A simulated run has a runtime to itself, so that nothing of one is left to disturb the next.
    pub fn on_own_runtime<T>(&self, run: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let run = self.stop.run_until_cancelled(run);
        let ended = match self.real {
            Some(real) => real.run(run)?,
            None => runtime(self.is_paused())?.block_on(run),
        };
        ended.ok_or(Error::Stopped)?
    }

    /// A new cluster with what is given.
    pub async fn stage(&self) -> Result<Cluster, Error> {
        let given = &self.scenario.given;
        let builder = Cluster::builder().cloud(self.cloud.clone()).seed(self.seed);
        let cluster = given.describe(builder).start_on(self.real).await?;
        given.stage(&cluster).await.map_err(Error::Given)?;
        Ok(cluster)
    }

    pub async fn run(&self) -> Result<Played, Error> {
        let cluster = self.stage().await?;
        let mut actor = Actor::new(self, &cluster)?;
        let faults = cluster.inject_all(self.faults).await?;

        let began = cluster.clock().elapsed();
        let (ending, timing) = tokio::select! {
            biased;
            () = actor.bystander(&cluster) => unreachable!("it never ends"),
            ended = self.run_past_kills(&mut actor, &cluster) => ended?,
        };
        let (took, entries) = (cluster.clock().elapsed() - began, cluster.trace().since(0).len());
        let lasted = faults.iter().map(Injected::is_in_force).collect();
        Ok(Played { actor, cluster, faults, lasted, ending, began, took, timing, entries })
    }

    /// Runs the subject again, beside whatever it left.
    pub async fn rerun(&self, played: &mut Played) -> Result<Ending, Error> {
        let haste = Play { usual: self.usual.or(Some(played.timing)), ..*self }.haste(SPARE.1);
        let (ending, timing) = played.actor.act(&played.cluster, haste, self.time_up(&played.cluster)).await?;
        let was_stopped = timing.was_cut && ending.outcome == Outcome::Fails;
        Ok(if was_stopped { Ending { outcome: Outcome::Hangs, ..ending } } else { ending })
    }

    /// The values that must not be shown: those of given Secrets, and those that have gone to or from `cluster`.
    pub fn secrets(&self, cluster: &Cluster) -> Secrets {
        let mut secrets = cluster.secrets();
        let given = self.scenario.given.objects.iter().filter(|object| object["kind"] == "Secret");
        given.for_each(|secret| secrets.note(secret));
        secrets
    }

    /// A killed subject is started again, as its user would.
    async fn run_past_kills(&self, actor: &mut Actor, cluster: &Cluster) -> Result<(Ending, Timing), Error> {
        let mut spare = SPARE.0;
        loop {
            let mut was_killed = false;
            let stop = async {
                tokio::select! {
                    biased;
                    () = cluster.killed() => was_killed = true,
                    () = self.time_up(cluster) => {}
                }
            };
            let ended = actor.act(cluster, self.haste(spare), stop).await?;
            if !was_killed {
                return Ok(ended);
            }
            cluster.trace().record(Event::Note { detail: "the subject was killed, and was started again".into() });
            cluster.hasten(cluster.clock().sleep(Duration::from_secs(1))).await;
            spare = SPARE.1;
        }
    }

    async fn time_up(&self, cluster: &Cluster) {
        match self.scenario.timeout {
            Some(timeout) if self.is_paused() || !self.hurried => cluster.clock().sleep(timeout).await,
            None if self.is_paused() || self.subject.is_engine() => cluster.clock().sleep(TIMEOUTS.0).await,
            timeout => {
                let slept = async {
                    match self.hurried {
                        true => pending().await,
                        false => cluster.clock().sleep(TIMEOUTS.1).await,
                    }
                };
                // Either way, the time is up.
                let _ = tokio::time::timeout(timeout.unwrap_or(TIMEOUTS.1), slept).await;
            }
        }
    }

    fn haste(&self, spare: Duration) -> Haste {
        // A subject that polls must get to see the container Ready first.
        let hurry = match self.faults {
            _ if !self.hurried => return Haste::default(),
            [] => HURRY.0,
            faults if faults.iter().any(|fault| fault.kind.exits_after().is_some()) => Duration::ZERO,
            _ => HURRY.1,
        };
        let spare = if self.real.is_some() { spare * SPARE.2 } else { spare };
        self.usual.map_or(Haste { hurry, limit: None }, |usual| Haste::beyond(usual, spare, hurry))
    }
}

pub(super) fn runtime(paused: bool) -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().start_paused(paused).build()
}
