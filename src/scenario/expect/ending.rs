//! Expectations on how the subject ends, and on what it says.

use serde_json::Value;

use super::{
    Expect,
    pattern::{Pattern, diff},
};
use crate::{
    cause::Cause,
    fault,
    input::OneOrMany,
    period::Period,
    scenario::{Ending, Outcome, play::Played},
};

/// How many of an output's last lines are set against the expected ones.
const COMPARED_LINES: usize = 200;

impl Expect {
    pub(super) fn unmet_by_ending(&self, ending: &Ending) -> Option<String> {
        let wanted = self.outcome();
        let causes = ending.causes.iter().map(Cause::to_string).collect::<Vec<_>>().join(", ");
        let with_causes = if causes.is_empty() { String::new() } else { format!(" ({causes})") };
        let is_named = |cause: &Cause| {
            let shows_as = fault::Entry::of(*cause).map_or(&[][..], |entry| entry.shows_as);
            ending.causes.iter().any(|named| named == cause || shows_as.contains(named))
        };
        if let Some(code) = self.exit_code.filter(|code| ending.exit_code != Some(*code)) {
            let got = ending.exit_code.map_or("it did not exit".into(), |code| format!("got {code}"));
            Some(format!("expected exit code {code}, but {got}{with_causes}"))
        } else if wanted != ending.outcome && (wanted, ending.outcome) != (Outcome::Fails, Outcome::Blocked) {
            Some(format!("expected outcome `{wanted}`, but got `{}`{with_causes}", ending.outcome))
        } else {
            let cause = self.cause.filter(|cause| !is_named(cause))?;
            Some(format!("expected cause `{cause}`, but the subject named another{with_causes}"))
        }
    }

    pub(super) fn unmet_by_time(&self, played: &Played) -> Option<String> {
        let wanted = match (self.within, self.not_before) {
            (Some(limit), _) if played.took > limit.0 => format!("within {limit}"),
            (_, Some(limit)) if played.took < limit.0 => format!("no sooner than after {limit}"),
            _ => return None,
        };
        Some(format!("expected it to end {wanted}, but it took {}", Period(played.took)))
    }

    pub(super) fn unmet_by_output(&self, output: &str) -> Vec<String> {
        let whole = Value::from(output.trim_end());
        let is_said = |words: &&Pattern| match &words.written {
            Value::Object(_) => words.fits(&whole),
            written => output.to_lowercase().contains(&plain(written).to_lowercase()),
        };
        let unsaid = self.says.0.iter().filter(|words| !is_said(words)).map(|words| ("to say", words));
        let said = self.never_says.0.iter().filter(is_said).map(|words| ("not to say", words));
        let mut unmet: Vec<String> =
            unsaid.chain(said).map(|(wanted, words)| format!("expected it {wanted} {}", words.written)).collect();
        if let Some(wanted) = self.output.as_ref().filter(|wanted| wanted.trim_end() != output.trim_end()) {
            let lines: Vec<&str> = output.lines().collect();
            let last = lines[lines.len().saturating_sub(COMPARED_LINES + wanted.lines().count())..].join("\n");
            unmet.push(format!("its output differs {}", diff(wanted, &last)));
        }
        unmet
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Reads texts and `{$regex: …}`. Any other pattern fits no output, and under `never-says` could never fail.
pub fn words<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<OneOrMany<Pattern>, D::Error> {
    let list: OneOrMany<Pattern> = serde::Deserialize::deserialize(deserializer)?;
    let is_words = |words: &Pattern| match &words.written {
        Value::Object(fields) => fields.contains_key("$regex"),
        written => !written.is_array() && !written.is_null(),
    };
    match list.0.iter().all(is_words) {
        true => Ok(list),
        false => Err(serde::de::Error::custom("expected text or {$regex: …}; put text that has `: ` in quotes")),
    }
}
