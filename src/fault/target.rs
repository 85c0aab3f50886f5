//! What the fault layer needs from a cluster. Each kind of cluster implements it.

use std::{io, sync::Arc};

use futures::future::BoxFuture;

use crate::{
    image::Image,
    wire::{BoxError, Request, Response},
};

/// Puts back what was changed. It does nothing until it is awaited.
pub type Undo = BoxFuture<'static, Result<(), BoxError>>;

/// An API server, or something on the way to one.
pub trait Server: Send + Sync {
    /// Passes a request to the API server. An error means that the connection to it broke.
    fn answer(&self, request: Request) -> BoxFuture<'_, io::Result<Response>>;
}

/// A cluster behind the fault layer.
pub trait Target: Server {
    /// Why this cluster cannot meet `need`, if it cannot.
    fn lacks(&self, need: Need) -> Option<String>;

    /// Does something that no API request can.
    fn pull(&self, lever: Lever) -> BoxFuture<'_, Result<Undo, BoxError>>;

    /// Waits until the API server's caches have seen what was just written, so that admission acts on it.
    fn caught_up(&self) -> BoxFuture<'_, ()>;
}

/// What some faults need of a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A node that runs pods, and so [`Lever::Images`].
    Pods,
    /// [`Lever::NodeNotReady`].
    NodeControl,
    /// [`Lever::HoldServiceAccounts`].
    ControllerControl,
    /// A real API server that [`Lever::StopApiServer`] kills, and that goes through its own start-up afterwards.
    /// Without one the lever does what it can, and the layer plays the start-up.
    OwnApiServer,
    /// Simulated outside services, and so [`Lever::SealVault`].
    Services,
}

pub enum Lever {
    /// Says what matching containers do from their next start. The latest rule that matches wins.
    Images(Box<ImageRule>),
    NodeNotReady(String),
    /// Keeps namespaces from getting their `default` ServiceAccount.
    HoldServiceAccounts,
    /// Undoing it returns once the API server's port accepts connections again.
    StopApiServer,
    /// Whenever an unsealed Vault is used, this says whether it is to be found sealed instead.
    SealVault(Arc<dyn Fn() -> bool + Send + Sync>),
}

pub struct ImageRule {
    /// See [`crate::image::matches`].
    pub image: String,
    /// Only for pods in this namespace.
    pub namespace: Option<String>,
    /// Only for pods whose name begins with this.
    pub pod: Option<String>,
    pub behaviour: Image,
    /// Called with the container's image whenever the rule decides what one does.
    pub used: Box<dyn Fn(&str) + Send + Sync>,
}
