//! Starting each kind of cluster, and saying why one cannot be had.

use std::fs;

use rstest::rstest;

use crate::{
    program::{Folder, finish},
    support::ROOT,
};

#[rstest]
#[case("--cluster existing", "--context NAME")]
#[case("--context production", "--cluster existing")]
#[case("--cluster minikube", "control-plane, kind, k3d, k3s, existing")]
#[case("--cluster control-plane --node-image node", "--node-image goes with")]
#[case("--keep", "need a real cluster")]
#[case("--compare", "needs a real cluster")]
fn flags_that_do_not_fit_are_bad_input(#[case] flags: &str, #[case] message: &str) {
    Folder::with(&[]).run(&format!("run {flags}")).assert(2, &[message]);
}

#[rstest]
#[case("control-plane", "etcd-server")]
#[case("kind", "brew install kind")]
#[case("k3d", "brew install k3d")]
fn a_missing_program_comes_with_how_to_install_it(#[case] kind: &str, #[case] advice: &str) {
    let folder = Folder::with(&[]);
    let ran = finish(folder.command(&format!("serve --cluster {kind} -- true")).env("PATH", folder.path()));
    ran.assert(3, &["is not on PATH", advice]);
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn a_docker_client_without_an_engine_is_told_apart() {
    let folder = Folder::with(&[]);
    folder.install("kind", "#!/bin/sh\n");
    let path = folder.install("docker", "#!/bin/sh\necho 'Cannot connect to the Docker daemon' >&2; exit 1");
    finish(folder.command("serve --cluster kind").env("PATH", path))
        .assert(3, &["no Docker engine answers", "Start it"]);
}

#[test]
fn a_context_that_is_not_there_is_named() {
    let folder = Folder::with(&[(".kube/config", "apiVersion: v1\nkind: Config\ncurrent-context: other")]);
    folder.run("serve --cluster existing --context absent").assert(3, &["absent"]);
}

#[test]
#[ignore = "needs a control plane"]
fn a_control_plane_skips_what_needs_pods_and_is_cleaned_between_scenarios() {
    let folder = Folder::with(&[
        ("suite/a-writes.yaml", "subject: {apply: ../hello.yaml, wait: false}\nfaults: [apiservice-unavailable]"),
        ("suite/b-waits.yaml", "subject: {apply: ../hello.yaml}"),
        (
            "suite/c-finds-none.yaml",
            &format!(
                "clouds: all\nsubject: {{apply: {ROOT}/fixtures/widget.yaml}}\nfaults: [apiserver-restart: {{for: 1s}}]\n\
             expect: {{present: widget/first, absent: [namespace/demo, demo/deployment/hello, demo/configmap/hello]}}"
            ),
        ),
    ]);
    let runs = folder.runs("suite --cluster control-plane");
    let verdicts: Vec<_> = runs.iter().map(|run| &run["verdict"]).collect();
    assert_eq!(verdicts, ["passed", "skipped", "passed"], "{runs:#?}");
    assert_eq!(runs[1]["problems"][0], "it needs pods to run, and the cluster has no node");
    assert!(runs[0]["trace_digest"].is_null());
    folder.assert_nothing_left();
}

#[test]
#[ignore = "needs a control plane"]
fn only_the_kubeconfigs_credential_acts_as_the_administrator() {
    let script = r#"set -e
        kubectl auth whoami
        kubectl --token "$(kubectl create token default)" auth whoami
        ! kubectl --token wrong get namespaces
        curl -sk "$(kubectl config view -o 'jsonpath={..server}')/api/v1/secrets""#;
    let ran = Folder::with(&[("script", script)]).run("serve --cluster control-plane -- bash script");
    ran.assert(
        0,
        &["system:masters", "system:serviceaccount:default:default", "You must be logged in", "system:anonymous"],
    );
}

/// Takes k3d's arguments, and starts a control plane.
const K3D: &str = r#"#!/bin/bash
echo "$@" >>"$HOME/calls"
case "$1 $2" in
"cluster create")
  TMPDIR=$HOME/inner "$KUBESQUALL" serve --cluster control-plane >"$HOME/inner/path" 2>"$HOME/inner/log" &
  echo $! >"$HOME/inner/pid"
  until [ -s "$HOME/inner/path" ]; do kill -0 $! || exit; sleep 0.1; done
  export KUBECONFIG=$(<"$HOME/inner/path")
  echo '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "server-0"},
    "status": {"conditions": [{"type": "Ready", "status": "True"}]}}' | kubectl create -f - ;;
"kubeconfig get") cat "$(<"$HOME/inner/path")" ;;
"cluster delete") kill "$(<"$HOME/inner/pid")"; while [ -e "$(<"$HOME/inner/path")" ]; do sleep 0.1; done ;;
esac"#;

#[test]
#[ignore = "needs a control plane"]
fn k3d_is_asked_to_create_describe_and_delete_a_cluster() {
    let folder = Folder::with(&[("inner/path", "")]);
    folder.install("docker", "#!/bin/sh\n[ $1 = version ] || [ $1 = ps ]");
    let mut command = folder.command("serve --cluster k3d --node-image example.test/k3s:1 -- kubectl get nodes");
    command.env("PATH", folder.install("k3d", K3D)).env("KUBESQUALL", env!("CARGO_BIN_EXE_kubesquall"));
    finish(&mut command).assert(0, &["server-0"]);

    let calls = fs::read_to_string(folder.path().join("calls")).unwrap();
    let [create, get, delete] = calls.lines().collect::<Vec<_>>()[..] else { panic!("{calls}") };
    let name = create.split(' ').nth(2).unwrap();
    for flag in ["--api-port=127.0.0.1:", "--kubeconfig-update-default=false", "--image=example.test/k3s:1"] {
        assert!(create.contains(flag), "{create}");
    }
    assert_eq!([get, delete], [format!("kubeconfig get {name}"), format!("cluster delete {name}")]);
    folder.assert_nothing_left();
}

#[test]
#[ignore = "needs the real k3d, and a registry for its images"]
fn the_real_k3d_runs_a_scenario() {
    let folder = Folder::with(&[]);
    folder
        .run(&format!("run {ROOT}/scenarios/no-fault.yaml --cluster k3d --compare"))
        .assert(0, &["1 of 1 runs agree"]);
    folder.assert_nothing_left();
}

#[cfg(feature = "k3s")]
#[test]
#[ignore = "needs the image of scripts/build-k3s-image"]
fn a_k3s_container_is_started_on_loopback_killed_and_removed() {
    use crate::support::{Running, containers};

    let folder = Folder::with(&[]);
    let mut command = folder.command(
        "serve --cluster k3s --node-image example.test/k3s:1 --fault 'apiserver-restart: {from: {request: 2}, for: 1s}' \
         -- bash -c 'kubectl get nodes && ! kubectl get pods && until kubectl get namespaces; do sleep 1; done'",
    );
    finish(&mut command).assert(0, &["stand-in", "kube-system"]);

    let mut running = Running::start(&mut folder.command("serve --cluster k3s --node-image example.test/k3s:1"));
    let name = folder.run_name().unwrap();
    assert!(matches!(&containers(&name)[..], [ports] if ports.starts_with("[127.0.0.1:")), "{:?}", containers(&name));
    assert_eq!(running.stop(rustix::process::Signal::INT), Some(0));
    assert_eq!(containers(&name), [""; 0]);
    folder.assert_nothing_left();
}
