//! Reading one step's part of a plan.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    json::descendants,
    object::Object,
    plan::Contents,
    references::{Reference, references},
};
use crate::{
    input::{InputError, Source, Spanned},
    manifest::{self, Manifest, Origin},
};

const OF_THE_PLAN: [&str; 2] = ["folder", "state"];

/// What a kind of step reads its part of a plan with. It checks and notes what the step refers to.
pub struct Loader<'a> {
    source: &'a Source,
    /// With the steps before this one.
    plan: &'a Contents,
    /// The steps that are done before this one starts.
    earlier: BTreeSet<&'a str>,
    pub(super) used: BTreeSet<Reference>,
    line: usize,
}

impl<'a> Loader<'a> {
    pub(super) fn new(source: &'a Source, plan: &'a Contents, needs: &[usize]) -> Self {
        let earlier = plan.before(needs).into_iter().map(|index| &*plan.steps[index].name).collect();
        Self { source, plan, earlier, used: BTreeSet::new(), line: 0 }
    }

    /// Makes later errors point at this value.
    pub fn at<T>(&mut self, value: &Spanned<T>) -> &mut Self {
        // The parser gives an empty list no place, so the one around it is kept.
        self.line = Some(value.referenced.line() as usize).filter(|line| *line > 0).unwrap_or(self.line);
        self
    }

    pub fn error(&self, message: impl Into<String>) -> InputError {
        self.source.error_on_line(self.line, message)
    }

    /// A text that may hold references.
    pub fn text(&mut self, text: &str) -> Result<String, InputError> {
        self.note(text, &|loader, message| loader.error(message))?;
        Ok(text.to_owned())
    }

    /// The objects in files and folders.
    pub fn files(&mut self, paths: &[String]) -> Result<Vec<Object>, InputError> {
        let manifests = self.plan.folder.manifests(paths).map_err(|error| match error.line {
            Some(_) => error,
            None => self.error(error.to_string()),
        })?;
        self.objects(manifests)
    }

    /// The object or list that is written in the plan itself.
    pub fn inline(&mut self, value: Value) -> Result<Vec<Object>, InputError> {
        self.objects(manifest::from_value(value, &Origin { file: self.source.name().clone(), line: self.line })?)
    }

    fn objects(&mut self, manifests: Vec<Manifest>) -> Result<Vec<Object>, InputError> {
        for manifest in &manifests {
            for text in descendants(&manifest.value).filter_map(Value::as_str) {
                self.note(text, &|_, message| manifest.origin.error(message))?;
            }
        }
        manifests.into_iter().map(Object::new).collect()
    }

    fn note(&mut self, text: &str, error: &impl Fn(&Self, String) -> InputError) -> Result<(), InputError> {
        for reference in references(text) {
            self.check(&reference, error)?;
            self.used.insert(reference);
        }
        Ok(())
    }

    fn check(&self, reference: &Reference, error: &impl Fn(&Self, String) -> InputError) -> Result<(), InputError> {
        let among = |name: &str, valid: Vec<&str>, message: String| match valid.contains(&name) {
            true => Ok(()),
            false => Err(error(self, message).expecting(name, valid)),
        };
        let Contents { inputs, values, .. } = self.plan;
        match reference {
            Reference::Input(name) => {
                among(name, inputs.keys().map(String::as_str).collect(), format!("unknown input `{name}`"))
            }
            Reference::Plan(name) => among(name, OF_THE_PLAN.into(), format!("unknown name `{name}` after `plan.`")),
            Reference::Output { key, .. } if key.is_empty() => Err(error(self, "expected `${steps.NAME.KEY}`".into())),
            Reference::Output { step, .. } => {
                let message = format!("uses an output of `{step}`, which is not a step that this one needs");
                among(step, self.earlier.iter().copied().collect(), message)
            }
            Reference::Value(name) => {
                among(name, values.names().collect(), format!("unknown value `{name}`"))?;
                values.texts(name).flat_map(|text| references(text)).try_for_each(|inner| self.check(&inner, error))
            }
        }
    }
}
