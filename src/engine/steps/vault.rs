//! `vault`: a Vault that is initialised, unsealed and has its values. Its keys and rotated values are never replaced.

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::Instant;
use url::{Host, Url};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        api::{Address, Live, resource::SECRETS},
        json::text,
        outside::{
            parse_url,
            vault::{Keys, Route, Vault},
        },
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
};

/// Put on the Secret before Vault is asked for its keys, so that a later run can tell what became of them.
const ASKED: &str = "kubesquall.dev/vault-init";
const ROOT_TOKEN: &str = "root-token";

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    url: Option<String>,
    pod: Option<String>,
    port: u16,
    /// The Secret's name.
    keys: String,
    shares: u8,
    threshold: u8,
    mount: String,
    values: BTreeMap<String, BTreeMap<String, String>>,
}

impl Default for Spec {
    fn default() -> Self {
        let (keys, mount) = ("vault-keys".into(), "secret".into());
        Self { url: None, pod: None, port: 8200, keys, shares: 5, threshold: 3, mount, values: BTreeMap::new() }
    }
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let values = spec.values.iter().flat_map(|(path, values)| values.values().chain([path]));
    for text in spec.url.iter().chain(&spec.pod).chain([&spec.keys, &spec.mount]).chain(values) {
        loader.text(text)?;
    }
    if spec.url.is_some() == spec.pod.is_some() {
        return Err(loader.error("expected exactly one of `url` and `pod`"));
    }
    if let Some(url) = spec.url.as_ref().filter(|url| !url.contains("${")) {
        private_url(url).map_err(|why| loader.error(why))?;
    }
    if !(spec.shares.clamp(1, 2)..=spec.shares).contains(&spec.threshold) {
        return Err(loader.error("expected a `threshold` from 2 up to `shares`, or 1 for both"));
    }
    Ok(Box::new(spec))
}

/// Keys never cross a network in the clear.
fn private_url(text: &str) -> std::result::Result<Url, &'static str> {
    let url = parse_url(text)?;
    let is_local = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if is_local || url.scheme() == "https" { Ok(url) } else { Err("expected https:// for a Vault on another machine") }
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(self.ensure(step))
    }
}

impl Spec {
    /// Each attempt starts from what Vault says of itself, so one loop covers a dropped tunnel and a new seal alike.
    async fn ensure(&self, step: &Step) -> Result {
        let values = self.values.values().flat_map(BTreeMap::values).map(|value| step.fill(value));
        step.run.redactor.hide_secret(&Value::Null, &values.collect());
        // The default namespace is known only once the cluster has been reached.
        step.catalogue().await?;
        let route = match &self.url {
            Some(url) => Route::Url(private_url(&step.fill(url)).map_err(crate::engine::outside::settings::bad_input)?),
            None => {
                let pod = step.fill(self.pod.as_deref().unwrap_or_default());
                // Waiting for it to start must not use up the retries.
                step.running_pod(&pod).await?;
                Route::Pod { pod, port: self.port }
            }
        };
        let mut safe = Safe { step, address: SECRETS.object(&step.namespace(), &step.fill(&self.keys)), keys: None };
        let mut retries = Retries::new(step);
        while let Err(problem) = self.attempt(step, &route, &mut safe, retries.answer_timeout()).await {
            retries.pause_after_many(problem).await?;
        }
        Ok(())
    }

    async fn attempt(&self, step: &Step, route: &Route, safe: &mut Safe<'_>, deadline: Duration) -> Result {
        let mut vault = Vault::connect(step, route, deadline).await?;
        let status = vault.seal_status().await?;
        if status.recovery_seal && status.sealed {
            let summary = "Vault is sealed by a key service, and this step handles only unseal keys";
            return Err(Problem::doubtful(Cause::VaultSealed, summary));
        }
        if !status.initialized {
            safe.reserve().await?;
            // Reserving may have taken a while, and a dead connection must not be found by the one call that counts.
            if !vault.seal_status().await?.initialized {
                safe.store(vault.initialise(self.shares, self.threshold).await?).await?;
            }
        }
        let keys = safe.keys().await?;
        let misfit = format!("Put this Vault's own keys and root token into {}, and run again.", safe.address);
        let blame_keys = |problem: Problem| match problem.cause {
            Cause::ServiceRefuses => problem.advising(&*misfit),
            _ => problem,
        };
        if status.sealed && !vault.unseal(&status, &keys.unseal).await.map_err(blame_keys)? {
            let summary = format!("Vault is still sealed after all {} keys", keys.unseal.len());
            return Err(Problem::doubtful(Cause::VaultSealed, summary).advising(&*misfit));
        }
        if self.values.is_empty() {
            return Ok(());
        }
        vault.token = Some(keys.root_token);
        let mount = step.fill(&self.mount);
        vault.ensure_mount(&mount).await.map_err(blame_keys)?;
        for (path, wanted) in &self.values {
            let path = step.fill(path);
            let entry = vault.read(&mount, &path).await?;
            let Some(mut values) = entry.values else {
                step.note(&format!("{mount}/{path} was deleted in Vault, and is left so"));
                continue;
            };
            let absent = wanted.iter().filter(|(key, _)| !values.contains_key(*key));
            let absent: Map<_, _> = absent.map(|(key, value)| (key.clone(), step.fill(value).into())).collect();
            if !absent.is_empty() {
                values.extend(absent);
                vault.write(&mount, &path, entry.version, values).await?;
            }
        }
        Ok(())
    }
}

