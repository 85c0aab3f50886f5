//! Sends the simulator the behaviours' requests with small random changes. It may refuse them, but must not panic.

use base64::{Engine, prelude::BASE64_STANDARD};
use libtest_mimic::Trial;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Failure,
    behaviour::{self, Behaviour, Step, Tier},
    mutation::{mutate, panics_of, rounds},
    path::plain,
    setting, sides,
};

pub fn trial(area: &str) -> Trial {
    let area = area.to_owned();
    Trial::test(format!("{area}::mutated"), move || Ok(search(&area)?))
}

fn search(area: &str) -> Result<(), Failure> {
    let mut rng = fastrand::Rng::with_seed(xxh3_64_with_seed(area.as_bytes(), setting("KUBESQUALL_SEED", 1)?.into()));
    let sound = behaviour::load(area)?;
    for _ in 0..rounds(8) {
        let behaviour = &sound[rng.usize(..sound.len())];
        let mut steps = Vec::new();
        for step in behaviour.steps.iter().filter(|step| !matches!(&*step.verb, "SLEEP" | "READ")) {
            let step = Step { until: None, within: "2s".parse().ok(), ..step.clone() };
            // The sound request comes last, so that the next ones find what they need.
            steps.extend((0..6).filter_map(|_| changed(step.clone(), &mut rng)));
            steps.push(step);
        }
        // With controllers, what was accepted is also acted on.
        let changed = Behaviour { steps, cluster: Tier::Controllers, ..behaviour.clone() };
        if let Some(panic) = panics_of(|| drop(sides::simulated_to_the_end(&changed))).first() {
            return Err(format!("changes to {}: {panic}", behaviour.title()).into());
        }
    }
    Ok(())
}

fn changed(mut step: Step, rng: &mut fastrand::Rng) -> Option<Step> {
    let text = |sound: &str, rng: &mut fastrand::Rng| {
        let mut bytes = sound.as_bytes().to_vec();
        mutate(&mut bytes, rng);
        String::from_utf8_lossy(&bytes).into_owned()
    };
    if let Some(captured) = &step.protobuf {
        let mut bytes = BASE64_STANDARD.decode(captured.split_whitespace().collect::<String>()).ok()?;
        mutate(&mut bytes, rng);
        step.protobuf = Some(BASE64_STANDARD.encode(bytes));
    } else if let Some((path, query)) = step.target.split_once('?').filter(|_| step.body.is_null() || rng.bool()) {
        step.target = format!("{path}?{}", text(query, rng));
    } else if !step.body.is_null() {
        if step.body.is_object() {
            json_patch::merge(&mut step.body, &serde_json::json!(std::mem::take(&mut step.set)));
        }
        // Most changes only break the syntax, which shows little.
        let mut tries = (0..4).map(|_| text(&plain(&step.body), rng)).collect::<Vec<_>>();
        tries.sort_by_key(|body| serde_json::from_str::<Value>(body).is_ok());
        step.body = tries.pop()?.into();
    } else {
        return None;
    }
    Some(step)
}
