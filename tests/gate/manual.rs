//! The commands in the README and the manual.
//!
//! A block marked `sh` is run, and a line that is to end in another code than 0 says so with `# exits N`. One marked
//! `sh no-run` needs something that a test does not have, so only its flags are checked.

use std::{
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;
use rstest::rstest;

use crate::program::Folder;

fn pages() -> Vec<PathBuf> {
    let pages = fs::read_dir("docs").unwrap().map(|page| page.unwrap().path()).chain(["README.md".into()]);
    pages.filter(|page| page.extension().is_some_and(|end| end == "md")).collect()
}

/// The text of each fenced block whose mark is one of `marks`.
fn blocks(page: &Path, marks: &[&str]) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(mark, _)| marks.contains(mark)).map(|(_, block)| block.replace("\\\n", " ")).collect()
}

#[test]
fn every_command_has_only_flags_that_exist() {
    let (folder, command) =
        (Folder::with(&[]), Regex::new(r"(?m)(?:^|\$ |\| |^  )kubesquall ([a-z][^|>\n]*)").unwrap());
    let mut texts: Vec<String> =
        pages().iter().flat_map(|page| blocks(page, &["sh", "sh no-run", "console"])).collect();
    let help = folder.run("--help").stdout;
    let names = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names = names.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    texts.extend(names.filter(|name| *name != "help").map(|name| folder.run(&format!("{name} --help")).stdout));
    let commands: Vec<&str> =
        texts.iter().flat_map(|text| command.captures_iter(text)).map(|found| found.extract::<1>().1[0]).collect();
    assert!(commands.len() > 40, "{commands:?}");
    for arguments in commands {
        let words = shell_words::split(arguments).unwrap_or_else(|error| panic!("{arguments}: {error}"));
        // Flags are read from the left, so a wrong one is met before the last.
        let own = words.iter().map(String::as_str).take_while(|word| *word != "--").chain(["--help"]);
        let ran = folder.run(&shell_words::join(own));
        assert_eq!(ran.code, 0, "kubesquall {arguments}: {}", ran.stderr);
    }
}

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([^)#:]+)(?:#[^)]*)?\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            assert!(page.with_file_name(&found[1]).exists(), "{}: {}", page.display(), &found[1]);
        }
    }
}

/// Each page's blocks run in order, in a folder that `setup` has filled, and beside a simulated cluster. A search is
/// cut short, since the minute that it is given by default would all be spent.
#[rstest]
#[case::readme("README.md", "")]
#[case::gate("docs/gate.md", "helm create web")]
#[case::reports("docs/reports.md", "kubesquall init --ci none")]
#[case::scenarios("docs/scenarios.md", "mkdir scenarios")]
#[case::explore(
    "docs/explore.md",
    "helm create chart; kubesquall init hello.yaml --ci none; mv scenarios/{hello,install}.yaml"
)]
#[case::findings("docs/findings.md", "mkdir tests; cp -r $PROJECT/examples .; cp -r $PROJECT/tests/explore tests")]
#[case::import("docs/import.md", "echo 'getting credentials: exec: executable kubelogin not found' >report.txt")]
#[case::serve("docs/serve.md", "helm create chart")]
#[ignore = "needs helm and kubectl"]
fn the_commands_of_a_page_work(#[case] page: &str, #[case] setup: &str) {
    let (exits, script) =
        (Regex::new(r"(?m)^(.*\S) +# exits (\d+).*$").unwrap(), blocks(Path::new(page), &["sh"]).join("\n"));
    assert!(script.contains("kubesquall "));
    let script = exits.replace_all(&script, "code=0; $1 || code=$$?; [ $$code = $2 ]");
    let script = script.replace("kubesquall explore ", "explore ");
    let explore = r#"explore() { case "$*" in *--schedules*) kubesquall explore "$@" ;; *) kubesquall explore --schedules 1 "$@" ;; esac; }"#;
    let folder = Folder::with(&[
        ("page.sh", &format!("{explore}\n{setup}\nset -x\n{script}")),
        ("install.sh", "#!/bin/sh\nkubectl create configmap settings --dry-run=client -o yaml | kubectl apply -f -"),
    ]);
    let project = shell_words::quote(env!("CARGO_MANIFEST_DIR"));
    folder
        .shell(&format!("chmod +x install.sh; PROJECT={project} kubesquall serve -- bash -euo pipefail page.sh"))
        .assert(0, &[]);
}
