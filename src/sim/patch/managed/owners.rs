//! An object's `managedFields`: who owns which fields.

use super::{set::FieldSet, walk::Comparison};
use crate::sim::{
    field_error::quoted,
    json::{Json, json},
    status::Status,
};

/// Updaters beyond this many are merged, oldest first.
const MOST_UPDATERS: usize = 10;
const ANCIENT: &str = "ancient-changes";

#[derive(Clone)]
pub struct Owner {
    /// A `ManagedFieldsEntry`, whose `fieldsV1` may be out of date.
    pub entry: Json,
    pub fields: FieldSet,
}

impl Owner {
    pub fn new(manager: &str, operation: &str, api_version: &str, subresource: &str) -> Self {
        let mut entry = json!({"apiVersion": api_version, "fieldsType": "FieldsV1", "operation": operation});
        entry.set_or_remove("manager", (!manager.is_empty()).then_some(manager));
        entry.set_or_remove("subresource", (!subresource.is_empty()).then_some(subresource));
        Self { entry, fields: FieldSet::default() }
    }

    fn applies(&self) -> bool {
        self.entry["operation"] == "Apply"
    }

    /// An applier is the same in every version; an updater is not.
    pub fn is(&self, other: &Owner) -> bool {
        let same = |key: &str| self.entry[key] == other.entry[key];
        same("manager") && same("operation") && same("subresource") && (self.applies() || same("apiVersion"))
    }

    fn texts<const N: usize>(&self, keys: [&str; N]) -> [&str; N] {
        keys.map(|key| self.entry[key].str())
    }

    fn describe(&self) -> String {
        let [manager, subresource, api_version] = self.texts(["manager", "subresource", "apiVersion"]);
        let subresource = if subresource.is_empty() { "" } else { &format!(" with subresource {subresource:?}") };
        let version = if self.applies() { "" } else { &format!(" using {api_version}") };
        format!("{}{subresource}{version}", quoted(manager))
    }
}

#[derive(Clone, Default)]
pub struct Owners(pub Vec<Owner>);

impl Owners {
    pub fn of(object: &Json) -> Self {
        let owner = |entry: &Json| Owner { entry: entry.clone(), fields: FieldSet::from_fields_v1(&entry["fieldsV1"]) };
        Self(object["metadata"]["managedFields"].items().iter().map(owner).collect())
    }

    /// The owners that a client's object claims, unless they are absent or malformed. One empty entry clears them.
    pub fn claimed_by(object: &Json) -> Option<Self> {
        let is_sound = |entry: &Json| {
            matches!(entry["operation"].str(), "Apply" | "Update")
                && !entry["apiVersion"].is_null()
                && entry["fieldsType"] == "FieldsV1"
                && entry.get("fieldsV1").is_none_or(FieldSet::is_fields_v1)
        };
        match object["metadata"]["managedFields"].as_array()? {
            [only] if *only == Json::object() => Some(Self::default()),
            entries => entries.iter().all(is_sound).then(|| Self::of(object)),
        }
    }

    /// Takes out the entry of `who`.
    pub fn take(&mut self, who: &Owner) -> Option<Owner> {
        self.0.extract_if(.., |owner| owner.is(who)).last()
    }

    /// Takes from everyone the fields that a write changed or removed.
    pub fn cede(&mut self, to: &Comparison) {
        for owner in &mut self.0 {
            owner.fields = owner.fields.minus(&to.changed).minus(&to.removed);
        }
    }

    /// The error for changing `changed` without force, if anyone owns part of it.
    pub fn conflict(&self, changed: &FieldSet) -> Option<Status> {
        let mut owners: Vec<&Owner> = self.0.iter().collect();
        owners.sort_by_key(|owner| owner.texts(["manager", "operation", "apiVersion", "subresource"]));
        let (mut causes, mut lines) = (Vec::new(), Vec::new());
        for owner in owners {
            let paths = owner.fields.intersection(changed).paths();
            lines.extend(paths.first().map(|_| format!("conflicts with {}:", owner.describe())));
            for path in paths {
                let message = format!("conflict with {}", owner.describe());
                lines.push(format!("- {path}"));
                causes.push(json!({"reason": "FieldManagerConflict", "message": message, "field": path}));
            }
        }
        let message = match &causes[..] {
            [] => return None,
            [only] => format!("Apply failed with 1 conflict: {}: {}", only["message"].str(), only["field"].str()),
            _ => format!("Apply failed with {} conflicts: {}", causes.len(), lines.join("\n")),
        };
        Some(Status { details: json!({"causes": causes}), ..Status::new(409, "Conflict", message) })
    }

    pub fn cap_updaters(&mut self) {
        self.0.retain(|owner| !owner.fields.is_empty());
        let mut excess = self.0.iter().filter(|owner| !owner.applies()).count().saturating_sub(MOST_UPDATERS);
        if excess == 0 {
            return;
        }
        self.0.sort_by(|left, right| left.texts(["time", "manager"]).cmp(&right.texts(["time", "manager"])));
        let mut kept: Vec<Owner> = Vec::new();
        for owner in std::mem::take(&mut self.0) {
            let same_version =
                |other: &&mut Owner| !other.applies() && other.entry["apiVersion"] == owner.entry["apiVersion"];
            match kept.iter_mut().find(same_version).filter(|_| excess > 0 && !owner.applies()) {
                None => kept.push(owner),
                Some(oldest) => {
                    let mut merged = Owner::new(ANCIENT, "Update", owner.entry["apiVersion"].str(), "");
                    merged.entry.set_or_remove("time", &owner.entry["time"]);
                    *oldest = Owner { fields: oldest.fields.union(&owner.fields), ..merged };
                    excess -= 1;
                }
            }
        }
        self.0 = kept;
    }

    pub fn write_into(mut self, object: &mut Json) {
        const ORDER: [&str; 5] = ["operation", "time", "manager", "apiVersion", "subresource"];
        self.0.retain(|owner| !owner.fields.is_empty());
        self.0.sort_by(|left, right| left.texts(ORDER).cmp(&right.texts(ORDER)));
        let entry = |Owner { mut entry, fields }| {
            entry.set("fieldsV1", fields.into_fields_v1());
            entry
        };
        let entries = (!self.0.is_empty()).then(|| self.0.into_iter().map(entry).collect::<Json>());
        object.at("metadata").set_or_remove("managedFields", entries);
    }
}
