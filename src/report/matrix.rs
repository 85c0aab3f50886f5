//! Results as every format lays them out: scenarios by clouds, and like failures together.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{
    Results,
    gate::{Remark, RemarkKind},
    text::{clip, distinct, ends},
};
use crate::scenario::{DIFF_KEY, Lane, Mark, Outcome, RunResult, Tone, Verdict};

/// How many lines of its timeline a failure shows.
const KEY_LINES: usize = 12;

/// How a scenario stands on a cloud. The worst come last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    #[default]
    Skipped,
    Passed,
    /// It fails as its baseline says that it does.
    Known,
    Inconclusive,
    /// It passes, but takes more time or more retries than its baseline allows.
    Worse,
    Vanished,
    Failed,
}

pub struct Matrix<'a> {
    pub results: &'a Results,
    pub clouds: Vec<&'a str>,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub scenario: &'a str,
    /// One for each cloud.
    pub cells: Vec<Cell<'a>>,
}

#[derive(Clone, Default)]
pub struct Cell<'a> {
    /// Each with its position in the results.
    pub runs: Vec<(usize, &'a RunResult)>,
    pub remarks: Vec<&'a Remark>,
}

/// Runs of one scenario that went wrong in the same way.
pub struct Incident<'a> {
    /// The position of the first in the results.
    pub position: usize,
    pub first: &'a RunResult,
    pub clouds: Vec<&'a str>,
    pub runs: usize,
}

impl<'a> Matrix<'a> {
    pub fn of(results: &'a Results) -> Self {
        let remarks = results.gate.iter().flat_map(|gate| &gate.remarks);
        let remarks: Vec<_> = remarks.filter_map(|remark| Some((remark.scenario.as_deref()?, remark))).collect();
        let places = || {
            let run = results.runs.iter().map(|run| (run.scenario.as_str(), run.cloud.as_str()));
            run.chain(remarks.iter().map(|(scenario, remark)| (*scenario, remark.cloud.as_str())))
        };
        let (scenarios, clouds) = (distinct(places().map(|place| place.0)), distinct(places().map(|place| place.1)));
        let [row_of, column_of] =
            [&scenarios, &clouds].map(|names| names.iter().copied().zip(0..).collect::<BTreeMap<&str, usize>>());
        let blank = |scenario: &&'a str| Row { scenario, cells: vec![Cell::default(); clouds.len()] };
        let mut rows: Vec<Row> = scenarios.iter().map(blank).collect();
        for (position, run) in results.runs.iter().enumerate() {
            rows[row_of[&*run.scenario]].cells[column_of[&*run.cloud]].runs.push((position, run));
        }
        for (scenario, remark) in &remarks {
            rows[row_of[scenario]].cells[column_of[&*remark.cloud]].remarks.push(remark);
        }
        Self { results, clouds, rows }
    }

    /// The runs that failed or were inconclusive, but for known failures. Failures come first.
    pub fn incidents(&self) -> Vec<Incident<'a>> {
        let (mut incidents, mut positions) = (Vec::<Incident>::new(), BTreeMap::new());
        let cells = self.rows.iter().flat_map(|row| &row.cells).filter(|cell| cell.standing() > Standing::Known);
        for &(position, run) in cells.flat_map(|cell| &cell.runs).filter(|(_, run)| run.verdict > Verdict::Passed) {
            let index = *positions.entry((&run.scenario, run.verdict, &run.problems)).or_insert(incidents.len());
            if index == incidents.len() {
                incidents.push(Incident { position, first: run, clouds: Vec::new(), runs: 0 });
            }
            incidents[index].clouds.push(&run.cloud);
            incidents[index].clouds.dedup();
            incidents[index].runs += 1;
        }
        incidents.sort_by_key(|incident| std::cmp::Reverse(incident.first.verdict));
        incidents
    }

    /// The gate's remarks, each once with all the clouds that it is made of.
    pub fn remarks(&self) -> Vec<(RemarkKind, String)> {
        let mut clouds: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for Remark { kind, scenario, cloud, text } in self.results.gate.iter().flat_map(|gate| &gate.remarks) {
            clouds.entry((*kind, scenario, text)).or_default().push(cloud);
        }
        let line = |((kind, scenario, text), clouds): ((RemarkKind, &Option<String>, &String), Vec<&str>)| {
            let scenario = scenario.as_ref().map(|scenario| format!("{scenario} on ")).unwrap_or_default();
            (kind, format!("{scenario}{}: {text}", clouds.join(", ")))
        };
        clouds.into_iter().map(line).collect()
    }
}

