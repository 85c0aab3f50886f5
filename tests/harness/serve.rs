//! `kubesquall serve`: what a command gets, and what is left afterwards.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::{Child, Stdio},
};

use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process};

use crate::program::{Folder, finish};

const PROGRAM: &str = env!("CARGO_BIN_EXE_kubesquall");

fn start(folder: &Folder) -> (Child, PathBuf) {
    let mut child = folder.command("serve").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (child, line.into())
}

#[test]
fn stdout_and_the_exit_code_are_the_commands() {
    let folder = Folder::with(&[]);
    let ran = folder.run("serve -- sh -c 'echo only this; exit 7'");
    assert_eq!((ran.code, ran.stdout.as_str(), folder.leftovers()), (7, "only this\n", 0));
    folder.run("serve -- no-such-program").assert(2, &["cannot run no-such-program"]);
}

#[rstest]
fn the_engine_installs_over_a_real_socket(#[values("generic", "aws", "civo")] cloud: &str) {
    let faults = "--fault 'apiserver-restart: {from: {request: 2}, for: 100ms}' --fault token-expires";
    let ran =
        Folder::with(&[]).run(&format!("serve --cloud {cloud} {faults} -- {PROGRAM} apply -f hello.yaml --no-wait"));
    ran.assert(0, &["retries"]);
    assert!(!ran.stderr.contains("never fired"), "{}", ran.stderr);
}

#[test]
fn a_cloud_cli_is_a_stand_in_or_absent() {
    let script = "#!/bin/sh\necho \"the user's own $0\"\n";
    let folder = Folder::with(&[("bin/aws", script), ("bin/other", script)]);
    for name in ["aws", "other"] {
        fs::set_permissions(folder.path().join("bin").join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let run = |arguments: &str| finish(folder.command(arguments).env("PATH", folder.path().join("bin")));
    run("serve -- other").assert(0, &["the user's own"]);
    run("serve -- /bin/sh -c aws").assert(127, &["not found"]);
    run("serve --cloud aws -- aws").assert(0, &["ExecCredential", "k8s-aws-v1."]);
    run("serve --cloud aws --fault exec-missing -- /bin/sh -c aws").assert(127, &["not found"]);
    run("serve --cloud aws --fault exec-fails -- aws").assert(255, &["Unable to locate credentials"]);
}

#[rstest]
fn a_signal_leaves_no_key_behind(#[values(Signal::INT, Signal::TERM)] signal: Signal) {
    let folder = Folder::with(&[]);
    let (mut child, kubeconfig) = start(&folder);
    assert_eq!(kubeconfig.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    kill_process(Pid::from_child(&child), signal).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn the_next_run_removes_what_a_kill_left_and_nothing_in_use() {
    let folder = Folder::with(&[]);
    let (mut child, kubeconfig) = start(&folder);
    folder.run("serve -- true").assert(0, &[]);
    assert!(kubeconfig.exists());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(kubeconfig.exists());
    folder.run("serve -- true").assert(0, &[]);
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn a_scenario_is_staged_without_a_subject() {
    let folder = Folder::with(&[("s.yaml", "faults: [admission-denied]")]);
    folder.run(&format!("serve s.yaml -- {PROGRAM} apply -f hello.yaml")).assert(1, &["admission-denied"]);
}
