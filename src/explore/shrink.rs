//! Shrinking a schedule to the fewest and shortest faults that still show a bug.

use std::{cell::RefCell, time::Duration};

use proptest::{
    strategy::ValueTree,
    test_runner::{Config, TestCaseError, TestRunner},
};

use crate::fault::Fault;

/// A schedule that fails, and the simpler ones that are yet to be tried.
struct Schedules {
    failing: Vec<Fault>,
    /// The last is the one being tried.
    simpler: Vec<Vec<Fault>>,
    shortest: Duration,
}

impl Schedules {
    fn simpler(&self) -> Vec<Vec<Fault>> {
        let (mut shorter, mut fewer) = (Vec::new(), Vec::new());
        for (position, fault) in self.failing.iter().enumerate() {
            let with = |changed: Option<Fault>| {
                let mut faults = self.failing.clone();
                faults.splice(position..=position, changed);
                faults
            };
            if let Some(lasts) = fault.schedule.lasts.filter(|lasts| lasts.0 > self.shortest) {
                let half = self.shortest.max(Duration::from_secs(lasts.0.as_secs() / 2));
                shorter.extend([half, self.shortest].map(|lasts| with(Some(fault.clone().lasting(lasts)))));
            }
            if let Some(times) = fault.schedule.times.filter(|times| *times > 1) {
                shorter.push(with(Some(fault.clone().times(times / 2))));
            }
            // The run with no fault has been judged already.
            fewer.extend((self.failing.len() > 1).then(|| with(None)));
        }
        shorter.dedup();
        [shorter, fewer].concat()
    }
}

impl ValueTree for Schedules {
    type Value = Vec<Fault>;

    fn current(&self) -> Vec<Fault> {
        self.simpler.last().unwrap_or(&self.failing).clone()
    }

    fn simplify(&mut self) -> bool {
        self.failing = self.current();
        self.simpler = self.simpler();
        !self.simpler.is_empty()
    }

    fn complicate(&mut self) -> bool {
        self.simpler.pop();
        !self.simpler.is_empty()
    }
}

/// What `shows` gave for the smallest schedule that showed the bug twice, where `faults` have shown it once already.
/// No fault is made shorter than `shortest`.
pub fn shrink<T>(faults: Vec<Fault>, shortest: Duration, shows: impl Fn(&[Fault]) -> Option<T>) -> Option<T> {
    let shown = RefCell::new(Vec::new());
    let test = |faults: Vec<Fault>| {
        let Some(found) = shows(&faults) else { return Ok(()) };
        shown.borrow_mut().push((faults, found));
        Err(TestCaseError::fail("it shows the bug"))
    };
    let config = Config { failure_persistence: None, max_shrink_iters: 10_000, ..Config::default() };
    TestRunner::new(config).run_one(Schedules { failing: faults, simpler: Vec::new(), shortest }, test).err()?;
    let mut shown = shown.into_inner();
    let smallest = shown[1..].last().and_then(|(faults, _)| shows(faults));
    smallest.or(Some(shown.swap_remove(0).1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(specs: &[&str]) -> Vec<Fault> {
        specs.iter().map(|spec| spec.parse().unwrap()).collect()
    }

    #[test]
    fn keeps_only_what_the_bug_needs() {
        let faults = parse(&["latency", "connection-refused: {for: 40s}", "goaway", "conflict: {times: 4}"]);
        let shows = |faults: &[Fault]| {
            let is_long = faults.iter().any(|fault| fault.schedule.lasts.is_some_and(|lasts| lasts.0.as_secs() >= 8));
            (is_long && faults.iter().any(|fault| fault.schedule.times.is_some())).then(|| faults.to_vec())
        };
        let smallest = parse(&["connection-refused: {for: 10s}", "conflict: {times: 1}"]);
        assert_eq!(shrink(faults, Duration::from_secs(1), shows), Some(smallest));
    }

    #[test]
    fn what_does_not_repeat_is_no_finding() {
        assert_eq!(shrink(parse(&["latency"]), Duration::from_secs(1), |_| None::<()>), None);
    }
}
