//! Behaviours as their files give them. README.md describes the format.

use std::{collections::BTreeMap, path::PathBuf};

use kubesquall::{image::Image, period::Period};
use serde::Deserialize;
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Failure, path::Path};

/// How much of a cluster a behaviour runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    #[default]
    Bare,
    Controllers,
    Node,
}

/// A sequence of requests whose answers must be the same on the simulator and on a real cluster.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Behaviour {
    #[serde(skip)]
    pub area: String,
    #[serde(skip)]
    pub name: String,
    /// The steps as written.
    #[serde(rename = "steps")]
    pub source: Vec<Value>,
    #[serde(skip)]
    pub steps: Vec<Step>,
    pub cluster: Tier,
    pub alone: bool,
    pub images: BTreeMap<String, Image>,
    /// For the manifests. A behaviour of the suite may leave nothing out.
    #[serde(skip)]
    pub ignore: Vec<Path>,
    pub unordered: Vec<Path>,
}

/// One request, and what to keep of its answer.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    #[serde(skip)]
    pub verb: String,
    #[serde(skip)]
    pub target: String,
    #[serde(skip)]
    pub body: Value,
    #[serde(rename = "as")]
    pub saved_as: Option<String>,
    #[serde(rename = "type")]
    pub content_type: Option<String>,
    pub accept: Option<String>,
    pub headers: BTreeMap<String, Value>,
    pub token: Option<String>,
    pub protobuf: Option<String>,
    pub set: BTreeMap<String, Value>,
    pub until: Option<Until>,
    pub within: Option<Period>,
    pub events: Option<usize>,
    pub open: Option<String>,
    pub quiet: bool,
    pub unordered: Vec<Path>,
}

/// The answer that a request is repeated for.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a status code, or a map from paths to values")]
pub enum Until {
    Code(u16),
    Fields(BTreeMap<String, Value>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Area {
    #[serde(default)]
    cluster: Tier,
    #[serde(default)]
    unordered: Vec<Path>,
    /// A place for YAML anchors.
    #[serde(default, rename = "define")]
    _define: serde::de::IgnoredAny,
    behaviours: BTreeMap<String, Value>,
}

/// The folder of this suite.
pub fn home() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/conformance")
}

/// Reads YAML in which only `true` and `false` are booleans.
pub fn yaml_options() -> serde_saphyr::Options {
    let mut options = serde_saphyr::Options::default();
    options.strict_booleans = true;
    options.legacy_octal_numbers = true;
    options.budget = None;
    options
}

/// The behaviours in `behaviours/AREA.yaml`.
pub fn load(area: &str) -> Result<Vec<Behaviour>, Failure> {
    let text = std::fs::read_to_string(home().join(format!("behaviours/{area}.yaml")))?;
    let file: Area = serde_saphyr::from_str_with_options(&text, yaml_options())?;
    let read = |(name, written): (String, Value)| {
        let mut fields = match written {
            Value::Object(fields) => fields,
            steps => Map::from_iter([("steps".to_owned(), steps)]),
        };
        fields.entry("cluster").or_insert_with(|| file.cluster.to_string().into());
        let mut behaviour = Behaviour::new(area, &name, fields.into()).map_err(|error| format!("{name}: {error}"))?;
        behaviour.unordered.extend(file.unordered.iter().cloned());
        Ok(behaviour)
    };
    file.behaviours.into_iter().map(read).collect()
}

impl Behaviour {
    pub fn new(area: &str, name: &str, written: Value) -> Result<Self, Failure> {
        let mut behaviour: Self = serde_json::from_value(written)?;
        (behaviour.area, behaviour.name) = (area.to_owned(), name.to_owned());
        behaviour.source = behaviour.source.into_iter().flat_map(flatten).collect();
        behaviour.steps = behaviour.source.iter().map(Step::parse).collect::<Result<_, _>>()?;
        if behaviour.steps.is_empty() {
            return Err("it has no steps".into());
        }
        Ok(behaviour)
    }

    pub fn title(&self) -> String {
        format!("{}::{}", self.area, self.name)
    }

    /// Ten characters that no other behaviour has, and that are the same in every run.
    pub fn namespace(&self) -> String {
        format!("ns{:08x}", xxh3_64(self.title().as_bytes()) as u32)
    }

    /// Changes whenever a recording must be made again. `unordered` acts on a recording as it is.
    pub fn digest(&self) -> String {
        let mut steps = self.source.clone();
        for step in steps.iter_mut().filter_map(Value::as_object_mut) {
            step.retain(|key, _| key != "unordered");
        }
        format!("{:08x}", xxh3_64(format!("{}{}", self.cluster, Value::from(steps)).as_bytes()) as u32)
    }
}

/// An alias to a list of steps stands for those steps.
fn flatten(step: Value) -> Vec<Value> {
    match step {
        Value::Array(steps) => steps.into_iter().flat_map(flatten).collect(),
        step => vec![step],
    }
}

impl Step {
    pub fn parse(written: &Value) -> Result<Self, Failure> {
        let mut options = match written {
            Value::String(line) => Map::from_iter([(line.clone(), Value::Null)]),
            Value::Object(fields) => fields.clone(),
            other => return Err(format!("expected a step, found {other}").into()),
        };
        let line = options.keys().find(|key| key.contains(' ')).cloned().unwrap_or_default();
        let (verb, target) = line.split_once(' ').ok_or_else(|| format!("no `METHOD /path` in {written}"))?;
        let body = options.remove(&line).unwrap_or_default();
        let step: Self = serde_json::from_value(options.into()).map_err(|error| format!("{line}: {error}"))?;
        Ok(Self { verb: verb.to_owned(), target: target.trim().to_owned(), body, ..step })
    }
}
