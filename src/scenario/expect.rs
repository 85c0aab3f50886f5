//! What a scenario expects, and holding a run to it.

use std::{collections::BTreeMap, time::Duration};

use serde::Deserialize;

use super::{Ending, Outcome, file::Several, play::Played};
use crate::{
    cause::Cause,
    fault::{self, Match, ObjectName, ObjectState, admin},
    period::Period,
    trace::{Entry, Event, Sent, StepState},
};

/// What is ready when the subject ends must still be ready this much later, where waiting is free.
const STAYS_READY_FOR: Duration = Duration::from_secs(300);

/// What must come of a run. By default, success.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expect {
    outcome: Option<Outcome>,
    cause: Option<Cause>,
    within: Option<Period>,
    says: Several<String>,
    never_says: Several<String>,
    ready: Several<ObjectName>,
    present: Several<ObjectName>,
    absent: Several<ObjectName>,
    writes: Option<usize>,
    requests: Vec<Requests>,
    order: Vec<Match>,
    steps: BTreeMap<String, Several<StepState>>,
}

/// How many requests of some sort the subject sends. With no number, at least one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Requests {
    #[serde(rename = "match")]
    matching: Match,
    before: Option<Period>,
    count: Option<usize>,
    at_least: Option<usize>,
    at_most: Option<usize>,
}

impl Expect {
    pub(super) fn failure() -> Self {
        Self { outcome: Some(Outcome::Fails), ..Self::default() }
    }

    pub(super) fn outcome(&self) -> Outcome {
        self.outcome.unwrap_or(if self.cause.is_some() { Outcome::Fails } else { Outcome::Succeeds })
    }

    /// Everything that does not hold.
    pub(super) async fn unmet(&self, played: &Played) -> Result<Vec<String>, admin::Error> {
        let trace = played.cluster.trace().entries();
        let mut unmet = self.unmet_by_ending(&played.ending);
        if let Some(limit) = self.within.filter(|limit| played.took > limit.0) {
            unmet.push(format!("expected it to end within {limit}, but it took {}", Period(played.took)));
        }
        unmet.extend(self.unmet_by_requests(&trace, played.began));
        unmet.extend(self.unmet_by_steps(&trace));
        unmet.extend(self.unmet_by_objects(played).await?);
        unmet.extend(self.unknown_kinds(played).await?);
        Ok(unmet)
    }

    /// The steps that it names.
    pub(super) fn steps(&self) -> impl Iterator<Item = &String> {
        let matches = self.requests.iter().map(|requests| &requests.matching).chain(&self.order);
        self.steps.keys().chain(matches.filter_map(|matching| matching.step.as_ref()))
    }

    /// There is nothing of a misspelt kind, so an expectation that there is none could not fail.
    async fn unknown_kinds(&self, played: &Played) -> Result<Vec<String>, admin::Error> {
        let counted = self.requests.iter().filter_map(|requests| requests.matching.kind.as_deref());
        let kinds = self.absent.0.iter().map(|name| name.kind.as_str()).chain(counted);
        let mut unknown = Vec::new();
        for kind in kinds.filter_map(|kind| kind.split('/').next()) {
            // The subject may have deleted the kind's CRD.
            let is_asked_for = |sent: &Sent| {
                Match::default().kind(kind).picks(sent)
                    || sent.object.starts_with(&format!("{}s.", kind.to_lowercase()))
            };
            if !played.cluster.admin().serves(kind).await?
                && !played.cluster.trace().requests().iter().any(is_asked_for)
            {
                unknown.push(format!("the cluster serves no kind `{kind}`, and the subject asked for none"));
            }
        }
        Ok(unknown)
    }

    fn unmet_by_ending(&self, ending: &Ending) -> Vec<String> {
        let mut unmet = Vec::new();
        let wanted = self.outcome();
        let causes = ending.causes.iter().map(Cause::to_string).collect::<Vec<_>>().join(", ");
        let with_causes = if causes.is_empty() { String::new() } else { format!(" ({causes})") };
        if wanted != ending.outcome && (wanted, ending.outcome) != (Outcome::Fails, Outcome::Blocked) {
            unmet.push(format!("expected outcome `{wanted}`, but got `{}`{with_causes}", ending.outcome));
        } else if let Some(cause) = self.cause {
            let shows_as = fault::Entry::of(cause).map_or(&[][..], |entry| entry.shows_as);
            if !ending.causes.iter().any(|named| *named == cause || shows_as.contains(named)) {
                unmet.push(format!("expected cause `{cause}`, but the subject named another{with_causes}"));
            }
        }
        let is_said = |text: &&String| ending.output.to_lowercase().contains(&text.to_lowercase());
        unmet.extend(
            self.says.0.iter().filter(|text| !is_said(text)).map(|text| format!("expected it to say {text:?}")),
        );
        unmet.extend(self.never_says.0.iter().filter(is_said).map(|text| format!("expected it not to say {text:?}")));
        unmet
    }

