//! Splitting work, putting it together again, and making only the failed part again.

use rstest::rstest;
use serde_json::{Value, json};

use crate::{MAP, program::Folder, run};

fn suite() -> Folder {
    let scenario = |rest: &str| format!("subject: {{apply: ../map.yaml}}\nchecks: []\n{rest}");
    Folder::with(&[
        ("map.yaml", MAP),
        ("scenarios/a.yaml", &scenario("clouds: [kind, aws]\nfaults: [{throttled: {times: 2}}]")),
        ("scenarios/b.yaml", &scenario("tags: quick")),
    ])
}

#[test]
fn merged_shards_are_the_whole_run_in_every_format() {
    let folder = suite();
    let reports = |name: &str| format!("--json {name}.json --junit {name}.xml --html {name}.html --markdown {name}.md");
    let whole = folder.run(&format!("run --seeds 2 --fault latency {}", reports("whole")));
    for shard in 1..=4 {
        folder
            .run(&format!("run --seeds 2 --fault latency --shard {shard}/4 --json parts/{shard}.json"))
            .assert(0, &[]);
    }
    let merged =
        folder.run(&format!("report parts/3.json parts/1.json parts/4.json parts/2.json {}", reports("merged")));
    assert_eq!((merged.code, merged.stdout), (0, whole.stdout));
    for ending in ["json", "xml", "html", "md"] {
        assert!(folder.read(&format!("merged.{ending}")) == folder.read(&format!("whole.{ending}")), "{ending}");
    }
    folder
        .shell("cat parts/*.json | kubesquall report - --json - | cmp - <(kubesquall report parts --json -)")
        .assert(0, &[]);
}

#[test]
fn what_is_not_one_whole_run_is_not_green() {
    let folder = suite();
    for (flags, name) in [("1/2", "one"), ("2/2", "two"), ("2/2 --seed 5", "other-seed"), ("2/3", "third")] {
        folder.run(&format!("run --shard {flags} --json {name}.json")).assert(0, &[]);
    }
    folder.write("scenarios/b.yaml", folder.read("scenarios/b.yaml") + "\nexpect: {writes: 1}");
    folder.run("run --shard 2/2 --json edited.json").assert(0, &[]);
    let mut cut = folder.json("one.json");
    cut["runs"].as_array_mut().unwrap().pop();
    folder.write("cut.json", cut);

    folder.run("report one.json two.json").assert(0, &["3 passed"]);
    folder.run("report one.json --shard 1/2").assert(0, &["2 passed"]);
    for (files, text) in [
        ("one.json --json partial.json", "shard 2/2 is missing"),
        ("partial.json", "shard 2/2 is missing"),
        ("one.json two.json one.json", "shard 1/2 is repeated"),
        ("one.json other-seed.json", "shards of different suites"),
        ("one.json edited.json", "shards of different suites"),
        ("one.json third.json", "shards of different suites"),
        ("cut.json two.json", "results for 1 of the 2 runs"),
        ("one.json --shard 2/2", "only shard 2/2 is expected"),
        ("one.json two.json --cloud azure", "nothing ran on azure"),
    ] {
        folder.run(&format!("report {files}")).assert(3, &[text]);
    }
}

#[test]
fn an_empty_shard_says_so_and_still_merges() {
    let folder = suite();
    folder.run("run --tag quick --shard 1/2 --json parts/1.json").assert(0, &["1 passed"]);
    folder.run("run --tag quick --shard 2/2 --json parts/2.json").assert(3, &["shard 2/2 is empty", "only 1 run"]);
    folder.run("report parts").assert(0, &["1 passed"]);
}

#[rstest]
#[case("", 2, "is empty")]
#[case(r#"{"runs": [{"scenario": "a""#, 2, "cut short")]
#[case(r#"{"format": 2, "runs": {}}"#, 2, "format 2")]
#[case("{}", 2, "neither")]
#[case("\u{feff}{\"runs\": []}\r\n", 3, "nothing ran")]
fn what_is_no_result_is_not_green(#[case] text: &str, #[case] code: i32, #[case] message: &str) {
    Folder::with(&[("r.json", text)]).run("report r.json").assert(code, &[message]);
}

#[test]
fn ten_thousand_results_merge_in_their_order() {
    let folder = Folder::with(&[]);
    let runs: Vec<Value> =
        (0..10_000).map(|number| run(&format!("s{}", number / 2), ["aws", "gcp"][number % 2], json!({}))).collect();
    for shard in 1..=7 {
        let part = json!({"selection": "s", "shard": format!("{shard}/7"), "runs": runs.len()});
        let share: Vec<&Value> = runs.iter().skip(shard - 1).step_by(7).collect();
        folder.write(&format!("parts/{shard}.json"), json!({"provenance": {"part": part}, "runs": share}));
    }
    let merged = folder.run("report parts --markdown summary.md");
    merged.assert(0, &["10000 passed"]);
    let names =
        merged.stdout.lines().filter_map(|line| line.split(' ').next()?.strip_prefix('s')?.parse::<usize>().ok());
    assert!(names.eq(0..5000));
    assert!(folder.read("summary.md").contains("Not listed: 5000 scenarios"));
}

#[test]
fn merged_shards_are_the_whole_search() {
    let folder =
        Folder::with(&[("map.yaml", MAP), ("s.yaml", "subject: {apply: map.yaml}\nengine: {retry-limit: 0s}")]);
    let explore = "explore s.yaml --cloud generic,aws --budget 1h --schedules 11";
    let whole = folder.run(&format!("{explore} --json whole.json --html whole.html --junit whole.xml"));
    for shard in 1..=3 {
        folder.run(&format!("{explore} --shard {shard}/3 --json parts/{shard}.json"));
    }
    let merged = folder.run("report parts --json merged.json --html merged.html");
    assert_eq!((merged.code, merged.stdout), (1, whole.stdout));
    assert_eq!(folder.json("merged.json"), folder.json("whole.json"));
    assert!(folder.read("merged.html") == folder.read("whole.html"));
    let explored = folder.json("merged.json");
    assert!(explored["schedules"] == 11 && explored["findings"][0]["seen"].as_u64() > Some(1), "{explored}");
    assert!(folder.read("whole.xml").contains("<failure"));
    folder.run("report parts/1.json parts/3.json").assert(1, &["shard 2/3 is missing"]);
    folder.run(&format!("{explore} --shard 12/12")).assert(3, &["shard 12/12 tried no schedule"]);
}

#[test]
fn only_the_failures_are_run_again_each_as_it_was() {
    let folder = suite();
    folder.write("scenarios/deep/c.yaml", "subject: {apply: ../../map.yaml}\nexpect-on: {aws: {writes: 0}}");
    folder.run("run --cloud aws,kind --seed 4 --fault latency --json first.json").assert(1, &["5 passed, 1 failed"]);
    let failed = &folder.json("first.json")["runs"][4];
    assert_eq!(folder.runs("--failed first.json"), std::slice::from_ref(failed));

    folder.write("scenarios/deep/c.yaml", "subject: {apply: ../../map.yaml}");
    folder.run("run --failed first.json --json first.json").assert(0, &["1 passed"]);
    folder.run("report first.json").assert(3, &["only the runs that had not passed"]);
}
