//! A webhook configuration reports nothing of its backend, and without one it blocks or skips every write it is for.

use tokio::time::Instant;

use crate::{
    cause::Cause,
    engine::{
        api::{
            Address, Collection,
            resource::{ENDPOINT_SLICES, SERVICES},
        },
        json::items,
        problem::{Problem, Result},
        step::Step,
        wait::Watcher,
    },
    period::Period,
};

/// A webhook configuration that was written while one of its Services had no ready endpoint.
pub struct Unserved {
    pub registration: Address,
    pub namespace: String,
    pub service: String,
}

impl Unserved {
    /// Waits for the policy's patience, or for the step's timeout once there is a pod to wait for.
    pub async fn await_backend(&self, step: &Step) -> Result {
        let Self { registration, namespace, service } = self;
        let (began, address) = (Instant::now(), SERVICES.object(namespace, service));
        let (mut watcher, mut has_pods) = (Watcher::new(step), false);
        for limit in [step.policy().patience.0.min(step.timeout()), step.timeout()] {
            if watcher.until(|watcher| watcher.has_endpoint(namespace, service), Some(began + limit)).await? {
                return Ok(());
            }
            let own = Collection::new(&ENDPOINT_SLICES, namespace).with_label("kubernetes.io/service-name", service);
            let slices = match step.list(&own).await {
                Err(problem) if problem.cause == Cause::RbacDelayed => return Ok(()),
                list => list?.items.unwrap_or_default(),
            };
            let endpoints: Vec<_> = slices.iter().flat_map(|slice| items(&slice["endpoints"])).collect();
            if endpoints.iter().any(|endpoint| endpoint["conditions"]["ready"] != false) {
                return Ok(());
            }
            has_pods = !endpoints.is_empty();
            if !has_pods {
                break;
            }
        }
        let lack = match step.get(&address).await? {
            Some(live) if live["spec"]["type"] == "ExternalName" => return Ok(()),
            Some(_) if has_pods => "has no ready pod",
            Some(_) => "selects no running pod",
            None => "does not exist",
        };
        let problem = Problem::lasting(Cause::WebhookUnavailable, format!("its backend never came: {address} {lack}"));
        Err(problem
            .about(registration)
            .shown_by([format!("waited {}", Period(began.elapsed()))])
            .advising("Add the webhook's Service and workload, or correct its `clientConfig`."))
    }
}
