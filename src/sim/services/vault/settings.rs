//! What an operator sets up in Vault: described mounts, ways to log in, policies and users. None of them is enforced.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Answer, Vault, refuse};

const DONE: Answer = Some((204, Value::Null));

impl Vault {
    /// None for what is not a setting.
    pub(super) fn serve_settings(&mut self, method: &str, path: &str, body: &Value) -> Answer {
        let path = path.trim_end_matches('/');
        let found = self.settings.get(path).map(|data| (200, json!({"data": data})));
        let is_kv = body["type"] == "kv" && body["options"]["version"] == "2" && body["description"].is_string();
        match (method, &path.splitn(4, '/').collect::<Vec<_>>()[..]) {
            ("GET", _) if found.is_some() => found,
            ("GET", ["sys", "auth", name]) => refuse(400, &format!("No auth engine at {name}/")),
            ("PUT", ["sys", "auth", name]) if found.is_some() => {
                refuse(400, &format!("path is already in use at {name}/"))
            }
            ("PUT", ["sys", "mounts", name]) if is_kv && !self.mounts.contains_key(*name) => {
                self.mounts.insert((*name).into(), BTreeMap::new());
                self.set(path, body.clone())
            }
            (_, ["auth", name, "users", _]) if !self.settings.contains_key(&format!("sys/auth/{name}")) => {
                refuse(404, &format!("no handler for route {path:?}. route entry not found."))
            }
            ("GET", ["sys", "policies", "acl", _] | ["auth", _, "users", _]) => Some((404, json!({"errors": []}))),
            ("PUT", ["sys", "auth", _] | ["sys", "policies", "acl", _]) => self.set(path, body.clone()),
            ("PUT", ["auth", _, "users", _]) => self.set(path, json!({"token_policies": body["token_policies"]})),
            ("DELETE", ["sys", "mounts", name]) => {
                self.mounts.remove(*name);
                self.unset(path)
            }
            ("DELETE", ["sys", "auth", name]) => self.unset(&format!("auth/{name}")).and(self.unset(path)),
            ("DELETE", ["sys", "policies", "acl", _] | ["auth", _, "users", _]) => self.unset(path),
            _ => None,
        }
    }

    fn set(&mut self, path: &str, data: Value) -> Answer {
        self.settings.insert(path.into(), data);
        DONE
    }

    /// With all that is below it.
    fn unset(&mut self, path: &str) -> Answer {
        self.settings.retain(|other, _| other != path && !other.starts_with(&format!("{path}/")));
        DONE
    }
}
