//! Vault servers: their seals, raft joins, and version 2 of the key-value engine under the root token.

mod settings;

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::StatusCode;
use serde_json::{Value, json};

use super::Services;
use crate::{
    sim::{Simulator, json::Str, status::Status},
    trace::Event,
    wire::{self, Request, Response},
};

/// Vault has its keys at once, but answers only when its storage is set up.
const INIT_TAKES: Duration = Duration::from_secs(2);

const WRONG_KEYS: &str = "unable to retrieve stored keys: invalid key: failed to decrypt keys from storage: \
                          error decrypting seal wrapped value\nerror decrypting using seal shamir: \
                          cipher: message authentication failed";

/// Which Vault a connection leads to.
#[derive(Clone, Default)]
pub struct Place {
    /// Where its data is.
    pub storage: Str,
    /// Which start of the server it is. Each begins sealed.
    pub process: Str,
    /// Where other servers reach it.
    pub address: String,
    /// What unseals it, if not keys.
    pub key_service: Option<String>,
}

#[derive(Default)]
pub struct Vault {
    place: Place,
    /// The storage of the server that it has joined, which holds the data of both.
    leader: Option<Str>,
    /// Empty until it is initialised.
    keys: Vec<Vec<u8>>,
    threshold: usize,
    root_token: String,
    is_open: bool,
    /// The keys that it has been given towards unsealing.
    given: Vec<Vec<u8>>,
    /// By mount and path, the latest version and its values, which are null once deleted.
    mounts: BTreeMap<String, BTreeMap<String, (u64, Value)>>,
    /// By their path in the API.
    settings: BTreeMap<String, Value>,
}

/// A status and a body; none for what is not modelled.
type Answer = Option<(u16, Value)>;

impl Simulator {
    /// Answers a request as the Vault at `place`.
    pub async fn answer_as_vault(&self, place: &Place, request: Request) -> Response {
        answer(self, place, request).await
    }
}

pub async fn answer(sim: &Simulator, place: &Place, request: Request) -> Response {
    let method = if request.method() == "POST" { "PUT" } else { request.method().as_str() };
    let path = percent_encoding::percent_decode_str(request.uri().path()).decode_utf8_lossy();
    let path = path.strip_prefix("/v1/").unwrap_or_default();
    let token = request.headers().get("x-vault-token").and_then(|token| token.to_str().ok()).unwrap_or_default();
    let body: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let (code, answer, delay) = sim.with(|world| {
        let Services { vaults, sealers, .. } = &mut world.services;
        let vault = vaults.entry(place.storage.clone()).or_default();
        if std::mem::replace(&mut vault.place, place.clone()).process != place.process {
            vault.seal();
        }
        vault.is_open |= place.key_service.is_some() && vault.is_initialised();
        let leader = vault.leader.clone().unwrap_or_else(|| place.storage.clone());
        let answer = match (method, path) {
            ("GET", "sys/seal-status") => vault.seal_status(),
            ("GET", "sys/health") => vault.health(),
            ("GET", "sys/init") => Some((200, json!({"initialized": vault.is_initialised()}))),
            ("PUT", "sys/init") => vault.initialise(&body, &mut world.rng),
            ("PUT", "sys/unseal") => vault.unseal(&body),
            ("PUT", "sys/storage/raft/join") => join(vaults, place, &body),
            _ if !vault.is_open => refuse(503, "Vault is sealed"),
            ("GET", "sys/leader") => {
                let address = &vaults[&leader].place.address;
                Some((200, json!({"ha_enabled": true, "is_self": leader == place.storage, "leader_address": address})))
            }
            _ if sealers.iter().any(|seals| seals()) => {
                vault.seal();
                refuse(503, "Vault is sealed")
            }
            _ if token.is_empty() => refuse(403, "permission denied"),
            _ if token != vault.root_token => {
                refuse(403, "2 errors occurred:\n\t* permission denied\n\t* invalid token\n\n")
            }
            _ if path == "sys/seal" => vault.serve(method, path, &body),
            _ => vaults.entry(leader).or_default().serve(method, path, &body),
        };
        let (code, answer) = answer.unwrap_or_else(|| {
            let detail = Status::not_modelled(&format!("this use of {method} {path} in Vault")).message;
            world.record_once(Event::Gap { detail: detail.clone() });
            (501, json!({"errors": [detail]}))
        });
        (code, answer, ((method, path, code) == ("PUT", "sys/init", 200)).then(|| world.own_delay(INIT_TAKES)))
    });
    if let Some(delay) = delay {
        sim.0.clock.sleep(delay).await;
    }
    let body = if answer.is_null() { String::new() } else { format!("{answer}\n") };
    wire::respond(StatusCode::from_u16(code).unwrap_or_default(), "application/json", wire::whole(body))
}

