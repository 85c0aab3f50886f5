//! Values that a plan declares and its user supplies, written `${inputs.NAME}` in a step or a manifest.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::PathBuf,
    time::Duration,
};

use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::{
    folder::absolute,
    problem::{Problem, Result},
    references::Reference,
    runner::Run,
    step::Step,
};
use crate::{
    cause::Cause,
    input::{OneOrMany, Source},
    trace::StepState,
};

/// A file cannot be watched through the host, and a person is not in a hurry.
const REREAD: Duration = Duration::from_secs(1);

/// An input, as its plan declares it.
#[derive(Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Declaration {
    /// What it is, for whoever must supply it.
    pub about: Option<String>,
    /// Whether its value must stay out of events and reports.
    pub secret: bool,
    /// Its value if none is given.
    pub default: Option<String>,
    /// The values that it may have; any, if there are none.
    pub one_of: OneOrMany,
    /// Whether a value that is given counts from the working folder, and not from the plan's.
    pub path: bool,
}

impl Declaration {
    /// Where a given value leads, if it is a path and not a URL or git's `user@host:path`.
    pub fn as_path(&self, value: &str) -> Option<PathBuf> {
        let is_remote = value.split('/').next().is_some_and(|first| first.contains(':'));
        (self.path && !value.is_empty() && !is_remote).then(|| absolute(value.as_ref()))
    }
}

impl Step {
    /// Holds the step until its inputs have values. While it is blocked, it lists all that the whole plan lacks.
    pub async fn await_inputs(&self) -> Result {
        let deadline = Instant::now() + self.policy().inputs_wait.0;
        loop {
            let trouble = self.run.gather_inputs();
            if self.run.lacking(self.run.wanted_by(self.declared())).is_empty() {
                return Ok(());
            }
            let problem = self.run.missing_inputs().shown_by(trouble);
            let Some(file) = &self.run.options.inputs_file else { return Err(problem) };
            if Instant::now() >= deadline {
                return Err(
                    problem.advising(format!("Add them to {} as `name: value`, and run again.", file.display()))
                );
            }
            self.enter(StepState::Blocked, &format!("{problem}; add them to {}", file.display()));
            sleep(REREAD).await;
        }
    }
}

impl Run {
    /// Takes in the values that have been given so far, and says what is wrong with any. One that a step may have
    /// used is never changed.
    pub fn gather_inputs(&self) -> Vec<String> {
        let (mut given, file_trouble) = self.given_inputs();
        let (mut known, mut troubles) = (self.inputs.lock(), Vec::from_iter(file_trouble.clone()));
        for (name, declaration) in &self.plan.0.inputs {
            let given = given
                .remove(name)
                .map(|value| declaration.as_path(&value).map_or(value, |path| path.display().to_string()));
            // A file that does not parse may be hiding a value that is meant to replace the default.
            let default = declaration.default.clone().filter(|_| file_trouble.is_none());
            let Some(value) = given.or(default).filter(|_| !known.contains_key(name)) else { continue };
            if declaration.secret {
                self.redactor.hide(&value);
            }
            match &declaration.one_of.0 {
                choices if choices.is_empty() || choices.contains(&value) => drop(known.insert(name.clone(), value)),
                choices => troubles.push(format!("{name} cannot be `{value}`; it is one of {}", choices.join(", "))),
            }
        }
        troubles
    }

    /// The values that the user gives, and what is wrong with the inputs file.
    pub fn given_inputs(&self) -> (BTreeMap<String, String>, Option<String>) {
        let from_file = self.read_inputs_file();
        let written = from_file.iter().flatten().filter_map(|(name, value)| Some((name.clone(), value.clone()?)));
        (written.chain(self.options.inputs.clone()).collect(), from_file.clone().err())
    }

    /// The inputs among `wanted` that have no value.
    pub fn lacking(&self, wanted: impl IntoIterator<Item = Reference>) -> BTreeSet<String> {
        let lacking = |wanted| match wanted {
            Reference::Input(name) if !self.inputs.lock().contains_key(&name) => Some(name),
            _ => None,
        };
        wanted.into_iter().filter_map(lacking).collect()
    }

    fn read_inputs_file(&self) -> std::result::Result<BTreeMap<String, Option<String>>, String> {
        let Some(path) = &self.options.inputs_file else { return Ok(BTreeMap::new()) };
        let bytes = match self.host.read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
            read => read.map_err(|error| format!("{} cannot be read: {error}", path.display()))?,
        };
        // The parser's own message could quote a secret.
        Source::from_bytes("", bytes)
            .and_then(|source| source.parse::<Option<_>>())
            .map(Option::unwrap_or_default)
            .map_err(|error| format!("{}:{}: expected `name: value` pairs", path.display(), error.line.unwrap_or(1)))
    }

    pub fn missing_inputs(&self) -> Problem {
        let plan = &self.plan.0;
        let missing = self.lacking(plan.steps.iter().flat_map(|step| self.wanted_by(step)));
        let described =
            missing.iter().filter_map(|name| Some(format!("{name}: {}", plan.inputs[name].about.as_ref()?)));
        let names = missing.iter().cloned().collect::<Vec<_>>().join(", ");
        Problem::lasting(Cause::InputMissing, format!("these inputs have no value: {names}")).shown_by(described)
    }
}
