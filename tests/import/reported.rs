//! The four reported failures, as real kubectl printed them under `serve`. `tests/scenarios.rs` runs their scenarios.

use std::{fs, path::Path};

use kubesquall::import::{Diagnosis, Options, Report, Target};
use rstest::rstest;
use tempfile::TempDir;

#[rstest]
#[case("argocd-restart-on-eks", "exec-missing", Some("aws"))]
#[case("orphaned-apiservice", "apiservice-unavailable", None)]
#[case("pre-install-job-on-gke", "container-exit", Some("gcp"))]
#[case("operator-during-restart", "apiserver-restart", None)]
fn the_scenario_is_what_its_report_imports_to(#[case] name: &str, #[case] cause: &str, #[case] cloud: Option<&str>) {
    let report = Report::read(&Path::new("fixtures/reports").join(name).join("report.txt")).unwrap();
    let diagnosis = Diagnosis::of(&report, &Options::default());
    assert_eq!((diagnosis.findings[0].cause.to_string().as_str(), diagnosis.cloud.as_deref()), (cause, cloud));

    let folder = TempDir::new().unwrap();
    let target = Target { folder: folder.path().into(), name: Some(name.into()), force: false };
    let imported = diagnosis.write(&target).unwrap().unwrap();
    let fixtures = fs::read_dir(&imported.fixture).unwrap().map(|entry| entry.unwrap().path());
    for written in fixtures.chain([imported.scenario]) {
        let committed = written.strip_prefix(folder.path()).unwrap();
        let remedy = format!("kubesquall import fixtures/reports/{name}/report.txt --name {name} --force");
        assert_eq!(fs::read_to_string(&written).unwrap(), fs::read_to_string(committed).unwrap(), "run `{remedy}`");
    }
}
