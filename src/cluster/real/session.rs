//! One scenario's use of a real cluster: its requests and its levers.

use std::{io, sync::Arc, time::Duration};

use futures::{
    FutureExt, TryFutureExt,
    future::{BoxFuture, Shared},
};
use http::{Method, StatusCode};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Error, Site, ledger::Ledger, provider::Machinery, stand_in::StandIns, wait};
use crate::{
    fault::{
        admin::{self, Admin, escape, text},
        object::condition,
        staging::LABEL,
        target::{Lever, Need, Server, Target, Undo},
    },
    trace::Trace,
    wire::{BoxError, Request, Response},
};

/// Admission and discovery follow the store through watches, which give no sign of how far they are.
const CACHE_DELAY: Duration = Duration::from_millis(500);

const NO_SERVICES: &str = "it needs simulated services, which only the simulator has";

const HOLD: &str = "kubesquall-hold-accounts";

type SharedUndo = Shared<BoxFuture<'static, Result<(), String>>>;

pub struct Session {
    site: Arc<Site>,
    ledger: Ledger,
    stand_ins: Arc<StandIns>,
    /// Every lever's way back, in case the run ends without taking it.
    pulled: Mutex<Vec<SharedUndo>>,
}

impl Session {
    pub fn open(site: Arc<Site>, trace: Trace) -> Self {
        let ledger = Ledger::new(site.upstream.clone(), site.journal.clone(), site.is_borrowed());
        let stand_ins = StandIns::new(ledger.clone(), site.admin.clone(), site.casting.clone(), trace);
        Self { site, ledger, stand_ins, pulled: Mutex::default() }
    }

    /// Lets go of the levers, and ends the run's writes.
    pub async fn close(&self) -> Result<(), Error> {
        self.stand_ins.stop();
        let pulled = std::mem::take(&mut *self.pulled.lock());
        let mut undone = Ok(());
        for undo in pulled.into_iter().rev() {
            undone = undone.and(undo.await);
        }
        self.ledger.close().await;
        undone.map_err(|error| Error::Api(error.into()))
    }

    fn defer(&self, undo: impl Future<Output = Result<(), Error>> + Send + 'static) -> Undo {
        let undo = undo.map_err(|error| error.to_string()).boxed().shared();
        self.pulled.lock().push(undo.clone());
        Box::pin(undo.map_err(BoxError::from))
    }

    async fn stop_api_server(&self) -> Result<Undo, Error> {
        let site = self.site.clone();
        let undo = self.defer(async move {
            site.machinery.start_api_server().await?;
            // Docker accepts connections on its behalf, so only an answer shows that it is there.
            wait::until("the API server to start again", || async {
                site.machinery.check()?;
                let answer = site.admin.get("/version").await;
                Ok(!matches!(answer, Err(admin::Error::Broken(_))))
            })
            .await
        });
        self.site.machinery.kill_api_server().await?;
        Ok(undo)
    }

    async fn unplug(&self, node: String) -> Result<Undo, Error> {
        let set_network = async |site: &Site, node: &str, present| match &site.machinery {
            Machinery::Containers(nodes) => nodes.set_network(node, present).await,
            _ => Err(Error::Api("its nodes are out of reach".into())),
        };
        set_network(&self.site, &node, false).await?;
        let site = self.site.clone();
        Ok(self.defer(async move {
            set_network(&site, &node, true).await?;
            Ok(site
                .admin
                .settle(&format!("/api/v1/nodes/{}", escape(&node)), |node| node.is_none_or(takes_pods))
                .await?)
        }))
    }

    /// An admission policy refuses the controller, which has no switch of its own.
    async fn hold_accounts(&self) -> Result<Undo, Error> {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["serviceaccounts"]});
        let policy = json!({
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": "object.metadata.name != 'default'", "message": HOLD}],
        });
        let binding = json!({"policyName": HOLD, "validationActions": ["Deny"]});
        let (recorded, mut paths) = (Admin::new(Arc::new(self.ledger.clone())), Vec::new());
        for (kind, spec) in [("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)] {
            let metadata = json!({"name": HOLD, "labels": {LABEL: "service-account-delayed"}});
            let object = json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": metadata, "spec": spec});
            let path = self.site.admin.path_of(&object).await?;
            recorded.apply_at(&path, &object).await?;
            paths.push(path);
        }
        let admin = self.site.admin.clone();
        wait::until("accounts to be held", || is_held(&admin, "default", "?dryRun=All")).await?;
        Ok(self.defer(async move {
            for path in &paths {
                admin.delete(path).await?;
            }
            // The controller has backed off by now.
            for namespace in admin.list("/api/v1/namespaces").await? {
                let name = text(&namespace["metadata"]["name"]);
                wait::until("accounts to be let through", || is_held(&admin, name, "").map_ok(|held| !held)).await?;
            }
            Ok(())
        }))
    }
}

/// Tries to make a namespace's default account.
async fn is_held(admin: &Admin, namespace: &str, query: &str) -> Result<bool, Error> {
    let path = format!("/api/v1/namespaces/{}/serviceaccounts{query}", escape(namespace));
    let account = json!({"metadata": {"name": "default"}}).to_string();
    match admin.exchange(Method::POST, &path, "application/json", account.into()).await {
        Err(admin::Error::Refused { code, message }) if code < StatusCode::INTERNAL_SERVER_ERROR => {
            Ok(message.contains(HOLD))
        }
        answer => Ok(answer.map(|_| false)?),
    }
}

pub fn takes_pods(node: &Value) -> bool {
    let mut taints = node["spec"]["taints"].as_array().into_iter().flatten();
    condition(node, "Ready") == Some(true) && taints.all(|taint| !text(&taint["key"]).starts_with("node."))
}

impl Server for Session {
    fn answer(&self, request: Request) -> BoxFuture<'_, io::Result<Response>> {
        self.stand_ins.answer(request)
    }
}

impl Target for Session {
    fn lacks(&self, need: Need) -> Option<String> {
        let lack = match (need, &self.site.machinery) {
            (Need::Pods | Need::NodeControl, _) if self.site.shape.nodes == 0 => "the cluster has no node",
            (Need::NodeControl, Machinery::OutOfReach) => "kubesquall does not own the cluster's nodes",
            (Need::OwnApiServer, Machinery::OutOfReach) => "kubesquall does not own the cluster's API server",
            (Need::ControllerControl, Machinery::OutOfReach) => "it would hold up others who use the cluster",
            (Need::Services, _) => NO_SERVICES,
            _ => return None,
        };
        Some(lack.into())
    }

    fn pull(&self, lever: Lever) -> BoxFuture<'_, Result<Undo, BoxError>> {
        Box::pin(async move {
            Ok(match lever {
                Lever::Images(rule) => self.stand_ins.add_rule(*rule),
                Lever::NodeNotReady(node) => self.unplug(node).await?,
                Lever::HoldServiceAccounts => self.hold_accounts().await?,
                Lever::SealVault(_) => return Err(NO_SERVICES.into()),
                Lever::StopApiServer => self.stop_api_server().await?,
            })
        })
    }

    fn caught_up(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            // If it never turns ready, the next request says so.
            let _ = wait::until("the API server", || wait::is_ready(&self.site.admin)).await;
            tokio::time::sleep(CACHE_DELAY).await;
        })
    }
}
