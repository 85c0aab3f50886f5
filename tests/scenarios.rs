//! Every scenario on every one of its clouds, as a test of its own.

use std::process::ExitCode;

use kubesquall::{
    report::terminal::Explanation,
    scenario::{Selection, Suite, Verdict},
};
use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let tests = match Suite::load(&["scenarios".into()]) {
        Ok(suite) => suite.trials(&Selection::default()).into_iter().map(test).collect(),
        Err(errors) => errors.into_iter().map(|error| Trial::test("load", move || Err(error.into()))).collect(),
    };
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn test(trial: kubesquall::scenario::Trial) -> Trial {
    Trial::test(format!("{}::{}", trial.scenario.name, trial.cloud.name), move || match trial.run() {
        result if result.verdict == Verdict::Passed => Ok(()),
        result => Err(format!("{}\n{}", result.verdict, Explanation(&result)).into()),
    })
}
