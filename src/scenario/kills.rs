//! Killing the engine at each of its effects, and destroying what it has made.

use std::{collections::BTreeSet, time::Duration};

use super::{
    Check, Checks, Ending, Subject, Trial,
    checks::{Evidence, Judge},
    play::{self, Play},
};
use crate::{
    Cluster,
    engine::Report,
    fault::{Fault, SubjectKilled, admin::text},
    trace::Event,
    wire::BoxError,
};

/// What is counted in the cluster, whoever wrote it: a plan may have a GitOps tool do that.
const COLLECTIONS: [&str; 10] = [
    "/api/v1/namespaces",
    "/api/v1/configmaps",
    "/api/v1/secrets",
    "/api/v1/services",
    "/apis/apps/v1/deployments",
    "/apis/apps/v1/statefulsets",
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
    "/apis/apiregistration.k8s.io/v1/apiservices",
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations",
    "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
];

const GARBAGE_COLLECTION: Duration = Duration::from_secs(60);

/// A line for each object of the cluster, and for each thing that the outside services hold.
type Census = Vec<String>;

/// A trial whose fault-free run is known, ready to be killed anywhere.
pub struct Kills<'a> {
    judge: Judge<'a>,
    fault_free: Census,
    effects: usize,
}

/// What came of one kill, and of the run after it.
#[derive(Debug)]
pub struct Aftermath {
    /// The effect at which it was killed, such as `step vault: initialise Vault`; none if the run had too few.
    pub effect: Option<String>,
    /// How the run after it ended.
    pub ending: Ending,
    /// How that differs from a fault-free run.
    pub problems: Vec<String>,
}

/// What came of destroying a plan.
#[derive(Debug)]
pub struct Destroyed {
    /// How that ended.
    pub report: Report,
    /// What was then left that had not been there at first.
    pub left: Vec<String>,
    /// How a run after it ended.
    pub rerun: Ending,
}

impl Trial {
    /// Makes the fault-free runs that kills of the engine are judged by, on the simulator.
    pub fn kills(&self) -> Result<Kills<'_>, BoxError> {
        let checks = Checks::from([Check::Rerunnable, Check::Honest, Check::Discreet]);
        let judge = Judge::new(self.play(self.engine()?, &[], None), checks);
        let first = judge.learn(false)?;
        let effects = first.trace.iter().filter(|entry| matches!(entry.event, Event::Effect { .. })).count();
        let (_, fault_free) = observe(&judge, &[], &Checks::from([Check::Honest]))?;
        Ok(Kills { judge, fault_free, effects })
    }

    /// Runs the engine on the simulator, destroys what it has made, and runs it again.
    pub fn destroy(&self) -> Result<Destroyed, BoxError> {
        let play = self.play(self.engine()?, &self.scenario.faults, None);
        Ok(play.on_own_runtime(async {
            let before = census(&play.stage().await?).await?;
            let mut played = play.run().await?;
            let report = played.destroy().await.unwrap_or_default();
            played.cluster.pass(GARBAGE_COLLECTION).await;
            let left = surplus(&census(&played.cluster).await?, &before);
            Ok(Destroyed { report, left, rerun: play.rerun(&mut played).await? })
        })?)
    }

    fn engine(&self) -> Result<&Subject, BoxError> {
        Ok(self
            .scenario
            .subject
            .as_ref()
            .filter(|subject| subject.is_engine())
            .ok_or("its subject is not the engine")?)
    }
}

impl Kills<'_> {
    /// How many effects a fault-free run has.
    pub fn effects(&self) -> usize {
        self.effects
    }

    /// Kills the engine just before or just `after` an effect, counted from 1, and runs it again.
    pub fn at(&self, effect: usize, after: bool) -> Result<Aftermath, BoxError> {
        let kill = SubjectKilled { stored: after, effect: Some(effect.try_into()?), ..SubjectKilled::default() };
        let (run, left) = observe(&self.judge, &[kill.into()], self.judge.checks())?;
        let mut problems: Vec<String> = self.judge.judge(&run)?.into_iter().map(|found| found.summary).collect();
        if run.succeeded() {
            problems.extend(surplus(&self.fault_free, &left).iter().map(|thing| format!("missing: {thing}")));
            problems.extend(surplus(&left, &self.fault_free).iter().map(|thing| format!("extra: {thing}")));
        }
        problems.extend(run.doubts.clone());
        let mut effects = run.trace.iter().filter(|entry| matches!(entry.event, Event::Effect { .. }));
        let effect = effects.nth(effect - 1).filter(|_| run.was_killed()).map(|entry| entry.event.to_string());
        Ok(Aftermath { effect, ending: run.ending, problems })
    }
}

fn observe(judge: &Judge, faults: &[Fault], checks: &Checks) -> Result<(Evidence, Census), play::Error> {
    let play: Play = judge.play(faults);
    play.on_own_runtime(async {
        let mut played = play.run().await?;
        let run = Evidence::gather(&play, &mut played, &judge.baseline(), checks).await?;
        Ok((run, census(&played.cluster).await?))
    })
}

async fn census(cluster: &Cluster) -> Result<Census, play::Error> {
    let mut lines = cluster.outside_state();
    for collection in COLLECTIONS {
        let kind = collection.rsplit('/').next().unwrap_or_default();
        for object in cluster.admin().list(collection).await? {
            let (namespace, name) = (text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"]));
            if !crate::fault::secrets::is_release_record(name) {
                lines.push(format!("{kind} {namespace}/{name}"));
            }
        }
    }
    Ok(lines)
}

/// The lines that `these` have more often than `those`.
fn surplus(these: &Census, those: &Census) -> Vec<String> {
    let count = |lines: &Census, wanted: &String| lines.iter().filter(|line| *line == wanted).count();
    let distinct = BTreeSet::from_iter(these).into_iter();
    distinct.filter(|line| count(these, line) > count(those, line)).cloned().collect()
}
