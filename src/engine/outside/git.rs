//! The `git` program, on a bare repository that is made afresh for each attempt, so that a killed one
//! leaves nothing in the way.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    api::private_url,
    archive,
    files::{Files, unwritable},
    parse_url,
    settings::bad_input,
    tool,
};
use crate::{
    cause::Cause,
    engine::{
        problem::{Problem, Result},
        step::Step,
    },
    host::{Output, Program},
    period::Period,
};

/// The user's own settings must not change what is committed, run their hooks, or leave work in the background.
const SETTINGS: [(&str, &str); 8] = [
    ("core.autocrlf", "false"),
    ("core.excludesFile", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "60"),
];

const REFUSALS: [&str; 9] = [
    "authentication failed",
    "could not read username",
    "returned error: 30",
    "returned error: 40",
    "permission denied",
    "not found",
    "couldn't find remote ref",
    "not our ref",
    "hook declined",
];

const OVERTAKEN: [&str; 4] = ["fetch first", "non-fast-forward", "cannot lock ref", "failed to update ref"];

/// Where the commit that is to be pushed is kept.
const NEXT: &str = "refs/heads/next";

/// By path, each file's mode and the id of its content.
pub type Listing = BTreeMap<String, String>;

/// A repository elsewhere.
pub struct Remote {
    pub url: String,
    authorization: Option<String>,
}

pub struct Commit<'a> {
    pub parent: Option<&'a str>,
    pub author: &'a str,
    pub message: &'a str,
    /// Each path with its new entry in the [`Listing`], or none to delete it.
    pub changes: &'a [(&'a String, Option<&'a String>)],
}

pub struct Git<'a> {
    step: &'a Step,
    remote: &'a Remote,
    folder: PathBuf,
}

pub fn is_url(text: &str) -> bool {
    text.contains("://") || text.starts_with("git@")
}

pub fn check_url(url: &str) -> std::result::Result<(), &'static str> {
    match ["ssh://", "file://", "git@"].iter().any(|start| url.starts_with(start)) {
        true => Ok(()),
        false if url.contains('?') => Err("expected a repository's URL without a query; give a token in `token`"),
        false => parse_url(url).map(drop),
    }
}

/// A name that git can take for neither an option nor a refspec.
pub fn check_ref(name: &str) -> std::result::Result<(), String> {
    let is_odd = |letter: char| letter.is_whitespace() || letter.is_control() || "~^:?*[\\".contains(letter);
    match name.starts_with(['-', '+']) || name.contains(is_odd) || name.contains("..") {
        true => Err(format!("`{name}` is not the name of a branch or a tag")),
        false => Ok(()),
    }
}

impl Remote {
    pub fn new(step: &Step, url: &str, user: Option<&str>, token: Option<&str>) -> Result<Self> {
        check_url(url).map_err(bad_input)?;
        let mut authorization = None;
        if let Some(token) = token.filter(|_| url.starts_with("http")) {
            private_url(url).map_err(bad_input)?;
            let pair = format!("{}:{}", user.unwrap_or("git"), token.trim());
            [token, &pair].into_iter().for_each(|secret| step.run.redactor.hide(secret));
            authorization = Some(format!("Authorization: Basic {}", BASE64_STANDARD.encode(pair)));
        }
        Ok(Self { url: url.into(), authorization })
    }
}

impl<'a> Git<'a> {
    pub async fn afresh(step: &'a Step, remote: &'a Remote) -> Result<Self> {
        // The name is new too, since the git of a killed run may still be writing.
        let all = step.own_folder().join("git");
        step.host().remove(&all).map_err(unwritable(&all))?;
        let git = Self { step, remote, folder: all.join(step.unique_word()) };
        let description = git.folder.join("description");
        step.host().write(&description, b"", false).map_err(unwritable(&description))?;
        git.text(&["init", "--bare", "--quiet", "--template="]).await?;
        Ok(git)
    }

    /// Takes in the files of a folder, but for those that it says to ignore.
    pub async fn add(&self, folder: &Path) -> Result<Listing> {
        let mut add = self.program(&["add", "--all"]);
        add.env.push(("GIT_WORK_TREE".into(), folder.display().to_string()));
        self.run(&Program { folder: Some(folder.into()), ..add }).await?;
        Ok(listing(&self.text(&["ls-files", "--stage", "-z"]).await?, 1))
    }

    /// The commit that a branch is at, if the remote has that branch.
    pub async fn head(&self, branch: &str, deadline: Duration) -> Result<Option<String>> {
        let (name, deadline) = (format!("refs/heads/{branch}"), deadline + self.step.policy().connect_timeout.0);
        let program = self.program(&["ls-remote", &self.remote.url, &name]);
        let silent = format!("{} gave no answer within {}", self.remote.url, Period(deadline));
        let output =
            tool::run_within(self.step, &program, deadline).await.map_err(|problem| about(problem, &program))?;
        let listed = judge(&program, output.ok_or_else(|| Problem::passing(Cause::ServiceUnavailable, silent))?)?;
        let listed = String::from_utf8_lossy(&listed);
        let found = listed.lines().filter_map(|line| line.split_once('\t')).find(|(_, found)| *found == name);
        Ok(found.map(|(commit, _)| commit.into()))
    }

