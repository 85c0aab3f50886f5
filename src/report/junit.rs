//! Results as JUnit XML: a suite for each cloud, and a case for each run.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{
    Results,
    gate::RemarkKind,
    matrix::{Cell, Matrix},
    terminal::Explanation,
    text::printable,
};
use crate::scenario::{RunResult, Verdict};

/// The document. Whatever keeps the results from passing is a failure or an error in it.
pub fn document(results: &Results) -> String {
    let (matrix, mut report) = (Matrix::of(results), Report::new("kubesquall"));
    for (column, cloud) in matrix.clouds.iter().enumerate() {
        let mut suite = TestSuite::new(printable(cloud));
        for cell in matrix.rows.iter().map(|row| &row.cells[column]) {
            suite.add_test_cases(cell.runs.iter().map(|(_, run)| case(run, cell)));
        }
        report.add_test_suite(suite);
    }
    let remarks = results.gate.iter().flat_map(|gate| &gate.remarks);
    let remarks = remarks.filter(|remark| remark.kind.verdict() > Verdict::Passed && !remark.kind.is_a_runs_verdict());
    let mut gate = TestSuite::new("gate");
    for remark in remarks {
        let name = format!("{}: {}", remark.kind, remark.scenario.as_deref().unwrap_or(&remark.cloud));
        gate.add_test_case(named(&name, &remark.cloud, status(remark.kind.verdict(), &remark.text)));
    }
    for (doubt, number) in results.doubts().iter().zip(1..) {
        gate.add_test_case(named(&format!("incomplete {number}"), "gate", status(Verdict::Inconclusive, doubt)));
    }
    report.add_test_suites((gate.tests > 0).then_some(gate));
    // The schema that Jenkins checks against has no such attribute on the outermost element.
    let document = report.to_string().expect("a string takes any text");
    document.replacen(&format!(" skipped=\"{}\"", report.skipped), "", 1)
}

fn case(run: &RunResult, cell: &Cell) -> TestCase {
    let known = cell.remarks.iter().find(|remark| remark.kind == RemarkKind::KnownFailure);
    let mut status = match known.filter(|_| run.verdict == Verdict::Failed) {
        Some(known) => status(Verdict::Skipped, &format!("known failure: {}", known.text)),
        None => status(run.verdict, &run.reason()),
    };
    if run.verdict > Verdict::Passed {
        status.set_description(Explanation(run).to_string());
    }
    let name = if cell.runs.len() > 1 { format!("{} (seed {})", run.scenario, run.seed) } else { run.scenario.clone() };
    let mut case = named(&name, &run.cloud, status);
    case.set_time(Duration::try_from_secs_f64(run.simulated_seconds).unwrap_or_default());
    case
}

fn named(name: &str, cloud: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(printable(name), status);
    case.set_classname(printable(cloud));
    case
}

fn status(verdict: Verdict, message: &str) -> TestCaseStatus {
    let mut status = match verdict {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(printable(message));
    status
}
