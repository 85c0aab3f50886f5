//! The `argocd` step and the simulated Argo CD.

use kubesquall::{scenario::RunResult, trace::Event};
use serde_json::{Value, json};

use crate::support::{effects, passing};

const URL: &str = "https://git.example.test/acme/gitops.git";

/// Syncs the folder `shop` of a repository of these files. `rest` is more of the scenario.
fn sync(files: Value, rest: Value) -> RunResult {
    let texts = files.as_object().unwrap().iter().map(|(path, objects)| {
        (path.clone(), Value::from(json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()))
    });
    let repository = json!({"public": true, "files": Value::Object(texts.collect())});
    let host = json!({"provider": "gitea", "token": "unused", "owner": "acme", "repositories": {"gitops": repository}});
    let mut scenario = json!({
        "given": {
            "files": ["ROOT/platform/gitops/charts/argocd/crds", "ROOT/fixtures/platform/argocd.yaml"],
            "images": {"example.test/argocd": {"serves": "argocd"}},
            "services": {"git.example.test": {"git": host}},
        },
        "subject": {"plan": "ROOT/fixtures/platform/sync.yaml"},
        "checks": "discreet",
    });
    json_patch::merge(&mut scenario, &rest);
    passing(&scenario.to_string())
}

fn pods(name: &str, kind: &str, annotations: Value) -> Value {
    let (api_version, restart) = if kind == "Job" { ("batch/v1", "Never") } else { ("apps/v1", "Always") };
    let pod =
        json!({"restartPolicy": restart, "containers": [{"name": name, "image": format!("example.test/{name}")}]});
    let mut spec = json!({"template": {"metadata": {"labels": {"app": name}}, "spec": pod}});
    if kind != "Job" {
        spec["selector"] = json!({"matchLabels": {"app": name}});
    }
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "annotations": annotations}, "spec": spec})
}

fn in_wave(wave: i8) -> Value {
    json!({"argocd.argoproj.io/sync-wave": wave.to_string()})
}

fn application(name: &str, path: &str, annotations: Value) -> Value {
    let spec = json!({
        "source": {"repoURL": URL, "path": path},
        "destination": {"namespace": "default"},
        "syncPolicy": {"automated": {}, "retry": {"limit": 1}},
    });
    let metadata = json!({"name": name, "annotations": annotations});
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec})
}

fn settings(namespace: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings", "namespace": namespace}})
}

#[test]
fn hooks_and_waves_take_turns_also_across_applications() {
    let hook =
        |phase| json!({"argocd.argoproj.io/hook": phase, "argocd.argoproj.io/hook-delete-policy": "HookSucceeded"});
    let result = sync(
        json!({
            "shop/all.yaml": [
                pods("smoke", "Job", hook("PostSync")),
                pods("web", "Deployment", in_wave(2)),
                application("data", "data", in_wave(-1)),
                pods("migrate", "Job", hook("PreSync")),
            ],
            "data/all.yaml": [pods("database", "Deployment", json!({}))],
        }),
        json!({
            "given": {"images": {"example.test/database": {"starts-after": "40s"}}},
            "expect": {"ready": ["deployment/web"], "absent": ["job/migrate", "job/smoke"]},
        }),
    );
    let pods = result.trace.iter().filter_map(|entry| match &entry.event {
        Event::Pod { pod, state } if state == "Pending" || state == "Running" => pod.split(['/', '-']).nth(1),
        _ => None,
    });
    let mut pods: Vec<&str> = pods.filter(|pod| *pod != "controller").collect();
    pods.dedup();
    assert_eq!(pods, ["migrate", "database", "web", "smoke"]);
}

#[test]
fn a_folder_that_is_not_there_is_named() {
    let expect = json!({"cause": "object-missing", "says": "shop: app path does not exist", "within": "30s"});
    sync(json!({"other/all.yaml": [settings("default")]}), json!({"expect": expect}));
}

#[test]
fn a_repository_that_argo_cd_may_not_read_is_named() {
    let private = json!({"git.example.test": {"git": {"repositories": {"gitops": {"public": false}}}}});
    let expect = json!({"cause": "service-refuses", "says": "credentials", "within": "30s"});
    sync(json!({"shop/all.yaml": [settings("default")]}), json!({"given": {"services": private}, "expect": expect}));
}

#[test]
fn an_application_of_someone_elses_is_not_taken_over() {
    let files = json!({"shop/all.yaml": [settings("default")], "other/all.yaml": [settings("default")]});
    let given = json!({"objects": [application("root", "other", json!({}))]});
    sync(files, json!({"given": given, "expect": {"cause": "leftover", "writes": 0}}));
}

#[test]
fn a_sync_that_argo_cd_has_given_up_is_asked_for_again() {
    let files = json!({"shop/all.yaml": [application("late", "late", json!({}))], "late/all.yaml": [settings("late")]});
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "late"}});
    let given = json!({
        "objects": [pods("maker", "Deployment", json!({}))],
        "images": {"example.test/maker": {"starts-after": "50s", "creates": [namespace]}},
    });
    let control =
        json!({"engine": {"restart-failed": false}, "expect": {"cause": "object-missing", "says": "application/late"}});
    let result =
        sync(files, json!({"given": given, "expect": {"present": "late/configmap/settings"}, "control": control}));
    assert!(effects(&result.trace).contains(&"sync application/late in default"));
}

#[test]
fn a_workload_that_dies_soon_after_it_was_healthy_is_no_success() {
    let fault = json!({"container-exit": {"image": "example.test/web", "code": 3, "after": "5s"}});
    let expect = json!({"cause": "container-exit", "says": ["deployment/web", "code 3"]});
    sync(
        json!({"shop/all.yaml": [pods("web", "Deployment", json!({}))]}),
        json!({"faults": [fault], "expect": expect}),
    );
}

#[test]
fn what_someone_deletes_is_healed() {
    let deleting = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
    let plan = "steps:
  - {name: made, wait: {for: configmap/settings, until: exists}}
  - {name: delete, needs: made, delete: configmap/settings}";
    std::fs::write(&deleting, plan).unwrap();
    let rest = json!({"subject": {"beside": [deleting.path()]}, "expect": {"present": "configmap/settings"}});
    let result = sync(json!({"shop/all.yaml": [settings("default")]}), rest);
    assert!(effects(&result.trace).contains(&"delete configmap/settings in default"));
}

#[test]
fn an_application_that_is_synced_by_hand_is_not_waited_for() {
    let mut manual = application("manual", "manual", json!({}));
    manual["spec"]["syncPolicy"] = json!({});
    let files = json!({"shop/all.yaml": [manual], "manual/all.yaml": [settings("default")]});
    sync(files, json!({"expect": {"present": "application/manual", "absent": "configmap/settings"}}));
}

#[test]
fn a_load_balancer_that_never_gets_an_address_is_named_at_the_timeout() {
    let spec = json!({"type": "LoadBalancer", "loadBalancerClass": "example.test/absent", "ports": [{"port": 80}]});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec});
    let expect = json!({"cause": "never-ready", "says": ["service/web", "has no address", "Application root"]});
    sync(json!({"shop/all.yaml": [service]}), json!({"engine": {"timeout": "30s"}, "expect": expect}));
}
