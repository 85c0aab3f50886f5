//! Finds a bug in a small controller: after one lost reply, it runs a database migration twice.
//!
//! The controller starts one Job for each ConfigMap that asks for a migration, and marks the ConfigMap afterwards.
//! If the Job's name is generated, a retry cannot tell that the first attempt was stored.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use k8s_openapi::api::{batch::v1::Job, core::v1::ConfigMap};
use kube::{
    Api, Client, ResourceExt,
    api::{Patch, PatchParams},
    runtime::{Controller, controller::Action, watcher},
};
use kubesquall::{
    Cluster,
    fault::{Fault, ReplyLost, Trigger},
};
use serde_json::{from_value, json};

type Error = Box<dyn std::error::Error>;

#[derive(Clone, Copy, Debug)]
enum Naming {
    Generated,
    Fixed,
}

async fn reconcile(request: Arc<ConfigMap>, context: Arc<(Client, Naming)>) -> kube::Result<Action> {
    let (client, naming) = &*context;
    if request.annotations().contains_key("started") {
        return Ok(Action::await_change());
    }
    let metadata = match naming {
        Naming::Generated => json!({"generateName": "migrate-"}),
        Naming::Fixed => json!({"name": format!("migrate-{}", request.name_any())}),
    };
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "migrate", "image": "example.test/migrate:1"}]});
    let job = from_value(json!({"metadata": metadata, "spec": {"template": {"spec": pod}}}))
        .map_err(kube::Error::SerdeError)?;
    match Api::<Job>::default_namespaced(client.clone()).create(&Default::default(), &job).await {
        Err(kube::Error::Api(status)) if status.is_already_exists() => {}
        created => drop(created?),
    }
    let mark = Patch::Merge(json!({"metadata": {"annotations": {"started": "true"}}}));
    Api::<ConfigMap>::default_namespaced(client.clone())
        .patch(&request.name_any(), &PatchParams::default(), &mark)
        .await?;
    Ok(Action::await_change())
}

/// How many Jobs there are after a minute, if the answer to the controller's `nth` write is lost.
async fn migrations(naming: Naming, nth: u32) -> Result<usize, Error> {
    let cluster = Cluster::start().await;
    let requests = Api::<ConfigMap>::default_namespaced(cluster.client());
    requests
        .create(&Default::default(), &from_value(json!({"metadata": {"name": "v2", "labels": {"migrate": "true"}}}))?)
        .await?;
    cluster.inject(Fault::from(ReplyLost::default()).starting(Trigger::Request(nth))).await?;

    let retry = |_, _: &_, _| Action::requeue(Duration::from_secs(5));
    let controller = Controller::new(requests, watcher::Config::default().labels("migrate"));
    let running = controller.run(reconcile, retry, Arc::new((cluster.client(), naming)));
    running.take_until(tokio::time::sleep(Duration::from_secs(60))).count().await;

    Ok(Api::<Job>::default_namespaced(cluster.client()).list(&Default::default()).await?.items.len())
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> Result<(), Error> {
    for naming in [Naming::Generated, Naming::Fixed] {
        for nth in 1..=2 {
            let jobs = migrations(naming, nth).await?;
            let verdict = if jobs == 1 { "ok" } else { "BUG" };
            println!("{verdict:3}  {naming:?} name, reply to write {nth} lost: {jobs} migration(s)");
        }
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn only_the_generated_name_migrates_twice() {
    assert_eq!(migrations(Naming::Generated, 1).await.unwrap(), 2);
    assert_eq!(migrations(Naming::Fixed, 1).await.unwrap(), 1);
}
