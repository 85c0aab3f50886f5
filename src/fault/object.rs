//! Naming an object and telling what state it is in.
//!
//! Verdicts rest on this, so it shares nothing with the engine's readiness or the simulator's controllers.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// `KIND/NAME` in any namespace, or `NAMESPACE/KIND/NAME`. KIND is anything that kubectl takes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct ObjectName {
    pub(crate) namespace: Option<String>,
    pub(crate) kind: String,
    pub(crate) name: String,
}

impl FromStr for ObjectName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (namespace, kind, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => (None, kind, name),
            [namespace, kind, name] => (Some(namespace), kind, name),
            _ => (None, "", ""),
        };
        if kind.is_empty() || name.is_empty() || namespace == Some("") || text.contains(char::is_whitespace) {
            return Err(format!("expected KIND/NAME or NAMESPACE/KIND/NAME, found `{text}`"));
        }
        Ok(Self { namespace: namespace.map(String::from), kind: kind.into(), name: name.into() })
    }
}

impl TryFrom<String> for ObjectName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<ObjectName> for String {
    fn from(name: ObjectName) -> Self {
        name.to_string()
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(namespace) = &self.namespace {
            write!(f, "{namespace}/")?;
        }
        write!(f, "{}/{}", self.kind, self.name)
    }
}

/// A state that an object can be in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectState {
    /// It exists.
    Present,
    /// It does not exist.
    Absent,
    /// It does its job: a workload has all its pods, a Job is complete, a claim is bound.
    Ready,
    /// Its status condition of this type is true.
    Condition(String),
}

impl FromStr for ObjectState {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "present" => Ok(Self::Present),
            "absent" => Ok(Self::Absent),
            "ready" => Ok(Self::Ready),
            _ if text.starts_with(char::is_uppercase) => Ok(Self::Condition(text.into())),
            _ => Err(format!("expected present, absent, ready or a condition such as Available, found `{text}`")),
        }
    }
}

impl fmt::Display for ObjectState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Present => "present",
            Self::Absent => "absent",
            Self::Ready => "ready",
            Self::Condition(kind) => kind,
        })
    }
}

impl ObjectState {
    /// Whether `found`, the objects that go by some name, are in this state.
    pub(crate) fn holds(&self, found: &[Value]) -> bool {
        match self {
            Self::Absent => found.is_empty(),
            _ if found.is_empty() => false,
            Self::Present => true,
            Self::Ready => found.iter().all(is_ready),
            Self::Condition(kind) => found.iter().all(|object| condition(object, kind) == Some(true)),
        }
    }
}

/// Whether the condition is true, if the object has it.
pub(crate) fn condition(object: &Value, kind: &str) -> Option<bool> {
    let conditions = object["status"]["conditions"].as_array()?;
    conditions.iter().find(|condition| condition["type"] == kind).map(|condition| condition["status"] == "True")
}

pub(crate) fn is_ready(object: &Value) -> bool {
    let (spec, status) = (&object["spec"], &object["status"]);
    let count = |value: &Value| value.as_i64().unwrap_or_default();
    let current = count(&status["observedGeneration"]) >= count(&object["metadata"]["generation"]);
    let all =
        |wanted: &Value, fields: &[&str]| current && fields.iter().all(|field| count(&status[field]) == count(wanted));
    let holds = |kind| condition(object, kind) == Some(true);
    if !object["metadata"]["deletionTimestamp"].is_null() {
        return false;
    }
    match (object["apiVersion"].as_str().unwrap_or_default(), object["kind"].as_str().unwrap_or_default()) {
        ("apps/v1", "Deployment") => all(&spec["replicas"], &["replicas", "updatedReplicas", "availableReplicas"]),
        ("apps/v1", "StatefulSet" | "ReplicaSet") => all(&spec["replicas"], &["replicas", "readyReplicas"]),
        ("apps/v1", "DaemonSet") => all(&status["desiredNumberScheduled"], &["numberReady"]),
        ("batch/v1", "Job") => holds("Complete"),
        ("v1", "Pod") => holds("Ready") || status["phase"] == "Succeeded",
        ("v1", "PersistentVolumeClaim") => status["phase"] == "Bound",
        ("v1", "Service") => spec["type"] != "LoadBalancer" || status["loadBalancer"]["ingress"].is_array(),
        ("apiextensions.k8s.io/v1", _) => holds("Established"),
        ("apiregistration.k8s.io/v1", _) => holds("Available"),
        _ => condition(object, "Ready") != Some(false),
    }
}
