//! `vault`: a Vault that is initialised, unsealed and has its values. Its keys and rotated values are never replaced.

mod safe;

use std::{collections::BTreeMap, time::Duration};

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::time::{sleep, timeout};

use self::safe::Safe;
use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        api::{Address, resource::SECRETS},
        outside::{
            Route,
            vault::{SealStatus, Vault},
        },
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
    input::OneOrMany,
};

/// How long a server is waited for while an earlier one is not ready, for which its StatefulSet may be waiting.
const LATER_SERVER_WAIT: Duration = Duration::from_secs(5);

/// Well within the patience that a program is shown when it meets a sealed Vault.
const CHECK_SEAL_EVERY: Duration = Duration::from_secs(8);

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "VaultStep")]
pub struct Spec {
    /// The server's address, instead of `pod`.
    url: Option<String>,
    /// The server's pod: its name, or `LABEL=VALUE`.
    pod: Option<String>,
    /// The pod's port.
    port: u16,
    /// The other servers, named as the first is. They join it by raft.
    followers: OneOrMany,
    /// `true` unseals it again whenever it is found sealed, until the run ends.
    keep_unsealed: bool,
    /// The Secret that holds the keys.
    keys: String,
    /// How many keys there are.
    shares: u8,
    /// How many of them it takes.
    threshold: u8,
    /// Where version 2 of the key-value engine is.
    mount: String,
    /// By path, the keys and values to write where Vault lacks them.
    values: BTreeMap<String, BTreeMap<String, String>>,
}

impl Default for Spec {
    fn default() -> Self {
        let (keys, mount, (followers, values)) = ("vault-keys".into(), "secret".into(), Default::default());
        Self {
            url: None,
            pod: None,
            port: 8200,
            followers,
            keep_unsealed: false,
            keys,
            shares: 5,
            threshold: 3,
            mount,
            values,
        }
    }
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let values = spec.values.iter().flat_map(|(path, values)| values.values().chain([path]));
    let servers = || spec.url.iter().chain(&spec.pod).chain(&spec.followers.0);
    for text in servers().chain([&spec.keys, &spec.mount]).chain(values) {
        loader.text(text)?;
    }
    if spec.url.is_some() == spec.pod.is_some() {
        return Err(loader.error("expected exactly one of `url` and `pod`"));
    }
    for url in servers().filter(|url| spec.url.is_some() && !url.contains("${")) {
        Route::by_url(url).map_err(|problem| loader.error(problem.summary))?;
    }
    if !(spec.shares.clamp(1, 2)..=spec.shares).contains(&spec.threshold) {
        return Err(loader.error("expected a `threshold` from 2 up to `shares`, or 1 for both"));
    }
    Ok(Box::new(spec))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(self.ensure(step))
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let opening =
            format!("initialise and unseal Vault if need be, with its keys in secret/{}", step.fill(&self.keys));
        let paths =
            self.values.keys().map(|path| step.fill(&format!("write what {}/{path} lacks in Vault", self.mount)));
        [opening].into_iter().chain(paths).collect()
    }
}

impl Spec {
    /// Each attempt starts from what Vault says of itself, so one loop covers a dropped tunnel and a new seal alike.
    async fn ensure(&self, step: &Step) -> Result {
        let values = self.values.values().flat_map(BTreeMap::values).map(|value| step.fill(value));
        step.run.redactor.hide_secret(&Value::Null, &values.collect());
        let mut routes = Vec::from_iter(Route::to(step, &self.url, &self.pod, self.port).await?);
        for name in step.fill(&self.followers.0.join(" ")).split([' ', ',']).filter(|name| !name.is_empty()) {
            routes.push(routes[0].sibling(name)?);
        }
        let mut safe = Safe::new(step, SECRETS.object(&step.namespace(), &step.fill(&self.keys))).await?;
        let mut retries = Retries::new(step);
        while let Err(problem) = self.attempt(step, &routes, &mut safe, retries.answer_timeout()).await {
            retries.pause_after_many(problem).await?;
        }
        if self.keep_unsealed {
            step.leave_running(keep_unsealed(step.clone(), routes, safe.address));
        }
        Ok(())
    }

