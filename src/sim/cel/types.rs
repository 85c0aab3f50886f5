//! The static types of expressions, and the sizes that a schema allows.

use std::fmt;

use super::unescape;
use crate::sim::json::{Json, json};

/// Whatever a schema leaves unbounded is bounded by the size of a request.
pub const MAX_REQUEST_BYTES: u64 = 3 * 1024 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Not worked out. Nothing is refused because of it.
    Unknown,
    Dyn,
    Bool,
    Int,
    Double,
    Duration,
    Timestamp,
    /// Each size is the largest that the schema allows.
    String(u64),
    List(Box<Type>, u64),
    Map(Box<Type>, u64),
    /// With the schemas of its properties.
    Object(Json),
    Optional(Box<Type>),
}

impl Type {
    /// The type of what `schema` describes, if CEL can see it at all.
    pub fn of(schema: &Json, is_resource: bool) -> Option<Self> {
        let limit = |key: &str| schema[key].as_int().map(|limit| limit.max(0) as u64);
        let room = MAX_REQUEST_BYTES - 2;
        let (items, values) = (&schema["items"], &schema["additionalProperties"]);
        Some(match schema["type"].str() {
            _ if schema["x-kubernetes-int-or-string"].is_true() => Self::Dyn,
            "unknown" => Self::Unknown,
            "boolean" => Self::Bool,
            "integer" => Self::Int,
            "number" => Self::Double,
            "string" => match schema["format"].str() {
                "byte" => Self::Unknown,
                "duration" => Self::Duration,
                "date" | "date-time" => Self::Timestamp,
                _ => {
                    let longest = schema["enum"].items().iter().map(|value| value.str().len() as u64).max();
                    Self::String(limit("maxLength").map(|length| length.saturating_mul(4)).or(longest).unwrap_or(room))
                }
            },
            "array" => {
                let size = limit("maxItems").unwrap_or_else(|| room / (smallest_encoding(items) + 1));
                Self::List(Self::of(items, false)?.into(), size)
            }
            "object" if values.as_map().is_some() => {
                let size = limit("maxProperties").unwrap_or_else(|| room / (smallest_encoding(values) + 6));
                Self::Map(Self::of(values, false)?.into(), size)
            }
            "object" => {
                let mut properties = schema["properties"].clone();
                if is_resource || schema["x-kubernetes-embedded-resource"].is_true() {
                    let text = json!({"type": "string"});
                    properties.set_default("apiVersion", &text);
                    properties.set_default("kind", &text);
                    properties.at("metadata").set("type", "object");
                    properties.at("metadata").at("properties").set_default("name", &text);
                    properties.at("metadata").at("properties").set_default("generateName", &text);
                }
                Self::Object(properties)
            }
            _ => return None,
        })
    }

    /// A schema from which [`Type::of`] gives this type back, or at worst an unknown one.
    pub fn to_schema(&self) -> Json {
        let name = match self {
            Self::Bool => "boolean",
            Self::Int => "integer",
            Self::String(_) => "string",
            _ => "unknown",
        };
        json!({"type": name})
    }

    /// The type of a field; none if it is certain that there is no such field.
    pub(super) fn field(&self, name: &str) -> Option<Self> {
        match self {
            Self::Object(properties) => {
                Self::of(properties.get(name).unwrap_or(&properties[unescape(name).as_str()]), false)
            }
            Self::Optional(inner) => inner.field(name).map(Self::optional),
            _ => Some(self.item()),
        }
    }

    /// The type of what indexing gives.
    pub(super) fn item(&self) -> Self {
        match self {
            Self::List(item, _) | Self::Map(item, _) => (**item).clone(),
            Self::Dyn => Self::Dyn,
            _ => Self::Unknown,
        }
    }

    pub fn optional(self) -> Self {
        if matches!(self, Self::Optional(_)) { self } else { Self::Optional(self.into()) }
    }

    pub(super) fn size(&self) -> u64 {
        if let Self::String(size) | Self::List(_, size) | Self::Map(_, size) = self { *size } else { 0 }
    }

    /// Whether it is fully known, and so can be named in an error.
    pub(super) fn is_plain(&self) -> bool {
        match self {
            Self::List(item, _) | Self::Map(item, _) => item.is_plain(),
            Self::Unknown | Self::Dyn | Self::Object(_) | Self::Optional(_) => false,
            _ => true,
        }
    }

    /// Whether an expression of this type is accepted where `wanted` is demanded.
    pub fn passes_for(&self, wanted: &Self) -> bool {
        *self == Self::Unknown || std::mem::discriminant(self) == std::mem::discriminant(wanted)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown | Self::Dyn | Self::Object(_) => "dyn",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Double => "double",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::String(_) => "string",
            Self::List(item, _) => return write!(f, "list({item})"),
            Self::Map(item, _) => return write!(f, "map(string, {item})"),
            Self::Optional(item) => return write!(f, "optional_type({item})"),
        })
    }
}

/// The fewest bytes of JSON that a valid value takes.
pub fn smallest_encoding(schema: &Json) -> u64 {
    match (schema["type"].str(), schema["format"].str()) {
        ("boolean", _) => 4,
        ("string", "duration") => 3,
        ("string", "date") => 12,
        ("string", "date-time") => 21,
        ("string" | "array", _) => 2,
        ("object", _) => {
            let required =
                schema["required"].items().iter().map(|name| (name.str(), &schema["properties"][name.str()]));
            let needed = required.filter(|(_, property)| !property.is_null() && property["default"].is_null());
            2 + needed.map(|(name, property)| name.len() as u64 + smallest_encoding(property) + 4).sum::<u64>()
        }
        _ => 1,
    }
}
