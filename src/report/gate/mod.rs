//! The gate: results against the baseline of each cloud.

mod baseline;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::baseline::{Baseline, Baselines};
use self::baseline::{Record, Tolerance};
use super::{Results, text::count};
use crate::scenario::{RunResult, Verdict};

/// How results compare with their baselines.
#[derive(Clone, Debug, Serialize)]
pub struct Gate {
    /// The worst that any remark stands for.
    pub verdict: Verdict,
    /// What differs, and what is known to fail.
    pub remarks: Vec<Remark>,
}

/// Something that the gate has to say.
#[derive(Clone, Debug, Serialize)]
pub struct Remark {
    /// What sort of thing.
    pub kind: RemarkKind,
    /// The scenario, unless it is about the whole cloud.
    pub scenario: Option<String>,
    /// The cloud.
    pub cloud: String,
    /// The particulars.
    pub text: String,
}

/// The sorts of remark, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum RemarkKind {
    /// A failure that the baseline does not accept.
    #[strum(to_string = "new failure")]
    NewFailure,
    /// The baseline has a scenario that did not run.
    Vanished,
    /// Simulated time has grown past the tolerance.
    Slower,
    /// Retries have.
    #[strum(to_string = "more retries")]
    MoreRetries,
    /// The harness could not judge a run.
    Inconclusive,
    /// A cloud has no results, or no baseline.
    Incomplete,
    /// A known failure passes.
    #[strum(to_string = "now passes")]
    NowPasses,
    /// A failure that the baseline accepts.
    #[strum(to_string = "known failure")]
    KnownFailure,
    /// A scenario that the baseline does not have.
    New,
}

impl RemarkKind {
    /// What it makes of the gate.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::NewFailure | Self::Vanished | Self::Slower | Self::MoreRetries => Verdict::Failed,
            Self::Inconclusive | Self::Incomplete => Verdict::Inconclusive,
            Self::NowPasses | Self::KnownFailure | Self::New => Verdict::Passed,
        }
    }

    /// Whether it says no more than a run's own verdict does.
    pub(super) fn is_a_runs_verdict(self) -> bool {
        matches!(self, Self::NewFailure | Self::Inconclusive)
    }
}

/// One cloud's runs by scenario, less those that were skipped.
type Made<'a> = BTreeMap<&'a str, Vec<&'a RunResult>>;

fn made_on_each_cloud(results: &Results) -> BTreeMap<&str, Made<'_>> {
    let mut clouds: BTreeMap<&str, Made> = BTreeMap::new();
    for run in results.runs.iter().filter(|run| run.verdict != Verdict::Skipped) {
        clouds.entry(&run.cloud).or_default().entry(&run.scenario).or_default().push(run);
    }
    clouds
}

impl Gate {
    /// Every cloud that has a baseline must have results, and the other way round. One shard need not have them all.
    pub fn judge(results: &Results, baselines: &Baselines) -> Self {
        let is_shard = results.provenance.part.as_ref().is_some_and(|part| part.shard.count() > 1);
        // What is missing from partial results has not vanished, and they are inconclusive as it is.
        let is_whole = !is_shard && results.provenance.gaps.is_empty();
        let (made, unknown, mut remarks) = (made_on_each_cloud(results), Baseline::default(), Vec::new());
        let mut remark = |cloud: &str, scenario: Option<&str>, (kind, text): (RemarkKind, String)| {
            remarks.push(Remark { kind, scenario: scenario.map(String::from), cloud: cloud.into(), text });
        };
        for cloud in baselines.keys().filter(|cloud| !is_shard && !made.contains_key(cloud.as_str())) {
            let text = "there is a baseline, but nothing ran; --cloud names the clouds to judge";
            remark(cloud, None, (RemarkKind::Incomplete, text.into()));
        }
        for (cloud, scenarios) in &made {
            let baseline = baselines.get(*cloud);
            if baseline.is_none() {
                remark(cloud, None, (RemarkKind::Incomplete, "there is no baseline; --update writes one".into()));
            }
            let Baseline { tolerance, scenarios: records, .. } = baseline.unwrap_or(&unknown);
            for (scenario, runs) in scenarios {
                let record = records.get(*scenario);
                if record.is_none() && baseline.is_some() {
                    remark(
                        cloud,
                        Some(scenario),
                        (RemarkKind::New, "it is not in the baseline; --update adds it".into()),
                    );
                }
                for found in compare(runs, record.unwrap_or(&Record::default()), *tolerance) {
                    remark(cloud, Some(scenario), found);
                }
            }
            for scenario in records.keys().filter(|scenario| is_whole && !scenarios.contains_key(scenario.as_str())) {
                let text = "it is in the baseline, but did not run; if that is meant, --update removes it";
                remark(cloud, Some(scenario), (RemarkKind::Vanished, text.into()));
            }
        }
        let verdict = remarks.iter().map(|remark| remark.kind.verdict()).fold(Verdict::Passed, Verdict::max);
        Self { verdict, remarks }
    }
}

