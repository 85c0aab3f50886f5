//! Git hosts: their repositories, teams and keys. Every commit is in one store, wherever it was made.

mod api;

use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

pub use self::api::answer;
use crate::outside::GitHost;

pub const DEFAULT_BRANCH: &str = "refs/heads/main";

#[derive(Clone)]
pub struct File {
    pub executable: bool,
    pub content: Bytes,
    pub id: String,
}

/// By path.
pub type Tree = BTreeMap<String, File>;

pub struct Commit {
    pub parent: Option<String>,
    pub tree: Arc<Tree>,
}

#[derive(Default)]
pub struct Git {
    pub hosts: BTreeMap<String, Host>,
    pub commits: BTreeMap<String, Commit>,
}

pub struct Host {
    described: GitHost,
    pub repositories: BTreeMap<String, Entry>,
    pub teams: BTreeMap<String, Entry>,
    pub keys: BTreeMap<u64, String>,
    last_id: u64,
}

/// A repository, or a team, which has no refs.
#[derive(Default)]
pub struct Entry {
    id: u64,
    pub description: String,
    is_public: bool,
    /// By full name, each commit's id.
    pub refs: BTreeMap<String, String>,
}

#[derive(Clone, Copy)]
pub enum Refusal {
    Unauthorised,
    Absent,
}

/// It looks like one of git's, and is as sure to differ.
fn id_of(content: &[u8]) -> String {
    format!("{:032x}{:08x}", xxh3_128(content), content.len())
}

impl File {
    pub fn new(content: Bytes, executable: bool) -> Self {
        Self { executable, id: id_of(&content), content }
    }
}

impl Host {
    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

impl Git {
    pub fn add_host(&mut self, name: &str, described: &GitHost) {
        let (repositories, teams, keys) = Default::default();
        let mut host = Host { described: described.clone(), repositories, teams, keys, last_id: api::OWNER_ID };
        for (name, description) in &described.teams {
            let team = Entry { id: host.new_id(), description: description.clone(), ..Entry::default() };
            host.teams.insert(name.clone(), team);
        }
        for (name, given) in &described.repositories {
            let tree = given.files.iter().map(|(path, text)| (path.clone(), File::new(text.clone().into(), false)));
            let commit = self.commit(None, tree.collect());
            let names = given.tags.iter().map(|tag| format!("refs/tags/{tag}")).chain([DEFAULT_BRANCH.into()]);
            let refs = names.filter(|_| !given.files.is_empty()).map(|name| (name, commit.clone())).collect();
            let entry =
                Entry { id: host.new_id(), description: given.description.clone(), is_public: given.public, refs };
            host.repositories.insert(name.clone(), entry);
        }
        self.hosts.insert(name.into(), host);
    }

    /// Gives its id.
    pub fn commit(&mut self, parent: Option<String>, tree: Tree) -> String {
        let entries =
            tree.iter().flat_map(|(path, file)| [path.as_str(), if file.executable { "x" } else { "-" }, &file.id]);
        let id = id_of(entries.chain(parent.as_deref()).collect::<String>().as_bytes());
        self.commits.insert(id.clone(), Commit { parent, tree: Arc::new(tree) });
        id
    }

    /// A commit and its ancestors.
    pub fn history<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(id), |id| self.commits.get(*id)?.parent.as_deref())
    }

    pub fn open(&mut self, url: &Url, token: &str, writes: bool) -> Result<&mut Entry, Refusal> {
        let host = self.hosts.get_mut(url.host_str().unwrap_or_default()).ok_or(Refusal::Absent)?;
        let path = url.path().trim_matches('/');
        let name = path.strip_suffix(".git").unwrap_or(path).strip_prefix(&format!("{}/", host.described.owner));
        match (name.and_then(|name| host.repositories.get_mut(name)), token == host.described.token) {
            (Some(found), is_known) if is_known || found.is_public && !writes => Ok(found),
            (None, true) => Err(Refusal::Absent),
            _ => Err(Refusal::Unauthorised),
        }
    }

    /// The commit that a branch, a tag, an id or `HEAD` means in a repository.
    pub fn resolve(&self, refs: &BTreeMap<String, String>, revision: &str) -> Option<String> {
        let revision = if matches!(revision, "" | "HEAD") { DEFAULT_BRANCH } else { revision };
        let named =
            ["", "refs/tags/", "refs/heads/"].iter().find_map(|prefix| refs.get(&format!("{prefix}{revision}")));
        let is_held = || refs.values().any(|tip| self.history(tip).any(|id| id == revision));
        named.cloned().or_else(|| is_held().then(|| revision.into()))
    }

    /// The commit at a revision, and its files. The errors are worded as Argo CD's are.
    pub fn files(&mut self, url: &str, revision: &str, token: &str) -> Result<(String, Arc<Tree>), String> {
        let url = Url::parse(url).map_err(|_| Refusal::Absent);
        let refs =
            url.and_then(|url| Ok(self.open(&url, token, false)?.refs.clone())).map_err(|refusal| match refusal {
                Refusal::Unauthorised => "authentication required",
                Refusal::Absent => "repository not found",
            })?;
        let id =
            self.resolve(&refs, revision).ok_or_else(|| format!("unable to resolve '{revision}' to a commit SHA"))?;
        Ok((id.clone(), self.commits[&id].tree.clone()))
    }
}
