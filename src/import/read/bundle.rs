//! The files of a folder or an archive. They are read into memory within limits, and nothing is ever unpacked to disk.

use std::{
    io::{self, Cursor, Read},
    path::{Component, Path},
};

use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

use crate::input::SIZE_LIMIT;

/// The most entries that a folder or an archive may have.
pub const ENTRY_LIMIT: usize = 50_000;

#[derive(Default)]
pub struct Files {
    pub files: Vec<(String, Vec<u8>)>,
    /// Links, devices, and paths that lead out of the archive.
    pub skipped: usize,
    entries: usize,
    bytes: u64,
}

impl Files {
    fn count(&mut self) -> io::Result<()> {
        self.entries += 1;
        if self.entries > ENTRY_LIMIT { Err(too_many()) } else { Ok(()) }
    }

    /// An entry that says that it is too large is refused unread; one that lies is refused at the limit.
    fn add(&mut self, path: &Path, declared: u64, reader: impl Read) -> io::Result<()> {
        let room = SIZE_LIMIT as u64 - self.bytes;
        if declared > room {
            return Err(too_large());
        }
        if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            self.skipped += 1;
            return Ok(());
        }
        let bytes = read_within(reader, room)?;
        self.bytes += bytes.len() as u64;
        self.files.push((path.to_string_lossy().trim_start_matches("./").to_owned(), bytes));
        Ok(())
    }
}

fn read_within(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it holds more than the limit of {} MiB", SIZE_LIMIT >> 20))
}

fn too_many() -> io::Error {
    io::Error::other(format!("it has more than the limit of {ENTRY_LIMIT} entries"))
}

pub fn folder(root: &Path) -> io::Result<Files> {
    let mut files = Files::default();
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in WalkDir::new(root).into_iter().filter_entry(is_visible) {
        let entry = entry?;
        files.count()?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(root).map_err(io::Error::other)?;
            files.add(path, entry.metadata()?.len(), std::fs::File::open(entry.path())?)?;
        } else if !entry.file_type().is_dir() {
            files.skipped += 1;
        }
    }
    Ok(files)
}

/// The files of an archive, known by its first bytes. Anything else is one file. Archives inside it stay shut.
pub fn unpack(bytes: Vec<u8>) -> io::Result<Files> {
    if bytes.len() > SIZE_LIMIT {
        return Err(too_large());
    }
    let is_tar = |bytes: &[u8]| bytes.get(257..262) == Some(b"ustar");
    let single = |bytes| Files { files: vec![(String::new(), bytes)], ..Files::default() };
    match bytes.as_slice() {
        [b'P', b'K', 3, 4, ..] => zip(&bytes),
        [0x1f, 0x8b, ..] => {
            let (mut inflated, mut start) = (MultiGzDecoder::new(bytes.as_slice()), Vec::new());
            inflated.by_ref().take(512).read_to_end(&mut start)?;
            let whole = start.as_slice().chain(inflated);
            if is_tar(&start) { tar(whole) } else { read_within(whole, SIZE_LIMIT as u64).map(single) }
        }
        _ if is_tar(&bytes) => tar(bytes.as_slice()),
        _ => Ok(single(bytes)),
    }
}

fn tar(reader: impl Read) -> io::Result<Files> {
    // Long names and entries that are passed over take room too, which no file's size counts.
    let mut archive = tar::Archive::new(reader.take((SIZE_LIMIT + ENTRY_LIMIT * 1024) as u64));
    let mut files = Files::default();
    let mut read_all = || {
        for entry in archive.entries()? {
            let entry = entry?;
            files.count()?;
            let kind = entry.header().entry_type();
            if kind.is_file() {
                let path = entry.path()?.into_owned();
                files.add(&path, entry.size(), entry)?;
            } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                files.skipped += 1;
            }
        }
        Ok(())
    };
    let read: io::Result<()> = read_all();
    if archive.into_inner().limit() == 0 { Err(too_large()) } else { read.map(|()| files) }
}

fn zip(bytes: &[u8]) -> io::Result<Files> {
    let (mut archive, mut files) = (zip::ZipArchive::new(Cursor::new(bytes))?, Files::default());
    if archive.len() > ENTRY_LIMIT {
        return Err(too_many());
    }
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        if entry.is_symlink() {
            files.skipped += 1;
        } else if entry.is_file() {
            let path = entry.name()?.replace('\\', "/");
            files.add(Path::new(&path), entry.size(), entry)?;
        }
    }
    Ok(files)
}
