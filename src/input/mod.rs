//! Reading the files that people write, and saying where they went wrong.

mod error;
mod shorthand;
mod spanned;
mod text;

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter};

pub(crate) use self::text::{open, read_all, unreadable};
pub use self::{
    error::InputError,
    shorthand::{OneOrMany, Shorthand},
    spanned::Spanned,
    text::{SIZE_LIMIT, Source, decode},
};

/// Reads YAML or JSON. `source_name` is what an error calls the text.
pub fn parse<T: DeserializeOwned>(text: &str, source_name: &str) -> Result<T, InputError> {
    Source::new(source_name, text).parse()
}

/// Reads a YAML or JSON file.
pub fn load<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, InputError> {
    Source::read(path.as_ref())?.parse()
}

impl Source {
    /// Reads it as YAML or JSON. Keep the source to raise later errors with [`Source::error_at`].
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        let options = serde_saphyr::options! {
            legacy_octal_numbers: true,
            with_snippet: false,
            emit_comments: false,
            // One anchor may well be used a hundred times. What aliases copy has a limit of its own.
            budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
        };
        serde_saphyr::from_str_with_options(self.text(), options).map_err(|error| self.explain(&error))
    }

    /// An error at a value that was read from this source.
    pub fn error_at<T>(&self, value: &Spanned<T>, message: impl Into<String>) -> InputError {
        self.error_on_line(value.referenced.line() as usize, message)
    }

    fn explain(&self, error: &Error) -> InputError {
        let line = error.location().map_or(1, |location| location.line() as usize);
        let unknown = |what: &str, word: &str, valid: &[&str]| {
            self.error_on_line(line, format!("unknown {what} `{word}`")).expecting(word, valid.iter().copied())
        };
        match error.original_error() {
            Error::SerdeUnknownField { field, expected, .. } => unknown("field", field, expected),
            Error::SerdeUnknownVariant { variant, expected, .. } => unknown("name", variant, expected),
            Error::SerdeInvalidType { expected, .. } | Error::SerdeInvalidValue { expected, .. } => {
                self.error_on_line(line, format!("expected {expected}"))
            }
            Error::Unexpected { expected, .. } => self.error_on_line(line, format!("expected {}", plainly(expected))),
            Error::InvalidScalar { ty, .. } => self.error_on_line(line, format!("expected {}", plainly(ty))),
            Error::NonFiniteFloat { .. } | Error::FloatUnderflow { .. } => {
                self.error_on_line(line, "this reads as a number that is out of range; put it in quotes")
            }
            Error::Eof { .. } => self.error_on_line(line, "expected `key: value` pairs, but the text ends"),
            other => self.error_on_line(line, UserMessageFormatter.format_message(other)),
        }
    }
}

/// The parser's name for a type, in the words of someone who writes YAML.
fn plainly(expected: &str) -> &str {
    match expected {
        "mapping start" => "`key: value` pairs",
        "sequence start" => "a list",
        "string scalar" => "text",
        "bool" | "boolean" => "true or false",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number that is neither negative nor too large",
        "i8" | "i16" | "i32" | "i64" | "isize" => "a whole number",
        "f32" | "f64" | "floating point" => "a number",
        other => other,
    }
}

/// The candidate that `word` is most likely a slip for, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&word, &candidate);
        let part = word.len().min(candidate.len()) >= 3 && (candidate.contains(&word) || word.contains(&candidate));
        if part { 0.5 + edits / 2.0 } else { edits }
    };
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|(score, _)| *score >= 0.5).map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rstest::rstest;
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct File {
        replicas: u32,
        mode: Option<Mode>,
        names: Vec<String>,
        data: BTreeMap<String, Vec<String>>,
    }

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Mode {
        Tolerant,
        Strict,
    }

    #[rstest]
    #[case("names: []\nreplcas: 2", &["f.yaml:2", "replcas: 2", "did you mean `replicas`", "`mode`"])]
    #[case("\n\nmode: strikt", &["f.yaml:3", "did you mean `strict`"])]
    #[case("replicas: many", &["f.yaml:1", "expected a whole number"])]
    #[case("names: a", &["expected a list"])]
    #[case("names: [a\nmode: strict", &["f.yaml:"])]
    fn a_mistake_is_placed_and_explained(#[case] text: &str, #[case] parts: &[&str]) {
        let message = parse::<File>(text, "f.yaml").unwrap_err().to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }

    #[rstest]
    #[case("\u{feff}replicas: 2\r\nnames: [a, a]\r\n")]
    #[case("replicas: 2\nnames: [&first a, *first]")]
    #[case(r#"{"replicas": 2, "names": ["a", "a"]}"#)]
    fn every_way_of_saving_reads_the_same(#[case] text: &str) {
        let expected = File { replicas: 2, names: vec!["a".into(); 2], ..File::default() };
        assert_eq!(parse::<File>(text, "f").unwrap(), expected);
    }

    #[rstest]
    #[case("data:\n  password: hunter2")]
    #[case("data: {password: hunter2}")]
    fn a_secret_value_is_not_quoted(#[case] text: &str) {
        let message = parse::<File>(text, "f").unwrap_err().to_string();
        assert!(!message.contains("hunter2"), "{message}");
    }

    #[test]
    fn one_anchor_may_be_used_often() {
        let text = format!("names: [&first a{}]", ", *first".repeat(500));
        assert_eq!(parse::<File>(&text, "f").unwrap().names.len(), 501);
    }

    #[test]
    fn only_a_close_name_is_offered() {
        assert_eq!(nearest("reset", ["connection-reset", "latency"]), Some("connection-reset"));
        assert_eq!(nearest("zebra", ["connection-reset", "latency"]), None);
    }
}
