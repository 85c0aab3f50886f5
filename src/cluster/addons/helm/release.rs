//! Installing, upgrading and uninstalling a release, with the records that the real helm would leave at each point.

use std::{
    io::{Read, Write},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use http::Method;
use serde_json::{Map, Value, json};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use super::chart::Rendered;
use crate::{
    cluster::addons::{feed, items, listed},
    fault::{
        admin::{Admin, escape, text},
        object::condition,
    },
    wire::BoxError,
    yaml,
};

const POLL_EVERY: Duration = Duration::from_millis(500);

const HOOK: &str = "helm.sh/hook";
const OWNER: &str = "meta.helm.sh/release-name";

pub struct Release<'a> {
    pub kube: Admin,
    pub name: &'a str,
    pub namespace: &'a str,
    pub timeout: Duration,
}

/// One revision, as its Secret holds it.
struct Record {
    labels: Map<String, Value>,
    content: Value,
}

impl Record {
    fn status(&self) -> &str {
        text(&self.content["info"]["status"])
    }

    fn version(&self) -> u64 {
        self.content["version"].as_u64().unwrap_or_default()
    }

    fn objects(&self) -> Vec<Value> {
        let documents = yaml::documents(text(&self.content["manifest"])).unwrap_or_default();
        documents.into_iter().map(|document| document.value).collect()
    }
}

