//! Counts the behaviours on which the two sides agree.

use std::{
    io::Write,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

static TRIED: AtomicUsize = AtomicUsize::new(0);
static AGREED: AtomicUsize = AtomicUsize::new(0);

pub fn tried() {
    TRIED.fetch_add(1, Relaxed);
}

pub fn agreed() {
    AGREED.fetch_add(1, Relaxed);
}

/// Prints the score, or adds it to the file in which `scripts/conformance` sums up its clusters.
pub fn report() -> std::io::Result<()> {
    let (tried, agreed) = (TRIED.load(Relaxed), AGREED.load(Relaxed));
    if let Some(tally) = std::env::var_os("KUBESQUALL_TALLY") {
        writeln!(std::fs::File::options().append(true).open(tally)?, "{agreed} {tried}")?;
    } else if tried > 0 {
        println!("{agreed} of {tried} behaviours agree with the recordings\n");
    }
    Ok(())
}
