//! A kubeconfig for a child tool: one context, no plugin, and a token that is renewed for as long as the tool runs.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::FutureExt;
use jiff::SignedDuration;
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    RECHECK,
    kubeconfig::{Credential, Login, Settings},
};
use crate::{
    cause::Cause,
    engine::{
        api::Relay,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
    host::Host,
};

/// The folder of them all, within the run's state.
pub const CHILDREN: &str = "child-kubeconfigs";

/// client-go reads a token file again each minute, so the token in it must always have longer than that to live.
const MARGIN: SignedDuration = SignedDuration::from_mins(3);
const CHECK_EVERY: Duration = Duration::from_secs(20);

/// A child's way to the cluster. Its files go when it is dropped.
pub struct ChildEnvironment {
    files: Arc<ChildFiles>,
    _renewing: Option<DropGuard>,
}

struct ChildFiles {
    host: Arc<dyn Host>,
    folder: PathBuf,
    /// Held while writing, so that a renewal cannot bring the files back.
    is_removed: Mutex<bool>,
}

impl ChildEnvironment {
    /// For client-go's cache of discovery, which it would otherwise keep for each relay in the user's home.
    pub fn cache_variable(&self) -> (String, String) {
        ("KUBECACHEDIR".into(), self.files.folder.join("cache").display().to_string())
    }

    /// `KUBECONFIG`, and the name under which Terraform's providers look for it.
    pub fn variables(&self) -> Vec<(String, String)> {
        let path = self.files.folder.join("kubeconfig").display().to_string();
        ["KUBECONFIG", "KUBE_CONFIG_PATH"].map(|name| (name.into(), path.clone())).into()
    }
}

impl Drop for ChildEnvironment {
    fn drop(&mut self) {
        *self.files.is_removed.lock() = true;
        // The next run removes what is left.
        let _ = self.files.host.remove(&self.files.folder);
    }
}

impl Step {
    /// Waits for the cluster, and gives a child tool its own way there.
    pub async fn child_environment(&self) -> Result<ChildEnvironment> {
        self.cluster_id().await?;
        self.write_for_child().await
    }

    /// For a program that may or may not use the cluster, and may be the one to write the kubeconfig: it gets its own
    /// only where the user's would not take it to the engine's cluster.
    pub async fn child_environment_if_needed(&self) -> Result<Option<ChildEnvironment>> {
        let connection = &self.run.connection;
        let Ok(session) = connection.session(RECHECK) else { return Ok(None) };
        let goes_elsewhere = self.run.options.context.is_some() || connection.state.lock().own.is_some();
        let is_needed = match &session.settings.login {
            Login::Plugin(plugin) if goes_elsewhere || plugin.has_stand_in() => {
                connection.identity(MARGIN, None).await.is_ok() && (goes_elsewhere || plugin.was_missed())
            }
            _ => goes_elsewhere,
        };
        if is_needed { self.write_for_child().await.map(Some) } else { Ok(None) }
    }

    /// Waits for the cluster, and leads a child tool there through `relay`. It gets no credential of the cluster's.
    pub async fn relayed_environment(&self, relay: &Relay) -> Result<ChildEnvironment> {
        self.cluster_id().await?;
        let files = self.child_files();
        let config = one_context(json!({"server": relay.url()}), json!({}), &self.namespace()).to_string();
        let written = files.host.write_private(&files.folder.join("kubeconfig"), config.as_bytes());
        written.map_err(|error| files.unwritable(error))?;
        Ok(ChildEnvironment { files, _renewing: None })
    }

    fn child_files(&self) -> Arc<ChildFiles> {
        let number = self.run.children.fetch_add(1, Ordering::Relaxed);
        let folder = self.state().join(CHILDREN).join(number.to_string());
        Arc::new(ChildFiles { host: self.run.host.clone(), folder, is_removed: Mutex::new(false) })
    }

    async fn write_for_child(&self) -> Result<ChildEnvironment> {
        let (files, stop) = (self.child_files(), CancellationToken::new());
        let environment = ChildEnvironment { files: files.clone(), _renewing: Some(stop.clone().drop_guard()) };
        let mut retries = Retries::new(self);
        while let Err(problem) = renew(self, &files).await {
            retries.pause(problem).await?;
        }
        let step = self.clone();
        let renewing = async move {
            while step.policy().refresh_credentials {
                sleep(CHECK_EVERY).await;
                if let Err(problem) = renew(&step, &files).await {
                    step.retrying(&problem);
                }
            }
        };
        self.host().spawn(Box::pin(stop.run_until_cancelled_owned(renewing).map(drop)));
        Ok(environment)
    }
}

async fn renew(step: &Step, files: &ChildFiles) -> Result {
    let (session, identity) = step.run.connection.identity(MARGIN, None).await?;
    files.write(&session.settings, &identity.credential).map_err(|error| files.unwritable(error))
}

impl ChildFiles {
    fn unwritable(&self, error: io::Error) -> Problem {
        let summary = format!("cannot write a kubeconfig in {}: {error}", self.folder.display());
        Problem::lasting(Cause::JournalUnusable, summary)
    }

    fn write(&self, settings: &Settings, credential: &Credential) -> io::Result<()> {
        let is_removed = self.is_removed.lock();
        let authorization = credential.authorization.as_ref().map_or("", |value| value.expose_secret());
        let token = authorization.strip_prefix("Bearer ").map(|token| ("token", token.to_owned()));
        let config = kubeconfig(settings, credential, authorization, &self.folder.join("token")).to_string();
        for (name, content) in token.into_iter().chain([("kubeconfig", config)]).filter(|_| !*is_removed) {
            let path = self.folder.join(name);
            if self.host.read(&path).ok().as_deref() != Some(content.as_bytes()) {
                self.host.write_private(&path, content.as_bytes())?;
            }
        }
        Ok(())
    }
}

fn kubeconfig(settings: &Settings, credential: &Credential, authorization: &str, token_file: &Path) -> Value {
    let Settings { server, namespace, impersonation, .. } = settings;
    let mut cluster = json!({"server": server.address()});
    match &server.authorities {
        Some(pem) => cluster["certificate-authority-data"] = BASE64_STANDARD.encode(pem).into(),
        None => cluster["insecure-skip-tls-verify"] = true.into(),
    }
    if let Some(name) = &server.tls_name {
        cluster["tls-server-name"] = json!(name);
    }
    let mut user = json!({});
    match authorization.split_once(' ') {
        // Only the file is named: given a token as well, some clients never look at it.
        Some(("Bearer", _)) => user["tokenFile"] = token_file.display().to_string().into(),
        Some((_, basic)) => {
            let pair = String::from_utf8_lossy(&BASE64_STANDARD.decode(basic).unwrap_or_default()).into_owned();
            let (name, password) = pair.split_once(':').unwrap_or_default();
            user = json!({"username": name, "password": password});
        }
        None => {}
    }
    if let Some((chain, key)) = &credential.certificate {
        user["client-certificate-data"] = BASE64_STANDARD.encode(chain).into();
        user["client-key-data"] = BASE64_STANDARD.encode(key).into();
    }
    for name in impersonation.keys() {
        let values: Vec<_> =
            impersonation.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        match name.as_str().trim_start_matches("impersonate-") {
            "user" => user["as"] = json!(values[0]),
            "uid" => user["as-uid"] = json!(values[0]),
            "group" => user["as-groups"] = json!(values),
            extra => {
                let key = percent_encoding::percent_decode_str(extra.trim_start_matches("extra-")).decode_utf8_lossy();
                user["as-user-extra"][&*key] = json!(values);
            }
        }
    }
    one_context(cluster, user, namespace)
}

fn one_context(cluster: Value, user: Value, namespace: &str) -> Value {
    let name = "kubesquall";
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": name,
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": name, "user": user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": namespace}}],
    })
}
