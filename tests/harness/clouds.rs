//! A cloud's profile changes what a client meets.

use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::core::v1::{ConfigMap, Node};
use kube::{Api, Client, api::WatchParams};
use kubesquall::{
    Cluster,
    fixtures::{client, cluster},
};
use rstest::rstest;
use tokio::time::{Instant, timeout};

use crate::program::Folder;

#[rstest]
#[tokio::test]
async fn the_client_fixture_outlives_its_cluster_handle(#[future(awt)] client: Client) {
    assert_eq!(Api::<Node>::all(client).list(&Default::default()).await.unwrap().items.len(), 3);
}

#[rstest]
#[tokio::test(start_paused = true)]
async fn latency_is_paid_on_each_request(
    #[future(awt)]
    #[with("civo")]
    cluster: Cluster,
) {
    let began = Instant::now();
    cluster.client().apiserver_version().await.unwrap();
    assert_eq!(began.elapsed(), Duration::from_millis(30));
}

#[rstest]
#[case("azure", false)]
#[case("aws", true)]
#[tokio::test(start_paused = true)]
async fn only_azure_drops_an_idle_watch(#[case] cloud: &str, #[case] sees_the_end: bool) {
    let maps = Api::<ConfigMap>::namespaced(cluster(cloud, 0).await.client(), "empty");
    let watch = maps.watch(&WatchParams::default().disable_bookmarks(), "0").await.unwrap();
    assert_eq!(timeout(Duration::from_secs(3600), watch.count()).await.is_ok(), sees_the_end);
}

#[test]
fn a_claim_binds_unless_the_cloud_lacks_its_driver() {
    let files = [("s.yaml", "subject: {apply: db.yaml}"), ("db.yaml", include_str!("../../fixtures/database.yaml"))];
    let runs = Folder::with(&files).runs("s.yaml --cloud gcp,aws");
    assert_eq!(runs[0]["verdict"], "passed");
    assert_eq!(runs[1]["ending"]["causes"][0], "volume-pending");
}

#[test]
fn a_profile_of_the_users_own_is_used() {
    let profile = include_str!("../../docs/clouds.md").split("```yaml").nth(1).unwrap().split("```").next().unwrap();
    let folder = Folder::with(&[("s.yaml", "subject: {apply: hello.yaml}"), ("mine.yaml", profile)]);
    folder.run("run s.yaml --cloud mine.yaml").assert(0, &["azure-reset"]);
    folder
        .run("run s.yaml --cloud mine.yaml --fault exec-missing")
        .assert(1, &["az aks install-cli", "--cloud mine.yaml"]);
}

#[rstest]
#[case("kind", "node-role.kubernetes.io/control-plane", 1)]
#[case("aws", "node-role.kubernetes.io/control-plane", 0)]
#[case("aws", "topology.kubernetes.io/zone=us-east-1b", 1)]
#[tokio::test(start_paused = true)]
async fn nodes_have_their_clouds_roles_and_zones(#[case] cloud: &str, #[case] selector: &str, #[case] count: usize) {
    let nodes = Api::<Node>::all(cluster(cloud, 0).await.client());
    assert_eq!(nodes.list(&kube::api::ListParams::default().labels(selector)).await.unwrap().items.len(), count);
}
