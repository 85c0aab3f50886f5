//! StatefulSets: numbered pods with claims of their own, started and replaced in order.

use std::{collections::BTreeMap, ops::Range};

use super::{
    context::{Context, count, set_counts},
    index::Selection,
    ownership, pods,
    revisions::{self, History, POD_LABEL},
};
use crate::sim::{
    json::{Json, Str, format_str, json},
    resource::{CLAIMS, PODS, STATEFUL_SETS},
    status::Result,
};

struct Members<'a> {
    set: &'a Json,
    /// By ordinal.
    pods: BTreeMap<i64, Json>,
    wanted: Range<i64>,
    /// The revision that the set last fully reached.
    current: &'a Json,
    latest: &'a Json,
}

pub fn sync(cx: &mut Context, set: &Json) -> Result<()> {
    if cx.is_closed(set.namespace()) {
        return Ok(());
    }
    let history = History::record(cx, set, "controller.kubernetes.io/hash")?;
    let latest = &history.latest;
    let current = history.earlier.iter().find(|revision| set["status"]["currentRevision"] == revision.name());
    let ordinal = |pod: &Json| pod.name().strip_prefix(set.name())?.strip_prefix('-')?.parse::<u32>().ok();
    let claimed = cx.claim(set, PODS, &Selection::new(&set["spec"]["selector"]))?;
    let pods = claimed.into_iter().filter_map(|pod| Some((ordinal(&pod)?.into(), pod))).collect();
    let first = set["spec"]["ordinals"]["start"].int();
    let wanted = first..first + set["spec"]["replicas"].int();
    let mut members = Members { set, pods, wanted, current: current.unwrap_or(latest), latest };

    let outcome = if set.is_deleting() { Ok(()) } else { members.step(cx) };
    members.report(cx)?;
    outcome?;
    let runs = |revision: &Json| members.pods.values().any(|pod| is_of(pod, revision));
    history.truncate(cx, set, |revision| revision.is_same(members.current) || runs(revision))
}

fn is_of(pod: &Json, revision: &Json) -> bool {
    pod.labels()[POD_LABEL] == revision.name()
}

