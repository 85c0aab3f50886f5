//! The search itself: fault-free runs, then schedules on every core until the time is up.

use std::{
    collections::BTreeMap,
    num::NonZero,
    sync::{OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use strum::IntoEnumIterator;

use super::{Error, Exploration, Explored, Finding, points::Points, random::combination, shrink::shrink, sweep::sweep};
use crate::{
    cloud::Cloud,
    cluster::real::Real,
    command,
    fault::Fault,
    scenario::{
        Check, Checks,
        checks::{Evidence, Judge, Trouble},
        play::{self, Play},
    },
};

/// How short a fault may be made: on the paused clock, and on the wall clock, where it must outlast a slow machine.
const SHORTEST: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(10));

/// How a search is going.
pub enum Progress<'a> {
    /// The fault-free runs are over.
    Learned {
        /// How many requests one sends.
        requests: usize,
        /// How many single faults there are to try.
        sweep: usize,
    },
    /// This many schedules have been judged.
    Tried(usize),
    /// A finding has been confirmed.
    Found(&'a Finding),
}

struct Search<'a> {
    exploration: &'a Exploration,
    /// One for each cloud, with whether it has seen its fault-free runs.
    judges: Vec<(&'a Cloud, Judge<'a>, OnceLock<bool>)>,
    selected: Checks,
    /// The scenario's own faults.
    background: Vec<Fault>,
    jobs: usize,
    shortest: Duration,
    progress: &'a (dyn Fn(Progress<'_>) + Sync),
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    next: usize,
    explored: Explored,
    /// By name, and whether it is accepted.
    bugs: BTreeMap<(String, bool), Bug>,
    error: Option<Error>,
}

struct Bug {
    finding: Finding,
    seen: usize,
    /// The position of the earliest schedule that is being confirmed, or has been. The earliest is the likeliest.
    claimed: Option<usize>,
    confirmed: Option<usize>,
}

pub fn run(
    exploration: &Exploration,
    real: Option<&Real>,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Explored, Error> {
    let (trial, began) = (&exploration.trial, Instant::now());
    let subject = trial.scenario.subject.as_ref().ok_or(Error::BadInput("there is no subject to explore".into()))?;
    let stop = trial.setting.stop.child_token();
    let asked = trial.setting.checks.clone().or(trial.scenario.checks.clone());
    let judged = asked.clone().unwrap_or_else(|| Check::iter().collect());
    let play = Play { hurried: true, stop: &stop, ..trial.play(subject, &[], real) };
    let clouds = if exploration.clouds.is_empty() { std::slice::from_ref(&trial.cloud) } else { &exploration.clouds };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    // A command spends some of its time waiting.
    let jobs = exploration.jobs.map_or(cores + if play.is_paused() { 0 } else { cores.div_ceil(2) }, NonZero::get);
    let search = Search {
        exploration,
        judges: clouds
            .iter()
            .map(|cloud| (cloud, Judge::new(Play { cloud, ..play }, judged.clone()), OnceLock::new()))
            .collect(),
        selected: asked.unwrap_or_else(|| Check::usual(subject)),
        background: trial.scenario.faults.iter().chain(&trial.more_faults).cloned().collect(),
        jobs: if real.is_some() || trial.needs_the_machine() { 1 } else { jobs },
        shortest: if play.is_paused() { SHORTEST.0 } else { SHORTEST.1 },
        progress,
        tally: Mutex::default(),
    };
    let (finished, finish) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let (stop, search) = (&stop, &search);
        scope.spawn(move || {
            // Either the time is up or the search is over.
            let _ = finish.recv_timeout(exploration.budget);
            stop.cancel();
        });
        on_threads(1, |_| search.run(subject.is_engine(), began, || stop.is_cancelled()));
        drop(finished);
    });
    search.result()
}

/// The simulator needs a deep stack.
fn on_threads<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let spawn = |number| thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, move || work(number));
        let threads: Vec<_> = (0..count).map(|number| spawn(number).expect("a thread starts")).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

