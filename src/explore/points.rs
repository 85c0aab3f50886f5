//! The distinct points of a fault-free run at which a fault can strike.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    fault::{Fault, Match, Trigger, Verb, secrets::is_release_record},
    scenario::checks::{Baseline, Key},
    trace::Sent,
};

/// Later repeats of a request, as in a polling loop, are like the first few.
const REPEATS: u32 = 3;

/// One request, described so that it can be found again in another run.
#[derive(Clone, Debug)]
pub struct Point {
    object: Match,
    pub verb: Verb,
    /// Its number among requests for that object with that verb.
    nth: u32,
    /// Its number among writes to that object.
    nth_write: u32,
    /// Whether a step of the engine sent it itself.
    pub has_step: bool,
}

impl Point {
    pub fn resource(&self) -> &str {
        self.object.kind.as_deref().unwrap_or_default()
    }

    /// Starts `fault` at this request, and limits it to the like.
    pub fn at(&self, fault: impl Into<Fault>) -> Fault {
        fault
            .into()
            .starting(Trigger::Request(self.nth))
            .matching(Match { verb: Some(self.verb), ..self.object.clone() })
    }

    /// The same for a fault that sees only writes. Leaving the verb out lets it strike a mended subject too.
    pub fn at_write(&self, fault: impl Into<Fault>) -> Fault {
        fault.into().starting(Trigger::Request(self.nth_write)).matching(self.object.clone())
    }
}

/// Each list has the first of each sort at its front.
pub struct Points {
    pub writes: Vec<Point>,
    pub reads: Vec<Point>,
    /// The pods of each workload.
    pub workloads: Vec<Match>,
    /// The steps of a plan that send requests.
    pub steps: Vec<String>,
    /// The steps that act without: on files, programs and outside services.
    pub outside_steps: Vec<String>,
    /// How many effects a plan has.
    pub effects: u32,
}

impl Points {
    pub fn of(baseline: &Baseline) -> Self {
        let steady = baseline.steady();
        let names: BTreeSet<&str> =
            steady.iter().flat_map(|key| [&*key.name, &key.namespace]).chain(["default"]).collect();
        let mut counts = BTreeMap::new();
        let (mut writes, mut reads, mut steps, mut workloads) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for sent in baseline.requests.iter().filter(|sent| !sent.info.resource.is_empty()) {
            // A name that is not the same in every run cannot be matched.
            let known = |name: &str| {
                (!name.is_empty() && (names.contains(name) || is_release_record(name))).then(|| name.to_owned())
            };
            let (name, namespace) = (known(&sent.object), known(&sent.info.namespace));
            let mut count = |verb: Option<Verb>| {
                let mut nth = 0;
                for name in BTreeSet::from([None, name.clone()]) {
                    let counter =
                        counts.entry((sent.info.resource.clone(), namespace.clone(), name, verb)).or_insert(0);
                    *counter += 1;
                    nth = *counter;
                }
                nth
            };
            let (nth, nth_write) = (count(Some(sent.info.verb)), if sent.writes { count(None) } else { 0 });
            let object = Match { kind: Some(sent.info.resource.to_string()), name, namespace, ..Match::default() };
            if nth <= REPEATS {
                if sent.writes { &mut writes } else { &mut reads }.push(Point {
                    object,
                    verb: sent.info.verb,
                    nth,
                    nth_write,
                    has_step: sent.step.is_some(),
                });
            }
            if let Some(step) = sent.step.as_ref().filter(|step| !steps.contains(*step)) {
                steps.push(step.clone());
            }
            if let Some(pods) = pods_of(sent, &steady).filter(|pods| !workloads.contains(pods)) {
                workloads.push(pods);
            }
        }
        let mut outside_steps = Vec::new();
        for step in &baseline.effects {
            if !steps.contains(step) && !outside_steps.contains(step) {
                outside_steps.push(step.clone());
            }
        }
        let effects = baseline.effects.len() as u32;
        Self { writes: varied(writes), reads: varied(reads), workloads, steps, outside_steps, effects }
    }
}

fn pods_of(sent: &Sent, steady: &BTreeSet<Key>) -> Option<Match> {
    let key = Some(Key::of(sent)).filter(|key| sent.writes && key.is_workload() && steady.contains(key))?;
    Some(Match::default().namespace(&key.namespace).name(&format!("{}-*", key.name)))
}

/// The first of each verb and resource, then the second of each, and so on.
fn varied(points: Vec<Point>) -> Vec<Point> {
    let mut seen = BTreeMap::new();
    let rank = |point: Point| {
        let count = seen.entry((point.verb, point.object.kind.clone())).or_insert(0);
        *count += 1;
        (*count, point)
    };
    let mut ranked: Vec<_> = points.into_iter().map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, point)| point).collect()
}
