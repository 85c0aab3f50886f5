//! `secret`: a Secret from inputs and from random values. A generated value is never replaced.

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
        api::resource::SECRETS,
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
                    let data: BTreeMap<_, _> =
                        given.iter().filter(|(key, value)| live["data"][**key] != **value).chain(absent).collect();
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

fn random_value(step: &Step) -> String {
    let mut bytes = [0; GENERATED_BYTES];
    step.host().fill_secret(&mut bytes);
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
