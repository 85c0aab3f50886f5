//! When faults start and stop, what they match, and what they leave behind.

use std::time::Duration;

use k8s_openapi::{
    api::core::v1::{ConfigMap, Node, Secret},
    kube_aggregator::pkg::apis::apiregistration::v1::APIService,
};
use kube::{Api, Client};
use kubesquall::{
    Cluster,
    fault::{Fault, Injected},
};
use rstest::rstest;
use serde_json::{from_value, json};
use tokio::time::sleep;

async fn under(spec: &str) -> (Cluster, Client, Injected) {
    let cluster = Cluster::start().await;
    let fault = cluster.inject(spec.parse::<Fault>().unwrap()).await.unwrap();
    (cluster.clone(), cluster.client(), fault)
}

/// The status of a GET, or 0 if none came.
async fn code(client: &Client, path: &str) -> u16 {
    let request = http::Request::get(path).body(kube::client::Body::empty()).unwrap();
    client.send(request).await.map_or(0, |response| response.status().as_u16())
}

async fn create(client: &Client, name: &str) -> kube::Result<ConfigMap> {
    let map = from_value(json!({"metadata": {"name": name}})).unwrap();
    Api::default_namespaced(client.clone()).create(&Default::default(), &map).await
}

#[rstest]
#[case("server-error: {times: 2}", [500, 500, 200, 200, 200])]
#[case("server-error: {from: {request: 2}, times: 1}", [200, 500, 200, 200, 200])]
#[case("server-error: {from: 1500ms, for: 2s}", [200, 200, 500, 500, 200])]
#[case("server-error: {until: {request: 4}}", [500, 500, 500, 200, 200])]
#[case("server-error: {until: never, match: {namespace: kube-*}}", [200; 5])]
#[case("throttled: {retry-after: 2, times: 1}", [429, 200, 200, 200, 200])]
#[case("throttled: {retry-after: 2, enforced: true, times: 1}", [429; 5])]
#[case("throttled: {retry-after: 1, enforced: true, times: 2}", [429, 429, 200, 200, 200])]
#[case("throttled: {retry-after: 60, enforced: true, until: {request: 3}}", [429, 429, 200, 200, 200])]
#[case("connection-refused: {times: 3}", [0, 0, 0, 200, 200])]
#[case("connection-refused: {from: {request: 2}, for: 1500ms}", [200, 0, 0, 200, 200])]
#[case("tls-wrong-name: {times: 1}", [0, 200, 200, 200, 200])]
#[tokio::test(start_paused = true)]
async fn a_schedule_decides_which_of_five_requests_fail(#[case] spec: &str, #[case] expected: [u16; 5]) {
    let (_cluster, client, _) = under(spec).await;
    let mut codes = Vec::new();
    for _ in expected {
        codes.push(code(&client, "/api/v1/namespaces/default/configmaps").await);
        sleep(Duration::from_secs(1)).await;
    }
    assert_eq!(codes, expected);
}