impl Release<'_> {
    pub async fn upgrade(
        &self,
        chart: Rendered,
        labels: Map<String, Value>,
        makes_namespace: bool,
    ) -> Result<(), BoxError> {
        let mut history = self.history().await?;
        if history.last().is_some_and(|last| last.status().starts_with("pending")) {
            return Err("UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress".into());
        }
        let operation = if history.is_empty() { "install" } else { "upgrade" };
        for definition in chart.definitions.iter().filter(|_| history.is_empty()) {
            let path = self.path(definition).await?;
            if self.kube.get(&path).await?.is_none() {
                self.apply(&path, definition).await?;
            }
            self.poll(&path, |found| found.is_some_and(|it| condition(it, "Established") == Some(true))).await?;
        }
        let (hooks, objects): (Vec<Value>, Vec<Value>) =
            chart.objects.into_iter().partition(|it| listed(it, HOOK).count() > 0);
        for object in objects.iter().filter(|_| history.is_empty()) {
            let found = self.kube.get(&self.path(object).await?).await?;
            if found.is_some_and(|found| found["metadata"]["annotations"][OWNER] != self.name) {
                let (kind, name) = (text(&object["kind"]), &object["metadata"]["name"]);
                let why = "exists and cannot be imported into the current release: invalid ownership metadata";
                return Err(format!(
                    "unable to continue with install: {kind} {name} in namespace {:?} {why}",
                    self.namespace
                )
                .into());
            }
        }
        if makes_namespace && history.is_empty() {
            let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}});
            self.apply(&self.path(&namespace).await?, &namespace).await?;
        }

        let described = |hook: &Value| json!({"name": hook["metadata"]["name"], "kind": hook["kind"], "manifest": hook.to_string()});
        let content = json!({
            "name": self.name,
            "namespace": self.namespace,
            "version": history.last().map_or(0, Record::version) + 1,
            "manifest": objects.iter().flat_map(|object| ["---\n".into(), object.to_string(), "\n".into()]).collect::<String>(),
            "hooks": hooks.iter().map(described).collect::<Vec<_>>(),
        });
        let mut record = Record { labels, content };
        self.save(&mut record, &format!("pending-{operation}")).await?;
        let earlier =
            history.iter().rfind(|record| record.status() == "deployed").map(Record::objects).unwrap_or_default();
        let rolled_out = async {
            self.run_hooks(&format!("pre-{operation}"), &hooks, &mut record).await?;
            self.replace(&earlier, &objects).await?;
            self.run_hooks(&format!("post-{operation}"), &hooks, &mut record).await
        };
        if let Err(error) = rolled_out.await {
            // If even this cannot be written, the release stays pending.
            let _ = self.save(&mut record, "failed").await;
            return Err(error);
        }
        let last_good =
            history.iter().rposition(|record| record.status() == "deployed").or(history.len().checked_sub(1));
        if let Some(index) = last_good {
            self.save(&mut history[index], "superseded").await?;
        }
        self.save(&mut record, "deployed").await
    }

    pub async fn uninstall(&self) -> Result<(), BoxError> {
        let history = self.history().await?;
        self.replace(&history.last().map(Record::objects).unwrap_or_default(), &[]).await?;
        for record in &history {
            self.kube.delete(&format!("{}/{}", self.secrets(), self.secret_name(record))).await?;
        }
        Ok(())
    }

    async fn replace(&self, earlier: &[Value], objects: &[Value]) -> Result<(), BoxError> {
        let annotations = json!({OWNER: self.name, "meta.helm.sh/release-namespace": self.namespace});
        let marks =
            json!({"metadata": {"labels": {"app.kubernetes.io/managed-by": "Helm"}, "annotations": annotations}});
        let mut kept = Vec::new();
        for mut object in objects.iter().cloned() {
            json_patch::merge(&mut object, &marks);
            let path = self.path(&object).await?;
            self.apply(&path, &object).await?;
            kept.push(path);
        }
        for object in
            earlier.iter().rev().filter(|it| listed(it, "helm.sh/resource-policy").all(|policy| policy != "keep"))
        {
            let path = self.path(object).await?;
            if !kept.contains(&path) {
                self.kube.delete(&path).await?;
            }
        }
        Ok(())
    }

    async fn run_hooks(&self, event: &str, hooks: &[Value], record: &mut Record) -> Result<(), BoxError> {
        let mut due: Vec<_> =
            hooks.iter().enumerate().filter(|(_, hook)| listed(hook, HOOK).any(|it| it == event)).collect();
        due.sort_by_key(|(_, hook)| {
            listed(hook, "helm.sh/hook-weight").find_map(|it| it.parse::<i64>().ok()).unwrap_or(0)
        });
        for (index, hook) in &due {
            let path = self.path(hook).await?;
            self.delete_hook(hook, "before-hook-creation").await?;
            record.content["hooks"][index]["last_run"] = json!({"phase": "Running"});
            let pending = record.status().to_owned();
            self.save(record, &pending).await?;
            self.apply(&path, hook).await?;
            let failure = self.await_hook(hook, &path).await;
            record.content["hooks"][index]["last_run"]["phase"] =
                if failure.is_some() { "Failed" } else { "Succeeded" }.into();
            if let Some(why) = failure {
                self.delete_hook(hook, "hook-failed").await?;
                let (kind, name) = (text(&hook["kind"]), text(&hook["metadata"]["name"]));
                return Err(
                    format!("failed {event}: resource {kind}/{}/{name} not ready. {why}", self.namespace).into()
                );
            }
        }
        for (_, hook) in due.iter().rev() {
            self.delete_hook(hook, "hook-succeeded").await?;
        }
        Ok(())
    }

    /// Why it did not succeed, if it did not. Only Jobs and Pods are waited for.
    async fn await_hook(&self, hook: &Value, path: &str) -> Option<&'static str> {
        let (collection, name) = path.rsplit_once('/').filter(|_| matches!(text(&hook["kind"]), "Job" | "Pod"))?;
        let (sender, mut news) = mpsc::unbounded_channel::<feed::News>();
        let ending = async {
            loop {
                for live in news.recv().await?.present() {
                    if condition(&live, "Complete") == Some(true) || live["status"]["phase"] == "Succeeded" {
                        return None;
                    } else if condition(&live, "Failed") == Some(true) || live["status"]["phase"] == "Failed" {
                        return Some("status: Failed, message: Job Failed.");
                    }
                }
            }
        };
        let selection = format!("{collection}?fieldSelector=metadata.name%3D{name}");
        tokio::select! {
            biased;
            ended = timeout(self.timeout, ending) => {
                ended.unwrap_or(Some("status: InProgress, message: Job in progress\ncontext deadline exceeded"))
            }
            () = feed::follow(self.kube.clone(), selection, None, move |news| drop(sender.send(news))) => None,
        }
    }

    async fn delete_hook(&self, hook: &Value, occasion: &str) -> Result<(), BoxError> {
        let policies: Vec<&str> = listed(hook, "helm.sh/hook-delete-policy").collect();
        if policies.contains(&occasion) || (policies.is_empty() && occasion == "before-hook-creation") {
            let path = self.path(hook).await?;
            self.kube.delete(&path).await?;
            self.poll(&path, |found| found.is_none()).await?;
        }
        Ok(())
    }

    /// Looks again after a pause. Looking on each event would never end while a fault makes reads lag behind events.
    async fn poll(&self, path: &str, is_done: impl Fn(Option<&Value>) -> bool) -> Result<(), BoxError> {
        let looking = async {
            while !is_done(self.kube.get(path).await?.as_ref()) {
                sleep(POLL_EVERY).await;
            }
            Ok::<_, BoxError>(())
        };
        timeout(self.timeout, looking).await.map_err(|_| "context deadline exceeded")?
    }

    async fn path(&self, object: &Value) -> Result<String, BoxError> {
        let (metadata, api_version, kind) = (&object["metadata"], &object["apiVersion"], &object["kind"]);
        let namespace = metadata["namespace"].as_str().unwrap_or(self.namespace);
        let placed = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": metadata["name"], "namespace": namespace}});
        Ok(self.kube.path_of(&placed).await?)
    }

    async fn apply(&self, path: &str, object: &Value) -> Result<(), BoxError> {
        let path = format!("{path}?fieldManager=helm&fieldValidation=Strict&force=false");
        self.kube.exchange(Method::PATCH, &path, "application/apply-patch+yaml", object.to_string().into()).await?;
        Ok(())
    }

    fn secrets(&self) -> String {
        format!("/api/v1/namespaces/{}/secrets", escape(self.namespace))
    }

    fn secret_name(&self, record: &Record) -> String {
        format!("sh.helm.release.v1.{}.v{}", self.name, record.version())
    }

    async fn history(&self) -> Result<Vec<Record>, BoxError> {
        let path = format!("{}?labelSelector=name%3D{},owner%3Dhelm", self.secrets(), escape(self.name));
        let list = self.kube.get(&path).await?.unwrap_or_default();
        let read = |secret: &Value| {
            let packed = BASE64_STANDARD.decode(BASE64_STANDARD.decode(text(&secret["data"]["release"])).ok()?).ok()?;
            let mut json = Vec::new();
            GzDecoder::new(&packed[..]).read_to_end(&mut json).ok()?;
            Some(Record {
                labels: secret["metadata"]["labels"].as_object()?.clone(),
                content: serde_json::from_slice(&json).ok()?,
            })
        };
        let mut history: Vec<Record> = items(&list["items"]).iter().filter_map(read).collect();
        history.sort_by_key(Record::version);
        Ok(history)
    }

    async fn save(&self, record: &mut Record, status: &str) -> Result<(), BoxError> {
        let is_new = record.status().is_empty();
        record.content["info"]["status"] = status.into();
        let (name, version) = (self.secret_name(record), record.version().to_string());
        let own = [("name", self.name), ("owner", "helm"), ("status", status), ("version", &version)];
        record.labels.extend(own.map(|(label, value)| (label.into(), value.into())));
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(record.content.to_string().as_bytes())?;
        let data = json!({"release": BASE64_STANDARD.encode(BASE64_STANDARD.encode(packer.finish()?))});
        let metadata = json!({"name": name, "labels": record.labels});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "metadata": metadata, "data": data});
        let (method, path) =
            if is_new { (Method::POST, self.secrets()) } else { (Method::PUT, format!("{}/{name}", self.secrets())) };
        self.kube.exchange(method, &path, "application/json", secret.to_string().into()).await?;
        Ok(())
    }
}
