//! Server-side apply, and the record of ownership that every other write keeps for it.

mod check;
mod owners;
mod set;
mod walk;

use std::sync::LazyLock;

use jiff::Timestamp;
pub use owners::{Owner, Owners};
pub use set::FieldSet;
use walk::Comparison;

use crate::sim::{
    field_error::ordered,
    json::Json,
    schema::Schema,
    status::{Result, Status},
};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const ANNOTATION_BYTES: usize = 256 * 1024;

/// What names an object, or is the server's own, has no owner.
static UNOWNED: LazyLock<FieldSet> = LazyLock::new(|| {
    let metadata =
        ["name", "namespace", "creationTimestamp", "selfLink", "uid", "generation", "managedFields", "resourceVersion"];
    let top = ["apiVersion", "kind", "metadata"].map(|name| FieldSet::of_path(&[name]));
    let all = metadata.map(|name| FieldSet::of_path(&["metadata", name])).into_iter().chain(top);
    all.fold(FieldSet::default(), |all, path| all.union(&path))
});

/// Paths of field names.
pub type Paths = &'static [&'static [&'static str]];

/// One writer of one kind of object.
pub struct Manager<'a> {
    pub name: &'a str,
    pub api_version: &'a str,
    pub subresource: &'a str,
    pub schema: &'a Schema,
    /// What the write cannot change.
    pub ignored: Paths,
    /// The object before anything was set: Go's zero value.
    pub blank: &'a Json,
    pub now: Timestamp,
}

