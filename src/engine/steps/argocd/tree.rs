//! Waiting for an Application and those below it. Argo CD says only that something is Progressing, so the objects of
//! one that takes its time are watched too, and it is they that name the cause.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use serde_json::{Value, json};
use smol_str::SmolStr;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};

use super::trouble::Status;
use crate::{
    cause::{Cause, Class},
    engine::{
        api::{Address, Change, Collection, Live},
        json::text,
        problem::{Problem, Result},
        step::Step,
        wait::Watcher,
    },
    period::Period,
};

pub const REFRESH: &str = "argocd.argoproj.io/refresh";

/// How long an Application may be on its way before its objects are looked at.
const LOOK_BELOW_AFTER: Duration = Duration::from_secs(6);

/// How often Argo CD is asked to try again. By itself it reads a repository every three minutes, and syncs once.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(10);

pub enum Awaited {
    /// Argo CD has read the root's repository.
    Read,
    /// It has made each `NAMESPACE/KIND/NAME`.
    Objects(Vec<String>),
    /// All are synced and healthy.
    Healthy,
}

pub struct Tree<'a> {
    step: &'a Step,
    root: Address,
    awaited: Awaited,
    commit: Option<String>,
    /// The Applications of the namespace.
    known: BTreeMap<SmolStr, Live>,
    seen: BTreeMap<SmolStr, Seen>,
    began: Instant,
    /// Since when all have been well, and whether any was seen not to be.
    well_since: Option<Instant>,
    has_waited: bool,
}

/// What has been seen of one Application.
#[derive(Default)]
struct Seen {
    /// A failure from before the step, which says nothing of whether its cause is still there.
    old_failure: Option<String>,
    was_well: bool,
    unwell_since: Option<Instant>,
    trouble: Option<(Cause, Instant)>,
    asked_at: Option<Instant>,
    was_refreshed: bool,
}

/// What one look at the tree has found.
#[derive(Default)]
struct Review {
    /// Each with the Application that it belongs to.
    suspects: BTreeMap<Address, SmolStr>,
    /// What holds it up; the deepest and gravest.
    delay: Option<Problem>,
    alarms: Vec<Instant>,
}

/// The names of an Application and of those that it has made, parents first.
pub fn descend<'a>(root: &str, find: impl Fn(&str) -> Option<&'a Live>) -> Vec<SmolStr> {
    let (mut names, mut next) = (vec![SmolStr::from(root)], 0);
    while let Some(name) = names.get(next) {
        let resources = find(name).map_or(&[][..], |live| Status(live).resources());
        for child in resources.iter().filter(|it| it["kind"] == "Application" && it["group"] == "argoproj.io") {
            let child = SmolStr::from(text(&child["name"]));
            if !names.contains(&child) && find(&child).is_some() {
                names.push(child);
            }
        }
        next += 1;
    }
    names
}

impl<'a> Tree<'a> {
    pub fn new(step: &'a Step, root: Address, awaited: Awaited, commit: Option<String>) -> Self {
        let (known, seen, well_since, has_waited) = Default::default();
        Self { step, root, awaited, commit, known, seen, began: Instant::now(), well_since, has_waited }
    }

    pub async fn wait(mut self) -> Result {
        let (step, collection) = (self.step, Collection::new(&self.root.resource, &self.root.namespace));
        let (sender, news) = mpsc::unbounded_channel();
        tokio::select! {
            biased;
            ended = self.judge(news) => ended,
            Err(problem) = step.follow(&collection, move |change| drop(sender.send(change))) => Err(problem),
        }
    }

