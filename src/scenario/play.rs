//! Running a subject once: on a fresh cluster, among faults.

use std::{future::pending, path::Path, sync::Arc, time::Duration};

use futures::future::join_all;

use super::{Ending, Outcome, Scenario, Subject};
use crate::{
    cloud::Cloud,
    cluster::{self, Cluster, Workstation, real::Real},
    engine::{self, Options, Policy, Report},
    fault::{Fault, Injected, Unfit},
    host::Host,
    trace::Event,
};

const INPUTS_FILE: &str = "/home/user/inputs.yaml";

/// How long a subject may take where the scenario does not say: on the paused clock, and on the wall clock.
const TIMEOUTS: (Duration, Duration) = (Duration::from_secs(4 * 3600), Duration::from_secs(900));

/// Why a subject could not be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error("{0}")]
    Given(String),
}

/// A run that has ended, with its cluster still up and its faults still in force.
pub struct Played {
    pub cluster: Cluster,
    pub faults: Vec<Injected>,
    pub ending: Ending,
    /// When the subject started, on the cluster's clock.
    pub began: Duration,
    pub took: Duration,
}

/// What one run is made of.
pub struct Play<'a> {
    pub scenario: &'a Scenario,
    pub subject: &'a Subject,
    pub policy: &'a Policy,
    pub faults: &'a [Fault],
    pub cloud: &'a Cloud,
    pub seed: u64,
    pub real: Option<&'a Real>,
}

impl Play<'_> {
    pub async fn run(&self) -> Result<Played, Error> {
        let given = &self.scenario.given;
        let cluster =
            given.describe(Cluster::builder().cloud(self.cloud.clone()).seed(self.seed)).start_on(self.real).await?;
        given.stage(&cluster).await.map_err(Error::Given)?;
        let workstation = Arc::new(Workstation::new(&cluster, self.seed)?);
        let faults = cluster.inject_all(self.faults).await?;

        let began = cluster.clock().elapsed();
        let usual_timeout = if cluster.clock().is_paused() { TIMEOUTS.0 } else { TIMEOUTS.1 };
        let ending = tokio::select! {
            biased;
            () = self.type_inputs(&cluster, &workstation) => unreachable!("it never ends"),
            ending = self.run_past_kills(&cluster, &workstation) => ending,
            () = cluster.clock().sleep(self.scenario.timeout.unwrap_or(usual_timeout)) => {
                Ending { outcome: Outcome::Hangs, causes: Vec::new(), output: String::new() }
            }
        };
        workstation.end_tasks();
        let took = cluster.clock().elapsed() - began;
        Ok(Played { cluster, faults, ending, began, took })
    }

    /// Plays the person who fills in the inputs file.
    async fn type_inputs(&self, cluster: &Cluster, workstation: &Workstation) {
        if let Some(later) = &self.subject.later {
            workstation.save(Path::new(INPUTS_FILE), b"{}".into());
            cluster.clock().sleep(later.after.0).await;
            workstation.save(Path::new(INPUTS_FILE), serde_json::json!(later.inputs).to_string().into());
        }
        pending().await
    }

    /// A killed subject is started again, as its user would.
    async fn run_past_kills(&self, cluster: &Cluster, workstation: &Arc<Workstation>) -> Ending {
        loop {
            tokio::select! {
                biased;
                () = cluster.killed() => workstation.end_tasks(),
                ending = self.run_engines(workstation.clone()) => return ending,
            }
            workstation.record(Event::Note { detail: "the subject was killed, and was started again".into() });
            cluster.clock().sleep(Duration::from_secs(1)).await;
        }
    }

    async fn run_engines(&self, host: Arc<dyn Host>) -> Ending {
        let Subject { plan, inputs, later, beside } = self.subject;
        let inputs_file = later.as_ref().map(|_| INPUTS_FILE.into());
        let own = Options { policy: self.policy.clone(), inputs: inputs.clone(), inputs_file, ..Options::default() };
        let others = Options { policy: self.policy.clone(), ..Options::default() };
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
        Ending { outcome, causes: failures().map(|failure| failure.cause).collect(), output }
    }
}
