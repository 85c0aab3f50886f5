//! Putting a set of objects into the cluster in the order that their kinds call for, and waiting for them.

mod backends;
mod definitions;
mod expiry;
mod fallback;
mod jobs;
mod registrations;

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, future::try_join, stream};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

pub use self::{backends::Unserved, definitions::establish, registrations::orphaned_by};
use super::{
    api::{
        Address, Applied, Catalogue, Propagation, Resource,
        resource::{group_of, is_built_in},
    },
    object::{Object, Stage},
    preflight::unserved,
    problem::{Problem, Result},
    step::Step,
    wait::{Target, Watcher},
};
use crate::cause::{Cause, Class};

/// Objects to install, with their inputs filled in.
pub struct Install<'a> {
    step: &'a Step,
    wait: bool,
    /// For each image, the one to use if it does not run.
    fallbacks: BTreeMap<String, String>,
    /// The images that have been given up.
    abandoned: BTreeSet<String>,
    /// The registrations that were not there before.
    made: Mutex<BTreeSet<Address>>,
    unserved: Mutex<Vec<Unserved>>,
    /// One for each write that may be in flight.
    slots: Semaphore,
}

/// An object and its address, which is not known while its kind is not served.
type Placed = (Object, Option<Address>);

impl<'a> Install<'a> {
    pub fn new(step: &'a Step, wait: bool, fallbacks: BTreeMap<String, String>) -> Self {
        let fallbacks = if step.policy().fallback_images { fallbacks } else { BTreeMap::new() };
        let (abandoned, made, unserved) = Default::default();
        Self { step, wait, fallbacks, abandoned, made, unserved, slots: Semaphore::new(step.concurrency()) }
    }

    pub async fn run(mut self, mut objects: Vec<Object>) -> Result {
        for secret in objects.iter().filter(|object| object.kind() == "Secret") {
            self.step.run.redactor.hide_secret(&secret.value["data"], &secret.value["stringData"]);
        }
        jobs::stamp(&mut objects);
        loop {
            let Err(problem) = self.attempt(&objects).await else { return Ok(()) };
            if !self.fall_back(&problem, &mut objects) {
                return Err(self.withdraw_registrations(problem).await);
            }
        }
    }

    async fn attempt(&self, objects: &[Object]) -> Result {
        let catalogue = self.step.catalogue().await?;
        self.step.preflight().await?;
        let placed = self.place(objects, &catalogue)?;
        let mut watcher = Watcher::new(self.step);
        if self.step.policy().ordering {
            self.write_in_order(placed, &mut watcher).await?;
        } else {
            for (_, one) in &placed {
                let targets = self.write_all(&[one]).await?;
                self.watch(&mut watcher, targets);
            }
        }
        // A fallback may yet replace a container that dies while settling, so nothing may build on it before that.
        watcher
            .finish(|| {
                if self.fallbacks.is_empty() {
                    self.step.release()
                }
            })
            .await?;
        self.await_backends().await
    }

    async fn write_in_order(&self, placed: Vec<(Stage, Placed)>, watcher: &mut Watcher<'_>) -> Result {
        let has_custom = placed.iter().any(|(stage, _)| *stage == Stage::Custom);
        if self.wait || has_custom || self.step.run.plan.0.steps.len() > 1 {
            return self.write_in_stages(&placed, watcher).await;
        }
        // Nothing in this run needs the CRDs established, and a large one takes the server longer than all the rest.
        // They still go before workloads, which must not run on old ones, and before webhooks, which may guard them.
        let (early, late): (Vec<_>, Vec<_>) = placed.into_iter().partition(|(stage, _)| *stage < Stage::Workloads);
        let (crds, early): (Vec<_>, Vec<_>) =
            early.into_iter().partition(|(_, (object, _))| object.built_in_kind() == "CustomResourceDefinition");
        let crds: Vec<&Placed> = crds.iter().map(|(_, placed)| placed).collect();
        try_join(self.write_all(&crds), self.write_in_stages(&early, watcher)).await?;
        self.write_in_stages(&late, watcher).await
    }

    async fn write_in_stages(&self, placed: &[(Stage, Placed)], watcher: &mut Watcher<'_>) -> Result {
        for stage in Stage::ALL {
            let batch: Vec<&Placed> = placed.iter().filter(|(of, _)| *of == stage).map(|(_, placed)| placed).collect();
            match stage {
                _ if batch.is_empty() => {}
                Stage::Definitions => establish(self.step, self.write_all(&batch).await?).await?,
                Stage::Registrations => self.register(batch, watcher).await?,
                _ => {
                    if self.wait && stage == Stage::Workloads {
                        watcher.anticipate(&jobs::short_lived(&batch)).await?;
                    }
                    let targets = self.write_watching(&batch, watcher).await?;
                    self.watch(watcher, targets);
                }
            }
        }
        Ok(())
    }

    fn watch(&self, watcher: &mut Watcher<'_>, targets: Vec<Target>) {
        if self.wait {
            watcher.add(targets);
        }
    }

