//! Making, scaling, numbering and deleting a Deployment's ReplicaSets.

use super::{Rollout, wanted};
use crate::sim::{
    controllers::{ownership, revisions},
    json::{Json, format_str, json},
    resource::REPLICA_SETS,
    status::Result,
};

const HASH_LABEL: &str = "pod-template-hash";
const REVISION: &str = "deployment.kubernetes.io/revision";
const REVISION_HISTORY: &str = "deployment.kubernetes.io/revision-history";
pub const DESIRED_REPLICAS: &str = "deployment.kubernetes.io/desired-replicas";
pub const MAX_REPLICAS: &str = "deployment.kubernetes.io/max-replicas";
/// The annotations of a Deployment that its ReplicaSets do not inherit.
const NOT_INHERITED: [&str; 6] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "deprecated.deployment.rollback.to",
    REVISION,
    REVISION_HISTORY,
    DESIRED_REPLICAS,
    MAX_REPLICAS,
];

pub fn has_template_of(set: &Json, deployment: &Json) -> bool {
    let (left, right) = (&set["spec"]["template"], &deployment["spec"]["template"]);
    let unhashed = |template: &Json| {
        let mut metadata = template["metadata"].clone();
        metadata.at("labels").remove(HASH_LABEL);
        metadata
    };
    left["spec"] == right["spec"] && unhashed(left) == unhashed(right)
}

/// The number in one of a set's annotations.
pub fn annotated(set: &Json, key: &str) -> Option<i64> {
    set.annotations()[key].str().parse::<i32>().ok().map(i64::from)
}

fn revision(set: &Json) -> i64 {
    annotated(set, REVISION).unwrap_or_default()
}

impl Rollout<'_, '_> {
    /// Gives `set` the Deployment's annotations, and the highest revision, which is how a rollback shows.
    fn mark_as_new(&self, set: &mut Json) {
        let next = self.old().into_iter().map(|position| revision(&self.sets[position])).max().unwrap_or_default() + 1;
        let former = revision(set);
        let mut annotations = set.annotations().clone();
        for (key, value) in self.deployment.annotations().entries() {
            if !NOT_INHERITED.contains(&key.as_str()) {
                annotations.set(key, value);
            }
        }
        if former < next {
            annotations.set(REVISION, next.to_string());
            if former > 0 {
                let history = annotations[REVISION_HISTORY].as_str().map(|earlier| format!("{earlier},{former}"));
                annotations.set(REVISION_HISTORY, history.unwrap_or_else(|| former.to_string()));
            }
        }
        set.at("metadata").set("annotations", annotations);
        set.at("spec").set_or_remove("minReadySeconds", &self.deployment["spec"]["minReadySeconds"]);
    }

    fn note_size(&self, set: &mut Json, replicas: i64) {
        set.at("spec").set("replicas", replicas);
        let annotations = set.at("metadata").at("annotations");
        annotations.set(DESIRED_REPLICAS, self.replicas().to_string());
        annotations.set(MAX_REPLICAS, (self.replicas() + self.max_surge()).to_string());
    }

    fn take_revision_of(&mut self, new: usize) {
        let revision = self.sets[new].annotations()[REVISION].clone();
        self.deployment.at("metadata").at("annotations").set(REVISION, revision);
    }

    pub(super) fn refresh_new_set(&mut self) -> Result<()> {
        let Some(new) = self.new else { return Ok(()) };
        let mut set = self.sets[new].clone();
        self.mark_as_new(&mut set);
        self.sets[new] = self.cx.update(REPLICA_SETS, set)?;
        self.take_revision_of(new);
        if self.deployment.condition("Progressing").is_none() {
            let message = format!("Found new replica set {:?}", self.sets[new].name());
            self.note_progress("True", "FoundNewReplicaSet", &message);
        }
        self.save()
    }

    /// The position of the new set, which is made if there is none.
    pub(super) fn ensure_new_set(&mut self) -> Result<usize> {
        if let Some(new) = self.new {
            return Ok(new);
        }
        let (set, replicas) = self.draft_new_set();
        let name = set.name().to_owned();
        match self.cx.create(REPLICA_SETS, set) {
            Ok(set) => self.sets.push(set),
            Err(status) => {
                if status.reason == "AlreadyExists" {
                    let collisions = self.deployment["status"]["collisionCount"].int() + 1;
                    self.deployment.at("status").set("collisionCount", collisions);
                } else {
                    let message = format!("Failed to create new replica set {name:?}: {}", status.message);
                    self.note_progress("False", "ReplicaSetCreateError", &message);
                    self.cx.warning(&self.deployment, "ReplicaSetCreateError", message);
                }
                self.save()?;
                return Err(status);
            }
        }
        if replicas > 0 {
            let message = format_str!("Scaled up replica set {name} from 0 to {replicas}");
            self.cx.normal(&self.deployment, "ScalingReplicaSet", message);
        }
        let new = *self.new.insert(self.sets.len() - 1);
        self.take_revision_of(new);
        self.note_progress("True", "NewReplicaSetCreated", &format!("Created new replica set {name:?}"));
        self.save()?;
        Ok(new)
    }

    fn draft_new_set(&self) -> (Json, i64) {
        let spec = &self.deployment["spec"];
        let hash = revisions::hash(&spec["template"], self.deployment["status"]["collisionCount"].int());
        let (mut template, mut selector) = (spec["template"].clone(), spec["selector"].clone());
        template.at("metadata").at("labels").set(HASH_LABEL, &hash);
        selector.at("matchLabels").set(HASH_LABEL, &hash);
        let stem: String = self.deployment.name().chars().take(253 - 1 - hash.len()).collect();
        let mut set = json!({
            "metadata": {
                "labels": template.labels(),
                "name": format_str!("{stem}-{hash}"),
                "namespace": self.deployment.namespace(),
                "ownerReferences": [ownership::controlled_by(&self.deployment)],
            },
            "spec": {"selector": selector, "template": template},
        });
        let replicas = self.room_for_new(0);
        self.mark_as_new(&mut set);
        self.note_size(&mut set, replicas);
        (set, replicas)
    }

    /// Scales a set, and says whether its size changed.
    pub(super) fn scale(&mut self, position: usize, replicas: i64) -> Result<bool> {
        let mut set = self.sets[position].clone();
        let before = wanted(&set);
        self.note_size(&mut set, replicas);
        self.sets[position] = self.cx.update(REPLICA_SETS, set)?;
        if before != replicas {
            let (way, name) = (if before < replicas { "up" } else { "down" }, self.sets[position].name());
            let message = format_str!("Scaled {way} replica set {name} from {before} to {replicas}");
            self.cx.normal(&self.deployment, "ScalingReplicaSet", message);
        }
        Ok(before != replicas)
    }

    pub(super) fn trim_history(&mut self) -> Result<()> {
        let mut old: Vec<&Json> = self.old().into_iter().map(|position| &self.sets[position]).collect();
        old.retain(|set| !set.is_deleting());
        old.sort_by_key(|set| revision(set));
        let limit = usize::try_from(self.deployment["spec"]["revisionHistoryLimit"].int()).unwrap_or(usize::MAX);
        old.truncate(old.len().saturating_sub(limit));
        old.retain(|set| wanted(set) == 0 && set["status"]["replicas"].int() == 0);
        old.into_iter().try_for_each(|set| self.cx.delete(REPLICA_SETS, set))
    }
}
