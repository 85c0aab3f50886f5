//! The API server's limits, caches and timers, and what it does with nonsense.

use std::time::Duration;

use http::{Request, StatusCode, header};
use http_body_util::BodyExt;
use kubesquall::Cluster;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::support::{remarks, wait};

const SETTINGS: &str = "/api/v1/namespaces/default/configmaps";
const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const WIDGETS: &str = "/apis/example.test/v1/widgets";
const JSON: &str = "application/json";

async fn bare() -> Cluster {
    Cluster::builder().nodes(0).start().await.unwrap()
}

async fn exchange(cluster: &Cluster, request: Request<Vec<u8>>) -> (http::response::Parts, Vec<Value>) {
    let (parts, body) = cluster.client().send(request.map(Into::into)).await.unwrap().into_parts();
    let text = body.collect().await.unwrap().to_bytes();
    (parts, serde_json::Deserializer::from_slice(&text).into_iter().flatten().collect())
}

async fn send(cluster: &Cluster, method: &str, path: &str, content_type: &str, body: Vec<u8>) -> (u16, Value) {
    let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, content_type);
    let (parts, values) = exchange(cluster, request.body(body).unwrap()).await;
    (parts.status.as_u16(), values.into_iter().next().unwrap_or_default())
}

async fn post(cluster: &Cluster, path: &str, object: Value) -> (u16, Value) {
    send(cluster, "POST", path, JSON, object.to_string().into()).await
}

/// Everything that the path gives, to the end of a watch.
async fn read(cluster: &Cluster, path: &str) -> Vec<Value> {
    exchange(cluster, Request::get(path).body(Vec::new()).unwrap()).await.1
}

async fn define_widgets(cluster: &Cluster) {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let spec = json!({
        "group": "example.test",
        "scope": "Cluster",
        "names": {"plural": "widgets", "kind": "Widget"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
    });
    assert_eq!(
        post(cluster, DEFINITIONS, json!({"metadata": {"name": "widgets.example.test"}, "spec": spec})).await.0,
        201
    );
    wait(1).await;
}

fn widget(name: &str, bytes: usize) -> Value {
    json!({"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": name}, "filler": "a".repeat(bytes)})
}

#[tokio::test(start_paused = true)]
async fn discovery_is_not_sent_again_until_it_changes() {
    let cluster = bare().await;
    let ask = async |tag: &str| {
        let aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
        let request = Request::get("/apis").header(header::ACCEPT, aggregated).header(header::IF_NONE_MATCH, tag);
        exchange(&cluster, request.body(Vec::new()).unwrap()).await.0
    };
    let tag = ask("").await.headers[header::ETAG].to_str().unwrap().to_owned();
    assert_eq!(ask(&tag).await.status, StatusCode::NOT_MODIFIED);
    define_widgets(&cluster).await;
    assert_eq!(ask(&tag).await.status, StatusCode::OK);
}

#[tokio::test(start_paused = true)]
async fn creations_are_held_while_a_definition_is_new() {
    let cluster = bare().await;
    define_widgets(&cluster).await;
    for (name, held) in [("early", 2), ("late", 0)] {
        let began = Instant::now();
        assert_eq!(post(&cluster, WIDGETS, widget(name, 0)).await.0, 201);
        assert_eq!(began.elapsed().as_secs(), held, "{name}");
        wait(5).await;
    }
}

#[tokio::test(start_paused = true)]
async fn large_objects_meet_etcds_limit_and_then_the_servers() {
    let cluster = bare().await;
    define_widgets(&cluster).await;
    assert_eq!(post(&cluster, WIDGETS, widget("a", 1_500_000)).await.0, 201);
    assert_eq!(post(&cluster, WIDGETS, widget("b", 1_600_000)).await.1["message"], "etcdserver: request is too large");
    assert_eq!(post(&cluster, WIDGETS, widget("c", 3_200_000)).await.0, 413);
}

