//! Waiting for CRDs to be established.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::engine::{
    api::Address,
    problem::Result,
    step::Step,
    wait::{Target, Watcher},
};

const NUDGE: &str = "kubesquall.dev/nudged-at";

/// With several API servers, a sound CRD takes five seconds.
const NUDGE_AFTER: Duration = Duration::from_secs(8);

/// A CRD that was created just before the API server died stays `Installing` for five minutes, unless it is changed.
pub async fn establish(step: &Step, targets: Vec<Target>) -> Result {
    let mut watcher = Watcher::new(step);
    watcher.add(targets);
    let mut nudged: Vec<Address> = Vec::new();
    while !watcher.until(Watcher::is_ready, step.policy().nudge_crds.then(|| Instant::now() + NUDGE_AFTER)).await? {
        let stuck: Vec<Address> = watcher.unready().cloned().collect();
        for address in &stuck {
            step.merge("nudge", address, &annotation(step.host().now().to_string().into())).await?;
        }
        // Later rounds hold only CRDs that were in the first.
        if nudged.is_empty() {
            nudged = stuck;
        }
    }
    for address in &nudged {
        step.merge("tidy", address, &annotation(Value::Null)).await?;
    }
    Ok(())
}

fn annotation(value: Value) -> Value {
    json!({"metadata": {"annotations": {NUDGE: value}}})
}
