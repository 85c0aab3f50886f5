//! `push`: a folder's changes since our last push, committed on top of whatever a branch holds by now.

use std::{collections::BTreeSet, time::Duration};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{
            attempts::retrying,
            files::unreadable,
            git::{self, Commit, Git, Listing, Remote},
            settings::bad_input,
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
};

const MOST_LISTED: usize = 20;

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The files.
    folder: String,
    /// The repository.
    url: String,
    /// `git` by default.
    user: Option<String>,
    /// The password or token, for `https://`.
    token: Option<String>,
    /// `main` by default.
    branch: Option<String>,
    /// The commit's message.
    message: Option<String>,
    /// `NAME <ADDRESS>`.
    author: Option<String>,
}

/// The folder as it was when a commit was made of it. It counts only if the branch has that commit.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Pushed {
    commit: String,
    files: Listing,
}

type Changes<'a> = Vec<(&'a String, Option<&'a String>)>;

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    loader.check_if_known(&spec.url, git::check_url)?;
    loader.check_if_known(&spec.branch, git::check_ref)?;
    loader.check_if_known(&spec.author, check_author)?;
    Ok(Box::new(spec))
}

fn check_author(author: &str) -> std::result::Result<(), &'static str> {
    let parts = author.strip_suffix('>').and_then(|rest| rest.split_once(" <"));
    let is_plain = |part: &str| !part.contains(|letter: char| letter.is_control() || "<>".contains(letter));
    parts
        .filter(|(name, address)| is_plain(name) && is_plain(address))
        .map(drop)
        .ok_or("expected an `author` as NAME <ADDRESS>")
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let spec = step.filled(self)?;
            git::check_ref(spec.branch()).map_err(bad_input)?;
            check_author(spec.author()).map_err(bad_input)?;
            let remote = Remote::new(step, &spec.url, spec.user.as_deref(), spec.token.as_deref())?;
            step.output("commit", &retrying(step, |deadline| spec.attempt(step, &remote, deadline)).await?);
            Ok(())
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        vec![format!("push what has changed in {} to {}", step.fill(&self.folder), step.fill(&self.url))]
    }
}

impl Spec {
    fn branch(&self) -> &str {
        self.branch.as_deref().unwrap_or("main")
    }

    fn author(&self) -> &str {
        self.author.as_deref().unwrap_or("kubesquall <kubesquall@localhost>")
    }

    /// Gives the commit that brought the folder's files to the branch.
    async fn attempt(&self, step: &Step, remote: &Remote, deadline: Duration) -> Result<String> {
        let (branch, folder) = (self.branch(), step.folder().join(&self.folder));
        step.host().list(&folder).map_err(unreadable(&folder))?;
        let git = Git::afresh(step, remote).await?;
        let ours = git.add(&folder).await?;
        if ours.is_empty() {
            return Err(bad_input(format!("{} has no files to push", self.folder)));
        }
        let memory = format!("{branch} of {}", self.url);
        let earlier: Vec<Pushed> = step.recall(&memory).unwrap_or_default();
        let (history, theirs) = match git.head(branch, deadline).await? {
            Some(head) if earlier.iter().any(|pushed| pushed.commit == head && pushed.files == ours) => {
                return Ok(head);
            }
            Some(_) => git.fetch(branch).await?,
            None => Default::default(),
        };
        let base = earlier.into_iter().rfind(|pushed| history.contains(&pushed.commit));
        if let Some(base) = base.as_ref().filter(|base| base.files == ours) {
            return Ok(base.commit.clone());
        }
        let nothing = Listing::new();
        let changes = merge(base.as_ref().map_or(&nothing, |base| &base.files), &ours, &theirs)
            .map_err(|problem| problem.about(&self.url))?;
        let parent = history.first().map(String::as_str);
        let message = self.message.as_deref().unwrap_or("Bootstrap");
        let commit = match parent.filter(|_| changes.is_empty()) {
            Some(head) => head.to_owned(),
            None => git.commit(&Commit { parent, author: self.author(), message, changes: &changes }).await?,
        };
        let next = Pushed { commit: commit.clone(), files: ours.clone() };
        step.remember(&memory, &base.iter().chain([&next]).collect::<Vec<_>>())?;
        if !changes.is_empty() {
            step.effect(format!("push {} files to {memory}", changes.len()), git.push(branch)).await?;
        }
        Ok(commit)
    }
}

/// What we have changed since `base`, provided that they have left those files alone.
fn merge<'a>(base: &'a Listing, ours: &'a Listing, theirs: &'a Listing) -> Result<Changes<'a>> {
    let paths: BTreeSet<&String> = base.keys().chain(ours.keys()).collect();
    let changed = paths.into_iter().map(|path| (path, ours.get(path)));
    let changes: Changes = changed.filter(|(path, new)| *new != base.get(*path) && *new != theirs.get(*path)).collect();
    let is_within = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
    // Git would let a file take the place of a folder, and a folder that of a file.
    let displaces = |path: &str| {
        let mut staying = theirs.keys().filter(|other| is_within(other, path) || is_within(path, other));
        staying.any(|other| !changes.contains(&(other, None)))
    };
    let clashes = |(path, new): &&(&String, Option<&String>)| {
        theirs.get(*path) != base.get(*path) || new.is_some() && displaces(path)
    };
    let clashing: Vec<String> = changes.iter().filter(clashes).map(|(path, _)| path.to_string()).collect();
    match clashing.split_first() {
        None => Ok(changes),
        Some((first, others)) => {
            Err(Problem::lasting(Cause::Conflict, format!("someone else has written {first}, so nothing was pushed"))
                .shown_by(others.iter().take(MOST_LISTED).map(|path| format!("and {path}")))
                .advising("Make those files the same in the repository and in the folder, then run again."))
        }
    }
}