#[tokio::test(start_paused = true)]
async fn moves_cannot_nest_a_value_without_end() {
    let cluster = bare().await;
    define_widgets(&cluster).await;
    post(&cluster, WIDGETS, widget("a", 0)).await;
    let wrap = [
        json!({"op": "add", "path": "/outer", "value": {}}),
        json!({"op": "move", "from": "/filler", "path": "/outer/inner"}),
        json!({"op": "move", "from": "/outer", "path": "/filler"}),
    ];
    for (levels, code) in [(10, 200), (3000, 422)] {
        let patch = serde_json::to_vec(&Vec::from_iter(wrap.iter().cycle().take(3 * levels))).unwrap();
        assert_eq!(
            send(&cluster, "PATCH", &format!("{WIDGETS}/a"), "application/json-patch+json", patch).await.0,
            code
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_ends_with_its_definition() {
    let cluster = bare().await;
    define_widgets(&cluster).await;
    post(&cluster, WIDGETS, widget("a", 0)).await;
    let (began, path) = (Instant::now(), format!("{WIDGETS}?watch=true"));
    let (events, _) = tokio::join!(biased; read(&cluster, &path), async {
        wait(1).await;
        send(&cluster, "DELETE", &format!("{DEFINITIONS}/widgets.example.test"), JSON, Vec::new()).await
    });
    assert_eq!(events.iter().map(|event| event["type"].clone()).collect::<Value>(), json!(["ADDED", "DELETED"]));
    assert!(began.elapsed() < Duration::from_secs(60));
}

#[tokio::test(start_paused = true)]
async fn bookmarks_come_each_minute_and_just_before_the_end() {
    let cluster = bare().await;
    let start = read(&cluster, SETTINGS).await[0]["metadata"]["resourceVersion"].as_str().unwrap().to_owned();
    post(&cluster, "/api/v1/namespaces/default/secrets", json!({"metadata": {"name": "elsewhere"}})).await;
    let events =
        read(&cluster, &format!("{SETTINGS}?watch=1&allowWatchBookmarks=1&timeoutSeconds=150&resourceVersion={start}"))
            .await;
    assert_eq!(events.iter().map(|event| event["type"].clone()).collect::<Value>(), json!(vec!["BOOKMARK"; 3]));
    assert_ne!(events[0]["object"]["metadata"]["resourceVersion"], start);
}

#[tokio::test(start_paused = true)]
async fn pages_across_namespaces_follow_etcds_order() {
    let cluster = bare().await;
    for namespace in ["a", "a-b", "ab"] {
        post(&cluster, "/api/v1/namespaces", json!({"metadata": {"name": namespace}})).await;
        for name in ["x", "y"] {
            post(&cluster, &format!("/api/v1/namespaces/{namespace}/secrets"), json!({"metadata": {"name": name}}))
                .await;
        }
    }
    let (mut seen, mut token) = (Vec::new(), Some(String::new()));
    while let Some(from) = token {
        let page = read(&cluster, &format!("/api/v1/secrets?limit=1&continue={from}")).await.remove(0);
        seen.push(page["items"][0]["metadata"]["namespace"].clone());
        token = page["metadata"]["continue"].as_str().map(String::from);
    }
    assert_eq!(seen, ["a-b", "a-b", "a", "a", "ab", "ab"]);
}

#[tokio::test(start_paused = true)]
async fn what_is_not_modelled_is_a_gap() {
    let cluster = bare().await;
    assert_eq!(read(&cluster, "/api/v1/namespaces/default/services/kubernetes/proxy/a").await[0]["code"], 501);
    assert!(remarks(&cluster).concat().contains("services/proxy"));
}

/// Any value, built from words that mean something to one parser or another.
fn nonsense(rng: &mut fastrand::Rng, depth: usize) -> Value {
    const WORDS: &str = "metadata name labels finalizers managedFields fieldsV1 template spec containers env ports \
        containerPort creationTimestamp $patch delete replace $retainKeys $setElementOrder/env \
        $deleteFromPrimitiveList/finalizers op path from value add move copy /metadata /template/spec/containers/-1 é";
    let word = |rng: &mut fastrand::Rng| rng.choice(WORDS.split(' ').collect::<Vec<_>>()).unwrap().to_owned();
    match rng.u8(..if depth == 0 { 4 } else { 9 }) {
        0 => Value::Null,
        1 => rng.i64(..).into(),
        2 | 3 => word(rng).into(),
        4 | 5 => (0..rng.u8(..3)).map(|_| nonsense(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..4)).map(|_| (word(rng), nonsense(rng, depth - 1))).collect(),
    }
}

#[tokio::test(start_paused = true)]
async fn nonsense_is_answered_and_leaves_the_object_sound() {
    const TEMPLATES: &str = "/api/v1/namespaces/default/podtemplates";
    let (cluster, mut rng, path) = (bare().await, fastrand::Rng::with_seed(1), format!("{TEMPLATES}/a?fieldManager=m"));
    let template = json!({"spec": {"containers": [{"name": "c", "image": "i", "env": [{"name": "A"}]}]}});
    post(&cluster, TEMPLATES, json!({"metadata": {"name": "a"}, "template": template})).await;
    for _ in 0..80 {
        let mut patch = json!({"apiVersion": "v1", "kind": "PodTemplate", "metadata": {}, "template": template});
        let place =
            rng.choice(["/metadata", "/template/spec/containers/0", "/template/spec/containers/0/env"]).unwrap();
        *patch.pointer_mut(place).unwrap() = nonsense(&mut rng, 3);
        for kind in ["merge-patch+json", "strategic-merge-patch+json", "apply-patch+yaml"] {
            send(&cluster, "PATCH", &path, &format!("application/{kind}"), patch.to_string().into()).await;
        }
        let operation = json!([{"op": nonsense(&mut rng, 0), "path": nonsense(&mut rng, 0), "from": "/template"}]);
        send(&cluster, "PATCH", &path, "application/json-patch+json", operation.to_string().into()).await;

        let message: Vec<u8> = (0..rng.u8(..24)).map(|_| rng.choice([0, 1, 2, 8, 10, 18, 26, 255]).unwrap()).collect();
        let body = [b"k8s\0\x12", &[message.len() as u8][..], &message].concat();
        assert_ne!(send(&cluster, "POST", TEMPLATES, "application/vnd.kubernetes.protobuf", body).await.0, 201);
        let selector: String =
            (0..5).map(|_| rng.choice(["a", "in", "+", "(", ")", ",", "!", "=", "%5C"]).unwrap()).collect();
        for kind in ["label", "field"] {
            let (code, _) =
                send(&cluster, "GET", &format!("{TEMPLATES}?{kind}Selector={selector}"), JSON, Vec::new()).await;
            assert!(matches!(code, 200 | 400), "{selector}: {code}");
        }
    }
    serde_json::from_value::<k8s_openapi::api::core::v1::PodTemplate>(read(&cluster, &path).await.remove(0)).unwrap();
}
