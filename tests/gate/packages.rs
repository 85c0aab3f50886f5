//! Charts and kustomizations as subjects.

use rstest::rstest;

use crate::{
    MAP,
    program::{Folder, finish},
};

const SETTINGS: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}"}
data:
  size: "{{ .Values.size }}"
  colour: "{{ required "a colour is needed" .Values.colour }}"
  drawn: "{{ randAlphaNum 9 }}"
  script: echo ${inputs.name} $${values.name}
"#;

fn hook(name: &str, event: &str, weight: i32) -> String {
    let annotations = format!("{{helm.sh/hook: '{event}', helm.sh/hook-weight: '{weight}'}}");
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, annotations: {annotations}}}\n")
}

fn chart(scenario: &str) -> Folder {
    let hooks = [
        hook("last", "post-install", 0),
        hook("second", "pre-upgrade, pre-install", 10),
        hook("first", "pre-install", -2),
        hook("never", "pre-delete", 0),
    ];
    Folder::with(&[
        ("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 0.1.0}"),
        ("chart/values.yaml", "{size: 1, colour: red}"),
        ("chart/templates/settings.yaml", SETTINGS),
        ("chart/templates/hooks.yaml", &hooks.concat()),
        ("large.yaml", "{size: 9, colour: green}"),
        ("s.yaml", scenario),
    ])
}

#[test]
#[ignore = "needs helm"]
fn a_chart_is_installed_with_its_values_and_its_hooks_in_order() {
    let scenario = "
subject: {chart: chart, namespace: sales, values: [large.yaml, {colour: blue}]}
faults: [reply-lost]
expect:
  order: [{name: first}, {name: second}, {name: shop}, {name: last}]
  absent: configmap/never
  objects: {sales/configmap/shop: {data: {size: '9', colour: blue, script: 'echo ${inputs.name} $${values.name}'}}}";
    chart(scenario).run("run s.yaml").assert(0, &[]);
}

#[test]
#[ignore = "needs helm"]
fn values_that_break_a_chart_fail_only_their_cloud() {
    let folder = chart("clouds: [aws, gcp]\nsubject: {apply: chart, values-on: {eks: {colour: null}}}");
    folder.run("run s.yaml").assert(1, &["s         FAIL  ok", "a colour is needed"]);
}

#[test]
#[ignore = "needs helm"]
fn a_finding_of_a_chart_replays() {
    let folder = chart(
        "subject: {chart: chart, values: large.yaml, values-on: {generic: [large.yaml]}}\nengine: {retry-limit: 0s}",
    );
    folder.run("explore s.yaml --schedules 1 --budget 10m").assert(1, &["survives"]);
    folder.run("run findings").assert(1, &["check `survives` does not hold"]);
}

#[test]
#[ignore = "needs kubectl"]
fn a_kustomization_is_a_subject_or_is_given() {
    let folder = Folder::with(&[
        ("base/map.yaml", MAP),
        ("base/kustomization.yaml", "resources: [map.yaml]"),
        ("prod/kustomization.yaml", "{resources: [../base], namePrefix: prod-}"),
        ("s.yaml", "given: base\nsubject: {kustomization: prod}\nexpect: {present: [cm/one, cm/prod-one], writes: 1}"),
    ]);
    folder.run("run s.yaml").assert(0, &[]);
    folder.write("prod/kustomization.yaml", "resources: [../absent]");
    folder.run("run s.yaml").assert(1, &["`kubectl kustomize` failed", "absent"]);
}

#[test]
fn without_helm_a_chart_is_not_judged() {
    let folder = chart("subject: {chart: chart}");
    finish(folder.command("run s.yaml").env("PATH", folder.path()))
        .assert(3, &["needs `helm template`", "not on the PATH"]);
}

#[rstest]
#[case("{chart: chart/templates}", "expected a folder with a Chart.yaml")]
#[case("{kustomization: chart}", "kustomization.yaml")]
#[case("{chart: chart, values: absent.yaml}", "cannot read absent.yaml")]
#[case("{chart: chart, values-on: {awz: large.yaml}}", "did you mean `aws`")]
#[case("{apply: hello.yaml, values: large.yaml}", "go with a chart")]
#[case("{apply: hello.yaml, chart: chart}", "exactly one of")]
fn a_mistake_in_a_subject_is_explained(#[case] subject: &str, #[case] text: &str) {
    chart(&format!("subject: {subject}")).run("run s.yaml").assert(2, &["s.yaml:1", text]);
}
