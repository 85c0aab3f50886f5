//! The same report, as terminals, CI systems, loggers and web pages leave it.

use kubesquall::import::Report;
use rstest::rstest;
use serde_json::json;

use crate::{
    causes::cases,
    support::{Import, assert_has, diagnose, root},
};

const WEBHOOK: &str = "Error: Internal error occurred: failed calling webhook \"check.guard.example.test\": failed to call \
    webhook: Post \"https://guard.policy.svc:443/apis/check?timeout=10s\": dial tcp 10.96.7.7:443: connect: connection refused";

pub const DESCRIBED: &str = "Name:             migrate-x2x9z
Namespace:        shop
Node:             gke-shop-pool-1a2b3c4d-q7w8/10.148.0.3
Status:           Failed
Controlled By:  Job/migrate
Init Containers:
  wait:
    Container ID:  containerd://0b56
    Image:         example.test/tools:3.14
    State:          Terminated
      Reason:       Completed
      Exit Code:    0
    Ready:          True
Containers:
  hook:
    Container ID:  containerd://994b
    Image:         example.test/tools:3.14
    Image ID:      example.test/tools@sha256:15d3
    Port:          <none>
    Command:
      /bin/sh
      -c
      kubectl get jobs
    State:          Terminated
      Reason:       Error
      Exit Code:    132
    Ready:          False
    Restart Count:  0
    Environment:
      DB_PASSWORD:  swordfish
    Mounts:         <none>
Tolerations:        node.kubernetes.io/not-ready:NoExecute op=Exists for 300s
";

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn cut(text: &str, width: usize) -> String {
    each_line(text, |line| line.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n"))
}

fn wrapped(text: &str, width: usize) -> String {
    each_line(text, |line| {
        line.split(' ').fold(String::new(), |all, word| {
            let is_full = all.len() - all.rfind('\n').map_or(0, |end| end + 1) + word.len() >= width;
            format!("{all}{}{word}", if is_full { "\n" } else { " " })
        })
    })
}

#[rstest]
#[case::ci(|text: &str| each_line(text, |line| format!("deploy\tInstall\t2026-01-02T03:04:05.1234567Z {line}\r")))]
#[case::colours(|text: &str| each_line(text, |line| format!("\x1b[1;31m{}\x1b[0m", line.replace(": ", ":\x1b[0m "))))]
#[case::markdown(|text: &str| format!("We saw this today.\n\n> ```\n{}> ```\nThanks!", each_line(text, |line| format!("> {line}"))))]
#[case::json(|text: &str| json!({"level": "error", "msg": json!({"stderr": text}).to_string()}).to_string())]
#[case::terraform(|text: &str| format!("╷\n{}╵", each_line(&wrapped(text, 76), |line| format!("│ {line}"))))]
#[case::terminal(|text: &str| cut(text, 80))]
#[case::web_page(|text: &str| text.replace('"', "&quot;").replace(' ', "\u{a0}"))]
fn every_report_reads_the_same(#[case] paste: fn(&str) -> String) {
    let wrong = cases().filter(|case| root(&diagnose(&paste(case.report))) != case.root);
    assert_eq!(wrong.map(|case| paste(case.report)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn an_outer_error_and_its_particulars_survive_any_wrap() {
    for text in [48, 63, 80, 100].into_iter().flat_map(|width| [cut(WEBHOOK, width), wrapped(WEBHOOK, width)]) {
        let import = Import::of(&text);
        assert_eq!(import.causes(), ["webhook-unavailable"], "{text}");
        assert_has(&import.files(), &["name: check.guard.example.test", "backend: refused"]);
    }
}

#[rstest]
#[case::as_printed(DESCRIBED.into())]
#[case::flattened(format!("It fails on 3.14: {} and 3.10 works.", DESCRIBED.split_whitespace().collect::<Vec<_>>().join(" ")))]
#[case::only_the_line_breaks_gone(DESCRIBED.replace('\n', " "))]
fn a_described_pod_gives_its_job_image_command_code_and_cloud(#[case] text: String) {
    let import = Import::of(&text);
    assert_has(
        &import.reproduced(),
        &["job/migrate in shop", "`hook` exited with code 132", "example.test/tools:3.14"],
    );
    assert_has(
        &import.files(),
        &["kind: Job", "- /bin/sh\n", "- kubectl get jobs\n", "restartPolicy: Never", "- gcp\n"],
    );
    assert!(!import.files().contains("swordfish"));
}

#[test]
fn a_log_beside_a_described_pod_says_why_it_exited() {
    let import = Import::of(&format!("{}\nexec /bin/sh: exec format error", DESCRIBED.replace("132", "1")));
    assert_eq!(import.causes(), ["wrong-architecture"]);
    assert_has(&import.reproduced(), &["job/migrate in shop", "exec format error"]);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let utf16 = format!("\u{feff}{WEBHOOK}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, [b"Gr\xfc\xdfe\n", WEBHOOK.as_bytes()].concat(), format!("\u{feff}{WEBHOOK}\r").into()] {
        assert_eq!(
            Import::of_report(&Report::from_reader("report", &bytes[..]).unwrap()).causes(),
            ["webhook-unavailable"]
        );
    }
}

#[test]
fn a_long_log_is_cut_to_its_errors_and_keeps_no_secret_from_elsewhere() {
    let noise = "I0102 03:04:05.000000 1 sync.go:10] all is well\n".repeat(4000);
    let import =
        Import::of(&format!("export DB_PASSWORD=swordfish\n{noise}logged in with swordfish\n{WEBHOOK}\n{noise}"));
    assert_eq!(import.causes(), ["webhook-unavailable"]);
    assert_has(&import.files(), &["logged in with redacted-1", "bytes left out"]);
    assert!(import.files().len() < 20_000);
}
