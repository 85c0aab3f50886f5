//! Services that a bootstrap talks to besides Kubernetes, one file each, behind their own wire protocols.

mod downloads;
mod forward;
mod vault;

use std::{collections::BTreeMap, sync::Arc};

pub use forward::port_forward;

use super::{Simulator, json::Str};
use crate::{
    outside::Service,
    wire::{self, Socket},
};

/// Asked whenever an unsealed Vault is used, whether it is to be found sealed instead.
pub type Sealer = Arc<dyn Fn() -> bool + Send + Sync>;

/// What the services remember.
#[derive(Default)]
pub struct Services {
    /// By where they store their data: a host's name, or the uid of a claim or a pod.
    vaults: BTreeMap<Str, vault::Vault>,
    sealers: Vec<Sealer>,
}

impl Simulator {
    /// Answers one connection to the outside service at `host`.
    pub async fn serve_outside(self, host: String, service: Service, socket: impl Socket) {
        match service {
            Service::Downloads(files) => {
                wire::serve(socket, |request| std::future::ready(Some(downloads::answer(&files, &request)))).await;
            }
            Service::Vault => {
                let (sim, place) = (&self, &vault::Place { storage: host.into(), process: Str::default() });
                wire::serve(socket, |request| async move { Some(vault::answer(sim, place, request).await) }).await;
            }
        }
    }

    /// Lets `sealer` seal Vaults, until it is removed.
    pub fn add_sealer(&self, sealer: Sealer) {
        self.with(|world| world.services.sealers.push(sealer));
    }

    /// A Vault that it has sealed stays so.
    pub fn remove_sealer(&self, sealer: &Sealer) {
        self.with(|world| world.services.sealers.retain(|other| !Arc::ptr_eq(other, sealer)));
    }
}
