//! What a step can ask of the cluster. Only this module sends requests, and its writes all pass the step's gate.

mod call;
mod discovery;
mod forward;
mod live;
mod relay;
pub mod resource;
mod watch;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Method, StatusCode};
use serde_json::{Value, json};

use self::call::{Answer, Call, JSON};
pub use self::{
    discovery::Catalogue,
    live::{List, Live, Writer, second_of},
    relay::Relay,
    resource::{Address, Resource},
    watch::{Change, Collection},
};
use super::{journal::Safety, problem::Result, retry::Retries, step::Step};
use crate::cause::{Cause, Class};

pub const FIELD_MANAGER: &str = "kubesquall";

/// Evidence must not hold up the failure that it explains.
const EVIDENCE_TIMEOUT: Duration = Duration::from_secs(3);

/// An object as the server stored it.
pub struct Applied {
    pub live: Arc<Live>,
    /// False also if the answer that said so was lost.
    pub created: bool,
}

/// What becomes of the objects that a deleted one owns.
#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Propagation {
    /// They go afterwards.
    Background,
    /// They go first.
    Foreground,
}

impl Step {
    pub async fn get(&self, address: &Address) -> Result<Option<Live>> {
        let call = Call::get(address.path()).expecting(StatusCode::NOT_FOUND);
        self.request(&call).await.and_then(|answer| answer.found()).map_err(|problem| problem.about(address))
    }

    pub async fn list(&self, collection: &Collection) -> Result<List> {
        self.request(&collection.call()).await?.parse()
    }

    /// The objects of a kind that may have gone since discovery, or that cannot be listed: then there are none.
    pub async fn list_if_served(&self, collection: &Collection) -> Result<Vec<Live>> {
        match self.request(&collection.call().expecting(StatusCode::NOT_FOUND)).await {
            Err(problem) if problem.class == Class::Lasting => Ok(Vec::new()),
            answer => Ok(answer?.found::<List>()?.and_then(|list| list.items).unwrap_or_default()),
        }
    }

    /// One quick attempt at a read whose failure must not end the step.
    pub async fn glance(&self, address: &Address) -> Result<Option<Live>> {
        self.attempt(&Call::get(address.path()).expecting(StatusCode::NOT_FOUND), EVIDENCE_TIMEOUT).await?.found()
    }

    /// A namespace's UID; none if it is not there, or if this user may not read it.
    pub async fn namespace_uid(&self, name: &str) -> Result<Option<String>> {
        let call = Call::get(resource::NAMESPACES.object("", name).path()).expecting(StatusCode::NOT_FOUND);
        let mut retries = Retries::new(self);
        loop {
            match self.attempt(&call, retries.answer_timeout()).await.and_then(|answer| answer.found::<Live>()) {
                Err(problem) if problem.cause != Cause::RbacDelayed => retries.pause(problem).await?,
                found => {
                    retries.succeeded();
                    return Ok(found.ok().flatten().map(|live| live.meta.uid.into()));
                }
            }
        }
    }

    /// The end of a container's log, from one quick attempt. It may hold secrets that the engine has not seen.
    pub async fn log_tail(&self, pod: &Address, container: &str, previous: bool, lines: usize) -> Result<String> {
        let call = Call::get(format!("{}/log", pod.path())).accepting("*/*").query("container", container);
        let call = call.query("tailLines", &lines.to_string()).query("previous", &previous.to_string());
        Ok(String::from_utf8_lossy(&self.attempt(&call, EVIDENCE_TIMEOUT).await?.body).into_owned())
    }

    /// Server-side apply, which is safe to repeat when its answer was lost.
    pub async fn apply(&self, address: &Address, body: Bytes) -> Result<Applied> {
        let call =
            writing(Method::PATCH, address.path()).query("force", "true").sending("application/apply-patch+yaml", body);
        let answer = self.write_claimed("apply", address, call).await?;
        let (live, created) = (Arc::new(answer.parse()?), answer.code == StatusCode::CREATED);
        self.settle_claim(address, &live, (created || !answer.was_repeated).then_some(created));
        Ok(Applied { live, created })
    }

    /// Creates an object. It is false if one is there already, which may be from an attempt whose answer was lost.
    pub async fn create(&self, address: &Address, object: &Value) -> Result<bool> {
        let call = writing(Method::POST, address.resource.path(&address.namespace)).sending(JSON, object.to_string());
        let made: Option<Live> =
            self.write_claimed("create", address, call.expecting(StatusCode::CONFLICT)).await?.found()?;
        Ok(made.inspect(|live| self.settle_claim(address, live, Some(true))).is_some())
    }

    /// A JSON merge patch; `verb` says what it is for.
    pub async fn merge(&self, verb: &str, address: &Address, patch: &Value) -> Result<Live> {
        self.write(verb, address, merging(address, patch)).await?.parse()
    }

    /// Patches an object only if it is still as it was `read`, and says whether it was.
    pub async fn merge_unless_changed(&self, address: &Address, read: &Live, mut patch: Value) -> Result<bool> {
        patch["metadata"]["resourceVersion"] = read.meta.resource_version.as_str().into();
        Ok(self
            .write("update", address, merging(address, &patch).expecting(StatusCode::CONFLICT))
            .await?
            .code
            .is_success())
    }

    /// Deletes an object if it is there, and gives it back if it is not gone yet.
    pub async fn delete(&self, address: &Address, propagation: Propagation) -> Result<Option<Arc<Live>>> {
        self.delete_if(address, propagation, json!({})).await
    }

    /// As [`delete`](Self::delete), but never another object that has taken the name since this one was `read`.
    pub async fn delete_exactly(&self, address: &Address, read: &Live) -> Result<Option<Arc<Live>>> {
        self.delete_if(address, Propagation::Background, json!({"preconditions": {"uid": read.meta.uid}})).await
    }

    async fn delete_if(
        &self,
        address: &Address,
        propagation: Propagation,
        mut options: Value,
    ) -> Result<Option<Arc<Live>>> {
        (options["apiVersion"], options["kind"]) = ("v1".into(), "DeleteOptions".into());
        options["propagationPolicy"] = <&str>::from(propagation).into();
        let call = Call::new(Method::DELETE, address.path())
            .sending(JSON, options.to_string())
            .expecting(StatusCode::NOT_FOUND);
        Ok(self.write("delete", address, call).await?.found()?.filter(Live::is_being_deleted).map(Arc::new))
    }

    async fn write(&self, verb: &str, address: &Address, call: Call) -> Result<Answer> {
        self.preflight().await?;
        if self.journal().is_kept() {
            self.cluster_id().await?;
        }
        self.send_write(verb, address, call, Safety::Durable).await
    }

    /// A write that may make its object. The claim is its durable intent.
    async fn write_claimed(&self, verb: &str, address: &Address, call: Call) -> Result<Answer> {
        self.preflight().await?;
        self.claim([address]).await?;
        self.send_write(verb, address, call, Safety::Written).await
    }

    async fn send_write(&self, verb: &str, address: &Address, call: Call, safety: Safety) -> Result<Answer> {
        let written = self.gate(format!("{verb} {address}"), true, safety, self.request(&call)).await;
        written.map_err(|problem| problem.about(address))
    }
}

fn writing(method: Method, path: String) -> Call {
    Call::new(method, path).query("fieldManager", FIELD_MANAGER).query("fieldValidation", "Strict")
}

fn merging(address: &Address, patch: &Value) -> Call {
    writing(Method::PATCH, address.path()).sending("application/merge-patch+json", patch.to_string())
}
