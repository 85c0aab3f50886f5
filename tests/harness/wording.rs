//! What real kubectl and helm print under each fault, and that it imports back to that fault.
//!
//! The texts are what kubectl 1.34 and helm 4 print against a real cluster with that fault, or, where one cannot be
//! made at will, what users' bug reports quote.

use kubesquall::{
    fault::Fault,
    import::{Diagnosis, Options, Report},
};
use rstest::rstest;

use crate::program::Folder;

const CHART: &str = "apiVersion: v2\nname: demo\nversion: 0.1.0\n";
const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}";

const PRELUDE: &str = r#"
make() { kubectl create configmap x; }
run() { kubectl run p --image example.test/app:1 "$@"; }
# Repeats a command until its output has the text, and prints that output.
until_it_says() {
    text=$1; shift
    for _ in $(seq 100); do
        said=$("$@" 2>&1)
        case $said in *"$text"*) break ;; esac
        sleep 0.1
    done
    echo "$said"
}
pod() { run >/dev/null; until_it_says "$1" kubectl get pod p -o yaml; }
"#;

#[rstest]
#[case::apiserver_restart("apiserver-restart", "make; make", 1, &["connect: connection refused"])]
#[case::connection_refused("connection-refused", "kubectl get --raw /version", 1, &["was refused - did you specify the right host or port?"])]
#[case::connection_reset("connection-reset", "make", 1, &["connection reset by peer"])]
#[case::connection_closed("connection-reset: {closed: true}", "make", 1, &["failed to create configmap: Post", "EOF"])]
#[case::connection_timeout("connection-timeout", "make", 1, &["dial tcp 127.0.0.1:", "i/o timeout"])]
#[case::tls_handshake_timeout("tls-handshake-timeout", "make", 1, &["net/http: TLS handshake timeout"])]
#[case::goaway("goaway", "make", 1, &["http2: server sent GOAWAY and closed the connection; LastStreamID="])]
#[case::latency("latency: {delay: 2s}", "kubectl get --raw /version --request-timeout 1s", 1, &["Unable to connect to the server"])]
#[case::reply_lost("reply-lost", "make; make", 1, &["EOF", "configmaps \"x\" already exists"])]
#[case::tls_wrong_name("tls-wrong-name", "make", 1, &["tls: failed to verify certificate: x509: certificate is valid for", ", not 127.0.0.1"])]
#[case::clock_skew("clock-skew", "make", 1, &["x509: certificate has expired or is not yet valid"])]
#[case::throttled("throttled", "make", 1, &["the server has received too many requests and has asked us to try again later (post configmaps)"])]
#[case::server_error("server-error", "make", 1, &["an error on the server (\"\") has prevented the request from succeeding (post configmaps)"])]
#[case::unavailable("server-error: {code: 503}", "kubectl get cm x", 1, &["Error from server (ServiceUnavailable): the server is currently unable to handle the request (get configmaps x)"])]
#[case::etcd_leader_changed("etcd-leader-changed", "make", 1, &["etcdserver: leader changed"])]
#[case::etcd_timeout("etcd-timeout: {after: 0s}", "make; make", 1, &["etcdserver: request timed out", "already exists"])]
#[case::request_too_large("request-too-large", "helm install demo chart", 1, &["create: failed to create: etcdserver: request is too large"])]
#[case::conflict("conflict", "make; kubectl label cm x a=b", 1, &["Operation cannot be fulfilled on configmaps \"x\": the object has been modified; please apply your changes to the latest version and try again"])]
#[case::stale_read("stale-read", "make; kubectl get cm x", 1, &["Error from server (NotFound): configmaps \"x\" not found"])]
#[case::rbac_delayed("rbac-delayed", "kubectl get deploy web", 1, &["Error from server (Forbidden): deployments.apps \"web\" is forbidden: User \"admin\" cannot get resource \"deployments\" in API group \"apps\" in the namespace \"default\""])]
#[case::watch_expired("watch-expired", "kubectl get --raw '/api/v1/configmaps?watch=1&resourceVersion=9'", 0, &["too old resource version: 9 (", "\"code\":410"])]
#[case::watch_closed("watch-closed", "kubectl get cm -w", 0, &["kube-root-ca.crt"])]
#[case::watch_silent("watch-silent", "(sleep 1; make) & kubectl wait cm/kube-root-ca.crt --for delete --timeout 2s", 1, &["timed out waiting for the condition"])]
#[case::apiservice("apiservice-unavailable", "kubectl get apiservice | grep False; kubectl create ns n; kubectl delete ns n --timeout 2s; until_it_says DiscoveryFailed kubectl get ns n -o jsonpath={.status}", 0, &["False (ServiceNotFound)", "timed out waiting for the condition", "unable to retrieve the complete list of server APIs: admission.certmanager.k8s.io/v1beta1: stale GroupVersion discovery"])]
#[case::apiservice_no_endpoints("apiservice-unavailable: {backend: no-endpoints}", "kubectl get apiservice | grep False", 0, &["False (MissingEndpoints)"])]
#[case::apiservice_refused("apiservice-unavailable: {backend: refused}", "kubectl get apiservice -o jsonpath={..message}", 0, &["failing or missing response from https://", "connect: connection refused"])]
#[case::crd_not_established("crd-not-established", "kubectl apply -f widget.yaml; kubectl wait --for condition=Established crd/widgets.example.test --timeout 1s; kubectl apply -f widget.yaml 2>&1 >/dev/null | sed s/^/again:/", 0, &["timed out waiting for the condition", "again:ensure CRDs are installed first"])]
#[case::api_removed("api-removed", "kubectl apply -f hello.yaml", 1, &["no matches for kind \"Deployment\" in version \"apps/v1\""])]
#[case::webhook_no_endpoints("webhook-unavailable", "make", 1, &["Internal error occurred: failed calling webhook \"validate.example.com\": failed to call webhook: Post \"https://webhook.kube-system.svc:443/validate?timeout=3s\": no endpoints available for service \"webhook\""])]
#[case::webhook_no_service("webhook-unavailable: {backend: no-service}", "make", 1, &["timeout=3s\": service \"webhook\" not found"])]
#[case::webhook_wrong_ca("webhook-unavailable: {backend: wrong-ca}", "helm install demo chart; helm install demo chart", 1, &["x509: certificate signed by unknown authority", "cannot reuse a name that is still in use"])]
#[case::webhook_hangs("webhook-unavailable: {backend: hangs, timeout: 1s}", "make", 1, &["timeout=1s\": context deadline exceeded"])]
#[case::admission_denied("admission-denied", "helm install demo chart", 1, &["admission webhook \"policy.example.com\" denied the request: "])]
#[case::quota_exceeded("quota-exceeded", "run", 1, &["pods \"p\" is forbidden: exceeded quota: limits, requested: pods=1, used: pods=0, limited: pods=0"])]
#[case::pod_security("pod-security", "run", 1, &["pods \"p\" is forbidden: violates PodSecurity \"restricted:latest\": "])]
#[case::service_account_delayed("service-account-delayed", "run", 1, &["pods \"p\" is forbidden: error looking up service account default/default: serviceaccount \"default\" not found"])]
#[case::namespace_terminating("namespace-terminating: {name: old}", "kubectl -n old create cm x; kubectl create ns old", 1, &["configmaps \"x\" is forbidden: unable to create new content in namespace old because it is being terminated", "object is being deleted"])]
#[case::default_terminating("namespace-terminating", "make", 1, &["unable to create new content in namespace default because it is being terminated"])]
#[case::leftover_field("leftover", "kubectl create ns demo; kubectl apply -f hello.yaml", 1, &["The Deployment \"hello\" is invalid: spec.selector: Invalid value: ", "field is immutable"])]
#[case::leftover_object("leftover: {what: object}", "make", 1, &["configmaps \"x\" already exists"])]
#[case::leftover_release("leftover: {what: pending-release}", "helm upgrade --install demo chart", 1, &["another operation (install/upgrade/rollback) is in progress"])]
#[case::container_exit("container-exit: {code: 132}", "pod 'exitCode: 132'", 0, &["exitCode: 132", "reason: Error"])]
#[case::wrong_architecture("wrong-architecture", "pod 'exitCode: 1'; kubectl logs p", 0, &["exitCode: 1", ": exec format error"])]
#[case::command_not_found("command-not-found", "pod StartError", 0, &["exitCode: 128", "reason: StartError"])]
#[case::not_found_in_shell("command-not-found: {in-shell: true}", "pod 'exitCode: 127'; kubectl logs p", 0, &["exitCode: 127", "sh: tool: not found"])]
#[case::out_of_memory("out-of-memory", "pod OOMKilled", 0, &["exitCode: 137", "reason: OOMKilled"])]
#[case::image_pull_fails("image-pull-fails", "pod ImagePullBackOff", 0, &["Back-off pulling image \"example.test/app:1\""])]
#[case::never_ready("never-ready", "run; until_it_says Running kubectl get pod p", 0, &["0/1     Running"])]
#[case::unschedulable("unschedulable", "pod Unschedulable", 0, &["0/3 nodes are available: 3 node(s) had untolerated taint"])]
#[case::volume_pending("volume-pending", "kubectl apply -f database.yaml; until_it_says External kubectl -n demo describe pvc", 0, &["Waiting for a volume to be created either by the external provisioner 'absent.csi.example.com'"])]
#[case::node_not_ready("node-not-ready", "kubectl get nodes; kubectl get nodes -o jsonpath={..message}", 0, &["NotReady", "NetworkPluginNotReady"])]
#[case::exec_missing("exec-missing", "helm install demo chart", 1, &["kubernetes cluster unreachable", "getting credentials: exec: executable aws not found"])]
#[case::exec_fails("exec-fails", "make", 1, &["Unable to locate credentials", "exec: executable aws failed with exit code 255"])]
#[case::exec_hangs("exec-hangs", "timeout 3 kubectl get --raw /version --request-timeout 1s", 124, &[])]
#[case::exec_old_version("exec-old-version", "make", 1, &["decoding stdout: no kind \"ExecCredential\" is registered for version \"client.authentication.k8s.io/v1alpha1\""])]
#[case::exec_old_kubeconfig("exec-old-version: {found-in: kubeconfig}", "make", 1, &["exec plugin: invalid apiVersion \"client.authentication.k8s.io/v1alpha1\""])]
#[case::token_expires("token-expires", "kubectl get ns", 1, &["You must be logged in to the server (Unauthorized)"])]
#[case::kubeconfig_missing("kubeconfig-missing", "kubectl config current-context", 1, &["current-context is not set"])]
#[case::tool_fails("tool-fails", "helm version", 1, &["the operation could not be completed"])]
#[case::subject_killed("subject-killed", "exec kubectl create configmap x", 137, &[])]
#[ignore = "needs kubectl and helm on PATH"]
fn real_clients_print(#[case] fault: &str, #[case] script: &str, #[case] code: i32, #[case] texts: &[&str]) {
    let folder = Folder::with(&[
        ("script.sh", &format!("{PRELUDE}{script}\n")),
        ("chart/Chart.yaml", CHART),
        ("chart/templates/map.yaml", MAP),
        ("widget.yaml", include_str!("../../fixtures/widget.yaml")),
        ("database.yaml", include_str!("../../fixtures/database.yaml")),
    ]);
    let cloud = if fault.starts_with("exec-") || fault.starts_with("token-") { "aws" } else { "generic" };
    let ran = folder.run(&format!("serve --cloud {cloud} --fault {} -- sh script.sh", shell_words::quote(fault)));
    ran.assert(code, texts);
    assert!(!ran.stderr.contains("kubesquall:"), "{}", ran.stderr);

    let (printed, entry) = (ran.stdout + &ran.stderr, fault.parse::<Fault>().unwrap().kind.entry());
    if let Some(root) = Diagnosis::of(&Report::from_text(&printed), &Options::default()).root() {
        assert!(root.cause == entry.name || entry.shows_as.contains(&root.cause), "{} from:\n{printed}", root.cause);
    }
}
