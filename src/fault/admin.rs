//! The harness' own way into a cluster: behind the faults, and outside the trace.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Method, StatusCode, header};
use http_body_util::BodyExt;
use kube::core::discovery::v2::APIGroupDiscoveryList;
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{
    object::{ObjectName, ObjectState},
    target::Server,
};
use crate::wire::{self, BoxError};

/// The field manager of everything that the harness writes.
pub const MANAGER: &str = "kubesquall-harness";

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/// How long the cluster gets to act on something that the harness wrote.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Refused { code: StatusCode, message: String },
    #[error("the cluster serves no kind `{0}`")]
    UnknownKind(String),
    #[error("{0} did not get there within a minute")]
    TimedOut(String),
    #[error("cannot talk to the cluster: {0}")]
    Broken(BoxError),
}

impl Error {
    fn broken(error: impl Into<BoxError>) -> Self {
        Self::Broken(error.into())
    }
}

/// A resource that discovery lists.
#[derive(Clone, Debug)]
pub struct Served {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    pub verbs: Vec<String>,
    short_names: Vec<String>,
}

impl Served {
    /// The collection's path, in one namespace or in all.
    pub fn path(&self, namespace: Option<&str>) -> String {
        let root = if self.api_version.contains('/') { "apis" } else { "api" };
        match namespace.filter(|_| self.namespaced) {
            Some(namespace) => format!("/{root}/{}/namespaces/{}/{}", self.api_version, escape(namespace), self.plural),
            None => format!("/{root}/{}/{}", self.api_version, self.plural),
        }
    }

    fn goes_by(&self, word: &str) -> bool {
        let (name, group) = word.split_once('.').unwrap_or((word, ""));
        let names = [&self.kind, &self.plural].into_iter().chain(&self.short_names);
        self.api_version.starts_with(group) && names.into_iter().any(|known| known.eq_ignore_ascii_case(name))
    }
}

