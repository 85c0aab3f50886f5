//! `git-host`: whether a token will do, and whether the names that the plan wants are free or already its own.

use std::time::Duration;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{
            api::{Api, Login, private_url},
            attempts::retrying,
            git_host::{Found, GitHost, Kind, Provider},
            settings::{bad_input, names, not_ours},
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
};

const ROUND: &str = "round";

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spec {
    /// `github`, `gitlab` or `gitea`.
    provider: String,
    /// The site; by default, github.com or gitlab.com.
    url: Option<String>,
    /// The access token.
    token: String,
    /// The organisation or group.
    owner: String,
    /// What the token must have.
    #[serde(default, deserialize_with = "names")]
    #[schemars(with = "crate::input::OneOrMany")]
    scopes: Vec<String>,
    /// Repositories that must be absent or ours.
    #[serde(default, deserialize_with = "names")]
    #[schemars(with = "crate::input::OneOrMany")]
    repositories: Vec<String>,
    /// Teams that must be absent or ours.
    #[serde(default, deserialize_with = "names")]
    #[schemars(with = "crate::input::OneOrMany")]
    teams: Vec<String>,
    /// A text that their descriptions hold if they are ours.
    mark: Option<String>,
    /// Whether `--destroy` deletes those that are ours.
    #[serde(default)]
    remove: bool,
    /// A public SSH key to register for the token's user.
    key: Option<String>,
    /// What the host calls that key.
    key_title: Option<String>,
}

/// What an earlier run found under a name.
#[derive(PartialEq, Serialize, Deserialize)]
enum Seen {
    Nothing,
    Ours(u64),
}

struct Job<'a> {
    step: &'a Step,
    spec: Spec,
    provider: Provider,
    api: Url,
    /// The owner's address.
    home: String,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    loader.check_if_known(&spec.provider, Provider::named)?;
    loader.check_if_known(&spec.url, private_url)?;
    spec.repositories.iter().chain(&spec.teams).try_for_each(|name| loader.check_if_known(name, check_name))?;
    if spec.remove && spec.mark.is_none() {
        return Err(loader.error("expected a `mark` with `remove`, so that only what is surely ours is deleted"));
    }
    Ok(Box::new(spec))
}

fn check_name(name: &str) -> std::result::Result<(), String> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    match is_plain && !name.trim_matches('.').is_empty() {
        true => Ok(()),
        false => Err(format!("expected a name of letters, digits, `-`, `_` and `.`, found `{name}`")),
    }
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let job = Job::new(step, step.filled(self)?)?;
            retrying(step, |deadline| job.check(deadline)).await
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let job = Job::new(step, step.filled(self)?)?;
            retrying(step, |deadline| job.remove(deadline)).await
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let provider = step.fill(&self.provider);
        let check =
            format!("check the token for {provider}, and that the names in {} are free", step.fill(&self.owner));
        [check].into_iter().chain(self.key.as_ref().map(|_| format!("register an SSH key at {provider}"))).collect()
    }
}

impl<'a> Job<'a> {
    fn new(step: &'a Step, spec: Spec) -> Result<Self> {
        let provider = Provider::named(&spec.provider).map_err(bad_input)?;
        let site = spec.url.as_deref().or(provider.usual_site()).ok_or_else(|| bad_input("gitea needs a `url`"))?;
        let site = private_url(site).map_err(bad_input)?;
        let names = spec.repositories.iter().chain(&spec.teams).map(String::as_str);
        names.chain(spec.owner.split('/')).try_for_each(check_name).map_err(bad_input)?;
        if spec.key.as_ref().is_some_and(|key| key.contains("PRIVATE KEY")) {
            return Err(bad_input("expected a public `key`, found a private one"));
        }
        let home = format!("{}/{}", site.as_str().trim_end_matches('/'), spec.owner);
        Ok(Self { step, api: private_url(&provider.api_of(&site)).map_err(bad_input)?, spec, provider, home })
    }

