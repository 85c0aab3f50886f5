//! `apply`: install objects and wait for them.

use std::collections::BTreeMap;

use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::Value;

use super::{Action, Loaded};
use crate::{
    engine::{install::Install, object::Object, plan::Loader, problem::Result, step::Step},
    input::{OneOrMany, Shorthand, Spanned},
};

pub type Spec = Shorthand<Fields>;

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Fields {
    /// Manifest files and folders.
    files: OneOrMany,
    /// Objects that are written out.
    objects: Vec<Spanned<Value>>,
    /// Whether to wait until they are ready.
    wait: Option<bool>,
    /// By image, what to use if it crashes or cannot be pulled.
    fallback_images: BTreeMap<String, String>,
}

pub struct Apply {
    pub objects: Vec<Object>,
    pub wait: bool,
    pub fallbacks: BTreeMap<String, String>,
}

pub fn applying(objects: Vec<Object>, wait: bool) -> Box<dyn Action> {
    Box::new(Apply { objects, wait, fallbacks: BTreeMap::new() })
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let fields = match spec {
        Shorthand::Short(files) => Fields { files: OneOrMany(files), ..Fields::default() },
        Shorthand::Full(fields) => fields,
    };
    for (image, fallback) in &fields.fallback_images {
        loader.text(image).and(loader.text(fallback))?;
    }
    let mut objects = loader.files(&fields.files.0)?;
    for object in fields.objects {
        objects.extend(loader.at(&object).inline(object.value)?);
    }
    if objects.is_empty() {
        return Err(loader.error("expected `files` or `objects` with at least one object"));
    }
    Ok(Box::new(Apply { objects, wait: fields.wait.unwrap_or(true), fallbacks: fields.fallback_images }))
}

impl Action for Apply {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        let fallbacks =
            self.fallbacks.iter().map(|(image, fallback)| (step.fill(image), step.fill(fallback))).collect();
        Box::pin(Install::new(step, self.wait, fallbacks).run(step.fill_objects(&self.objects)))
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        self.objects.iter().map(|object| step.fill(&format!("apply {}", object.title()))).collect()
    }

    fn objects(&self) -> &[Object] {
        &self.objects
    }
}
