//! The shape of each kind: how its fields are decoded, written back and merged.

mod built_in;
mod openapi;
pub mod protobuf;
mod typed;

use std::{ops::Deref, sync::Arc};

pub use typed::Decoded;

use super::json::{Json, Str};

/// The type of a value.
#[derive(Clone, Default)]
pub struct Schema {
    /// As Go's errors name it, such as `[]v1.Container`. Empty in a custom resource.
    pub go_type: Str,
    pub shape: Shape,
}

#[derive(Clone, Default)]
pub enum Shape {
    /// Whatever the value turns out to be. Objects merge member by member, and lists are replaced whole.
    #[default]
    Any,
    Scalar(Scalar),
    List(List),
    Object(Object),
}

/// A value that never merges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "camelCase")]
pub enum Scalar {
    Bool,
    Int32,
    Int64,
    Float,
    String,
    /// In base64.
    Bytes,
    Time,
    MicroTime,
    Quantity,
    IntOrString,
    /// JSON that is carried unread.
    Raw,
    /// Any value within a CustomResourceDefinition's schema.
    Json,
    SchemaOrArray,
    SchemaOrBool,
    SchemaOrStrings,
}

#[derive(Clone)]
pub struct List {
    pub item: Link,
    /// The fields that tell items apart in server-side apply. With an empty list their values do; with none, the list
    /// is replaced whole.
    pub keys: Option<Vec<Str>>,
}

/// A struct, a map, or both.
#[derive(Clone, Default)]
pub struct Object {
    /// Sorted by name.
    pub fields: Vec<Field>,
    /// The type of members that are not fields, if there may be any.
    pub others: Option<Link>,
    /// Whether it has one owner and is replaced whole.
    pub atomic: bool,
}

#[derive(Clone, Default)]
pub struct Field {
    pub name: Str,
    pub schema: Link,
    /// What a list's key counts as when it is left out.
    pub default: Json,
    pub encoding: Encoding,
    /// The field's number, after those of the messages that hold it in protobuf but are inlined in JSON.
    pub protobuf: Vec<u32>,
    /// Whether a strategic merge patch merges this list, and by which key; an empty key merges plain values.
    pub patch_key: Option<Str>,
    /// Whether a strategic merge patch replaces this object.
    pub patch_replaces: bool,
}

/// What Go's struct definition says about writing a field.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    pub pointer: bool,
    pub omit_empty: bool,
    pub omit_zero: bool,
}

/// A reference to a schema. Built-in types are read when first followed, and may refer to themselves.
#[derive(Clone, Default)]
pub enum Link {
    #[default]
    Any,
    Own(Arc<Schema>),
    BuiltIn(&'static built_in::Entry),
}

static ANY: Schema = Schema { go_type: Str::new_static(""), shape: Shape::Any };

impl Deref for Link {
    type Target = Schema;

    fn deref(&self) -> &Schema {
        match self {
            Self::Any => &ANY,
            Self::Own(schema) => schema,
            Self::BuiltIn(entry) => entry.schema(),
        }
    }
}

impl From<Shape> for Link {
    fn from(shape: Shape) -> Self {
        Self::Own(Arc::new(Schema { go_type: Str::default(), shape }))
    }
}

impl Schema {
    pub fn field(&self, name: &str) -> Option<&Field> {
        if let Shape::Object(object) = &self.shape { object.field(name) } else { None }
    }

    /// The type of an object's member, or of anything within a value of no fixed type.
    pub fn member(&self, name: &str) -> &Schema {
        match &self.shape {
            Shape::Object(object) => object.member(name).unwrap_or(&ANY),
            _ => &ANY,
        }
    }

    pub fn item(&self) -> &Schema {
        if let Shape::List(list) = &self.shape { &list.item } else { &ANY }
    }
}

impl Object {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields
            .binary_search_by(|field| super::json::order(&field.name, name))
            .ok()
            .map(|index| &self.fields[index])
    }

    /// None for a member that is not declared.
    pub fn member(&self, name: &str) -> Option<&Schema> {
        self.field(name).map(|field| &*field.schema).or(self.others.as_deref())
    }
}
