//! A port-forward: one connection to a pod's port, through the API server, in the WebSocket channel protocol.

use std::sync::{Arc, OnceLock};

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
    cause::{Cause, Class, recognise},
    engine::{
        api::{Address, Collection, Live, resource::PODS},
        json::{items, text},
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
    wire::BoxError,
};

/// Each frame starts with the number of its channel.
const DATA: u8 = 0;
const ERRORS: u8 = 1;

const BUFFER_BYTES: usize = 32 << 10;

/// Why the node could not reach the port, once it has said so.
pub type Complaint = Arc<OnceLock<String>>;

type Frames = WebSocketStream<TokioIo<Upgraded>>;

impl Peer {
    /// Connects to a port of the pod that `pod` means at this moment: see [`Step::running_pod`].
    pub async fn forward(step: &Step, pod: &str, port: u16) -> Result<Self> {
        let address = step.running_pod(pod).await?;
        let name = format!("port {port} of {address}");
        let upgraded = step.port_forward(&address, port).await?;
        let mut frames = WebSocketStream::from_raw_socket(TokioIo::new(upgraded), Role::Client, None).await;
        if timeout(step.policy().answer_timeout.0, greeting(&mut frames, port)).await != Ok(true) {
            let summary = format!("the port-forward to {name} dropped as it opened");
            return Err(Problem::passing(Cause::PortForwardDrops, summary));
        }
        let ((near_end, mut far_end), complaint) = (tokio::io::duplex(BUFFER_BYTES), Complaint::default());
        let heard = complaint.clone();
        // However it ends, the peer finds its pipe closed.
        step.host().spawn(Box::pin(async move { drop(relay(frames, &mut far_end, &heard).await) }));
        Self::over(step.host(), Box::new(near_end), format!("localhost:{port}"), name, Some(complaint)).await
    }
}

impl Step {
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
        let (began, mut in_doubt_since, mut retries) = (Instant::now(), None, Retries::new(self));
        loop {
            let mut found = self.list(&pods).await?.items.unwrap_or_default();
            found.retain(|pod| !pod.is_being_deleted());
            if let Some(running) = found.iter().find(|pod| is_running(pod)) {
                retries.succeeded();
                return Ok(PODS.object(&namespace, &running.meta.name));
            }
            let problem = match found.first() {
                Some(found) => hold_up(found).about(PODS.object(&namespace, &found.meta.name)),
                None => Problem::passing(Cause::ObjectMissing, format!("there is no pod {pod} in {namespace}")),
            };
            let mut left = self.timeout().saturating_sub(began.elapsed());
            if problem.class != Class::Passing {
                let borne = in_doubt_since.get_or_insert_with(Instant::now).elapsed();
                left = left.min(self.policy().patience.0.saturating_sub(borne));
            }
            if left.is_zero() {
                return Err(Problem { class: Class::Lasting, ..problem });
            }
            retries.back_off(&problem, left).await;
        }
    }
}

fn is_running(pod: &Live) -> bool {
    let containers = items(&pod["status"]["containerStatuses"]);
    !containers.is_empty() && containers.iter().all(|container| container["state"]["running"].is_object())
}

/// Why a pod does not run.
fn hold_up(pod: &Live) -> Problem {
    let containers = ["initContainerStatuses", "containerStatuses"].iter().flat_map(|list| items(&pod["status"][list]));
    let mut said = vec![text(&pod.condition("PodScheduled")["message"])];
    for container in containers {
        let state = if container["state"]["waiting"].is_object() { "lastState" } else { "state" };
        if let Some(code) = container[state]["terminated"]["exitCode"].as_i64().filter(|code| *code != 0) {
            let summary = format!("container {} exited with code {code}", text(&container["name"]));
            return Problem::doubtful(Cause::ContainerExit, summary);
        }
        said.push(text(&container["state"]["waiting"]["message"]));
    }
    match said.into_iter().find_map(|message| Some((recognise(message)?, message))) {
        Some(((cause, class), message)) => Problem::new(cause, class, format!("is not running: {message}")),
        None => Problem::passing(Cause::NeverReady, "is not running yet"),
    }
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
