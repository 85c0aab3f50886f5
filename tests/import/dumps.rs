//! Objects: pasted, in a cluster dump, in a support bundle and in a live cluster.

use kubesquall::import::Report;
use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    archives::tar_gz,
    program::Folder,
    support::{Import, assert_has, root},
};

/// A Deployment's pod that needs a Secret, a claim and an account, and whose container is in this state.
pub fn pod(name: &str, status: Value) -> Value {
    let env = json!([
        {"name": "MODE", "value": "a plain setting"},
        {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "main"}}},
    ]);
    let mut pod = json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {
            "name": format!("{name}-7d4b9c8f6d-x2x9z"), "namespace": "shop", "uid": "1",
            "ownerReferences": [{"kind": "ReplicaSet", "name": format!("{name}-7d4b9c8f6d")}],
        },
        "spec": {
            "nodeName": "ip-10-1-2-3.ec2.internal", "serviceAccountName": "robot", "priorityClassName": "high",
            "nodeSelector": {"pool": "large"}, "restartPolicy": "Always",
            "containers": [{"name": "app", "image": format!("example.test/{name}:2"), "env": env}],
            "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
        },
        "status": {"phase": "Running", "containerStatuses": [status]},
    });
    pod["status"]["containerStatuses"][0]["name"] = "app".into();
    pod
}

pub fn crashed(code: i32, reason: &str) -> Value {
    let exit = json!({"terminated": {"exitCode": code, "reason": reason}});
    json!({"ready": false, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": exit})
}

fn waiting(reason: &str, message: &str) -> Value {
    json!({"ready": false, "state": {"waiting": {"reason": reason, "message": message}}})
}

fn healthy() -> Value {
    pod("fine", json!({"ready": true, "state": {"running": {}}}))
}

fn object(kind: &str, name: &str, rest: Value) -> Value {
    let mut object = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}});
    json_patch::merge(&mut object, &rest);
    object
}

fn with_condition(mut object: Value, kind: &str, status: &str, reason: &str, message: &str) -> Value {
    object["status"] = json!({"conditions": [{"type": kind, "status": status, "reason": reason, "message": message}]});
    object
}

fn refused(message: &str) -> Value {
    let rest = json!({"metadata": {"namespace": "shop"}, "spec": {"template": {"spec": healthy()["spec"]}}});
    with_condition(object("Deployment", "api", rest), "ReplicaFailure", "True", "FailedCreate", message)
}

fn api_service(reason: &str) -> Value {
    let spec = json!({"spec": {"service": {"name": "tap", "namespace": "mesh"}}});
    with_condition(object("APIService", "v1alpha1.tap.example.test", spec), "Available", "False", reason, "")
}

fn webhook() -> Value {
    let service = json!({"service": {"name": "guard", "namespace": "policy"}});
    object(
        "MutatingWebhookConfiguration",
        "guard",
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "webhooks": [{"name": "check.guard.example.test", "failurePolicy": "Fail", "clientConfig": service}],
        }),
    )
}

fn in_policy(kind: &str, name: &str) -> Value {
    object(kind, name, json!({"metadata": {"namespace": "policy"}}))
}

