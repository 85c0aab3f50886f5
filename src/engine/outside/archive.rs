//! Reading zip and tar archives in memory. Nothing is ever unpacked by the names that an archive gives.

use std::{
    io::{self, Cursor, Read},
    path::{Component, Path, PathBuf},
};

use flate2::read::MultiGzDecoder;
use zip::{ZipArchive, result::ZipError};

use super::files::{File, Files};
use crate::input;

/// The regular file `name` of a zip or tar.gz archive, if it has one.
pub fn member(archive: &[u8], name: &str) -> io::Result<Option<Vec<u8>>> {
    match archive {
        [b'P', b'K', ..] => match ZipArchive::new(Cursor::new(archive))?.by_name(name.trim_start_matches("./")) {
            Ok(file) => file.is_file().then(|| input::read_all(file)).transpose(),
            Err(ZipError::FileNotFound) => Ok(None),
            Err(error) => Err(error.into()),
        },
        [0x1f, 0x8b, ..] => {
            let wanted = plain(Path::new(name));
            let found = from_tar(MultiGzDecoder::new(archive), |path| Some(path) == wanted.as_deref())?;
            Ok(found.into_values().next().map(|file| file.content))
        }
        _ => Err(io::Error::other("it is neither a zip nor a tar.gz archive")),
    }
}

/// The regular files that `wanted` picks.
pub fn from_tar(archive: impl Read, wanted: impl Fn(&Path) -> bool) -> io::Result<Files> {
    let (mut archive, mut files) = (tar::Archive::new(archive), Files::new());
    for entry in archive.entries()? {
        let entry = entry?;
        if let Some(path) = plain(&entry.path()?).filter(|path| entry.header().entry_type().is_file() && wanted(path)) {
            let executable = entry.header().mode()? & 0o100 != 0;
            files.insert(path, File { content: input::read_all(entry)?, executable });
        }
    }
    Ok(files)
}

/// The path without `./`; none if it could lead out of its folder.
pub fn plain(path: &Path) -> Option<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts.map(|part| matches!(part, Component::Normal(_)).then_some(part)).collect()
}
