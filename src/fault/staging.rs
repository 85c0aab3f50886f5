//! Making a fault real: objects put into the cluster, and taken out again when it ends.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{admin, live::Live};

/// The label on every object that a fault makes, by which a later run finds what a killed one left.
pub const LABEL: &str = "kubesquall.dev/fault";

impl Live {
    /// Puts `object` into the cluster until the fault ends, and gives its path. One that was there is changed in
    /// the fields that `object` has, and changed back.
    pub(super) async fn place(self: &Arc<Self>, mut object: Value) -> Result<String, admin::Error> {
        let admin = self.stage.admin.clone();
        let path = admin.path_of(&object).await?;
        if self.alter(&path, object.clone()).await? {
            return Ok(path);
        }
        object["metadata"]["labels"][LABEL] = json!(self.name);
        let made = path.clone();
        // Before the write, so that it is undone even if the answer is lost.
        self.defer(async move { admin.delete(&made).await });
        self.stage.admin.apply_at(&path, &object).await?;
        Ok(path)
    }

    /// Merge-patches the object at `path` until the fault ends. False if there is no such object.
    pub(super) async fn alter(self: &Arc<Self>, path: &str, patch: Value) -> Result<bool, admin::Error> {
        let (admin, altered) = (self.stage.admin.clone(), path.to_owned());
        let Some(before) = admin.get(path).await? else { return Ok(false) };
        let back = inverse(&patch, &before);
        self.defer(async move { admin.patch(&altered, &back).await.map(drop) });
        Ok(self.stage.admin.patch(path, &patch).await?.is_some())
    }
}

/// The merge patch that takes back what `patch` does to `before`.
pub fn inverse(patch: &Value, before: &Value) -> Value {
    match (patch, before) {
        (Value::Object(members), Value::Object(_)) => {
            members.iter().map(|(key, value)| (key.clone(), inverse(value, &before[key]))).collect()
        }
        _ => before.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_restores_changed_added_and_removed_fields() {
        let before = json!({"a": {"kept": 1, "changed": 2, "removed": 3}, "list": [1]});
        let patch = json!({"a": {"changed": 9, "added": {"deep": 1}, "removed": null}, "list": [2]});
        let mut object = before.clone();
        json_patch::merge(&mut object, &patch);
        json_patch::merge(&mut object, &inverse(&patch, &before));
        assert_eq!(object, before);
    }
}
