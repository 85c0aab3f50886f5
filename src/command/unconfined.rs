//! Running a command where the OS cannot confine it.

use std::{io, os::unix::process::CommandExt, path::PathBuf};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::Child;

use super::{Error, Launch, processes::Family, sandbox::exit_code};

/// A process group, which is killed when this is dropped.
pub struct Unconfined {
    folder: PathBuf,
    output: io::PipeWriter,
    running: Option<(Child, Pid)>,
}

impl Unconfined {
    pub fn new(folder: PathBuf, output: io::PipeWriter) -> Self {
        Self { folder, output, running: None }
    }

    pub fn start(&mut self, launch: &Launch) -> Result<Family, Error> {
        let mut command = launch.command();
        command.current_dir(&self.folder).env("PWD", &self.folder).process_group(0);
        command.stdout(self.output.try_clone()?).stderr(self.output.try_clone()?);
        let child = tokio::process::Command::from(command).spawn().map_err(|error| launch.error(error))?;
        let id = child.id().and_then(|id| Pid::from_raw(id as i32)).expect("it has not been waited for");
        self.running = Some((child, id));
        Ok(Family { proc: "/proc".into(), group: Some(id.as_raw_pid()) })
    }

    pub async fn wait(&mut self) -> io::Result<i32> {
        let (child, _) = self.running.as_mut().ok_or(io::ErrorKind::NotFound)?;
        let status = child.wait().await?;
        self.kill();
        self.running = None;
        Ok(exit_code(status))
    }

    pub fn kill(&self) {
        if let Some((_, group)) = self.running {
            // The group may be empty by now.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Unconfined {
    fn drop(&mut self) {
        self.kill();
    }
}
