//! The scenario file's format, and reading it.

use std::{
    collections::BTreeMap,
    fmt,
    marker::PhantomData,
    path::{Path, PathBuf},
};

use serde::{
    Deserialize, Deserializer,
    de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor, value},
};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::{Check, Control, Expect, Given, Origin, Plans, Scenario, Subject};
use crate::{
    cloud::Cloud,
    command::Command,
    engine::{Plan, Policy},
    fault::Fault,
    image::{Image, Reply},
    input::{InputError, Source},
    manifest,
    outside::{Outside, Service},
    period::Period,
};

/// A plan's inputs, by name.
pub type Inputs = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(default)]
    about: String,
    #[serde(default)]
    tags: Vec<String>,
    clouds: Option<Spanned<Several<String>>>,
    #[serde(default)]
    given: GivenFile,
    assume: Option<bool>,
    subject: Option<Spanned<SubjectFile>>,
    #[serde(default)]
    engine: Policy,
    #[serde(default)]
    faults: Vec<Fault>,
    #[serde(default)]
    expect: Expect,
    expect_on: Option<Spanned<BTreeMap<String, Expect>>>,
    control: Option<ControlFile>,
    timeout: Option<Period>,
    checks: Option<Several<Check>>,
    found: Option<Check>,
    #[serde(default)]
    seed: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GivenFile {
    objects: Vec<Spanned<Value>>,
    images: BTreeMap<String, Image>,
    services: BTreeMap<String, Service>,
    programs: BTreeMap<String, Reply>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SubjectFile {
    apply: Option<Spanned<Several<PathBuf>>>,
    plan: Option<Spanned<PathBuf>>,
    command: Option<Spanned<Vec<String>>>,
    folder: Option<PathBuf>,
    #[serde(default)]
    env: Vec<String>,
    namespace: Option<String>,
    wait: Option<bool>,
    #[serde(default)]
    inputs: Inputs,
    later: Option<Later>,
    #[serde(default)]
    beside: Vec<Spanned<PathBuf>>,
}

/// Inputs that come while the subject runs.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Later {
    /// How long after its start.
    pub after: Period,
    /// The values.
    pub inputs: Inputs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ControlFile {
    engine: Spanned<Policy>,
    expect: Option<Expect>,
    clouds: Option<Spanned<Several<String>>>,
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
        let file: File = self.source.parse()?;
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
        let mut expect_on = Vec::new();
        if let Some(written) = &file.expect_on {
            for (word, expect) in &written.value {
                let clouds =
                    Cloud::select(word, self.folder).map_err(|message| self.source.error_at(written, message))?;
                expect_on.extend(clouds.into_iter().map(|cloud| (cloud.name, expect.clone())));
            }
        }
        let scenario = Scenario {
            name: self.path.file_stem().unwrap_or_default().to_string_lossy().into(),
            origin: Origin::File(self.path.into()),
            about: file.about,
            tags: file.tags,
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

    fn clouds(&self, words: &Option<Spanned<Several<String>>>) -> Result<Option<Vec<Cloud>>, InputError> {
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

    fn given(&self, given: GivenFile, assume: bool) -> Result<Given, InputError> {
        let mut objects = Vec::new();
        for written in &given.objects {
            let object = &written.value;
            if let Some(path) = object.as_str() {
                let manifests = manifest::load(&[self.locate(Path::new(path), written)?])?;
                objects.extend(manifests.into_iter().map(|manifest| manifest.value));
            } else if [&object["apiVersion"], &object["kind"], &object["metadata"]["name"]]
                .iter()
                .all(|field| field.is_string())
            {
                objects.push(object.clone());
            } else {
                return Err(self
                    .source
                    .error_at(written, "expected a file, or an object with apiVersion, kind and metadata.name"));
            }
        }
        let outside = Outside { services: given.services, programs: given.programs };
        Ok(Given { objects, images: given.images, outside, assume })
    }

    fn subject(&self, written: &Spanned<SubjectFile>) -> Result<Subject, InputError> {
        let SubjectFile { apply, plan, command, folder, env, namespace, wait, inputs, later, beside } = &written.value;
        if let Some(words) = command.as_ref().filter(|_| apply.is_none() && plan.is_none()) {
            if namespace.is_some() || wait.is_some() || !inputs.is_empty() || later.is_some() || !beside.is_empty() {
                return Err(self.source.error_at(written, "a `command` takes only `folder` and `env`"));
            }
            let command = Command::new(words.value.clone(), &self.folder.join(folder.clone().unwrap_or_default()));
            let command = command.map_err(|message| self.source.error_at(words, message))?;
            return Ok(Subject::Command(Command { env: env.clone(), ..command }));
        } else if command.is_none() && (folder.is_some() || !env.is_empty()) {
            return Err(self.source.error_at(written, "`folder` and `env` go with `command`"));
        }
        let load_plan = |path: &Spanned<PathBuf>| Plan::load(&self.locate(&path.value, path)?);
        let plan = match (apply, plan) {
            (Some(paths), None) if command.is_none() => {
                let paths: Result<Vec<_>, _> = paths.value.0.iter().map(|path| self.locate(path, paths)).collect();
                Plan::applying(&paths?, namespace.clone(), wait.unwrap_or(true))?
            }
            (None, Some(path)) if command.is_none() && namespace.is_none() && wait.is_none() => load_plan(path)?,
            (None, Some(_)) if command.is_none() => {
                return Err(self
                    .source
                    .error_at(written, "`namespace` and `wait` go with `apply`; a plan has its own"));
            }
            _ => return Err(self.source.error_at(written, "expected exactly one of `apply`, `plan` and `command`")),
        };
        let beside = beside.iter().map(load_plan).collect::<Result<_, _>>()?;
        Ok(Subject::Engine(Plans { plan, inputs: inputs.clone(), later: later.clone(), beside }))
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

/// A list, or one item on its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Several<T>(pub Vec<T>);

impl<T> Default for Several<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Several<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrMore(PhantomData)).map(Self)
    }
}

/// An untagged enum would do, but it loses line numbers and the items' own errors.
struct OneOrMore<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMore<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one item or a list")
    }

    fn visit_unit<E>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        T::deserialize(text.into_deserializer()).map(|item| vec![item])
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
        T::deserialize(value::MapAccessDeserializer::new(map)).map(|item| vec![item])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(value::SeqAccessDeserializer::new(items))
    }
}
