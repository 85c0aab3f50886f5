//! The `helm` step, with the simulated helm and with the real one.

use std::process::{Command, Stdio};

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    servers::wait_until,
    support::{Running, bootstrap, effects, fixture, kubectl, object, outcome, passing, succeeding},
};

const PLAN: &str = "given: {programs: {helm: simulated}}\nsubject: {plan: ROOT/fixtures/platform/release.yaml}\n";

/// What both must make of the chart.
fn rendered(greeting: &str) -> Value {
    json!({"greeting": greeting, "chart": "shop"})
}

#[test]
fn a_failed_first_install_runs_its_install_hook_again() {
    let result = passing(&format!(
        "{PLAN}faults: [server-error: {{match: {{kind: ConfigMap, verb: patch}}, times: 1}}]
expect:
  objects: {{configmap/shop: {{data: {}}}}}
  requests: [{{match: {{kind: Job, verb: patch}}, count: 2}}]",
        rendered("hello")
    ));
    assert!(effects(&result.trace).contains(&"delete secret/sh.helm.release.v1.shop.v1 in default"));
}

#[test]
fn a_hook_that_can_never_start_is_named_long_before_helms_timeout() {
    passing(&format!(
        "{PLAN}faults: [image-pull-fails]\nexpect: {{cause: image-pull-fails, says: job/shop-prepare, within: 40s}}"
    ));
}

#[test]
fn helm_waits_as_long_as_it_is_asked_to() {
    let fault = "throttled: {retry-after: 8, enforced: true, times: 1, match: {kind: ConfigMap, verb: patch}}";
    passing(&format!(
        "{PLAN}faults: [{fault}]\nexpect: {{requests: [{{match: {{kind: Job, verb: patch}}, count: 1}}]}}"
    ));
}

#[test]
fn a_plan_with_a_removed_api_installs_no_release() {
    let plan = PLAN.replace("release.yaml", "release-then-hello.yaml");
    passing(&format!("{plan}faults: [api-removed]\nexpect: {{cause: api-removed, writes: 0}}"));
}

#[test]
fn reads_that_lag_hold_up_neither_helm_nor_the_step() {
    passing(&format!("{PLAN}faults: [stale-read]\nexpect: {{present: configmap/shop}}"));
}

#[rstest]
#[case::before_any_record("reply-lost: {then: hangs, times: 1, match: {kind: Namespace}}")]
#[case::in_the_middle("reply-lost: {then: hangs, times: 1, match: {kind: ConfigMap}}")]
#[case::of_a_hook("watch-silent: {times: 1, match: {kind: Job}}")]
fn helm_is_not_left_waiting_for_an_answer(#[case] fault: &str) {
    passing(&format!("{PLAN}faults: [{fault}]\nexpect: {{present: configmap/shop, within: 1m}}"));
}

#[test]
fn a_server_that_never_answers_helm_is_named() {
    let fault = "reply-lost: {then: hangs, until: never, match: {kind: ConfigMap}}";
    passing(&format!("{PLAN}faults: [{fault}]\nexpect: {{cause: connection-timeout, says: gave no answer}}"));
}

#[test]
fn an_error_after_a_long_hook_is_retried() {
    let slow = PLAN.replace("programs:", "images: {'*': {exits-with: 0, exits-after: 30s}}, programs:");
    let fault = "server-error: {times: 1, match: {kind: ConfigMap, verb: patch}}";
    passing(&format!("{slow}checks: []\nengine: {{retry-limit: 20s}}\nfaults: [{fault}]"));
}

/// Runs `bootstrap` on a simulated cluster.
fn served(bootstrap: &Command, home: &TempDir, faults: &[&str]) -> (bool, String) {
    let mut serve = Command::new(bootstrap.get_program());
    serve.arg("serve").args(faults.iter().map(|fault| format!("--fault={fault}"))).env("HOME", home.path());
    // Helm must not go by it.
    serve.env("HELM_KUBECONTEXT", "elsewhere");
    outcome(serve.arg("--").arg(bootstrap.get_program()).args(bootstrap.get_args()))
}

#[rstest]
#[case::a_write("reply-lost: {then: hangs, times: 1, match: {kind: ConfigMap}}", "gave no answer")]
#[case::a_watch("watch-silent: {times: 1, match: {kind: Job}}", "")]
#[case::an_error("server-error: {times: 1, match: {kind: ConfigMap, verb: patch}}", "server-error")]
#[ignore = "needs helm"]
fn real_helm_gets_past_a_fault(#[case] fault: &str, #[case] says: &str) {
    let home = TempDir::new().unwrap();
    let (succeeded, said) = served(&bootstrap(fixture("release.yaml"), home.path(), &[]), &home, &[fault]);
    assert!(succeeded && said.contains(says), "{said}");
    assert!(!home.path().join(".kube").exists(), "helm has left a cache");
}

#[test]
#[ignore = "needs helm"]
fn many_answers_that_real_helm_misses_at_once_do_not_lift_its_deadline() {
    let home = TempDir::new().unwrap();
    let map = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: map-{{ . }} }}";
    std::fs::create_dir_all(home.path().join("chart/templates")).unwrap();
    for (file, text) in [
        ("chart/Chart.yaml", "{apiVersion: v2, name: maps, version: 1.0.0}"),
        ("chart/templates/maps.yaml", &format!("{{{{ range until 60 }}}}\n{map}\n{{{{ end }}}}")),
        ("plan.yaml", "steps: [{name: release, helm: {release: maps, chart: chart}}]"),
    ] {
        std::fs::write(home.path().join(file), text).unwrap();
    }
    let mut run = Command::new(env!("CARGO_BIN_EXE_kubesquall"));
    run.arg("bootstrap").arg(home.path().join("plan.yaml"));
    run.args(["--policy", "{answer-timeout: 2s, timeout: 20s, retry-limit: 2s}"]);
    let (_, said) = served(&run, &home, &["reply-lost: {then: hangs, until: never, match: {kind: ConfigMap}}"]);
    assert!(said.contains("failed: connection-timeout"), "{said}");
}

