//! `tofu`, with real OpenTofu, MinIO and Vault.

use std::{fs, process::Stdio};

use serde_json::{Value, json};

use crate::{
    Folder, bootstrap, bootstrapping, destroy, finish, read, saving,
    servers::{ACCESS_KEY, SECRET_KEY, Server, curl, provider_mirror, wait_until},
    store::bucket,
};

const COUNTING: &str = r#"
variable "names" { type = set(string) }
variable "password" { sensitive = true }
resource "terraform_data" "each" {
  for_each = var.names
  provisioner "local-exec" { command = "echo ${each.key} >>$LOG" }
}
output "names" { value = var.names }
"#;

/// Holds the apply up, once Vault has its mount and its way to log in, for as long as `$HOLD` is there.
const HOLDING: &str = r#"
resource "terraform_data" "hold" {
  depends_on = [vault_mount.secret, vault_auth_backend.userpass]
  provisioner "local-exec" { command = "touch $HOLD.reached; while test -e $HOLD; do sleep 0.1; done" }
}"#;

#[test]
#[ignore = "needs tofu"]
fn only_changes_are_applied_and_nothing_is_deleted_unasked() {
    let folder = Folder::with(&[("module/main.tf", COUNTING)]);
    let steps = |names: Value, deletes: bool| {
        let env = json!({"LOG": folder.path().join("log")});
        let tofu = json!({
            "module": "module", "variables": {"names": names}, "generate": "password", "env": env, "deletes": deletes
        });
        [json!({"tofu": tofu}), saving("${steps.s0.names} ${steps.s0.password}", "said")]
    };
    let said = [(); 2].map(|()| {
        bootstrap(&folder, &steps(json!(["a"]), false)).assert(0, &[]);
        read(&folder, "said")
    });
    assert!(said[0] == said[1] && said[0].starts_with("[\"a\"] "), "{said:?}");
    bootstrap(&folder, &steps(json!(["b"]), false)).assert(1, &["would delete terraform_data.each[\"a\"]"]);
    assert_eq!(read(&folder, "log"), "a\n");
    bootstrap(&folder, &steps(json!(["b"]), true)).assert(0, &[]);
    assert_eq!(read(&folder, "log"), "a\nb\n");
    assert_eq!(fs::read_dir(folder.path().join("module")).unwrap().count(), 1);
    bootstrap(&folder, &steps(json!({"not": ["a set"]}), true))
        .assert(1, &["tool-fails", "Invalid value for input variable"]);
}

struct World {
    minio: Server,
    vault: Server,
    root_token: String,
    mirror: tempfile::TempDir,
}

impl World {
    fn start() -> Self {
        let (minio, vault, mirror) = (Server::minio(), Server::vault(), provider_mirror());
        let mut world = Self { minio, vault, mirror, root_token: String::new() };
        let keys = world.ask("PUT", "sys/init", json!({"secret_shares": 1, "secret_threshold": 1})).1;
        world.ask("PUT", "sys/unseal", json!({"key": keys["keys"][0]}));
        wait_until("Vault", || world.ask("GET", "sys/health", Value::Null).0 == 200);
        world.root_token = keys["root_token"].as_str().unwrap().into();
        world
    }

    fn ask(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let (token, url) = (format!("x-vault-token: {}", self.root_token), format!("{}/v1/{path}", self.vault.url));
        let (code, said) = curl(&["-H", &token, "-X", method, "-d", &body.to_string(), &url]);
        (code, serde_json::from_str(&said).unwrap_or_default())
    }

    fn applying(&self, folder: &Folder, module: &str, more: Value) -> Value {
        let mut s3 =
            json!({"bucket": "state", "key": module, "region": "us-east-1", "endpoints": {"s3": self.minio.url}});
        for switch in
            "use_path_style use_lockfile skip_credentials_validation skip_requesting_account_id skip_metadata_api_check"
                .split(' ')
        {
            s3[switch] = json!(true);
        }
        let env = json!({
            "AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "VAULT_ADDR": self.vault.url, "VAULT_TOKEN": self.root_token, "HOLD": folder.path().join("hold"),
        });
        let mut tofu = json!({"module": module, "plugins": self.mirror.path(), "backend": {"s3": s3}, "env": env});
        json_patch::merge(&mut tofu, &more);
        json!({"tofu": tofu})
    }
}

#[test]
#[ignore = "needs tofu, minio and vault"]
fn a_killed_apply_is_taken_up_and_what_is_not_ours_is_left() {
    let (vault, users) = (
        include_str!("../../platform/terraform/vault/main.tf.json"),
        include_str!("../../platform/terraform/users/main.tf.json"),
    );
    let folder = Folder::with(&[
        ("vault/main.tf.json", vault),
        ("vault/hold.tf", HOLDING),
        ("users/main.tf.json", users),
        ("hold", ""),
    ]);
    let world = World::start();
    let adopt = json!({"vault_mount.secret": "secret", "vault_auth_backend.userpass": "userpass"});
    let steps = [
        bucket(&world.minio, "state", json!({})),
        world.applying(&folder, "vault", json!({"adopt": adopt})),
        world.applying(&folder, "users", json!({"variables": {"bot": "kbot"}, "generate": "bot_password"})),
        saving("${steps.s2.bot_password}", "password"),
    ];
    let logs_in = |password: &str| world.ask("PUT", "auth/userpass/login/kbot", json!({"password": password})).0 == 200;

    world.ask("PUT", "sys/mounts/secret", json!({"type": "kv", "options": {"version": "2"}}));
    bootstrap(&folder, &steps).assert(1, &["leftover", "vault_mount.secret"]);
    world.ask("DELETE", "sys/mounts/secret", Value::Null);

    let mut engine = bootstrapping(&folder, &steps, "").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the apply", || folder.path().join("hold.reached").exists() || engine.try_wait().unwrap().is_some());
    engine.kill().and_then(|()| engine.wait()).unwrap();
    fs::remove_file(folder.path().join("hold")).unwrap();
    let (code, our_lock) = world.minio.s3("GET", "state/vault.tflock", "");
    assert_eq!(code, 200);
    assert!(!world.minio.s3("GET", "state/vault", "").1.contains("\"type\":\"vault_mount\""));

    let mut their_lock: Value = serde_json::from_str(&our_lock).unwrap();
    their_lock["Who"] = json!("colleague@elsewhere");
    world.minio.s3("PUT", "state/vault.tflock", &their_lock.to_string());
    finish(&mut bootstrapping(&folder, &steps, "--policy '{retry-limit: 0s}'"))
        .assert(1, &["locked by colleague@elsewhere"]);
    world.minio.s3("PUT", "state/vault.tflock", &our_lock);

    bootstrap(&folder, &steps).assert(0, &[]);
    assert!(logs_in(&read(&folder, "password")));
    let states = || ["state/vault", "state/users"].map(|key| world.minio.s3("GET", key, ""));
    let before = states();
    world.ask("PUT", "auth/userpass/users/kbot/password", json!({"password": "rotated"}));
    bootstrap(&folder, &steps).assert(0, &[]);
    assert!(logs_in("rotated") && states() == before);

    destroy(&folder, &steps).assert(0, &[]);
    assert_eq!(
        (world.ask("GET", "sys/mounts/secret", Value::Null).0, world.minio.s3("GET", "state", "").0),
        (400, 404)
    );
}
