//! What reading adds to, or hides from, the few objects that etcd holds in another form.
//!
//! An update is judged against what etcd holds, so the first one can make a revision though it seems to change nothing.

use super::defaults::inherit_labels;
use crate::sim::{json::Json, resource::Resource};

/// The object as clients see it.
pub fn as_read(resource: &Resource, written: &Json) -> Json {
    let mut object = written.clone();
    match resource.parts() {
        ("", "persistentvolumeclaims") if written["status"]["phase"].is_null() => {
            object.at("status").set("phase", "Pending");
        }
        ("", "services") if written["spec"]["type"] == "ExternalName" => {
            object.at("spec").remove("internalTrafficPolicy");
        }
        ("batch", "jobs") if written.labels().is_null() => inherit_labels(&mut object),
        _ => {}
    }
    object
}
