//! A private folder for key material and other files of a run. The next run removes any whose owner was killed.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

use tempfile::TempDir;

use super::real::{JOURNAL_EXTENSION, remains::remove_listed};

const PREFIX: &str = "kubesquall-";

/// Written once the lock is held, so that a folder that is still being made is not taken for abandoned.
const MARKER: &str = ".in-use";

/// Takes the marker's place in a folder that is to outlast its run.
const KEPT: &str = ".kept";

/// A private folder, removed when dropped.
pub struct Scratch {
    folder: TempDir,
    /// The OS lets go of this however the process ends.
    _lock: File,
    left: AtomicBool,
}

impl Scratch {
    /// Makes one, after removing those of killed runs.
    pub fn new() -> io::Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(|| drop(sweep()));
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir()?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        File::create(folder.path().join(MARKER))?;
        Ok(Self { folder, _lock: lock, left: AtomicBool::new(false) })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Removes the clusters and folders that runs were told to keep, and those of killed runs. Gives the folders that
    /// stay: their clusters could not be removed, or are not ours and are cleaned by the next run on them.
    pub fn remove_kept() -> Vec<PathBuf> {
        for (folder, _lock) in marked(KEPT) {
            // Another run may be at it too.
            let _ = fs::rename(folder.join(KEPT), folder.join(MARKER));
        }
        sweep()
    }

    /// Leaves it for [`remove_kept`](Self::remove_kept).
    pub(super) fn keep(&self) -> io::Result<()> {
        self.abandon();
        fs::rename(self.path().join(MARKER), self.path().join(KEPT))
    }

    /// Leaves it for the next run, as if this one had been killed.
    pub(super) fn abandon(&self) {
        self.left.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_left(&self) -> bool {
        self.left.load(Ordering::Relaxed)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.folder.disable_cleanup(self.is_left());
    }
}

/// Removes abandoned folders with the clusters that they list, and gives those that stay.
fn sweep() -> Vec<PathBuf> {
    let stays = |folder: &Path| {
        let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
        files.any(|file| file.path().extension().is_some_and(|end| end == JOURNAL_EXTENSION))
            || !remove_listed(folder)
            || fs::remove_dir_all(folder).is_err()
    };
    abandoned().filter(|(folder, _lock)| stays(folder)).map(|(folder, _)| folder).collect()
}

/// Puts a whole file at `path` in one step, readable by its owner alone.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// This user's folders that no living process holds, each locked.
pub(super) fn abandoned() -> impl Iterator<Item = (PathBuf, File)> {
    marked(MARKER)
}

fn marked(marker: &str) -> impl Iterator<Item = (PathBuf, File)> {
    let user = rustix::process::geteuid().as_raw();
    fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten().filter_map(move |entry| {
        let is_ours = entry.file_name().to_str()?.starts_with(PREFIX)
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
            && entry.path().join(marker).exists();
        let lock = File::open(is_ours.then(|| entry.path())?).ok()?;
        lock.try_lock().ok().map(|()| (entry.path(), lock))
    })
}
