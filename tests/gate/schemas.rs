//! The JSON Schemas that editors complete from.

use std::path::PathBuf;

use rstest::rstest;
use serde_json::Value;
use walkdir::WalkDir;

use crate::program::Folder;

#[rstest]
fn the_shipped_schema_is_current(#[values("scenario", "plan")] kind: &str) {
    let (path, current) =
        (format!("schemas/{kind}.schema.json"), Folder::with(&[]).run(&format!("schema {kind}")).stdout);
    assert!(std::fs::read_to_string(&path).unwrap() == current, "run scripts/update-schemas");
}

fn check(kind: &str, files: &[PathBuf]) -> String {
    let schema = std::path::absolute(format!("schemas/{kind}.schema.json")).unwrap();
    let words = [&schema].into_iter().chain(files).map(|path| path.display().to_string());
    format!("check-jsonschema --schemafile {}", shell_words::join(words))
}

#[rstest]
#[case("scenario", "subject", 100)]
#[case("plan", "steps", 10)]
#[ignore = "needs check-jsonschema"]
fn every_such_file_in_the_repository_fits(#[case] kind: &str, #[case] key: &str, #[case] at_least: usize) {
    let files = ["scenarios", "fixtures", "examples", "platform", "tests"].into_iter().flat_map(WalkDir::new);
    let is_one = |path: &PathBuf| {
        path.extension().is_some_and(|end| end == "yaml")
            && kubesquall::input::load::<Value>(path).is_ok_and(|file| file.get(key).is_some())
    };
    let files: Vec<PathBuf> =
        files.map(|file| std::path::absolute(file.unwrap().path()).unwrap()).filter(is_one).collect();
    assert!(files.len() >= at_least);
    Folder::with(&[]).shell(&check(kind, &files)).assert(0, &[]);
}

#[rstest]
#[case("scenario", &["fualts: []", "faults: [latensy]", "faults: [{latency: {dealy: 1s}}]", "expect: {within: 5}", "subject: {chart: [a]}"])]
#[case("plan", &["steps: [{name: a, aply: x}]", "steps: [{name: a, wait: {fro: x}}]", "inputs: {}"])]
#[ignore = "needs check-jsonschema"]
fn mistakes_do_not_fit(#[case] kind: &str, #[case] mistakes: &[&str]) {
    let folder = Folder::with(&[]);
    let files: Vec<PathBuf> = (0..mistakes.len()).map(|number| format!("{number}.yaml").into()).collect();
    files.iter().zip(mistakes).for_each(|(file, text)| folder.write(file.to_str().unwrap(), text));
    let named: Vec<String> = files.iter().map(|file| format!("{}::", file.display())).collect();
    folder.shell(&check(kind, &files)).assert(1, &named.iter().map(String::as_str).collect::<Vec<_>>());
}
