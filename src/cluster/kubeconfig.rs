//! The kubeconfig that a subject gets, in the shape of its cloud's.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    cloud::Credential,
    fault::stage::{Condition, Stage},
    wire::BoxError,
};

/// The address that in-process subjects are given. No socket is opened for it.
pub const IN_MEMORY_SERVER: &str = "https://127.0.0.1:6443";

pub const PLUGIN_VERSION: &str = "client.authentication.k8s.io/v1beta1";
pub const OLD_PLUGIN_VERSION: &str = "client.authentication.k8s.io/v1alpha1";

pub struct Kubeconfig(Value);

impl Kubeconfig {
    /// `plugin_path` is what to call the credential plugin, if its bare name will not do.
    pub fn new(stage: &Stage, server: &str, plugin_path: Option<&str>) -> Result<Self, BoxError> {
        let Stage { cloud, credentials, clock, .. } = stage;
        let encode = |pem: String| BASE64_STANDARD.encode(pem);
        let user = match &cloud.credential {
            Credential::Token => json!({"token": credentials.issue_token("", None)?}),
            Credential::TokenFor(lifetime) => {
                json!({"token": credentials.issue_token("", Some(clock.elapsed() + lifetime.0))?})
            }
            Credential::Certificate => {
                let (certificate, key) = credentials.issue_certificate()?;
                json!({"client-certificate-data": encode(certificate), "client-key-data": encode(key)})
            }
            Credential::Exec(plugin) => {
                let mut exec = json!({
                    "apiVersion": PLUGIN_VERSION, "command": plugin_path.unwrap_or(&plugin.command), "args": plugin.args,
                    "provideClusterInfo": plugin.provide_cluster_info, "interactiveMode": "IfAvailable",
                });
                if let Some(hint) = &plugin.install_hint {
                    exec["installHint"] = json!(hint);
                }
                json!({"exec": exec})
            }
        };
        let name = "kubesquall";
        let cluster = json!({"server": server, "certificate-authority-data": encode(credentials.authority_pem())});
        Ok(Self(json!({
            "apiVersion": "v1", "kind": "Config", "current-context": name,
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        })))
    }

    /// The file as the faults in force have it; none while it is missing.
    pub fn text(&self, stage: &Stage) -> Option<String> {
        if stage.holds(&Condition::KubeconfigMissing) {
            return None;
        }
        let mut config = self.0.clone();
        if stage.holds(&Condition::KubeconfigOldVersion) {
            config["users"][0]["user"]["exec"]["apiVersion"] = json!(OLD_PLUGIN_VERSION);
        }
        // Scripts grep kubeconfigs, so it is YAML and its long values stay on one line.
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        Some(serde_saphyr::to_string_with_options(&config, options).expect("any JSON is YAML"))
    }
}
