//! ResourceQuotas: what is used, counted again whenever something that counts changes.

use super::{agenda::Topic, context::Context};
use crate::sim::{
    admission::{counted_resource, quota_usage},
    json::{Json, json},
    resource::{CRDS, QUOTAS},
    status::Result,
};

pub fn sync(cx: &mut Context, quota: &Json) -> Result<()> {
    let hard = &quota["spec"]["hard"];
    let mut objects = 0;
    for resource in hard.entries().filter_map(|(name, _)| counted_resource(name)) {
        objects += cx.world.store.within(&resource, quota.namespace()).count();
    }
    cx.rest_after_reading(objects);
    cx.watch(Topic::Namespace(quota.namespace().into()));
    cx.watch(Topic::Every(CRDS.clone()));
    let used = quota_usage(cx.world, quota);
    let mut status = json!({});
    status.set_or_remove("hard", hard);
    status.set_or_remove("used", used.entries().next().is_some().then_some(&used));
    cx.set_status(QUOTAS, quota, status).map(drop)
}
