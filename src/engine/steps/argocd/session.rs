//! Logging in to Argo CD as `admin`.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{Method, Request, StatusCode, header};
use serde_json::{Value, json};

use crate::{
    cause::Cause,
    engine::{
        api::resource::SECRETS,
        json::text,
        outside::{Route, attempts::retrying},
        problem::{Problem, Result},
        step::Step,
    },
};

/// Argo CD's documentation says to delete it once the password has been changed.
const INITIAL_SECRET: &str = "argocd-initial-admin-secret";

/// Gives the outputs `password` and `token`. Unless a password is `given`, not getting in is no failure, since an
/// administrator is meant to change it, and they are then empty.
pub async fn log_in(step: &Step, route: &Route, given: Option<String>) -> Result {
    let given = given.filter(|password| !password.is_empty());
    let (password, token) =
        retrying(step, |deadline| attempt(step, route, given.clone(), deadline)).await?.unwrap_or_default();
    step.secret_output("password", &password);
    step.secret_output("token", &token);
    Ok(())
}

async fn attempt(
    step: &Step,
    route: &Route,
    given: Option<String>,
    deadline: Duration,
) -> Result<Option<(String, String)>> {
    // The server writes its Secret before it listens, so from here on a missing one has been deleted.
    if call(step, route, "version", Value::Null, deadline).await?.is_some_and(|it| !it["Version"].is_string()) {
        return Err(Problem::doubtful(Cause::ServiceUnavailable, "the answer is not what Argo CD sends"));
    }
    let password = match &given {
        Some(given) => given.clone(),
        None => match initial_password(step).await? {
            Some(password) => password,
            None => {
                step.note(&format!("Argo CD answers, but {INITIAL_SECRET} is gone, so the step did not log in"));
                return Ok(None);
            }
        },
    };
    step.run.redactor.hide(&password);
    let credentials = json!({"username": "admin", "password": password});
    match call(step, route, "v1/session", credentials, deadline).await? {
        Some(answer) => Ok(Some((password, text(&answer["token"]).into()))),
        None if given.is_some() => {
            Err(Problem::lasting(Cause::ServiceRefuses, "Argo CD refuses the password of admin")
                .advising("Correct the step's `password`."))
        }
        None => {
            step.note("Argo CD answers, but its first password has been changed, so the step did not log in");
            Ok(None)
        }
    }
}

/// From the Secret, or else from the journal.
async fn initial_password(step: &Step) -> Result<Option<String>> {
    let memory = format!("password/{}", step.cluster_id().await?);
    let secret = step.get(&SECRETS.object(&step.namespace(), INITIAL_SECRET)).await?;
    let decoded = secret.and_then(|secret| BASE64_STANDARD.decode(secret["data"]["password"].as_str()?).ok());
    let (stored, known) = (decoded.and_then(|bytes| String::from_utf8(bytes).ok()), step.recall::<String>(&memory));
    if let Some(password) = stored.as_ref().filter(|_| stored != known) {
        step.remember(&memory, password)?;
    }
    Ok(stored.or(known))
}

/// A GET, or a POST if there is a body. None for a 401.
async fn call(step: &Step, route: &Route, path: &str, body: Value, deadline: Duration) -> Result<Option<Value>> {
    let (method, body) =
        if body.is_null() { (Method::GET, Bytes::new()) } else { (Method::POST, body.to_string().into()) };
    let request = Request::builder().method(method).uri(format!("{}/api/{path}", route.prefix()));
    let request = request.header(header::CONTENT_TYPE, "application/json").body(body);
    let request = request.map_err(|_| Problem::lasting(Cause::InvalidObject, "Argo CD's `url` has no valid path"))?;
    let mut peer = route.connect(step).await?;
    let response = peer.exchange(request, deadline).await?;
    let answer: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    match response.status() {
        StatusCode::UNAUTHORIZED => Ok(None),
        code if code.is_success() => Ok(Some(answer)),
        code if code.is_redirection() => Err(peer
            .refusal(&response, "it wants TLS")
            .advising("Start argocd-server with `server.insecure: \"true\"`, or give the step its https:// `url`.")),
        _ => Err(peer.refusal(&response, text(&answer["message"]))),
    }
}
