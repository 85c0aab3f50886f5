//! The engine's side of the wire, against a mock that shares nothing with the simulator.

use std::{
    io,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use futures::future::BoxFuture;
use jiff::Timestamp;
use kubesquall::{
    Cluster,
    cause::Cause,
    clock::Clock,
    engine::{self, Options, Plan, Policy, Report},
    host::{Host, Lock, Output, Program, System},
    input::{self, Source},
    trace::Event,
    wire::Socket,
};
use parking_lot::Mutex;
use rstest::rstest;
use serde_json::{Value, json};
use wiremock::{
    Mock, MockServer, Request, ResponseTemplate,
    matchers::{header, method, path},
};

const PLAN: &str = r#"
inputs: {key: {secret: true, default: open-sesame}}
steps:
  - name: settings
    apply: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {key: "${inputs.key}"}}]}
"#;

/// A machine with real sockets, whose files are in memory and whose credential plugin numbers its tokens.
struct Machine {
    system: System,
    files: Mutex<Vec<(&'static str, String)>>,
    variables: Vec<(&'static str, &'static str)>,
    plugin_runs: AtomicUsize,
    token_lifetime: Option<Duration>,
    /// How far its clock moves with each effect.
    effect_takes: Duration,
    events: Mutex<Vec<Event>>,
}

impl Machine {
    fn new(server: &MockServer, user: Value) -> Self {
        Self {
            system: System::new(drop),
            files: Mutex::new(vec![("/home/.kube/config", kubeconfig(server, user).to_string())]),
            variables: vec![("HOME", "/home")],
            plugin_runs: AtomicUsize::new(0),
            token_lifetime: None,
            effect_takes: Duration::ZERO,
            events: Mutex::default(),
        }
    }
}

impl Host for Machine {
    fn now(&self) -> Timestamp {
        let effects = self.events.lock().iter().filter(|event| matches!(event, Event::Effect { .. })).count();
        Clock::REPLAY_EPOCH + self.effect_takes * effects as u32
    }

    fn connect<'a>(&'a self, name: &'a str, port: u16) -> BoxFuture<'a, io::Result<Box<dyn Socket>>> {
        assert_eq!(name, "127.0.0.1");
        self.system.connect(name, port)
    }

    fn run<'a>(&'a self, _: &'a Program) -> BoxFuture<'a, io::Result<Output>> {
        let token = format!("token-{}", self.plugin_runs.fetch_add(1, Ordering::Relaxed) + 1);
        let status = json!({"token": token, "expirationTimestamp": self.token_lifetime.map(|life| (self.now() + life).to_string())});
        let stdout = json!({"apiVersion": "client.authentication.k8s.io/v1", "status": status}).to_string().into();
        Box::pin(async { Ok(Output { code: Some(0), stdout, stderr: Vec::new() }) })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let files = self.files.lock();
        let file = files.iter().rev().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, content)| content.clone().into()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn write(&self, path: &Path, content: &[u8], executable: bool) -> io::Result<()> {
        self.system.write(path, content, executable)
    }

    fn write_private(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.system.write_private(path, content)
    }

    fn append(&self, path: &Path, content: &[u8], durably: bool) -> io::Result<()> {
        self.system.append(path, content, durably)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<std::path::PathBuf>> {
        self.system.list(folder)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.system.remove(path)
    }

    fn lock(&self, path: &Path) -> io::Result<Lock> {
        self.system.lock(path)
    }

    fn is_executable(&self, path: &Path) -> bool {
        self.system.is_executable(path)
    }

    fn authorities(&self) -> Vec<u8> {
        self.system.authorities()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
    }

    fn random(&self) -> f64 {
        0.0
    }

    fn fill_secret(&self, bytes: &mut [u8]) {
        self.system.fill_secret(bytes);
    }

    fn spawn(&self, task: BoxFuture<'static, ()>) {
        self.system.spawn(task);
    }

    fn record(&self, event: Event) {
        self.events.lock().push(event);
    }
}

fn kubeconfig(server: &MockServer, user: Value) -> Value {
    json!({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a", "namespace": "shop"}}],
        "clusters": [{"name": "a", "cluster": {"server": server.uri()}}],
        "users": [{"name": "a", "user": user}],
    })
}

fn plugin() -> Value {
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "login"}})
}

