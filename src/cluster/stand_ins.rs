//! The PATH that a command gets: each cloud CLI on it is a stand-in or absent, and a tool that a fault may strike
//! has a stand-in in front of it.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs::{self, Permissions},
    io,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    sync::Arc,
};

use rustix::fs::{CWD, Mode, mkfifoat};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Interest},
    net::unix::pipe,
    task::JoinSet,
};
use xxhash_rust::xxh3::xxh3_64;

use super::{Naps, programs};
use crate::{
    fault::{
        Layer,
        stage::{Condition, Misbehaviour, Stage},
    },
    host::Output,
};

/// A command must not reach these, since they act on the user's own cloud accounts.
const CLOUD_PROGRAMS: [&str; 13] = [
    "aws",
    "aws-iam-authenticator",
    "eksctl",
    "gcloud",
    "gsutil",
    "gke-gcloud-auth-plugin",
    "az",
    "kubelogin",
    "doctl",
    "civo",
    "vultr-cli",
    "linode-cli",
    "linode",
];

/// A folder of stand-ins, and the task that answers their calls.
pub struct StandIns {
    home: PathBuf,
    plugin: Option<String>,
    pub naps: Arc<Naps>,
    _answering: JoinSet<()>,
}

impl StandIns {
    pub fn new(home: &Path, layer: &Arc<Layer>, fakes_sleep: bool) -> io::Result<Self> {
        let plugin = layer.stage.cloud.plugin().map(|plugin| plugin.command.clone());
        let (mut answering, naps) = (JoinSet::new(), Arc::<Naps>::default());
        fs::create_dir(home.join("bin"))?;
        fs::write(home.join("stand-in"), include_str!("stand_in.sh"))?;
        fs::set_permissions(home.join("stand-in"), Permissions::from_mode(0o700))?;
        if fakes_sleep {
            symlink("../stand-in", home.join("bin/sleep"))?;
        }
        mkfifoat(CWD, home.join("calls"), Mode::RUSR | Mode::WUSR)?;
        let calls = pipe::OpenOptions::new().open_receiver(home.join("calls"))?;
        // Without a writer of our own, the pipe would end with each call.
        let kept_open = pipe::OpenOptions::new().open_sender(home.join("calls"))?;
        answering.spawn(answer_calls(calls, kept_open, home.into(), layer.clone(), naps.clone()));
        Ok(Self { home: home.into(), plugin, naps, _answering: answering })
    }

    /// Where the credential plugin's stand-in is, while it is installed.
    pub fn plugin_path(&self) -> Option<PathBuf> {
        self.plugin.as_ref().map(|name| self.home.join("bin").join(name))
    }

    /// Puts stand-ins in front of tools, and installs or removes the plugin, as the faults have it.
    pub fn reflect(&self, stage: &Stage) -> io::Result<()> {
        let is_hidden = |tool: &str| CLOUD_PROGRAMS.contains(&tool) || self.plugin.as_deref() == Some(tool);
        for tool in stage.tools.lock().iter().filter(|tool| !tool.contains('/') && !is_hidden(tool)) {
            let path = self.home.join("bin").join(tool);
            // One that is not installed must not seem to be.
            if !path.exists() && which::which(tool).is_ok() {
                symlink("../stand-in", path)?;
            }
        }
        let (Some(name), Some(path)) = (&self.plugin, self.plugin_path()) else { return Ok(()) };
        match (path.exists(), stage.holds(&Condition::Program(name.clone(), Misbehaviour::Missing))) {
            (false, false) => symlink("../stand-in", path),
            (true, true) => fs::remove_file(path),
            _ => Ok(()),
        }
    }

    /// `path` with the stand-ins first, and each folder that has a cloud CLI replaced by links to all else in it.
    pub fn search_path(&self, path: &OsStr) -> io::Result<OsString> {
        let hidden: Vec<&str> = CLOUD_PROGRAMS.into_iter().chain(self.plugin.as_deref()).collect();
        let mut folders = vec![self.home.join("bin")];
        for folder in env::split_paths(path) {
            let has_hidden = hidden.iter().any(|name| folder.join(name).exists());
            folders.push(if has_hidden { self.shadow(&folder.canonicalize()?, &hidden)? } else { folder });
        }
        env::join_paths(folders).map_err(io::Error::other)
    }

