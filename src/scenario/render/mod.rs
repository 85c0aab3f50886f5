//! Charts and kustomizations as subjects: their own tool renders them, and the engine applies the objects.

mod hooks;
mod package;

use std::{collections::BTreeMap, sync::Arc};

pub use package::{Form, Package};
pub(super) use package::{Release, Unrendered, Values};
use parking_lot::Mutex;
use serde_json::json;

use crate::{
    engine::Plan,
    input::InputError,
    manifest::{Manifest, Origin},
};

/// Packages that are rendered when a run first needs them. So one that is broken fails its runs, and only on the
/// clouds whose values break it. Clones share what has been rendered.
#[derive(Clone)]
pub struct Rendering(Arc<Contents>);

struct Contents {
    packages: Vec<Package>,
    release: Release,
    wait: bool,
    /// By cloud. A chart may draw random values, and the runs that the checks compare must have the same.
    plans: Mutex<BTreeMap<String, Result<Plan, Unrendered>>>,
}

impl Rendering {
    pub(super) fn new(packages: Vec<Package>, release: Release, wait: bool) -> Self {
        Self(Arc::new(Contents { packages, release, wait, plans: Mutex::default() }))
    }

    pub(super) fn plan(&self, cloud: &str) -> Result<Plan, Unrendered> {
        let has_own_values = self.0.release.values.iter().any(|(only, _)| only.as_deref() == Some(cloud));
        let cloud = if has_own_values { cloud } else { "" };
        self.0.plans.lock().entry(cloud.into()).or_insert_with(|| self.0.render(cloud)).clone()
    }
}

impl Contents {
    fn render(&self, cloud: &str) -> Result<Plan, Unrendered> {
        let mut objects = Vec::new();
        for package in &self.packages {
            objects.extend(package.render(&self.release, cloud)?);
        }
        if objects.is_empty() {
            return Err(Unrendered::Broken(InputError::new(self.packages[0].path.display(), "renders no objects")));
        }
        objects.extend(self.namespace_to_create(&objects));
        Plan::applying_in_turn(hooks::in_stages(objects), self.release.namespace.clone(), self.wait)
            .map_err(Unrendered::Broken)
    }

    /// As with `helm install --create-namespace`.
    fn namespace_to_create(&self, objects: &[Manifest]) -> Option<Manifest> {
        let name = self.release.namespace.as_deref()?;
        let is_there = objects.iter().any(|object| (object.kind(), object.name()) == ("Namespace", name));
        let value = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        let origin = Origin { file: "the scenario's `namespace`".into(), line: 1 };
        (!is_there && self.packages.iter().any(|package| package.form == Form::Chart))
            .then_some(Manifest { value, origin })
    }
}
