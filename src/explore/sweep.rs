//! Every single fault worth trying, the likeliest to show a bug first.

use std::time::Duration;

use super::points::{Point, Points};
use crate::{
    cause::Cause,
    fault::{
        AdmissionDenied, ApiserverRestart, CATALOGUE, Conflict, ConnectionRefused, ConnectionReset, ConnectionTimeout,
        ContainerExit, CrdNotEstablished, EtcdTimeout, Fault, ImagePullFails, LostReply, Match, Nature, NeverReady,
        OutOfMemory, ReplyLost, RetryAfter, ServerError, ServiceUnavailable, SubjectKilled, Throttled,
        TlsHandshakeTimeout, TokenExpires, Trigger, Verb, WatchClosed, WatchExpired, WatchSilent, WebhookUnavailable,
    },
    period::Period,
    trace::StepState,
};

/// These would blame a sound command: it cannot tell them from the truth, or can only wait them out in real time.
const NOT_FOR_COMMANDS: [Cause; 10] = [
    Cause::StaleRead,
    Cause::ApiRemoved,
    Cause::VolumePending,
    Cause::NamespaceTerminating,
    Cause::Leftover,
    Cause::WatchSilent,
    Cause::ExecHangs,
    Cause::ConnectionTimeout,
    Cause::TlsHandshakeTimeout,
    Cause::KubeconfigMissing,
];

/// Faults in lanes that advance side by side, so that a short search gets a little way along each.
#[derive(Default)]
struct Lanes(Vec<(usize, Fault)>);

impl Lanes {
    /// The lane's first fault takes its turn at `start`, and each next one `stride` later.
    fn add(&mut self, start: usize, stride: usize, faults: impl IntoIterator<Item = Fault>) {
        self.0.extend((start..).step_by(stride).zip(faults));
    }
}