    /// Linking all of `/usr/bin` takes far longer than starting a cluster, so the links are kept if the user has a cache.
    fn shadow(&self, folder: &Path, hidden: &[&str]) -> io::Result<PathBuf> {
        let name = format!("{:016x}", xxh3_64(format!("{folder:?}{hidden:?}").as_bytes()));
        let kept = link_cache().and_then(|cache| link_all(folder, cache.join(&name), hidden).ok());
        kept.map_or_else(|| link_all(folder, self.home.join("path").join(&name), hidden), Ok)
    }
}

/// Where the links to the programs of the PATH are kept between runs.
pub fn link_cache() -> Option<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    Some(cache.filter(|cache| cache.is_absolute())?.join("kubesquall/path"))
}

/// Brings `links` up to date with `folder`. Other runs may be doing the same.
fn link_all(folder: &Path, links: PathBuf, hidden: &[&str]) -> io::Result<PathBuf> {
    let (stamp, changed) = (links.with_extension("time"), format!("{:?}", folder.metadata()?.modified()?));
    if !links.is_dir() || fs::read_to_string(&stamp).ok().as_ref() != Some(&changed) {
        fs::create_dir_all(&links)?;
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name();
            let linked =
                (!hidden.iter().any(|hidden| name == *hidden)).then(|| symlink(folder.join(&name), links.join(&name)));
            linked
                .filter(|linked| !linked.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists))
                .transpose()?;
        }
        fs::write(stamp, changed)?;
    }
    Ok(links)
}

async fn answer_calls(
    calls: pipe::Receiver,
    _kept_open: pipe::Sender,
    home: PathBuf,
    layer: Arc<Layer>,
    naps: Arc<Naps>,
) {
    let mut calls = BufReader::new(calls).lines();
    let mut answers = JoinSet::new();
    while let Ok(Some(call)) = calls.next_line().await {
        let Some((Ok(pid), name)) = call.split_once(' ').map(|(pid, name)| (pid.parse::<u32>(), name.to_owned()))
        else {
            continue;
        };
        answers.spawn(answer(home.join(format!("reply.{pid}")), name, layer.clone(), naps.clone()));
        while answers.try_join_next().is_some() {}
    }
}

async fn answer(reply: PathBuf, call: String, layer: Arc<Layer>, naps: Arc<Naps>) -> io::Result<()> {
    let mut sender = LastWord(pipe::OpenOptions::new().open_sender(&reply)?);
    fs::remove_file(reply)?;
    let Output { code, stdout, stderr } = match call.split_once(' ').unwrap_or((&call, "")) {
        // The pipe reports an error once its reader has been killed.
        ("sleep", arguments) => match naps.take(arguments, &layer.stage.clock, sender.0.ready(Interest::ERROR)).await {
            Ok(()) => Output { code: Some(0), ..Output::default() },
            Err(complaint) => Output { code: Some(1), stderr: complaint.into(), ..Output::default() },
        },
        (name, _) => match programs::run(&layer, name).await? {
            Some(output) => output,
            None => return sender.0.write_all(b"pass\n").await,
        },
    };
    let lines = |mark: char, text: &[u8]| {
        String::from_utf8_lossy(text).lines().map(|line| format!("{mark}{line}\n")).collect::<String>()
    };
    sender
        .0
        .write_all(format!("{}{}={}\n", lines('1', &stdout), lines('2', &stderr), code.unwrap_or(1)).as_bytes())
        .await
}

/// Tells a stand-in to exit when the harness stops, so that one that hangs does not outlive the run.
struct LastWord(pipe::Sender);

impl Drop for LastWord {
    fn drop(&mut self) {
        // It has usually exited already.
        let _ = rustix::io::write(&self.0, b"=127\n");
    }
}
