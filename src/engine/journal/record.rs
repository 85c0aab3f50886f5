//! The lines of a journal, and what they add up to.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::trace::StepState;

/// One line. A change to these, or to what they hold, needs a new [`FORMAT`](super::FORMAT).
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    /// All that earlier runs recorded.
    Past(Box<Past>),
    /// The cluster. `replaces` says that what was made in the one before is gone with it.
    Cluster {
        cluster: Cluster,
        replaces: bool,
    },
    Kubeconfig(PathBuf),
    /// A step starts, with these inputs. Secret ones are left out.
    Start {
        step: String,
        inputs: BTreeMap<String, String>,
    },
    /// A step relies on the cluster.
    Visit {
        step: String,
    },
    Intent {
        step: String,
        effect: u64,
        what: String,
        in_cluster: bool,
    },
    Result {
        step: String,
        effect: u64,
        succeeded: bool,
    },
    /// A step is about to write these objects, at this Unix time.
    Claim {
        step: String,
        objects: Vec<Name>,
        at: i64,
    },
    /// Whether the plan made the object: if so, this is its UID.
    Owner {
        step: String,
        object: Name,
        uid: Option<String>,
    },
    /// Null forgets.
    Memory {
        step: String,
        key: String,
        value: Value,
    },
    /// An answer that is given only once.
    Keepsake {
        step: String,
        key: String,
        value: Value,
    },
    Output {
        step: String,
        key: String,
        output: Output,
    },
    End {
        step: String,
        end: End,
    },
    Undone {
        step: String,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Past {
    /// Whose journal it is.
    pub plan: String,
    pub instance: Option<String>,
    pub cluster: Option<Cluster>,
    /// The kubeconfig that a step made.
    pub kubeconfig: Option<PathBuf>,
    pub inputs: BTreeMap<String, String>,
    pub steps: BTreeMap<String, StepPast>,
    pub objects: BTreeMap<Name, Claim>,
    /// Keepsakes that were replaced or undone, as step, key and value. They may be the only copy, so they stay.
    pub retired: Vec<(String, String, Value)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    pub id: String,
    pub server: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct StepPast {
    /// None if it was stopped, or is running.
    pub end: Option<End>,
    /// The effects that have no result.
    pub unfinished: BTreeMap<u64, String>,
    pub visited_cluster: bool,
    pub acted_outside: bool,
    pub memory: BTreeMap<String, Value>,
    pub keepsakes: BTreeMap<String, Value>,
    pub outputs: BTreeMap<String, Output>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct End {
    pub state: StepState,
    pub detail: String,
    pub millis: u64,
    /// Of the step's text and all that it refers to.
    pub digest: String,
    /// The same without its secret inputs.
    pub public_digest: String,
    /// The id of the cluster that a `once` step was done beside.
    pub cluster: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub value: String,
    pub secret: bool,
}

/// An object in any version of its API: `GROUP/KIND/NAMESPACE/NAME`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(pub String);

/// An object that the plan made, or may have.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub step: String,
    pub uid: Option<String>,
    /// When writes were begun whose answers were never recorded.
    pub unanswered: Vec<i64>,
}

impl Past {
    pub fn take_in(&mut self, record: Record) {
        match record {
            Record::Past(past) => *self = *past,
            Record::Cluster { cluster, replaces } => {
                self.cluster = Some(cluster);
                self.objects.retain(|_, _| !replaces);
            }
            Record::Kubeconfig(path) => self.kubeconfig = Some(path),
            Record::Start { step, inputs } => {
                self.inputs.extend(inputs);
                let step = self.step(step);
                (step.end, step.unfinished) = Default::default();
            }
            Record::Visit { step } => self.step(step).visited_cluster = true,
            Record::Intent { step, effect, what, in_cluster } => {
                let step = self.step(step);
                step.unfinished.insert(effect, what);
                step.acted_outside |= !in_cluster;
            }
            Record::Result { step, effect, .. } => drop(self.step(step).unfinished.remove(&effect)),
            Record::Claim { step, objects, at } => {
                for object in objects {
                    let unclaimed = || Claim { step: step.clone(), uid: None, unanswered: Vec::new() };
                    self.objects.entry(object).or_insert_with(unclaimed).unanswered.push(at);
                }
            }
            Record::Owner { object, uid: None, .. } => drop(self.objects.remove(&object)),
            Record::Owner { step, object, uid } => {
                self.objects.insert(object, Claim { step, uid, unanswered: Vec::new() });
            }
            Record::Memory { step, key, value: Value::Null } => drop(self.step(step).memory.remove(&key)),
            Record::Memory { step, key, value } => drop(self.step(step).memory.insert(key, value)),
            Record::Keepsake { step, key, value } => {
                let former = self.step(step.clone()).keepsakes.insert(key.clone(), value);
                self.retired.extend(former.filter(|value| !value.is_null()).map(|value| (step, key, value)));
            }
            Record::Output { step, key, output } => drop(self.step(step).outputs.insert(key, output)),
            Record::End { step, end } => self.step(step).end = Some(end),
            Record::Undone { step } => {
                let keepsakes = self.steps.remove(&step).unwrap_or_default().keepsakes;
                self.retired.extend(keepsakes.into_iter().map(|(key, value)| (step.clone(), key, value)));
                if self.steps.is_empty() && self.objects.is_empty() {
                    (self.cluster, self.kubeconfig, self.inputs) = Default::default();
                }
            }
        }
    }

    /// The objects that a step made, or may have.
    pub fn claims_of(&self, step: &str) -> Vec<(Name, Claim)> {
        let own = self.objects.iter().filter(|(_, claim)| claim.step == step);
        own.map(|(name, claim)| (name.clone(), claim.clone())).collect()
    }

    fn step(&mut self, name: String) -> &mut StepPast {
        self.steps.entry(name).or_default()
    }
}