    /// Gives each object its stage and address. Of two with the same address, the last counts, as with kubectl.
    fn place(&self, objects: &[Object], catalogue: &Catalogue) -> Result<Vec<(Stage, Placed)>> {
        let defined = objects.iter().flat_map(Object::defines);
        let defined: BTreeMap<(String, String), Resource> =
            defined.map(|kind| ((kind.api_version.to_string(), kind.kind.to_string()), kind)).collect();
        let registered: BTreeSet<&str> = objects
            .iter()
            .filter(|object| object.built_in_kind() == "APIService")
            .filter_map(|object| object.value["spec"]["group"].as_str())
            .collect();
        let (mut placed, mut seen, namespace) = (Vec::new(), BTreeSet::new(), self.step.namespace());
        for object in objects.iter().rev() {
            let own = defined.get(&(object.api_version().into(), object.kind().into()));
            let served = catalogue.find(object.api_version(), object.kind());
            if served.is_none() && is_built_in(object.api_version()) {
                return Err(unserved(object, catalogue).about(&object.origin));
            }
            let address =
                own.or(served).map(|resource| resource.object(object.namespace().unwrap_or(&namespace), object.name()));
            // It goes in with the workloads: one may need it, as a Certificate, and one may be its webhook.
            let is_foreign = own.is_none() && served.is_some() && !registered.contains(group_of(object.api_version()));
            let stage = if object.stage() == Stage::Custom && is_foreign { Stage::Workloads } else { object.stage() };
            if address.as_ref().is_none_or(|address| seen.insert(address.clone())) {
                placed.push((stage, (object.clone(), address)));
            }
        }
        placed.reverse();
        Ok(placed)
    }

    /// Writes a batch, unless something written earlier fails first: a write can be held up by a webhook or a CRD
    /// that a dead operator will never serve.
    async fn write_watching(&self, batch: &[&Placed], watcher: &mut Watcher<'_>) -> Result<Vec<Target>> {
        tokio::select! {
            biased;
            written = self.write_all(batch) => written,
            problem = watcher.guard() => Err(problem),
        }
    }

    /// Writes a batch, a few at a time, and gives what must be waited for.
    async fn write_all(&self, batch: &[&Placed]) -> Result<Vec<Target>> {
        // Objects that may have to wait for a webhook or for their kind must not take every place in the queue.
        let mut batch = batch.to_vec();
        batch.sort_by_key(|(object, address)| (address.is_none(), object.stage()));
        self.step.claim(Vec::from_iter(batch.iter().filter_map(|(_, address)| address.as_ref()))).await?;
        let writes: Vec<_> =
            batch.into_iter().enumerate().map(|(index, placed)| self.write_one(index, placed)).collect();
        let mut written: Vec<_> = stream::iter(writes).buffer_unordered(self.step.concurrency()).try_collect().await?;
        written.sort_by_key(|(index, _)| *index);
        Ok(written.into_iter().filter_map(|(_, target)| target).collect())
    }

    async fn write_one(&self, index: usize, (object, address): &Placed) -> Result<(usize, Option<Target>)> {
        let _slot = self.slots.acquire().await;
        let address = match address {
            Some(address) => address.clone(),
            None => self.step.await_address(object).await?,
        };
        if object.stage() == Stage::Registrations && self.step.get(&address).await?.is_none() {
            self.made.lock().insert(address.clone());
        }
        let applied = match address.kind() {
            "Job" if self.is_spent(object, &address).await? => return Ok((index, None)),
            "Job" => self.write_job(object, &address).await,
            _ => self.write(object, &address).await,
        };
        if applied.as_ref().is_err_and(|problem| problem.class == Class::Lasting) {
            self.made.lock().remove(&address);
        }
        let applied = applied.map_err(|problem| match problem.cause {
            Cause::InvalidObject | Cause::RequestTooLarge => {
                problem.shown_by([format!("written at {}, {} bytes", object.origin, object.body().len())])
            }
            _ => problem,
        })?;
        Ok((index, Target::applied(address, applied)))
    }

    /// Applies an object, clearing away a namesake that is in the way if the policy allows.
    async fn write(&self, object: &Object, address: &Address) -> Result<Applied> {
        let policy = self.step.policy();
        match self.step.apply(address, object.body()).await {
            Err(problem)
                if problem.cause == Cause::Leftover
                    && policy.replace_leftovers
                    && object.stage() != Stage::Definitions =>
            {
                self.step.note(&format!(
                    "{address} differed in a field that cannot be changed, so it was deleted and made again"
                ));
                self.remove(address).await?;
            }
            Ok(Applied { live, .. }) if live.is_being_deleted() => {
                if address.kind() == "Namespace" && !policy.outwait_namespaces {
                    return Err(Problem::lasting(Cause::NamespaceTerminating, "is being deleted").about(address));
                }
                self.step.wait_for(vec![Target::going(address.clone(), live)]).await?;
            }
            result => return result,
        }
        self.step.apply(address, object.body()).await
    }

    /// Deletes an object, and waits until it and its pods are gone.
    async fn remove(&self, address: &Address) -> Result {
        let going = self.step.delete(address, Propagation::Foreground).await?;
        self.step.wait_for(going.into_iter().map(|live| Target::going(address.clone(), live)).collect()).await
    }
}
