//! The machine that an in-process subject runs on. Nothing on it is real.

use std::{
    future::pending,
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use futures::future::BoxFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::io::Errno;
use tokio::task::JoinSet;

use super::{
    Cluster, Error, account,
    disk::Disk,
    kubeconfig::{IN_MEMORY_SERVER, Kubeconfig},
    loopback::{self, Loopback},
    programs,
    tools::Process,
};
use crate::{
    fault::{Layer, stage::Condition},
    host::{Connections, Host, Lock, Output, Program},
    outside::Installed,
    trace::Event,
    wire::Socket,
};

const HOME: &str = "/home/user";
const KUBECONFIG: &str = "/home/user/.kube/config";

pub struct Workstation {
    cluster: Cluster,
    layer: Arc<Layer>,
    kubeconfig: Kubeconfig,
    disk: Disk,
    loopback: Arc<Loopback>,
    /// How many effects its subjects have begun.
    effects: AtomicU32,
    rng: Mutex<fastrand::Rng>,
    tasks: Mutex<JoinSet<()>>,
}

impl Workstation {
    pub fn new(cluster: &Cluster, seed: u64) -> Result<Self, Error> {
        let layer = cluster.layer.clone();
        let kubeconfig = Kubeconfig::new(&layer.stage, IN_MEMORY_SERVER, None).map_err(Error::Credentials)?;
        // Not the simulator's own sequence, which starts from the same seed.
        let rng = Mutex::new(fastrand::Rng::with_seed(!seed));
        let (loopback, effects, tasks) = Default::default();
        let disk = Disk::new();
        for (path, text) in cluster.outside.machine_files() {
            disk.write(Path::new(path), text.as_bytes(), false);
        }
        Ok(Self { cluster: cluster.clone(), layer, kubeconfig, disk, loopback, effects, rng, tasks })
    }

    /// Saves a file, as a person at the machine would.
    pub fn save(&self, path: &Path, content: Vec<u8>) {
        self.disk.write(path, &content, false);
    }

    /// Lets a real folder or file be read on it. What is written there stays in memory.
    pub fn show(&self, real: PathBuf) {
        self.disk.show(real);
    }

    /// Never returns if a fault kills the subject at this effect.
    async fn survive(&self, effect: u32, stored: bool) {
        let (stage, fatal) = (&self.layer.stage, Condition::KillAtEffect { effect, stored });
        let doing = format!("killed the subject {} effect {effect}", if stored { "after" } else { "before" });
        if stage.meet(&doing, |condition| (*condition == fatal).then_some(())).is_some() {
            stage.kill.announce();
            pending().await
        }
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
        if let Some(socket) = account::dial(&self.layer.stage, name) {
            return Box::pin(async { Ok(socket) });
        }
        let is_cluster = IN_MEMORY_SERVER == format!("https://{name}:{port}");
        if name == loopback::ADDRESS && !is_cluster {
            return Box::pin(std::future::ready(self.loopback.connect(port)));
        }
        Box::pin(
            async move { if is_cluster { self.layer.dial().await } else { self.cluster.dial_outside(name).await } },
        )
    }

    fn listen(&self) -> BoxFuture<'_, io::Result<(u16, Connections)>> {
        Box::pin(std::future::ready(self.loopback.listen()))
    }

    fn run<'a>(&'a self, program: &'a Program) -> BoxFuture<'a, io::Result<Output>> {
        Box::pin(async move {
            let name = program.command.file_name().unwrap_or_default().to_string_lossy();
            let stood_in = programs::run(&self.layer, &name).await;
            self.layer.stage.kill.heed().await;
            if let Some(output) = stood_in? {
                return Ok(output);
            }
            match self.cluster.outside.programs.get(&*name).ok_or(Errno::NOENT)?.clone() {
                Installed::Reply(reply) => {
                    Ok(Output { code: Some(reply.code), stdout: reply.stdout.into(), stderr: reply.stderr.into() })
                }
                Installed::Simulated(_) => {
                    Ok(Process { program, host: self, cluster: &self.cluster, loopback: &self.loopback }
                        .run(&name)
                        .await)
                }
            }
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match path == Path::new(KUBECONFIG) {
            true => self.kubeconfig.text(&self.layer.stage).map(String::into_bytes).ok_or_else(|| Errno::NOENT.into()),
            false => account::login_file(&self.layer.stage, path).map_or_else(|| self.disk.read(path), Ok),
        }
    }

    fn write(&self, path: &Path, content: &[u8], executable: bool) -> io::Result<()> {
        self.disk.write(path, content, executable);
        Ok(())
    }

    fn write_private(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.write(path, content, false)
    }

    fn append(&self, path: &Path, content: &[u8], _durably: bool) -> io::Result<()> {
        self.disk.append(path, content)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.disk.list(folder)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.disk.remove(path);
        Ok(())
    }

    fn lock(&self, path: &Path) -> io::Result<Lock> {
        self.disk.lock(path)
    }

    fn is_executable(&self, path: &Path) -> bool {
        self.disk.is_executable(path)
    }

    fn authorities(&self) -> Vec<u8> {
        self.layer.stage.credentials.authority_pem().into()
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "HOME" => Some(HOME.into()),
            "KUBECONFIG" => Some(KUBECONFIG.into()),
            _ => account::variables(&self.layer.stage)
                .into_iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| value),
        }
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

    fn before_effect(&self) -> BoxFuture<'_, u32> {
        let effect = self.effects.fetch_add(1, Ordering::Relaxed) + 1;
        Box::pin(async move {
            self.layer.catch_up().await;
            self.layer.stage.kill.heed().await;
            self.survive(effect, false).await;
            effect
        })
    }

    fn after_effect(&self, effect: u32) -> BoxFuture<'_, ()> {
        Box::pin(self.survive(effect, true))
    }
}
