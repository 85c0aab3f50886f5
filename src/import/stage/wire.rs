//! Faults of the connection, of answers and of watches.

use serde_json::{Value, json};

use super::{Draft, Facts, sample};
use crate::{
    cause::Cause::{self, *},
    engine::json::text,
    import::pattern::pattern,
};

pub fn fault(draft: &mut Draft, cause: Cause, facts: Facts<'_>) {
    let is_of_a_watch = matches!(cause, WatchExpired | WatchClosed | WatchSilent);
    let (kind, name) = facts.workload();
    let object =
        if is_of_a_watch { sample::workload(kind, facts.namespace(), name, None) } else { sample::reported(facts) };
    let its_requests = facts.object().map(|_| json!({"kind": object["kind"]}));
    let parameters = match cause {
        ConnectionReset => json!({"closed": facts.has(&["EOF"]).then_some(true), "match": its_requests}),
        ServerError => json!({"code": status_code(draft, facts), "match": its_requests}),
        Throttled | EtcdLeaderChanged | EtcdTimeout | Conflict | RbacDelayed | Goaway => json!({"match": its_requests}),
        WatchClosed => json!({"abruptly": facts.has(&["reset", "EOF"]).then_some(true)}),
        Latency => json!({"delay": "20s"}),
        _ => Value::Null,
    };
    match cause {
        Conflict | RbacDelayed => draft.says(format!("{:?}", text(&object["metadata"]["name"]))),
        KubeconfigMissing => draft.engine["kubeconfig-wait"] = "0s".into(),
        Goaway => {
            draft.notes.push("the engine sees the connection close; kubectl under `serve` sees the GOAWAY".into())
        }
        _ if is_of_a_watch => draft.engine["resume-watches"] = false.into(),
        _ => {}
    }
    draft.installs(object);
    if cause == SubjectKilled {
        draft.notes.push("the subject is killed at its first write, and is then started again".into());
        draft.expect = json!({"outcome": "succeeds"});
        return draft.fault(cause, parameters);
    }
    draft.without_retries();
    draft.lasting(cause, parameters);
}

fn status_code(draft: &mut Draft, facts: Facts<'_>) -> u16 {
    let code = match facts.get(pattern!(r#"(?:[ (:"]|code=)(50[0234])\b"#)).and_then(|code| code.parse().ok()) {
        Some(code) => code,
        None if facts.has(&["currently unable to handle"]) => 503,
        None if facts.has(&["time allotted", "did not complete within"]) => 504,
        None => 500,
    };
    draft.says(format!("answered {code}"));
    code
}

/// Where validation refuses the object, it is really made that large. Elsewhere the fault stands for the limit.
pub fn too_large(draft: &mut Draft, facts: Facts<'_>) {
    let mut object = sample::reported(facts);
    if facts.has(&["262144"]) {
        object["metadata"]["annotations"] = sample::filler(262_144);
        draft.says("262144 bytes");
    } else if facts.has(&["1048576"]) {
        let kind = if object["kind"] == "Secret" { "Secret" } else { "ConfigMap" };
        object = sample::object(kind, facts.namespace(), text(&object["metadata"]["name"]));
        object[if kind == "Secret" { "stringData" } else { "data" }] = sample::filler(1_048_576);
        draft.says("1048576 bytes");
    } else {
        let (by, words) = match () {
            () if facts.has(&["etcdserver", "larger than max"]) => ("etcd", "etcdserver: request is too large"),
            () if facts.has(&["limit is"]) => ("api-server", "Request entity too large"),
            () => ("proxy", "answered 413"),
        };
        draft.says(words);
        draft.fault(
            RequestTooLarge,
            json!({"by": by, "match": facts.object().map(|_| json!({"kind": object["kind"]}))}),
        );
    }
    draft.installs(object);
}
