//! `report` against the baseline of each cloud.

use rstest::rstest;
use serde_json::{Value, json};

use crate::{failure, program::Folder, run};

const AWS: &str = "kubesquall-baselines/aws.yaml";

/// Two scenarios on two clouds, of which `install` on aws has `changes`, or is left out if those are null.
fn record(folder: &Folder, changes: Value) {
    let mut runs =
        vec![run("upgrade", "aws", json!({})), run("install", "gcp", json!({})), run("upgrade", "gcp", json!({}))];
    runs.extend((!changes.is_null()).then(|| run("install", "aws", changes)));
    folder.write("r.json", json!({"runs": runs}));
}

fn with_baselines() -> Folder {
    let folder = Folder::with(&[]);
    record(&folder, json!({}));
    folder.run("report r.json --update").assert(0, &[AWS, "gate: passed"]);
    folder
}

#[rstest]
#[case(failure("it broke"), 1, "new failure: install on aws: it broke")]
#[case(Value::Null, 1, "vanished: install on aws")]
#[case(json!({"verdict": "skipped"}), 1, "vanished: install on aws")]
#[case(json!({"scenario": "renamed"}), 1, "new: renamed on aws")]
#[case(json!({"simulated_seconds": 12.5}), 1, "slower: install on aws: it takes 12.5s of simulated time, up from 10s")]
#[case(json!({"timeline": {"retries": 13}}), 1, "its retries are 13, up from 10")]
#[case(json!({"verdict": "inconclusive", "problems": ["not modelled"]}), 3, "inconclusive: install on aws")]
#[case(json!({"simulated_seconds": 12, "timeline": {"retries": 12}}), 0, "gate: passed")]
#[case(json!({"simulated_seconds": 99, "trace_digest": null}), 0, "gate: passed")]
fn a_change_on_one_cloud_is_judged_in_only_its_job(#[case] changes: Value, #[case] code: i32, #[case] text: &str) {
    let folder = with_baselines();
    record(&folder, changes);
    folder.run("report r.json --cloud gcp").assert(0, &[]);
    folder.run("report r.json --cloud eks").assert(code, &[text]);
    folder.run("report r.json --junit r.xml").assert(code, &[text]);
    let junit = folder.read("r.xml");
    assert_eq!(junit.contains("<failure") || junit.contains("<error"), code != 0, "{junit}");
}

#[test]
fn a_known_failure_needs_a_reason_and_is_flagged_once_it_passes() {
    let folder = with_baselines();
    let before = folder.read(AWS);
    record(&folder, failure("expected it to end within 5s, but it took 6s"));
    folder.run("report r.json --update").assert(1, &["--accept REASON"]);
    folder.run("report r.json --update --accept ' '").assert(2, &["expected a reason"]);
    assert_eq!(folder.read(AWS), before);

    folder.run("report r.json --update --accept 'no: driver # yet'").assert(0, &[]);
    record(&folder, failure("expected it to end within 5s, but it took 7s"));
    folder.run("report r.json --update").assert(0, &[]);
    folder.run("report r.json --junit r.xml").assert(0, &["known failure: install on aws: no: driver # yet", "xfail"]);
    assert!(folder.read("r.xml").contains("<skipped message=\"known failure"));

    record(&folder, failure("expected deployment/web to be ready"));
    folder.run("report r.json").assert(1, &["known to fail, but not in this way"]);
    record(&folder, json!({}));
    folder.run("report r.json").assert(0, &["now passes: install on aws"]);
    folder.run("report r.json --update").assert(0, &[]);
    assert_eq!(folder.read(AWS), before);
}

#[test]
fn a_cloud_needs_both_results_and_a_baseline() {
    let folder = with_baselines();
    folder.write("gcp.json", json!({"runs": [run("install", "gcp", json!({})), run("upgrade", "gcp", json!({}))]}));
    folder.run("report gcp.json").assert(3, &["aws: there is a baseline, but nothing ran"]);
    folder.write("civo.json", json!({"runs": [run("install", "civo", json!({}))]}));
    folder.run("report r.json civo.json").assert(3, &["civo: there is no baseline"]);
    folder.run("report r.json gcp.json").assert(3, &["install on gcp with seed 0 is repeated"]);
    folder.run("report r.json --baseline absent").assert(2, &["absent"]);
}

#[test]
fn an_update_keeps_the_tolerance_and_takes_only_sound_results() {
    let folder = with_baselines();
    folder.write(AWS, folder.read(AWS).replace("percent: 20", "percent: 200").replace('\n', "\r\n"));
    record(&folder, json!({"simulated_seconds": 29}));
    folder.run("report r.json").assert(0, &[]);
    record(&folder, json!({"verdict": "inconclusive"}));
    folder.run("report r.json --update --accept anything").assert(3, &["no baseline was written"]);
    record(&folder, json!({"cloud": "../outside"}));
    folder.run("report r.json --update").assert(2, &["cannot name a baseline's file"]);
    record(&folder, Value::Null);
    folder.run("report r.json --update").assert(0, &["install did not run"]);
    assert!(folder.read(AWS).contains("percent: 200") && !folder.read(AWS).contains("install"));
}

#[rstest]
#[case("format: 2\nruns: []", "format 2")]
#[case("scenarios: {}", "format")]
#[case("format: 1\nscenarios: {install: {known-failure: ''}}", "expected a reason")]
#[case("format: 1\nscenarios: {install: {known-falure: x}}", "did you mean `known-failure`")]
fn a_baseline_that_cannot_be_trusted_is_refused_and_kept(#[case] text: &str, #[case] message: &str) {
    let folder = with_baselines();
    folder.write(AWS, text);
    folder.run("report r.json --update").assert(2, &["aws.yaml", message]);
    assert_eq!(folder.read(AWS), text);
}
