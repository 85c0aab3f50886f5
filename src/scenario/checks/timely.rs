//! The checks on how a subject meets a fault: `survives`, `explains` and `prompt`.

use std::{collections::BTreeMap, time::Duration};

use super::{Baseline, Evidence, Violation, evidence::Struck};
use crate::{
    cloud::Plugin,
    fault::{Fault, Kind, Match, Nature, RetryAfter, Verb},
    scenario::{Outcome, play::Play},
    trace::{Entry, Event, Sent, StepState},
};

const SOON: Duration = Duration::from_secs(30);

/// What passing faults may add up to and still be well within the engine's retry limit: time, and strikes.
const PASSES_WITHIN: (Duration, u32) = (Duration::from_secs(120), 6);

/// A 403 is usually lasting, so nobody is expected to retry it for long.
const RIGHTS_COME_WITHIN: Duration = Duration::from_secs(20);

pub fn survives(run: &Evidence, baseline: &Baseline, play: &Play<'_>) -> Option<Violation> {
    // A broken API group need not pass to be survived, if the subject neither uses it nor deletes a namespace.
    let is_beside_the_point = |struck: &Struck| {
        let Kind::ApiserviceUnavailable(lost) = &struck.fault.kind else { return false };
        let group = lost.name.split_once('.').unwrap_or_default().1;
        let is_affected = |sent: &Sent| {
            sent.info.group == group
                || sent.object == lost.name
                || (sent.info.verb == Verb::Delete && sent.info.resource == "namespaces")
        };
        !baseline.requests.is_empty() && !baseline.requests.iter().any(is_affected)
    };
    // The engine promises a way round these, though they last.
    let has_way_round = |struck: &Struck| match &struck.fault.kind {
        _ if !play.subject.is_engine() => false,
        Kind::CrdNotEstablished(stuck) => stuck.stranded,
        Kind::ExecMissing(missing) => missing.logged_in && play.cloud.plugin().and_then(Plugin::identity).is_some(),
        _ => false,
    };
    let is_survivable =
        all_pass(run) || matches!(&run.struck[..], [only] if is_beside_the_point(only) || has_way_round(only));
    match run.succeeded() || run.timing.was_cut {
        true => None,
        false if is_survivable => Some(Violation::gave_up(run)),
        false => dropped_step(run).map(|step| Violation::dropped(run, step)),
    }
}

/// A step that a fault elsewhere kept from starting, though all that it needs was done.
fn dropped_step(run: &Evidence) -> Option<&str> {
    let states = run.trace.iter().filter_map(|entry| match &entry.event {
        Event::Step { name, state, .. } => Some((name.as_str(), *state)),
        _ => None,
    });
    let last_states: BTreeMap<&str, StepState> = states.collect();
    let is = |step: &str, state| last_states.get(step) == Some(&state);
    let mut steps = run.plan.as_ref().filter(|_| !run.struck.is_empty())?.needs();
    let (step, _) = steps
        .find(|(step, needs)| is(step, StepState::Skipped) && needs.iter().all(|need| is(need, StepState::Done)))?;
    Some(step)
}

pub fn explains(run: &Evidence) -> Option<Violation> {
    let names = |struck: &Struck| {
        let entry = struck.fault.kind.entry();
        run.ending.causes.iter().any(|cause| *cause == entry.name || entry.shows_as.contains(cause))
    };
    let has_failed = matches!(run.ending.outcome, Outcome::Fails | Outcome::Blocked) && !run.timing.was_cut;
    let is_due = has_failed && !run.struck.is_empty() && !run.was_killed();
    (is_due && !run.struck.iter().any(names)).then(|| Violation::unexplained(run))
}

