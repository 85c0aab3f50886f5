//! Reading a client's object, and what to do about fields that are unknown or given twice.

use std::collections::BTreeSet;

use bytes::Bytes;

use super::{Write, edit::keeping_reset};
use crate::sim::{
    field_error::quoted,
    json::{Json, go},
    registry::{ResourceType, split_api_version},
    schema::Link,
    status::{Result, Status},
};

/// Go's decoder keeps no more than this many.
const MOST_COMPLAINTS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldValidation {
    Ignore,
    Warn,
    Strict,
}

/// A request's body.
pub struct Received {
    pub value: Json,
    /// The text, if it was JSON. Only that shows the order of fields, and their repeats.
    pub text: Option<Bytes>,
    /// If it was YAML, a complaint for each key that it gave twice.
    pub yaml_repeats: Vec<String>,
}

impl From<Json> for Received {
    fn from(value: Json) -> Self {
        Self { value, text: None, yaml_repeats: Vec::new() }
    }
}

impl Received {
    pub(super) fn yaml_error(&self) -> Option<String> {
        (!self.yaml_repeats.is_empty())
            .then(|| format!("yaml: unmarshal errors:\n  {}", self.yaml_repeats.join("\n  ")))
    }

    /// Repeated fields and then the `unknown` ones or, if `interleaved`, all of them as they come in the text.
    pub(super) fn complaints(&self, unknown: &[String], interleaved: bool) -> Vec<String> {
        let text = self.text.as_ref().filter(|text| !unknown.is_empty() || self.value.lost_members_of(text));
        let mut unplaced: BTreeSet<&String> = unknown.iter().collect();
        let (mut complaints, mut repeated) = (Vec::new(), BTreeSet::new());
        for go::Written { path, is_repeat } in text.and_then(|text| go::scan(text).ok()).unwrap_or_default() {
            if interleaved && unplaced.remove(&path) {
                complaints.push(format!("unknown field {}", quoted(&path)));
            } else if is_repeat && !(interleaved && unknown.contains(&path)) && repeated.insert(path.clone()) {
                complaints.push(format!("duplicate field {}", quoted(&path)));
            }
        }
        let rest = unknown.iter().filter(|path| unplaced.contains(path));
        complaints.extend(rest.map(|path| format!("unknown field {}", quoted(path))));
        complaints.truncate(MOST_COMPLAINTS);
        complaints
    }
}

impl Write<'_> {
    /// Reads the body of a POST or a PUT as a `kind`.
    pub fn decode(&mut self, kind: &ResourceType, received: &Received) -> Result<Json> {
        let mut object = keeping_reset(&received.value);
        for (key, expected) in [("apiVersion", &kind.api_version), ("kind", &kind.kind)] {
            if !kind.is_custom() && object[key].str().is_empty() {
                object.set(key, expected);
            }
        }
        let (api_version, named) = (object["apiVersion"].str(), object["kind"].str());
        let unusable = |why: String| {
            let version = split_api_version(api_version).1;
            Status::bad_request(format!("{named} in version {version:?} cannot be handled as a {}: {why}", kind.kind))
        };
        if !kind.is_custom() && (named != kind.kind || !is_known_version(kind, api_version)) {
            return Err(unusable(why_not_convertible(kind, api_version, named)));
        }
        let mut decoded = kind.decode(&object, &Json::Null).map_err(unusable)?;
        if named != kind.kind {
            // A schema is not held against another kind, which is refused later.
            decoded.unknown.retain(|path| path.starts_with("metadata."));
        }
        self.sent = object.clone();
        let mut complaints = received.complaints(&decoded.unknown, !kind.is_custom());
        if self.validation == FieldValidation::Strict {
            complaints.splice(..0, received.yaml_error());
        } else {
            complaints.splice(..0, received.yaml_repeats.clone());
        }
        self.judge_fields(complaints).map_err(unusable)?;
        if api_version != kind.api_version {
            return Err(Status::bad_request(format!(
                "the API version in the data ({api_version}) does not match the expected API version ({})",
                kind.api_version
            )));
        }
        Ok(decoded.value)
    }

    pub(super) fn judge_fields(&mut self, complaints: Vec<String>) -> Result<(), String> {
        match self.validation {
            FieldValidation::Strict if !complaints.is_empty() => {
                return Err(format!("strict decoding error: {}", complaints.join(", ")));
            }
            FieldValidation::Warn => self.warnings.extend(complaints),
            _ => {}
        }
        Ok(())
    }
}

/// The API server still decodes the versions that it once served.
fn is_known_version(kind: &ResourceType, api_version: &str) -> bool {
    let (group, version) = split_api_version(api_version);
    let was_served =
        !group.is_empty() && version.contains("beta") && (group == kind.resource.group || group == "extensions");
    api_version == kind.api_version || was_served || Link::of_kind(api_version, &kind.kind).is_some()
}

fn why_not_convertible(kind: &ResourceType, api_version: &str, named: &str) -> String {
    let package = kind.resource.group.split('.').next().filter(|name| !name.is_empty()).unwrap_or("core");
    let is_list =
        named.strip_suffix("List").is_some_and(|item| item.is_empty() || Link::of_kind(api_version, item).is_some());
    let list_type = is_list.then(|| format!("{}.{named}", split_api_version(api_version).1));
    match Link::of_kind(api_version, named).map(|other| other.go_type.to_string()).or(list_type) {
        Some(other) => format!("converting ({other}) to ({package}.{}): unknown conversion", kind.kind),
        None => format!(
            "no kind {named:?} is registered for version {api_version:?} in scheme \"pkg/api/legacyscheme/scheme.go:30\""
        ),
    }
}
