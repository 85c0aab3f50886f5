//! `restore`: objects from a backup that is read when the step runs. One that the cluster has is newer, and stays.

use std::io;

use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        object::Object,
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
    input::{InputError, Source},
    manifest,
};

/// A folder of manifests. An empty text means that there is no backup.
pub type Spec = String;

struct Restore(String);

pub fn load(folder: Spec, loader: &mut Loader) -> Loaded {
    Ok(Box::new(Restore(loader.text(&folder)?)))
}

impl Action for Restore {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            for object in self.read(step)? {
                restore(step, &object).await?;
            }
            Ok(())
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let folder = step.fill(&self.0);
        (!folder.is_empty()).then(|| format!("create what the cluster lacks of {folder}")).into_iter().collect()
    }
}

impl Restore {
    /// All of it, so that a damaged file is found before anything is written.
    fn read(&self, step: &Step) -> Result<Vec<Object>> {
        if step.fill(&self.0).is_empty() {
            return Ok(Vec::new());
        }
        let (folder, mut objects) = (step.path(&self.0), Vec::new());
        let unreadable = |error: io::Error| {
            Problem::lasting(Cause::ObjectMissing, format!("the backup {} cannot be read: {error}", folder.display()))
                .advising("Correct the folder, or leave it out if there is no backup.")
        };
        let damaged = |error: InputError| {
            Problem::lasting(Cause::InvalidObject, InputError { snippet: None, ..error }.to_string())
                .advising("Mend that file of the backup, or remove it.")
        };
        for file in step.host().list(&folder).map_err(unreadable)? {
            if file.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "json") {
                let content = step.host().read(&folder.join(&file)).map_err(unreadable)?;
                let source = Source::from_bytes(&folder.join(file).display().to_string(), content).map_err(damaged)?;
                for manifest in manifest::parse(&source).map_err(damaged)? {
                    objects.push(Object::new(manifest).map_err(damaged)?);
                }
            }
        }
        objects.sort_by_key(Object::stage);
        Ok(objects)
    }
}

async fn restore(step: &Step, object: &Object) -> Result {
    step.run.redactor.hide_secret(&object.value["data"], &object.value["stringData"]);
    let address = step.await_address(object).await?;
    if step.get(&address).await?.is_some() {
        return Ok(());
    }
    let catalogue = step.catalogue().await?;
    if let Some(namespaces) = catalogue.find("v1", "Namespace").filter(|_| !address.namespace.is_empty()) {
        let home = namespaces.object("", &address.namespace);
        if step.get(&home).await?.is_none() {
            step.create(&home, &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": home.name}}))
                .await?;
        }
    }
    // Its owners were in the other cluster, and the garbage collector would delete it for want of them.
    let mut value: Value = object.value.clone();
    json_patch::merge(&mut value, &json!({"metadata": {"ownerReferences": null}}));
    step.create(&address, &value).await.map(drop)
}
