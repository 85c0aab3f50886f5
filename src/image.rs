//! What an image does. No container runs in the simulator, so this is data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::period::Period;

/// How containers of an image behave. By default they start and stay healthy, or complete if their pod is meant to end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Image {
    /// How long the pull and start take.
    pub starts_after: Option<Period>,
    /// How long after starting the readiness probe passes.
    pub ready_after: Option<Period>,
    /// The code that the container exits with.
    pub exits_with: Option<i32>,
    /// How long it runs before it exits.
    pub exits_after: Option<Period>,
    /// A way to fail other than by an exit code.
    pub fails: Option<Failure>,
    /// What it prints.
    pub logs: Vec<String>,
    /// Objects that it applies once it has started, as an operator would.
    pub creates: Vec<serde_json::Value>,
    /// What answers on its ports. The default is that something does.
    pub serves: Option<Serves>,
    /// What `kubectl exec` prints, by command line.
    pub exec: BTreeMap<String, Reply>,
}

/// What answers on a container's ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected `true`, `false`, `vault` or `argocd`")]
pub enum Serves {
    /// Whether it answers as a webhook's or an APIService's backend.
    Backend(bool),
    /// A simulated service, which a port-forward reaches.
    Service(Served),
}

/// The simulated services that can run in a pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Served {
    /// Vault, on port 8200, without TLS.
    Vault,
    /// Argo CD: its controller, and its server on port 8080, without TLS.
    Argocd,
}

impl Served {
    /// Where it listens.
    pub fn port(self) -> u16 {
        match self {
            Self::Vault => 8200,
            Self::Argocd => 8080,
        }
    }
}

/// The ways in which a container fails without choosing to exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    /// The registry does not have the image.
    ImagePullFails,
    /// The entry point is built for another CPU.
    WrongArchitecture,
    /// The entry point is not in the image.
    CommandNotFound,
    /// The kernel kills it for memory.
    OutOfMemory,
    /// It runs, but is never ready.
    NeverReady,
}

/// What a command gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// Its exit code.
    pub code: i32,
}

impl Image {
    /// An image that exits at once with `code`.
    pub fn exiting(code: i32) -> Self {
        Self { exits_with: Some(code), ..Self::default() }
    }

    /// An image that fails in the given way.
    pub fn failing(failure: Failure) -> Self {
        Self { fails: Some(failure), ..Self::default() }
    }
}

/// Whether `pattern` names `image`. A `*` stands for any text, and a pattern with no tag matches every tag.
pub fn matches(pattern: &str, image: &str) -> bool {
    let untagged = image.split('@').next().unwrap_or(image);
    let repository = untagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(untagged, |(name, _)| name);
    let pattern = wildmatch::WildMatch::new(pattern);
    [image, untagged, repository].iter().any(|form| pattern.matches(form))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_by_tag_repository_or_star() {
        assert!(matches("tools", "tools:3.14"));
        assert!(matches("tools:3.14", "tools:3.14@sha256:ab"));
        assert!(matches("*/tools", "example.test:5000/tools:3"));
        assert!(!matches("tools:3.1", "tools:3.14"));
        assert!(!matches("example.test", "example.test:5000/tools"));
    }
}