/// The Secret that holds a Vault's keys.
struct Safe<'a> {
    step: &'a Step,
    address: Address,
    /// Those that this run was given, which no stale read can hide.
    keys: Option<Keys>,
}

impl Safe<'_> {
    /// Proves that the Secret is free and can be written, while there is still nothing to lose.
    async fn reserve(&self) -> Result {
        let is_reserved = match self.step.get(&self.address).await? {
            None => self.step.create(&self.address, &self.secret(&Map::new())).await?,
            Some(live) if !live["data"][ROOT_TOKEN].is_null() || !live["data"][&unseal_key(1)].is_null() => {
                let summary = "holds the keys of a Vault, but this Vault is not initialised";
                return Err(Problem::doubtful(Cause::Leftover, summary).about(&self.address).advising(
                    "Restore that Vault's storage. If it is gone for good, delete the Secret and run again.",
                ));
            }
            Some(live) if live["immutable"] == true => {
                let problem = Problem::lasting(Cause::Leftover, "is immutable, so it cannot take Vault's keys");
                return Err(problem.about(&self.address).advising("Give the step another name in `keys`."));
            }
            Some(live) if live.is_being_deleted() => false,
            Some(live) => self.step.merge_unless_changed(&self.address, &live, self.secret(&Map::new())).await?,
        };
        let changed = || Problem::passing(Cause::Conflict, "changed between being read and being written");
        if is_reserved { Ok(()) } else { Err(changed().about(&self.address)) }
    }

    /// These are the only copy, so even a refusal that looks lasting is retried until the step's timeout.
    async fn store(&mut self, keys: Keys) -> Result {
        self.hide(&keys);
        let named = (1..).map(unseal_key).zip(&keys.unseal).chain([(ROOT_TOKEN.into(), &keys.root_token)]);
        let secret = self.secret(&named.map(|(name, key)| (name, BASE64_STANDARD.encode(key).into())).collect());
        let (began, mut retries) = (Instant::now(), Retries::new(self.step));
        while let Err(problem) = self.put(&secret).await {
            let Some(left) = self.step.timeout().checked_sub(began.elapsed()).filter(|left| !left.is_zero()) else {
                let summary =
                    format!("Vault gave out its keys, but {} would not take them, so they are lost", self.address);
                let lost = Problem::lasting(problem.cause, summary).shown_by([problem.to_string()]);
                return Err(lost.advising(Cause::VaultKeysLost.advice()));
            };
            retries.back_off(&problem, left).await;
        }
        self.keys = Some(keys);
        Ok(())
    }

    async fn put(&self, secret: &Value) -> Result {
        match self.step.merge("store Vault's keys in", &self.address, secret).await {
            Err(gone) if gone.cause == Cause::ObjectMissing => {
                if self.step.create(&self.address, secret).await? {
                    Ok(())
                } else {
                    Err(gone)
                }
            }
            stored => stored.map(drop),
        }
    }

    /// Their absence is given time to clear: the read may be stale, or another run may be about to store them.
    async fn keys(&self) -> Result<Keys> {
        if let Some(keys) = &self.keys {
            return Ok(keys.clone());
        }
        let (address, live) = (&self.address, self.step.get(&self.address).await?);
        if let Some(keys) = live.as_ref().and_then(read_keys) {
            self.hide(&keys);
            return Ok(keys);
        }
        let summary = match live.is_some_and(|live| !live.meta.annotations[ASKED].is_null()) {
            true => format!("Vault was initialised, but the answer with its keys was lost before it reached {address}"),
            false => format!("Vault is already initialised, but its keys are not in {address}"),
        };
        Err(Problem::doubtful(Cause::VaultKeysLost, summary))
    }

    fn secret(&self, data: &Map<String, Value>) -> Value {
        let metadata = json!({"name": self.address.name, "annotations": {ASKED: "requested"}});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
    }

    fn hide(&self, keys: &Keys) {
        keys.unseal.iter().chain([&keys.root_token]).for_each(|key| self.step.run.redactor.hide(key));
    }
}

fn unseal_key(number: usize) -> String {
    format!("unseal-key-{number}")
}

fn read_keys(secret: &Live) -> Option<Keys> {
    let value = |name: &str| {
        let value = String::from_utf8(BASE64_STANDARD.decode(text(&secret["data"][name])).ok()?).ok()?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    Some(Keys {
        unseal: (1..).map_while(|number| value(&unseal_key(number))).collect(),
        root_token: value(ROOT_TOKEN)?,
    })
}
