//! Importing through the library, which compiles its patterns once for all tests.

use std::fs;

use kubesquall::{
    import::{Diagnosis, Imported, Options, Report, Summary, Target},
    scenario::RunResult,
};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Import {
    pub diagnosis: Diagnosis,
    pub imported: Option<Imported>,
    pub folder: TempDir,
}

pub fn diagnose(text: &str) -> Diagnosis {
    Diagnosis::of(&Report::from_text(text), &Options::default())
}

/// The root's name, or `none`.
pub fn root(diagnosis: &Diagnosis) -> String {
    diagnosis.root().map_or("none".into(), |root| root.cause.to_string())
}

impl Import {
    pub fn of(text: &str) -> Self {
        Self::of_report(&Report::from_text(text))
    }

    pub fn of_report(report: &Report) -> Self {
        let (diagnosis, folder) = (Diagnosis::of(report, &Options::default()), TempDir::new().unwrap());
        let imported = diagnosis.write(&Target { folder: folder.path().into(), name: None, force: false }).unwrap();
        Self { diagnosis, imported, folder }
    }

    pub fn causes(&self) -> Vec<String> {
        self.diagnosis.findings.iter().map(|finding| finding.cause.to_string()).collect()
    }

    pub fn run(&self) -> RunResult {
        self.imported.as_ref().expect("a scenario was written").run(0).unwrap()
    }

    /// What the run printed, once it is known to have shown the symptom.
    #[track_caller]
    pub fn reproduced(&self) -> String {
        let run = self.run();
        let summary = Summary { diagnosis: &self.diagnosis, imported: self.imported.as_ref().zip(Some(&run)) };
        assert!(summary.is_reproduced(), "{summary}\n{}", self.files());
        run.ending.unwrap().output
    }

    /// The text of every file that was written.
    pub fn files(&self) -> String {
        let entries = WalkDir::new(self.folder.path()).sort_by_file_name().into_iter().map(Result::unwrap);
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| fs::read_to_string(entry.path()).unwrap())
            .collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// So many cases of a fixed seed. `KUBESQUALL_CASES` and `KUBESQUALL_SEED` make a longer search.
pub fn seeded(cases: u32) -> Config {
    let number = |name: &str| std::env::var(name).ok().and_then(|number| number.parse::<u32>().ok());
    let rng_seed = RngSeed::Fixed(number("KUBESQUALL_SEED").unwrap_or(1).into());
    Config {
        cases: number("KUBESQUALL_CASES").unwrap_or(cases),
        rng_seed,
        failure_persistence: None,
        ..Config::default()
    }
}
