//! Argo CD, after its API documentation and source. It works while the pods of an image that `serves: argocd` are ready.
//!
//! It wakes on a watch event or a timer, and reads a repository again only when an Application asks for a refresh.

mod application;
mod cache;
mod health;
mod operation;
mod server;
mod source;

use std::{
    collections::{BTreeMap, BTreeSet},
    future::pending,
    sync::Arc,
    time::Duration,
};

use serde_json::Value;
use tokio::sync::mpsc;

use self::{application::Application, cache::Cache, source::Sources};
pub use self::{
    server::{Accounts, answer},
    source::simulated_hosts,
};
use super::{
    Addons,
    feed::{self, News},
    variable,
};
use crate::{
    fault::admin::{self, text},
    image::Served,
};

const COMPONENT: &str = "app.kubernetes.io/name";
const CONTROLLER: &str = "argocd-application-controller";
const SERVER: &str = "argocd-server";

/// Argo CD has no health check for Applications unless its ConfigMap has this.
const APPLICATION_HEALTH: &str = "resource.customizations.health.argoproj.io_Application";

const USUAL_WAVE_DELAY: u64 = 2;

/// Changes come in bursts, and each look at an Application may cost a write.
const GATHERING: Duration = Duration::from_millis(50);

/// How soon work that the API server refused is tried again.
const RETRY: Duration = Duration::from_secs(1);

/// What the Applications of one Argo CD share.
pub struct Context {
    addons: Arc<Addons>,
    namespace: String,
    cache: Cache,
    sources: Sources,
    wave_delay: Duration,
    /// Whether an Application that another has made is as healthy as it says. No Lua is run.
    judges_applications: bool,
}

struct Controller {
    context: Context,
    applications: BTreeMap<String, Application>,
    /// The Applications to look at now, and those to look at later.
    dirty: BTreeSet<String>,
    alarms: BTreeMap<String, Duration>,
}

pub async fn run(addons: Arc<Addons>) {
    let (sender, mut news) = mpsc::unbounded_channel();
    let selection = format!("/api/v1/pods?labelSelector={COMPONENT}+in+({CONTROLLER},{SERVER})");
    addons.spawn(feed::follow(addons.kube.clone(), selection, None, move |news| drop(sender.send(news))));
    let (mut pods, mut controller) = (BTreeMap::<String, Value>::new(), None::<Controller>);
    loop {
        let ready = pods.values().find(|pod| is_ready(&addons, pod, CONTROLLER));
        let mut has_failed = false;
        if let (None, Some(pod)) = (&controller, ready) {
            controller = Controller::start(&addons, pod).await.ok();
            has_failed = controller.is_none();
        }
        // The work is not dropped half-way for news of a pod; only the wait for more is.
        let mut working = controller.as_mut().filter(|_| ready.is_some());
        if let Some(controller) = &mut working {
            controller.work().await;
        }
        let stirred = async {
            match working {
                Some(controller) => controller.stirred().await,
                None if has_failed => addons.clock.sleep(RETRY).await,
                None => pending().await,
            }
        };
        let news = tokio::select! {
            biased;
            Some(news) = news.recv() => news,
            () = stirred => continue,
        };
        match &news {
            News::Listed(_) => pods.clear(),
            News::Deleted(pod) => drop(pods.remove(text(&pod["metadata"]["uid"]))),
            News::Stored(_) => {}
        }
        for pod in news.present() {
            if is_ready(&addons, &pod, SERVER) {
                server::set_up(&addons, text(&pod["metadata"]["namespace"])).await;
            }
            pods.insert(text(&pod["metadata"]["uid"]).into(), pod);
        }
    }
}

fn is_ready(addons: &Addons, pod: &Value, component: &str) -> bool {
    pod["metadata"]["labels"][COMPONENT] == component
        && addons.server_in(pod).is_some_and(|(served, _, status)| served == Served::Argocd && status["ready"] == true)
}

impl Controller {
    async fn start(addons: &Arc<Addons>, pod: &Value) -> Result<Self, admin::Error> {
        let namespace = text(&pod["metadata"]["namespace"]).to_owned();
        let settings = addons.kube.get(&format!("/api/v1/namespaces/{namespace}/configmaps/argocd-cm")).await?;
        let delay = addons.server_in(pod).and_then(|(_, container, _)| variable(container, "ARGOCD_SYNC_WAVE_DELAY"));
        let context = Context {
            addons: addons.clone(),
            cache: Cache::open(addons.clone()).await?,
            namespace,
            sources: Sources::default(),
            wave_delay: Duration::from_secs(delay.and_then(|delay| delay.parse().ok()).unwrap_or(USUAL_WAVE_DELAY)),
            judges_applications: settings.is_some_and(|settings| settings["data"][APPLICATION_HEALTH].is_string()),
        };
        let (applications, dirty, alarms) = Default::default();
        Ok(Self { context, applications, dirty, alarms })
    }

    /// Waits for news or an alarm.
    async fn stirred(&mut self) {
        let (clock, alarm) = (&self.context.addons.clock, self.alarms.values().min().copied());
        let due = async {
            clock.sleep_until(alarm?).await;
            Some(())
        };
        tokio::select! {
            biased;
            () = self.context.cache.next() => clock.sleep(GATHERING).await,
            Some(()) = due => {}
        }
    }

    async fn work(&mut self) {
        loop {
            let now = self.context.addons.clock.elapsed();
            self.dirty.extend(self.context.cache.take_touched());
            self.dirty.extend(self.alarms.iter().filter(|(_, due)| **due <= now).map(|(name, _)| name.clone()));
            if self.context.sources.take_moved() {
                self.dirty.extend(self.applications.keys().cloned());
            }
            let Some(name) = self.dirty.pop_first() else { return };
            self.alarms.remove(&name);
            let Some(live) = self.context.cache.application(&self.context.namespace, &name) else {
                self.applications.remove(&name);
                continue;
            };
            let application = self.applications.entry(name.clone()).or_default();
            let again = application.reconcile(&mut self.context, &live).await.unwrap_or_else(|error| {
                tracing::debug!("cannot reconcile the Application {name}: {error}");
                Some(now + RETRY)
            });
            self.alarms.extend(again.map(|due| (name, due)));
        }
    }
}

impl Context {
    fn now(&self) -> String {
        format!("{:.0}", self.addons.clock.now())
    }

    fn elapsed(&self) -> Duration {
        self.addons.clock.elapsed()
    }
}
