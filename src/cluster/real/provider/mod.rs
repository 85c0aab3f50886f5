//! Starting each kind of cluster, and reaching the processes of those that are ours.

mod control_plane;
mod k3d;
#[cfg(feature = "k3s")]
mod k3s;
mod kind;
mod nodes;

use std::sync::Arc;

pub use control_plane::ControlPlane;
use kube::config::Kubeconfig;
pub use nodes::Nodes;

use super::{Error, Kind, Options, remains::Remains};
use crate::cluster::scratch::write_private;

/// What a cluster runs on.
pub enum Machinery {
    Processes(Box<ControlPlane>),
    Containers(Nodes),
    /// Someone else's.
    OutOfReach,
}

/// Starts the cluster. Its API server need not be ready yet. A cluster of ours has its kubeconfig among the remains.
pub async fn start(options: &Options, remains: &Arc<Remains>) -> Result<(Machinery, Kubeconfig), Error> {
    let image = options.node_image.as_deref();
    let in_containers = |(nodes, kubeconfig)| (Machinery::Containers(nodes), kubeconfig);
    let (machinery, kubeconfig) = match options.kind {
        Kind::ControlPlane => {
            let (plane, kubeconfig) = ControlPlane::start(remains)?;
            (Machinery::Processes(plane.into()), kubeconfig)
        }
        Kind::Kind => in_containers(kind::start(image, remains).await?),
        Kind::K3d => in_containers(k3d::start(image, remains).await?),
        #[cfg(feature = "k3s")]
        Kind::K3s => in_containers(k3s::start(image, remains).await?),
        #[cfg(not(feature = "k3s"))]
        Kind::K3s => return Err(std::io::Error::other("`k3s` needs a build with the feature `k3s`").into()),
        Kind::Existing if options.context.is_none() => {
            return Err(Error::Kubeconfig("an existing cluster is used only by the name of its context".into()));
        }
        Kind::Existing => return Ok((Machinery::OutOfReach, Kubeconfig::read().map_err(unusable)?)),
    };
    write_private(&remains.folder().join("kubeconfig"), kubeconfig.as_bytes())?;
    Ok((machinery, Kubeconfig::from_yaml(&kubeconfig).map_err(unusable)?))
}

fn unusable(error: kube::config::KubeconfigError) -> Error {
    match error {
        // The parser quotes the lines around a mistake, and they may hold a key.
        kube::config::KubeconfigError::Parse(_) => Error::Kubeconfig("it is not valid".into()),
        error => Error::Kubeconfig(error.into()),
    }
}

impl Machinery {
    pub async fn kill_api_server(&self) -> Result<(), Error> {
        match self {
            Self::Processes(plane) => plane.kill_api_server(),
            Self::Containers(nodes) => nodes.kill_api_server().await?,
            Self::OutOfReach => {}
        }
        Ok(())
    }

    pub async fn start_api_server(&self) -> Result<(), Error> {
        match self {
            Self::Processes(plane) => plane.start_api_server(),
            Self::Containers(nodes) => nodes.start_api_server().await,
            Self::OutOfReach => Ok(()),
        }
    }

    /// Fails if a process of ours has ended by itself.
    pub fn check(&self) -> Result<(), Error> {
        if let Self::Processes(plane) = self { plane.check() } else { Ok(()) }
    }
}
