//! Past a limit the refusal is clear, and comes under a cap on memory and CPU time.

use std::{fs, process::Command};

use rstest::rstest;

use crate::program::{Folder, Ran, finish};

/// Less memory than the largest file would need, in KiB, and seconds of CPU.
const CAPS: &str = "ulimit -d 250000 && ulimit -t 60";

fn capped(folder: &Folder, arguments: &str) -> Ran {
    let program = folder.command(arguments);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{CAPS} && exec \"$@\""), "sh"]).arg(program.get_program()).args(program.get_args());
    finish(shell.current_dir(folder.path()).env("HOME", folder.path()).env_remove("KUBECONFIG"))
}

/// Each line holds nine of the one before.
fn multiplying_aliases() -> String {
    let line = |level: usize| format!("a{level}: &a{level} [{}], ", format!("*a{}, ", level - 1).repeat(9));
    format!("{{a0: &a0 {}, {}}}", "x".repeat(1000), (1..30).map(line).collect::<String>())
}

#[rstest]
#[case::brackets("[".repeat(1 << 20))]
#[case::dashes("- ".repeat(1 << 20))]
#[case::json(r#"{"a":"#.repeat(1 << 18))]
#[case::aliases(multiplying_aliases())]
fn a_text_that_nests_or_expands_without_end_is_refused(#[case] text: String) {
    let scenario = format!("given:\n  objects:\n    - {text}");
    let folder = Folder::with(&[("manifest.yaml", &text), ("scenario.yaml", &scenario)]);
    capped(&folder, "apply -f manifest.yaml").assert(2, &["manifest.yaml:1", "limit"]);
    capped(&folder, "run scenario.yaml").assert(2, &["scenario.yaml:3", "limit"]);
}

#[rstest]
#[case("apply -f huge.yaml", 2)]
#[case("run huge.yaml", 2)]
#[case("bootstrap huge.yaml", 2)]
#[case("import huge.yaml", 2)]
#[case("apply -f hello.yaml --kubeconfig huge.yaml", 1)]
fn a_huge_file_is_refused_unread(#[case] arguments: &str, #[case] code: i32) {
    let folder = Folder::with(&[]);
    fs::File::create(folder.path().join("huge.yaml")).unwrap().set_len(20 << 30).unwrap();
    capped(&folder, arguments).assert(code, &["huge.yaml", "larger than the limit of 256 MiB"]);
}
