//! What a subject finds outside the cluster: services and programs. Neither is real in a simulated run, so this is data.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::image::Reply;

/// The world around an in-process subject.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outside {
    /// What answers at each host name, on any port, with or without TLS.
    pub services: BTreeMap<String, Service>,
    /// What each installed program gives, by its file name.
    pub programs: BTreeMap<String, Reply>,
}

/// A simulated service.
#[derive(Clone, Debug, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    /// A web server, with what it has at each path.
    Downloads(BTreeMap<String, Download>),
    /// A Vault that has never been initialised.
    Vault,
}

/// What a web server has at a path.
#[derive(Clone, Debug, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "expected the file's text, or {redirect: URL}")]
pub enum Download {
    /// A file with this text.
    File(String),
    /// A 302.
    Redirect {
        /// Where it leads.
        redirect: String,
    },
}
