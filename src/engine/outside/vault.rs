//! Vault's HTTP API: its seal, raft, and version 2 of the key-value engine. Nothing here retries.

use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Peer, Route};
use crate::{
    cause::{Cause, Class},
    engine::{
        json::{items, text},
        problem::{Problem, Result},
        step::Step,
    },
};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'/');

/// Refusals with a 400 that another look at Vault resolves.
const PASSING: [&str; 6] = [
    "Upgrading from non-versioned to versioned data",
    "Waiting for the primary to upgrade",
    "check-and-set parameter did not match",
    "path is already in use",
    "vault is unsealed",
    "Vault is already initialized",
];

#[derive(Deserialize)]
pub struct SealStatus {
    pub initialized: bool,
    pub sealed: bool,
    /// How many keys it has been given so far.
    progress: u8,
    /// Whether a key service unseals it.
    #[serde(default)]
    pub recovery_seal: bool,
}

/// What Vault gives out once.
#[derive(Clone, Deserialize, Serialize)]
pub struct Keys {
    #[serde(rename = "keys_base64")]
    pub unseal: Vec<String>,
    /// What it gives instead if a key service unseals it.
    #[serde(default, rename = "recovery_keys_base64")]
    pub recovery: Vec<String>,
    pub root_token: String,
}

/// The latest version of a key-value entry.
pub struct Entry {
    /// 0 if there has never been one.
    pub version: u64,
    /// None if that version was deleted.
    pub values: Option<Map<String, Value>>,
}

/// One attempt's conversation with a Vault.
pub struct Vault<'a> {
    step: &'a Step,
    route: &'a Route,
    peer: Peer,
    deadline: Duration,
    /// Sent with each request once it is set.
    pub token: Option<String>,
}

impl<'a> Vault<'a> {
    pub async fn connect(step: &'a Step, route: &'a Route, deadline: Duration) -> Result<Self> {
        Ok(Self { step, route, peer: route.connect(step).await?, deadline, token: None })
    }

    pub async fn seal_status(&mut self) -> Result<SealStatus> {
        parse(self.call(Method::GET, "sys/seal-status", Value::Null, None).await?)
    }

    /// Its answer cannot be had again. So it is awaited for as long as the step waits for anything, and is in the
    /// journal, under `memory`, when this returns.
    pub async fn initialise(
        &mut self,
        status: &SealStatus,
        (shares, threshold): (u8, u8),
        memory: &str,
    ) -> Result<Keys> {
        let (step, usual) = (self.step, self.deadline);
        self.deadline = usual.max(step.timeout());
        let body = match status.recovery_seal {
            true => json!({"recovery_shares": shares, "recovery_threshold": threshold}),
            false => json!({"secret_shares": shares, "secret_threshold": threshold}),
        };
        let asking = async { parse(self.call(Method::PUT, "sys/init", body, None).await?) };
        let keys = step.effect_once("initialise Vault".into(), memory, asking).await;
        self.deadline = usual;
        keys
    }

    /// Whether the keys were enough. A server that has just joined others opens only a moment later.
    pub async fn unseal(&mut self, status: &SealStatus, keys: &[String]) -> Result<bool> {
        // One wrong key from someone else would spoil the right ones.
        if status.progress > 0 {
            self.change("reset Vault's unsealing".into(), "sys/unseal", json!({"reset": true})).await?;
        }
        for key in keys {
            let answer = self.change("give Vault an unseal key".into(), "sys/unseal", json!({"key": key})).await?;
            if parse::<SealStatus>(answer)?.progress == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where the active server is, as the others reach it.
    pub async fn leader(&mut self) -> Result<String> {
        let answer = self.call(Method::GET, "sys/leader", Value::Null, None).await?;
        let address = answer["leader_address"].as_str().filter(|address| !address.is_empty()).map(String::from);
        address.ok_or_else(|| Problem::passing(Cause::ServiceUnavailable, "Vault has not elected a leader"))
    }

    pub async fn join(&mut self, leader: &str) -> Result {
        let body = json!({"leader_api_addr": leader});
        self.change("join a Vault server to the others".into(), "sys/storage/raft/join", body).await.map(drop)
    }

    /// Mounts the key-value engine, unless it is there.
    pub async fn ensure_mount(&mut self, mount: &str) -> Result {
        let path = format!("sys/mounts/{mount}");
        let found = self.call(Method::GET, &path, Value::Null, Some(StatusCode::BAD_REQUEST)).await?;
        let found = &found["data"];
        if found.is_null() {
            let engine = json!({"type": "kv", "options": {"version": "2"}});
            self.change(format!("mount {mount} in Vault"), &path, engine).await?;
        } else if found["type"] != "kv" || found["options"]["version"] != "2" {
            let summary = format!("Vault has something other than version 2 of the key-value engine at {mount}");
            return Err(Problem::lasting(Cause::Leftover, summary).advising("Give the step another `mount`."));
        }
        Ok(())
    }

    pub async fn read(&mut self, mount: &str, path: &str) -> Result<Entry> {
        let path = format!("{mount}/data/{path}");
        let answer = self.call(Method::GET, &path, Value::Null, Some(StatusCode::NOT_FOUND)).await?;
        Ok(match answer["data"]["metadata"]["version"].as_u64() {
            Some(version) => Entry { version, values: answer["data"]["data"].as_object().cloned() },
            None => Entry { version: 0, values: Some(Map::new()) },
        })
    }

    /// Writes the version after `version`, unless someone else has.
    pub async fn write(&mut self, mount: &str, path: &str, version: u64, values: Map<String, Value>) -> Result {
        let body = json!({"options": {"cas": version}, "data": values});
        self.change(format!("write {mount}/{path} in Vault"), &format!("{mount}/data/{path}"), body).await.map(drop)
    }

    async fn change(&mut self, what: String, path: &str, body: Value) -> Result<Value> {
        let step = self.step;
        step.effect(what, self.call(Method::PUT, path, body, None)).await
    }

    /// A refusal with the `expected` status is an answer too.
    async fn call(&mut self, method: Method, path: &str, body: Value, expected: Option<StatusCode>) -> Result<Value> {
        let uri = format!("{}/v1/{}", self.route.prefix(), utf8_percent_encode(path, ESCAPED));
        let mut request = Request::builder().method(method).uri(uri);
        if let Some(token) = &self.token {
            request = request.header("x-vault-token", token);
        }
        let request = request.body(if body.is_null() { Bytes::new() } else { body.to_string().into() });
        let request = request.map_err(|_| Problem::lasting(Cause::InvalidObject, "the root token is not a token"))?;
        if self.peer.is_closed().await {
            self.peer = self.route.connect(self.step).await?;
        }
        let response = self.peer.exchange(request, self.deadline).await?;
        let answer: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        if response.status().is_success() || Some(response.status()) == expected {
            return Ok(answer);
        }
        let words = items(&answer["errors"]).iter().flat_map(|error| text(error).split_whitespace());
        let message = words.collect::<Vec<_>>().join(" ");
        let problem = self.peer.refusal(&response, &message);
        Err(if message.contains("Vault is sealed") {
            Problem { cause: Cause::VaultSealed, class: Class::Doubtful, ..problem }
        } else if PASSING.iter().any(|phrase| message.contains(phrase)) {
            Problem { class: Class::Passing, ..problem }
        } else {
            problem
        })
    }
}

/// The error does not quote the answer, which may hold keys.
fn parse<T: serde::de::DeserializeOwned>(answer: Value) -> Result<T> {
    serde_json::from_value(answer)
        .map_err(|_| Problem::doubtful(Cause::ServiceUnavailable, "the answer is not what Vault sends"))
}
