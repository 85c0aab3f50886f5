//! The `exec` subresource of pods, over WebSocket. What a command answers is data on the image.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use http::{HeaderValue, StatusCode, header};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::derive_accept_key,
        protocol::{CloseFrame, Role},
    },
};

use crate::{
    image::Reply,
    request::{RequestInfo, query_flag},
    sim::{
        Simulator,
        json::json,
        resource::{Key, PODS},
        status::{Result, Status},
    },
    wire::{self, BoxError, Request, Response},
};

const PROTOCOLS: [&str; 2] = ["v5.channel.k8s.io", "v4.channel.k8s.io"];
const END_OF_INPUT: &[u8] = &[255, 0];
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const OUTCOME: u8 = 3;

pub fn exec(sim: &Simulator, request: &Request, info: &RequestInfo) -> Result<Response> {
    let key = &Key::new(PODS, &info.namespace, &info.name);
    let (uri, headers) = (request.uri(), request.headers());
    let query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let words: Vec<_> = query.filter(|(name, _)| name == "command").map(|(_, word)| word).collect();
    let running = sim.with(|world| {
        let unplaced = || Status::bad_request(format!("pod {} does not have a host assigned", key.name));
        let container = world.container(key, uri)?.ok_or_else(unplaced)?;
        Ok(container
            .running()
            .map(|run| (run.image.clone(), run.behaviour.clone()))
            .ok_or_else(|| container.name.clone()))
    })?;
    if !headers.contains_key(header::UPGRADE) {
        return Err(Status::bad_request("Upgrade request required"));
    }
    let (image, behaviour) = running
        .map_err(|name| Status::internal(&format!("unable to upgrade connection: container not found ({name:?})")))?;
    // The command is left out, since its arguments may hold secrets.
    let unknown =
        || Status::not_modelled(&format!("the answer of image {image} to a command that its `exec` does not list"));
    let reply = behaviour.exec.get(&words.join(" ")).ok_or_else(unknown)?;

    let offers = headers.get_all(header::SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|value| value.to_str().ok());
    let protocol = offers
        .flat_map(|list| list.split(','))
        .find_map(|offer| PROTOCOLS.into_iter().find(|known| *known == offer.trim()));
    let (Some(protocol), Some(nonce), Some(upgrade)) =
        (protocol, headers.get(header::SEC_WEBSOCKET_KEY), request.extensions().get::<OnUpgrade>())
    else {
        return Err(Status::not_modelled(
            "exec other than over WebSocket, with version 4 or 5 of the channel protocol",
        ));
    };
    let frames = frames(reply, query_flag(uri, "stdout"), query_flag(uri, "stderr"), query_flag(uri, "tty"));
    tokio::spawn(converse(upgrade.clone(), query_flag(uri, "stdin"), frames));
    switch_protocols(nonce, protocol)
}

/// The answer that accepts a WebSocket.
pub fn switch_protocols(nonce: &HeaderValue, protocol: &'static str) -> Result<Response> {
    let mut response = Response::new(wire::whole(""));
    *response.status_mut() = StatusCode::SWITCHING_PROTOCOLS;
    let accept = HeaderValue::try_from(derive_accept_key(nonce.as_bytes()))
        .map_err(|error| Status::internal(&error.to_string()))?;
    response.headers_mut().extend([
        (header::CONNECTION, HeaderValue::from_static("Upgrade")),
        (header::UPGRADE, HeaderValue::from_static("websocket")),
        (header::SEC_WEBSOCKET_ACCEPT, accept),
        (header::SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(protocol)),
    ]);
    Ok(response)
}

/// Each frame starts with the number of its channel. A terminal has only one for output.
fn frames(reply: &Reply, stdout: bool, stderr: bool, terminal: bool) -> Vec<Vec<u8>> {
    let outcome = match reply.code {
        0 => json!({"metadata": {}, "status": "Success"}),
        code => json!({
            "details": {"causes": [{"message": code.to_string(), "reason": "ExitCode"}]},
            "message": format!("command terminated with non-zero exit code: exit code {code}"),
            "metadata": {},
            "reason": "NonZeroExitCode",
            "status": "Failure",
        }),
    };
    let outcome = outcome.to_string();
    let errors = if terminal { (stdout, STDOUT, &reply.stderr) } else { (stderr, STDERR, &reply.stderr) };
    let parts = [(stdout, STDOUT, &reply.stdout), errors, (true, OUTCOME, &outcome)];
    let sent = parts.into_iter().filter(|(wanted, _, text)| *wanted && !text.is_empty());
    sent.map(|(_, channel, text)| [&[channel], text.as_bytes()].concat()).collect()
}

async fn converse(upgrade: OnUpgrade, reads_input: bool, frames: Vec<Vec<u8>>) -> Result<(), BoxError> {
    let mut socket = WebSocketStream::from_raw_socket(TokioIo::new(upgrade.await?), Role::Server, None).await;
    if reads_input {
        let end_of_input = async {
            while let Some(Ok(message)) = socket.next().await
                && message.into_data() != END_OF_INPUT
            {}
        };
        // Input need never end, as from a terminal, and the answer does not depend on it.
        tokio::time::timeout(Duration::from_secs(1), end_of_input).await.ok();
    }
    for frame in frames {
        socket.send(Message::binary(frame)).await?;
    }
    socket.close(Some(CloseFrame { code: 1000.into(), reason: "".into() })).await?;
    // Dropping the connection with the client's input unread would reset it, and lose the answer.
    while let Some(Ok(_)) = socket.next().await {}
    Ok(())
}
