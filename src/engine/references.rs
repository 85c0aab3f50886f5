//! What a plan's texts may refer to: `${inputs.NAME}`, `${values.NAME}`, `${steps.NAME.KEY}` and `${plan.NAME}`.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    json::{descendants, edit_strings},
    object::Object,
    plan::Declared,
    problem::{Problem, Result},
    runner::Run,
    step::Step,
};
use crate::cause::Cause;

/// A second `$` in front makes it plain text.
static PATTERN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$?\$\{(inputs|values|steps|plan)\.([^{}]*)\}").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    Input(String),
    Value(String),
    Output { step: String, key: String },
    Plan(String),
}

impl Reference {
    pub fn output(step: &str, key: &str) -> Self {
        Self::Output { step: step.into(), key: key.into() }
    }
}

/// Each with its place. An escaped one is none.
fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Option<Reference>)> {
    // Nearly all texts of a manifest have none, and this is the cheaper search.
    let searched = Some(text).filter(|text| text.contains("${"));
    searched.into_iter().flat_map(|text| PATTERN.captures_iter(text)).map(|found| {
        let (whole, name) = (found.get_match(), &found[2]);
        let reference = match &found[1] {
            "inputs" => Reference::Input(name.into()),
            "values" => Reference::Value(name.into()),
            "plan" => Reference::Plan(name.into()),
            _ => name.rsplit_once('.').map_or(Reference::output(name, ""), |(step, key)| Reference::output(step, key)),
        };
        (whole.range(), Some(reference).filter(|_| !whole.as_str().starts_with("$$")))
    })
}

pub fn references(text: &str) -> impl Iterator<Item = Reference> {
    find(text).filter_map(|(_, reference)| reference)
}

/// What is put in is not searched again, so a value cannot bring references of its own.
fn substitute(text: &str, look_up: impl Fn(&Reference) -> Option<String>) -> String {
    let (mut filled, mut done) = (String::new(), 0);
    for (place, reference) in find(text) {
        filled += &text[done..place.start];
        filled += &match reference {
            Some(reference) => look_up(&reference).unwrap_or_else(|| text[place.clone()].into()),
            None => text[place.start + 1..place.end].into(),
        };
        done = place.end;
    }
    filled + &text[done..]
}

impl Run {
    /// The text with all that is known by now filled in.
    pub fn fill(&self, text: &str) -> String {
        substitute(text, |reference| self.look_up(reference))
    }

    pub fn look_up(&self, reference: &Reference) -> Option<String> {
        match reference {
            Reference::Input(name) => self.inputs.lock().get(name).cloned(),
            Reference::Value(name) => self.chosen_value(name).map(|text| self.fill(text)),
            Reference::Output { step, .. } if self.passed_over.lock().contains(step) => Some(String::new()),
            Reference::Output { .. } => self.outputs.lock().get(reference).cloned(),
            Reference::Plan(name) => {
                let state = self.journal.get()?.as_ref().ok()?.folder();
                Some(if name == "state" { state.into() } else { self.plan.0.folder.path(state) }.display().to_string())
            }
        }
    }

    fn chosen_value(&self, name: &str) -> Option<&str> {
        self.plan.0.values.get(name, &self.inputs.lock())
    }

    /// The references with each value replaced by what it refers to, and by the input that chooses it.
    pub fn resolved(&self, written: impl IntoIterator<Item = Reference>) -> BTreeSet<Reference> {
        let mut all = BTreeSet::new();
        for reference in written {
            match reference {
                Reference::Value(name) => {
                    all.extend(self.plan.0.values.by.clone().map(Reference::Input));
                    all.extend(self.chosen_value(&name).into_iter().flat_map(references));
                }
                other => drop(all.insert(other)),
            }
        }
        all
    }

    /// What a step refers to as far as is known: the rest counts only once its `when` holds.
    pub fn wanted_by(&self, step: &Declared) -> BTreeSet<Reference> {
        let deciding = self.plan.0.instance.iter().chain(step.when.as_ref().map(|when| &when.text));
        let own = step.uses.iter().filter(|_| self.applies(step) == Some(true)).cloned();
        self.resolved(deciding.flat_map(|text| references(text)).chain(own))
    }

    /// Whether its `when` holds; none while that cannot be told.
    pub fn applies(&self, step: &Declared) -> Option<bool> {
        let Some(when) = &step.when else { return Some(true) };
        let is_known = self.resolved(references(&when.text)).iter().all(|wanted| self.look_up(wanted).is_some());
        is_known.then(|| when.holds_for(&self.fill(&when.text)))
    }
}

impl Step {
    /// The text with its references filled in.
    pub fn fill(&self, text: &str) -> String {
        self.run.fill(text)
    }

    /// The objects with their references filled in. Those that have none are not copied.
    pub fn fill_objects(&self, objects: &[Object]) -> Vec<Object> {
        let refers = |object: &Object| {
            self.run.plan.0.fills_manifests
                && descendants(&object.value).filter_map(|value| value.as_str()).any(|text| find(text).next().is_some())
        };
        let filled = |object: &Object| object.edited(|value| edit_strings(value, &|text| *text = self.fill(text)));
        objects.iter().map(|object| if refers(object) { filled(object) } else { object.clone() }).collect()
    }

    /// Gives later steps a value, as `${steps.NAME.KEY}`.
    pub fn output(&self, key: &str, value: &str) {
        self.give(key, value, false);
    }

    /// As [`output`](Self::output), for a value that must stay out of events and reports.
    pub fn secret_output(&self, key: &str, value: &str) {
        self.run.redactor.hide(value);
        self.give(key, value, true);
    }

    fn give(&self, key: &str, value: &str, secret: bool) {
        self.run.outputs.lock().insert(Reference::output(self.name(), key), value.into());
        self.journal_output(key, value, secret);
    }

    /// Fails if a step that this one needs has ended without an output that it uses.
    pub(super) fn check_outputs(&self) -> Result {
        for wanted in self.run.wanted_by(self.declared()) {
            if let (Reference::Output { step, key }, None) = (&wanted, self.run.look_up(&wanted)) {
                let outputs = self.run.outputs.lock();
                let given = outputs.keys().filter_map(|output| match output {
                    Reference::Output { step: giver, key } if giver == step => Some(format!("it gave `{key}`")),
                    _ => None,
                });
                return Err(Problem::lasting(Cause::InvalidObject, format!("step {step} gave no output `{key}`"))
                    .shown_by(given)
                    .advising("Correct the reference in the plan."));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_not_itself_expanded_and_shell_variables_stay() {
        let look_up = |reference: &Reference| {
            Some(if *reference == Reference::Input("a".into()) { "${inputs.b}" } else { "2" }.to_owned())
        };
        assert_eq!(substitute("${HOME} ${inputs.a}-${inputs.b} ${inputs.", look_up), "${HOME} ${inputs.b}-2 ${inputs.");
    }
}
