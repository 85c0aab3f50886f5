//! Tokens that the engine makes itself. Every address that it could ask is this test's own mock, or is switched off.

use std::{collections::BTreeMap, fs, path::Path};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use ring::signature::{KeyPair, RSA_PKCS1_2048_8192_SHA256, RsaKeyPair, UnparsedPublicKey};
use rstest::rstest;
use serde_json::{Value, json};
use url::Url;
use wiremock::{
    Mock, MockServer, Request, ResponseTemplate,
    matchers::{any, path},
};

use crate::{
    program::{Folder, Ran, finish},
    site::QUICK,
};

const PROGRAM: &str = env!("CARGO_BIN_EXE_kubesquall");
const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "FROMENVIRONMENT"), ("AWS_SECRET_ACCESS_KEY", "not-a-real-key")];
const PROFILES: &str = "[work]\naws_access_key_id = FROMPROFILE\naws_secret_access_key = not-a-real-key-either\n";

/// Runs the engine with no plugin on its PATH, against a mock that is the API server too.
fn apply(server: &MockServer, plugin: &str, env: Value, variables: &[(&str, &str)], files: &[(&str, &str)]) -> Ran {
    let words: Vec<&str> = plugin.split(' ').collect();
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": words[0], "args": words[1..], "env": env});
    let config = json!({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": server.uri()}}],
        "users": [{"name": "a", "user": {"exec": exec}}],
    });
    let folder = Folder::with(&[&[(".kube/config", &*config.to_string())], files].concat());
    let mut command = folder.command("apply -f hello.yaml --policy '{retry-limit: 0s}'");
    command.env_clear().env("HOME", folder.path()).env("PATH", folder.path().join("tmp"));
    command.env("AWS_EC2_METADATA_DISABLED", "true").env("NO_GCE_CHECK", "true");
    command.env("AWS_ENDPOINT_URL_STS", server.uri()).env("GCE_METADATA_HOST", server.address().to_string());
    finish(command.envs(variables.iter().copied()))
}

async fn request_to(server: &MockServer, path: &str) -> Option<Request> {
    server.received_requests().await.unwrap().into_iter().find(|request| request.url.path() == path)
}

async fn token(server: &MockServer) -> Option<String> {
    let request = request_to(server, "/api").await.or(request_to(server, "/apis").await)?;
    Some(request.headers["authorization"].to_str().unwrap().strip_prefix("Bearer ").unwrap().into())
}

async fn signed_call(server: &MockServer) -> (Url, BTreeMap<String, String>) {
    let inside =
        BASE64_URL_SAFE_NO_PAD.decode(token(server).await.unwrap().strip_prefix("k8s-aws-v1.").unwrap()).unwrap();
    let url = Url::parse(&String::from_utf8(inside).unwrap()).unwrap();
    (url.clone(), url.query_pairs().into_owned().collect())
}

#[rstest]
#[case("aws --region eu-west-1 eks get-token --cluster-name shop --output json", json!([]), "FROMENVIRONMENT", "eu-west-1.amazonaws.com")]
#[case("aws eks get-token --cluster-name=shop --profile work", json!([]), "FROMPROFILE", "ap-south-1.amazonaws.com")]
#[case("aws-iam-authenticator token -i shop", json!([{"name": "AWS_REGION", "value": "cn-north-1"}]), "FROMENVIRONMENT", "cn-north-1.amazonaws.com.cn")]
#[case("aws eks get-token --cluster-name shop", json!([{"name": "AWS_PROFILE", "value": "work"}, {"name": "AWS_ACCESS_KEY_ID", "value": ""}]), "FROMPROFILE", "ap-south-1.amazonaws.com")]
#[tokio::test]
async fn an_eks_token_follows_the_plugins_arguments(
    #[case] plugin: &str,
    #[case] env: Value,
    #[case] key: &str,
    #[case] host: &str,
) {
    let server = MockServer::start().await;
    let files = [(".aws/credentials", PROFILES), (".aws/config", "[profile work]\nregion = ap-south-1\n")];
    apply(&server, plugin, env, &KEYS, &files).assert(1, &["using the AWS credentials"]);
    let (url, query) = signed_call(&server).await;
    assert_eq!(url.origin().ascii_serialization(), format!("https://sts.{host}"));
    assert_eq!(query["X-Amz-Credential"].split('/').next(), Some(key));
    let fixed = ["Action", "Version", "X-Amz-Expires", "X-Amz-SignedHeaders"].map(|name| &*query[name]);
    assert_eq!(fixed, ["GetCallerIdentity", "2011-06-15", "60", "host;x-k8s-aws-id"]);
}

#[tokio::test]
async fn a_role_is_assumed_first() {
    let server = MockServer::start().await;
    let session = "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>FROMTHEROLE0000000</AccessKeyId>\
        <SecretAccessKey>made-up</SecretAccessKey><SessionToken>a+session/token=</SessionToken>\
        <Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>";
    Mock::given(path("/")).respond_with(ResponseTemplate::new(200).set_body_string(session)).mount(&server).await;
    let plugin = "aws eks get-token --cluster-name shop --role arn:aws:iam::123456789012:role/admin";
    apply(&server, plugin, json!([]), &KEYS, &[]).assert(1, &["using the AWS credentials"]);
    let asked = request_to(&server, "/").await.unwrap();
    let call = format!("{} {}", asked.url, String::from_utf8_lossy(&asked.body));
    assert!(call.contains("admin") && call.contains("EKSGetTokenAuth"), "{call}");
    assert_eq!(asked.headers["host"], server.address().to_string());
    let (_, query) = signed_call(&server).await;
    assert!(query["X-Amz-Credential"].starts_with("FROMTHEROLE"));
    assert_eq!(query["X-Amz-Security-Token"], "a+session/token=");
}

