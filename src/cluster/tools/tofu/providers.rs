//! What each type of resource does to the world.

use serde_json::{Value, json};

use super::{Error, Process, Result, dial_error, expression::as_text};

const FILES: [&str; 2] = ["local_file", "local_sensitive_file"];

/// A type of the vault provider.
struct VaultKind {
    name: &'static str,
    /// Its path in Vault is this, and then the value of `key`.
    prefix: &'static str,
    key: &'static str,
    /// The attributes that are sent, and read back.
    fields: &'static [&'static str],
}

const VAULT_KINDS: [VaultKind; 4] = [
    VaultKind { name: "vault_mount", prefix: "sys/mounts/", key: "path", fields: &["type", "description", "options"] },
    VaultKind { name: "vault_auth_backend", prefix: "sys/auth/", key: "path", fields: &["type", "description"] },
    VaultKind { name: "vault_policy", prefix: "sys/policies/acl/", key: "name", fields: &["policy"] },
    VaultKind { name: "vault_generic_endpoint", prefix: "", key: "path", fields: &[] },
];

pub struct Resource<'a> {
    pub process: &'a Process<'a>,
    pub kind: &'a str,
    pub attributes: &'a Value,
}

impl Resource<'_> {
    fn in_vault(&self) -> Result<&'static VaultKind> {
        VAULT_KINDS
            .iter()
            .find(|kind| kind.name == self.kind)
            .ok_or_else(|| Error::Gap(format!("the resource {}", self.kind)))
    }

    fn file(&self) -> Option<std::path::PathBuf> {
        FILES.contains(&self.kind).then(|| self.process.path(&as_text(&self.attributes["filename"])))
    }

    /// The attributes of a resource that is known only by its id.
    pub fn imported(&self, id: &str) -> Result<Value> {
        Ok(json!({self.in_vault()?.key: id}))
    }

    /// Whether getting to `wanted` takes a new object.
    pub fn must_be_replaced(&self, wanted: &Value) -> bool {
        let differs = |name: &str| self.attributes[name] != wanted[name];
        match self.in_vault() {
            Ok(kind) => differs(kind.key) || differs("type"),
            Err(_) => self.file().is_some() || differs("triggers_replace"),
        }
    }

    /// Its attributes as the world has them; none if it is gone.
    pub async fn refresh(&self) -> Result<Option<Value>> {
        let mut attributes = self.attributes.clone();
        if let Some(path) = self.file() {
            let is_intact =
                self.process.host.read(&path).is_ok_and(|found| found == as_text(&attributes["content"]).as_bytes());
            return Ok(is_intact.then_some(attributes));
        } else if self.kind == "terraform_data" || attributes["disable_read"] == true {
            return Ok(Some(attributes));
        }
        let Some(found) = self.ask_vault("GET", Value::Null).await? else { return Ok(None) };
        for field in self.in_vault()?.fields.iter().filter(|field| !found["data"][field].is_null()) {
            if found["data"][field] != "" || attributes.get(field).is_some() {
                attributes[field] = found["data"][field].clone();
            }
        }
        Ok(Some(attributes))
    }

    pub async fn write(&self, is_new: bool) -> Result<()> {
        if let Some(path) = self.file() {
            let content =
                self.attributes["content"].as_str().ok_or_else(|| Error::Gap("a file without `content`".into()))?;
            return Ok(self.process.host.write_private(&path, content.as_bytes())?);
        } else if self.kind == "terraform_data" {
            return Ok(());
        }
        let body = match self.in_vault()?.fields {
            [] => serde_json::from_str(&as_text(&self.attributes["data_json"])).unwrap_or_default(),
            ["type", ..] if !is_new => return Err(Error::Gap(format!("tuning a {}", self.kind))),
            fields => fields.iter().filter_map(|field| Some((*field, self.attributes.get(field)?.clone()))).collect(),
        };
        self.ask_vault("PUT", body).await.map(drop)
    }

    pub async fn delete(&self) -> Result<()> {
        match self.file() {
            Some(path) => Ok(self.process.host.remove(&path)?),
            None if self.kind == "terraform_data" || self.attributes["disable_delete"] == true => Ok(()),
            None => self.ask_vault("DELETE", Value::Null).await.map(drop),
        }
    }

    /// None if a GET finds nothing there.
    async fn ask_vault(&self, method: &str, body: Value) -> Result<Option<Value>> {
        let kind = self.in_vault()?;
        let [address, token] =
            ["VAULT_ADDR", "VAULT_TOKEN"].map(|name| self.process.variable(name).unwrap_or_default());
        let url =
            format!("{}/v1/{}{}", address.trim_end_matches('/'), kind.prefix, as_text(&self.attributes[kind.key]));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let answer = self.process.call(method, &url, &[("x-vault-token", &token)], body).await;
        let answer = answer.map_err(|error| Error::said("error talking to Vault", dial_error(&error)))?;
        match answer.status().as_u16() {
            200..300 => Ok(Some(serde_json::from_slice(answer.body()).unwrap_or_default())),
            400 | 404 if method == "GET" => Ok(None),
            code => {
                let errors = String::from_utf8_lossy(answer.body());
                Err(Error::said("Error making API request.", format!("Code: {code}. Errors: {errors}")))
            }
        }
    }
}
