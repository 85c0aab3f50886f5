//! Webhooks that are really called on loopback, and those behind a simulated Service.

use std::{convert::Infallible, sync::Arc, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::{Event, Pod};
use kubesquall::{Cluster, cloud::Cloud};
use parking_lot::Mutex;
use rstest::rstest;
use rustls::{ServerConfig, crypto::ring, pki_types::PrivateKeyDer};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpSocket};
use tokio_rustls::TlsAcceptor;

use crate::support::{APP, deploy, list, remarks, run_job, send, wait, workload};

const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";

/// A webhook server, and the requests that it has had.
struct Backend {
    client_config: Value,
    requests: Arc<Mutex<Vec<Value>>>,
}

fn certificate() -> rcgen::CertifiedKey<rcgen::KeyPair> {
    rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap()
}

/// `respond` gives the review's `response`, apart from its uid.
async fn backend(respond: fn(&Value) -> Value) -> Backend {
    let own = certificate();
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    #[expect(deprecated, reason = "kube uses ring too, and the other provider needs a C toolchain")]
    let config =
        ServerConfig::builder_with_provider(ring::default_provider().into()).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], key).unwrap();
    let (acceptor, listener) = (TlsAcceptor::from(Arc::new(config)), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let url = format!("https://{}/review", listener.local_addr().unwrap());
    let backend = Backend {
        client_config: json!({"url": url, "caBundle": STANDARD.encode(own.cert.pem())}),
        requests: Arc::default(),
    };
    let requests = backend.requests.clone();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let Ok(stream) = acceptor.accept(socket).await else { continue };
            let requests = &requests;
            let answer = move |request: http::Request<Incoming>| async move {
                let mut review: Value = serde_json::from_slice(&request.collect().await.unwrap().to_bytes()).unwrap();
                let request = review["request"].take();
                review["response"] = respond(&request);
                review["response"]["uid"] = request["uid"].clone();
                requests.lock().push(request);
                Ok::<_, Infallible>(http::Response::new(Full::new(Bytes::from(review.to_string()))))
            };
            let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)).await;
        }
    });
    backend
}

async fn register(cluster: &Cluster, phase: &str, resource: &str, client_config: &Value) {
    let hook = json!({
        "name": "hook.example.test", "admissionReviewVersions": ["v1"], "sideEffects": "None", "timeoutSeconds": 7,
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": [resource], "operations": ["CREATE"]}],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "default"}},
        "clientConfig": client_config,
    });
    let path = format!("/apis/admissionregistration.k8s.io/v1/{phase}webhookconfigurations");
    send(cluster, "POST", &path, json!({"metadata": {"name": "hook"}, "webhooks": [hook]})).await.unwrap();
}

async fn create_secret(cluster: &Cluster) -> Result<Value, String> {
    send(cluster, "POST", "/api/v1/namespaces/default/secrets", json!({"metadata": {"name": "s"}})).await
}

fn allow(_: &Value) -> Value {
    json!({"allowed": true})
}

fn label(_: &Value) -> Value {
    let patch = json!([{"op": "add", "path": "/metadata/annotations", "value": {"seen": "yes"}}]);
    json!({"allowed": true, "patchType": "JSONPatch", "patch": STANDARD.encode(patch.to_string())})
}

#[tokio::test]
async fn what_is_stored_is_what_the_webhooks_patched_and_saw() {
    let cluster = Cluster::builder().without_controllers().start().await.unwrap();
    let (mutating, validating) = (backend(label).await, backend(allow).await);
    register(&cluster, "mutating", "configmaps", &mutating.client_config).await;
    register(&cluster, "validating", "configmaps", &validating.client_config).await;

    let stored = send(&cluster, "POST", CONFIG_MAPS, json!({"metadata": {"generateName": "a-"}})).await.unwrap();

    assert_eq!(stored["metadata"]["annotations"], json!({"seen": "yes"}));
    let (patched, seen) = (mutating.requests.lock(), validating.requests.lock());
    assert_eq!((patched.len(), seen.len()), (1, 1));
    for key in ["name", "uid", "annotations"] {
        assert_eq!(seen[0]["object"]["metadata"][key], stored["metadata"][key]);
    }
}

