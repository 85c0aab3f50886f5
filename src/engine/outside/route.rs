//! The way to a service that is given keys or passwords: a private address, or a pod's port.

use url::Url;

use super::{Peer, api::private_url, settings::bad_input};
use crate::engine::{problem::Result, step::Step};

pub enum Route {
    Url(Url),
    Pod { pod: String, port: u16 },
}

impl Route {
    /// The route of a step's `url` or `pod`, once the pod runs: waiting for that must not use up the retries.
    pub async fn to(step: &Step, url: &Option<String>, pod: &Option<String>, port: u16) -> Result<Option<Self>> {
        // The default namespace is known only once the cluster has been reached.
        step.catalogue().await?;
        match (url, pod.as_ref().map(|pod| step.fill(pod))) {
            (Some(url), _) => Self::by_url(&step.fill(url)).map(Some),
            (None, Some(pod)) => step.running_pod(&pod).await.map(|_| Some(Self::Pod { pod, port })),
            (None, None) => Ok(None),
        }
    }

    pub fn by_url(text: &str) -> Result<Self> {
        private_url(text).map(Self::Url).map_err(bad_input)
    }

    /// Another server of the same service, named as this one is.
    pub fn sibling(&self, name: &str) -> Result<Self> {
        match self {
            Self::Url(_) => Self::by_url(name),
            Self::Pod { port, .. } => Ok(Self::Pod { pod: name.into(), port: *port }),
        }
    }

    /// What comes before the service's own paths.
    pub fn prefix(&self) -> &str {
        if let Self::Url(url) = self { url.path().trim_end_matches('/') } else { "" }
    }

    pub async fn connect(&self, step: &Step) -> Result<Peer> {
        match self {
            Self::Url(url) => Peer::dial(step, url).await,
            Self::Pod { pod, port } => Peer::forward(step, pod, *port).await,
        }
    }
}
