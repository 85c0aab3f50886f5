//! The journal's file, its lock, and what a rerun makes of it.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

use http::Method;
use rstest::rstest;

use crate::{
    program::finish,
    site::{Site, config_map, eventually},
};

const STATE: &str = "--state state";

const ONCE: &str = r#"
inputs: {word: {default: one}, key: {secret: true, default: open-sesame}}
steps:
  - name: count
    once: true
    run: {command: [sh, -c, 'echo "$0" >>log', "${inputs.word}"], env: {KEY: "${inputs.key}"}}
"#;

fn settings(count: usize) -> String {
    let objects: Vec<String> = (0..count).map(|number| config_map(&format!("map-{number}"))).collect();
    format!("steps: [{{name: settings, apply: {{objects: [{}]}}}}]", objects.join(", "))
}

#[test]
fn a_step_marked_once_runs_again_only_when_it_or_its_inputs_change() {
    let site = Site::new(ONCE);
    site.bootstrap("").assert(0, &[]);
    site.bootstrap("").assert(0, &["in an earlier run"]);
    site.bootstrap("--status --input word=two").assert(0, &["have changed since"]);
    site.bootstrap("--input word=two").assert(0, &[]);
    site.save("plan.yaml", &ONCE.replace("$0", "$0!"));
    site.bootstrap("--input word=two").assert(0, &[]);
    assert_eq!(site.read("log"), "one\ntwo\ntwo!\n");
}

#[rstest]
fn nothing_is_skipped_on_another_cluster(#[values("", "instance: one\n")] instance: &str) {
    let (site, other) = (Site::new(&format!("{instance}{ONCE}")), Site::on("generic", 1, ""));
    site.bootstrap("").assert(0, &[]);
    site.point_at(&other);
    site.bootstrap("").assert(0, &[]);
    assert_eq!(site.read("log"), "one\none\n");
}

#[test]
fn a_named_journal_is_refused_for_another_cluster_or_plan() {
    let (site, other) = (Site::new(&settings(1)), Site::on("generic", 1, ""));
    site.bootstrap(STATE).assert(0, &[]);
    site.point_at(&other);
    site.bootstrap(STATE).assert(1, &["journal-unusable", "belongs to the cluster at"]);
    assert_eq!(other.writes(), [""; 0]);
    site.save("other.yaml", ONCE);
    site.folder.run("bootstrap other.yaml --state state").assert(1, &["belongs to another plan"]);
    assert_eq!(site.read("log"), "");
}

#[test]
fn the_journal_is_private_and_holds_no_secret_input() {
    let site = Site::new(ONCE);
    site.bootstrap(STATE).assert(0, &[]);
    let mode = |name| site.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("state"), mode("state/journal")), (0o700, 0o600));
    let journal = site.read("state/journal");
    assert!(journal.starts_with("{\"format\":1}\n") && !journal.contains("open-sesame"), "{journal}");
}

