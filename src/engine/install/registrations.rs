//! APIServices and webhook configurations. One without a backend breaks the cluster for everyone, so they go in late
//! and come out early.

use std::{collections::BTreeSet, time::Duration};

use futures::future::try_join_all;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::{Install, Placed, Unserved};
use crate::{
    cause::Cause,
    engine::{
        api::{
            Address, Collection, Propagation,
            resource::{API_SERVICES, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS},
        },
        object::backends,
        problem::{Problem, Result},
        step::Step,
        wait::Watcher,
    },
};

/// The step has already failed, perhaps because the cluster is away, and its report should not wait long.
const WITHDRAWAL_LIMIT: Duration = Duration::from_secs(5);

impl Install<'_> {
    /// Writes each registration once its backend is ready, or when the policy's wait is over: some backends turn
    /// ready only when their registration exists.
    pub(super) async fn register(&self, mut held: Vec<&Placed>, watcher: &mut Watcher<'_>) -> Result {
        let limit = Instant::now() + if self.wait { self.step.policy().backend_wait.0 } else { Duration::ZERO };
        let is_served = |watcher: &Watcher, (object, _): &Placed| {
            backends(&object.value["spec"], &object.value["webhooks"])
                .iter()
                .all(|(namespace, name)| watcher.has_endpoint(namespace, name))
        };
        while !held.is_empty() {
            let in_time = Instant::now() < limit
                && watcher.until(|watcher| held.iter().any(|placed| is_served(watcher, placed)), Some(limit)).await?;
            let due: Vec<&Placed> = held.extract_if(.., |placed| !in_time || is_served(watcher, placed)).collect();
            let unserved = due.iter().filter(|placed| self.wait && !is_served(watcher, placed));
            for (object, address) in unserved.filter_map(|(object, address)| Some((object, address.as_ref()?))) {
                self.step.note(&format!("{address} was registered while its Service had no ready endpoint"));
                let services = BTreeSet::from_iter(backends(&Value::Null, &object.value["webhooks"]));
                let each = |(namespace, service)| Unserved { registration: address.clone(), namespace, service };
                self.unserved.lock().extend(services.into_iter().map(each));
            }
            let targets = self.write_watching(&due, watcher).await?;
            self.watch(watcher, targets);
        }
        Ok(())
    }

    /// Fails if a webhook is still without its backend. While other steps might bring it, that waits for the run's end.
    pub(super) async fn await_backends(&self) -> Result {
        let (unserved, plan) = (std::mem::take(&mut *self.unserved.lock()), &self.step.run.plan.0);
        if plan.before(&self.step.declared().needs).len() + 1 < plan.steps.len() {
            self.step.run.unserved.lock().extend(unserved.into_iter().map(|one| (self.step.name().into(), one)));
            return Ok(());
        }
        try_join_all(unserved.iter().map(|one| one.await_backend(self.step))).await.map(drop)
    }

    /// Deletes the registrations that this step made, and adds what became of them to its failure.
    pub(super) async fn withdraw_registrations(&self, problem: Problem) -> Problem {
        if !self.step.policy().remove_orphans {
            return problem;
        }
        let made = std::mem::take(&mut *self.made.lock());
        let withdraw = |address: Address| async move {
            match timeout(WITHDRAWAL_LIMIT, self.step.delete(&address, Propagation::Background)).await {
                Ok(Ok(_)) => format!("removed {address}, which this step had made"),
                _ => format!(
                    "could not remove {address}, which this step had made; delete it if its backend is not running"
                ),
            }
        };
        problem.shown_by(futures::future::join_all(made.into_iter().map(withdraw)).await)
    }
}

/// The registrations that would have no backend left once these objects are deleted.
pub async fn orphaned_by(step: &Step, deleted: &[Address]) -> Result<Vec<Address>> {
    let homes: Vec<&Address> =
        deleted.iter().filter(|address| matches!(address.kind(), "Namespace" | "Service")).collect();
    let goes = |(namespace, name): &(String, String)| {
        homes.iter().any(|home| {
            if home.kind() == "Namespace" {
                home.name == namespace
            } else {
                home.namespace == namespace && home.name == name
            }
        })
    };
    let mut orphans = Vec::new();
    if homes.is_empty() || !step.policy().remove_orphans {
        return Ok(orphans);
    }
    for resource in [&API_SERVICES, &MUTATING_WEBHOOKS, &VALIDATING_WEBHOOKS] {
        let registrations = match step.list(&Collection::new(resource, "")).await {
            Err(problem) if problem.cause == Cause::RbacDelayed => {
                step.note("this user may not list APIServices and webhooks, so some may be left without a backend");
                break;
            }
            list => list?.items.unwrap_or_default(),
        };
        for live in registrations {
            let (address, backends) =
                (resource.object("", &live.meta.name), backends(&live["spec"], &live["webhooks"]));
            if deleted.contains(&address) || !backends.iter().any(goes) {
                continue;
            }
            if backends.iter().all(goes)
                && live["webhooks"].as_array().is_none_or(|webhooks| webhooks.len() == backends.len())
            {
                step.note(&format!("{address} is deleted too, since its backend is"));
                orphans.push(address);
            } else {
                step.note(&format!("{address} loses the backend of some of its webhooks, and is kept for the others"));
            }
        }
    }
    Ok(orphans)
}
