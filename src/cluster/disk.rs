//! The files of a simulated workstation. They are in memory, above some real folders that are only ever read.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rustix::io::Errno;

use crate::host::{Host, Lock, System};

pub struct Disk {
    /// Each with whether it is executable.
    files: Mutex<BTreeMap<PathBuf, (Vec<u8>, bool)>>,
    /// The real folders and files that show through, such as the plan's.
    shown: Mutex<Vec<PathBuf>>,
    /// What has been removed, and so no longer shows through.
    removed: Mutex<BTreeSet<PathBuf>>,
    locks: Arc<Mutex<BTreeSet<PathBuf>>>,
    real: System,
}

struct Held(Arc<Mutex<BTreeSet<PathBuf>>>, PathBuf);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1);
    }
}

impl Disk {
    pub fn new() -> Self {
        let (files, shown, removed, locks) = Default::default();
        Self { files, shown, removed, locks, real: System::new(drop) }
    }

    pub fn show(&self, real: PathBuf) {
        self.shown.lock().push(real);
    }

    /// A path that starts in a shown folder may leave it by `..`, as a plan's may.
    fn shows_through(&self, path: &Path) -> bool {
        let plain = normal(path);
        self.shown.lock().iter().any(|shown| path.starts_with(shown) || plain.starts_with(normal(shown)))
            && !self.removed.lock().iter().any(|removed| plain.starts_with(removed))
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.files.lock().get(&normal(path)) {
            Some((content, _)) => Ok(content.clone()),
            None if self.shows_through(path) => self.real.read(path),
            None => Err(Errno::NOENT.into()),
        }
    }

    pub fn is_executable(&self, path: &Path) -> bool {
        let own = self.files.lock().get(&normal(path)).map(|(_, executable)| *executable);
        own.unwrap_or_else(|| self.shows_through(path) && self.real.is_executable(path))
    }

    pub fn write(&self, path: &Path, content: &[u8], executable: bool) {
        self.files.lock().insert(normal(path), (content.into(), executable));
    }

    pub fn append(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.files.lock().get_mut(&normal(path)).ok_or(Errno::NOENT)?.0.extend(content);
        Ok(())
    }

    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let real = self.shows_through(folder).then(|| self.real.list(folder).ok()).flatten();
        let mut found: BTreeSet<PathBuf> =
            real.into_iter().flatten().filter(|file| self.shows_through(&folder.join(file))).collect();
        let (folder, files) = (normal(folder), self.files.lock());
        let own = files.range(folder.clone()..).map_while(|(path, _)| path.strip_prefix(&folder).ok());
        found.extend(own.filter(|file| *file != Path::new("")).map(PathBuf::from));
        if found.is_empty() { Err(Errno::NOENT.into()) } else { Ok(found.into_iter().collect()) }
    }

    pub fn remove(&self, path: &Path) {
        let plain = normal(path);
        self.files.lock().retain(|file, _| !file.starts_with(&plain));
        if self.shows_through(path) {
            self.removed.lock().insert(plain);
        }
    }

    pub fn lock(&self, path: &Path) -> io::Result<Lock> {
        match self.locks.lock().insert(normal(path)) {
            true => Ok(Box::new(Held(self.locks.clone(), normal(path)))),
            false => Err(io::ErrorKind::WouldBlock.into()),
        }
    }
}

/// Without `.` and `..`.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
