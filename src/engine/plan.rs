//! Plans: declared inputs, and steps with dependencies. `docs/plans.md` is the reference.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::Value;

pub use super::loader::Loader;
use super::{
    api::resource::is_built_in,
    folder::{Folder, absolute},
    inputs::Declaration,
    json::items,
    object::Object,
    references::Reference,
    steps::{self, Action, StepFile},
    values::{Values, ValuesFile, When},
};
use crate::{
    input::{InputError, Source, Spanned},
    manifest::{self, Manifest},
    period::Period,
    yaml,
};

/// Steps and what they need, with every manifest read and checked. Clones share it.
#[derive(Clone)]
pub struct Plan(pub(super) Arc<Contents>);

pub struct Contents {
    /// What tells its journals from other plans': its file's path, or its built-in name.
    pub identity: String,
    pub folder: Folder,
    /// The text that picks the journal, in place of the cluster's address.
    pub instance: Option<String>,
    pub journaling: Journaling,
    /// False for manifests that were not written for a plan.
    pub fills_manifests: bool,
    pub inputs: BTreeMap<String, Declaration>,
    pub values: Values,
    /// Each stands after those that it needs.
    pub steps: Vec<Declared>,
}

/// How much a plan depends on its journal.
#[derive(Clone, Copy, PartialEq)]
pub enum Journaling {
    Required,
    /// It only keeps expired Jobs from running again.
    Helpful,
    /// The cluster shows all that a rerun must know.
    Needless,
}

/// A step of a plan.
pub struct Declared {
    pub name: String,
    /// Positions in [`Contents::steps`].
    pub needs: Vec<usize>,
    pub namespace: Option<String>,
    pub timeout: Option<Period>,
    pub when: Option<When>,
    pub once: bool,
    /// What it refers to, apart from its `when`.
    pub uses: BTreeSet<Reference>,
    /// As it is written, to tell whether it has changed.
    pub text: Value,
    pub action: Box<dyn Action>,
}

/// Inputs, and steps with dependencies.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlanFile {
    /// What it does.
    #[serde(default, rename = "about")]
    _about: Option<String>,
    /// The namespace of objects that name none.
    namespace: Option<Spanned<String>>,
    /// What tells its runs apart, if it makes its own cluster.
    instance: Option<Spanned<String>>,
    /// What a person supplies, by name.
    #[serde(default)]
    inputs: BTreeMap<String, Option<Declaration>>,
    /// Differences as data: the input named in `by` picks a set, and `default` has every name.
    #[serde(default)]
    values: ValuesFile,
    /// What it does, each as soon as those that it needs are done.
    steps: Spanned<Vec<StepFile>>,
}

impl Plan {
    /// Reads a plan, and the manifests that it names, whose paths start from its folder.
    pub fn load(path: &Path) -> Result<Self, InputError> {
        let identity = path.canonicalize().unwrap_or_else(|_| absolute(path)).display().to_string();
        Self::read(&Source::read(path)?, Folder::Disk(path.parent().unwrap_or(Path::new("")).into()), identity)
    }

    /// Each step's name, with those of the steps that it needs.
    pub(crate) fn needs(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        let name = |position: &usize| self.0.steps[*position].name.as_str();
        self.0.steps.iter().map(move |step| (step.name.as_str(), step.needs.iter().map(name).collect()))
    }

    /// Whether the step's manifests hold that object, in an API that only Kubernetes itself can serve.
    pub(crate) fn lists_built_in(&self, step: &str, api_version: &str, name: &str) -> bool {
        let mut objects = self.0.steps.iter().filter(|one| one.name == step).flat_map(|one| one.action.objects());
        is_built_in(api_version) && objects.any(|object| object.api_version() == api_version && object.name() == name)
    }

    /// The built-in plan of that name, such as `platform`. A file of the same name is `./platform`.
    pub fn built_in(name: impl AsRef<Path>) -> Option<Result<Self, InputError>> {
        let name = name.as_ref().to_str()?;
        Folder::built_in(name).map(|(folder, source)| Self::read(&source, folder, name.into()))
    }

    /// Reads a plan from text. The paths of its manifests start from `folder`.
    pub fn parse(source: &Source, folder: &Path) -> Result<Self, InputError> {
        let identity = absolute(&folder.join(&**source.name())).display().to_string();
        Self::read(source, Folder::Disk(folder.into()), identity)
    }

