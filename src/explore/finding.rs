//! What a search found, for people and as JSON.

use std::{
    fmt::{self, Display, Formatter},
    path::PathBuf,
};

use anstyle::AnsiColor;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::json;

use crate::{
    cloud::Cloud,
    fault::Fault,
    report::{
        Provenance,
        text::{count, printable},
    },
    scenario::{Timeline, Violation, checks::Evidence},
    trace::Event,
};

/// The result of a search, as `--json` writes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Explored {
    /// What it is the result of.
    pub provenance: Provenance,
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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    /// Why one of those could not be.
    pub doubt: Option<String>,
}

/// One bug, and the smallest schedule that shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What went wrong.
    #[serde(flatten)]
    pub violation: Violation,
    /// The faults; none if it goes wrong anyway.
    #[serde(serialize_with = "by_kind", deserialize_with = "from_specs")]
    pub faults: Vec<Fault>,
    /// What each fault first did, such as the request that it struck.
    pub strikes: Vec<String>,
    /// The cloud.
    pub cloud: String,
    /// The cloud's file, if it is not built in.
    #[serde(skip)]
    pub(super) profile: Option<String>,
    /// Where the first schedule to meet it stands in the whole search. The runs with no fault come first.
    pub position: usize,
    /// How many schedules met this bug.
    pub seen: usize,
    /// Why it is accepted, if it is.
    pub reason: Option<String>,
    /// The scenario that replays it, once that is written.
    pub scenario: Option<PathBuf>,
    /// The command that does so.
    pub replay: Option<String>,
    /// What happened, with the rerun.
    pub timeline: Timeline,
}

fn by_kind<S: Serializer>(faults: &[Fault], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(faults.iter().map(|fault| json!({"kind": fault.name(), "spec": fault.to_string()})))
}

fn from_specs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Fault>, D::Error> {
    #[derive(Deserialize)]
    struct Written {
        spec: String,
    }
    Vec::<Written>::deserialize(deserializer)?
        .iter()
        .map(|fault| fault.spec.parse().map_err(de::Error::custom))
        .collect()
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
        Self {
            violation,
            faults,
            strikes,
            cloud: cloud.name.clone(),
            profile: cloud.file.clone(),
            position: 0,
            seen: 0,
            reason: None,
            scenario: None,
            replay: None,
            timeline: run.course.timeline(&run.whole_trace(), &run.redactor, false),
        }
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
            printable(&self.cloud),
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
        for (title, findings) in self.asides() {
            for finding in findings {
                let remark = finding.reason.clone().unwrap_or_else(|| finding.sentence());
                let seen = if finding.seen > 0 { count(finding.seen, "schedule") } else { "with no fault".into() };
                writeln!(f, "{title}: {} ({seen}): {}", finding.violation.name, printable(&remark))?;
            }
        }
        if let Some(doubt) = &self.coverage.doubt {
            writeln!(
                f,
                "inconclusive: {}, such as: {}",
                count(self.coverage.inconclusive, "schedule"),
                printable(doubt)
            )?;
        }
        self.doubts().iter().try_for_each(|doubt| writeln!(f, "incomplete: {}", printable(doubt)))?;
        writeln!(f, "{}", self.tally())
    }
}

impl Explored {
    /// The findings that do not count, and why.
    pub(super) fn asides(&self) -> [(&'static str, &[Finding]); 3] {
        [("accepted", &self.accepted), ("advice", &self.advice), ("not confirmed", &self.unconfirmed)]
    }

    /// What was found in how much, in a sentence or two.
    pub(super) fn tally(&self) -> String {
        let Coverage { writes, reads, sweep, swept, random, idle, .. } = &self.coverage;
        let (found, tried) = (count(self.findings.len(), "finding"), count(self.schedules, "schedule"));
        let (percent, points) =
            (swept * 100 / sweep.max(&1), format!("{} and {}", count(*writes, "write"), count(*reads, "read")));
        let idle = if *idle > 0 { format!(" In {idle}, no fault had anything to strike.") } else { String::new() };
        let random = count(*random, "random combination");
        format!("{found} in {tried}: {swept} of {sweep} single faults ({percent}%) at {points}, and {random}.{idle}")
    }
}
