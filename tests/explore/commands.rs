//! Commands in scenarios: what they can reach, and what is left of them.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::TcpListener,
    process::Stdio,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    apply,
    program::{Folder, finish},
};

const SCENARIO: &str = "{subject: {command: [bash, install.sh]}, checks: []}";

fn with_script(script: &str) -> Folder {
    Folder::with(&[("s.yaml", SCENARIO), ("install.sh", &format!("set -eu\n{script}"))])
}

fn processes_with(word: &str) -> usize {
    let lines =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    lines.filter(|line| String::from_utf8_lossy(line).contains(word)).count()
}

#[test]
fn a_command_reaches_the_cluster_on_the_wall_clock() {
    let scenario = "{subject: {command: [bash, install.sh], folder: ..}, expect: {present: deployment/hello}}";
    let folder = Folder::with(&[("scenarios/s.yaml", scenario), ("install.sh", &apply())]);
    let runs = folder.runs("");
    assert_eq!((&runs[0]["verdict"], runs[0]["trace_digest"].is_null()), (&"passed".into(), true), "{runs:?}");
    assert_eq!(folder.leftovers(), 0);
}

#[test]
fn what_a_command_writes_stays_with_it() {
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let name = outside.path().file_name().unwrap().display();
    let folder = with_script(&format!(
        "echo changed >hello.yaml; touch made ~/made /tmp/made{name}\n\
         if touch {}/made; then exit 1; fi",
        outside.path().display()
    ));
    folder.run("run s.yaml").assert(0, &[]);
    assert_eq!(fs::read_to_string(folder.path().join("hello.yaml")).unwrap(), crate::program::HELLO);
    for path in [folder.path().join("made"), outside.path().join("made"), format!("/tmp/made{name}").into()] {
        assert!(!path.exists(), "{path:?}");
    }
}

#[test]
fn only_listed_variables_and_helms_repositories_are_passed_on() {
    let script = r#"set -e; [ -z "$HIDDEN" ]; [ "$ASKED $SET" = "yes 1" ]; grep -q charts ~/.config/helm/repositories.yaml; [ ! -e ~/s.yaml ]"#;
    let scenario = "{subject: {command: [sh, install.sh], env: [ASKED, SET=1]}, checks: []}";
    let folder = Folder::with(&[("s.yaml", scenario), ("install.sh", script), ("helm/repositories.yaml", "charts")]);
    let mut command = folder.command("run s.yaml");
    command.env("HIDDEN", "no").env("ASKED", "yes").env("HELM_CONFIG_HOME", folder.path().join("helm"));
    finish(&mut command).assert(0, &[]);
}

#[test]
fn the_network_holds_only_the_cluster_unless_allowed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = with_script(&format!("exec 3<>/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port()));
    folder.run("run s.yaml").assert(1, &["Connection refused"]);
    folder.run("run s.yaml --allow-network").assert(0, &[]);
}

#[test]
#[ignore = "needs python3"]
fn parallel_runs_can_use_the_same_file_and_port() {
    let hold = "import socket, time; server = socket.create_server(('127.0.0.1', 8200)); time.sleep(2)";
    let folder = with_script(&format!("mkdir lock /tmp/lock; python3 -c \"{hold}\""));
    folder.run("run s.yaml --seeds 2 --jobs 2").assert(0, &["2 passed"]);
}

#[test]
fn sleep_moves_the_clusters_clock() {
    let runs = with_script("sleep 5m; sleep 0.5; if sleep soon; then exit 1; fi").runs("s.yaml");
    assert_eq!(runs[0]["verdict"], "passed", "{runs:?}");
    assert!(runs[0]["simulated_seconds"].as_f64().unwrap() > 300.0);
}

#[test]
fn a_kill_ends_the_whole_tree_and_the_rerun_finds_its_files() {
    let script = format!(
        "if [ -e began ]; then flock -n began echo unlocked; exit; fi\n\
         exec 9>began; flock 9; setsid tail -f /dev/null &\n{}; rm began",
        apply()
    );
    let runs = with_script(&script).runs("s.yaml --fault subject-killed");
    assert_eq!(
        (&runs[0]["verdict"], &runs[0]["ending"]["output"]),
        (&"passed".into(), &"unlocked\n".into()),
        "{runs:?}"
    );
}

#[test]
fn nothing_is_left_running_and_output_is_capped() {
    for flag in ["", "--unconfined"] {
        let word = format!("left-running-{}", std::process::id());
        let runs =
            with_script(&format!("(exec -a {word} tail -f /dev/null) &\nseq 400000")).runs(&format!("s.yaml {flag}"));
        let output = runs[0]["ending"]["output"].as_str().unwrap();
        assert!(output.len() < 2 << 20 && output.contains("bytes left out") && output.ends_with("400000\n"));
        assert_eq!(processes_with(&word), 0);
    }
}

#[test]
fn ctrl_c_leaves_nothing() {
    let word = format!("interrupted-{}", std::process::id());
    let folder = with_script(&format!("(exec -a {word} tail -f /dev/null) &\n{}", apply()));
    let mut command = folder.command("explore --budget 1h -- bash install.sh");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.next().unwrap().unwrap().contains("to try"));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!((processes_with(&word), folder.leftovers()), (0, 0));
}
