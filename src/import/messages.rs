//! From lines to messages: one that was wrapped is joined again, and several that were run together are parted.

use std::{borrow::Cow, ops::Range};

use super::pattern::pattern;

/// A message does not grow past this many bytes, so that the time for each is bounded.
const LONGEST: usize = 8192;

/// No terminal or tool wraps at fewer columns.
const NARROWEST: usize = 36;

/// Where a single line of just that length is taken to have been broken.
const USUAL_WIDTHS: [usize; 4] = [80, 100, 120, 132];

/// A line of more bytes than this may be many, which a web page has run together.
const FLATTENED: usize = 400;

pub struct Message<'a> {
    pub text: Cow<'a, str>,
    /// The line that it starts on, from 1.
    pub line: usize,
    /// Where it stands in the whole text.
    pub place: Range<usize>,
}

pub fn messages(text: &str) -> impl Iterator<Item = Message<'_>> {
    let mut lines = lines(text).peekable();
    std::iter::from_fn(move || {
        let mut message = lines.next()?;
        let mut last = &text[message.place.clone()];
        while let Some(next) = lines
            .next_if(|next| next.line > message.line && message.text.len() < LONGEST && is_continued(last, &next.text))
        {
            message.text.to_mut().extend([" ", next.text.trim_start()]);
            (last, message.place.end) = (&text[next.place.clone()], next.place.end);
        }
        Some(message)
    })
    .filter(|message| !message.text.trim().is_empty())
}

fn lines(text: &str) -> impl Iterator<Item = Message<'_>> {
    let seam = pattern!(concat!(
        r"\s(?:(?:Normal|Warning)\s+[A-Z]\w+\s|[EWIF]\d{4} \d\d:\d\d|Error from server|\$ (?:kubectl|helm|flux) ",
        r"|(?:Last State|State|Events|Conditions|Tolerations|Environment|Mounts|Volumes):\s)",
    ));
    let (mut start, mut line_end, mut line) = (0, 0, 0);
    std::iter::from_fn(move || {
        if start >= text.len() {
            return None;
        }
        if start >= line_end {
            line_end = memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |end| start + end + 1);
            line += 1;
        }
        let mut end = text.floor_char_boundary(line_end.min(start + LONGEST));
        if end < line_end {
            end = text[start..end].rfind(' ').filter(|at| *at > LONGEST / 2).map_or(end, |at| start + at + 1);
        }
        if end - start > FLATTENED || !(start == 0 || text[..start].ends_with('\n')) {
            end = seam.find(&text[start..end]).map_or(end, |seam| text.ceil_char_boundary(start + seam.start() + 1));
        }
        let place = start..start + text[start..end].trim_end_matches('\n').len();
        start = end;
        Some(Message { text: text[place.clone()].into(), line, place })
    })
}

/// Joins the lines that a terminal broke at its last column, even inside a name or a secret.
pub fn mend(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let (mut mended, mut first) = (String::with_capacity(text.len()), 0);
    while first < lines.len() {
        let width = lines[first].chars().count();
        let is_cut = |pair: &&[&str]| {
            let fits = (1..=width).contains(&pair[1].chars().count());
            pair[0].chars().count() == width && fits && !pair[1].starts_with("  ") && !starts_afresh(pair[0], pair[1])
        };
        let cuts = if width < NARROWEST { 0 } else { lines[first..].windows(2).take_while(is_cut).count() };
        // A wrap between words makes lines of about one length, and only by chance some of the very same.
        let is_ragged = |index: usize| {
            let pair = lines.get(index).zip(lines.get(index + 1));
            pair.is_some_and(|(line, next)| line.len().abs_diff(width) < 16 && is_continued(line, next))
        };
        let is_evident = cuts > 2
            || ((cuts == 2 || USUAL_WIDTHS.contains(&width))
                && !first.checked_sub(1).is_some_and(is_ragged)
                && !is_ragged(first + cuts));
        let last = first + if is_evident { cuts } else { 0 };
        mended.extend(lines[first..=last].iter().copied().chain(["\n"]));
        first = last + 1;
    }
    mended
}

/// Whether the next line is a record or a row of its own.
fn starts_afresh(line: &str, next: &str) -> bool {
    let record = pattern!(concat!(
        r#"^(?:[EWIF]\d{4} \d|\[?\d{4}[-/]\d\d[-/]\d\d|\[?\d\d?:\d\d(?::\d\d|[AP]M)|[$%#❯►✔✗✚◎⚠+] |```|\{""#,
        r"|(?:time|ts|level)=",
        r"|\[?(?:Error|ERROR|Warning|WARN|INFO|DEBUG|FATA|Normal|Unable to connect|The connection to)\b|error: ",
        r"|\w+\.go:\d+: )",
        r"|\S(?:   +|\t)\S",
    ));
    record.is_match(next.trim()) || line.trim_start().get(..8).is_some_and(|start| next.trim_start().starts_with(start))
}

fn is_continued(line: &str, next: &str) -> bool {
    let (line, next) = (line.trim_end(), next.trim());
    let Some(word) = next.split_whitespace().next() else { return false };
    let ends_sentence = line.ends_with(['.', '!', '?']) && next.starts_with(char::is_uppercase);
    // What a wrap moved down would not have fitted, and the lines that it makes are all about as long.
    let was_full = line.len() + 1 + word.len() >= next.len().max(NARROWEST) && !ends_sentence;
    let leads_on = line.ends_with([':', ',']) && line.trim_start().contains(' ');
    (was_full || leads_on) && !line.starts_with("$ ") && !starts_afresh(line, next)
}
