//! A folder with a plan, beside a simulated cluster that outlives each run of the program.

use std::{fs, path::PathBuf, process::Command, thread, time::Duration};

use http::Method;
use kubesquall::{Cluster, cloud::Cloud, cluster::Listener, fault::Fault, input};
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::program::{Folder, Ran, finish};

pub const QUICK: &str = "--policy '{settle: 0s, patience: 0s}'";

pub struct Site {
    pub folder: Folder,
    pub cluster: Cluster,
    listener: Listener,
    runtime: Runtime,
}

impl Site {
    pub fn new(plan: &str) -> Self {
        Self::on("generic", 0, plan)
    }

    pub fn on(cloud: &str, seed: u64, plan: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let builder = Cluster::builder().cloud(Cloud::named(cloud).unwrap()).seed(seed);
        let cluster = runtime.block_on(builder.start()).unwrap();
        let listener = runtime.block_on(cluster.listen()).unwrap();
        let site = Self { folder: Folder::with(&[("plan.yaml", plan)]), cluster, listener, runtime };
        site.point_at(&site);
        site
    }

    /// Makes its kubeconfig lead to the cluster of `other`.
    pub fn point_at(&self, other: &Self) {
        fs::copy(other.listener.kubeconfig(), self.path("kubeconfig")).unwrap();
    }

    pub fn edit_kubeconfig(&self, edit: impl FnOnce(&mut Value)) {
        let mut config = input::load(self.path("kubeconfig")).unwrap();
        edit(&mut config);
        self.save("kubeconfig", &config.to_string());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn command(&self, flags: &str) -> Command {
        let mut command = self.folder.command(&format!("bootstrap plan.yaml {QUICK} {flags}"));
        command.env("KUBECONFIG", self.path("kubeconfig")).env_remove("XDG_STATE_HOME");
        command
    }

    pub fn bootstrap(&self, flags: &str) -> Ran {
        finish(&mut self.command(flags))
    }

    pub fn inject(&self, fault: &str) {
        self.runtime.block_on(self.cluster.inject(input::parse::<Fault>(fault, "fault").unwrap())).unwrap();
    }

    pub fn lift_faults(&self) {
        self.runtime.block_on(self.cluster.lift_faults());
    }

    /// Runs the plan until an injected `subject-killed` strikes, and kills it there.
    pub fn bootstrap_until_killed(&self, flags: &str) {
        let mut child = self.command(flags).stderr(std::process::Stdio::null()).spawn().unwrap();
        let struck =
            self.runtime.block_on(async { tokio::time::timeout(Duration::from_secs(60), self.cluster.killed()).await });
        child.kill().unwrap();
        child.wait().unwrap();
        struck.expect("the fault strikes");
    }

    /// A request of someone else's; none if it is refused.
    pub fn send(&self, method: Method, path: &str, content_type: &str, body: &str) -> Option<Value> {
        let request = http::Request::builder().method(method).uri(path).header("content-type", content_type);
        self.runtime.block_on(async { self.cluster.client().request(request.body(body.into()).unwrap()).await.ok() })
    }

    pub fn get(&self, path: &str) -> Option<Value> {
        self.send(Method::GET, path, "application/json", "")
    }

    /// Applies an object as a person would.
    pub fn apply(&self, path: &str, object: &str) {
        let path = format!("{path}?fieldManager=person&force=true");
        self.send(Method::PATCH, &path, "application/apply-patch+yaml", object).unwrap();
    }

    /// Every write so far, as `METHOD name`.
    pub fn writes(&self) -> Vec<String> {
        let writes = self.cluster.trace().requests().into_iter().filter(|sent| sent.writes);
        writes.map(|sent| format!("{} {}", sent.line.split(' ').next().unwrap(), sent.object)).collect()
    }
}

pub fn config_map(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{a: b}}}}")
}

pub fn config_map_path(namespace: &str, name: &str) -> String {
    format!("/api/v1/namespaces/{namespace}/configmaps/{name}")
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    assert!((0..3000).any(|_| holds() || {
        thread::sleep(Duration::from_millis(20));
        false
    }));
}
