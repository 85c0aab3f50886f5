//! When things happen. The figures are those of a real Kubernetes 1.34.3 node, in seconds from a pod's creation.

use std::ops::RangeInclusive;

use k8s_openapi::api::{
    apps::v1::Deployment,
    batch::v1::{CronJob, Job},
    core::v1::{Event, Namespace, Pod, Secret},
};
use kube::Api;
use kubesquall::{Cluster, Image, image::Failure, period::Period};
use rstest::rstest;
use serde_json::json;

use crate::support::*;

#[track_caller]
fn assert_within(times: &[f64], expected: &[RangeInclusive<f64>]) {
    let agree = times.len() == expected.len() && times.iter().zip(expected).all(|(time, range)| range.contains(time));
    assert!(agree, "{times:?} is not within {expected:?}");
}

#[rstest]
#[case(Image::exiting(132), "Error")]
#[case(Image::failing(Failure::WrongArchitecture), "Error")]
#[case(Image::failing(Failure::CommandNotFound), "RunContainerError")]
#[case(Image::failing(Failure::OutOfMemory), "OOMKilled")]
#[tokio::test(start_paused = true)]
async fn a_crashing_container_backs_off(#[case] image: Image, #[case] state: &str) {
    let cluster = cluster_where(image).await;
    deploy(&cluster, json!({})).await;
    wait(200).await;
    assert_within(&times_of(&cluster, state), &[0.5..=2.5, 14.0..=21.0, 41.0..=49.0, 83.0..=97.0, 165.0..=186.0]);
    assert_within(
        &times_of(&cluster, "CrashLoopBackOff"),
        &[13.0..=17.0, 27.0..=36.0, 55.0..=64.0, 97.0..=112.0, 179.0..=200.0],
    );
    let pod = get::<Pod>(&cluster, &only_pod(&cluster).await).await;
    let status = &pod["status"]["containerStatuses"][0];
    assert_eq!(status["restartCount"], 5);
    assert!(
        status["state"]["waiting"]["message"].as_str().unwrap().starts_with("back-off 2m40s restarting"),
        "{status}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_failing_pull_alternates_between_its_two_reasons() {
    let cluster = cluster_where(Image::failing(Failure::ImagePullFails)).await;
    deploy(&cluster, json!({})).await;
    wait(130).await;
    assert_within(&times_of(&cluster, "ErrImagePull"), &[0.5..=2.5, 26.0..=30.0, 53.0..=58.0, 95.0..=110.0]);
    assert_within(&times_of(&cluster, "ImagePullBackOff"), &[13.0..=16.0, 41.0..=45.0, 66.0..=72.0, 110.0..=123.0]);
}

#[tokio::test(start_paused = true)]
async fn a_failing_init_container_holds_the_rest_back() {
    let cluster = cluster_where(Image::exiting(1)).await;
    deploy(&cluster, json!({"initContainers": [{"name": "first", "image": APP}]})).await;
    wait(15).await;
    assert_eq!(state_names(&cluster), ["Pending", "Init:0/1", "Init:Error", "Init:CrashLoopBackOff"]);
}

#[tokio::test(start_paused = true)]
async fn a_job_waits_longer_for_each_new_pod() {
    let cluster = cluster_where(Image::exiting(132)).await;
    run_job(&cluster, "Never", 6).await;
    wait(200).await;
    assert_within(&times_of(&cluster, "Pending"), &[0.0..=0.5, 10.0..=11.5, 30.0..=32.0, 70.0..=72.0, 150.0..=152.0]);
}

#[rstest]
#[case("Never", 32, 35, 3)]
#[case("OnFailure", 14, 21, 0)]
#[tokio::test(start_paused = true)]
async fn a_job_gives_up(#[case] policy: &str, #[case] not_yet: u64, #[case] by: u64, #[case] pods_left: usize) {
    let cluster = cluster_where(Image::exiting(132)).await;
    run_job(&cluster, policy, 2).await;
    wait(not_yet).await;
    assert_eq!(condition(&get::<Job>(&cluster, "app").await, "Failed"), None);
    wait(by - not_yet).await;
    assert_eq!(condition(&get::<Job>(&cluster, "app").await, "Failed").unwrap(), "True/BackoffLimitExceeded");
    assert_eq!(list::<Pod>(&cluster).await.len(), pods_left);
}

#[tokio::test(start_paused = true)]
async fn a_container_that_dies_later_passes_for_a_finished_rollout() {
    let cluster = cluster_where(Image { exits_after: Some(Period::seconds(2)), ..Image::exiting(1) }).await;
    deploy(&cluster, json!({})).await;
    wait(2).await;
    assert!(is_available(&cluster).await);
    wait(700).await;
    assert!(!is_available(&cluster).await);
    assert_eq!(
        condition(&get::<Deployment>(&cluster, "app").await, "Progressing").unwrap(),
        "True/NewReplicaSetAvailable"
    );
}

#[tokio::test(start_paused = true)]
async fn a_missing_secret_runs_out_the_deadline_and_is_noticed_when_it_comes() {
    let cluster = Cluster::start().await;
    deploy(
        &cluster,
        json!({"containers": [{"name": "app", "image": APP, "envFrom": [{"secretRef": {"name": "db"}}]}]}),
    )
    .await;
    let progress = async || condition(&get::<Deployment>(&cluster, "app").await, "Progressing").unwrap();
    wait(599).await;
    assert_eq!(progress().await, "True/ReplicaSetUpdated");
    wait(3).await;
    assert_eq!(progress().await, "False/ProgressDeadlineExceeded");
    create::<Secret>(&cluster, json!({"metadata": {"name": "db"}})).await;
    wait(5).await;
    assert_eq!(progress().await, "True/NewReplicaSetAvailable");
}

#[tokio::test(start_paused = true)]
async fn a_readiness_probe_waits_for_its_first_turn() {
    let cluster = Cluster::start().await;
    let probe = json!({"tcpSocket": {"port": 80}, "initialDelaySeconds": 20});
    deploy(&cluster, json!({"containers": [{"name": "app", "image": APP, "readinessProbe": probe}]})).await;
    wait(20).await;
    assert!(!is_available(&cluster).await);
    wait(2).await;
    assert!(is_available(&cluster).await);
}

#[tokio::test(start_paused = true)]
async fn a_namespace_goes_five_seconds_after_its_deletion() {
    let cluster = Cluster::start().await;
    let namespaces = Api::<Namespace>::all(cluster.client());
    let doomed = serde_json::from_value(json!({"metadata": {"name": "doomed"}})).unwrap();
    namespaces.create(&Default::default(), &doomed).await.unwrap();
    namespaces.delete("doomed", &Default::default()).await.unwrap();
    wait(4).await;
    assert!(namespaces.get_opt("doomed").await.unwrap().is_some());
    wait(2).await;
    assert!(namespaces.get_opt("doomed").await.unwrap().is_none());
}

#[tokio::test(start_paused = true)]
async fn events_are_counted_and_expire() {
    let cluster = cluster_where(Image::exiting(1)).await;
    run_pod(&cluster, "app", json!({})).await;
    wait(200).await;
    let events = list::<Event>(&cluster).await;
    let started: Vec<_> =
        events.iter().filter(|event| event.reason.as_deref() == Some("Started")).map(|event| event.count).collect();
    assert_eq!(started, [Some(6)]);
    api::<Pod>(&cluster).delete("app", &Default::default()).await.unwrap();
    wait(3500).await;
    assert!(!list::<Event>(&cluster).await.is_empty());
    wait(101).await;
    assert_eq!(list::<Event>(&cluster).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_cron_job_runs_on_time_and_keeps_three_jobs() {
    let cluster = Cluster::start().await;
    let job = json!({"spec": {"template": {"spec": spec(json!({"restartPolicy": "Never"}))}}});
    create::<CronJob>(
        &cluster,
        json!({"metadata": {"name": "app"}, "spec": {"schedule": "*/10 * * * *", "jobTemplate": job}}),
    )
    .await;
    wait(3100).await;
    assert_eq!(times_of(&cluster, "Pending"), [600.0, 1200.0, 1800.0, 2400.0, 3000.0]);
    assert_eq!(list::<Job>(&cluster).await.len(), 3);
}

#[tokio::test]
async fn the_wall_clock_shows_the_same_states_in_the_same_order() {
    let cluster = cluster_where(Image::exiting(1)).await;
    deploy(&cluster, json!({})).await;
    while states(&cluster).len() < 6 {
        // The cluster's own delays come to a third of a second here; unhurried, they would be half a minute.
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    assert_eq!(
        state_names(&cluster)[..6],
        ["Pending", "ContainerCreating", "Error", "CrashLoopBackOff", "Error", "CrashLoopBackOff"]
    );
}
