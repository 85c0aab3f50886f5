//! Counts the behaviours on which the two sides agree.

use std::io::Write;

use parking_lot::Mutex;

use crate::behaviour::Behaviour;

struct Score {
    tried: usize,
    agreed: usize,
    /// Of those that agreed, how many leave part of an answer out.
    narrowed: usize,
}

static SCORE: Mutex<Score> = Mutex::new(Score { tried: 0, agreed: 0, narrowed: 0 });

pub fn tried() {
    SCORE.lock().tried += 1;
}

pub fn agreed(behaviour: &Behaviour) {
    let mut score = SCORE.lock();
    score.agreed += 1;
    score.narrowed += usize::from(behaviour.is_narrowed());
}

/// Prints the score, or adds it to the file in which `scripts/conformance` sums up its clusters.
pub fn report() -> std::io::Result<()> {
    let Score { tried, agreed, narrowed } = *SCORE.lock();
    if let Some(tally) = std::env::var_os("KUBESQUALL_TALLY") {
        writeln!(std::fs::File::options().append(true).open(tally)?, "{agreed} {tried} {narrowed}")?;
    } else if tried > 0 {
        println!("{agreed} of {tried} behaviours agree with the recordings; {narrowed} of them on part of an answer\n");
    }
    Ok(())
}
