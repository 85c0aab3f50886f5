//! The scenario file's format, and reading it.

mod given;
mod subject;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::subject::{Inputs, Later};
use self::{given::GivenFile, subject::SubjectFile};
use super::{Check, Control, Expect, Origin, Scenario, Subject};
use crate::{
    cloud::Cloud,
    engine::{Plan, Policy},
    fault::Fault,
    input::{InputError, OneOrMany, Shorthand, Source, Spanned},
    period::Period,
};

/// A subject, the faults that it meets, and what must come of it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ScenarioFile {
    /// What it shows, in a sentence.
    #[serde(default)]
    about: String,
    /// Words for `run --tag`.
    #[serde(default)]
    tags: OneOrMany,
    /// `all`, or the names and profile files of the clouds that it is for.
    clouds: Option<Spanned<OneOrMany>>,
    /// What is there beforehand.
    given: Option<Spanned<Shorthand<GivenFile>>>,
    /// Whether the simulator may guess what undescribed images do. By default it may.
    assume: Option<bool>,
    /// What is tested.
    subject: Option<Spanned<SubjectFile>>,
    /// Changes to the engine's policy.
    #[serde(default)]
    engine: Policy,
    /// What goes wrong.
    #[serde(default)]
    faults: Vec<Fault>,
    /// What must come of the run. By default, success.
    #[serde(default)]
    expect: Expect,
    /// By cloud, what replaces `expect` there.
    expect_on: Option<Spanned<BTreeMap<String, Expect>>>,
    /// The same run with a defence off, which proves that the scenario bites.
    control: Option<ControlFile>,
    /// How long the subject may take.
    timeout: Option<Period>,
    /// The checks that fail a run.
    checks: Option<OneOrMany<Check>>,
    /// The check that `explore` found to fail here.
    found: Option<Check>,
    /// A number to add to the seed.
    #[serde(default)]
    seed: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ControlFile {
    /// The values of the engine's policy that it changes.
    engine: Spanned<Policy>,
    /// What must come of that. By default, failure.
    expect: Option<Expect>,
    /// Where it runs. By default, wherever a fault has something to break.
    clouds: Option<Spanned<OneOrMany>>,
}

impl Scenario {
    /// Reads a scenario that must have a subject.
    pub fn load(path: &Path) -> Result<Self, InputError> {
        Reader::open(path)?.scenario(true)
    }

    /// Reads a scenario to stage for a person, which needs no subject.
    pub fn load_to_serve(path: &Path) -> Result<Self, InputError> {
        Reader::open(path)?.scenario(false)
    }
}

struct Reader<'a> {
    path: &'a Path,
    folder: &'a Path,
    source: Source,
}

impl<'a> Reader<'a> {
    fn open(path: &'a Path) -> Result<Self, InputError> {
        Ok(Self { path, folder: path.parent().unwrap_or(path), source: Source::read(path)? })
    }

    fn scenario(&self, needs_subject: bool) -> Result<Scenario, InputError> {
        let file: ScenarioFile = self.source.parse()?;
        if needs_subject && file.subject.is_none() {
            return Err(self.source.error_on_line(1, "missing field `subject`, such as `subject: {apply: FILE}`"));
        }
        if let Some(control) = file
            .control
            .as_ref()
            .filter(|_| file.subject.as_ref().is_some_and(|subject| subject.value.command.is_some()))
        {
            return Err(self
                .source
                .error_at(&control.engine, "a control changes the engine's policy, and this subject is a command"));
        }
        let expect_on = file.expect_on.as_ref().map(|written| self.by_cloud(written)).transpose()?.unwrap_or_default();
        let mut scenario = Scenario {
            name: self.path.file_stem().unwrap_or_default().to_string_lossy().into(),
            origin: Origin::File(self.path.into()),
            about: file.about,
            tags: file.tags.0,
            clouds: self.clouds(&file.clouds)?,
            given: self.given(file.given, file.assume.unwrap_or(true))?,
            subject: file.subject.as_ref().map(|subject| self.subject(subject)).transpose()?,
            control: file.control.map(|control| self.control(control, &file.engine)).transpose()?,
            policy: file.engine,
            faults: file.faults,
            expect: file.expect,
            expect_on,
            timeout: file.timeout.map(|timeout| timeout.0),
            checks: file.checks.map(|checks| checks.0.into_iter().collect()),
            found: file.found,
            seed: file.seed,
        };
        if let Some(Subject::Engine(plans)) = &mut scenario.subject
            && file.subject.is_some_and(|subject| subject.value.is_platform())
        {
            super::platform::fill_in(plans, &mut scenario.given);
        }
        self.check_steps(&scenario)?;
        Ok(scenario)
    }

