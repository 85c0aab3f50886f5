//! The plan and its template, on the simulator.

use std::{collections::BTreeSet, path::Path};

use kubesquall::{engine::Plan, manifest, trace::Event};

use crate::support::{ROOT, effects, passing, passing_on};

#[test]
fn it_has_26_steps() {
    assert_eq!(Plan::built_in("platform").unwrap().unwrap().steps().count(), 26);
}

#[test]
fn the_template_installs_150_objects_in_five_waves() {
    let template = Path::new(ROOT).join("platform/gitops");
    let applications = manifest::load(&[template.join("registry")]).unwrap();
    let field = |pointer: &str| -> BTreeSet<String> {
        applications.iter().map(|it| it.value.pointer(pointer).unwrap().as_str().unwrap().into()).collect()
    };
    assert_eq!(field("/metadata/annotations/argocd.argoproj.io~1sync-wave").len(), 5);
    let folders =
        field("/spec/source/path").into_iter().map(|path| template.join(path.replace("<CLOUD_ADDONS>", "usual")));
    let objects = manifest::load(&folders.collect::<Vec<_>>()).unwrap();
    assert!(applications.len() + objects.len() >= 150, "{}", objects.len());
}

/// The kill makes the harness start the plan again once it has done everything.
#[rstest::rstest]
fn a_second_run_changes_nothing(#[values("generic", "aws")] cloud: &str) {
    let result = passing_on(
        cloud,
        "subject: {plan: platform}
checks: discreet
faults: [subject-killed: {from: {object: production/statefulset/vcluster, is: ready}, match: {verb: watch}}]",
    );
    let restart = result.trace.iter().position(|entry| entry.event.to_string().contains("was started again")).unwrap();
    let second = &result.trace[restart..];
    let unchanged =
        ["apply namespace/platform", "apply configmap/record in platform", "apply configmap/services in platform"];
    assert_eq!(effects(second).into_iter().filter(|what| !unchanged.contains(what)).collect::<Vec<_>>(), [""; 0]);
    assert!(second.iter().all(|entry| !matches!(entry.event, Event::Pod { .. })));
}

#[test]
fn it_takes_a_template_of_the_users_own() {
    let own = tempfile::TempDir::new().unwrap();
    let template = Path::new(ROOT).join("platform/gitops");
    for entry in walkdir::WalkDir::new(&template).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let copy = own.path().join(entry.path().strip_prefix(&template).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(entry.path(), copy).unwrap();
    }
    let registry = own.path().join("registry");
    std::fs::remove_file(registry.join("applications.yaml")).unwrap();
    std::fs::copy(template.join("components/foundation/foundation.yaml"), registry.join("foundation.yaml")).unwrap();
    let vault = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: <CLUSTER_NAME>-own}, spec: {
        source: {repoURL: '<GITOPS_URL>', path: components/vault}, destination: {namespace: vault}, syncPolicy: {automated: {}}}}";
    std::fs::write(registry.join("vault.yaml"), vault).unwrap();
    passing(&format!(
        "subject: {{plan: platform, inputs: {{template: {:?}, git-provider: gitlab, vault-followers: '', vault-replicas: '1'}}}}
checks: discreet
expect: {{present: [application/platform-own, pod/vault-0], absent: [application/console, pod/vault-1]}}",
        own.path()
    ));
}
