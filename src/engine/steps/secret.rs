//! `secret`: Secrets from inputs and from random values. Neither a generated value nor a rotated one is replaced.

use std::collections::{BTreeMap, BTreeSet};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use futures::future::{BoxFuture, try_join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        api::{
            FIELD_MANAGER, Live,
            resource::{NAMESPACES, SECRETS},
        },
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
        wait::Target,
    },
    input::OneOrMany,
};

/// 192 bits, which make 32 characters.
const GENERATED_BYTES: usize = 24;

pub type Spec = OneOrMany<Secret>;

/// A Secret, of which only the keys and labels that are named here are touched.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Secret {
    /// Its name.
    name: String,
    /// Its namespace, instead of the step's. It is made if it is missing.
    namespace: Option<String>,
    /// Its type; `Opaque` by default.
    r#type: Option<String>,
    /// Its labels.
    #[serde(default)]
    labels: BTreeMap<String, String>,
    /// Keys and their values, as plain text.
    #[serde(default)]
    data: BTreeMap<String, String>,
    /// Keys that get a random value.
    #[serde(default)]
    generate: OneOrMany,
    /// Whether `data` is set even where someone else has written another value.
    #[serde(default)]
    overwrite: bool,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    if spec.0.is_empty() {
        return Err(loader.error("expected at least one Secret"));
    }
    for secret in &spec.0 {
        for text in secret.data.values().chain(secret.labels.values()).chain([&secret.name]).chain(&secret.namespace) {
            loader.text(text)?;
        }
        if let Some(key) = secret.generate.0.iter().find(|key| secret.data.contains_key(*key)) {
            return Err(loader.error(format!("the key `{key}` is in both `data` and `generate`")));
        }
    }
    Ok(Box::new(spec))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let named = self.0.iter().filter_map(|secret| secret.namespace.as_ref());
            let namespaces: BTreeSet<String> = named.map(|name| step.fill(name)).collect();
            let attempt = || async {
                try_join_all(namespaces.iter().map(|name| ensure_namespace(step, name))).await?;
                try_join_all(self.0.iter().map(|secret| secret.ensure(step))).await.map(drop)
            };
            match attempt().await {
                // A namespace was deleted after it had been seen.
                Err(gone) if gone.cause == Cause::ObjectMissing && !namespaces.is_empty() => attempt().await,
                done => done,
            }
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let describe = |secret: &Secret| {
            let keys: Vec<&str> = secret.data.keys().chain(&secret.generate.0).map(String::as_str).collect();
            step.fill(&format!("give secret/{} the keys {}", secret.name, keys.join(", ")))
        };
        self.0.iter().map(describe).collect()
    }
}

async fn ensure_namespace(step: &Step, name: &str) -> Result {
    let address = NAMESPACES.object("", name);
    match step.get(&address).await? {
        Some(live) if live.is_being_deleted() && step.policy().outwait_namespaces => {
            step.wait_for(vec![Target::going(address.clone(), live.into())]).await?;
        }
        Some(_) => return Ok(()),
        None => {}
    }
    step.create(&address, &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})).await.map(drop)
}

impl Secret {
    /// Every write is conditional, so neither a stale read nor another run can make it replace a generated value.
    async fn ensure(&self, step: &Step) -> Result {
        let given: BTreeMap<&String, String> =
            self.data.iter().map(|(key, value)| (key, BASE64_STANDARD.encode(step.fill(value)))).collect();
        let generated: BTreeMap<&String, String> =
            self.generate.0.iter().map(|key| (key, BASE64_STANDARD.encode(random_value(step)))).collect();
        step.run.redactor.hide_secret(&json!([given, generated]), &Value::Null);
        // The default namespace is known only once the cluster has been reached.
        step.catalogue().await?;
        let namespace = self.namespace.as_ref().map_or_else(|| step.namespace(), |name| step.fill(name));
        let address = SECRETS.object(&namespace, &step.fill(&self.name));
        let labels: BTreeMap<_, _> = self.labels.iter().map(|(key, value)| (key, step.fill(value))).collect();
        let mut retries = Retries::new(step);
        loop {
            let is_settled = match step.get(&address).await? {
                None => {
                    let data: BTreeMap<_, _> = given.iter().chain(&generated).collect();
                    let kind = self.r#type.as_deref().unwrap_or("Opaque");
                    let metadata = json!({"name": address.name, "labels": labels});
                    let secret =
                        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": kind, "data": data});
                    step.create(&address, &secret).await?
                }
                Some(live) if live.is_being_deleted() => false,
                Some(live) => {
                    step.run.redactor.hide_secret(&live["data"], &Value::Null);
                    let absent = generated.iter().filter(|(key, _)| live["data"][**key].is_null());
                    let differing = given.iter().filter(|(key, value)| live["data"][**key] != **value);
                    let (due, rotated): (Vec<_>, Vec<_>) =
                        differing.partition(|(key, _)| self.overwrite || !is_rotated(&live, key));
                    for (key, _) in rotated {
                        step.note(&format!("{address}: `{key}` was set by someone else, and is left as it is"));
                    }
                    let data: BTreeMap<_, _> = due.into_iter().chain(absent).collect();
                    let mut patch = json!({"metadata": {"labels": labels}, "data": data});
                    let is_labelled = labels.iter().all(|(key, value)| live.meta.labels[*key] == *value);
                    let other_type = self.r#type.as_ref().filter(|kind| live["type"] != **kind);
                    if let Some(kind) = other_type {
                        patch["type"] = json!(kind);
                    }
                    (data.is_empty() && is_labelled && other_type.is_none())
                        || step.merge_unless_changed(&address, &live, patch).await?
                }
            };
            if is_settled {
                return Ok(());
            }
            let changed = Problem::passing(Cause::Conflict, "changed between being read and being written");
            retries.pause(changed.about(&address)).await?;
        }
    }
}

/// Whether the key's value is another's. The server tracks who wrote each field, so this needs no journal.
fn is_rotated(secret: &Live, key: &str) -> bool {
    let (writers, field) = (secret.meta.writers(), format!("f:{key}"));
    let mut holders = writers.iter().filter(|writer| !writer.fields["f:data"][&field].is_null());
    // Applying `stringData` changes `data` without taking it over.
    let is_restated = writers.iter().any(|writer| !writer.fields["f:stringData"][&field].is_null());
    let is_ours = holders.any(|writer| writer.manager == FIELD_MANAGER && writer.operation == "Update");
    !secret["data"][key].is_null() && (is_restated || !is_ours)
}

fn random_value(step: &Step) -> String {
    let mut bytes = [0; GENERATED_BYTES];
    step.host().fill_secret(&mut bytes);
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
