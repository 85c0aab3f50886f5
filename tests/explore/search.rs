//! `kubesquall explore` from end to end, with installers that need only a shell.

use std::fs;

use rstest::rstest;
use serde_json::Value;

use crate::{
    apply,
    program::{Folder, finish},
};

const EXPLORE: &str = "explore --budget 10m --schedules 2 --json out.json -- bash install.sh";

#[test]
fn a_finding_replays_from_anywhere_until_it_is_fixed() {
    let folder = Folder::with(&[("install.sh", &format!("[ -e began ] && exit; touch began; {}", apply()))]);
    let explore = "explore --budget 10m --schedules 3 --checks rerunnable --json out.json -- bash install.sh";
    folder.run(explore).assert(1, &["rerunnable-state-differs", "is missing", "fix:"]);
    let explored: Value = serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap();
    let [finding] = &explored["findings"].as_array().unwrap()[..] else { panic!("{explored}") };
    assert_eq!((&explored["schedules"], &finding["check"]), (&3.into(), &"rerunnable".into()));
    assert!(finding["faults"][0]["kind"].is_string());

    let replay = || finish(folder.command(&format!("run {}", finding["scenario"])).current_dir("/"));
    replay().assert(1, &["check `rerunnable` does not hold"]);
    fs::write(folder.path().join("install.sh"), apply()).unwrap();
    replay().assert(0, &[]);
}

#[test]
fn an_accepted_finding_does_not_count() {
    let accepted = "- {name: rerunnable-rerun-*, reason: it runs once in a machine's life}";
    let folder = Folder::with(&[("install.sh", &format!("mkdir once && {}", apply()))]);
    folder.run(EXPLORE).assert(1, &["Even with no fault, running it a second time fails"]);
    fs::write(folder.path().join("kubesquall-accepted.yaml"), accepted).unwrap();
    folder.run(EXPLORE).assert(0, &["accepted: rerunnable-rerun-fails", "a machine's life"]);
}

#[rstest]
#[case("explore -- sh -c 'echo no such chart; exit 7'", 3, "no such chart")]
#[case("explore --budget 1s -- tail -f /dev/null", 3, "when the budget was spent")]
#[case("explore -- ./absent.sh", 2, "cannot run ./absent.sh")]
#[case("explore", 2, "required")]
#[case("explore --budget 5 -- true", 2, "with its unit")]
#[case("explore --checks polite -- true", 2, "rerunnable")]
#[case("explore --out hello.yaml/findings -- true", 2, "not a folder")]
#[case("explore --accepted hello.yaml -- true", 2, "hello.yaml")]
fn says_why_there_is_no_result(#[case] arguments: &str, #[case] code: i32, #[case] text: &str) {
    Folder::with(&[]).run(arguments).assert(code, &[text]);
}
