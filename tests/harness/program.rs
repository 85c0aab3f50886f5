//! Running the `kubesquall` program in a folder of its own.

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

pub const HELLO: &str = include_str!("../../fixtures/hello.yaml");

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// A folder with `hello.yaml` and the given files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in [("hello.yaml", HELLO), ("tmp/.keep", "")].iter().chain(files) {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The program, with its temporary files in `tmp` and no way to the machine's own kubeconfig.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kubesquall"));
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.path());
        command.env("TMPDIR", self.path().join("tmp")).env("HOME", self.path()).env_remove("KUBECONFIG");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        finish(&mut self.command(arguments))
    }

    /// The runs that `run ARGUMENTS` reports as JSON.
    pub fn runs(&self, arguments: &str) -> Vec<Value> {
        let ran = self.run(&format!("run --json out.json {arguments}"));
        let text = fs::read(self.path().join("out.json")).unwrap_or_else(|_| panic!("{ran:?}"));
        serde_json::from_slice::<Value>(&text).unwrap()["runs"].as_array().unwrap().clone()
    }

    /// How many things the program has left in its temporary folder.
    pub fn leftovers(&self) -> usize {
        fs::read_dir(self.path().join("tmp")).unwrap().count() - 1
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Ran {
    #[track_caller]
    pub fn assert(&self, code: i32, texts: &[&str]) {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{all}");
        for text in texts {
            assert!(all.contains(text), "no {text:?} in:\n{all}");
        }
    }
}
