//! Helm's way to the server that its kubeconfig names.

use std::{io, path::Path, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use http::{HeaderValue, header};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use url::Url;

use super::{chart, fail, read};
use crate::{
    clock::Clock,
    cluster::{
        loopback::Loopback,
        tools::{Failure, Process},
    },
    fault::{
        admin::{Admin, text},
        target::Server,
    },
    wire::{self, BoxError, Request, Response},
};

const USER_AGENT: HeaderValue = HeaderValue::from_static("Helm/4.2");

/// How often client-go repeats a request whose answer has a `Retry-After`.
const RETRIES: u32 = 10;

pub fn connect(process: &Process<'_>) -> Result<Admin, Failure> {
    let unreachable =
        |_| fail("kubernetes cluster unreachable: invalid configuration: no configuration has been provided");
    let path = process.path(&process.variable("KUBECONFIG").unwrap_or_default());
    let config =
        read(process, &path).and_then(|text| chart::values_in("the kubeconfig", &text)).map_err(unreachable)?;
    let server = Url::parse(text(&config["clusters"][0]["cluster"]["server"]));
    if let Some(server) = server.ok().filter(|server| server.scheme() == "http") {
        return Ok(client(process, Relayed { loopback: process.loopback.clone(), server }));
    }
    let user = &config["users"][0]["user"];
    if !user["exec"].is_null() {
        return Err(process.gap("helm with a credential plugin"));
    }
    let in_file =
        user["tokenFile"].as_str().map(|file| read(process, Path::new(file))).transpose().map_err(unreachable)?;
    let token = in_file.as_deref().or(user["token"].as_str());
    let authorization = token.and_then(|token| format!("Bearer {}", token.trim()).try_into().ok());
    Ok(client(process, Direct { client: process.cluster.client(), authorization }))
}

fn client(process: &Process<'_>, way: impl Server + 'static) -> Admin {
    Admin::new(Arc::new(Client { way, clock: process.cluster.clock().clone() }))
}

/// What helm does with a request, whichever way it goes.
struct Client<W> {
    way: W,
    clock: Clock,
}

impl<W: Server> Server for Client<W> {
    fn answer(&self, mut request: Request) -> BoxFuture<'_, io::Result<Response>> {
        request.headers_mut().insert(header::USER_AGENT, USER_AGENT);
        Box::pin(async move {
            for _ in 0..RETRIES {
                let response = self.way.answer(request.clone()).await?;
                match asked_wait(&response) {
                    Some(wait) => self.clock.sleep(wait).await,
                    None => return in_own_words(response),
                }
            }
            in_own_words(self.way.answer(request).await?)
        })
    }
}

fn asked_wait(response: &Response) -> Option<Duration> {
    let may_ask = response.status() == 429 || response.status().is_server_error();
    wire::retry_after(response).filter(|_| may_ask).map(|seconds| Duration::from_secs(seconds.into()))
}

/// The cluster, by way of the fault layer.
struct Direct {
    client: kube::Client,
    /// None where the kubeconfig has a certificate.
    authorization: Option<HeaderValue>,
}

impl Server for Direct {
    fn answer(&self, mut request: Request) -> BoxFuture<'_, io::Result<Response>> {
        request.headers_mut().extend(self.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        Box::pin(async move {
            let response = self.client.send(request.map(Into::into)).await.map_err(|error| {
                let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
                let is_refused = causes.any(|cause| cause.to_string().contains("refused"));
                io::Error::other(if is_refused {
                    "connect: connection refused"
                } else {
                    "read: connection reset by peer"
                })
            })?;
            Ok(response.map(|body| body.map_err(BoxError::from).boxed_unsync()))
        })
    }
}

/// A port of the subject's own.
struct Relayed {
    loopback: Arc<Loopback>,
    server: Url,
}

impl Server for Relayed {
    fn answer(&self, mut request: Request) -> BoxFuture<'_, io::Result<Response>> {
        Box::pin(async move {
            let path = format!("{}{}", self.server.path().trim_end_matches('/'), request.uri());
            let called = format!("{} \"{}{path}\"", request.method(), self.server.origin().ascii_serialization());
            *request.uri_mut() = path.parse().map_err(io::Error::other)?;
            let socket = self.loopback.connect(self.server.port().unwrap_or_default())?;
            let (mut sender, connection) = http1::handshake(TokioIo::new(socket)).await.map_err(io::Error::other)?;
            tokio::spawn(connection);
            let response = sender.send_request(request.map(Full::new)).await;
            let response = response.map_err(|_| io::Error::other(format!("{called}: EOF")))?;
            Ok(response.map(|body| body.map_err(|_| BoxError::from("unexpected EOF")).boxed_unsync()))
        })
    }
}

/// An error with no body is put into words, as helm 4.2 does.
fn in_own_words(response: Response) -> io::Result<Response> {
    Err(io::Error::other(match response.status().as_u16() {
        _ if response.headers().contains_key(header::CONTENT_TYPE) && response.status() != 429 => return Ok(response),
        429 => "the server has received too many requests and has asked us to try again later",
        503 => "the server is currently unable to handle the request",
        504 => "the server was unable to return a response in the time allotted",
        500.. => r#"an error on the server ("") has prevented the request from succeeding"#,
        _ => return Ok(response),
    }))
}
