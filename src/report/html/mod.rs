//! Results as one HTML file that needs nothing else. Its script draws the data, and puts all of it in as text.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Results,
    matrix::{Cell, Matrix},
    text::{excerpt, printable},
};
use crate::scenario::{Mark, RunResult, Verdict};

/// How many lines of its subject's output are kept: of a run that passed, and of any other.
const OUTPUT_LINES: (usize, usize) = (20, 400);

const SCRIPTS: [&str; 4] =
    [include_str!("elements.js"), include_str!("timeline.js"), include_str!("run.js"), include_str!("overview.js")];

/// The page.
pub fn page(results: &Results) -> String {
    // With no `<` in it, no text can end the element that holds it.
    let data = data(results).to_string().replace('<', "\\u003c");
    include_str!("page.html")
        .replacen("/*style*/", include_str!("style.css"), 1)
        .replacen("/*script*/", &SCRIPTS.concat(), 1)
        .replacen("/*data*/", &data, 1)
}

fn data(results: &Results) -> Value {
    let (matrix, mut texts) = (Matrix::of(results), Texts::default());
    let cell = |cell: &Cell| {
        let runs: Vec<usize> = cell.runs.iter().map(|(position, _)| *position).collect();
        let remarks: Vec<String> =
            cell.remarks.iter().map(|remark| format!("{}: {}", remark.kind, remark.text)).collect();
        json!({"standing": cell.standing(), "runs": runs, "remarks": remarks})
    };
    let rows = matrix.rows.iter().map(|row| {
        json!({"scenario": row.scenario, "standing": row.standing(), "cells": Value::from_iter(row.cells.iter().map(cell))})
    });
    let incidents = matrix.incidents().into_iter();
    let incidents =
        incidents.map(|incident| json!({"run": incident.position, "clouds": incident.clouds, "runs": incident.runs}));
    let remarks = matrix.remarks().into_iter().filter(|(kind, _)| !kind.is_a_runs_verdict());
    let remarks = remarks.map(|(kind, text)| json!([kind.verdict(), kind.to_string(), text]));
    let doubts = results.doubts().into_iter().map(|doubt| json!([Verdict::Inconclusive, "incomplete", doubt]));
    let runs = Value::from_iter(results.runs.iter().map(|run| texts.run(run)));
    let mut data = json!({
        "verdict": results.verdict(),
        "isSearch": results.search.is_some(),
        "tally": results.tally(),
        "clouds": matrix.clouds,
        "rows": Value::from_iter(rows),
        "incidents": Value::from_iter(incidents),
        "remarks": Value::from_iter(doubts.chain(remarks)),
        "texts": texts.list,
    });
    data["runs"] = runs;
    data
}

/// Timelines say the same things over and over, so each text is kept once and named by its position.
#[derive(Default)]
struct Texts<'a> {
    list: Vec<String>,
    positions: BTreeMap<&'a str, usize>,
}

impl<'a> Texts<'a> {
    fn position(&mut self, text: &'a str) -> usize {
        *self.positions.entry(text).or_insert_with(|| {
            self.list.push(printable(text));
            self.list.len() - 1
        })
    }

    fn run(&mut self, run: &'a RunResult) -> Value {
        let mark = |Mark { lane, row, from, to, tone, label, text }: &'a Mark| {
            let [row, label, text] = [row, label, text].map(|text| self.position(text) as u64);
            [*lane as u64, row, *from, *to, *tone as u64, label, text]
        };
        let marks: Vec<u64> = run.timeline.marks.iter().flat_map(mark).collect();
        let lines = if run.verdict > Verdict::Passed { OUTPUT_LINES.1 } else { OUTPUT_LINES.0 };
        let fixes: Vec<&String> = run.violations.iter().map(|violation| &violation.fix).collect();
        json!({
            "scenario": run.scenario, "cloud": run.cloud, "seed": run.seed.to_string(), "verdict": run.verdict,
            "about": run.about, "faults": run.faults, "seconds": run.simulated_seconds, "retries": run.timeline.retries,
            "reason": printable(&run.reason()), "problems": run.problems, "fixes": fixes,
            "output": run.ending.as_ref().map(|ending| printable(&excerpt(&ending.output, lines))),
            "notes": run.notes, "assumptions": run.assumptions, "replay": run.replay,
            "marks": marks, "leftOut": run.timeline.left_out,
        })
    }
}
