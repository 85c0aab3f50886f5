//! Folders of files, read whole and kept in step.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use crate::{
    cause::Cause,
    engine::problem::{Problem, Result},
    host::Host,
};

#[derive(Clone, PartialEq)]
pub struct File {
    pub content: Vec<u8>,
    pub executable: bool,
}

/// By their path within a folder.
pub type Files = BTreeMap<PathBuf, File>;

/// What version control and OpenTofu keep for themselves.
const PRIVATE_FOLDERS: [&str; 2] = [".git", ".terraform"];

pub fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Problem {
    move |error| {
        Problem::lasting(Cause::Unknown, format!("cannot write {}: {error}", path.display()))
            .advising("Make room for it, or get the right to write there.")
    }
}

pub fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Problem {
    move |error| {
        Problem::lasting(Cause::ObjectMissing, format!("cannot read {}: {error}", path.display()))
            .advising("Check the path, and the right to read it.")
    }
}

fn read_file(host: &dyn Host, path: &Path) -> io::Result<File> {
    Ok(File { content: host.read(path)?, executable: host.is_executable(path) })
}

pub fn read(host: &dyn Host, folder: &Path) -> Result<Files> {
    let mut names = host.list(folder).map_err(unreadable(folder))?;
    names.retain(|name| !name.iter().any(|part| PRIVATE_FOLDERS.iter().any(|private| part == *private)));
    let read = |name: PathBuf| {
        let path = folder.join(&name);
        Ok((name, read_file(host, &path).map_err(unreadable(&path))?))
    };
    names.into_iter().map(read).collect()
}

/// What it takes to make a folder hold some files.
pub struct Difference<'a> {
    folder: &'a Path,
    surplus: Vec<PathBuf>,
    lacking: Vec<(&'a PathBuf, &'a File)>,
}

impl<'a> Difference<'a> {
    /// Of the other files in the folder, those that `must_go` picks are surplus.
    pub fn between(host: &dyn Host, folder: &'a Path, files: &'a Files, must_go: impl Fn(&Path) -> bool) -> Self {
        let mut surplus = host.list(folder).unwrap_or_default();
        surplus.retain(|name| !files.contains_key(name) && must_go(name));
        let lacking =
            files.iter().filter(|(name, file)| read_file(host, &folder.join(name)).ok().as_ref() != Some(file));
        Self { folder, surplus, lacking: lacking.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.surplus.is_empty() && self.lacking.is_empty()
    }

    pub fn make_up(&self, host: &dyn Host) -> Result {
        // A file that is to be written may have been a folder.
        for name in self.surplus.iter().chain(self.lacking.iter().map(|(name, _)| *name)) {
            let path = self.folder.join(name);
            host.remove(&path).map_err(unwritable(&path))?;
        }
        self.lacking.iter().try_for_each(|(name, file)| {
            let path = self.folder.join(name);
            host.write(&path, &file.content, file.executable).map_err(unwritable(&path))
        })
    }
}
