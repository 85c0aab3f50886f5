//! Faults of containers, scheduling, volumes and nodes.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::json;
use tokio::sync::Notify;

use super::{Parameters, parameters};
use crate::{
    fault::{
        action::{Action, Next, Staging},
        admin::{escape, text},
        call::{Call, Reply},
        live::{Live, Phase},
        object::condition,
        stage::Stage,
        target::{ImageRule, Lever, Need},
    },
    image::{Failure, Image},
    period::Period,
};

parameters! {
    /// A container exits with a code, at once or after a while. As with every fault of containers, `match` takes the
    /// pod's `namespace` and the start of its `name`, and `times` counts starts.
    ContainerExit {
        /// The images that it strikes; `*` stands for any text.
        image: String = "*".into(),
        /// The exit code. 132 is an illegal instruction.
        code: u8 = 1,
        /// How long it runs first, and is Ready.
        after: Option<Period> = None,
        /// With `after`: once the first has exited, every later start exits at once, so it is never Ready again.
        then_at_once: bool = false,
        /// What it prints.
        logs: Vec<String> = Vec::new(),
    }
}

parameters! {
    /// An image is built for another CPU. It exits 1, and only its log says `exec format error`.
    WrongArchitecture {
        /// The images that it strikes.
        image: String = "*".into(),
    }
}

parameters! {
    /// A container's command is not in its image. It fails to start, with code 128.
    CommandNotFound {
        /// The images that it strikes.
        image: String = "*".into(),
        /// A shell starts and fails to find the command, which is exit 127 and a log line.
        in_shell: bool = false,
        /// The command that the shell looks for.
        command: String = "tool".into(),
    }
}

parameters! {
    /// A container is killed for memory, with code 137 and reason `OOMKilled`.
    OutOfMemory {
        /// The images that it strikes.
        image: String = "*".into(),
        /// How long it runs first.
        after: Option<Period> = None,
    }
}

parameters! {
    /// An image cannot be pulled.
    ImagePullFails {
        /// The images that it strikes.
        image: String = "*".into(),
    }
}

parameters! {
    /// A container runs, but its readiness probe never passes.
    NeverReady {
        /// The images that it strikes.
        image: String = "*".into(),
    }
}

struct Misbehave {
    image: String,
    behaviour: Image,
    /// What replaces `behaviour` once a container has run for its `exits_after`.
    then: Option<Image>,
}

fn misbehave(image: &str, behaviour: Image) -> Box<dyn Action> {
    Box::new(Misbehave { image: image.into(), behaviour, then: None })
}

impl Action for Misbehave {
    fn needs(&self) -> Option<Need> {
        Some(Need::Pods)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        let started = Arc::new(Notify::new());
        let first = rule(live, &self.image, self.behaviour.clone(), started.clone());
        if let Some(then) = self.then.clone() {
            let then = rule(live, &self.image, then, Arc::default());
            let (live, runs) = (live.clone(), self.behaviour.exits_after.unwrap_or_default().0);
            tokio::spawn(async move {
                let first_exit_nears = async {
                    started.notified().await;
                    live.stage.clock.sleep(runs * 3 / 4).await;
                };
                tokio::select! {
                    biased;
                    () = live.reached(Phase::Ending) => {}
                    () = first_exit_nears => live.check(live.stage.target.pull(then).await.map(|undo| live.defer(undo))),
                }
            });
        }
        Box::pin(async move {
            live.defer(live.stage.target.pull(first).await?);
            Ok(())
        })
    }
}

fn rule(live: &Arc<Live>, image: &str, behaviour: Image, used: Arc<Notify>) -> Lever {
    let (weak, matching) = (Arc::downgrade(live), &live.schedule.matching);
    Lever::Images(Box::new(ImageRule {
        image: image.into(),
        namespace: matching.namespace.clone(),
        pod: matching.name.as_ref().map(|name| name.trim_end_matches('*').into()),
        behaviour,
        used: Box::new(move |image| {
            _ = weak.upgrade().map(|live| live.strike(|| format!("struck a container of {image}")));
            used.notify_one();
        }),
    }))
}

