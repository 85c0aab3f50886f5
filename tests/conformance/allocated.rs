//! Finds what a cluster allocates inside any text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each class of value, and how it looks. Where a pattern has a group, only the group is replaced.
const ALLOCATED: &[(&str, &str)] = &[
    ("pem", r"(?s)-----BEGIN [A-Z ]+-----.*-----END [A-Z ]+-----\n?|LS0tLS1CRUdJTi[A-Za-z0-9+/=]+"),
    ("token", r"eyJ[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+|ZXlKaGJHY2[A-Za-z0-9+/=]+"),
    ("uid", r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    ("microtime", r"2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9:]{8}\.[0-9]+Z"),
    ("time", r"2[0-9]{3}-[0-9]{2}-[0-9]{2}(?:T[0-9:]{8}Z| [0-9:.]{8,} \+0000 UTC)"),
    ("minute", r"-([23][0-9]{7})$"),
    ("host", r"^default-scheduler-(.+)"),
    ("host", r"^https://([^/]+)/openid/"),
    ("age", r"\(([0-9smh]+) ago\)"),
    ("digest", r"(?-u:\b)(?:[0-9A-F]{128}|[0-9a-f]{64}|[0-9a-f]{16})(?-u:\b)"),
    ("version", r"(?:esource ?[vV]ersion(?: in \w+)?(?:: | \(|.:.)|, current: )([1-9][0-9]*)"),
    ("version", r"resource version: [0-9a-z<>]+ \(([0-9]+)\)"),
    ("ip", r"(?-u:\b)(?:10|172|192)(?:\.[0-9]{1,3}){3}(?-u:\b)"),
    ("port", r":(3[0-2][0-9]{3})/[A-Z]"),
    ("hash", r"(?:^|[-=])([4-9bcdf]{7,10})(?-u:\b)"),
    ("suffix", r"[a-z0-9>]-([bcdfghjklmnpqrstvwxz24-9]{5})(?:_|(?-u:\b))"),
];

static RULES: LazyLock<Vec<(&str, Regex)>> =
    LazyLock::new(|| ALLOCATED.iter().map(|(class, pattern)| (*class, Regex::new(pattern).unwrap())).collect());
/// Every rule needs one of these, and most texts have none.
const TELLTALES: &[char] = &['-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9'];

/// Replaces each allocated value with what `replacement` makes of its class and its text.
pub fn replace(text: &str, mut replacement: impl FnMut(&str, &str) -> String) -> String {
    let mut text = text.to_owned();
    if !text.contains(TELLTALES) {
        return text;
    }
    for (class, pattern) in RULES.iter() {
        let replace_one = |found: &Captures| {
            let whole = found.get_match();
            let part = found.get(1).unwrap_or(whole);
            let (before, after) = (&text[whole.start()..part.start()], &text[part.end()..whole.end()]);
            format!("{before}{}{after}", replacement(class, part.as_str()))
        };
        text = pattern.replace_all(&text, replace_one).into_owned();
    }
    text
}
