//! A scenario's `subject`, as it is written.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use crate::{
    command::Command,
    engine::Plan,
    input::{InputError, OneOrMany, Spanned},
    period::Period,
    scenario::{
        Plans, Subject,
        calls::{self, Call},
        render::{Form, Package, Release, Rendering, Values},
    },
};

/// A plan's inputs, by name.
pub type Inputs = BTreeMap<String, String>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SubjectFile {
    /// Manifest files, folders, kustomizations and charts, which the engine applies.
    apply: Option<Spanned<OneOrMany<PathBuf>>>,
    /// A Helm chart's folder or archive, which `helm template` renders and the engine applies.
    chart: Option<Spanned<PathBuf>>,
    /// A kustomization's folder, which `kubectl kustomize` renders and the engine applies.
    kustomization: Option<Spanned<PathBuf>>,
    /// A plan's file, or `platform` for the built-in plan.
    plan: Option<Spanned<PathBuf>>,
    /// A program and its arguments.
    pub(super) command: Option<Spanned<Vec<String>>>,
    /// Requests that a client with no defences makes, one after another.
    calls: Option<Spanned<Vec<Call>>>,
    /// With `command`: its working folder. By default, the scenario's.
    folder: Option<PathBuf>,
    /// With `command`: variables, as `NAME` or `NAME=value`.
    #[serde(default)]
    env: Vec<String>,
    /// The namespace of objects that name none.
    namespace: Option<String>,
    /// Whether the engine waits for the objects to be ready.
    wait: Option<bool>,
    /// With `apply`: whether the folders below a folder are applied too.
    recursive: Option<bool>,
    /// With a chart: the release's name. By default, the chart's.
    release: Option<String>,
    /// With a chart: values files, and values that are written out. Later ones win.
    values: Option<Spanned<OneOrMany<Value>>>,
    /// With a chart: by cloud, more values.
    values_on: Option<Spanned<BTreeMap<String, OneOrMany<Value>>>>,
    /// The plan's inputs.
    #[serde(default)]
    inputs: Inputs,
    /// Inputs that a person adds to the inputs file while it runs.
    later: Option<Later>,
    /// Plans that other engines run at the same time.
    #[serde(default)]
    beside: Vec<Spanned<PathBuf>>,
}

/// Inputs that come while the subject runs.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Later {
    /// How long after its start.
    pub after: Period,
    /// The values.
    pub inputs: Inputs,
}

impl SubjectFile {
    pub(super) fn is_platform(&self) -> bool {
        self.plan.as_ref().is_some_and(|path| path.value.as_os_str() == "platform")
    }

    /// What is wrong with its choice of keys, if anything.
    fn mistake(&self) -> Option<&'static str> {
        let applied = [self.apply.is_some(), self.chart.is_some(), self.kustomization.is_some()];
        let kinds = applied
            .iter()
            .chain(&[self.plan.is_some(), self.command.is_some(), self.calls.is_some()])
            .filter(|is| **is)
            .count();
        let says_how_to_apply = self.namespace.is_some() || self.wait.is_some();
        let has_plan_parts = !self.inputs.is_empty() || self.later.is_some() || !self.beside.is_empty();
        let mistakes = [
            (kinds != 1, "expected exactly one of `apply`, `chart`, `kustomization`, `plan`, `command` and `calls`"),
            (
                self.command.is_some() && (says_how_to_apply || has_plan_parts),
                "a `command` takes only `folder` and `env`",
            ),
            (
                self.command.is_none() && (self.folder.is_some() || !self.env.is_empty()),
                "`folder` and `env` go with `command`",
            ),
            (self.plan.is_some() && says_how_to_apply, "`namespace` and `wait` go with `apply`; a plan has its own"),
            (self.apply.is_none() && self.recursive.is_some(), "`recursive` goes with `apply`"),
        ];
        mistakes.into_iter().find_map(|(is_made, message)| is_made.then_some(message))
    }
}

