//! Someone else's cluster, with a real kubelet: `scripts/control-plane` and `scripts/with-node` make it.

use std::process::Command;

use crate::{
    program::{Folder, Ran, finish},
    support::ROOT,
};

/// Runs `script` in bash, where `existing COMMAND ARGS…` is kubesquall on that cluster.
fn with_node(files: &[(&str, &str)], script: &str) -> Ran {
    let prelude = r#"set -eu; export TMPDIR=$PWD/tmp HOME=$PWD
        existing() { "$KUBESQUALL" "$1" --cluster existing --context real "${@:2}"; }"#;
    let folder = Folder::with(files);
    let mut command = Command::new(format!("{ROOT}/scripts/control-plane"));
    command.arg(format!("{ROOT}/scripts/with-node")).args(["bash", "-c", &format!("{prelude}\n{script}")]);
    let ran = finish(command.current_dir(folder.path()).env("KUBESQUALL", env!("CARGO_BIN_EXE_kubesquall")));
    ran.assert(0, &[]);
    assert_eq!(folder.leftovers(), 0);
    ran
}

const IMAGES: &str = r#"
given:
  images:
    example.test/illegal: {exits-with: 132}
    example.test/foreign: {fails: wrong-architecture}
    example.test/empty: {fails: command-not-found}
    example.test/greedy: {fails: out-of-memory}
    unpublished: {fails: image-pull-fails}
    example.test/slow: {fails: never-ready}
    example.test/operator:
      logs: ["it's up"]
      creates: [{apiVersion: v1, kind: ConfigMap, metadata: {name: made}}]
"#;

const INSPECT: &str = r#"set -eu
for name in illegal foreign empty greedy; do kubectl run $name --image example.test/$name:1 --restart Never; done
kubectl run slow --image example.test/slow:1
kubectl run unpublished --image unpublished:1
kubectl create deployment operator --image example.test/earlier:1
kubectl set image deployment/operator earlier=example.test/operator:1
kubectl wait --timeout 2m --for jsonpath={.status.phase}=Failed pod/{illegal,foreign,empty,greedy}
kubectl wait --timeout 2m --for jsonpath={.status.phase}=Running pod/slow
kubectl wait --timeout 2m --for create configmap/made
kubectl rollout status --timeout 2m deployment/operator
until kubectl get events | grep 'Failed to pull image "unpublished:1"'; do sleep 1; done
kubectl get pods -o 'jsonpath={range .items[*].status.containerStatuses[0]}{.image} {.ready} {..exitCode} {..reason}{"\n"}{end}'
kubectl logs foreign
kubectl logs --selector app=operator
kubectl exec deployment/operator -- echo through an upgrade
if kubectl get deployment/operator -o yaml | grep -i 'kubesquall\|busybox'; then exit 1; fi
"#;

#[test]
#[ignore = "needs root, a control plane and a kubelet"]
fn stand_ins_really_fail_under_their_own_names() {
    let script = "existing serve images.yaml -- bash inspect; kubectl get pods,deployments,configmaps -o name | wc -l";
    let ran = with_node(&[("images.yaml", IMAGES), ("inspect", INSPECT)], script);
    ran.assert(
        0,
        &[
            "example.test/illegal:1 false 132 Error",
            "example.test/foreign:1 false 1 Error",
            "/foreign: exec format error",
            "example.test/empty:1 false 128 StartError",
            "example.test/greedy:1 false 137 OOMKilled",
            "example.test/slow:1 false",
            "example.test/operator:1 true",
            "it's up\n",
            "through an upgrade\n",
        ],
    );
    assert!(ran.stdout.ends_with("\n1\n"), "only kube-root-ca.crt stays: {}", ran.stdout);
}

const KILLED: &str = r#"
state() { kubectl get namespaces,apiservices,configmaps,services,deployments -A -o name; kubectl get nodes -o jsonpath={..taints}; }
kubectl create namespace demo
kubectl create configmap mine --namespace demo
kubectl wait --for create --namespace demo configmap/kube-root-ca.crt
state >before

existing run terminating.yaml
existing run installs.yaml
state | diff before -

existing serve --fault unschedulable --fault apiservice-unavailable -- sh -c 'kubectl create namespace other; kill -9 $PPID' || true
"$KUBESQUALL" serve -- true
state | diff before - || true
existing serve -- true
state | diff before -
"#;

#[test]
#[ignore = "needs root, a control plane and a kubelet"]
fn what_was_there_stays_and_what_even_a_killed_run_made_goes() {
    let files = [
        ("terminating.yaml", "subject: {apply: hello.yaml}\nfaults: [namespace-terminating: {name: demo}]"),
        (
            "installs.yaml",
            "subject: {apply: hello.yaml}\nfaults: [container-exit: {times: 1}]\nexpect: {ready: deployment/hello}",
        ),
    ];
    with_node(&files, KILLED).assert(0, &["> namespace/other", "> apiservice.", "kubesquall.dev/full"]);
}
