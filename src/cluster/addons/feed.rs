//! Following a collection through the API.

use std::time::Duration;

use bytes::Bytes;
use http::Method;
use http_body_util::BodyExt;
use serde_json::Value;

use crate::{
    fault::admin::{self, Admin, text},
    wire::BoxError,
};

const JSON: &str = "application/json";

/// How soon a watch that broke is made again. A fault may have the API server down.
const RETRY: Duration = Duration::from_millis(500);

pub enum News {
    /// All that there is, at the start and after a watch broke.
    Listed(Vec<Value>),
    Stored(Value),
    Deleted(Value),
}

/// The objects of a collection, and the version to watch from. `selection` is a path with a query.
pub async fn list(kube: &Admin, selection: &str) -> Result<(Vec<Value>, String), admin::Error> {
    let list = kube.exchange(Method::GET, selection, JSON, Bytes::new()).await?;
    let version = text(&list["metadata"]["resourceVersion"]).to_owned();
    Ok((admin::items(list), version))
}

/// Reports a collection's changes after `version`, or else the collection and then its changes. It never ends.
pub async fn follow(kube: Admin, selection: String, mut version: Option<String>, report: impl Fn(News) + Sync) {
    loop {
        if let Err(error) = watch(&kube, &selection, version.take(), &report).await {
            tracing::debug!("the watch of {selection} ended: {error}");
            tokio::time::sleep(RETRY).await;
        }
    }
}

async fn watch(
    kube: &Admin,
    selection: &str,
    version: Option<String>,
    report: &(impl Fn(News) + Sync),
) -> Result<(), BoxError> {
    let version = match version {
        Some(version) => version,
        None => {
            let (objects, version) = list(kube, selection).await?;
            report(News::Listed(objects));
            version
        }
    };
    let path = format!("{selection}&watch=1&resourceVersion={version}");
    let (mut events, mut unread) = (kube.send(Method::GET, &path, JSON, Bytes::new()).await?, Vec::new());
    loop {
        unread.extend_from_slice(&events.frame().await.ok_or("closed")??.into_data().unwrap_or_default());
        let complete = memchr::memrchr(b'\n', &unread).map_or(0, |end| end + 1);
        for event in serde_json::Deserializer::from_slice(&unread[..complete]).into_iter::<Event>() {
            let Event { r#type, object } = event?;
            match r#type.as_str() {
                "ADDED" | "MODIFIED" => report(News::Stored(object)),
                "DELETED" => report(News::Deleted(object)),
                _ => return Err(text(&object["message"]).into()),
            }
        }
        unread.drain(..complete);
    }
}

#[derive(serde::Deserialize)]
struct Event {
    r#type: String,
    object: Value,
}

impl News {
    /// The objects that it says are there.
    pub fn present(self) -> Vec<Value> {
        match self {
            Self::Listed(objects) => objects,
            Self::Stored(object) => vec![object],
            Self::Deleted(_) => Vec::new(),
        }
    }
}
