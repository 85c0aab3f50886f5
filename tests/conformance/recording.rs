//! The real cluster's normalised answers, kept as `recorded/AREA.jsonl` with one behaviour a line.

use std::{collections::BTreeMap, io::ErrorKind, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    Failure,
    answer::Answer,
    behaviour::{Behaviour, home},
};

#[derive(Serialize, Deserialize)]
struct Line {
    name: String,
    digest: String,
    answers: Box<RawValue>,
}

/// The recordings of one area.
pub struct Recordings {
    file: PathBuf,
    lines: BTreeMap<String, Line>,
}

impl Recordings {
    /// Reads the recordings that are still current for `behaviours`.
    pub fn load(area: &str, behaviours: &[Behaviour]) -> Result<Self, Failure> {
        let file = home().join(format!("recorded/{area}.jsonl"));
        let text = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read?,
        };
        let digests: BTreeMap<_, _> =
            behaviours.iter().map(|behaviour| (&behaviour.name, behaviour.digest())).collect();
        let lines = text.lines().map(serde_json::from_str).collect::<Result<Vec<Line>, _>>()?;
        let current = lines.into_iter().filter(|line| digests.get(&line.name) == Some(&line.digest));
        Ok(Self { file, lines: current.map(|line| (line.name.clone(), line)).collect() })
    }

    pub fn has(&self, behaviour: &Behaviour) -> bool {
        self.lines.contains_key(&behaviour.name)
    }

    pub fn get(&self, behaviour: &Behaviour) -> Result<Vec<Answer>, Failure> {
        let stale = || format!("no current recording: run `scripts/conformance --record {}`", behaviour.title());
        Ok(serde_json::from_str(self.lines.get(&behaviour.name).ok_or_else(stale)?.answers.get())?)
    }

    pub fn save(&mut self, behaviour: &Behaviour, answers: &[Answer]) -> Result<(), Failure> {
        let answers = serde_json::value::to_raw_value(answers)?;
        self.lines
            .insert(behaviour.name.clone(), Line { name: behaviour.name.clone(), digest: behaviour.digest(), answers });
        let lines = self.lines.values().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        Ok(std::fs::write(&self.file, lines.join("\n") + "\n")?)
    }
}
