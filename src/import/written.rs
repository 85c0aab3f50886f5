//! A diagnosis as files: the report, the objects and the scenario.

use std::{
    fs::{self, File},
    io::{self, Write},
    num::NonZero,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{
    Diagnosis,
    stage::{self, Draft, FILLER_SIZE},
};
use crate::{
    input::InputError,
    scenario::{RunResult, Scenario, Trial, run_all},
};

/// The way from a scenario's folder to the folders of fixtures.
const FIXTURES: &str = "../../fixtures/reports";

/// Where an import is written.
pub struct Target {
    /// The folder that holds `scenarios` and `fixtures`.
    pub folder: PathBuf,
    /// The scenario's name. By default it is the cause, with a number if that is taken.
    pub name: Option<String>,
    /// Whether the files of an earlier import of that name are replaced.
    pub force: bool,
}

/// What was written.
pub struct Imported {
    /// The scenario's file.
    pub scenario: PathBuf,
    /// The folder of the report and of the files that the scenario names.
    pub fixture: PathBuf,
    /// What the subject writes to the cluster, if it writes.
    pub install: Option<PathBuf>,
    /// Where the scenario differs from the report.
    pub notes: Vec<String>,
}

impl Target {
    fn places(&self, name: &str) -> [PathBuf; 2] {
        let folder = if self.folder == Path::new(".") { Path::new("") } else { &self.folder };
        [folder.join(format!("scenarios/imported/{name}.yaml")), folder.join("fixtures/reports").join(name)]
    }

    fn choose_name(&self, cause: &str) -> Result<String, InputError> {
        let taken =
            |name: &str| self.places(name).into_iter().find(|path| !self.force && path.symlink_metadata().is_ok());
        let Some(name) = &self.name else {
            let mut names = (1..).map(|number| if number == 1 { cause.into() } else { format!("{cause}-{number}") });
            return Ok(names.find(|name: &String| taken(name).is_none()).unwrap_or_default());
        };
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            return Err(InputError::new("--name", "expected letters, digits, `-`, `_` and `.`"));
        }
        let refusal =
            |path: PathBuf| InputError::new(path.display(), "is there already; give another --name, or --force");
        taken(name).map_or(Ok(name.clone()), |path| Err(refusal(path)))
    }

    /// A link in a file's place is replaced, and never followed.
    fn put(&self, path: &Path, text: &str) -> Result<(), InputError> {
        let put = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            if self.force && path.symlink_metadata().is_ok() {
                fs::remove_file(path)?;
            }
            File::create_new(path)?.write_all(text.as_bytes())
        };
        put().map_err(|error: io::Error| InputError::new(path.display(), format!("cannot be written: {error}")))
    }
}

impl Diagnosis {
    /// Writes the fixture and the scenario, if there is a [root](Self::root) to make them of.
    pub fn write(&self, target: &Target) -> Result<Option<Imported>, InputError> {
        let Some(root) = self.root() else { return Ok(None) };
        let draft = stage::draft(self, root);
        let name = target.choose_name(root.cause.into())?;
        let [scenario, fixture] = target.places(&name);
        let steps = (!draft.steps.is_empty()).then(|| json!({"steps": draft.steps}));
        let files = [
            ("report.txt", self.text.clone()),
            ("given.yaml", documents(&draft.given)),
            ("install.yaml", documents(&draft.install)),
            ("plan.yaml", documents(steps.as_slice())),
            ("cloud.yaml", documents(draft.profile.as_slice())),
        ];
        for (file, text) in files.iter().filter(|(_, text)| !text.is_empty()) {
            target.put(&fixture.join(file), text)?;
        }
        target.put(&scenario, &scenario_text(&draft, &format!("{FIXTURES}/{name}")))?;
        let install = (!draft.install.is_empty()).then(|| fixture.join("install.yaml"));
        Ok(Some(Imported { scenario, fixture, install, notes: draft.notes }))
    }
}

impl Imported {
    /// Reads the scenario back from its file, and runs it on the simulator.
    pub fn run(&self, seed: u64) -> Result<RunResult, InputError> {
        let scenario = Scenario::load(&self.scenario)?;
        let cloud = scenario.clouds.iter().flatten().next().cloned().unwrap_or_default();
        let trial = Trial { cloud, seed, ..Trial::of(scenario) };
        Ok(run_all(&[trial], NonZero::<usize>::MIN, |_| {}).remove(0))
    }
}

fn scenario_text(draft: &Draft, folder: &str) -> String {
    let file = |name: &str| format!("{folder}/{name}");
    let mut given = draft.surroundings.clone();
    if !draft.given.is_empty() {
        given["objects"] = json!([file("given.yaml")]);
    }
    let call =
        |(verb, release): &(&str, Option<String>)| json!({*verb: release.clone().unwrap_or(file("install.yaml"))});
    let subject = match draft {
        Draft { calls, .. } if !calls.is_empty() => json!({"calls": calls.iter().map(call).collect::<Vec<_>>()}),
        Draft { steps, .. } if !steps.is_empty() => json!({"plan": file("plan.yaml")}),
        _ => json!({"apply": file("install.yaml")}),
    };
    let parts = [
        ("about", json!(draft.about)),
        ("tags", json!(["imported"])),
        ("clouds", json!([if draft.profile.is_some() { file("cloud.yaml") } else { draft.cloud.name.clone() }])),
        ("given", given),
        ("subject", subject),
        ("engine", draft.engine.clone()),
        ("faults", if draft.faults.is_empty() { Value::Null } else { json!(draft.faults) }),
        ("expect", draft.expect.clone()),
        ("checks", json!([])),
    ];
    let notes: String =
        draft.notes.iter().map(|note| format!("# Note: {}.\n", note.replace(char::is_control, " "))).collect();
    let parts = parts.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| yaml(&json!({key: value})));
    format!(
        "# Imported from {}. It passes while the reported failure shows.\n\
         # To test an installer against that failure, make it the subject, and drop `engine` and `expect`.\n{notes}{}",
        file("report.txt"),
        parts.collect::<String>(),
    )
}

/// A report's `${…}` stays text, and the filler of a large object is written only once.
fn documents(values: &[Value]) -> String {
    let filler = "x".repeat(FILLER_SIZE);
    let document = |value| yaml(value).replace(&filler, "*filler").replacen("*filler", &format!("&filler {filler}"), 1);
    let texts: Vec<String> = values.iter().map(document).collect();
    super::pattern::pattern!(r"\$+\{(inputs|steps|values|plan)\.")
        .replace_all(&texts.join("---\n"), "$$ {$1.")
        .into_owned()
}

fn yaml(value: &Value) -> String {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options).expect("JSON is YAML")
}