#[test]
fn the_intent_is_on_record_before_the_effect_and_the_result_after() {
    let site = Site::new("steps: [{name: peek, run: [cp, state/journal, seen]}]");
    site.bootstrap(STATE).assert(0, &[]);
    let seen = site.read("seen");
    assert!(seen.lines().last().unwrap().starts_with(r#"{"intent":{"step":"peek""#), "{seen}");
    assert!(site.read("state/journal")[seen.len()..].starts_with(r#"{"result":{"step":"peek""#));
}

#[rstest]
#[case::torn("{\"end\":{\"st")]
#[case::zeroed("\0\0\0\n\0\0")]
fn a_damaged_end_is_dropped(#[case] end: &str) {
    let site = Site::new(ONCE);
    site.bootstrap(STATE).assert(0, &[]);
    site.save("state/journal", &(site.read("state/journal") + end));
    for _ in 0..2 {
        site.bootstrap(STATE).assert(0, &["in an earlier run"]);
    }
}

#[rstest]
#[case("{\"start\"", "{\"st", "is damaged at line 3")]
#[case("{\"format\":1}", "{\"format\":2}", "is in format 2")]
fn other_damage_stops_the_run_and_is_left_alone(#[case] from: &str, #[case] to: &str, #[case] message: &str) {
    let site = Site::new(ONCE);
    site.bootstrap(STATE).assert(0, &[]);
    let damaged = site.read("state/journal").replace(from, to);
    site.save("state/journal", &damaged);
    site.bootstrap(STATE).assert(1, &[message]);
    assert_eq!((site.read("state/journal"), site.read("log")), (damaged, "one\n".into()));
}

#[test]
fn on_a_full_disk_nothing_is_written_unrecorded_and_a_rerun_goes_on() {
    let site = Site::new(&settings(40));
    let (plain, mut cramped) = (site.command(STATE), Command::new("sh"));
    // A limit on the size of files cuts a write short, as a full disk does.
    cramped
        .args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$@""#, "sh"])
        .arg(plain.get_program())
        .args(plain.get_args());
    cramped.current_dir(site.folder.path()).env("KUBECONFIG", site.path("kubeconfig"));
    finish(&mut cramped).assert(1, &["journal-unusable", "cannot be written", "Make room"]);
    assert_eq!(site.writes(), [""; 0]);
    site.bootstrap(STATE).assert(0, &[]);
    assert_eq!(site.writes().len(), 40);
}

#[test]
fn one_run_at_a_time_and_a_killed_one_leaves_neither_lock_nor_child() {
    let site = Site::new("steps: [{name: slow, run: [sh, -c, 'test -e pid || { echo $$ >pid; exec sleep 120; }']}]");
    let mut first = site.command("").stderr(Stdio::null()).spawn().unwrap();
    eventually(|| site.read("pid").ends_with('\n'));
    let (second, status) = (site.bootstrap(""), site.bootstrap("--status"));
    first.kill().unwrap();
    first.wait().unwrap();
    second.assert(1, &["already-running"]);
    status.assert(0, &["slow  running", "under way"]);
    let child = format!("/proc/{}/cmdline", site.read("pid").trim());
    eventually(|| fs::read(&child).unwrap_or_default().is_empty());
    site.bootstrap("--status").assert(0, &["slow  interrupted", "not known to have ended: run sh"]);
    site.bootstrap("").assert(0, &[]);
}

const SECRET: &str = r#"
inputs: {key: {secret: true}}
steps:
  - {name: login, secret: [{name: login, namespace: shop, labels: {for: shop}, data: {key: "${inputs.key}"}}]}
"#;

#[rstest]
#[case::patched("application/merge-patch+json", r#"{"data": {"key": "cm90YXRlZA=="}}"#)]
#[case::applied(
    "application/apply-patch+yaml",
    "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {key: rotated}}"
)]
fn a_secret_follows_its_input_until_someone_rotates_it(#[case] content_type: &str, #[case] rotation: &str) {
    let (site, path) = (Site::new(SECRET), "/api/v1/namespaces/shop/secrets/login");
    let key = || site.get(path).unwrap()["data"]["key"].clone();
    site.bootstrap("--input key=first").assert(0, &[]);
    site.bootstrap("--input key=second").assert(0, &[]);
    assert_eq!((key(), &site.get(path).unwrap()["metadata"]["labels"]["for"]), ("c2Vjb25k".into(), &"shop".into()));
    site.send(Method::PATCH, &format!("{path}?fieldManager=person"), content_type, rotation).unwrap();
    site.bootstrap("--input key=third").assert(0, &["`key` was set by someone else"]);
    assert_eq!(key(), "cm90YXRlZA==");
    site.save("plan.yaml", &SECRET.replace("labels:", "overwrite: true, labels:"));
    site.bootstrap("--input key=second").assert(0, &[]);
    assert_eq!(key(), "c2Vjb25k");
}
