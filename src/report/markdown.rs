//! Results as a summary for a pull request. Every name and every word of a subject's is in code marks.

use super::{
    Results,
    matrix::{Matrix, Row, Standing},
    terminal::Explanation,
    text::{clip, count, printable},
};
use crate::scenario::Verdict;

/// With more scenarios than this, those that pass everywhere are only counted.
const ROWS: usize = 30;

/// GitHub refuses a comment of more than 65,536 characters.
const SIZE_LIMIT: usize = 60_000;

/// The summary, in GitHub's and GitLab's Markdown.
pub fn summary(results: &Results) -> String {
    let matrix = Matrix::of(results);
    let verdict = results.verdict();
    let mut parts = vec![format!("## {} kubesquall: {verdict}\n\n{}.\n\n", sign(verdict), results.tally())];
    let doubts = results.doubts().into_iter().map(|doubt| ("incomplete".into(), doubt));
    let remarks = matrix.remarks().into_iter().map(|(kind, text)| (kind.to_string(), text));
    let remarks: Vec<(String, String)> = doubts.chain(remarks).collect();
    parts.extend(remarks.iter().take(ROWS).map(|(kind, text)| format!("- **{kind}:** {}\n", code(text))));
    parts.extend((remarks.len() > ROWS).then(|| format!("- and {} more\n", remarks.len() - ROWS)));
    parts.push(table(&matrix));
    for incident in matrix.incidents() {
        let explanation = clip(&Explanation(incident.first).to_string(), SIZE_LIMIT / 6);
        let fence = "`".repeat(longest_ticks(&explanation).max(2) + 1);
        parts.push(format!(
            "\n{} {}: {}\n\n<details><summary>Why, and how to replay it</summary>\n\n{fence}text\n{}\n{fence}\n\n</details>\n",
            sign(incident.first.verdict),
            code(&incident.title()),
            code(&incident.first.reason()),
            explanation.trim_end(),
        ));
    }
    let mut text = String::new();
    for part in parts {
        if text.len() + part.len() > SIZE_LIMIT {
            return text + "\nThe rest is in the HTML and JSON reports.\n";
        }
        text += &part;
    }
    text
}

fn table(matrix: &Matrix) -> String {
    let is_shown = |row: &&Row| matrix.rows.len() <= ROWS || row.standing() > Standing::Passed;
    let mut rows: Vec<&Row> = matrix.rows.iter().filter(is_shown).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.standing()));
    rows.truncate(ROWS);
    let name = |name: &str| code(name).replace('|', "\\|");
    let mut text = String::new();
    if !rows.is_empty() {
        let heads: String = matrix.clouds.iter().map(|cloud| format!(" {} |", name(cloud))).collect();
        text = format!("\n| Scenario |{heads}\n|---|{}\n", ":-:|".repeat(matrix.clouds.len()));
    }
    for row in &rows {
        let cells: String = row.cells.iter().map(|cell| format!(" {} |", word(cell.standing()))).collect();
        text += &format!("| {} |{cells}\n", name(row.scenario));
    }
    match matrix.rows.len() - rows.len() {
        0 => text,
        left_out => format!("{text}\nNot listed: {}.\n", count(left_out, "scenario")),
    }
}

fn sign(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "✅",
        Verdict::Failed => "❌",
        Verdict::Inconclusive | Verdict::Skipped => "⚠️",
    }
}

fn word(standing: Standing) -> String {
    match standing {
        Standing::Skipped => "–".into(),
        Standing::Passed => sign(Verdict::Passed).into(),
        Standing::Known => "known failure".into(),
        Standing::Inconclusive => format!("{} {standing}", sign(Verdict::Inconclusive)),
        Standing::Worse | Standing::Vanished | Standing::Failed => format!("{} {standing}", sign(Verdict::Failed)),
    }
}

/// One line that no mark, tag or mention in `text` can get out of.
fn code(text: &str) -> String {
    let text = clip(&printable(text).replace('\n', " "), 500);
    match longest_ticks(&text) {
        0 if !text.is_empty() => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

fn longest_ticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default()
}
