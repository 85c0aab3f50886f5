//! The `portforward` subresource of pods, over WebSocket. What answers at the port is what the image `serves`.

use futures::{SinkExt, StreamExt};
use http::header;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, protocol::Role},
};

use super::vault::{self, Place};
use crate::{
    image::{Served, Serves},
    request::{RequestInfo, query_value},
    sim::{
        Simulator,
        resource::{CLAIMS, Key, PODS},
        runtime::switch_protocols,
        status::{Result, Status},
        world::World,
    },
    trace::Event,
    wire::{self, BoxError, Request, Response},
};

const PROTOCOL: &str = "v4.channel.k8s.io";
const DATA: u8 = 0;
const ERRORS: u8 = 1;
const BUFFER_BYTES: usize = 32 << 10;

pub fn port_forward(sim: &Simulator, request: &Request, info: &RequestInfo) -> Result<Response> {
    let (key, headers) = (Key::new(PODS, &info.namespace, &info.name), request.headers());
    let place = sim.with(|world| world.vault_in(&key))?;
    if !headers.contains_key(header::UPGRADE) {
        return Err(Status::bad_request("Upgrade request required"));
    }
    let offers = headers.get_all(header::SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|value| value.to_str().ok());
    let is_offered = offers.flat_map(|list| list.split(',')).any(|offer| offer.trim() == PROTOCOL);
    let (true, Some(nonce), Some(upgrade)) =
        (is_offered, headers.get(header::SEC_WEBSOCKET_KEY), request.extensions().get::<OnUpgrade>())
    else {
        return Err(Status::not_modelled("port-forward other than in version 4 of the WebSocket channel protocol"));
    };
    let asked = query_value(request.uri(), "ports").and_then(|port| port.parse().ok());
    let place = place
        .filter(|_| asked == Some(vault::PORT))
        .ok_or_else(|| Status::not_modelled("port-forward other than to port 8200 of an image that serves Vault"))?;

    let ((near_end, far_end), sim) = (tokio::io::duplex(BUFFER_BYTES), sim.clone());
    tokio::spawn(relay(upgrade.clone(), near_end));
    tokio::spawn(async move {
        let (sim, key, place) = (&sim, &key, &place);
        let answer = |request| async move {
            // The connection ends with the process that accepted it.
            sim.with(|world| world.is_running(key, &place.process)).then_some(())?;
            Some(vault::answer(sim, place, request).await)
        };
        wire::serve(far_end, answer).await;
    });
    switch_protocols(nonce, PROTOCOL)
}

impl World {
    /// The Vault of a pod, if it has started one. It keeps its data on the pod's first claim, or else in the pod.
    fn vault_in(&mut self, key: &Key) -> Result<Option<Place>> {
        let pod = self.store.find(key).ok_or_else(|| Status::not_found(PODS, &key.name))?.clone();
        if pod["spec"]["nodeName"].is_null() {
            return Err(Status::bad_request(format!("pod {} does not have a host assigned", key.name)));
        }
        let containers = self.runtime.sandboxes.get(key).into_iter().flat_map(|sandbox| &sandbox.containers);
        let mut runs = containers.filter_map(|container| container.run.as_ref());
        let Some(run) = runs.find(|run| self.runtime.rules.serves(&run.image) == Some(Serves::Service(Served::Vault)))
        else {
            return Ok(None);
        };
        let mut volumes = pod["spec"]["volumes"].items().iter();
        let claim = volumes.find_map(|volume| {
            self.store.get(CLAIMS, pod.namespace(), volume["persistentVolumeClaim"]["claimName"].as_str()?)
        });
        let place = Place { storage: claim.unwrap_or(&pod).uid().into(), process: run.id.clone() };
        if pod["spec"]["containers"].items().iter().any(|container| !container["readinessProbe"].is_null()) {
            let detail = format!("image {} is ready whether or not its Vault is sealed", run.image);
            self.record_once(Event::Assumption { detail });
        }
        Ok(Some(place))
    }

    fn is_running(&self, key: &Key, process: &str) -> bool {
        let containers = self.runtime.sandboxes.get(key).into_iter().flat_map(|sandbox| &sandbox.containers);
        containers.filter_map(|container| container.running()).any(|run| run.id == process)
    }
}

/// Each frame starts with the number of its channel, and each channel with the number of the port.
async fn relay(upgrade: OnUpgrade, mut pipe: DuplexStream) -> Result<(), BoxError> {
    let mut frames = WebSocketStream::from_raw_socket(TokioIo::new(upgrade.await?), Role::Server, None).await;
    let [low, high] = vault::PORT.to_le_bytes();
    for channel in [DATA, ERRORS] {
        frames.send(Message::binary(vec![channel, low, high])).await?;
    }
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        tokio::select! {
            biased;
            length = pipe.read(&mut buffer) => match length? {
                0 => return Ok(frames.close(None).await?),
                length => frames.send(Message::binary([&[DATA], &buffer[..length]].concat())).await?,
            },
            frame = frames.next() => match frame.transpose()? {
                Some(Message::Binary(frame)) if frame.first() == Some(&DATA) => pipe.write_all(&frame[1..]).await?,
                Some(_) => {}
                None => return Ok(()),
            },
        }
    }
}
