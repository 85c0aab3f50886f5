//! A look at a command's processes, through a `/proc`. Where there is none, they seem to be at rest.

use std::{fs, path::PathBuf};

use rustix::process::{Pid, Signal, kill_process};

/// Which processes are a command's.
pub struct Family {
    pub proc: PathBuf,
    /// Only this process group; otherwise all but process 1.
    pub group: Option<i32>,
}

struct Stat {
    state: char,
    parent: i32,
    group: i32,
}

impl Stat {
    fn read(folder: PathBuf) -> Option<Self> {
        let text = fs::read_to_string(folder.join("stat")).ok()?;
        // The name stands in brackets, and may hold anything.
        let mut fields = text.rsplit_once(") ")?.1.split(' ');
        let state = fields.next()?.chars().next()?;
        Some(Self { state, parent: fields.next()?.parse().ok()?, group: fields.next()?.parse().ok()? })
    }
}

impl Family {
    fn members(&self) -> impl Iterator<Item = (i32, Stat)> {
        fs::read_dir(&self.proc).into_iter().flatten().flatten().filter_map(|entry| {
            let (id, stat) = (entry.file_name().to_str()?.parse().ok()?, Stat::read(entry.path())?);
            self.group.map_or(id != 1, |group| group == stat.group).then_some((id, stat))
        })
    }

    /// Whether any thread is at work, or is waiting for a core or a disk.
    pub fn is_busy(&self) -> bool {
        let threads = |(id, _)| fs::read_dir(self.proc.join(format!("{id}/task"))).into_iter().flatten().flatten();
        let mut stats = self.members().flat_map(threads).filter_map(|thread| Stat::read(thread.path()));
        stats.any(|stat| matches!(stat.state, 'R' | 'D'))
    }

    /// Asks the processes that have no children to stop: it is they that do a script's waiting.
    /// Says whether `first`, the command itself, was one.
    pub fn end_waits(&self, first: i32) -> bool {
        let members: Vec<_> = self.members().filter(|(_, stat)| stat.state != 'Z').collect();
        let has_children = |id: i32| members.iter().any(|(_, stat)| stat.parent == id);
        let childless = members.iter().map(|(id, _)| *id).filter(|id| !has_children(*id));
        for process in childless.filter_map(Pid::from_raw) {
            // It may have just ended.
            let _ = kill_process(process, Signal::TERM);
        }
        !has_children(first)
    }
}
