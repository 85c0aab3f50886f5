//! A real cluster that is up, and what is known of it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use super::{
    Error, Kind, Options, ledger,
    provider::{self, Machinery},
    remains::Remains,
    session::takes_pods,
    stand_in::Casting,
    sweeper::Sweeper,
    upstream::Upstream,
    wait,
};
use crate::{
    cluster::scratch,
    fault::admin::{Admin, text},
};

/// The ending of a journal of changes to someone else's cluster. Only a run on that cluster may act on one.
pub const JOURNAL_EXTENSION: &str = "borrowed";

pub struct Site {
    pub machinery: Machinery,
    pub upstream: Arc<Upstream>,
    /// Straight to the API server: what it writes is not taken back.
    pub admin: Admin,
    pub journal: PathBuf,
    pub shape: Shape,
    pub casting: Arc<Casting>,
}

/// What a cluster has to offer a scenario.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub nodes: usize,
    /// Whether it has a default storage class.
    pub storage: bool,
    /// Whether LoadBalancer Services get addresses, as far as can be told without making one.
    pub load_balancer: bool,
}

impl Site {
    pub async fn open(options: &Options, remains: &Arc<Remains>) -> Result<Self, Error> {
        let (machinery, kubeconfig) = provider::start(options, remains).await?;
        let upstream = Arc::new(Upstream::new(kubeconfig, options.context.as_deref()).await?);
        let admin = Admin::new(upstream.clone());
        let is_k3s = matches!(options.kind, Kind::K3d | Kind::K3s);
        let journal = match machinery {
            Machinery::OutOfReach => {
                // A cluster that is made anew may get the same address, but not the same uids.
                let system = admin.get("/api/v1/namespaces/kube-system").await;
                let system = system.map_err(|error| Error::Api(format!("{}: {error}", upstream.server).into()))?;
                format!("{}.{JOURNAL_EXTENSION}", text(&system.unwrap_or_default()["metadata"]["uid"]))
            }
            _ => await_start(&machinery, &admin).await.map(|()| "changes.jsonl".into())?,
        };

        let nodes = admin.list("/api/v1/nodes").await?;
        let classes = admin.list("/apis/storage.k8s.io/v1/storageclasses").await?;
        let is_default =
            |class: &Value| class["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"] == "true";
        let has_cloud =
            |node: &Value| !matches!(text(&node["spec"]["providerID"]).split(':').next(), Some("" | "kind"));
        let shape = Shape {
            nodes: nodes.len(),
            storage: is_k3s || classes.iter().any(is_default),
            load_balancer: is_k3s || nodes.iter().any(has_cloud),
        };
        let casting = Arc::new(Casting::new(options.stand_in_image.as_deref(), &nodes));
        if let Machinery::Containers(nodes) = &machinery
            && !casting.is_on_nodes(&casting.image)
        {
            nodes.load(&casting.image).await?;
        }

        let site = Self { machinery, upstream, admin, journal: remains.folder().join(&journal), shape, casting };
        if site.is_borrowed() {
            for (folder, _lock) in scratch::abandoned().filter(|(folder, _)| folder.join(&journal).exists()) {
                site.take_back(&folder.join(&journal)).await?;
                std::fs::remove_dir_all(folder)?;
            }
        }
        Ok(site)
    }

    /// Whether the cluster is someone else's.
    pub fn is_borrowed(&self) -> bool {
        matches!(self.machinery, Machinery::OutOfReach)
    }

    pub async fn take_back(&self, journal: &Path) -> Result<(), Error> {
        ledger::take_back(journal, &Sweeper { admin: self.admin.clone(), borrowed: self.is_borrowed() }).await
    }
}

async fn await_start(machinery: &Machinery, admin: &Admin) -> Result<(), Error> {
    wait::until("the API server", || async {
        machinery.check()?;
        wait::is_ready(admin).await
    })
    .await?;
    if let Machinery::Processes(plane) = machinery {
        plane.start_controllers()?;
    }
    wait::until("the controllers", || async {
        machinery.check()?;
        Ok(admin.get("/api/v1/namespaces/default/serviceaccounts/default").await?.is_some())
    })
    .await?;
    if let Machinery::Containers(_) = machinery {
        wait::until("the node", || async { Ok(admin.list("/api/v1/nodes").await?.iter().any(takes_pods)) }).await?;
    }
    Ok(())
}