    /// Every step that the scenario names must be in one of its plans.
    fn check_steps(&self, scenario: &Scenario) -> Result<(), InputError> {
        let Some(Subject::Engine(plans)) = &scenario.subject else { return Ok(()) };
        let steps = || [&plans.plan].into_iter().chain(&plans.beside).flat_map(Plan::steps);
        let others = scenario
            .expect_on
            .iter()
            .map(|(_, expect)| expect)
            .chain(scenario.control.iter().map(|control| &control.expect));
        let in_faults = scenario.faults.iter().flat_map(|fault| fault.schedule.steps());
        let mut named = [&scenario.expect].into_iter().chain(others).flat_map(Expect::steps).chain(in_faults);
        let Some(unknown) = named.find(|name| !steps().any(|step| wildmatch::WildMatch::new(name).matches(step)))
        else {
            return Ok(());
        };
        let has_word =
            |line: &str| line.split(|c: char| c.is_whitespace() || "{}[],:'\"".contains(c)).any(|word| word == unknown);
        let line = self.source.text().lines().position(has_word).map_or(0, |index| index + 1);
        Err(self.source.error_on_line(line, format!("unknown step `{unknown}`")).expecting(unknown, steps()))
    }

    fn clouds(&self, words: &Option<Spanned<OneOrMany>>) -> Result<Option<Vec<Cloud>>, InputError> {
        let Some(words) = words else { return Ok(None) };
        match Cloud::select_all(&words.value.0, self.folder) {
            Ok(clouds) if clouds.is_empty() => Err(self.source.error_at(words, "expected at least one cloud")),
            selected => selected.map(Some).map_err(|message| self.source.error_at(words, message)),
        }
    }

    /// A path in a scenario counts from the scenario's folder.
    fn locate<T>(&self, path: &Path, written: &Spanned<T>) -> Result<PathBuf, InputError> {
        let located = self.folder.join(path);
        let missing = |error| self.source.error_at(written, format!("cannot read {}: {error}", located.display()));
        located.metadata().map(|_| located.clone()).map_err(missing)
    }

    /// Each value with the name of each cloud that its key stands for.
    fn by_cloud<T: Clone>(&self, written: &Spanned<BTreeMap<String, T>>) -> Result<Vec<(String, T)>, InputError> {
        let mut pairs = Vec::new();
        for (word, value) in &written.value {
            let clouds = Cloud::select(word, self.folder).map_err(|message| self.source.error_at(written, message))?;
            pairs.extend(clouds.into_iter().map(|cloud| (cloud.name, value.clone())));
        }
        Ok(pairs)
    }

    fn control(&self, control: ControlFile, policy: &Policy) -> Result<Control, InputError> {
        let as_value = |policy: &Policy| serde_json::to_value(policy).expect("a policy is plain data");
        let mut changed = as_value(policy);
        let change = json_patch::diff(&as_value(&Policy::default()), &as_value(&control.engine.value));
        if json_patch::patch(&mut changed, &change).is_err() || changed == as_value(policy) {
            return Err(self.source.error_at(&control.engine, "a control must change a value of the engine's policy"));
        }
        Ok(Control {
            policy: Policy::deserialize(changed)
                .map_err(|error| self.source.error_at(&control.engine, error.to_string()))?,
            expect: control.expect.unwrap_or_else(Expect::failure),
            clouds: self.clouds(&control.clouds)?.map(|clouds| clouds.into_iter().map(|cloud| cloud.name).collect()),
        })
    }
}
