//! The command: its output, its exit codes and what it does to the folder.

use std::fs::{self, File};

use serde_json::Value;

use crate::program::{Folder, finish};

const REPORT: &str = "Error from server: etcdserver: leader changed\n";

#[test]
fn a_paste_becomes_a_scenario_that_runs_with_no_client_installed() {
    let folder = Folder::with(&[("report.txt", REPORT)]);
    let paste = File::open(folder.path().join("report.txt")).unwrap();
    let ran = finish(folder.command("import --out out --json out.json --cloud eks").stdin(paste).env("PATH", ""));
    ran.assert(
        0,
        &[
            "cause: etcd-leader-changed",
            "1 | Error from server",
            "cloud:    aws",
            "\nreproduced:",
            "kubesquall serve out/",
        ],
    );
    let json: Value = serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap();
    assert_eq!((&json["faults"][0]["kind"], &json["reproduced"]), (&"etcd-leader-changed".into(), &true.into()));
    folder.run(&format!("run {}", json["scenario"].as_str().unwrap())).assert(0, &["passed"]);
}

#[test]
fn a_symptom_gets_questions_with_only_valid_names_in_them() {
    let report = "error: timed out waiting for the condition on pods/web-0;reboot in namespace shop $(reboot)";
    let folder = Folder::with(&[("report.txt", report)]);
    let ran = folder.run("import report.txt --out out --json out.json");
    ran.assert(3, &["only a symptom", "a wait ran out", "  kubectl describe pod web-0 --namespace shop\n"]);
    let json: Value = serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap();
    assert!(json["faults"] == Value::Array(Vec::new()) && json["scenario"].is_null() && json["reproduced"] == false);
    assert!(!folder.path().join("out").exists());
}

#[test]
fn a_symptom_that_does_not_come_back_is_not_called_reproduced() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n\
        spec: {containers: [{name: a, image: b, imagePullPolicy: Sometimes}]}\n\
        status: {containerStatuses: [{name: a, state: {terminated: {exitCode: 3}}}]}\n";
    let ran = Folder::with(&[("pod.yaml", pod)]).run("import pod.yaml --json -");
    ran.assert(1, &["container-exit", "\"reproduced\": false"]);
}

#[test]
fn nothing_is_overwritten_unasked() {
    let own = "scenarios/imported/etcd-leader-changed.yaml";
    let folder = Folder::with(&[("report.txt", REPORT), (own, "mine")]);
    let read = |path: &str| fs::read_to_string(folder.path().join(path)).unwrap();
    folder.run("import report.txt").assert(0, &["scenario: scenarios/imported/etcd-leader-changed-2.yaml"]);
    folder.run("import report.txt --name etcd-leader-changed").assert(2, &["is there already", "--force"]);
    folder.run("import report.txt --name ../up").assert(2, &["--name"]);
    folder.run("import report.txt --json report.txt").assert(2, &["the report itself"]);
    assert_eq!((read(own), read("report.txt")), ("mine".into(), REPORT.into()));
    folder.run("import report.txt --force").assert(0, &[]);
    assert!(read(own).contains("cause: etcd-leader-changed"));
}

#[test]
fn a_team_adds_its_own_wording() {
    let rules = "rules: [{cause: throttled, says: 'deployer: … slow down', unless: dry run}]";
    let folder = Folder::with(&[
        ("report.txt", "deployer: please slow down"),
        ("rules.yaml", rules),
        ("bad.yaml", "rules: [{says: $none}]"),
    ]);
    folder.run("import report.txt").assert(3, &["no failure that is known"]);
    folder.run("import report.txt --wording rules.yaml").assert(0, &["cause: throttled"]);
    folder.run("import report.txt --wording bad.yaml").assert(2, &["bad.yaml", "no set `none`"]);
}
