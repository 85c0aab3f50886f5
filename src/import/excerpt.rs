//! Cutting a long log down to what a fixture can hold, in one pass.

use std::{borrow::Cow, collections::BTreeMap, ops::Range};

use super::messages::messages;
use crate::cause::Wording;

/// A text of up to this many bytes is kept whole.
pub const WHOLE: usize = 256 << 10;

/// The bytes kept before and after a message. A pod's name stands that far above its exit code.
const AROUND: (usize, usize) = (3072, 1024);

/// The surroundings of the first two and the last message of each wording, and the end of the text.
pub fn excerpt<'a>(text: &'a str, wording: &Wording) -> Cow<'a, str> {
    if text.len() <= WHOLE {
        return text.into();
    }
    let mut by_rule: BTreeMap<usize, Vec<Range<usize>>> = BTreeMap::new();
    for message in messages(text) {
        // Which rule holds depends on the rest of the report, so each that may is served.
        for (rule, _) in wording.matching(&wording.hits(&message.text)) {
            let places = by_rule.entry(rule).or_default();
            places.truncate(2);
            places.push(message.place.clone());
        }
    }
    let mut places: Vec<Range<usize>> = by_rule.into_values().flatten().collect();
    places.push(text.len()..text.len());
    places.sort_by_key(|place| place.start);

    let (mut kept, mut kept_to) = (String::new(), 0);
    for place in places {
        // A cut falls between lines, or else between words, so that no secret is left half recognisable.
        let before = &text[text.ceil_char_boundary(place.start.saturating_sub(AROUND.0))..place.start];
        let after = &text[place.end..text.floor_char_boundary(place.end + AROUND.1)];
        let lead = before.split_once('\n').or(before.split_once(' ')).map_or(0, |(_, lead)| lead.len());
        let start = if before.len() == place.start { 0 } else { place.start - lead };
        let end = place.end + after.rfind('\n').or(after.rfind(' ')).unwrap_or_default();
        if start > kept_to {
            kept += &format!("\n\n[{} bytes left out]\n\n", start - kept_to);
        }
        kept += text.get(start.max(kept_to)..end).unwrap_or_default();
        kept_to = kept_to.max(end);
    }
    kept.into()
}