    async fn judge(&mut self, mut news: mpsc::UnboundedReceiver<Change>) -> Result {
        let (mut below, mut watched) = (Watcher::new(self.step), BTreeMap::new());
        let mut change = news.recv().await;
        loop {
            change.take().into_iter().chain(std::iter::from_fn(|| news.try_recv().ok())).for_each(|it| self.accept(it));
            let mut review = self.review().await?;
            let now = Instant::now();
            if self.is_reached(&review) {
                let settles_at = self.settles_at();
                if now >= settles_at {
                    return Ok(());
                }
                self.step.waiting("everything is synced and healthy; watching that it stays so");
                review.alarms.push(settles_at);
            } else {
                (self.well_since, self.has_waited) = (None, true);
                let delay = review.delay.unwrap_or_else(|| self.never_made());
                if now >= self.began + self.step.timeout() {
                    let problem = below.hold_up().map_or(delay, |problem| blame(problem, &watched));
                    return Err(problem.shown_by([format!("waited {}", Period(self.began.elapsed()))]));
                } else if below.hold_up().is_none() {
                    self.step.waiting(&delay.to_string());
                }
                review.alarms.push(self.began + self.step.timeout());
            }
            // A workload that crashes is healthy now and then, so only what has run to its end is let go.
            watched.retain(|address: &Address, _| !matches!(address.kind(), "Job" | "Pod"));
            watched.extend(review.suspects);
            below.suspect(&watched.keys().cloned().collect::<BTreeSet<_>>());
            let alarm = review.alarms.into_iter().filter(|alarm| *alarm > now).min().unwrap_or(now);
            tokio::select! {
                biased;
                problem = below.guard() => return Err(blame(problem, &watched)),
                next = news.recv() => change = next,
                () = sleep_until(alarm) => {}
            }
        }
    }

    fn accept(&mut self, change: Change) {
        let found = match change {
            Change::Deleted(live) => return drop(self.known.remove(&live.meta.name)),
            Change::Stored(live) => vec![live],
            Change::Listed(list) => {
                let found = list.items.unwrap_or_default();
                let is_kept = |live: &Live| found.iter().any(|it| it.meta.name == live.meta.name);
                self.known.retain(|_, live| is_kept(live) || list.metadata.is_older_than(&live.meta));
                found
            }
        };
        for live in found {
            let name = live.meta.name.clone();
            let old_failure = Status(&live).failed_at().map(String::from);
            self.seen.entry(name.clone()).or_insert_with(|| Seen { old_failure, ..Seen::default() });
            if self.known.get(&name).is_none_or(|known| !live.meta.is_older_than(&known.meta)) {
                self.known.insert(name, live);
            }
        }
    }

    fn names(&self) -> Vec<SmolStr> {
        match self.awaited {
            Awaited::Read => vec![self.root.name.clone()],
            _ => descend(&self.root.name, |name| self.known.get(name)),
        }
    }

    async fn review(&mut self) -> Result<Review> {
        let (mut review, mut troubled, catalogue) = (Review::default(), None, self.step.catalogue().await?);
        let (now, policy) = (Instant::now(), self.step.policy());
        // Children first, since a parent only repeats that one of them is not healthy.
        for name in self.names().into_iter().rev() {
            let address = self.root.resource.object(&self.root.namespace, &name);
            if let Some((verb, patch)) = self.request_for(&name, &mut review.alarms) {
                self.accept(Change::Stored(self.step.merge(verb, &address, &patch).await?));
            }
            let (status, seen) = (self.known.get(&name).map(Status), self.seen.entry(name.clone()).or_default());
            let is_enough = |status: &Status| match self.awaited {
                Awaited::Read => status.is_read(),
                _ => status.is_well() || (name != self.root.name && status.is_manual()),
            };
            if status.as_ref().is_some_and(is_enough) {
                (seen.was_well, seen.unwell_since, seen.trouble) = (true, None, None);
                continue;
            }
            let is_old = status
                .as_ref()
                .is_some_and(|it| it.failed_at().is_some() && it.failed_at() == seen.old_failure.as_deref());
            let trouble = match &status {
                Some(status) => status.unreadable().or_else(|| status.refusal().filter(|_| !is_old)),
                None => Some(Problem::doubtful(Cause::ObjectMissing, "does not exist")),
            };
            if let Some(problem) = trouble.map(|problem| problem.about(&address)) {
                let since = seen.trouble.filter(|(cause, _)| *cause == problem.cause).map_or(now, |(_, since)| since);
                seen.trouble = Some((problem.cause, since));
                let borne = match problem.class {
                    _ if !policy.fail_early => self.step.timeout(),
                    Class::Passing => policy.retry_limit.0,
                    Class::Doubtful => policy.patience.0,
                    Class::Lasting => Duration::ZERO,
                };
                if now >= since + borne {
                    return Err(problem);
                }
                review.alarms.push(since + borne);
                troubled.get_or_insert(problem);
            }
            let Some(status) = status else { continue };
            let looks_at =
                *seen.unwell_since.get_or_insert(now) + if seen.was_well { Duration::ZERO } else { LOOK_BELOW_AFTER };
            review.alarms.push(looks_at);
            if now >= looks_at && !is_old && status.is_local() && !matches!(self.awaited, Awaited::Read) {
                review.suspects.extend(status.suspects(&catalogue).into_iter().map(|suspect| (suspect, name.clone())));
            }
            review.delay.get_or_insert_with(|| status.delay().about(&address));
        }
        review.delay = troubled.or(review.delay);
        Ok(review)
    }

