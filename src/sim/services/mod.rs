//! Services that a bootstrap talks to besides Kubernetes, one file each, behind their own wire protocols.

mod dns;
mod downloads;
mod forward;
pub mod git;
mod outside;
mod s3;
mod things;
mod vault;
mod web;

use std::{collections::BTreeMap, sync::Arc};

pub use downloads::tar;
pub use forward::port_forward;
pub use vault::Place as VaultPlace;

use super::{Simulator, json::Str};

/// Asked whenever an unsealed Vault is used, whether it is to be found sealed instead.
pub type Sealer = Arc<dyn Fn() -> bool + Send + Sync>;

/// What the services remember.
#[derive(Default)]
pub struct Services {
    /// By where they store their data: a host's name, or the uid of a claim or a pod.
    vaults: BTreeMap<Str, vault::Vault>,
    sealers: Vec<Sealer>,
    dns: dns::Dns,
    git: git::Git,
    /// By host.
    stores: BTreeMap<String, s3::Buckets>,
    /// By host.
    things: BTreeMap<String, things::Things>,
}

impl Simulator {
    /// Lets `sealer` seal Vaults, until it is removed.
    pub fn add_sealer(&self, sealer: Sealer) {
        self.with(|world| world.services.sealers.push(sealer));
    }

    /// A Vault that it has sealed stays so.
    pub fn remove_sealer(&self, sealer: &Sealer) {
        self.with(|world| world.services.sealers.retain(|other| !Arc::ptr_eq(other, sealer)));
    }
}
