//! However a run ends, nothing of it stays.

use std::{
    panic::catch_unwind,
    process::{Command, Stdio},
    time::Duration,
};

use kubesquall::cluster::real::{Kind, Options, Real};
use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process};

use crate::{
    program::{Folder, finish},
    support::{KIND, Running, containers},
};

const FAILS: &str = "subject: {apply: hello.yaml, wait: false}\nexpect: {absent: deployment/hello}";

#[test]
#[ignore = "needs a control plane"]
fn a_failed_run_leaves_nothing_unless_it_is_kept() {
    let folder = Folder::with(&[("fails.yaml", FAILS)]);
    folder.run("run fails.yaml --cluster control-plane").assert(1, &["--seed 0 --cluster control-plane"]);
    folder.assert_nothing_left();

    let ran = folder.run("run fails.yaml --cluster control-plane --keep");
    let kubeconfig = ran.stderr.split_once("export KUBECONFIG=").unwrap().1.lines().next().unwrap();
    folder.run("serve -- true").assert(0, &[]);
    let found = finish(
        Command::new("kubectl")
            .args(["--kubeconfig", kubeconfig, "-n", "demo", "get", "deployments"])
            .env("HOME", folder.path()),
    );
    folder.run("clean").assert(0, &[]);
    found.assert(0, &["hello"]);
    folder.assert_nothing_left();
}

#[rstest]
#[case::ctrl_c(Signal::INT, 130)]
#[case::sigterm(Signal::TERM, 143)]
#[ignore = "needs a control plane"]
fn an_interrupted_run_leaves_nothing(#[case] signal: Signal, #[case] code: i32) {
    let folder = Folder::with(&[
        ("suite/a.yaml", "subject: {apply: ../hello.yaml, wait: false}"),
        ("suite/b.yaml", "subject: {apply: ../hello.yaml, wait: false}\nfaults: [apiserver-restart: {for: 2m}]"),
    ]);
    let run = folder.command("run suite --cluster control-plane");
    // Its first line of progress about a scenario shows that the next is under way.
    let mut shell = Command::new("bash");
    shell
        .args(["-c", r#"exec "$@" 2> >(grep --line-buffered 'a passed')"#, "-"])
        .arg(run.get_program())
        .args(run.get_args());
    let mut running = Running::start(shell.current_dir(folder.path()).env("TMPDIR", folder.path().join("tmp")));
    assert!(folder.servers() >= 3);
    assert_eq!(running.stop(signal), Some(code));
    folder.assert_nothing_left();
}

#[test]
#[ignore = "needs a control plane"]
fn the_next_run_removes_what_a_killed_one_left() {
    let folder = Folder::with(&[]);
    let mut running = Running::start(&mut folder.command("serve --cluster control-plane"));
    folder.run("serve -- true").assert(0, &[]);
    assert_eq!(folder.servers(), 4, "a run that is alive is left alone");
    running.stop(Signal::KILL);
    assert_eq!(folder.servers(), 4);
    folder.run("serve -- true").assert(0, &[]);
    folder.assert_nothing_left();
}

#[test]
#[ignore = "needs a control plane"]
fn a_panic_leaves_nothing() {
    let folder = Folder::with(&[]);
    let mut this = Command::new(std::env::current_exe().unwrap());
    this.args(["--ignored", "--exact", "--nocapture", "clean_up::unwinds_through_a_cluster"]);
    finish(this.env("TMPDIR", folder.path().join("tmp"))).assert(0, &["with the cluster up"]);
    folder.assert_nothing_left();
}

#[test]
#[ignore = "is run by a_panic_leaves_nothing, in a temporary folder of its own"]
fn unwinds_through_a_cluster() {
    let options = Options { kind: Kind::ControlPlane, context: None, node_image: None, stand_in_image: None };
    let unwound = catch_unwind(|| {
        let _real = Real::start(options, Default::default()).unwrap();
        panic!("with the cluster up");
    });
    assert_eq!(unwound.unwrap_err().downcast_ref(), Some(&"with the cluster up"));
}

#[rstest]
#[case::ctrl_c(Signal::INT)]
#[case::sigkill(Signal::KILL)]
#[ignore = "needs kind"]
fn a_kind_cluster_that_is_half_made_goes_too(#[case] signal: Signal) {
    let folder = Folder::with(&[]);
    let mut child = folder.command(&format!("serve {KIND}")).stdout(Stdio::null()).spawn().unwrap();
    let name = loop {
        assert!(child.try_wait().unwrap().is_none(), "it ended by itself");
        match folder.run_name().filter(|name| !containers(name).is_empty()) {
            Some(name) => break name,
            // Soon enough to catch the engine while it makes the container.
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait().unwrap();
    if signal == Signal::KILL {
        assert_eq!(containers(&name).len(), 1);
        folder.run("serve -- true").assert(0, &[]);
    }
    assert_eq!(containers(&name), [""; 0]);
    folder.assert_nothing_left();
}
