//! Aggregated ClusterRoles: each holds the rules of the roles that it selects.

use super::{agenda::Topic, context::Context, index::Selection};
use crate::sim::{
    json::{Json, json},
    resource::CLUSTER_ROLES,
    status::Result,
};

pub fn sync(cx: &mut Context, role: &Json) -> Result<()> {
    let Some(aggregation) = role.get("aggregationRule") else { return Ok(()) };
    cx.watch(Topic::Every(CLUSTER_ROLES.clone()));
    let mut rules: Vec<Json> = Vec::new();
    for selection in aggregation["clusterRoleSelectors"].items().iter().map(Selection::new) {
        let selected =
            cx.world.store.all(CLUSTER_ROLES).filter(|other| other.name() != role.name() && selection.matches(other));
        for rule in selected.flat_map(|other| other["rules"].items()) {
            if !rules.contains(rule) {
                rules.push(rule.clone());
            }
        }
    }
    if rules == role["rules"].items() {
        return Ok(());
    }
    let applied = json!({"apiVersion": &role["apiVersion"], "kind": &role["kind"], "metadata": {"name": role.name()}, "rules": rules});
    cx.world.apply("clusterrole-aggregation-controller", applied).map(drop)
}
