//! The `portforward` subresource of pods.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{StatusCode, header};
use hyper::upgrade::Upgraded;
use tokio::time::timeout;

use super::{Address, call::Call};
use crate::{
    cause::{Cause, Class},
    engine::{
        problem::{Problem, Result},
        step::Step,
    },
};

impl Step {
    /// One attempt at a WebSocket to a pod's port. The caller looks for the pod again before the next.
    pub async fn port_forward(&self, pod: &Address, port: u16) -> Result<Upgraded> {
        let (mut nonce, deadline) = ([0; 16], self.policy().answer_timeout.0);
        self.host().fill_secret(&mut nonce);
        let call = Call::get(format!("{}/portforward", pod.path()))
            .query("ports", &port.to_string())
            .accepting("*/*")
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, &BASE64_STANDARD.encode(nonce))
            .header(header::SEC_WEBSOCKET_PROTOCOL, "v4.channel.k8s.io")
            .expecting(StatusCode::SWITCHING_PROTOCOLS);
        let response = self.open(&call, deadline).await.map_err(|problem| match problem.cause {
            // The pod has gone since it was found, and its successor may come.
            Cause::ObjectMissing => Problem { class: Class::Passing, ..problem }.about(pod),
            _ => problem.about(pod),
        })?;
        timeout(deadline, hyper::upgrade::on(response)).await.ok().and_then(|upgraded| upgraded.ok()).ok_or_else(|| {
            Problem::doubtful(Cause::PortForwardDrops, "the connection was not upgraded to a port-forward").about(pod)
        })
    }
}
