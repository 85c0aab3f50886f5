//! Says where two sets of answers differ, path by path.

use serde_json::{Value, json};

use crate::{
    answer::Answer,
    behaviour::{Behaviour, Step},
    normalise::comparable,
};

const MOST_PATHS: usize = 10;
const MOST_STEPS: usize = 8;
const WIDTH: usize = 400;

/// The differences between the normalised answers of the two sides, if there are any.
pub fn between(behaviour: &Behaviour, real: Vec<Answer>, simulated: Vec<Answer>) -> Option<String> {
    let pairs = comparable(behaviour, real).into_iter().zip(comparable(behaviour, simulated));
    let steps = behaviour.steps.iter().zip(pairs).zip(1..).filter(|((_, (real, simulated)), _)| real != simulated);
    let reports = steps.take(MOST_STEPS).map(|((step, (real, simulated)), number)| {
        format!("step {number}, {} {}\n{}", step.verb, step.target, describe(&real, &simulated))
    });
    Some(reports.collect::<String>()).filter(|report| !report.is_empty())
}

/// The difference at each step, for steps that have no bearing on each other. The answers need not be normalised.
pub fn by_step(behaviour: &Behaviour, real: Vec<Answer>, simulated: Vec<Answer>) -> Vec<Option<String>> {
    let mut simulated = simulated.into_iter();
    let compare = |((step, source), real): ((&Step, &Value), Answer)| {
        let (steps, source, unordered) = (vec![step.clone()], vec![source.clone()], behaviour.unordered.clone());
        let simulated = simulated.next().unwrap_or_default();
        let alone = Behaviour { steps, source, unordered, ..Behaviour::default() };
        (real != simulated).then(|| between(&alone, vec![real], vec![simulated]))?
    };
    behaviour.steps.iter().zip(&behaviour.source).zip(real).map(compare).collect()
}

fn describe(real: &Answer, simulated: &Answer) -> String {
    if real.code != simulated.code {
        let gist = |answer: &Answer| json!([answer.code, answer.body.get("message").unwrap_or(&answer.body)]);
        return show("code", Some(&gist(real)), Some(&gist(simulated)));
    }
    let mut paths = Vec::new();
    walk("", Some(&json!(real)), Some(&json!(simulated)), &mut paths);
    if paths.len() > MOST_PATHS {
        let more = paths.split_off(MOST_PATHS).len();
        paths.push(format!("  and {more} more\n"));
    }
    paths.concat()
}

fn walk(path: &str, real: Option<&Value>, simulated: Option<&Value>, paths: &mut Vec<String>) {
    match (real, simulated) {
        _ if real == simulated => {}
        (Some(Value::Object(real)), Some(Value::Object(simulated))) => {
            for key in real.keys().chain(simulated.keys().filter(|key| !real.contains_key(*key))) {
                walk(&format!("{path}.{key}"), real.get(key), simulated.get(key), paths);
            }
        }
        (Some(Value::Array(real)), Some(Value::Array(simulated))) => {
            for index in 0..real.len().max(simulated.len()) {
                walk(&format!("{path}.{index}"), real.get(index), simulated.get(index), paths);
            }
        }
        _ => paths.push(show(path.trim_start_matches('.'), real, simulated)),
    }
}

fn show(path: &str, real: Option<&Value>, simulated: Option<&Value>) -> String {
    let [real, simulated] = [real, simulated].map(|side| side.map_or("(absent)".into(), Value::to_string));
    // Long texts are shown from just before the place where they part.
    let common = real.chars().zip(simulated.chars()).take_while(|(one, other)| one == other).count();
    let skipped = if common > WIDTH / 2 { common - WIDTH / 8 } else { 0 };
    let [real, simulated] = [real, simulated].map(|text| text.chars().skip(skipped).take(WIDTH).collect::<String>());
    format!("  {path}\n    real: {real}\n    sim:  {simulated}\n")
}
