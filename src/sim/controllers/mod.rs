//! The controller manager, the scheduler and the kubelets. Each wakes on a change or a timer; nothing polls.
//!
//! A controller is a function from a [`Context`] and an object to writes. It looks at the world as it is, never at
//! what changed, so running it once too often is harmless.

mod accounts;
mod agenda;
mod aggregation;
mod api_service;
mod calls;
mod conditions;
mod context;
mod crd;
mod cron_job;
mod daemon_set;
mod deployment;
mod disruption;
mod endpoints;
mod events;
mod garbage;
mod index;
mod job;
mod kubelet;
mod load_balancer;
mod namespace;
mod nodes;
mod ownership;
mod pods;
mod quota;
mod replica_set;
mod revisions;
mod routes;
mod scheduler;
mod startup;
mod stateful_set;
mod volumes;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use agenda::{Agenda, Task, Topic};
use calls::Calls;
use context::{Context, Memory};
use index::Index;
use strum::IntoEnumIterator;

use super::{
    json::Json,
    resource::{Key, NAMESPACES, NODES},
    status::Result,
    world::World,
};

/// A controller, which can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum Controller {
    /// Reports whether each APIService's backend answers.
    ApiService,
    /// Binds and provisions PersistentVolumeClaims.
    Claim,
    /// Marks CustomResourceDefinitions established, and empties them when they are deleted.
    Crd,
    /// Makes the Jobs of CronJobs.
    CronJob,
    /// Keeps a pod of each DaemonSet on each node.
    DaemonSet,
    /// Rolls Deployments out.
    Deployment,
    /// Keeps the status of PodDisruptionBudgets.
    DisruptionBudget,
    /// Keeps the Endpoints and EndpointSlices of Services.
    Endpoints,
    /// Makes the claims of pods' ephemeral volumes.
    EphemeralVolume,
    /// Removes Events after an hour.
    EventExpiry,
    /// Removes pods from nodes that are gone or have a `NoExecute` taint.
    Eviction,
    /// Deletes objects whose owners are gone.
    GarbageCollector,
    /// Runs Jobs, and deletes them when their time to live is over.
    Job,
    /// Runs the pods on every node.
    Kubelet,
    /// Gives LoadBalancer Services an address.
    LoadBalancer,
    /// Empties and removes deleted namespaces.
    Namespace,
    /// Taints nodes by their conditions, and notices those with no kubelet.
    Node,
    /// Keeps the status of ResourceQuotas.
    Quota,
    /// Keeps the pods of ReplicaSets and ReplicationControllers.
    ReplicaSet,
    /// Fills in the rules of aggregated ClusterRoles.
    RoleAggregation,
    /// Gives each namespace `kube-root-ca.crt`.
    RootCa,
    /// Assigns pods to nodes.
    Scheduler,
    /// Gives each namespace its `default` ServiceAccount.
    ServiceAccount,
    /// Keeps the pods and claims of StatefulSets.
    StatefulSet,
    /// Fills in service account token Secrets.
    Token,
    /// Releases and reclaims PersistentVolumes.
    Volume,
}

impl Controller {
    fn function(self) -> fn(&mut Context, &Json) -> Result<()> {
        match self {
            Self::ApiService => api_service::sync,
            Self::Claim => volumes::sync_claim,
            Self::Crd => crd::sync,
            Self::CronJob => cron_job::sync,
            Self::DaemonSet => daemon_set::sync,
            Self::Deployment => deployment::sync,
            Self::DisruptionBudget => disruption::sync,
            Self::Endpoints => endpoints::sync,
            Self::EphemeralVolume => volumes::make_ephemeral_claims,
            Self::EventExpiry => events::expire,
            Self::Eviction => nodes::evict,
            Self::GarbageCollector => garbage::sync,
            Self::Job => job::sync,
            Self::Kubelet => kubelet::sync,
            Self::LoadBalancer => load_balancer::sync,
            Self::Namespace => namespace::sync,
            Self::Node => nodes::sync,
            Self::Quota => quota::sync,
            Self::ReplicaSet => replica_set::sync,
            Self::RoleAggregation => aggregation::sync,
            Self::RootCa => accounts::publish_root_ca,
            Self::Scheduler => scheduler::sync,
            Self::ServiceAccount => accounts::ensure_default,
            Self::StatefulSet => stateful_set::sync,
            Self::Token => accounts::fill_token,
            Self::Volume => volumes::sync_volume,
        }
    }

    fn is_in_api_server(self) -> bool {
        matches!(self, Self::ApiService | Self::Crd | Self::EventExpiry)
    }

    /// Whether it also runs, with null, for an object that is gone.
    fn sees_absence(self) -> bool {
        matches!(self, Self::Crd | Self::Endpoints | Self::EventExpiry)
    }
}

/// Controllers that undo each other's work would otherwise hold the clock still for ever.
const ROUNDS_AT_ONE_MOMENT: usize = 1000;

/// The fewest writes between two sweeps for what removed objects have left behind.
const SWEEP_EVERY: usize = 10_000;

