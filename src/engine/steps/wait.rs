//! `wait`: wait for objects that someone else makes. It writes nothing.

use futures::future::BoxFuture;
use serde::Deserialize;

use super::{
    Action, Loaded,
    reference::{self, Reference},
};
use crate::{
    cause::Cause,
    engine::{
        api::{Address, Collection},
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
        wait::{Goal, Target, Watcher},
    },
    input::{OneOrMany, Shorthand},
};

pub type Spec = Shorthand<Fields>;

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fields {
    /// The objects, as `KIND/NAME` or `KIND/LABEL=VALUE`.
    r#for: OneOrMany,
    /// The state to wait for. By default, ready.
    until: Option<Until>,
    /// `Type`, or `Type=Status`.
    condition: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Until {
    Ready,
    Exists,
    Gone,
}

struct Wait {
    references: Vec<Reference>,
    goal: Goal,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let fields = match spec {
        Shorthand::Short(objects) => Fields { r#for: OneOrMany(objects), until: None, condition: None },
        Shorthand::Full(fields) => fields,
    };
    let goal = match (fields.until, fields.condition) {
        (Some(_), Some(_)) => return Err(loader.error("expected `until` or `condition`, not both")),
        (None, Some(condition)) => {
            let (kind, status) = condition.split_once('=').unwrap_or((&condition, "True"));
            Goal::Condition { kind: kind.into(), status: status.into() }
        }
        (Some(Until::Ready) | None, None) => Goal::Ready,
        (Some(Until::Exists), None) => Goal::Exists,
        (Some(Until::Gone), None) => Goal::Gone,
    };
    if fields.r#for.0.is_empty() {
        return Err(loader.error("expected at least one object to wait for"));
    }
    Ok(Box::new(Wait { references: reference::load(&fields.r#for.0, loader)?, goal }))
}

impl Wait {
    /// The objects that an address stands for. `LABEL=VALUE` in place of a name is all that have it, once one does.
    async fn select(&self, step: &Step, address: Address) -> Result<Vec<Address>> {
        let Some((label, value)) = address.name.split_once('=') else { return Ok(vec![address]) };
        let collection = Collection::new(&address.resource, &address.namespace).with_label(label, value);
        let mut retries = Retries::within(step, step.timeout());
        loop {
            let found = step.list(&collection).await?.items.unwrap_or_default();
            if !found.is_empty() || matches!(self.goal, Goal::Gone) {
                retries.succeeded();
                return Ok(found
                    .iter()
                    .map(|live| address.resource.object(&address.namespace, &live.meta.name))
                    .collect());
            }
            retries.pause(Problem::passing(Cause::ObjectMissing, "does not exist").about(&address)).await?;
        }
    }
}

impl Action for Wait {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let mut targets = Vec::new();
            for reference in &self.references {
                let address = match self.goal {
                    Goal::Gone => reference.existing_address(step).await?,
                    _ => Some(reference.await_address(step).await?),
                };
                if let Some(address) = address {
                    let found = self.select(step, address).await?;
                    targets.extend(found.into_iter().map(|address| Target::new(address, self.goal.clone())));
                }
            }
            let mut watcher = Watcher::new(step);
            watcher.add(targets);
            watcher.finish(|| step.release()).await
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        reference::describe("wait for", &self.references, step)
    }

    fn awaits_others(&self) -> bool {
        true
    }
}
