//! One HTTP/1.1 connection to an outside service.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use url::{Position, Url};

use super::tunnel::Complaint;
use crate::{
    cause::{Cause, Class},
    engine::{
        connection::public_tls,
        problem::{Problem, Result},
        step::Step,
    },
    host::Host,
    input::SIZE_LIMIT,
    period::Period,
    wire::{self, Socket},
};

pub struct Peer {
    sender: SendRequest<Full<Bytes>>,
    /// The `Host` header.
    authority: String,
    /// What messages call it.
    name: String,
    /// Set if it goes through a port-forward.
    tunnel: Option<Complaint>,
}

/// An address that the engine can dial. The error does not quote it, since it may hold a token.
pub fn parse_url(text: &str) -> std::result::Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => Err("expected a URL without a user"),
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("expected a URL that starts with http:// or https://"),
    }
}

/// A URL without its query, where signed links keep their credential.
pub fn shown(url: &Url) -> &str {
    &url[..Position::AfterPath]
}

impl Peer {
    /// Connects to the server of `url`.
    pub async fn dial(step: &Step, url: &Url) -> Result<Self> {
        Self::connect(&step.run.host, url, step.policy().connect_timeout).await
    }

    /// As [`dial`](Self::dial), for what is no step.
    pub async fn connect(host: &Arc<dyn Host>, url: &Url, limit: Period) -> Result<Self> {
        let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        let unreachable =
            |why: String| Problem::passing(Cause::ServiceUnavailable, format!("cannot connect to {authority}: {why}"));
        let late = |_| unreachable(format!("timed out after {limit}"));
        let connecting = host.connect(name, url.port_or_known_default().unwrap_or_default());
        let mut socket =
            timeout(limit.0, connecting).await.map_err(late)?.map_err(|error| unreachable(error.to_string()))?;
        if url.scheme() == "https" {
            let config = public_tls(host).ok_or_else(|| untrusted(authority, "this machine trusts nobody"))?;
            let expected = ServerName::try_from(name.to_owned()).map_err(|error| untrusted(authority, error))?;
            let handshake = timeout(limit.0, TlsConnector::from(config).connect(expected, socket)).await;
            socket = Box::new(handshake.map_err(late)?.map_err(|error| {
                match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                    Some(rustls::Error::InvalidCertificate(why)) => untrusted(authority, why),
                    _ => unreachable(error.to_string()),
                }
            })?);
        }
        Self::over(&**host, socket, authority.into(), authority.into(), None).await
    }

    pub(super) async fn over(
        host: &dyn Host,
        socket: Box<dyn Socket>,
        authority: String,
        name: String,
        tunnel: Option<Complaint>,
    ) -> Result<Self> {
        let (sender, connection) = http1::handshake(TokioIo::new(socket))
            .await
            .map_err(|error| Problem::passing(Cause::ServiceUnavailable, format!("cannot talk to {name}: {error}")))?;
        // Its errors reach whoever is waiting on it.
        host.spawn(Box::pin(async { drop(connection.await) }));
        Ok(Self { sender, authority, name, tunnel })
    }

    /// Whether the server has hung up, as it may after any answer.
    pub async fn is_closed(&mut self) -> bool {
        self.sender.ready().await.is_err()
    }

    /// Sends a request whose URI is a path. `deadline` is for the head of the answer, and again for each piece.
    pub async fn exchange(&mut self, mut request: Request<Bytes>, deadline: Duration) -> Result<Response<Bytes>> {
        let headers = request.headers_mut();
        headers.extend(HeaderValue::try_from(&self.authority).ok().map(|value| (header::HOST, value)));
        headers.insert(header::USER_AGENT, HeaderValue::from_static(concat!("kubesquall/", env!("CARGO_PKG_VERSION"))));
        let sending = async {
            self.sender.ready().await?;
            self.sender.send_request(request.map(Full::new)).await
        };
        let sent = timeout(deadline, sending).await;
        let silent = |_| self.lost(&format!("nothing came for {}", Period(deadline)));
        let broken = |error: hyper::Error| self.lost(&error.to_string());
        let (head, mut body) = sent.map_err(silent)?.map_err(broken)?.into_parts();
        let mut all = Vec::new();
        while let Some(frame) = timeout(deadline, body.frame()).await.map_err(silent)? {
            all.extend_from_slice(&frame.map_err(broken)?.into_data().unwrap_or_default());
            if all.len() > SIZE_LIMIT {
                let summary = format!("{} sent more than {} MiB", self.name, SIZE_LIMIT >> 20);
                return Err(Problem::lasting(Cause::Unknown, summary));
            }
        }
        Ok(Response::from_parts(head, all.into()))
    }

    /// What a status other than a success means, where the protocol says no more.
    pub fn refusal(&self, response: &Response<Bytes>, message: &str) -> Problem {
        let code = response.status();
        let passes = (code.is_server_error() && code != StatusCode::NOT_IMPLEMENTED)
            || matches!(code, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT);
        let summary = format!("{} answered {code}{}{message}", self.name, if message.is_empty() { "" } else { ": " });
        if !passes {
            return Problem::new(Cause::ServiceRefuses, Class::Lasting, summary);
        }
        Problem { retry_after: wire::retry_after(response), ..Problem::passing(Cause::ServiceUnavailable, summary) }
    }

    fn lost(&self, why: &str) -> Problem {
        let name = &self.name;
        match self.tunnel.as_ref().map(|complaint| complaint.get()) {
            None => Problem::passing(Cause::ServiceUnavailable, format!("lost the connection to {name}: {why}")),
            Some(None) => {
                Problem::passing(Cause::PortForwardDrops, format!("the port-forward to {name} dropped: {why}"))
            }
            Some(Some(complaint)) => Problem::passing(Cause::ServiceUnavailable, format!("{name} does not answer"))
                .shown_by([complaint.clone()]),
        }
    }
}

fn untrusted(authority: &str, why: impl std::fmt::Display) -> Problem {
    Problem::lasting(Cause::TlsUntrusted, format!("the certificate of {authority} cannot be trusted: {why}"))
        .advising("Check the URL and this machine's clock, or point SSL_CERT_FILE at the server's authority.")
}
