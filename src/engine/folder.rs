//! Where a plan's files are: on the disk, or in the program.

use std::{
    io,
    path::{Path, PathBuf},
};

use include_dir::{Dir, DirEntry, File, include_dir};

use super::step::Step;
use crate::{
    host::Host,
    input::{InputError, Source},
    manifest::{self, Manifest},
};

static BUILT_IN: [(&str, Dir); 1] = [("platform", include_dir!("$CARGO_MANIFEST_DIR/platform"))];

pub enum Folder {
    Disk(PathBuf),
    BuiltIn { name: &'static str, files: &'static Dir<'static> },
}

impl Folder {
    /// The folder of a built-in plan, and the plan's text.
    pub fn built_in(wanted: &str) -> Option<(Self, Source)> {
        let (name, files) = BUILT_IN.iter().find(|(name, _)| *name == wanted)?;
        let source = Source::new(&format!("{name}/plan.yaml"), files.get_file("plan.yaml")?.contents_utf8()?);
        Some((Self::BuiltIn { name, files }, source))
    }

    /// Where a run that keeps its state in `state` finds the files, in a form that holds wherever a program runs.
    pub fn path(&self, state: &Path) -> PathBuf {
        match self {
            Self::Disk(folder) => absolute(folder),
            Self::BuiltIn { .. } => state.join("built-in-plan"),
        }
    }

    /// The objects in files and folders of it.
    pub fn manifests(&self, paths: &[String]) -> Result<Vec<Manifest>, InputError> {
        let (name, embedded) = match self {
            Self::Disk(folder) => return manifest::load(&Vec::from_iter(paths.iter().map(|path| folder.join(path)))),
            Self::BuiltIn { name, files } => (name, files),
        };
        let mut manifests = Vec::new();
        for path in paths {
            let mut files: Vec<&File> = match embedded.get_entry(path.trim_start_matches("./")) {
                Some(DirEntry::File(file)) => vec![file],
                Some(DirEntry::Dir(inner)) => {
                    inner.files().filter(|file| manifest::has_extension(file.path())).collect()
                }
                None => return Err(InputError::new(path, "is not among the plan's files")),
            };
            files.sort_by_key(|file| file.path());
            for file in files {
                let shown = format!("{name}/{}", file.path().display());
                manifests.extend(manifest::parse(&Source::from_bytes(&shown, file.contents().into())?)?);
            }
        }
        Ok(manifests)
    }

    /// Puts a built-in plan's files where programs can read them, and takes away those of another version.
    pub fn unpack(&self, host: &dyn Host, state: &Path) -> io::Result<()> {
        let Self::BuiltIn { files, .. } = self else { return Ok(()) };
        let (target, mut unvisited) = (self.path(state), vec![*files]);
        for stale in host.list(&target).unwrap_or_default().iter().filter(|path| !files.contains(path)) {
            host.remove(&target.join(stale))?;
        }
        while let Some(folder) = unvisited.pop() {
            unvisited.extend(folder.dirs());
            for file in folder.files() {
                let path = target.join(file.path());
                if host.read(&path).ok().as_deref() != Some(file.contents()) {
                    host.write(&path, file.contents(), file.contents().starts_with(b"#!"))?;
                }
            }
        }
        Ok(())
    }
}

/// An empty path is the working folder.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into())
}

impl Step {
    /// The run's durable private folder, `${plan.state}`.
    pub fn state(&self) -> PathBuf {
        self.journal().folder().into()
    }

    /// The plan's folder, `${plan.folder}`.
    pub fn folder(&self) -> PathBuf {
        self.run.plan.0.folder.path(&self.state())
    }

    /// A path as a plan writes it: with references, and counted from the plan's folder.
    pub fn path(&self, written: &str) -> PathBuf {
        self.folder().join(self.fill(written))
    }
}
