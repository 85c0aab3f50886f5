//! A kube-rs `Controller` with a lease, a finalizer, an owned object and a status, on a cluster in this process.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use k8s_openapi::{
    api::{coordination::v1::Lease, core::v1::ConfigMap},
    apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use kube::{
    Api, Client, CustomResource, CustomResourceExt, Resource, ResourceExt,
    api::{DeleteParams, Patch, PatchParams, PostParams},
    runtime::{
        Controller,
        controller::Action,
        finalizer::{self, Event, finalizer},
        wait::{Condition, await_condition, conditions},
        watcher,
    },
};
use kubesquall::Cluster;
use libtest_mimic::{Failed, Trial};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

const FINALIZER: &str = "example.test/farewell";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(group = "example.test", version = "v1", kind = "Greeting", namespaced, status = "GreetingStatus")]
struct GreetingSpec {
    text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct GreetingStatus {
    observed: Option<i64>,
}

pub fn trials() -> [Trial; 2] {
    [("paused", true), ("wall-clock", false)].map(|(name, paused)| {
        Trial::test(format!("controller::{name}"), move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(paused).build()?;
            runtime.block_on(async { tokio::time::timeout(Duration::from_secs(120), lifecycle()).await? })
        })
    })
}

async fn lifecycle() -> Result<(), Failed> {
    let cluster = Cluster::start().await;
    let client = cluster.client();
    let (greetings, maps) =
        (Api::<Greeting>::default_namespaced(client.clone()), Api::<ConfigMap>::default_namespaced(client.clone()));
    let definitions = Api::<CustomResourceDefinition>::all(client.clone());
    definitions.create(&PostParams::default(), &Greeting::crd()).await?;
    await_condition(definitions, Greeting::crd_name(), conditions::is_crd_established()).await?;

    elect(&client).await?;
    let controller = Controller::new(greetings.clone(), watcher::Config::default())
        .owns(maps.clone(), watcher::Config::default().streaming_lists())
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(1)), Arc::new(client));
    tokio::spawn(controller.for_each(|_| async {}));

    greetings.create(&PostParams::default(), &Greeting::new("hello", GreetingSpec { text: "hi".into() })).await?;
    until(&greetings, has_observed(1)).await?;
    assert_eq!(greetings.get("hello").await?.finalizers(), [FINALIZER]);
    until(&maps, says("hi")).await?;

    greetings.patch("hello", &PatchParams::default(), &Patch::Merge(json!({"spec": {"text": "hey"}}))).await?;
    until(&greetings, has_observed(2)).await?;
    assert_eq!(greetings.get("hello").await?.meta().generation, Some(2), "a status write moved the generation");

    // Only the watch on owned objects can bring this one back.
    maps.delete("hello", &DeleteParams::default()).await?;
    until(&maps, says("hey")).await?;

    let held = greetings.delete("hello", &DeleteParams::default()).await?;
    assert!(held.left().is_some_and(|greeting| greeting.meta().deletion_timestamp.is_some()));
    until(&greetings, |greeting: Option<&Greeting>| greeting.is_none()).await?;
    until(&maps, |map: Option<&ConfigMap>| map.is_none()).await?;
    assert!(maps.get_opt("farewell").await?.is_some(), "the clean-up did not run");
    Ok(())
}

/// Two candidates read the same free lease, and only the first to write gets it.
async fn elect(client: &Client) -> Result<(), Failed> {
    let leases = Api::<Lease>::default_namespaced(client.clone());
    let free = leases
        .create(&PostParams::default(), &serde_json::from_value(json!({"metadata": {"name": "leader"}}))?)
        .await?;
    let claim = async |holder: &str| {
        let mut lease = free.clone();
        lease.spec.get_or_insert_default().holder_identity = Some(holder.into());
        leases.replace("leader", &PostParams::default(), &lease).await
    };
    claim("first").await?;
    assert!(matches!(claim("second").await, Err(kube::Error::Api(status)) if status.is_conflict()));
    Ok(())
}

async fn reconcile(greeting: Arc<Greeting>, client: Arc<Client>) -> Result<Action, finalizer::Error<kube::Error>> {
    let greetings = Api::<Greeting>::default_namespaced(Client::clone(&client));
    let maps = Api::<ConfigMap>::default_namespaced(Client::clone(&client));
    let apply = async |metadata: serde_json::Value, text: &str| {
        let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"text": text}});
        maps.patch(metadata["name"].as_str().unwrap_or_default(), &PatchParams::apply("greeter"), &Patch::Apply(&map))
            .await
    };
    finalizer(&greetings, FINALIZER, greeting, |event| async {
        match event {
            Event::Apply(greeting) => {
                let (name, owner) = (greeting.name_any(), greeting.controller_owner_ref(&()));
                apply(json!({"name": name, "ownerReferences": [owner]}), &greeting.spec.text).await?;
                let status = json!({"status": {"observed": greeting.meta().generation}});
                greetings.patch_status(&name, &PatchParams::default(), &Patch::Merge(status)).await?;
            }
            Event::Cleanup(_) => drop(apply(json!({"name": "farewell"}), "bye").await?),
        }
        Ok(Action::await_change())
    })
    .await
}

async fn until<K>(api: &Api<K>, condition: impl Condition<K>) -> Result<(), Failed>
where
    K: Resource + Clone + std::fmt::Debug + DeserializeOwned + Send + 'static,
{
    await_condition(api.clone(), "hello", condition).await?;
    Ok(())
}

fn has_observed(generation: i64) -> impl Condition<Greeting> {
    move |greeting: Option<&Greeting>| {
        greeting.and_then(|greeting| greeting.status.as_ref()?.observed) == Some(generation)
    }
}

fn says(text: &str) -> impl Condition<ConfigMap> {
    move |map: Option<&ConfigMap>| map.and_then(|map| map.data.as_ref()?.get("text")).is_some_and(|said| said == text)
}
