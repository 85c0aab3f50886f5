//! Objects as the cluster has them.

use std::{collections::BTreeMap, ops::Index, sync::OnceLock};

use serde::{Deserialize, Deserializer, de};
use serde_json::{Value, value::RawValue};
use smol_str::SmolStr;

use crate::engine::json::{items, text};

/// An object from the server. Each top-level field is parsed when it is first read, so a CRD's schema never is.
pub struct Live {
    pub meta: Meta,
    fields: BTreeMap<SmolStr, (Box<RawValue>, OnceLock<Value>)>,
}

/// The metadata that the engine reads.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: SmolStr,
    pub namespace: SmolStr,
    pub uid: SmolStr,
    pub resource_version: SmolStr,
    pub generation: i64,
    pub deletion_timestamp: Option<SmolStr>,
    pub labels: Value,
    pub annotations: Value,
    pub finalizers: Value,
    pub owner_references: Value,
    creation_timestamp: Option<SmolStr>,
    managed_fields: Option<Box<RawValue>>,
}

/// One of those who have written an object.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Writer {
    pub manager: String,
    pub operation: String,
    pub subresource: String,
    time: Option<SmolStr>,
    /// The fields that are as it left them.
    #[serde(rename = "fieldsV1")]
    pub fields: Value,
}

impl Writer {
    /// When it last wrote, in Unix time.
    pub fn second(&self) -> Option<i64> {
        second_of(self.time.as_deref()?)
    }
}

/// A time as the API writes it, in Unix time.
pub fn second_of(time: &str) -> Option<i64> {
    time.parse().ok().map(jiff::Timestamp::as_second)
}

/// An answer to a list.
#[derive(Deserialize)]
pub struct List {
    #[serde(default)]
    pub metadata: Meta,
    pub items: Option<Vec<Live>>,
}

impl Meta {
    /// Whether this was read before `other`. Versions that are not numbers, as an aggregated API's may be, have no order.
    pub fn is_older_than(&self, other: &Self) -> bool {
        matches!((self.version(), other.version()), (Some(this), Some(other)) if this < other)
    }

    /// When it was made, in Unix time.
    pub fn born(&self) -> Option<i64> {
        second_of(self.creation_timestamp.as_deref()?)
    }

    pub fn writers(&self) -> Vec<Writer> {
        self.managed_fields.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    pub fn version(&self) -> Option<u64> {
        self.resource_version.parse().ok()
    }
}

impl Live {
    pub fn is_being_deleted(&self) -> bool {
        self.meta.deletion_timestamp.is_some()
    }

    /// The condition of that type, or null.
    pub fn condition(&self, kind: &str) -> &Value {
        items(&self["status"]["conditions"]).iter().find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
    }

    pub fn has_condition(&self, kind: &str) -> bool {
        self.condition(kind)["status"] == "True"
    }

    /// Such as `Available=False (MissingEndpoints): …`, if it has the condition.
    pub fn quote_condition(&self, kind: &str) -> Option<String> {
        let condition = self.condition(kind);
        let mut quote = format!("{kind}={}", condition["status"].as_str()?);
        if let Some(reason) = condition["reason"].as_str().filter(|reason| !reason.is_empty()) {
            quote += &format!(" ({reason})");
        }
        Some(match text(&condition["message"]) {
            "" => quote,
            message => format!("{quote}: {message}"),
        })
    }
}

impl Index<&str> for Live {
    type Output = Value;

    fn index(&self, field: &str) -> &Value {
        let Some((raw, parsed)) = self.fields.get(field) else { return &Value::Null };
        parsed.get_or_init(|| serde_json::from_str(raw.get()).unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for Live {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = BTreeMap::<SmolStr, &RawValue>::deserialize(deserializer)?;
        let meta = fields
            .remove("metadata")
            .map(|raw| serde_json::from_str(raw.get()))
            .transpose()
            .map_err(de::Error::custom)?;
        let fields = fields.into_iter().map(|(name, raw)| (name, (raw.to_owned(), OnceLock::new()))).collect();
        Ok(Self { meta: meta.unwrap_or_default(), fields })
    }
}
