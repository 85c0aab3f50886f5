//! `job`: run one container to its end. It is `apply` with the Job written for you.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Loaded, apply::Apply};
use crate::{engine::plan::Loader, input::OneOrMany};

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spec {
    /// The Job's name.
    name: String,
    /// Its container's image.
    image: String,
    /// Images to try in turn if that one fails.
    #[serde(default)]
    fallback_images: OneOrMany,
    command: Option<Vec<String>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// Secrets whose keys become variables.
    #[serde(default)]
    env_from: OneOrMany,
    service_account: Option<String>,
    #[serde(default)]
    restart_policy: RestartPolicy,
    backoff_limit: Option<u16>,
}

#[derive(Default, Serialize, Deserialize, schemars::JsonSchema)]
enum RestartPolicy {
    #[default]
    Never,
    OnFailure,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let env: Vec<Value> = spec.env.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let env_from: Vec<Value> = spec.env_from.0.iter().map(|name| json!({"secretRef": {"name": name}})).collect();
    let container =
        present(json!({"name": "main", "image": spec.image, "command": spec.command, "env": env, "envFrom": env_from}));
    let pod = present(
        json!({"restartPolicy": spec.restart_policy, "serviceAccountName": spec.service_account, "containers": [container]}),
    );
    let job_spec = present(json!({"backoffLimit": spec.backoff_limit, "template": {"spec": pod}}));
    let objects = loader
        .inline(json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": spec.name}, "spec": job_spec}))?;

    let chain: Vec<String> =
        [spec.image].iter().chain(&spec.fallback_images.0).map(|image| loader.text(image)).collect::<Result<_, _>>()?;
    let fallbacks = chain.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
    Ok(Box::new(Apply { objects, wait: true, fallbacks }))
}

/// Without the fields that were not given.
fn present(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
    }
    object
}
