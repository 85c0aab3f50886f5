//! Mutated reports: none may end in a panic, or in a scenario that cannot be read.

use kubesquall::{import::Report, scenario::Scenario};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

use crate::{
    archives::tar_gz,
    causes::cases,
    dumps::{crashed, list, pod},
    pasted::DESCRIBED,
    support::{Import, seeded},
};

const PIECES: [&str; 24] = [
    "\n",
    "\r",
    "\\",
    "\\u00e9",
    "\"",
    "'",
    ": ",
    "é",
    "…",
    "│ ",
    "\x1b[",
    "\u{2028}",
    "{",
    "]",
    "*a",
    "&a ",
    "- ",
    "\t",
    "data:\n ",
    "password: ",
    "://",
    "Environment: ",
    "==== START logs for container ",
    "-----BEGIN A-----",
];

fn seeds() -> Vec<Vec<u8>> {
    let objects = list(&[pod("api", crashed(3, "Error"))]);
    let structured = [
        DESCRIBED.into(),
        DESCRIBED.replace('\n', " "),
        format!("{objects:#}"),
        serde_saphyr::to_string(&objects).unwrap(),
    ];
    let mut seeds: Vec<Vec<u8>> = cases().map(|case| case.report.into()).collect();
    seeds.extend(structured.iter().cycle().take(40).map(|text| text.clone().into()));
    seeds.push(tar_gz(&[("cluster-resources/pods/shop.json", &objects.to_string())]));
    seeds
}

fn survives(report: &Report) {
    if let Some(imported) = &Import::of_report(report).imported {
        Scenario::load(&imported.scenario).unwrap_or_else(|error| panic!("{error}"));
    }
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    let fields = value.as_object().into_iter().flatten().map(|(key, part)| (key.clone(), part));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, part)| (index.to_string(), part));
    fields.chain(items).for_each(|(key, part)| pointers(part, format!("{at}/{key}"), all));
    all.push(at);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn mutated_text(seed: Index, edits in prop::collection::vec((0..5u8, any::<Index>(), any::<Index>(), any::<u8>()), 1..8)) {
        let seeds = seeds();
        let mut bytes = seed.get(&seeds).clone();
        for (edit, at, other, byte) in edits {
            let at = at.index(bytes.len() + 1);
            let end = bytes.len().min(at + usize::from(byte) % 24);
            let (removed, added) = match edit {
                0 => (at..end, Vec::new()),
                1 => (at..at, other.get(&PIECES).as_bytes().into()),
                2 => (at..at, other.get(&seeds).clone()),
                3 => (at..at, bytes[at..end].repeat(other.index(40))),
                _ => (at..at, vec![byte]),
            };
            bytes.splice(removed, added);
        }
        Report::from_reader("mutated", &bytes[..]).iter().for_each(survives);
    }

    #[test]
    fn objects_with_fields_of_the_wrong_type(edits in prop::collection::vec((any::<Index>(), any::<Index>()), 1..4)) {
        let odd = [json!(null), json!(""), json!("Job"), json!("${inputs.a}"), json!(-1), json!([]), json!([[1]]), json!({}), json!(true)];
        let mut objects = list(&[pod("api", crashed(3, "Error"))]);
        for (place, value) in edits {
            let mut all = Vec::new();
            pointers(&objects, String::new(), &mut all);
            *objects.pointer_mut(&all[place.index(all.len())]).unwrap() = value.get(&odd).clone();
        }
        survives(&Report::from_text(&objects.to_string()));
    }
}
