//! The order in which `helm install` would apply a chart's objects.

use std::collections::BTreeMap;

use crate::manifest::Manifest;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum Phase {
    Definitions,
    PreInstall,
    Apply,
    PostInstall,
}

/// Named groups of objects, each to be ready before the next. Hooks of other events than an install are left out.
pub fn in_stages(objects: Vec<Manifest>) -> Vec<(String, Vec<Manifest>)> {
    let has_early_hooks = objects.iter().any(|object| phases(object).contains(&Phase::PreInstall));
    let mut stages: BTreeMap<(Phase, i64), Vec<Manifest>> = BTreeMap::new();
    for object in objects {
        let weight = annotation(&object, "helm.sh/hook-weight").and_then(|weight| weight.trim().parse().ok());
        let is_definition = matches!(object.kind(), "Namespace" | "CustomResourceDefinition");
        for phase in phases(&object) {
            let stage = match phase {
                Phase::Apply if has_early_hooks && is_definition => (Phase::Definitions, 0),
                Phase::Apply => (phase, 0),
                _ => (phase, weight.unwrap_or_default()),
            };
            stages.entry(stage).or_default().push(object.clone());
        }
    }
    let name = |phase: Phase, weight: i64| if weight == 0 { phase.to_string() } else { format!("{phase}.{weight}") };
    stages.into_iter().map(|((phase, weight), objects)| (name(phase, weight), objects)).collect()
}

fn phases(object: &Manifest) -> Vec<Phase> {
    let Some(events) = annotation(object, "helm.sh/hook") else { return vec![Phase::Apply] };
    let is_named = |phase: &Phase| events.split(',').any(|event| event.trim() == phase.to_string());
    [Phase::PreInstall, Phase::PostInstall].into_iter().filter(is_named).collect()
}

fn annotation<'a>(object: &'a Manifest, name: &str) -> Option<&'a str> {
    object.value["metadata"]["annotations"][name].as_str()
}
