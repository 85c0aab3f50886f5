//! Compares the simulator with real Kubernetes: with its recorded answers, or live. See README.md.

mod allocated;
mod answer;
mod behaviour;
mod diff;
mod fields;
mod manifests;
mod mutated;
#[path = "../support/mutation.rs"]
mod mutation;
mod normalise;
mod path;
mod random;
mod recording;
mod score;
mod server;
mod session;
mod sides;

use std::{process::ExitCode, sync::Arc};

use behaviour::{Behaviour, Tier};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use parking_lot::Mutex;
use recording::Recordings;

type Failure = Box<dyn std::error::Error + Send + Sync>;

const NEEDS_REAL: &str = "needs a real cluster: run scripts/conformance";

/// Where the real answers come from, and what becomes of them.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Replay,
    Live(Tier),
    Record { tier: Tier, again: bool },
}

fn main() -> Result<ExitCode, Failure> {
    let mode = match (server::real_tier(), std::env::var("KUBESQUALL_RECORD").ok()) {
        (None, _) => Mode::Replay,
        (Some(tier), None) => Mode::Live(tier),
        (Some(tier), Some(which)) => Mode::Record { tier, again: which == "all" },
    };
    let arguments = Arguments::from_args();
    let mut trials = Vec::new();
    for area in areas()? {
        // Reading every file would take longer than running one.
        if arguments
            .filter
            .as_ref()
            .and_then(|filter| filter.split_once("::"))
            .is_some_and(|(end, _)| !area.ends_with(end))
        {
            continue;
        }
        trials.extend((mode == Mode::Replay).then(|| mutated::trial(&area)));
        match trials_of(&area, mode) {
            Ok(found) => trials.extend(found),
            Err(error) => trials.push(Trial::test(format!("{area}::file"), move || Err(error.into()))),
        }
    }
    match mode {
        Mode::Replay => trials.extend(["live", "random", "fields", "manifests"].map(|name| skipped(name, NEEDS_REAL))),
        Mode::Live(Tier::Bare) => {
            trials.extend(random::trials()?.into_iter().chain(fields::trials()?));
            trials.push(match std::env::var_os("KUBESQUALL_MANIFESTS") {
                Some(folder) => Trial::test("manifests", move || Ok(manifests::compare(folder.as_ref())?)),
                None => skipped("manifests", "KUBESQUALL_MANIFESTS names no folder of manifests"),
            });
        }
        Mode::Live(_) | Mode::Record { .. } => {}
    }
    let conclusion = libtest_mimic::run(&arguments, trials);
    score::report()?;
    Ok(conclusion.exit_code())
}

fn setting(variable: &str, default: u32) -> Result<u32, Failure> {
    std::env::var(variable)
        .map_or(Ok(default), |text| text.parse().map_err(|error| format!("{variable}: {error}").into()))
}

fn skipped(name: &str, reason: &'static str) -> Trial {
    Trial::ignorable_test(name, move || Ok(Completion::ignored_with(reason)))
}

fn areas() -> Result<Vec<String>, Failure> {
    let mut areas = Vec::new();
    for entry in std::fs::read_dir(behaviour::home().join("behaviours"))? {
        areas.extend(entry?.file_name().to_string_lossy().strip_suffix(".yaml").map(str::to_owned));
    }
    areas.sort();
    Ok(areas)
}

fn trials_of(area: &str, mode: Mode) -> Result<Vec<Trial>, Failure> {
    let mut behaviours = behaviour::load(area)?;
    let recordings = Recordings::load(area, &behaviours)?;
    behaviours.retain(|behaviour| match mode {
        Mode::Replay => true,
        Mode::Live(tier) => behaviour.cluster == tier,
        Mode::Record { tier, again } => behaviour.cluster == tier && (again || !recordings.has(behaviour)),
    });
    let recordings = Arc::new(Mutex::new(recordings));
    let trial = |behaviour: Behaviour| {
        let recordings = recordings.clone();
        Trial::test(behaviour.title(), move || judge(&behaviour, &recordings, mode).map_err(Failed::from))
    };
    Ok(behaviours.into_iter().map(trial).collect())
}

fn judge(behaviour: &Behaviour, recordings: &Mutex<Recordings>, mode: Mode) -> Result<(), Failure> {
    if let Mode::Record { .. } = mode {
        let answers = sides::real(behaviour)?;
        recordings.lock().save(behaviour, &answers)?;
        return Ok(());
    }
    score::tried();
    let real = if mode == Mode::Replay { recordings.lock().get(behaviour)? } else { sides::real(behaviour)? };
    diff::between(behaviour, real, sides::simulated(behaviour)?).map_or(Ok(()), Err)?;
    score::agreed();
    Ok(())
}
