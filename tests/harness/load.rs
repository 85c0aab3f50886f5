//! Clients that stall or vanish hold up no one else.

use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{
    Api,
    api::{Patch, WatchEvent},
};
use kubesquall::Cluster;
use serde_json::json;
use tokio::{io::AsyncWriteExt, net::TcpStream};

#[tokio::test(start_paused = true)]
async fn a_watcher_that_stops_reading_is_told_that_it_fell_behind() {
    let cluster = Cluster::builder().without_controllers().start().await.unwrap();
    let maps = Api::<ConfigMap>::default_namespaced(cluster.client());
    let map = json!({"metadata": {"name": "a"}, "data": {"padding": "x".repeat(20_000)}});
    maps.create(&Default::default(), &serde_json::from_value(map).unwrap()).await.unwrap();
    let slow = maps.watch(&Default::default(), "0").await.unwrap();
    drop(maps.watch(&Default::default(), "0").await.unwrap());

    // First enough to fill its connection, and then more changes than the cluster remembers.
    for turn in 0..11_000 {
        let change = json!({"data": {"turn": turn.to_string(), "padding": (turn < 600).then(|| "x".repeat(20_000))}});
        maps.patch_metadata("a", &Default::default(), &Patch::Merge(change)).await.unwrap();
    }
    let events: Vec<_> = slow.boxed().try_collect().await.unwrap();
    assert!(matches!(events.last(), Some(WatchEvent::Error(status)) if status.code == 410), "{} events", events.len());
}

#[tokio::test]
async fn half_sent_requests_store_nothing_and_block_no_one() {
    let cluster = Cluster::start().await;
    let listener = cluster.listen().await.unwrap();
    let mut stalled = TcpStream::connect(listener.address()).await.unwrap();
    stalled.write_all(b"\x16\x03\x01").await.unwrap();

    let _ = rustls::crypto::CryptoProvider::install_default(provider());
    let kubeconfig = kube::config::Kubeconfig::read_from(listener.kubeconfig()).unwrap();
    let config = kube::Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await.unwrap();
    let client = kube::Client::try_from(config).unwrap();
    let body = br#"{"metadata": {"name": "half"}}"#.to_vec();
    let request = http::Request::post("/api/v1/namespaces/default/configmaps").header("content-length", body.len() * 2);
    let half = client.request_text(request.body(body).unwrap());
    let answer = tokio::time::timeout(std::time::Duration::from_millis(300), half).await;
    assert!(!matches!(answer, Ok(Ok(_))), "{answer:?}");

    assert!(Api::<ConfigMap>::default_namespaced(client).get_opt("half").await.unwrap().is_none());
}

#[expect(deprecated, reason = "it is the provider that kube is built with")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
