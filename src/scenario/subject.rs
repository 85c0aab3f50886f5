//! What a scenario tests, and running it beside a cluster.

use std::{future::pending, panic::AssertUnwindSafe, path::Path, sync::Arc};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, join_all},
};

use super::{
    Ending, Outcome,
    file::{Inputs, Later},
    play::{Error, Play},
    render::{Rendering, Unrendered},
};
use crate::{
    cause,
    cluster::{Cluster, Workstation},
    command::{Command, Haste, Session, Timing},
    engine::{self, Options, Plan, Policy, Report},
    host::Host,
    wire::BoxError,
};

const INPUTS_FILE: &str = "/home/user/inputs.yaml";

/// What a scenario tests.
#[derive(Clone)]
pub enum Subject {
    /// The engine, on the paused clock.
    Engine(Plans),
    /// The engine with what charts and kustomizations render, on the paused clock.
    Rendered(Rendering),
    /// A program, on the wall clock.
    Command(Command),
    /// An async function, on the paused clock. See [`Subject::function`].
    Function(Function),
}

/// What the engine is to run.
#[derive(Clone)]
pub struct Plans {
    /// Its plan.
    pub plan: Plan,
    /// The inputs that it has from the start.
    pub inputs: Inputs,
    /// Inputs that a person adds to its inputs file later.
    pub later: Option<Later>,
    /// Plans that other engines run at the same time, on the same machine.
    pub beside: Vec<Plan>,
}

/// An async function that is given a client.
#[derive(Clone)]
pub struct Function(Arc<dyn Fn(kube::Client) -> Installing + Send + Sync>);

type Installing = LocalBoxFuture<'static, Result<(), BoxError>>;

impl Subject {
    /// Whether it is the engine that does the work.
    pub fn is_engine(&self) -> bool {
        matches!(self, Self::Engine(_) | Self::Rendered(_))
    }

    /// A function that is called once for each run. An error or a panic is its failure, and a kill drops its future.
    pub fn function<F, E>(install: impl Fn(kube::Client) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), E>> + 'static,
        E: Into<BoxError> + 'static,
    {
        Self::Function(Function(Arc::new(move |client| {
            install(client).map(|end| end.map_err(Into::into)).boxed_local()
        })))
    }
}

impl From<Plan> for Subject {
    fn from(plan: Plan) -> Self {
        Self::Engine(Plans { plan, inputs: Inputs::new(), later: None, beside: Vec::new() })
    }
}

/// A subject beside one cluster, with whatever it keeps from one run to the next.
pub enum Actor {
    Engine {
        plans: Box<Plans>,
        policy: Box<Policy>,
        workstation: Arc<Workstation>,
    },
    /// A chart or a kustomization that does not render, with why.
    Broken(String),
    Command(Box<Session>),
    Function(Function),
}

impl Actor {
    pub fn new(play: &Play<'_>, cluster: &Cluster) -> Result<Self, Error> {
        Ok(match play.subject {
            Subject::Engine(plans) => {
                let workstation = Arc::new(Workstation::new(cluster, play.seed)?);
                let mut plans = Box::new(plans.clone());
                if plans.plan.takes("cloud", &play.cloud.name) {
                    plans.inputs.entry("cloud".into()).or_insert_with(|| play.cloud.name.clone());
                }
                let all = [&plans.plan].into_iter().chain(&plans.beside);
                all.flat_map(|plan| plan.paths(&plans.inputs)).for_each(|path| workstation.show(path));
                Self::Engine { plans, policy: Box::new(play.policy.clone()), workstation }
            }
            Subject::Rendered(rendering) => match rendering.plan(&play.cloud.name) {
                Ok(plan) => Self::new(&Play { subject: &plan.into(), ..*play }, cluster)?,
                Err(Unrendered::Broken(error)) => Self::Broken(error.to_string()),
                Err(Unrendered::NoTool(error)) => return Err(Error::Render(error.to_string())),
            },
            Subject::Command(command) => Self::Command(Box::new(Session::open(command, play.confinement, cluster)?)),
            Subject::Function(function) => Self::Function(function.clone()),
        })
    }