fn refuse(code: u16, error: &str) -> Answer {
    Some((code, json!({"errors": [error]})))
}

/// The server takes the leader's keys as its own, and stays sealed until it is given them.
fn join(vaults: &mut BTreeMap<Str, Vault>, place: &Place, body: &Value) -> Answer {
    if !vaults[&place.storage].is_initialised() {
        let is_asked = |vault: &&Vault| vault.is_open && body["leader_api_addr"] == vault.place.address;
        let Some(asked) = vaults.values().find(is_asked) else {
            return refuse(500, "failed to join raft cluster: failed to get raft challenge");
        };
        let joined = Vault {
            place: place.clone(),
            leader: asked.leader.clone().or_else(|| Some(asked.place.storage.clone())),
            keys: asked.keys.clone(),
            threshold: asked.threshold,
            root_token: asked.root_token.clone(),
            ..Vault::default()
        };
        vaults.insert(place.storage.clone(), joined);
    }
    Some((200, json!({"joined": true})))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect()
}

impl Vault {
    fn is_initialised(&self) -> bool {
        !self.keys.is_empty()
    }

    fn seal(&mut self) {
        self.is_open = false;
        self.given.clear();
    }

    fn seal_status(&self) -> Answer {
        let status = json!({
            "type": self.place.key_service.as_deref().unwrap_or("shamir"),
            "initialized": self.is_initialised(),
            "sealed": !self.is_open,
            "t": self.threshold,
            "n": self.keys.len(),
            "progress": self.given.len(),
            "migration": false,
            "recovery_seal": self.place.key_service.is_some(),
        });
        Some((200, status))
    }

    fn health(&self) -> Answer {
        let code = match (self.is_initialised(), self.is_open) {
            (false, _) => 501,
            (true, false) => 503,
            (true, true) if self.leader.is_some() => 429,
            (true, true) => 200,
        };
        Some((code, json!({"initialized": self.is_initialised(), "sealed": !self.is_open, "standby": code != 200})))
    }

    fn initialise(&mut self, body: &Value, rng: &mut fastrand::Rng) -> Answer {
        let number = |field: &str| body[field].as_u64().filter(|number| (1..256).contains(number));
        let (shares, threshold) = match &self.place.key_service {
            None => (number("secret_shares")?, number("secret_threshold")?),
            Some(seal) if number("secret_shares").is_some() => {
                let why = format!("parameters secret_shares,secret_threshold not applicable to seal type {seal}");
                return refuse(400, &why);
            }
            Some(_) => (number("recovery_shares")?, number("recovery_threshold")?),
        };
        if shares > 1 && threshold == 1 {
            return refuse(400, "invalid seal configuration: threshold must be greater than one for multiple shares");
        } else if threshold > shares {
            return refuse(400, "invalid seal configuration: threshold cannot be larger than shares");
        } else if self.is_initialised() {
            return refuse(400, "Vault is already initialized");
        }
        // A share has one more byte than the key that it is a share of.
        let length = if shares == 1 { 32 } else { 33 };
        self.keys = (0..shares).map(|_| (0..length).map(|_| rng.u8(..)).collect()).collect();
        self.threshold = threshold as usize;
        self.root_token = format!("hvs.{}", (0..24).map(|_| rng.alphanumeric()).collect::<String>());
        let written = |form: fn(&[u8]) -> String| self.keys.iter().map(|key| form(key)).collect::<Vec<_>>();
        let (keys, keys_base64) = (written(hex), written(|key| BASE64_STANDARD.encode(key)));
        let mut answer = json!({"keys": [], "keys_base64": [], "root_token": self.root_token});
        let field = if self.place.key_service.is_some() { "recovery_keys" } else { "keys" };
        (answer[field], answer[format!("{field}_base64")]) = (keys.into(), keys_base64.into());
        Some((200, answer))
    }

