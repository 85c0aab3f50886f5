//! Deployments, ReplicaSets, StatefulSets, DaemonSets and ReplicationControllers, and the budgets that guard them.

use std::collections::BTreeMap;

use super::{
    field::{Field, IMMUTABLE},
    metadata, pod, storage,
};
use crate::sim::{
    json::{Json, json},
    kinds::{edit::restore, syntax},
    selector::LabelSelector,
};

const MISMATCH: &str = "`selector` does not match template `labels`";
const ABOVE_REPLICAS: &str = "cannot be greater than status.replicas";

/// Checks a workload's selector, and gives it unless it cannot be read.
fn selector(spec: Field, kind: &str) -> Option<LabelSelector> {
    let selector = spec.at("selector");
    selector.required_if(selector.is_null(), "");
    let before = selector.errors_so_far();
    metadata::selector(selector);
    let sound = selector.errors_so_far() == before;
    if !selector.is_null() && is_empty(&selector) {
        selector.invalid_struct("LabelSelector", &format!("empty selector is invalid for {kind}"));
    }
    sound.then(|| LabelSelector::from_object(&selector))
}

fn is_empty(selector: &Json) -> bool {
    selector["matchLabels"].entries().next().is_none() && selector["matchExpressions"].items().is_empty()
}

pub fn selects_template(spec: Field, selector: &LabelSelector) {
    let labels = spec.at("template.metadata.labels");
    if !selector.matches(&labels) {
        labels.invalid_as(labels.value, MISMATCH);
    }
}

/// The pods of these kinds run for ever.
fn endless(spec: Field, kind: &str) {
    spec.at("template.spec.restartPolicy").one_of(&["Always"]);
    spec.at("template.spec.activeDeadlineSeconds").absent(&format!("activeDeadlineSeconds in {kind} is not Supported"));
}

fn replicated(spec: Field) {
    let Some(selector) = selector(spec, "deployment") else {
        return spec.at("selector").invalid_struct("LabelSelector", "invalid label selector");
    };
    selects_template(spec, &selector);
    pod::template(spec.at("template"));
    endless(spec, "ReplicaSet");
}

fn fixed_selector(object: Field, old: &Json) {
    object.at("spec.selector").immutable_struct("LabelSelector", &old["spec"]["selector"]);
}

/// A count, or a percentage. Gives the number in it.
fn share(share: Field) -> i64 {
    match share.as_str() {
        Some(_) => share.is(syntax::percentage),
        None => share.not_negative(),
    }
    share.as_str().map_or(share.int(), |text| text.trim_end_matches('%').parse().unwrap_or_default())
}

fn at_most_all(share: Field) {
    let percent = share.str().strip_suffix('%').and_then(|percent| percent.parse::<u64>().ok());
    share.invalid_if(percent.is_some_and(|percent| percent > 100), "must not be greater than 100%");
}

fn deployment_spec(spec: Field) {
    spec.at("replicas").not_negative();
    replicated(spec);
    let (strategy, rolling) = (spec.at("strategy"), spec.at("strategy.rollingUpdate"));
    match strategy["type"].str() {
        "Recreate" => rolling.absent("may not be specified when strategy `type` is 'Recreate'"),
        "RollingUpdate" => {
            let unavailable = rolling.at("maxUnavailable");
            let stuck = [share(unavailable), share(rolling.at("maxSurge"))] == [0, 0];
            unavailable.invalid_if(stuck, "may not be 0 when `maxSurge` is 0");
            at_most_all(unavailable);
        }
        _ => strategy.unsupported_struct("DeploymentStrategy", &["Recreate", "RollingUpdate"]),
    }
    spec.counts(&["minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds"]);
    spec.at("progressDeadlineSeconds")
        .within(spec["minReadySeconds"].int() + 1.., "must be greater than minReadySeconds");
}

pub fn deployment(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    deployment_spec(object.at("spec"));
}

pub fn deployment_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    deployment_spec(object.at("spec"));
    fixed_selector(object, old);
}

fn at_most(status: Field, members: &[&str], most: &str, detail: &str) {
    members.iter().for_each(|member| status.at(member).within(..=status[most].int(), detail));
}

fn collisions(status: Field, old: &Json) {
    let count = status.at("collisionCount");
    if old["status"]["collisionCount"].as_int() > count.as_int() {
        count.invalid_as(count.int(), "cannot be decremented");
    }
}

