//! `delete`: remove objects in the reverse of the order in which they go in, and wait until they are gone.

use futures::{StreamExt, TryStreamExt, future::BoxFuture, stream};
use serde::Deserialize;

use super::{
    Action, Loaded,
    reference::{self, Reference},
};
use crate::{
    engine::{
        api::{
            Address, Propagation,
            resource::{api_service_of, group_of},
        },
        install::orphaned_by,
        object::{Object, Stage},
        plan::Loader,
        problem::Result,
        step::Step,
        wait::Target,
    },
    input::{OneOrMany, Shorthand},
};

pub type Spec = Shorthand<Fields>;

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fields {
    /// Manifests whose objects are to go.
    files: OneOrMany,
    /// Objects that are to go, as `KIND/NAME`.
    objects: OneOrMany,
}

struct Delete {
    objects: Vec<Object>,
    references: Vec<Reference>,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    let fields = match spec {
        Shorthand::Short(objects) => Fields { objects: OneOrMany(objects), ..Fields::default() },
        Shorthand::Full(fields) => fields,
    };
    let delete =
        Delete { objects: loader.files(&fields.files.0)?, references: reference::load(&fields.objects.0, loader)? };
    if delete.objects.is_empty() && delete.references.is_empty() {
        return Err(loader.error("expected `files` or `objects` with at least one object"));
    }
    Ok(Box::new(delete))
}

impl Action for Delete {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let mut addresses = self.addresses(step).await?;
            if !step.policy().ordering {
                return remove(step, addresses).await;
            }
            addresses.extend(orphaned_by(step, &addresses).await?);
            // Custom resources go first, while the operator that holds their finalizers is still there.
            for stage in Stage::ALL.into_iter().rev() {
                remove(step, addresses.extract_if(.., |address| Stage::of(address.kind()) == stage).collect()).await?;
            }
            Ok(())
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let objects = self.objects.iter().map(|object| step.fill(&format!("delete {}", object.title())));
        objects.chain(reference::describe("delete", &self.references, step)).collect()
    }
}

impl Delete {
    /// Where the objects are. One whose kind the cluster does not have is gone already.
    async fn addresses(&self, step: &Step) -> Result<Vec<Address>> {
        let objects = step.fill_objects(&self.objects);
        let mut catalogue = step.catalogue().await?;
        if objects.iter().any(|object| catalogue.find(object.api_version(), object.kind()).is_none()) {
            catalogue = step.catalogue_newer_than(Some(&catalogue)).await?;
        }
        let (mut addresses, namespace) = (Vec::new(), step.namespace());
        for object in &objects {
            let (api_version, kind) = (object.api_version(), object.kind());
            // The version in the file may no longer be served, while the object lives on in another.
            let mut versions = catalogue
                .resources()
                .filter(|resource| resource.kind == kind && group_of(&resource.api_version) == group_of(api_version));
            match catalogue.find(api_version, kind).or_else(|| versions.next()) {
                Some(resource) => {
                    addresses.push(resource.object(object.namespace().unwrap_or(&namespace), object.name()))
                }
                None if !catalogue.broken().contains(api_version) => {}
                // It goes with its APIService, which this step must be able to delete even when that is broken.
                None if objects.iter().any(|other| other.name() == api_service_of(api_version)) => {}
                None => addresses.push(step.await_address(object).await?),
            }
        }
        for reference in &self.references {
            addresses.extend(reference.existing_address(step).await?);
        }
        Ok(addresses)
    }
}

async fn remove(step: &Step, addresses: Vec<Address>) -> Result {
    let delete = |address: Address| async move {
        let going = step.delete(&address, Propagation::Background).await;
        going.map(|going| going.map(|live| Target::going(address, live)))
    };
    let going: Vec<Option<Target>> =
        stream::iter(addresses).map(delete).buffered(step.concurrency()).try_collect().await?;
    step.wait_for(going.into_iter().flatten().collect()).await
}