/// Makes text safe in a path or a query.
pub fn escape(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A client that acts as the cluster's administrator.
#[derive(Clone)]
pub struct Admin {
    target: Arc<dyn Server>,
    served: Arc<Mutex<Vec<Served>>>,
}

impl Admin {
    pub fn new(target: Arc<dyn Server>) -> Self {
        Self { target, served: Arc::default() }
    }

    /// The object at `path`, if there is one.
    pub async fn get(&self, path: &str) -> Result<Option<Value>, Error> {
        found(self.exchange(Method::GET, path, "application/json", Bytes::new()).await)
    }

    /// The items of the collection at `path`.
    pub async fn list(&self, path: &str) -> Result<Vec<Value>, Error> {
        Ok(self.get(path).await?.map(items).unwrap_or_default())
    }

    /// Merge-patches the object at `path`, if there is one.
    pub async fn patch(&self, path: &str, patch: &Value) -> Result<Option<Value>, Error> {
        let path = format!("{path}?fieldManager={MANAGER}");
        found(self.exchange(Method::PATCH, &path, "application/merge-patch+json", patch.to_string().into()).await)
    }

    /// Deletes the object at `path`, if there is one, and leaves its dependents to the garbage collector.
    pub async fn delete(&self, path: &str) -> Result<(), Error> {
        let path = format!("{path}?propagationPolicy=Background");
        found(self.exchange(Method::DELETE, &path, "application/json", Bytes::new()).await).map(drop)
    }

    /// Server-side applies `object` at `path`, which may be that of a subresource.
    pub async fn apply_at(&self, path: &str, object: &Value) -> Result<Value, Error> {
        let path = format!("{path}?fieldManager={MANAGER}&force=true");
        self.exchange(Method::PATCH, &path, "application/apply-patch+yaml", object.to_string().into()).await
    }

    /// Where `object` lives; in `default` if it names no namespace.
    pub async fn path_of(&self, object: &Value) -> Result<String, Error> {
        let is_its = |served: &Served| object["apiVersion"] == served.api_version && object["kind"] == served.kind;
        let served = self.served(is_its).await?.ok_or_else(|| Error::UnknownKind(text(&object["kind"]).into()))?;
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
        Ok(format!("{}/{}", served.path(Some(namespace)), escape(text(&object["metadata"]["name"]))))
    }

    /// Whether some resource goes by that word.
    pub async fn serves(&self, kind: &str) -> Result<bool, Error> {
        Ok(self.served(|served| served.goes_by(kind)).await?.is_some())
    }

    /// The objects that go by `name`.
    pub async fn find(&self, name: &ObjectName) -> Result<Vec<Value>, Error> {
        let served = self.served(|served| served.goes_by(&name.kind)).await?;
        let served = served.ok_or_else(|| Error::UnknownKind(name.kind.clone()))?;
        let collection = served.path(name.namespace.as_deref());
        if !name.name.contains('*') {
            return self.list(&named(&collection, &name.name)).await;
        }
        let (pattern, mut found) = (wildmatch::WildMatch::new(&name.name), self.list(&collection).await?);
        found.retain(|object| pattern.matches(text(&object["metadata"]["name"])));
        Ok(found)
    }

    /// Waits, without a deadline, for an object to reach a state. Its kind need not exist yet.
    pub async fn await_state(&self, name: &ObjectName, state: &ObjectState) -> Result<(), Error> {
        const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?limit=1";
        loop {
            let version = self.get(CRDS).await?.map(|list| text(&list["metadata"]["resourceVersion"]).to_owned());
            if let Some(served) = self.served(|served| served.goes_by(&name.kind)).await? {
                let selection = named(&served.path(name.namespace.as_deref()), &name.name);
                return self.watch_until(&selection, |found| state.holds(found)).await;
            }
            self.next_change(CRDS, &version.unwrap_or_default()).await?;
        }
    }

    /// Waits a minute at most until `done` accepts the object at `path`, which is none while there is none.
    pub async fn settle(&self, path: &str, done: impl Fn(Option<&Value>) -> bool) -> Result<(), Error> {
        let (collection, name) = path.rsplit_once('/').unwrap_or_default();
        let selection = format!("{collection}?fieldSelector=metadata.name%3D{name}");
        let settled = self.watch_until(&selection, |found| done(found.first()));
        tokio::time::timeout(PATIENCE, settled).await.map_err(|_| Error::TimedOut(path.into()))?
    }

    async fn watch_until(&self, selection: &str, done: impl Fn(&[Value]) -> bool) -> Result<(), Error> {
        let mut last_version = String::new();
        loop {
            let list = self.exchange(Method::GET, selection, "application/json", Bytes::new()).await?;
            let version = text(&list["metadata"]["resourceVersion"]).to_owned();
            if done(&items(list)) {
                return Ok(());
            }
            if version == last_version {
                // A stale list is at once behind its watch, and would be asked for again without end.
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            self.next_change(selection, &version).await?;
            last_version = version;
        }
    }

    async fn next_change(&self, selection: &str, version: &str) -> Result<(), Error> {
        let path = format!("{selection}&watch=1&resourceVersion={version}");
        self.send(Method::GET, &path, "application/json", Bytes::new()).await?.frame().await;
        Ok(())
    }

    /// Every resource in every version, the preferred first.
    pub async fn discover(&self) -> Result<Vec<Served>, Error> {
        let mut all = Vec::new();
        for root in ["/api", "/apis"] {
            let document = self.exchange(Method::GET, root, AGGREGATED, Bytes::new()).await?;
            let groups: APIGroupDiscoveryList = serde_json::from_value(document).map_err(Error::broken)?;
            for group in groups.items {
                let prefix = group.metadata.and_then(|meta| meta.name).map(|name| name + "/").unwrap_or_default();
                for version in group.versions {
                    let api_version = format!("{prefix}{}", version.version.unwrap_or_default());
                    all.extend(version.resources.into_iter().map(|resource| Served {
                        api_version: api_version.trim_start_matches('/').into(),
                        kind: resource.response_kind.and_then(|kind| kind.kind).unwrap_or_default(),
                        plural: resource.resource.unwrap_or_default(),
                        namespaced: resource.scope.as_deref() == Some("Namespaced"),
                        verbs: resource.verbs,
                        short_names: resource.short_names,
                    }));
                }
            }
        }
        self.served.lock().clone_from(&all);
        Ok(all)
    }

    /// The first resource that is `wanted`. Discovery is asked again if none is known.
    pub async fn served(&self, wanted: impl Fn(&Served) -> bool) -> Result<Option<Served>, Error> {
        let known = self.served.lock().iter().find(|served| wanted(served)).cloned();
        Ok(if known.is_some() { known } else { self.discover().await?.into_iter().find(wanted) })
    }

    /// Sends any request, and reads the answer as JSON.
    pub async fn exchange(&self, method: Method, path: &str, media: &str, body: Bytes) -> Result<Value, Error> {
        let answer = self.send(method, path, media, body).await?.collect().await.map_err(Error::Broken)?;
        serde_json::from_slice(&answer.to_bytes()).map_err(Error::broken)
    }

    /// `media` is the type of the body if there is one, and else of the answer.
    pub async fn send(&self, method: Method, path: &str, media: &str, body: Bytes) -> Result<wire::Body, Error> {
        let request = http::Request::builder().method(method).uri(path).extension(wire::Administrator);
        let request = request.header(if body.is_empty() { header::ACCEPT } else { header::CONTENT_TYPE }, media);
        let request = request.header(header::USER_AGENT, MANAGER).body(body).map_err(Error::broken)?;
        let (head, body) = self.target.answer(request).await.map_err(Error::broken)?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        let body = body.collect().await.map_err(Error::Broken)?.to_bytes();
        let status: Value = serde_json::from_slice(&body).unwrap_or_default();
        let message = status["message"].as_str().map_or_else(|| format!("{path}: {}", head.status), String::from);
        Err(Error::Refused { code: head.status, message })
    }
}

/// A string field, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn named(collection: &str, name: &str) -> String {
    format!("{collection}?fieldSelector=metadata.name%3D{}", escape(name))
}

fn found(answer: Result<Value, Error>) -> Result<Option<Value>, Error> {
    match answer {
        Err(Error::Refused { code: StatusCode::NOT_FOUND, .. }) => Ok(None),
        answer => answer.map(Some),
    }
}

/// A list's items, each with the `apiVersion` and `kind` that built-in lists leave out.
pub fn items(mut list: Value) -> Vec<Value> {
    let kind = Value::from(text(&list["kind"]).trim_end_matches("List"));
    let Value::Array(mut items) = list["items"].take() else { return Vec::new() };
    for item in &mut items {
        (item["apiVersion"], item["kind"]) = (list["apiVersion"].clone(), kind.clone());
    }
    items
}