impl Manager<'_> {
    /// Gives the writer whatever `new` changes in `live`, which is blank for a creation.
    pub fn record_update(&self, live: &Json, new: &mut Json) {
        let untouched = new["metadata"]["managedFields"].is_same(&live["metadata"]["managedFields"]);
        let claimed = (self.subresource.is_empty() && !untouched).then(|| Owners::claimed_by(new)).flatten();
        let mut owners = claimed.unwrap_or_else(|| Owners::of(live));
        // An object whose record was cleared stays untracked until it is next applied.
        if !owners.0.is_empty() || live.uid().is_empty() {
            self.update(&mut owners, self.name, live, new);
        }
        owners.write_into(new);
    }

    fn update(&self, owners: &mut Owners, name: &str, live: &Json, new: &Json) {
        let comparison = self.compare(live, new);
        owners.cede(&comparison);
        let mut writer = Owner::new(name, "Update", self.api_version, self.subresource);
        let taken = comparison.changed.minus(&UNOWNED);
        // An account's secrets are the one list whose items lose their key in storage, if it is empty.
        if taken.has_keyless_item() || live["secrets"].items().iter().any(|secret| secret["name"].is_null()) {
            // The API server's merge library cannot read such an object, and the server then drops the whole record.
            owners.0.clear();
        } else if !taken.is_empty() {
            writer.fields = owners.take(&writer).map(|before| before.fields).unwrap_or_default().union(&taken);
            writer.entry.set("time", self.now);
            owners.0.push(writer);
        }
        owners.cap_updaters();
    }

    /// Whether `applied` fits the schema, in the words of the API server's merge library.
    pub fn check(&self, applied: &Json) -> Result<(), String> {
        check::check(self.schema, applied)
    }

    /// `live` with `applied` laid over it, less what the writer applied before and no longer does.
    pub fn apply(&self, live: &Json, applied: &Json, force: bool) -> Result<Json> {
        let mut owners = Owners::of(live);
        if owners.0.is_empty() {
            self.update(&mut owners, "before-first-apply", self.blank, live);
        }
        owners.0.iter_mut().for_each(|owner| owner.fields = owner.fields.fitted_to(self.schema));
        let mut writer = Owner::new(self.name, "Apply", self.api_version, self.subresource);
        let before = owners.take(&writer);
        writer.fields = self.within_reach(walk::fields_of(self.schema, applied));

        let mut merged = walk::merge(self.schema, live, applied);
        if let Some(before) = before.as_ref().filter(|before| !before.fields.minus(&writer.fields).is_empty()) {
            let owned = owners.0.iter().fold(writer.fields.clone(), |all, owner| all.union(&owner.fields));
            merged = self.prune(&merged, &before.fields, &owned);
        }
        let comparison = self.compare(live, &merged);
        if !force && let Some(conflict) = owners.conflict(&comparison.changed.minus(&self.inherited(live))) {
            return Err(conflict);
        }
        owners.cede(&comparison);

        let time =
            if merged == *live { before.map(|before| before.entry["time"].clone()) } else { Some(self.now.into()) };
        writer.entry.set_or_remove("time", time);
        writer.fields = writer.fields.minus(&UNOWNED);
        owners.0.push(writer);
        owners.write_into(&mut merged);
        self.refresh_last_applied(&mut merged, applied);
        Ok(merged)
    }

    /// An object that has no owners yet is read before anything is applied to it, and may turn out unreadable.
    pub fn refuse_keyless_items(&self, live: &Json) -> Result<()> {
        if !live["metadata"]["managedFields"].items().is_empty()
            || !walk::fields_of(self.schema, live).has_keyless_item()
        {
            return Ok(());
        }
        let (group, version) = self.api_version.split_once('/').unwrap_or(("", self.api_version));
        self.check(live).map_err(|why| {
            Status::plain(format!(
                "failed to create manager for existing fields: failed to convert new object ({}/{}; {group}/{version}, \
                 Kind={}) to smd typed: {why}",
                live.namespace(),
                live.name(),
                live["kind"].str()
            ))
        })
    }

    fn prune(&self, merged: &Json, before: &FieldSet, owned: &FieldSet) -> Json {
        let enclosed = |fields: &FieldSet| fields.with_enclosing_fields(self.schema);
        let all = enclosed(&walk::fields_of(self.schema, merged));
        let lost_by = |unwanted: &FieldSet| {
            all.minus(&enclosed(&walk::fields_of(self.schema, &walk::remove(self.schema, merged, unwanted))))
        };
        let before = enclosed(before);
        let ownerless = lost_by(&before).minus(&enclosed(owned));
        walk::remove(self.schema, merged, &lost_by(&ownerless).intersection(&before))
    }

    fn compare(&self, live: &Json, new: &Json) -> Comparison {
        let Comparison { changed, removed } = walk::compare(self.schema, Some(live), Some(new));
        Comparison { changed: self.within_reach(changed), removed: self.within_reach(removed) }
    }

    fn within_reach(&self, fields: FieldSet) -> FieldSet {
        self.ignored.iter().fold(fields, |fields, path| fields.without_tree(path))
    }

    /// What kubectl applied on the client's side, and nobody has changed since, it may take over without force.
    fn inherited(&self, live: &Json) -> FieldSet {
        let annotation = live.annotations()[LAST_APPLIED].as_str().filter(|_| self.name == "kubectl");
        let last = annotation.and_then(|text| Json::parse(text.as_bytes()).ok());
        last.filter(|last| last["apiVersion"] == self.api_version && self.check(last).is_ok())
            .map(|last| {
                let Comparison { changed, removed } = walk::compare(self.schema, Some(&last), Some(live));
                walk::fields_of(self.schema, &last).minus(&changed).minus(&removed)
            })
            .unwrap_or_default()
    }

    /// Keeps kubectl's annotation true, so that a user can go back to applying on the client's side.
    fn refresh_last_applied(&self, merged: &mut Json, applied: &Json) {
        if self.name != "kubectl" || merged.annotations()[LAST_APPLIED].str().is_empty() {
            return;
        }
        let mut applied = applied.clone();
        if applied.annotations().get(LAST_APPLIED).is_some() {
            applied.at("metadata").at("annotations").remove(LAST_APPLIED);
        }
        let annotations = merged.at("metadata").at("annotations");
        annotations.set(LAST_APPLIED, ordered(&applied, &[]) + "\n");
        if annotations.entries().map(|(key, value)| key.len() + value.str().len()).sum::<usize>() > ANNOTATION_BYTES {
            annotations.remove(LAST_APPLIED);
        }
    }
}

/// Whether two objects differ in no more than the times of their `managedFields`, which is not worth a revision.
pub fn differ_only_in_times(old: &Json, new: &Json) -> bool {
    fn same_but(left: &Json, right: &Json, skipped: &str) -> bool {
        left.entries().filter(|(key, _)| *key != skipped).eq(right.entries().filter(|(key, _)| *key != skipped))
    }
    let (before, after) = (old["metadata"]["managedFields"].items(), new["metadata"]["managedFields"].items());
    same_but(old, new, "metadata")
        && same_but(&old["metadata"], &new["metadata"], "managedFields")
        && before.len() == after.len()
        && after.iter().all(|entry| before.iter().any(|other| same_but(entry, other, "time")))
}
