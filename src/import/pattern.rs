//! Regular expressions that are compiled once. All of them run in time linear in the text.

use regex::Regex;

/// A `&'static Regex`.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::import::pattern::compile($text));
        &*PATTERN
    }};
}
pub(super) use pattern;

/// Classes and word boundaries are made ASCII: their Unicode forms are slow both to compile and to run.
pub fn compile(text: &str) -> Regex {
    let text = text.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]").replace(r"\d", "[0-9]");
    Regex::new(&text).unwrap_or_else(|error| panic!("{error}"))
}

/// The first group that takes part in the first match.
pub fn capture<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    pattern.captures(text)?.iter().skip(1).flatten().next().map(|group| group.as_str())
}

/// At most `limit` bytes of a text's start.
pub fn head(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}
