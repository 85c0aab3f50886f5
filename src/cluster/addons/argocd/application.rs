//! One Application: comparing it with git, syncing it by its policy, and reporting on it.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{
    Context,
    cache::Key,
    health::{self, State},
    operation::{Operation, is_hook},
};
use crate::{
    cluster::addons::items,
    fault::admin::{Error, text},
};

const REFRESH: &str = "argocd.argoproj.io/refresh";
const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
const SELF_HEAL_AFTER: Duration = Duration::from_secs(5);
const USUAL_RETRIES: u8 = 5;
const NOT_GENERATED: &str = "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: \
                             code = Unknown desc =";

/// By object: what was last applied, and what the server made of those fields.
pub type Applied = BTreeMap<Key, (Arc<Value>, Value)>;

#[derive(Default)]
pub struct Application {
    uid: String,
    /// The spec and commit that `objects` are from.
    spec: Value,
    commit: String,
    objects: Vec<Arc<Value>>,
    /// Why they could not be had.
    error: Option<String>,
    applied: Applied,
    operation: Option<Operation>,
    /// When the last operation ended.
    rested_since: Duration,
}

/// How an Application's objects stand.
struct Comparison {
    resources: Vec<Value>,
    is_synced: bool,
    health: State,
    /// What git no longer has.
    surplus: Vec<Key>,
}

impl Application {
    /// Does what is due, and says when more will be even if nothing changes.
    pub async fn reconcile(&mut self, context: &mut Context, live: &Value) -> Result<Option<Duration>, Error> {
        if live["metadata"]["uid"] != self.uid {
            *self = Self { uid: text(&live["metadata"]["uid"]).into(), ..Self::default() };
        }
        if !live["metadata"]["deletionTimestamp"].is_null() {
            return finalize(context, live).await.map(|()| None);
        }
        let wants_refresh = !live["metadata"]["annotations"][REFRESH].is_null();
        let is_asked = self.operation.is_none() && live["operation"].is_object();
        self.load(context, live, wants_refresh || is_asked).await?;

        let (mut status, mut again) = (live["status"].clone(), None);
        let mut before = (self.operation.is_none() && self.error.is_none()).then(|| self.compare(context, live));
        if let Some(comparison) = &before {
            let request = match self.automatic_sync(live, comparison) {
                _ if is_asked => Some(live["operation"].clone()),
                Some((due, request)) if due <= context.elapsed() => Some(request),
                later => {
                    again = later.map(|(due, _)| due);
                    None
                }
            };
            self.operation = request.map(|request| {
                Operation::new(context, live, request, &self.commit, &self.objects, &comparison.surplus)
            });
        }
        let mut request = if self.error.is_some() { live["operation"].clone() } else { Value::Null };
        if let Some(operation) = &mut self.operation {
            before = None;
            again = operation.advance(context, &mut self.applied).await?;
            status["operationState"] = operation.state();
            request = if operation.is_over() { Value::Null } else { operation.request.clone() };
        }
        self.report(context, live, before.unwrap_or_else(|| self.compare(context, live)), &mut status);

        if status != live["status"] || request != live["operation"] || wants_refresh {
            status["reconciledAt"] = context.now().into();
            let mut patch = json!({"status": replacing(&live["status"], status), "operation": request});
            if wants_refresh {
                patch["metadata"] = json!({"annotations": {REFRESH: null}});
            }
            context.cache.merge(&Key::of(live), &patch).await?;
        }
        if self.operation.take_if(|operation| operation.is_over()).is_some() {
            self.rested_since = context.elapsed();
        }
        Ok(again)
    }

