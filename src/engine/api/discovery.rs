//! What the cluster serves. A group that does not answer matters only to those who need it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, future::try_join, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use kube::core::discovery::v2::APIGroupDiscovery;
use serde::Deserialize;
use serde_json::Value;
use smol_str::SmolStr;

use super::{
    Address, Live, Resource,
    call::Call,
    resource::{API_SERVICES, api_service_of, group_of, is_built_in, root_of},
};
use crate::{
    cause::Cause,
    engine::{
        Discovery,
        json::{items, text},
        object::Object,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

/// The kinds that a cluster served at one moment.
#[derive(Default)]
pub struct Catalogue {
    /// In the server's order of preference, each with its short names.
    served: Vec<(Resource, Vec<String>)>,
    by_kind: BTreeMap<(SmolStr, SmolStr), usize>,
    broken: BTreeSet<String>,
}

/// `/api` or `/apis`, in the aggregated form or the older one.
#[derive(Deserialize)]
struct Root {
    #[serde(default)]
    items: Vec<APIGroupDiscovery>,
    #[serde(default)]
    versions: Vec<String>,
    #[serde(default)]
    groups: Value,
}

impl Catalogue {
    pub fn find(&self, api_version: &str, kind: &str) -> Option<&Resource> {
        self.by_kind.get(&(api_version.into(), kind.into())).map(|index| &self.served[*index].0)
    }

    /// A kind in the version of its group that the server prefers.
    pub fn in_group(&self, group: &str, kind: &str) -> Option<&Resource> {
        self.resources().find(|resource| resource.kind == kind && group_of(&resource.api_version) == group)
    }

    /// The kind that kubectl would take `deploy`, `Deployment` or `deployments.apps` for.
    pub fn named(&self, word: &str) -> Option<&Resource> {
        let word = word.to_lowercase();
        let (name, group) = word.split_once('.').map_or((&*word, None), |(name, group)| (name, Some(group)));
        let mut in_group = self
            .served
            .iter()
            .filter(|(resource, _)| group.is_none_or(|group| group == group_of(&resource.api_version)));
        let found = in_group.find(|(resource, short)| {
            resource.plural == name
                || resource.kind.eq_ignore_ascii_case(name)
                || short.iter().any(|short| short == name)
        });
        found.map(|(resource, _)| resource)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.served.iter().map(|(resource, _)| resource)
    }

    /// The group versions that are registered but do not answer.
    pub fn broken(&self) -> &BTreeSet<String> {
        &self.broken
    }

    fn add(&mut self, resource: Resource, short_names: Vec<String>) {
        self.by_kind.insert((resource.api_version.clone(), resource.kind.clone()), self.served.len());
        self.served.push((resource, short_names));
    }

    fn add_aggregated(&mut self, group: APIGroupDiscovery) {
        let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
        for version in group.versions {
            let api_version =
                format!("{name}/{}", version.version.unwrap_or_default()).trim_start_matches('/').to_owned();
            if version.freshness.as_deref() == Some("Stale") {
                self.broken.insert(api_version);
                continue;
            }
            for listed in version.resources {
                let Some((plural, kind)) = listed.resource.zip(listed.response_kind.and_then(|kind| kind.kind)) else {
                    continue;
                };
                let namespaced = listed.scope.as_deref() == Some("Namespaced");
                let has_status = listed.subresources.iter().any(|sub| sub.subresource.as_deref() == Some("status"));
                let (kind, plural, has_operator) =
                    (kind.into(), plural.into(), has_status && !is_built_in(&api_version));
                self.add(
                    Resource { api_version: (&api_version).into(), kind, plural, namespaced, has_operator },
                    listed.short_names,
                );
            }
        }
    }

    fn add_legacy(&mut self, api_version: &str, list: APIResourceList) {
        let with_status: BTreeSet<String> =
            list.resources.iter().filter_map(|listed| Some(listed.name.strip_suffix("/status")?.into())).collect();
        for listed in list.resources.into_iter().filter(|listed| !listed.name.contains('/')) {
            let has_operator = with_status.contains(&listed.name) && !is_built_in(api_version);
            let (kind, plural) = (listed.kind.into(), listed.name.into());
            let resource =
                Resource { api_version: api_version.into(), kind, plural, namespaced: listed.namespaced, has_operator };
            self.add(resource, listed.short_names.unwrap_or_default());
        }
    }
}

impl Step {
    /// What the cluster served when it was last asked.
    pub async fn catalogue(&self) -> Result<Arc<Catalogue>> {
        self.catalogue_newer_than(None).await
    }

    pub async fn catalogue_newer_than(&self, old: Option<&Arc<Catalogue>>) -> Result<Arc<Catalogue>> {
        let mut retries = Retries::new(self);
        loop {
            let usable = |known: &Arc<Catalogue>| old.is_none_or(|old| !Arc::ptr_eq(old, known));
            match self.run.catalogue.get(usable, self.discover(retries.answer_timeout())).await {
                Ok(catalogue) => {
                    retries.succeeded();
                    return Ok(catalogue);
                }
                Err(problem) => retries.pause(problem).await?,
            }
        }
    }

    /// The address of an object whose kind is not served yet, once it is.
    pub async fn await_address(&self, object: &Object) -> Result<Address> {
        let (api_version, kind) = (object.api_version(), object.kind());
        let described = format!("{kind} in {api_version}");
        let resource =
            self.await_kind(&described, group_of(api_version), |served| served.find(api_version, kind)).await;
        let resource =
            resource.map_err(|problem| problem.about(format!("{}/{}", kind.to_lowercase(), object.name())))?;
        Ok(resource.object(object.namespace().unwrap_or(&self.namespace()), object.name()))
    }

    /// Waits for a kind that is not served yet. `group` is its API group, if that is known.
    pub async fn await_kind(
        &self,
        described: &str,
        group: &str,
        find: impl Fn(&Catalogue) -> Option<&Resource>,
    ) -> Result<Resource> {
        let mut catalogue = self.catalogue().await?;
        let (mut for_backend, mut for_crd) = (Retries::new(self), Retries::within(self, self.timeout()));
        let mut is_fresh = false;
        loop {
            if let Some(resource) = find(&catalogue) {
                for_backend.succeeded();
                for_crd.succeeded();
                return Ok(resource.clone());
            }
            let broken = catalogue.broken.iter().find(|broken| group_of(broken) == group);
            match broken.map(|broken| api_service_of(broken)).or_else(|| self.registered_for(group)) {
                _ if !is_fresh => is_fresh = true,
                Some(name) => {
                    let api_service = API_SERVICES.object("", &name);
                    let is_available = |live: Option<Live>| live.is_some_and(|live| live.has_condition("Available"));
                    let problem = match broken.is_none() && self.glance(&api_service).await.is_ok_and(is_available) {
                        true => Problem::doubtful(
                            Cause::ObjectMissing,
                            format!("is available, but does not serve {described}"),
                        )
                        .advising("Correct the object's kind and apiVersion, or use a backend that serves them."),
                        false => Problem::passing(
                            Cause::ApiserviceUnavailable,
                            format!("is unavailable, so {described} is not served"),
                        ),
                    };
                    if let Err(problem) = for_backend.pause(problem.about(&api_service)).await {
                        let live = self.glance(&api_service).await.ok().flatten();
                        return Err(problem.shown_by(live.and_then(|live| live.quote_condition("Available"))));
                    }
                }
                None => {
                    let summary = format!("the cluster does not serve {described}");
                    // No CRD can bring a kind of Kubernetes' own groups.
                    let problem = match !group.is_empty() && is_built_in(&format!("{group}/v1")) {
                        true => Problem::doubtful(Cause::ApiRemoved, summary),
                        false => Problem::passing(Cause::CrdNotEstablished, summary),
                    };
                    for_crd.pause(problem).await?
                }
            }
            catalogue = self.catalogue_newer_than(Some(&catalogue)).await?;
        }
    }

    /// The APIService by which the plan hands a group to a backend. No CRD is going to serve that group.
    fn registered_for(&self, group: &str) -> Option<String> {
        let mut objects = self.run.plan.0.steps.iter().flat_map(|step| step.action.objects());
        let registers = |object: &&Object| {
            let spec = &object.value["spec"];
            object.built_in_kind() == "APIService" && spec["group"] == group && spec["service"].is_object()
        };
        objects.find(registers).map(|object| object.name().into())
    }

    async fn discover(&self, deadline: Duration) -> Result<Arc<Catalogue>> {
        let root = |path: &'static str| async move {
            self.attempt(&Call::get(path.into()).accepting(AGGREGATED), deadline).await?.parse::<Root>()
        };
        let (core, named) = try_join(root("/api"), root("/apis")).await?;
        let mut catalogue = Catalogue::default();
        core.items.into_iter().chain(named.items).for_each(|group| catalogue.add_aggregated(group));

        let versions = items(&named.groups).iter().flat_map(|group| items(&group["versions"]));
        let legacy: Vec<String> =
            core.versions.into_iter().chain(versions.map(|version| text(&version["groupVersion"]).into())).collect();
        let list = |api_version: String| async move {
            let answer = self.attempt(&Call::get(root_of(&api_version)), deadline).await;
            (api_version, answer.and_then(|answer| answer.parse()))
        };
        let mut lists = stream::iter(legacy).map(list).buffered(self.concurrency());
        while let Some((api_version, list)) = lists.next().await {
            match list {
                Ok(list) => catalogue.add_legacy(&api_version, list),
                Err(problem) if is_built_in(&api_version) => return Err(problem),
                Err(_) => drop(catalogue.broken.insert(api_version)),
            }
        }
        if catalogue.served.is_empty() {
            return Err(Problem::doubtful(Cause::ServerError, "the API server lists no kinds at all"));
        }
        match catalogue.broken.first().filter(|_| self.policy().discovery == Discovery::Strict) {
            Some(broken) => {
                let summary = format!("unable to retrieve the complete list of server APIs: {broken} does not answer");
                Err(Problem::lasting(Cause::ApiserviceUnavailable, summary)
                    .about(API_SERVICES.object("", &api_service_of(broken))))
            }
            None => Ok(Arc::new(catalogue)),
        }
    }
}