fn answer(code: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(code).set_body_json(body)
}

fn refusal(code: u16, message: &str) -> ResponseTemplate {
    answer(code, json!({"kind": "Status", "status": "Failure", "code": code, "message": message}))
}

/// A server with the older form of discovery and one broken group, which accepts the plan's write.
async fn server() -> MockServer {
    let server = MockServer::start().await;
    let config_maps =
        json!({"name": "configmaps", "singularName": "", "kind": "ConfigMap", "namespaced": true, "verbs": []});
    for (route, response) in [
        ("/api", answer(200, json!({"versions": ["v1"]}))),
        ("/apis", answer(200, json!({"groups": [{"versions": [{"groupVersion": "metrics.example.test/v1"}]}]}))),
        ("/api/v1", answer(200, json!({"groupVersion": "v1", "resources": [config_maps]}))),
        ("/apis/metrics.example.test/v1", ResponseTemplate::new(503).set_body_string("service unavailable\n")),
        ("/api/v1/namespaces/shop/configmaps/a", answer(201, json!({"metadata": {"name": "a"}}))),
    ] {
        Mock::given(path(route)).respond_with(response).mount(&server).await;
    }
    server
}

async fn refuse_writes(server: &MockServer, response: ResponseTemplate, times: u64) {
    Mock::given(method("PATCH")).respond_with(response).up_to_n_times(times).with_priority(1).mount(server).await;
}

async fn writes(server: &MockServer) -> Vec<Request> {
    server.received_requests().await.unwrap().into_iter().filter(|request| request.method == "PATCH").collect()
}

async fn tokens_written_with(server: &MockServer) -> Vec<String> {
    writes(server)
        .await
        .iter()
        .map(|write| write.headers["authorization"].to_str().unwrap().replace("Bearer ", ""))
        .collect()
}

async fn run(machine: &Arc<Machine>, policy: &str) -> Report {
    let plan = Plan::parse(&Source::new("plan.yaml", PLAN), Path::new("")).unwrap();
    let options =
        Options { policy: Policy { journal: false, ..input::parse(policy, "policy").unwrap() }, ..Options::default() };
    engine::run(machine.clone(), &plan, &options).await
}

async fn run_with_token(server: &MockServer, policy: &str) -> Report {
    run(&Arc::new(Machine::new(server, json!({"token": "fixed-token"}))), policy).await
}

#[tokio::test]
async fn applies_on_the_server_side_in_the_contexts_namespace() {
    let server = server().await;
    let report = run_with_token(&server, "{}").await;
    assert!(report.succeeded(), "{report}");
    let [write] = &writes(&server).await[..] else { panic!("expected one write") };
    assert_eq!(write.url.query(), Some("fieldManager=kubesquall&fieldValidation=Strict&force=true"));
    assert_eq!(write.headers["content-type"], "application/apply-patch+yaml");
    assert!(write.headers["user-agent"].to_str().unwrap().ends_with(" step/settings"));
    assert_eq!(write.body_json::<Value>().unwrap()["data"]["key"], "open-sesame");
}

#[tokio::test]
async fn strict_discovery_stops_at_the_broken_group() {
    let server = server().await;
    let report = run_with_token(&server, "{discovery: strict}").await;
    assert_eq!(report.failures[0].object.as_deref(), Some("apiservice/v1.metrics.example.test"));
    assert!(writes(&server).await.is_empty());
}

#[rstest]
#[case(500, "etcdserver: leader changed")]
#[case(502, "")]
#[case(429, "")]
#[case(409, "the object has been modified")]
#[case(500, r#"Internal error occurred: failed calling webhook "a": connection refused"#)]
#[case(403, r#"configmaps "a" is forbidden: User "u" cannot patch resource "configmaps""#)]
#[tokio::test]
async fn repeats_the_same_write_until_a_passing_error_passes(#[case] code: u16, #[case] message: &str) {
    let server = server().await;
    refuse_writes(&server, refusal(code, message), 2).await;
    assert!(run_with_token(&server, "{}").await.succeeded());
    let writes = writes(&server).await;
    assert_eq!(writes.len(), 3);
    assert!(writes.iter().all(|write| write.body == writes[0].body));
}