    fn unseal(&mut self, body: &Value) -> Answer {
        if body["reset"] == true {
            self.given.clear();
            return if self.is_open { refuse(400, "vault is unsealed") } else { self.seal_status() };
        }
        let Some(key) = body["key"].as_str().filter(|key| !key.is_empty()) else {
            return refuse(400, "'key' must be specified in request body as JSON, or 'reset' set to true");
        };
        let Some(key) = from_hex(key).or_else(|| BASE64_STANDARD.decode(key).ok()) else {
            return refuse(400, "'key' must be a valid hex or base64 string");
        };
        if !self.is_initialised() {
            return refuse(400, "Vault is not initialized");
        } else if key.len() < 16 {
            return refuse(400, "invalid key: key is shorter than minimum 16 bytes");
        } else if !self.is_open && !self.given.contains(&key) {
            self.given.push(key);
        }
        // No key can be judged until there are enough of them.
        if self.given.len() == self.threshold {
            self.is_open = std::mem::take(&mut self.given).iter().all(|key| self.keys.contains(key));
            if !self.is_open {
                return refuse(400, WRONG_KEYS);
            }
        }
        self.seal_status()
    }

    fn serve(&mut self, method: &str, path: &str, body: &Value) -> Answer {
        if let Some(answer) = self.serve_settings(method, path, body) {
            return Some(answer);
        }
        let engine = json!({"type": "kv", "options": {"version": "2"}});
        let mount = path.strip_prefix("sys/mounts/").map(|mount| mount.trim_end_matches('/'));
        match (method, mount.map(|mount| (mount, self.mounts.contains_key(mount)))) {
            ("GET", Some((_, true))) => Some((200, json!({"data": engine}))),
            ("GET", Some((mount, false))) => refuse(400, &format!("No secret engine mount at {mount}/")),
            ("PUT", Some((mount, true))) => refuse(400, &format!("path is already in use at {mount}/")),
            ("PUT", Some((mount, false))) if *body == engine => {
                self.mounts.insert(mount.into(), BTreeMap::new());
                Some((204, Value::Null))
            }
            ("PUT", None) if path == "sys/seal" => {
                self.seal();
                Some((204, Value::Null))
            }
            (_, None) => self.serve_values(method, path, body),
            _ => None,
        }
    }

    fn serve_values(&mut self, method: &str, path: &str, body: &Value) -> Answer {
        let (mount, name) = path.split_once("/data/")?;
        let Some(entries) = self.mounts.get_mut(mount) else {
            return refuse(404, &format!("no handler for route {path:?}. route entry not found."));
        };
        match (method, entries.get_mut(name)) {
            ("GET", None) => Some((404, json!({"errors": []}))),
            ("GET", Some((version, values))) => {
                let data = json!({"data": values, "metadata": {"version": version, "destroyed": false}});
                Some((if values.is_null() { 404 } else { 200 }, json!({"data": data})))
            }
            ("DELETE", entry) => {
                if let Some((_, values)) = entry {
                    *values = Value::Null;
                }
                Some((204, Value::Null))
            }
            ("PUT", _) if !body["data"].is_object() => refuse(400, "no data provided"),
            ("PUT", entry) => {
                let version = entry.map_or(0, |(version, _)| *version);
                if body["options"]["cas"].as_u64().is_some_and(|expected| expected != version) {
                    return refuse(400, "check-and-set parameter did not match the current version");
                }
                entries.insert(name.into(), (version + 1, body["data"].clone()));
                Some((200, json!({"data": {"version": version + 1, "destroyed": false}})))
            }
            _ => None,
        }
    }
}
