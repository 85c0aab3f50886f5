//! The `portforward` subresource of pods. A port where something is served is answered in front of the simulator.

use http::header;

use crate::{
    request::RequestInfo,
    sim::{
        Simulator,
        resource::{Key, PODS},
        status::{Result, Status},
    },
    wire::{Request, Response},
};

pub fn port_forward(sim: &Simulator, request: &Request, info: &RequestInfo) -> Result<Response> {
    let key = Key::new(PODS, &info.namespace, &info.name);
    let pod = sim.with(|world| world.store.find(&key).cloned()).ok_or_else(|| Status::not_found(PODS, &key.name))?;
    Err(if pod["spec"]["nodeName"].is_null() {
        Status::bad_request(format!("pod {} does not have a host assigned", key.name))
    } else if !request.headers().contains_key(header::UPGRADE) {
        Status::bad_request("Upgrade request required")
    } else {
        Status::not_modelled(
            "port-forward other than the administrator's, in version 4 of the WebSocket channel protocol, to the port \
             of an image that serves Vault or Argo CD",
        )
    })
}
