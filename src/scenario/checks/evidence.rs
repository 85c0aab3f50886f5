//! All that the checks need to know of one run, gathered while its cluster is still up.

use std::{collections::BTreeSet, time::Duration};

use super::{
    Baseline, Check, Checks, Redactor,
    state::{Key, State},
};
use crate::{
    cluster::Cluster,
    command::Timing,
    engine::Plan,
    fault::{Fault, Kind, Left, admin, object::is_ready},
    scenario::{
        Ending, Outcome,
        play::{self, Play, Played},
        timeline::Course,
    },
    trace::{Entry, Event, Sent},
};

/// Health is judged this long after the subject's end, and a rerun comes this long after the faults'.
const SETTLING: Duration = Duration::from_secs(300);

/// A crashing pod is Ready now and then, so the last of that time is looked at this often, this far apart.
const LOOKS: (u32, Duration) = (4, Duration::from_secs(7));

/// What a real cluster gets instead, where a container is due to exit.
const REAL_SETTLING: Duration = Duration::from_secs(8);

pub struct Evidence {
    /// With no secret taken out.
    pub ending: Ending,
    pub began: Duration,
    pub took: Duration,
    pub timing: Timing,
    /// Up to the subject's end.
    pub trace: Vec<Entry>,
    /// From there on, with the rerun.
    pub afterwards: Vec<Entry>,
    pub course: Course,
    /// What the engine ran, if it was the subject and ran nothing else.
    pub plan: Option<Plan>,
    /// The faults that struck, with their schedules filled in.
    pub struck: Vec<Struck>,
    /// What a success left.
    pub state: Option<State>,
    pub unhealthy: Vec<Key>,
    pub rerun: Option<Rerun>,
    pub redactor: Redactor,
    /// Why the run may not be true to life.
    pub doubts: Vec<String>,
}

pub struct Struck {
    pub fault: Fault,
    /// Whether it was still in force when the subject ended.
    pub lasted: bool,
}

/// A second run, with the faults lifted.
pub struct Rerun {
    pub ending: Ending,
    /// What a success left.
    pub state: Option<State>,
}

impl Evidence {
    /// Lets time pass, lifts the faults, and runs the subject again if that can show anything.
    pub async fn gather(
        play: &Play<'_>,
        played: &mut Played,
        baseline: &Baseline,
        checks: &Checks,
    ) -> Result<Self, play::Error> {
        let cluster = played.cluster.clone();
        let mut evidence = Self::at_end(played);
        for waiting in played.faults.iter().filter(|fault| !fault.is_in_force()) {
            cluster.hasten(waiting.lift()).await;
        }
        let compares = checks.contains(&Check::Honest) || checks.contains(&Check::Rerunnable);
        let (steady, succeeded) = (baseline.samples.steady(), evidence.succeeded());
        let fleeting =
            if compares && succeeded { evidence.watch_health(play, &cluster).await? } else { BTreeSet::new() };
        // A container may start, and be struck, only after the subject has ended.
        evidence.struck = struck(play, played);
        cluster.hasten(cluster.lift_faults()).await;
        evidence.course = Course::of(played);
        if compares && succeeded {
            let mut state = State::read(cluster.admin(), Key::written(evidence.requests()), &steady).await?;
            state.fleeting.extend(fleeting);
            evidence.state = Some(state);
        }
        if checks.contains(&Check::Rerunnable) && evidence.calls_for_rerun(play, baseline, checks) {
            if !play.subject.is_engine() {
                evidence.replace_crashed_pods(&cluster).await?;
            }
            cluster.pass(SETTLING).await;
            let began = cluster.clock().elapsed();
            let ending = play.rerun(played).await?;
            evidence.course.rerun = Some((began..cluster.clock().elapsed(), ending.outcome));
            let state = match ending.outcome {
                Outcome::Succeeds => {
                    Some(State::read(cluster.admin(), Key::written(cluster.trace().requests().iter()), &steady).await?)
                }
                _ => None,
            };
            evidence.rerun = Some(Rerun { ending, state });
        }
        evidence.redactor = evidence.secrets_in(play, &cluster, baseline);
        evidence.afterwards = cluster.trace().since(played.entries);
        evidence.doubts = played.doubts();
        Ok(evidence)
    }

    fn at_end(played: &Played) -> Self {
        let mut trace = played.cluster.trace().entries();
        trace.truncate(played.entries);
        Self {
            ending: played.ending.clone(),
            began: played.began,
            took: played.took,
            timing: played.timing,
            trace,
            afterwards: Vec::new(),
            course: Course::of(played),
            plan: played.only_plan().cloned(),
            struck: Vec::new(),
            state: None,
            unhealthy: Vec::new(),
            rerun: None,
            redactor: Redactor::default(),
            doubts: Vec::new(),
        }
    }

    pub fn whole_trace(&self) -> Vec<Entry> {
        [&self.trace[..], &self.afterwards].concat()
    }

    pub fn succeeded(&self) -> bool {
        self.ending.outcome == Outcome::Succeeds
    }

    pub fn requests(&self) -> impl DoubleEndedIterator<Item = &Sent> {
        self.trace.iter().filter_map(|entry| if let Event::Request(sent) = &entry.event { Some(sent) } else { None })
    }