/// `is_engine` asks for the faults that only a subject held to all six checks must cope with.
pub fn sweep(points: &Points, is_engine: bool, can_rerun: bool) -> Vec<Fault> {
    let (writes, reads) = (|| points.writes.iter(), || points.reads.iter());
    let on_pods = |fault: Fault| points.workloads.iter().map(move |pods| fault.clone().matching(pods.clone()));
    let watches = || reads().filter(|point| point.verb == Verb::Watch);
    let brief = Duration::from_secs(20);
    let mut lanes = Lanes::default();

    lanes.add(0, 10, writes().map(|point| point.at_write(ReplyLost::default())));
    lanes.add(1, 10, writes().map(refusal));
    let dies_later = ContainerExit { after: Some(Period::seconds(2)), then_at_once: true, ..ContainerExit::default() };
    lanes.add(2, 20, on_pods(dies_later.into()));
    lanes.add(5, 10, writes().map(|point| point.at_write(SubjectKilled::default())));
    lanes.add(12, 20, on_pods(ContainerExit::default().into()));
    lanes.add(15, 10, reads().map(|point| point.at(ServerError::default()).times(1)));
    let crds = writes().find(|point| point.resource() == "customresourcedefinitions");
    lanes.add(17, 10, crds.map(|_| CrdNotEstablished::default().into()));
    lanes.add(25, 20, writes().map(|point| point.at(ConnectionRefused::default()).lasting(brief)));
    lanes.add(35, 20, writes().map(|point| point.at(ServerError::default()).times(1)));
    lanes.add(38, 30, watches().map(|point| point.at(WatchClosed::default())));
    lanes.add(45, 30, writes().filter(|point| is_guarded(point)).map(webhook));
    lanes.add(48, 30, reads().map(|point| point.at(ConnectionRefused::default()).lasting(brief)));
    lanes.add(55, 40, on_pods(ImagePullFails::default().into()));
    lanes.add(60, 30, writes().map(|point| point.at(ApiserverRestart::default())));
    lanes.add(
        65,
        30,
        writes().map(|point| point.at_write(SubjectKilled { stored: false, ..SubjectKilled::default() })),
    );
    lanes.add(70, 40, on_pods(NeverReady::default().into()));
    let changes = writes().filter(|point| matches!(point.verb, Verb::Update | Verb::Patch));
    lanes.add(75, 40, changes.map(|point| point.at(Conflict::default())));
    lanes.add(80, 40, writes().map(|point| point.at_write(EtcdTimeout::default())));
    lanes.add(85, 40, writes().map(|point| point.at(Throttled::default()).times(2)));
    lanes.add(90, 40, writes().map(|point| point.at(TokenExpires::default())));
    lanes.add(95, 40, watches().map(|point| point.at(WatchExpired::default())));
    lanes.add(100, 40, on_pods(OutOfMemory::default().into()));

    let catalogue = || CATALOGUE.iter().filter(|entry| is_engine || !NOT_FOR_COMMANDS.contains(&entry.name));
    lanes.add(if is_engine { 3 } else { 50 }, if is_engine { 1 } else { 5 }, catalogue().map(|entry| entry.fault()));
    if is_engine {
        lanes.add(20, 20, writes().map(|point| point.at_write(ReplyLost { then: LostReply::Hangs })));
        lanes.add(22, 20, watches().map(|point| point.at(WatchSilent::default())));
        lanes.add(24, 20, reads().map(|point| point.at(ConnectionReset::default()).times(1)));
        lanes.add(26, 20, writes().map(|point| point.at(ConnectionTimeout::default())));
        lanes.add(28, 20, crds.map(|_| Fault::from(CrdNotEstablished { stranded: true }).forever()));
        lanes.add(30, 20, [Fault::from(TlsHandshakeTimeout::default()).times(1)]);
        let limiter = Throttled { retry_after: Some(RetryAfter(10)), enforced: true };
        // Like requests from two programs would pass for one that comes back early.
        lanes.add(32, 40, writes().filter(|point| point.has_step).map(|point| point.at(limiter.clone()).times(1)));
        let in_outside_steps = |fault: Fault| {
            let start = |step: &String| Trigger::Step(step.clone(), StepState::Running);
            points.outside_steps.iter().map(move |step| fault.clone().starting(start(step)))
        };
        let midway = SubjectKilled { after: Some(Period(Duration::from_millis(500))), ..SubjectKilled::default() };
        lanes.add(4, 5, in_outside_steps(midway.into()));
        lanes.add(21, 10, in_outside_steps(ServiceUnavailable::default().into()));
        if !points.outside_steps.is_empty() {
            let after = |effect| SubjectKilled { effect: Some(effect), ..SubjectKilled::default() }.into();
            lanes.add(23, 20, (1..=points.effects).map(after));
        }
        for (turn, step) in (60..).step_by(10).zip(points.steps.iter().skip(1)) {
            let passing = catalogue()
                .filter(|entry| entry.nature == Nature::Passing && entry.name != Cause::NamespaceTerminating);
            lanes.add(
                turn,
                7,
                passing.map(|entry| entry.fault().starting(Trigger::Step(step.clone(), StepState::Running))),
            );
        }
    }
    lanes.0.sort_by_key(|(turn, _)| *turn);
    let faults = lanes.0.into_iter().map(|(_, fault)| fault);
    faults.filter(|fault| can_rerun || fault.name() != Cause::SubjectKilled).collect()
}

/// A write that fails however often it is tried.
fn refusal(point: &Point) -> Fault {
    match point.verb != Verb::Delete && !matches!(point.resource(), "namespaces" | "secrets") {
        true => point.at(AdmissionDenied::default()),
        false => point.at(ServerError::default()).forever(),
    }
}

fn is_guarded(point: &Point) -> bool {
    point.verb != Verb::Delete
        && WebhookUnavailable::default().resources.iter().any(|resource| resource == point.resource())
}

/// With a `match`, it is only that object which the webhook guards.
fn webhook(point: &Point) -> Fault {
    let fault = point.at(WebhookUnavailable::default());
    let matching = Match { verb: None, ..fault.schedule.matching.clone() };
    fault.matching(matching)
}
