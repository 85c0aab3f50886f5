//! The terminal, JUnit, Markdown and the log, and what happens when a report cannot be written.

use quick_xml::events::Event;
use serde_json::json;

use crate::{
    MAP,
    program::{Folder, finish},
    run,
};

/// Output that looks like markup in every format.
pub const MARKUP: &str =
    "</script><img src=x onerror=\"document.title='ran'\"> ]]> &amp; /*data*/ <!-- \x1b[31m\0\u{ffff}\n```\n# @all | x";

/// Results with `MARKUP` wherever text can be, and runs of every verdict.
pub fn full_of_markup() -> Folder {
    let mark =
        json!({"lane": "pods", "row": MARKUP, "from": 0, "to": 5, "tone": "bad", "label": MARKUP, "text": MARKUP});
    let changes = json!({
        "verdict": "failed", "about": MARKUP, "problems": [MARKUP], "notes": [MARKUP], "replay": MARKUP, "faults": [MARKUP],
        "ending": {"outcome": "fails", "causes": [], "output": MARKUP}, "timeline": {"marks": [mark]},
    });
    let others = ["passed", "skipped", "inconclusive"].map(|verdict| run(verdict, "aws", json!({"verdict": verdict})));
    let runs = [&[run(MARKUP, MARKUP, changes)][..], &others].concat();
    Folder::with(&[("r.json", &json!({"runs": runs}).to_string())])
}

fn quick() -> Folder {
    Folder::with(&[("map.yaml", MAP), ("s.yaml", "subject: {apply: map.yaml}\nchecks: []")])
}

#[test]
fn what_a_subject_says_stays_text() {
    let folder = full_of_markup();
    let ran =
        finish(folder.command("report r.json --junit r.xml --markdown r.md --html r.html").env("CLICOLOR_FORCE", "1"));
    ran.assert(1, &["\u{fffd}[31m"]);
    assert!(!ran.stdout.contains("<!-- \x1b") && !ran.stdout.contains('\0'));

    let junit = folder.read("r.xml");
    let mut reader = quick_xml::Reader::from_str(&junit);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => assert!(!format!("{:?}", tag.name()).contains("img"), "{junit}"),
            Event::Eof => break,
            _ => {}
        }
    }
    assert!(!junit.contains(['\0', '\x1b', '\u{ffff}']) && junit.contains("&lt;img"));

    let markdown = folder.read("r.md");
    let outside_blocks = markdown.split("\n````").step_by(2).flat_map(str::lines);
    for line in outside_blocks.filter(|line| line.contains("<img") || line.contains("@all")) {
        let outside_spans: String = line.split("````").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        assert!(!outside_spans.contains(['<', '@']), "{line}");
    }
    assert_eq!(folder.read("r.html").matches("</script>").count(), 2);
}

#[test]
#[ignore = "needs xmllint, and JUNIT_SCHEMA as scripts/test-gate sets it"]
fn junit_fits_the_schema_of_jenkins() {
    let folder = full_of_markup();
    folder.write("kubesquall-baselines/aws.yaml", "{format: 1, scenarios: {gone: {}}}");
    folder.run("report r.json --junit r.xml").assert(1, &["vanished"]);
    folder.shell("xmllint --noout --schema \"$JUNIT_SCHEMA\" r.xml").assert(0, &["r.xml validates"]);
}

#[test]
fn the_terminal_report_fits_its_window_and_has_colour_only_where_wanted() {
    let clouds = kubesquall::cloud::Cloud::all().iter();
    let failure = json!({"verdict": "failed", "problems": ["word ".repeat(50)], "replay": "kubesquall run ".repeat(9)});
    let runs: Vec<_> =
        clouds.map(|cloud| run("a/very/long/name/of/a/scenario", &cloud.name, failure.clone())).collect();
    let folder = Folder::with(&[("r.json", &json!({"runs": runs}).to_string())]);
    let shown = |variables: &[(&str, &str)]| {
        let mut report = folder.command("report r.json");
        finish(
            report
                .env_remove("COLUMNS")
                .env_remove("NO_COLOR")
                .env_remove("CLICOLOR_FORCE")
                .envs(variables.iter().copied()),
        )
        .stdout
    };
    assert!(shown(&[]).contains("digitalocean  vultr") && !shown(&[]).contains('\x1b'));
    assert_eq!(shown(&[]).matches("problems:").count(), 1);
    assert!(shown(&[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
    assert!(!shown(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
    let narrow = shown(&[("COLUMNS", "50")]);
    let (replays, others): (Vec<&str>, Vec<&str>) = narrow.lines().partition(|line| line.contains("replay:"));
    assert!(others.iter().all(|line| line.chars().count() <= 50) && narrow.contains("6=digitalocean"), "{narrow}");
    assert!(replays[0].matches("kubesquall run").count() == 9 && narrow.matches("word").count() == 50);
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_run_and_loses_nothing() {
    let folder = quick();
    folder.write("old.json", "the last results");
    for flags in ["--html map.yaml/r.html", "--html tmp", "--html old.json"] {
        let ran = folder.run(&format!("run s.yaml --json old.json {flags}"));
        assert_eq!((ran.code, &*ran.stdout, &*folder.read("old.json")), (2, "", "the last results"));
    }
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn a_full_disk_loses_neither_the_result_nor_the_other_reports() {
    let folder = quick();
    let ran = folder.run("run s.yaml --json /dev/full --junit r.xml");
    ran.assert(3, &["1 passed", "cannot write /dev/full", "the results are kept in"]);
    assert!(folder.read("r.xml").contains("<testcase"));
    folder.run("report tmp").assert(0, &["1 passed"]);

    assert_eq!(folder.shell("kubesquall run s.yaml --json r.json >/dev/full").code, 3);
    assert_eq!(folder.json("r.json")["runs"][0]["verdict"], "passed");
    folder.shell("TMPDIR=absent kubesquall report r.json --json /dev/full").assert(3, &["\"verdict\": \"passed\""]);
}

#[test]
fn rust_log_gives_spans_for_steps_and_attempts() {
    let folder = quick();
    let arguments = "run s.yaml --fault 'throttled: {times: 1}'";
    let logged = finish(folder.command(arguments).env("RUST_LOG", "trace"));
    logged.assert(
        0,
        &["run{scenario=\"s\"", "step{name=\"apply\"}:attempt{number=1 failed=\"throttled\"}", "attempt{number=2}"],
    );
    assert!(logged.stderr.lines().all(|line| line.contains(" kubesquall::")), "{}", logged.stderr);
    assert_eq!(finish(folder.command(arguments).env_remove("RUST_LOG")).stderr, "");
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = "source <(kubesquall completions bash); set +eu
        COMP_WORDS=(kubesquall report --ma) COMP_CWORD=2; _kubesquall kubesquall --ma report; echo ${COMPREPLY[*]}";
    Folder::with(&[]).shell(script).assert(0, &["--markdown"]);
}