fn compare(runs: &[&RunResult], before: &Record, tolerance: Tolerance) -> Vec<(RemarkKind, String)> {
    let with = |verdict: Verdict| runs.iter().filter(move |run| run.verdict == verdict);
    let mut found =
        Vec::from_iter(with(Verdict::Inconclusive).next().map(|run| (RemarkKind::Inconclusive, run.reason())));
    if let Some(run) = with(Verdict::Failed).find(|run| before.excuse(run).is_none()) {
        let how = if before.known_failure.is_some() { "it is known to fail, but not in this way: " } else { "" };
        found.push((RemarkKind::NewFailure, format!("{how}{}", run.reason())));
    } else if let Some(reason) = &before.known_failure {
        if with(Verdict::Failed).next().is_some() {
            found.push((RemarkKind::KnownFailure, reason.clone()));
        } else if found.is_empty() {
            found.push((RemarkKind::NowPasses, format!("it was known to fail ({reason}); --update ends that")));
        }
    } else if found.is_empty() {
        let now = Record::of(runs);
        let has_grown = |before: f64, now: f64, spare: u32| {
            now - before > f64::max(before * f64::from(tolerance.percent) / 100.0, spare.into())
        };
        if let Some((before, now)) = before.seconds.zip(now.seconds)
            && has_grown(before, now, tolerance.seconds)
        {
            found.push((RemarkKind::Slower, format!("it takes {now}s of simulated time, up from {before}s")));
        }
        if let Some((before, now)) = before.retries.zip(now.retries)
            && has_grown(before as f64, now as f64, tolerance.retries)
        {
            found.push((RemarkKind::MoreRetries, format!("its retries are {now}, up from {before}")));
        }
    }
    found
}

/// The baselines that whole and conclusive `results` make, for the clouds that they have. A failure that is not known
/// yet needs a `reason`. The error says why there are none.
pub fn updated(results: &Results, old: &Baselines, reason: Option<&str>) -> Result<Baselines, String> {
    let inconclusive = results.runs.iter().find(|run| run.verdict == Verdict::Inconclusive);
    let inconclusive =
        inconclusive.map(|run| format!("{} on {} is inconclusive: {}", run.scenario, run.cloud, run.reason()));
    if let Some(doubt) = results.doubts().into_iter().next().or(inconclusive) {
        return Err(doubt);
    }
    let (mut baselines, mut unexcused) = (Baselines::new(), Vec::new());
    for (cloud, scenarios) in made_on_each_cloud(results) {
        let mut baseline = old.get(cloud).cloned().unwrap_or_default();
        let records = std::mem::take(&mut baseline.scenarios);
        for (scenario, runs) in scenarios {
            let failed = runs.iter().filter(|run| run.verdict == Verdict::Failed);
            let excuses: Option<Vec<&String>> = failed.map(|run| records.get(scenario)?.excuse(run)).collect();
            unexcused.extend((excuses.is_none() && reason.is_none()).then(|| format!("{scenario} on {cloud}")));
            let known_failure = excuses.map_or(reason, |excuses| excuses.first().map(|excuse| excuse.as_str()));
            baseline.scenarios.insert(
                scenario.into(),
                Record { known_failure: known_failure.map(String::from), ..Record::of(&runs) },
            );
        }
        baselines.insert(cloud.into(), baseline);
    }
    match unexcused.first() {
        Some(first) => Err(format!(
            "{}, such as {first}, would be accepted without a reason; --accept REASON gives one",
            count(unexcused.len(), "new failure")
        )),
        None => Ok(baselines),
    }
}