#[rstest]
#[case::no_credentials("aws eks get-token --cluster-name shop", &[])]
#[case::no_such_profile("aws eks get-token --cluster-name shop --profile other", &KEYS)]
#[case::unknown_argument("aws eks get-token --cluster-name shop --as someone", &KEYS)]
#[case::no_google_credentials("gke-gcloud-auth-plugin", &[])]
#[tokio::test]
async fn no_other_identity_is_tried(#[case] plugin: &str, #[case] variables: &[(&str, &str)]) {
    let server = MockServer::start().await;
    apply(&server, plugin, json!([]), variables, &[]).assert(1, &["blocked: exec-missing"]);
    assert!(server.received_requests().await.unwrap().is_empty());
}

async fn google() -> MockServer {
    let (server, granted) =
        (MockServer::start().await, json!({"access_token": "granted", "expires_in": 3599, "token_type": "Bearer"}));
    Mock::given(any()).respond_with(ResponseTemplate::new(200).set_body_json(granted)).mount(&server).await;
    server
}

#[tokio::test]
async fn a_service_accounts_key_is_exchanged_for_a_gke_token() {
    let (server, key) = (google().await, include_bytes!("throwaway-rsa.der"));
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", BASE64_STANDARD.encode(key));
    let token_uri = format!("{}/token", server.uri());
    let account = json!({"type": "service_account", "client_email": "bot@example.test", "private_key": pem, "token_uri": token_uri});
    let variables = [("GOOGLE_APPLICATION_CREDENTIALS", "key.json")];
    apply(&server, "gke-gcloud-auth-plugin", json!([]), &variables, &[("key.json", &account.to_string())]);
    assert_eq!(token(&server).await.as_deref(), Some("granted"));

    let form = request_to(&server, "/token").await.unwrap().body;
    let (_, assertion) = form_urlencoded::parse(&form).find(|(name, _)| name == "assertion").unwrap();
    let ((signed, signature), decode) =
        (assertion.rsplit_once('.').unwrap(), |part| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap());
    let pair = RsaKeyPair::from_pkcs8(key).unwrap();
    UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, pair.public_key())
        .verify(signed.as_bytes(), &decode(signature))
        .unwrap();
    let claims: Value = serde_json::from_slice(&decode(signed.split_once('.').unwrap().1)).unwrap();
    assert!(claims["scope"].as_str().unwrap().contains("userinfo.email"), "{claims}");
}

#[tokio::test]
async fn googles_metadata_service_is_asked_last_and_never_in_place_of_a_broken_key() {
    let server = google().await;
    let broken = [("NO_GCE_CHECK", ""), ("GOOGLE_APPLICATION_CREDENTIALS", "absent.json")];
    apply(&server, "gke-gcloud-auth-plugin", json!([]), &broken, &[]).assert(1, &["absent.json cannot be read"]);
    assert!(server.received_requests().await.unwrap().is_empty());
    apply(&server, "gke-gcloud-auth-plugin", json!([]), &broken[..1], &[]);
    assert_eq!(token(&server).await.as_deref(), Some("granted"));
}

fn without_plugin(folder: &Folder, cloud: &str, command: &str) -> Ran {
    folder.run(&format!("serve --cloud {cloud} --fault exec-missing -- {command}"))
}

#[rstest]
#[case("aws", "A=1", 0)]
#[case("aws", "AWS_SECRET_ACCESS_KEY=another", 1)]
#[case("aws", "AWS_SESSION_TOKEN=another", 1)]
#[case("gcp", "A=1", 0)]
#[case("gcp", "CLOUDSDK_AUTH_ACCESS_TOKEN=another", 1)]
fn the_simulated_cloud_takes_only_its_own_account(#[case] cloud: &str, #[case] change: &str, #[case] code: i32) {
    let command = format!("env {change} '{PROGRAM}' apply -f hello.yaml --no-wait {QUICK}");
    without_plugin(&Folder::with(&[]), cloud, &command).assert(code, &[if code == 0 { "done" } else { "401" }]);
}

#[test]
fn a_child_gets_a_private_kubeconfig_without_the_plugin_for_as_long_as_it_runs() {
    let keep = r#"echo "$KUBECONFIG" >path; cp -p "$KUBECONFIG" "$(dirname "$KUBECONFIG")/token" ."#;
    let folder =
        Folder::with(&[("plan.yaml", &json!({"steps": [{"name": "a", "run": ["sh", "-c", keep]}]}).to_string())]);
    without_plugin(&folder, "aws", &format!("'{PROGRAM}' bootstrap plan.yaml --state state")).assert(0, &[]);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("token").starts_with("k8s-aws-v1.") && !read("kubeconfig").contains("\"exec\""));
    for name in ["token", "kubeconfig"] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.path().join(name).metadata().unwrap()) & 0o777, 0o600);
    }
    assert!(!Path::new(read("path").trim()).parent().unwrap().exists());
}

#[rstest]
#[ignore = "needs kubectl on PATH"]
fn kubectl_works_as_a_child_where_it_fails_on_its_own(#[values("aws", "gcp")] cloud: &str) {
    let folder = Folder::with(&[("plan.yaml", "steps: [{name: a, run: [kubectl, create, configmap, a]}]")]);
    without_plugin(&folder, cloud, "kubectl create configmap a").assert(1, &["getting credentials: exec: executable"]);
    without_plugin(&folder, cloud, &format!("'{PROGRAM}' bootstrap plan.yaml --state state {QUICK}")).assert(0, &[]);
}
