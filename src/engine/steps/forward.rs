//! `forward`: a loopback port that leads to a pod, for the programs of later steps.
//!
//! The port is a free one, so two runs never clash. Each connection gets a tunnel of its own to the pod as it is then,
//! so one that drops takes only its connection with it.

use futures::{StreamExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::io::copy_bidirectional;

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{Tunnel, attempts::retrying},
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
    wire::Socket,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ForwardStep")]
pub struct Spec {
    /// A pod's name, or `LABEL=VALUE`.
    pod: String,
    /// The pod's port.
    port: u16,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.text(&spec.pod)?;
    Ok(Box::new(spec))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let (pod, port) = (step.fill(&self.pod), self.port);
            // Waiting for it to start must not use up the retries.
            step.running_pod(&pod).await?;
            open(step, &pod, port).await?;
            let refused =
                |error| Problem::lasting(Cause::PortForwardDrops, format!("cannot listen on loopback: {error}"));
            let (local, connections) = step.host().listen().await.map_err(refused)?;
            step.output("url", &format!("http://127.0.0.1:{local}"));
            step.output("port", &local.to_string());
            let owner = step.clone();
            step.leave_running(async move {
                connections.for_each_concurrent(None, |socket| carry(&owner, &pod, port, socket)).await;
            });
            Ok(())
        })
    }
}

async fn open(step: &Step, pod: &str, port: u16) -> Result<Tunnel> {
    retrying(step, |_| step.tunnel(pod, port)).await
}

async fn carry(step: &Step, pod: &str, port: u16, mut socket: Box<dyn Socket>) {
    match open(step, pod, port).await {
        // However it ends, the program finds its connection closed.
        Ok(mut tunnel) => drop(copy_bidirectional(&mut socket, &mut tunnel.pipe).await),
        Err(problem) => step.note(&format!("a connection could not be forwarded: {problem}")),
    }
}
