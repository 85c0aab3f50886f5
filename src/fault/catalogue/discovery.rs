//! Faults in what the cluster says that it serves.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Parameters, choice, parameters};
use crate::{
    fault::{
        action::{Action, Next, Staging},
        admin::{self, text},
        call::{Call, Reply, page_not_found},
        live::{Live, Phase},
        rewrite::{hide, is_discovery, rewritten},
        stage::Stage,
        target::Need,
    },
    request::Verb,
    wire::BoxError,
};

parameters! {
    /// An APIService has lost its backend. Its group is stale in discovery and answers 503, and no namespace can
    /// finish being deleted. The APIService is really made.
    ApiserviceUnavailable {
        /// Its name, which is `VERSION.GROUP`.
        name: String = "v1beta1.admission.certmanager.k8s.io".into(),
        /// What is wrong with the backend.
        backend: LostBackend = LostBackend::NoService,
    }
}

choice! {
    /// How an APIService's backend is missing.
    LostBackend {
        /// its Service does not exist.
        NoService,
        /// its Service has no endpoints.
        NoEndpoints,
        /// its endpoint refuses connections.
        Refused,
    }
}

impl Parameters for ApiserviceUnavailable {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for ApiserviceUnavailable {
    fn needs(&self) -> Option<Need> {
        (self.backend == LostBackend::Refused).then_some(Need::Pods)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            let admin = &live.stage.admin;
            let (version, group) = self.name.split_once('.').ok_or("an APIService's name is VERSION.GROUP")?;
            let service = format!("lost-{}", group.split('.').next().unwrap_or_default());
            let metadata = json!({"name": service, "namespace": "kube-system"});
            if self.backend != LostBackend::NoService {
                live.place(service_without_pods(&metadata)).await?;
            }
            if self.backend == LostBackend::Refused {
                let nodes = admin.list("/api/v1/nodes?limit=1").await?;
                let address = &nodes.first().ok_or("there is no node")?["status"]["addresses"][0]["address"];
                let mut slice = json!({
                    "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "metadata": metadata,
                    "addressType": "IPv4",
                    "endpoints": [{"addresses": [address], "conditions": {"ready": true}}],
                    "ports": [{"name": "https", "port": 9443}],
                });
                slice["metadata"]["labels"] = json!({"kubernetes.io/service-name": service});
                live.place(slice).await?;
            }
            let spec = json!({
                "group": group, "version": version, "groupPriorityMinimum": 1000, "versionPriority": 15,
                "service": metadata,
            });
            let metadata = json!({"name": self.name});
            let object = json!({"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": metadata, "spec": spec});
            let path = live.place(object).await?;
            let reason = match self.backend {
                LostBackend::NoService => "ServiceNotFound",
                LostBackend::NoEndpoints => "Endpoints",
                LostBackend::Refused => "FailedDiscoveryCheck",
            };
            let is_lost = |found: &Value| text(&found["status"]["conditions"][0]["reason"]).contains(reason);
            admin.settle(&path, |found| found.is_some_and(is_lost)).await?;
            live.stage.target.caught_up().await;
            live.strike(|| format!("APIService {} has no backend", self.name));
            Ok(())
        })
    }
}

/// A Service whose selector matches nothing.
pub(super) fn service_without_pods(metadata: &Value) -> Value {
    let spec = json!({"selector": {"kubesquall.dev/absent": "true"}, "ports": [{"name": "https", "port": 443}]});
    json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})
}

parameters! {
    /// A CRD that the subject makes stays `Established=False`. Its kind is missing from discovery and answers 404.
    CrdNotEstablished {
        /// As after an API server restart: the kind is served and only the condition is stuck, until the CRD is changed.
        stranded: bool = false,
    }
}

impl Parameters for CrdNotEstablished {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Installing { stranded: self.stranded, held: Arc::default() })
    }
}

struct Installing {
    stranded: bool,
    /// The CRDs held back, by name, with the annotations that each was first seen with.
    held: Arc<Mutex<BTreeMap<String, Option<Value>>>>,
}

const CRDS: &str = "customresourcedefinitions";

