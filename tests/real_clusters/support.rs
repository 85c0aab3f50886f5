//! Watching what a run starts and leaves.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

use crate::program::{Folder, finish};

/// What `scripts/install-kind` builds.
pub const KIND: &str = "--cluster kind --node-image example.test/kind-node:1.34";

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A run that has got as far as printing its first line.
pub struct Running {
    child: Child,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let (mut child, mut line) = (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "it ended with {:?}", child.wait());
        Self { child }
    }

    /// Gives its exit code.
    pub fn stop(&mut self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            self.stop(Signal::TERM);
        }
    }
}

impl Folder {
    /// How many living processes work in the run's temporary folder, as a control plane's do.
    pub fn servers(&self) -> usize {
        let folders =
            fs::read_dir("/proc").unwrap().filter_map(|entry| fs::read_link(entry.ok()?.path().join("cwd")).ok());
        folders.filter(|folder| folder.starts_with(self.path().join("tmp"))).count()
    }

    /// The name that the run in progress gives its containers.
    pub fn run_name(&self) -> Option<String> {
        let names = fs::read_dir(self.path().join("tmp")).unwrap().map(|entry| entry.unwrap());
        let has_started = |entry: &fs::DirEntry| entry.path().join("remains.jsonl").exists();
        names.filter(has_started).map(|entry| entry.file_name().to_string_lossy().to_lowercase()).next()
    }

    /// Writes a program into `bin`, and gives a PATH that has it first.
    pub fn install(&self, name: &str, script: &str) -> String {
        let bin = self.path().join("bin");
        fs::create_dir_all(&bin).unwrap();
        fs::write(bin.join(name), script).unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        format!("{}:{}", bin.display(), env::var("PATH").unwrap())
    }

    #[track_caller]
    pub fn assert_nothing_left(&self) {
        assert_eq!((self.servers(), self.leftovers()), (0, 0), "processes and folders");
    }
}

/// The published ports of each container whose name begins with `name`.
pub fn containers(name: &str) -> Vec<String> {
    let ran = finish(
        Command::new("docker")
            .args(["ps", "--all", "--format", "[{{.Ports}}]", "--filter"])
            .arg(format!("name={name}")),
    );
    ran.assert(0, &[]);
    ran.stdout.lines().map(String::from).collect()
}