pub fn deployment_status(object: Field, old: &Json) {
    let status = object.at("status");
    status.counts(&["observedGeneration", "replicas", "updatedReplicas", "readyReplicas", "availableReplicas"]);
    status.counts(&["unavailableReplicas", "collisionCount"]);
    at_most(status, &["updatedReplicas", "readyReplicas", "availableReplicas"], "replicas", ABOVE_REPLICAS);
    at_most(status, &["availableReplicas"], "readyReplicas", "cannot be greater than readyReplicas");
    collisions(status, old);
}

fn replica_set_spec(spec: Field) {
    spec.counts(&["replicas", "minReadySeconds"]);
    replicated(spec);
}

pub fn replica_set(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    replica_set_spec(object.at("spec"));
}

pub fn replica_set_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    replica_set_spec(object.at("spec"));
    fixed_selector(object, old);
}

pub fn replica_set_status(object: Field, _old: &Json) {
    let status = object.at("status");
    status.counts(&["replicas", "fullyLabeledReplicas", "readyReplicas", "availableReplicas", "observedGeneration"]);
    at_most(status, &["fullyLabeledReplicas", "readyReplicas", "availableReplicas"], "replicas", ABOVE_REPLICAS);
    at_most(status, &["availableReplicas"], "readyReplicas", "cannot be greater than readyReplicas");
}

fn controller_spec(spec: Field) {
    spec.at("minReadySeconds").not_negative();
    spec.needed("selector");
    spec.at("replicas").not_negative();
    let Some(template) = spec.some("template") else { return spec.at("template").required("") };
    selects_template(spec, &LabelSelector::from_labels(&spec["selector"]));
    pod::template(template);
    endless(spec, "ReplicationController");
}

pub fn controller(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    controller_spec(object.at("spec"));
}

pub fn controller_update(object: Field, old: &Json) {
    controller(object);
    metadata::standard_update(object, old);
    controller_spec(object.at("spec"));
}

fn daemon_set_spec(spec: Field) {
    let selector = spec.at("selector");
    let before = selector.errors_so_far();
    metadata::selector(selector);
    if selector.errors_so_far() == before {
        selects_template(spec, &LabelSelector::from_object(&selector));
    }
    if !selector.is_null() && is_empty(&selector) {
        selector.invalid_struct("LabelSelector", "empty selector is invalid for daemonset");
    }
    pod::template(spec.at("template"));
    endless(spec, "DaemonSet");
    spec.at("minReadySeconds").not_negative();
    let (strategy, rolling) = (spec.at("updateStrategy"), spec.at("updateStrategy.rollingUpdate"));
    match strategy["type"].str() {
        "OnDelete" => {}
        "RollingUpdate" => {
            let (unavailable, surge) = (rolling.at("maxUnavailable"), rolling.at("maxSurge"));
            let used = [unavailable, surge].map(|field| share(field) != 0);
            at_most_all(unavailable);
            at_most_all(surge);
            surge.invalid_if(used == [true, true], "may not be set when maxUnavailable is non-zero");
            unavailable.required_if(used == [false, false], "cannot be 0 when maxSurge is 0");
        }
        _ => strategy.unsupported_struct("DaemonSetUpdateStrategy", &["RollingUpdate", "OnDelete"]),
    }
    spec.at("revisionHistoryLimit").not_negative();
}

pub fn daemon_set(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    daemon_set_spec(object.at("spec"));
}

pub fn daemon_set_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    fixed_selector(object, old);
    daemon_set_spec(object.at("spec"));
}

pub fn daemon_set_status(object: Field, old: &Json) {
    let status = object.at("status");
    status.counts(&["currentNumberScheduled", "numberMisscheduled", "desiredNumberScheduled", "numberReady"]);
    status.counts(&[
        "observedGeneration",
        "updatedNumberScheduled",
        "numberAvailable",
        "numberUnavailable",
        "collisionCount",
    ]);
    collisions(status, old);
}