#[tokio::test]
async fn a_denial_stores_nothing() {
    let cluster = Cluster::start().await;
    let deny = backend(|_| json!({"allowed": false, "status": {"code": 403, "message": "not today"}})).await;
    register(&cluster, "validating", "secrets", &deny.client_config).await;

    let refusal = create_secret(&cluster).await.unwrap_err();

    assert_eq!(refusal, r#"403 admission webhook "hook.example.test" denied the request: not today"#);
    assert!(send(&cluster, "GET", "/api/v1/namespaces/default/secrets/s", Value::Null).await.is_err());
}

#[tokio::test]
async fn a_backend_that_the_bundle_did_not_sign_is_told_nothing() {
    let cluster = Cluster::start().await;
    let mut stranger = backend(allow).await;
    stranger.client_config["caBundle"] = STANDARD.encode(certificate().cert.pem()).into();
    register(&cluster, "validating", "secrets", &stranger.client_config).await;

    assert!(create_secret(&cluster).await.unwrap_err().ends_with("x509: certificate signed by unknown authority"));
    assert!(stranger.requests.lock().is_empty());
}

#[tokio::test]
async fn a_port_that_does_not_listen_refuses() {
    let (cluster, socket) = (Cluster::start().await, TcpSocket::new_v4().unwrap());
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    register(&cluster, "mutating", "secrets", &json!({"url": format!("https://{address}")})).await;

    let expected = format!(r#"Post "https://{address}/?timeout=7s": dial tcp {address}: connect: connection refused"#);
    assert!(create_secret(&cluster).await.unwrap_err().ends_with(&expected));
}

#[tokio::test]
async fn each_pod_of_a_controller_is_reviewed_once() {
    let cluster = Cluster::start().await;
    let (mutating, validating) = (backend(label).await, backend(allow).await);
    register(&cluster, "mutating", "pods", &mutating.client_config).await;
    register(&cluster, "validating", "pods", &validating.client_config).await;

    send(&cluster, "POST", "/apis/apps/v1/namespaces/default/deployments", workload(Some(3), json!({}))).await.unwrap();
    let all_made = async {
        while list::<Pod>(&cluster).await.len() < 3 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), all_made).await.unwrap();

    let stored = list::<Pod>(&cluster).await;
    assert!(stored.iter().all(|pod| pod.metadata.annotations.is_some()));
    let mut seen: Vec<_> =
        validating.requests.lock().iter().map(|request| request["name"].as_str().map(String::from)).collect();
    seen.sort();
    assert_eq!(seen, Vec::from_iter(stored.into_iter().map(|pod| pod.metadata.name)));
    assert_eq!(mutating.requests.lock().len(), 3);
    assert!(list::<Event>(&cluster).await.iter().all(|event| event.reason.as_deref() != Some("FailedCreate")));
}

#[tokio::test]
async fn a_conversion_webhook_shapes_each_version() {
    let cluster = Cluster::start().await;
    let converter = backend(|request| {
        let mut object = request["objects"][0].clone();
        let size = object["size"].as_i64().unwrap();
        object["apiVersion"] = request["desiredAPIVersion"].clone();
        object["size"] = json!(if object["apiVersion"] == "example.test/v2" { size * 10 } else { size / 10 });
        json!({"result": {"status": "Success"}, "convertedObjects": [object]})
    })
    .await;
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"size": {"type": "integer"}}}});
    let versions =
        ["v1", "v2"].map(|name| json!({"name": name, "served": true, "storage": name == "v1", "schema": schema}));
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": converter.client_config});
    let spec = json!({
        "group": "example.test", "scope": "Cluster", "names": {"plural": "widgets", "kind": "Widget"}, "versions": versions,
        "conversion": {"strategy": "Webhook", "webhook": webhook},
    });
    let definition = json!({"metadata": {"name": "widgets.example.test"}, "spec": spec});
    send(&cluster, "POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition).await.unwrap();

    let widget = json!({"apiVersion": "example.test/v2", "kind": "Widget", "metadata": {"name": "w"}, "size": 30});
    let created = send(&cluster, "POST", "/apis/example.test/v2/widgets", widget).await.unwrap();
    let first = send(&cluster, "GET", "/apis/example.test/v1/widgets/w", Value::Null).await.unwrap();
    let listed = send(&cluster, "GET", "/apis/example.test/v2/widgets", Value::Null).await.unwrap();

    assert_eq!([&created["size"], &first["size"], &listed["items"][0]["size"]], [30, 3, 30]);
}

