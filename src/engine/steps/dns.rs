//! `dns`: proof that a record made through a provider's API reaches the world's resolvers.

use std::{collections::BTreeMap, time::Duration};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{
            api::{Api, Login, private_url},
            attempts::{polling, retrying},
            dns::{Provider, Zone, resolver::Resolver},
            settings::bad_input,
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
};

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spec {
    /// `cloudflare`, `route53`, `digitalocean`, `civo`, `vultr`, `linode`, `google` or `azure`.
    provider: String,
    /// Such as `example.com`.
    zone: String,
    /// The API token.
    token: Option<String>,
    /// For `route53`.
    access_key: Option<String>,
    /// For `route53`.
    secret_key: Option<String>,
    /// For `route53`, with temporary keys.
    session_token: Option<String>,
    /// For `google`, the project; for `azure`, `SUBSCRIPTION/resourceGroups/GROUP`.
    account: Option<String>,
    /// The API's address, if not the provider's usual one.
    url: Option<String>,
    /// `HOST` or `HOST:PORT`; by default, the machine's.
    resolver: Option<String>,
}

/// It is remembered before its record is made.
#[derive(Serialize, Deserialize)]
struct Probe {
    label: String,
    value: String,
    was_seen: bool,
}

struct Job<'a> {
    step: &'a Step,
    provider: &'static Provider,
    url: Url,
    login: Login,
    words: BTreeMap<&'static str, String>,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    loader.check_if_known(&spec.provider, Provider::named)?;
    loader.check_if_known(&spec.zone, parse_zone)?;
    loader.check_if_known(&spec.url, private_url)?;
    loader.check_if_known(&spec.resolver, Resolver::at)?;
    Ok(Box::new(spec))
}

fn parse_zone(text: &str) -> std::result::Result<String, String> {
    let zone = text.strip_suffix('.').unwrap_or(text).to_lowercase();
    let is_label = |label: &str| {
        (1..64).contains(&label.len()) && label.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
    };
    match zone.len() <= 200 && zone.split('.').all(is_label) {
        true => Ok(zone),
        false => Err(format!("expected a `zone` such as example.com, found `{text}`")),
    }
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let spec = step.filled(self)?;
            let resolver = spec.resolver.as_deref().map(Resolver::at).transpose().map_err(bad_input)?;
            let (mut job, memory) = spec.find_zone(step).await?;
            step.output("zone-id", &job.words["zone-id"]);
            let new = || Probe {
                label: format!("kubesquall-{}", step.unique_word()),
                value: format!("live-{}", step.unique_word()),
                was_seen: false,
            };
            let probe = step.recall(&memory).unwrap_or_else(new);
            job.aim_at(&probe);
            let mut proof = Ok(());
            if !probe.was_seen {
                step.remember(&memory, &probe)?;
                retrying(step, |deadline| job.create(deadline)).await?;
                let resolver = resolver.unwrap_or_else(|| Resolver::usual(step.host()));
                proof = polling(step, |deadline| job.resolve(&resolver, deadline)).await;
                step.remember(&memory, &Probe { was_seen: proof.is_ok(), ..probe })?;
            }
            proof.and(retrying(step, |deadline| job.remove(deadline)).await)
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let (mut job, memory) = match step.filled(self)?.find_zone(step).await {
                Err(problem) if problem.cause == Cause::ObjectMissing => return Ok(()),
                found => found?,
            };
            let Some(probe) = step.recall(&memory) else { return Ok(()) };
            job.aim_at(&probe);
            retrying(step, |deadline| job.remove(deadline)).await
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let (zone, provider) = (step.fill(&self.zone), step.fill(&self.provider));
        vec![format!("create a TXT record in {zone} at {provider}, wait until it resolves, and delete it")]
    }
}

impl Spec {
    /// Also gives the key under which this zone's probe is remembered.
    async fn find_zone<'a>(&self, step: &'a Step) -> Result<(Job<'a>, String)> {
        let provider = Provider::named(&self.provider).map_err(bad_input)?;
        let lacks = |what: &str| bad_input(format!("{} needs {what}", self.provider));
        let login = match (provider.signed, &self.token, &self.access_key, &self.secret_key) {
            (false, Some(token), ..) => Login::bearer(step, token),
            (false, ..) => return Err(lacks("a `token`")),
            (true, _, Some(id), Some(secret)) => {
                Login::aws(step, "route53", "us-east-1", [id, secret], self.session_token.as_deref())
            }
            (true, ..) => return Err(lacks("an `access-key` and a `secret-key`")),
        };
        let account = self.account.clone().unwrap_or_default();
        if provider.needs_account() && (account.is_empty() || account.contains(['?', '#', '%', '{', ' '])) {
            return Err(lacks("an `account`, written as it is in a path"));
        }
        let zone = parse_zone(&self.zone).map_err(bad_input)?;
        let url = private_url(self.url.as_ref().unwrap_or(&provider.url)).map_err(bad_input)?;
        let mut job = Job { step, provider, url, login, words: [("zone", zone.clone()), ("account", account)].into() };
        let found = retrying(step, |deadline| job.zone_id(deadline)).await?;
        let id = found.ok_or_else(|| {
            Problem::lasting(
                Cause::ObjectMissing,
                format!("{} has no public zone {zone} in this account", self.provider),
            )
            .advising("Create the zone there, or check its name and what the credential may see.")
        })?;
        let memory = format!("{zone} at {} as {id}", self.provider);
        job.words.insert("zone-id", id);
        Ok((job, memory))
    }
}

impl Job<'_> {
    fn aim_at(&mut self, probe: &Probe) {
        self.words.extend([("own", probe.label.clone()), ("value", probe.value.clone())]);
    }

    fn zone(&self, deadline: Duration) -> Zone<'_> {
        let api = Api::new(self.step, &self.url, &self.login, deadline);
        Zone { api, provider: self.provider, words: self.words.clone() }
    }

    async fn zone_id(&self, deadline: Duration) -> Result<Option<String>> {
        self.zone(deadline).id().await
    }

    async fn create(&self, deadline: Duration) -> Result {
        let mut zone = self.zone(deadline);
        if zone.record_id().await?.is_none() { zone.create_record().await } else { Ok(()) }
    }

    async fn remove(&self, deadline: Duration) -> Result {
        let mut zone = self.zone(deadline);
        match zone.record_id().await? {
            Some(id) => zone.delete_record(id).await,
            None => Ok(()),
        }
    }

    async fn resolve(&self, resolver: &Resolver, deadline: Duration) -> Result<Option<Problem>> {
        let [own, zone, value] = ["own", "zone", "value"].map(|word| &self.words[word]);
        // A resolver remembers for many minutes that a name was missing, so no name is asked for twice.
        let name = format!("{}.{own}.{zone}", self.step.unique_word());
        let (code, texts) = resolver.texts(self.step.host(), &name, deadline).await?;
        let seen = match texts.is_empty() {
            true => format!("{resolver} answered {code:?}, with no TXT record"),
            false => format!("{resolver} gave another value: {}", texts.join(", ")),
        };
        let lacking = Problem::lasting(Cause::ServiceUnavailable, format!("a new record in {zone} does not resolve"))
            .shown_by([seen])
            .advising("Point the domain's name servers at this provider. If that was only just done, run again later.");
        Ok((!texts.contains(value)).then_some(lacking))
    }
}
