//! Keeping secret values out of everything that the engine says.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde_json::Value;

use super::json::descendants;

const MARK: &str = "[redacted]";

/// A Secret's values below this length (`1`, `yes`) hide nothing, and removing them would garble messages.
const SHORTEST: usize = 4;

/// Values below this length are removed only where they stand as a word of their own.
const DISTINCTIVE: usize = 8;

/// The secret values seen so far, by their first bytes, so that a text is searched for all of them in one pass.
#[derive(Default)]
pub struct Redactor(Mutex<BTreeMap<Vec<u8>, BTreeSet<String>>>);

impl Redactor {
    /// Hides a value, with the forms that it takes in base64, in quotes, and line by line in a log.
    pub fn hide(&self, value: &str) {
        let quoted = Value::from(value).to_string();
        let whole = [value.trim().to_owned(), quoted[1..quoted.len() - 1].to_owned(), BASE64_STANDARD.encode(value)];
        let lines = value.lines().map(str::trim).filter(|line| line.len() >= DISTINCTIVE).map(str::to_owned);
        let mut known = self.0.lock();
        for form in whole.into_iter().chain(lines).filter(|form| !form.is_empty()) {
            known.entry(form.bytes().take(SHORTEST).collect()).or_default().insert(form);
        }
    }

    /// Hides the values of a Secret's `data` and `stringData`.
    pub fn hide_secret(&self, data: &Value, string_data: &Value) {
        let decode = |value: &String| String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok();
        let decoded: Vec<String> = scalars(data).filter_map(|value| decode(&value)).collect();
        for value in scalars(data).chain(scalars(string_data)).chain(decoded) {
            // A pull secret keeps its password inside JSON.
            let nested = serde_json::from_str(&value).unwrap_or(Value::Null);
            let credentials = descendants(&nested).flat_map(|part| ["password", "auth", "token"].map(|key| &part[key]));
            let credentials = credentials.filter_map(Value::as_str);
            credentials
                .chain([value.as_str()])
                .filter(|value| value.len() >= SHORTEST)
                .for_each(|value| self.hide(value));
        }
    }

    /// Whether the text has one that is too long to be there by chance.
    pub fn is_in(&self, text: &str) -> bool {
        self.0.lock().values().flatten().any(|secret| secret.len() >= DISTINCTIVE && text.contains(secret))
    }

    /// The text without any of them.
    pub fn clean(&self, text: &str) -> String {
        let known = self.0.lock();
        let (mut cleaned, mut hidden_until) = (String::with_capacity(text.len()), 0);
        for (at, letter) in text.char_indices() {
            let rest = &text[at..];
            let candidates = (1..=SHORTEST).filter_map(|length| known.get(rest.as_bytes().get(..length)?)).flatten();
            let stands_alone = |length: usize| {
                !text[..at].ends_with(char::is_alphanumeric) && !rest[length..].starts_with(char::is_alphanumeric)
            };
            let found = candidates.filter(|value| rest.starts_with(*value)).map(String::len);
            match found.filter(|length| *length >= DISTINCTIVE || stands_alone(*length)).max() {
                Some(length) => {
                    cleaned += if at < hidden_until { "" } else { MARK };
                    hidden_until = hidden_until.max(at + length);
                }
                None if at < hidden_until => {}
                None => cleaned.push(letter),
            }
        }
        cleaned
    }
}

/// Numbers count too: the server quotes a value of the wrong type back.
fn scalars(value: &Value) -> impl Iterator<Item = String> {
    descendants(value).filter_map(|value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_is_hidden_in_every_form() {
        let redactor = Redactor::default();
        let pull = BASE64_STANDARD.encode(r#"{"auths":{"example.test":{"password":"swordfish"}}}"#);
        redactor.hide_secret(
            &json!({"pull": pull}),
            &json!({"key": "first \"line\"\nsecond line", "pin": 4711, "on": "1"}),
        );
        let text = format!(r#"swordfish, {pull}, "first \"line\"\nsecond line", > second line, 4711, 147110, exit 1"#);
        assert_eq!(
            redactor.clean(&text),
            r#"[redacted], [redacted], "[redacted]", > [redacted], [redacted], 147110, exit 1"#
        );
    }

    #[test]
    fn overlapping_secrets_leave_nothing_of_either() {
        let redactor = Redactor::default();
        redactor.hide("abcdefgh12");
        redactor.hide("gh12345678");
        assert_eq!(redactor.clean("é abcdefgh12345678 é"), "é [redacted] é");
    }
}
