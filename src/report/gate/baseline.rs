//! What a cloud's runs were like when someone last agreed to them: a file for each cloud, to be committed.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    input::{InputError, OneOrMany, Source},
    scenario::{DIFF_KEY, RunResult, Verdict},
};

/// The version of the file's format.
const FORMAT: u32 = 1;

const HEADER: &str =
    "# `kubesquall report --update` rewrites this file. It keeps the tolerance and the reasons, but no comments.\n";

/// By cloud.
pub type Baselines = BTreeMap<String, Baseline>;

/// One cloud's baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    format: u32,
    #[serde(default)]
    pub(super) tolerance: Tolerance,
    #[serde(default)]
    pub(super) scenarios: BTreeMap<String, Record>,
}

/// Growth fails the gate when it is more than `percent`, and more than `seconds` or `retries` too.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    pub percent: u32,
    pub seconds: u32,
    pub retries: u32,
}

/// A scenario's runs on one cloud. Figures are the most of any seed; runs on the wall clock have none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<usize>,
    /// Why it is allowed to fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<String>,
    /// The ways in which it is; if there are none, any.
    #[serde(skip_serializing_if = "is_empty")]
    pub fails_as: OneOrMany,
}

fn is_empty(list: &OneOrMany) -> bool {
    list.0.is_empty()
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { percent: 20, seconds: 1, retries: 1 }
    }
}

impl Default for Baseline {
    fn default() -> Self {
        Self { format: FORMAT, tolerance: Tolerance::default(), scenarios: BTreeMap::new() }
    }
}

impl Baseline {
    /// Reads each `CLOUD.yaml` in a folder.
    pub fn load_all(folder: &Path) -> Result<Baselines, InputError> {
        let files = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let files: Vec<PathBuf> = files.map_err(|error| {
            InputError::new(folder.display(), format!("cannot be read as a folder of baselines: {error}"))
        })?;
        let load =
            |path: &PathBuf| Ok((path.file_stem().unwrap_or_default().to_string_lossy().into(), Self::load(path)?));
        files.iter().filter(|path| path.extension().is_some_and(|end| end == "yaml")).map(load).collect()
    }

    fn load(path: &Path) -> Result<Self, InputError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let source = Source::read(path)?;
        let refuse = |message: String| Err(InputError::new(path.display(), message));
        let Version { format } = source.parse()?;
        if format != FORMAT {
            return refuse(format!("is a baseline of format {format}, and this kubesquall reads only format {FORMAT}"));
        }
        let baseline: Self = source.parse()?;
        let lacks_reason = |record: &Record| match &record.known_failure {
            Some(reason) => reason.trim().is_empty(),
            None => !record.fails_as.0.is_empty(),
        };
        match baseline.scenarios.iter().find(|(_, record)| lacks_reason(record)) {
            Some((name, _)) => refuse(format!("expected a reason as the `known-failure` of {name}")),
            None => Ok(baseline),
        }
    }

    /// Where a cloud's baseline is kept in `folder`, if its name can be a file's.
    pub fn path(folder: &Path, cloud: &str) -> Option<PathBuf> {
        (!cloud.is_empty() && !cloud.starts_with('.') && !cloud.contains('/'))
            .then(|| folder.join(format!("{cloud}.yaml")))
    }

    /// The file's text.
    pub fn to_yaml(&self) -> String {
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        HEADER.to_owned() + &serde_saphyr::to_string_with_options(self, options).expect("a baseline is plain data")
    }
}

impl Record {
    pub fn of(runs: &[&RunResult]) -> Self {
        let replayable = || runs.iter().filter(|run| run.trace_digest.is_some());
        let mut fails_as: Vec<String> =
            runs.iter().filter(|run| run.verdict == Verdict::Failed).map(|run| symptom(run)).collect();
        fails_as.sort();
        fails_as.dedup();
        Self {
            seconds: replayable().map(|run| (run.simulated_seconds * 1000.0).round() / 1000.0).reduce(f64::max),
            retries: replayable().map(|run| run.timeline.retries).max(),
            known_failure: None,
            fails_as: OneOrMany(fails_as),
        }
    }

    /// The reason for which it accepts that failed run, if it does.
    pub fn excuse(&self, run: &RunResult) -> Option<&String> {
        self.known_failure.as_ref().filter(|_| self.fails_as.0.is_empty() || self.fails_as.0.contains(&symptom(run)))
    }
}

/// How a run fails, without the figures and the quotations that differ from seed to seed.
fn symptom(run: &RunResult) -> String {
    let gist = |problem: &String| {
        let claim = problem.lines().next().unwrap_or_default();
        let end = [", but it took", ", but it made", ", but there were", DIFF_KEY, "; it was to"];
        claim[..end.iter().filter_map(|end| claim.find(end)).min().unwrap_or(claim.len())].trim_end().to_owned()
    };
    let checks = run.violations.iter().map(|violation| violation.name.clone());
    let unmet = run.problems.iter().filter(|problem| !problem.starts_with("check `")).map(gist);
    unmet.chain(checks).collect::<Vec<_>>().join("; ")
}
