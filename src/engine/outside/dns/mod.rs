//! The DNS providers' APIs, driven by the table in `providers.yaml`. Nothing here retries.

pub mod resolver;

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

use super::{
    api::{Api, escaped},
    xml::each,
};
use crate::{engine::problem::Result, input};

const MOST_PAGES: usize = 100;

static PROVIDERS: LazyLock<BTreeMap<String, Provider>> =
    LazyLock::new(|| input::parse(include_str!("providers.yaml"), "providers.yaml").expect("the table is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub url: String,
    /// Whether it takes Amazon's signature instead of a token.
    #[serde(default)]
    pub signed: bool,
    zones: Search,
    records: Search,
    create: Change,
    delete: Change,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    path: String,
    /// An `X-Filter` header.
    filter: Option<String>,
    items: String,
    #[serde(default)]
    name: String,
    id: String,
    /// A field and the value that rules an item out.
    not: Option<(String, String)>,
    /// The cursor of the next page.
    next: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    method: String,
    path: String,
    body: Option<String>,
}

/// One zone at a provider, and one record of ours in it.
pub struct Zone<'a> {
    pub api: Api<'a>,
    pub provider: &'static Provider,
    /// What stands for each `{NAME}` of the table. None of them needs escaping.
    pub words: BTreeMap<&'static str, String>,
}

impl Provider {
    pub fn named(name: &str) -> std::result::Result<&'static Self, String> {
        PROVIDERS.get(name).ok_or_else(|| {
            let known: Vec<&str> = PROVIDERS.keys().map(String::as_str).collect();
            format!("expected one of the providers {}, found `{name}`", known.join(", "))
        })
    }

    pub fn needs_account(&self) -> bool {
        self.zones.path.contains("{account}")
    }
}

fn field(item: &Value, pointer: &str) -> String {
    match item.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.to_string(),
        _ => String::new(),
    }
}

impl Zone<'_> {
    pub async fn id(&mut self) -> Result<Option<String>> {
        let (search, zone) = (&self.provider.zones, self.fill("{zone}"));
        self.search(search, |item| field(item, &search.name).trim_end_matches('.').eq_ignore_ascii_case(&zone)).await
    }

    /// The record is known by its value, which nobody else has.
    pub async fn record_id(&mut self) -> Result<Option<String>> {
        let value = self.fill("{value}");
        self.search(&self.provider.records, |item| item.to_string().contains(&value)).await
    }

    pub async fn create_record(&mut self) -> Result {
        self.words.insert("action", "UPSERT".into());
        self.change("create", &self.provider.create).await
    }

    pub async fn delete_record(&mut self, id: String) -> Result {
        self.words.extend([("action", "DELETE".into()), ("id", id)]);
        self.change("delete", &self.provider.delete).await
    }

    fn fill(&self, text: &str) -> String {
        self.words.iter().fold(text.into(), |text: String, (name, word)| text.replace(&format!("{{{name}}}"), word))
    }

    async fn search(&mut self, search: &Search, is_it: impl Fn(&Value) -> bool) -> Result<Option<String>> {
        self.api.headers = search.filter.iter().map(|filter| ("x-filter".into(), self.fill(filter))).collect();
        let (path, mut cursor) = (self.fill(&search.path), String::new());
        for _ in 0..MOST_PAGES {
            let Some(answer) = self.api.find(&format!("{path}{cursor}")).await? else { break };
            let is_allowed = |item: &&Value| search.not.as_ref().is_none_or(|(key, value)| field(item, key) != *value);
            let items = each(answer.data.pointer(&search.items).unwrap_or(&Value::Null));
            if let Some(found) = items.iter().filter(is_allowed).find(|item| is_it(item)) {
                // Route 53 writes a zone's id as a path.
                return Ok(field(found, &search.id).rsplit('/').next().map(escaped));
            }
            match search.next.as_ref().map(|next| field(&answer.data, next)).filter(|next| !next.is_empty()) {
                Some(next) => cursor = format!("&cursor={}", escaped(&next)),
                None => break,
            }
        }
        Ok(None)
    }

    async fn change(&mut self, verb: &str, change: &Change) -> Result {
        self.api.headers.clear();
        let kind = if self.provider.signed { "application/xml" } else { "application/json" };
        let (path, content) = (self.fill(&change.path), change.body.as_ref().map(|body| (kind, self.fill(body))));
        let what = format!("{verb} {}", self.fill("the TXT record *.{own}.{zone}"));
        self.api.change(what, change.method.parse().expect("the table is valid"), &path, content).await.map(drop)
    }
}