impl Members<'_> {
    fn is_healthy(&self, cx: &mut Context, pod: &Json) -> bool {
        !pod.is_deleting() && cx.is_available(pod, self.set["spec"]["minReadySeconds"].int())
    }

    /// The first ordinal that an update reaches.
    fn partition(&self) -> i64 {
        self.wanted.start + self.set["spec"]["updateStrategy"]["rollingUpdate"]["partition"].int()
    }

    fn step(&mut self, cx: &mut Context) -> Result<()> {
        let in_order = self.set["spec"]["podManagementPolicy"] != "Parallel";
        for (&ordinal, pod) in &self.pods {
            self.ensure_claims(cx, ordinal, Some(pod))?;
        }
        if !in_order {
            cx.reserve_pods(self.wanted.clone().count().saturating_sub(self.pods.len()))?;
        }
        for ordinal in self.wanted.clone() {
            let healthy = match self.pods.get(&ordinal) {
                None => self.create(cx, ordinal).map(|()| false)?,
                Some(pod) if pods::has_ended(pod) && !pod.is_deleting() => {
                    if pods::phase(pod) == "Failed" {
                        let (namespace, set, name) = (self.set.namespace(), self.set.name(), pod.name());
                        let message = format_str!("StatefulSet {namespace}/{set} is recreating failed Pod {name}");
                        cx.warning(self.set, "RecreatingFailedPod", message);
                    }
                    self.delete(cx, pod).map(|()| false)?
                }
                Some(pod) => self.is_healthy(cx, pod),
            };
            if in_order && !healthy {
                return Ok(());
            }
        }
        for (_, pod) in self.pods.iter().rev().filter(|(ordinal, _)| !self.wanted.contains(ordinal)) {
            self.delete(cx, pod)?;
            if in_order {
                return Ok(());
            }
        }
        if self.set["spec"]["updateStrategy"]["type"] == "OnDelete" {
            return Ok(());
        }
        let partition = self.partition().min(self.wanted.end);
        for (_, pod) in self.pods.range(partition..self.wanted.end).rev() {
            if !is_of(pod, self.latest) {
                return self.delete(cx, pod);
            }
            if !self.is_healthy(cx, pod) {
                break;
            }
        }
        Ok(())
    }

    fn create(&mut self, cx: &mut Context, ordinal: i64) -> Result<()> {
        let (set, name) = (self.set, self.pod_name(ordinal));
        let strategy = &set["spec"]["updateStrategy"];
        let held_back = match strategy.get("rollingUpdate") {
            Some(_) => ordinal < self.partition(),
            None if strategy["type"] == "OnDelete" => false,
            None => ordinal < self.wanted.start + set["status"]["currentReplicas"].int(),
        };
        let revision = if held_back { self.current } else { self.latest };
        let mut pod = pods::from_template(set, &revisions::template(revision));
        pod.at("metadata").set("name", &name);
        let labels = pod.at("metadata").at("labels");
        labels.set(POD_LABEL, revision.name());
        labels.set("statefulset.kubernetes.io/pod-name", &name);
        labels.set("apps.kubernetes.io/pod-index", ordinal.to_string());
        let spec = pod.at("spec");
        spec.set("hostname", &name);
        spec.set_or_remove("subdomain", set["spec"]["serviceName"].as_str().filter(|name| !name.is_empty()));
        let templates = set["spec"]["volumeClaimTemplates"].items();
        if !templates.is_empty() {
            let claimed = templates.iter().map(|template| {
                json!({"name": template.name(), "persistentVolumeClaim": {"claimName": claim_name(template, &name)}})
            });
            let is_other = |volume: &&Json| templates.iter().all(|template| volume["name"] != template.name());
            let volumes: Json = claimed.chain(spec["volumes"].items().iter().filter(is_other).cloned()).collect();
            spec.set("volumes", volumes);
        }
        let created = self.ensure_claims(cx, ordinal, None).and_then(|()| cx.create(PODS, pod));
        self.announce(cx, "create", &name, &created);
        self.pods.insert(ordinal, created?);
        Ok(())
    }

    fn delete(&self, cx: &mut Context, pod: &Json) -> Result<()> {
        if pod.is_deleting() {
            return Ok(());
        }
        let deleted = cx.delete(PODS, pod);
        self.announce(cx, "delete", pod.name(), &deleted);
        deleted
    }

    fn announce<T>(&self, cx: &mut Context, verb: &str, pod: &str, outcome: &Result<T>) {
        let action = if verb == "create" { "Create" } else { "Delete" };
        let what = format!("{verb} Pod {pod} in StatefulSet {}", self.set.name());
        match outcome {
            Ok(_) => cx.normal(self.set, &format!("Successful{action}"), format!("{what} successful")),
            Err(status) => {
                cx.warning(self.set, &format!("Failed{action}"), format!("{what} failed error: {}", status.message))
            }
        }
    }

    fn pod_name(&self, ordinal: i64) -> Str {
        format_str!("{}-{ordinal}", self.set.name())
    }

    /// Makes the claims of a pod that is about to be made, and gives claims the owner that the retention policy implies.
    fn ensure_claims(&self, cx: &mut Context, ordinal: i64, pod: Option<&Json>) -> Result<()> {
        let (set, pod_name) = (self.set, self.pod_name(ordinal));
        let policy = &set["spec"]["persistentVolumeClaimRetentionPolicy"];
        let scaled_away = pod.filter(|_| policy["whenScaled"] == "Delete" && !self.wanted.contains(&ordinal));
        let owner = scaled_away.or((policy["whenDeleted"] == "Delete").then_some(set));
        for template in set["spec"]["volumeClaimTemplates"].items() {
            let name = claim_name(template, &pod_name);
            let claim = match cx.world.store.get(CLAIMS, set.namespace(), &name).cloned() {
                Some(claim) => claim,
                None if pod.is_some() => continue,
                None => {
                    let mut claim = json!({"metadata": &template["metadata"], "spec": &template["spec"]});
                    let metadata = claim.at("metadata");
                    metadata.set("name", &name);
                    metadata.set("namespace", set.namespace());
                    for (key, value) in set["spec"]["selector"]["matchLabels"].entries() {
                        metadata.at("labels").set(key, value);
                    }
                    let claim = cx.create(CLAIMS, claim)?;
                    let message = format!("create Claim {name} Pod {pod_name} in StatefulSet {} success", set.name());
                    cx.normal(set, "SuccessfulCreate", message);
                    claim
                }
            };
            let is_ours = |reference: &Json| reference["uid"] == set.uid() || reference["name"] == pod_name.as_str();
            let mut claim = ownership::keeping_owners(&claim, |reference| !is_ours(reference));
            if let Some(owner) = owner.filter(|_| ownership::controller_of(&claim).is_none()) {
                claim.at("metadata").at("ownerReferences").items_mut().push(ownership::controlled_by(owner));
            }
            cx.update(CLAIMS, claim)?;
        }
        Ok(())
    }

    fn report(&self, cx: &mut Context) -> Result<()> {
        let (set, pods) = (self.set, || self.pods.values());
        let of = |revision: &Json| count(pods(), |pod| !pod.is_deleting() && is_of(pod, revision));
        let (total, ready) = (self.pods.len() as i64, count(pods(), pods::is_ready));
        let finished = [total, ready, of(self.latest)] == [set["spec"]["replicas"].int(); 3];
        let current =
            if finished && set["spec"]["updateStrategy"]["type"] != "OnDelete" { self.latest } else { self.current };
        let mut status = set["status"].clone();
        status
            .set("availableReplicas", count(pods(), |pod| cx.is_available(pod, set["spec"]["minReadySeconds"].int())));
        status.set_default("collisionCount", 0);
        status.set("currentRevision", current.name());
        status.set("replicas", total);
        status.set("updateRevision", self.latest.name());
        set_counts(
            &mut status,
            &[
                ("currentReplicas", of(current)),
                ("observedGeneration", set["metadata"]["generation"].int()),
                ("readyReplicas", ready),
                ("updatedReplicas", of(self.latest)),
            ],
        );
        cx.set_status(STATEFUL_SETS, set, status).map(drop)
    }
}

fn claim_name(template: &Json, pod: &str) -> Str {
    format_str!("{}-{pod}", template.name())
}
