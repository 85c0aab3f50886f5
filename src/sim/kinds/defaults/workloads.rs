//! The defaults of the kinds that make pods, and of their autoscaler.

use super::{claim, pod};
use crate::sim::{
    json::{Json, Map, json},
    kinds::{
        edit::{fill, visit},
        validation::field::is_blank,
    },
};

pub fn template(holder: &mut Json) {
    visit(holder, "template.spec", pod::spec);
}

/// The strategy at `key`, made a rolling update unless it says otherwise. Gives the rolling update's settings.
fn rolling_update<'a>(spec: &'a mut Json, key: &str) -> Option<&'a mut Json> {
    let strategy = spec.at(key);
    fill(strategy, "type", "RollingUpdate");
    (strategy["type"] == "RollingUpdate").then(|| strategy.at("rollingUpdate"))
}

pub fn replica_set(spec: &mut Json) {
    spec.set_default("replicas", 1);
    template(spec);
}

pub fn deployment(spec: &mut Json) {
    if let Some(rolling) = rolling_update(spec, "strategy") {
        rolling.set_default("maxUnavailable", "25%");
        rolling.set_default("maxSurge", "25%");
    }
    spec.set_default("revisionHistoryLimit", 10);
    spec.set_default("progressDeadlineSeconds", 600);
    replica_set(spec);
}

pub fn daemon_set(spec: &mut Json) {
    if let Some(rolling) = rolling_update(spec, "updateStrategy") {
        rolling.set_default("maxUnavailable", 1);
        rolling.set_default("maxSurge", 0);
    }
    spec.set_default("revisionHistoryLimit", 10);
    template(spec);
}

pub fn stateful_set(spec: &mut Json) {
    fill(spec, "podManagementPolicy", "OrderedReady");
    let strategy = spec.at("updateStrategy");
    if strategy["type"].str().is_empty() {
        strategy.set("type", "RollingUpdate");
        strategy.set_default("rollingUpdate", Map::default());
    }
    if strategy["type"] == "RollingUpdate" {
        visit(strategy, "rollingUpdate", |rolling| rolling.set_default("partition", 0));
    }
    for moment in ["whenDeleted", "whenScaled"] {
        fill(spec.at("persistentVolumeClaimRetentionPolicy"), moment, "Retain");
    }
    spec.set_default("revisionHistoryLimit", 10);
    visit(spec, "volumeClaimTemplates", |template| {
        template.set("apiVersion", "v1");
        template.set("kind", "PersistentVolumeClaim");
        claim(template);
    });
    replica_set(spec);
}

/// Gives an object with no labels those of its template.
pub fn inherit_labels(object: &mut Json) {
    let labels = object["spec"]["template"].labels().clone();
    if !is_blank(&labels) {
        fill(object.at("metadata"), "labels", labels);
    }
}

pub fn replication_controller(object: &mut Json) {
    inherit_labels(object);
    let spec = object.at("spec");
    let labels = spec["template"].labels().clone();
    if !is_blank(&labels) {
        fill(spec, "selector", labels);
    }
    replica_set(spec);
}

pub fn job(object: &mut Json) {
    inherit_labels(object);
    let spec = object.at("spec");
    if spec["parallelism"].is_null() {
        spec.set_default("completions", 1);
        spec.set("parallelism", 1);
    }
    spec.set_default("backoffLimit", if spec["backoffLimitPerIndex"].is_null() { 6 } else { i32::MAX });
    spec.set_default("completionMode", "NonIndexed");
    spec.set_default("suspend", false);
    spec.set_default("manualSelector", false);
    let replaced = if spec["podFailurePolicy"].is_null() { "TerminatingOrFailed" } else { "Failed" };
    spec.set_default("podReplacementPolicy", replaced);
    job_template(spec);
}

fn job_template(spec: &mut Json) {
    visit(spec, "podFailurePolicy.rules.onPodConditions", |pattern| fill(pattern, "status", "True"));
    template(spec);
}

pub fn cron_job(spec: &mut Json) {
    fill(spec, "concurrencyPolicy", "Allow");
    spec.set_default("suspend", false);
    spec.set_default("successfulJobsHistoryLimit", 3);
    spec.set_default("failedJobsHistoryLimit", 1);
    visit(spec, "jobTemplate.spec", job_template);
}

pub fn autoscaler(object: &mut Json) {
    let is_first_version = object["apiVersion"] == "autoscaling/v1";
    let has_metrics = object.annotations().get("autoscaling.alpha.kubernetes.io/metrics").is_some();
    let spec = object.at("spec");
    spec.set_default("minReplicas", 1);
    if is_first_version {
        if !has_metrics {
            spec.set_default("targetCPUUtilizationPercentage", 80);
        }
        return;
    }
    let target = json!({"type": "Utilization", "averageUtilization": 80});
    fill(spec, "metrics", json!([{"type": "Resource", "resource": {"name": "cpu", "target": target}}]));
    visit(spec, "behavior", |behavior| {
        let policy = |kind: &str, value: i64| json!({"type": kind, "value": value, "periodSeconds": 15});
        let up = behavior.at("scaleUp");
        up.set_default("stabilizationWindowSeconds", 0);
        up.set_default("selectPolicy", "Max");
        up.set_default("policies", vec![policy("Pods", 4), policy("Percent", 100)]);
        let down = behavior.at("scaleDown");
        down.set_default("selectPolicy", "Max");
        down.set_default("policies", vec![policy("Percent", 100)]);
    });
}
