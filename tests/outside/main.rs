//! The steps that reach outside the cluster. `scripts/test-outside` runs those that need real programs.

mod cloudflare;
mod dns;
mod files;
mod git;
mod git_host;
mod http;
#[expect(dead_code, reason = "it is the harness tests' too")]
#[path = "../harness/program.rs"]
mod program;
mod servers;
mod simulated;
mod store;
mod tofu;

use std::{fs, process::Command};

use program::{Folder, Ran, finish};
use serde_json::{Value, json};

/// A plan of these steps, each of which needs all before it. They are named `s0`, `s1` and so on.
fn bootstrapping(folder: &Folder, steps: &[Value], flags: &str) -> Command {
    let named = steps.iter().cloned().enumerate().map(|(number, mut step)| {
        step["name"] = json!(format!("s{number}"));
        step["needs"] = (0..number).map(|earlier| format!("s{earlier}")).collect();
        step
    });
    fs::write(folder.path().join("plan.yaml"), json!({"steps": named.collect::<Value>()}).to_string()).unwrap();
    let mut command = folder.command(&format!("bootstrap plan.yaml --state state {flags}"));
    command.env("AWS_EC2_METADATA_DISABLED", "true").env("no_proxy", "127.0.0.1");
    command
}

fn bootstrap(folder: &Folder, steps: &[Value]) -> Ran {
    finish(&mut bootstrapping(folder, steps, "--policy '{patience: 0s}'"))
}

fn destroy(folder: &Folder, steps: &[Value]) -> Ran {
    finish(&mut bootstrapping(folder, steps, "--destroy --yes"))
}

/// A step that saves a text, with its references filled in, as a file.
fn saving(text: &str, file: &str) -> Value {
    json!({"run": {"command": ["sh", "-c", format!("printf %s \"$TEXT\" >{file}")], "env": {"TEXT": text}}})
}

fn read(folder: &Folder, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}