pub fn prompt(run: &Evidence, baseline: &Baseline) -> Option<Violation> {
    let own = |time: Duration| time.saturating_sub(run.timing.hurried);
    if run.succeeded() {
        let allowed = run.struck.iter().map(|struck| hindrance(&struck.fault) + SOON).sum::<Duration>();
        let late = own(run.took).checked_sub(baseline.took + allowed).filter(|_| all_pass(run))?;
        return Some(Violation::slow_to_resume(run, late + SOON));
    }
    // With several faults, there is no telling which one it waited for.
    let [Struck { fault, lasted: true }] = &run.struck[..] else { return None };
    let is_strike = |entry: &&Entry| matches!(entry.event, Event::Fault { .. });
    let struck_at = run.trace.iter().find(is_strike).filter(|_| fault.kind.entry().nature == Nature::Lasting)?.at;
    // Steps that do not need the failed one may go on.
    let is_stop =
        |entry: &&Entry| matches!(entry.event, Event::Step { state: StepState::Failed | StepState::Blocked, .. });
    let stopped = run.trace.iter().find(is_stop).map_or(run.began + run.took, |entry| entry.at);
    // It may not look at what the fault struck until the point at which a fault-free run ends.
    let at_last = (struck_at + fault.kind.exits_after().unwrap_or_default()).max(run.began + baseline.took);
    // The engine cannot tell when a program that it starts is going to write.
    let is_own_write =
        |entry: &&Entry| matches!(&entry.event, Event::Request(sent) if sent.writes && sent.step.is_some());
    let foreseen = run.trace.iter().find(is_own_write).filter(|_| is_foreseeable(run, baseline, fault));
    let late = own(stopped.saturating_sub(foreseen.map_or(at_last, |write| write.at)));
    (late > SOON).then(|| Violation::slow_to_stop(run, late))
}

/// Whether the plan and discovery together show, before anything is written, that it cannot work.
fn is_foreseeable(run: &Evidence, baseline: &Baseline, fault: &Fault) -> bool {
    let (Kind::ApiRemoved(removed), Some(plan)) = (&fault.kind, &run.plan) else { return false };
    let is_in_discovery =
        fault.schedule.from == fault.kind.entry().usual.from && fault.schedule.matching == Match::default();
    is_in_discovery
        && baseline.requests.iter().any(|sent| {
            let is_listed = |step: &String| plan.lists_built_in(step, &removed.api_version, &sent.object);
            sent.writes
                && removed.covers(&sent.info.group, &sent.info.version, &sent.info.resource)
                && sent.step.as_ref().is_some_and(is_listed)
        })
}

/// Whether faults struck, and all were such as a patient subject outlasts.
fn all_pass(run: &Evidence) -> bool {
    let faults = || run.struck.iter().map(|struck| &struck.fault);
    let passes = |fault: &Fault| {
        let is_brief = !matches!(fault.kind, Kind::RbacDelayed(_)) || hindrance(fault) <= RIGHTS_COME_WITHIN;
        let ends = fault.schedule.lasts.is_some() || fault.schedule.times.is_some();
        fault.kind.entry().nature == Nature::Passing && ends && is_brief
    };
    !run.struck.is_empty()
        && faults().all(passes)
        && faults().map(hindrance).sum::<Duration>() <= PASSES_WITHIN.0
        && faults().filter_map(|fault| fault.schedule.times).fold(0, u32::saturating_add) <= PASSES_WITHIN.1
}

/// How long a passing fault holds up even the quickest subject.
fn hindrance(fault: &Fault) -> Duration {
    let seconds = |after: Option<RetryAfter>| after.map_or(Duration::ZERO, RetryAfter::duration);
    let each = match &fault.kind {
        Kind::Throttled(throttled) => seconds(throttled.retry_after),
        Kind::ServerError(error) => seconds(error.retry_after),
        Kind::Latency(latency) => latency.delay.0,
        Kind::EtcdTimeout(timeout) => timeout.after.0,
        _ => Duration::ZERO,
    };
    fault.schedule.lasts.unwrap_or_default().0 + each * fault.schedule.times.unwrap_or(1)
}
