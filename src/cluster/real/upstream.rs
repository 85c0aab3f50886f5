//! Pooled connections to a real API server.

use std::{io, time::Duration};

use bytes::Bytes;
use futures::future::BoxFuture;
use http::{StatusCode, Version, header};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, upgrade::OnUpgrade};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo},
};
use kube::{
    Config,
    client::ConfigExt,
    config::{AuthInfo, KubeConfigOptions, Kubeconfig},
};
use tower::{ServiceBuilder, ServiceExt, util::BoxCloneSyncService};

use super::Error;
use crate::{
    fault::target::Server,
    wire::{Administrator, BoxError, Request, Response},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

type Pool = BoxCloneSyncService<http::Request<Full<Bytes>>, http::Response<Incoming>, BoxError>;

pub struct Upstream {
    /// The API server's URL.
    pub server: String,
    administrator: Pool,
    /// Its own connections, since a client certificate speaks for all that goes over one.
    anyone: Pool,
}

impl Upstream {
    /// Uses the named context, or else the current one.
    pub async fn new(kubeconfig: Kubeconfig, context: Option<&str>) -> Result<Self, Error> {
        // kube asks for the process' default provider. If there is one already, it will do.
        let _ = std::sync::Arc::unwrap_or_clone(crate::wire::tls_provider()).install_default();
        let options = KubeConfigOptions { context: context.map(String::from), ..KubeConfigOptions::default() };
        let connect = async {
            let config = Config::from_custom_kubeconfig(kubeconfig, &options).await?;
            let mut anonymous = config.clone();
            anonymous.auth_info = AuthInfo::default();
            let server = config.cluster_url.to_string();
            Ok(Self { server, administrator: pool(&config)?, anyone: pool(&anonymous)? })
        };
        connect.await.map_err(Error::Kubeconfig)
    }

    async fn forward(&self, request: Request) -> Result<Response, BoxError> {
        let (mut head, body) = request.into_parts();
        let pool = if head.extensions.get::<Administrator>().is_some() { &self.administrator } else { &self.anyone };
        let near_end = head.extensions.remove::<OnUpgrade>();
        head.version = Version::HTTP_11;
        for name in [header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::EXPECT] {
            head.headers.remove(name);
        }
        let mut response = pool.clone().oneshot(http::Request::from_parts(head, Full::new(body))).await?;
        if let Some(near_end) = near_end.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
            tokio::spawn(splice(near_end, hyper::upgrade::on(&mut response)));
        } else {
            // These are about one connection, and the subject's is another.
            for name in [header::CONNECTION, header::TRANSFER_ENCODING] {
                response.headers_mut().remove(name);
            }
        }
        Ok(response.map(|body| body.map_err(BoxError::from).boxed_unsync()))
    }
}

impl Server for Upstream {
    fn answer(&self, request: Request) -> BoxFuture<'_, io::Result<Response>> {
        Box::pin(async { self.forward(request).await.map_err(|error| io::Error::other(with_causes(&*error))) })
    }
}

fn pool(config: &Config) -> Result<Pool, BoxError> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let client = Client::builder(TokioExecutor::new()).build(config.rustls_https_connector_with_connector(tcp)?);
    let service = ServiceBuilder::new()
        .map_err(BoxError::from)
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(client);
    Ok(BoxCloneSyncService::new(service))
}

async fn splice(near_end: OnUpgrade, far_end: OnUpgrade) -> Result<(), BoxError> {
    let (near_end, far_end) = futures::try_join!(near_end, far_end)?;
    tokio::io::copy_bidirectional(&mut TokioIo::new(near_end), &mut TokioIo::new(far_end)).await?;
    Ok(())
}

/// hyper's own message is only "client error (Connect)".
fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
