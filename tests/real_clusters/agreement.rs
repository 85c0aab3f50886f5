//! The simulator against real kind. `kubesquall run --cluster kind --compare` does the same for every scenario.

use rstest::rstest;

use crate::{
    program::Folder,
    support::{KIND, ROOT},
};

/// One scenario for each reported failure. The outage takes as long as the others together.
#[rstest]
#[case::quick(&["apiservice-unrelated-install", "exec-auth-missing", "exit-132-fallback"])]
#[case::outage(&["operator-outage"])]
#[ignore = "needs kind"]
fn the_reported_failures_end_on_kind_as_on_the_simulator(#[case] names: &[&str]) {
    let (folder, count, names) = (Folder::with(&[]), names.len(), names.join(" --name "));
    let ran = folder.run(&format!("run {ROOT}/scenarios/reports --name {names} --compare {KIND}"));
    ran.assert(0, &[&format!("{count} of {count} runs agree")]);
    folder.assert_nothing_left();
}

#[test]
#[ignore = "needs kind, kubectl and helm"]
fn findings_repeat_on_kind() {
    let (folder, names) = (Folder::with(&[]), ["helm-pending", "helm-wait", "kubectl-create", "or-true", "set-x"]);
    let runs = folder.runs(&format!("{ROOT}/examples/findings --name {} {KIND}", names.join(" --name ")));
    let broken: Vec<&str> = runs.iter().filter_map(|run| run["violations"][0]["check"].as_str()).collect();
    assert_eq!(broken, ["rerunnable", "honest", "rerunnable", "honest", "discreet"], "{runs:#?}");
}

#[test]
#[ignore = "needs a control plane and helm"]
fn explore_finds_helms_wedge_on_a_real_control_plane() {
    let (folder, chart) = (Folder::with(&[]), format!("{ROOT}/tests/explore/corpus/files/chart"));
    let explore = "explore --cluster control-plane --budget 10m --schedules 1";
    folder.run(&format!("{explore} -- helm upgrade --install web {chart}")).assert(1, &["release-is-pending"]);
    folder.assert_nothing_left();
}
