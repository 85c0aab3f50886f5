//! What can be done to a cluster besides sending it requests.

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{Node, Pod},
};
use kube::{Api, api::Patch};
use kubesquall::{Cluster, Controller, fault::Fault};
use serde_json::json;

use crate::support::*;

async fn inject(cluster: &Cluster, fault: &str) {
    cluster.inject(fault.parse::<Fault>().unwrap()).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_new_cluster_has_its_dns_server_ready() {
    let cluster = Cluster::start().await;
    let dns = Api::<Deployment>::namespaced(cluster.client(), "kube-system").get("coredns").await.unwrap();
    assert_eq!(dns.status.unwrap().available_replicas, Some(1));
    assert_eq!(states(&cluster), []);
}

#[tokio::test(start_paused = true)]
async fn work_piles_up_while_a_controller_is_off() {
    let cluster = Cluster::start().await;
    cluster.set_controller(Controller::Scheduler, false);
    deploy(&cluster, json!({})).await;
    wait(60).await;
    assert_eq!(state_names(&cluster), ["Pending"]);
    cluster.set_controller(Controller::Scheduler, true);
    wait(2).await;
    assert_eq!(state_names(&cluster), ["Pending", "ContainerCreating", "Running"]);
}

#[tokio::test(start_paused = true)]
async fn the_restart_after_a_fault_is_healthy() {
    let cluster = Cluster::start().await;
    inject(&cluster, "container-exit").await;
    deploy(&cluster, json!({})).await;
    wait(20).await;
    cluster.lift_faults().await;
    assert!(!is_available(&cluster).await);
    wait(30).await;
    assert!(is_available(&cluster).await);
}

#[tokio::test(start_paused = true)]
async fn pods_wait_for_a_node_to_be_ready() {
    let cluster = Cluster::start().await;
    inject(&cluster, "node-not-ready").await;
    deploy(&cluster, json!({})).await;
    wait(60).await;
    assert_eq!(state_names(&cluster), ["Pending"]);
    cluster.lift_faults().await;
    wait(3).await;
    assert!(is_available(&cluster).await);
}

#[tokio::test(start_paused = true)]
async fn pods_leave_a_tainted_node_when_their_toleration_ends() {
    let cluster = Cluster::start().await;
    deploy(&cluster, json!({"tolerations": [{"key": "drain", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 30}]})).await;
    wait(2).await;
    let before = only_pod(&cluster).await;
    let pod = get::<Pod>(&cluster, &before).await;
    let taints =
        json!({"spec": {"taints": [{"key": "drain", "effect": "NoExecute"}, {"key": "full", "effect": "NoSchedule"}]}});
    let nodes = Api::<Node>::all(cluster.client());
    nodes.patch(pod["spec"]["nodeName"].as_str().unwrap(), &Default::default(), &Patch::Merge(taints)).await.unwrap();
    wait(29).await;
    assert_eq!(only_pod(&cluster).await, before);
    wait(5).await;
    assert_ne!(only_pod(&cluster).await, before);
    assert!(is_available(&cluster).await);
}