impl Search<'_> {
    fn run(&self, is_engine: bool, began: Instant, is_over: impl Fn() -> bool + Sync) {
        if !self.has_learned(0) {
            return;
        }
        // A bug that is met later than this could not be confirmed in time.
        let (budget, baseline) = (self.exploration.budget, self.judges[0].1.baseline());
        let last_start = budget - (began.elapsed() * 2).min(budget / 4);
        let points = Points::of(&baseline);
        let sweep = sweep(&points, is_engine, baseline.failed_rerun.is_none());
        let singles = sweep.len() * self.judges.len();
        {
            let coverage = &mut self.tally.lock().explored.coverage;
            (coverage.writes, coverage.reads) = (points.writes.len(), points.reads.len());
            coverage.sweep = self.exploration.shard.unwrap_or_default().share_of(singles);
        }
        (self.progress)(Progress::Learned { requests: baseline.requests.len(), sweep: singles });
        on_threads(self.jobs, |_| {
            while let Some(position) = self.next_position().filter(|_| !is_over() && began.elapsed() < last_start) {
                // Each round of the sweep gives every fault another cloud.
                let cloud = (position % sweep.len() + position / sweep.len()) % self.judges.len();
                let mut faults = self.background.clone();
                match position.checked_sub(singles) {
                    None => faults.push(sweep[position % sweep.len()].clone()),
                    Some(number) => faults.extend(combination(&sweep, self.exploration.trial.seed, number)),
                }
                if self.has_learned(cloud) {
                    self.attempt(cloud, &faults, position, position < singles);
                }
            }
        });
    }

    fn next_position(&self) -> Option<usize> {
        let mut tally = self.tally.lock();
        let position = self.exploration.shard.unwrap_or_default().next_from(tally.next);
        tally.next = position.checked_add(1)?;
        (tally.error.is_none() && self.exploration.schedules.is_none_or(|most| position < most)).then_some(position)
    }

    /// Makes a cloud's two fault-free runs and a rerun, if they have not been made, and judges them too.
    fn has_learned(&self, cloud: usize) -> bool {
        let (profile, judge, learned) = &self.judges[cloud];
        let learn = || {
            let runs: Result<Vec<Evidence>, Trouble> = match self.jobs {
                1 => [true, false].into_iter().map(|with_rerun| judge.learn(with_rerun)).collect(),
                _ => on_threads(2, |number| judge.learn(number == 0)).into_iter().collect(),
            };
            let runs = runs?;
            for violation in judge.judge(&runs[0])? {
                self.consider(cloud, Finding::new(violation, &runs[0], profile), None);
            }
            Ok(())
        };

        *learned.get_or_init(|| match learn() {
            Ok(()) => true,
            Err(Trouble::Play(play::Error::Stopped)) if cloud > 0 => false,
            Err(trouble) => {
                self.tally.lock().error.get_or_insert(explain(trouble, profile));
                false
            }
        })
    }

    /// What a run among `faults` shows, and whether any of them struck.
    fn observe(&self, cloud: usize, faults: &[Fault]) -> Result<(Vec<Finding>, bool), Trouble> {
        let (profile, judge, _) = &self.judges[cloud];
        let run = judge.observe(faults, judge.checks())?;
        if let Some(doubt) = run.doubts.first() {
            return Err(Trouble::Doubt(doubt.clone()));
        }
        let findings = judge.judge(&run)?.into_iter().map(|violation| Finding::new(violation, &run, profile));
        Ok((findings.collect(), !run.struck.is_empty()))
    }

    fn attempt(&self, cloud: usize, faults: &[Fault], position: usize, is_single: bool) {
        let observed = match self.observe(cloud, faults) {
            Err(Trouble::Play(play::Error::Stopped | play::Error::Real(crate::cluster::real::Error::Interrupted))) => {
                return;
            }
            Err(Trouble::Play(play::Error::Unfit(unfit))) if unfit.beforehand => Ok((Vec::new(), false)),
            observed => observed,
        };
        let mut tally = self.tally.lock();
        let Explored { schedules, coverage, .. } = &mut tally.explored;
        *if is_single { &mut coverage.swept } else { &mut coverage.random } += 1;
        let findings = match observed {
            Ok((findings, struck)) => {
                (*schedules, coverage.idle) = (*schedules + 1, coverage.idle + usize::from(!struck));
                findings
            }
            Err(trouble) => {
                let faults: Vec<String> = faults.iter().map(Fault::to_string).collect();
                coverage.note_doubt(Some(format!("{trouble}, with {}", faults.join(" and "))));
                coverage.inconclusive += 1;
                Vec::new()
            }
        };
        (self.progress)(Progress::Tried(*schedules));
        drop(tally);
        findings.into_iter().for_each(|finding| self.consider(cloud, finding, Some(position)));
    }

    /// Counts a finding, and shrinks and confirms it if no earlier schedule has shown the same.
    fn consider(&self, cloud: usize, mut finding: Finding, schedule: Option<usize>) {
        let position = schedule.map_or(cloud, |schedule| schedule.saturating_add(self.judges.len()));
        let name = finding.violation.name.clone();
        finding.position = position;
        let accepted =
            |finding: &Finding| self.exploration.accepted.iter().find(|entry| entry.covers(&name, &finding.faults));
        finding.reason = accepted(&finding).map(|entry| entry.reason.clone());
        let counts = finding.reason.is_none() && self.selected.contains(&finding.violation.check);
        let key = (name.clone(), finding.reason.is_some());
        {
            let mut tally = self.tally.lock();
            let bug = tally.bugs.entry(key.clone()).or_insert(Bug {
                finding: finding.clone(),
                seen: 0,
                claimed: None,
                confirmed: None,
            });
            // Every shard makes the runs with no fault, so they are not counted.
            bug.seen += usize::from(schedule.is_some());
            if bug.confirmed.is_none() && position < bug.finding.position {
                bug.finding = finding.clone();
            }
            if !counts || bug.claimed.is_some_and(|earlier| earlier <= position) {
                return;
            }
            bug.claimed = Some(position);
        }
        let shows = |faults: &[Fault]| {
            self.observe(cloud, faults)
                .ok()?
                .0
                .into_iter()
                .find(|again| again.violation.name == name && accepted(again).is_none())
        };
        let smallest = shrink(finding.faults, self.shortest, shows);
        let mut tally = self.tally.lock();
        let bug = tally.bugs.get_mut(&key).expect("it was entered above");
        match smallest {
            Some(smallest) if bug.confirmed.is_none_or(|other| position < other) => {
                if bug.confirmed.replace(position).is_none() {
                    (self.progress)(Progress::Found(&smallest));
                }
                bug.finding = Finding { position, ..smallest };
            }
            Some(_) => {}
            None => bug.claimed = bug.confirmed,
        }
    }

    fn result(self) -> Result<Explored, Error> {
        let Tally { mut explored, bugs, error, .. } = self.tally.into_inner();
        if let Some(error) = error {
            return Err(error);
        }
        for Bug { finding, seen, confirmed, .. } in bugs.into_values() {
            let list = match confirmed {
                Some(_) => &mut explored.findings,
                None if finding.reason.is_some() => &mut explored.accepted,
                None if self.selected.contains(&finding.violation.check) => &mut explored.unconfirmed,
                None => &mut explored.advice,
            };
            list.push(Finding { seen, ..finding });
        }
        explored.sort();
        Ok(explored)
    }
}

fn explain(trouble: Trouble, cloud: &Cloud) -> Error {
    match trouble {
        Trouble::FailsAnyway(ending) => Error::FailsAnyway { cloud: cloud.name.clone(), ending },
        Trouble::Play(play::Error::Stopped) => {
            Error::Inconclusive("the runs with no fault had not ended when the budget was spent".into())
        }
        Trouble::Play(error @ (play::Error::Command(command::Error::Start { .. }) | play::Error::Given(_))) => {
            Error::BadInput(error.to_string())
        }
        trouble => Error::Inconclusive(trouble.to_string()),
    }
}
