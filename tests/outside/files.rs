//! `download`, `template` and `ssh-key`, on the real machine.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use rstest::rstest;
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::path};

use crate::{Folder, bootstrap, destroy, finish, read, saving};

/// Made by `zip` and `tar`, and summed by `sha256sum`. Each holds `LICENSE` and `bin/tool`.
async fn releases() -> MockServer {
    let server = MockServer::start().await;
    for name in ["tool.zip", "tool.tar.gz", "SHA256SUMS"] {
        let file = fs::read(format!("fixtures/outside/releases/{name}")).unwrap();
        Mock::given(path(format!("/{name}")))
            .respond_with(ResponseTemplate::new(200).set_body_bytes(file))
            .mount(&server)
            .await;
    }
    Mock::given(path("/changed/tool.zip"))
        .respond_with(ResponseTemplate::new(200).set_body_string("PK"))
        .mount(&server)
        .await;
    server
}

fn unpacking(server: &MockServer, archive: &str, member: &str) -> [Value; 1] {
    let (url, checksums) = (format!("{}/{archive}", server.uri()), format!("{}/SHA256SUMS", server.uri()));
    [json!({"download": {"url": url, "checksums": checksums, "member": member, "to": "tool"}})]
}

#[rstest]
#[tokio::test]
async fn a_member_is_fetched_once_mended_and_removed(#[values("tool.zip", "tool.tar.gz")] archive: &str) {
    let (server, folder) = (releases().await, Folder::with(&[]));
    let steps = unpacking(&server, archive, "bin/tool");
    for (is_damaged, requests) in [(false, 2), (false, 2), (true, 4)] {
        if is_damaged {
            fs::write(folder.path().join("tool"), "half").unwrap();
        }
        bootstrap(&folder, &steps).assert(0, &[]);
        assert_eq!(read(&folder, "tool"), "the tool\n");
        assert_eq!(server.received_requests().await.unwrap().len(), requests);
    }
    destroy(&folder, &steps).assert(0, &[]);
    assert!(!folder.path().join("tool").exists());
}

#[rstest]
#[case("tool.zip", "tool", "has no file tool")]
#[case("tool.tar.gz", "bin", "has no file bin")]
#[case("changed/tool.zip", "bin/tool", "checksum-mismatch")]
#[case("unlisted.zip", "bin/tool", "has no SHA-256 for unlisted.zip")]
#[tokio::test]
async fn a_bad_archive_writes_nothing(#[case] archive: &str, #[case] member: &str, #[case] says: &str) {
    let (server, folder) = (releases().await, Folder::with(&[]));
    bootstrap(&folder, &unpacking(&server, archive, member)).assert(1, &[says]);
    assert!(!folder.path().join("tool").exists());
}

fn rendering(values: Value) -> [Value; 2] {
    [json!({"template": {"folder": "t", "values": values, "keep": "KEPT"}}), saving("${steps.s0.folder}", "where")]
}

#[test]
fn a_template_is_filled_once_and_kept_in_step() {
    let files = [
        ("t/<NAME>/a", "<NAME> <OTHER> <KEPT> <b> <<EOF\r\n"),
        ("t/binary", "\0<NAME>"),
        ("t/old", ""),
        ("t/.git/HEAD", "<NO_VALUE>"),
    ];
    let (folder, steps) = (Folder::with(&files), rendering(json!({"NAME": "shop", "OTHER": "<NAME>"})));
    fs::set_permissions(folder.path().join("t/binary"), fs::Permissions::from_mode(0o755)).unwrap();
    bootstrap(&folder, &steps).assert(0, &[]);
    let rendered = folder.path().join(read(&folder, "where"));
    assert_eq!(fs::read(rendered.join("shop/a")).unwrap(), b"shop <NAME> <KEPT> <b> <<EOF\r\n");
    assert_eq!(fs::read(rendered.join("binary")).unwrap(), b"\0<NAME>");
    assert_ne!(rendered.join("binary").metadata().unwrap().permissions().mode() & 0o100, 0);
    fs::remove_file(folder.path().join("t/old")).unwrap();
    bootstrap(&folder, &steps).assert(0, &[]);
    assert!(!rendered.join("old").exists());
}

