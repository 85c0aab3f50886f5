//! Every fault from its wording, with its particulars, and the look-alikes that must get none.

use std::{collections::BTreeSet, fs, path::PathBuf};

use kubesquall::{
    cause::Cause,
    fault::Entry,
    scenario::{Scenario, Trial},
};
use strum::IntoEnumIterator;

use crate::support::{Import, assert_has, diagnose, root};

pub struct Case {
    pub root: &'static str,
    says: Vec<&'static str>,
    pub report: &'static str,
}

pub fn cases() -> impl Iterator<Item = Case> {
    include_str!("messages.txt").split("\n== ").skip(1).map(|case| {
        let (header, report) = case.split_once('\n').unwrap();
        let mut parts = header.split(" | ");
        Case { root: parts.next().unwrap(), says: parts.collect(), report }
    })
}

#[test]
fn each_report_gets_its_root_and_comes_back_with_its_particulars() {
    for case in cases() {
        let import = Import::of(case.report);
        assert_eq!(root(&import.diagnosis), case.root, "{}", case.report);
        if case.root == "none" {
            assert_eq!(import.files(), "", "{}", case.report);
        } else {
            assert_has(&import.reproduced(), &case.says);
        }
    }
}

#[test]
fn every_fault_has_a_report_but_the_one_that_no_client_can_tell() {
    let covered: BTreeSet<&str> = cases().map(|case| case.root).collect();
    let lacking = Cause::iter().filter(|cause| Entry::of(*cause).is_some() && !covered.contains(<&str>::from(cause)));
    assert_eq!(lacking.collect::<Vec<_>>(), [Cause::Latency]);
}

#[test]
fn a_scenario_with_its_fault_taken_out_does_not_pass() {
    for report in ["Error from server: etcdserver: leader changed", "Error: cannot re-use a name that is still in use"]
    {
        let import = Import::of(report);
        let path = &import.imported.as_ref().unwrap().scenario;
        let text = fs::read_to_string(path).unwrap();
        let (before, after) = (text.find("faults:").unwrap(), text.find("expect:").unwrap());
        fs::write(path, format!("{}{}", &text[..before], &text[after..])).unwrap();
        assert_has(&import.run().problems.join("\n"), &["but got `succeeds`"]);
    }
}

#[test]
fn the_other_causes_follow_the_root() {
    let import = Import::of(
        "Error: INSTALLATION FAILED: cannot re-use a name that is still in use\n\
         Error: failed calling webhook \"a.b.example.test\": no endpoints available for service \"b\"\n\
         b-0   0/1   ImagePullBackOff   0   9m\n",
    );
    assert_eq!(import.causes(), ["image-pull-fails", "webhook-unavailable", "leftover"]);
    assert_eq!(import.diagnosis.findings[0].evidence[0].line, Some(3));
}

/// No real client meets these under `serve`, so the engine's report makes the round trip.
#[test]
fn the_engines_own_report_imports_back() {
    for fault in ["service-unavailable", "port-forward-drops", "vault-sealed"] {
        let mut scenario = Scenario::load(format!("scenarios/services/{fault}.yaml").as_ref()).unwrap();
        scenario.policy = scenario.control.take().unwrap().policy;
        let import = Import::of(&Trial::of(scenario).run().ending.unwrap().output);
        assert_eq!(import.causes()[0], fault);
        import.reproduced();
    }
}

/// The folder holds reports, and an `expected.tsv` whose first column is a file and whose third is its faults.
#[test]
#[ignore = "needs labelled reports in the folder that KUBESQUALL_REPORTS names"]
fn labelled_reports_get_their_labels_and_reproduce() {
    let folder = PathBuf::from(std::env::var_os("KUBESQUALL_REPORTS").expect("KUBESQUALL_REPORTS is set"));
    let labels = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert!(labels.lines().count() > 1);
    for row in labels.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let text = fs::read_to_string(folder.join(row[0])).unwrap();
        let found = root(&diagnose(&text));
        assert!(row[2].split('|').any(|label| label == found), "{}: {found} is not {}", row[0], row[2]);
        if found != "none" {
            Import::of(&text).reproduced();
        }
    }
}
