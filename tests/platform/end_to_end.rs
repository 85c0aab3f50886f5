//! `kubesquall bootstrap platform` against real programs, a real API server and a real kubelet.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    sync::mpsc,
    thread,
    time::Duration,
};

use kubesquall::engine::Plan;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use serde_json::Value;

use crate::{
    servers::{self, wait_until},
    support::{Running, kubectl, object, secret, succeeding},
    world::World,
};

const KILLS: usize = 20;

#[test]
#[ignore = "needs the real programs and a real node"]
fn whole() {
    let world = World::start();
    let said = succeeding(&mut world.bootstrap());
    println!("{said}");
    assert_is_a_platform(&world);
    for secret in secret("-n vault vault-keys").values().chain([&world.gitea.token]) {
        assert!(!said.contains(secret));
    }

    vault("kv patch secret/git token=rotated");
    let before = versions(&world);
    succeeding(&mut world.bootstrap());
    assert_eq!(versions(&world), before);
    assert_eq!(vault("kv get secret/git")["data"]["data"]["token"], "rotated");

    println!("{}", succeeding(world.bootstrap().args(["--destroy", "--yes"])));
    assert_eq!(kubectl("get applications -A -o name") + &kubectl("get statefulsets -A -o name"), "");
    assert_eq!(gitea(&world, "orgs/acme/repos").len(), 0);
}

#[test]
#[ignore = "needs the real programs and a real node"]
fn killed() {
    let seed = std::env::var("KUBESQUALL_SEED").map_or(0, |seed| seed.parse().unwrap());
    let (world, plan, mut rng) =
        (World::start(), Plan::built_in("platform").unwrap().unwrap(), fastrand::Rng::with_seed(seed));
    let mut steps = rng.choose_multiple(plan.steps().enumerate(), KILLS);
    steps.sort_unstable();
    for (_, step) in steps {
        // From a millisecond, which is inside a quick step, to two seconds, which is inside a slow one.
        let delay = Duration::from_millis(2_f64.powf(rng.f64() * 11.0) as u64);
        // A run that ends before its kill is made again, and killed sooner.
        let mut delays = std::iter::successors(Some(delay), |delay| Some(*delay / 8)).take(8);
        println!("killed in {step}, after: {}", delays.find_map(|delay| kill_during(&world, step, delay)).unwrap());
    }
    succeeding(&mut world.bootstrap());
    assert_is_a_platform(&world);
}

/// Starts a run, kills it `delay` after it has begun `step`, and gives its last line; none if it had ended by then.
fn kill_during(world: &World, step: &str, delay: Duration) -> Option<String> {
    let mut run = Running(world.bootstrap().stdout(Stdio::inherit()).stderr(Stdio::piped()).spawn().unwrap());
    let ((sender, lines), progress) = (mpsc::channel(), BufReader::new(run.0.stderr.take().unwrap()));
    thread::spawn(move || progress.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let start = lines.iter().find(|line| line.ends_with(&format!("step {step} running")));
    let start = start.unwrap_or_else(|| panic!("the run ended before {step}"));
    thread::sleep(delay);

    // No rerun can make up for a kill while Vault's keys are on their way, so that one moment is let pass.
    let (process, mut is_alive) = (Pid::from_child(&run.0), true);
    wait_until("Vault's keys", || {
        kill_process(process, Signal::STOP).unwrap();
        let changes = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        is_alive = waitid(WaitId::Pid(process), changes).unwrap().unwrap().stopped();
        let journal = fs::read_to_string(world.home.path().join("state/journal")).unwrap_or_default();
        let is_awaiting_keys = is_alive && journal.contains("initialise Vault") && !journal.contains("root_token");
        kill_process(process, if is_awaiting_keys { Signal::CONT } else { Signal::KILL }).unwrap();
        !is_awaiting_keys
    });
    assert!(is_alive || run.0.wait().unwrap().success(), "the run failed after {step} had begun");
    is_alive.then(|| lines.try_iter().last().unwrap_or(start))
}

/// Runs Vault's own client in its first pod.
fn vault(command: &str) -> Value {
    let token = &secret("-n vault vault-keys")["root-token"];
    let settings = format!("VAULT_ADDR=http://127.0.0.1:8200 VAULT_FORMAT=json VAULT_TOKEN={token}");
    serde_json::from_str(&kubectl(&format!("-n vault exec vault-0 -- env {settings} vault {command}"))).unwrap()
}

fn gitea(world: &World, path: &str) -> Vec<Value> {
    serde_json::from_value(world.gitea.api("GET", path, &Value::Null).1).unwrap()
}

/// What changes whenever something is written.
fn versions(world: &World) -> Vec<String> {
    let objects = "get -A secrets,configmaps,namespaces -o jsonpath={.items[*].metadata.resourceVersion}";
    let specs =
        "get -A deployments,statefulsets,jobs -o jsonpath={.items[*].metadata.uid}{.items[*].metadata.generation}";
    let states =
        ["git", "cluster", "vault", "users"].map(|name| world.minio.s3("GET", &format!("state/{name}.tfstate"), "").1);
    let serials = states.map(|state| serde_json::from_str::<Value>(&state).unwrap()["serial"].to_string());
    let head = gitea(world, "repos/acme/gitops/commits")[0]["sha"].to_string();
    [kubectl(objects), kubectl(specs), head, vault("kv get secret/git")["data"].to_string()]
        .into_iter()
        .chain(serials)
        .collect()
}

fn assert_is_a_platform(world: &World) {
    let applications = object("-n argocd applications")["items"].as_array().unwrap().clone();
    for status in applications.iter().map(|application| &application["status"]) {
        assert_eq!([&status["sync"]["status"], &status["health"]["status"]], ["Synced", "Healthy"]);
    }
    let objects = applications.iter().map(|application| application["status"]["resources"].as_array().unwrap().len());
    assert!(objects.sum::<usize>() >= 150);
    assert_eq!(object("-n console job/console-migrate")["status"]["succeeded"], 1);
    assert_eq!(object("-n platform configmap/record")["data"]["domain"], "example.test");
    assert_eq!(
        kubectl("-n argocd get secrets -l owner=helm -o jsonpath={.items[*].metadata.labels.status}"),
        "deployed"
    );

    assert_eq!(vault("operator raft list-peers")["data"]["config"]["servers"].as_array().unwrap().len(), 3);
    let git = &vault("kv get secret/git")["data"];
    assert_eq!((&git["data"]["token"], &git["metadata"]["version"]), (&world.gitea.token.as_str().into(), &1.into()));
    assert_eq!(vault("read auth/userpass/users/kbot")["data"]["token_policies"][0], "platform-admin");

    let mut teams: Vec<Value> = gitea(world, "orgs/acme/teams").iter().map(|team| team["name"].clone()).collect();
    teams.sort_by_key(Value::to_string);
    assert_eq!(teams, ["Owners", "admins", "developers"]);
    assert_eq!(gitea(world, "repos/acme/gitops/commits").len(), 1);
    assert_eq!(gitea(world, &format!("users/{}/keys", servers::USER)).len(), 1);
    let states = world.minio.s3("GET", "state?list-type=2", "").1;
    assert_eq!((states.matches(".tfstate<").count(), states.matches(".tflock").count()), (4, 0), "{states}");
}
