//! Finding secret values in a subject's output, and taking them out of it.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::fault::secrets::Secrets;

/// A shorter value turns up in output by chance.
const SHORTEST: usize = 6;

/// A line of a longer value is telling on its own from this length.
const SHORTEST_LINE: usize = 24;

/// A key with one of these in it holds something secret, whatever else it says.
const SECRET_WORDS: [&str; 7] = ["pass", "pwd", "token", "secret", "private", "credential", "auth"];

/// Secrets also hold things that are merely kept with a password.
const PLAIN_WORDS: [&str; 28] = [
    "user", "login", "name", "host", "port", "url", "uri", "server", "endpoint", "address", "database", "db", "type",
    "region", "bucket", "email", "id", "crt", "cert", "ca", "pub", "public", "version", "project", "env", "mode",
    "domain", "provider",
];

/// Tools print these of their own accord.
const COMMON: [&str; 9] =
    ["secret", "secrets", "password", "default", "created", "enabled", "disabled", "kubernetes", "cluster"];

/// The texts that must not be shown, longest first, each with its key in its Secret.
#[derive(Clone, Default)]
pub struct Redactor(Vec<(String, String)>);

impl Redactor {
    /// `public` is what the subject also put in plain sight: names, and the values of other objects.
    pub fn new(secrets: &Secrets, names: &BTreeSet<&str>, values: &BTreeSet<&str>) -> Self {
        let mut forms = Vec::new();
        for (whole, key) in &secrets.0 {
            let (value, lower_key) = (whole.trim(), key.to_lowercase());
            let is_named_secret = SECRET_WORDS.iter().any(|word| lower_key.contains(word));
            let is_plain = || values.contains(value) || has_plain_key(&lower_key) && !has_credentials(value);
            let is_public = names.iter().any(|name| name.contains(value)) || COMMON.contains(&&*value.to_lowercase());
            if value.len() < SHORTEST || value == key || is_public || (!is_named_secret && is_plain()) {
                continue;
            }
            // Of a file, only a line that is all key material tells: the others are settings.
            let is_telling = |line: &&str| line.len() >= SHORTEST_LINE && !line.contains([' ', ':', '"', '.']);
            let lines = value.lines().filter(is_telling).map(String::from);
            let shapes = [value.to_owned(), BASE64_STANDARD.encode(whole)].into_iter().chain(lines);
            forms.extend(shapes.map(|form| (form, key.clone())));
        }
        forms.sort_by(|left, right| right.0.len().cmp(&left.0.len()).then(left.cmp(right)));
        forms.dedup();
        Self(forms)
    }

    /// The key of a value that `output` shows, and the line that shows it.
    pub fn leak<'a>(&'a self, output: &'a str) -> Option<(&'a str, String)> {
        let shown = self.0.iter().filter_map(|(form, key)| Some((find_whole(output, form)?, form.len(), key)));
        let (at, length, key) = shown.min()?;
        let start = output[..at].rfind('\n').map_or(0, |end| end + 1);
        let end = output[at + length..].find('\n').map_or(output.len(), |end| at + length + end);
        Some((key, self.redact(&output[start..end])))
    }

    /// `text` with every secret value replaced.
    pub fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (form, _)| text.replace(form, "[secret]"))
    }
}

fn has_plain_key(key: &str) -> bool {
    let last = key.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
    PLAIN_WORDS.iter().any(|word| last == *word || (word.len() > 3 && last.trim_end_matches('s').ends_with(word)))
}

/// Whether it is a URL with a password in it.
fn has_credentials(value: &str) -> bool {
    value.split_once("://").and_then(|(_, rest)| rest.split_once('@')).is_some_and(|(user, _)| user.contains(':'))
}

/// Where `value` stands in `text`, other than as a part of a longer word.
fn find_whole(text: &str, value: &str) -> Option<usize> {
    let stands_alone = |at: &usize| {
        let neighbours = [text[..*at].chars().next_back(), text[at + value.len()..].chars().next()];
        value.len() >= 12 || !neighbours.into_iter().flatten().any(char::is_alphanumeric)
    };
    text.match_indices(value).map(|(at, _)| at).find(stands_alone)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("password", "hunter2", "+ kubectl create secret --from-literal=password=hunter2", true)]
    #[case("password", "hunter2", "  password: aHVudGVyMg==", true)]
    #[case("url", "postgres://app:hunter2@db/app", "connect to postgres://app:hunter2@db/app", true)]
    #[case("tls.key", "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEF\n", "MIIEvQIBADANBgkqhkiG9w0BAQEF", true)]
    #[case("password", "postgres", "deployment.apps/postgres created", false)]
    #[case("password", "secret", "secret/db created", false)]
    #[case("password", "config", "configmap/settings configured", false)]
    #[case("DB_USERNAME", "shopkeeper", "log in as shopkeeper", false)]
    #[case("url", "https://git.example.test/app", "cloning https://git.example.test/app", false)]
    #[case("tier", "production", "installing production", false)]
    fn tells_secrets_from_what_is_kept_beside_them(
        #[case] key: &str,
        #[case] value: &str,
        #[case] output: &str,
        #[case] leaks: bool,
    ) {
        let secrets = Secrets([(value.into(), key.into())].into());
        let redactor = Redactor::new(&secrets, &["postgres"].into(), &["production"].into());
        let leak = redactor.leak(output);
        assert_eq!(leak.is_some(), leaks);
        assert!(
            leak.is_none_or(|(named, line)| named == key && line.contains("[secret]") && !line.contains("hunter2"))
        );
    }
}
