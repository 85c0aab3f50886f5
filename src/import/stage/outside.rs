//! What is around the cluster: credential plugins, tools, services and Vault.
//!
//! A program's name comes from the lists here and never from the report, so no text of a report becomes a command.

use serde_json::{Value, json};

use super::{Draft, Facts, facts::dotted, sample};
use crate::{cause::Cause, cloud::Cloud, import::pattern::pattern};

/// A name stands before those that are part of it.
const PLUGINS: [&str; 19] = [
    "gke-gcloud-auth-plugin",
    "aws-iam-authenticator",
    "heptio-authenticator-aws",
    "argocd-k8s-auth",
    "aws-vault",
    "kubelogin",
    "gardenlogin",
    "ack-ram-tool",
    "linode-cli",
    "pinniped",
    "rancher",
    "gcloud",
    "doctl",
    "aws",
    "oci",
    "tsh",
    "scw",
    "az",
    "yc",
];

const TOOLS: [&str; 9] =
    ["terragrunt", "terraform", "tofu", "kustomize", "helm", "git", "k3d", "eksctl", "ansible-playbook"];

/// What the simulated service serves, and its SHA-256.
const DOWNLOAD: (&str, &str) = ("the tool", "6866d28d44ec66b4dc63a7183b503b39881d59d928c53edff3c5096853a659e4");

fn first_named(names: &[&'static str], text: &str) -> Option<&'static str> {
    let words: Vec<&str> = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').collect();
    names.iter().copied().find(|name| words.contains(name))
}

pub fn plugin(draft: &mut Draft, cause: Cause, facts: Facts<'_>) {
    let reported = facts.get(pattern!(concat!(
        r#"executable (?:\S*[/\\])?([\w.-]+) (?:not found|failed)|exec: "([\w.-]+)"|fork/exec \S*/([\w.-]+):"#,
        r"|spawn\w* (\S+) ENOENT",
    )));
    let known = match reported {
        Some(reported) => first_named(&PLUGINS, reported),
        None => first_named(&PLUGINS[..13], facts.text).or((draft.cloud.name == "digitalocean").then_some("doctl")),
    };
    let of_cloud = draft.cloud.plugin().map(|plugin| plugin.command.clone()).filter(|_| reported.is_none());
    let command = known.map(String::from).or(of_cloud).unwrap_or_else(|| "credential-plugin".into());
    if let Some(reported) = reported.filter(|_| known.is_none()) {
        draft.notes.push(format!("`{command}` stands for `{reported}`"));
    }
    let has_it = |cloud: &&Cloud| cloud.plugin().is_some_and(|plugin| plugin.command == command);
    match Cloud::all().iter().find(has_it).filter(|cloud| [&cloud.name, "generic"].contains(&draft.cloud.name.as_str()))
    {
        Some(cloud) => draft.cloud = cloud.clone(),
        None => {
            let is_amazons = draft.cloud.name == "generic" && command.contains("aws");
            let name = if is_amazons { "aws" } else { &draft.cloud.name };
            draft.profile =
                Some(json!({"name": name, "credential": {"exec": {"command": command, "token-lifetime": "1h"}}}));
        }
    }
    let mut parameters = Value::Null;
    match cause {
        Cause::ExecFails => {
            let code = facts
                .get(pattern!(r"exit (?:code|status):? ([1-9]\d{0,2})\b"))
                .and_then(|code| code.parse::<u8>().ok());
            code.into_iter().for_each(|code| draft.says(format!("exit code {code}")));
            parameters = json!({"code": code, "stderr": facts.line_before("getting credentials")});
        }
        Cause::ExecOldVersion => {
            draft.says("v1alpha1");
            parameters = json!({"found-in": facts.has(&["invalid apiVersion"]).then_some("kubeconfig")});
        }
        Cause::ExecMissing if draft.profile.is_none() => draft.engine["cloud-tokens"] = false.into(),
        Cause::TokenExpires => draft.engine["refresh-credentials"] = false.into(),
        _ => {}
    }
    if cause != Cause::TokenExpires {
        draft.says(format!("`{command}`"));
    }
    draft.lasting(cause, parameters);
    draft.without_retries();
    draft.installs(sample::reported(facts));
}

pub fn tool(draft: &mut Draft, facts: Facts<'_>) {
    let program = first_named(&TOOLS, facts.said).unwrap_or("tofu");
    let code =
        facts.get(pattern!(r"(?:status|code):? ([1-9]\d{0,2})\b")).and_then(|code| code.parse().ok()).unwrap_or(1u8);
    draft.surroundings["programs"][program] = json!({});
    draft.steps.push(json!({"name": "tool", "run": {"command": [program, "version"], "retry": false}}));
    draft.fault(Cause::ToolFails, json!({"program": program, "code": code, "stderr": facts.line_before("exit")}));
    draft.says(program);
    draft.says(format!("exit code {code}"));
}

pub fn service(draft: &mut Draft, facts: Facts<'_>) {
    let named = facts.get(pattern!(concat!(r"(?:://|lookup |host(?:name)?:? |connect to )", dotted!())));
    let host = named.filter(|host| host.ends_with(char::is_alphabetic)).unwrap_or("service.example.test");
    let ways = [
        (&["no such host", "resolve", "lookup", "name resolution", "not known", "ENOTFOUND"][..], "unresolved"),
        (&["refused", "reset", "EOF"], "refused"),
        (&["timeout", "timed out", "no route", "unreachable"], "hangs"),
        (&["50"], "overloaded"),
    ];
    let how = ways.into_iter().find(|(words, _)| facts.has(words)).map(|(_, how)| how);
    draft.surroundings["services"][host] = json!({"downloads": {"/file": DOWNLOAD.0}});
    let download = json!({"url": format!("https://{host}/file"), "sha256": DOWNLOAD.1, "to": "downloaded"});
    draft.steps.push(json!({"name": "fetch", "download": download}));
    draft.lasting(Cause::ServiceUnavailable, json!({"host": host, "how": how}));
    draft.without_retries();
    draft.says(host);
}

/// A Vault in a pod, and a step that reaches it through a port-forward.
fn use_vault(draft: &mut Draft) {
    draft.surroundings["images"]["example.test/vault"] = json!({"serves": "vault"});
    draft.give(sample::workload("StatefulSet", "vault", "vault", None));
    let step = json!({"pod": "vault-0", "values": {"reported": {"key": "value"}}});
    draft.steps.push(json!({"name": "vault", "namespace": "vault", "vault": step}));
}

pub fn vault(draft: &mut Draft, cause: Cause) {
    use_vault(draft);
    if cause == Cause::PortForwardDrops {
        draft.notes.push("the port-forward goes to a Vault, which is what the simulator can forward to".into());
    }
    draft.without_retries();
    draft.fault(cause, Value::Null);
}

/// The answer to Vault's initialisation is lost, so the next attempt finds it initialised and has no keys.
pub fn vault_keys_lost(draft: &mut Draft) {
    use_vault(draft);
    draft.notes.push("the answer is lost by a port-forward that drops while Vault works on it".into());
    draft.fault(Cause::PortForwardDrops, json!({"after": "1s"}));
    draft.expect = json!({"cause": Cause::VaultKeysLost});
}
