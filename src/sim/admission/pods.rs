//! The plugins that complete a pod: ServiceAccount, Priority, DefaultTolerationSeconds and RuntimeClass.
//!
//! Each error is the reason for a refusal.

use std::sync::LazyLock;

use crate::sim::{
    json::{Json, format_str, json},
    kinds::pod::amounts,
    kinds::syntax,
    resource::{PRIORITY_CLASSES, RUNTIME_CLASSES, SERVICE_ACCOUNTS},
    world::World,
};

const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";
const LIMITS_SECRETS: &str = "kubernetes.io/enforce-mountable-secrets";
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub fn service_account(world: &mut World, namespace: &str, pod: &mut Json) -> Result<(), String> {
    if !pod.annotations()["kubernetes.io/config.mirror"].is_null() {
        return check_mirror(&pod["spec"]).map_err(|what| format!("a mirror pod may not {what}"));
    }
    let spec = pod.at("spec");
    spec.set_default("serviceAccountName", "default");
    spec.set("serviceAccount", spec["serviceAccountName"].clone());
    let name = spec["serviceAccountName"].str();
    let account = world.store.get(SERVICE_ACCOUNTS, namespace, name).cloned().ok_or_else(|| {
        let why = unaskable(name).unwrap_or(format!("serviceaccount {name:?} not found"));
        format!("error looking up service account {namespace}/{name}: {why}")
    })?;
    if spec
        .get("automountServiceAccountToken")
        .or(account.get("automountServiceAccountToken"))
        .is_none_or(Json::is_true)
    {
        mount_token(world, spec);
    }
    if spec["imagePullSecrets"].items().is_empty() {
        spec.set_or_remove("imagePullSecrets", &account["imagePullSecrets"]);
    }
    let is_limited = account.annotations()[LIMITS_SECRETS] == "true";
    let is_listed = |list: &str, name: &Json| account[list].items().iter().any(|secret| secret["name"] == *name);
    match is_limited.then(|| secret_uses(spec)).into_iter().flatten().find(|(list, name, _)| !is_listed(list, name)) {
        Some((list, name, user)) => {
            let (account, kind) = (account.name(), list.trim_end_matches('s'));
            Err(format!(
                "{user}={name} is not allowed because service account {account} does not reference that {kind}"
            ))
        }
        None => Ok(()),
    }
}

/// The warning for an account that starts to limit its pods' Secrets.
pub fn limit_warning(account: &Json, old: Option<&Json>) -> Option<String> {
    let limits = |account: &Json| account.annotations().get(LIMITS_SECRETS).is_some();
    let advice = "deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets";
    (limits(account) && !old.is_some_and(limits)).then(|| format!("metadata.annotations[{LIMITS_SECRETS}]: {advice}"))
}

fn check_mirror(spec: &Json) -> Result<(), &'static str> {
    let mut sources = spec["volumes"].items().iter().flat_map(|volume| volume["projected"]["sources"].items());
    if !spec["serviceAccountName"].is_null() {
        Err("reference service accounts")
    } else if !secret_uses(spec).is_empty() {
        Err("reference secrets")
    } else if sources.any(|source| !source["serviceAccountToken"].is_null()) {
        Err("use ServiceAccountToken volume projections")
    } else {
        Ok(())
    }
}

/// Each Secret that a pod names: the list of an account that would permit it, its name, and what uses it.
fn secret_uses(spec: &Json) -> Vec<(&'static str, &Json, String)> {
    let volumes = spec["volumes"].items().iter().filter_map(|volume| volume["secret"].get("secretName"));
    let mut uses: Vec<_> = volumes.map(|name| ("secrets", name, "volume with secret.secretName".into())).collect();
    for (list, called) in [("initContainers", "init container"), ("containers", "container")] {
        for container in spec[list].items() {
            let variables = container["env"].items().iter().filter_map(|variable| {
                Some((variable["valueFrom"]["secretKeyRef"].get("name")?, format!("envVar {}", variable["name"].str())))
            });
            let sources = container["envFrom"].items().iter().filter_map(|source| source["secretRef"].get("name"));
            uses.extend(variables.chain(sources.map(|name| (name, "envFrom".into()))).map(|(name, how)| {
                (
                    "secrets",
                    name,
                    format!("{called} {} with {how} referencing secret.secretName", container["name"].str()),
                )
            }));
        }
    }
    let pulls = spec["imagePullSecrets"].items().iter().enumerate();
    uses.extend(
        pulls.map(|(index, secret)| ("imagePullSecrets", &secret["name"], format!("imagePullSecrets[{index}].name"))),
    );
    uses
}

fn mount_token(world: &mut World, spec: &mut Json) {
    let present = spec["volumes"]
        .items()
        .iter()
        .map(|volume| &volume["name"])
        .find(|name| name.str().starts_with(TOKEN_VOLUME_PREFIX));
    let has_volume = present.is_some();
    let name = present.cloned().unwrap_or_else(|| format_str!("{TOKEN_VOLUME_PREFIX}{}", world.new_suffix(5)).into());
    let mount = json!({"mountPath": TOKEN_PATH, "name": &name, "readOnly": true});
    let mut is_needed = false;
    for list in ["initContainers", "containers"] {
        for container in spec.get_mut(list).filter(|list| !list.is_null()).into_iter().flat_map(Json::items_mut) {
            if !container["volumeMounts"].items().iter().any(|own| own["mountPath"] == TOKEN_PATH) {
                container.at("volumeMounts").items_mut().push(mount.clone());
                is_needed = true;
            }
        }
    }
    if is_needed && !has_volume {
        spec.at("volumes").items_mut().push(json!({"name": name, "projected": &*TOKEN_PROJECTION}));
    }
}

