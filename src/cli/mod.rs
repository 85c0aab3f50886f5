//! The command line: one module for each command.

mod editor;
mod engine;
mod explore;
mod faults;
mod flags;
mod import;
mod init;
mod logging;
mod output;
mod progress;
mod real;
mod report;
mod run;
mod serve;
mod setting;
mod signals;
mod stored;

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};
use kubesquall::input::InputError;

/// Finds out whether a Kubernetes bootstrap survives the faults that break real ones.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  kubesquall init                       # start a suite and its CI jobs in this repository
  kubesquall run --html report.html     # run it, or else the built-in scenarios
  kubesquall explore -- ./install.sh    # find the fault that breaks an installer
  kubesquall serve -- kubectl get nodes

RUST_LOG=debug logs each step and attempt.
Exit codes: 0 passed, 1 failed, 2 bad input, 3 the harness could not tell."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Init),
    Run(run::Run),
    Report(report::Report),
    Serve(serve::Serve),
    Explore(explore::Explore),
    Import(import::Import),
    Apply(engine::Apply),
    Bootstrap(engine::Bootstrap),
    Faults(faults::Faults),
    Clean(real::Clean),
    Schema(editor::Schema),
    Completions(editor::Completions),
}

const PASSED: u8 = 0;
const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const CANNOT_TELL: u8 = 3;

/// Why a command stopped before it had a result.
struct Stop {
    code: u8,
    message: String,
}

/// An exit code, or why there is no result.
type Exit = Result<u8, Stop>;

impl Stop {
    fn bad_input(message: impl Display) -> Self {
        Self { code: BAD_INPUT, message: message.to_string() }
    }

    fn cannot_tell(message: impl Display) -> Self {
        Self { code: CANNOT_TELL, message: message.to_string() }
    }
}

impl From<InputError> for Stop {
    fn from(error: InputError) -> Self {
        Self::bad_input(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::cannot_tell(error)
    }
}

pub fn main() -> ExitCode {
    logging::start();
    let exit = match Cli::parse().command {
        Command::Init(command) => command.execute(),
        Command::Schema(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Report(command) => command.execute(),
        Command::Completions(command) => command.execute(),
        Command::Serve(command) => command.execute(),
        Command::Explore(command) => command.execute(),
        Command::Import(command) => command.execute(),
        Command::Apply(command) => command.execute(),
        Command::Bootstrap(command) => command.execute(),
        Command::Faults(command) => command.execute(),
        Command::Clean(command) => command.execute(),
    };
    ExitCode::from(exit.unwrap_or_else(|stop| {
        tell(format_args!("error: {}", stop.message));
        stop.code
    }))
}

/// Writes a result to stdout. A reader that has seen enough, as `head` has, is no error.
fn show(result: impl Display) -> io::Result<()> {
    match anstream::stdout().write_all(result.to_string().as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Writes a line of progress to stderr, if anyone is there to read it.
fn tell(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}
