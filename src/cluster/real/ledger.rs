//! Writing down what a run makes and changes in a cluster, as the requests go by.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::future::BoxFuture;
use http::{StatusCode, header};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::task::TaskTracker;

use super::{remains, upstream::Upstream};
use crate::{
    fault::{
        admin::{Admin, MANAGER, escape, text},
        call::Status,
        rewrite::ask_for_json,
        staging::inverse,
        target::Server,
    },
    request::{RequestInfo, Verb, query_value},
    wire::{self, BoxError, Request, Response},
};

/// Something to take back.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// The uid tells the object from a later one of the same name.
    Made { path: String, uid: String },
    /// A fault changed an object that was there, and this merge patch changes it back.
    Altered { path: String, back: Value },
}

/// Passes requests on to the cluster. Clones write to the same journal.
#[derive(Clone)]
pub struct Ledger(Arc<Inner>);

struct Inner {
    upstream: Arc<Upstream>,
    admin: Admin,
    journal: PathBuf,
    /// Whether the cluster is someone else's, so that no fault may delete what it held.
    borrowed: bool,
    made: Mutex<BTreeSet<String>>,
    writes: TaskTracker,
}

impl Ledger {
    pub fn new(upstream: Arc<Upstream>, journal: PathBuf, borrowed: bool) -> Self {
        let (admin, (made, writes)) = (Admin::new(upstream.clone()), Default::default());
        Self(Arc::new(Inner { upstream, admin, journal, borrowed, made, writes }))
    }

    /// Refuses further writes, and waits for those on their way.
    pub async fn close(&self) {
        self.0.writes.close();
        self.0.writes.wait().await;
    }

    async fn write(self, mut request: Request, info: RequestInfo) -> Result<Response, BoxError> {
        let path = request.uri().path().to_owned();
        if request.headers().get(header::USER_AGENT).is_some_and(|agent| agent == MANAGER)
            && let Some(refusal) = self.guard(&request, &info).await?
        {
            return Ok(refusal.into());
        }
        ask_for_json(&mut request);
        let response = self.0.upstream.answer(request).await?;
        if response.status() != StatusCode::CREATED {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let body = body.collect().await?.to_bytes();
        let metadata = &serde_json::from_slice::<Value>(&body).unwrap_or_default()["metadata"];
        // A review is answered as made, but is not stored, and has no uid.
        if let Some(uid) = metadata["uid"].as_str() {
            let path = if info.name.is_empty() { format!("{path}/{}", escape(text(&metadata["name"]))) } else { path };
            self.0.made.lock().insert(path.clone());
            remains::append(&self.0.journal, &Change::Made { path, uid: uid.into() })?;
        }
        Ok(http::Response::from_parts(head, wire::whole(body)))
    }

    /// Looks at what the harness is about to do to an object that the run did not make.
    async fn guard(&self, request: &Request, info: &RequestInfo) -> Result<Option<Status>, BoxError> {
        let path = request.uri().path();
        let is_ours = |path: &str| self.0.made.lock().contains(path);
        let merges = request.headers().get(header::CONTENT_TYPE).is_some_and(|media| media == MERGE_PATCH);
        let deletes = info.verb == Verb::Delete && self.0.borrowed;
        if !(merges || deletes) || is_ours(path) || is_ours(&format!("/api/v1/namespaces/{}", info.namespace)) {
            return Ok(None);
        }
        let Some(before) = self.0.admin.get(path).await? else { return Ok(None) };
        if deletes {
            let why = format!("{path} was there before the run, so kubesquall does not delete it");
            return Ok(Some(Status::new(403, "Forbidden", why)));
        }
        let back = inverse(&serde_json::from_slice(request.body())?, &before);
        remains::append(&self.0.journal, &Change::Altered { path: path.into(), back })?;
        Ok(None)
    }
}

const MERGE_PATCH: &str = "application/merge-patch+json";

impl Server for Ledger {
    fn answer(&self, request: Request) -> BoxFuture<'_, io::Result<Response>> {
        let info = RequestInfo::parse(request.method(), request.uri());
        if !info.verb.writes() || !info.subresource.is_empty() || query_value(request.uri(), "dryRun").is_some() {
            return self.0.upstream.answer(request);
        } else if self.0.writes.is_closed() {
            return Box::pin(async { Err(io::Error::other("the run is over")) });
        }
        // A task of its own sees the write through even if its sender is killed.
        let written = self.0.writes.spawn(self.clone().write(request, info));
        Box::pin(async { written.await?.map_err(io::Error::other) })
    }
}

/// Takes back what a journal lists, and then removes the journal.
pub async fn take_back(journal: &Path, sweeper: &super::sweeper::Sweeper) -> Result<(), super::Error> {
    let changes = remains::read(journal);
    if !changes.is_empty() {
        sweeper.take_back(&changes).await?;
        fs::remove_file(journal)?;
    }
    Ok(())
}
