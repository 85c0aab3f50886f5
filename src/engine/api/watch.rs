//! Following a collection: a list, then watches, through every way in which a watch can end.

use std::{convert::Infallible, time::Duration};

use kube::core::Status;
use serde::Deserialize;
use serde_json::value::RawValue;
use smol_str::SmolStr;
use tokio::time::Instant;

use super::{List, Live, Resource, call::Call};
use crate::{
    cause::{Cause, recognise_answer},
    engine::{
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
};

/// The objects of one kind in one namespace, or some of them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Collection {
    pub resource: Resource,
    namespace: SmolStr,
    /// A query parameter and its value.
    selector: Option<(&'static str, String)>,
}

/// News of a collection.
pub enum Change {
    Listed(List),
    Stored(Live),
    Deleted(Live),
}

#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl Collection {
    pub fn new(resource: &Resource, namespace: &str) -> Self {
        let namespace = if resource.namespaced { namespace } else { "" };
        Self { resource: resource.clone(), namespace: namespace.into(), selector: None }
    }

    pub fn with_field(self, field: &str, value: &str) -> Self {
        Self { selector: Some(("fieldSelector", format!("{field}={value}"))), ..self }
    }

    pub fn with_label(self, label: &str, value: &str) -> Self {
        Self { selector: Some(("labelSelector", format!("{label}={value}"))), ..self }
    }

    pub(super) fn call(&self) -> Call {
        self.selector
            .iter()
            .fold(Call::get(self.resource.path(&self.namespace)), |call, (key, value)| call.query(key, value))
    }
}

impl Step {
    /// Reports a collection and its changes until it can no longer be listed.
    ///
    /// A watch that ends at its time is resumed. After any other end the collection is listed again, so that even
    /// where no watch ever works the news arrives, a few seconds late.
    pub async fn follow(&self, collection: &Collection, report: impl Fn(Change)) -> Result<Infallible> {
        let mut retries = Retries::new(self);
        loop {
            let list = self.list(collection).await?;
            let mut version = list.metadata.resource_version.clone();
            report(Change::Listed(list));
            let problem = loop {
                match self.watch(collection, &mut version, retries.answer_timeout(), &report).await {
                    Ok(()) => retries = Retries::new(self),
                    Err(problem) => break problem,
                }
            };
            if !self.policy().resume_watches {
                return Err(problem);
            }
            retries.back_off(&problem, self.policy().watch_idle.0).await;
        }
    }

    /// One watch. It succeeds if it lasts for about as long as was asked.
    async fn watch(
        &self,
        collection: &Collection,
        version: &mut SmolStr,
        deadline: Duration,
        report: &impl Fn(Change),
    ) -> Result {
        let idle = self.policy().watch_idle.0;
        // The server is asked to end it before silence would, so silence can only mean that it is dead.
        let lifetime = (idle * 3 / 4).as_secs().max(1);
        let call = collection.call().query("watch", "true").query("allowWatchBookmarks", "true");
        let call = call.query("resourceVersion", version).query("timeoutSeconds", &lifetime.to_string());
        let began = Instant::now();
        let mut body = self.open(&call, deadline).await?.into_body();
        let ended =
            |cause, how: &str| Problem::passing(cause, format!("the watch of {} {how}", collection.resource.plural));
        let mut unread = Vec::new();
        loop {
            let piece = match self.read_piece(&mut body, idle).await {
                Ok(Some(piece)) => piece,
                Ok(None) if unread.is_empty() && began.elapsed() >= Duration::from_secs(lifetime) / 2 => return Ok(()),
                Err(problem) if problem.cause == Cause::ConnectionTimeout => {
                    return Err(ended(Cause::WatchSilent, "fell silent"));
                }
                Ok(None) | Err(_) => return Err(ended(Cause::WatchClosed, "was closed early")),
            };
            for part in piece.split_inclusive(|byte| *byte == b'\n') {
                unread.extend_from_slice(part);
                if part.ends_with(b"\n") {
                    read_event(&std::mem::take(&mut unread), version)?.into_iter().for_each(report);
                }
            }
        }
    }
}

fn read_event(line: &[u8], version: &mut SmolStr) -> Result<Option<Change>> {
    let garbled = |_| Problem::passing(Cause::WatchClosed, "a watch brought something that is not an event");
    let event: WatchEvent = serde_json::from_slice(line).map_err(garbled)?;
    if event.r#type == "ERROR" {
        let status: Status = serde_json::from_str(event.object.get()).map_err(garbled)?;
        let (cause, class) = recognise_answer(status.code, &status.message);
        return Err(Problem::new(cause, class, format!("a watch ended with {}: {}", status.code, status.message)));
    }
    let live: Live = serde_json::from_str(event.object.get()).map_err(garbled)?;
    version.clone_from(&live.meta.resource_version);
    Ok(match event.r#type {
        "BOOKMARK" => None,
        "DELETED" => Some(Change::Deleted(live)),
        _ => Some(Change::Stored(live)),
    })
}
