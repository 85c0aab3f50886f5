//! Sends seeded random request sequences to both sides.

mod requests;

use std::{cell::Cell, collections::BTreeMap};

use libtest_mimic::Trial;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use requests::Kind;
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Failure,
    behaviour::{Behaviour, yaml_options},
    diff, setting, sides,
};

#[derive(Deserialize)]
struct Catalogue {
    /// Changes that suit an object of any kind.
    shared: Vec<Value>,
    kinds: BTreeMap<String, Kind>,
}

/// One test for each kind.
pub fn trials() -> Result<Vec<Trial>, Failure> {
    let Catalogue { shared, kinds } = serde_saphyr::from_str_with_options(include_str!("kinds.yaml"), yaml_options())?;
    let (seed, cases) = (setting("KUBESQUALL_SEED", 1)?, setting("KUBESQUALL_CASES", 20)?);
    let trial = |(name, mut kind): (String, Kind)| {
        kind.changes.extend(shared.iter().cloned());
        Trial::test(format!("random::{name}"), move || Ok(search(&name, &kind, seed, cases)?))
    };
    Ok(kinds.into_iter().map(trial).collect())
}

fn search(name: &str, kind: &Kind, seed: u32, cases: u32) -> Result<(), Failure> {
    let rng_seed = RngSeed::Fixed(xxh3_64_with_seed(name.as_bytes(), seed.into()));
    let config = Config { cases, rng_seed, max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
    let (attempts, writes, accepted) = (Cell::new(0), Cell::new(0), Cell::new(0));
    let try_one = |steps: &[Value]| -> Result<Option<String>, Failure> {
        attempts.update(|count| count + 1);
        // Go's maps decide the order of the causes.
        let written = json!({"steps": steps, "unordered": ["details.causes"]});
        let behaviour = Behaviour::new(name, &attempts.get().to_string(), written)?;
        let real = sides::real(&behaviour)?;
        for (_, answer) in behaviour.steps.iter().zip(&real).filter(|(step, _)| step.verb != "GET") {
            writes.update(|count| count + 1);
            accepted.update(|count| count + usize::from(answer.code < 300));
        }
        Ok(diff::between(&behaviour, real, sides::simulated(&behaviour)?))
    };
    let outcome = TestRunner::new(config).run(&requests::sequences(kind), |steps| match try_one(&steps) {
        Ok(None) => Ok(()),
        Ok(Some(difference)) => Err(TestCaseError::fail(difference)),
        Err(error) => Err(TestCaseError::fail(error.to_string())),
    });
    match outcome {
        Err(TestError::Fail(difference, mut steps)) => {
            // Each try is a round trip to the real cluster, so this only drops steps, which takes one try each.
            let mut difference = difference.to_string();
            for index in (kind.before.len()..steps.len()).rev() {
                let fewer = [&steps[..index], &steps[index + 1..]].concat();
                if let Ok(Some(remaining)) = try_one(&fewer) {
                    (steps, difference) = (fewer, remaining);
                }
            }
            let steps: String = steps.iter().map(|step| format!("    - {step}\n")).collect();
            let replay = format!("KUBESQUALL_SEED={seed} KUBESQUALL_CASES={cases} scripts/conformance random::{name}");
            Err(format!("{difference}\nReplay it with `{replay}`, and add it to behaviours/found.yaml:\n{steps}")
                .into())
        }
        Err(aborted) => Err(aborted.to_string().into()),
        Ok(()) if accepted.get() * 2 < writes.get() => {
            Err(format!("only {} of {} writes were accepted, which tests too little", accepted.get(), writes.get())
                .into())
        }
        Ok(()) => Ok(()),
    }
}
