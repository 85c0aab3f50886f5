//! Faults in the namespaces that the subject works in. Each is set up just before the subject first writes there.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::BoxFuture;
use serde_json::json;

use super::{Parameters, choice, parameters};
use crate::{
    fault::{
        action::{Action, Next, Staging},
        admin::{self, escape},
        call::{Call, Reply},
        live::Live,
        stage::Stage,
        target::{Lever, Need},
    },
    request::Verb,
};

/// The resources whose objects are pods or make them.
const WORKLOADS: [&str; 8] =
    ["pods", "deployments", "statefulsets", "daemonsets", "replicasets", "replicationcontrollers", "jobs", "cronjobs"];

/// Something done once to each namespace that gets a workload.
trait InEachNamespace: Clone + Send + Sync + 'static {
    const LEVER: Option<(Need, fn() -> Lever)> = None;

    fn set_up(&self, live: &Arc<Live>, namespace: &str) -> impl Future<Output = Result<(), admin::Error>> + Send;
}

struct Spreading<T> {
    what: T,
    /// Held while one is set up, so that the subject's other writes wait for it.
    done: tokio::sync::Mutex<Vec<String>>,
}

impl<T: InEachNamespace> Parameters for T {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Spreading { what: self.clone(), done: tokio::sync::Mutex::default() })
    }
}

impl<T: InEachNamespace> Spreading<T> {
    async fn reach(&self, live: &Arc<Live>, namespace: &str) -> Result<(), admin::Error> {
        let mut done = self.done.lock().await;
        if done.iter().any(|name| name == namespace)
            || live.stage.admin.get(&namespace_path(namespace)).await?.is_none()
        {
            return Ok(());
        }
        done.push(namespace.into());
        self.what.set_up(live, namespace).await?;
        live.stage.target.caught_up().await;
        live.strike(|| format!("is in force in namespace {namespace}"));
        Ok(())
    }
}

impl<T: InEachNamespace> Action for Spreading<T> {
    fn needs(&self) -> Option<Need> {
        T::LEVER.map(|(need, _)| need)
    }

    fn concerns(&self, call: &Call) -> bool {
        call.submits() && WORKLOADS.contains(&&*call.info.resource) && !call.info.namespace.is_empty()
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            if let Some((_, lever)) = T::LEVER {
                live.defer(live.stage.target.pull(lever()).await?);
            }
            Ok(())
        })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            live.check(self.reach(live, &call.info.namespace).await);
            next.run(call).await
        })
    }
}

fn namespace_path(name: &str) -> String {
    format!("/api/v1/namespaces/{}", escape(name))
}

parameters! {
    /// A ResourceQuota leaves no room for the subject's pods. It is really made.
    QuotaExceeded {
        /// The quota's limits.
        hard: BTreeMap<String, String> = [("pods".into(), "0".into())].into(),
    }
}

impl InEachNamespace for QuotaExceeded {
    async fn set_up(&self, live: &Arc<Live>, namespace: &str) -> Result<(), admin::Error> {
        let metadata = json!({"name": "limits", "namespace": namespace});
        let quota =
            json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": self.hard}});
        let path = live.place(quota).await?;
        live.stage.admin.settle(&path, |quota| quota.is_some_and(|quota| quota["status"]["used"].is_object())).await
    }
}

parameters! {
    /// The subject's namespace enforces a Pod Security Standard. It is really labelled.
    PodSecurity {
        /// Which standard.
        level: SecurityLevel = SecurityLevel::Restricted,
    }
}

choice! {
    /// A Pod Security Standard.
    SecurityLevel {
        /// no privileges or host access.
        Baseline,
        /// hardened pods only.
        Restricted,
    }
}

impl InEachNamespace for PodSecurity {
    async fn set_up(&self, live: &Arc<Live>, namespace: &str) -> Result<(), admin::Error> {
        let labels = json!({"pod-security.kubernetes.io/enforce": self.level});
        live.alter(&namespace_path(namespace), json!({"metadata": {"labels": labels}})).await.map(drop)
    }
}

parameters! {
    /// The namespace's `default` ServiceAccount is late, so pods that use it are refused.
    ServiceAccountDelayed {}
}

impl InEachNamespace for ServiceAccountDelayed {
    const LEVER: Option<(Need, fn() -> Lever)> = Some((Need::ControllerControl, || Lever::HoldServiceAccounts));

    async fn set_up(&self, live: &Arc<Live>, namespace: &str) -> Result<(), admin::Error> {
        live.stage.admin.delete(&format!("{}/serviceaccounts/default", namespace_path(namespace))).await
    }
}

parameters! {
    /// The subject's namespace is still being deleted, so nothing can be made in it. It is really held by a finalizer,
    /// and goes when the fault ends. One that exists beforehand is never deleted: only the 403 is played.
    NamespaceTerminating {
        /// The namespace; by default the first that the subject makes or writes in.
        name: Option<String> = None,
    }
}

impl Parameters for NamespaceTerminating {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Terminating { named: self.name.clone(), doomed: tokio::sync::OnceCell::new() })
    }
}

struct Terminating {
    named: Option<String>,
    doomed: tokio::sync::OnceCell<Doomed>,
}

struct Doomed {
    namespace: String,
    /// It was there before, so it may hold someone's objects and is not really deleted.
    is_played: bool,
}

impl Terminating {
    async fn doom(&self, live: &Arc<Live>, namespace: String) -> &Doomed {
        let doom = || async {
            let is_played = !matches!(live.stage.admin.get(&namespace_path(&namespace)).await, Ok(None));
            if !is_played {
                live.check(Self::begin_deletion(live, &namespace).await);
            }
            Doomed { namespace, is_played }
        };
        self.doomed.get_or_init(doom).await
    }

    async fn begin_deletion(live: &Arc<Live>, namespace: &str) -> Result<(), admin::Error> {
        let (admin, path) = (live.stage.admin.clone(), namespace_path(namespace));
        admin
            .apply_at(&path, &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}))
            .await?;
        let metadata = json!({"name": "held", "namespace": namespace, "finalizers": ["kubesquall.dev/hold"]});
        let held = live.place(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})).await?;
        admin.delete(&path).await?;
        live.defer(async move { admin.patch(&held, &json!({"metadata": {"finalizers": null}})).await.map(drop) });
        live.stage.target.caught_up().await;
        live.strike(|| format!("namespace {namespace} is terminating"));
        Ok(())
    }
}

impl Action for Terminating {
    fn concerns(&self, call: &Call) -> bool {
        call.submits() && (call.info.resource == "namespaces" || !call.info.namespace.is_empty())
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            if let Some(name) = &self.named {
                self.doom(live, name.clone()).await;
            }
            Ok(())
        })
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            let namespace = call.info.namespace.to_string();
            let doomed =
                self.doom(live, if namespace.is_empty() { call.object.clone() } else { namespace.clone() }).await;
            let is_new = async || {
                call.info.verb == Verb::Create || matches!(live.stage.admin.get(&call.object_path()).await, Ok(None))
            };
            if doomed.namespace != namespace || !doomed.is_played || !is_new().await || !live.strike_at(&call) {
                return next.run(call).await;
            }
            let why = format!("unable to create new content in namespace {namespace} because it is being terminated");
            let mut status = call.forbidden(&call.object, &why);
            let message = format!("namespace {namespace} is being terminated");
            status.0["details"]["causes"] =
                json!([{"reason": "NamespaceTerminating", "message": message, "field": "metadata.namespace"}]);
            Ok(status.into())
        })
    }
}