#[tokio::test(start_paused = true)]
async fn a_match_finds_the_name_in_a_body() {
    let (_cluster, client, fault) = under("throttled: {match: {verb: create, kind: ConfigMap, name: b*}}").await;
    assert!(create(&client, "apple").await.is_ok());
    assert!(create(&client, "berry").await.is_err());
    assert_eq!(fault.strikes(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_enforced_wait_holds_one_request_until_it_is_lifted() {
    let (cluster, client, fault) = under("throttled: {retry-after: 600, enforced: true, times: 1}").await;
    let mut made = Vec::new();
    for name in ["first", "other", "first"] {
        made.push(create(&client, name).await.is_ok());
    }
    assert_eq!(made, [false, true, false]);
    fault.lift().await;
    create(&client, "first").await.unwrap();
    assert!(cluster.clock().elapsed() < Duration::from_secs(600));
}

#[tokio::test(start_paused = true)]
async fn objects_start_and_stop_a_fault() {
    let spec =
        "server-error: {from: {object: cm/start}, until: {object: default/configmap/stop}, match: {kind: Secret}}";
    let (_cluster, client, _) = under(spec).await;
    let mut works = Vec::new();
    for name in ["other", "start", "stop"] {
        create(&client, name).await.unwrap();
        sleep(Duration::from_millis(10)).await;
        works.push(Api::<Secret>::all(client.clone()).list(&Default::default()).await.is_ok());
    }
    assert_eq!(works, [true, false, true]);
}

#[tokio::test(start_paused = true)]
async fn lifting_faults_puts_the_cluster_back() {
    let (cluster, client, _) = under("apiservice-unavailable: {name: v1.lost.example.test}").await;
    cluster.inject(kubesquall::fault::Unschedulable::default()).await.unwrap();
    let state = async || {
        let service = Api::<APIService>::all(client.clone()).get_opt("v1.lost.example.test").await.unwrap();
        let nodes = Api::<Node>::all(client.clone()).list(&Default::default()).await.unwrap();
        (service.is_some(), nodes.iter().filter(|node| node.spec.as_ref().unwrap().taints.is_some()).count())
    };
    assert_eq!(state().await, (true, 3));
    cluster.lift_faults().await;
    assert_eq!(state().await, (false, 0));
}

#[tokio::test(start_paused = true)]
async fn a_restart_goes_through_its_phases() {
    let cluster = Cluster::start().await;
    let client = cluster.client();
    let crd = serde_saphyr::from_str(include_str!("../../fixtures/widget.yaml").split("---").nth(1).unwrap()).unwrap();
    type Crd = k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
    Api::<Crd>::all(client.clone()).create(&Default::default(), &crd).await.unwrap();
    let version = create(&client, "before").await.unwrap().metadata.resource_version.unwrap();
    sleep(Duration::from_secs(10)).await;
    cluster.inject("apiserver-restart: {from: 0s, for: 3s}".parse::<Fault>().unwrap()).await.unwrap();
    let (began, widgets) = (cluster.clock().elapsed(), "/apis/example.test/v1/widgets");
    let at = |millis| cluster.clock().sleep_until(began + Duration::from_millis(millis));

    assert_eq!([code(&client, "/readyz").await, code(&client, "/readyz").await], [0, 0]);
    at(3100).await;
    assert_eq!(code(&client, "/api/v1/namespaces").await, 200);
    assert!(cluster.clock().elapsed() - began >= Duration::from_millis(3800), "the request hangs until it serves");
    assert_eq!(code(&client, widgets).await, 503);
    assert!(client.list_api_groups().await.unwrap().groups.iter().all(|group| group.name != "example.test"));
    at(4000).await;
    let watch = format!("{widgets}?watch=1");
    assert_eq!(
        [code(&client, &watch).await, code(&client, &watch).await, code(&client, "/readyz").await],
        [429, 200, 500]
    );
    at(5100).await;
    assert_eq!(code(&client, "/readyz").await, 200);
    let old =
        http::Request::get(format!("/api/v1/configmaps?watch=1&resourceVersion={version}")).body(Vec::new()).unwrap();
    assert!(client.request_text(old).await.unwrap().contains("too old resource version"));
}

#[tokio::test(start_paused = true)]
async fn a_stale_read_misses_what_was_just_made() {
    let (_cluster, client, _) = under("stale-read: {for: 5s}").await;
    let maps = Api::<ConfigMap>::default_namespaced(client.clone());
    let sees = async || {
        let listed =
            maps.list(&Default::default()).await.unwrap().iter().any(|map| map.metadata.name.as_deref() == Some("new"));
        (maps.get_opt("new").await.unwrap().is_some(), listed)
    };
    create(&client, "new").await.unwrap();
    assert_eq!(sees().await, (false, false));
    sleep(Duration::from_secs(6)).await;
    assert_eq!(sees().await, (true, true));
}
