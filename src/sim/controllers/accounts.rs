//! What service accounts need: a default one in each namespace, the cluster's CA, and tokens in Secrets.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{agenda::Topic, context::Context};
use crate::{
    request::{RequestInfo, Verb},
    sim::{
        auth,
        json::{Json, Str, format_str, json},
        resource::{CONFIG_MAPS, Key, SECRETS, SERVICE_ACCOUNTS},
        status::Result,
    },
};

pub const ROOT_CA: &str = "kube-root-ca.crt";
pub const TOKEN_TYPE: &str = "kubernetes.io/service-account-token";
const ACCOUNT_UID: &str = "kubernetes.io/service-account.uid";
const ROOT_CA_DESCRIPTION: &str = "Contains a CA bundle that can be used to verify the kube-apiserver when using \
    internal endpoints such as the internal service IP or kubernetes.default.svc. No other usage is guaranteed across \
    distributions of Kubernetes clusters.";

pub fn ensure_default(cx: &mut Context, namespace: &Json) -> Result<()> {
    if namespace.is_deleting() || cx.world.store.get(SERVICE_ACCOUNTS, namespace.name(), "default").is_some() {
        return Ok(());
    }
    cx.create(SERVICE_ACCOUNTS, json!({"metadata": {"name": "default", "namespace": namespace.name()}})).map(drop)
}

pub fn publish_root_ca(cx: &mut Context, namespace: &Json) -> Result<()> {
    if namespace.is_deleting() {
        return Ok(());
    }
    let present = cx.world.store.get(CONFIG_MAPS, namespace.name(), ROOT_CA).cloned();
    let mut map =
        present.clone().unwrap_or_else(|| json!({"metadata": {"name": ROOT_CA, "namespace": namespace.name()}}));
    map.set("data", json!({"ca.crt": &cx.world.config.root_ca}));
    map.at("metadata").at("annotations").set_default("kubernetes.io/description", ROOT_CA_DESCRIPTION);
    if present.is_some() { cx.update(CONFIG_MAPS, map) } else { cx.create(CONFIG_MAPS, map) }.map(drop)
}

pub fn fill_token(cx: &mut Context, secret: &Json) -> Result<()> {
    let annotations = secret.annotations();
    let account =
        cx.watched(SERVICE_ACCOUNTS, secret.namespace(), annotations["kubernetes.io/service-account.name"].str());
    let is_meant = |account: &Json| annotations[ACCOUNT_UID].as_str().is_none_or(|uid| uid == account.uid());
    let Some(account) = account.filter(is_meant) else { return cx.delete(SECRETS, secret) };
    let mut filled = secret.clone();
    filled.at("metadata").at("annotations").set(ACCOUNT_UID, account.uid());
    let data = filled.at("data");
    data.set("ca.crt", BASE64_STANDARD.encode(&cx.world.config.root_ca));
    data.set_default("namespace", BASE64_STANDARD.encode(secret.namespace()));
    if data["token"].str().is_empty() {
        data.set("token", BASE64_STANDARD.encode(auth::legacy_token(cx.world, &account, secret.name())));
    }
    cx.update(SECRETS, filled).map(drop)
}

impl Context<'_> {
    /// If the simulator may guess: an account under which a container has started, and that may create `object` but
    /// not `unless`. While there is none, the task runs again when there may be.
    pub fn presumed_maker(&mut self, object: &Key, unless: Option<&Key>) -> Option<Str> {
        if !self.world.config.assume {
            return None;
        }
        let maker = self.world.runtime.started_accounts.iter().find(|(namespace, name)| {
            let may_create = |object: &Key| auth::account_may(self.world, namespace, name, &creation(object));
            may_create(object) && !unless.is_some_and(may_create)
        });
        let maker = maker.map(|(namespace, name)| format_str!("{namespace}/{name}"));
        if maker.is_none() {
            self.watch(Topic::Rights);
        }
        maker
    }
}

fn creation(object: &Key) -> RequestInfo {
    RequestInfo {
        verb: Verb::Create,
        group: object.resource.group.clone(),
        version: "v1".into(),
        resource: object.resource.plural.clone(),
        subresource: Str::default(),
        namespace: object.namespace.clone(),
        name: object.name.clone(),
    }
}
