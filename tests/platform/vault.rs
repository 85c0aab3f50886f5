//! The `vault` step with several servers and with a key service, against real Vaults.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    servers::{Server, curl, wait_until},
    support::{bootstrap, kubectl, secret, succeeding},
};

fn ask(server: &Server, token: &str, method: &str, path: &str, body: &str) -> Value {
    let (token, url) = (format!("x-vault-token: {token}"), format!("{}/v1/{path}", server.url));
    serde_json::from_str(&curl(&["-H", &token, "-X", method, "-d", body, &url]).1).unwrap_or_default()
}

/// Runs the step on these servers, with its keys in the Secret `keys`.
fn step(home: &TempDir, keys: &str, servers: &[&Server]) -> Command {
    let followers: Vec<&str> = servers[1..].iter().map(|server| &*server.url).collect();
    let vault =
        json!({"url": servers[0].url, "followers": followers, "keys": keys, "values": {"dns": {"token": "first"}}});
    let plan = home.path().join("plan.yaml");
    std::fs::write(&plan, json!({"steps": [{"name": "vault", "vault": vault}]}).to_string()).unwrap();
    bootstrap(plan, home.path(), &[])
}

#[track_caller]
fn assert_one_open_vault(token: &str, servers: &[&Server]) {
    for server in servers {
        assert_eq!(ask(server, "", "GET", "sys/seal-status", "")["sealed"], false);
        wait_until("a leader", || ask(server, token, "GET", "secret/data/dns", "")["data"]["data"]["token"] == "first");
    }
    let raft = ask(servers[0], token, "GET", "sys/storage/raft/configuration", "");
    assert_eq!(raft["data"]["config"]["servers"].as_array().unwrap().len(), servers.len());
}

#[test]
#[ignore = "needs vault and a real API server"]
fn real_servers_are_joined_by_raft_and_a_key_service_gives_recovery_keys() {
    let (home, first, second) = (TempDir::new().unwrap(), Server::vault(), Server::vault());
    succeeding(&mut step(&home, "shared", &[&first, &second]));
    let keys = secret("shared");
    let token = &keys["root-token"];
    assert_one_open_vault(token, &[&first, &second]);

    // The first server has lost its disk, and the Secret has been deleted.
    let empty = Server::vault();
    kubectl("delete secret shared");
    succeeding(&mut step(&home, "shared", &[&empty, &first, &second]));
    assert_eq!(secret("shared"), keys);
    assert_one_open_vault(token, &[&empty, &first, &second]);

    ask(&first, token, "PUT", "sys/mounts/transit", r#"{"type": "transit"}"#);
    let seal = [
        ("VAULT_SEAL_TYPE", "transit"),
        ("VAULT_ADDR", &first.url),
        ("VAULT_TOKEN", token),
        ("VAULT_TRANSIT_SEAL_KEY_NAME", "unseal"),
        ("VAULT_TRANSIT_SEAL_MOUNT_PATH", "transit/"),
    ];
    let (home, leader, follower) = (TempDir::new().unwrap(), Server::vault_with(&seal), Server::vault_with(&seal));
    for _ in 0..2 {
        succeeding(&mut step(&home, "recovery", &[&leader, &follower]));
    }
    let keys = secret("recovery");
    assert_eq!(keys.keys().filter(|name| name.starts_with("recovery-key-")).count(), 5);
    assert_one_open_vault(&keys["root-token"], &[&leader, &follower]);
}
