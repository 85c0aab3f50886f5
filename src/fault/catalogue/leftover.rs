//! What an earlier run left behind. It stays when the fault ends: it is the subject's to deal with.

use std::{io::Write, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::{Parameters, choice, connection::carry_out, parameters};
use crate::{
    fault::{
        action::{Action, Next},
        call::{Call, Reply},
        live::Live,
        stage::Stage,
    },
    request::Verb,
    wire::BoxError,
};

parameters! {
    /// An earlier run left something in the subject's way. It is really made, just before the subject gets to it.
    Leftover {
        /// What was left.
        what: Left = Left::ImmutableField,
    }
}

choice! {
    /// What an earlier run can leave.
    Left {
        /// the very object that the subject is about to make.
        Object,
        /// its Deployment, StatefulSet or DaemonSet, with another selector.
        ImmutableField,
        /// a Helm release that is still `pending-install`.
        PendingRelease,
    }
}

impl Parameters for Leftover {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.what)
    }
}

impl Action for Left {
    fn concerns(&self, call: &Call) -> bool {
        match self {
            Self::Object => call.writes && call.submits(),
            Self::ImmutableField => {
                workload_kind(call).is_some() && call.info.verb != Verb::Delete && !call.object.is_empty()
            }
            Self::PendingRelease => release_name(call).is_some(),
        }
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            match self {
                Self::Object if live.strike_at(&call) => carry_out(call.clone(), next).await?,
                Self::Object => {}
                Self::ImmutableField => live.check(leave(live, other_workload(&call)).await),
                Self::PendingRelease => live.check(leave(live, pending_release(&call, live)).await),
            }
            next.run(call).await
        })
    }
}

/// Makes `object`, if its namespace is there and it is not.
async fn leave(live: &Live, object: Value) -> Result<(), BoxError> {
    let admin = &live.stage.admin;
    let path = admin.path_of(&object).await?;
    let namespace = format!("/api/v1/namespaces/{}", crate::fault::admin::text(&object["metadata"]["namespace"]));
    if admin.get(&namespace).await?.is_some()
        && admin.get(&path).await?.is_none()
        && live.strike(|| format!("left {path}"))
    {
        admin.apply_at(&path, &object).await?;
    }
    Ok(())
}

fn workload_kind(call: &Call) -> Option<&'static str> {
    match (&*call.info.group, &*call.info.resource) {
        ("apps", "deployments") => Some("Deployment"),
        ("apps", "statefulsets") => Some("StatefulSet"),
        ("apps", "daemonsets") => Some("DaemonSet"),
        _ => None,
    }
}

fn other_workload(call: &Call) -> Value {
    let labels = json!({"release": "earlier"});
    // No node has this label, so it runs nothing.
    let pod = json!({"nodeSelector": labels, "containers": [{"name": "earlier", "image": "example.test/earlier:1"}]});
    json!({
        "apiVersion": "apps/v1", "kind": workload_kind(call),
        "metadata": {"name": call.object, "namespace": call.info.namespace},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
    })
}

/// The release whose history Helm asks for.
fn release_name(call: &Call) -> Option<String> {
    let selector = call
        .query("labelSelector")
        .filter(|selector| call.info.resource == "secrets" && selector.contains("owner=helm"))?;
    selector.split(',').find_map(|term| term.strip_prefix("name=")).map(String::from)
}

/// Helm's record of a release: JSON, gzipped and in base64, inside a Secret.
fn pending_release(call: &Call, live: &Live) -> Value {
    let (name, namespace) = (release_name(call).unwrap_or_default(), &call.info.namespace);
    let began = live.stage.clock.now().to_string();
    let release = json!({
        "name": name, "namespace": namespace, "version": 1, "manifest": "",
        "info": {"first_deployed": began, "last_deployed": began, "status": "pending-install", "description": "Initial install underway"},
        "chart": {"metadata": {"apiVersion": "v2", "name": name, "version": "0.1.0"}},
    });
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    let packed = write!(packed, "{release}").and_then(|()| packed.finish()).expect("memory takes any bytes");
    let labels = json!({"name": name, "owner": "helm", "status": "pending-install", "version": "1"});
    json!({
        "apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1",
        "metadata": {"name": format!("sh.helm.release.v1.{name}.v1"), "namespace": namespace, "labels": labels},
        "data": {"release": BASE64_STANDARD.encode(BASE64_STANDARD.encode(packed))},
    })
}