impl Row<'_> {
    pub fn standing(&self) -> Standing {
        self.cells.iter().map(Cell::standing).max().unwrap_or_default()
    }
}

impl Cell<'_> {
    pub fn standing(&self) -> Standing {
        let is_known = self.remarks.iter().any(|remark| remark.kind == RemarkKind::KnownFailure);
        let of_runs = self.runs.iter().map(|(_, run)| match run.verdict {
            Verdict::Skipped => Standing::Skipped,
            Verdict::Passed => Standing::Passed,
            Verdict::Inconclusive => Standing::Inconclusive,
            Verdict::Failed if is_known => Standing::Known,
            Verdict::Failed => Standing::Failed,
        });
        let of_remarks = self.remarks.iter().filter_map(|remark| match remark.kind {
            RemarkKind::Vanished => Some(Standing::Vanished),
            RemarkKind::Slower | RemarkKind::MoreRetries => Some(Standing::Worse),
            _ => None,
        });
        of_runs.chain(of_remarks).max().unwrap_or_default()
    }
}

impl Incident<'_> {
    /// Such as `install on aws, gcp, seed 0`.
    pub fn title(&self) -> String {
        let seeds = if self.runs > self.clouds.len() {
            format!("in {} runs, the first with seed", self.runs)
        } else {
            "seed".into()
        };
        format!("{} on {}, {seeds} {}", self.first.scenario, self.clouds.join(", "), self.first.seed)
    }
}

impl RunResult {
    /// Why it did not pass, in a line. Where the subject failed and should not have, that is in its own words.
    pub fn reason(&self) -> String {
        let problem = self.problems.first().map_or("", |problem| problem.lines().next().unwrap_or_default());
        let problem = problem.trim_end_matches(DIFF_KEY).trim_end();
        let failure = self.ending.as_ref().filter(|ending| matches!(ending.outcome, Outcome::Fails | Outcome::Blocked));
        let was_to_succeed = self.problems.iter().any(|problem| problem.starts_with("expected outcome `succeeds`"));
        let failure = failure.filter(|_| was_to_succeed && self.verdict == Verdict::Failed);
        let lines = failure.iter().flat_map(|ending| ending.output.lines());
        let lines: Vec<&str> = lines.map(str::trim).filter(|line| !line.is_empty()).collect();
        let words = match lines[..] {
            [] => problem.into(),
            // The engine gives the step and the cause, a summary, and then its evidence.
            [first, ..] if first.starts_with("step") => {
                let account = lines.iter().take(3).take_while(|line| !line.starts_with("what to do"));
                account.copied().collect::<Vec<_>>().join(": ")
            }
            _ => {
                let error = lines.iter().rposition(|line| line.to_lowercase().contains("error"));
                lines[error.unwrap_or(lines.len() - 1)..].iter().take(3).copied().collect::<Vec<_>>().join(" ")
            }
        };
        clip(&words, 320)
    }

    /// The first and the last of the things that tell of trouble, without repeats.
    pub(super) fn key_lines(&self) -> Vec<String> {
        let marks = &self.timeline.marks;
        // The engine says what it makes of each answer.
        let has_steps = marks.iter().any(|mark| mark.lane == Lane::Steps);
        let tells = |mark: &&Mark| match mark.lane {
            Lane::Subject => false,
            Lane::Requests => !has_steps && mark.tone == Tone::Bad,
            _ => mark.tone >= Tone::Slow,
        };
        let mut seen = BTreeSet::new();
        // A step that retries also says that it waits, in the same words.
        let is_news = |mark: &&Mark| {
            let is_wait = matches!(mark.lane, Lane::Steps | Lane::Retries) && mark.tone == Tone::Slow;
            let words = mark.text.split_once(": ").filter(|_| is_wait).map_or(&*mark.text, |(_, words)| words);
            seen.insert((mark.row.clone(), words.to_owned()))
        };
        let telling = marks.iter().filter(tells).filter(is_news);
        ends(telling.map(|mark| format!("{:>8.3}s {}", mark.from as f64 / 1000.0, mark.text)).collect(), KEY_LINES)
    }
}
