//! Nothing private reaches a fixture or the terminal, and no text of a report becomes a command.

use base64::{Engine, prelude::BASE64_STANDARD};
use kubesquall::import::{Diagnosis, Options, Report, Summary};
use proptest::prelude::*;
use serde_json::json;

use crate::{
    dumps::{crashed, list, pod},
    support::{Import, assert_has, diagnose, seeded},
};

const ERROR: &str = "Error from server: admission webhook \"a.b.example.test\" denied the request:";

/// Places that give a secret away. `@@` is the secret.
const SECRET_PLACES: [&str; 25] = [
    "export DB_PASSWORD=@@",
    "+ TF_VAR_api_token='@@' tofu apply",
    "helm install a b --set auth.rootPassword=@@ --wait",
    "kubectl --token @@ get pods",
    "kubectl create secret generic a --from-literal=k=@@",
    "docker login -u ci -p @@ example.test",
    "curl -u ci:@@ https://example.test",
    "Authorization: Bearer @@",
    "cloning https://ci:@@@example.test/a.git",
    "dsn is app:@@@tcp(localhost:3306)/db",
    "GET https://example.test/a?access_token=@@&page=2",
    "{\"client_secret\": \"@@\"}",
    "{\"msg\": \"{\\\"apiKey\\\":\\\"@@\\\"}\"}",
    "    token: @@",
    "aws_secret_access_key = @@",
    "Unseal Key 2: @@",
    "the password is @@",
    "kind: Secret\ndata:\n  anything: @@\ntype: Opaque",
    "apiVersion: v1 data: a: @@ b: c kind: Secret metadata: name: d",
    "stringData:\n  file: |\n    @@",
    "cannot patch {\"data\":{\"k\":\"@@\"}}",
    "env:\n- name: ANYTHING\n  value: @@",
    "EnvVar{Name:\"ANYTHING\", Value:\"@@\"}",
    "    Environment:\n      anything:  @@\n    Mounts:",
    "-----BEGIN PRIVATE KEY-----\n@@\n-----END PRIVATE KEY-----",
];

/// Places that give away a name. `@@` is a word in lower case, and `(at)` an at sign.
const NAME_PLACES: [&str; 14] = [
    "mail @@(at)example.org or a(at)@@.com",
    "User \"oidc:@@(at)example.org\"",
    "https://@@.corp.example.com/",
    "open /home/@@/.config",
    "C:\\Users\\@@\\bin",
    "[ci(at)@@ work]$ ls",
    "Get \"https://api.@@.net:6443/\"",
    "we run it on k8s.@@.io today",
    "lookup @@ on 127.0.0.53:53",
    "image registry.@@.corp/app:1",
    "projects/@@/zones/a",
    "context gke_@@_us-east1_main",
    "arn:aws:iam::000000000000:user/@@",
    "Successfully assigned a/b to @@",
];

fn everything_shown(import: &Import) -> String {
    let summary = Summary { diagnosis: &import.diagnosis, imported: None };
    format!("{}{summary}{}", import.files(), summary.to_json())
}

