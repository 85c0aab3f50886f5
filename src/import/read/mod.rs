//! Reading a report in any of its forms: pasted text, a folder, an archive or a live cluster.

mod bundle;
mod dump;
mod live;
mod plain;

use std::{
    io::{self, Read},
    path::Path,
};

pub(super) use self::dump::Dump;
pub use self::{
    bundle::ENTRY_LIMIT,
    live::{LiveCluster, LiveError},
};
use crate::input::{self, InputError, unreadable};

/// A report as it came, with nothing private taken out yet.
#[derive(Default)]
pub struct Report {
    /// What is not an object, without colours, margins and escapes.
    pub(super) text: String,
    pub(super) dump: Dump,
    /// What was not read, and why.
    pub(super) notes: Vec<String>,
}

impl Report {
    /// Reads a file, an archive, a folder, or `-` for standard input.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        if path == Path::new("-") {
            return Self::from_reader("standard input", io::stdin().lock());
        }
        let name = path.display().to_string();
        if path.is_dir() {
            return Self::from_files(&name, bundle::folder(path));
        }
        let file = input::open(path).map_err(|error| unreadable(&name, error))?;
        Self::from_reader(&name, file)
    }

    /// Reads text or an archive. `name` is what an error calls it.
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self, InputError> {
        Self::from_files(name, input::read_all(reader).and_then(bundle::unpack))
    }

    /// Reads pasted text.
    pub fn from_text(text: &str) -> Self {
        let mut report = Self::default();
        report.text = report.take_objects(text, None);
        report
    }

    fn from_files(name: &str, files: io::Result<bundle::Files>) -> Result<Self, InputError> {
        let bundle::Files { mut files, skipped, .. } = files.map_err(|error| unreadable(name, error))?;
        files.sort_by(|left, right| left.0.cmp(&right.0));
        let depth = |path: &str| path.matches('/').count();
        let top = files.iter().map(|(path, _)| depth(path)).min().unwrap_or_default();
        let (mut report, mut texts, mut binary) = (Self::default(), Vec::new(), 0);
        for (path, bytes) in files {
            let Some(text) = plain::decode(bytes) else {
                binary += 1;
                continue;
            };
            if !report.dump.take_log_file(&path, &text) {
                texts.push((report.take_objects(&text, Some(&path)), path));
            }
        }
        // The logs of a whole cluster are full of errors that have long passed, and so are its other records.
        let is_a_dump = !report.dump.objects.is_empty();
        let is_a_note = |path: &str| depth(path) == top && !path.ends_with(".json") && !path.ends_with(".yaml");
        let is_alone = texts.len() == 1;
        texts.retain(|(_, path)| !is_a_dump || is_alone || is_a_note(path));
        report.text =
            texts.into_iter().map(|(text, _)| text).reduce(|all, text| all + "\n" + &text).unwrap_or_default();
        if !is_a_dump && report.text.trim().is_empty() {
            let why = if binary > 0 { "is neither text nor a tar, gzip or zip archive of it" } else { "is empty" };
            return Err(InputError::new(name, why));
        }
        if skipped > 0 {
            report.notes.push(format!("{skipped} links and entries with paths that lead outside were not read"));
        }
        Ok(report)
    }

    /// Keeps the objects and pods' logs in a text, and gives back the rest.
    fn take_objects(&mut self, text: &str, path: Option<&str>) -> String {
        plain::unescape(&self.dump.take_from(&plain::undecorate(text), path))
    }
}
