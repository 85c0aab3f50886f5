//! `restart`: roll a workload's pods by annotating its template, over the engine's own connection.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::json;

use super::{
    Action, Loaded,
    reference::{self, Reference},
};
use crate::{
    cause::Cause,
    engine::{
        api::Applied,
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
        wait::{Target, Watcher},
    },
    input::OneOrMany,
};

/// kubectl's own, which GitOps tools know to ignore.
const RESTARTED_AT: &str = "kubectl.kubernetes.io/restartedAt";

pub type Spec = OneOrMany;

struct Restart(Vec<Reference>);

pub fn load(OneOrMany(workloads): Spec, loader: &mut Loader) -> Loaded {
    if workloads.is_empty() {
        return Err(loader.error("expected at least one workload to restart"));
    }
    Ok(Box::new(Restart(reference::load(&workloads, loader)?)))
}

impl Action for Restart {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let mut addresses = Vec::new();
            for reference in &self.0 {
                let address = reference.existing_address(step).await?;
                let restartable =
                    address.filter(|address| matches!(address.kind(), "Deployment" | "StatefulSet" | "DaemonSet"));
                addresses.push(restartable.ok_or_else(|| {
                    Problem::lasting(
                        Cause::InvalidObject,
                        "only a Deployment, StatefulSet or DaemonSet can be restarted",
                    )
                    .advising("Name one of those in the step.")
                })?);
            }
            // One time for every attempt, so that repeating a patch whose answer was lost does not roll the pods twice.
            let annotations = json!({RESTARTED_AT: format!("{:.3}", step.host().now())});
            let patch = json!({"spec": {"template": {"metadata": {"annotations": annotations}}}});
            let mut targets = Vec::new();
            for address in addresses {
                let live = Arc::new(step.merge("restart", &address, &patch).await?);
                targets.extend(Target::applied(address, Applied { live, created: false }));
            }
            let mut watcher = Watcher::new(step);
            watcher.add(targets);
            watcher.finish(|| step.release()).await
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        reference::describe("restart", &self.0, step)
    }
}