    /// Brings `objects` up to date with the spec and the repository. A failure stands until the next refresh.
    async fn load(&mut self, context: &mut Context, live: &Value, afresh: bool) -> Result<(), Error> {
        let is_same = self.spec == live["spec"];
        if is_same && !afresh && self.error.is_some() {
            return Ok(());
        }
        let generated = match context.checkout(&live["spec"]["source"], afresh).await {
            Ok(checkout) if is_same && checkout.commit == self.commit && self.error.is_none() => return Ok(()),
            Ok(checkout) => context.generate(live, &checkout).map(|objects| (checkout.commit.clone(), objects)),
            Err(why) => Err(why),
        };
        match generated {
            Ok((commit, mut objects)) => {
                for index in 0..objects.len() {
                    let namespaced = match is_namespaced(&objects[index], &objects) {
                        None => context.cache.follow(&objects[index]).await?,
                        defined => defined,
                    };
                    place(&mut objects[index], namespaced, text(&live["spec"]["destination"]["namespace"]));
                }
                (self.commit, self.objects, self.error) = (commit, objects.into_iter().map(Arc::new).collect(), None);
            }
            Err(why) => self.error = Some(format!("{NOT_GENERATED} {why}")),
        }
        self.spec = live["spec"].clone();
        Ok(())
    }

    fn compare(&self, context: &Context, live: &Value) -> Comparison {
        let mut comparison =
            Comparison { resources: Vec::new(), is_synced: true, health: State::Healthy, surplus: Vec::new() };
        let mut keys = Vec::new();
        for wanted in self.objects.iter().filter(|object| !is_hook(object)) {
            let key = Key::of(wanted);
            let found = context.cache.get(&key).map(|found| &**found);
            let is_synced = self.applied.get(&key).zip(found).is_some_and(|((applied, stored), found)| {
                (Arc::ptr_eq(applied, wanted) || applied == wanted) && shared_fields(wanted, found) == *stored
            });
            let mut resource = describe(&key, wanted);
            resource["status"] = if is_synced { "Synced" } else { "OutOfSync" }.into();
            // From version 3 on, the status does not hold the health of each object.
            if let Some(health) = health::of(&key, found, context.judges_applications) {
                comparison.health = comparison.health.max(health.state);
            }
            comparison.is_synced &= is_synced;
            comparison.resources.push(resource);
            keys.push(key);
        }
        let managed = context.cache.managed_by(text(&live["metadata"]["name"]));
        for (key, found) in managed.filter(|(key, found)| !keys.contains(key) && !is_hook(found)) {
            let mut resource = describe(key, found);
            (resource["status"], resource["requiresPruning"]) = ("OutOfSync".into(), true.into());
            comparison.is_synced = false;
            comparison.resources.push(resource);
            comparison.surplus.push(key.clone());
        }
        comparison
    }

    /// The operation that the policy calls for, and when. A commit whose sync has failed is not tried again.
    fn automatic_sync(&self, live: &Value, comparison: &Comparison) -> Option<(Duration, Value)> {
        let policy = &live["spec"]["syncPolicy"];
        let automated = policy.get("automated").filter(|it| it.is_object() && it["enabled"] != false)?;
        let due = match self.last_attempt(&live["status"], live) {
            _ if comparison.is_synced => return None,
            None => Duration::ZERO,
            Some(attempt) if attempt["phase"] == "Succeeded" && automated["selfHeal"] == true => {
                self.rested_since + SELF_HEAL_AFTER
            }
            Some(_) => return None,
        };
        let retry = policy.get("retry").cloned().unwrap_or_else(|| json!({"limit": USUAL_RETRIES}));
        let sync = json!({"revision": self.commit, "prune": automated["prune"] == true});
        Some((due, json!({"initiatedBy": {"automated": true}, "sync": sync, "retry": retry})))
    }

