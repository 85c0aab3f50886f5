//! The scheduler: puts each pod on the emptiest node that can take it, or says why none can.

mod fit;
mod neighbours;
mod occupancy;

use std::{collections::BTreeMap, time::Duration};

pub use fit::{is_selected, pinned_node, ports_are_free, shortages, suits};
use neighbours::Neighbours;
pub use occupancy::{Load, Occupancy};

use super::{
    agenda::Topic,
    conditions::{self, condition},
    context::Context,
    index::Selection,
    ownership, pods, volumes,
};
use crate::sim::{
    json::{Json, Str, format_str},
    kinds::pod::{Amounts, requests},
    resource::{CLAIMS, Key, NODES, PODS, STORAGE_CLASSES, VOLUMES},
    status::Result,
};

/// The field of an affinity that must hold.
pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
/// Up to this many nodes with a wanted label are sorted for each pod; among more, a walk soon meets one.
const FEW_NODES: usize = 100;

/// Why one node will not do.
struct Objection {
    reasons: Vec<Str>,
    /// Whether removing other pods from the node could answer it.
    preemptible: bool,
}

impl Objection {
    fn lasting(reason: impl Into<Str>) -> Self {
        Self { reasons: vec![reason.into()], preemptible: false }
    }

    fn for_now(reason: &str) -> Self {
        Self { reasons: vec![reason.into()], preemptible: true }
    }
}

/// The last refusal, which holds for that pod's siblings until something changes.
pub struct Refusal {
    pod: Json,
    version: u64,
    message: String,
}

impl Refusal {
    fn holds_for(&self, pod: &Json, version: u64) -> bool {
        let owner = ownership::controller_of(pod);
        self.version == version
            && owner.is_some()
            && owner == ownership::controller_of(&self.pod)
            && pod.labels() == self.pod.labels()
            && pod["spec"]["affinity"] == self.pod["spec"]["affinity"]
            && pods::claims(pod).next().is_none()
    }
}

/// A pod that needs a node, with what is worked out once for all nodes.
struct Candidate<'a> {
    pod: &'a Json,
    requests: Amounts,
    claims: Vec<Json>,
    neighbours: Neighbours,
}

pub fn sync(cx: &mut Context, pod: &Json) -> Result<()> {
    let spec = &pod["spec"];
    let gated = !spec["schedulingGates"].items().is_empty();
    if !pods::node(pod).is_empty() || !pods::is_active(pod) || gated {
        return Ok(());
    }
    if spec["schedulerName"] != "default-scheduler" {
        cx.gap(&format!("the scheduler {}", spec["schedulerName"]));
        return Ok(());
    }
    if cx.index.occupancy.nodes().len() == 0 {
        return refuse(cx, pod, "no nodes available to schedule pods");
    }
    let claims = match usable_claims(cx, pod) {
        Ok(claims) => claims,
        Err(why) => {
            let nodes = cx.index.occupancy.nodes().len();
            return refuse(cx, pod, &format!("0/{nodes} nodes are available: {why}. not found"));
        }
    };
    if !spec["resourceClaims"].is_null() {
        cx.gap("the scheduling of pods with resourceClaims");
    }
    let candidate = Candidate { pod, requests: requests(spec), claims, neighbours: Neighbours::of(cx, pod) };
    let version = cx.index.occupancy.version;
    let message = match cx.memory.refusal.as_ref().filter(|refusal| refusal.holds_for(pod, version)) {
        Some(refusal) => refusal.message.clone(),
        None => match candidate.choose(cx) {
            Some(node) => return candidate.bind(cx, &node),
            None => candidate.explain(cx),
        },
    };
    if candidate.neighbours.could_be_helped_by_arrival() {
        cx.watch(Topic::Placement);
    }
    if !candidate.claims.is_empty() {
        cx.watch(Topic::Every(VOLUMES.clone()));
    }
    refuse(cx, pod, &message)?;
    cx.memory.refusal = Some(Refusal { pod: pod.clone(), version, message });
    Ok(())
}

/// The pod's claims, if each is bound or waits for a consumer.
fn usable_claims(cx: &mut Context, pod: &Json) -> Result<Vec<Json>, String> {
    let mut claims = Vec::new();
    for name in pods::claims(pod) {
        let claim = cx.watched(CLAIMS, pod.namespace(), &name);
        match claim.ok_or_else(|| format!("persistentvolumeclaim {name:?} not found"))? {
            claim if claim.is_deleting() => return Err(format!("persistentvolumeclaim {name:?} is being deleted")),
            claim => claims.push(claim),
        }
    }
    if claims.iter().any(|claim| !volumes::is_bound(claim) && !volumes::waits_for_consumer(&cx.world.store, claim)) {
        cx.watch(Topic::Every(STORAGE_CLASSES.clone()));
        return Err("pod has unbound immediate PersistentVolumeClaims".into());
    }
    Ok(claims)
}

fn refuse(cx: &mut Context, pod: &Json, message: &str) -> Result<()> {
    cx.watch(Topic::Room);
    // A pod that cannot be placed is tried again at most once a second, however much happens.
    cx.agenda.hold(cx.task.clone(), cx.elapsed() + cx.world.own_delay(Duration::from_secs(1)));
    if pod.condition("PodScheduled").is_some_and(|condition| condition["message"] == message) {
        return Ok(());
    }
    cx.warning(pod, "FailedScheduling", message);
    let mut status = pod["status"].clone();
    let mut refusal = condition("PodScheduled", false, "Unschedulable", message);
    refusal.set("lastProbeTime", Json::Null);
    refusal.set("observedGeneration", &pod["metadata"]["generation"]);
    conditions::set(&mut status, refusal, cx.now());
    cx.set_status(PODS, pod, status).map(drop)
}

