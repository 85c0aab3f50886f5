//! Runs each script of `scripts/` against a real cluster and under `kubesquall serve`, and compares what it prints.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use libtest_mimic::{Completion, Failed, Trial};
use regex::Regex;

use crate::allocated;

/// How to ask each program for its version, and the one that `scripts/install-kubernetes` pins.
const PINNED: &[(&str, &[&str], &str)] = &[
    ("kubectl", &["version", "--client"], "v1.34."),
    ("helm", &["version", "--short"], "v4.2."),
    ("flux", &["--version"], " 2.8."),
    ("kubernetes-python", &["-c", "import kubernetes; print(kubernetes.__version__)"], "34."),
];

/// What these programs print that is allocated, besides what an API answer holds.
const PRINTED: &[(&str, &str)] = &[
    (r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [ \w]+ \d\d:\d\d:\d\d (?:\d{4}|\+0000)", "<date>"),
    (r"\b(?:\d+[hm])?\d+(?:\.\d+)?(?:ms|s|m)\b", "<age>"),
    (r"127\.0\.0\.1:\d+", "<server>"),
    (r"\b(?:real-node|node-\d+)\b", "<node>"),
    (r#"(?i)(resource ?version\W+|node ?port\W+(?:\w+\W+)??)\d{2,}"#, "$1<number>"),
    // Columns are as wide as their widest cell.
    (r"(\S)[ \t]+", "$1 "),
];

fn home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients")
}

pub fn trials() -> std::io::Result<Vec<Trial>> {
    let mut scripts =
        home().join("scripts").read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    scripts.sort();
    let trial = |script: PathBuf| {
        let name = format!("programs::{}", script.file_stem().unwrap_or_default().display());
        Trial::ignorable_test(name, move || match std::env::var_os("PLANE_DIR") {
            Some(plane) => compare(&script, &Path::new(&plane).join("kubeconfig")),
            None => Ok(Completion::ignored_with("needs a real cluster and real clients: run scripts/clients")),
        })
    };
    Ok(scripts.into_iter().map(trial).collect())
}

fn compare(script: &Path, real_kubeconfig: &Path) -> Result<Completion, Failed> {
    if let Some((program, _, version)) = PINNED.iter().find(|pinned| !is_installed(pinned)) {
        return Err(format!("needs {program} {}x: run scripts/install-kubernetes", version.trim()).into());
    }
    let real = transcript(script, &["env".into(), format!("KUBECONFIG={}", real_kubeconfig.display())])?;
    if real.contains("UNEXPECTED") || !real.ends_with("finished\n") {
        return Err(format!("the script does not work on the real cluster:\n{real}").into());
    }
    let images = home().join("images.yaml").display().to_string();
    let serve = [env!("CARGO_BIN_EXE_kubesquall"), "serve", &images, "--nodes", "1", "--"];
    let simulated = transcript(script, &serve.map(str::to_owned))?;
    if real == simulated { Ok(Completion::Completed) } else { Err(difference(&real, &simulated)?.into()) }
}

fn is_installed((program, arguments, version): &(&str, &[&str], &str)) -> bool {
    let output = Command::new(program).args(*arguments).env("KUBECONFIG", "/dev/null").output();
    output.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains(version))
}

/// The script gets an empty environment and home, so that no program finds this machine's kubeconfig or caches.
fn transcript(script: &Path, launcher: &[String]) -> Result<String, Failed> {
    let private = tempfile::tempdir()?;
    let output = Command::new(&launcher[0])
        .args(&launcher[1..])
        .arg("bash")
        .args([&home().join("prelude.sh"), script])
        .current_dir(home().join("files"))
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .envs([("HOME", private.path()), ("TMPDIR", private.path())])
        .env("TZ", "UTC")
        .stdin(Stdio::null())
        .output()?;
    let mut text = String::from_utf8_lossy(&output.stdout).into_owned();
    if !output.status.success() {
        text += &String::from_utf8_lossy(&output.stderr);
    }
    text = allocated::replace(&text, |class, _| format!("<{class}>"));
    for (pattern, replacement) in PRINTED {
        text = Regex::new(pattern)?.replace_all(&text, *replacement).into_owned();
    }
    Ok(text)
}

fn difference(real: &str, simulated: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("real"), real)?;
    std::fs::write(folder.path().join("simulated"), simulated)?;
    let arguments = ["--unified=1", r"--show-function-line=^\$ ", "real", "simulated"];
    Ok(String::from_utf8(Command::new("diff").args(arguments).current_dir(&folder).output()?.stdout)?)
}
