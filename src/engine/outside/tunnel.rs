//! A port-forward: one connection to a pod's port, through the API server, in the WebSocket channel protocol.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    time::{Instant, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, protocol::Role},
};

use super::Peer;
use crate::{
    cause::{Cause, Class},
    engine::{
        api::{Address, Collection, Live, resource::PODS},
        json::items,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
        wait::Watcher,
    },
    wire::BoxError,
};

/// Each frame starts with the number of its channel.
const DATA: u8 = 0;
const ERRORS: u8 = 1;

const BUFFER_BYTES: usize = 32 << 10;

const USUAL_START: Duration = Duration::from_secs(3);

/// Why the node could not reach the port, once it has said so.
pub type Complaint = Arc<OnceLock<String>>;

type Frames = WebSocketStream<TokioIo<Upgraded>>;

/// One connection to a pod's port.
pub struct Tunnel {
    pub pipe: DuplexStream,
    name: String,
    complaint: Complaint,
}

impl Peer {
    pub async fn forward(step: &Step, pod: &str, port: u16) -> Result<Self> {
        let Tunnel { pipe, name, complaint } = step.tunnel(pod, port).await?;
        Self::over(step.host(), Box::new(pipe), format!("localhost:{port}"), name, Some(complaint)).await
    }
}

impl Step {
    /// Connects to a port of the pod that `pod` means at this moment: see [`running_pod`](Self::running_pod).
    pub async fn tunnel(&self, pod: &str, port: u16) -> Result<Tunnel> {
        let address = self.running_pod(pod).await?;
        let name = format!("port {port} of {address}");
        let upgraded = self.port_forward(&address, port).await?;
        let mut frames = WebSocketStream::from_raw_socket(TokioIo::new(upgraded), Role::Client, None).await;
        if timeout(self.policy().answer_timeout.0, greeting(&mut frames, port)).await != Ok(true) {
            let summary = format!("the port-forward to {name} dropped as it opened");
            return Err(Problem::passing(Cause::PortForwardDrops, summary));
        }
        let ((pipe, mut far_end), complaint) = (tokio::io::duplex(BUFFER_BYTES), Complaint::default());
        let heard = complaint.clone();
        // However it ends, the pipe is found closed.
        self.host().spawn(Box::pin(async move { drop(relay(frames, &mut far_end, &heard).await) }));
        Ok(Tunnel { pipe, name, complaint })
    }

    /// The pod of that name, or the first with that `LABEL=VALUE`, once its containers run. It need not be ready.
    pub async fn running_pod(&self, pod: &str) -> Result<Address> {
        // The default namespace is known only once the cluster has been reached.
        self.catalogue().await?;
        let namespace = self.namespace();
        let pods = Collection::new(&PODS, &namespace);
        let pods = match pod.split_once('=') {
            Some((label, value)) => pods.with_label(label, value),
            None => pods.with_field("metadata.name", pod),
        };
        let (began, mut retries, mut watcher) = (Instant::now(), Retries::new(self), Watcher::new(self));
        loop {
            let mut found = self.list(&pods).await?.items.unwrap_or_default();
            found.retain(|pod| !pod.is_being_deleted());
            if let Some(running) = found.iter().find(|pod| is_running(pod)) {
                retries.succeeded();
                return Ok(PODS.object(&namespace, &running.meta.name));
            }
            let first = found.first().map(|found| PODS.object(&namespace, &found.meta.name));
            let problem = watcher.trouble().unwrap_or_else(|| match &first {
                Some(address) => Problem::passing(Cause::NeverReady, "is not running yet").about(address),
                None => Problem::passing(Cause::ObjectMissing, format!("there is no pod {pod} in {namespace}")),
            });
            let left = self.timeout().saturating_sub(began.elapsed());
            if left.is_zero() {
                return Err(Problem { class: Class::Lasting, ..problem });
            }
            // One that is merely starting is not worth a watch.
            watcher.suspect(&first.into_iter().filter(|_| began.elapsed() >= USUAL_START).collect());
            tokio::select! {
                biased;
                problem = watcher.guard() => return Err(Problem { class: Class::Lasting, ..problem }),
                () = retries.back_off(&problem, left) => {}
            }
        }
    }
}

fn is_running(pod: &Live) -> bool {
    let containers = items(&pod["status"]["containerStatuses"]);
    !containers.is_empty() && containers.iter().all(|container| container["state"]["running"].is_object())
}

/// The node opens each channel with the number of the port.
async fn greeting(frames: &mut Frames, port: u16) -> bool {
    let [low, high] = port.to_le_bytes();
    for channel in [DATA, ERRORS] {
        if !matches!(frames.next().await, Some(Ok(Message::Binary(frame))) if frame[..] == [channel, low, high]) {
            return false;
        }
    }
    true
}

async fn relay(
    mut frames: Frames,
    pipe: &mut DuplexStream,
    complaint: &Complaint,
) -> std::result::Result<(), BoxError> {
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        tokio::select! {
            biased;
            frame = frames.next() => match frame.transpose()? {
                Some(Message::Binary(frame)) => match frame.split_first() {
                    Some((&DATA, data)) => pipe.write_all(data).await?,
                    Some((&ERRORS, words)) => {
                        complaint.get_or_init(|| String::from_utf8_lossy(words).into_owned());
                        return Ok(());
                    }
                    _ => {}
                },
                None | Some(Message::Close(_)) => return Ok(()),
                Some(_) => {}
            },
            length = pipe.read(&mut buffer) => match length? {
                0 => return Ok(frames.close(None).await?),
                length => frames.send(Message::binary([&[DATA], &buffer[..length]].concat())).await?,
            },
        }
    }
}
