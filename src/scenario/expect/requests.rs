//! Expectations on the subject's requests.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Expect, pattern::diff};
use crate::{
    fault::Match,
    period::Period,
    trace::{Entry, Event, Sent},
};

/// How many requests of some sort the subject sends. With no number, at least one.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Requests {
    /// Which requests count.
    #[serde(rename = "match")]
    pub matching: Match,
    /// Only those that are sent this long after its start, or later.
    after: Option<Period>,
    /// Only those that are sent sooner than this after its start.
    before: Option<Period>,
    /// Exactly this many.
    count: Option<usize>,
    /// This many or more.
    at_least: Option<usize>,
    /// This many or fewer.
    at_most: Option<usize>,
}

impl Expect {
    pub(super) fn unmet_by_requests(&self, trace: &[Entry], began: Duration) -> Vec<String> {
        let mut sent = Vec::new();
        for Entry { at, event } in trace {
            if let Event::Request(request) = event {
                sent.push((at.saturating_sub(began), request));
            }
        }
        let mut unmet: Vec<String> = self.requests.iter().filter_map(|requests| requests.unmet(&sent)).collect();
        let writes = sent.iter().filter(|(_, sent)| sent.writes).count();
        if let Some(wanted) = self.writes.filter(|wanted| *wanted != writes) {
            unmet.push(format!("expected {wanted} writes, but it made {writes}"));
        }
        unmet.extend(self.unmet_by_order(&sent));
        unmet
    }

    fn unmet_by_order(&self, sent: &[(Duration, &Sent)]) -> Vec<String> {
        let (mut unmet, mut firsts) = (Vec::new(), Vec::new());
        for matching in &self.order {
            let is_read = matching.verb.is_some_and(|verb| !verb.writes());
            match sent.iter().position(|(_, sent)| (sent.writes || is_read) && matching.picks(sent)) {
                Some(first) => firsts.push((first, format!("{matching}"), if is_read { "read" } else { "written" })),
                None => unmet.push(format!("expected a {} of {matching}", if is_read { "read" } else { "write" })),
            }
        }
        if let Some([(_, earlier, how), (_, later, _)]) = firsts.windows(2).find(|pair| pair[0].0 >= pair[1].0) {
            let mut as_sent = firsts.clone();
            as_sent.sort();
            let [expected, found] =
                [&firsts, &as_sent].map(|list| list.iter().map(|(_, name, _)| format!("{name}\n")).collect::<String>());
            unmet.push(format!("expected {earlier} to be {how} before {later} {}", diff(&expected, &found)));
        }
        unmet
    }
}

impl Requests {
    fn unmet(&self, sent: &[(Duration, &Sent)]) -> Option<String> {
        let counts = |(at, sent): &&(Duration, &Sent)| {
            self.after.is_none_or(|limit| *at >= limit.0)
                && self.before.is_none_or(|limit| *at < limit.0)
                && self.matching.picks(sent)
        };
        let count = sent.iter().filter(counts).count();
        let wanted = match *self {
            Self { count: Some(exactly), .. } if count != exactly => exactly.to_string(),
            Self { at_least: Some(least), .. } if count < least => format!("at least {least}"),
            Self { at_most: Some(most), .. } if count > most => format!("at most {most}"),
            Self { count: None, at_least: None, at_most: None, .. } if count == 0 => "some".into(),
            _ => return None,
        };
        let after = self.after.map(|limit| format!(" after {limit}")).unwrap_or_default();
        let before = self.before.map(|limit| format!(" in the first {limit}")).unwrap_or_default();
        Some(format!("expected {wanted} requests that match {}{after}{before}, but there were {count}", self.matching))
    }
}
