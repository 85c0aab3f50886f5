//! The APIs of GitHub, GitLab and Gitea: the token's user and keys, and one owner's repositories and teams.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Entry, Host};
use crate::{
    outside::GitDialect::{GitHub, GitLab, Gitea},
    sim::services::web::{self, Answer, Call},
};

pub const OWNER_ID: u64 = 2;

const GITHUB_SCOPES: [&str; 7] =
    ["admin:org", "admin:public_key", "admin:repo_hook", "delete_repo", "repo", "user", "workflow"];

#[derive(Clone, Copy)]
enum List {
    Repositories,
    Teams,
}

fn refuse(code: u16, message: &str) -> Answer {
    web::json(code, json!({"message": message}))
}

fn shown(name: &str, entry: &Entry) -> Value {
    json!({"id": entry.id, "name": name, "path": name, "slug": name, "description": entry.description})
}

/// Everything is on the first page.
fn page(call: &Call, all: impl Iterator<Item = Value>) -> Answer {
    web::json(200, all.filter(|_| call.query("page").is_none_or(|page| page == "1")).collect())
}

pub fn answer(host: &mut Host, call: &Call) -> Answer {
    let (dialect, owner, path) = (host.described.provider, host.described.owner.clone(), call.path());
    let path = match (dialect, &path[..]) {
        (GitHub, ["api", "v3", rest @ ..] | rest)
        | (GitLab, ["api", "v4", rest @ ..])
        | (Gitea, ["api", "v1", rest @ ..]) => rest,
        _ => return refuse(404, "Not Found"),
    };
    if call.credential() != host.described.token {
        return refuse(401, "Bad credentials");
    }
    let (user, scopes) = (host.described.user.as_deref().unwrap_or("bot"), host.described.scopes.clone());
    let below_owner = |full: &str| full.strip_prefix(&format!("{owner}/")).unwrap_or_default().to_owned();
    match (dialect, &*call.method, path) {
        (GitHub, "GET", ["user"]) => {
            let scopes = scopes.map_or_else(|| GITHUB_SCOPES.join(", "), |scopes| scopes.join(", "));
            web::with_header(web::json(200, json!({"id": 1, "login": user})), "x-oauth-scopes", &scopes)
        }
        (GitLab, "GET", ["user"]) => web::json(200, json!({"id": 1, "username": user})),
        (Gitea, "GET", ["user"]) => web::json(200, json!({"id": 1, "login": user})),
        (GitLab, "GET", ["personal_access_tokens", "self"]) => {
            web::json(200, json!({"active": true, "scopes": scopes.unwrap_or_else(|| vec!["api".into()])}))
        }
        (_, _, ["user", "keys", rest @ ..]) => host.serve_keys(call, rest),

        (GitLab, "GET", ["groups", name]) | (GitHub | Gitea, "GET", ["orgs", name]) if *name == owner => {
            web::json(200, json!({"id": OWNER_ID, "name": owner}))
        }
        (GitLab, "POST", ["projects"]) if is_owner(&call.json["namespace_id"]) => host.create(List::Repositories, call),
        (GitLab, "POST", ["groups"]) if is_owner(&call.json["parent_id"]) => host.create(List::Teams, call),
        (GitLab, _, ["projects", full]) => host.serve(List::Repositories, &below_owner(full), call),
        (GitLab, _, ["groups", full]) => host.serve(List::Teams, &below_owner(full), call),
        (GitLab, ..) => None,

        (_, _, ["orgs" | "repos", name, ..]) if *name != owner => refuse(404, "Not Found"),
        (_, "POST", ["orgs", _, "repos"]) => host.create(List::Repositories, call),
        (_, "POST", ["orgs", _, "teams"]) => host.create(List::Teams, call),
        (_, "GET", ["orgs", _, "teams"]) => page(call, host.teams.iter().map(|(name, team)| shown(name, team))),
        (_, _, ["repos", _, name]) => host.serve(List::Repositories, name, call),
        (GitHub, _, ["orgs", _, "teams", name]) => host.serve(List::Teams, name, call),
        (Gitea, _, ["teams", id]) => {
            let name = host.teams.iter().find(|(_, team)| team.id.to_string() == *id).map(|(name, _)| name.clone());
            host.serve(List::Teams, &name.unwrap_or_default(), call)
        }
        _ => None,
    }
}

/// GitLab takes an id as a number or as text.
fn is_owner(id: &Value) -> bool {
    id.as_u64().or_else(|| id.as_str()?.parse().ok()) == Some(OWNER_ID)
}

impl Host {
    fn list(&mut self, list: List) -> &mut BTreeMap<String, Entry> {
        match list {
            List::Repositories => &mut self.repositories,
            List::Teams => &mut self.teams,
        }
    }

    fn create(&mut self, list: List, call: &Call) -> Answer {
        let name = call.field("/name")?;
        if self.list(list).contains_key(name) {
            return match self.described.provider {
                GitHub => refuse(422, "name already exists on this account"),
                GitLab => web::json(400, json!({"message": {"name": ["has already been taken"]}})),
                Gitea => refuse(409, "one with the same name already exists"),
            };
        }
        let is_public = call.json["private"] != true && call.field("/visibility") != Some("private");
        let description = call.field("/description").unwrap_or_default().into();
        let entry = Entry { id: self.new_id(), description, is_public, refs: BTreeMap::new() };
        web::json(201, shown(name, self.list(list).entry(name.into()).or_insert(entry)))
    }

    fn serve(&mut self, list: List, name: &str, call: &Call) -> Answer {
        match (&*call.method, self.list(list).get(name)) {
            (_, None) => refuse(404, "Not Found"),
            ("GET", Some(entry)) => web::json(200, shown(name, entry)),
            ("DELETE", Some(_)) => {
                self.list(list).remove(name);
                web::json(204, Value::Null)
            }
            _ => None,
        }
    }

    fn serve_keys(&mut self, call: &Call, path: &[&str]) -> Answer {
        match (&*call.method, path) {
            ("GET", []) => page(call, self.keys.iter().map(|(id, key)| json!({"id": id, "key": key}))),
            ("POST", []) => {
                let key = call.field("/key")?.split(' ').take(2).collect::<Vec<_>>().join(" ");
                if self.keys.values().any(|other| *other == key) {
                    return refuse(422, "key is already in use");
                }
                let id = self.new_id();
                web::json(201, json!({"id": id, "key": self.keys.entry(id).or_insert(key)}))
            }
            ("DELETE", [id]) => match self.keys.remove(&id.parse().ok()?) {
                Some(_) => web::json(204, Value::Null),
                None => refuse(404, "Not Found"),
            },
            _ => None,
        }
    }
}