#[test]
#[ignore = "needs curl and jq"]
fn helms_port_answers_only_to_the_password_and_never_shows_it() {
    let home = TempDir::new().unwrap();
    let (plan, helm) = (home.path().join("plan.yaml"), home.path().join("helm"));
    let script = r#"#!/bin/sh
        server=$(jq -r '.clusters[0].cluster.server' "$KUBECONFIG")
        for base in "$server" "${server%/*}" "${server%?}"; do
          codes="$codes $(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' "$base/api/v1")"
        done
        echo "Error:$codes with ${server##*/}; cannot be imported into the current release" >&2
        exit 1"#;
    std::fs::write(&helm, script).unwrap();
    std::fs::set_permissions(&helm, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let step = json!({"name": "release", "helm": {"release": "shop", "chart": fixture("chart"), "program": helm}});
    std::fs::write(&plan, json!({"steps": [step]}).to_string()).unwrap();
    let (_, said) = served(&bootstrap(plan, home.path(), &[]), &home, &[]);
    assert!(said.contains("Error: 200 000 000 with [redacted];"), "{said}");
}

#[test]
fn a_hook_that_never_ends_is_named_at_the_timeout() {
    passing(&format!("{PLAN}faults: [never-ready]\nexpect: {{cause: never-ready, says: job/shop-prepare}}"));
}

#[test]
fn an_object_of_someone_elses_is_not_taken_into_a_release() {
    let theirs = "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}}], programs";
    passing(&format!("{}expect: {{cause: leftover, writes: 0}}", PLAN.replace("programs", theirs)));
}

#[test]
fn a_missing_helm_blocks_the_step() {
    passing("subject: {plan: ROOT/fixtures/platform/release.yaml}\nexpect: {outcome: blocked, cause: tool-missing}");
}

/// A namespace of the real cluster, and a kubeconfig that works in it.
struct Site {
    namespace: &'static str,
    home: TempDir,
}

impl Site {
    fn new(namespace: &'static str) -> Self {
        let home = TempDir::new().unwrap();
        kubectl(&format!("create namespace {namespace}"));
        let config = home.path().join("kubeconfig");
        std::fs::write(&config, kubectl("config view --raw")).unwrap();
        kubectl(&format!("--kubeconfig {} config set-context --current --namespace {namespace}", config.display()));
        Self { namespace, home }
    }

    fn run(&self, inputs: &[(&str, &str)]) -> Command {
        let mut command = bootstrap(fixture("release.yaml"), self.home.path(), inputs);
        command.env("KUBECONFIG", self.home.path().join("kubeconfig"));
        command
    }

    fn revisions(&self) -> String {
        kubectl(&format!(
            "-n {} get secrets -l owner=helm -o jsonpath={{.items[*].metadata.labels.status}}",
            self.namespace
        ))
    }

    fn get(&self, name: &str) -> Value {
        object(&format!("-n {} {name}", self.namespace))
    }
}

#[test]
#[ignore = "needs helm and a real node"]
fn real_helm_is_resumed_after_a_kill_and_then_runs_only_for_a_change() {
    let site = Site::new("helm-killed");
    let killed =
        Running(site.run(&[("hook", "sleep 600")]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until("the hook", || kubectl("-n helm-killed get jobs -o name").contains("shop-prepare"));
    drop(killed);
    assert_eq!(site.revisions(), "pending-install");

    succeeding(&mut site.run(&[]));
    assert_eq!(site.get("job/shop-prepare")["status"]["succeeded"], 1);
    let before = site.get("configmap/shop");
    assert_eq!(before["data"], rendered("hello"));
    succeeding(&mut site.run(&[]));
    assert_eq!((site.revisions(), site.get("configmap/shop")), ("deployed".into(), before));

    succeeding(&mut site.run(&[("greeting", "a: {b}, \"c\"")]));
    kubectl("-n helm-killed delete configmap/shop");
    succeeding(&mut site.run(&[("greeting", "a: {b}, \"c\"")]));
    assert_eq!(site.get("configmap/shop")["data"], rendered("a: {b}, \"c\""));
    assert_eq!(site.revisions(), "superseded superseded deployed");

    succeeding(site.run(&[]).args(["--destroy", "--yes"]));
    assert_eq!(site.revisions(), "");
}

#[test]
#[ignore = "needs helm and a real node"]
fn real_helms_hook_that_exits_132_is_named_and_anothers_release_is_left() {
    let site = Site::new("helm-refused");
    let (succeeded, said) = outcome(&mut site.run(&[("hook", "sigill")]));
    assert!(!succeeded && said.contains("job/shop-prepare") && said.contains("SIGILL"), "{said}");

    kubectl("-n helm-refused delete secrets -l owner=helm");
    let mut install = Command::new("helm");
    install
        .args(["install", "--no-hooks", "--set=greeting=theirs", "-n", site.namespace, "shop"])
        .arg(fixture("chart"));
    succeeding(install.env("HOME", site.home.path()));
    let (succeeded, said) = outcome(&mut site.run(&[]));
    assert!(!succeeded && said.contains("made by someone else"), "{said}");
    assert_eq!(site.get("configmap/shop")["data"], rendered("theirs"));
}
