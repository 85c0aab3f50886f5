//! Running a program with a deadline, and making sense of its failure.

use std::{io, time::Duration};

use tokio::time::timeout;

use crate::{
    cause::Cause,
    engine::{
        connection::stderr_tail,
        problem::{Problem, Result},
        step::Step,
    },
    host::{Output, Program},
    period::Period,
};

/// How curl, git and Go say that a server could not be used, in lower case.
const OUTAGES: [&str; 18] = [
    "could not resolve host",
    "no such host",
    "failed to connect",
    "connection refused",
    "connection reset",
    "connection timed out",
    "network is unreachable",
    "i/o timeout",
    "tls handshake timeout",
    "operation too slow",
    "empty reply from server",
    "unexpected disconnect",
    "\": eof",
    "returned error: 429",
    "returned error: 50",
    "statuscode: 50",
    "code: 502",
    "code: 503",
];

/// Runs it to its end, whatever its exit code, or kills it at `deadline` and gives none.
pub async fn run_within(step: &Step, program: &Program, deadline: Duration) -> Result<Option<Output>> {
    match timeout(deadline, step.host().run(program)).await.ok().transpose() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(Problem::lasting(Cause::ToolMissing, "is not installed or not on PATH"))
        }
        ran => ran.map_err(|error| Problem::lasting(Cause::ToolFails, format!("cannot be started: {error}"))),
    }
}

/// Runs it to its end, whatever its exit code, within the step's timeout.
pub async fn run(step: &Step, program: &Program) -> Result<Output> {
    run_for(step, program, step.timeout()).await
}

/// As [`run`], with another deadline.
pub async fn run_for(step: &Step, program: &Program, deadline: Duration) -> Result<Output> {
    run_within(step, program, deadline).await?.ok_or_else(|| cut_off(deadline))
}

/// What a run that was killed at `deadline` comes to.
pub fn cut_off(deadline: Duration) -> Problem {
    Problem::lasting(Cause::ToolFails, format!("did not finish within {}, and was killed", Period(deadline)))
        .advising("Find what it is waiting for; if it is only slow, raise the step's timeout.")
}

/// What a run that did not exit with 0 comes to. An exit code does not say whether time will help.
pub fn failure(output: &Output) -> Option<Problem> {
    let summary = match output.code {
        Some(0) => return None,
        Some(code) => format!("failed with exit code {code}"),
        None => "was killed by a signal".into(),
    };
    Some(Problem::doubtful(Cause::ToolFails, summary).shown_by(stderr_tail(output)))
}

/// Whether the evidence has one of these lower-case phrases.
pub fn mentions(problem: &Problem, phrases: &[&str]) -> bool {
    problem.evidence.iter().map(|line| line.to_lowercase()).any(|line| phrases.iter().any(|words| line.contains(words)))
}

/// Makes it a passing problem if the program says that it could not reach a service.
pub fn blaming_outage(problem: Problem) -> Problem {
    match mentions(&problem, &OUTAGES) {
        true => Problem::passing(Cause::ServiceUnavailable, "could not use a service").shown_by(problem.evidence),
        false => problem,
    }
}
