//! Values that a plan declares and its user supplies, written `${inputs.NAME}` in a step or a manifest.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    time::Duration,
};

use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::{
    json::{descendants, edit_strings},
    object::Object,
    problem::{Problem, Result},
    step::Step,
};
use crate::{cause::Cause, input::Source, trace::StepState};

const OPENING: &str = "${inputs.";

/// A file cannot be watched through the host, and a person is not in a hurry.
const REREAD: Duration = Duration::from_secs(1);

/// An input, as its plan declares it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declaration {
    /// What it is, for whoever must supply it.
    pub about: Option<String>,
    /// Whether its value must stay out of events and reports.
    pub secret: bool,
    pub default: Option<String>,
}

/// The names of the inputs that a text refers to.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    text.split(OPENING).skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

fn substitute(text: &str, values: &BTreeMap<String, String>) -> String {
    let mut pieces = text.split(OPENING);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        match piece.split_once('}').and_then(|(name, rest)| Some((values.get(name)?, rest))) {
            Some((value, rest)) => done + value + rest,
            None => done + OPENING + piece,
        }
    })
}

impl Step {
    /// The text with its inputs filled in.
    pub fn fill(&self, text: &str) -> String {
        substitute(text, &self.run.inputs.lock())
    }

    /// The objects with their inputs filled in. Those that use none are not copied.
    pub fn fill_objects(&self, objects: &[Object]) -> Vec<Object> {
        let uses_inputs = |object: &Object| {
            !self.declared().inputs.is_empty()
                && descendants(&object.value).any(|value| value.as_str().is_some_and(|text| text.contains(OPENING)))
        };
        let filled = |object: &Object| object.edited(|value| edit_strings(value, &|text| *text = self.fill(text)));
        objects.iter().map(|object| if uses_inputs(object) { filled(object) } else { object.clone() }).collect()
    }

    /// Holds the step until its inputs have values. While it is blocked, it lists all that the whole plan lacks.
    pub async fn await_inputs(&self) -> Result {
        let deadline = Instant::now() + self.policy().inputs_wait.0;
        loop {
            let file_trouble = self.gather_inputs();
            if self.declared().inputs.iter().all(|name| self.run.inputs.lock().contains_key(name)) {
                return Ok(());
            }
            let problem = self.missing_inputs().shown_by(file_trouble);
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

    /// Takes in the values that have been given so far. One that a step may have used is never changed.
    fn gather_inputs(&self) -> Option<String> {
        let (from_file, trouble) =
            self.read_inputs_file().map_or_else(|trouble| (BTreeMap::new(), Some(trouble)), |values| (values, None));
        let mut known = self.run.inputs.lock();
        for (name, declaration) in &self.run.plan.0.inputs {
            let written = from_file.get(name).and_then(Option::as_ref);
            // A file that does not parse may be hiding a value that is meant to replace the default.
            let default = declaration.default.as_ref().filter(|_| trouble.is_none());
            if let Some(value) =
                self.run.options.inputs.get(name).or(written).or(default).filter(|_| !known.contains_key(name))
            {
                if declaration.secret {
                    self.run.redactor.hide(value);
                }
                known.insert(name.clone(), value.clone());
            }
        }
        trouble
    }

    fn read_inputs_file(&self) -> std::result::Result<BTreeMap<String, Option<String>>, String> {
        let Some(path) = &self.run.options.inputs_file else { return Ok(BTreeMap::new()) };
        let bytes = match self.host().read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
            read => read.map_err(|error| format!("{} cannot be read: {error}", path.display()))?,
        };
        // The parser's own message could quote a secret.
        Source::from_bytes("", bytes)
            .and_then(|source| source.parse::<Option<_>>())
            .map(Option::unwrap_or_default)
            .map_err(|error| format!("{}:{}: expected `name: value` pairs", path.display(), error.line.unwrap_or(1)))
    }

    fn missing_inputs(&self) -> Problem {
        let (plan, known) = (&self.run.plan.0, self.run.inputs.lock());
        let used = plan.steps.iter().flat_map(|step| &step.inputs);
        let missing: BTreeSet<&str> = used.filter(|name| !known.contains_key(*name)).map(String::as_str).collect();
        let described =
            missing.iter().filter_map(|name| Some(format!("{name}: {}", plan.inputs[*name].about.as_ref()?)));
        let names = missing.iter().copied().collect::<Vec<_>>().join(", ");
        Problem::lasting(Cause::InputMissing, format!("these inputs have no value: {names}")).shown_by(described)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_not_itself_expanded_and_shell_variables_stay() {
        let values = BTreeMap::from([("a".into(), "${inputs.b}".into()), ("b".into(), "2".into())]);
        assert_eq!(substitute("${HOME} ${inputs.a}-${inputs.b} ${inputs.", &values), "${HOME} ${inputs.b}-2 ${inputs.");
    }
}