impl Candidate<'_> {
    fn choose(&self, cx: &Context) -> Option<Str> {
        let (store, occupancy) = (&cx.world.store, &cx.index.occupancy);
        let fits = |name: &&str| store.get(NODES, "", name).is_some_and(|node| self.objection(cx, node).is_none());
        if let Some(pinned) = pinned_node(&self.pod["spec"]) {
            return Some(pinned).filter(fits).map(Str::from);
        }
        let selection = Selection::of_labels(&self.pod["spec"]["nodeSelector"]);
        if cx.index.rarest(NODES, "", &selection).is_some_and(|(nodes, _)| nodes <= FEW_NODES) {
            let mut nodes = cx.index.select(store, NODES, "", &selection);
            nodes.sort_by_key(|node| occupancy.load(node.name()).map(|load| load.pods));
            return nodes.iter().map(Json::name).find(fits).map(Str::from);
        }
        occupancy.nodes().map(Str::as_str).find(fits).map(Str::from)
    }

    /// The first objection, in the order in which Kubernetes looks for them.
    fn objection(&self, cx: &Context, node: &Json) -> Option<Objection> {
        let (spec, load) = (&self.pod["spec"], cx.index.occupancy.load(node.name())?);
        if pinned_node(spec).is_some_and(|pinned| pinned != node.name()) {
            return Some(Objection::lasting("node(s) didn't satisfy plugin(s) [NodeAffinity]"));
        }
        let tolerates_cordon = || {
            let cordon = super::nodes::taint("unschedulable", "NoSchedule");
            spec["tolerations"].items().iter().any(|toleration| pods::tolerates(toleration, &cordon))
        };
        if node["spec"]["unschedulable"].is_true() && !tolerates_cordon() {
            return Some(Objection::lasting("node(s) were unschedulable"));
        }
        if pods::untolerated(spec, node, &["NoSchedule", "NoExecute"]).is_some() {
            return Some(Objection::lasting("node(s) had untolerated taint(s)"));
        }
        if !suits(spec, node) {
            return Some(Objection::lasting("node(s) didn't match Pod's node affinity/selector"));
        }
        if !ports_are_free(spec, load) {
            return Some(Objection::for_now("node(s) didn't have free ports for the requested pod ports"));
        }
        let lacking = shortages(&self.requests, node, load);
        if !lacking.is_empty() {
            let word = |resource: &Str| {
                if resource == "pods" { "Too many pods".into() } else { format_str!("Insufficient {resource}") }
            };
            let reasons = lacking.iter().map(|shortage| word(&shortage.resource)).collect();
            return Some(Objection {
                reasons,
                preemptible: lacking.iter().all(|lack| lack.requested <= lack.capacity),
            });
        }
        let for_volumes = self.claims.iter().find_map(|claim| volumes::objection(&cx.world.store, claim, node));
        for_volumes.map(Objection::lasting).or_else(|| self.neighbours.objection(node))
    }

    fn explain(&self, cx: &mut Context) -> String {
        let (mut reasons, mut preemption) = (BTreeMap::new(), BTreeMap::new());
        let spec = &self.pod["spec"];
        let mut would_preempt = false;
        for node in cx.world.store.all(NODES) {
            let Some(objection) = self.objection(cx, node) else { continue };
            objection.reasons.into_iter().for_each(|reason| *reasons.entry(reason).or_insert(0) += 1);
            let outlook = if objection.preemptible {
                let neighbours = cx.index.on_node.get(&node.name().into()).filter_map(|key| cx.world.store.find(key));
                let mut priorities =
                    neighbours.filter(|pod| pods::takes_room(pod)).map(|pod| pod["spec"]["priority"].int());
                would_preempt |= spec["priority"].int() > 0 && priorities.any(|other| other < spec["priority"].int());
                "No preemption victims found for incoming pod"
            } else {
                "Preemption is not helpful for scheduling"
            };
            *preemption.entry(Str::new_static(outlook)).or_insert(0) += 1;
        }
        let nodes = cx.index.occupancy.nodes().len();
        let summary = |counts: BTreeMap<Str, usize>| {
            let mut parts: Vec<String> = counts.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
            parts.sort();
            format!("0/{nodes} nodes are available: {}.", parts.join(", "))
        };
        let preempts = spec["preemptionPolicy"] != "Never";
        if preempts && would_preempt {
            cx.gap("the preemption of pods of lower priority");
        }
        let preemption =
            if preempts { summary(preemption) } else { "not eligible due to preemptionPolicy=Never.".into() };
        format!("{} no new claims to deallocate, preemption: {preemption}", summary(reasons))
    }

    /// Binds the pod, once its claims have volumes on that node.
    fn bind(&self, cx: &mut Context, node: &str) -> Result<()> {
        let mut unbound = self.claims.iter().filter(|claim| !volumes::is_bound(claim)).peekable();
        if unbound.peek().is_some() {
            return unbound.cloned().try_for_each(|mut claim| {
                claim.at("metadata").at("annotations").set(volumes::SELECTED_NODE, node);
                cx.update(CLAIMS, claim).map(drop)
            });
        }
        let pod = cx.world.bind(&Key::of(PODS, self.pod), node)?;
        cx.normal(&pod, "Scheduled", format_str!("Successfully assigned {}/{} to {node}", pod.namespace(), pod.name()));
        Ok(())
    }
}
