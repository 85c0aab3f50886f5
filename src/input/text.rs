//! The text of an input, however it was saved.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use super::InputError;

/// The largest file that is read, in bytes.
pub const SIZE_LIMIT: usize = 256 << 20;

const SNIPPET_WIDTH: usize = 160;

/// Keys below which a value may be a secret.
const SECRET_KEYS: [&str; 3] = ["data", "stringData", "inputs"];

/// Opens a file, unless it is known to be larger than the limit.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    within_limit(file.metadata()?.len()).map(|()| file)
}

/// Reads to the end, unless that lies past the limit.
pub(crate) fn read_all(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    within_limit(reader.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)? as u64).map(|()| bytes)
}

fn within_limit(size: u64) -> io::Result<()> {
    if size <= SIZE_LIMIT as u64 {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", SIZE_LIMIT >> 20)))
}

pub(crate) fn unreadable(name: &str, error: io::Error) -> InputError {
    InputError::new(name, format!("cannot be read: {error}"))
}

/// A text and its name. Clones share the text.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
}

impl Source {
    /// A text that errors will call `name`.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.strip_prefix('\u{feff}').unwrap_or(text).into() }
    }

    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let name = path.display().to_string();
        let file = open(path).map_err(|error| unreadable(&name, error))?;
        Self::from_reader(&name, file)
    }

    /// Reads a stream to its end.
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self, InputError> {
        Self::from_bytes(name, read_all(reader).map_err(|error| unreadable(name, error))?)
    }

    /// Decodes a file's contents.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, InputError> {
        let text = decode(bytes).ok_or_else(|| InputError::new(name, "is not text in UTF-8 or UTF-16"))?;
        Ok(Self::new(name, &text))
    }

    /// What errors call it.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// The text, without a byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// An error that quotes a line, counted from 1. Line 0 stands for an unknown place.
    pub fn error_on_line(&self, line: usize, message: impl Into<String>) -> InputError {
        let line = Some(line).filter(|line| *line > 0);
        let snippet = line.and_then(|line| self.snippet(line));
        InputError { line, snippet, ..InputError::new(&self.name, message) }
    }

    fn snippet(&self, line: usize) -> Option<String> {
        let lines: Vec<&str> = self.text.lines().take(line).collect();
        let text = lines.get(line - 1).filter(|text| !text.trim().is_empty())?;
        if may_hold_secret(&lines) {
            return key_of(text).map(|key| format!("{:indent$}{key}: …", "", indent = indent_of(text)));
        }
        let shown: String =
            text.chars().filter(|letter| *letter == '\t' || !letter.is_control()).take(SNIPPET_WIDTH).collect();
        Some(if text.chars().nth(SNIPPET_WIDTH).is_some() { shown + "…" } else { shown })
    }
}

/// Text from UTF-8, or from UTF-16 with a byte-order mark, as PowerShell saves it.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let unit: fn([u8; 2]) -> u16 = match bytes.as_slice() {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes).ok(),
    };
    let (pairs, []) = bytes[2..].as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

/// Whether the last of `lines` is at or below one of the [`SECRET_KEYS`]. The text may not parse, so this goes by
/// indentation.
fn may_hold_secret(lines: &[&str]) -> bool {
    let names_secret_key = |line: &str| {
        let mut before_colons = line.rsplit(':').skip(1).map(|part| part.trim_end_matches(['"', '\'', ' ']));
        before_colons.any(|part| {
            part.rsplit([' ', '\t', '{', ',', '"', '\'']).next().is_some_and(|key| SECRET_KEYS.contains(&key))
        })
    };
    let mut depth = usize::MAX;
    let mut ancestors = lines.iter().rev().filter(|line| !line.trim().is_empty()).filter(|line| {
        let encloses = indent_of(line) < depth;
        if encloses && !line.trim_start().starts_with('#') {
            depth = indent_of(line);
        }
        encloses
    });
    ancestors.any(|line| names_secret_key(line))
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn key_of(line: &str) -> Option<&str> {
    let (key, _) = line.trim_start().split_once(": ")?;
    key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter)).then_some(key)
}
