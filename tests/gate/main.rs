//! The gate as a team meets it: `init`, expectations, shards, baselines, reports, and the manual's commands.

mod baselines;
mod browser;
mod expectations;
mod formats;
mod init;
mod job;
mod manual;
mod packages;
#[path = "../harness/program.rs"]
mod program;
mod schemas;
mod shards;

use std::{fs, process::Command};

use program::{Folder, Ran, finish};
use serde_json::{Value, json};

/// The smallest subject there is, which takes no time to run.
const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: one}, data: {colour: red}}";

impl Folder {
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn write(&self, name: &str, text: impl ToString) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.to_string()).unwrap();
    }

    /// Runs a script that stops at its first error, with the program on its PATH.
    fn shell(&self, script: &str) -> Ran {
        let own = self.command("");
        let programs = std::path::Path::new(own.get_program()).parent().unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", script]).current_dir(self.path()).env_remove("KUBECONFIG");
        bash.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
        finish(bash.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap())))
    }
}

/// A run that passed, as `--json` writes it, with `changes`.
fn run(scenario: &str, cloud: &str, changes: Value) -> Value {
    let mut run = json!({
        "scenario": scenario, "cloud": cloud, "seed": 0, "verdict": "passed", "simulated_seconds": 10, "trace_digest": "0",
        "timeline": {"marks": [], "left_out": 0, "retries": 10},
    });
    json_patch::merge(&mut run, &changes);
    run
}

fn failure(problem: &str) -> Value {
    json!({"verdict": "failed", "problems": [problem]})
}
