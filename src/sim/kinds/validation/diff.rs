//! The unified diff that some errors carry. Its hunks must fall where those of Go's `difflib` do.

use std::{collections::BTreeMap, ops::Range};

use super::internal;
use crate::sim::json::Json;

const CONTEXT: usize = 3;

/// Lines that differ between the two sides.
type Change = (Range<usize>, Range<usize>);

/// How two values of the internal struct called `name` differ.
pub fn between(name: &str, old: &Json, new: &Json) -> String {
    let (old, new) = (internal::lines(name, old), internal::lines(name, new));
    let changes = changes(&old, &new);
    let mut text = String::new();
    for hunk in changes.chunk_by(|earlier, later| later.0.start - earlier.0.end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (before, after) = (first.0.start.min(CONTEXT), (old.len() - last.0.end).min(CONTEXT));
        let span = |first: &Range<usize>, last: &Range<usize>| {
            format!("{},{}", first.start - before + 1, last.end + after + before - first.start)
        };
        text += &format!("@@ -{} +{} @@\n", span(&first.0, &last.0), span(&first.1, &last.1));
        let mut write = |mark: char, lines: &[String]| text.extend(lines.iter().map(|line| format!("{mark}{line}\n")));
        let mut shown = first.0.start - before;
        for (removed, added) in hunk {
            write(' ', &old[shown..removed.start]);
            write('-', &old[removed.clone()]);
            write('+', &new[added.clone()]);
            shown = removed.end;
        }
        write(' ', &old[shown..shown + after]);
    }
    text
}

/// Takes out the longest common run, and then does the same on either side of it.
fn changes(old: &[String], new: &[String]) -> Vec<Change> {
    let mut places: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (place, line) in new.iter().enumerate() {
        places.entry(line).or_default().push(place);
    }
    // In a long text, common lines do not start a run.
    places.retain(|_, places| new.len() < 200 || places.len() <= new.len() / 100 + 1);
    let (mut found, mut pending) = (Vec::new(), vec![(0..old.len(), 0..new.len())]);
    while let Some((left, right)) = pending.pop() {
        let (mut from, mut to, mut length) = (left.start, right.start, 0);
        let mut runs: BTreeMap<usize, usize> = BTreeMap::new();
        for index in left.clone() {
            let matches = places.get(old[index].as_str()).into_iter().flatten().filter(|place| right.contains(place));
            runs = matches.map(|place| (place + 1, runs.get(place).unwrap_or(&0) + 1)).collect();
            for (end, run) in &runs {
                if *run > length {
                    (from, to, length) = (index + 1 - run, end - run, *run);
                }
            }
        }
        while from > left.start && to > right.start && old[from - 1] == new[to - 1] {
            (from, to, length) = (from - 1, to - 1, length + 1);
        }
        while from + length < left.end && to + length < right.end && old[from + length] == new[to + length] {
            length += 1;
        }
        if length > 0 {
            pending.push((from + length..left.end, to + length..right.end));
            pending.push((left.start..from, right.start..to));
        } else if !left.is_empty() || !right.is_empty() {
            found.push((left, right));
        }
    }
    found
}
