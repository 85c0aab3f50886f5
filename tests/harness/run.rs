//! `kubesquall run`: verdicts, exit codes, replay and mistakes in files.

use std::{collections::BTreeSet, thread};

use rstest::rstest;

use crate::program::Folder;

const SUBJECT: &str = "subject: {apply: hello.yaml}\n";

fn scenario(rest: &str) -> Folder {
    Folder::with(&[("s.yaml", &format!("{SUBJECT}{rest}"))])
}

#[test]
fn a_subject_that_is_killed_between_steps_does_nothing_more() {
    let plan = "steps: [{name: first, run: [tool]}, {name: second, needs: first, run: [tool]}]";
    let scenario = "subject: {plan: plan.yaml}
given: {programs: {tool: {code: 0}}}
faults: [subject-killed: {from: {step: first, is: done}}]";
    let ran = Folder::with(&[("plan.yaml", plan), ("s.yaml", scenario)]).run("run s.yaml --trace");
    let (before, after) = ran.stderr.split_once("was started again").unwrap();
    assert!(!before.contains("step second done") && after.contains("step second done"), "{}", ran.stderr);
}

#[test]
fn the_built_in_scenarios_run_from_any_folder() {
    let folder = Folder::with(&[]);
    folder
        .run("run --name no-fault --cloud eks,civo")
        .assert(0, &["scenario  aws   civo\nno-fault  ok    ok\n", "2 passed, 0 failed"]);
    assert_eq!(folder.leftovers(), 0);
}

