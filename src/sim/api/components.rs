//! ComponentStatuses, which are stored nowhere: the API server probes its neighbours on each request.

use super::{
    Call,
    format::Reply,
    list::{ListOptions, Page},
};
use crate::sim::{
    json::json,
    status::{Result, Status},
};

pub fn answer(call: &Call) -> Result<Reply> {
    let healthy = json!([{"type": "Healthy", "status": "True", "message": "ok"}]);
    let component = |name| call.kind.typed(json!({"metadata": {"name": name}, "conditions": &healthy}));
    let mut components = ["controller-manager", "etcd-0", "scheduler"].into_iter().map(component);
    let name = call.info.name.as_str();
    if name.is_empty() {
        let options = ListOptions::of(call)?;
        return Ok(Reply::List(Page::unstored(components.filter(|it| options.selects(&call.kind, it)).collect())));
    }
    let found = components.find(|component| component.name() == name).map(|component| Reply::Object(200, component));
    found.ok_or_else(|| Status::not_found(&call.kind.resource, name))
}