    async fn attempt(&self, step: &Step, routes: &[Route], safe: &mut Safe<'_>, deadline: Duration) -> Result {
        // All are asked before any is initialised: the first may have lost its disk, and the others have the data.
        let (mut members, mut outsiders) = (Vec::new(), Vec::new());
        for route in routes {
            let connecting = Vault::connect(step, route, deadline);
            let mut vault = match outsiders.is_empty() {
                true => connecting.await?,
                false => match timeout(LATER_SERVER_WAIT, connecting).await {
                    Ok(connected) => connected?,
                    Err(_) => break,
                },
            };
            let status = vault.seal_status().await?;
            if status.initialized {
                open(step, &mut vault, &status, safe).await?;
                members.push(vault);
            } else {
                outsiders.push((vault, status));
            }
        }
        for (mut vault, status) in outsiders {
            match members.first_mut() {
                None => self.initialise(&mut vault, safe).await?,
                Some(member) => vault.join(&member.leader().await?).await?,
            }
            open(step, &mut vault, &status, safe).await?;
            members.push(vault);
        }
        if members.len() < routes.len() {
            return Err(Problem::passing(Cause::NeverReady, "not every server of Vault is running"));
        }
        let mut vault = members.swap_remove(0);
        let root_token = safe.keys().await?.root_token;
        step.secret_output("root-token", &root_token);
        vault.token = Some(root_token);
        self.write_values(step, &mut vault, safe).await
    }

    async fn initialise(&self, vault: &mut Vault<'_>, safe: &mut Safe<'_>) -> Result {
        safe.reserve().await?;
        // Reserving may have taken a while, and a dead connection must not be found by the one call that counts.
        let status = vault.seal_status().await?;
        if !status.initialized {
            let keys = vault.initialise(&status, (self.shares, self.threshold), &safe.memory).await?;
            safe.store(keys).await?;
        }
        Ok(())
    }

    async fn write_values(&self, step: &Step, vault: &mut Vault<'_>, safe: &Safe<'_>) -> Result {
        if self.values.is_empty() {
            return Ok(());
        }
        let mount = step.fill(&self.mount);
        vault.ensure_mount(&mount).await.map_err(|problem| blame_keys(problem, safe))?;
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

/// Vault tells nobody when it is sealed, so it is asked. One that has lost its data is left as it is.
async fn keep_unsealed(step: Step, routes: Vec<Route>, keys: Address) {
    loop {
        sleep(CHECK_SEAL_EVERY).await;
        // The step that needs Vault will report what is wrong with it.
        if let Err(problem) = reopen(&step, &routes, &keys).await {
            tracing::debug!("cannot keep Vault unsealed: {}", problem.cause);
        }
    }
}

async fn reopen(step: &Step, routes: &[Route], keys: &Address) -> Result {
    let mut safe = Safe::new(step, keys.clone()).await?;
    for (index, route) in routes.iter().enumerate() {
        let mut vault = Vault::connect(step, route, step.policy().answer_timeout.0).await?;
        let status = vault.seal_status().await?;
        if status.sealed && status.initialized {
            open(step, &mut vault, &status, &mut safe).await?;
        } else if index == 0 && vault.leader().await.is_ok() {
            break;
        }
    }
    Ok(())
}

/// Unseals a server, or waits for its key service to.
async fn open(step: &Step, vault: &mut Vault<'_>, status: &SealStatus, safe: &mut Safe<'_>) -> Result {
    let keys = safe.keys().await?;
    if !status.sealed {
        return Ok(());
    }
    if !status.recovery_seal && !vault.unseal(status, &keys.unseal).await.map_err(|it| blame_keys(it, safe))? {
        let summary = format!("Vault is still sealed after all {} keys", keys.unseal.len());
        return Err(Problem::doubtful(Cause::VaultSealed, summary).advising(misfit(safe)));
    }
    let mut retries = Retries::new(step);
    while vault.seal_status().await?.sealed {
        let problem = match status.recovery_seal {
            true => Problem::doubtful(Cause::VaultSealed, "Vault's key service has not unsealed it")
                .advising("See in Vault's log why it cannot use its key, then run again."),
            false => Problem::doubtful(Cause::VaultSealed, "Vault has taken its keys, but is still sealed"),
        };
        retries.pause(problem).await?;
    }
    Ok(())
}

fn misfit(safe: &Safe) -> String {
    format!("Put this Vault's own keys and root token into {}, and run again.", safe.address)
}

fn blame_keys(problem: Problem, safe: &Safe) -> Problem {
    if problem.cause == Cause::ServiceRefuses { problem.advising(misfit(safe)) } else { problem }
}
