//! Small seeded changes to sound input, and a count of the panics that they cause.

use std::sync::Once;

use parking_lot::Mutex;

/// What parsers get wrong: edges of numbers, stray structure, and text that is not ASCII.
const PIECES: [&str; 32] = [
    "",
    "0",
    "-1",
    "1e999",
    "99999999999999999999",
    "9223372036854775807",
    "-9223372036854775808",
    "0.0000000001",
    "null",
    "true",
    "[]",
    "{}",
    "[[[[",
    "\"",
    "'",
    "\\",
    "é",
    "😀",
    "\0",
    "\n",
    " ",
    ",",
    ":",
    "/",
    "~",
    "!",
    "(",
    "=",
    "*",
    "$",
    "&a *a",
    "%",
];

/// How many inputs to make from each sound one. `KUBESQUALL_MUTATIONS` multiplies it, for a long run.
pub fn rounds(usual: usize) -> usize {
    usual * std::env::var("KUBESQUALL_MUTATIONS").map_or(1, |times| times.parse().expect("a number"))
}

pub fn mutate(bytes: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    for _ in 0..rng.usize(1..=3) {
        let at = rng.usize(..=bytes.len());
        let is_word = |byte: &&u8| byte.is_ascii_alphanumeric();
        let start = at - bytes[..at].iter().rev().take_while(is_word).count();
        let word = start..at + bytes[at..].iter().take_while(is_word).count();
        let (piece, end) = (PIECES[rng.usize(..PIECES.len())].bytes(), bytes.len().min(at + rng.usize(..20)));
        match rng.u8(..8) {
            0 => drop(bytes.drain(at..end)),
            1 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            2 => drop(bytes.splice(at..end.min(at + 1), [rng.u8(..)])),
            3 => drop(bytes.splice(at..at, piece)),
            _ => drop(bytes.splice(word, piece)),
        }
    }
}

/// The panics of `work`, also those that a runtime on this thread catches in its tasks.
pub fn panics_of(work: impl FnOnce()) -> Vec<String> {
    thread_local!(static PANICS: Mutex<Option<Vec<String>>> = const { Mutex::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            PANICS.with(|panics| {
                panics.lock().as_mut().map_or_else(|| usual(panic), |list| list.push(panic.to_string()))
            });
        }));
    });
    PANICS.with(|panics| *panics.lock() = Some(Vec::new()));
    // The hook has noted it.
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    PANICS.with(|panics| panics.lock().take().unwrap_or_default())
}
