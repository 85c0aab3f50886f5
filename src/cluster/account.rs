//! The subject's account with the simulated cloud, with which it can get tokens when the plugin is missing.

use std::{io, path::Path, sync::Arc};

use http::StatusCode;
use serde_json::{Value, json};
use tokio_rustls::TlsAcceptor;

use crate::{
    cloud::Identity,
    fault::stage::{Condition, Stage},
    wire::{self, BoxError, Socket},
};

const GOOGLE_TOKENS: &str = "oauth2.googleapis.com";
const GOOGLE_LOGIN: &str = ".config/gcloud/application_default_credentials.json";

/// These keep the clouds' libraries from asking a real metadata service.
const NO_METADATA: [&str; 2] = ["AWS_EC2_METADATA_DISABLED", "NO_GCE_CHECK"];

fn identity(stage: &Stage) -> Option<Identity<'_>> {
    stage.cloud.plugin()?.identity().filter(|_| !stage.holds(&Condition::LoggedOut))
}

/// The variables that every subject has.
pub fn variables(stage: &Stage) -> Vec<(&'static str, String)> {
    let mut variables: Vec<_> = NO_METADATA.map(|name| (name, "true".to_owned())).into();
    if let Some(Identity::Eks { .. }) = identity(stage) {
        let keys = &stage.credentials.cloud_keys;
        variables.extend([
            ("AWS_ACCESS_KEY_ID", keys.id.clone()),
            ("AWS_SECRET_ACCESS_KEY", keys.secret.clone()),
            ("AWS_SESSION_TOKEN", keys.session.clone()),
        ]);
    }
    variables
}

/// A real process cannot reach the simulated token service, so on GKE it gets a token that does not end.
pub fn command_variables(stage: &Stage) -> io::Result<Vec<(&'static str, String)>> {
    let mut variables = variables(stage);
    if let Some(Identity::Gke) = identity(stage) {
        variables
            .push(("CLOUDSDK_AUTH_ACCESS_TOKEN", stage.credentials.issue_token("", None).map_err(io::Error::other)?));
    }
    Ok(variables)
}

/// The file that `gcloud auth application-default login` leaves, if this is its path.
pub fn login_file(stage: &Stage, path: &Path) -> Option<Vec<u8>> {
    let Identity::Gke = identity(stage).filter(|_| path.ends_with(GOOGLE_LOGIN))? else { return None };
    let mut login = google_login(stage);
    login["type"] = "authorized_user".into();
    Some(login.to_string().into())
}

fn google_login(stage: &Stage) -> Value {
    let keys = &stage.credentials.cloud_keys;
    json!({"client_id": keys.id, "client_secret": keys.secret, "refresh_token": keys.session})
}

/// A connection to the cloud's token service, if `host` is that.
pub fn dial(stage: &Arc<Stage>, host: &str) -> Option<Box<dyn Socket>> {
    let Identity::Gke = stage.cloud.plugin()?.identity().filter(|_| host == GOOGLE_TOKENS)? else { return None };
    let (stage, (near_end, far_end)) = (stage.clone(), tokio::io::duplex(1 << 16));
    tokio::spawn(async move {
        let config = stage.credentials.server_for(GOOGLE_TOKENS)?;
        let socket = Box::new(TlsAcceptor::from(config).accept(far_end).await?);
        wire::serve(socket, move |request| std::future::ready(exchange(&stage, &request))).await;
        Ok::<_, BoxError>(())
    });
    Some(Box::new(near_end))
}

fn exchange(stage: &Stage, request: &wire::Request) -> Option<wire::Response> {
    let mut expected = google_login(stage);
    expected["grant_type"] = "refresh_token".into();
    let asked = serde_json::from_slice::<Value>(request.body()).ok();
    let (code, answer) = if request.uri().path() == "/token" && asked == Some(expected) {
        let lifetime = stage.cloud.plugin()?.token_lifetime.0;
        let token = stage.credentials.issue_token("", Some(stage.clock.elapsed() + lifetime)).ok()?;
        (StatusCode::OK, json!({"access_token": token, "expires_in": lifetime.as_secs(), "token_type": "Bearer"}))
    } else {
        (StatusCode::BAD_REQUEST, json!({"error": "invalid_grant"}))
    };
    Some(wire::respond(code, "application/json", wire::whole(answer.to_string())))
}