impl Parameters for ContainerExit {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        let at_once = Image { logs: self.logs.clone(), ..Image::exiting(self.code.into()) };
        let behaviour = Image { exits_after: self.after, ..at_once.clone() };
        Box::new(Misbehave { image: self.image.clone(), behaviour, then: self.then_at_once.then_some(at_once) })
    }
}

impl Parameters for WrongArchitecture {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        misbehave(&self.image, Image::failing(Failure::WrongArchitecture))
    }
}

impl Parameters for CommandNotFound {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        let in_shell = Image { logs: vec![format!("sh: {}: not found", self.command)], ..Image::exiting(127) };
        misbehave(&self.image, if self.in_shell { in_shell } else { Image::failing(Failure::CommandNotFound) })
    }
}

impl Parameters for OutOfMemory {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        misbehave(&self.image, Image { exits_after: self.after, ..Image::failing(Failure::OutOfMemory) })
    }
}

impl Parameters for ImagePullFails {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        misbehave(&self.image, Image::failing(Failure::ImagePullFails))
    }
}

impl Parameters for NeverReady {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        misbehave(&self.image, Image::failing(Failure::NeverReady))
    }
}

parameters! {
    /// No node takes new pods. Each is really tainted.
    Unschedulable {
        /// The taint's key.
        taint: String = "kubesquall.dev/full".into(),
    }
}

impl Parameters for Unschedulable {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for Unschedulable {
    fn needs(&self) -> Option<Need> {
        Some(Need::Pods)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            for node in live.stage.admin.list("/api/v1/nodes").await? {
                let mut taints = node["spec"]["taints"].as_array().cloned().unwrap_or_default();
                taints.push(json!({"key": self.taint, "effect": "NoSchedule"}));
                live.alter(&node_path(text(&node["metadata"]["name"])), json!({"spec": {"taints": taints}})).await?;
            }
            live.stage.target.caught_up().await;
            live.strike(|| "tainted every node".into());
            Ok(())
        })
    }
}

fn node_path(name: &str) -> String {
    format!("/api/v1/nodes/{}", escape(name))
}

parameters! {
    /// The default storage class names a provisioner that is not installed, so claims made meanwhile never bind.
    /// The class is really made.
    VolumePending {
        /// The provisioner.
        provisioner: String = "absent.csi.example.com".into(),
    }
}

impl Parameters for VolumePending {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for VolumePending {
    fn concerns(&self, call: &Call) -> bool {
        call.submits() && matches!(&*call.info.resource, "persistentvolumeclaims" | "statefulsets")
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        const CLASSES: &str = "/apis/storage.k8s.io/v1/storageclasses";
        const DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";
        Box::pin(async move {
            for class in live.stage.admin.list(CLASSES).await? {
                if class["metadata"]["annotations"][DEFAULT] == "true" {
                    let path = format!("{CLASSES}/{}", escape(text(&class["metadata"]["name"])));
                    live.alter(&path, json!({"metadata": {"annotations": {DEFAULT: "false"}}})).await?;
                }
            }
            live.place(json!({
                "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": self.provisioner,
                "metadata": {"name": "unprovisioned", "annotations": {DEFAULT: "true"}},
            }))
            .await?;
            live.stage.target.caught_up().await;
            Ok(())
        })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        live.strike_at(&call);
        next.run(call)
    }
}

parameters! {
    /// Nodes report that their network plugin is not ready, and take no new pods.
    NodeNotReady {
        /// How many; by default all.
        nodes: Option<usize> = None,
    }
}

impl Parameters for NodeNotReady {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for NodeNotReady {
    fn needs(&self) -> Option<Need> {
        Some(Need::NodeControl)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            let Stage { admin, target, .. } = &*live.stage;
            for node in admin.list("/api/v1/nodes").await?.iter().take(self.nodes.unwrap_or(usize::MAX)) {
                let name = text(&node["metadata"]["name"]);
                live.defer(target.pull(Lever::NodeNotReady(name.into())).await?);
                let is_down = |node: &serde_json::Value| {
                    condition(node, "Ready") != Some(true) && node["spec"]["taints"].is_array()
                };
                admin.settle(&node_path(name), |node| node.is_none_or(is_down)).await?;
                live.strike(|| format!("node {name} is not ready"));
            }
            Ok(())
        })
    }
}