/// A ready backend on port 8443, registered with that CA bundle.
async fn serve_in_cluster(cluster: &Cluster, resource: &str, bundle: &str) {
    deploy(cluster, json!({})).await;
    let spec = json!({"selector": {"app": "app"}, "ports": [{"port": 443, "targetPort": 8443}]});
    send(cluster, "POST", "/api/v1/namespaces/default/services", json!({"metadata": {"name": "app"}, "spec": spec}))
        .await
        .unwrap();
    wait(30).await;
    let client_config =
        json!({"service": {"namespace": "default", "name": "app"}, "caBundle": STANDARD.encode(bundle)});
    register(cluster, "validating", resource, &client_config).await;
}

#[rstest]
#[case::trusted(false, certificate().cert.pem(), true, 0)]
#[case::assumed_injected(true, String::new(), true, 1)]
#[case::never_injected(false, String::new(), false, 0)]
#[tokio::test(start_paused = true)]
async fn a_simulated_backend_allows_if_its_ca_is_right(
    #[case] assume: bool,
    #[case] bundle: String,
    #[case] allows: bool,
    #[case] guesses: usize,
) {
    let cluster = Cluster::builder().assume(assume).image(APP, Default::default()).start().await.unwrap();
    serve_in_cluster(&cluster, "secrets", &bundle).await;

    let outcome = create_secret(&cluster).await;
    let _ = create_secret(&cluster).await;

    assert_eq!(outcome.err().map(|why| why.ends_with("signed by unknown authority")), (!allows).then_some(true));
    assert_eq!(remarks(&cluster).iter().filter(|remark| remark.contains("injected")).count(), guesses);
}

async fn behind_a_firewall() -> Cluster {
    let cloud = Cloud { reachable_ports: Some(vec![443]), ..Cloud::named("generic").unwrap() };
    Cluster::builder().cloud(cloud).start().await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_timeout_takes_its_time_and_holds_nobody_else_up() {
    let cluster = behind_a_firewall().await;
    serve_in_cluster(&cluster, "secrets", "").await;
    let began = cluster.clock().elapsed();
    let seconds = || (cluster.clock().elapsed() - began).as_secs();

    let other = async { send(&cluster, "GET", CONFIG_MAPS, Value::Null).await.map(|_| seconds()) };
    let (refusal, other) = tokio::join!(biased; create_secret(&cluster), other);

    assert!(refusal.unwrap_err().ends_with("context deadline exceeded"));
    assert_eq!((seconds(), other), (7, Ok(0)));
}

#[tokio::test(start_paused = true)]
async fn a_controller_reports_a_timeout_only_once_it_is_over() {
    let cluster = behind_a_firewall().await;
    serve_in_cluster(&cluster, "pods", "").await;
    let failures = async || {
        let events = list::<Event>(&cluster).await.into_iter();
        Vec::from_iter(
            events.filter(|event| event.reason.as_deref() == Some("FailedCreate")).filter_map(|event| event.message),
        )
    };

    run_job(&cluster, "Never", 0).await;
    wait(6).await;
    assert_eq!(failures().await, [""; 0]);
    wait(2).await;
    assert!(matches!(&failures().await[..], [message] if message.ends_with("context deadline exceeded")));
}
