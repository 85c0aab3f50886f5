//! Times the library, for `scripts/bench`. It prints one JSON object of seconds.

use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, future::try_join_all};
use k8s_openapi::api::{apps::v1::Deployment, core::v1::ConfigMap};
use kube::{Api, api::WatchParams};
use kubesquall::Cluster;
use serde_json::{Value, json};

type Failure = Box<dyn std::error::Error>;

fn main() -> Result<(), Failure> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let size = |index: usize| words.get(index).ok_or("a size is missing")?.parse::<usize>().map_err(Failure::from);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build()?;
    let figures = match words.first().map_or("start", String::as_str) {
        "start" => runtime.block_on(start())?,
        "pods" => runtime.block_on(pods(size(1)?, size(2)?, words.get(3).is_some()))?,
        "watchers" => runtime.block_on(watchers(size(1)?))?,
        other => return Err(format!("expected start, pods NODES PODS [spread] or watchers COUNT, not {other}").into()),
    };
    println!("{figures}");
    Ok(())
}

/// From nothing to the first answer: for the first cluster of a process, and the median of the next.
async fn start() -> Result<Value, Failure> {
    let mut seconds = Vec::new();
    for _ in 0..201 {
        let began = Instant::now();
        let cluster = Cluster::start().await;
        Api::<ConfigMap>::default_namespaced(cluster.client()).list(&Default::default()).await?;
        seconds.push(began.elapsed().as_secs_f64());
    }
    let first = seconds.remove(0);
    seconds.sort_by(f64::total_cmp);
    Ok(json!({"first": first, "median": seconds[seconds.len() / 2]}))
}

/// Until every pod is ready, in Deployments of 1,000.
async fn pods(nodes: usize, pods: usize, spread: bool) -> Result<Value, Failure> {
    let began = Instant::now();
    let cluster = Cluster::builder().nodes(nodes).start().await?;
    let deployments = Api::<Deployment>::default_namespaced(cluster.client());
    for number in 0..pods / 1000 {
        let labels = json!({"app": format!("web-{number}")});
        let evenly = json!({
            "maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "DoNotSchedule",
            "labelSelector": {"matchLabels": labels},
        });
        let spec = json!({
            "containers": [{"name": "web", "image": "example.test/web:1", "resources": {"requests": {"cpu": "10m"}}}],
            "topologySpreadConstraints": spread.then_some([evenly]),
        });
        let deployment = json!({
            "metadata": {"name": labels["app"]},
            "spec": {"replicas": 1000, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}},
        });
        deployments.create(&Default::default(), &serde_json::from_value(deployment)?).await?;
    }
    for _ in 0..60 {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let all = deployments.list(&Default::default()).await?;
        if all.iter().all(|one| one.status.as_ref().and_then(|status| status.ready_replicas) == Some(1000)) {
            return Ok(json!({"seconds": began.elapsed().as_secs_f64()}));
        }
    }
    Err("the pods did not all become ready".into())
}

/// Until each watcher has seen 100 creations.
async fn watchers(count: usize) -> Result<Value, Failure> {
    let cluster = Cluster::start().await;
    let maps = Api::<ConfigMap>::default_namespaced(cluster.client());
    let (began, watched) = (Instant::now(), WatchParams::default().labels("watched").disable_bookmarks());
    let streams = try_join_all((0..count).map(|_| maps.watch(&watched, "0"))).await?;
    for number in 0..100 {
        let map = json!({"metadata": {"name": format!("map-{number}"), "labels": {"watched": ""}}});
        maps.create(&Default::default(), &serde_json::from_value(map)?).await?;
    }
    try_join_all(streams.into_iter().map(|stream| stream.take(100).try_for_each(async |_| Ok(())))).await?;
    Ok(json!({"seconds": began.elapsed().as_secs_f64()}))
}
