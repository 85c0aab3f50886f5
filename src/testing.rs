//! A folder of scenarios as tests, for `cargo test` and nextest.

use std::{path::PathBuf, process::ExitCode};

use libtest_mimic::{Arguments, Trial};

use crate::{
    report::terminal::Explanation,
    scenario::{self, Selection, Suite, Verdict},
};

/// Makes the `main` of a test program in which each scenario, on each of its clouds, is a test.
///
/// It takes files and folders, counted from the package's root. The test needs `harness = false` in `Cargo.toml`.
///
/// ```no_run
/// kubesquall::scenario_tests!("scenarios");
/// ```
#[macro_export]
macro_rules! scenario_tests {
    ($($path:expr),+ $(,)?) => {
        fn main() -> ::std::process::ExitCode {
            $crate::testing::main(&[$(::std::path::PathBuf::from($path)),+])
        }
    };
}

/// What [`scenario_tests!`] runs. Cargo and nextest start a test in its package's root.
pub fn main(paths: &[PathBuf]) -> ExitCode {
    crate::command::assist();
    let refusal = |message: String| vec![Trial::test("load", move || Err(message.into()))];
    let tests = match Suite::load(paths) {
        Ok(suite) if suite.0.is_empty() => refusal("there is no scenario to run there".into()),
        Ok(suite) => suite.trials(&Selection::default()).into_iter().map(test).collect(),
        Err(errors) => refusal(errors.iter().map(|error| format!("{error}\n")).collect()),
    };
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn test(trial: scenario::Trial) -> Trial {
    Trial::test(format!("{}::{}", trial.scenario.name, trial.cloud.name), move || {
        // The simulator needs a deeper stack than a test's thread has.
        let results = scenario::run_all(&[trial], std::num::NonZero::<usize>::MIN, |_| ());
        match &results[0] {
            result if result.verdict == Verdict::Passed => Ok(()),
            result => Err(format!("{}\n{}", result.verdict, Explanation(result)).into()),
        }
    })
}
