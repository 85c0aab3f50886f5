//! A finding as a scenario file.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::Finding;
use crate::{
    input,
    scenario::{Origin, Subject, Trial},
};

/// The keys of the explored scenario that a finding leaves out, or has its own of.
const REPLACED: [&str; 10] =
    ["about", "tags", "clouds", "faults", "expect", "expect-on", "control", "checks", "found", "seed"];

/// Where a scenario names files.
const PATHS: [&str; 9] = [
    "/subject/apply",
    "/subject/chart",
    "/subject/kustomization",
    "/subject/values",
    "/subject/plan",
    "/subject/beside",
    "/given",
    "/given/files",
    "/given/objects",
];

impl Finding {
    /// Writes the scenario that replays it into `folder`, and notes where. `trial` is what was explored.
    pub fn write(&mut self, trial: &Trial, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let folder = folder.canonicalize()?;
        let cloud = self.profile.as_ref().map_or(self.cloud.clone().into(), |file| reach(Path::new(file), &folder));
        let mut parts = vec![("about".into(), json!(self.sentence())), ("found".into(), json!(self.violation.check))];
        parts.push(("clouds".into(), json!([cloud])));
        let seed = trial.seed.wrapping_add(trial.scenario.seed);
        parts.extend((seed != 0).then(|| ("seed".into(), json!(seed))));
        parts.extend(surroundings(trial, &folder)?);
        parts.push(("faults".into(), json!(self.faults)));

        let options = || serde_saphyr::ser_options! { prefer_block_scalars: false };
        let as_yaml =
            |(key, value): (String, Value)| serde_saphyr::to_string_with_options(&json!({key: value}), options());
        let text: Result<String, _> = parts.into_iter().map(as_yaml).collect();
        let path = folder.join(format!("{}.yaml", self.violation.name));
        fs::write(&path, text.map_err(io::Error::other)?)?;

        let here = std::env::current_dir()?;
        let shown = path.strip_prefix(here).unwrap_or(&path).display().to_string();
        let words = ["kubesquall", "run", &shown].into_iter().chain(trial.setting.confinement.flag());
        (self.replay, self.scenario) = (Some(shell_words::join(words)), Some(path.clone()));
        Ok(())
    }
}

/// The subject and what it is given, with paths that count from `folder`.
fn surroundings(trial: &Trial, folder: &Path) -> io::Result<serde_json::Map<String, Value>> {
    let mut file = json!({});
    if let Origin::File(path) = &trial.scenario.origin {
        file = input::load(path).map_err(io::Error::other)?;
        let clouds = file["subject"]["values-on"].as_object().into_iter().flatten();
        let mut pointers: Vec<String> = clouds.map(|(cloud, _)| format!("/subject/values-on/{cloud}")).collect();
        pointers.extend(PATHS.map(String::from));
        for pointer in pointers {
            let paths = match file.pointer_mut(&pointer) {
                Some(Value::Array(paths)) => paths.as_mut_slice(),
                other => other.map(std::slice::from_mut).unwrap_or_default(),
            };
            for written in paths {
                if let Some(found) =
                    written.as_str().map(|name| path.with_file_name("").join(name)).filter(|found| found.exists())
                {
                    *written = json!(reach(&found, folder));
                }
            }
        }
    }
    if let Some(Subject::Command(command)) = &trial.scenario.subject {
        file["subject"] = json!({"command": command.words, "folder": reach(&command.folder, folder)});
        if !command.env.is_empty() {
            file["subject"]["env"] = json!(command.env);
        }
    } else if file["subject"].is_null() {
        return Err(io::Error::other("a subject that is made in code cannot be written to a file"));
    }
    let mut parts: serde_json::Map<_, _> = serde_json::from_value(file)?;
    parts.retain(|key, _| !REPLACED.contains(&key.as_str()));
    Ok(parts)
}

/// The way from `folder` to `target`: relative if both are in the current folder, so that they can be moved together.
fn reach(target: &Path, folder: &Path) -> PathBuf {
    let target = target.canonicalize().unwrap_or(target.into());
    let here = std::env::current_dir().unwrap_or_default();
    match (target.strip_prefix(&here), folder.strip_prefix(&here)) {
        (Ok(target), Ok(folder)) if here.parent().is_some() => {
            let way: PathBuf = folder.iter().map(|_| "..".as_ref()).chain(target).collect();
            if way.as_os_str().is_empty() { ".".into() } else { way }
        }
        _ => target,
    }
}
