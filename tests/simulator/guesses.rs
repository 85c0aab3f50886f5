//! What the simulator takes a sound install to do, and that it says so.

use k8s_openapi::api::{
    apps::v1::StatefulSet,
    batch::v1::Job,
    core::v1::{ConfigMap, PersistentVolumeClaim, Secret, Service, ServiceAccount},
    rbac::v1::{ClusterRole, ClusterRoleBinding, Role, RoleBinding},
    storage::v1::StorageClass,
};
use kube::Api;
use kubesquall::{Cluster, Image};
use rstest::rstest;
use serde_json::{from_value, json};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn an_unknown_image_is_healthy_or_completes() {
    let cluster = Cluster::start().await;
    deploy(&cluster, json!({})).await;
    run_pod(&cluster, "another", json!({})).await;
    run_job(&cluster, "Never", 0).await;
    wait(5).await;
    assert!(is_available(&cluster).await);
    assert_eq!(get::<Job>(&cluster, "app").await["status"]["succeeded"], 1);
    let mut said = remarks(&cluster);
    said.sort();
    assert_eq!(
        said,
        [format!("assumed: image {APP} runs to completion"), format!("assumed: image {APP} starts and stays healthy")]
    );
}

#[tokio::test(start_paused = true)]
async fn without_guesses_an_unknown_image_is_a_gap() {
    let cluster = Cluster::builder().assume(false).start().await.unwrap();
    assert_eq!(remarks(&cluster), [""; 0]);
    deploy(&cluster, json!({})).await;
    wait(5).await;
    assert_eq!(remarks(&cluster), [format!("not modelled: kubesquall does not model what image {APP} does")]);
}

#[rstest]
#[case::a_sound_maker(true, "create", Image::default(), true)]
#[case::no_guesses(false, "create", Image::default(), false)]
#[case::no_right_to_create(true, "get", Image::default(), false)]
#[case::a_maker_that_crashes(true, "create", Image::exiting(132), false)]
#[tokio::test(start_paused = true)]
async fn a_secret_appears_once_something_that_may_make_it_has_started(
    #[case] assume: bool,
    #[case] verb: &str,
    #[case] maker: Image,
    #[case] appears: bool,
) {
    let cluster = Cluster::builder().assume(assume).image("maker", maker).start().await.unwrap();
    let (metadata, items) = (json!({"name": "maker"}), json!([{"key": "tls.crt", "path": "crt"}]));
    create::<ServiceAccount>(&cluster, json!({"metadata": metadata})).await;
    create::<Role>(
        &cluster,
        json!({"metadata": metadata, "rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": [verb]}]}),
    )
    .await;
    let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "maker"});
    let subject = json!({"kind": "ServiceAccount", "name": "maker", "namespace": "default"});
    create::<RoleBinding>(&cluster, json!({"metadata": metadata, "roleRef": role, "subjects": [subject]})).await;
    deploy(&cluster, json!({"volumes": [{"name": "tls", "secret": {"secretName": "tls", "items": items}}]})).await;
    wait(60).await;
    assert!(!is_available(&cluster).await);

    run_pod(&cluster, "maker", json!({"serviceAccountName": "maker", "containers": [{"name": "c", "image": "maker"}]}))
        .await;
    wait(10).await;
    assert_eq!(is_available(&cluster).await, appears);
    assert_eq!(list::<Secret>(&cluster).await.len(), usize::from(appears));
    assert_eq!(remarks(&cluster).iter().any(|said| said.contains("Secret default/tls")), appears);
}

#[tokio::test(start_paused = true)]
async fn a_label_that_no_node_has_is_not_guessed() {
    let cluster = Cluster::start().await;
    deploy(&cluster, json!({"nodeSelector": {"pool": "edge"}})).await;
    wait(600).await;
    assert_eq!(state_names(&cluster), ["Pending"]);
}

#[tokio::test(start_paused = true)]
async fn an_image_creates_what_it_is_said_to() {
    let made = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "made"}, "data": {"by": "app"}});
    let cluster = cluster_where(Image { creates: vec![made], ..Image::default() }).await;
    deploy(&cluster, json!({})).await;
    wait(2).await;
    assert_eq!(get::<ConfigMap>(&cluster, "made").await["data"]["by"], "app");
}

#[tokio::test(start_paused = true)]
async fn the_cloud_supplies_volumes_and_addresses() {
    let cluster = Cluster::start().await;
    let mut set = workload(Some(2), json!({}));
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    set["spec"]["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim}]);
    create::<StatefulSet>(&cluster, set).await;
    create::<Service>(
        &cluster,
        json!({"metadata": {"name": "app"}, "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}}),
    )
    .await;
    wait(60).await;
    assert_eq!(get::<StatefulSet>(&cluster, "app").await["status"]["readyReplicas"], 2);
    assert_eq!(get::<PersistentVolumeClaim>(&cluster, "data-app-1").await["status"]["capacity"]["storage"], "1Gi");
    assert!(get::<Service>(&cluster, "app").await["status"]["loadBalancer"]["ingress"][0]["ip"].is_string());
}

#[rstest]
#[case("persistentvolumes", "Bound")]
#[case("*", "Pending")]
#[tokio::test(start_paused = true)]
async fn a_provisioner_is_one_that_may_make_volumes_but_not_everything(#[case] resource: &str, #[case] phase: &str) {
    let cluster = Cluster::start().await;
    let (metadata, how) = (json!({"name": "disks"}), Default::default());
    let class = json!({"metadata": metadata, "provisioner": "example.test/disks"});
    let role =
        json!({"metadata": metadata, "rules": [{"apiGroups": [""], "resources": [resource], "verbs": ["create"]}]});
    let binding = json!({
        "metadata": metadata,
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "disks"},
        "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": "default"}],
    });
    Api::<StorageClass>::all(cluster.client()).create(&how, &from_value(class).unwrap()).await.unwrap();
    Api::<ClusterRole>::all(cluster.client()).create(&how, &from_value(role).unwrap()).await.unwrap();
    Api::<ClusterRoleBinding>::all(cluster.client()).create(&how, &from_value(binding).unwrap()).await.unwrap();
    let claim = json!({"storageClassName": "disks", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    create::<PersistentVolumeClaim>(&cluster, json!({"metadata": metadata, "spec": claim})).await;
    deploy(&cluster, json!({})).await;
    wait(10).await;
    assert_eq!(get::<PersistentVolumeClaim>(&cluster, "disks").await["status"]["phase"], phase);
}