pub fn list(objects: &[Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": objects})
}

#[rstest]
#[case::exit(vec![pod("api", crashed(3, "Error"))], "container-exit", &["deployment/api in shop", "code 3"])]
#[case::memory(vec![pod("api", crashed(137, "OOMKilled"))], "out-of-memory", &["example.test/api:2"])]
#[case::pull(vec![pod("api", waiting("ImagePullBackOff", ""))], "image-pull-fails", &["example.test/api:2"])]
#[case::unready(vec![pod("api", json!({"ready": false, "state": {"running": {}}}))], "never-ready", &["deployment/api"])]
#[case::secret(vec![pod("api", waiting("CreateContainerConfigError", "secret \"keys\" not found"))], "object-missing", &["secret \"keys\" not found"])]
#[case::unplaced(vec![with_condition(healthy(), "PodScheduled", "False", "Unschedulable", "0/9 nodes are available: 9 Insufficient cpu.")], "unschedulable", &["deployment/fine", "Insufficient cpu"])]
#[case::quota(vec![refused("pods \"a\" is forbidden: exceeded quota: small, requested: cpu=2, used: cpu=7, limited: cpu=8")], "quota-exceeded", &["deployment/api", "quota: small"])]
#[case::security(vec![refused("pods \"a\" is forbidden: violates PodSecurity \"restricted:latest\": x")], "pod-security", &["deployment/api"])]
#[case::no_service(vec![api_service("ServiceNotFound")], "apiservice-unavailable", &["v1alpha1.tap.example.test"])]
#[case::no_answer(vec![api_service("FailedDiscoveryCheck")], "apiservice-unavailable", &["v1alpha1.tap.example.test"])]
#[case::orphan(vec![webhook(), in_policy("Service", "other")], "webhook-unavailable", &["service \"guard\" not found"])]
#[case::no_endpoints(vec![webhook(), in_policy("Endpoints", "guard")], "webhook-unavailable", &["no endpoints"])]
#[case::claim(vec![object("PersistentVolumeClaim", "data", json!({"metadata": {"namespace": "shop", "annotations": {"volume.kubernetes.io/storage-provisioner": "disk.example.test"}}, "status": {"phase": "Pending"}}))], "volume-pending", &["disk.example.test"])]
#[case::node(vec![with_condition(object("Node", "a", json!({})), "Ready", "False", "KubeletNotReady", "")], "node-not-ready", &[])]
#[case::namespace(vec![object("Namespace", "old", json!({"status": {"phase": "Terminating"}}))], "namespace-terminating", &["namespace old"])]
#[case::operator(vec![with_condition(object("HelmRelease", "a", json!({})), "Ready", "False", "Failed", "etcdserver: leader changed")], "etcd-leader-changed", &[])]
fn a_broken_object_goes_on_as_it_did(#[case] objects: Vec<Value>, #[case] cause: &str, #[case] says: &[&str]) {
    let import = Import::of(&format!("{:#}", list(&objects)));
    assert_eq!(root(&import.diagnosis), cause);
    assert_has(&import.reproduced(), says);
    assert!(!import.files().contains("a plain setting"));
}

#[test]
fn healthy_objects_and_old_warnings_about_them_show_nothing() {
    let about = json!({"kind": "Pod", "namespace": "shop", "name": healthy()["metadata"]["name"]});
    let event =
        json!({"type": "Warning", "involvedObject": about, "message": "0/3 nodes are available: 3 Insufficient cpu."});
    let import = Import::of(&list(&[healthy(), webhook(), object("Event", "e", event)]).to_string());
    assert_eq!(import.causes(), [""; 0]);
}

#[test]
fn every_broken_workload_of_a_pasted_list_is_given_and_no_other() {
    let mut twin = pod("twin", crashed(2, "Error"));
    twin["spec"]["containers"][0]["image"] = "example.test/api:2".into();
    let objects = list(&[healthy(), pod("api", crashed(3, "Error")), twin, pod("web", waiting("ErrImagePull", ""))]);
    let import =
        Import::of(&format!("Here it is:\n```yaml\n{}```\nAny idea?", serde_saphyr::to_string(&objects).unwrap()));
    assert_eq!(import.causes(), ["image-pull-fails", "container-exit"]);
    assert_has(&import.reproduced(), &["deployment/web", "deployment/api", "code 3", "deployment/twin", "code 2"]);
    assert_eq!(import.diagnosis.cloud.as_deref(), Some("aws"));
    assert!(!import.files().contains("fine"));
}

#[test]
fn the_pod_that_says_most_speaks_for_its_workload() {
    let mut silent = pod("api", crashed(1, "Error"));
    silent["metadata"]["name"] = "api-7d4b9c8f6d-bbbbb".into();
    let stalled = with_condition(refused(""), "Progressing", "False", "ProgressDeadlineExceeded", "");
    let node = |name, status| with_condition(object("Node", name, json!({})), "Ready", status, "", "");
    let objects = list(&[stalled, silent, pod("api", crashed(1, "Error")), node("a", "True"), node("b", "Unknown")]);
    let log = "==== START logs for container app of pod shop/api-7d4b9c8f6d-x2x9z ====\nexec /api: exec format error";
    let import = Import::of(&format!("{objects}\n{log}"));
    assert_eq!(import.causes(), ["wrong-architecture", "node-not-ready"]);
    assert_has(&import.reproduced(), &["deployment/api in shop", "exec format error"]);
}

#[test]
fn a_cluster_dump_and_a_support_bundle_give_the_pod_with_its_log() {
    let mut pods = json!([pod("api", crashed(3, "Error")), healthy()]);
    pods.as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|pod| json_patch::merge(pod, &json!({"kind": null, "apiVersion": null})));
    let typed = format!("{:#}", json!({"kind": "PodList", "apiVersion": "v1", "items": pods}));
    let log = |pod: &str, line: &str| {
        let place = format!("logs for container app of pod shop/{pod}-7d4b9c8f6d-x2x9z ====\n");
        format!("==== START {place}{line}\n==== END {place}")
    };
    let (own, other) = ("cannot open the database", "etcdserver: leader changed");
    let dump = Folder::with(&[
        ("dump/shop/pods.json", &typed),
        ("dump/shop/api-7d4b9c8f6d-x2x9z/logs.txt", &log("api", own)),
        ("dump/shop/fine-7d4b9c8f6d-x2x9z/logs.txt", &log("fine", other)),
    ]);
    let bundle = tar_gz(&[
        ("b/version.yaml", "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n"),
        ("b/cluster-resources/pods/shop.json", &format!("{pods:#}")),
        ("b/cluster-resources/pods/logs/shop/api-7d4b9c8f6d-x2x9z/app-previous.log", own),
        ("b/host-collectors/journal.log", other),
    ]);
    let reports = [
        Report::read(&dump.path().join("dump")).unwrap(),
        Report::from_text(&format!("{typed}\n{}{}", log("api", own), log("fine", other))),
        Report::from_reader("bundle", &bundle[..]).unwrap(),
    ];
    for import in reports.iter().map(Import::of_report) {
        assert_eq!(import.causes(), ["container-exit"]);
        assert_has(&import.reproduced(), &["deployment/api in shop", "log: cannot open the database"]);
    }
}

#[test]
fn a_live_cluster_is_only_read() {
    let scenario = "
given:
  objects:
    - {apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: default}, stringData: {main: open-sesame}}
    - apiVersion: v1
      kind: Pod
      metadata: {name: api, namespace: default}
      spec:
        restartPolicy: Never
        containers: [{name: app, image: 'example.test/api:2', envFrom: [{secretRef: {name: keys}}]}]
  images:
    example.test/api: {exits-with: 3, logs: [open-sesame was refused]}";
    let folder = Folder::with(&[("live.yaml", scenario)]);
    let program = shell_words::quote(env!("CARGO_BIN_EXE_kubesquall"));
    let ran = folder.run(&format!("serve live.yaml --trace -- {program} import --context kubesquall"));
    ran.assert(
        0,
        &["cause: container-exit", "\nreproduced:", "code 3", "log: redacted-1 was refused", " GET /api/v1/pods"],
    );
    assert!(["POST", "PUT", "PATCH", "DELETE"].iter().all(|verb| !ran.stderr.contains(verb)), "{}", ran.stderr);
    folder.run(&format!("serve -- {program} import --context other")).assert(2, &["no context `other`", "kubesquall"]);
}
