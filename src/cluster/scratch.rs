//! A private folder for key material and other files of a run. The next run removes any whose owner was killed.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::Once,
};

use tempfile::TempDir;

const PREFIX: &str = "kubesquall-";

/// Written once the lock is held, so that a folder that is still being made is not taken for abandoned.
const MARKER: &str = ".in-use";

/// A private folder, removed when dropped.
pub struct Scratch {
    folder: TempDir,
    /// The OS lets go of this however the process ends.
    _lock: File,
}

impl Scratch {
    /// Makes one, after removing those of killed runs.
    pub fn new() -> io::Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(|| {
            for (folder, _lock) in abandoned() {
                // Another run may be at it too.
                let _ = fs::remove_dir_all(folder);
            }
        });
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir()?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        File::create(folder.path().join(MARKER))?;
        Ok(Self { folder, _lock: lock })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Puts a whole file at `path` in one step, readable by its owner alone.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// This user's folders that no living process holds, each locked.
fn abandoned() -> impl Iterator<Item = (PathBuf, File)> {
    let user = rustix::process::geteuid().as_raw();
    fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten().filter_map(move |entry| {
        let is_ours = entry.file_name().to_str()?.starts_with(PREFIX)
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
            && entry.path().join(MARKER).exists();
        let lock = File::open(is_ours.then(|| entry.path())?).ok()?;
        lock.try_lock().ok().map(|()| (entry.path(), lock))
    })
}
