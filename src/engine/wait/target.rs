//! One object that is waited for, and what has been seen of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use smol_str::SmolStr;
use tokio::time::Instant;

use super::{
    Goal, Target,
    crash::{Crash, crashes},
    feeds::Feeds,
    pods,
    readiness::{
        Verdict, held_back, is_observed, judge, judge_deletion, pending, quote_event, refused_pods, runs_pods,
    },
};
use crate::{
    cause::{Cause, Class},
    engine::{
        api::{
            Collection, Live, Propagation,
            resource::{EVENTS, PODS},
        },
        json::{number, text},
        object::containers,
        problem::{Problem, Result},
        step::Step,
    },
};

/// After this long without being ready, a workload's events and nodes are looked at.
pub const THOROUGH_AFTER: Duration = Duration::from_secs(2);

pub struct Tracked {
    pub target: Target,
    feed: usize,
    pub began: Instant,
    /// None until everything needed to judge it has been listed.
    pub verdict: Option<Verdict>,
    /// Since when it has been ready without a crash.
    pub ready_since: Option<Instant>,
    /// What its present trouble is, and since when. It outlasts the gaps between attempts.
    pub trouble: Option<(Trouble, Instant)>,
    /// Whether its pods, though not ready, are starting or running with no sign of trouble.
    pub activity: Option<Activity>,
    /// The generation at which it was last ready.
    ready_generation: Option<i64>,
    /// By pod UID, how often its containers had exited at the last look.
    exits: BTreeMap<SmolStr, i64>,
    /// The crash last examined. A Job that gives up deletes the pod, and with it the evidence.
    examined: Option<(Option<String>, Problem)>,
    /// The UIDs of the pods that an earlier run left failing, once they have been deleted.
    replaced: Option<BTreeSet<SmolStr>>,
}

