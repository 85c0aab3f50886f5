//! An S3-compatible store, addressed by path. It knows callers by their access key alone.

use std::collections::BTreeMap;

use bytes::Bytes;
use quick_xml::escape::escape;
use serde_json::Value;

use super::web::{self, Answer, Call};

/// By bucket and key.
pub type Buckets = BTreeMap<String, BTreeMap<String, Bytes>>;

fn refuse(status: u16, code: &str, message: &str) -> Answer {
    web::xml(status, "Error", &format!("<Code>{code}</Code><Message>{message}</Message>"))
}

pub fn answer(buckets: &mut Buckets, access_key: &str, call: &Call) -> Answer {
    if call.credential() != access_key {
        return refuse(403, "InvalidAccessKeyId", "The Access Key Id you provided does not exist in our records.");
    }
    let path = call.path();
    let (name, key) = path.split_first().map(|(name, key)| (*name, key.join("/")))?;
    let Some(objects) = buckets.get_mut(name) else {
        if call.method != "PUT" || !key.is_empty() {
            return refuse(404, "NoSuchBucket", "The specified bucket does not exist");
        }
        buckets.insert(name.into(), BTreeMap::new());
        return web::json(200, Value::Null);
    };
    match (&*call.method, key.is_empty()) {
        ("PUT", true) => refuse(409, "BucketAlreadyOwnedByYou", "You already own the bucket."),
        ("GET", true) if call.query("list-type") == Some("2") => {
            let listed = objects.keys().map(|key| format!("<Contents><Key>{}</Key></Contents>", escape(key.as_str())));
            web::xml(
                200,
                "ListBucketResult",
                &format!("<IsTruncated>false</IsTruncated>{}", listed.collect::<String>()),
            )
        }
        ("DELETE", true) if !objects.is_empty() => refuse(409, "BucketNotEmpty", "The bucket is not empty"),
        ("DELETE", true) => {
            buckets.remove(name);
            web::json(204, Value::Null)
        }
        ("GET", false) => match objects.get(&key) {
            Some(content) => web::bytes(200, "application/octet-stream", content.clone()),
            None => refuse(404, "NoSuchKey", "The specified key does not exist."),
        },
        ("PUT", false) if call.header("if-none-match") == "*" && objects.contains_key(&key) => {
            refuse(412, "PreconditionFailed", "At least one of the pre-conditions you specified did not hold")
        }
        ("PUT", false) => {
            objects.insert(key, call.body.clone());
            web::json(200, Value::Null)
        }
        ("DELETE", false) => {
            objects.remove(&key);
            web::json(204, Value::Null)
        }
        _ => None,
    }
}