    /// The state of the last operation, if that was for this commit and source.
    fn last_attempt<'a>(&self, status: &'a Value, live: &Value) -> Option<&'a Value> {
        let (state, result) = (&status["operationState"], &status["operationState"]["syncResult"]);
        (result["revision"] == self.commit && result["source"] == live["spec"]["source"]).then_some(state)
    }

    fn report(&self, context: &Context, live: &Value, comparison: Comparison, status: &mut Value) {
        let spec = &live["spec"];
        let failure =
            self.last_attempt(status, live).filter(|state| state["phase"] == "Failed" && !comparison.is_synced);
        let conditions = match (&self.error, failure) {
            (Some(error), _) => json!([{"type": "ComparisonError", "message": error}]),
            (None, Some(state)) => {
                let message = format!("Failed sync attempt to {}: {}", self.commit, text(&state["message"]));
                json!([{"type": "SyncError", "message": message}])
            }
            (None, None) => json!([]),
        };
        let sync = match (&self.error, comparison.is_synced) {
            (Some(_), _) => "Unknown",
            (None, true) => "Synced",
            (None, false) => "OutOfSync",
        };
        let compared = json!({"source": spec["source"], "destination": spec["destination"]});
        status["sync"] = json!({"status": sync, "revision": self.commit, "comparedTo": compared});
        let health = comparison.health.to_string();
        if status["health"]["status"] != health {
            status["health"] = json!({"status": health, "lastTransitionTime": context.now()});
        }
        (status["conditions"], status["resources"]) = (conditions, comparison.resources.into());
    }
}

/// Deletes an Application's objects if its finalizer asks for that, and then lets it go.
async fn finalize(context: &mut Context, live: &Value) -> Result<(), Error> {
    let finalizers = items(&live["metadata"]["finalizers"]);
    let others: Vec<&Value> = finalizers.iter().filter(|name| !text(name).starts_with(FINALIZER)).collect();
    if others.len() == finalizers.len() {
        return Ok(());
    }
    let managed = context.cache.managed_by(text(&live["metadata"]["name"]));
    let managed: Vec<_> = managed.map(|(key, object)| (super::operation::wave(object), key.clone())).collect();
    let Some(last_wave) = managed.iter().map(|(wave, _)| *wave).max() else {
        return context.cache.merge(&Key::of(live), &json!({"metadata": {"finalizers": others}})).await;
    };
    for (_, key) in managed.iter().filter(|(wave, _)| *wave == last_wave) {
        context.cache.delete(key).await?;
    }
    Ok(())
}

/// The scope of a kind that one of `objects` defines.
fn is_namespaced(object: &Value, objects: &[Value]) -> Option<bool> {
    let key = Key::of(object);
    let mut specs = objects.iter().filter(|it| it["kind"] == "CustomResourceDefinition").map(|crd| &crd["spec"]);
    specs
        .find(|spec| spec["group"] == *key.group && spec["names"]["kind"] == *key.kind)
        .map(|it| it["scope"] != "Cluster")
}

/// Puts an object into the Application's namespace if it needs one and names none. Unknown kinds are taken to.
fn place(object: &mut Value, namespaced: Option<bool>, namespace: &str) {
    match namespaced {
        Some(false) => json_patch::merge(object, &json!({"metadata": {"namespace": null}})),
        _ if object["metadata"]["namespace"].is_null() => object["metadata"]["namespace"] = namespace.into(),
        _ => {}
    }
}

/// How the status names an object.
pub fn describe(key: &Key, object: &Value) -> Value {
    let version = text(&object["apiVersion"]).rsplit('/').next().unwrap_or_default();
    let fields = [("group", &*key.group), ("version", version), ("kind", &key.kind), ("namespace", &key.namespace)];
    fields.into_iter().chain([("name", &*key.name)]).filter(|(_, value)| !value.is_empty()).collect()
}

/// The part of `live` that `wanted` speaks of.
pub fn shared_fields(wanted: &Value, live: &Value) -> Value {
    match (wanted, live) {
        (Value::Object(fields), _) => {
            fields.iter().map(|(name, wanted)| (name.clone(), shared_fields(wanted, &live[name]))).collect()
        }
        (Value::Array(wanted), Value::Array(live)) => {
            wanted.iter().zip(live).map(|(wanted, live)| shared_fields(wanted, live)).collect()
        }
        _ => live.clone(),
    }
}

/// The merge patch that turns `old` into `new`.
fn replacing(old: &Value, mut new: Value) -> Value {
    if let (Value::Object(old), Value::Object(fields)) = (old, &mut new) {
        for (name, before) in old {
            let after = fields.remove(name).unwrap_or_default();
            fields.extend((after != *before).then(|| (name.clone(), replacing(before, after))));
        }
    }
    new
}
