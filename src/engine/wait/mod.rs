//! Waiting for objects, and giving up as soon as it is evident that they will not come right.

mod crash;
mod feeds;
mod pods;
mod readiness;
mod target;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use tokio::time::Instant;

pub use self::pods::is_backing_off;
use self::{
    feeds::Feeds,
    readiness::{Verdict, judge},
    target::{Activity, THOROUGH_AFTER, Tracked},
};
use super::{
    api::{
        Address, Applied, Live, Resource,
        resource::{CONFIG_MAPS, ENDPOINT_SLICES, SECRETS},
    },
    json::items,
    problem::{Problem, Result},
    step::Step,
};
use crate::{
    cause::{Cause, Class},
    period::Period,
};

/// How long the steps that need a new custom resource are held back for its operator's first word on it.
const FIRST_REPORT: Duration = Duration::from_secs(2);

/// How many other unready objects a failure names.
const OTHERS_NAMED: usize = 5;

#[derive(Clone)]
pub enum Goal {
    Ready,
    Exists,
    Gone,
    Condition { kind: String, status: String },
}

/// An object to wait for.
pub struct Target {
    address: Address,
    goal: Goal,
    /// What the server answered when the step wrote or deleted it.
    written: Option<Arc<Live>>,
    /// Whether the step wrote it, but it was there before.
    inherited: bool,
}

impl Target {
    /// One that the step has not touched.
    pub fn new(address: Address, goal: Goal) -> Self {
        Self { address, goal, written: None, inherited: false }
    }

    /// One that the step has written; none if the answer shows that there is nothing to wait for.
    pub fn applied(address: Address, Applied { live, created }: Applied) -> Option<Self> {
        match judge(&address, &live, None) {
            Verdict::Done => None,
            // Its operator has had its chance to speak.
            Verdict::Ready if address.resource.has_operator && !created => None,
            _ => Some(Self { address, goal: Goal::Ready, written: Some(live), inherited: !created }),
        }
    }

    /// One that is being deleted.
    pub fn going(address: Address, live: Arc<Live>) -> Self {
        Self { address, goal: Goal::Gone, written: Some(live), inherited: false }
    }
}

/// A set of objects under watch. Every way of waiting on it also fails as soon as one of them does.
pub struct Watcher<'a> {
    step: &'a Step,
    feeds: Feeds,
    tracked: Vec<Tracked>,
    /// When everything was last listed afresh.
    refreshed: Option<Instant>,
    /// When some other workload was last starting, and when one was last starting or working. None while one is.
    quiet_since: [Option<Instant>; 2],
}

impl Step {
    /// Waits until the targets are as wanted, with no settle period.
    pub async fn wait_for(&self, targets: Vec<Target>) -> Result {
        let mut watcher = Watcher::new(self);
        watcher.add(targets);
        watcher.until(Watcher::is_ready, None).await.map(drop)
    }
}

impl<'a> Watcher<'a> {
    pub fn new(step: &'a Step) -> Self {
        Self { step, feeds: Feeds::new(step), tracked: Vec::new(), refreshed: None, quiet_since: [None; 2] }
    }

    pub fn add(&mut self, targets: Vec<Target>) {
        let mut alike = BTreeMap::<_, usize>::new();
        let collection = |target: &Target| (target.address.resource.clone(), target.address.namespace.clone());
        targets.iter().for_each(|target| *alike.entry(collection(target)).or_default() += 1);
        for target in targets {
            let feed = self.feeds.open_for(&target.address, alike[&collection(&target)] == 1);
            if let Some(written) = &target.written {
                self.feeds.seed(feed, written.clone());
            }
            self.tracked.push(Tracked::new(target, feed));
        }
    }

    /// Makes these the objects under watch. Someone else has made them, and waits for them.
    pub fn suspect(&mut self, suspects: &BTreeSet<Address>) {
        self.tracked.retain(|tracked| suspects.contains(&tracked.target.address));
        let is_new = |address: &&Address| self.tracked.iter().all(|tracked| tracked.target.address != **address);
        self.add(suspects.iter().filter(is_new).map(|address| Target::new(address.clone(), Goal::Ready)).collect());
    }

    /// What is wrong with one of them, if that is more than being on its way.
    pub fn trouble(&self) -> Option<Problem> {
        self.tracked.iter().find(|tracked| matches!(tracked.verdict, Some(Verdict::Troubled(_))))?.problem()
    }

