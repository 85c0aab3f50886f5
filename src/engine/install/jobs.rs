//! Jobs, which cannot be changed and must not run twice.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::{Install, Placed};
use crate::{
    cause::Cause,
    engine::{
        api::{Address, Applied, Collection, Live, resource::PODS},
        json::text,
        object::{Object, containers},
        problem::{Problem, Result},
        retry::Retries,
        wait::is_backing_off,
    },
};

/// The digest of the spec that a Job was asked for with, before any fallback.
const DIGEST: &str = "kubesquall.dev/spec-digest";

/// Marks each Job with the digest of its spec.
pub fn stamp(objects: &mut [Object]) {
    let can_carry_it = |job: &Object| {
        job.value["metadata"]["annotations"].is_null() || job.value["metadata"]["annotations"].is_object()
    };
    for job in objects.iter_mut().filter(|object| object.built_in_kind() == "Job" && can_carry_it(object)) {
        let mut spec = job.value["spec"].clone();
        // Resuming a Job does not make it another.
        spec.as_object_mut().map(|spec| spec.remove("suspend"));
        let digest = format!("{:032x}", xxh3_128(spec.to_string().as_bytes()));
        *job = job.edited(|value| value["metadata"]["annotations"][DIGEST] = digest.into());
    }
}

/// The Jobs that may be deleted as soon as they finish.
pub fn short_lived<'a>(batch: &[&'a Placed]) -> Vec<&'a Address> {
    let expiring = batch.iter().filter(|(object, _)| object.expires());
    expiring.filter_map(|(_, address)| address.as_ref()).collect()
}

impl Install<'_> {
    /// Whether it is a Job that has completed as it is, and that the cluster has since deleted.
    pub(super) async fn is_spent(&self, job: &Object, address: &Address) -> Result<bool> {
        if !job.expires() {
            return Ok(false);
        }
        let digest = &job.value["metadata"]["annotations"][DIGEST];
        if let Some(live) = self.step.get(address).await?.filter(|live| live.meta.annotations[DIGEST] == *digest) {
            if live.has_condition("Complete") {
                self.step.job_completed(address)?;
            }
            if !live.is_being_deleted() {
                return Ok(false);
            }
        }
        let is_spent = self.step.has_expired(address, text(digest)).await?;
        if is_spent {
            self.step
                .note(&format!("{address} completed earlier and has expired; it runs again only if it is changed"));
        }
        Ok(is_spent)
    }

    /// Keeps the engine's own Job if it has completed or is doing well, and replaces it if it has changed or is
    /// failing. One that someone else made is applied like any object.
    pub(super) async fn write_job(&self, job: &Object, address: &Address) -> Result<Applied> {
        let mut retries = Retries::new(self.step);
        loop {
            let existing = self.step.get(address).await?;
            let seemed_absent = existing.is_none();
            match self.write_job_over(existing, job, address).await {
                Err(problem)
                    if problem.cause == Cause::Leftover && seemed_absent && self.step.policy().ignore_stale_reads =>
                {
                    retries
                        .pause(Problem::passing(Cause::StaleRead, "exists, but reads as absent").about(address))
                        .await?;
                }
                result => return result,
            }
        }
    }

    async fn write_job_over(&self, existing: Option<Live>, job: &Object, address: &Address) -> Result<Applied> {
        let existing = existing.filter(|live| live.meta.annotations[DIGEST].is_string() && !live.is_being_deleted());
        let Some(live) = existing else { return self.write(job, address).await };
        let is_same = live.meta.annotations[DIGEST] == job.value["metadata"]["annotations"][DIGEST];
        if !is_same || (!live.has_condition("Complete") && self.is_failing(&live, address).await?) {
            self.remove(address).await?;
        } else if (live["spec"]["suspend"] == true) == (job.value["spec"]["suspend"] == true) {
            for (asked, used) in
                images(&job.value["spec"]).zip(images(&live["spec"])).filter(|(asked, used)| asked != used)
            {
                self.step.note(&format!("{address} was started earlier with the image {used} in place of {asked}"));
            }
            return Ok(Applied { live: Arc::new(live), created: false });
        }
        self.write(job, address).await
    }

    async fn is_failing(&self, job: &Live, address: &Address) -> Result<bool> {
        if images(&job["spec"]).any(|image| self.abandoned.contains(image)) {
            return Ok(true);
        }
        if !self.step.policy().restart_failed || job["spec"]["suspend"] == true {
            return Ok(false);
        }
        if job.has_condition("Failed") || job.has_condition("FailureTarget") {
            return Ok(true);
        }
        let own =
            Collection::new(&PODS, &address.namespace).with_label("batch.kubernetes.io/controller-uid", &job.meta.uid);
        let pods = self.step.list(&own).await?.items.unwrap_or_default();
        // With no pods at all, they are being refused, and the controller's next attempt may be minutes away.
        let counted_on =
            !job["status"]["succeeded"].is_null() || (pods.is_empty() && !job["status"]["active"].is_null());
        Ok(!counted_on && pods.iter().all(is_backing_off))
    }
}

fn images(spec: &serde_json::Value) -> impl Iterator<Item = &str> {
    containers("Job", spec).map(|container| text(&container["image"]))
}