#[rstest]
#[case(422, r#"ConfigMap "a" is invalid: data[b c]: Invalid value"#, Cause::InvalidObject)]
#[case(
    422,
    r#"ConfigMap "a" is invalid: data: Forbidden: field is immutable when `immutable` is set"#,
    Cause::Leftover
)]
#[case(500, "etcdserver: request is too large", Cause::RequestTooLarge)]
#[case(413, "", Cause::RequestTooLarge)]
#[case(400, r#"admission webhook "a" denied the request: no"#, Cause::AdmissionDenied)]
#[case(404, r#"namespaces "shop" not found"#, Cause::ObjectMissing)]
#[case(401, "Unauthorized", Cause::TokenExpires)]
#[tokio::test]
async fn sends_a_write_once_if_its_error_is_lasting(#[case] code: u16, #[case] message: &str, #[case] cause: Cause) {
    let server = server().await;
    refuse_writes(&server, refusal(code, message), 1).await;
    assert_eq!(run_with_token(&server, "{}").await.failures[0].cause, cause);
    assert_eq!(writes(&server).await.len(), 1);
}

#[tokio::test]
async fn does_not_try_again_before_retry_after() {
    let server = server().await;
    refuse_writes(&server, refusal(429, "").insert_header("retry-after", "1"), 1).await;
    let began = Instant::now();
    assert!(run_with_token(&server, "{}").await.succeeded());
    // A lower bound, which no slow machine can break.
    assert!(began.elapsed() >= Duration::from_secs(1));
}

#[rstest]
#[case("{}", 1)]
#[case("{retry-after: false}", 2)]
#[case("{retry-after: false, retry-limit: 0s}", 1)]
#[tokio::test]
async fn gives_up_if_retry_after_is_beyond_the_limit(#[case] policy: &str, #[case] attempts: usize) {
    let server = server().await;
    refuse_writes(&server, refusal(429, "").insert_header("retry-after", "3600"), 1).await;
    assert_eq!(run_with_token(&server, policy).await.succeeded(), attempts == 2);
    assert_eq!(writes(&server).await.len(), attempts);
}

#[rstest]
#[case("{}", 1, &["token-1", "token-2"], true)]
#[case("{patience: 0s}", 9, &["token-1", "token-2"], false)]
#[case("{refresh-credentials: false}", 1, &["token-1"], false)]
#[tokio::test]
async fn runs_the_plugin_once_more_on_401(
    #[case] policy: &str,
    #[case] refusals: u64,
    #[case] tokens: &[&str],
    #[case] succeeds: bool,
) {
    let server = server().await;
    refuse_writes(&server, refusal(401, "Unauthorized"), refusals).await;
    assert_eq!(run(&Arc::new(Machine::new(&server, plugin())), policy).await.succeeded(), succeeds);
    assert_eq!(tokens_written_with(&server).await, tokens);
}

#[rstest]
#[case(60, "token-1")]
#[case(900, "token-2")]
#[tokio::test]
async fn renews_a_token_only_when_it_expires(#[case] seconds_pass: u64, #[case] token: &str) {
    let server = server().await;
    let (token_lifetime, effect_takes) = (Some(Duration::from_secs(840)), Duration::from_secs(seconds_pass));
    run(&Arc::new(Machine { token_lifetime, effect_takes, ..Machine::new(&server, plugin()) }), "{}").await;
    assert_eq!(tokens_written_with(&server).await, [token]);
}

#[tokio::test]
async fn reads_a_rotated_token_file_again_on_401() {
    let server = server().await;
    let machine = Arc::new(Machine::new(&server, json!({"tokenFile": "token"})));
    machine.files.lock().push(("/home/.kube/token", "old\n".into()));
    let rotating = machine.clone();
    let rotate = move |_: &Request| {
        rotating.files.lock().push(("/home/.kube/token", "new\n".into()));
        refusal(401, "Unauthorized")
    };
    Mock::given(method("PATCH"))
        .and(header("authorization", "Bearer old"))
        .respond_with(rotate)
        .with_priority(1)
        .mount(&server)
        .await;
    assert!(run(&machine, "{}").await.succeeded());
    assert_eq!(tokens_written_with(&server).await, ["old", "new"]);
}