    /// What Argo CD must be asked to do about an Application, since it would not soon do so itself.
    fn request_for(&mut self, name: &str, alarms: &mut Vec<Instant>) -> Option<(&'static str, Value)> {
        let (live, seen) = (self.known.get(name)?, self.seen.get_mut(name)?);
        let (status, root) = (Status(live), self.known.get(&self.root.name)?);
        let refresh = ("refresh", json!({"metadata": {"annotations": {REFRESH: "normal"}}}));
        let is_from_root =
            ["repoURL", "targetRevision"].iter().all(|it| live["spec"]["source"][it] == root["spec"]["source"][it]);
        // Someone else may have pushed since, so one refresh is all that it takes.
        let is_behind = self.commit.as_ref().is_some_and(|commit| live["status"]["sync"]["revision"] != **commit);
        if is_behind && is_from_root && status.is_read() && !std::mem::replace(&mut seen.was_refreshed, true) {
            return Some(refresh);
        }
        let may_pass = status.failed_at() == seen.old_failure.as_deref()
            || status.refusal().is_some_and(|it| it.class == Class::Passing);
        let request = if status.unreadable().is_some() {
            refresh
        } else if status.has_given_up() && !status.is_well() && may_pass && self.step.policy().restart_failed {
            let policy = &live["spec"]["syncPolicy"];
            let sync = json!({"prune": policy["automated"]["prune"] == true, "syncOptions": policy["syncOptions"]});
            (
                "sync",
                json!({"operation": {"initiatedBy": {"username": "kubesquall"}, "sync": sync, "retry": policy["retry"]}}),
            )
        } else {
            return None;
        };
        let now = Instant::now();
        let is_due = seen.asked_at.is_none_or(|asked| now >= asked + ASK_AGAIN_AFTER);
        seen.asked_at = if is_due { Some(now) } else { seen.asked_at };
        alarms.extend(seen.asked_at.map(|asked| asked + ASK_AGAIN_AFTER));
        is_due.then_some(request)
    }

    fn is_reached(&self, review: &Review) -> bool {
        match self.awaited {
            Awaited::Objects(_) => self.unmade().is_none(),
            Awaited::Read | Awaited::Healthy => review.delay.is_none(),
        }
    }

    /// The first awaited object that no Application has made.
    fn unmade(&self) -> Option<&String> {
        let Awaited::Objects(objects) = &self.awaited else { return None };
        let names = self.names();
        let resources = names.iter().filter_map(|name| self.known.get(name)).flat_map(|live| Status(live).resources());
        let made: Vec<String> = resources
            .filter(|it| it["status"] == "Synced" || it["health"]["status"] == "Healthy")
            .map(|it| format!("{}/{}/{}", text(&it["namespace"]), text(&it["kind"]), text(&it["name"])))
            .collect();
        objects.iter().find(|object| !made.iter().any(|made| made.eq_ignore_ascii_case(object)))
    }

    fn never_made(&self) -> Problem {
        let summary = format!("is healthy, but has not made {}", self.unmade().map_or("", String::as_str));
        Problem::passing(Cause::ObjectMissing, summary).about(&self.root)
    }

    /// When all will have been healthy for the settle period.
    fn settles_at(&mut self) -> Instant {
        let (since, settle) = (*self.well_since.get_or_insert_with(Instant::now), self.step.policy().settle.0);
        let has_long_been_well = |live: &Live| {
            let status = &live["status"];
            let times = [&status["health"]["lastTransitionTime"], &status["operationState"]["finishedAt"]];
            times
                .iter()
                .filter_map(|time| text(time).parse::<Timestamp>().ok())
                .all(|time| time + settle <= self.step.host().now())
        };
        let is_settled = !self.has_waited && self.known.values().all(has_long_been_well);
        if matches!(self.awaited, Awaited::Healthy) && !is_settled { since + settle } else { since }
    }
}

/// Adds the Application that an object's trouble holds up.
fn blame(problem: Problem, watched: &BTreeMap<Address, SmolStr>) -> Problem {
    let owner = watched.iter().find(|(address, _)| problem.object == Some(address.to_string()));
    problem.shown_by(owner.map(|(_, name)| format!("Argo CD's Application {name} waits for it")))
}