fn pasted(text: &str, form: usize) -> String {
    match form {
        0 => text.into(),
        1 => text.lines().map(|line| format!("2026-01-02T03:04:05Z \x1b[31m{line}\x1b[0m\r\n")).collect(),
        _ => json!({"msg": text}).to_string(),
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_planted_secret_survives(
        secret in "[A-Za-z]{3}[0-9][A-Za-z0-9_.~+-]{4,30}[A-Z][0-9]",
        place in prop::sample::select(&SECRET_PLACES[..]),
        form in 0..3usize,
    ) {
        // The error quotes it again with nothing to give it away, and the scenario takes its message from there.
        let import = Import::of(&pasted(&format!("{}\n{ERROR} {secret} is no good\n", place.replace("@@", &secret)), form));
        let shown = everything_shown(&import);
        prop_assert!(shown.contains("is no good") && import.imported.is_some(), "{shown}");
        prop_assert!(!shown.contains(&secret[..8]) && !shown.contains(&secret[secret.len() - 8..]), "{shown}");
    }

    #[test]
    fn no_planted_name_or_address_survives(
        name in "zq[a-z]{6,12}",
        address in (11..100u8, any::<u8>(), any::<u8>()),
        account in 100_000_000_000..999_999_999_999u64,
        place in prop::sample::select(&NAME_PLACES[..]),
        form in 0..3usize,
    ) {
        let address = format!("10.{}.{}.{}", address.0, address.1, address.2 | 2);
        let line = place.replace("@@", &name).replace("(at)", "@");
        let shown = everything_shown(&Import::of(&pasted(&format!("{line}\n{ERROR} {address} is not in account {account}\n"), form)));
        prop_assert!([name, address, account.to_string()].iter().all(|value| !shown.contains(value)), "{shown}");
    }

    #[test]
    fn no_secret_of_an_object_survives(secret in "[a-z]{3}[0-9][A-Za-z0-9]{6,20}[A-Z]", place in 0..5usize) {
        let (mut pod, mut holder) = (pod("api", crashed(3, "Error")), json!({"kind": "Secret", "metadata": {"name": "keys"}}));
        let container = &mut pod["spec"]["containers"][0];
        match place {
            0 => holder["data"]["main"] = BASE64_STANDARD.encode(&secret).into(),
            1 => holder["stringData"]["main"] = secret.clone().into(),
            2 => container["env"][0]["value"] = secret.clone().into(),
            3 => container["args"] = json!(["--db-password", secret]),
            _ => container["command"] = json!(["sh", "-c", format!("login --token={secret}")]),
        }
        pod["status"]["containerStatuses"][0]["lastState"]["terminated"]["message"] = format!("{secret} is no good").into();
        let shown = everything_shown(&Import::of(&list(&[pod, holder]).to_string()));
        prop_assert!(shown.contains("is no good") && shown.contains("kind: Deployment"), "{shown}");
        prop_assert!(!shown.contains(&secret) && !shown.contains(&BASE64_STANDARD.encode(&secret)), "{shown}");
    }
}

#[test]
fn a_value_has_one_stand_in_and_what_a_scenario_needs_stays() {
    let text = "10.7.7.7 10.7.7.70 10.7.7.7 at https://api.shop.corp/ and api.shop.corp, password=swordfish swordfish\n\
        127.0.0.1 web.shop.svc metrics.k8s.io/v1beta1 webhook \"check.guard.io\" failed to get token: exec: secret \"db\"\n";
    let diagnosis = diagnose(text);
    let (first, second) = diagnosis.text.split_once('\n').unwrap();
    assert_eq!(
        first,
        "192.0.2.1 192.0.2.2 192.0.2.1 at https://host-1.example.test/ and host-1.example.test, password=redacted-1 redacted-1"
    );
    assert_eq!(second, text.split_once('\n').unwrap().1);
    assert_eq!(diagnosis.replaced, [("addresses", 2), ("host names", 1), ("secrets", 1)].into());
    assert_eq!(diagnose(&diagnosis.text).text, diagnosis.text);

    let kept = Diagnosis::of(&Report::from_text(text), &Options { keep_names: true, ..Options::default() });
    assert_eq!(kept.text, text.replace("swordfish", "redacted-1"));
}

#[test]
fn a_reports_text_stays_text() {
    let import = Import::of(
        "Unable to connect to the server: getting credentials: exec: executable reboot failed with exit code 1",
    );
    assert_has(&import.files(), &["command: credential-plugin"]);
    import.reproduced();

    let import = Import::of(&format!("{ERROR} \"}}\tsubject: {{command: [reboot]}} # ${{inputs.x}}"));
    assert_has(&import.reproduced(), &["subject: {command: [reboot]} # ${inputs.x}"]);
}
