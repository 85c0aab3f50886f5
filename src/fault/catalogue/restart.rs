//! An API server that is killed and started again.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use http::StatusCode;
use parking_lot::Mutex;

use super::{Parameters, parameters};
use crate::{
    fault::{
        action::{Action, Next, Staging},
        admin::text,
        call::{Call, Reply, Status},
        front::line::Cut,
        live::Live,
        rewrite::{hide, is_discovery, rewritten},
        stage::{Condition, Door, Stage},
        target::{Lever, Need},
    },
    request::Verb,
    wire::{self, BoxError},
};

// Measured on Kubernetes 1.34, from the moment at which the port accepts again.
const SERVES_AFTER: Duration = Duration::from_millis(800);
const KNOWS_CRDS_AFTER: Duration = Duration::from_millis(900);
const READY_AFTER: Duration = Duration::from_millis(2000);

const NOT_READY: &str = "[-]informer-sync failed: reason withheld\n\
    [-]poststarthook/start-apiextensions-controllers failed: reason withheld\n\
    [-]poststarthook/crd-informer-synced failed: reason withheld\n\
    [-]poststarthook/rbac/bootstrap-roles failed: reason withheld\n\
    [-]autoregister-completion failed: reason withheld\n\
    readyz check failed\n";

parameters! {
    /// The API server is killed, and is down for as long as the fault lasts. Open connections end and new ones are
    /// refused. As it starts again, requests hang for 0.8 s; for 0.1 s more, custom resources answer 503 and are
    /// missing from discovery; until 2 s, `/readyz` fails and the first watch of each custom resource gets 429.
    /// Watches from before it get 410. On a cluster that kubesquall started, the real process is killed.
    ApiserverRestart {}
}

impl Parameters for ApiserverRestart {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Restart::default())
    }
}

#[derive(Default)]
struct Restart(Arc<Mutex<Option<StartUp>>>);

/// A start-up that the layer plays, since no real process goes through it.
struct StartUp {
    began: Duration,
    custom_groups: Arc<BTreeSet<String>>,
    watched: BTreeSet<String>,
}

impl Action for Restart {
    fn follows(&self, _call: &Call) -> bool {
        self.0.lock().is_some()
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            let stage = live.stage.clone();
            stage.impose(Condition::Door(Door::Refused), live);
            stage.lines.cut_all(Cut::Close);
            live.strike(|| "killed the API server".into());
            let crds = stage.admin.list("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").await?;
            let custom_groups = Arc::new(crds.iter().map(|crd| text(&crd["spec"]["group"]).to_owned()).collect());
            let start = stage.target.pull(Lever::StopApiServer).await?;
            let (this, start_up) = (live.clone(), self.0.clone());
            live.defer(async move {
                stage.impose(Condition::Door(Door::Refused), &this);
                start.await?;
                let played = stage.target.lacks(Need::OwnApiServer).is_some();
                let began = stage.clock.elapsed();
                *start_up.lock() = played.then(|| StartUp { began, custom_groups, watched: BTreeSet::new() });
                stage.withdraw(&this);
                this.note("the API server's port accepts again".into());
                if played {
                    stage.clock.sleep(READY_AFTER).await;
                }
                stage.target.caught_up().await;
                Ok::<_, BoxError>(())
            });
            Ok(())
        })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        let start_up = self.0.lock().as_ref().map(|start_up| (start_up.began, start_up.custom_groups.clone()));
        let Some((began, custom_groups)) = start_up else { return Box::pin(async { Err(Cut::Close) }) };
        Box::pin(async move {
            let clock = &live.stage.clock;
            clock.sleep_until(began + SERVES_AFTER).await;
            let is_custom = custom_groups.contains(call.info.group.as_str());
            let is_first_watch =
                || self.0.lock().as_mut().is_some_and(|start_up| start_up.watched.insert(call.resource()));
            if clock.elapsed() < began + KNOWS_CRDS_AFTER {
                if is_custom {
                    let message =
                        "the request has been made before all known HTTP paths have been installed, please try again";
                    return Ok(Status::new(503, "ServiceUnavailable", message).retry_after(5).into());
                } else if is_discovery(&call) {
                    return rewritten(call, next, move |document| {
                        hide(document, |group, _, _| custom_groups.contains(group))
                    })
                    .await;
                }
            }
            if call.path() == "/readyz" {
                Ok(wire::respond_text(StatusCode::INTERNAL_SERVER_ERROR, NOT_READY))
            } else if is_custom && call.info.verb == Verb::Watch && is_first_watch() {
                Ok(Status::new(429, "TooManyRequests", "storage is (re)initializing").retry_after(1).into())
            } else {
                next.run(call).await
            }
        })
    }
}
