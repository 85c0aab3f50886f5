//! The history of a StatefulSet's or a DaemonSet's templates, kept in ControllerRevisions.

use super::{context::Context, index::Selection, ownership};
use crate::sim::{
    json::{Json, Str, format_str, json},
    resource::CONTROLLER_REVISIONS,
    status::Result,
};

/// The label that says which revision a pod was made from.
pub const POD_LABEL: &str = "controller-revision-hash";

/// A short name for a template, in the letters that Kubernetes uses for one.
pub fn hash(template: &Json, collisions: i64) -> Str {
    const LETTERS: &[u8] = b"456789bcdf";
    let number = xxhash_rust::xxh3::xxh3_64_with_seed(&template.to_vec(), collisions.unsigned_abs()) as u32;
    number.to_string().bytes().map(|digit| char::from(LETTERS[usize::from(digit - b'0')])).collect()
}

/// The template that a revision holds.
pub fn template(revision: &Json) -> Json {
    let mut template = revision["data"]["spec"]["template"].clone();
    template.remove("$patch");
    template
}

pub struct History {
    /// The revision of the owner's present template.
    pub latest: Json,
    /// Oldest first.
    pub earlier: Vec<Json>,
}

impl History {
    /// Finds the owner's revisions, and makes its present template the latest. `hash_label` marks a new revision.
    pub fn record(cx: &mut Context, owner: &Json, hash_label: &str) -> Result<Self> {
        let wanted = &owner["spec"]["template"];
        let mut earlier = cx.claim(owner, CONTROLLER_REVISIONS, &Selection::new(&owner["spec"]["selector"]))?;
        earlier.sort_by_key(|revision| revision["revision"].int());
        let same = earlier.iter().rposition(|revision| template(revision) == *wanted).map(|at| earlier.remove(at));
        let next = earlier.last().map_or(0, |revision| revision["revision"].int()).saturating_add(1);
        let latest = match same {
            Some(mut revision) => {
                revision.set("revision", revision["revision"].int().max(next));
                cx.update(CONTROLLER_REVISIONS, revision)?
            }
            None => {
                let name = |hash: &Str| format_str!("{}-{hash}", owner.name());
                let free =
                    |hash: &Str| cx.world.store.get(CONTROLLER_REVISIONS, owner.namespace(), &name(hash)).is_none();
                let hash = (0..).map(|collisions| hash(wanted, collisions)).find(free).unwrap_or_default();
                let mut patch = wanted.clone();
                patch.set("$patch", "replace");
                let mut metadata = json!({
                    "labels": wanted.labels(),
                    "name": name(&hash),
                    "namespace": owner.namespace(),
                    "ownerReferences": [ownership::controlled_by(owner)],
                });
                metadata.at("labels").set(hash_label, hash);
                metadata.set_or_remove("annotations", owner.annotations());
                let revision = json!({"data": {"spec": {"template": patch}}, "metadata": metadata, "revision": next});
                cx.create(CONTROLLER_REVISIONS, revision)?
            }
        };
        Ok(Self { latest, earlier })
    }

    /// Deletes the oldest of the revisions that are not in use, down to the owner's limit.
    pub fn truncate(&self, cx: &mut Context, owner: &Json, in_use: impl Fn(&Json) -> bool) -> Result<()> {
        let unused: Vec<&Json> = self.earlier.iter().filter(|revision| !in_use(revision)).collect();
        let limit = usize::try_from(owner["spec"]["revisionHistoryLimit"].int()).unwrap_or(usize::MAX);
        let surplus = unused.len().saturating_sub(limit);
        unused[..surplus].iter().try_for_each(|revision| cx.delete(CONTROLLER_REVISIONS, revision))
    }
}
