//! Plans: declared inputs, and steps with dependencies. `docs/plans.md` is the reference.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::Value;

use super::{
    inputs::{self, Declaration},
    json::descendants,
    object::Object,
    steps::{self, Action, StepFile},
};
use crate::{
    input::{InputError, Source, Spanned},
    manifest::{self, Manifest, Origin},
    period::Period,
};

/// Steps and what they need, with every manifest read and checked. Clones share it.
#[derive(Clone)]
pub struct Plan(pub(super) Arc<Contents>);

pub struct Contents {
    pub inputs: BTreeMap<String, Declaration>,
    /// Each stands after those that it needs.
    pub steps: Vec<Declared>,
}

/// A step of a plan.
pub struct Declared {
    pub name: String,
    /// Positions in [`Contents::steps`].
    pub needs: Vec<usize>,
    pub namespace: Option<String>,
    pub timeout: Option<Period>,
    /// The inputs that it uses.
    pub inputs: BTreeSet<String>,
    pub action: Box<dyn Action>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlanFile {
    #[serde(default, rename = "about")]
    _about: Option<String>,
    namespace: Option<Spanned<String>>,
    #[serde(default)]
    inputs: BTreeMap<String, Option<Declaration>>,
    steps: Spanned<Vec<StepFile>>,
}

impl Plan {
    /// Reads a plan, and the manifests that it names, whose paths start from its folder.
    pub fn load(path: &Path) -> Result<Self, InputError> {
        Self::parse(&Source::read(path)?, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a plan from text. The paths of its manifests start from `folder`.
    pub fn parse(source: &Source, folder: &Path) -> Result<Self, InputError> {
        let file: PlanFile = source.parse()?;
        if file.steps.value.is_empty() {
            return Err(source.error_at(&file.steps, "expected at least one step"));
        }
        let inputs =
            file.inputs.into_iter().map(|(name, declaration)| (name, declaration.unwrap_or_default())).collect();
        let written = in_order_of_need(source, file.steps.value)?;
        let positions: BTreeMap<String, usize> = written.iter().map(|step| step.name.value.clone()).zip(0..).collect();
        let declare = |mut step: StepFile| {
            let mut loader =
                Loader { source, folder, declared: &inputs, used: BTreeSet::new(), line: line_of(&step.name) };
            let namespace = step
                .namespace
                .take()
                .or(file.namespace.clone())
                .map(|namespace| loader.at(&namespace).text(&namespace.value));
            let (name, timeout) = (step.name.value.clone(), step.timeout);
            let needs = step.needs().map(|need| positions[need]).collect();
            let action = step.action(&mut loader)?;
            Ok(Declared { name, needs, namespace: namespace.transpose()?, timeout, inputs: loader.used, action })
        };
        let steps = written.into_iter().map(declare).collect::<Result<_, InputError>>()?;
        Ok(Self(Arc::new(Contents { inputs, steps })))
    }

    /// A plan of one step, named `apply`, for files, folders or `-`. `namespace` is for objects that name none.
    pub fn applying(paths: &[PathBuf], namespace: Option<String>, wait: bool) -> Result<Self, InputError> {
        let manifests = manifest::load(paths)?;
        if manifests.is_empty() {
            let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
            return Err(InputError::new(paths.join(", "), "holds no objects"));
        }
        Self::applying_in_turn(vec![("apply".into(), manifests)], namespace, wait)
    }

    /// A plan with a step for each named group of objects, each needing the one before.
    pub fn applying_in_turn(
        groups: Vec<(String, Vec<Manifest>)>,
        namespace: Option<String>,
        wait: bool,
    ) -> Result<Self, InputError> {
        let mut steps = Vec::new();
        for (name, manifests) in groups {
            let objects = manifests.into_iter().map(Object::new).collect::<Result<_, _>>()?;
            let (needs, action) = (Vec::from_iter(steps.len().checked_sub(1)), steps::applying(objects, wait));
            let namespace = namespace.clone();
            steps.push(Declared { name, needs, namespace, timeout: None, inputs: BTreeSet::new(), action });
        }
        Ok(Self(Arc::new(Contents { inputs: BTreeMap::new(), steps })))
    }

    /// The names of its steps, each after those that it needs.
    pub fn steps(&self) -> impl Iterator<Item = &str> {
        self.0.steps.iter().map(|step| step.name.as_str())
    }

    /// The names of its inputs.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.0.inputs.keys().map(String::as_str)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}

fn line_of<T>(value: &Spanned<T>) -> usize {
    value.referenced.line() as usize
}

/// Checks names and needs, and moves each step behind those that it needs.
fn in_order_of_need(source: &Source, mut steps: Vec<StepFile>) -> Result<Vec<StepFile>, InputError> {
    let mut names = BTreeSet::new();
    for StepFile { name, .. } in &steps {
        if name.value.is_empty()
            || !name.value.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        {
            return Err(source.error_at(name, "expected a step name of letters, digits, `-`, `_` and `.`"));
        }
        if !names.insert(name.value.as_str()) {
            return Err(source.error_at(name, format!("there is already a step `{}`", name.value)));
        }
    }
    for needs in steps.iter().filter_map(|step| step.needs.as_ref()) {
        if let Some(unknown) = needs.value.0.iter().find(|need| !names.contains(need.as_str())) {
            return Err(source.error_at(needs, format!("unknown step `{unknown}`")).expecting(unknown, names));
        }
    }
    let (mut ordered, mut placed) = (Vec::new(), BTreeSet::new());
    while let Some(next) = steps.iter().position(|step| step.needs().all(|need| placed.contains(need))) {
        placed.insert(steps[next].name.value.clone());
        ordered.push(steps.remove(next));
    }
    let Some(stuck) = steps.first() else { return Ok(ordered) };
    let names: Vec<&str> = steps.iter().map(|step| step.name.value.as_str()).collect();
    Err(source.error_at(
        &stuck.name,
        format!("steps need each other in a circle, so these can never start: {}", names.join(", ")),
    ))
}

/// What a kind of step reads its part of a plan with. It notes the inputs that the step uses.
pub struct Loader<'a> {
    source: &'a Source,
    folder: &'a Path,
    declared: &'a BTreeMap<String, Declaration>,
    used: BTreeSet<String>,
    line: usize,
}

impl Loader<'_> {
    /// Makes later errors point at this value.
    pub fn at<T>(&mut self, value: &Spanned<T>) -> &mut Self {
        self.line = line_of(value);
        self
    }

    pub fn error(&self, message: impl Into<String>) -> InputError {
        self.source.error_on_line(self.line, message)
    }

    /// The plan's folder, in a form that holds wherever a program runs.
    pub fn folder(&self) -> PathBuf {
        std::path::absolute(self.folder.join(".")).unwrap_or_else(|_| self.folder.into())
    }

    /// A text that may refer to inputs.
    pub fn text(&mut self, text: &str) -> Result<String, InputError> {
        self.note_inputs(text, |loader, message| loader.error(message))?;
        Ok(text.to_owned())
    }

    /// The objects in files and folders.
    pub fn files(&mut self, paths: &[String]) -> Result<Vec<Object>, InputError> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| self.folder.join(path)).collect();
        let manifests = manifest::load(&paths).map_err(|error| match error.line {
            Some(_) => error,
            None => self.error(error.to_string()),
        })?;
        self.objects(manifests)
    }

    /// The object or list that is written in the plan itself.
    pub fn inline(&mut self, value: Value) -> Result<Vec<Object>, InputError> {
        self.objects(manifest::from_value(value, &Origin { file: self.source.name().clone(), line: self.line })?)
    }

    fn objects(&mut self, manifests: Vec<Manifest>) -> Result<Vec<Object>, InputError> {
        for manifest in &manifests {
            for text in descendants(&manifest.value).filter_map(Value::as_str) {
                self.note_inputs(text, |_, message| manifest.origin.error(message))?;
            }
        }
        manifests.into_iter().map(Object::new).collect()
    }

    fn note_inputs(&mut self, text: &str, error: impl Fn(&Self, String) -> InputError) -> Result<(), InputError> {
        for name in inputs::references(text) {
            if !self.declared.contains_key(name) {
                return Err(error(self, format!("unknown input `{name}`"))
                    .expecting(name, self.declared.keys().map(String::as_str)));
            }
            self.used.insert(name.to_owned());
        }
        Ok(())
    }
}