    /// What holds them up: a trouble if there is one.
    pub fn hold_up(&self) -> Option<Problem> {
        self.trouble().or_else(|| self.tracked.iter().find_map(Tracked::problem))
    }

    /// Starts following the collections of objects that are about to be written, so that nothing of them is missed.
    pub async fn anticipate(&mut self, addresses: &[&Address]) -> Result {
        let feeds: Vec<usize> = addresses.iter().map(|address| self.feeds.open_for(address, false)).collect();
        self.until(|watcher| feeds.iter().all(|feed| watcher.feeds.at(*feed).is_some()), None).await.map(drop)
    }

    pub fn is_ready(&self) -> bool {
        self.tracked.iter().all(Tracked::is_ready)
    }

    pub fn unready(&self) -> impl Iterator<Item = &Address> {
        self.tracked.iter().filter(|tracked| !tracked.is_ready()).map(|tracked| &tracked.target.address)
    }

    /// Whether a Service has a ready endpoint.
    pub fn has_endpoint(&self, namespace: &str, service: &str) -> bool {
        let slices = self.feeds.view(&ENDPOINT_SLICES, namespace).into_iter().flat_map(|feed| feed.all());
        let mut own = slices.filter(|slice| slice.meta.labels["kubernetes.io/service-name"] == service);
        own.any(|slice| items(&slice["endpoints"]).iter().any(|endpoint| endpoint["conditions"]["ready"] != false))
    }

    /// Waits until everything is ready and has stayed so for the settle period. `on_ready` runs before that period.
    pub async fn finish(&mut self, on_ready: impl FnOnce()) -> Result {
        let all_reported = |watcher: &Self| {
            watcher.tracked.iter().all(|tracked| tracked.verdict.is_some() && !tracked.is_unreported())
        };
        self.until(all_reported, Some(Instant::now() + FIRST_REPORT.min(self.step.policy().settle.0))).await?;
        self.until(Self::is_ready, None).await?;
        on_ready();
        self.until(|watcher| watcher.is_ready() && watcher.settles_at().is_none_or(|due| watcher.confirms(due)), None)
            .await?;
        let mut silent = self.tracked.iter().filter(|tracked| tracked.is_unreported());
        if let Some(first) = silent.next() {
            let others = match silent.count() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            self.step.note(&format!(
                "no operator has reported on {}{others}; what is known is only that the API server accepted the write",
                first.target.address
            ));
        }
        Ok(())
    }

    /// Waits for `goal`, and says whether it came before `limit`.
    pub async fn until(&mut self, goal: impl Fn(&Self) -> bool, limit: Option<Instant>) -> Result<bool> {
        self.feeds.take_in()?;
        loop {
            self.review().await?;
            let reached = goal(self);
            self.feeds.open_wanted();
            let now = Instant::now();
            if reached || limit.is_some_and(|limit| now >= limit) {
                return Ok(reached);
            }
            self.give_up_if_due().await?;
            let dues: Vec<Instant> =
                self.tracked.iter().filter_map(|tracked| self.due(tracked)).chain(self.settles_at()).collect();
            if dues.iter().any(|due| *due <= now && self.refreshed.is_none_or(|refreshed| refreshed < *due))
                && self.feeds.all_listed()
            {
                self.feeds.refresh()?;
                self.refreshed = Some(now);
            }
            self.show_progress();
            let unready = self.tracked.iter().filter(|tracked| !tracked.is_ready());
            let alarms = dues.into_iter().chain(unready.map(|tracked| tracked.began + THOROUGH_AFTER)).chain(limit);
            // With no alarm ahead, a list is under way, and it has a deadline of its own.
            self.feeds
                .next(alarms.filter(|alarm| *alarm > now).min().unwrap_or(now + self.step.policy().watch_idle.0))
                .await?;
        }
    }

    /// Watches until something fails.
    pub async fn guard(&mut self) -> Problem {
        loop {
            if let Err(problem) = self.until(|_| false, None).await {
                return problem;
            }
        }
    }

    async fn review(&mut self) -> Result {
        for index in 0..self.tracked.len() {
            let tracked = &mut self.tracked[index];
            if tracked.is_done() {
                continue;
            }
            tracked.review(self.step, &self.feeds).await?;
            if self.step.policy().fail_early
                && matches!(&tracked.verdict, Some(Verdict::Troubled(problem)) if problem.class == Class::Lasting)
            {
                return Err(tracked.problem().expect("it is troubled"));
            }
        }
        let any =
            |activity| self.tracked.iter().any(|tracked| !tracked.is_ready() && tracked.activity == Some(activity));
        let busy = [any(Activity::Starting), any(Activity::Starting) || any(Activity::Working)];
        for (quiet_since, busy) in self.quiet_since.iter_mut().zip(busy) {
            *quiet_since = quiet_since.or(Some(Instant::now())).filter(|_| !busy);
        }
        Ok(())
    }