    fn read(source: &Source, folder: Folder, identity: String) -> Result<Self, InputError> {
        let file: PlanFile = source.parse()?;
        if file.steps.value.is_empty() {
            return Err(source.error_at(&file.steps, "expected at least one step"));
        }
        let inputs =
            file.inputs.into_iter().map(|(name, declaration)| (name, declaration.unwrap_or_default())).collect();
        let values = Values::load(file.values, source, &inputs)?;
        let mut plan = Contents { inputs, values, ..Contents::new(identity, folder) };
        if let Some(instance) = &file.instance {
            let mut loader = Loader::new(source, &plan, &[]);
            let text = loader.at(instance).text(&instance.value)?;
            if !loader.used.iter().all(|used| matches!(used, Reference::Input(name) if !plan.inputs[name].secret)) {
                return Err(loader.error("`instance` can refer only to inputs that are not secret"));
            }
            plan.instance = Some(text);
        }
        let whole = yaml::documents(source.text()).ok().and_then(|documents| documents.into_iter().next());
        let whole = whole.map(|document| document.value).unwrap_or_default();
        for step in in_order_of_need(source, file.steps.value)? {
            let text = items(&whole["steps"]).iter().find(|text| text["name"] == step.name.value);
            let declared = plan.declare(step, source, file.namespace.clone(), text.cloned().unwrap_or_default())?;
            plan.steps.push(declared);
        }
        Ok(Self(Arc::new(plan)))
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
        let (mut steps, mut expiring) = (Vec::new(), Vec::new());
        for (name, manifests) in groups {
            let objects: Vec<_> = manifests.into_iter().map(Object::new).collect::<Result<_, _>>()?;
            expiring.extend(objects.iter().filter(|object| object.expires()).map(|job| job.name().to_owned()));
            let (needs, action) = (Vec::from_iter(steps.len().checked_sub(1)), steps::applying(objects, wait));
            let (namespace, (timeout, when, once, uses, text)) = (namespace.clone(), Default::default());
            steps.push(Declared { name, needs, namespace, timeout, when, once, uses, text, action });
        }
        let journaling = if expiring.is_empty() { Journaling::Needless } else { Journaling::Helpful };
        let plan = Contents::new(format!("apply.{}", expiring.join("+")), Folder::Disk(PathBuf::new()));
        Ok(Self(Arc::new(Contents { journaling, fills_manifests: false, steps, ..plan })))
    }

    /// What it may read of this machine with these inputs: its folder, and the inputs that are paths.
    pub(crate) fn paths(&self, inputs: &BTreeMap<String, String>) -> Vec<PathBuf> {
        let own = match &self.0.folder {
            Folder::Disk(folder) if self.0.fills_manifests => Some(absolute(folder)),
            _ => None,
        };
        let given = self.0.inputs.iter().filter_map(|(name, declaration)| declaration.as_path(inputs.get(name)?));
        own.into_iter().chain(given).collect()
    }

    /// Makes the relative paths among `inputs` count from `folder`.
    pub(crate) fn place_inputs(&self, inputs: &mut BTreeMap<String, String>, folder: &Path) {
        for (name, value) in inputs {
            if self.0.inputs.get(name).is_some_and(|declaration| declaration.as_path(value).is_some()) {
                *value = folder.join(&*value).display().to_string();
            }
        }
    }

    /// Whether it has that input, and takes that value for it.
    pub(crate) fn takes(&self, input: &str, value: &str) -> bool {
        let choices = self.0.inputs.get(input).map(|declaration| &declaration.one_of.0);
        choices.is_some_and(|choices| choices.is_empty() || choices.iter().any(|choice| choice == value))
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

impl Contents {
    fn new(identity: String, folder: Folder) -> Self {
        let (instance, inputs, values, steps) = Default::default();
        let (journaling, fills_manifests) = (Journaling::Required, true);
        Self { identity, folder, instance, journaling, fills_manifests, inputs, values, steps }
    }

    /// The steps that are done before one with these needs starts.
    pub fn before(&self, needs: &[usize]) -> BTreeSet<usize> {
        let (mut all, mut unvisited) = (BTreeSet::new(), needs.to_vec());
        while let Some(index) = unvisited.pop() {
            if all.insert(index) {
                unvisited.extend(&self.steps[index].needs);
            }
        }
        all
    }

    fn declare(
        &self,
        mut step: StepFile,
        source: &Source,
        namespace: Option<Spanned<String>>,
        text: Value,
    ) -> Result<Declared, InputError> {
        let position = |need: &String| self.steps.iter().position(|earlier| earlier.name == *need);
        let needs: Vec<usize> = step.needs().filter_map(position).collect();
        let mut loader = Loader::new(source, self, &needs);
        let when = step.when.take();
        if let Some(when) = &when {
            loader.at(&step.name).at(when).text(&when.value.text)?;
            if !when.value.is_valid() {
                return Err(loader.error("expected exactly one of `is` and `is-not`"));
            }
            loader.used.clear();
        }
        let namespace =
            step.namespace.take().or(namespace).map(|namespace| loader.at(&namespace).text(&namespace.value));
        let (name, timeout, once, when) =
            (step.name.value.clone(), step.timeout, step.once, when.map(|when| when.value));
        loader.at(&step.name);
        let action = step.action(&mut loader)?;
        Ok(Declared {
            name,
            needs,
            namespace: namespace.transpose()?,
            timeout,
            when,
            once,
            uses: loader.used,
            text,
            action,
        })
    }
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
