//! Expectations on the cluster's objects.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{
    Expect,
    pattern::{Pattern, diff},
};
use crate::{
    fault::{
        Match, ObjectName, ObjectState,
        admin::{self, text},
    },
    scenario::play::Played,
    trace::Sent,
};

/// What is ready when the subject ends must still be ready this much later, where waiting is free.
const STAYS_READY_FOR: Duration = Duration::from_secs(300);

impl Expect {
    pub(super) async fn unmet_by_objects(&self, played: &Played) -> Result<Vec<String>, admin::Error> {
        let mut unmet = not_in_state(played, &self.ready.0, &ObjectState::Ready, "").await?;
        unmet.extend(not_in_state(played, &self.present.0, &ObjectState::Present, "").await?);
        unmet.extend(not_in_state(played, &self.absent.0, &ObjectState::Absent, "").await?);
        for (name, pattern) in &self.objects {
            let (found, remark) = find(played, name).await?;
            unmet.extend(found.is_empty().then(|| format!("expected {name} to match{remark}")));
            unmet.extend(found.into_iter().find_map(|object| mismatch(name, pattern, object)));
        }
        let clock = played.cluster.clock();
        if unmet.is_empty() && !self.ready.0.is_empty() && clock.is_paused() {
            clock.sleep(STAYS_READY_FOR).await;
            let mut remaining = Vec::new();
            // A finished Job may have been removed by now.
            for name in &self.ready.0 {
                remaining.extend((!played.cluster.admin().find(name).await?.is_empty()).then(|| name.clone()));
            }
            unmet = not_in_state(played, &remaining, &ObjectState::Ready, " five minutes later too").await?;
        }
        Ok(unmet)
    }

    /// There is nothing of a misspelt kind, so an expectation that there is none could not fail.
    pub(super) async fn unknown_kinds(&self, played: &Played) -> Result<Vec<String>, admin::Error> {
        let counted = self.requests.iter().filter_map(|requests| requests.matching.kind.as_deref());
        let kinds = self.absent.0.iter().map(|name| name.kind.as_str()).chain(counted);
        let mut unknown = Vec::new();
        for kind in kinds.filter_map(|kind| kind.split('/').next()) {
            // The subject may have deleted the kind's CRD.
            let is_asked_for = |sent: &Sent| {
                Match::default().kind(kind).picks(sent)
                    || sent.object.starts_with(&format!("{}s.", kind.to_lowercase()))
            };
            if !played.cluster.admin().serves(kind).await?
                && !played.cluster.trace().requests().iter().any(is_asked_for)
            {
                unknown.push(format!("the cluster serves no kind `{kind}`, and the subject asked for none"));
            }
        }
        Ok(unknown)
    }
}

/// The objects that go by a name, or else why there are none.
async fn find(played: &Played, name: &ObjectName) -> Result<(Vec<Value>, String), admin::Error> {
    Ok(match played.cluster.admin().find(name).await {
        Err(error @ admin::Error::UnknownKind(_)) => (Vec::new(), format!(", but {error}")),
        Ok(found) if found.is_empty() => (found, ", but there is no such object".into()),
        found => (found?, String::new()),
    })
}

async fn not_in_state(
    played: &Played,
    names: &[ObjectName],
    state: &ObjectState,
    when: &str,
) -> Result<Vec<String>, admin::Error> {
    let mut unmet = Vec::new();
    for name in names {
        let (found, remark) = find(played, name).await?;
        if !state.holds(&found) {
            unmet.push(format!("expected {name} to be {state}{when}{remark}"));
        }
    }
    Ok(unmet)
}

fn mismatch(name: &ObjectName, pattern: &Pattern, mut object: Value) -> Option<String> {
    let is_secret = object["apiVersion"] == "v1" && object["kind"] == "Secret";
    if let Some(data) = object["data"].as_object().filter(|_| is_secret) {
        let plain = |value| String::from_utf8_lossy(&BASE64_STANDARD.decode(text(value)).unwrap_or_default()).into();
        let decoded = data.iter().map(|(key, value)| (key.clone(), Value::String(plain(value)))).collect();
        object["stringData"] = Value::Object(decoded);
    }
    if pattern.fits(&object) {
        return None;
    }
    let (mut expected, mut found) = (pattern.written.clone(), pattern.contrast(&object));
    if is_secret {
        (expected, found) = (masked(&expected, &expected, false), masked(&found, &expected, false));
    }
    let [expected, found] = [expected, found].map(|value| serde_saphyr::to_string(&value).unwrap_or_default());
    let one = ObjectName { name: text(&object["metadata"]["name"]).into(), ..name.clone() };
    Some(format!("{one} does not match {}", diff(&expected, &found)))
}

/// A part of a Secret, with no more of its values than whether each is the `expected` one.
fn masked(value: &Value, expected: &Value, is_secret: bool) -> Value {
    let holds_secrets =
        |key: &str| matches!(key, "data" | "stringData") || key.ends_with("/last-applied-configuration");
    match value {
        Value::Object(fields) => {
            let mask = |(key, field): (&String, &Value)| {
                (key.clone(), masked(field, &expected[key], is_secret || holds_secrets(key)))
            };
            Value::Object(fields.iter().map(mask).collect())
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| masked(item, &expected[index], is_secret)).collect()
        }
        Value::String(_) | Value::Number(_) if is_secret => {
            if value == expected { "[secret]" } else { "[another secret]" }.into()
        }
        _ => value.clone(),
    }
}
