//! The programs that start clusters.

use std::{
    ffi::OsStr,
    io,
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    process::Stdio,
};

use tokio::process::{Child, Command};

use super::{
    Error,
    remains::{ProcessGroup, Remain, Remains},
};

/// How much of a failed program's output is shown.
const LAST_LINES: usize = 12;

#[derive(Clone)]
pub struct Program {
    pub name: &'static str,
    path: PathBuf,
}

impl Program {
    /// `advice` says how to install it.
    pub fn find(name: &'static str, advice: &'static str) -> Result<Self, Error> {
        which::which(name).map(|path| Self { name, path }).map_err(|_| Error::Missing { program: name, advice })
    }

    /// The Docker client, if an engine answers it.
    pub async fn docker(remains: &Remains) -> Result<Self, Error> {
        let docker = Self::find("docker", "Install Docker Engine or Docker Desktop.")?;
        match docker.run(remains, ["version", "--format", "{{.Server.Version}}"]).await {
            Err(Error::Failed { output, .. }) => Err(Error::NoEngine(output)),
            answered => answered.map(|_| docker),
        }
    }

    /// It sees the run's own kubeconfig and never the user's, and a Ctrl-C at the terminal does not reach it.
    pub fn command(&self, remains: &Remains) -> Command {
        let mut command = Command::new(&self.path);
        command.env("KUBECONFIG", remains.folder().join("kubeconfig")).process_group(0).stdin(Stdio::null());
        command
    }

    /// Runs it to its end, and gives its output.
    pub async fn run(&self, remains: &Remains, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String, Error> {
        let mut command = self.command(remains);
        let (child, _) = spawn(remains, command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let output = child.wait_with_output().await?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into()),
            false => Err(self.failure(&String::from_utf8_lossy(&output.stderr))),
        }
    }

    pub fn failure(&self, output: &str) -> Error {
        let lines: Vec<&str> = output.trim().lines().collect();
        Error::Failed { program: self.name.into(), output: lines[lines.len().saturating_sub(LAST_LINES)..].join("\n") }
    }

    /// Has this Docker client remove the run's containers with the remains, whatever became of the program that made them.
    pub fn remove_containers_at_end(&self, remains: &Remains) -> io::Result<()> {
        remains.add(&Remain::Containers(self.path.clone(), remains.name()))
    }

    /// Has it run with `args` when the remains are removed.
    pub fn run_at_end(&self, remains: &Remains, args: &[&str]) -> io::Result<()> {
        remains.add(&Remain::RemovedBy(self.path.clone(), args.iter().map(|arg| arg.to_string()).collect()))
    }
}

/// Starts a process that ends with the remains. It has no group if it has ended already.
pub fn spawn(remains: &Remains, command: &mut Command) -> io::Result<(Child, Option<ProcessGroup>)> {
    let mut child = command.spawn()?;
    let group = child.id().and_then(ProcessGroup::led_by);
    if let Some(Err(error)) = group.clone().map(|group| remains.add(&Remain::Process(group))) {
        child.start_kill()?;
        return Err(error);
    }
    Ok((child, group))
}

/// Different loopback ports that are free just now.
pub fn free_ports<const N: usize>() -> io::Result<[u16; N]> {
    let (mut ports, mut held) = ([0; N], Vec::new());
    for port in &mut ports {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        *port = listener.local_addr()?.port();
        held.push(listener);
    }
    Ok(ports)
}
