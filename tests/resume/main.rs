//! Stopping a plan anywhere, going on, taking it back, and the credentials that it runs with.

mod connection;
mod credentials;
mod destroy;
mod journal;
mod kills;
mod plans;
#[allow(dead_code, reason = "it is shared with the harness's tests")]
#[path = "../harness/program.rs"]
mod program;
mod site;
