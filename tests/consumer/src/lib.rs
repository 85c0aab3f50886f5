#![cfg(test)]

use k8s_openapi::api::core::v1::Namespace;

#[tokio::test(start_paused = true)]
async fn one_dev_dependency_gives_a_cluster() {
    let cluster = kubesquall::Cluster::start().await;
    let namespace = kube::Api::<Namespace>::all(cluster.client()).get("default").await.unwrap();
    assert_eq!(namespace.status.and_then(|status| status.phase).as_deref(), Some("Active"));
}
