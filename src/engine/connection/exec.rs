//! Credential plugins: programs that a kubeconfig names to get a token or a certificate.

use std::{
    io,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use kube::config::ExecConfig;
use serde_json::{Value, json};

use super::{
    cloud::Issuer,
    kubeconfig::{Credential, Server, bearer, invalid},
};
use crate::{
    cause::{Cause, Class},
    engine::{
        Policy,
        json::text,
        problem::{Problem, Result},
    },
    host::{Host, Output, Program},
    trace::Event,
};

const VERSIONS: [&str; 2] = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];

/// How much of a failing program's standard error is quoted.
const STDERR_LINES: usize = 10;

/// Where the clouds' plugins come from, for kubeconfigs that have no `installHint`.
const SOURCES: [(&str, &str); 5] = [
    ("aws", "Install the AWS CLI, which provides `aws`"),
    ("aws-iam-authenticator", "Install aws-iam-authenticator from its releases"),
    ("gke-gcloud-auth-plugin", "Install it with `gcloud components install gke-gcloud-auth-plugin`"),
    ("kubelogin", "Install it with `az aks install-cli`"),
    ("doctl", "Install DigitalOcean's CLI, which provides `doctl`"),
];

pub struct Plugin {
    program: Program,
    install_hint: Option<String>,
    issuer: Option<Issuer>,
    /// Whether it was found missing, so that the issuer has had to do its work.
    was_missed: AtomicBool,
}

impl Plugin {
    /// `folder` holds the kubeconfig, and is where a relative path to the program starts.
    pub fn new(exec: &ExecConfig, folder: &Path, server: &Server) -> Result<Self> {
        let command = exec.command.as_deref().ok_or_else(|| invalid("has an `exec` user with no command"))?;
        let version = exec.api_version.as_deref().unwrap_or_default();
        if !VERSIONS.contains(&version) {
            let summary = format!(
                "asks the credential plugin `{command}` for the API version `{version}`, which is not supported"
            );
            return Err(Problem::lasting(Cause::ExecOldVersion, summary));
        }
        let mut request = json!({"apiVersion": version, "kind": "ExecCredential", "spec": {"interactive": false}});
        if exec.provide_cluster_info {
            request["spec"]["cluster"] = json!({
                "server": server.address(),
                "tls-server-name": server.tls_name,
                "insecure-skip-tls-verify": server.authorities.is_none(),
                "certificate-authority-data": server.authorities.as_ref().map(|pem| BASE64_STANDARD.encode(pem)),
            });
        }
        let variables =
            exec.env.iter().flatten().filter_map(|pair| Some((pair.get("name")?.clone(), pair.get("value")?.clone())));
        let program = Program {
            command: if command.contains('/') { folder.join(command) } else { command.into() },
            args: exec.args.clone().unwrap_or_default(),
            env: variables.chain([("KUBERNETES_EXEC_INFO".into(), request.to_string())]).collect(),
            ..Program::default()
        };
        let install_hint = exec.install_hint.clone().filter(|hint| !hint.trim().is_empty());
        Ok(Self { issuer: Issuer::replacing(&program), program, install_hint, was_missed: AtomicBool::new(false) })
    }

