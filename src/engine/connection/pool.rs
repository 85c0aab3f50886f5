//! HTTP/1.1 connections to one server under one identity.

use std::{error::Error, io, net::IpAddr, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, Uri, header};
use http_body_util::Full;
use hyper::{
    body::Incoming,
    client::conn::http1::{self, SendRequest},
};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::pki_types::ServerName;
use secrecy::ExposeSecret;
use tokio::time::{Instant, timeout};
use tokio_rustls::TlsConnector;

use super::{
    kubeconfig::{Credential, Server, invalid},
    tls,
};
use crate::{
    cause::Cause,
    engine::problem::{Problem, Result},
    host::Host,
    period::Period,
    wire::Socket,
};

/// Load balancers drop idle connections without a word, some after a minute.
const IDLE_LIMIT: Duration = Duration::from_secs(50);

type Sender = SendRequest<Full<Bytes>>;

pub struct Pool {
    host: Arc<dyn Host>,
    url: Uri,
    name: String,
    port: u16,
    tls: Option<(TlsConnector, ServerName<'static>)>,
    authorization: Option<HeaderValue>,
    connect_timeout: Period,
    /// Each with the time of its last answer. One whose answer is still being read is not ready.
    open: Mutex<Vec<(Sender, Instant)>>,
}

impl Pool {
    pub fn new(
        host: &Arc<dyn Host>,
        server: &Server,
        credential: &Credential,
        connect_timeout: Period,
    ) -> Result<Self> {
        let url = server.url.clone();
        let name = url.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let mut tls = None;
        if url.scheme_str() == Some("https") {
            let expected = ServerName::try_from(server.tls_name.as_ref().unwrap_or(&name).clone());
            let expected = expected.map_err(|_| invalid("the kubeconfig's server name is not valid for TLS"))?;
            tls = Some((tls::config(host, server, credential)?.into(), expected));
        }
        // A credential never crosses a network in the clear.
        let private =
            tls.is_some() || name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let authorization =
            credential.authorization.as_ref().filter(|_| private).map(|value| value.expose_secret().parse());
        let authorization =
            authorization.transpose().map_err(|_| invalid("the token holds characters that a header cannot carry"))?;
        let port = url.port_u16().unwrap_or(if tls.is_some() { 443 } else { 80 });
        Ok(Self { host: host.clone(), url, name, port, tls, authorization, connect_timeout, open: Mutex::default() })
    }

    /// Sends a request whose URI is a path, and waits `deadline` for the head of the answer.
    pub async fn send(&self, mut request: Request<Full<Bytes>>, deadline: Duration) -> Result<Response<Incoming>> {
        let address = self.address();
        let prefix = self.url.path().trim_end_matches('/');
        if !prefix.is_empty() {
            *request.uri_mut() = format!("{prefix}{}", request.uri()).parse().expect("two paths make a path");
        }
        request.headers_mut().insert(header::HOST, address.parse().expect("it is part of a URI"));
        request.headers_mut().extend(self.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        let mut sender = match self.take_ready() {
            Some(sender) => sender,
            None => self.connect(&address).await?,
        };
        let Ok(answer) = timeout(deadline, sender.send_request(request)).await else {
            self.distrust();
            let summary = format!("the API server at {address} gave no answer within {}", Period(deadline));
            return Err(Problem::passing(Cause::ConnectionTimeout, summary));
        };
        let response = answer.map_err(|error| broken(&error, &address))?;
        self.open.lock().push((sender, Instant::now()));
        Ok(response)
    }

    /// Lets go of every open connection: when one has gone silent, the others probably have too.
    pub fn distrust(&self) {
        self.open.lock().clear();
    }

    fn address(&self) -> String {
        format!("{}:{}", self.url.host().unwrap_or_default(), self.port)
    }

    fn take_ready(&self) -> Option<Sender> {
        let mut open = self.open.lock();
        open.retain(|(sender, used)| !sender.is_closed() && used.elapsed() < IDLE_LIMIT);
        let newest = open.iter().rposition(|(sender, _)| sender.is_ready())?;
        Some(open.remove(newest).0)
    }

    async fn connect(&self, address: &str) -> Result<Sender> {
        let limit = self.connect_timeout;
        let late = |cause, what: &str| {
            Problem::passing(cause, format!("{what} the API server at {address} timed out after {limit}"))
        };
        let connecting = timeout(limit.0, self.host.connect(&self.name, self.port));
        let mut socket =
            connecting.await.map_err(|_| late(Cause::ConnectionTimeout, "connecting to"))?.map_err(|error| {
                let cause = match error.kind() {
                    io::ErrorKind::ConnectionRefused => Cause::ConnectionRefused,
                    io::ErrorKind::ConnectionReset => Cause::ConnectionReset,
                    _ => Cause::ConnectionTimeout,
                };
                Problem::passing(cause, format!("cannot connect to the API server at {address}: {error}"))
            })?;
        if let Some((connector, name)) = &self.tls {
            let handshake = timeout(limit.0, connector.connect(name.clone(), socket)).await;
            let secured = handshake.map_err(|_| late(Cause::TlsHandshakeTimeout, "the TLS handshake with"))?;
            socket = Box::new(secured.map_err(|error| broken(&error, address))?) as Box<dyn Socket>;
        }
        let (sender, connection) =
            http1::handshake(TokioIo::new(socket)).await.map_err(|error| broken(&error, address))?;
        // Its errors reach whoever is waiting on it.
        self.host.spawn(Box::pin(async { drop(connection.with_upgrades().await) }));
        Ok(sender)
    }
}

/// A connection that failed in use, by its innermost error.
fn broken(mut error: &(dyn Error + 'static), address: &str) -> Problem {
    while let Some(source) = error.source() {
        error = source;
    }
    match error.downcast_ref::<io::Error>().and_then(|error| error.get_ref()?.downcast_ref()) {
        Some(error) => tls::problem(error, address),
        None => {
            let closed =
                error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::UnexpectedEof);
            let why = if closed { "it was closed".to_owned() } else { error.to_string() };
            Problem::passing(
                Cause::ConnectionReset,
                format!("lost the connection to the API server at {address}: {why}"),
            )
        }
    }
}