    fn connect(&self, deadline: Duration) -> GitHost<'_> {
        let api = Api::new(self.step, &self.api, &Login::bearer(self.step, &self.spec.token), deadline);
        GitHost { api, provider: self.provider, owner: &self.spec.owner }
    }

    /// Each with what messages and the journal call it.
    fn wanted(&self) -> Vec<(Kind, &str, String)> {
        let lists = [(Kind::Repository, &self.spec.repositories), (Kind::Team, &self.spec.teams)];
        let all = lists.into_iter().flat_map(|(kind, names)| names.iter().map(move |name| (kind, name.as_str())));
        all.map(|(kind, name)| (kind, name, format!("the {kind} {}/{name}", self.home))).collect()
    }

    fn is_ours(&self, what: &str, found: &Found) -> bool {
        match (self.step.recall(what), &self.spec.mark) {
            (Some(Seen::Ours(id)), _) if id == found.id => true,
            (_, Some(mark)) => format!(" {} ", found.description).contains(&format!(" {mark} ")),
            (seen, None) => seen == Some(Seen::Nothing),
        }
    }

    fn key_memory(&self, key: &str) -> String {
        format!("added to {} the key {}", self.api, key.split_whitespace().nth(1).unwrap_or_default())
    }

    async fn check(&self, deadline: Duration) -> Result {
        let (step, spec, mut host) = (self.step, &self.spec, self.connect(deadline));
        let (user, scopes) = host.identity().await.map_err(|problem| problem.about(&self.api))?;
        self.check_scopes(scopes)?;
        let owner_id = host.owner_id().await?;
        let (mut foreign, mut lacks_any) = (Vec::new(), false);
        for (kind, name, what) in self.wanted() {
            let seen = match host.find(kind, name).await.map_err(|problem| problem.about(&what))? {
                None => Seen::Nothing,
                Some(found) if self.is_ours(&what, &found) => Seen::Ours(found.id),
                Some(_) => {
                    foreign.push(what);
                    continue;
                }
            };
            lacks_any |= seen == Seen::Nothing;
            if step.recall(&what).as_ref() != Some(&seen) {
                step.remember(&what, &seen)?;
            }
        }
        if let Some((first, others)) = foreign.split_first() {
            let hint = spec.mark.as_ref().map(|mark| format!("its description lacks `{mark}`"));
            return Err(not_ours(first).shown_by(hint).shown_by(others.iter().map(|what| format!("so does {what}"))));
        }
        if lacks_any {
            step.remember(ROUND, &step.unique_word())?;
        }
        if let Some(key) = &spec.key
            && host.key_id(key).await?.is_none()
        {
            step.remember(&self.key_memory(key), &true)?;
            // Gitea wants each of a user's keys to have a title of its own.
            let title = spec.key_title.clone().unwrap_or_else(|| format!("kubesquall-{}", step.unique_word()));
            host.add_key(&title, key).await?;
        }
        step.output("user", &user);
        step.output("api", self.api.as_str().trim_end_matches('/'));
        step.output("url", &self.home);
        step.output("owner-id", &owner_id.to_string());
        step.output("mark", spec.mark.as_deref().unwrap_or_default());
        step.output(ROUND, &step.recall::<String>(ROUND).unwrap_or_default());
        Ok(())
    }

    fn check_scopes(&self, held: Option<Vec<String>>) -> Result {
        let Some(held) = held else { return Ok(()) };
        let wanted = self.spec.scopes.iter().flat_map(|scopes| scopes.split([',', ' '])).filter(|one| !one.is_empty());
        let lacking: Vec<_> = wanted.filter(|one| !held.iter().any(|held| self.provider.covers(held, one))).collect();
        match lacking.is_empty() {
            true => Ok(()),
            false => Err(Problem::lasting(
                Cause::ServiceRefuses,
                format!("the token lacks these scopes: {}", lacking.join(", ")),
            )
            .shown_by([format!("it has: {}", held.join(", "))])
            .advising("Make a token with those scopes.")),
        }
    }

    async fn remove(&self, deadline: Duration) -> Result {
        let mut host = self.connect(deadline);
        if let Some(key) = self.spec.key.as_ref().filter(|key| self.step.recall(&self.key_memory(key)) == Some(true))
            && let Some(id) = host.key_id(key).await?
        {
            host.remove_key(id).await?;
        }
        if !self.spec.remove || self.spec.mark.is_none() {
            return Ok(());
        }
        for (kind, name, what) in self.wanted() {
            if let Some(found) = host.find(kind, name).await?.filter(|found| self.is_ours(&what, found)) {
                host.delete(&what, &found).await?;
            }
        }
        Ok(())
    }
}
