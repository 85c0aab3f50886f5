//! Linux namespaces around a command.
//!
//! Only a process with one thread can enter them, so kubesquall starts itself again as a keeper. The keeper is process 1
//! inside: it starts the command, ends all that the command leaves, and makes sockets on the inner network for the
//! cluster to listen on. It ends when its channel closes, however kubesquall ended, and everything inside ends with it.

mod channel;
#[cfg(target_os = "linux")]
mod keeper;
#[cfg(target_os = "linux")]
mod mounts;

use std::{
    env, io,
    os::{fd::OwnedFd, unix::process::ExitStatusExt},
    path::PathBuf,
    process::{Child, ExitStatus, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use channel::{Channel, Order, Reply};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    net::unix::pipe,
};

use super::{Error, Launch, processes::Family};
use crate::fault::front::Network;

/// Holds the [`Layout`] of a process that is to be a keeper.
const VARIABLE: &str = "KUBESQUALL_KEEPER";

static THIS_PROGRAM_ASSISTS: AtomicBool = AtomicBool::new(false);

/// Lets this program confine commands by itself. Call it first in `main`: in a process that was started to hold a
/// command's namespaces, it does that and never returns. Without it, the `kubesquall` on the PATH is used.
pub fn assist() {
    #[cfg(target_os = "linux")]
    if let Ok(layout) = env::var(VARIABLE) {
        std::process::exit(keeper::main(&layout));
    }
    THIS_PROGRAM_ASSISTS.store(true, Ordering::Relaxed);
}

/// What a sandbox holds.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    /// The working folder, which is replaced by a copy.
    pub folder: PathBuf,
    /// The one real folder that can be written.
    pub scratch: PathBuf,
    /// Paths that must stay in sight even if they are in a folder that is made private.
    pub needed: Vec<PathBuf>,
    /// Folders that are to look empty.
    pub hidden: Vec<PathBuf>,
    pub has_network: bool,
}

pub struct Sandbox {
    keeper: Child,
    channel: Arc<Mutex<Channel>>,
    exit_codes: Lines<BufReader<pipe::Receiver>>,
}

impl Sandbox {
    /// Commands in it write to `output`.
    pub fn open(layout: &Layout, output: io::PipeWriter) -> Result<Self, Error> {
        let program = match THIS_PROGRAM_ASSISTS.load(Ordering::Relaxed) {
            _ if !cfg!(target_os = "linux") => return Err(Error::Confine("that needs Linux".into())),
            true => "/proc/self/exe".into(),
            false => which::which("kubesquall").map_err(|_| {
                Error::Confine("put `kubesquall` on the PATH, or call `kubesquall::command::assist` in `main`".into())
            })?,
        };
        let (channel, far_end) = Channel::pair()?;
        let (exit_codes, exit_codes_in) = io::pipe()?;
        let keeper = std::process::Command::new(program)
            .env_clear()
            .env(VARIABLE, serde_json::to_string(layout).map_err(io::Error::from)?)
            .stdin(Stdio::from(far_end))
            .stdout(exit_codes_in)
            .stderr(output)
            .spawn()?;
        let exit_codes = BufReader::new(pipe::Receiver::from_owned_fd(exit_codes.into())?).lines();
        let sandbox = Self { keeper, channel: Arc::new(Mutex::new(channel)), exit_codes };
        let greeting = sandbox.channel.lock().receive();
        match greeting {
            Ok((Reply::Done, _)) => Ok(sandbox),
            Ok((Reply::Failed(why), _)) => Err(Error::Confine(why)),
            _ => Err(Error::Confine("the process that was to do it ended".into())),
        }
    }

    /// The network inside.
    pub fn network(&self) -> Network {
        let channel = self.channel.clone();
        Network::new(move || -> io::Result<OwnedFd> {
            channel.lock().ask(&Order::Socket)?.1.ok_or_else(|| io::Error::other("the sandbox gave no socket"))
        })
    }

    pub fn start(&self, launch: &Launch) -> Result<Family, Error> {
        let order = Order::Start(Launch { words: launch.words.clone(), env: launch.env.clone() });
        match self.channel.lock().ask(&order)?.0 {
            Reply::Failed(why) => Err(launch.error(why)),
            _ => Ok(Family { proc: format!("/proc/{}/root/proc", self.keeper.id()).into(), group: None }),
        }
    }

    /// The command's exit code, once all that it started has ended too.
    pub async fn wait(&mut self) -> io::Result<i32> {
        let line = self.exit_codes.next_line().await?;
        line.and_then(|line| line.parse().ok()).ok_or_else(|| io::Error::other("the sandbox ended early"))
    }

    pub fn kill(&self) -> io::Result<()> {
        self.channel.lock().ask(&Order::Kill).map(drop)
    }

    /// See [`Family::end_waits`].
    pub fn end_waits(&self) -> io::Result<bool> {
        Ok(matches!(self.channel.lock().ask(&Order::EndWaits)?.0, Reply::EndedCommand))
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.channel.lock().close();
        // It was ours to wait for, so this cannot fail.
        let _ = self.keeper.wait();
    }
}

/// The code that a shell would give.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}
