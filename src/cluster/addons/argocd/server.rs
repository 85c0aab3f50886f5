//! The API server of Argo CD, as `--insecure` starts it: its version, and the sessions of `admin`.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{StatusCode, header};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{
    cluster::addons::Addons,
    fault::admin::text,
    wire::{self, Request, Response},
};

const INITIAL_SECRET: &str = "argocd-initial-admin-secret";
const PASSWORD_LENGTH: usize = 16;

/// gRPC's codes, which the gateway passes on.
const UNIMPLEMENTED: u8 = 12;
const UNAUTHENTICATED: u8 = 16;

#[derive(Default)]
pub struct Accounts {
    /// By the uid of the `argocd-secret` that would hold its hash.
    passwords: Mutex<BTreeMap<String, String>>,
    tokens: Mutex<BTreeSet<String>>,
    /// Held while a password is being made.
    setting_up: tokio::sync::Mutex<()>,
}

/// Gives `admin` a password at the server's first start, leaves it in a Secret, and tells what it is.
pub async fn set_up(addons: &Addons, namespace: &str) -> Option<String> {
    let (accounts, secrets) = (addons.argocd.get()?, format!("/api/v1/namespaces/{namespace}/secrets"));
    let _turn = accounts.setting_up.lock().await;
    let settings = addons.kube.get(&format!("{secrets}/argocd-secret")).await.ok()?.unwrap_or_default();
    let owner = text(&settings["metadata"]["uid"]);
    if let Some(password) = accounts.passwords.lock().get(owner) {
        return Some(password.clone());
    }
    let password = addons.random_text(PASSWORD_LENGTH);
    // One that has been set already is not known here, and no Secret tells it.
    if settings["data"]["admin.password"].is_null() {
        let data = json!({"password": BASE64_STANDARD.encode(&password)});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": INITIAL_SECRET}, "data": data});
        addons.kube.apply_at(&format!("{secrets}/{INITIAL_SECRET}"), &secret).await.ok()?;
    }
    accounts.passwords.lock().insert(owner.into(), password.clone());
    Some(password)
}

pub async fn answer(addons: &Addons, namespace: &str, request: Request) -> Response {
    let (Some(password), Some(accounts)) = (set_up(addons, namespace).await, addons.argocd.get()) else {
        return wire::respond_text(StatusCode::SERVICE_UNAVAILABLE, "Service Unavailable\n");
    };
    let body: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let token =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let refusal = |status, code: u8, words: &str| (status, json!({"error": words, "code": code, "message": words}));
    let (status, answer) = match (request.method().as_str(), request.uri().path()) {
        ("GET", "/api/version") => (StatusCode::OK, json!({"Version": "v3.1.0"})),
        ("POST", "/api/v1/session") if body["username"] == "admin" && body["password"] == password => {
            let token = addons.random_text(64);
            accounts.tokens.lock().insert(token.clone());
            (StatusCode::OK, json!({"token": token}))
        }
        ("POST", "/api/v1/session") => {
            refusal(StatusCode::UNAUTHORIZED, UNAUTHENTICATED, "Invalid username or password")
        }
        ("GET", "/api/v1/session/userinfo") => {
            match token.is_some_and(|token| accounts.tokens.lock().contains(token)) {
                true => (StatusCode::OK, json!({"loggedIn": true, "username": "admin", "iss": "argocd"})),
                false => (StatusCode::OK, json!({})),
            }
        }
        (method, path) => {
            refusal(StatusCode::NOT_IMPLEMENTED, UNIMPLEMENTED, &addons.gap(&format!("{method} {path} in Argo CD")))
        }
    };
    wire::respond(status, "application/json", wire::whole(answer.to_string()))
}
