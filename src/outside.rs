//! What a subject finds outside the cluster: services and programs. Neither is real in a simulated run, so this is data.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{image::Reply, period::Period};

/// The world around an in-process subject.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outside {
    /// What answers at each host name, on any port, with or without TLS.
    pub services: BTreeMap<String, Service>,
    /// The installed programs, by file name.
    pub programs: BTreeMap<String, Installed>,
}

/// What a program does.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `simulated`, or {code, stdout, stderr}")]
pub enum Installed {
    /// It acts as the real one would.
    Simulated(Simulated),
    /// It always gives this.
    Reply(Reply),
}

/// The word `simulated`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Simulated {
    /// It acts on the simulated world.
    Simulated,
}

/// A simulated service.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    /// A web server, with what it has at each path.
    Downloads(BTreeMap<String, Download>),
    /// A Vault that has never been initialised.
    Vault,
    /// A DNS provider's API.
    Dns(DnsProvider),
    /// A DNS resolver, which knows the zones of every `dns` service.
    Resolver,
    /// An S3-compatible store.
    S3(Store),
    /// A git host: its API and its repositories.
    Git(GitHost),
    /// An API in which things can be made by name, and take a while to be ready.
    Api(ThingsApi),
}

/// What a web server has at a path.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    rename_all_fields = "kebab-case",
    expecting = "expected the file's text, {redirect: URL}, {zip: FILES}, {tar-gz: FILES} or {checksums: PATHS}"
)]
pub enum Download {
    /// A file with this text.
    File(String),
    /// A 302.
    Redirect {
        /// Where it leads.
        redirect: String,
    },
    /// A zip archive.
    Zip {
        /// The text of each member.
        zip: BTreeMap<String, String>,
    },
    /// A tar.gz archive.
    TarGz {
        /// The text of each member.
        tar_gz: BTreeMap<String, String>,
    },
    /// A list as `sha256sum` writes it.
    Checksums {
        /// The paths of the files in it.
        checksums: Vec<String>,
    },
}

/// A DNS provider's API.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DnsProvider {
    /// Whose API it speaks.
    pub provider: DnsDialect,
    /// The token, or Route 53's access key, that it accepts.
    pub token: String,
    /// The zones in the account.
    pub zones: Vec<String>,
    /// How long a new record takes to resolve; 20s by default.
    pub spreads_in: Option<Period>,
    /// `false` if the domains' name servers are elsewhere, so that no record ever resolves.
    pub delegated: Option<bool>,
}

/// The DNS providers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "they are names")]
pub enum DnsDialect {
    Cloudflare,
    Route53,
    DigitalOcean,
    Civo,
    Vultr,
    Linode,
    Google,
    Azure,
}

/// An S3-compatible store.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Store {
    /// The access key that it accepts.
    pub access_key: String,
    /// The buckets that are there beforehand, with the text of each object.
    #[serde(default)]
    pub buckets: BTreeMap<String, BTreeMap<String, String>>,
}

/// A git host with one organisation.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GitHost {
    /// Whose API it speaks.
    pub provider: GitDialect,
    /// The token that it accepts.
    pub token: String,
    /// The organisation or group.
    pub owner: String,
    /// Whose token it is; `bot` by default.
    pub user: Option<String>,
    /// The token's scopes; by default, all.
    pub scopes: Option<Vec<String>>,
    /// The repositories that are there beforehand.
    #[serde(default)]
    pub repositories: BTreeMap<String, Repository>,
    /// The teams that are there beforehand, with their descriptions.
    #[serde(default)]
    pub teams: BTreeMap<String, String>,
}

/// The git hosts.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "they are names")]
pub enum GitDialect {
    GitHub,
    GitLab,
    Gitea,
}

/// A repository that is there beforehand.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Repository {
    /// Whether it can be read without the token.
    pub public: bool,
    /// Its description.
    pub description: String,
    /// The text of each file of its one commit, on `main`. With none, it is empty.
    pub files: BTreeMap<String, String>,
    /// Tags of that commit.
    pub tags: Vec<String>,
}

/// An API in which things can be made by name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ThingsApi {
    /// The bearer token that it asks for, if any.
    pub token: Option<String>,
    /// How long a new thing takes to be ready.
    pub ready_after: Option<Period>,
}

impl Outside {
    /// The service at a host, with the name that it is described under.
    pub(crate) fn service_at<'a>(&'a self, host: &'a str) -> Option<(&'a str, &'a Service)> {
        let host = if host == "api.github.com" && !self.services.contains_key(host) { "github.com" } else { host };
        Some((host, self.services.get(host)?))
    }

    /// The files by which a machine in this world knows itself and its resolver.
    pub(crate) fn machine_files(&self) -> [(&'static str, String); 2] {
        let resolvers = self.services.iter().filter(|(_, service)| **service == Service::Resolver);
        let resolvers = resolvers.map(|(host, _)| format!("nameserver {host}\n")).collect();
        [("/etc/resolv.conf", resolvers), ("/proc/sys/kernel/hostname", format!("{MACHINE}\n"))]
    }
}

/// The name of the machine that an in-process subject runs on.
pub(crate) const MACHINE: &str = "workstation";
