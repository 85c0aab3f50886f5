//! Running scenarios and the real program.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use k8s_openapi::api::core::v1::Secret;
use kubesquall::{
    cloud::Cloud,
    scenario::{RunResult, Scenario, Trial, Verdict},
    trace::{Entry, Event},
};
use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn fixture(name: &str) -> PathBuf {
    Path::new(ROOT).join("fixtures/platform").join(name)
}

/// Runs a scenario that must pass. `ROOT` in it stands for the project's folder.
pub fn passing(scenario: &str) -> RunResult {
    passing_on("generic", scenario)
}

pub fn passing_on(cloud: &str, scenario: &str) -> RunResult {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("scenario.yaml");
    std::fs::write(&path, scenario.replace("ROOT", ROOT)).unwrap();
    let result = Trial { cloud: Cloud::named(cloud).unwrap(), ..Trial::of(Scenario::load(&path).unwrap()) }.run();
    assert_eq!(result.verdict, Verdict::Passed, "{:#?}\n{:#?}", result.problems, result.ending);
    result
}

/// What the engine did to the world.
pub fn effects(trace: &[Entry]) -> Vec<&str> {
    trace
        .iter()
        .filter_map(|entry| if let Event::Effect { what, .. } = &entry.event { Some(&**what) } else { None })
        .collect()
}

/// A process that ends with its holder.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// `kubesquall bootstrap`, with its journal in `home`.
pub fn bootstrap(plan: impl AsRef<Path>, home: &Path, inputs: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubesquall"));
    command
        .arg("bootstrap")
        .arg(plan.as_ref())
        .arg("--state")
        .arg(home.join("state"))
        .args(["--policy", "{settle: 1s}"]);
    command.args(inputs.iter().map(|(name, value)| format!("--input={name}={value}")));
    command.env("HOME", home).stdin(Stdio::null());
    command
}

/// Whether it succeeded, and all that it printed.
pub fn outcome(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned())
}

#[track_caller]
pub fn succeeding(command: &mut Command) -> String {
    let (succeeded, said) = outcome(command);
    assert!(succeeded, "{said}");
    said
}

/// Runs kubectl on the cluster of `scripts/control-plane`, and no other.
#[track_caller]
pub fn kubectl(arguments: &str) -> String {
    assert!(std::env::var_os("PLANE_DIR").is_some(), "run this test with scripts/test-platform");
    succeeding(Command::new("kubectl").args(shell_words::split(arguments).unwrap()))
}

#[track_caller]
pub fn object(name: &str) -> Value {
    serde_json::from_str(&kubectl(&format!("get -o json {name}"))).unwrap()
}

/// The values of a Secret, named with its namespace.
pub fn secret(name: &str) -> BTreeMap<String, String> {
    let secret: Secret = serde_json::from_value(object(&format!("secret {name}"))).unwrap();
    secret.data.into_iter().flatten().map(|(key, value)| (key, String::from_utf8(value.0).unwrap())).collect()
}
