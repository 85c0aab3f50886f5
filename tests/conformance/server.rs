//! The two sides: a real cluster that a script started, and a simulated one.

use std::collections::BTreeMap;

use http::{HeaderValue, Request, Response, header};
use kube::{
    Client, Config,
    client::Body,
    config::{KubeConfigOptions, Kubeconfig},
};
use kubesquall::{
    Cluster,
    cloud::Cloud,
    image::{self, Image},
};
use secrecy::ExposeSecret;

use crate::{
    Failure,
    behaviour::{Behaviour, Tier},
};

/// Something that answers Kubernetes requests.
pub struct Server {
    client: Client,
    backing: Backing,
}

enum Backing {
    Real { administrator: HeaderValue },
    Simulated { _running: Cluster },
}

/// The tier of the real cluster that `scripts/conformance` started. Without it, no kubeconfig is ever read.
pub fn real_tier() -> Option<Tier> {
    let tier = std::env::var("KUBESQUALL_REAL").ok()?;
    Some(tier.parse().expect("KUBESQUALL_REAL is bare, controllers or node"))
}

impl Server {
    pub async fn real() -> Result<Self, Failure> {
        let folder = std::env::var("PLANE_DIR").map_err(|_| "this must run under scripts/control-plane")?;
        let kubeconfig = Kubeconfig::read_from(format!("{folder}/kubeconfig"))?;
        let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
        // The token is added request by request, so that a step can give another.
        let token = config.auth_info.token.take().ok_or("the kubeconfig has no token")?;
        config.default_retry = false;
        let administrator = format!("Bearer {}", token.expose_secret()).parse()?;
        Ok(Self { client: config.try_into()?, backing: Backing::Real { administrator } })
    }

    /// A cluster like the one that the scripts start for the behaviour's tier.
    pub async fn simulated(behaviour: &Behaviour) -> Result<Self, Failure> {
        let nodes = usize::from(behaviour.cluster == Tier::Node);
        let cloud = Cloud { nodes, storage: None, load_balancer_after: None, ..Cloud::default() };
        let mut builder = Cluster::builder().cloud(cloud).assume(false);
        if behaviour.cluster == Tier::Bare {
            builder = builder.without_controllers();
        }
        let mut images = built_images();
        images.retain(|built, _| !behaviour.images.keys().any(|own| image::matches(own, built)));
        for (pattern, image) in images.into_iter().chain(behaviour.images.clone()) {
            builder = builder.image(&pattern, image);
        }
        let cluster = builder.start().await?;
        Ok(Self { client: cluster.client(), backing: Backing::Simulated { _running: cluster } })
    }

    pub fn is_real(&self) -> bool {
        matches!(self.backing, Backing::Real { .. })
    }

    /// Sends as the administrator, unless the request has a credential of its own.
    pub async fn send(&self, mut request: Request<Vec<u8>>) -> Result<Response<Body>, Failure> {
        if let Backing::Real { administrator } = &self.backing {
            request.headers_mut().entry(header::AUTHORIZATION).or_insert_with(|| administrator.clone());
        }
        Ok(self.client.send(request.map(Body::from)).await?)
    }
}

/// What the images of `scripts/build-images` do.
fn built_images() -> BTreeMap<String, Image> {
    let sound = (1..=4).map(|tag| (format!("example.test/busybox:{tag}"), Image::default()));
    sound
        .chain([
            ("example.test/sigill:1".into(), Image::exiting(132)),
            ("example.test/wrongarch:1".into(), Image::failing(image::Failure::WrongArchitecture)),
            ("example.test/absent:1".into(), Image::failing(image::Failure::ImagePullFails)),
        ])
        .collect()
}
