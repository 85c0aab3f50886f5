//! Replacing what must not be committed. Each value gets one stand-in, wherever it appears.

mod names;
mod objects;
mod secrets;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Report, broken::Broken, pattern::pattern};
use crate::cause::Wording;

/// No more values than this are looked for outside the places that give them away.
const MOST_VALUES: usize = 100_000;

/// Account names that are no one's own, and that name programs and folders too.
const COMMON_WORDS: [&str; 14] = [
    "root",
    "admin",
    "ubuntu",
    "runner",
    "jenkins",
    "circleci",
    "vagrant",
    "docker",
    "postgres",
    "mysql",
    "grafana",
    "user",
    "nonroot",
    "linuxbrew",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Secret,
    Environment,
    Email,
    Account,
    User,
    Host,
    Address,
}

/// A private value, and where it stands.
type Span = (Range<usize>, Sort);

#[derive(Default)]
pub struct Privacy {
    keep_names: bool,
    /// The values that have been seen in a place that gives them away.
    known: BTreeMap<String, Sort>,
    /// Dotted names that are Kubernetes' own sort: API groups, webhooks and provisioners.
    groups: BTreeSet<String>,
    stand_ins: BTreeMap<Sort, BTreeMap<String, String>>,
}

impl Privacy {
    pub fn new(keep_names: bool) -> Self {
        Self { keep_names, ..Self::default() }
    }

    /// Learns from the whole report, and then replaces in the parts of it that are kept. It gives back `text`.
    pub fn replace(&mut self, report: &Report, text: &str, broken: &mut [Broken]) -> String {
        report.dump.objects.iter().for_each(|object| self.learn_object(object));
        self.learn_within(&report.text);
        let mut texts = vec![text.to_owned()];
        broken.iter_mut().for_each(|broken| objects::each_text(broken, &mut |text| texts.push(text.clone())));
        texts.iter().for_each(|text| self.groups.extend(names::groups(text)));
        for text in &texts {
            self.spans(text).into_iter().for_each(|(place, sort)| self.learn(&text[place], sort));
        }

        let known: Vec<(String, Sort)> = self.known.iter().map(|(value, sort)| (value.clone(), *sort)).collect();
        let values =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(known.iter().map(|one| &one.0));
        let values = values.expect("there are few enough values");
        let replace = |this: &mut Self, text: &str| {
            let mut spans = this.spans(text);
            let elsewhere = values.find_iter(text).filter(|found| stands_apart(text, found.range()));
            spans.extend(elsewhere.map(|found| (found.range(), known[found.pattern().as_usize()].1)));
            this.substitute(text, spans)
        };
        let text = replace(self, text);
        for broken in broken {
            self.blank_values(&mut broken.object);
            objects::each_text(broken, &mut |text| *text = replace(self, text));
        }
        text
    }

    /// How many values of each sort have been replaced.
    pub fn counts(&self) -> BTreeMap<&'static str, usize> {
        let name = |sort: &Sort| match sort {
            Sort::Secret => "secrets",
            Sort::Environment => "environment values",
            Sort::Email => "e-mail addresses",
            Sort::Account => "account and project ids",
            Sort::User => "user names and home folders",
            Sort::Host => "host names",
            Sort::Address => "addresses",
        };
        self.stand_ins.iter().map(|(sort, values)| (name(sort), values.len())).collect()
    }

    fn spans(&self, text: &str) -> Vec<Span> {
        let mut spans = secrets::find(text);
        if !self.keep_names {
            spans.extend(names::find(text, &self.groups));
        }
        spans.retain(|(place, _)| !place.is_empty() && !is_stand_in(&text[place.clone()]));
        spans
    }

    /// Notes a value to look for everywhere, unless that would garble the messages around it.
    fn learn(&mut self, value: &str, sort: Sort) {
        let is_word = Wording::uses(&value.to_lowercase()) || COMMON_WORDS.contains(&value);
        let is_distinct = match sort {
            Sort::Secret => value.len() >= 5,
            // Most name a namespace, a Service or a setting, which the report needs.
            Sort::Environment => secrets::looks_made_up(value),
            _ => value.len() >= 4 && !self.keep_names,
        };
        if is_distinct && !is_word && !is_stand_in(value) && value.len() <= 8192 && self.known.len() < MOST_VALUES {
            self.known.entry(value.to_owned()).or_insert(sort);
        }
    }

    /// Spans that overlap are replaced as one, so that nothing of either is left.
    fn substitute(&mut self, text: &str, mut spans: Vec<Span>) -> String {
        spans.sort_by_key(|(place, sort)| (place.start, std::cmp::Reverse(place.end), *sort));
        let (mut replaced, mut copied) = (String::with_capacity(text.len()), 0);
        for (place, sort) in spans {
            if place.start >= copied {
                replaced += &text[copied..place.start];
                replaced += &self.stand_in(&text[place.clone()], sort);
            }
            copied = copied.max(place.end);
        }
        replaced + &text[copied..]
    }

    fn stand_in(&mut self, value: &str, sort: Sort) -> String {
        let sort = self.known.get(value).copied().unwrap_or(sort);
        let of_sort = self.stand_ins.entry(sort).or_default();
        let number = of_sort.len() + 1;
        let made = || match sort {
            Sort::Secret => format!("redacted-{number}"),
            Sort::Environment => format!("value-{number}"),
            Sort::Email => format!("user-{number}@example.test"),
            Sort::Account if value.bytes().all(|letter| letter.is_ascii_digit()) => format!("{number:012}"),
            Sort::Account => format!("account-{number}"),
            Sort::User => format!("user-{number}"),
            Sort::Host if value.contains('.') => {
                format!("host-{number}.{}", names::provider(value).unwrap_or("example.test"))
            }
            Sort::Host => format!("host-{number}"),
            Sort::Address if value.contains(':') => format!("2001:db8::{number:x}"),
            // Both ranges are set aside for examples and tests.
            Sort::Address if number < 255 => format!("192.0.2.{number}"),
            Sort::Address => format!("198.18.{}.{}", number / 256 % 256, number % 256),
        };
        of_sort.entry(value.to_owned()).or_insert_with(made).clone()
    }
}

/// Whether it was put there by an earlier import, or by the person who wrote the report.
fn is_stand_in(value: &str) -> bool {
    let stand_in = pattern!(
        r"^(?:(?:redacted|value|account|user|host)-\d+(?:@example\.test)?|0{8}\d{4}|\*+|(?i:[\[<]?redacted[\]>]?))$"
    );
    stand_in.is_match(value)
}

/// A short value counts only as a word of its own, and a longer one wherever it is not the start of a longer number.
fn stands_apart(text: &str, place: Range<usize>) -> bool {
    let (before, value, after) = (&text[..place.start], &text[place.clone()], &text[place.end..]);
    let is_alone = !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
    is_alone || (value.len() >= 10 && !value.bytes().all(|letter| letter.is_ascii_digit() || letter == b'.'))
}

/// The spans of the first group that takes part in each match.
fn groups_of<'a>(pattern: &'a regex::Regex, text: &'a str) -> impl Iterator<Item = Range<usize>> {
    pattern.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()))
}
