//! The state, in a local file or in S3, and its lock.

use bytes::Bytes;
use http::Response;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Error, Process, Result,
    expression::as_text,
    module::{Module, entries},
};
use crate::outside::MACHINE;

const LOCAL_FILE: &str = "terraform.tfstate";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub serial: u64,
    lineage: String,
    pub outputs: Value,
    /// In the order in which they were made.
    pub resources: Vec<Held>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Held {
    pub address: String,
    pub kind: String,
    pub attributes: Value,
    /// Whether a provisioner of its failed.
    pub is_tainted: bool,
}

pub struct Backend<'a> {
    process: &'a Process<'a>,
    /// The state's address, if it is in S3.
    url: Option<String>,
    has_lock: bool,
}

impl<'a> Backend<'a> {
    pub fn of(process: &'a Process<'a>, module: &Module<'_>) -> Result<Self> {
        match entries(&module.blocks["terraform"]["backend"]).next() {
            None => Ok(Self { process, url: None, has_lock: false }),
            Some((kind, settings)) if kind == "s3" => {
                let [region, bucket, key] = ["region", "bucket", "key"].map(|name| as_text(&settings[name]));
                let store =
                    settings["endpoints"].get("s3").map_or(format!("https://s3.{region}.amazonaws.com"), as_text);
                Ok(Self {
                    process,
                    url: Some(format!("{store}/{bucket}/{key}")),
                    has_lock: settings["use_lockfile"] == true,
                })
            }
            Some((kind, _)) => Err(Error::Gap(format!("the {kind} backend"))),
        }
    }

    pub fn place(&self) -> &str {
        self.url.as_deref().unwrap_or(LOCAL_FILE)
    }

    /// A 404 for the key, and a 412, are answers too.
    async fn ask(&self, method: &str, ending: &str, body: String) -> Result<Response<Bytes>> {
        let key = self.process.variable("AWS_ACCESS_KEY_ID").unwrap_or_default();
        let (signed, url) = (format!("AWS4-HMAC-SHA256 Credential={key}/s3"), format!("{}{ending}", self.place()));
        let only_new = (method == "PUT" && !ending.is_empty()).then_some(("if-none-match", "*"));
        let headers: Vec<_> = only_new.into_iter().chain([("authorization", &*signed)]).collect();
        let failed = |why: String| Error::said(format!("operation error S3: {method}, https response error {why}"), "");
        let answer = self.process.call(method, &url, &headers, body).await;
        let answer = answer.map_err(|error| failed(format!("StatusCode: 0, {}", super::dial_error(&error))))?;
        let (code, words) = (answer.status().as_u16(), String::from_utf8_lossy(answer.body()));
        match code < 300 || code == 412 || words.contains("NoSuchKey") {
            true => Ok(answer.clone()),
            false => Err(failed(format!("StatusCode: {code}, {words}"))),
        }
    }

    pub async fn read(&self) -> Result<State> {
        let content = match self.url {
            Some(_) => self.ask("GET", "", String::new()).await?.into_body().into(),
            None => self.process.host.read(&self.process.path(LOCAL_FILE)).unwrap_or_default(),
        };
        Ok(serde_json::from_slice(&content).unwrap_or_default())
    }

    /// What the backend will not take is left in `errored.tfstate`.
    pub async fn write(&self, mut state: State) -> Result<()> {
        (state.serial, state.lineage) = (state.serial + 1, "simulated".into());
        let (process, text) = (self.process, json!(state).to_string());
        if self.url.is_none() {
            return Ok(process.host.write(&process.path(LOCAL_FILE), text.as_bytes(), false)?);
        }
        let written = self.ask("PUT", "", text.clone()).await;
        if written.is_err() {
            process.host.write(&process.path("errored.tfstate"), text.as_bytes(), false)?;
        }
        written.map(drop)
    }

    /// A kill leaves the lock behind.
    pub async fn locked<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if !self.has_lock {
            return work.await;
        }
        let now = self.process.host.now();
        let lock = json!({
            "ID": format!("{:x}", now.as_nanosecond()), "Who": format!("user@{MACHINE}"), "Created": now.to_string()
        });
        if !self.ask("PUT", ".tflock", lock.to_string()).await?.status().is_success() {
            let [id, who, created] = self.holder().await?;
            let created = created.parse::<Timestamp>().unwrap_or_default().strftime("%Y-%m-%d %H:%M:%S%.f +0000 UTC");
            let info = format!("Lock Info:\n  ID:        {id}\n  Who:       {who}\n  Created:   {created}\n");
            return Err(Error::said(
                "Error acquiring the state lock",
                format!("Error message: StatusCode: 412\n{info}"),
            ));
        }
        let done = work.await;
        let released = self.ask("DELETE", ".tflock", String::new()).await;
        done.and_then(|done| released.map(|_| done))
    }

    async fn holder(&self) -> Result<[String; 3]> {
        let lock: Value =
            serde_json::from_slice(self.ask("GET", ".tflock", String::new()).await?.body()).unwrap_or_default();
        Ok(["ID", "Who", "Created"].map(|name| as_text(&lock[name])))
    }

    pub async fn unlock(&self, id: &str) -> Result<()> {
        if self.holder().await?[0] != id {
            return Err(Error::said("Failed to unlock state", "the lock id does not match the existing lock"));
        }
        self.ask("DELETE", ".tflock", String::new()).await.map(drop)
    }
}
