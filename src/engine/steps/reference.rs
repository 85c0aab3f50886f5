//! Objects named as kubectl names them: `deployment/web`, `installations.operator.example.test/default`.

use crate::{
    cause::Cause,
    engine::{
        api::{Address, Catalogue, Resource, resource::group_of},
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
    input::{self, InputError},
};

pub struct Reference {
    kind: String,
    name: String,
}

pub fn load(words: &[String], loader: &mut Loader) -> std::result::Result<Vec<Reference>, InputError> {
    let read = |word: &String| match loader.text(word)?.split_once('/') {
        Some((kind, name)) if !kind.is_empty() && !name.is_empty() && (name.contains('=') || !name.contains('/')) => {
            Ok(Reference { kind: kind.into(), name: name.into() })
        }
        _ => Err(loader.error(format!("expected KIND/NAME, such as `deployment/web`, found `{word}`"))),
    };
    words.iter().map(read).collect()
}

/// A line for each, saying what would be done to it.
pub fn describe(verb: &str, references: &[Reference], step: &Step) -> Vec<String> {
    references.iter().map(|Reference { kind, name, .. }| step.fill(&format!("{verb} {kind}/{name}"))).collect()
}

impl Reference {
    /// Its address, waiting for its kind to be served if need be.
    pub async fn await_address(&self, step: &Step) -> Result<Address> {
        let described = format!("the kind `{}`", self.kind);
        let catalogue = step.catalogue().await?;
        let resource = step.await_kind(&described, self.group(), |served| served.named(&self.kind)).await;
        Ok(self.address(step, &resource.map_err(|problem| problem.shown_by(self.nearest_kind(&catalogue)))?))
    }

    /// Its address, or none if the cluster has no such kind and so no such object.
    pub async fn existing_address(&self, step: &Step) -> Result<Option<Address>> {
        let mut catalogue = step.catalogue().await?;
        if catalogue.named(&self.kind).is_none() {
            catalogue = step.catalogue_newer_than(Some(&catalogue)).await?;
        }
        if catalogue.named(&self.kind).is_some()
            || catalogue.broken().iter().any(|broken| group_of(broken) == self.group())
        {
            return self.await_address(step).await.map(Some);
        }
        // Without a group there is no telling a CRD that has gone from a slip, which would delete nothing and succeed.
        match self.nearest_kind(&catalogue).filter(|_| self.group().is_empty()) {
            Some(hint) => {
                Err(Problem::lasting(Cause::ObjectMissing, format!("the cluster has no kind `{}`", self.kind))
                    .shown_by([hint])
                    .advising("Correct the kind, or write it with its group if its CRD may be gone."))
            }
            None => Ok(None),
        }
    }

    fn address(&self, step: &Step, resource: &Resource) -> Address {
        resource.object(&step.namespace(), &step.fill(&self.name))
    }

    fn group(&self) -> &str {
        if let Some((_, group)) = self.kind.split_once('.') {
            return group;
        }
        // Workloads are named without their groups, which a cluster that lacks them cannot supply.
        match self.kind.to_lowercase().trim_end_matches('s') {
            "deployment" | "statefulset" | "daemonset" | "replicaset" => "apps",
            "job" | "cronjob" => "batch",
            _ => "",
        }
    }

    fn nearest_kind(&self, catalogue: &Catalogue) -> Option<String> {
        let nearest =
            input::nearest(&self.kind, catalogue.resources().map(|resource| resource.kind.as_str()))?.to_lowercase();
        (strsim::damerau_levenshtein(&nearest, &self.kind.to_lowercase()) <= 2)
            .then(|| format!("did you mean `{nearest}`?"))
    }
}
