//! Port-forwards to pods whose image `serves` something. Any other is the cluster's to answer.

use std::sync::Arc;

use futures::{SinkExt, StreamExt};
use http::header;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, protocol::Role},
};

use super::{Addons, argocd, items, variable};
use crate::{
    fault::admin::text,
    image::Served,
    request::query_value,
    sim::{self, VaultPlace},
    trace::Event,
    wire::{self, Administrator, BoxError, Request, Response},
};

const PROTOCOL: &str = "v4.channel.k8s.io";
const DATA: u8 = 0;
const ERRORS: u8 = 1;
const BUFFER_BYTES: usize = 32 << 10;

/// Who has accepted a connection.
enum Listener {
    Vault(VaultPlace),
    Argocd { namespace: String },
}

pub async fn forward(addons: &Arc<Addons>, request: &Request) -> Option<Response> {
    request.extensions().get::<Administrator>()?;
    let offers = request.headers().get_all(header::SEC_WEBSOCKET_PROTOCOL);
    let mut offers = offers.iter().filter_map(|value| value.to_str().ok()).flat_map(|list| list.split(','));
    offers.find(|offer| offer.trim() == PROTOCOL)?;
    let nonce = request.headers().get(header::SEC_WEBSOCKET_KEY)?;
    let upgrade = request.extensions().get::<OnUpgrade>()?.clone();

    let path = request.uri().path().strip_suffix("/portforward")?.to_owned();
    let pod = addons.kube.get(&path).await.ok()??;
    let (served, container, status) = addons.server_in(&pod)?;
    let port = served.port();
    if query_value(request.uri(), "ports")?.parse() != Ok(port) {
        return None;
    }
    let process = status["containerID"].as_str()?.to_owned();
    let listener = match served {
        Served::Vault => Listener::Vault(vault_in(addons, &pod, container, &process).await),
        Served::Argocd => Listener::Argocd { namespace: text(&pod["metadata"]["namespace"]).into() },
    };

    let ((near_end, far_end), owner) = (tokio::io::duplex(BUFFER_BYTES), addons.clone());
    addons.spawn(async move { drop(relay(upgrade, port, near_end).await) });
    addons.spawn(async move {
        let (addons, path, process, listener) = (&*owner, &path, &process, &listener);
        let answer = |request| async move {
            // The connection ends with the process that accepted it.
            let pod = addons.kube.get(path).await.ok()??;
            let (_, _, status) = addons.server_in(&pod)?;
            (status["containerID"] == *process && status["state"]["running"].is_object()).then_some(())?;
            Some(match listener {
                Listener::Vault(place) => addons.services.answer_as_vault(place, request).await,
                Listener::Argocd { namespace } => argocd::answer(addons, namespace, request).await,
            })
        };
        wire::serve(far_end, answer).await;
    });
    sim::switch_protocols(nonce, PROTOCOL).ok()
}

/// A pod's Vault keeps its data on the pod's first claim, or else in the pod.
async fn vault_in(addons: &Addons, pod: &Value, container: &Value, process: &str) -> VaultPlace {
    let mut volumes = items(&pod["spec"]["volumes"]).iter();
    let claim = match volumes.find_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str()) {
        Some(name) => {
            let path =
                format!("/api/v1/namespaces/{}/persistentvolumeclaims/{name}", text(&pod["metadata"]["namespace"]));
            addons.kube.get(&path).await.ok().flatten()
        }
        None => None,
    };
    if !container["readinessProbe"].is_null() {
        let detail = format!("image {} is ready whether or not its Vault is sealed", text(&container["image"]));
        addons.record_once(Event::Assumption { detail });
    }
    VaultPlace {
        storage: text(&claim.as_ref().unwrap_or(pod)["metadata"]["uid"]).into(),
        process: process.into(),
        address: format!("http://{}:{}", text(&pod["status"]["podIP"]), Served::Vault.port()),
        key_service: variable(container, "VAULT_SEAL_TYPE").filter(|seal| *seal != "shamir").map(String::from),
    }
}

/// Each frame starts with the number of its channel, and each channel with the number of the port.
async fn relay(upgrade: OnUpgrade, port: u16, mut pipe: DuplexStream) -> Result<(), BoxError> {
    let mut frames = WebSocketStream::from_raw_socket(TokioIo::new(upgrade.await?), Role::Server, None).await;
    let [low, high] = port.to_le_bytes();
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
