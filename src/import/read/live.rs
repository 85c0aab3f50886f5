//! A dump of a live cluster. Every request is a GET.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use serde_json::Value;

use super::Report;
use crate::{
    engine::json::text,
    fault::admin::escape,
    import::{broken, workload},
    wire::BoxError,
};

const PATIENCE: Duration = Duration::from_secs(20);

/// What is listed: the API's root, the resource, whether it is only wanted from the chosen namespace, and a filter.
const LISTS: [(&str, &str, bool, &str); 15] = [
    ("api/v1", "pods", true, ""),
    ("api/v1", "events", true, "&fieldSelector=type%3DWarning"),
    ("api/v1", "persistentvolumeclaims", true, ""),
    (
        "api/v1",
        "secrets",
        true,
        "&labelSelector=owner%3Dhelm,status+in+(pending-install,pending-upgrade,pending-rollback)",
    ),
    ("apis/apps/v1", "deployments", true, ""),
    ("apis/apps/v1", "statefulsets", true, ""),
    ("apis/apps/v1", "daemonsets", true, ""),
    ("apis/batch/v1", "jobs", true, ""),
    ("api/v1", "services", false, ""),
    ("apis/discovery.k8s.io/v1", "endpointslices", false, ""),
    ("api/v1", "nodes", false, ""),
    ("api/v1", "namespaces", false, ""),
    ("apis/apiregistration.k8s.io/v1", "apiservices", false, ""),
    ("apis/admissionregistration.k8s.io/v1", "validatingwebhookconfigurations", false, ""),
    ("apis/admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", false, ""),
];

/// A cluster to read.
pub struct LiveCluster {
    /// Its context in the kubeconfig.
    pub context: String,
    /// The kubeconfig, instead of `KUBECONFIG` or `~/.kube/config`.
    pub kubeconfig: Option<PathBuf>,
    /// The only namespace whose workloads are read.
    pub namespace: Option<String>,
}

/// Why a cluster could not be read.
#[derive(Debug, thiserror::Error)]
pub enum LiveError {
    /// The kubeconfig or the context is no good.
    #[error("cannot use the kubeconfig: {0}")]
    Kubeconfig(String),
    /// The cluster did not answer.
    #[error("cannot read the cluster: {0}")]
    Unreachable(String),
}

impl LiveCluster {
    /// Lists what can be broken, and reads the logs of the containers that are.
    pub async fn read(&self) -> Result<Report, LiveError> {
        let (client, mut report) = (self.connect().await?, Report::default());
        let mut refused = Vec::new();
        for (root, resource, is_scoped, filter) in LISTS {
            let scope = self.namespace.as_ref().filter(|_| is_scoped);
            let scope = scope.map(|namespace| format!("/namespaces/{}", escape(namespace))).unwrap_or_default();
            match list(&client, &format!("/{root}{scope}/{resource}?limit=500{filter}"), &mut report).await {
                Ok(()) => report.dump.has_every_service |= resource == "services",
                Err(error) if is_refusal(&error, &[403, 404]) => refused.push(resource),
                Err(error) => return Err(unreachable(&error)),
            }
        }
        if refused.len() == LISTS.len() {
            return Err(LiveError::Unreachable("this user may list nothing there; try --namespace".into()));
        } else if !refused.is_empty() {
            report.notes.push(format!("the cluster would not list {}", refused.join(", ")));
        }
        for broken in broken::find(&report.dump) {
            let Some(container) = broken.container.as_ref().filter(|container| container.code.is_some()) else {
                continue;
            };
            let namespace = text(&broken.object["metadata"]["namespace"]);
            let root = format!("/api/v1/namespaces/{}", escape(namespace));
            if !read_secrets(&client, &root, workload::references(&broken.object, "Secret"), &mut report).await {
                report.notes.push("a log was left out, since the Secrets that it may quote could not be read".into());
                continue;
            }
            let path = format!("{root}/pods/{}/log?container={}", escape(&container.pod), escape(&container.name));
            for which in ["&previous=true", ""] {
                let log = get(&client, &format!("{path}&tailLines=10&limitBytes=65536{which}")).await;
                report.dump.add_log([namespace, &container.pod, &container.name], &log.unwrap_or_default());
            }
        }
        report.notes.dedup();
        Ok(report)
    }

    async fn connect(&self) -> Result<kube::Client, LiveError> {
        // kube asks for the process' default provider. If there is one already, it will do.
        let _ = std::sync::Arc::unwrap_or_clone(crate::wire::tls_provider()).install_default();
        let unusable = |error| match error {
            // The parser quotes the text, which holds keys.
            KubeconfigError::Parse(_) => LiveError::Kubeconfig("it is not valid".into()),
            error => LiveError::Kubeconfig(error.to_string()),
        };
        let kubeconfig =
            self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from).map_err(unusable)?;
        if !kubeconfig.contexts.iter().any(|context| context.name == self.context) {
            let known: Vec<&str> = kubeconfig.contexts.iter().map(|context| context.name.as_str()).collect();
            return Err(LiveError::Kubeconfig(format!("it has no context `{}`, only {known:?}", self.context)));
        }
        let options = KubeConfigOptions { context: Some(self.context.clone()), ..KubeConfigOptions::default() };
        let config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(unusable)?;
        kube::Client::try_from(config).map_err(|error| unreachable(&error.into()))
    }
}

async fn get(client: &kube::Client, path: &str) -> Result<String, BoxError> {
    let request = http::Request::get(path).body(Vec::new())?;
    Ok(tokio::time::timeout(PATIENCE, client.request_text(request)).await??)
}

async fn list(client: &kube::Client, path: &str, report: &mut Report) -> Result<(), BoxError> {
    let mut from = String::new();
    loop {
        let page: Value = serde_json::from_str(&get(client, &format!("{path}&continue={from}")).await?)?;
        from = escape(text(&page["metadata"]["continue"]));
        report.dump.add(page, None);
        if from.is_empty() {
            return Ok(());
        }
    }
}

/// Reads Secrets so that their values can be taken out of a log, and says whether it has them all.
async fn read_secrets(client: &kube::Client, root: &str, names: BTreeSet<&str>, report: &mut Report) -> bool {
    for name in names {
        match get(client, &format!("{root}/secrets/{}", escape(name))).await {
            Ok(secret) => _ = report.dump.add(serde_json::from_str(&secret).unwrap_or_default(), None),
            Err(error) if is_refusal(&error, &[404]) => {}
            Err(_) => return false,
        }
    }
    true
}

fn is_refusal(error: &BoxError, codes: &[u16]) -> bool {
    matches!(error.downcast_ref(), Some(kube::Error::Api(status)) if codes.contains(&status.code))
}

/// Only the innermost error is shown: the outer ones quote a credential plugin's whole command and output.
fn unreachable(error: &BoxError) -> LiveError {
    let chain = std::iter::successors(Some(&**error as &dyn std::error::Error), |error| error.source());
    let innermost = chain.last().map(ToString::to_string).unwrap_or_default();
    let is_plugin = innermost.starts_with("auth exec command");
    LiveError::Unreachable(if is_plugin { "the credential plugin failed".into() } else { innermost })
}
