//! Results as text: a scenario-by-cloud table, then what went wrong.

use std::{
    collections::BTreeMap,
    fmt::{self, Display, Formatter},
};

use anstyle::{AnsiColor, Style};

use super::{
    Results,
    matrix::{Matrix, Row, Standing},
    text::{clip, distinct, ends, excerpt, printable},
};
use crate::scenario::{RunResult, Verdict};

/// How many failures are explained.
const EXPLAINED: usize = 30;

/// How many lines of a subject's output are shown.
const OUTPUT_LINES: usize = 60;

/// Names are not cut shorter than this, however narrow the window.
const SHORTEST_NAME: usize = 12;

/// The whole report. It has colour codes, for a stream that strips them where they are not wanted.
pub struct Report<'a> {
    /// What it is about.
    pub results: &'a Results,
    /// How many columns the table may take.
    pub width: usize,
}

/// Why one run did not pass, and how to run it again.
pub struct Explanation<'a>(pub &'a RunResult);

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Passed => AnsiColor::Green.on_default(),
        Verdict::Failed => AnsiColor::Red.on_default().bold(),
        Verdict::Inconclusive => AnsiColor::Yellow.on_default().bold(),
        Verdict::Skipped => Style::new().dimmed(),
    }
}

/// Its word, its letter for a narrow window, and its colour.
fn look(standing: Standing) -> (&'static str, &'static str, Style) {
    match standing {
        Standing::Skipped => ("-", "-", style_of(Verdict::Skipped)),
        Standing::Passed => ("ok", "ok", style_of(Verdict::Passed)),
        Standing::Known => ("xfail", "x", AnsiColor::Yellow.on_default()),
        Standing::Inconclusive => ("?", "?", style_of(Verdict::Inconclusive)),
        Standing::Worse => ("WORSE", "W", style_of(Verdict::Failed)),
        Standing::Vanished => ("GONE", "G", style_of(Verdict::Failed)),
        Standing::Failed => ("FAIL", "F", style_of(Verdict::Failed)),
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let matrix = Matrix::of(self.results);
        if !matrix.rows.is_empty() {
            table(&matrix, self.width, f)?;
        }
        notes(&matrix, f)?;
        let incidents = matrix.incidents();
        for incident in incidents.iter().take(EXPLAINED) {
            let (verdict, style) = (incident.first.verdict, style_of(incident.first.verdict));
            writeln!(f, "\n{style}{verdict}{style:#} {}", printable(&incident.title()))?;
            write!(f, "{}", Explanation(incident.first))?;
        }
        if incidents.len() > EXPLAINED {
            writeln!(f, "\n{} more went wrong; --html and --json have them all.", incidents.len() - EXPLAINED)?;
        }
        let remarks = matrix.remarks().into_iter().map(|(kind, text)| (kind.verdict(), kind.to_string(), text));
        let doubts = self.results.doubts().into_iter().map(|doubt| (Verdict::Inconclusive, "incomplete".into(), doubt));
        let line = |(verdict, kind, text): (Verdict, String, String)| {
            let style = if verdict > Verdict::Passed { style_of(verdict) } else { Style::new().bold() };
            format!("\n{style}{kind}:{style:#} {}", printable(&text))
        };
        let lines: String = ends(remarks.chain(doubts).map(line).collect(), 200).concat();
        writeln!(f, "{lines}{}\n{}", if lines.is_empty() { "" } else { "\n" }, self.results.tally())?;
        let (verdict, style) = (self.results.verdict(), style_of(self.results.verdict()));
        self.results.gate.iter().try_for_each(|_| writeln!(f, "gate: {style}{verdict}{style:#}"))
    }
}

/// Where the clouds' names do not fit, they get numbers; and where that is not enough, names lose their beginnings.
fn table(matrix: &Matrix, width: usize, f: &mut Formatter<'_>) -> fmt::Result {
    let length = |text: &str| text.chars().count();
    let longest = matrix.rows.iter().map(|row| length(row.scenario)).fold("scenario".len(), usize::max);
    let word_width =
        matrix.rows.iter().flat_map(|row| &row.cells).map(|cell| look(cell.standing()).0.len()).fold(4, usize::max);
    let roomy: usize = matrix.clouds.iter().map(|cloud| length(cloud).max(word_width) + 2).sum();
    let is_narrow = longest + roomy > width && matrix.clouds.len() > 1;
    let (gap, least) = if is_narrow { (" ", 2) } else { ("  ", word_width) };
    let head = |(cloud, number): (&&str, usize)| if is_narrow { number.to_string() } else { printable(cloud) };
    let heads: Vec<String> = matrix.clouds.iter().zip(1..).map(head).collect();
    let mut widths: Vec<usize> = heads.iter().map(|head| length(head).max(least)).collect();
    let taken: usize = widths.iter().map(|width| width + gap.len()).sum();
    let name_width = longest.min(width.saturating_sub(taken).max(SHORTEST_NAME));
    // The last column is not padded, so that no line ends in spaces.
    widths.last_mut().into_iter().for_each(|last| *last = 0);

    write!(f, "{:name_width$}", "scenario")?;
    heads.iter().zip(&widths).try_for_each(|(head, width)| write!(f, "{gap}{head:width$}"))?;
    for row in &matrix.rows {
        let excess = length(row.scenario).saturating_sub(name_width);
        let cut = if excess > 0 {
            "…".chars().chain(row.scenario.chars().skip(excess + 1)).collect()
        } else {
            String::from(row.scenario)
        };
        write!(f, "\n{:name_width$}", printable(&cut))?;
        for (cell, width) in row.cells.iter().zip(&widths) {
            let (word, letter, style) = look(cell.standing());
            write!(f, "{gap}{style}{:width$}{style:#}", if is_narrow { letter } else { word })?;
        }
    }
    if is_narrow {
        let legend: Vec<String> =
            heads.iter().zip(&matrix.clouds).map(|(head, cloud)| format!("{head}={cloud}")).collect();
        write!(f, "\n{}", printable(&legend.join(" ")))?;
    }
    writeln!(f)
}

