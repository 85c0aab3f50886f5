//! Service account tokens over time.

use k8s_openapi::api::core::v1::Secret;
use kubesquall::Cluster;
use serde_json::{Value, json};

use crate::support::{api, create, send, wait};

async fn issue(cluster: &Cluster) -> String {
    let path = "/api/v1/namespaces/default/serviceaccounts/default/token";
    let answer = send(cluster, "POST", path, json!({"spec": {"expirationSeconds": 600}})).await.unwrap();
    answer["status"]["token"].as_str().unwrap().into()
}

async fn holder(cluster: &Cluster, token: &str) -> Option<String> {
    let review = json!({"spec": {"token": token}});
    let answer = send(cluster, "POST", "/apis/authentication.k8s.io/v1/tokenreviews", review).await.unwrap();
    answer["status"]["user"]["username"].as_str().map(Into::into)
}

#[tokio::test(start_paused = true)]
async fn a_token_expires_on_the_clock_of_the_run() {
    let cluster = Cluster::start().await;
    let token = issue(&cluster).await;
    wait(590).await;
    assert_eq!(holder(&cluster, &token).await.unwrap(), "system:serviceaccount:default:default");
    wait(100).await;
    assert_eq!(holder(&cluster, &token).await, None);
}

#[tokio::test(start_paused = true)]
async fn a_token_with_another_signature_is_refused() {
    let cluster = Cluster::start().await;
    let (one, other) = (issue(&cluster).await, issue(&cluster).await);
    let spliced = format!("{}.{}", one.rsplit_once('.').unwrap().0, other.rsplit_once('.').unwrap().1);
    assert_eq!(holder(&cluster, &spliced).await, None);
}

#[tokio::test(start_paused = true)]
async fn a_token_in_a_secret_lasts_as_long_as_the_secret() {
    let cluster = Cluster::start().await;
    let metadata = json!({"name": "s", "annotations": {"kubernetes.io/service-account.name": "default"}});
    create::<Secret>(&cluster, json!({"metadata": metadata, "type": "kubernetes.io/service-account-token"})).await;
    wait(86_400).await;
    let data = api::<Secret>(&cluster).get("s").await.unwrap().data.unwrap();
    let token = String::from_utf8(data["token"].0.clone()).unwrap();
    assert_eq!(holder(&cluster, &token).await.unwrap(), "system:serviceaccount:default:default");
    send(&cluster, "DELETE", "/api/v1/namespaces/default/secrets/s", Value::Null).await.unwrap();
    assert_eq!(holder(&cluster, &token).await, None);
}
