//! What the APIs of GitHub, GitLab and Gitea have in common. Nothing here retries.

use http::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::api::{self, Api, escaped};
use crate::{
    cause::Cause,
    engine::{
        json::{items, text},
        problem::{Problem, Result},
    },
};

/// Gitea gives no more at once.
const PAGE_SIZE: usize = 50;

const MOST_PAGES: usize = 40;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Provider {
    GitHub,
    GitLab,
    Gitea,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Repository,
    Team,
}

/// A repository or a team.
pub struct Found {
    pub id: u64,
    pub description: String,
    /// Where to delete it.
    path: String,
}

pub struct GitHost<'a> {
    pub api: Api<'a>,
    pub provider: Provider,
    pub owner: &'a str,
}

impl Provider {
    pub fn named(name: &str) -> std::result::Result<Self, String> {
        name.parse().map_err(|_| format!("expected the provider `github`, `gitlab` or `gitea`, found `{name}`"))
    }

    pub fn usual_site(self) -> Option<&'static str> {
        match self {
            Self::GitHub => Some("https://github.com"),
            Self::GitLab => Some("https://gitlab.com"),
            Self::Gitea => None,
        }
    }

    pub fn api_of(self, site: &Url) -> String {
        let base = site.as_str().trim_end_matches('/');
        match self {
            Self::GitHub if site.host_str() == Some("github.com") => "https://api.github.com".into(),
            Self::GitHub => format!("{base}/api/v3"),
            Self::GitLab => format!("{base}/api/v4"),
            Self::Gitea => format!("{base}/api/v1"),
        }
    }

    /// Whether the scope `held` gives all that `wanted` does.
    pub fn covers(self, held: &str, wanted: &str) -> bool {
        held == wanted
            || match (self, held.split_once(':'), wanted.split_once(':')) {
                (Self::GitLab, ..) => held == "api" && (wanted.starts_with("read_") || wanted.starts_with("write_")),
                (_, Some((level, thing)), Some((lower, same))) => {
                    thing == same && matches!((level, lower), ("admin", "write" | "read") | ("write", "read"))
                }
                (_, None, Some((first, second))) => held == first || (first, held) == ("read", second),
                _ => (held, wanted) == ("repo", "public_repo"),
            }
    }
}

fn not_the_api() -> Problem {
    Problem::lasting(Cause::ServiceRefuses, "the answer is not what this provider's API sends")
        .advising("Check the step's `url` and `provider`.")
}

fn id_of(object: &Value) -> Result<u64> {
    object["id"].as_u64().ok_or_else(not_the_api)
}

impl GitHost<'_> {
    /// The token's user, and its scopes if the host tells them.
    pub async fn identity(&mut self) -> Result<(String, Option<Vec<String>>)> {
        let user = self.api.get("/user").await?;
        let name = user.data["login"].as_str().or(user.data["username"].as_str()).ok_or_else(not_the_api)?;
        let scopes = match self.provider {
            Provider::GitHub => {
                user.header("x-oauth-scopes").map(|all| all.split(',').map(|one| one.trim().into()).collect())
            }
            Provider::GitLab => {
                let token = self.api.send(Method::GET, "/personal_access_tokens/self", None).await?;
                // Only some kinds of token may ask about themselves.
                let may_ask = !token.status.is_client_error() || token.status == StatusCode::TOO_MANY_REQUESTS;
                let token = may_ask.then(|| token.accepted()).transpose()?;
                token.and_then(|mut token| serde_json::from_value(token.data["scopes"].take()).ok())
            }
            Provider::Gitea => None,
        };
        Ok((name.into(), scopes))
    }

    pub async fn owner_id(&mut self) -> Result<u64> {
        let (list, word) =
            if self.provider == Provider::GitLab { ("groups", "group") } else { ("orgs", "organisation") };
        let absent = format!("there is no {word} `{}` that the token may see", self.owner);
        let found = self.api.find(&format!("/{list}/{}", escaped(self.owner))).await?;
        id_of(&found.ok_or_else(|| Problem::lasting(Cause::ServiceRefuses, absent))?.data)
    }

    /// Only a 404 or a redirect means that a name is free: any other refusal says nothing about it.
    pub async fn find(&mut self, kind: Kind, name: &str) -> Result<Option<Found>> {
        let (owner, own) = (escaped(self.owner), escaped(name));
        let (path, named_by) = match (self.provider, kind) {
            (Provider::GitLab, Kind::Repository) => (format!("/projects/{owner}%2F{own}"), "path"),
            (Provider::GitLab, Kind::Team) => (format!("/groups/{owner}%2F{own}"), "path"),
            (_, Kind::Repository) => (format!("/repos/{owner}/{own}"), "name"),
            (Provider::GitHub, Kind::Team) => (format!("/orgs/{owner}/teams/{own}"), "slug"),
            (Provider::Gitea, Kind::Team) => (format!("/orgs/{owner}/teams"), "name"),
        };
        let is_listed = (self.provider, kind) == (Provider::Gitea, Kind::Team);
        let candidates = if is_listed {
            self.list(&path).await?
        } else {
            let answer = self.api.send(Method::GET, &path, None).await?;
            // What was renamed leaves a redirect at its old name.
            if matches!(answer.status.as_u16(), 301 | 307 | 404) {
                return Ok(None);
            }
            let found = answer.accepted()?.data;
            id_of(&found)?;
            vec![found]
        };
        let Some(found) = candidates.iter().find(|found| text(&found[named_by]).eq_ignore_ascii_case(name)) else {
            return Ok(None);
        };
        let id = id_of(found)?;
        let path = if is_listed { format!("/teams/{id}") } else { path };
        Ok(Some(Found { id, description: text(&found["description"]).into(), path }))
    }

    pub async fn delete(&mut self, what: &str, found: &Found) -> Result {
        self.api.change(format!("delete {what}"), Method::DELETE, &found.path, None).await.map(drop)
    }

    /// The id under which the user has this public key. Hosts change or drop its comment.
    pub async fn key_id(&mut self, key: &str) -> Result<Option<u64>> {
        let is_same =
            |other: &&Value| text(&other["key"]).split_whitespace().take(2).eq(key.split_whitespace().take(2));
        self.list("/user/keys").await?.iter().find(is_same).map(id_of).transpose()
    }

    pub async fn add_key(&mut self, title: &str, key: &str) -> Result {
        let content = api::json(&json!({"title": title, "key": key.trim()}));
        self.api.change(format!("register the SSH key {title}"), Method::POST, "/user/keys", content).await.map(drop)
    }

    pub async fn remove_key(&mut self, id: u64) -> Result {
        self.api.change("remove the SSH key".into(), Method::DELETE, &format!("/user/keys/{id}"), None).await.map(drop)
    }

    /// A server may give less than a page though more follows, so only an empty page ends a list.
    async fn list(&mut self, path: &str) -> Result<Vec<Value>> {
        let size = if self.provider == Provider::Gitea { "limit" } else { "per_page" };
        let mut all = Vec::new();
        for page in 1..=MOST_PAGES {
            let listed = self.api.get(&format!("{path}?{size}={PAGE_SIZE}&page={page}")).await?.data;
            if !listed.is_array() {
                return Err(not_the_api());
            } else if items(&listed).is_empty() {
                return Ok(all);
            }
            all.extend_from_slice(items(&listed));
        }
        Err(Problem::lasting(Cause::ServiceRefuses, format!("{path} has more than {MOST_PAGES} pages")))
    }
}