#[rstest]
#[case(json!({"NAME": "a"}), "<OTHER> at <NAME>/file:2")]
#[case(json!({"NAME": "..", "OTHER": "b"}), "out of its folder")]
#[case(json!({"NAME": "a", "OTHER": "b\nadmin: true"}), "several lines")]
fn a_template_that_cannot_be_filled_is_refused(#[case] values: Value, #[case] says: &str) {
    bootstrap(&Folder::with(&[("t/<NAME>/file", "\nkey: <OTHER>")]), &rendering(values)).assert(1, &[says]);
}

#[test]
fn a_secret_is_not_rendered() {
    let template = json!({"template": {"folder": "t", "values": {"KEY": "${steps.s0.public}", "PASS": "swordfish"}}});
    let hiding = json!({"run": {"command": ["true"], "env": {"PASSWORD": "swordfish"}}});
    bootstrap(&Folder::with(&[("t/file", "")]), &[json!({"ssh-key": {}}), hiding, template])
        .assert(1, &["<PASS> is a secret"]);
}

fn keying() -> [Value; 2] {
    [
        json!({"ssh-key": {"comment": "bot", "to": "key"}}),
        saving("${steps.s0.public}\n${steps.s0.fingerprint}", "public"),
    ]
}

#[test]
fn a_key_is_made_once_and_overwrites_nothing() {
    let folder = Folder::with(&[]);
    let file = folder.path().join("key");
    bootstrap(&folder, &keying()).assert(0, &[]);
    let first = read(&folder, "key");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::remove_file(&file).unwrap();
    bootstrap(&folder, &keying()).assert(0, &[]);
    assert_eq!(read(&folder, "key"), first);
    fs::write(&file, "my notes").unwrap();
    bootstrap(&folder, &keying()).assert(1, &["leftover"]);
    destroy(&folder, &keying()).assert(0, &[]);
    assert_eq!(read(&folder, "key"), "my notes");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_keygen_signs_with_the_key_and_agrees_on_it() {
    let folder = Folder::with(&[]);
    bootstrap(&folder, &keying()).assert(0, &[]);
    let (said, keygen) = (read(&folder, "public"), |script: &str| {
        finish(Command::new("sh").args(["-ec", script]).current_dir(folder.path()))
    });
    let (public, fingerprint) = said.split_once('\n').unwrap();
    keygen("ssh-keygen -yf key").assert(0, &[public]);
    let signing =
        "ssh-keygen -Y sign -n test -f key public; ssh-keygen -Y check-novalidate -n test -s public.sig <public";
    keygen(signing).assert(0, &["Good", fingerprint]);
}

#[rstest]
#[case(json!({"dns": {"provider": "hetzner", "zone": "a.test"}}), "expected one of the providers")]
#[case(json!({"dns": {"provider": "civo", "zone": "https://a.test"}}), "expected a `zone`")]
#[case(json!({"bucket": {"name": "A/b", "access-key": "a", "secret-key": "b"}}), "3 to 63")]
#[case(
    json!({"git-host": {"provider": "gitea", "url": "http://git.example.test", "token": "t", "owner": "o"}}),
    "expected https://"
)]
#[case(json!({"push": {"folder": ".", "url": "https://me:token@git.example.test/a"}}), "without a user")]
#[case(json!({"push": {"folder": ".", "url": "file:///a", "branch": "--force"}}), "not the name of a branch")]
#[case(json!({"template": {"folder": ".", "values": {"name": "a"}}}), "three or more capitals")]
#[case(json!({"download": {"url": "http://127.0.0.1:1/a", "to": "a"}}), "`sha256` or `checksums`")]
#[case(json!({"tofu": {"module": "${inputs.module}"}}), "unknown input")]
fn a_mistake_is_found_before_anything_runs(#[case] step: Value, #[case] says: &str) {
    bootstrap(&Folder::with(&[]), &[step]).assert(2, &["plan.yaml:1", says]);
}