    fn unmet_by_requests(&self, trace: &[Entry], began: Duration) -> Vec<String> {
        let sent: Vec<(Duration, &Sent)> = trace
            .iter()
            .filter_map(
                |entry| if let Event::Request(sent) = &entry.event { Some((entry.at - began, sent)) } else { None },
            )
            .collect();
        let writes: Vec<&Sent> = sent.iter().map(|(_, sent)| *sent).filter(|sent| sent.writes).collect();
        let mut unmet: Vec<String> = self.requests.iter().filter_map(|requests| requests.unmet(&sent)).collect();
        if let Some(wanted) = self.writes.filter(|wanted| *wanted != writes.len()) {
            unmet.push(format!("expected {wanted} writes, but it made {}", writes.len()));
        }
        let mut previous: Option<(usize, &Match)> = None;
        for matching in &self.order {
            let Some(first) = writes.iter().position(|sent| matching.picks(sent)) else {
                unmet.push(format!("expected a write of {matching}"));
                continue;
            };
            if let Some((_, earlier)) = previous.replace((first, matching)).filter(|(position, _)| *position >= first) {
                unmet.push(format!("expected {earlier} to be written before {matching}"));
            }
        }
        unmet
    }

    fn unmet_by_steps(&self, trace: &[Entry]) -> Vec<String> {
        let list = |states: &[StepState]| states.iter().map(StepState::to_string).collect::<Vec<_>>().join(", ");
        let check = |(step, wanted): (&String, &Several<StepState>)| {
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

    async fn unmet_by_objects(&self, played: &Played) -> Result<Vec<String>, admin::Error> {
        let mut unmet = not_in_state(played, &self.ready.0, &ObjectState::Ready, "").await?;
        unmet.extend(not_in_state(played, &self.present.0, &ObjectState::Present, "").await?);
        unmet.extend(not_in_state(played, &self.absent.0, &ObjectState::Absent, "").await?);
        let clock = played.cluster.clock();
        if unmet.is_empty() && !self.ready.0.is_empty() && clock.is_paused() {
            clock.sleep(STAYS_READY_FOR).await;
            let mut remaining = Vec::new();
            // A finished Job may have been removed by now.
            for name in &self.ready.0 {
                remaining.extend((!played.cluster.admin().find(name).await?.is_empty()).then(|| name.clone()));
            }
            unmet = not_in_state(played, &remaining, &ObjectState::Ready, " five minutes later too").await?;
        }
        Ok(unmet)
    }
}

async fn not_in_state(
    played: &Played,
    names: &[ObjectName],
    state: &ObjectState,
    when: &str,
) -> Result<Vec<String>, admin::Error> {
    let mut unmet = Vec::new();
    for name in names {
        let (found, remark) = match played.cluster.admin().find(name).await {
            Err(error @ admin::Error::UnknownKind(_)) => (Vec::new(), format!(", but {error}")),
            Ok(found) if found.is_empty() => (found, ", but there is no such object".into()),
            found => (found?, String::new()),
        };
        if !state.holds(&found) {
            unmet.push(format!("expected {name} to be {state}{when}{remark}"));
        }
    }
    Ok(unmet)
}

impl Requests {
    fn unmet(&self, sent: &[(Duration, &Sent)]) -> Option<String> {
        let counts = |(at, sent): &&(Duration, &Sent)| {
            self.before.is_none_or(|limit| *at < limit.0) && self.matching.picks(sent)
        };
        let count = sent.iter().filter(counts).count();
        let wanted = match *self {
            Self { count: Some(exactly), .. } if count != exactly => exactly.to_string(),
            Self { at_least: Some(least), .. } if count < least => format!("at least {least}"),
            Self { at_most: Some(most), .. } if count > most => format!("at most {most}"),
            Self { count: None, at_least: None, at_most: None, .. } if count == 0 => "some".into(),
            _ => return None,
        };
        let when = self.before.map(|limit| format!(" in the first {limit}")).unwrap_or_default();
        Some(format!("expected {wanted} requests that match {}{when}, but there were {count}", self.matching))
    }
}
