//! The way from an in-process subject to the simulated services outside the cluster.

use std::{future::pending, io};

use http::StatusCode;
use rustix::io::Errno;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_rustls::TlsAcceptor;
use wildmatch::WildMatch;

use super::Cluster;
use crate::{
    fault::{Outage, stage::Condition},
    wire::{self, BoxError, Socket},
};

const PIPE_BYTES: usize = 1 << 20;

/// The first byte that a TLS client sends.
const HANDSHAKE: u8 = 22;

impl Cluster {
    /// A line for each thing that the outside services hold.
    pub(crate) fn outside_state(&self) -> Vec<String> {
        self.services.outside_state()
    }

    /// Connects in memory. A host that was not described cannot be reached.
    pub(super) async fn dial_outside(&self, host: &str) -> io::Result<Box<dyn Socket>> {
        let (name, service) = self.outside.service_at(host).ok_or(Errno::NETUNREACH)?;
        let (name, service, simulator) = (name.to_owned(), service.clone(), self.services.clone());
        self.layer.catch_up().await;
        let (stage, host) = (self.layer.stage.clone(), host.to_owned());
        let outage = stage.meet(&format!("struck a connection to {host}"), |condition| match condition {
            Condition::Service(pattern, outage) if WildMatch::new(pattern).matches(&host) => Some(*outage),
            _ => None,
        });
        match outage {
            Some(Outage::Refused) => return Err(Errno::CONNREFUSED.into()),
            Some(Outage::Hangs) => pending().await,
            Some(Outage::Unresolved) => {
                return Err(io::Error::other("failed to lookup address information: Name or service not known"));
            }
            Some(Outage::Overloaded) | None => {}
        }
        let (near_end, far_end) = tokio::io::duplex(PIPE_BYTES);
        tokio::spawn(async move {
            let mut far_end = BufReader::new(far_end);
            let socket: Box<dyn Socket> = match far_end.fill_buf().await?.first() {
                Some(&HANDSHAKE) => {
                    let config = stage.credentials.server_for(&host)?;
                    Box::new(TlsAcceptor::from(config).accept(far_end).await?)
                }
                _ => Box::new(far_end),
            };
            let overloaded =
                |_| async { Some(wire::respond_text(StatusCode::SERVICE_UNAVAILABLE, "Service Unavailable\n")) };
            match outage {
                Some(_) => wire::serve(socket, overloaded).await,
                None => simulator.serve_outside(name, service, socket).await,
            }
            Ok::<_, BoxError>(())
        });
        Ok(Box::new(near_end))
    }
}
