//! A subject that makes single requests as a plain script does. It meets what the engine never would, such as
//! `already exists`, and needs no client installed.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use http::{Method, Request, header::CONTENT_TYPE};
use kube::core::{ApiResource, DynamicObject, GroupVersionKind, Resource};
use serde::Deserialize;
use serde_json::Value;

use super::Subject;
use crate::{
    fault::admin::{escape, text},
    input::InputError,
    manifest::{self, Manifest},
    wire::BoxError,
};

/// What a plain client does.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Call {
    /// Creates the objects of this file.
    Create(PathBuf),
    /// Applies them on the server's side.
    Apply(PathBuf),
    /// Reads them.
    Get(PathBuf),
    /// Looks at the history of the release `NAMESPACE/NAME`, and fails where `helm install` would.
    HelmInstall(String),
    /// The same for `helm upgrade`.
    HelmUpgrade(String),
}

struct Planned {
    method: Method,
    path: String,
    body: Vec<u8>,
    /// What is wrong with an answer that the server thinks a success.
    objection: fn(&Value) -> Option<&'static str>,
}

/// It goes on after a failure, and fails at the end with every error.
pub fn subject(calls: &[Call], locate: &dyn Fn(&Path) -> Result<PathBuf, InputError>) -> Result<Subject, InputError> {
    let mut planned = Vec::new();
    for call in calls {
        let (method, file) = match call {
            Call::Create(file) => (Method::POST, file),
            Call::Apply(file) => (Method::PATCH, file),
            Call::Get(file) => (Method::GET, file),
            Call::HelmInstall(release) | Call::HelmUpgrade(release) => {
                planned.push(history(release, if matches!(call, Call::HelmInstall(_)) { is_taken } else { is_busy }));
                continue;
            }
        };
        planned.extend(manifest::load(&[locate(file)?])?.iter().map(|object| about(&method, object)));
    }
    let planned = Arc::new(planned);
    Ok(Subject::function(move |client| make(client, planned.clone())))
}

fn about(method: &Method, object: &Manifest) -> Planned {
    let (group, version) = object.api_version().split_once('/').unwrap_or(("", object.api_version()));
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, object.kind()));
    let (collection, name) = (DynamicObject::url_path(&resource, object.namespace()), escape(object.name()));
    let path = match *method {
        Method::POST => collection,
        Method::PATCH => format!("{collection}/{name}?fieldManager=script&force=true"),
        _ => format!("{collection}/{name}"),
    };
    let body = if method == Method::GET { Vec::new() } else { object.value.to_string().into() };
    Planned { method: method.clone(), path, body, objection: |_| None }
}

fn history(release: &str, objection: fn(&Value) -> Option<&'static str>) -> Planned {
    let (namespace, name) = release.split_once('/').unwrap_or(("default", release));
    let selector = escape(&format!("name={name},owner=helm"));
    let path = format!("/api/v1/namespaces/{}/secrets?labelSelector={selector}", escape(namespace));
    Planned { method: Method::GET, path, body: Vec::new(), objection }
}

fn latest_status(history: &Value) -> Option<&str> {
    let labels = history["items"].as_array()?.iter().map(|record| &record["metadata"]["labels"]);
    labels.max_by_key(|labels| text(&labels["version"]).parse::<u64>().ok()).map(|labels| text(&labels["status"]))
}

fn is_taken(history: &Value) -> Option<&'static str> {
    latest_status(history).map(|_| "cannot reuse a name that is still in use")
}

fn is_busy(history: &Value) -> Option<&'static str> {
    latest_status(history)?
        .starts_with("pending-")
        .then_some("another operation (install/upgrade/rollback) is in progress")
}

async fn make(client: kube::Client, planned: Arc<Vec<Planned>>) -> Result<(), String> {
    let mut errors = Vec::new();
    for call in planned.iter() {
        let Err(error) = send(&client, call).await else { continue };
        let words = match error.downcast_ref() {
            Some(kube::Error::Api(status)) => status.message.clone(),
            _ => error.to_string(),
        };
        errors.push(format!("{} {}: {words}", call.method, call.path));
    }
    if errors.is_empty() { Ok(()) } else { Err(errors.join("\n")) }
}

async fn send(client: &kube::Client, call: &Planned) -> Result<(), BoxError> {
    let media = if call.method == Method::PATCH { "application/apply-patch+yaml" } else { "application/json" };
    let request = Request::builder().method(&call.method).uri(&call.path).header(CONTENT_TYPE, media);
    let answer: Value = serde_json::from_str(&client.request_text(request.body(call.body.clone())?).await?)?;
    (call.objection)(&answer).map_or(Ok(()), |objection| Err(objection.into()))
}
