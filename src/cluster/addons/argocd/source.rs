//! The repository server: from an Application's `source` to the objects that it wants.

use std::{collections::BTreeMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{Context, cache::INSTANCE};
use crate::{
    cluster::{
        addons::{Checkout, Fetch, Repositories, items, rank},
        real::RESERVED_IMAGES,
    },
    fault::admin::text,
    image,
    input::Source,
    manifest,
    sim::Simulator,
};

const CREDENTIALS: &str = "labelSelector=argocd.argoproj.io/secret-type+in+(repository,repo-creds)";

/// Files that make Argo CD run a tool on their folder.
const TOOLS: [&str; 3] = ["Chart.yaml", "kustomization.yaml", "kustomization.yml"];

pub fn simulated_hosts(services: Simulator) -> Repositories {
    Arc::new(move |fetch| {
        let (commit, tree) = services.git_files(fetch.url, fetch.revision, fetch.password.unwrap_or_default())?;
        let files = tree.iter().map(|(path, file)| (path.clone(), file.content.to_vec())).collect();
        Ok(Checkout { commit, files })
    })
}

/// The repositories as they were last read.
#[derive(Default)]
pub struct Sources {
    /// By URL and revision.
    checkouts: BTreeMap<(String, String), Arc<Checkout>>,
    /// Whether a revision has come to mean another commit, which concerns every Application.
    has_moved: bool,
}

impl Sources {
    pub fn take_moved(&mut self) -> bool {
        std::mem::take(&mut self.has_moved)
    }
}

impl Context {
    /// The repository that `source` names, read again if `afresh`.
    pub async fn checkout(&mut self, source: &Value, afresh: bool) -> Result<Arc<Checkout>, String> {
        let revision = source["targetRevision"].as_str().filter(|revision| !revision.is_empty()).unwrap_or("HEAD");
        let (url, known) = (text(&source["repoURL"]), &self.sources.checkouts);
        let key = (url.to_owned(), revision.to_owned());
        if let Some(checkout) = known.get(&key).filter(|_| !afresh) {
            return Ok(checkout.clone());
        } else if !source["chart"].is_null() || url.is_empty() {
            return Err(self.addons.gap("Argo CD with a chart or several sources"));
        }
        let (password, read) = (self.password_for(url).await, self.addons.repositories.lock().clone());
        let checkout = Arc::new(read(Fetch { url, revision, password: password.as_deref() })?);
        let earlier = self.sources.checkouts.insert(key, checkout.clone());
        self.sources.has_moved |= earlier.is_none_or(|earlier| earlier.commit != checkout.commit);
        Ok(checkout)
    }

    async fn password_for(&self, url: &str) -> Option<String> {
        let path = format!("/api/v1/namespaces/{}/secrets?{CREDENTIALS}", self.namespace);
        let value = |secret: &Value, key: &str| {
            String::from_utf8(BASE64_STANDARD.decode(secret["data"][key].as_str()?).ok()?).ok()
        };
        let secrets = self.addons.kube.list(&path).await.ok()?;
        let covers = |prefix: &String| url.starts_with(prefix.trim_end_matches(".git"));
        let lengths = secrets.iter().filter_map(|secret| Some((value(secret, "url").filter(covers)?.len(), secret)));
        value(lengths.max_by_key(|(length, _)| *length)?.1, "password")
    }

    /// The objects in an Application's folder, in the order of their kinds, labelled as its own.
    pub fn generate(&self, application: &Value, checkout: &Checkout) -> Result<Vec<Value>, String> {
        let source = &application["spec"]["source"];
        let path = text(&source["path"]).trim_start_matches("./").trim_matches('/');
        let folder = if matches!(path, "" | ".") { String::new() } else { format!("{path}/") };
        let mut files: Vec<_> =
            checkout.files.iter().filter_map(|(file, content)| Some((file.strip_prefix(&folder)?, content))).collect();
        if files.is_empty() {
            return Err(format!("{path}: app path does not exist"));
        } else if let Some((tool, _)) = files.iter().find(|(name, _)| TOOLS.contains(name)) {
            return Err(self.addons.gap(&format!("Argo CD with a folder that has a {tool}")));
        }
        files.retain(|(name, _)| {
            [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending))
                && (source["directory"]["recurse"] == true || !name.contains('/'))
        });
        let mut objects = Vec::new();
        for (name, content) in files {
            let read = Source::from_bytes(name, content.clone()).and_then(|source| manifest::parse(&source));
            let read = read.map_err(|error| format!("Failed to unmarshal {name:?}: {}", error.message))?;
            objects.extend(read.into_iter().map(|manifest| manifest.value));
        }
        let label = json!({"metadata": {"labels": {INSTANCE: application["metadata"]["name"]}}});
        objects.iter_mut().for_each(|object| json_patch::merge(object, &label));
        objects.sort_by_key(rank);
        if self.addons.real.is_some() {
            excuse_stand_ins(&mut objects);
        }
        Ok(objects)
    }
}

/// A stand-in image speaks no TLS, so a real API server must not depend on its answer: its webhook may fail, and its
/// APIService gets no backend.
fn excuse_stand_ins(objects: &mut [Value]) {
    let is_stand_in = |container: &Value| image::matches(RESERVED_IMAGES, text(&container["image"]));
    let leads_to_one = |service: &&Value| {
        let selector = service["spec"]["selector"].as_object();
        objects.iter().map(|workload| &workload["spec"]["template"]).any(|pod| {
            selector.is_some_and(|labels| labels.iter().all(|(key, value)| pod["metadata"]["labels"][key] == *value))
                && items(&pod["spec"]["containers"]).iter().any(is_stand_in)
        })
    };
    let services = objects.iter().filter(|object| object["kind"] == "Service").filter(leads_to_one);
    let names: Vec<Value> = services.map(|service| service["metadata"]["name"].clone()).collect();
    for object in objects {
        if object["kind"] == "APIService" && names.contains(&object["spec"]["service"]["name"]) {
            json_patch::merge(
                object,
                &json!({"spec": {"service": null, "insecureSkipTLSVerify": null, "caBundle": null}}),
            );
        }
        for webhook in object.get_mut("webhooks").and_then(Value::as_array_mut).into_iter().flatten() {
            if names.contains(&webhook["clientConfig"]["service"]["name"]) {
                json_patch::merge(webhook, &json!({"failurePolicy": "Ignore", "timeoutSeconds": 1}));
            }
        }
    }
}
