//! Finding out on the simulator, in a moment, whether a scenario is worth minutes on a real cluster.

use std::sync::Arc;

use super::{RunResult, Scenario, Trial, play::runtime};
use crate::{
    Cluster,
    cloud::Cloud,
    cluster::real::{RESERVED_IMAGES, Shape},
    fault::Fault,
    image::{Image, Served, Serves},
};

/// Whether every fault has something to break on `cloud`.
pub fn bites_on(scenario: &Scenario, more_faults: &[Fault], cloud: &Cloud) -> bool {
    let faults: Vec<Fault> = scenario.faults.iter().chain(more_faults).cloned().collect();
    let injected = async { Cluster::builder().cloud(cloud.clone()).start().await.ok()?.inject_all(&faults).await.ok() };
    runtime(true)
        .ok()
        .and_then(|runtime| runtime.block_on(injected))
        .is_some_and(|faults| faults.iter().all(|fault| fault.moot().is_none()))
}

impl Trial {
    /// Why it cannot run on a real cluster of this shape, if it cannot. The simulated cluster is made like the real
    /// one in one way after another; if one of them changes how the run ends, the scenario depends on it.
    pub(super) fn misfit(&self, shape: &Shape) -> Option<String> {
        if self.scenario.given.images.values().any(|image| !image.exec.is_empty()) {
            return Some("stand-in images do not act out `exec`".into());
        }
        let is_argocd = |image: &Image| image.serves == Some(Serves::Service(Served::Argocd));
        // Argo CD's stand-in comes with others for volumes and load balancers, and does without webhooks' answers.
        if self.scenario.given.images.values().any(is_argocd) && shape.nodes > 0 {
            return None;
        }
        let nodes = match shape.nodes {
            0 => "it needs pods to run, and the cluster has no node".into(),
            nodes => format!("it needs {} nodes, and the cluster has {nodes}", self.cloud.nodes),
        };
        let storage = match shape.storage {
            true => "it needs the cloud's own storage class",
            false => "it needs volumes, and the cluster has no default storage class",
        };
        let load_balancer = match shape.load_balancer {
            true => "it needs a cluster without a load balancer",
            false => "it needs a load balancer, and the cluster has none",
        };
        let generic = Cloud::default();
        type Change<'a> = &'a dyn Fn(&mut Trial);
        let differences: [(&str, Change); 6] = [
            (&nodes, &|trial| trial.cloud.nodes = shape.nodes),
            (storage, &|trial| trial.cloud.storage = generic.storage.clone().filter(|_| shape.storage)),
            (load_balancer, &|trial| {
                trial.cloud.load_balancer_after = generic.load_balancer_after.filter(|_| shape.load_balancer);
            }),
            ("it needs the cloud's firewall", &|trial| trial.cloud.reachable_ports = None),
            ("it needs the cloud's node labels", &|trial| trial.cloud.node_labels.clear()),
            ("it needs a stand-in image to serve a webhook or an APIService", &|trial| {
                let images = &mut Arc::make_mut(&mut trial.scenario).given.images;
                images.entry(RESERVED_IMAGES.into()).or_default();
                let backends = images.values_mut().filter(|image| !matches!(image.serves, Some(Serves::Service(_))));
                backends.for_each(|image| image.serves = Some(Serves::Backend(false)));
            }),
        ];
        let (as_written, mut trial, mut all_at_once) = (self.run(), self.clone(), self.clone());
        differences.iter().for_each(|(_, change)| change(&mut all_at_once));
        if all_at_once.run().agrees_with(&as_written) {
            return None;
        }
        differences.into_iter().find_map(|(reason, change)| {
            change(&mut trial);
            (!trial.run().agrees_with(&as_written)).then(|| reason.into())
        })
    }
}

impl RunResult {
    /// The verdict, and how the subject ended and with which causes.
    pub fn gist(&self) -> String {
        let Some(ending) = &self.ending else { return self.verdict.to_string() };
        let mut causes: Vec<String> = ending.causes.iter().map(ToString::to_string).collect();
        causes.sort();
        causes.dedup();
        let causes = if causes.is_empty() { String::new() } else { format!(" ({})", causes.join(", ")) };
        format!("{}: {}{causes}", self.verdict, ending.outcome)
    }

    /// Whether both have the same [`gist`](Self::gist).
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.gist() == other.gist()
    }
}
