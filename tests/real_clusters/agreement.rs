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
