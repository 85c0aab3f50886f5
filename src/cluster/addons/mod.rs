//! Stand-ins for what a bootstrap installs or runs: Argo CD, helm, and the ports of pods that serve something.
//!
//! All are clients of the Kubernetes API and know nothing of the simulator's store, so they play the same part in front
//! of a real cluster.

mod argocd;
mod cloud;
mod feed;
pub(super) mod helm;
mod ports;

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    sync::{Arc, OnceLock},
};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::real::Shape;
use crate::{
    clock::Clock,
    fault::{
        admin::{Admin, text},
        target::{Lever, Need, Server, Target, Undo},
    },
    image::{self, Served},
    sim::Simulator,
    trace::{Event, Trace},
    wire::{BoxError, Request, Response},
};

/// A git repository at one commit.
#[derive(Clone, Debug, Default)]
pub struct Checkout {
    /// The commit's id.
    pub commit: String,
    /// Each file's content, by its path from the root.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// What Argo CD asks a git host for.
#[derive(Clone, Copy)]
pub struct Fetch<'a> {
    /// The repository's URL.
    pub url: &'a str,
    /// A branch, a tag, a commit or `HEAD`.
    pub revision: &'a str,
    /// The password that Argo CD has for it, if any.
    pub password: Option<&'a str>,
}

/// Reads a repository, or gives git's words for why it cannot.
pub type Repositories = Arc<dyn Fn(Fetch) -> Result<Checkout, String> + Send + Sync>;

/// A cluster with the stand-ins in front of it.
pub struct Addons {
    target: Arc<dyn Target>,
    kube: Admin,
    /// Keeps the state of Vaults and of outside services.
    services: Simulator,
    /// None for a simulated cluster.
    real: Option<Shape>,
    clock: Clock,
    trace: Trace,
    pub repositories: Mutex<Repositories>,
    /// What images serve, by pattern, the latest last.
    images: Mutex<Vec<(String, Served)>>,
    argocd: OnceLock<argocd::Accounts>,
    rng: Mutex<fastrand::Rng>,
    recorded: Mutex<BTreeSet<String>>,
    /// Ends their tasks, which would otherwise keep the cluster alive.
    pub stopped: CancellationToken,
}

impl Addons {
    pub fn new(
        target: Arc<dyn Target>,
        services: Simulator,
        real: Option<Shape>,
        (clock, trace): (Clock, Trace),
        seed: u64,
    ) -> Arc<Self> {
        let (images, argocd, recorded, stopped) = Default::default();
        Arc::new(Self {
            kube: Admin::new(target.clone()),
            target,
            repositories: Mutex::new(argocd::simulated_hosts(services.clone())),
            services,
            real,
            clock,
            trace,
            images,
            argocd,
            // Neither the simulator's sequence nor the subject's, which start from the same seed.
            rng: Mutex::new(fastrand::Rng::with_seed(seed ^ 0xadd0_0000)),
            recorded,
            stopped,
        })
    }

    /// The cluster as the fault layer is to see it.
    pub fn front(self: &Arc<Self>) -> Arc<dyn Target> {
        Arc::new(Front(self.clone()))
    }

    /// Notes that the images that match `pattern` serve something.
    pub fn serve(self: &Arc<Self>, pattern: &str, served: Served) {
        self.images.lock().push((pattern.into(), served));
        if served == Served::Argocd && self.argocd.set(argocd::Accounts::default()).is_ok() {
            self.spawn(argocd::run(self.clone()));
            cloud::fill_in(self);
        }
    }

    /// The container of a pod whose image serves something, with its status.
    fn server_in<'a>(&self, pod: &'a Value) -> Option<(Served, &'a Value, &'a Value)> {
        let images = self.images.lock();
        items(&pod["spec"]["containers"]).iter().find_map(|container| {
            let (_, served) = images.iter().rfind(|(pattern, _)| image::matches(pattern, text(&container["image"])))?;
            let status = items(&pod["status"]["containerStatuses"]).iter().find(|it| it["name"] == container["name"]);
            Some((*served, container, status.unwrap_or(&Value::Null)))
        })
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopped.clone().run_until_cancelled_owned(task));
    }

    fn random_text(&self, length: usize) -> String {
        let mut rng = self.rng.lock();
        (0..length).map(|_| rng.alphanumeric()).collect()
    }

    fn record_once(&self, event: Event) {
        if self.recorded.lock().insert(event.to_string()) {
            self.trace.record(event);
        }
    }

    /// Says that the run has asked for something that is not modelled, and gives the words.
    fn gap(&self, what: &str) -> String {
        let detail = format!("kubesquall does not model {what}");
        self.record_once(Event::Gap { detail: detail.clone() });
        detail
    }
}

struct Front(Arc<Addons>);

impl Server for Front {
    fn answer(&self, request: Request) -> BoxFuture<'_, io::Result<Response>> {
        if !request.uri().path().ends_with("/portforward") {
            return self.0.target.answer(request);
        }
        Box::pin(async move {
            match ports::forward(&self.0, &request).await {
                Some(response) => Ok(response),
                None => self.0.target.answer(request).await,
            }
        })
    }
}

impl Target for Front {
    fn lacks(&self, need: Need) -> Option<String> {
        self.0.target.lacks(need).filter(|_| need != Need::Services)
    }

    fn pull(&self, lever: Lever) -> BoxFuture<'_, Result<Undo, BoxError>> {
        match lever {
            Lever::SealVault(_) => self.0.services.pull(lever),
            _ => self.0.target.pull(lever),
        }
    }

    fn caught_up(&self) -> BoxFuture<'_, ()> {
        self.0.target.caught_up()
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The value that a container's spec gives a variable.
fn variable<'a>(container: &'a Value, name: &str) -> Option<&'a str> {
    items(&container["env"]).iter().rfind(|variable| variable["name"] == name)?["value"].as_str()
}

/// The words of an annotation that is a list.
fn listed<'a>(object: &'a Value, annotation: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    text(&object["metadata"]["annotations"][annotation]).split(',').map(str::trim).filter(|word| !word.is_empty())
}

/// Where a kind comes in the order of writes, which Argo CD has from Helm. Unknown kinds come last.
fn rank(object: &Value) -> usize {
    const ORDER: &str = "Namespace NetworkPolicy ResourceQuota LimitRange PodDisruptionBudget ServiceAccount Secret \
        ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole \
        ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment \
        HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService";
    ORDER.split(' ').position(|kind| object["kind"] == kind).unwrap_or(usize::MAX)
}