fn stateful_set_spec(spec: Field, is_new: bool) {
    let policy = spec.at("podManagementPolicy");
    policy.invalid_if(!matches!(policy.str(), "OrderedReady" | "Parallel"), "must be 'OrderedReady' or 'Parallel'");
    let (strategy, rolling) = (spec.at("updateStrategy"), spec.at("updateStrategy.rollingUpdate"));
    match strategy["type"].str() {
        "OnDelete" if rolling.is_null() => {}
        "OnDelete" => rolling
            .invalid_struct("RollingUpdateStatefulSetStrategy", "only allowed for updateStrategy 'RollingUpdate'"),
        "RollingUpdate" => rolling.at("partition").not_negative(),
        _ => strategy.invalid_struct("StatefulSetUpdateStrategy", "must be 'RollingUpdate' or 'OnDelete'"),
    }
    for moment in ["whenDeleted", "whenScaled"] {
        spec.at("persistentVolumeClaimRetentionPolicy").at(moment).one_of(&["Retain", "Delete"]);
    }
    if is_new {
        spec.each("volumeClaimTemplates").for_each(|claim| storage::claim_spec(claim.at("spec")));
    }
    spec.counts(&["replicas", "minReadySeconds", "ordinals.start"]);
    if is_new {
        spec.at("serviceName").may_be(syntax::dns_label);
    }
    match selector(spec, "statefulset") {
        None => spec.at("selector").invalid_struct("LabelSelector", ""),
        Some(selector) => {
            selects_template(spec, &selector);
            pod::template_metadata(spec.at("template"));
            pod::template(spec.at("template").holding(&with_claims(&spec)));
        }
    }
    endless(spec, "StatefulSet");
}

/// A StatefulSet's template, with the volumes and the identity that its pods will be given.
fn with_claims(spec: &Json) -> Json {
    let (mut template, claims) = (spec["template"].clone(), spec["volumeClaimTemplates"].items());
    let volume = |claim: &Json| json!({"name": claim.name(), "persistentVolumeClaim": {"claimName": claim.name()}});
    let own =
        template["spec"]["volumes"].items().iter().filter(|own| claims.iter().all(|claim| own["name"] != claim.name()));
    let by_name: BTreeMap<&str, &Json> = claims.iter().map(|claim| (claim.name(), claim)).collect();
    let volumes: Json = by_name.into_values().map(volume).chain(own.cloned()).collect();
    template.at("spec").set("volumes", volumes);
    restore(template.at("spec"), &Json::Null, &["hostname", "subdomain"]);
    template
}

pub fn stateful_set(object: Field) {
    metadata::standard(object, syntax::dns_label);
    stateful_set_spec(object.at("spec"), true);
}

pub fn stateful_set_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    let (spec, old) = (object.at("spec"), &old["spec"]);
    stateful_set_spec(spec, false);
    let fixed = ["selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"];
    spec.forbidden_if(
        fixed.iter().any(|member| spec.at(member).differs(&old[*member])),
        "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', \
         'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden",
    );
}

pub fn stateful_set_status(object: Field, old: &Json) {
    let status = object.at("status");
    let parts = ["readyReplicas", "currentReplicas", "updatedReplicas", "availableReplicas"];
    status.at("replicas").not_negative();
    status.counts(&parts);
    status.counts(&["observedGeneration", "collisionCount"]);
    at_most(status, &parts, "replicas", ABOVE_REPLICAS);
    at_most(status, &["availableReplicas"], "readyReplicas", "cannot be greater than status.readyReplicas");
    collisions(status, old);
}

pub fn revision(object: Field) {
    metadata::standard(object, syntax::dns_subdomain);
    object.at("revision").not_negative();
    let data = object.at("data");
    data.required_if(data.is_null(), "data is mandatory");
}

pub fn revision_update(object: Field, old: &Json) {
    revision(object);
    metadata::standard_update(object, old);
    object.at("data").invalid_if(object["data"] != old["data"], IMMUTABLE);
}

pub fn disruption_budget(object: Field) {
    let spec = object.at("spec");
    let bounds = ["minAvailable", "maxUnavailable"].map(|bound| spec.some(bound));
    if bounds.iter().all(Option::is_some) {
        spec.invalid_struct("PodDisruptionBudgetSpec", "minAvailable and maxUnavailable cannot be both set");
    }
    for bound in bounds.into_iter().flatten() {
        share(bound);
        at_most_all(bound);
    }
    metadata::selector(spec.at("selector"));
    spec.at("unhealthyPodEvictionPolicy").may_be_one_of(&["AlwaysAllow", "IfHealthyBudget"]);
}

pub fn disruption_budget_status(object: Field, _old: &Json) {
    metadata::conditions(object.at("status.conditions"));
    object.at("status").counts(&["disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods"]);
}
