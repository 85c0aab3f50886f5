//! An API in which things can be made by name, and take a while to be ready.

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Value, json};

use super::web::{self, Answer, Call};
use crate::outside::ThingsApi;

/// By path, each with the time at which it is ready.
pub type Things = BTreeMap<String, (Value, Duration)>;

pub fn answer(things: &mut Things, api: &ThingsApi, now: Duration, call: &Call) -> Answer {
    let refuse = |code, message: &str| web::json(code, json!({"message": message}));
    let path = call.path().join("/");
    match (&*call.method, things.get(&path)) {
        ("GET", None) if path == "healthz" => web::json(200, json!({"status": "ok"})),
        _ if api.token.as_ref().is_some_and(|token| token != call.credential()) => refuse(401, "unauthorized"),
        ("POST", None) => {
            let Some(name) = call.field("/name") else { return refuse(400, "a name is required") };
            let path = format!("{path}/{name}");
            if things.contains_key(&path) {
                return refuse(409, "it exists already");
            }
            things.insert(path, (call.json.clone(), now + api.ready_after.map_or(Duration::ZERO, |after| after.0)));
            web::json(202, call.json.clone())
        }
        ("GET", Some((thing, ready_at))) => {
            let mut thing = thing.clone();
            thing["status"] = json!(if now < *ready_at { "provisioning" } else { "ready" });
            web::json(200, thing)
        }
        ("DELETE", Some(_)) => {
            things.remove(&path);
            web::json(204, Value::Null)
        }
        ("GET" | "DELETE", None) => refuse(404, "not found"),
        _ => None,
    }
}