#[derive(PartialEq)]
pub enum Trouble {
    Crashing,
    /// With its summary, which names the pod: each pod of a StatefulSet has its own wait for a volume.
    Other(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Starting,
    Working,
}

impl Tracked {
    pub fn new(target: Target, feed: usize) -> Self {
        let (verdict, ready_since, trouble, activity, ready_generation, exits, examined, replaced) = Default::default();
        Self {
            target,
            feed,
            began: Instant::now(),
            verdict,
            ready_since,
            trouble,
            activity,
            ready_generation,
            exits,
            examined,
            replaced,
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Done))
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Done | Verdict::Ready))
    }

    /// Whether it is a custom resource that no operator has reported on.
    pub fn is_unreported(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Ready)) && self.target.address.resource.has_operator
    }

    pub fn problem(&self) -> Option<Problem> {
        match &self.verdict {
            Some(Verdict::Pending(problem) | Verdict::Troubled(problem)) => {
                Some(problem.clone().about(&self.target.address))
            }
            _ => None,
        }
    }

    /// Judges it by the latest news. While a feed is being listed, the last verdict stands.
    pub async fn review(&mut self, step: &Step, feeds: &Feeds) -> Result {
        let Some(verdict) = self.judge(step, feeds).await? else { return Ok(()) };
        let is_started = |job: &Arc<Live>| self.target.address.kind() == "Job" && job["spec"]["suspend"] != true;
        if matches!((&verdict, &self.target.goal), (Verdict::Done, Goal::Ready))
            && self.target.written.as_ref().is_some_and(is_started)
        {
            step.job_completed(&self.target.address)?;
        }
        let now = Instant::now();
        match &verdict {
            Verdict::Ready => drop(self.ready_since.get_or_insert(now)),
            _ => self.ready_since = None,
        }
        if let Verdict::Troubled(problem) = &verdict {
            let is_crash = matches!(problem.cause, Cause::ContainerExit | Cause::OutOfMemory);
            let trouble = if is_crash { Trouble::Crashing } else { Trouble::Other(problem.summary.clone()) };
            if self.trouble.as_ref().is_none_or(|(known, _)| *known != trouble) {
                self.trouble = Some((trouble, now));
            }
        }
        self.verdict = Some(verdict);
        Ok(())
    }

    async fn judge(&mut self, step: &Step, feeds: &Feeds) -> Result<Option<Verdict>> {
        let Target { address, goal, written, .. } = &self.target;
        let Some(feed) = feeds.at(self.feed) else { return Ok(None) };
        let is_ours = |live: &&Arc<Live>| written.as_ref().is_none_or(|written| written.meta.uid == live.meta.uid);
        let live = feed.get(&address.name);
        let verdict = match (goal, live) {
            (Goal::Gone, _) => live.filter(is_ours).map_or(Verdict::Done, |live| judge_deletion(live)),
            (Goal::Exists, Some(_)) => Verdict::Done,
            // It was ready, so whoever has changed or deleted it since is responsible for it now.
            (_, live)
                if self.ready_generation.is_some_and(|ready| {
                    live.is_none_or(|live| live.meta.generation != ready || live.is_being_deleted())
                }) =>
            {
                Verdict::Done
            }
            (_, Some(live)) => return self.judge_present(step, feeds, live).await,
            (_, None) => match feed.last_state_of_gone(&address.name).filter(is_ours) {
                Some(job) if address.kind() == "Job" => self.judge_vanished_job(step, job).await?,
                _ if written.is_some() => {
                    Verdict::Troubled(Problem::lasting(Cause::ObjectMissing, "was deleted while it was waited for"))
                }
                _ => Verdict::Pending(Problem::passing(Cause::ObjectMissing, "does not exist")),
            },
        };
        Ok(Some(verdict))
    }

    async fn judge_present(&mut self, step: &Step, feeds: &Feeds, live: &Arc<Live>) -> Result<Option<Verdict>> {
        let address = self.target.address.clone();
        let mut verdict = judge(&address, live, Some(feeds));
        if let Goal::Condition { kind, status } = &self.target.goal {
            let condition = live.condition(kind);
            let is_current = [condition, &live["status"]].iter().all(|reported| {
                reported["observedGeneration"].as_i64().is_none_or(|seen| seen >= live.meta.generation)
            });
            let is_met = is_current && text(&condition["status"]).eq_ignore_ascii_case(status);
            verdict = match verdict {
                _ if is_met && (address.kind() == "Job" || !runs_pods(address.kind()) || status != "True") => {
                    Verdict::Done
                }
                _ if is_met => Verdict::Ready,
                troubled @ Verdict::Troubled(_) => troubled,
                _ => Verdict::Pending(
                    Problem::passing(Cause::NeverReady, format!("does not have {kind}={status}"))
                        .shown_by(live.quote_condition(kind)),
                ),
            };
        }
        if !runs_pods(address.kind()) || matches!(verdict, Verdict::Done) {
            return Ok(Some(verdict));
        }
        let Some(mut pods) = pods::owned(&address, live, feeds) else { return Ok(None) };
        self.replace_failing(step, live, &mut pods).await?;
        pods::keep_telling(address.kind(), live, &mut pods);
        let verdict = self.judge_pods(step, feeds, live, &pods, verdict).await;
        if matches!(verdict, Verdict::Ready | Verdict::Done)
            && self.ready_generation.replace(live.meta.generation).is_none()
        {
            self.note_limits(step, live);
        }
        Ok(Some(verdict))
    }

    async fn judge_pods(
        &mut self,
        step: &Step,
        feeds: &Feeds,
        live: &Live,
        pods: &[Arc<Live>],
        own: Verdict,
    ) -> Verdict {
        let crash = self.latest_crash(pods);
        let crash = crash.as_ref();
        self.activity = None;
        if let Some(crash) = crash {
            self.examine(step, live, crash).await;
        }
        let examined = self.examined.as_ref().map(|(_, problem)| problem.clone());
        match (own, examined) {
            (Verdict::Troubled(failed), Some(crashed))
                if failed.class == Class::Lasting && matches!(self.target.address.kind(), "Job" | "Pod") =>
            {
                Verdict::Troubled(Problem { class: Class::Lasting, ..crashed }.shown_by(failed.evidence))
            }
            (own, Some(crashed)) if crash.is_some() => {
                let is_back_up = crash.is_some_and(|crash| !crash.is_down) && crashed.class != Class::Lasting;
                let since =
                    self.trouble.as_ref().filter(|(trouble, _)| *trouble == Trouble::Crashing).map(|(_, since)| *since);
                if is_back_up && since.is_none_or(|since| since.elapsed() < step.policy().patience.0) {
                    (self.ready_since, self.trouble) =
                        (None, Some((Trouble::Crashing, since.unwrap_or_else(Instant::now))));
                    return own;
                }
                Verdict::Troubled(if is_back_up { Problem { class: Class::Lasting, ..crashed } } else { crashed })
            }
            (Verdict::Ready, _) if self.verdict.is_none() && has_long_been_up(step, pods) => Verdict::Done,
            (own @ (Verdict::Ready | Verdict::Done), _) => own,
            (own, _) => self.explain(feeds, live, pods, own),
        }
    }

    /// A container that is down, or that has died and been started again since the last look.
    fn latest_crash(&mut self, pods: &[Arc<Live>]) -> Option<Crash> {
        let before = std::mem::take(&mut self.exits);
        let mut recent = Vec::new();
        for pod in pods {
            let exits = crashes(pod).map(|crash| crash.exits).sum();
            let known = before.get(&pod.meta.uid).copied();
            // The exits of a pod that is new to us may be weeks old, or seconds. Settling again tells which.
            if known.is_none() && exits > 0 {
                self.ready_since = None;
            }
            recent.extend(crashes(pod).filter(|crash| crash.is_down || known.is_some_and(|known| exits > known)));
            self.exits.insert(pod.meta.uid.clone(), exits);
        }
        recent.into_iter().max_by_key(|crash| (crash.is_down, crash.exits))
    }

    /// Why a workload whose containers have not crashed is not ready.
    fn explain(&mut self, feeds: &Feeds, live: &Live, pods: &[Arc<Live>], own: Verdict) -> Verdict {
        let (address, thorough) = (&self.target.address, self.began.elapsed() >= THOROUGH_AFTER);
        let mut obstacles =
            pods.iter().filter_map(|pod| pods::obstacle(&address.namespace, pod, feeds, thorough)).peekable();
        let first = obstacles.peek().cloned();
        let obstacle = obstacles.find(|obstacle| matches!(obstacle, Verdict::Troubled(_)));
        // Only a Deployment has a condition for pods that are refused.
        let refusal = || {
            let events = if thorough && address.kind() != "Deployment" {
                feeds.events(&address.namespace, live)
            } else {
                Vec::new()
            };
            let refused = events.first().filter(|event| event["reason"] == "FailedCreate");
            refused.map(|event| Verdict::Troubled(refused_pods(&quote_event(event))))
        };
        match (obstacle.or_else(refusal).unwrap_or(own), first) {
            // The refusal may be from before this run, and the controller has yet to try again.
            (Verdict::Troubled(problem), _) if self.target.inherited && address.kind() != "Job" => {
                Verdict::Troubled(Problem { class: problem.class.min(Class::Doubtful), ..problem })
            }
            (troubled @ Verdict::Troubled(_), _) | (_, Some(troubled)) => troubled,
            (own, None) => {
                let is_starting = pods.is_empty() || pods.iter().any(|pod| pod["status"]["phase"] == "Pending");
                self.activity = Some(if is_starting { Activity::Starting } else { Activity::Working });
                own
            }
        }
    }

    async fn examine(&mut self, step: &Step, live: &Live, crash: &Crash) {
        let identity = crash.identity();
        if self.examined.as_ref().is_some_and(|(known, _)| known.as_ref() == Some(&identity)) {
            return;
        }
        let (mut problem, has_log) = crash.examine(step, &self.target.address.namespace).await;
        // A webhook may have rewritten the pod's image, and a fallback goes by the one that was asked for.
        let asked = containers(self.target.address.kind(), &live["spec"])
            .find(|container| container["name"] == crash.container());
        problem.image = asked.map(|container| text(&container["image"]).into());
        self.examined = Some((has_log.then_some(identity), problem));
    }

    /// Deletes the pods that were already backing off, once. Their next attempt may be minutes away, and until then
    /// they say nothing about whether the cause has been fixed.
    async fn replace_failing(&mut self, step: &Step, live: &Live, pods: &mut Vec<Arc<Live>>) -> Result {
        let address = &self.target.address;
        let applies = self.target.inherited && step.policy().restart_failed && !matches!(address.kind(), "Job" | "Pod");
        if applies && self.replaced.is_none() && is_observed(live) {
            let mut replaced = BTreeSet::new();
            for pod in pods.iter().filter(|pod| pods::is_backing_off(pod)) {
                match step.delete(&PODS.object(&address.namespace, &pod.meta.name), Propagation::Background).await {
                    Ok(_) => drop(replaced.insert(pod.meta.uid.clone())),
                    Err(problem) if problem.class == Class::Passing => return Err(problem),
                    Err(_) => break,
                }
            }
            self.replaced = Some(replaced);
        }
        pods.retain(|pod| self.replaced.as_ref().is_none_or(|replaced| !replaced.contains(&pod.meta.uid)));
        Ok(())
    }

    /// A Job with `ttlSecondsAfterFinished` can go before its end is seen. Its events outlive it.
    async fn judge_vanished_job(&self, step: &Step, job: &Live) -> Result<Verdict> {
        let address = &self.target.address;
        let mut verdict = judge(address, job, None);
        if matches!(verdict, Verdict::Pending(_))
            && self.target.written.is_none()
            && job["spec"]["ttlSecondsAfterFinished"].is_null()
        {
            return Ok(pending("was deleted before it completed"));
        }
        if matches!(verdict, Verdict::Pending(_)) {
            let events = step
                .list(&Collection::new(&EVENTS, &address.namespace).with_field("involvedObject.uid", &job.meta.uid))
                .await?;
            let events = events.items.unwrap_or_default();
            let warnings = events.iter().filter(|event| event["type"] == "Warning").map(quote_event);
            verdict = match events.iter().any(|event| event["reason"] == "Completed") {
                true => Verdict::Done,
                false => Verdict::Troubled(
                    Problem::lasting(Cause::ObjectMissing, "was deleted before it completed").shown_by(warnings),
                ),
            };
        }
        Ok(match (verdict, &self.examined) {
            (Verdict::Troubled(failed), Some((_, crashed))) => {
                Verdict::Troubled(Problem { class: Class::Lasting, ..crashed.clone() }.shown_by(failed.evidence))
            }
            (verdict, _) => verdict,
        })
    }

    /// Says where being ready means less than it seems to.
    fn note_limits(&self, step: &Step, live: &Live) {
        let status = &live["status"];
        let total = number(&status["replicas"]).max(number(&status["desiredNumberScheduled"]));
        let old = total - number(&status["updatedReplicas"]).max(number(&status["updatedNumberScheduled"]));
        if total == 0 && self.target.address.kind() == "DaemonSet" {
            step.note(&format!("{}: no node takes its pods, so it has none", self.target.address));
        }
        if old > 0 && held_back(&live["spec"], total) > 0 {
            step.note(&format!(
                "{}: its update strategy leaves {old} of {total} pods on the previous template",
                self.target.address
            ));
        }
    }
}

/// Whether every container had been running for the settle period before anyone looked, as on a rerun.
fn has_long_been_up(step: &Step, pods: &[Arc<Live>]) -> bool {
    let mut starts = pods
        .iter()
        .flat_map(|pod| pods::statuses(pod))
        .filter_map(|status| status["state"]["running"]["startedAt"].as_str());
    starts.all(|started| {
        started.parse::<Timestamp>().is_ok_and(|started| started + step.policy().settle.0 <= step.host().now())
    })
}
