//! The less usual kubeconfigs, against a listener with real TLS.

use base64::{Engine, prelude::BASE64_STANDARD};
use rstest::rstest;
use serde_json::{Value, json};

use crate::site::Site;

const PLAN: &str = "steps: [{name: login, secret: {name: login, generate: password}}]";

#[rstest]
#[case(json!({}), 1, "tls-wrong-name")]
#[case(json!({"tls-server-name": "kubernetes.default"}), 0, "")]
#[case(json!({"tls-server-name": "other.example.test"}), 1, "tls-wrong-name")]
#[case(json!({"insecure-skip-tls-verify": true, "certificate-authority-data": null}), 0, "")]
fn a_certificate_for_another_name_needs_that_name_or_no_check(
    #[case] more: Value,
    #[case] code: i32,
    #[case] cause: &str,
) {
    let site = Site::new(PLAN);
    site.inject("tls-wrong-name");
    site.edit_kubeconfig(|config| json_patch::merge(&mut config["clusters"][0]["cluster"], &more));
    site.bootstrap("").assert(code, &[cause]);
}

#[test]
fn a_plugin_may_give_a_client_certificate() {
    let site = Site::on("kind", 0, PLAN);
    let version = "client.authentication.k8s.io/v1";
    site.edit_kubeconfig(|config| {
        let user = &mut config["users"][0]["user"];
        let pem =
            |field: &str| String::from_utf8(BASE64_STANDARD.decode(user[field].as_str().unwrap()).unwrap()).unwrap();
        let status =
            json!({"clientCertificateData": pem("client-certificate-data"), "clientKeyData": pem("client-key-data")});
        site.save("credential", &json!({"apiVersion": version, "status": status}).to_string());
        *user = json!({"exec": {"apiVersion": version, "command": "cat", "args": [site.path("credential")]}});
    });
    site.bootstrap("").assert(0, &[]);
    site.edit_kubeconfig(|config| config["users"][0]["user"] = json!({}));
    site.bootstrap("").assert(1, &["system:anonymous"]);
}

#[test]
#[ignore = "needs 20 seconds on the wall clock"]
fn a_childs_token_is_renewed_while_it_runs() {
    let watch = r#"t=$(dirname "$KUBECONFIG")/token; a=$(cat "$t"); while [ "$a" = "$(cat "$t")" ]; do sleep 1; done"#;
    let site =
        Site::new(&json!({"steps": [{"name": "long", "timeout": "50s", "run": ["sh", "-c", watch]}]}).to_string());
    let version = "client.authentication.k8s.io/v1";
    let print = r#"printf '{"apiVersion": "%s", "status": {"token": "token-%s", "expirationTimestamp": "%s"}}' \
        "$0" $$ "$(date -u -d '190 seconds' +%FT%TZ)""#;
    site.edit_kubeconfig(|config| {
        config["users"][0]["user"] =
            json!({"exec": {"apiVersion": version, "command": "sh", "args": ["-c", print, version]}});
    });
    site.bootstrap("--context kubesquall").assert(0, &[]);
}
