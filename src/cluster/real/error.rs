//! Why a real cluster could not be had.

use std::io;

use crate::{fault::admin, wire::BoxError};

/// Why a real cluster could not be started, reached or cleaned.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A program that this kind of cluster needs is not installed.
    #[error("`{program}` is not on PATH. {advice}")]
    Missing {
        /// Its name.
        program: &'static str,
        /// How to install it.
        advice: &'static str,
    },
    /// The Docker client is there, but no engine answers it.
    #[error("no Docker engine answers ({0}). Start it, or install Docker Engine or Docker Desktop.")]
    NoEngine(String),
    /// A program ran and failed.
    #[error("`{program}` failed:\n{output}")]
    Failed {
        /// Its name.
        program: String,
        /// The end of what it printed.
        output: String,
    },
    /// The kubeconfig has no such context, or it cannot be used.
    #[error("cannot use the kubeconfig: {0}")]
    Kubeconfig(#[source] BoxError),
    /// Something did not happen in the time that it gets.
    #[error("gave up waiting for {0}")]
    TimedOut(String),
    /// The API server refused a request of the harness, or did not answer it.
    #[error("{0}")]
    Api(#[source] BoxError),
    /// A file, port or process could not be set up.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl From<admin::Error> for Error {
    fn from(error: admin::Error) -> Self {
        Self::Api(error.into())
    }
}
