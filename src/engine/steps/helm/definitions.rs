//! The CRDs of a chart. Helm waits for them to be established, but does nothing for one that is stranded.

use std::{pin::pin, time::Duration};

use tokio::time::sleep;

use crate::engine::{
    api::{Collection, Live, resource::CRDS},
    install::establish,
    problem::Result,
    step::Step,
    wait::{Goal, Target},
};

/// Most runs of helm are over by then, and are spared the list of all CRDs.
const LOOK_AFTER: Duration = Duration::from_secs(10);

/// Runs `helm`, and meanwhile gets the CRDs established that it has been waiting for.
pub async fn tending(step: &Step, helm: impl Future<Output = Result>) -> Result {
    let mut helm = pin!(helm);
    loop {
        let stuck = tokio::select! {
            biased;
            ran = &mut helm => return ran,
            stuck = unestablished(step) => stuck,
        };
        if stuck.is_empty() {
            return helm.await;
        }
        let mut establishing = pin!(establish(step, stuck));
        // Both run to their ends, so that no nudge is left on a CRD.
        let (established, ran) = tokio::select! {
            biased;
            established = &mut establishing => match established {
                Ok(()) => continue,
                failed => (failed, helm.await),
            },
            ran = &mut helm => (establishing.await, ran),
        };
        return ran.map_err(|problem| established.err().unwrap_or(problem));
    }
}

async fn unestablished(step: &Step) -> Vec<Target> {
    sleep(LOOK_AFTER).await;
    // One who may not list CRDs has made none.
    let all = step.list(&Collection::new(&CRDS, "")).await.ok().and_then(|list| list.items).unwrap_or_default();
    let is_stuck = |live: &&Live| {
        let is_due = !live.has_condition("Established") && live.condition("NamesAccepted")["status"] != "False";
        is_due && live.meta.writers().iter().any(|writer| writer.manager == "helm")
    };
    all.iter().filter(is_stuck).map(|live| Target::new(CRDS.object("", &live.meta.name), Goal::Ready)).collect()
}