    /// Plays the person who fills in the inputs file.
    pub fn bystander(&self, cluster: &Cluster) -> impl Future<Output = ()> + use<> {
        let typing = match self {
            Self::Engine { plans, workstation, .. } => plans.later.clone().zip(Some(workstation.clone())),
            _ => None,
        };
        let clock = cluster.clock().clone();
        async move {
            if let Some((later, workstation)) = typing {
                workstation.save(Path::new(INPUTS_FILE), b"{}".into());
                clock.sleep(later.after.0).await;
                workstation.save(Path::new(INPUTS_FILE), serde_json::json!(later.inputs).to_string().into());
            }
            pending().await
        }
    }

    /// Runs it once. If `stop` comes first, it is ended with no chance to clean up, and counts as hanging.
    pub async fn act(
        &mut self,
        cluster: &Cluster,
        haste: Haste,
        stop: impl Future<Output = ()>,
    ) -> Result<(Ending, Timing), Error> {
        let in_process = match self {
            Self::Command(session) => {
                let ran = session.run(haste, stop).await?;
                let outcome =
                    ran.code.map_or(Outcome::Hangs, |code| if code == 0 { Outcome::Succeeds } else { Outcome::Fails });
                return Ok((Ending { exit_code: ran.code, ..in_own_words(outcome, ran.output) }, ran.timing));
            }
            Self::Broken(why) => return Ok((Ending::new(Outcome::Fails, Vec::new(), why.clone()), Timing::default())),
            Self::Engine { plans, policy, workstation } => {
                run_engines(plans, policy, workstation.clone()).boxed_local()
            }
            Self::Function(function) => call(function, cluster.client()).boxed_local(),
        };
        let ending = tokio::select! {
            biased;
            () = stop => in_own_words(Outcome::Hangs, String::new()),
            ending = in_process => ending,
        };
        if let Self::Engine { workstation, .. } = self {
            workstation.end_tasks();
        }
        Ok((ending, Timing::default()))
    }
}

/// The ending of a subject that does not name causes itself, so that they are read from its last lines.
fn in_own_words(outcome: Outcome, output: String) -> Ending {
    let lines = output.lines().rev().take(200).filter(|_| outcome != Outcome::Succeeds);
    let mut causes: Vec<_> = lines.filter_map(|line| Some(cause::recognise(line)?.0)).collect();
    causes.sort();
    causes.dedup();
    Ending::new(outcome, causes, output)
}

async fn call(function: &Function, client: kube::Client) -> Ending {
    let words = match AssertUnwindSafe(async { function.0(client).await }).catch_unwind().await {
        Ok(Ok(())) => return in_own_words(Outcome::Succeeds, String::new()),
        Ok(Err(error)) => {
            let chain = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| error.source());
            chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
        }
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("it panicked: {}", message.unwrap_or_default())
        }
    };
    in_own_words(Outcome::Fails, words)
}

async fn run_engines(plans: &Plans, policy: &Policy, host: Arc<dyn Host>) -> Ending {
    let Plans { plan, inputs, later, beside } = plans;
    let inputs_file = later.as_ref().map(|_| INPUTS_FILE.into());
    let own = Options { policy: policy.clone(), inputs: inputs.clone(), inputs_file, ..Options::default() };
    let others = Options { policy: policy.clone(), ..Options::default() };
    let engines = [(plan, &own)].into_iter().chain(beside.iter().map(|plan| (plan, &others)));
    let reports = join_all(engines.map(|(plan, options)| engine::run(host.clone(), plan, options))).await;
    let failures = || reports.iter().flat_map(|report| &report.failures);
    let outcome = if reports.iter().all(Report::succeeded) {
        Outcome::Succeeds
    } else if failures().any(|failure| failure.blocked) {
        Outcome::Blocked
    } else {
        Outcome::Fails
    };
    let output = reports.iter().map(Report::to_string).collect::<Vec<_>>().join("\n");
    Ending::new(outcome, failures().map(|failure| failure.cause).collect(), output)
}
