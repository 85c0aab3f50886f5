//! The engine's `vault` step, and the simulated Vault's answers, against a real Vault with raft storage.

use std::{
    net::TcpListener,
    process::{Child, Command, Stdio},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::{
    Api,
    runtime::wait::{await_condition, conditions::is_pod_running},
};
use kubesquall::{
    Cluster, Image,
    cause::Cause,
    engine::{self, Options, Plan, Report},
    host::System,
    image::{Served, Serves},
    input::Source,
    wire::Socket,
};
use libtest_mimic::{Completion, Failed, Trial};
use serde_json::{Value, from_value, json};
use tempfile::TempDir;
use tokio::net::TcpStream;

pub fn trials() -> Vec<Trial> {
    fn trial<F: Future<Output = Result<(), Failed>>>(name: &str, test: impl FnOnce() -> F + Send + 'static) -> Trial {
        Trial::ignorable_test(format!("vault::{name}"), move || {
            if which::which("vault").is_err() {
                return Ok(Completion::ignored_with("needs the `vault` program on PATH"));
            }
            tokio::runtime::Runtime::new()?.block_on(test()).map(|()| Completion::Completed)
        })
    }
    vec![trial("the_simulated_one_answers_alike", answers_alike), trial("the_step_keeps_keys_and_values", step_keeps)]
}

struct RealVault {
    process: Child,
    port: u16,
    _folder: TempDir,
}

impl RealVault {
    async fn start() -> Result<Self, Failed> {
        let (folder, free) = (TempDir::new()?, [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?]);
        let (address, cluster_address) = (free[0].local_addr()?, free[1].local_addr()?);
        drop(free);
        let config = json!({
            "storage": {"raft": {"path": folder.path(), "performance_multiplier": 1}},
            "listener": {"tcp": {"address": address, "cluster_address": cluster_address, "tls_disable": true}},
            "api_addr": format!("http://{address}"),
            "cluster_addr": format!("http://{cluster_address}"),
            "disable_mlock": true,
        });
        std::fs::write(folder.path().join("config.json"), config.to_string())?;
        let mut command = Command::new(which::which("vault")?);
        command.args(["server", "-config", "config.json"]).current_dir(&folder).env_clear().env("HOME", folder.path());
        let mut vault = Self {
            process: command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?,
            port: address.port(),
            _folder: folder,
        };
        while TcpStream::connect(address).await.is_err() {
            if let Some(status) = vault.process.try_wait()? {
                return Err(format!("vault ended with {status}").into());
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        Ok(vault)
    }

    async fn ask(&self, token: &str, line: &str, body: &Value) -> Result<(u16, Value), Failed> {
        // After being unsealed, and after a mount, it takes a moment to serve.
        for _ in 0..300 {
            let answer = ask(TcpStream::connect(("127.0.0.1", self.port)).await?, token, line, body).await?;
            if !["node not active", "Upgrading from"].iter().any(|words| answer.1.to_string().contains(words)) {
                return Ok(answer);
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        Err("vault never became active".into())
    }
}

impl Drop for RealVault {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.process.kill(), self.process.wait());
    }
}

async fn ask(socket: impl Socket, token: &str, line: &str, body: &Value) -> Result<(u16, Value), Failed> {
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection);
    let (method, path) = line.split_once(' ').ok_or("expected METHOD PATH")?;
    let request = http::Request::builder().method(method).uri(format!("/v1/{path}")).header("host", "localhost");
    let body = if body.is_null() { Bytes::new() } else { body.to_string().into() };
    let response = sender.send_request(request.header("x-vault-token", token).body(Full::new(body))?).await?;
    let code = response.status().as_u16();
    Ok((code, serde_json::from_slice(&response.collect().await?.to_bytes()).unwrap_or_default()))
}

/// Each line is a token, a method, a path and a body. `ROOT` and `KEYn` are what that Vault gave out.
const CONVERSATION: &str = r#"
- GET sys/seal-status null
- GET sys/health null
- GET sys/init null
- PUT sys/unseal {"key":"WRONG"}
- GET secret/data/a null
- PUT sys/init {"secret_shares":1,"secret_threshold":2}
- PUT sys/init {"secret_shares":3,"secret_threshold":1}
- PUT sys/init {"secret_shares":3,"secret_threshold":2}
- PUT sys/init {"secret_shares":3,"secret_threshold":2}
- GET sys/health null
- PUT sys/unseal {}
- PUT sys/unseal {"key":"!!"}
- PUT sys/unseal {"key":"abcd"}
- PUT sys/unseal {"key":"WRONG"}
- PUT sys/unseal {"key":"WRONG2"}
- GET sys/seal-status null
- PUT sys/unseal {"key":"KEY0"}
- PUT sys/unseal {"reset":true}
- PUT sys/unseal {"key":"KEY0"}
- PUT sys/unseal {"key":"KEY0"}
ROOT GET secret/data/a null
- PUT sys/unseal {"key":"KEY2"}
ROOT GET secret/data/a null
- GET sys/health null
- PUT sys/unseal {"key":"KEY1"}
- PUT sys/unseal {"reset":true}
ROOT GET sys/mounts/secret null
ROOT PUT sys/mounts/secret {"type":"kv","options":{"version":"2"}}
ROOT POST sys/mounts/secret {"type":"kv","options":{"version":"2"}}
ROOT GET sys/mounts/secret null
ROOT GET secret/data/a null
ROOT PUT secret/data/a {"options":{"cas":0},"data":{"x":"1"}}
ROOT PUT secret/data/a {"options":{"cas":0},"data":{"x":"2"}}
ROOT POST secret/data/a {"data":{"y":"3"}}
ROOT PUT secret/data/a {}
ROOT GET secret/data/a null
- GET secret/data/a null
other GET secret/data/a null
ROOT DELETE secret/data/a null
ROOT GET secret/data/a null
ROOT PUT sys/mounts/described {"type":"kv","options":{"version":"2"},"description":"ours"}
ROOT GET sys/mounts/described null
ROOT DELETE sys/mounts/described null
ROOT GET sys/mounts/described null
ROOT GET sys/auth/userpass null
ROOT PUT auth/userpass/users/bot {"password":"secret"}
ROOT PUT sys/auth/userpass {"type":"userpass","description":"ours"}
ROOT PUT sys/auth/userpass {"type":"userpass"}
ROOT GET sys/auth/userpass null
ROOT GET auth/userpass/users/bot null
ROOT PUT auth/userpass/users/bot {"password":"secret","token_policies":["reader"]}
ROOT GET auth/userpass/users/bot null
ROOT DELETE sys/auth/userpass null
ROOT GET auth/userpass/users/bot null
ROOT GET sys/policies/acl/reader null
ROOT PUT sys/policies/acl/reader {"policy":"{\"path\":{\"a\":{\"capabilities\":[\"read\"]}}}"}
ROOT GET sys/policies/acl/reader null
ROOT DELETE sys/policies/acl/reader null
ROOT PUT sys/seal null
- GET sys/seal-status null"#;

async fn converse(
    ask: impl AsyncFn(&str, &str, &Value) -> Result<(u16, Value), Failed>,
) -> Result<Vec<(u16, Value)>, Failed> {
    let mut known = vec![("WRONG2".to_owned(), "b1".repeat(33)), ("WRONG".to_owned(), "a7".repeat(33))];
    let mut answers = Vec::new();
    for line in CONVERSATION.trim().lines() {
        let line = known.iter().fold(line.to_owned(), |line, (name, value)| line.replace(name, value));
        let (token, (line, body)) =
            line.split_once(' ').and_then(|(token, rest)| Some((token, rest.rsplit_once(' ')?))).ok_or("bad line")?;
        let (code, mut answer) = ask(token.trim_start_matches('-'), line, &serde_json::from_str(body)?).await?;
        if let Some(root) = answer["root_token"].as_str() {
            let keys: Vec<String> = from_value(answer["keys_base64"].clone())?;
            known.push(("ROOT".into(), root.into()));
            known.extend(keys.iter().enumerate().map(|(number, key)| (format!("KEY{number}"), key.clone())));
            answer = json!({"lengths": [root.len(), keys.len(), keys[0].len(), answer["keys"][0].to_string().len()]});
        }
        answers.push((code, answer));
    }
    Ok(answers)
}

/// Whether the real answer has all that the simulated one has. The simulated one leaves out ids, times and versions.
fn is_within(simulated: &Value, real: &Value) -> bool {
    match simulated {
        Value::Object(fields) => {
            fields.iter().all(|(key, value)| real.get(key).is_some_and(|real| is_within(value, real)))
        }
        _ => simulated == real,
    }
}

async fn answers_alike() -> Result<(), Failed> {
    let image = Image { serves: Some(Serves::Service(Served::Vault)), ..Image::default() };
    let cluster = Cluster::builder().image("example.test/vault", image).start().await?;
    let pods = Api::<Pod>::default_namespaced(cluster.client());
    let pod = json!({"metadata": {"name": "vault"}, "spec": {"containers": [{"name": "vault", "image": "example.test/vault"}]}});
    pods.create(&Default::default(), &from_value(pod)?).await?;
    await_condition(pods.clone(), "vault", is_pod_running()).await?;
    let simulated = converse(async |token, line, body| {
        let mut forwarder = pods.portforward("vault", &[8200]).await?;
        ask(forwarder.take_stream(8200).ok_or("no stream")?, token, line, body).await
    })
    .await?;
    let vault = RealVault::start().await?;
    let real = converse(async |token, line, body| vault.ask(token, line, body).await).await?;

    let pairs = CONVERSATION.trim().lines().zip(simulated.iter().zip(&real));
    let unlike = pairs.filter(|(_, (simulated, real))| simulated.0 != real.0 || !is_within(&simulated.1, &real.1));
    let unlike: Vec<_> =
        unlike.map(|(line, (simulated, real))| format!("{line}\n  simulated {simulated:?}\n  real {real:?}")).collect();
    if unlike.is_empty() { Ok(()) } else { Err(unlike.join("\n").into()) }
}

async fn step_keeps() -> Result<(), Failed> {
    let (vault, cluster) = (RealVault::start().await?, Cluster::start().await);
    let (listener, secrets) = (cluster.listen().await?, Api::<Secret>::default_namespaced(cluster.client()));
    let mut options = Options { kubeconfig: Some(listener.kubeconfig().into()), ..Options::default() };
    (options.policy.patience, options.policy.journal) = (Duration::ZERO.into(), false);
    let run = async |values: Value| -> Result<Report, Failed> {
        let step = json!({"url": format!("http://127.0.0.1:{}", vault.port), "values": {"apps/dns": values}});
        let plan = Source::new("plan", &json!({"steps": [{"name": "vault", "vault": step}]}).to_string());
        Ok(engine::run(Arc::new(System::new(drop)), &Plan::parse(&plan, "".as_ref())?, &options).await)
    };
    assert_eq!(run(json!({"token": "first"})).await?.failures, []);
    let keys = secrets.get("vault-keys").await?.data.unwrap_or_default();
    assert_eq!(keys.len(), 6);
    let root = String::from_utf8(keys["root-token"].0.clone())?;
    let read =
        async || Ok::<_, Failed>(vault.ask(&root, "GET secret/data/apps/dns", &Value::Null).await?.1["data"].take());
    assert_eq!(read().await?["data"], json!({"token": "first"}));

    vault.ask(&root, "PUT secret/data/apps/dns", &json!({"data": {"token": "rotated"}})).await?;
    assert_eq!(vault.ask(&root, "PUT sys/seal", &Value::Null).await?.0, 204);
    assert_eq!(vault.ask("", "PUT sys/unseal", &json!({"key": "a7".repeat(33)})).await?.1["progress"], 1);
    for _ in 0..2 {
        assert_eq!(run(json!({"token": "first", "zone": "added"})).await?.failures, []);
        let entry = read().await?;
        assert_eq!(entry["data"], json!({"token": "rotated", "zone": "added"}));
        assert_eq!(entry["metadata"]["version"], 3);
    }

    secrets.delete("vault-keys", &Default::default()).await?;
    let report = run(json!({})).await?;
    assert_eq!(report.failures[0].cause, Cause::VaultKeysLost);
    assert!(report.to_string().contains("already initialised, but its keys are not in secret/vault-keys"), "{report}");
    assert_eq!(read().await?["metadata"]["version"], 3);
    Ok(())
}
