//! Simulated programs. Each gets its arguments, the workstation's files and its network, as a real one would.

mod git;
mod tofu;

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Request, Response, header};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use rustix::io::Errno;
use tokio::time::timeout;
use url::{Position, Url};

use super::{Cluster, loopback::Loopback};
use crate::{
    host::{Host, Output, Program},
    trace::Event,
    wire::Socket,
};

/// How long a program waits for a connection, and again for an answer.
const PATIENCE: Duration = Duration::from_secs(20);

/// One run of a simulated program.
pub struct Process<'a> {
    pub program: &'a Program,
    /// The machine that it runs on.
    pub host: &'a dyn Host,
    pub cluster: &'a Cluster,
    /// That machine's own ports.
    pub loopback: &'a Arc<Loopback>,
}

/// An exit code other than 0, and what came with it.
pub struct Failure(Output);

impl Failure {
    pub fn new(code: i32, stderr: impl Into<String>) -> Self {
        Self(Output { code: Some(code), stdout: Vec::new(), stderr: (stderr.into() + "\n").into() })
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(1, error.to_string())
    }
}

impl Process<'_> {
    pub async fn run(&self, name: &str) -> Output {
        let stdout = match name {
            "git" => git::run(self).await,
            "tofu" | "terraform" => tofu::run(self).await.map(String::into_bytes),
            "helm" => super::addons::helm::run(self).await.map(|()| Vec::new()),
            _ => Err(self.gap(&format!("the program {name}"))),
        };
        stdout.map_or_else(|failure| failure.0, |stdout| Output { code: Some(0), stdout, stderr: Vec::new() })
    }

    pub fn args(&self) -> Vec<&str> {
        self.program.args.iter().map(String::as_str).collect()
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        let own = self.program.env.iter().rfind(|(own, _)| own == name);
        own.map(|(_, value)| value.clone()).or_else(|| self.host.variable(name))
    }

    /// A path as the program sees it.
    pub fn path(&self, text: &str) -> PathBuf {
        self.program.folder.clone().unwrap_or_default().join(text).components().collect()
    }

    /// Makes the run inconclusive.
    pub fn gap(&self, what: &str) -> Failure {
        let detail = format!("kubesquall does not model {what}");
        self.cluster.trace().record(Event::Gap { detail: detail.clone() });
        Failure::new(1, detail)
    }

    async fn connect(&self, url: &Url) -> io::Result<Box<dyn Socket>> {
        let connecting =
            self.host.connect(url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(0));
        timeout(PATIENCE, connecting).await.unwrap_or_else(|_| Err(Errno::TIMEDOUT.into()))
    }

    /// One request. It goes without TLS, which the simulated services do not insist on, and which would only cost time.
    async fn call(
        &self,
        method: &str,
        url: &str,
        headers: &[(&str, &str)],
        body: String,
    ) -> io::Result<Response<Bytes>> {
        let url = Url::parse(url).map_err(io::Error::other)?;
        let request = Request::builder().method(method).uri(&url[Position::BeforePath..Position::AfterQuery]);
        let request = request.header(header::HOST, url.host_str().unwrap_or_default());
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let request = request.body(Full::new(Bytes::from(body))).map_err(io::Error::other)?;
        let socket = TokioIo::new(self.connect(&url).await?);
        let exchange = async {
            let (mut sender, connection) = http1::handshake(socket).await?;
            self.host.spawn(Box::pin(async { drop(connection.await) }));
            let (head, body) = sender.send_request(request).await?.into_parts();
            Ok::<_, hyper::Error>(Response::from_parts(head, body.collect().await?.to_bytes()))
        };
        timeout(PATIENCE, exchange).await.map_err(|_| Errno::TIMEDOUT)?.map_err(|_| Errno::CONNRESET.into())
    }
}
