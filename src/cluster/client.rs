//! A kube client that reaches the fault layer through pipes in memory.

use std::{
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use http::{HeaderValue, Uri, header};
use hyper_util::{
    client::legacy::{
        Client,
        connect::{Connected, Connection},
    },
    rt::{TokioExecutor, TokioIo},
};
use kube::client::middleware::BaseUriLayer;
use rustls::ClientConfig;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_rustls::{TlsConnector, client::TlsStream};
use tower::ServiceBuilder;

use super::kubeconfig::IN_MEMORY_SERVER;
use crate::{
    fault::Layer,
    wire::{BoxError, Socket, tls_provider},
};

pub fn connect(layer: &Arc<Layer>) -> Result<kube::Client, BoxError> {
    let credentials = &layer.stage.credentials;
    let tls = ClientConfig::builder_with_provider(tls_provider())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(credentials.roots()?)
        .with_no_client_auth();
    let (tls, layer) = (TlsConnector::from(Arc::new(tls)), layer.clone());
    let connector = tower::service_fn(move |_: Uri| {
        let (tls, layer) = (tls.clone(), layer.clone());
        Box::pin(async move {
            let secured = tls.connect(std::net::Ipv4Addr::LOCALHOST.into(), layer.dial().await?).await?;
            Ok::<_, io::Error>(TokioIo::new(Secured(secured)))
        })
    });
    let mut authorization = HeaderValue::try_from(format!("Bearer {}", credentials.issue_token("", None)?))?;
    authorization.set_sensitive(true);
    let service = ServiceBuilder::new()
        .layer(BaseUriLayer::new(Uri::from_static(IN_MEMORY_SERVER)))
        .map_request(move |mut request: http::Request<kube::client::Body>| {
            request.headers_mut().entry(header::AUTHORIZATION).or_insert_with(|| authorization.clone());
            request
        })
        // The pool's idle limit goes by the wall clock, which a replay must not depend on.
        .service(Client::builder(TokioExecutor::new()).pool_idle_timeout(None).build(connector));
    Ok(kube::Client::new(service, "default"))
}

/// hyper's pool wants its own trait on a connection, and neither is ours.
struct Secured(TlsStream<Box<dyn Socket>>);

impl Connection for Secured {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}

impl AsyncRead for Secured {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(cx, buf)
    }
}

impl AsyncWrite for Secured {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, buf)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}