/// Every pod shares these values.
static TOKEN_PROJECTION: LazyLock<Json> = LazyLock::new(|| {
    let namespace = json!({"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}});
    json!({"defaultMode": 420, "sources": [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {"downwardAPI": {"items": [namespace]}},
    ]})
});

static TOLERATIONS: LazyLock<[Json; 2]> = LazyLock::new(|| {
    ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"]
        .map(|key| json!({"effect": "NoExecute", "key": key, "operator": "Exists", "tolerationSeconds": 300}))
});

pub fn tolerate_node_trouble(spec: &mut Json) {
    for toleration in TOLERATIONS.iter() {
        let covers = |own: &Json| {
            ["key", "effect"].iter().all(|key| own[*key].str().is_empty() || own[*key] == toleration[*key])
        };
        if !spec["tolerations"].items().iter().any(covers) {
            spec.at("tolerations").items_mut().push(toleration.clone());
        }
    }
}

fn default_priority_class(world: &World) -> Option<&Json> {
    world
        .store
        .all(PRIORITY_CLASSES)
        .filter(|class| class["globalDefault"].is_true())
        .min_by_key(|class| class["value"].int())
}

pub fn priority(world: &World, spec: &mut Json) -> Result<(), String> {
    let class = match spec["priorityClassName"].str() {
        "" => default_priority_class(world),
        name => Some(
            world
                .store
                .get(PRIORITY_CLASSES, "", name)
                .ok_or_else(|| format!("no PriorityClass with name {name} was found"))?,
        ),
    };
    spec.set_or_remove("priorityClassName", class.map(Json::name));
    let value = class.map_or(0, |class| class["value"].int());
    let policy = class.and_then(|class| class["preemptionPolicy"].as_str()).unwrap_or("PreemptLowerPriority");
    for (key, what, computed) in [
        ("priority", "integer value of priority", Json::from(value)),
        ("preemptionPolicy", "string value of PreemptionPolicy", policy.into()),
    ] {
        if let Some(given) = spec.get(key).filter(|given| **given != computed) {
            let [given, computed] = [given, &computed].map(|value| value.to_string().replace('"', ""));
            return Err(format!(
                "the {what} ({given}) must not be provided in pod spec; priority admission controller computed {computed} \
                 from the given PriorityClass name"
            ));
        }
        spec.set(key, computed);
    }
    Ok(())
}

/// An update need not repeat what admission computed.
pub fn keep_priority(spec: &mut Json, old: &Json) {
    for key in ["priority", "preemptionPolicy"] {
        if spec[key].is_null() {
            spec.set_or_remove(key, &old[key]);
        }
    }
}

pub fn check_single_default(world: &World, class: &Json) -> Result<(), String> {
    match default_priority_class(world).filter(|other| class["globalDefault"].is_true() && other.name() != class.name())
    {
        Some(other) => {
            Err(format!("PriorityClass {} is already marked as default. Only one default can exist", other.name()))
        }
        None => Ok(()),
    }
}

/// Why the API server's own client will not ask for an object of this name.
pub fn unaskable(name: &str) -> Option<String> {
    let complaints = syntax::path_segment(name);
    match name {
        "" => Some("resource name may not be empty".into()),
        _ => (!complaints.is_empty()).then(|| format!("invalid resource name {name:?}: [{}]", complaints.join(" "))),
    }
}

pub fn runtime_class(world: &World, spec: &mut Json) -> Result<(), String> {
    let class = match spec["runtimeClassName"].as_str() {
        Some(name) => world
            .store
            .get(RUNTIME_CLASSES, "", name)
            .ok_or_else(|| format!("pod rejected: RuntimeClass {name:?} not found"))?,
        None => return Ok(()),
    };
    if let Some(overhead) = class["overhead"].get("podFixed") {
        if spec.get("overhead").is_some_and(|own| amounts(own) != amounts(overhead)) {
            return Err("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead".into());
        }
        spec.set("overhead", overhead);
    }
    for (key, value) in class["scheduling"]["nodeSelector"].entries() {
        if let Some(own) = spec["nodeSelector"].get(key).filter(|own| *own != value) {
            let (value, own) = (value.str(), own.str());
            return Err(format!(
                "conflict: runtimeClass.scheduling.nodeSelector[{key}] = {value}; pod.spec.nodeSelector[{key}] = {own}"
            ));
        }
        spec.at("nodeSelector").set(key, value);
    }
    for toleration in class["scheduling"]["tolerations"].items() {
        if !spec["tolerations"].items().contains(toleration) {
            spec.at("tolerations").items_mut().push(toleration.clone());
        }
    }
    Ok(())
}

pub fn check_overhead(world: &World, spec: &Json) -> Result<(), String> {
    let class = world.store.get(RUNTIME_CLASSES, "", spec["runtimeClassName"].str());
    if spec["overhead"].is_null() || class.is_some_and(|class| !class["overhead"].is_null()) {
        return Ok(());
    }
    Err("pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead".into())
}