impl Reader<'_> {
    pub(super) fn subject(&self, written: &Spanned<SubjectFile>) -> Result<Subject, InputError> {
        let file = &written.value;
        let refuse = |message: &str| Err(self.source.error_at(written, message));
        if let Some(message) = file.mistake() {
            return refuse(message);
        }
        let packages = self.packages(file)?;
        let has_values = file.release.is_some() || file.values.is_some() || file.values_on.is_some();
        if has_values && packages.iter().all(|package| package.form != Form::Chart) {
            return refuse("`release`, `values` and `values-on` go with a chart");
        } else if let Some(words) = &file.command {
            let folder = self.folder.join(file.folder.clone().unwrap_or_default());
            let command = Command::new(words.value.clone(), &folder);
            let command = command.map_err(|message| self.source.error_at(words, message))?;
            return Ok(Subject::Command(Command { env: file.env.clone(), ..command }));
        } else if let Some(calls) = &file.calls {
            return calls::subject(&calls.value, &|path| self.locate(path, calls));
        }
        let wait = file.wait.unwrap_or(true);
        if packages.iter().any(|package| package.form != Form::Manifests) {
            if !file.inputs.is_empty() || file.later.is_some() || !file.beside.is_empty() {
                return refuse("`inputs`, `later` and `beside` do not go with a chart or a kustomization");
            }
            return Ok(Subject::Rendered(Rendering::new(packages, self.release(file)?, wait)));
        }
        let plan = match &file.plan {
            Some(path) => self.plan(path)?,
            None if packages.is_empty() => return refuse("expected at least one manifest to apply"),
            None => {
                let paths: Vec<PathBuf> = packages.into_iter().map(|package| package.path).collect();
                Plan::applying(&paths, file.namespace.clone(), wait)?
            }
        };
        let beside = file.beside.iter().map(|path| self.plan(path)).collect::<Result<_, _>>()?;
        let mut inputs = file.inputs.clone();
        plan.place_inputs(&mut inputs, self.folder);
        Ok(Subject::Engine(Plans { plan, inputs, later: file.later.clone(), beside }))
    }

    fn plan(&self, path: &Spanned<PathBuf>) -> Result<Plan, InputError> {
        Plan::built_in(&path.value).unwrap_or_else(|| Plan::load(&self.locate(&path.value, path)?))
    }

    fn packages(&self, file: &SubjectFile) -> Result<Vec<Package>, InputError> {
        let mut packages = Vec::new();
        if let Some(paths) = &file.apply {
            for path in &paths.value.0 {
                let package = Package::at(self.locate(path, paths)?);
                packages.extend(if file.recursive == Some(true) { package.with_all_below()? } else { vec![package] });
            }
        }
        let named = [
            (&file.chart, Form::Chart, "expected a folder with a Chart.yaml, or a .tgz file"),
            (&file.kustomization, Form::Kustomization, "expected a folder with a kustomization.yaml"),
        ];
        for (path, form, expected) in named {
            let Some(path) = path else { continue };
            let package = Some(Package::at(self.locate(&path.value, path)?)).filter(|package| package.form == form);
            packages.push(package.ok_or_else(|| self.source.error_at(path, expected))?);
        }
        Ok(packages)
    }

    fn release(&self, file: &SubjectFile) -> Result<Release, InputError> {
        let mut release = Release { name: file.release.clone(), namespace: file.namespace.clone(), values: Vec::new() };
        if let Some(written) = &file.values {
            release.values.extend(self.values(&written.value, written)?.into_iter().map(|values| (None, values)));
        }
        if let Some(written) = &file.values_on {
            for (cloud, list) in self.by_cloud(written)? {
                let on_cloud = |values| (Some(cloud.clone()), values);
                release.values.extend(self.values(&list, written)?.into_iter().map(on_cloud));
            }
        }
        Ok(release)
    }

    fn values<T>(&self, list: &OneOrMany<Value>, written: &Spanned<T>) -> Result<Vec<Values>, InputError> {
        let read = |values: &Value| match values {
            Value::String(path) => self.locate(Path::new(path), written).map(Values::File),
            Value::Object(_) => Ok(Values::Inline(values.clone())),
            _ => Err(self.source.error_at(written, "expected a values file, or `key: value` pairs")),
        };
        list.0.iter().map(read).collect()
    }
}