impl Installing {
    async fn hold(&self, live: &Arc<Live>, call: &Call) -> Result<(), admin::Error> {
        let (admin, name, path) = (live.stage.admin.clone(), call.object.clone(), call.object_path());
        if admin.get(&path).await?.is_some() || !live.strike(|| format!("holds back CRD {name}")) {
            return Ok(());
        }
        self.held.lock().insert(name.clone(), None);
        let held = self.held.clone();
        live.defer(async move {
            held.lock().remove(&name);
            // The real status changed long ago, so watchers need some other change to hear of it.
            for mark in [json!("true"), Value::Null] {
                admin.patch(&path, &json!({"metadata": {"annotations": {"kubesquall.dev/established": mark}}})).await?;
            }
            Ok::<_, admin::Error>(())
        });
        Ok(())
    }

    fn mask(&self) -> impl FnMut(&mut Value) + use<> {
        let (held, stranded) = (self.held.clone(), self.stranded);
        let mask_one = move |crd: &mut Value| {
            let mut held = held.lock();
            let Some(first_seen) = held.get_mut(text(&crd["metadata"]["name"])) else { return };
            let annotations = &crd["metadata"]["annotations"];
            if first_seen.get_or_insert_with(|| annotations.clone()) != annotations && stranded {
                held.remove(text(&crd["metadata"]["name"]));
                return;
            }
            let conditions = crd.pointer_mut("/status/conditions").and_then(Value::as_array_mut).into_iter().flatten();
            for established in conditions.filter(|condition| condition["type"] == "Established") {
                (established["status"], established["reason"]) = (json!("False"), json!("Installing"));
            }
        };
        move |answer| match answer.get_mut("items").and_then(Value::as_array_mut) {
            Some(items) => items.iter_mut().for_each(&mask_one),
            None => mask_one(answer),
        }
    }
}

impl Action for Installing {
    fn concerns(&self, call: &Call) -> bool {
        call.info.resource == CRDS && call.writes
    }

    fn follows(&self, call: &Call) -> bool {
        let hides = || is_discovery(call) || self.held.lock().contains_key(&call.resource());
        call.info.resource == CRDS || (!self.stranded && hides())
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            if live.concerns(&call) && call.info.verb != Verb::Delete && live.phase() == Phase::InForce {
                live.check(self.hold(live, &call).await);
            }
            if call.info.resource == CRDS {
                return rewritten(call, next, self.mask()).await;
            } else if call.is_for_objects() {
                return Ok(page_not_found());
            }
            let held = self.held.lock().clone();
            let is_held = move |group: &str, _: &str, plural: &str| held.contains_key(&format!("{plural}.{group}"));
            rewritten(call, next, move |document| hide(document, &is_held)).await
        })
    }
}

parameters! {
    /// The cluster no longer serves a built-in API, as after an upgrade.
    ApiRemoved {
        /// The group and version.
        api_version: String = "apps/v1".into(),
        /// Only this resource of it, by its plural.
        resource: Option<String> = None,
    }
}

impl Parameters for ApiRemoved {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl ApiRemoved {
    pub(crate) fn covers(&self, group: &str, version: &str, plural: &str) -> bool {
        self.api_version.rsplit_once('/').unwrap_or(("", &self.api_version)) == (group, version)
            && self.resource.as_ref().is_none_or(|resource| resource == plural)
    }
}

impl Action for ApiRemoved {
    fn concerns(&self, call: &Call) -> bool {
        is_discovery(call) || self.covers(&call.info.group, &call.info.version, &call.info.resource)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        Box::pin(async move {
            let is_removed = |served: &admin::Served| {
                served.api_version == self.api_version
                    && self.resource.as_ref().is_none_or(|plural| *plural == served.plural)
            };
            if live.stage.admin.discover().await?.iter().any(is_removed) {
                live.strike(|| format!("removed {}", self.api_version));
            }
            Ok::<_, BoxError>(())
        })
    }

    fn intercept<'a>(&'a self, _live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        if self.covers(&call.info.group, &call.info.version, &call.info.resource) {
            return Box::pin(async { Ok(page_not_found()) });
        }
        let removed = self.clone();
        Box::pin(rewritten(call, next, move |document| {
            hide(document, |group, version, plural| removed.covers(group, version, plural))
        }))
    }
}
