//! A command as a subject: run many times, each time confined and with a cluster of its own.

mod home;
mod output;
mod pace;
mod processes;
mod sandbox;
mod session;
mod unconfined;

use std::{
    env, fmt, io,
    path::{Path, PathBuf},
};

pub(crate) use pace::{Haste, Timing};
pub use sandbox::assist;
pub(crate) use session::Session;

/// A program and what it is given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// The program and its arguments.
    pub words: Vec<String>,
    /// Its working folder, of which it gets a copy.
    pub folder: PathBuf,
    /// Variables on top of the usual few: `NAME=value`, or `NAME` for the value that kubesquall has.
    pub env: Vec<String>,
}

impl Command {
    /// A command that runs in `folder`. It fails if there are no words or no such folder.
    pub fn new(words: Vec<String>, folder: &Path) -> Result<Self, String> {
        if words.first().is_none_or(String::is_empty) {
            return Err("expected a program to run".into());
        }
        match Path::new(".").join(folder).canonicalize() {
            Ok(folder) if folder.is_dir() => Ok(Self { words, folder, env: Vec::new() }),
            Ok(folder) => Err(format!("{} is not a folder", folder.display())),
            Err(error) => Err(format!("cannot read {}: {error}", folder.display())),
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell_words::join(&self.words))
    }
}

/// How commands are kept from touching the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    /// In Linux namespaces, where nothing real can be written and the network holds only the cluster.
    #[default]
    Full,
    /// The same, but on the machine's network.
    AllowNetwork,
    /// Not at all, but for a copy of the working folder, a private HOME and the allow-listed environment.
    Unconfined,
}

impl Confinement {
    /// The flag that asks for it.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::Full => None,
            Self::AllowNetwork => Some("--allow-network"),
            Self::Unconfined => Some("--unconfined"),
        }
    }
}

/// Why a command could not be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The OS does not allow it, or there is no program to set it up.
    #[error("cannot confine the command: {0}; --unconfined runs it as it is, one run at a time")]
    Confine(String),
    /// The program is missing, or is not one.
    #[error("cannot run {program}: {reason}")]
    Start {
        /// The command's first word.
        program: String,
        /// What the OS said.
        reason: String,
    },
    /// The cluster's port could not be opened.
    #[error(transparent)]
    Cluster(#[from] crate::cluster::Error),
    /// Its files or pipes could not be set up.
    #[error("cannot prepare for the command: {0}")]
    Prepare(#[from] io::Error),
}

/// A process to start, with its whole environment.
#[derive(serde::Serialize, serde::Deserialize)]
struct Launch {
    words: Vec<String>,
    env: std::collections::BTreeMap<String, String>,
}

impl Launch {
    fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.words[0]);
        command.args(&self.words[1..]).env_clear().envs(&self.env).stdin(std::process::Stdio::null());
        command
    }

    fn error(&self, reason: impl ToString) -> Error {
        Error::Start { program: self.words[0].clone(), reason: reason.to_string() }
    }
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}
