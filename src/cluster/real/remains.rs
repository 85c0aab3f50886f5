//! What a run has started. It is written down before it can be lost, so that a later run can remove it.

use std::{
    fs,
    io::{self, Write},
    os::unix::{fs::OpenOptionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::cluster::Scratch;

const JOURNAL: &str = "remains.jsonl";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remain {
    Process(ProcessGroup),
    /// Something that this program removes when it is run with these arguments.
    RemovedBy(PathBuf, Vec<String>),
    /// The containers whose names hold this text, and the Docker client that removes them.
    Containers(PathBuf, String),
}

/// A process that leads its own group. Its start time tells it from a later one with the same id.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProcessGroup {
    id: u32,
    started: String,
}

impl ProcessGroup {
    pub fn led_by(id: u32) -> Option<Self> {
        Some(Self { id, started: start_time(id)? })
    }

    pub fn is_alive(&self) -> bool {
        start_time(self.id).is_some_and(|started| started == self.started)
    }

    /// Returns once it is dead, so that its ports and files are free.
    pub fn kill(&self) {
        let pid = i32::try_from(self.id).ok().and_then(Pid::from_raw);
        if pid.is_some_and(|pid| self.is_alive() && kill_process_group(pid, Signal::KILL).is_ok()) {
            (0..1000).take_while(|_| self.is_alive()).for_each(|_| std::thread::sleep(Duration::from_millis(10)));
        }
    }
}

/// None if there is no such process, or only its corpse.
fn start_time(id: u32) -> Option<String> {
    let (line, field) = if cfg!(target_os = "linux") {
        // The name before the last bracket may hold anything.
        (fs::read_to_string(format!("/proc/{id}/stat")).ok()?.rsplit_once(')')?.1.to_owned(), 19..20)
    } else {
        let ps = Command::new("ps").args(["-o", "state=,lstart=", "-p", &id.to_string()]).output().ok()?;
        (String::from_utf8(ps.stdout).ok()?, 1..6)
    };
    let fields: Vec<&str> = line.split_whitespace().collect();
    fields.get(field).filter(|_| !fields[0].starts_with('Z')).map(|time| time.join(" "))
}

/// A private folder, and the list in it of what goes when the folder does.
pub struct Remains(Scratch);

impl Remains {
    pub fn new() -> io::Result<Self> {
        Scratch::new().map(Self)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// A name for containers that no other run has.
    pub fn name(&self) -> String {
        self.folder().file_name().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn add(&self, remain: &Remain) -> io::Result<()> {
        append(&self.folder().join(JOURNAL), remain)
    }

    /// Leaves it all in place, until [`Scratch::remove_kept`].
    pub fn keep(&self) -> io::Result<()> {
        self.0.keep()
    }

    /// Leaves it all to the next run.
    pub fn abandon(&self) {
        self.0.abandon();
    }

    pub fn is_left(&self) -> bool {
        self.0.is_left()
    }

    /// Removes it all, unless it is left. What cannot be removed stays on the list for the next run.
    pub fn remove(&self) {
        let is_removed = || remove_listed(self.folder()) && fs::remove_dir_all(self.folder()).is_ok();
        if !self.is_left() && !is_removed() {
            self.abandon();
        }
    }
}

impl Drop for Remains {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Removes what is listed in `folder`, the latest first. False if something is left.
pub fn remove_listed(folder: &Path) -> bool {
    let remove = |remain: &Remain| match remain {
        Remain::Process(group) => {
            group.kill();
            !group.is_alive()
        }
        Remain::RemovedBy(program, args) => {
            let ran = remover(program).args(args).env("KUBECONFIG", folder.join("kubeconfig")).output();
            // A program that is gone will not be there next time either.
            ran.map_or(true, |ran| ran.status.success())
        }
        Remain::Containers(docker, name) => remove_containers(docker, name),
    };
    read(&folder.join(JOURNAL)).iter().rev().filter(|remain| !remove(remain)).count() == 0
}

/// In a group of its own, a second Ctrl-C does not cut it short.
fn remover(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.process_group(0).stdin(Stdio::null());
    command
}

/// The engine goes on making a container after its client is killed, and until it has, a removal succeeds and does
/// nothing. So this goes on until there has twice been none.
fn remove_containers(docker: &Path, name: &str) -> bool {
    let mut was_clear = false;
    for _ in 0..150 {
        let listing = remover(docker).args(["ps", "--all", "--quiet", "--filter", &format!("name={name}")]).output();
        let Ok(listing) = listing else { return true };
        let ids = String::from_utf8_lossy(&listing.stdout);
        match ids.trim() {
            _ if !listing.status.success() => return false,
            "" if was_clear => return true,
            "" => {}
            ids => drop(remover(docker).args(["rm", "--force", "--volumes"]).args(ids.lines()).output()),
        }
        was_clear = ids.trim().is_empty();
        std::thread::sleep(Duration::from_millis(300));
    }
    false
}

/// Adds a line to a journal, in one write.
pub fn append(journal: &Path, entry: &impl Serialize) -> io::Result<()> {
    let mut file = fs::File::options().create(true).append(true).mode(0o600).open(journal)?;
    file.write_all(format!("{}\n", serde_json::to_string(entry)?).as_bytes())
}

/// The whole lines of a journal; none if there is no journal.
pub fn read<T: DeserializeOwned>(journal: &Path) -> Vec<T> {
    fs::read_to_string(journal).unwrap_or_default().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_process_that_was_recorded_is_killed() {
        let mut child = Command::new("sleep").arg("600").process_group(0).spawn().unwrap();
        let recorded = ProcessGroup::led_by(child.id()).unwrap();

        ProcessGroup { started: "earlier".into(), ..recorded }.kill();
        assert!(child.try_wait().unwrap().is_none(), "a process that only shares the id was killed");

        let remains = Remains::new().unwrap();
        remains.add(&Remain::Process(recorded)).unwrap();
        drop(remains);
        assert!(child.try_wait().unwrap().is_some());
    }
}