#[tokio::test]
async fn merges_a_list_of_kubeconfigs_and_the_first_wins() {
    let server = server().await;
    let first = json!({"users": [{"name": "a", "user": {"token": "first", "as": "someone"}}]});
    let machine = Machine {
        variables: vec![("KUBECONFIG", "/absent:/first:/home/.kube/config")],
        ..Machine::new(&server, plugin())
    };
    machine.files.lock().push(("/first", first.to_string()));
    run(&Arc::new(machine), "{}").await;
    assert_eq!(tokens_written_with(&server).await, ["first"]);
    assert_eq!(writes(&server).await[0].headers["impersonate-user"], "someone");
}

#[rstest]
#[case("/clusters/0/cluster", json!({"server": "https://127.0.0.1:1", "proxy-url": "http://127.0.0.1:2"}), "proxy-url")]
#[case("/clusters/0/cluster", json!({}), "no `server`")]
#[case("/current-context", json!("b"), "no context `b`")]
#[case("/users/0/user", json!("bare-token"), "not a kubeconfig")]
#[tokio::test]
async fn an_unusable_kubeconfig_blocks_without_a_call(#[case] pointer: &str, #[case] value: Value, #[case] says: &str) {
    let server = server().await;
    let mut config = kubeconfig(&server, json!({}));
    *config.pointer_mut(pointer).unwrap() = value;
    let machine = Arc::new(Machine::new(&server, json!({})));
    machine.files.lock().push(("/home/.kube/config", config.to_string()));
    let report = run(&machine, "{}").await;
    assert!(
        report.failures[0].blocked && report.to_string().contains(says) && !report.to_string().contains("bare-token"),
        "{report}"
    );
    assert!(server.received_requests().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_secret_that_the_server_quotes_reaches_no_event_or_report() {
    let server = server().await;
    refuse_writes(&server, refusal(500, "saw open-sesame from fixed-token"), 1).await;
    refuse_writes(&server, refusal(422, "b3Blbi1zZXNhbWU= is wrong"), 1).await;
    let machine = Arc::new(Machine::new(&server, json!({"token": "fixed-token"})));
    let report = run(&machine, "{}").await;
    let said = format!("{report:?} {:?}", machine.events.lock());
    assert!(said.contains("saw [redacted] from [redacted]") && said.contains("[redacted] is wrong"), "{said}");
    assert!(!said.contains("sesame") && !said.contains("b3Blbi1"), "{said}");
}

#[tokio::test]
async fn in_a_pod_its_own_account_and_namespace_are_used() {
    let cluster = Cluster::start().await;
    let listener = cluster.listen().await.unwrap();
    let config: Value = input::load(listener.kubeconfig()).unwrap();
    let authority = config["clusters"][0]["cluster"]["certificate-authority-data"].as_str().unwrap();
    let authority = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, authority).unwrap();
    let token = config["users"][0]["user"]["token"].as_str().unwrap();
    let files = Mutex::new(vec![
        ("/var/run/secrets/kubernetes.io/serviceaccount/ca.crt", String::from_utf8(authority).unwrap()),
        ("/var/run/secrets/kubernetes.io/serviceaccount/token", format!("{token}\n")),
        ("/var/run/secrets/kubernetes.io/serviceaccount/namespace", "kube-public".into()),
    ]);
    let port = listener.address().port().to_string().leak();
    let variables =
        vec![("HOME", "/home"), ("KUBERNETES_SERVICE_HOST", "127.0.0.1"), ("KUBERNETES_SERVICE_PORT", port)];
    let pod = Machine { files, variables, ..Machine::new(&MockServer::start().await, json!({})) };
    let report = run(&Arc::new(pod), "{retry-limit: 0s, kubeconfig-wait: 0s}").await;
    assert!(report.succeeded(), "{report}");
    let write = cluster.trace().requests().into_iter().find(|sent| sent.writes).unwrap();
    assert_eq!(write.info.namespace, "kube-public");
}
