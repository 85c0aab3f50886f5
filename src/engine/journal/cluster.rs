//! Telling whether the cluster is the one that the journal is about.

use std::path::Path;

use super::{Cluster, Record, Safety, unusable};
use crate::engine::{folder::absolute, problem::Result, runner::Errand, step::Step};

pub const SEPARATE: &str = "Check the plan, the kubeconfig and the context. For a second install, name a new --state.";

/// Starts the id of a cluster whose own this user may not read.
const GUESSED: &str = "like-";

impl Step {
    /// What tells this cluster from every other, also from an earlier one at its address.
    pub async fn cluster_id(&self) -> Result<String> {
        let cluster = self.check_cluster().await?;
        if !self.past(|own| own.visited_cluster) {
            self.insist(Record::Visit { step: self.name().into() }, Safety::Written)?;
        }
        Ok(cluster.id)
    }

    /// Fails if the journal is about a cluster that this one is not, and does not replace.
    pub(in crate::engine) async fn check_cluster(&self) -> Result<Cluster> {
        let is_current = |known: &Cluster| self.run.connection.last_server().as_ref() == Some(&known.server);
        self.run.cluster.get(is_current, self.identify()).await
    }

    /// Makes the engine, and later runs, use the kubeconfig of a cluster that this step has made.
    pub fn use_kubeconfig(&self, path: &Path) -> Result {
        self.run.connection.use_kubeconfig(path);
        self.journal().write(Record::Kubeconfig(absolute(path)), Safety::Durable)
    }

    async fn identify(&self) -> Result<Cluster> {
        let uid = self.namespace_uid("kube-system").await?;
        let (journal, connection) = (self.journal(), &self.run.connection);
        let server = connection.last_server().unwrap_or_default();
        let known = journal.past(|past| past.cluster.clone());
        // A guess and a UID cannot be compared, so between those the address decides.
        let is_same = |known: &Cluster, id: &str| match known.id.starts_with(GUESSED) == id.starts_with(GUESSED) {
            true => known.id == id,
            false => known.server == server,
        };
        let id = uid.unwrap_or_else(|| format!("{GUESSED}{}", connection.fingerprint()));
        let other = known.as_ref().filter(|known| !is_same(known, &id));
        if let Some(other) = other {
            let is_successor = other.server == server || self.run.plan.0.instance.is_some();
            if self.run.errand == Errand::Destroy || !is_successor {
                let place = if other.server == server { "an earlier cluster" } else { "the cluster" };
                let summary = format!("belongs to {place} at {}, not to the one at {server}", other.server);
                return Err(unusable(journal.folder(), summary).advising(SEPARATE));
            }
            self.run.note("this is not the cluster of the last run, so nothing counts as done in it");
        }
        let kept = known.as_ref().filter(|_| other.is_none() && id.starts_with(GUESSED));
        let cluster = Cluster { id: kept.map_or(id, |known| known.id.clone()), server };
        if known.as_ref() != Some(&cluster) {
            journal.write(Record::Cluster { cluster: cluster.clone(), replaces: other.is_some() }, Safety::Written)?;
        }
        Ok(cluster)
    }
}
