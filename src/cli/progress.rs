//! The engine's progress on standard error: a line for each event, and on a terminal one more that is kept current.

use std::{
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use kubesquall::{
    engine::Report,
    period::Period,
    trace::{Entry, Event, StepState},
};
use parking_lot::Mutex;

const CLEAR_LINE: &str = "\r\x1b[K";
const SLOWEST: usize = 3;

pub struct Progress {
    began: Instant,
    total: usize,
    is_terminal: bool,
    steps: Mutex<Steps>,
}

#[derive(Default)]
struct Steps {
    done: usize,
    under_way: Vec<(String, Instant)>,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        let is_terminal = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { began: Instant::now(), total, is_terminal, steps: Mutex::default() }
    }

    pub fn take(&self, event: Event) {
        let (mut steps, mut count) = (self.steps.lock(), String::new());
        match &event {
            Event::Effect { .. } => return,
            Event::Step { name, state: StepState::Running | StepState::Waiting, .. } => {
                let is_new = !steps.under_way.iter().any(|(known, _)| known == name);
                steps.under_way.extend(is_new.then(|| (name.clone(), Instant::now())));
            }
            Event::Step { name, state, .. } => {
                steps.under_way.retain(|(known, _)| known != name);
                if *state == StepState::Done && self.total > 1 {
                    steps.done += 1;
                    count = format!(" ({} of {})", steps.done, self.total);
                }
            }
            _ => {}
        }
        self.draw(&steps, &format!("{}{count}\n", Entry { at: self.began.elapsed(), event }));
    }

    /// Keeps the times on the last line current. It never ends.
    pub async fn tick(&self) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            self.draw(&self.steps.lock(), "");
        }
    }

    /// Takes the last line away.
    pub fn finish(&self) {
        let mut steps = self.steps.lock();
        steps.under_way.clear();
        self.draw(&steps, "");
    }

    fn draw(&self, steps: &Steps, news: &str) {
        let mut text = format!("{}{news}", if self.is_terminal { CLEAR_LINE } else { "" });
        if self.is_terminal && !steps.under_way.is_empty() {
            let each = steps.under_way.iter().map(|(name, since)| format!("{name} {}s", since.elapsed().as_secs()));
            let line = format!("[{}/{}] {}", steps.done, self.total, each.collect::<Vec<_>>().join(", "));
            // A line that wraps cannot be cleared.
            let width = terminal_size::terminal_size_of(io::stderr()).map_or(80, |(width, _)| width.0.into());
            text.extend(line.chars().take(usize::saturating_sub(width, 1)));
        }
        // Nobody may be there to read it.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

/// A line that names the steps that took longest; empty for a plan of one step.
pub fn slowest(report: &Report) -> String {
    let mut steps: Vec<_> = report.steps.iter().filter(|step| step.took >= Duration::from_millis(1)).collect();
    if report.steps.len() < 2 || steps.is_empty() {
        return String::new();
    }
    steps.sort_by_key(|step| std::cmp::Reverse(step.took));
    let each = steps.iter().take(SLOWEST).map(|step| format!("{} {}", step.name, Period(step.took)));
    format!("slowest steps: {}\n", each.collect::<Vec<_>>().join(", "))
}
