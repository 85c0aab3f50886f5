//! Which objects the plan made, as against those that it found. Only the former are ever destroyed.

use std::fmt;

use super::{Claim, Name, Record, Safety};
use crate::engine::{
    api::{Address, FIELD_MANAGER, Live, resource::group_of},
    problem::Result,
    step::Step,
};

/// How long after its claim a write may still land, in seconds.
const LANDING: i64 = 900;

impl Name {
    pub fn of(address: &Address) -> Self {
        let Address { resource, namespace, name } = address;
        Self(format!("{}/{}/{namespace}/{name}", group_of(&resource.api_version), resource.kind))
    }

    /// Its group, kind, namespace and name.
    pub fn parts(&self) -> [&str; 4] {
        let mut parts = self.0.splitn(4, '/');
        std::array::from_fn(|_| parts.next().unwrap_or_default())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [_, kind, namespace, name] = self.parts();
        write!(f, "{}/{name}", kind.to_lowercase())?;
        if namespace.is_empty() { Ok(()) } else { write!(f, " in {namespace}") }
    }
}

impl Claim {
    /// Whether the plan made this very object. If the answer to its write was lost, the object itself must show it:
    /// it came to be while that write was under way, and nobody else wrote it as early.
    pub fn covers(&self, live: &Live) -> bool {
        let born_of = |born: i64| {
            let is_early_stranger = |writer: &crate::engine::api::Writer| {
                writer.manager != FIELD_MANAGER
                    && writer.subresource.is_empty()
                    && writer.second().is_none_or(|second| second <= born)
            };
            let writers = live.meta.writers();
            self.unanswered.iter().any(|asked| (*asked..asked + LANDING).contains(&born))
                && writers.iter().any(|writer| writer.manager == FIELD_MANAGER)
                && !writers.iter().any(is_early_stranger)
        };
        self.uid.as_deref() == Some(&live.meta.uid) || live.meta.born().is_some_and(born_of)
    }
}

impl Step {
    /// Records durably that these objects are about to be written. Doing so for many at once costs one sync.
    pub async fn claim<'a>(&self, addresses: impl IntoIterator<Item = &'a Address>) -> Result {
        let journal = self.journal();
        if !journal.is_kept() {
            return Ok(());
        }
        let mut objects: Vec<Name> = addresses.into_iter().map(Name::of).collect();
        self.preflight().await?;
        self.cluster_id().await?;
        objects.retain(|object| !journal.state.lock().reserved.contains(object));
        if !objects.is_empty() {
            let (step, at) = (self.name().into(), self.host().now().as_second());
            self.insist(Record::Claim { step, objects: objects.clone(), at }, Safety::Durable)?;
            journal.state.lock().reserved.extend(objects);
        }
        Ok(())
    }

    /// Records whose a claimed object is. `created` is none if an attempt whose answer was lost may have made it.
    pub fn settle_claim(&self, address: &Address, live: &Live, created: Option<bool>) {
        let (journal, object) = (self.journal(), Name::of(address));
        journal.state.lock().reserved.remove(&object);
        let Some(mut claim) = journal.past(|past| past.objects.get(&object).cloned()) else { return };
        if created == Some(false) {
            claim.unanswered.pop();
        }
        let uid = (created == Some(true) || claim.covers(live)).then(|| live.meta.uid.to_string());
        // An object that several steps write is its maker's, for as long as that step is in the plan.
        let stays = created != Some(true) && self.run.plan.steps().any(|name| name == claim.step);
        journal.mention(Record::Owner { step: if stays { claim.step } else { self.name().into() }, object, uid });
    }
}
