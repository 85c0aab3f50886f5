//! The world that the built-in plan `platform` meets in a scenario, where the scenario says nothing else.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use super::{Given, Plans};
use crate::{
    image::Image,
    input,
    outside::{Installed, Service},
};

static DEFAULTS: LazyLock<Defaults> =
    LazyLock::new(|| input::parse(include_str!("platform.yaml"), "platform.yaml").expect("the defaults are valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Defaults {
    inputs: BTreeMap<String, String>,
    images: BTreeMap<String, Image>,
    programs: BTreeMap<String, Installed>,
    services: BTreeMap<String, Service>,
}

/// Adds each default that the scenario has nothing of the same name for.
pub fn fill_in(plans: &mut Plans, given: &mut Given) {
    let comes_later = |name: &String| plans.later.as_ref().is_some_and(|later| later.inputs.contains_key(name));
    let mut inputs = DEFAULTS.inputs.clone();
    inputs.retain(|name, _| !comes_later(name));
    add_missing(&mut plans.inputs, &inputs);
    add_missing(&mut given.outside.programs, &DEFAULTS.programs);
    add_missing(&mut given.outside.services, &DEFAULTS.services);
    // An image that is only said to be slow, or to log something, still serves.
    for (pattern, usual) in &DEFAULTS.images {
        let image = given.images.entry(pattern.clone()).or_default();
        image.serves = image.serves.or(usual.serves);
    }
}

fn add_missing<T: Clone>(own: &mut BTreeMap<String, T>, usual: &BTreeMap<String, T>) {
    for (name, value) in usual {
        own.entry(name.clone()).or_insert_with(|| value.clone());
    }
}
