//! Differences as data: a plan's `values`, chosen by an input, and a step's `when`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    inputs::Declaration,
    references::{Reference, references},
};
use crate::input::{InputError, Shorthand, Source, Spanned};

const DEFAULT: &str = "default";

/// `by` holds a name, and every other key a set of values.
pub type ValuesFile = BTreeMap<String, Spanned<Shorthand<BTreeMap<String, String>>>>;

#[derive(Default)]
pub struct Values {
    /// The input that chooses.
    pub by: Option<String>,
    sets: BTreeMap<String, BTreeMap<String, String>>,
}

impl Values {
    pub fn load(file: ValuesFile, source: &Source, inputs: &BTreeMap<String, Declaration>) -> Result<Self, InputError> {
        let mut values = Self::default();
        for (key, written) in &file {
            match (&**key, &written.value) {
                ("by", Shorthand::Short(names)) if names.len() == 1 && inputs.contains_key(&names[0]) => {
                    values.by = names.first().cloned();
                }
                ("by", _) => return Err(source.error_at(written, "expected the name of one of the plan's inputs")),
                (_, Shorthand::Full(set)) => drop(values.sets.insert(key.clone(), set.clone())),
                _ => return Err(source.error_at(written, "expected `name: value` pairs")),
            }
        }
        let choices = values.by.as_ref().map(|by| &inputs[by].one_of.0);
        for (key, set) in &values.sets {
            let error = |message: String| source.error_at(&file[key], message);
            if let Some(name) = set.keys().find(|name| !values.names().any(|known| known == *name)) {
                return Err(error(format!("`{name}` has no value under `default`")).expecting(name, values.names()));
            }
            if set.values().flat_map(|text| references(text)).any(|used| matches!(used, Reference::Value(_))) {
                return Err(error("a value cannot refer to another value".into()));
            }
            match choices {
                _ if key == DEFAULT => {}
                None => return Err(error("expected `by`, the input that chooses among the values".into())),
                Some(choices) if !choices.is_empty() && !choices.contains(key) => {
                    let never = error(format!("the input is never `{key}`"));
                    return Err(never.expecting(key, choices.iter().map(String::as_str)));
                }
                Some(_) => {}
            }
        }
        Ok(values)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sets.get(DEFAULT).into_iter().flat_map(BTreeMap::keys).map(String::as_str)
    }

    /// Every text that a value can have.
    pub fn texts<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a String> {
        self.sets.values().filter_map(move |set| set.get(name))
    }

    /// Its text for these inputs; none while the one that chooses is missing.
    pub fn get(&self, name: &str, inputs: &BTreeMap<String, String>) -> Option<&str> {
        let choice = self.by.as_ref().map_or(Some(DEFAULT), |by| inputs.get(by).map(String::as_str))?;
        [choice, DEFAULT].iter().find_map(|set| self.sets.get(*set)?.get(name)).map(String::as_str)
    }
}

/// The condition under which a step is run.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct When {
    pub text: String,
    is: Option<Texts>,
    is_not: Option<Texts>,
}

/// One text or a list of them, in which `true` and `1` are texts too.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
struct Texts(serde_json::Value);

impl Texts {
    fn contains(&self, text: &str) -> bool {
        let each = self.0.as_array().map_or(std::slice::from_ref(&self.0), Vec::as_slice);
        each.iter().any(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned) == text)
    }
}

impl When {
    pub fn is_valid(&self) -> bool {
        self.is.is_some() != self.is_not.is_some()
    }

    pub fn holds_for(&self, text: &str) -> bool {
        self.is.as_ref().is_none_or(|texts| texts.contains(text))
            && self.is_not.as_ref().is_none_or(|texts| !texts.contains(text))
    }
}
