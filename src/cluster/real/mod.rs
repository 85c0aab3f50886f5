//! Real clusters behind the fault layer.
//!
//! A request goes from the layer through a `Session`: stand-in images are put into it, what it makes is written down,
//! and it is passed to the API server. Before the next session, what was written down is taken back.

mod error;
mod ledger;
mod options;
mod program;
mod provider;
pub(super) mod remains;
mod session;
mod site;
mod stand_in;
mod sweeper;
mod upstream;
mod wait;

use std::{path::PathBuf, sync::Arc};

pub use error::Error;
pub use options::{Kind, Options};
use parking_lot::Mutex;
use remains::Remains;
use session::Session;
pub(super) use site::JOURNAL_EXTENSION;
pub(crate) use site::Shape;
use site::Site;
pub(crate) use stand_in::RESERVED_IMAGES;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::{fault::target::Target, trace::Trace};

/// A real cluster that serves one scenario after another. Dropping it removes it, or what was made in it.
///
/// It has a runtime of its own, so start it and drop it outside any other.
pub struct Real {
    options: Options,
    interrupt: CancellationToken,
    session: Mutex<Option<Arc<Session>>>,
    site: Arc<Site>,
    runtime: Runtime,
    remains: Arc<Remains>,
}

impl Real {
    /// Starts the cluster and waits until it is ready. Cancelling `interrupt` ends that, and any later run on it.
    pub fn start(options: Options, interrupt: CancellationToken) -> Result<Self, Error> {
        let remains = Arc::new(Remains::new()?);
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(16 << 20).build()?;
        let site = runtime.block_on(interrupt.run_until_cancelled(Site::open(&options, &remains)));
        let site = Arc::new(site.ok_or(Error::Interrupted)??);
        Ok(Self { options, interrupt, session: Mutex::default(), site, runtime, remains })
    }

    /// The runtime that its connections live on. Clusters on top of it must be started there.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// What it was started with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Runs `run` on the wall clock, unless it is interrupted.
    pub(crate) fn run<T>(&self, run: impl Future<Output = T>) -> Result<T, Error> {
        self.runtime.block_on(self.interrupt.run_until_cancelled(run)).ok_or(Error::Interrupted)
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.site.shape
    }

    /// Cleans up after the last scenario, and lets the next one in.
    pub(super) async fn admit(&self) -> Result<impl FnOnce(Trace) -> Arc<dyn Target>, Error> {
        self.clean().await?;
        Ok(|trace| {
            let session = Arc::new(Session::open(self.site.clone(), trace));
            *self.session.lock() = Some(session.clone());
            session as Arc<dyn Target>
        })
    }

    async fn close_session(&self) -> Result<(), Error> {
        let session = self.session.lock().clone();
        let closed = if let Some(session) = session { session.close().await } else { Ok(()) };
        *self.session.lock() = None;
        closed
    }

    async fn clean(&self) -> Result<(), Error> {
        self.close_session().await.and(self.site.take_back(&self.site.journal).await)
    }

    /// Leaves the cluster up with what is in it, and gives the kubeconfig if the cluster is ours.
    pub fn keep(&self) -> Result<Option<PathBuf>, Error> {
        self.remains.keep()?;
        self.runtime.block_on(self.close_session())?;
        Ok((!self.site.is_borrowed()).then(|| self.remains.folder().join("kubeconfig")))
    }

    /// Does the part of dropping it that can fail: takes the run's objects out of a cluster that is not ours.
    pub fn finish(&self) -> Result<(), Error> {
        if !self.site.is_borrowed() || self.remains.is_left() {
            return Ok(());
        }
        // The journal stays, for the next run on this cluster.
        self.runtime.block_on(self.clean()).inspect_err(|_| self.remains.abandon())
    }
}

impl Drop for Real {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            tracing::warn!("cannot clean the cluster: {error}");
        }
        // Not left to the last reference, which a client of the cluster may hold for ever.
        self.remains.remove();
    }
}