    /// Fetches a branch. Gives its commits, the newest first, and its files.
    pub async fn fetch(&self, branch: &str) -> Result<(Vec<String>, Listing)> {
        self.text(&["fetch", "--quiet", "--no-tags", &self.remote.url, &format!("refs/heads/{branch}")]).await?;
        let history = self.text(&["rev-list", "FETCH_HEAD"]).await?.lines().map(String::from).collect();
        Ok((history, listing(&self.text(&["ls-tree", "-r", "-z", "FETCH_HEAD"]).await?, 2)))
    }

    /// The files at a branch, a tag or a commit.
    pub async fn export(&self, revision: &str) -> Result<Files> {
        self.text(&["fetch", "--quiet", "--no-tags", "--depth=1", &self.remote.url, revision]).await?;
        let tar = self.run(&self.program(&["archive", "--format=tar", "FETCH_HEAD"])).await?;
        archive::from_tar(&tar[..], |_| true)
            .map_err(|error| Problem::lasting(Cause::ToolFails, format!("git's archive cannot be read: {error}")))
    }

    /// Makes the commit, and gives its id.
    pub async fn commit(&self, commit: &Commit<'_>) -> Result<String> {
        let (Commit { author, message, .. }, now) = (commit, self.step.host().now().as_second());
        let mut script = format!("commit {NEXT}\nmark :1\ncommitter {author} {now} +0000\n");
        script += &format!("data {}\n{message}\n", message.len() + 1);
        script.extend(commit.parent.map(|parent| format!("from {parent}\n")));
        let (written, deleted): (Vec<_>, Vec<_>) = commit.changes.iter().partition(|(_, entry)| entry.is_some());
        for (path, entry) in deleted.into_iter().chain(written).copied::<(&String, Option<&String>)>() {
            let path = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            script += &entry.map_or_else(|| format!("D \"{path}\"\n"), |entry| format!("M {entry} \"{path}\"\n"));
        }
        let stdin = (script + "\nget-mark :1\n").into_bytes();
        let id = self.run(&Program { stdin, ..self.program(&["fast-import", "--quiet"]) }).await?;
        Ok(String::from_utf8_lossy(&id).trim().into())
    }

    /// Pushes the commit that was made last. The remote refuses it unless it follows on from the branch.
    pub async fn push(&self, branch: &str) -> Result {
        self.text(&["push", "--quiet", &self.remote.url, &format!("{NEXT}:refs/heads/{branch}")]).await.map(drop)
    }

    async fn text(&self, args: &[&str]) -> Result<String> {
        String::from_utf8(self.run(&self.program(args)).await?).map_err(|_| bad_input("a file's name is not UTF-8"))
    }

    async fn run(&self, program: &Program) -> Result<Vec<u8>> {
        judge(program, tool::run(self.step, program).await.map_err(|problem| about(problem, program))?)
    }

    fn program(&self, args: &[&str]) -> Program {
        let mut settings = SETTINGS.to_vec();
        if let Some(authorization) = &self.remote.authorization {
            // After a redirect, git would send the header to the new host.
            let private = [("http.followRedirects", "false"), ("credential.helper", ""), ("http.extraHeader", "")];
            settings.extend(private.into_iter().chain([("http.extraHeader", authorization.as_str())]));
        }
        let given: usize =
            self.step.host().variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
        let fixed = [
            ("GIT_DIR", self.folder.display().to_string()),
            ("GIT_INDEX_FILE", self.folder.join("index").display().to_string()),
            ("GIT_CONFIG_COUNT", (given + settings.len()).to_string()),
            ("GIT_TERMINAL_PROMPT", "0".into()),
            ("GIT_ASKPASS", String::new()),
            ("LC_ALL", "C".into()),
        ];
        let numbered = settings.into_iter().zip(given..).flat_map(|((key, value), number)| {
            [(format!("GIT_CONFIG_KEY_{number}"), key.into()), (format!("GIT_CONFIG_VALUE_{number}"), value.into())]
        });
        Program {
            command: "git".into(),
            args: args.iter().map(|&argument| argument.into()).collect(),
            env: fixed.into_iter().map(|(name, value)| (name.into(), value)).chain(numbered).collect(),
            folder: Some(self.folder.clone()),
            ..Program::default()
        }
    }
}

fn about(problem: Problem, program: &Program) -> Problem {
    problem.about(format!("program `git {}`", program.args[0]))
}

fn judge(program: &Program, output: Output) -> Result<Vec<u8>> {
    let Some(failure) = tool::failure(&output).map(tool::blaming_outage) else { return Ok(output.stdout) };
    let problem = match failure.cause {
        Cause::ToolFails if tool::mentions(&failure, &OVERTAKEN) => {
            Problem::passing(Cause::Conflict, "was overtaken by someone else's push").shown_by(failure.evidence)
        }
        Cause::ToolFails if tool::mentions(&failure, &REFUSALS) => {
            Problem::lasting(Cause::ServiceRefuses, "was refused").shown_by(failure.evidence)
        }
        _ => failure,
    };
    Err(about(problem, program))
}

/// Each entry is words, a tab and a path. The mode is the first word.
fn listing(entries: &str, id_at: usize) -> Listing {
    let read = |entry: &str| {
        let (words, path) = entry.split_once('\t')?;
        let words: Vec<&str> = words.split(' ').collect();
        Some((path.to_owned(), format!("{} {}", words[0], words.get(id_at)?)))
    };
    entries.split('\0').filter_map(read).collect()
}
