//! What a scenario expects, and holding a run to it.

mod ending;
mod objects;
mod outside;
mod pattern;
mod requests;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::pattern::DIFF_KEY;
use self::{pattern::Pattern, requests::Requests};
use super::{Outcome, play::Played};
use crate::{
    cause::Cause,
    fault::{Match, ObjectName, admin},
    input::OneOrMany,
    period::Period,
    trace::{Entry, Event, StepState},
};

/// What must come of a run. By default, success.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expect {
    /// How the subject ends.
    outcome: Option<Outcome>,
    /// It fails and names this cause, or one that the fault of this name can show as.
    cause: Option<Cause>,
    /// The code that it exits with.
    exit_code: Option<i32>,
    /// It ends this soon after its start.
    within: Option<Period>,
    /// It ends no sooner than this after its start.
    not_before: Option<Period>,
    /// Its output has each of these texts, in any case, or `{$regex: …}`.
    #[serde(deserialize_with = "ending::words")]
    says: OneOrMany<Pattern>,
    /// Its output has none of these.
    #[serde(deserialize_with = "ending::words")]
    never_says: OneOrMany<Pattern>,
    /// Its whole output.
    output: Option<String>,
    /// These objects are ready when it ends and, on the paused clock, five minutes later.
    ready: OneOrMany<ObjectName>,
    /// These objects exist.
    present: OneOrMany<ObjectName>,
    /// These objects do not exist.
    absent: OneOrMany<ObjectName>,
    /// By `KIND/NAME`, what each object is like.
    objects: BTreeMap<ObjectName, Pattern>,
    /// For each pattern, how many things in the simulated services fit it, such as `"record *": 0`.
    outside: BTreeMap<String, usize>,
    /// It makes exactly this many writes.
    writes: Option<usize>,
    /// How many requests of each sort it sends.
    requests: Vec<Requests>,
    /// The first requests that fit each of these come in this order. Without a verb, only writes count.
    order: Vec<Match>,
    /// By name, the states that each step goes through, in order.
    steps: BTreeMap<String, OneOrMany<StepState>>,
}

impl Expect {
    pub(super) fn failure() -> Self {
        Self { outcome: Some(Outcome::Fails), ..Self::default() }
    }

    pub(super) fn outcome(&self) -> Outcome {
        let is_to_fail = self.cause.is_some() || self.exit_code.is_some_and(|code| code != 0);
        self.outcome.unwrap_or(if is_to_fail { Outcome::Fails } else { Outcome::Succeeds })
    }

    /// Everything that does not hold.
    pub(super) async fn unmet(&self, played: &Played) -> Result<Vec<String>, admin::Error> {
        let trace = played.cluster.trace().entries();
        let mut unmet = Vec::from_iter(self.unmet_by_ending(&played.ending));
        unmet.extend(self.unmet_by_output(&played.ending.output));
        unmet.extend(self.unmet_by_time(played));
        unmet.extend(self.unmet_by_requests(&trace, played.began));
        unmet.extend(self.unmet_by_steps(&trace));
        unmet.extend(self.unmet_outside(played));
        unmet.extend(self.unmet_by_objects(played).await?);
        unmet.extend(self.unknown_kinds(played).await?);
        Ok(unmet)
    }

    /// The steps that it names.
    pub(super) fn steps(&self) -> impl Iterator<Item = &String> {
        let matches = self.requests.iter().map(|requests| &requests.matching).chain(&self.order);
        self.steps.keys().chain(matches.filter_map(|matching| matching.step.as_ref()))
    }

    fn unmet_by_steps(&self, trace: &[Entry]) -> Vec<String> {
        let list = |states: &[StepState]| states.iter().map(StepState::to_string).collect::<Vec<_>>().join(", ");
        let check = |(step, wanted): (&String, &OneOrMany<StepState>)| {
            let state_of = |entry: &Entry| match &entry.event {
                Event::Step { name, state, .. } if name == step => Some(*state),
                _ => None,
            };
            let mut states: Vec<StepState> = trace.iter().filter_map(state_of).collect();
            states.dedup();
            let mut seen = states.iter();
            let holds = wanted.0.iter().all(|wanted| seen.any(|state| state == wanted));
            (!holds).then(|| {
                format!("expected step {step} to go through [{}], but it went [{}]", list(&wanted.0), list(&states))
            })
        };
        self.steps.iter().filter_map(check).collect()
    }
}