#[rstest]
#[case("expect: {outcome: fails}", "expected outcome `fails`, but got `succeeds`")]
#[case("faults: [image-pull-fails]\nexpect: {cause: throttled}", "named another (image-pull-fails)")]
#[case("expect: {within: 1ms}", "expected it to end within 1ms")]
#[case("expect: {says: zebra}", "expected it to say \"zebra\"")]
#[case("faults: [image-pull-fails]\nexpect: {outcome: fails, never-says: hello}", "expected it not to say")]
#[case("expect: {ready: deployment/other}", "there is no such object")]
#[case("expect: {absent: demo/svc/hello}", "expected demo/svc/hello to be absent")]
#[case("expect: {present: widget/a}", "the cluster serves no kind `widget`")]
#[case("expect: {absent: deploymnt/hello}", "the cluster serves no kind `deploymnt`")]
#[case("expect: {requests: [{match: {kind: Secrt}, count: 0}]}", "the cluster serves no kind `Secrt`")]
#[case("expect: {writes: 0}", "expected 0 writes")]
#[case("expect: {order: [{kind: Deployment}, {kind: Namespace}]}", "to be written before")]
#[case("expect: {requests: [{match: {kind: Secret, verb: patch}}]}", "expected some requests")]
#[case("expect: {steps: {apply: [done, running]}}", "expected step apply to go through [done, running]")]
#[case(
    "faults: [{container-exit: {after: 2m}}]\nexpect: {ready: deployment/hello}\nengine: {}\ntimeout: 1s",
    "got `hangs`"
)]
#[case("faults: [{throttled: {match: {kind: Ingress}}}]", "fault throttled never fired")]
#[case("faults: [latency]\ncontrol: {engine: {discovery: strict}}", "control: expected outcome `fails`")]
fn what_does_not_hold_fails_the_run(#[case] rest: &str, #[case] problem: &str) {
    scenario(rest).run("run s.yaml").assert(1, &[problem, "replay: kubesquall run s.yaml --cloud generic --seed 0"]);
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_finds_a_new_kind_after_the_clock_has_jumped() {
    let script = "set -e; sleep 5m; kubectl apply -f crd.yaml; kubectl wait --for=condition=Established -f crd.yaml
                  kubectl apply -f widget.yaml";
    Folder::with(&[
        ("s.yaml", "{subject: {command: [sh, install.sh]}, checks: []}"),
        ("install.sh", script),
        ("crd.yaml", include_str!("../../fixtures/engine/crd.yaml")),
        ("widget.yaml", "{apiVersion: example.test/v1, kind: Widget, metadata: {name: first}}"),
    ])
    .run("run s.yaml")
    .assert(0, &[]);
}

#[test]
fn a_control_may_end_before_a_later_fault_but_not_before_all() {
    let (early, late) = ("server-error: {times: 1}", "throttled: {times: 1, match: {kind: Deployment}}");
    scenario(&format!("faults: [{early}, {late}]\ncontrol: {{engine: {{retry-limit: 0s}}}}"))
        .run("run s.yaml")
        .assert(0, &[]);
    let hasty = scenario("faults: [throttled: {from: 5s}]\ncontrol: {engine: {timeout: 1ms}}");
    hasty.run("run s.yaml").assert(1, &["control: fault throttled never fired"]);
}

#[rstest]
#[case("fualts: []", &["s.yaml:2", "did you mean `faults`"])]
#[case("faults:\n  - throttled\n  - latensy", &["s.yaml:4", "did you mean `latency`"])]
#[case("faults:\n  - latency:\n      dealy: 1s", &["s.yaml:4", "did you mean `delay`"])]
#[case("faults:\n  - latency: {from: {step: aply}}", &["s.yaml:3", "did you mean `apply`"])]
#[case("expect:\n  steps: {aply: [done]}", &["s.yaml:3", "did you mean `apply`"])]
#[case("clouds: [aws, azuer]", &["s.yaml:2", "did you mean `azure`"])]
#[case("expect:\n  cause: exec-mising", &["s.yaml:3", "did you mean `exec-missing`"])]
#[case("expect:\n  ready: [hello]", &["s.yaml:3", "expected KIND/NAME"])]
#[case("given:\n  objects: [absent.yaml]", &["s.yaml:3", "cannot read absent.yaml"])]
#[case("control:\n  engine: {discovery: tolerant}", &["s.yaml:3", "must change a value"])]
fn a_mistake_is_placed_and_explained(#[case] rest: &str, #[case] texts: &[&str]) {
    scenario(rest).run("run s.yaml").assert(2, texts);
}

#[test]
fn a_fault_with_nothing_to_break_lets_the_run_go_on() {
    scenario("faults: [exec-missing]").run("run s.yaml --cloud civo").assert(0, &["exec-missing had nothing to break"]);
}

#[test]
fn a_run_of_nothing_is_not_green() {
    scenario("clouds: aws").run("run s.yaml --cloud civo").assert(3, &["1 skipped"]);
    scenario("").run("run s.yaml --name other").assert(2, &["no scenario"]);
}

#[test]
fn a_guess_that_is_not_allowed_is_inconclusive() {
    scenario("assume: false").run("run s.yaml").assert(3, &["not modelled", "example.test/hello:1.0"]);
}

#[test]
fn the_replay_command_repeats_the_run() {
    let folder = scenario("");
    let first = folder.runs("s.yaml --seed 7 --cloud gke --fault 'throttled: {times: 2}' --fault out-of-memory");
    assert_eq!(first[0]["verdict"], "failed");
    let arguments = first[0]["replay"].as_str().unwrap().strip_prefix("kubesquall run ").unwrap();
    assert_eq!(folder.runs(arguments), first);
}

#[test]
fn shards_add_up_to_the_whole() {
    let folder = scenario("clouds: [aws, civo, kind]");
    let [one, two, whole] = ["--shard 1/2", "--shard 2/2", ""].map(|shard| folder.runs(&format!("s.yaml {shard}")));
    assert_eq!([one[0].clone(), two[0].clone(), one[1].clone()].to_vec(), whole);
}

#[test]
fn seeds_replay_in_separate_busy_processes() {
    let digests = || {
        let folder = scenario(
            "clouds: aws\nfaults: [{connection-reset: {times: 2}}, {apiserver-restart: {from: {request: 6}}}]",
        );
        folder
            .runs("s.yaml --seeds 200")
            .iter()
            .map(|run| run["trace_digest"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(digests);
        (digests(), other.join().unwrap())
    });
    assert_eq!(first, second);
    assert_eq!(first.iter().collect::<BTreeSet<_>>().len(), 200);
}
