//! A cluster with the fault layer in front of it, and the ways to reach it.

mod account;
mod addons;
mod client;
mod disk;
mod kubeconfig;
mod listener;
mod loopback;
mod naps;
mod outside;
mod programs;
pub mod real;
mod scratch;
mod simulated;
mod stand_ins;
mod tools;
mod workstation;

use std::{io, pin::pin, sync::Arc, time::Duration};

use addons::Addons;
pub use addons::{Checkout, Fetch};
pub use listener::Listener;
pub(crate) use naps::Naps;
use real::Real;
pub use scratch::Scratch;
pub(crate) use stand_ins::link_cache;
use tokio_util::sync::DropGuard;
pub(crate) use workstation::Workstation;

use crate::{
    clock::Clock,
    cloud::{Cloud, Credential},
    fault::{
        Fault, Injected, Layer, Unfit,
        admin::Admin,
        credentials::Credentials,
        front::Network,
        secrets::Secrets,
        stage::Stage,
        target::{ImageRule, Lever, Target},
    },
    image::{Image, Serves},
    outside::Outside,
    sim::{Controller, Simulator},
    trace::Trace,
    wire::BoxError,
};

/// Why a cluster could not be started or reached.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Making a key, a certificate or a token failed.
    #[error("cannot make the cluster's credentials: {0}")]
    Credentials(#[source] BoxError),
    /// The port or the kubeconfig's folder could not be set up.
    #[error("cannot listen on loopback: {0}")]
    Listen(#[from] io::Error),
    /// A real cluster could not be cleaned of the last run.
    #[error(transparent)]
    Real(#[from] real::Error),
    /// The cluster cannot make an image do what was described.
    #[error("cannot describe image {image}: {source}")]
    Image {
        /// The pattern that was given.
        image: String,
        /// What the cluster said.
        source: BoxError,
    },
}

/// A private cluster. It lives as long as it, or any client of it, does.
#[derive(Clone)]
pub struct Cluster {
    layer: Arc<Layer>,
    simulator: Option<Simulator>,
    /// Holds the simulated services: the cluster's own simulator, or a bare one beside a real cluster.
    services: Simulator,
    outside: Arc<Outside>,
    addons: Arc<Addons>,
    _addons_stop: Arc<DropGuard>,
}

/// Sets a [`Cluster`] up.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    cloud: Cloud,
    seed: u64,
    nodes: Option<usize>,
    images: Vec<(String, Image)>,
    outside: Outside,
    no_guesses: bool,
    no_controllers: bool,
}

impl Builder {
    /// Makes it like a cloud's; the default is `generic`.
    pub fn cloud(self, cloud: Cloud) -> Self {
        Self { cloud, ..self }
    }

    /// Decides uids, generated names and jitter. On a paused clock, one seed always gives the same run.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many nodes it has, instead of the cloud's number. With none, no pod is scheduled.
    pub fn nodes(self, nodes: usize) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// Says what the images that match `pattern` do. See [`image::matches`](crate::image::matches).
    pub fn image(mut self, pattern: &str, behaviour: Image) -> Self {
        self.images.push((pattern.into(), behaviour));
        self
    }

    /// Says what the engine finds around the cluster in a scenario.
    pub(crate) fn outside(self, outside: Outside) -> Self {
        Self { outside, ..self }
    }

    /// Whether the simulator guesses that a sound install works where nothing describes an image. It does by default.
    pub fn assume(self, assume: bool) -> Self {
        Self { no_guesses: !assume, ..self }
    }

    /// Leaves only the API server, so that a test can play the controllers' part itself.
    pub fn without_controllers(self) -> Self {
        Self { no_controllers: true, ..self }
    }

    /// Starts a simulated cluster on the current tokio runtime.
    pub async fn start(self) -> Result<Cluster, Error> {
        self.start_on(None).await
    }

    /// Puts the fault layer in front of `real`, or of a new simulator.
    ///
    /// A real cluster serves one at a time: what the one before made in it is removed first.
    pub async fn start_on(self, real: Option<&Real>) -> Result<Cluster, Error> {
        let shape = real.map(|real| *real.shape());
        let real = match real {
            Some(real) => Some(real.admit().await?),
            None => None,
        };
        let mut clock = Clock::starting_now();
        if clock.is_paused() {
            clock = Clock::starting_at(Clock::REPLAY_EPOCH);
        }
        let trace = Trace::new(clock.clone());
        let credentials =
            Credentials::new(self.cloud.credential == Credential::Certificate).map_err(Error::Credentials)?;
        let bare = real.is_some().then(|| Builder::default().seed(self.seed).nodes(0).without_controllers());
        // Beside a real cluster, services take their full time, so that a timed fault strikes at the same point.
        let hurried = !clock.is_paused() && real.is_none();
        let services = simulated::start(bare.as_ref().unwrap_or(&self), hurried, &credentials, &clock, &trace);
        let (target, simulator): (Arc<dyn Target>, _) = match real {
            Some(enter) => (enter(trace.clone()), None),
            None => (Arc::new(services.clone()), Some(services.clone())),
        };
        services.describe_outside(&self.outside.services);
        let addons = Addons::new(target, services.clone(), shape, (clock.clone(), trace.clone()), self.seed);
        let layer = Arc::new(Layer::new(Stage::new(addons.front(), self.cloud, credentials, clock, trace)));
        let (outside, _addons_stop) = (Arc::new(self.outside), Arc::new(addons.stopped.clone().drop_guard()));
        let cluster = Cluster { layer, simulator, services, outside, addons, _addons_stop };
        for (pattern, behaviour) in self.images {
            cluster.describe_image(&pattern, behaviour).await?;
        }
        Ok(cluster)
    }
}

impl Cluster {
    /// Starts a simulated cluster with three nodes.
    ///
    /// # Panics
    /// If the OS gives no randomness for its keys.
    pub async fn start() -> Self {
        Self::builder().start().await.expect("the OS gives randomness")
    }

    /// Sets one up in another way.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A client with the administrator's rights. Its requests meet the faults and are traced; it never retries.
    ///
    /// # Panics
    /// If the OS gives no randomness for its token.
    pub fn client(&self) -> kube::Client {
        client::connect(&self.layer).expect("the OS gives randomness")
    }

    /// Opens a port on loopback and writes a kubeconfig for it, for other programs. They need the wall clock.
    pub async fn listen(&self) -> Result<Listener, Error> {
        Listener::open(&self.layer, Scratch::new()?, Network::default(), false)
    }

    /// Listens for a command under test, whose `sleep` goes by the cluster's clock where that can jump.
    pub(crate) fn listen_for_subject(&self, scratch: Scratch, network: Network) -> Result<Listener, Error> {
        Listener::open(&self.layer, scratch, network, self.is_hurried())
    }

    /// Adds a fault. One that starts at once is in force when this returns.
    pub async fn inject(&self, fault: impl Into<Fault>) -> Result<Injected, Unfit> {
        self.layer.inject(&fault.into()).await
    }

    /// Adds faults one by one. If one cannot act, none is left in force.
    pub async fn inject_all(&self, faults: &[Fault]) -> Result<Vec<Injected>, Unfit> {
        let mut injected = Vec::new();
        for fault in faults {
            match self.layer.inject(fault).await {
                Ok(fault) => injected.push(fault),
                Err(unfit) => {
                    self.lift_faults().await;
                    return Err(unfit);
                }
            }
        }
        Ok(injected)
    }

    /// Ends every fault, and waits until what they changed is put back.
    pub async fn lift_faults(&self) {
        self.layer.lift_all().await;
    }

    /// Says what the images that match `pattern` do from their next start.
    pub async fn describe_image(&self, pattern: &str, behaviour: Image) -> Result<(), Error> {
        if let Some(Serves::Service(served)) = behaviour.serves {
            self.addons.serve(pattern, served);
        }
        let rule = ImageRule { image: pattern.into(), namespace: None, pod: None, behaviour, used: Box::new(|_| ()) };
        let pulled = self.layer.stage.target.pull(Lever::Images(Box::new(rule))).await;
        pulled.map(drop).map_err(|source| Error::Image { image: pattern.into(), source })
    }

    /// Makes the simulated Argo CD read repositories with `read`, instead of from the simulated git hosts.
    pub fn read_repositories_with(&self, read: impl Fn(Fetch) -> Result<Checkout, String> + Send + Sync + 'static) {
        *self.addons.repositories.lock() = Arc::new(read);
    }

    /// Switches one of the simulator's controllers off or on.
    pub fn set_controller(&self, controller: Controller, on: bool) {
        if let Some(simulator) = &self.simulator {
            simulator.set_controller(controller, on);
        }
    }

    /// What has happened so far.
    pub fn trace(&self) -> &Trace {
        &self.layer.stage.trace
    }

    /// The cluster's clock, which can be made to jump.
    pub fn clock(&self) -> &Clock {
        &self.layer.stage.clock
    }

    pub(crate) fn admin(&self) -> &Admin {
        &self.layer.stage.admin
    }

    /// Whether it is simulated on the wall clock, where its own delays are cut short.
    pub(crate) fn is_hurried(&self) -> bool {
        self.simulator.is_some() && !self.clock().is_paused()
    }

    /// Whether waiting is free on it.
    pub(crate) fn can_pass_time(&self) -> bool {
        self.simulator.is_some()
    }

    /// Lets `duration` go by, if that is free.
    pub(crate) async fn pass(&self, duration: Duration) {
        if self.can_pass_time() {
            self.hasten(self.clock().sleep(duration)).await;
        }
    }

    /// Waits for `work`, moving the clock on meanwhile where it must be moved. The jumps start small and double, so
    /// that each of the simulator's chained delays gets its turn.
    pub(crate) async fn hasten<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, mut jump) = (pin!(work), Duration::from_millis(50));
        while self.is_hurried() {
            if let Ok(done) = tokio::time::timeout(Duration::from_micros(500), &mut work).await {
                return done;
            }
            self.clock().jump(jump);
            jump = Duration::from_secs(60).min(jump * 2);
        }
        work.await
    }

    pub(crate) fn has_connections(&self) -> bool {
        self.layer.stage.lines.any_open()
    }

    /// The values of the Secrets that the subject has sent, and the tokens that it was given.
    pub(crate) fn secrets(&self) -> Secrets {
        let mut secrets = self.layer.secrets.lock().clone();
        self.layer.stage.credentials.issued.lock().iter().for_each(|token| secrets.add("token", token.as_bytes()));
        secrets
    }

    /// Waits until a fault kills the subject. Ending it is the caller's part.
    pub async fn killed(&self) {
        self.layer.stage.kill.take().await;
    }
}
