//! What a search found, for people and as JSON.

use std::{
    fmt::{self, Display, Formatter},
    path::PathBuf,
};

use anstyle::AnsiColor;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{
    cloud::Cloud,
    fault::Fault,
    report::terminal::printable,
    scenario::{Violation, checks::Evidence},
    trace::Event,
};

/// The result of a search, as `--json` writes it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explored {
    /// How many schedules were run and judged.
    pub schedules: usize,
    /// One for each bug, the gravest first.
    pub findings: Vec<Finding>,
    /// Those that the file of accepted findings covers.
    pub accepted: Vec<Finding>,
    /// Checks that did not hold but were not selected.
    pub advice: Vec<Finding>,
    /// Those that were seen once, but not again before the time was up.
    pub unconfirmed: Vec<Finding>,
    /// How much was tried.
    pub coverage: Coverage,
}

/// How much of the space a search covered.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// The distinct writes of a fault-free run.
    pub writes: usize,
    /// Its distinct reads.
    pub reads: usize,
    /// The single faults that there are to try, on all the clouds and in this shard.
    pub sweep: usize,
    /// How many of those were tried.
    pub swept: usize,
    /// How many random combinations were.
    pub random: usize,
    /// Schedules in which no fault had anything to strike, or that cannot act on this cluster.
    pub idle: usize,
    /// Schedules that the harness could not judge.
    pub inconclusive: usize,
    /// Why the first of those could not be.
    pub doubt: Option<String>,
}

/// One bug, and the smallest schedule that shows it.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// What went wrong.
    #[serde(flatten)]
    pub violation: Violation,
    /// The faults; none if it goes wrong anyway.
    #[serde(serialize_with = "by_kind")]
    pub faults: Vec<Fault>,
    /// What each fault first did, such as the request that it struck.
    pub strikes: Vec<String>,
    /// The cloud.
    #[serde(serialize_with = "by_name")]
    pub cloud: Cloud,
    /// How many schedules met this bug.
    pub seen: usize,
    /// Why it is accepted, if it is.
    pub reason: Option<String>,
    /// The scenario that replays it, once that is written.
    pub scenario: Option<PathBuf>,
    /// The command that does so.
    pub replay: Option<String>,
}

fn by_kind<S: Serializer>(faults: &[Fault], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(faults.iter().map(|fault| json!({"kind": fault.name(), "spec": fault.to_string()})))
}

fn by_name<S: Serializer>(cloud: &Cloud, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&cloud.name)
}

impl Finding {
    pub(super) fn new(violation: Violation, run: &Evidence, cloud: &Cloud) -> Self {
        let faults: Vec<Fault> = run.struck.iter().map(|struck| struck.fault.clone()).collect();
        let first_strike = |fault: &Fault| {
            run.trace.iter().find_map(|entry| match &entry.event {
                Event::Fault { kind, detail } if *kind == fault.name() => Some(format!("{kind} {detail}")),
                _ => None,
            })
        };
        let strikes = faults.iter().filter_map(first_strike).collect();
        Self { violation, faults, strikes, cloud: cloud.clone(), seen: 1, reason: None, scenario: None, replay: None }
    }

    /// What happened, in a sentence.
    pub fn sentence(&self) -> String {
        let names: Vec<String> = self.faults.iter().map(|fault| fault.name().to_string()).collect();
        let summary = &self.violation.summary;
        match summary.split_at_checked(1) {
            Some((first, rest)) if names.is_empty() => format!("{}{rest}.", first.to_uppercase()),
            _ => format!("After {}, {summary}.", names.join(" and ")),
        }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let style = AnsiColor::Red.on_default().bold();
        let seen = if self.seen > 1 { format!(", in {} schedules", self.seen) } else { String::new() };
        writeln!(
            f,
            "{style}{}{style:#} on {}{seen}\n  {}",
            self.violation.name,
            self.cloud.name,
            printable(&self.sentence())
        )?;
        let faults: Vec<String> = self.faults.iter().map(Fault::to_string).collect();
        let rows = [
            ("faults:", faults.join("\n")),
            ("where:", self.strikes.join("\n")),
            ("it said:", self.violation.said.clone()),
            ("fix:", self.violation.fix.clone()),
            ("replay:", self.replay.clone().unwrap_or_default()),
        ];
        let mut rows = rows.iter().filter(|(_, text)| !text.is_empty());
        rows.try_for_each(|(title, text)| writeln!(f, "  {title:9}{}", printable(text).replace('\n', "\n           ")))
    }
}

impl Display for Explored {
    /// It has colour codes, for a stream that strips them where they are not wanted.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        for (title, findings) in
            [("accepted", &self.accepted), ("advice", &self.advice), ("not confirmed", &self.unconfirmed)]
        {
            for finding in findings {
                let remark = finding.reason.clone().unwrap_or_else(|| finding.sentence());
                writeln!(
                    f,
                    "{title}: {} ({}): {}",
                    finding.violation.name,
                    count(finding.seen, "schedule"),
                    printable(&remark)
                )?;
            }
        }
        let Coverage { writes, reads, sweep, swept, random, idle, inconclusive, doubt } = &self.coverage;
        if let Some(doubt) = doubt {
            writeln!(f, "inconclusive: {}, such as: {doubt}", count(*inconclusive, "schedule"))?;
        }
        let (found, tried) = (count(self.findings.len(), "finding"), count(self.schedules, "schedule"));
        let (percent, points) =
            (swept * 100 / sweep.max(&1), format!("{} and {}", count(*writes, "write"), count(*reads, "read")));
        write!(
            f,
            "{found} in {tried}: {swept} of {sweep} single faults ({percent}%) at {points}, and {}.",
            count(*random, "random combination")
        )?;
        if *idle > 0 { writeln!(f, " In {idle}, no fault had anything to strike.") } else { writeln!(f) }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
