//! What a step can ask of the world beside the API server: one file for each protocol, all over [`Peer`].

pub mod api;
pub mod archive;
pub mod attempts;
pub mod dns;
pub mod files;
pub mod git;
pub mod git_host;
mod peer;
mod route;
pub mod settings;
pub mod signing;
pub mod tofu;
pub mod tool;
mod tunnel;
pub mod vault;
pub mod xml;

pub use self::peer::{Peer, parse_url, shown};
pub use self::{route::Route, tunnel::Tunnel};
