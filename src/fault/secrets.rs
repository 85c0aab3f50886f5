//! The secret values that a subject has sent, so that they can be looked for in its output and kept out of reports.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::call::{Call, protobuf_fields};

/// By value, the key that it stands under in its Secret.
#[derive(Clone, Default)]
pub struct Secrets(pub BTreeMap<String, String>);

impl Secrets {
    pub(super) fn note_request(&mut self, call: &Call) {
        if call.info.resource != "secrets" || !call.submits() || is_release_record(&call.object) {
            return;
        }
        let body = call.request.body();
        let Some(envelope) = body.strip_prefix(b"k8s\0") else {
            return self.note(&serde_json::from_slice(body).unwrap_or_default());
        };
        // The envelope's second field is the Secret, whose second and fourth are `data` and `stringData`.
        let entries = protobuf_fields(envelope, 2)
            .flat_map(|secret| protobuf_fields(secret, 2).chain(protobuf_fields(secret, 4)));
        for entry in entries {
            if let (Some(key), Some(value)) = (protobuf_fields(entry, 1).next(), protobuf_fields(entry, 2).next()) {
                self.add(&String::from_utf8_lossy(key), value);
            }
        }
    }

    /// Takes in a Secret's values.
    pub fn note(&mut self, secret: &Value) {
        let entries = |field: &str| secret[field].as_object().into_iter().flatten();
        for (key, value) in entries("data") {
            self.add(key, &BASE64_STANDARD.decode(value.as_str().unwrap_or_default()).unwrap_or_default());
        }
        for (key, value) in entries("stringData") {
            self.add(key, value.as_str().unwrap_or_default().as_bytes());
        }
    }

    /// Bytes that are no text cannot be printed as they are.
    pub fn add(&mut self, key: &str, value: &[u8]) {
        if let Ok(text) = str::from_utf8(value) {
            self.0.entry(text.into()).or_insert_with(|| key.into());
        }
    }
}

/// Whether a Secret or ConfigMap of that name is Helm's history.
pub fn is_release_record(name: &str) -> bool {
    name.starts_with("sh.helm.release.v1.")
}
