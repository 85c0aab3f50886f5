//! What a subject wrote to a cluster, in a form that two runs can be compared by.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde_json::Value;
use wildmatch::WildMatch;

use crate::{
    fault::{
        admin::{self, Admin, escape, text},
        secrets::is_release_record,
    },
    trace::Sent,
};

/// These come and go in any sound install.
const LEFT_OUT: [&str; 5] = ["events", "pods", "leases", "certificatesigningrequests", "bindings"];

/// Fields that the cluster, a controller or a client's own bookkeeping fills in.
const NOT_THE_SUBJECTS: [&str; 27] = [
    "status",
    "metadata.uid",
    "metadata.resourceVersion",
    "metadata.generation",
    "metadata.creationTimestamp",
    "metadata.managedFields",
    "metadata.finalizers",
    "metadata.ownerReferences[*].uid",
    "metadata.annotations.kubectl.kubernetes.io/last-applied-configuration",
    "metadata.annotations.kubernetes.io/change-cause",
    "metadata.annotations.kubernetes.io/service-account.uid",
    "metadata.annotations.deployment.kubernetes.io/*",
    "metadata.annotations.deprecated.daemonset.template.generation",
    "metadata.annotations.pv.kubernetes.io/*",
    "metadata.annotations.volume.*kubernetes.io/*",
    "*.annotations.kubesquall.dev/*",
    "*.annotations.kubectl.kubernetes.io/restartedAt",
    "*abels.*controller-uid",
    "spec.clusterIP*",
    "spec.ports[*].nodePort",
    "spec.healthCheckNodePort",
    "spec.volumeName",
    "spec.claimRef",
    "spec.storageClassName",
    "spec.selector.matchLabels.*controller-uid",
    "*.caBundle",
    "secrets",
];

/// An object that a request is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub resource: String,
    pub namespace: String,
    /// Empty for all that are made with `generateName`.
    pub name: String,
    /// Such as `/apis/apps/v1`.
    root: String,
}

impl Key {
    pub fn of(sent: &Sent) -> Self {
        let info = &sent.info;
        let root = if info.group.is_empty() { "/api".into() } else { format!("/apis/{}", info.group) };
        let (resource, namespace) = (info.resource.to_string(), info.namespace.to_string());
        Self { resource, namespace, name: sent.object.clone(), root: format!("{root}/{}", info.version) }
    }

    /// The objects that those requests wrote to, less those that are not compared.
    pub fn written<'a>(requests: impl Iterator<Item = &'a Sent>) -> BTreeSet<Self> {
        let counts = |sent: &&Sent| {
            sent.writes
                && matches!(&*sent.info.subresource, "" | "scale")
                && !LEFT_OUT.contains(&&*sent.info.resource)
                && !is_release_record(&sent.object)
        };
        requests.filter(counts).map(Self::of).collect()
    }

    pub fn is_workload(&self) -> bool {
        matches!(
            (&*self.root, &*self.resource),
            ("/apis/apps/v1", "deployments" | "statefulsets" | "daemonsets") | ("/apis/batch/v1", "jobs")
        ) && !self.name.is_empty()
    }

    pub fn path(&self) -> String {
        let within = if self.namespace.is_empty() { String::new() } else { format!("/namespaces/{}", self.namespace) };
        format!("{}{within}/{}/{}", self.root, self.resource, escape(&self.name)).trim_end_matches('/').into()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.name {
            "" => write!(f, "{} with generated names", self.resource)?,
            name => write!(f, "{}/{name}", self.resource)?,
        }
        if self.namespace.is_empty() { Ok(()) } else { write!(f, " in {}", self.namespace) }
    }
}

/// An object's values, by the path to each.
pub type Fields = BTreeMap<String, String>;

/// Follows the path of a list that holds the same item more than once.
pub const REPEATS: &str = "[repeats]";

/// What there is of some objects.
#[derive(Clone, Default)]
pub struct State {
    /// Those that the subject wrote to in this run.
    pub written: BTreeSet<Key>,
    /// Those that exist, but for the generated.
    pub objects: BTreeMap<Key, Fields>,
    /// How many have generated names.
    pub generated: BTreeMap<Key, usize>,
    /// Those that remove themselves after a while, and so may be there or not.
    pub fleeting: BTreeSet<Key>,
}

impl State {
    /// Reads the `written` objects and `others`.
    pub async fn read(admin: &Admin, written: BTreeSet<Key>, others: &BTreeSet<Key>) -> Result<Self, admin::Error> {
        let left_out = NOT_THE_SUBJECTS.map(WildMatch::new);
        let is_going = |object: &Value| !object["metadata"]["deletionTimestamp"].is_null();
        let is_fleeting = |object: &Value| !object["spec"]["ttlSecondsAfterFinished"].is_null();
        let mut state = Self::default();
        for key in written.union(others) {
            if key.name.is_empty() {
                let is_generated = |object: &&Value| {
                    let metadata = &object["metadata"];
                    !text(&metadata["generateName"]).is_empty() && metadata["ownerReferences"].is_null()
                };
                let found = admin.list(&key.path()).await?;
                state.generated.insert(key.clone(), found.iter().filter(is_generated).count());
                state.fleeting.extend(found.iter().any(is_fleeting).then(|| key.clone()));
            } else if let Some(object) = admin.get(&key.path()).await?.filter(|object| !is_going(object)) {
                state.fleeting.extend(is_fleeting(&object).then(|| key.clone()));
                flatten(&object, &mut String::new(), &left_out, state.objects.entry(key.clone()).or_default());
            }
        }
        Ok(Self { written, ..state })
    }
}

fn flatten(value: &Value, path: &mut String, left_out: &[WildMatch], fields: &mut Fields) {
    let length = path.len();
    match value {
        // A schema is one value: a CRD's has thousands of fields, and none of them is the cluster's.
        Value::Object(_) if path.ends_with(".openAPIV3Schema") => {
            fields.insert(
                path.clone(),
                format!("a schema with hash {:x}", xxhash_rust::xxh3::xxh3_64(value.to_string().as_bytes())),
            );
        }
        Value::Object(members) => {
            let is_aggregated = length == 0 && members.contains_key("aggregationRule");
            for (key, member) in members.iter().filter(|(key, _)| !is_aggregated || *key != "rules") {
                path.extend([if length == 0 { "" } else { "." }, key]);
                if !left_out.iter().any(|pattern| pattern.matches(path)) {
                    flatten(member, path, left_out, fields);
                }
                path.truncate(length);
            }
        }
        Value::Array(items) => {
            let distinct: BTreeSet<String> = items.iter().map(Value::to_string).collect();
            if distinct.len() < items.len() {
                fields.insert(format!("{path}{REPEATS}"), (items.len() - distinct.len()).to_string());
            }
            for (index, item) in items.iter().enumerate() {
                path.push_str(&format!("[{index}]"));
                flatten(item, path, left_out, fields);
                path.truncate(length);
            }
        }
        Value::Null => {}
        Value::String(text) => drop(fields.insert(path.clone(), text.clone())),
        other => drop(fields.insert(path.clone(), other.to_string())),
    }
}
