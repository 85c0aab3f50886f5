//! Helm's own records of a release, which it keeps in Secrets.

use std::io::Read;

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::read::GzDecoder;
use serde_json::Value;

use crate::{
    engine::{
        api::{Address, Catalogue, Collection, Live, resource::SECRETS},
        json::{items, text},
        problem::Result,
        step::Step,
    },
    input::{SIZE_LIMIT, Source},
    manifest::{self, Manifest},
};

/// The label that marks a revision as the engine's, and says what it was made from.
pub const DIGEST: &str = "kubesquall.dev/digest";

/// One revision.
pub struct Record {
    pub address: Address,
    labels: Value,
    data: String,
}

pub fn collection(namespace: &str, release: &str) -> Collection {
    Collection::new(&SECRETS, namespace).with_label("owner=helm,name", release)
}

/// The revisions of a release, the latest last.
pub async fn history(step: &Step, namespace: &str, release: &str) -> Result<Vec<Record>> {
    let secrets = step.list(&collection(namespace, release)).await?.items.unwrap_or_default();
    let mut records: Vec<Record> = secrets.iter().map(|secret| Record::new(namespace, secret)).collect();
    records.sort_by_key(|record| text(&record.labels["version"]).parse::<u64>().ok());
    Ok(records)
}

impl Record {
    pub fn new(namespace: &str, secret: &Live) -> Self {
        let (labels, data) = (secret.meta.labels.clone(), text(&secret["data"]["release"]).into());
        Self { address: SECRETS.object(namespace, &secret.meta.name), labels, data }
    }

    pub fn status(&self) -> &str {
        text(&self.labels["status"])
    }

    /// None if someone else made it.
    pub fn digest(&self) -> Option<&str> {
        self.labels[DIGEST].as_str()
    }

    /// The release's objects, but for its hooks. The values of its Secrets are hidden from then on.
    pub fn objects(&self, step: &Step, catalogue: &Catalogue) -> Vec<Address> {
        self.addresses(step, text(&self.decoded()["manifest"]), catalogue)
    }

    /// The hooks that helm is waiting for, or has seen fail.
    pub fn unfinished_hooks(&self, step: &Step, catalogue: &Catalogue) -> Vec<Address> {
        let release = self.decoded();
        let hooks = items(&release["hooks"]).iter();
        let hooks = hooks.filter(|hook| matches!(text(&hook["last_run"]["phase"]), "Running" | "Failed"));
        hooks.flat_map(|hook| self.addresses(step, text(&hook["manifest"]), catalogue)).collect()
    }

    fn addresses(&self, step: &Step, text: &str, catalogue: &Catalogue) -> Vec<Address> {
        let address = |object: &Manifest| {
            if object.kind() == "Secret" {
                step.run.redactor.hide_secret(&object.value["data"], &object.value["stringData"]);
            }
            let resource = catalogue.find(object.api_version(), object.kind()).filter(|_| !object.name().is_empty())?;
            Some(resource.object(object.namespace().unwrap_or(&self.address.namespace), object.name()))
        };
        manifest::parse(&Source::new("the release", text)).unwrap_or_default().iter().filter_map(address).collect()
    }

    /// It is JSON, in gzip, in base64, in the Secret's own base64.
    fn decoded(&self) -> Value {
        let decode = || {
            let (packed, mut json) =
                (BASE64_STANDARD.decode(BASE64_STANDARD.decode(&self.data).ok()?).ok()?, Vec::new());
            GzDecoder::new(&packed[..]).take(SIZE_LIMIT as u64).read_to_end(&mut json).ok()?;
            serde_json::from_slice(&json).ok()
        };
        decode().unwrap_or_default()
    }
}
