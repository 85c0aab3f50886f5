//! The first scenario for something that was found.

use std::{
    collections::BTreeSet,
    os::unix::fs::PermissionsExt,
    path::{Component, Path, PathBuf},
};

use kubesquall::{
    cloud::Cloud,
    input::Source,
    manifest::{self, Manifest},
    scenario::{Form, Package},
};

use super::{SCHEMA_FILE, discover::Found};

const WORKLOADS: [&str; 3] = ["Deployment", "StatefulSet", "DaemonSet"];

const FAULTS: &str =
    "# `kubesquall faults` lists what can go wrong, such as:\n# faults: [{apiserver-restart: {for: 30s}}]\n";

/// A subject and its scenario.
pub struct Starter {
    /// Such as `the chart web`.
    pub what: String,
    pub name: String,
    /// Why its scenario may not pass yet.
    pub warning: Option<String>,
    pub is_script: bool,
    /// The names of the clouds that it is for.
    pub clouds: Vec<String>,
    /// What CI must run first.
    pub preparation: Option<String>,
    pub scenario: String,
}

impl Starter {
    pub fn of(found: &Found, clouds: &[Cloud]) -> Self {
        let (path, noun, subject, objects) = match found {
            Found::Package(package) => {
                let (noun, key) = match package.form {
                    Form::Chart => ("chart", "chart"),
                    Form::Kustomization => ("kustomization", "kustomization"),
                    Form::Manifests => ("manifests", "apply"),
                };
                let subject = format!("{key}: {}{}", from_scenarios(&package.path), cloud_values(package, clouds));
                (package.path.as_path(), noun, subject, package.objects())
            }
            Found::Files(files) => {
                let subject = format!("apply: {}", list(files.iter().map(|file| from_scenarios(file))));
                (files[0].parent().unwrap_or(Path::new(".")), "manifests", subject, manifest::load(files))
            }
            Found::Script(script) => {
                let subject =
                    format!("command: {}\n  folder: ..", list(command(script).iter().map(|word| scalar(word))));
                (script.as_path(), "script", subject, Ok(Vec::new()))
            }
        };
        let (warning, objects) = (objects.as_ref().err().map(ToString::to_string), objects.unwrap_or_default());
        // An overlay that is named for a cloud is for that one.
        let own: Vec<&Cloud> = clouds.iter().filter(|cloud| names(cloud).any(|name| path.ends_with(name))).collect();
        let clouds = if own.is_empty() { clouds.iter().collect() } else { own };
        let clouds: Vec<String> = clouds.iter().map(|cloud| cloud.name.clone()).collect();
        let named = list(clouds.iter().cloned());
        let workloads = objects.iter().filter(|object| WORKLOADS.contains(&object.kind()));
        let ready: BTreeSet<String> =
            workloads.map(|object| scalar(&format!("{}/{}", object.kind().to_lowercase(), object.name()))).collect();
        let ready = if ready.is_empty() { String::new() } else { format!("  ready: {}\n", list(ready.into_iter())) };
        let what = format!("the {noun} at {}", tidy(path).display());
        let (about, given) = (scalar(&format!("Installing {what} works.")), namespaces_to_give(&objects));
        let scenario = format!(
            "# yaml-language-server: $schema={SCHEMA_FILE}\nabout: {about}\nclouds: {named}\n{given}subject:\n  {subject}\n\
             {FAULTS}expect:\n  outcome: succeeds\n{ready}"
        );
        Self {
            what,
            name: name_of(path),
            warning,
            is_script: matches!(found, Found::Script(_)),
            clouds,
            preparation: preparation(found),
            scenario,
        }
    }
}

/// A chart's dependencies are seldom committed.
fn preparation(found: &Found) -> Option<String> {
    let Found::Package(chart @ Package { form: Form::Chart, path }) = found else { return None };
    let is_elsewhere =
        |dependency: &serde_json::Value| dependency["repository"].as_str().is_some_and(|url| !url.is_empty());
    let path = Path::new(".").join(tidy(path)).display().to_string();
    let needs_some = chart.description()?["dependencies"].as_array()?.iter().any(is_elsewhere);
    needs_some.then(|| shell_words::join(["helm", "dependency", "update", &path]))
}

fn names(cloud: &Cloud) -> impl Iterator<Item = &String> {
    [&cloud.name].into_iter().chain(&cloud.aliases)
}

/// A chart's `values-aws.yaml` and the like.
fn cloud_values(package: &Package, clouds: &[Cloud]) -> String {
    let of_cloud = |cloud: &Cloud| {
        let files = names(cloud).flat_map(|name| ["-", ".", "/"].map(|joint| format!("values{joint}{name}.yaml")));
        let file = files.map(|file| package.path.join(file)).find(|file| file.is_file())?;
        Some(format!("\n    {}: {}", scalar(&cloud.name), from_scenarios(&file)))
    };
    let lines: String = clouds.iter().filter(|_| package.form == Form::Chart).filter_map(of_cloud).collect();
    if lines.is_empty() { lines } else { format!("\n  values-on:{lines}") }
}

/// The namespaces that objects are put in, and that neither they nor a new cluster bring.
fn namespaces_to_give(objects: &[Manifest]) -> String {
    let is_there = |name: &&str| {
        ["default", "kube-system", "kube-public"].contains(name)
            || objects.iter().any(|object| (object.kind(), object.name()) == ("Namespace", *name))
    };
    let missing: BTreeSet<&str> =
        objects.iter().filter_map(Manifest::namespace).filter(|name| !is_there(name)).collect();
    let line = |name| format!("    - {{apiVersion: v1, kind: Namespace, metadata: {{name: {}}}}}\n", scalar(name));
    let lines: String = missing.into_iter().map(line).collect();
    if lines.is_empty() { lines } else { format!("given:\n  objects:\n{lines}") }
}

/// A script that cannot be executed is given to the interpreter that it names, or else to bash.
fn command(script: &Path) -> Vec<String> {
    let path = Path::new(".").join(tidy(script)).display().to_string();
    let first_line = Source::read(script).ok().and_then(|text| text.text().lines().next().map(String::from));
    let interpreter = first_line.as_deref().and_then(|line| line.strip_prefix("#!"));
    let is_executable = script.metadata().is_ok_and(|found| found.permissions().mode() & 0o111 != 0);
    let words = if is_executable && interpreter.is_some() { "" } else { interpreter.unwrap_or("bash") };
    words.split_whitespace().map(String::from).chain([path]).collect()
}

fn tidy(path: &Path) -> PathBuf {
    let parts: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if parts.as_os_str().is_empty() { ".".into() } else { parts }
}

fn from_scenarios(path: &Path) -> String {
    scalar(&tidy(&Path::new("..").join(path)).display().to_string())
}

fn name_of(path: &Path) -> String {
    let path = if path.is_file() { path.with_extension("") } else { path.into() };
    let path = path.to_string_lossy();
    let words: Vec<&str> =
        path.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "install".into() } else { words.join("-").to_lowercase() }
}

/// Text as YAML, in quotes unless it plainly needs none.
pub fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || " -_./".contains(letter))
        && kubesquall::input::parse::<serde_json::Value>(text, "").is_ok_and(|read| read == text);
    if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}