    /// The values of the variables that it is given and that look like credentials. Its errors may quote them.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.program.env.iter().filter(|(name, _)| looks_secret(name)).map(|(_, value)| value.as_str())
    }

    /// Runs it for a credential, and the time at which that expires.
    pub async fn run(&self, host: &Arc<dyn Host>, policy: &Policy) -> Result<(Credential, Option<Timestamp>)> {
        let deadline = policy.exec_timeout;
        let result = match tokio::time::timeout(deadline.0, host.run(&self.program)).await {
            Err(_) => Err(Problem::doubtful(Cause::ExecHangs, format!("did not finish within {deadline}"))),
            Ok(Err(error)) if error.kind() == io::ErrorKind::NotFound => self.stand_in(host, policy).await,
            Ok(Err(error)) => Err(Problem::lasting(Cause::ExecFails, format!("cannot be started: {error}"))),
            Ok(Ok(output)) if output.code != Some(0) => Err(failed(&output)),
            Ok(Ok(output)) => read_credential(&output.stdout),
        };
        result.map_err(|problem| problem.about(format!("credential plugin `{}`", self.program.command.display())))
    }

    /// Whether the engine can do its work.
    pub fn has_stand_in(&self) -> bool {
        self.issuer.is_some()
    }

    pub fn was_missed(&self) -> bool {
        self.was_missed.load(Ordering::Relaxed)
    }

    async fn stand_in(&self, host: &Arc<dyn Host>, policy: &Policy) -> Result<(Credential, Option<Timestamp>)> {
        let issuer = self.issuer.as_ref().filter(|_| policy.cloud_tokens).ok_or_else(|| self.missing())?;
        let (source, deadline) = (issuer.source(), policy.exec_timeout);
        let failed = |class, why: String| {
            Problem::new(
                Cause::ExecFails,
                class,
                format!("is not installed, and the {source} gave no token in its place"),
            )
            .shown_by([why])
            .advising("Log in to the cloud again, or install the plugin.")
        };
        match tokio::time::timeout(deadline.0, Box::pin(issuer.token(host, &self.program.env))).await {
            Err(_) => Err(failed(Class::Doubtful, format!("there was no answer within {deadline}"))),
            Ok(Err(error)) => {
                Err(failed(if error.is_retryable() { Class::Passing } else { Class::Doubtful }, error.to_string()))
            }
            Ok(Ok(None)) => Err(self.missing().shown_by([format!("no {source} were found to use in its place")])),
            Ok(Ok(Some(token))) => {
                if !self.was_missed.swap(true, Ordering::Relaxed) {
                    let detail = format!("`{}` is not installed; using the {source}", self.program.command.display());
                    host.record(Event::Note { detail });
                }
                Ok((Credential { authorization: Some(bearer(&token.value)), certificate: None }, token.expires))
            }
        }
    }

    fn missing(&self) -> Problem {
        let problem = Problem::lasting(
            Cause::ExecMissing,
            "is not installed or not on PATH, and the kubeconfig has no other credential",
        );
        let source = SOURCES.iter().find(|(name, _)| self.program.command.ends_with(name)).map(|(_, source)| *source);
        match self.install_hint.as_deref().or(source) {
            Some(hint) => problem.advising(format!(
                "{}. Or use a kubeconfig with a token or certificate.",
                hint.trim().trim_end_matches('.')
            )),
            None => problem,
        }
    }
}

/// Whether a variable of that name probably holds a credential.
pub fn looks_secret(name: &str) -> bool {
    ["SECRET", "TOKEN", "PASSWORD"].iter().any(|word| name.to_uppercase().contains(word))
}

fn failed(output: &Output) -> Problem {
    let summary = output.code.map_or("was killed by a signal".into(), |code| format!("failed with exit code {code}"));
    Problem::doubtful(Cause::ExecFails, summary).shown_by(stderr_tail(output))
}

/// The last lines of a program's standard error, as evidence.
pub fn stderr_tail(output: &Output) -> Vec<String> {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(STDERR_LINES)..].iter().map(|line| format!("stderr: {line}")).collect()
}

/// No error quotes the output, which may be a bare token.
fn read_credential(stdout: &[u8]) -> Result<(Credential, Option<Timestamp>)> {
    let unusable = |what: &str| Problem::lasting(Cause::ExecFails, format!("printed {what}"));
    let answer: Value =
        serde_json::from_slice(stdout).map_err(|_| unusable("something other than an ExecCredential in JSON"))?;
    match text(&answer["apiVersion"]) {
        version if VERSIONS.contains(&version) => {}
        version if version.starts_with("client.authentication.k8s.io/") => {
            return Err(Problem::lasting(
                Cause::ExecOldVersion,
                format!("answered in `{version}`, which is not supported"),
            ));
        }
        _ => return Err(unusable("JSON that is not an ExecCredential")),
    }
    let field = |name: &str| answer["status"][name].as_str().filter(|value| !value.is_empty());
    let certificate =
        field("clientCertificateData").zip(field("clientKeyData")).map(|(chain, key)| (chain.into(), key.into()));
    let credential = Credential { authorization: field("token").map(bearer), certificate };
    if credential.authorization.is_none() && credential.certificate.is_none() {
        return Err(unusable("neither a token nor a certificate with its key"));
    }
    let expires = field("expirationTimestamp").map(str::parse).transpose();
    Ok((credential, expires.map_err(|_| unusable("an expirationTimestamp that is not a time"))?))
}
