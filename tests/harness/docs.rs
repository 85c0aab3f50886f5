//! What is generated is current.

use std::fs;

use kubesquall::fault::{CATALOGUE, reference_page};

#[test]
fn the_fault_reference_is_current() {
    const PATH: &str = "docs/faults.md";
    let page = fs::read_to_string(PATH).unwrap();
    let (written, _) = page.split_once("-->\n").unwrap();
    let current = format!("{written}-->\n\n{}", reference_page());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PATH, current).unwrap();
    } else {
        assert!(page == current, "run UPDATE_DOCS=1 cargo test --test harness");
    }
}

#[test]
fn every_fault_has_a_scenario() {
    let suite =
        kubesquall::scenario::Suite::load(&["scenarios".into()]).map_err(|errors| errors[0].to_string()).unwrap();
    let is_used = |name| suite.0.iter().flat_map(|scenario| &scenario.faults).any(|fault| fault.name() == name);
    let unused: Vec<_> = CATALOGUE.iter().map(|entry| entry.name).filter(|name| !is_used(*name)).collect();
    assert_eq!(unused, []);
}
