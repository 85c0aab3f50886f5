//! Taking a run's changes out of a cluster again.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering},
};

use futures::future::try_join_all;
use http::{Method, StatusCode};
use serde_json::{Value, json};
use tokio::time::{Duration, Instant};

use super::{Error, ledger::Change, wait};
use crate::fault::admin::{self, Admin, Served, escape, text};

const NAMESPACES: &str = "/api/v1/namespaces";

/// How long the finalizers of others get on a cluster of ours. Their controllers may be stand-ins, or gone.
const FINALIZER_PATIENCE: Duration = Duration::from_secs(5);

/// How long a removal may take on a cluster of ours, where it can only be waiting for controllers that share a busy machine.
const CONTROLLER_PATIENCE: Duration = Duration::from_secs(600);

pub struct Sweeper {
    pub admin: Admin,
    /// On someone else's cluster a finalizer may guard a disk or a load balancer, so only ours are removed.
    pub borrowed: bool,
}

impl Sweeper {
    pub async fn take_back(&self, changes: &[Change]) -> Result<(), Error> {
        let (mut made, mut altered) = (BTreeMap::new(), BTreeMap::<&str, Value>::new());
        for change in changes.iter().rev() {
            match change {
                Change::Made { path, uid } => _ = made.entry(path.as_str()).or_insert(uid.as_str()),
                Change::Altered { path, back } => overlay(altered.entry(path).or_default(), back),
            }
        }
        // Webhooks and APIServices would stand in the way of the rest; kinds must outlast their objects.
        let rank = |path: &str| match path.split('/').collect::<Vec<_>>()[1..] {
            ["apis", "admissionregistration.k8s.io" | "apiregistration.k8s.io", ..] => 0,
            ["api", "v1", "namespaces", _] => 2,
            ["apis", "apiextensions.k8s.io", ..] => 3,
            _ => 1,
        };
        let goes_with_namespace = |path: &str| {
            let namespace = path.split_once("/namespaces/").and_then(|(_, rest)| rest.split_once('/'));
            namespace.is_some_and(|(name, _)| made.contains_key(&*format!("{NAMESPACES}/{name}")))
        };
        for round in 0..4 {
            let due = made.iter().filter(|(path, _)| rank(path) == round && !goes_with_namespace(path));
            try_join_all(due.map(|(path, uid)| self.remove(path, uid))).await?;
        }
        for (path, back) in &altered {
            wait::until(&format!("{path} to be changed back"), || async {
                Ok(self.admin.patch(path, back).await.map(|_| true)?)
            })
            .await?;
        }
        Ok(())
    }

    async fn remove(&self, path: &str, uid: &str) -> Result<(), Error> {
        let (began, is_empty) = (Instant::now(), AtomicBool::new(false));
        let patience = if self.borrowed { wait::PATIENCE } else { CONTROLLER_PATIENCE };
        wait::within(patience, &format!("{path} to be removed"), || async {
            let object = self.admin.get(path).await?.filter(|object| object["metadata"]["uid"] == uid);
            let Some(object) = object else { return Ok(true) };
            if object["metadata"]["deletionTimestamp"].is_null() {
                // A workload's pods must be gone before the next scenario, so it waits for them.
                let has_pods = path.starts_with("/apis/apps/") || path.starts_with("/apis/batch/");
                let policy = if has_pods { "Foreground" } else { "Background" };
                let options = json!({"propagationPolicy": policy, "preconditions": {"uid": uid}});
                self.send(Method::DELETE, path, &options).await?;
            } else {
                if object["kind"] == "Namespace" && !is_empty.load(Ordering::Relaxed) {
                    is_empty.store(self.empty(text(&object["metadata"]["name"]), began).await?, Ordering::Relaxed);
                }
                self.release(path, &object, began).await?;
            }
            Ok(false)
        })
        .await
    }

    /// Spares the namespace controller its waits for pods and finalizers. True once nothing is left.
    ///
    /// The last step stays with the controller: it deletes by name, so if the namespace went without it, it could
    /// still be at work in the next scenario's.
    async fn empty(&self, namespace: &str, began: Instant) -> Result<bool, admin::Error> {
        let mut kinds = self.admin.discover().await?;
        kinds.retain(|kind| {
            kind.namespaced && ["list", "delete"].iter().all(|verb| kind.verbs.iter().any(|has| has == verb))
        });
        let empty_one = async |kind: &Served| {
            let collection = kind.path(Some(namespace));
            let objects = self.admin.list(&collection).await?;
            for object in &objects {
                let path = format!("{collection}/{}", escape(text(&object["metadata"]["name"])));
                let options = if self.borrowed { json!({}) } else { json!({"gracePeriodSeconds": 0}) };
                self.send(Method::DELETE, &path, &options).await?;
                self.release(&path, object, began).await?;
            }
            Ok::<_, admin::Error>(objects.is_empty())
        };
        let mut emptying = Vec::new();
        for kind in &kinds {
            emptying.push(empty_one(kind));
        }
        Ok(try_join_all(emptying).await?.into_iter().all(|is_empty| is_empty))
    }

    async fn release(&self, path: &str, object: &Value, began: Instant) -> Result<(), admin::Error> {
        let Some(finalizers) = object["metadata"]["finalizers"].as_array() else { return Ok(()) };
        let respects_others = self.borrowed || began.elapsed() < FINALIZER_PATIENCE;
        let stays = |finalizer: &&Value| respects_others && !text(finalizer).starts_with("kubesquall.dev/");
        let staying: Vec<&Value> = finalizers.iter().filter(stays).collect();
        if staying.len() < finalizers.len() {
            self.admin.patch(path, &json!({"metadata": {"finalizers": staying}})).await?;
        }
        Ok(())
    }

    async fn send(&self, method: Method, path: &str, body: &Value) -> Result<(), admin::Error> {
        match self.admin.exchange(method, path, "application/json", body.to_string().into()).await {
            Ok(_) | Err(admin::Error::Refused { code: StatusCode::NOT_FOUND, .. }) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

/// Makes one merge patch of two. Where both set a field, `top` wins.
fn overlay(patch: &mut Value, top: &Value) {
    match (patch, top) {
        (Value::Object(members), Value::Object(top)) => {
            top.iter().for_each(|(key, value)| overlay(members.entry(key).or_insert(Value::Null), value));
        }
        (patch, top) => *patch = top.clone(),
    }
}