#[derive(Default)]
pub struct Controllers {
    agenda: Agenda,
    index: Index,
    memory: Memory,
    /// The controllers that are off, with the work that has piled up for each.
    off: BTreeMap<Controller, BTreeSet<Task>>,
    /// How often in a row each task has failed.
    failures: BTreeMap<Task, u32>,
    calls: Calls,
    /// The revision at which the next sweep is due.
    next_sweep: u64,
}

impl Controllers {
    /// Adds the nodes and what else a new cluster runs, already settled.
    pub fn start(world: &mut World) -> Self {
        let mut controllers = Self::default();
        for controller in Controller::iter().filter(|controller| world.config.bare && !controller.is_in_api_server()) {
            controllers.switch(controller, false);
        }
        world.runtime.booting = true;
        startup::populate(&mut controllers, world);
        world.runtime.booting = false;
        controllers
    }

    /// Does all the work that is due.
    pub fn settle(&mut self, world: &mut World) {
        self.observe(world);
        if world.store.revision() >= self.next_sweep {
            self.sweep(world);
        }
        // Timers that fall due meanwhile wait for the next call, so that clients get their turn on the wall clock.
        self.agenda.release(world.clock.elapsed());
        for _ in 0..ROUNDS_AT_ONE_MOMENT {
            let round = self.agenda.queued();
            if round == 0 {
                return;
            }
            for _ in 0..round {
                let Some(task) = self.agenda.pop() else { break };
                self.run(world, task);
                self.observe(world);
            }
        }
        let later = world.clock.elapsed() + Duration::from_secs(1);
        while let Some(task) = self.agenda.pop() {
            self.agenda.push_at(later, task);
        }
    }

    /// When more work falls due, as a time since the run began.
    pub fn next_due(&self) -> Option<Duration> {
        self.agenda.next_due()
    }

    pub fn switch(&mut self, controller: Controller, on: bool) {
        if on {
            self.off.remove(&controller).into_iter().flatten().for_each(|task| self.agenda.push(task));
        } else {
            self.off.entry(controller).or_default();
        }
    }

    /// Has a node's kubelet report that its network is ready, or not. A node with no kubelet stays as it is.
    pub fn set_node_ready(&mut self, world: &mut World, name: &str, ready: bool) {
        if let Some(machine) = world.runtime.machines.get_mut(name) {
            machine.network_ready = ready;
            self.agenda.push(Task { controller: Controller::Node, key: Key::new(NODES, "", name) });
            self.agenda.publish(&Topic::Machine(name.into()));
        }
    }

    /// Forgets what is kept for removed objects. Sweeps grow rarer as they grow longer, so each write pays the same.
    fn sweep(&mut self, world: &mut World) {
        let store = &world.store;
        let is_open = |namespace: &str| namespace.is_empty() || store.get(NAMESPACES, "", namespace).is_some();
        let matters = |task: &Task| {
            store.find(&task.key).is_some() || task.controller.sees_absence() && is_open(&task.key.namespace)
        };
        let left = self.agenda.retain(matters) + self.memory.events.sweep(store);
        world.runtime.started_accounts.retain(|(namespace, _)| is_open(namespace));
        self.next_sweep = store.revision() + left.max(SWEEP_EVERY) as u64;
    }

    fn observe(&mut self, world: &mut World) {
        for change in world.store.take_unseen() {
            let was_out = self.index.ready_nodes == 0;
            self.index.note(&world.store, &change);
            if was_out != (self.index.ready_nodes == 0) {
                self.agenda.publish(&Topic::Outage);
            }
            if change.removed && change.key.resource == *NODES {
                nodes::evict_from(&self.index, &mut self.agenda, &change.key.name);
            }
            routes::route(world, &mut self.agenda, &mut self.memory, &change);
        }
    }

    fn run(&mut self, world: &mut World, task: Task) {
        if let Some(piled_up) = self.off.get_mut(&task.controller) {
            piled_up.insert(task);
            return;
        }
        let Some(mut dialogue) = self.calls.resume(&task) else { return };
        let object = world.store.find(&task.key).cloned().unwrap_or_default();
        let Self { agenda, index, memory, .. } = self;
        let result = if object.is_null() && !task.controller.sees_absence() {
            memory.waits.remove(&task);
            Ok(())
        } else {
            let sync = task.controller.function();
            match world.converse(&mut dialogue, |world| {
                sync(&mut Context { world, index, memory, agenda, task: &task }, &object)
            }) {
                Ok(result) => result,
                Err(call) => return self.calls.suspend(task, dialogue, *call),
            }
        };
        match result {
            Ok(()) => drop(self.failures.remove(&task)),
            Err(status) => {
                tracing::debug!(?task, status.message, "a controller will try again");
                let failures = self.failures.entry(task.clone()).or_default();
                let longest = Duration::from_secs(if world.config.hurried { 1 } else { 1000 });
                let wait = doubled(Duration::from_millis(5), *failures, longest);
                *failures += 1;
                self.agenda.push_at(world.clock.elapsed() + wait, task);
            }
        }
    }
}

/// `first`, doubled that many times, up to `longest`.
fn doubled(first: Duration, times: u32, longest: Duration) -> Duration {
    first.saturating_mul(1 << times.min(31)).min(longest)
}
