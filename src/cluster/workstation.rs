//! The machine that an in-process subject runs on. Nothing on it is real.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::future::BoxFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::io::Errno;
use tokio::task::JoinSet;

use super::{
    Cluster, Error,
    kubeconfig::{IN_MEMORY_SERVER, Kubeconfig},
    programs,
};
use crate::{
    fault::Layer,
    host::{Host, Output, Program},
    trace::Event,
    wire::Socket,
};

const KUBECONFIG: &str = "/home/user/.kube/config";

pub struct Workstation {
    cluster: Cluster,
    layer: Arc<Layer>,
    kubeconfig: Kubeconfig,
    /// Each with whether it is executable.
    files: Mutex<BTreeMap<PathBuf, (Vec<u8>, bool)>>,
    rng: Mutex<fastrand::Rng>,
    tasks: Mutex<JoinSet<()>>,
}

impl Workstation {
    pub fn new(cluster: &Cluster, seed: u64) -> Result<Self, Error> {
        let layer = cluster.layer.clone();
        let kubeconfig = Kubeconfig::new(&layer.stage, IN_MEMORY_SERVER, None).map_err(Error::Credentials)?;
        // Not the simulator's own sequence, which starts from the same seed.
        let rng = Mutex::new(fastrand::Rng::with_seed(!seed));
        Ok(Self { cluster: cluster.clone(), layer, kubeconfig, files: Mutex::default(), rng, tasks: Mutex::default() })
    }

    /// Saves a file, as a person at the machine would.
    pub fn save(&self, path: &Path, content: Vec<u8>) {
        self.files.lock().insert(path.into(), (content, false));
    }

    /// Ends whatever the subject left running.
    pub fn end_tasks(&self) {
        drop(std::mem::take(&mut *self.tasks.lock()));
    }
}

impl Host for Workstation {
    fn now(&self) -> Timestamp {
        self.layer.stage.clock.now()
    }

    fn connect<'a>(&'a self, name: &'a str, port: u16) -> BoxFuture<'a, io::Result<Box<dyn Socket>>> {
        let is_cluster = IN_MEMORY_SERVER == format!("https://{name}:{port}");
        Box::pin(
            async move { if is_cluster { self.layer.dial().await } else { self.cluster.dial_outside(name).await } },
        )
    }

    fn run<'a>(&'a self, program: &'a Program) -> BoxFuture<'a, io::Result<Output>> {
        Box::pin(async move {
            let name = program.command.file_name().unwrap_or_default().to_string_lossy();
            let described = self.cluster.outside.programs.get(&*name).map(|reply| Output {
                code: Some(reply.code),
                stdout: reply.stdout.clone().into(),
                stderr: reply.stderr.clone().into(),
            });
            programs::run(&self.layer, &name).await?.or(described).ok_or_else(|| Errno::NOENT.into())
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let content = match path == Path::new(KUBECONFIG) {
            true => self.kubeconfig.text(&self.layer.stage).map(String::into_bytes),
            false => self.files.lock().get(path).map(|(content, _)| content.clone()),
        };
        content.ok_or_else(|| Errno::NOENT.into())
    }

    fn write(&self, path: &Path, content: &[u8], executable: bool) -> io::Result<()> {
        self.files.lock().insert(path.into(), (content.into(), executable));
        Ok(())
    }

    fn is_executable(&self, path: &Path) -> bool {
        self.files.lock().get(path).is_some_and(|(_, executable)| *executable)
    }

    fn authorities(&self) -> Vec<u8> {
        self.layer.stage.credentials.authority_pem().into()
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "KUBECONFIG").then(|| KUBECONFIG.into())
    }

    fn random(&self) -> f64 {
        self.rng.lock().f64()
    }

    fn fill_secret(&self, bytes: &mut [u8]) {
        self.rng.lock().fill(bytes);
    }

    fn spawn(&self, task: BoxFuture<'static, ()>) {
        self.tasks.lock().spawn(task);
    }

    fn record(&self, event: Event) {
        self.layer.observe(event);
    }
}
