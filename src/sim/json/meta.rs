//! Reading the parts that every Kubernetes object has.

use jiff::Timestamp;

use super::Json;

impl Json {
    pub fn name(&self) -> &str {
        self["metadata"]["name"].str()
    }

    pub fn namespace(&self) -> &str {
        self["metadata"]["namespace"].str()
    }

    pub fn uid(&self) -> &str {
        self["metadata"]["uid"].str()
    }

    pub fn labels(&self) -> &Json {
        &self["metadata"]["labels"]
    }

    pub fn annotations(&self) -> &Json {
        &self["metadata"]["annotations"]
    }

    pub fn owners(&self) -> &[Json] {
        self["metadata"]["ownerReferences"].items()
    }

    pub fn finalizers(&self) -> &[Json] {
        self["metadata"]["finalizers"].items()
    }

    pub fn is_deleting(&self) -> bool {
        !self["metadata"]["deletionTimestamp"].is_null()
    }

    /// The status condition of that type.
    pub fn condition(&self, kind: &str) -> Option<&Json> {
        self["status"]["conditions"].items().iter().find(|condition| condition["type"] == kind)
    }

    /// Whether the status condition of that type is `True`.
    pub fn holds(&self, kind: &str) -> bool {
        self.condition(kind).is_some_and(|condition| condition["status"] == "True")
    }

    pub fn as_time(&self) -> Option<Timestamp> {
        self.as_str()?.parse().ok()
    }
}

impl From<Timestamp> for Json {
    /// In whole seconds, as `metav1.Time` is written.
    fn from(time: Timestamp) -> Self {
        smol_str::format_smolstr!("{time:.0}").into()
    }
}
