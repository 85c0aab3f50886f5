//! The commands of OpenTofu and Terraform, and what their machine-readable output means.

use std::{path::Path, time::Duration};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tool;
use crate::{
    cause::{Cause, Class},
    engine::{
        json::text,
        problem::{Problem, Result},
        step::Step,
    },
    host::Program,
};

/// The commands that may have left a lock, since they did not end well.
const UNFINISHED: &str = "unfinished";

/// A command takes its lock this soon after it starts.
const LOCKS_WITHIN: SignedDuration = SignedDuration::from_secs(30);

/// A cloud takes many minutes over a cluster, and a killed `apply` loses track of what it was making.
const APPLY_TIMEOUT: Duration = Duration::from_secs(3600);

const MOST_ERRORS: usize = 5;

pub struct Tofu<'a> {
    pub step: &'a Step,
    /// All but the arguments.
    pub program: Program,
}

/// What a command said on standard output, and its problem if it failed.
pub struct Ran {
    pub stdout: Vec<u8>,
    pub messages: Vec<Value>,
    pub problem: Option<Problem>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Start {
    at: String,
    machine: Option<String>,
}

struct Lock {
    id: String,
    who: String,
    created: Option<Timestamp>,
}

impl Ran {
    pub fn succeeded(mut self) -> Result<Self> {
        self.problem.take().map_or(Ok(self), Err)
    }

    /// Each with its `action`, and its `resource`.
    pub fn changes(&self) -> impl Iterator<Item = &Value> {
        self.messages.iter().filter(|message| message["type"] == "planned_change").map(|message| &message["change"])
    }

    pub fn changes_anything(&self) -> bool {
        let outputs = self.messages.iter().filter_map(|message| message["outputs"].as_object()).flatten();
        self.changes().chain(outputs.map(|(_, output)| output)).any(|change| change["action"] != "noop")
    }

    /// Each error's address, which may be empty, and its words.
    pub fn errors(&self) -> impl Iterator<Item = (&str, String)> {
        let errors =
            self.messages.iter().map(|message| &message["diagnostic"]).filter(|said| said["severity"] == "error");
        errors
            .map(|error| (text(&error["address"]), format!("{}\n{}", text(&error["summary"]), text(&error["detail"]))))
    }

    fn lock(&self) -> Option<Lock> {
        let (_, words) = self.errors().find(|(_, words)| words.starts_with("Error acquiring the state lock"))?;
        let (_, info) = words.split_once("Lock Info:")?;
        let field = |name: &str| info.lines().find_map(|line| Some(line.trim().strip_prefix(name)?.trim().to_owned()));
        let created = field("Created:").and_then(|time| format!("{}Z", time.strip_suffix(" +0000 UTC")?).parse().ok());
        Some(Lock { id: field("ID:")?, who: field("Who:").unwrap_or_default(), created })
    }
}

impl Start {
    fn took(&self, lock: &Lock) -> bool {
        let after = lock.created.zip(self.at.parse().ok()).map(|(created, at)| created.duration_since(at));
        after.is_some_and(|after| (SignedDuration::ZERO..=LOCKS_WITHIN).contains(&after))
            && self.machine.as_ref().is_none_or(|machine| lock.who.ends_with(&format!("@{machine}")))
    }
}

impl Tofu<'_> {
    pub async fn run(&self, args: &[&str]) -> Result<Ran> {
        let program = Program { args: args.iter().map(|&argument| argument.into()).collect(), ..self.program.clone() };
        let name = program.command.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("program `{name} {}`", args[0]);
        let is_long = args[0] == "apply" && self.step.declared().timeout.is_none();
        let deadline = if is_long { APPLY_TIMEOUT.max(self.step.timeout()) } else { self.step.timeout() };
        let output = tool::run_for(self.step, &program, deadline).await.map_err(|problem| problem.about(&name))?;
        let lines = output.stdout.split(|byte| *byte == b'\n').filter(|_| args.contains(&"-json"));
        let messages = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let failure = tool::failure(&output);
        let mut ran = Ran { stdout: output.stdout, messages, problem: None };
        ran.problem = failure.map(|failure| classify(failure, &ran).about(name));
        Ok(ran)
    }

    /// Runs a command that locks the state, after making sure that a later run would know the lock as ours.
    pub async fn run_locking(&self, args: &[&str]) -> Result<Ran> {
        let (step, host) = (self.step, self.step.host());
        let machine = host.read(Path::new("/proc/sys/kernel/hostname")).ok();
        let machine = machine.map(|name| String::from_utf8_lossy(&name).trim().to_owned());
        let mut unfinished: Vec<Start> = step.recall(UNFINISHED).unwrap_or_default();
        unfinished.push(Start { at: host.now().to_string(), machine });
        step.remember(UNFINISHED, &unfinished)?;
        let mut ran = self.run(args).await?;
        let Some(lock) = ran.lock() else {
            return if ran.problem.is_none() { step.forget(UNFINISHED).map(|()| ran) } else { Ok(ran) };
        };
        unfinished.pop();
        step.remember(UNFINISHED, &unfinished)?;
        let summary = format!("the state is locked by {}", lock.who);
        let advice = format!("Let that run end. If it is dead, remove its lock with `force-unlock {}`.", lock.id);
        ran.problem = Some(Problem::passing(Cause::Conflict, summary).advising(advice));
        if unfinished.iter().any(|start| start.took(&lock)) {
            let unlocking = async { self.run(&["force-unlock", "-force", "-no-color", &lock.id]).await?.succeeded() };
            step.effect("remove the state lock of a killed run".into(), unlocking).await?;
            step.forget(UNFINISHED)?;
            return Box::pin(self.run_locking(args)).await;
        }
        Ok(ran)
    }
}

fn classify(mut failure: Problem, ran: &Ran) -> Problem {
    let one_line = |(address, words): (&str, String)| {
        let address = (!address.is_empty()).then(|| format!("{address}:"));
        address.as_deref().into_iter().chain(words.split_whitespace()).collect::<Vec<_>>().join(" ")
    };
    let errors: Vec<String> = ran.errors().take(MOST_ERRORS).map(one_line).collect();
    if !errors.is_empty() {
        failure.evidence = errors;
    }
    if tool::mentions(&failure, &["vault is sealed"]) {
        Problem { cause: Cause::VaultSealed, ..failure }
    } else if tool::mentions(&failure, &["backend configuration changed"]) {
        Problem { class: Class::Lasting, ..failure }.advising(
            "Put the old `backend` back, or move the state yourself: a new, empty one would orphan all that it holds.",
        )
    } else {
        tool::blaming_outage(failure)
    }
}