    /// When to give up on it if nothing changes.
    fn due(&self, tracked: &Tracked) -> Option<Instant> {
        let (policy, deadline) = (self.step.policy(), tracked.began + self.step.timeout());
        let (problem, since) = match (tracked.verdict.as_ref()?, &tracked.trouble) {
            (Verdict::Done | Verdict::Ready, _) => return None,
            (Verdict::Troubled(problem), Some((_, since))) if policy.fail_early => (problem, *since),
            _ => return Some(deadline),
        };
        let (soon, late) = (since + policy.patience.0, since + policy.retry_limit.0.max(policy.patience.0));
        // What it lacks may be about to come from another workload: a database that starts, a Job that makes a Secret.
        let helped = |quiet_since: Option<Instant>| {
            quiet_since.map_or(late, |quiet| (quiet + policy.patience.0 / 2).clamp(soon, late))
        };
        let due = match (problem.class, problem.cause) {
            (Class::Passing, _) => late,
            (_, Cause::ContainerExit | Cause::VolumePending) => helped(self.quiet_since[0]),
            (_, Cause::ObjectMissing) => helped(self.quiet_since[1]),
            _ => soon,
        };
        Some(due.min(deadline))
    }

    fn settles_at(&self) -> Option<Instant> {
        let settle = Some(self.step.policy().settle.0).filter(|settle| !settle.is_zero() && self.is_ready())?;
        Some(self.tracked.iter().filter_map(|tracked| tracked.ready_since).max()? + settle)
    }

    /// Whether what is known was listed at or after `moment`.
    fn confirms(&self, moment: Instant) -> bool {
        self.refreshed.is_some_and(|refreshed| refreshed >= moment) && self.feeds.all_listed()
    }

    async fn give_up_if_due(&mut self) -> Result {
        for index in 0..self.tracked.len() {
            let tracked = &self.tracked[index];
            let Some(problem) = self.due(tracked).filter(|due| self.confirms(*due)).and_then(|_| tracked.problem())
            else {
                continue;
            };
            let waited = tracked.began.elapsed();
            if waited < self.step.timeout() && self.has_appeared(&tracked.target.address.namespace, &problem).await {
                self.tracked[index].trouble.iter_mut().for_each(|(_, since)| *since = Instant::now());
                continue;
            }
            // An object that merely ran out of time may be waiting for one whose trouble is known.
            let troubled = self.tracked.iter().find(
                |other| matches!(&other.verdict, Some(Verdict::Troubled(known)) if known.class != Class::Passing),
            );
            let chosen = troubled
                .filter(|_| problem.class == Class::Passing || problem.cause == Cause::NeverReady)
                .unwrap_or(tracked);
            let others: Vec<String> = self
                .unready()
                .filter(|other| **other != chosen.target.address)
                .take(OTHERS_NAMED)
                .map(Address::to_string)
                .collect();
            let problem = chosen.problem().unwrap_or(problem).shown_by([format!("waited {}", Period(waited))]);
            return Err(
                problem.shown_by((!others.is_empty()).then(|| format!("also not ready: {}", others.join(", "))))
            );
        }
        Ok(())
    }

    /// Whether the Secret or ConfigMap that a pod is said to lack exists by now. The kubelet looks again only after
    /// a growing delay.
    async fn has_appeared(&self, namespace: &str, problem: &Problem) -> bool {
        let named = |(word, resource): (&str, &Resource)| {
            let name =
                problem.evidence.iter().find_map(|message| message.split_once(word)?.1.split_once("\" not found"))?.0;
            Some(resource.object(namespace, name))
        };
        match [("secret \"", &SECRETS), ("configmap \"", &CONFIG_MAPS)].into_iter().find_map(named) {
            Some(address) if problem.cause == Cause::ObjectMissing => {
                matches!(self.step.glance(&address).await, Ok(Some(_)))
            }
            _ => false,
        }
    }

    fn show_progress(&self) {
        if !self.feeds.all_listed() {
            return;
        }
        match self.hold_up() {
            Some(problem) => self.step.waiting(&problem.to_string()),
            None if self.settles_at().is_some() => self.step.waiting("everything is ready; watching that it stays so"),
            None => {}
        }
    }
}
