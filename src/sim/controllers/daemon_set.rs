//! DaemonSets: one pod on every node that suits it.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    agenda::Topic,
    context::{Context, by_age, count, scaled, set_counts},
    index::Selection,
    pods,
    revisions::{History, POD_LABEL},
    scheduler,
};
use crate::sim::{
    json::{Json, Str, json},
    resource::{DAEMON_SETS, NODES, PODS},
    status::Result,
};

/// The taints that every daemon tolerates, after `node.kubernetes.io/`.
const TOLERATED: [(&str, &str); 6] = [
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
];

/// A node, and the set's pods on it.
#[derive(Default)]
struct Post {
    wants_pod: bool,
    /// A taint that keeps new pods off does not remove one that is there.
    may_keep_pod: bool,
    /// Oldest first.
    pods: Vec<Json>,
}

pub fn sync(cx: &mut Context, set: &Json) -> Result<()> {
    if set.is_deleting() || cx.is_closed(set.namespace()) {
        return Ok(());
    }
    let history = History::record(cx, set, POD_LABEL)?;
    let hash = &history.latest.labels()[POD_LABEL];
    let template = template(set, hash);

    cx.watch(Topic::Every(NODES.clone()));
    let mut posts: BTreeMap<Str, Post> = BTreeMap::new();
    for node in cx.world.store.all(NODES) {
        let spec = &template["spec"];
        let suits = spec["nodeName"].as_str().is_none_or(|name| name == node.name()) && scheduler::suits(spec, node);
        let wants_pod = suits && pods::untolerated(spec, node, &["NoSchedule", "NoExecute"]).is_none();
        let may_keep_pod = suits && pods::untolerated(spec, node, &["NoExecute"]).is_none();
        posts.insert(node.name().into(), Post { wants_pod, may_keep_pod, pods: Vec::new() });
    }
    let mut own = cx.claim(set, PODS, &Selection::new(&set["spec"]["selector"]))?;
    cx.rest_after_reading(posts.len());
    own.sort_by(by_age);
    for pod in &own {
        let node = pod["spec"]["nodeName"].as_str().or_else(|| scheduler::pinned_node(&pod["spec"]));
        posts.entry(node.unwrap_or_default().into()).or_default().pods.push(pod.clone());
    }

    let outcome = staff(cx, set, &template, &posts);
    report(cx, set, hash, &posts)?;
    outcome?;
    let running: BTreeSet<&str> = own.iter().map(|pod| pod.labels()[POD_LABEL].str()).collect();
    history.truncate(cx, set, |revision| running.contains(revision.labels()[POD_LABEL].str()))
}

fn template(set: &Json, hash: &Json) -> Json {
    let mut template = set["spec"]["template"].clone();
    let labels = template.at("metadata").at("labels");
    labels.set(POD_LABEL, hash);
    labels.set_or_remove("pod-template-generation", &set.annotations()["deprecated.daemonset.template.generation"]);
    let on_host = template["spec"]["hostNetwork"].is_true().then_some(("network-unavailable", "NoSchedule"));
    let tolerations = template.at("spec").at("tolerations").items_mut();
    for (taint, effect) in TOLERATED.into_iter().chain(on_host) {
        let toleration = json!({"effect": effect, "key": format!("node.kubernetes.io/{taint}"), "operator": "Exists"});
        let is_same =
            |other: &&mut Json| ["effect", "key", "operator"].iter().all(|part| other[*part] == toleration[*part]);
        match tolerations.iter_mut().find(is_same) {
            Some(stated) => *stated = toleration,
            None => tolerations.push(toleration),
        }
    }
    template
}

/// Makes and deletes pods, replacing outdated ones as fast as the strategy allows.
fn staff(cx: &mut Context, set: &Json, template: &Json, posts: &BTreeMap<Str, Post>) -> Result<()> {
    let strategy = &set["spec"]["updateStrategy"];
    let desired = posts.values().filter(|post| post.wants_pod).count() as i64;
    let limit = |name: &str| scaled(&strategy["rollingUpdate"][name], desired, true);
    let (surges, rolls) = (limit("maxSurge") > 0, strategy["type"] != "OnDelete");
    let mut allowance = if surges { limit("maxSurge") } else { limit("maxUnavailable").max(1) };
    let min_ready = set["spec"]["minReadySeconds"].int();
    let mut outdated = Vec::new();

    for (node, post) in posts {
        let is_new = |pod: &&Json| pod.labels()[POD_LABEL] == template.labels()[POD_LABEL];
        let live = || post.pods.iter().filter(|pod| post.may_keep_pod && pods::is_active(pod));
        let (new, old) = (live().find(is_new), live().find(|pod| !is_new(pod)));
        let new_is_available = new.is_some_and(|pod| cx.is_available(pod, min_ready));
        let old = old.filter(|old| new.is_none() || (surges && !new_is_available && pods::is_ready(old)));
        for pod in post.pods.iter().filter(|pod| !pod.is_deleting()) {
            if [new, old].into_iter().flatten().all(|kept| !kept.is_same(pod)) {
                cx.delete_pod(set, pod)?;
            }
        }
        match (new, old) {
            _ if !post.wants_pod => {}
            (None, None) => {
                allowance -= i64::from(!surges);
                if post.pods.is_empty() {
                    create(cx, set, template, node)?;
                }
            }
            (Some(_), old) => allowance -= i64::from(if surges { old.is_some() } else { !new_is_available }),
            (None, Some(old)) => outdated.push((cx.is_available(old, min_ready), node, old)),
        }
    }

    // Pods that are not available are replaced whatever the allowance, since nothing is lost by it.
    outdated.sort_by_key(|(available, ..)| *available);
    for (available, node, old) in outdated {
        if !rolls || (available && allowance <= 0) {
            break;
        }
        allowance -= 1;
        if surges {
            create(cx, set, template, node)?
        } else {
            cx.delete_pod(set, old)?
        };
    }
    Ok(())
}

fn create(cx: &mut Context, set: &Json, template: &Json, node: &str) -> Result<()> {
    let mut pod = pods::from_template(set, template);
    let term = json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]});
    let affinity = pod.at("spec").at("affinity").at("nodeAffinity");
    affinity.set(scheduler::REQUIRED, json!({"nodeSelectorTerms": [term]}));
    cx.create_pod(set, pod).map(drop)
}

fn report(cx: &mut Context, set: &Json, hash: &Json, posts: &BTreeMap<Str, Post>) -> Result<()> {
    let wanting = || posts.values().filter(|post| post.wants_pod);
    let placed = || wanting().filter_map(|post| post.pods.first());
    let desired = wanting().count() as i64;
    let available = count(placed(), |pod| cx.is_available(pod, set["spec"]["minReadySeconds"].int()));
    let mut status = set["status"].clone();
    status.set("currentNumberScheduled", placed().count());
    status.set("desiredNumberScheduled", desired);
    status.set("numberMisscheduled", posts.values().filter(|post| !post.wants_pod && !post.pods.is_empty()).count());
    status.set("numberReady", count(placed(), pods::is_ready));
    set_counts(
        &mut status,
        &[
            ("numberAvailable", available),
            ("numberUnavailable", desired - available),
            ("observedGeneration", set["metadata"]["generation"].int()),
            ("updatedNumberScheduled", count(placed(), |pod| pod.labels()[POD_LABEL] == *hash)),
        ],
    );
    cx.set_status(DAEMON_SETS, set, status).map(drop)
}
