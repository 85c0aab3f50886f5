//! Reading back what `--json` wrote.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use kubesquall::{
    explore::Explored,
    input::{self, InputError},
    report::Results,
};
use serde::{Deserialize, de::IgnoredAny};
use walkdir::WalkDir;

use super::output::FORMAT;

/// Results, each with the name of where it came from.
#[derive(Default)]
pub struct Stored {
    pub runs: Vec<(String, Results)>,
    pub searches: Vec<(String, Explored)>,
}

/// Enough of a document to tell what it is.
#[derive(Deserialize)]
struct Outline {
    format: Option<u32>,
    runs: Option<IgnoredAny>,
    schedules: Option<IgnoredAny>,
}

impl Stored {
    /// Reads files, `-` for standard input, and every `.json` file below folders.
    pub fn read(paths: &[PathBuf]) -> Result<Self, InputError> {
        let mut stored = Self::default();
        for path in paths {
            for file in if path.is_dir() { files_below(path)? } else { vec![path.clone()] } {
                let (name, mut bytes) = (file.display().to_string(), Vec::new());
                let (name, read) = match name.as_str() {
                    "-" => ("standard input".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes)),
                    _ => (name, fs::read(&file)),
                };
                let bytes = read.map_err(|error| InputError::new(&name, format!("cannot be read: {error}")))?;
                let text = input::decode(bytes).ok_or_else(|| InputError::new(&name, "is not text"))?;
                stored.add(&name, text.trim_start_matches('\u{feff}')).map_err(|why| InputError::new(&name, why))?;
            }
        }
        Ok(stored)
    }

    /// The logs of a Job's pods are several documents in a row.
    fn add(&mut self, name: &str, text: &str) -> Result<(), String> {
        let spoilt = |error: serde_json::Error| format!("is not what --json writes, or is cut short: {error}");
        let (mut outlines, mut start) = (serde_json::Deserializer::from_str(text).into_iter::<Outline>(), 0);
        for number in 1.. {
            let Some(outline) = outlines.next() else { break };
            let (outline, end) = (outline.map_err(spoilt)?, outlines.byte_offset());
            let document = &text[std::mem::replace(&mut start, end)..end];
            let name = if number == 1 { name.into() } else { format!("{name} ({number})") };
            match outline {
                Outline { format: Some(format), .. } if format != FORMAT => {
                    return Err(format!(
                        "has results of format {format}, and this kubesquall reads only format {FORMAT}"
                    ));
                }
                Outline { runs: Some(_), .. } => {
                    self.runs.push((name, serde_json::from_str(document).map_err(spoilt)?))
                }
                Outline { schedules: Some(_), .. } => {
                    self.searches.push((name, serde_json::from_str(document).map_err(spoilt)?));
                }
                _ => return Err("holds the results of neither `run` nor `explore`".into()),
            }
        }
        if start == 0 { Err("is empty".into()) } else { Ok(()) }
    }
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let files: Result<Vec<PathBuf>, _> = entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect();
    let mut files = files.map_err(|error| InputError::new(folder.display(), format!("cannot be read: {error}")))?;
    files.retain(|file| file.is_file() && file.extension().is_some_and(|end| end == "json"));
    if files.is_empty() { Err(InputError::new(folder.display(), "holds no .json file")) } else { Ok(files) }
}