    pub fn was_killed(&self) -> bool {
        self.struck.iter().any(|struck| matches!(struck.fault.kind, Kind::SubjectKilled(_)))
    }

    /// Whether the run that ended was itself a rerun with no fault in its way.
    pub fn is_a_rerun(&self) -> bool {
        self.was_killed() && self.struck.iter().all(|struck| matches!(struck.fault.kind, Kind::SubjectKilled(_)))
    }

    /// Whether a fault has left damage that only a person can mend, so that no rerun can be expected to.
    pub fn is_beyond_repair(&self) -> bool {
        self.struck.iter().any(|struck| match &struck.fault.kind {
            Kind::Leftover(leftover) => leftover.what == Left::ImmutableField,
            kind => matches!(kind, Kind::VolumePending(_) | Kind::NeverReady(_)),
        })
    }

    fn calls_for_rerun(&self, play: &Play<'_>, baseline: &Baseline, checks: &Checks) -> bool {
        if play.faults.is_empty() {
            return self.succeeded();
        }
        if self.is_a_rerun() || self.is_beyond_repair() || baseline.failed_rerun.is_some() {
            return false;
        }
        // A rerun after a true success is the baseline's, and a false one is a finding already.
        self.state.as_ref().is_none_or(|state| {
            let differences = baseline.samples.differences(state, false);
            let is_dishonest = checks.contains(&Check::Honest) && differences.iter().any(|odd| !odd.is_litter);
            !differences.is_empty() && !is_dishonest
        })
    }

    /// Notes the workloads that do not stay healthy, and gives the Jobs that are to be removed once they finish.
    async fn watch_health(&mut self, play: &Play<'_>, cluster: &Cluster) -> Result<BTreeSet<Key>, admin::Error> {
        let written = Key::written(self.requests());
        let jobs = written.iter().filter(|key| key.resource == "jobs").cloned().collect();
        let fleeting = State::read(cluster.admin(), jobs, &BTreeSet::new()).await?.fleeting;
        let mut healthy: Vec<Key> = written.into_iter().filter(Key::is_workload).collect();
        if healthy.is_empty() {
            return Ok(fleeting);
        } else if !cluster.can_pass_time() {
            if play.faults.iter().all(|fault| fault.kind.exits_after().is_none()) {
                return Ok(fleeting);
            }
            cluster.clock().sleep(REAL_SETTLING).await;
        }
        cluster.pass(SETTLING - LOOKS.1 * LOOKS.0).await;
        for _ in 0..LOOKS.0 {
            cluster.pass(LOOKS.1).await;
            for key in std::mem::take(&mut healthy) {
                let object = cluster.admin().get(&key.path()).await?;
                let is_healthy =
                    object.is_none_or(|object| is_ready(&object) || !object["metadata"]["deletionTimestamp"].is_null());
                if is_healthy { &mut healthy } else { &mut self.unhealthy }.push(key);
            }
        }
        Ok(fleeting)
    }

    /// Mending an image brings new pods, so a script that takes any restart for a crash is not to blame for old ones.
    async fn replace_crashed_pods(&self, cluster: &Cluster) -> Result<(), admin::Error> {
        let workloads = Key::written(self.requests()).into_iter().filter(Key::is_workload);
        for namespace in workloads.map(|key| key.namespace).collect::<BTreeSet<_>>() {
            let pods = format!("/api/v1/namespaces/{namespace}/pods");
            for pod in cluster.admin().list(&pods).await? {
                let lists = ["containerStatuses", "initContainerStatuses"].map(|list| pod["status"][list].as_array());
                let has_crashed = lists.into_iter().flatten().flatten().any(|container| {
                    container["restartCount"] != 0 || container["state"]["terminated"]["exitCode"].as_i64() > Some(0)
                });
                let owner = admin::text(&pod["metadata"]["ownerReferences"][0]["kind"]);
                if has_crashed && matches!(owner, "ReplicaSet" | "StatefulSet" | "DaemonSet") {
                    cluster.admin().delete(&format!("{pods}/{}", admin::text(&pod["metadata"]["name"]))).await?;
                }
            }
        }
        Ok(())
    }

    fn secrets_in(&self, play: &Play<'_>, cluster: &Cluster, baseline: &Baseline) -> Redactor {
        let mut secrets = play.secrets(cluster);
        secrets.0.extend(baseline.secrets.0.clone());
        let requests = self.requests().chain(&baseline.requests);
        let names = requests.flat_map(|sent| [sent.object.as_str(), &sent.info.namespace]).collect();
        let objects = self.state.iter().chain(&baseline.samples.first).flat_map(|state| &state.objects);
        let values = objects.filter(|(key, _)| key.resource != "secrets").flat_map(|(_, fields)| fields.values());
        Redactor::new(&secrets, &names, &values.map(String::as_str).collect())
    }
}

fn struck(play: &Play<'_>, played: &Played) -> Vec<Struck> {
    let struck = play.faults.iter().zip(&played.faults).zip(&played.lasted).filter(|((_, live), _)| live.strikes() > 0);
    let struck = struck.map(|((fault, live), &lasted)| Struck {
        fault: Fault { kind: fault.kind.clone(), schedule: live.schedule().clone() },
        lasted,
    });
    struck.collect()
}
