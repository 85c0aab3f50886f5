//! `kubesquall init`, and the CI jobs that it writes.

use std::fs;

use rstest::rstest;
use serde_json::Value;

use crate::{MAP, program::Folder};

const GITHUB: &str = ".github/workflows/kubesquall.yml";

fn scenarios(folder: &Folder) -> Vec<String> {
    let files = fs::read_dir(folder.path().join("scenarios")).unwrap().map(|file| file.unwrap().file_name());
    let mut names: Vec<String> = files.filter_map(|name| Some(name.to_str()?.strip_suffix(".yaml")?.into())).collect();
    names.sort();
    names
}

fn yaml(folder: &Folder, name: &str) -> Value {
    kubesquall::input::parse(&folder.read(name), name).unwrap()
}

#[test]
fn manifests_get_a_scenario_that_passes_and_nothing_is_overwritten() {
    let in_shop = MAP.replace("name: one", "name: one, namespace: shop");
    let folder = Folder::with(&[
        ("k8s: #1/map.yaml", &in_shop),
        ("kind.yaml", "{apiVersion: kind.x-k8s.io/v1alpha4, kind: Cluster, metadata: {name: dev}}"),
        ("compose.yaml", "services: {}"),
        ("node_modules/x/map.yaml", MAP),
    ]);
    folder.run("init --cloud civo").assert(0, &[&format!("wrote {GITHUB}")]);
    assert_eq!(scenarios(&folder), ["install", "k8s-1"]);
    assert_eq!(yaml(&folder, "scenarios/install.yaml")["expect"]["ready"][0], "deployment/hello");
    folder.run("run").assert(0, &["2 passed"]);

    folder.write("scenarios/install.yaml", "mine");
    folder.run("init --cloud aws").assert(0, &["kept your scenarios/install.yaml"]);
    assert!(folder.read("scenarios/install.yaml") == "mine" && folder.read(GITHUB).contains("[civo]"));
}

#[rstest]
#[case("init tmp", "found no chart")]
#[case("init absent", "cannot read absent")]
#[case("init --cloud awz", "did you mean `aws`")]
#[case("init --git 'https://example.test/a;b'", "plain URL")]
fn with_nothing_to_go_on_nothing_is_written(#[case] arguments: &str, #[case] text: &str) {
    let folder = Folder::with(&[]);
    folder.run(arguments).assert(2, &[text]);
    assert!(!folder.path().join("scenarios").exists());
}

#[test]
fn a_gitlab_file_of_the_users_is_left_alone() {
    let folder = Folder::with(&[(".gitlab-ci.yml", "build: {script: make}")]);
    folder.run("init --git https://example.test/k.git").assert(0, &["- local: .gitlab/kubesquall.yml"]);
    assert_eq!(folder.read(".gitlab-ci.yml"), "build: {script: make}");
    let job = &yaml(&folder, ".gitlab/kubesquall.yml")["kubesquall"];
    assert_eq!(job["variables"]["KUBESQUALL_SOURCE"], "--git https://example.test/k.git kubesquall");
}

#[test]
#[ignore = "needs helm, kubectl, actionlint and check-jsonschema"]
fn everything_in_a_repository_is_found_once_and_passes() {
    let folder = Folder::with(&[
        ("kustomize/base/map.yaml", MAP),
        ("kustomize/base/kustomization.yaml", "resources: [map.yaml]"),
        ("kustomize/aws/kustomization.yaml", "{resources: [../base], namespace: shop}"),
        ("hack/deploy.sh", "kubectl apply -f kustomize/base/map.yaml"),
        ("hack/uninstall.sh", "kubectl delete -f hello.yaml"),
        ("charts/common/Chart.yaml", "{apiVersion: v2, name: common, version: 0.1.0, type: library}"),
    ]);
    folder.shell("helm create charts/web; helm create charts/web/charts/inner; echo 'replicaCount: 2' >charts/web/values-eks.yaml").assert(0, &[]);
    let dependency = "dependencies: [{name: common, version: 0.1.0, repository: 'file://../common'}]";
    folder.write("charts/web/Chart.yaml", folder.read("charts/web/Chart.yaml") + dependency);
    folder.run("init --cloud aws,kind").assert(0, &["warning:", "missing in charts/"]);
    assert_eq!(scenarios(&folder), ["charts-web", "hack-deploy", "install", "kustomize-aws"]);
    assert_eq!(
        yaml(&folder, "scenarios/charts-web.yaml")["subject"]["values-on"]["aws"],
        "../charts/web/values-eks.yaml"
    );
    let fetch = "helm dependency update ./charts/web";
    assert!(folder.read(GITHUB).contains(&format!("- run: {fetch}\n")));
    folder.shell(&format!("{fetch}; kubesquall run")).assert(0, &["7 passed, 0 failed"]);
    let checks = format!(
        "actionlint {GITHUB}
        kubesquall init --ci gitlab
        check-jsonschema --builtin-schema vendor.gitlab-ci .gitlab-ci.yml
        check-jsonschema --schemafile scenarios/scenario.schema.json scenarios/*.yaml"
    );
    folder.shell(&checks).assert(0, &[]);
}

/// The jobs' own commands, on each cloud of their matrix.
#[rstest]
#[ignore = "needs helm"]
fn a_regression_on_aws_fails_only_the_job_of_aws(#[values("github", "gitlab")] ci: &str) {
    let folder = Folder::with(&[]);
    let start = "rm hello.yaml; helm create web; kubesquall init --ci CI; kubesquall run --json r.json; kubesquall report r.json --update";
    folder.shell(&start.replace("CI", ci)).assert(0, &[]);
    let (clouds, commands): (Value, Vec<Value>) = if ci == "github" {
        let job = &yaml(&folder, GITHUB)["jobs"]["gate"];
        let steps = job["steps"].as_array().unwrap().iter().map(|step| step["run"].clone());
        (job["strategy"]["matrix"]["cloud"].clone(), steps.collect())
    } else {
        let job = &yaml(&folder, ".gitlab-ci.yml")["kubesquall"];
        (job["parallel"]["matrix"][0]["CLOUD"].clone(), job["script"].as_array().unwrap().clone())
    };
    let commands: Vec<&str> =
        commands.iter().filter_map(Value::as_str).filter(|run| run.starts_with("kubesquall")).collect();
    let job = |cloud: &Value| {
        folder
            .shell(&format!("CLOUD={cloud} GITHUB_STEP_SUMMARY=summary.md KUBESQUALL_FLAGS=\n{}", commands.join("\n")))
    };
    let codes = || clouds.as_array().unwrap().iter().map(|cloud| job(cloud).code).collect::<Vec<_>>();
    assert_eq!(codes(), [0, 0, 0]);

    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, \
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    folder.write("web/templates/claim.yaml", claim);
    let volumes = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";
    folder.write("web/values.yaml", folder.read("web/values.yaml").replace("volumes: []", volumes));
    assert_eq!((codes(), &clouds[0]), (vec![1, 0, 0], &Value::from("aws")));
    job(&clouds[0]).assert(1, &["new failure: web on aws", "volume-pending"]);
}
