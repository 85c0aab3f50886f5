//! What a Kubernetes API request is about, read from its method and URL as the API server does.

use http::{Method, Uri};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// A Kubernetes API verb.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "these are Kubernetes' own names")]
pub enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
}

impl Verb {
    /// Whether it changes the cluster, unless it is a dry run.
    pub fn writes(self) -> bool {
        !matches!(self, Self::Get | Self::List | Self::Watch)
    }
}

/// The parts of a request. Absent parts are empty; `resource` is empty for discovery and other plain paths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RequestInfo {
    /// What is done.
    pub verb: Verb,
    /// The API group; empty for the core group.
    pub group: SmolStr,
    /// The API version.
    pub version: SmolStr,
    /// The plural resource name.
    pub resource: SmolStr,
    /// Such as `status` or `log`.
    pub subresource: SmolStr,
    /// The namespace in the path. It is empty for a Namespace itself.
    pub namespace: SmolStr,
    /// The object's name in the path.
    pub name: SmolStr,
}

impl RequestInfo {
    /// Reads a request line.
    pub fn parse(method: &Method, uri: &Uri) -> Self {
        let segments: Vec<SmolStr> = uri
            .path()
            .trim_matches('/')
            .split('/')
            .map(|part| percent_decode_str(part).decode_utf8_lossy().into())
            .collect();
        let part = |parts: &[SmolStr], index: usize| parts.get(index).cloned().unwrap_or_default();
        let (group, versioned) = match segments[0].as_str() {
            "api" => (SmolStr::default(), &segments[1..]),
            "apis" => (part(&segments, 1), segments.get(2..).unwrap_or_default()),
            _ => (SmolStr::default(), &[][..]),
        };
        let mut rest = versioned.get(1..).unwrap_or_default();
        let watch_path = rest.len() > 1 && rest[0] == "watch";
        if watch_path {
            rest = &rest[1..];
        }
        let mut namespace = SmolStr::default();
        if rest.len() > 2 && rest[0] == "namespaces" && !matches!(rest[2].as_str(), "status" | "finalize") {
            namespace = rest[1].clone();
            rest = &rest[2..];
        }
        let (resource, name) = (part(rest, 0), part(rest, 1));
        let collection = name.is_empty() && !resource.is_empty();
        let verb = match *method {
            Method::POST => Verb::Create,
            Method::PUT => Verb::Update,
            Method::PATCH => Verb::Patch,
            Method::DELETE if collection => Verb::DeleteCollection,
            Method::DELETE => Verb::Delete,
            _ if watch_path || (collection && query_flag(uri, "watch")) => Verb::Watch,
            _ if collection => Verb::List,
            _ => Verb::Get,
        };
        Self { verb, group, version: part(versioned, 0), resource, subresource: part(rest, 2), namespace, name }
    }
}

/// The first value of a query parameter.
pub fn query_value(uri: &Uri, key: &str) -> Option<String> {
    form_urlencoded::parse(uri.query()?.as_bytes()).find(|(name, _)| name == key).map(|(_, value)| value.into_owned())
}

/// A boolean query parameter: as in Kubernetes, any value but `0` and `false` sets it.
pub fn query_flag(uri: &Uri, key: &str) -> bool {
    query_value(uri, key).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
}

/// What the engine adds to its `User-Agent`, before the name of the step that sends the request.
pub const STEP_MARK: &str = " step/";

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("GET /api/v1/namespaces/a/pods/b/log", "get /v1 pods/log a/b")]
    #[case("GET /api/v1/namespaces/a", "get /v1 namespaces/ /a")]
    #[case("PUT /api/v1/namespaces/a/finalize", "update /v1 namespaces/finalize /a")]
    #[case("GET /apis/apps/v1/deployments?watch=1", "watch apps/v1 deployments/ /")]
    #[case("GET /apis/apps/v1/deployments?watch=false", "list apps/v1 deployments/ /")]
    #[case("DELETE /apis/apps/v1/namespaces/a/deployments", "deletecollection apps/v1 deployments/ a/")]
    #[case(
        "GET /apis/rbac.authorization.k8s.io/v1/clusterroles/a%3Ab",
        "get rbac.authorization.k8s.io/v1 clusterroles/ /a:b"
    )]
    #[case("GET /apis/apps/v1", "get apps/v1 / /")]
    #[case("GET /version", "get / / /")]
    fn reads_request_lines(#[case] line: &str, #[case] expected: &str) {
        let (method, uri) = line.split_once(' ').unwrap();
        let RequestInfo { verb, group, version, resource, subresource, namespace, name } =
            RequestInfo::parse(&method.parse().unwrap(), &uri.parse().unwrap());
        assert_eq!(format!("{verb} {group}/{version} {resource}/{subresource} {namespace}/{name}"), expected);
    }
}
