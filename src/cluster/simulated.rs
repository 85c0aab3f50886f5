//! The simulator as a cluster behind the fault layer.

use std::io;

use futures::future::BoxFuture;

use super::Builder;
use crate::{
    clock::Clock,
    fault::{
        credentials::Credentials,
        target::{Lever, Need, Server, Target, Undo},
    },
    sim::{self, Controller, Simulator},
    trace::Trace,
    wire::{BoxError, Request, Response},
};

/// Stands in for the cluster's authority in `kube-root-ca.crt` where a run must replay. Its key was never kept.
const REPLAY_CA: &str = include_str!("replay-ca.pem");

pub fn start(builder: &Builder, hurried: bool, credentials: &Credentials, clock: &Clock, trace: &Trace) -> Simulator {
    let cloud = builder.cloud.clone();
    let config = sim::Config {
        seed: builder.seed,
        nodes: builder.nodes.unwrap_or(cloud.nodes),
        bare: builder.no_controllers,
        assume: !builder.no_guesses,
        hurried,
        root_ca: if clock.is_paused() { REPLAY_CA.into() } else { credentials.authority_pem() },
        // A cluster on the wall clock may listen on a port, where a token that follows from the seed could be forged.
        token_key: if clock.is_paused() { [0; 32] } else { credentials.token_key },
        node_labels: cloud.node_labels.into_iter().collect(),
        zones: cloud.zones,
        control_plane_node: cloud.control_plane_node,
        storage: cloud.storage.map(|storage| sim::Storage {
            class: storage.class,
            provisioner: storage.provisioner,
            installed: !storage.missing,
            waits_for_consumer: storage.waits_for_consumer,
        }),
        load_balancer_after: cloud.load_balancer_after.map(|after| after.0),
        reachable_ports: cloud.reachable_ports,
    };
    Simulator::start(config, clock.clone(), trace.clone())
}

impl Server for Simulator {
    fn answer(&self, request: Request) -> BoxFuture<'_, io::Result<Response>> {
        Box::pin(async { Ok(Simulator::answer(self, request).await) })
    }
}

impl Target for Simulator {
    fn lacks(&self, need: Need) -> Option<String> {
        (need == Need::OwnApiServer).then(|| "the simulator has no process to kill".into())
    }

    fn pull(&self, lever: Lever) -> BoxFuture<'_, Result<Undo, BoxError>> {
        let undo: Box<dyn FnOnce(&Simulator) + Send> = match lever {
            Lever::Images(rule) => {
                let described = sim::ImageRule {
                    image: rule.image,
                    namespace: rule.namespace,
                    pod: rule.pod,
                    behaviour: rule.behaviour,
                };
                let rule = self.add_image_rule(described, rule.used);
                Box::new(move |simulator| simulator.remove_image_rule(rule))
            }
            Lever::NodeNotReady(node) => {
                self.set_node_ready(&node, false);
                Box::new(move |simulator| simulator.set_node_ready(&node, true))
            }
            Lever::HoldServiceAccounts => {
                self.set_controller(Controller::ServiceAccount, false);
                Box::new(|simulator| simulator.set_controller(Controller::ServiceAccount, true))
            }
            Lever::SealVault(sealer) => {
                self.add_sealer(sealer.clone());
                Box::new(move |simulator| simulator.remove_sealer(&sealer))
            }
            Lever::StopApiServer => Box::new(Simulator::forget_history),
        };
        let simulator = self.clone();
        let undo: Undo = Box::pin(async move {
            undo(&simulator);
            Ok(())
        });
        Box::pin(async { Ok(undo) })
    }

    fn caught_up(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}
