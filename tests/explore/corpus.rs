//! Installers with one planted bug each, and their fixed twins. They run real kubectl and helm.

use std::{fs, path::Path};

use rstest::rstest;
use serde_json::Value;

use crate::program::Folder;

/// Every planted bug is met within this many schedules. `KUBESQUALL_SCHEDULES` gives the twins a longer search.
const SCHEDULES: &str = "8";

/// The names of the findings in `script`, and the whole report.
fn explore(script: &str) -> (Vec<String>, String) {
    let schedules = std::env::var("KUBESQUALL_SCHEDULES").unwrap_or(SCHEDULES.into());
    let (folder, corpus) = (Folder::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/explore/corpus"));
    let mut command = folder.command(&format!("explore --budget 1h --schedules {schedules}"));
    command.arg("--json").arg(folder.path().join("out.json")).arg("--out").arg(folder.path());
    let ran = crate::program::finish(command.args(["--", script]).current_dir(corpus));
    let json = fs::read(folder.path().join("out.json")).unwrap();
    let explored: Value = serde_json::from_slice(&json).unwrap_or_else(|_| panic!("{ran:?}"));
    let findings = explored["findings"].as_array().unwrap();
    assert_eq!(ran.code, i32::from(!findings.is_empty()), "{ran:?}");
    (findings.iter().map(|finding| finding["name"].as_str().unwrap().into()).collect(), ran.stdout)
}

#[rstest]
#[ignore = "needs kubectl and helm"]
fn finds_the_bug_and_spares_the_twin(#[files("tests/explore/corpus/buggy/*.sh")] path: std::path::PathBuf) {
    let (name, text) = (path.file_name().unwrap().display(), fs::read_to_string(&path).unwrap());
    let planted = text.lines().find_map(|line| line.strip_prefix("# Finding: ")).unwrap();
    let (found, report) = explore(&format!("buggy/{name}"));
    assert_eq!(found, [planted], "{report}");
    let (found, report) = explore(&format!("fixed/{name}"));
    assert!(found.is_empty(), "{report}");
}
