//! `secret`: a Secret from inputs and from random values. Neither a generated value nor a rotated one is replaced.

use std::collections::BTreeMap;

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        api::{FIELD_MANAGER, Live, resource::SECRETS},
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
    input::OneOrMany,
};

/// 192 bits, which make 32 characters.
const GENERATED_BYTES: usize = 24;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    name: String,
    r#type: Option<String>,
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
    for text in spec.data.values().chain([&spec.name]) {
        loader.text(text)?;
    }
    if let Some(key) = spec.generate.0.iter().find(|key| spec.data.contains_key(*key)) {
        return Err(loader.error(format!("the key `{key}` is in both `data` and `generate`")));
    }
    Ok(Box::new(spec))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(self.ensure(step))
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let keys: Vec<&str> = self.data.keys().chain(&self.generate.0).map(String::as_str).collect();
        vec![step.fill(&format!("give secret/{} the keys {}", self.name, keys.join(", ")))]
    }
}

impl Spec {
    /// Every write is conditional, so neither a stale read nor another run can make it replace a generated value.
    async fn ensure(&self, step: &Step) -> Result {
        let given: BTreeMap<&String, String> =
            self.data.iter().map(|(key, value)| (key, BASE64_STANDARD.encode(step.fill(value)))).collect();
        let generated: BTreeMap<&String, String> =
            self.generate.0.iter().map(|key| (key, BASE64_STANDARD.encode(random_value(step)))).collect();
        step.run.redactor.hide_secret(&json!([given, generated]), &Value::Null);
        // The default namespace is known only once the cluster has been reached.
        step.catalogue().await?;
        let address = SECRETS.object(&step.namespace(), &step.fill(&self.name));
        let mut retries = Retries::new(step);
        loop {
            let is_settled = match step.get(&address).await? {
                None => {
                    let data: BTreeMap<_, _> = given.iter().chain(&generated).collect();
                    let kind = self.r#type.as_deref().unwrap_or("Opaque");
                    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": address.name}, "type": kind, "data": data});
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
                    let mut patch = json!({"data": data});
                    let other_type = self.r#type.as_ref().filter(|kind| live["type"] != **kind);
                    if let Some(kind) = other_type {
                        patch["type"] = json!(kind);
                    }
                    (data.is_empty() && other_type.is_none())
                        || step.merge_unless_changed(&address, &live, patch).await?
                }
            };
            if is_settled {
                return Ok(());
            }
            retries
                .pause(
                    Problem::passing(Cause::Conflict, "changed between being read and being written").about(&address),
                )
                .await?;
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
