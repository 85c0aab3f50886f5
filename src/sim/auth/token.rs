//! Service account tokens, which are JWTs.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use jiff::Timestamp;
use ring::hmac;

use super::User;
use crate::sim::{
    field_error::FieldError,
    json::{Json, Str, format_str, json},
    resource::{NODES, PODS, Resource, SECRETS, SERVICE_ACCOUNTS},
    status::{Result, Status},
    world::World,
};

/// Also the audience that the API server answers to.
const ISSUER: &str = "https://kubernetes.default.svc";
const LEGACY_ISSUER: &str = "kubernetes/serviceaccount";
const LEGACY_CLAIM: &str = "kubernetes.io/serviceaccount";
/// How long a token outlives its expiry, or the deletion of what it is bound to.
const LEEWAY_SECONDS: i64 = 60;

/// What a valid token says.
pub struct Bearer {
    pub user: User,
    pub audiences: Vec<Json>,
}

fn key(world: &World) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, &world.config.token_key)
}

fn sign(world: &World, claims: &Json) -> String {
    let signed =
        format!("{}.{}", BASE64.encode(r#"{"alg":"HS256","kid":"kubesquall"}"#), BASE64.encode(claims.to_vec()));
    format!("{signed}.{}", BASE64.encode(hmac::sign(&key(world), signed.as_bytes())))
}

/// The token for a Secret of type `kubernetes.io/service-account-token`. It lasts as long as both objects do.
pub fn legacy_token(world: &World, account: &Json, secret: &str) -> String {
    let mut claims =
        json!({"iss": LEGACY_ISSUER, "sub": User::service_account(account.namespace(), account.name()).name});
    let (namespace, name, uid) = (account.namespace(), account.name(), account.uid());
    for (claim, value) in [
        ("namespace", namespace),
        ("secret.name", secret),
        ("service-account.name", name),
        ("service-account.uid", uid),
    ] {
        claims.set(&format!("{LEGACY_CLAIM}/{claim}"), value);
    }
    sign(world, &claims)
}

/// Answers a TokenRequest.
pub fn request_token(world: &mut World, namespace: &str, name: &str, mut request: Json) -> Result<Json> {
    let invalid = |errors: &[FieldError]| Status::invalid("authentication.k8s.io", "TokenRequest", "", errors);
    if !request.name().is_empty() && request.name() != name {
        let detail = "must match the service account name if specified";
        let error = FieldError::invalid("metadata.name", request.name(), detail);
        return Err(Status::invalid("authentication.k8s.io", "TokenRequest", name, &[error]));
    }
    let account = world.store.get(SERVICE_ACCOUNTS, namespace, name).cloned();
    let account = account.ok_or_else(|| Status::not_found(SERVICE_ACCOUNTS, name))?;
    let spec = request.at("spec");
    spec.set_default("boundObjectRef", Json::Null);
    if spec["audiences"].items().is_empty() {
        spec.set("audiences", json!([ISSUER]));
    }
    let lifetime = spec["expirationSeconds"].int();
    if !(600..=1 << 32).contains(&lifetime) {
        let bound = if lifetime < 600 { "less than 10 minutes" } else { "larger than 2^32 seconds" };
        let detail = format!("may not specify a duration {bound}");
        return Err(invalid(&[FieldError::invalid("spec.expirationSeconds", lifetime, &detail)]));
    }
    let mut private = json!({"namespace": namespace, "serviceaccount": reference(&account)});
    if !spec["boundObjectRef"].is_null() {
        bind(world, &account, &spec["boundObjectRef"], &mut private)?;
    }
    let now = world.clock.now();
    let expiry = now.as_second() + lifetime;
    let claims = json!({
        "aud": &spec["audiences"], "exp": expiry, "iat": now.as_second(), "nbf": now.as_second(), "iss": ISSUER,
        "jti": world.new_uid(), "kubernetes.io": private, "sub": User::service_account(namespace, name).name,
    });
    request.set(
        "status",
        json!({"token": sign(world, &claims), "expirationTimestamp": Timestamp::from_second(expiry).ok()}),
    );
    let metadata = request.at("metadata");
    metadata.set("name", name);
    metadata.set("namespace", namespace);
    metadata.set("uid", account.uid());
    metadata.set("creationTimestamp", now);
    Ok(request)
}

fn reference(object: &Json) -> Json {
    json!({"name": object.name(), "uid": object.uid()})
}

fn bind(world: &World, account: &Json, wanted: &Json, private: &mut Json) -> Result<()> {
    let (version, kind, name) = (wanted["apiVersion"].str(), wanted["kind"].str(), wanted["name"].str());
    let (group, version) = version.split_once('/').unwrap_or(("", version));
    let (resource, namespace) = match (group, kind) {
        ("", "Pod") => (PODS, account.namespace()),
        ("", "Secret") => (SECRETS, account.namespace()),
        ("", "Node") => (NODES, ""),
        _ => {
            return Err(Status::bad_request(format!(
                "cannot bind token to object of type {group}/{version}, Kind={kind}"
            )));
        }
    };
    let object = world.store.get(resource, namespace, name).ok_or_else(|| Status::not_found(resource, name))?;
    if kind == "Pod" {
        if object["spec"]["serviceAccountName"] != account.name() {
            let account = account.name();
            let why = format!(
                "cannot bind token for serviceaccount {account:?} to pod running with different serviceaccount name."
            );
            return Err(Status::bad_request(why));
        }
        if let Some(node) = object["spec"]["nodeName"].as_str() {
            private.set("node", world.store.get(NODES, "", node).map_or_else(|| json!({"name": node}), reference));
        }
    }
    if let Some(uid) = wanted["uid"].as_str().filter(|uid| !uid.is_empty() && *uid != object.uid()) {
        let why = format!(
            "the UID in the bound object reference ({uid}) does not match the UID in record. \
             The object might have been deleted and then recreated"
        );
        return Err(Status::conflict(&Resource::new("", kind), name, &why));
    }
    private.set(&kind.to_ascii_lowercase(), reference(object));
    Ok(())
}

/// Checks a token that is meant for one of `audiences`, or for the API server if there are none.
/// The error is empty for what is not one of our tokens at all.
pub fn verify(world: &World, token: &str, audiences: &[Json]) -> Result<Bearer, String> {
    let claims = signed_claims(world, token).ok_or_else(String::new)?;
    let own = [Json::from(ISSUER)];
    let wanted = if audiences.is_empty() { &own } else { audiences };
    let is_legacy = claims["iss"] == LEGACY_ISSUER;
    let offered = if is_legacy { &own } else { claims["aud"].items() };
    let audiences: Vec<Json> = offered.iter().filter(|audience| wanted.contains(audience)).cloned().collect();
    if audiences.is_empty() {
        let listed = |items: &[Json]| items.iter().map(Json::to_string).collect::<Vec<_>>().join(" ");
        return Err(format!(
            "token audiences [{}] is invalid for the target audiences [{}]",
            listed(offered),
            listed(wanted)
        ));
    }
    let user = if is_legacy { legacy_holder(world, &claims) } else { holder(world, &claims) };
    Ok(Bearer { user: user?, audiences })
}

fn signed_claims(world: &World, token: &str) -> Option<Json> {
    let (signed, signature) = token.rsplit_once('.')?;
    hmac::verify(&key(world), signed.as_bytes(), &BASE64.decode(signature).ok()?).ok()?;
    Json::parse(&BASE64.decode(signed.split_once('.')?.1).ok()?).ok()
}

fn holder(world: &World, claims: &Json) -> Result<User, String> {
    let lapsed = world.clock.now().as_second() - LEEWAY_SECONDS;
    if claims["exp"].int() < lapsed {
        return Err("service account token has expired".into());
    }
    let private = &claims["kubernetes.io"];
    let (namespace, account) = (private["namespace"].str(), &private["serviceaccount"]);
    let stands = |resource, namespace, claim: &Json| {
        world.store.get(resource, namespace, claim["name"].str()).is_some_and(|object| {
            let deleted = object["metadata"]["deletionTimestamp"].as_time();
            claim["uid"] == object.uid() && deleted.is_none_or(|time| time.as_second() >= lapsed)
        })
    };
    let name = account["name"].str();
    if world.store.get(SERVICE_ACCOUNTS, namespace, name).is_none() {
        return Err(Status::not_found(SERVICE_ACCOUNTS, name).message);
    }
    // A pod's token names its node only for information.
    let node = if private["pod"].is_null() { &private["node"] } else { &Json::Null };
    let bonds = [
        (SERVICE_ACCOUNTS, namespace, account),
        (SECRETS, namespace, &private["secret"]),
        (PODS, namespace, &private["pod"]),
        (NODES, "", node),
    ];
    if !bonds.into_iter().all(|(resource, namespace, claim)| claim.is_null() || stands(resource, namespace, claim)) {
        return Err("service account token has been invalidated".into());
    }
    let mut user = User { uid: account["uid"].str().into(), ..User::service_account(namespace, name) };
    user.extra
        .insert("authentication.kubernetes.io/credential-id".into(), vec![format_str!("JTI={}", claims["jti"].str())]);
    for kind in ["pod", "node"] {
        for (field, value) in private[kind].entries() {
            user.extra.insert(format_str!("authentication.kubernetes.io/{kind}-{field}"), vec![Str::from(value.str())]);
        }
    }
    Ok(user)
}

fn legacy_holder(world: &World, claims: &Json) -> Result<User, String> {
    let claim = |name: &str| claims[format!("{LEGACY_CLAIM}/{name}").as_str()].str();
    let (namespace, name, uid) = (claim("namespace"), claim("service-account.name"), claim("service-account.uid"));
    let live = |resource, name| world.store.get(resource, namespace, name).filter(|object| !object.is_deleting());
    live(SECRETS, claim("secret.name"))
        .and(live(SERVICE_ACCOUNTS, name))
        .filter(|account| account.uid() == uid)
        .map(|_| User { uid: uid.into(), ..User::service_account(namespace, name) })
        .ok_or_else(|| "Token has been invalidated".into())
}
