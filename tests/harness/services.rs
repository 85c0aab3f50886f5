//! Steps that reach outside the cluster, on the real machine, and the faults that meet commands there.

use std::{fs, os::unix::fs::PermissionsExt, time::Duration};

use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kubesquall::{
    Cluster, Image,
    fault::PortForwardDrops,
    image::{Served, Serves},
};
use rstest::rstest;
use serde_json::{from_value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::path};

use crate::program::{Folder, finish};

/// Of `the tool`, from `sha256sum`.
const SHA256: &str = "6866d28d44ec66b4dc63a7183b503b39881d59d928c53edff3c5096853a659e4";

fn downloading(server: &MockServer, path: &str) -> Folder {
    let download = json!({"url": format!("{}{path}?key=signed", server.uri()), "sha256": SHA256, "to": "bin/tool", "executable": true});
    Folder::with(&[("plan.yaml", &json!({"steps": [{"name": "fetch", "download": download}]}).to_string())])
}

#[tokio::test]
async fn a_download_is_retried_redirected_and_then_skipped() {
    let server = MockServer::start().await;
    let moved = ResponseTemplate::new(302).insert_header("location", "../files/tool");
    Mock::given(path("/new/latest")).respond_with(ResponseTemplate::new(503)).up_to_n_times(1).mount(&server).await;
    Mock::given(path("/new/latest")).respond_with(moved).mount(&server).await;
    Mock::given(path("/files/tool"))
        .respond_with(ResponseTemplate::new(200).set_body_string("the tool"))
        .mount(&server)
        .await;
    let folder = downloading(&server, "/new/latest");
    let file = folder.path().join("bin/tool");
    for _ in 0..2 {
        folder.run("bootstrap plan.yaml").assert(0, &[]);
        assert_eq!(fs::read_to_string(&file).unwrap(), "the tool");
        assert_ne!(file.metadata().unwrap().permissions().mode() & 0o100, 0);
        assert_eq!(server.received_requests().await.unwrap().len(), 3);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    }
    assert_eq!(fs::read_dir(folder.path().join("bin")).unwrap().count(), 1);
}

#[rstest]
#[case(ResponseTemplate::new(200).set_body_string("another tool"), 1, "checksum-mismatch")]
#[case(ResponseTemplate::new(404), 1, "404 Not Found")]
#[case(ResponseTemplate::new(302).insert_header("location", "/tool"), 11, "redirects more than 10 times")]
#[case(ResponseTemplate::new(302).insert_header("location", "file:///tool"), 1, "redirects to something other")]
#[tokio::test]
async fn a_bad_download_writes_nothing(#[case] answer: ResponseTemplate, #[case] requests: u64, #[case] says: &str) {
    let server = MockServer::start().await;
    Mock::given(path("/tool")).respond_with(answer).expect(requests).mount(&server).await;
    let folder = downloading(&server, "/tool");
    let ran = folder.run("bootstrap plan.yaml");
    ran.assert(1, &[says]);
    assert!(!format!("{ran:?}").contains("signed"), "{ran:?}");
    assert!(!folder.path().join("bin").exists());
}

#[rstest]
#[case("run: [sh, -c, 'test -f plan.yaml']", 0, "")]
#[case(
    "run: {command: [sh, -c, 'echo $MY_TOKEN! >&2; exit 7'], env: {MY_TOKEN: sesame}, retry: false}",
    1,
    "[redacted]!"
)]
#[case("run: {command: [sh, -c, 'exit 7'], retry: false}", 1, "exit code 7")]
#[case("run: [sh, -c, 'test -f tried || { touch tried; exit 1; }']", 0, "")]
#[case("run: [sleep, '600'], timeout: 100ms", 1, "did not finish within 100ms")]
#[case("run: ./absent", 1, "tool-missing")]
#[case("run: tofu apply", 2, "as a list")]
#[case("download: {url: 'http://127.0.0.1:1/a', sha256: abc, to: a}", 2, "64 hexadecimal digits")]
#[case("vault: {url: 'http://vault.example.test'}", 2, "expected https://")]
#[case("vault: {pod: vault-0, shares: 2}", 2, "`threshold`")]
#[case("vault: {}", 2, "exactly one of `url` and `pod`")]
fn a_step_ends_as_it_should(#[case] step: &str, #[case] code: i32, #[case] says: &str) {
    let folder = Folder::with(&[("plans/plan.yaml", &format!("steps: [{{name: one, {step}}}]"))]);
    folder.run("bootstrap plans/plan.yaml").assert(code, &[says]);
}

#[test]
fn a_command_meets_a_failing_tool_and_then_the_real_one() {
    let script = "for try in 1 2; do echo input | greet 'two\n1 lines' ''; echo \"code $?\"; done";
    let folder = Folder::with(&[("bin/greet", "#!/bin/sh\necho \"$# $1 $(cat)\"; exit 4"), ("script", script)]);
    fs::set_permissions(folder.path().join("bin/greet"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command =
        folder.command("serve --fault 'tool-fails: {program: greet, code: 9, stderr: broken, times: 1}' -- sh script");
    let ran = finish(command.env("PATH", format!("{}/bin:/usr/bin:/bin", folder.path().display())));
    ran.assert(0, &["broken"]);
    assert_eq!(ran.stdout, "code 9\n2 two\n1 lines input\ncode 4\n");
}

#[tokio::test(start_paused = true)]
async fn a_port_forward_that_is_already_open_is_dropped() {
    let vault = Image { serves: Some(Serves::Service(Served::Vault)), ..Image::default() };
    let cluster = Cluster::builder().image("example.test/vault", vault).start().await.unwrap();
    let pods = Api::<Pod>::default_namespaced(cluster.client());
    let pod = json!({"metadata": {"name": "vault"}, "spec": {"containers": [{"name": "vault", "image": "example.test/vault"}]}});
    pods.create(&Default::default(), &from_value(pod).unwrap()).await.unwrap();
    tokio::time::sleep(Duration::from_secs(5)).await;
    let mut forwarder = pods.portforward("vault", &[8200]).await.unwrap();
    let (mut stream, mut answer) = (forwarder.take_stream(8200).unwrap(), [0; 1024]);
    stream.write_all(b"GET /v1/sys/health HTTP/1.1\r\nHost: vault\r\n\r\n").await.unwrap();
    assert!(stream.read(&mut answer).await.unwrap() > 0 && answer.starts_with(b"HTTP/1.1 501"));

    let fault = cluster.inject(PortForwardDrops::default()).await.unwrap();
    assert!(tokio::time::timeout(Duration::from_secs(5), forwarder.join()).await.unwrap().is_err());
    assert_eq!(fault.strikes(), 1);
}
