//! Many pods on many nodes.

use std::collections::BTreeMap;

use k8s_openapi::api::{
    apps::v1::{DaemonSet, Deployment},
    core::v1::{Pod, Service},
    discovery::v1::EndpointSlice,
};
use kube::api::Patch;
use kubesquall::Cluster;
use rstest::rstest;
use serde_json::json;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn pods_are_spread_over_nodes_and_slices() {
    let cluster = Cluster::builder().nodes(10).start().await.unwrap();
    create::<Service>(
        &cluster,
        json!({"metadata": {"name": "app"}, "spec": {"selector": {"app": "app"}, "ports": [{"port": 80}]}}),
    )
    .await;
    create::<Deployment>(&cluster, workload(Some(249), json!({}))).await;
    wait(5).await;
    let mut on_node = BTreeMap::new();
    list::<Pod>(&cluster)
        .await
        .into_iter()
        .for_each(|pod| *on_node.entry(pod.spec.unwrap().node_name).or_insert(0) += 1);
    assert!(on_node.values().all(|pods| (24..=25).contains(pods)), "{on_node:?}");
    let slices = list::<EndpointSlice>(&cluster).await.into_iter().map(|slice| serde_json::to_value(slice).unwrap());
    let mut sizes: Vec<usize> = slices.map(|slice| slice["endpoints"].as_array().unwrap().len()).collect();
    sizes.sort();
    assert_eq!(sizes, [49, 100, 100]);
}

#[rstest]
#[case(json!({"maxUnavailable": 2, "maxSurge": 0}), 4)]
#[case(json!({"maxUnavailable": 0, "maxSurge": 2}), 6)]
#[tokio::test(start_paused = true)]
async fn a_daemon_set_rolls_within_its_limits(#[case] limits: serde_json::Value, #[case] fewest: usize) {
    let cluster = Cluster::builder().nodes(6).start().await.unwrap();
    let mut set = workload(None, json!({}));
    set["spec"]["updateStrategy"] = json!({"rollingUpdate": limits});
    create::<DaemonSet>(&cluster, set).await;
    wait(2).await;
    let restart = json!({"spec": {"template": {"metadata": {"annotations": {"restarted": "now"}}}}});
    api::<DaemonSet>(&cluster).patch("app", &Default::default(), &Patch::Merge(restart)).await.unwrap();
    let mut serving = Vec::new();
    for _ in 0..40 {
        let pods = list::<Pod>(&cluster).await.into_iter().filter(|pod| pod.metadata.deletion_timestamp.is_none());
        serving.push(pods.filter(|pod| pod.status.as_ref().unwrap().phase.as_deref() == Some("Running")).count());
        tokio::time::sleep(std::time::Duration::from_millis(250)).await;
    }
    assert_eq!(serving.iter().min(), Some(&fewest));
    assert_eq!(get::<DaemonSet>(&cluster, "app").await["status"]["updatedNumberScheduled"], 6);
}

#[tokio::test(start_paused = true)]
async fn a_mistyped_replica_count_is_a_gap() {
    let cluster = Cluster::start().await;
    create::<Deployment>(&cluster, workload(Some(2_000_000_000), json!({}))).await;
    wait(1).await;
    assert_eq!(remarks(&cluster), ["not modelled: kubesquall does not model more than 500000 pods"]);
}

#[tokio::test(start_paused = true)]
#[ignore = "takes minutes unless built with --release"]
async fn the_largest_supported_cluster_comes_up() {
    let cluster = Cluster::builder().nodes(5000).start().await.unwrap();
    create::<Service>(
        &cluster,
        json!({"metadata": {"name": "app"}, "spec": {"selector": {"app": "app"}, "ports": [{"port": 80}]}}),
    )
    .await;
    let pods = 150_000;
    create::<Deployment>(&cluster, workload(Some(pods), json!({}))).await;
    wait(30).await;
    assert_eq!(get::<Deployment>(&cluster, "app").await["status"]["availableReplicas"], pods);
}
