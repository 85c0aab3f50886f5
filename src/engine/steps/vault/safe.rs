//! Where a Vault's keys are kept: in the journal first, and in a Secret.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use crate::{
    cause::Cause,
    engine::{
        api::{Address, Live},
        json::text,
        outside::vault::Keys,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
};

/// Put on the Secret before Vault is asked for its keys, so that a later run can tell what became of them.
const ASKED: &str = "kubesquall.dev/vault-init";
const ROOT_TOKEN: &str = "root-token";
const UNSEAL: &str = "unseal-key";
const RECOVERY: &str = "recovery-key";

pub struct Safe<'a> {
    step: &'a Step,
    /// The Secret.
    pub address: Address,
    /// The keys' name in the journal.
    pub memory: String,
    /// Those that this run was given, which no stale read can hide.
    keys: Option<Keys>,
}

impl<'a> Safe<'a> {
    pub async fn new(step: &'a Step, address: Address) -> Result<Self> {
        let memory = format!("keys/{}/{}/{}", step.cluster_id().await?, address.namespace, address.name);
        Ok(Self { step, address, memory, keys: None })
    }

    /// Proves that the Secret is free and can be written, while there is still nothing to lose.
    pub async fn reserve(&self) -> Result {
        let is_reserved = match self.step.get(&self.address).await? {
            None => self.step.create(&self.address, &self.secret(&Map::new())).await?,
            Some(live) if read_keys(&live).is_some() => {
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
        // The journal's are those of a Vault that is gone, and must not pass for the new one's.
        if is_reserved { self.step.forget(&self.memory) } else { Err(changed().about(&self.address)) }
    }

    /// Even a refusal that looks lasting is retried until the step's timeout, since the journal is on one machine only.
    pub async fn store(&mut self, keys: Keys) -> Result {
        self.hide(&keys);
        let numbered = |name: &'static str| (1..).map(move |number| format!("{name}-{number}"));
        let named = numbered(UNSEAL).zip(&keys.unseal).chain(numbered(RECOVERY).zip(&keys.recovery));
        let named = named.chain([(ROOT_TOKEN.into(), &keys.root_token)]);
        let secret = self.secret(&named.map(|(name, key)| (name, BASE64_STANDARD.encode(key).into())).collect());
        let (began, mut retries) = (Instant::now(), Retries::new(self.step));
        while let Err(problem) = self.put(&secret).await {
            let Some(left) = self.step.timeout().checked_sub(began.elapsed()).filter(|left| !left.is_zero()) else {
                let (fate, advice) = match self.step.recall::<Keys>(&self.memory) {
                    Some(_) => ("only the journal has them", "Keep the journal, mend that, and run again."),
                    None => ("they are lost", Cause::VaultKeysLost.advice()),
                };
                let summary = format!("Vault gave out its keys, but {} would not take them, so {fate}", self.address);
                return Err(Problem::lasting(problem.cause, summary).shown_by([problem.to_string()]).advising(advice));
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
    pub async fn keys(&mut self) -> Result<Keys> {
        if let Some(keys) = &self.keys {
            return Ok(keys.clone());
        }
        let live = self.step.get(&self.address).await?;
        // The Secret comes first, since someone may have replaced the keys.
        if let Some(keys) = live.as_ref().and_then(read_keys) {
            self.hide(&keys);
            return Ok(keys);
        } else if let Some(keys) = self.step.recall::<Keys>(&self.memory) {
            return self.store(keys.clone()).await.map(|()| keys);
        }
        let address = &self.address;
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
        keys.unseal
            .iter()
            .chain(&keys.recovery)
            .chain([&keys.root_token])
            .for_each(|key| self.step.run.redactor.hide(key));
    }
}

/// None if it holds none at all.
fn read_keys(secret: &Live) -> Option<Keys> {
    let value = |name: &str| {
        let value = String::from_utf8(BASE64_STANDARD.decode(text(&secret["data"][name])).ok()?).ok()?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    let all = |name: &str| (1..).map_while(|number| value(&format!("{name}-{number}"))).collect::<Vec<_>>();
    let keys = Keys { unseal: all(UNSEAL), recovery: all(RECOVERY), root_token: value(ROOT_TOKEN).unwrap_or_default() };
    (keys.unseal.len() + keys.recovery.len() + keys.root_token.len() > 0).then_some(keys)
}
