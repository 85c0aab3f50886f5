//! Small things that every format does to text.

/// A subject's words must not drive a terminal, or spoil a document.
pub fn printable(text: &str) -> String {
    let is_harmful = |c: char| c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace("\r\n", "\n").replace(is_harmful, "\u{fffd}")
}

/// Such as `1 run` and `2 runs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// No more than `most` characters of it.
pub fn clip(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The first and the last of `lines`, no more than `most` in all, with a line for those between.
pub fn ends(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let left_out = most / 2..lines.len() - most / 2;
        lines.splice(left_out.clone(), [format!("{:>9} {} more", "…", left_out.len())]);
    }
    lines
}

/// A subject's output, cut to about `most` lines of a readable length.
pub fn excerpt(output: &str, most: usize) -> String {
    ends(output.trim_end().lines().map(|line| clip(line, 1000)).collect(), most).join("\n")
}

/// Each item once, where it first stands.
pub fn distinct<T: Ord + Clone>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}
