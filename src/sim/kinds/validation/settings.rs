//! ConfigMaps and Secrets.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{field::Field, metadata};
use crate::sim::{
    json::{Json, go},
    kinds::syntax,
};

const MOST_BYTES: usize = 1024 * 1024;

/// Checks the keys, and gives the size of the values.
fn contents(data: Field, encoded: bool) -> usize {
    let size = |text: &str| if encoded { text.trim_end_matches('=').len() * 3 / 4 } else { text.len() };
    data.entries().for_each(|(key, _)| data.key(key).spells(key, syntax::config_key));
    data.entries().map(|(_, value)| size(value.str())).sum()
}

fn frozen(object: Field, old: &Json, members: &[&str]) {
    for member in members.iter().filter(|_| old["immutable"].is_true()) {
        let field = object.at(member);
        field.forbidden_if(*field != old[*member], "field is immutable when `immutable` is set");
    }
}

pub fn config_map(map: Field) {
    metadata::standard(map, syntax::dns_subdomain);
    let (text, binary) = (map.at("data"), map.at("binaryData"));
    let mut size = contents(text, false);
    for (key, _) in text.entries().filter(|(key, _)| binary.get(key).is_some()) {
        text.key(key).invalid_as(key, "duplicate of key present in binaryData");
    }
    size += contents(binary, true);
    if size > MOST_BYTES {
        map.key("").too_long(MOST_BYTES);
    }
}

pub fn config_map_update(map: Field, old: &Json) {
    metadata::standard_update(map, old);
    frozen(map, old, &["immutable", "data", "binaryData"]);
    config_map(map);
}

pub fn secret(secret: Field) {
    metadata::standard(secret, syntax::dns_subdomain);
    let data = secret.at("data");
    if contents(data, true) > MOST_BYTES {
        data.too_long(MOST_BYTES);
    }
    let needs = |keys: &[&str]| keys.iter().for_each(|key| data.key(key).required_if(data.get(key).is_none(), ""));
    match secret["type"].str() {
        "kubernetes.io/service-account-token" => {
            let annotations = secret.at("metadata.annotations");
            let account = annotations.key("kubernetes.io/service-account.name");
            account.required_if(account.is_blank(), "");
        }
        "kubernetes.io/dockercfg" => registry_login(data.key(".dockercfg")),
        "kubernetes.io/dockerconfigjson" => registry_login(data.key(".dockerconfigjson")),
        "kubernetes.io/basic-auth" if data.get("username").or(data.get("password")).is_none() => {
            needs(&["username", "password"])
        }
        "kubernetes.io/ssh-auth" => data.key("ssh-privatekey").required_if(data["ssh-privatekey"].str().is_empty(), ""),
        "kubernetes.io/tls" => needs(&["tls.crt", "tls.key"]),
        _ => {}
    }
}

fn registry_login(login: Field) {
    if login.is_null() {
        return login.required("");
    }
    let text = BASE64_STANDARD.decode(login.str()).unwrap_or_default();
    let why = match Json::parse(&text) {
        Ok(Json::Object(_) | Json::Null) => return,
        Ok(other) => {
            format!("json: cannot unmarshal {} into Go value of type map[string]interface {{}}", other.go_kind())
        }
        Err(_) => go::scan(&text).err().unwrap_or_default(),
    };
    login.invalid_as("<secret contents redacted>", &why);
}

pub fn secret_update(object: Field, old: &Json) {
    metadata::standard_update(object, old);
    object.at("type").immutable(&old["type"]);
    frozen(object, old, &["immutable", "data"]);
    secret(object);
}
