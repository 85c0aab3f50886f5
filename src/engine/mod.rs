//! The bootstrap engine: runs a plan against a cluster, through a [`Host`](crate::host::Host).
