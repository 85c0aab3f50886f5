//! Commands and functions as subjects, the six checks, and `explore`.

mod commands;
mod corpus;
mod engine;
mod functions;
#[path = "../harness/program.rs"]
mod program;
mod search;

/// An installer that needs no other program than this one, for a shell to run.
fn apply() -> String {
    format!("{} apply --no-wait -f hello.yaml", shell_words::quote(env!("CARGO_BIN_EXE_kubesquall")))
}
