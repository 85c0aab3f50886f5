//! The particulars of a report. Each pattern admits only what is valid in its place, so no other text gets there.

use regex::Regex;

use crate::{
    cause::squeeze,
    import::{
        pattern::{capture, head, pattern},
        workload::without_hash,
    },
};

/// A DNS label, and a name that may have dots.
macro_rules! label {
    () => {
        r"([a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?)"
    };
}
macro_rules! dotted {
    () => {
        r"([a-z0-9](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]*[a-z0-9])?)+)"
    };
}
pub(super) use {dotted, label};

/// The kinds that a sample can be made of.
const KINDS: [&str; 16] = [
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "Job",
    "Pod",
    "ServiceAccount",
    "Service",
    "ConfigMap",
    "Secret",
    "Namespace",
    "PersistentVolumeClaim",
    "StorageClass",
    "ClusterRoleBinding",
    "RoleBinding",
    "CustomResourceDefinition",
];

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    /// The messages that show the cause.
    pub said: &'a str,
    /// The whole report.
    pub text: &'a str,
}

impl<'a> Facts<'a> {
    /// From the messages that show the cause.
    pub fn get(&self, pattern: &Regex) -> Option<&'a str> {
        capture(pattern, self.said)
    }

    /// From those messages, or else from anywhere in the report.
    pub fn find(&self, pattern: &Regex) -> Option<&'a str> {
        self.get(pattern).or_else(|| capture(pattern, self.text))
    }

    /// Whether those messages have any of the phrases.
    pub fn has(&self, phrases: &[&str]) -> bool {
        let said = squeeze(self.said);
        phrases.iter().any(|phrase| said.contains(&squeeze(phrase)))
    }

    pub fn named_namespace(&self) -> Option<&'a str> {
        self.find(pattern!(concat!(
            r#"(?:in namespace "?|[Nn]amespace(?::\s*"?|\s*"|=)|\bnamespaces?/"#,
            r"|(?:kubectl|helm) [^\n]*?(?:-n|--namespace)[ =]",
            r#"|service account )"#,
            label!(),
            r#"(?:["/\s,?)]|$)"#,
        )))
    }

    pub fn namespace(&self) -> &'a str {
        self.named_namespace().unwrap_or("default")
    }

    pub fn pod(&self) -> Option<&'a str> {
        self.find(pattern!(concat!(
            r#"\bpods?(?:/| ")"#,
            label!(),
            r#"\b|\bkubectl (?:logs|describe pods?) (?:-f )?"#,
            label!(),
            r"\s|(?m:^)(?:[a-z0-9-]+ +)?",
            label!(),
            r" +0/\d+ +(?:[A-BD-Z]|C[^o]|Con)",
        )))
    }

    /// The kind and name of the object that the messages are about.
    pub fn object(&self) -> Option<(&'static str, &'a str)> {
        let forms = [
            pattern!(r#"\b(?P<kind>[A-Za-z]+)(?:\.[a-z0-9.]+)? "(?P<name>[a-z0-9][a-z0-9.-]*)""#),
            pattern!(r"\b(?P<kind>[A-Z][A-Za-z]+)/[a-z0-9-]+/(?P<name>[a-z0-9][a-z0-9.-]*)"),
            pattern!(r#"(?:^|[\s"])(?P<kind>[A-Za-z]+)(?:\.[a-z0-9.]+)?/(?P<name>[a-z0-9][a-z0-9.-]*)"#),
            pattern!(r#"/v1/(?:namespaces/[a-z0-9-]+/)?(?P<kind>[a-z]+)(?:/(?P<name>[a-z0-9][a-z0-9.-]*))?["?:]"#),
            pattern!(r#"resource "(?P<kind>[a-z]+)""#),
        ];
        let named = |found: regex::Captures<'a>| {
            // `in the namespace "shop"` says only where it is.
            let word = Some(&found["kind"]).filter(|word| *word != "namespace")?.to_lowercase();
            let goes_by = |kind: &&str| matches!(word.strip_prefix(&kind.to_lowercase()), Some("" | "s" | "es"));
            let name = found.name("name").map_or("reported", |name| name.as_str().trim_end_matches(['.', '-']));
            Some((KINDS.into_iter().find(goes_by)?, name))
        };
        forms.iter().find_map(|form| form.captures_iter(self.said).find_map(named))
    }

    /// The kind and name of the workload that the report is about.
    pub fn workload(&self) -> (&'static str, &'a str) {
        match self.object().or_else(|| Facts { said: self.text, ..*self }.object()) {
            Some((kind @ ("Deployment" | "StatefulSet" | "DaemonSet" | "Job"), name)) => (kind, name),
            Some(("ReplicaSet", name)) => ("Deployment", without_hash(name)),
            _ => ("Deployment", self.pod().map_or("reported", without_hash)),
        }
    }

    pub fn image(&self) -> Option<&'a str> {
        self.find(pattern!(concat!(
            r#"(?:[Ii]mage"?(?::\s+"?| "|="?)|pull the image |, image )"#,
            r#"([a-z0-9][\w.:@/-]*[./:][\w.:@/-]*\w|[a-z0-9-]+")"#
        )))
        .map(|image| image.trim_end_matches('"'))
    }

    /// The last lines before the first that has `word`, which is where a program's own complaint stands.
    pub fn line_before(&self, word: &str) -> Option<&'a str> {
        let lines = self.text.lines().map(str::trim).take_while(|line| !line.contains(word));
        let line = lines.filter(|line| !line.is_empty() && !line.starts_with("```")).last()?;
        let is_a_complaint =
            pattern!(r"(?i)error|unable|fail|expired|could not|cannot|invalid|denied|missing").is_match(line);
        (is_a_complaint && !line.starts_with(['$', '#'])).then(|| head(line, 300))
    }
}
