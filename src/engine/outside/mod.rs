//! What a step can ask of the world beside the API server: one file for each protocol, all over [`Peer`].

mod peer;
mod tunnel;
pub mod vault;

pub use self::peer::{Peer, parse_url, shown};