/// Each remark once for a scenario, with the clouds that it holds on. A lone run lists its assumptions too.
fn notes(matrix: &Matrix, f: &mut Formatter<'_>) -> fmt::Result {
    let mut lines = ends(matrix.rows.iter().flat_map(notes_of).collect(), 100);
    match &matrix.results.runs[..] {
        [only] => lines.extend(only.assumptions.iter().map(|assumption| format!("assumed: {assumption}"))),
        runs if runs.iter().any(|run| !run.assumptions.is_empty()) => {
            lines.push("The simulator made assumptions; --html and --json list them, as does a single run.".into());
        }
        _ => {}
    }
    if lines.is_empty() { Ok(()) } else { writeln!(f, "\n{}", printable(&lines.join("\n"))) }
}

fn notes_of(row: &Row) -> Vec<String> {
    let mut clouds: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (_, run) in row.cells.iter().flat_map(|cell| &cell.runs) {
        let skips =
            run.problems.iter().filter(|why| run.verdict == Verdict::Skipped && !why.starts_with("it is not for"));
        for remark in run.notes.iter().cloned().chain(skips.map(|why| format!("skipped: {why}"))) {
            clouds.entry(remark).or_default().push(&run.cloud);
        }
    }
    let everywhere = row.cells.iter().filter(|cell| !cell.runs.is_empty()).count();
    let line = |(remark, clouds): (String, Vec<&str>)| match distinct(clouds.into_iter()) {
        clouds if clouds.len() == everywhere => format!("{}: {remark}", row.scenario),
        clouds => format!("{} on {}: {remark}", row.scenario, clouds.join(", ")),
    };
    clouds.into_iter().map(line).collect()
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let run = self.0;
        let mut section = |title: &str, text: &str| match text.trim_end() {
            "" => Ok(()),
            text => writeln!(f, "  {title}\n    {}", printable(text).replace('\n', "\n    ")),
        };
        section("problems:", &run.problems.join("\n"))?;
        section("the subject said:", &excerpt(run.ending.as_ref().map_or("", |ending| &ending.output), OUTPUT_LINES))?;
        section("trace:", &run.key_lines().iter().map(|line| clip(line, 300)).collect::<Vec<_>>().join("\n"))?;
        section("fix:", &run.violations.iter().map(|violation| format!("{}\n", violation.fix)).collect::<String>())?;
        if run.replay.is_empty() { Ok(()) } else { writeln!(f, "  replay: {}", printable(&run.replay)) }
    }
}

/// Breaks lines that are wider than `width`, but not commands that are there to be copied.
pub fn wrap(text: &str, width: usize) -> String {
    let mut wrapped = String::with_capacity(text.len());
    for line in text.lines() {
        let mut rest = line;
        let indent = " ".repeat((line.len() - line.trim_start().len() + 2).min(width / 2));
        let mut room = if line.starts_with("  replay: ") { usize::MAX } else { width };
        while let Some(end) = place_to_break(rest, room) {
            wrapped.extend([rest[..end].trim_end(), "\n", &indent]);
            (rest, room) = (rest[end..].trim_start(), width - indent.len());
        }
        wrapped.extend([rest, "\n"]);
    }
    wrapped
}

/// The last space within `room` columns, or else the first character beyond them. Colour codes take no room.
fn place_to_break(line: &str, room: usize) -> Option<usize> {
    let (mut columns, mut in_code, mut space) = (0, false, None);
    for (at, letter) in line.char_indices() {
        if in_code || letter == '\x1b' {
            in_code = letter != 'm';
            continue;
        } else if letter == ' ' && columns > room / 2 {
            space = Some(at);
        }
        columns += 1;
        if columns > room.max(1) {
            return Some(space.unwrap_or(at));
        }
    }
    None
}
