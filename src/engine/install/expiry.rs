//! Jobs that the cluster deletes once they have finished. Only the journal can say that they need not run again.

use serde::{Deserialize, Serialize};

use crate::engine::{
    api::{Address, Collection, Live, resource::EVENTS, second_of},
    json::text,
    problem::Result,
    step::Step,
};

/// The latest start of a Job.
#[derive(Serialize, Deserialize)]
struct Start {
    /// Its cluster, its namespace's UID and its spec's digest. With any of them changed, it is another Job.
    identity: [String; 3],
    /// In Unix time.
    at: i64,
    completed: bool,
}

fn key(address: &Address) -> String {
    format!("start of {address}")
}

impl Step {
    /// Whether this Job, which is not there, has completed before. If not, its start is put on record.
    pub(super) async fn has_expired(&self, address: &Address, digest: &str) -> Result<bool> {
        if !self.journal().is_kept() {
            return Ok(false);
        }
        let namespace = self.namespace_uid(&address.namespace).await?.unwrap_or_default();
        let identity = [self.cluster_id().await?, namespace, digest.into()];
        let earlier = self.recall::<Start>(&key(address)).filter(|start| start.identity == identity);
        let completed = match earlier {
            Some(start) => start.completed || self.completed_unseen(address, start.at).await,
            None => false,
        };
        let at = if completed { 0 } else { self.host().now().as_second() };
        self.remember(&key(address), &Start { identity, at, completed })?;
        Ok(completed)
    }

    /// Puts on record that a Job has completed, if it is one that expires.
    pub fn job_completed(&self, address: &Address) -> Result {
        self.recall(&key(address))
            .map_or(Ok(()), |start| self.remember(&key(address), &Start { completed: true, ..start }))
    }

    /// It may have ended while no run was watching. Its events outlive it, usually by an hour.
    async fn completed_unseen(&self, address: &Address, since: i64) -> bool {
        let about = Collection::new(&EVENTS, &address.namespace).with_field("involvedObject.name", &address.name);
        let shows_it = |event: &Live| {
            event["involvedObject"]["kind"] == "Job"
                && event["reason"] == "Completed"
                && second_of(text(&event["lastTimestamp"])).is_some_and(|second| second >= since)
        };
        self.list(&about).await.is_ok_and(|events| events.items.iter().flatten().any(shows_it))
    }
}
