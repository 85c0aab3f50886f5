//! The `scale` subresource: a Scale made from an object, and written back into it.

use super::{Edit, Write};
use crate::sim::{
    field_error::FieldError,
    json::{Json, json},
    patch::managed::{FieldSet, Owner, Owners},
    registry::ResourceType,
    selector::LabelSelector,
    status::{Result, Status},
    world::World,
};

const API_VERSION: &str = "autoscaling/v1";
const REPLICAS: &str = ".spec.replicas";

/// Where a kind keeps one of a Scale's values.
fn path<'a>(kind: &'a ResourceType, key: &str, built_in: &'a str) -> Vec<&'a str> {
    let custom = kind.definition.as_ref().map(|definition| definition.version["subresources"]["scale"][key].str());
    custom.unwrap_or(built_in).split('.').skip(1).collect()
}

fn follow<'a>(object: &'a Json, path: &[&str]) -> &'a Json {
    path.iter().fold(object, |value, key| &value[*key])
}

/// The Scale of an object, as a GET gives it.
pub fn scale_of(kind: &ResourceType, object: &Json) -> Result<Json> {
    let wanted = path(kind, "specReplicasPath", REPLICAS);
    if follow(object, &wanted).is_null() {
        return Err(Status::internal(&format!("the spec replicas field \".{}\" does not exist", wanted.join("."))));
    }
    Ok(view(kind, object))
}

fn view(kind: &ResourceType, object: &Json) -> Json {
    let selector = match kind.resource.plural.as_str() {
        _ if kind.is_custom() => follow(object, &path(kind, "labelSelectorPath", "")).str().into(),
        "replicationcontrollers" => LabelSelector::from_labels(&object["spec"]["selector"]).to_string(),
        _ => LabelSelector::from_object(&object["spec"]["selector"]).to_string(),
    };
    let mut scale = json!({
        "spec": {"replicas": follow(object, &path(kind, "specReplicasPath", REPLICAS)).int()},
        "status": {"replicas": follow(object, &path(kind, "statusReplicasPath", ".status.replicas")).int(), "selector": selector},
    });
    for field in ["creationTimestamp", "name", "namespace", "resourceVersion", "uid"] {
        scale.at("metadata").set_or_remove(field, &object["metadata"][field]);
    }
    let scale_kind = kind.carrying(API_VERSION, "Scale");
    scale_kind.tidy(scale_kind.typed(scale), &Json::Null)
}

impl Write<'_> {
    pub(super) fn update_scale(&mut self, world: &mut World, stored: &Json, edit: Edit) -> Result<Json> {
        let (kind, live) = (self.kind, self.served(world, stored)?);
        let replicas = path(kind, "specReplicasPath", REPLICAS);
        let (in_parent, in_scale) = (FieldSet::of_path(&replicas), FieldSet::of_path(&["spec", "replicas"]));
        let mut old_scale = view(kind, &live);
        replica_owners(&live, &in_parent, &in_scale, API_VERSION).write_into(&mut old_scale);

        let scale_kind = kind.carrying(API_VERSION, "Scale");
        let mut write = self.afresh();
        let edited = write.edited(world, &scale_kind, &old_scale, edit);
        self.warnings.append(&mut write.warnings);
        let mut scale = edited?;
        self.check_identity(&mut scale, live.name())?;
        self.mutate(world, Some(&old_scale), &mut scale)?;
        let count = scale["spec"]["replicas"].int();
        if count < 0 && !kind.is_custom() {
            let error = FieldError::invalid("spec.replicas", count, "must be greater than or equal to 0");
            return Err(Status::invalid("autoscaling", "Scale", live.name(), &[error]));
        }

        let mut object = live.clone();
        *replicas.iter().fold(&mut object, |place, key| place.at(key)) = count.into();
        object.at("metadata").set_or_remove("resourceVersion", &scale["metadata"]["resourceVersion"]);
        if kind.is_custom() {
            object.at("metadata").set_default("resourceVersion", &live["metadata"]["resourceVersion"]);
        }
        let mut owners = Owners::of(&live);
        owners.0.iter_mut().for_each(|owner| owner.fields = owner.fields.minus(&in_parent));
        for mut owner in replica_owners(&scale, &in_scale, &in_parent, &kind.api_version).0 {
            owner.entry.remove("time");
            let before = owners.take(&owner).unwrap_or_else(|| owner.clone());
            owners.0.push(Owner { fields: before.fields.union(&in_parent), ..before });
        }
        owners.write_into(&mut object);

        Write { subresource: "", ..self.afresh() }.prepare_update(world, &live, &mut object)?;
        self.admit(world, Some(&old_scale), &scale)?;
        Ok(view(kind, &self.store_update(world, stored, object)?))
    }
}

/// Those who own `replicas` in `object`, as owners of only `translated` in another version.
fn replica_owners(object: &Json, replicas: &FieldSet, translated: &FieldSet, api_version: &str) -> Owners {
    let owners = Owners::of(object).0.into_iter().filter(|owner| !owner.fields.intersection(replicas).is_empty());
    let translate = |Owner { mut entry, .. }| {
        entry.set("apiVersion", api_version);
        Owner { entry, fields: translated.clone() }
    };
    Owners(owners.map(translate).collect())
}
