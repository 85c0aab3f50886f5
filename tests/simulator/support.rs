//! Objects to run, and ways to see what became of them.

use std::{fmt::Debug, time::Duration};

use k8s_openapi::{
    NamespaceResourceScope,
    api::{apps::v1::Deployment, batch::v1::Job, core::v1::Pod},
};
use kube::{Api, Resource, ResourceExt, api::ListParams};
use kubesquall::{Cluster, Image, trace::Event};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

pub const APP: &str = "example.test/app:1";

/// A kind that lives in a namespace, which here is always `default`.
pub trait Kind:
    Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + Serialize + DeserializeOwned
{
}

impl<K> Kind for K where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + Serialize + DeserializeOwned
{
}

/// A cluster on which [`APP`] behaves so.
pub async fn cluster_where(app: Image) -> Cluster {
    Cluster::builder().image(APP, app).start().await.unwrap()
}

pub fn api<K: Kind>(cluster: &Cluster) -> Api<K> {
    Api::namespaced(cluster.client(), "default")
}

pub async fn create<K: Kind>(cluster: &Cluster, object: Value) {
    api::<K>(cluster).create(&Default::default(), &serde_json::from_value(object).unwrap()).await.unwrap();
}

pub async fn get<K: Kind>(cluster: &Cluster, name: &str) -> Value {
    serde_json::to_value(api::<K>(cluster).get(name).await.unwrap()).unwrap()
}

pub async fn list<K: Kind>(cluster: &Cluster) -> Vec<K> {
    api(cluster).list(&ListParams::default()).await.unwrap().items
}

/// A pod's spec with one container of [`APP`], and whatever `more` holds.
pub fn spec(more: Value) -> Value {
    let mut spec = json!({"containers": [{"name": "app", "image": APP}]});
    json_patch::merge(&mut spec, &more);
    spec
}

/// A Deployment, StatefulSet or DaemonSet named `app`.
pub fn workload(replicas: Option<u32>, pod: Value) -> Value {
    let labels = json!({"app": "app"});
    let template = json!({"metadata": {"labels": labels}, "spec": spec(pod)});
    json!({"metadata": {"name": "app"}, "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}})
}

pub async fn deploy(cluster: &Cluster, pod: Value) {
    create::<Deployment>(cluster, workload(Some(1), pod)).await;
}

pub async fn run_pod(cluster: &Cluster, name: &str, more: Value) {
    create::<Pod>(cluster, json!({"metadata": {"name": name}, "spec": spec(more)})).await;
}

pub async fn run_job(cluster: &Cluster, restart_policy: &str, backoff_limit: u32) {
    let template = json!({"spec": spec(json!({"restartPolicy": restart_policy}))});
    create::<Job>(
        cluster,
        json!({"metadata": {"name": "app"}, "spec": {"backoffLimit": backoff_limit, "template": template}}),
    )
    .await;
}

pub async fn wait(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

/// An object's condition, as `STATUS/REASON`.
pub fn condition(object: &Value, kind: &str) -> Option<String> {
    let found = object["status"]["conditions"].as_array()?.iter().find(|condition| condition["type"] == kind)?;
    Some(format!("{}/{}", found["status"].as_str()?, found["reason"].as_str().unwrap_or_default()))
}

pub async fn is_available(cluster: &Cluster) -> bool {
    condition(&get::<Deployment>(cluster, "app").await, "Available").is_some_and(|state| state.starts_with("True"))
}

/// Each change to a pod's STATUS so far, with its time in seconds.
pub fn states(cluster: &Cluster) -> Vec<(f64, String)> {
    let entries = cluster.trace().entries().into_iter();
    let state = |event| if let Event::Pod { state, .. } = event { Some(state) } else { None };
    entries.filter_map(|entry| Some((entry.at.as_secs_f64(), state(entry.event)?))).collect()
}

pub fn state_names(cluster: &Cluster) -> Vec<String> {
    states(cluster).into_iter().map(|(_, state)| state).collect()
}

/// When a pod's STATUS became `state`.
pub fn times_of(cluster: &Cluster, state: &str) -> Vec<f64> {
    states(cluster).into_iter().filter(|(_, shown)| shown == state).map(|(time, _)| time).collect()
}

/// The guesses and the gaps so far.
pub fn remarks(cluster: &Cluster) -> Vec<String> {
    let events = cluster.trace().entries().into_iter().map(|entry| entry.event);
    events
        .filter(|event| matches!(event, Event::Assumption { .. } | Event::Gap { .. }))
        .map(|event| event.to_string())
        .collect()
}

pub async fn only_pod(cluster: &Cluster) -> String {
    let pods = list::<Pod>(cluster).await;
    assert_eq!(pods.len(), 1);
    pods[0].name_any()
}

/// Any request. A refusal is given as its code and message.
pub async fn send(cluster: &Cluster, method: &str, path: &str, body: Value) -> Result<Value, String> {
    let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
    let request = http::Request::builder().method(method).uri(path).header("content-type", "application/json");
    cluster.client().request(request.body(body).unwrap()).await.map_err(|error| match error {
        kube::Error::Api(status) => format!("{} {}", status.code, status.message),
        other => other.to_string(),
    })
}
