//! What passing through Go's structs does to a built-in object: unknown fields go, zero values are dropped or appear,
//! and quantities and times take their canonical form.

use std::fmt;

use base64::{
    DecodeError, Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::PAD},
};
use jiff::Timestamp;

use super::{Field, Link, Object, Scalar, Schema, Shape};
use crate::sim::{
    field_error::quoted,
    json::{Json, Map, format_str},
    quantity::Quantity,
};

/// Go does not mind stray bits in the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

/// A value as Go holds it, and the paths of the fields that Go had no place for.
pub struct Decoded {
    pub value: Json,
    pub unknown: Vec<String>,
}

impl Schema {
    /// Reads a client's value. Whatever it shares with `known`, which has been through here, is not looked at.
    pub fn decode(&self, value: &Json, known: &Json) -> Result<Decoded, String> {
        let mut walk = Walk::default();
        let value = walk.value(self, value, known, &Place::Root);
        walk.refusal.or(walk.mismatch).map_or(Ok(Decoded { value, unknown: walk.unknown }), Err)
    }

    /// Why the value cannot be read, in the words of the converter that strategic merge and apply use.
    pub fn conversion_error(&self, value: &Json) -> Option<String> {
        let mut walk = Walk { converting: true, ..Walk::default() };
        walk.value(self, value, &Json::Null, &Place::Root);
        walk.refusal.or(walk.mismatch)
    }

    /// The value as it comes back from storage, where protobuf cannot tell an empty list from none.
    pub fn as_stored(&self, value: &Json, known: &Json) -> Json {
        Walk { storing: true, ..Walk::default() }.value(self, value, known, &Place::Root)
    }

    /// Go's zero value.
    pub fn zero(&self) -> Json {
        match &self.shape {
            Shape::Scalar(Scalar::Bool) => false.into(),
            Shape::Scalar(Scalar::Int32 | Scalar::Int64 | Scalar::Float | Scalar::IntOrString) => 0.into(),
            Shape::Scalar(Scalar::String) => "".into(),
            Shape::Scalar(Scalar::Quantity) => "0".into(),
            Shape::Object(Object { others: None, .. }) => self.as_stored(&Json::object(), &Json::Null),
            _ => Json::Null,
        }
    }

    /// `omitempty` never leaves out a Go struct, whatever it is written as.
    fn is_struct(&self) -> bool {
        use Scalar::{Bool, Bytes, Float, Int32, Int64, String};
        match &self.shape {
            Shape::Scalar(scalar) => !matches!(scalar, Bool | Int32 | Int64 | Float | String | Bytes),
            Shape::Object(object) => object.others.is_none(),
            _ => false,
        }
    }
}

impl Field {
    fn is_always_written(&self) -> bool {
        let encoding = self.encoding;
        !encoding.omit_zero && (!encoding.omit_empty || (!encoding.pointer && self.schema.is_struct()))
    }

    fn zero(&self) -> Json {
        if self.encoding.pointer { Json::Null } else { self.schema.zero() }
    }

    fn omits(&self, value: &Json) -> bool {
        let is_zero = if self.encoding.pointer { value.is_null() } else { is_empty(value) };
        is_zero && !self.is_always_written()
    }
}

fn is_empty(value: &Json) -> bool {
    match value {
        Json::Null | Json::Bool(false) | Json::Int(0) => true,
        Json::Str(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(map) => map.is_empty(),
        _ => false,
    }
}

/// Where the walk is, for errors.
enum Place<'a> {
    Root,
    Field { parent: &'a Place<'a>, name: &'a str, of: &'a Schema },
    Member(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl Place<'_> {
    /// As `encoding/json` puts it: the innermost struct, and the names of the fields on the way.
    fn go_field(&self) -> Option<(&str, String)> {
        match self {
            Self::Root => None,
            Self::Member(parent, _) | Self::Item(parent, _) => parent.go_field(),
            Self::Field { parent, name, of } => {
                let outer = parent.go_field().map(|(_, path)| path).unwrap_or_default();
                Some((of.go_type.rsplit('.').next()?, format!("{outer}.{name}")))
            }
        }
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Field { parent: Self::Root, name, .. } | Self::Member(Self::Root, name) => f.write_str(name),
            Self::Field { parent, name, .. } | Self::Member(parent, name) => write!(f, "{parent}.{name}"),
            Self::Item(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

#[derive(Default)]
struct Walk {
    storing: bool,
    /// Whether errors are worded as for a value that is converted from maps, and not read from text.
    converting: bool,
    unknown: Vec<String>,
    /// The first value of the wrong type.
    mismatch: Option<String>,
    /// The first value that its own type refused. Go stops there, so this outranks a mismatch.
    refusal: Option<String>,
}

impl Walk {
    fn value(&mut self, schema: &Schema, value: &Json, known: &Json, place: &Place) -> Json {
        if value.is_same(known) {
            return value.clone();
        }
        match (&schema.shape, value) {
            (Shape::Any, _) => value.clone(),
            (Shape::Scalar(Scalar::Bytes), Json::Null) if self.storing => "".into(),
            (_, Json::Null) => schema.zero(),
            (Shape::Scalar(scalar), _) => self.scalar(*scalar, schema, value, place),
            (Shape::List(list), Json::Array(items)) => {
                let mut out = value.clone();
                for (index, item) in items.iter().enumerate() {
                    let read = self.value(&list.item, item, &known[index], &Place::Item(place, index));
                    if read != *item {
                        out.items_mut()[index] = read;
                    }
                }
                out
            }
            (Shape::Object(Object { others: Some(values), .. }), Json::Object(map)) => {
                let mut out = map.clone();
                for (key, member) in map.iter() {
                    let read = self.value(values, member, &known[key.as_str()], &Place::Member(place, key));
                    if read != *member {
                        out.insert(key, read);
                    }
                }
                out.into()
            }
            (Shape::Object(object), Json::Object(map)) => self.fields(schema, object, map, known, place).into(),
            _ => self.wrong_type(schema, value, place),
        }
    }

    fn fields(&mut self, schema: &Schema, object: &Object, map: &Map, known: &Json, place: &Place) -> Map {
        let mut out = map.clone();
        for (name, member) in map.iter() {
            let place = Place::Field { parent: place, name, of: schema };
            let Some(field) = object.field(name) else {
                self.unknown.push(place.to_string());
                out.remove(name);
                continue;
            };
            let mut read = match member {
                Json::Null => field.zero(),
                _ => self.value(&field.schema, member, &known[name.as_str()], &place),
            };
            let is_collection = matches!(read, Json::Array(_) | Json::Object(_));
            if self.storing && is_collection && is_empty(&read) && !field.schema.is_struct() {
                read = Json::Null;
            }
            if field.omits(&read) {
                out.remove(name);
            } else if read != *member {
                out.insert(name, read);
            }
        }
        for field in object.fields.iter().filter(|field| field.is_always_written() && map.get(&field.name).is_none()) {
            out.insert(&field.name, field.zero());
        }
        out
    }

    fn scalar(&mut self, scalar: Scalar, schema: &Schema, value: &Json, place: &Place) -> Json {
        use Scalar as S;
        let read = match (scalar, value) {
            (S::Int32 | S::IntOrString, Json::Int(number)) if i32::try_from(*number).is_ok() => Ok(value.clone()),
            (S::Bool | S::SchemaOrBool, Json::Bool(_))
            | (S::Int64 | S::Float, Json::Int(_))
            | (S::Float, Json::Float(_))
            | (S::String | S::IntOrString, Json::Str(_))
            | (S::SchemaOrStrings, Json::Array(_))
            | (S::Raw | S::Json, _) => Ok(value.clone()),
            (S::Bytes, Json::Str(_)) if self.storing => Ok(value.clone()),
            (S::Bytes, Json::Str(text)) if self.converting => {
                canonical_base64(text).map_err(|why| format!("error decoding from json: {why}"))
            }
            (S::Bytes, Json::Str(text)) => canonical_base64(text),
            (S::Bytes, Json::Array(items)) if !self.converting => {
                let byte = |item: &Json| u8::try_from(item.as_int()?).ok();
                let Some(bytes) = items.iter().map(byte).collect::<Option<Vec<u8>>>() else {
                    return self.wrong_type(schema, value, place);
                };
                Ok(BASE64.encode(bytes).into())
            }
            (S::Time | S::MicroTime, Json::Str(text)) => canonical_time(text, scalar == S::MicroTime),
            (S::Quantity, _) => {
                let text = value.as_str().map_or_else(|| format_str!("{value}"), |text| text.trim().into());
                Quantity::canonical(&text).map(Json::from).map_err(|error| error.to_string())
            }
            (S::SchemaOrArray | S::SchemaOrBool | S::SchemaOrStrings, Json::Object(_)) => {
                Ok(self.nested_schema(value, place))
            }
            (S::SchemaOrArray, Json::Array(items)) => {
                Ok(items.iter().map(|item| self.nested_schema(item, place)).collect())
            }
            (S::SchemaOrArray | S::SchemaOrStrings, _) => Ok(Json::Null),
            (S::SchemaOrBool, _) => Err("boolean or JSON schema expected".into()),
            (S::IntOrString, _) => return self.mismatch("int32", value, place),
            (S::Time | S::MicroTime, _) => return self.mismatch("string", value, place),
            _ => return self.wrong_type(schema, value, place),
        };
        read.unwrap_or_else(|why| {
            self.refusal.get_or_insert(why);
            value.clone()
        })
    }

    /// These decode themselves, and not strictly.
    fn nested_schema(&mut self, value: &Json, place: &Place) -> Json {
        let reported = self.unknown.len();
        let read = self.value(&Link::schema_props(), value, &Json::Null, place);
        self.unknown.truncate(reported);
        read
    }

    fn wrong_type(&mut self, schema: &Schema, value: &Json, place: &Place) -> Json {
        if !self.converting {
            return self.mismatch(&schema.go_type, value, place);
        }
        let found = match value {
            Json::Array(_) => "slice",
            Json::Object(_) => "map",
            _ => value.go_type(),
        };
        self.mismatch.get_or_insert(match (&schema.shape, value) {
            (Shape::List(_) | Shape::Scalar(Scalar::Bytes), _) => format!("cannot restore slice from {found}"),
            (Shape::Object(Object { others: None, .. }), _) => format!("cannot restore struct from: {found}"),
            (Shape::Object(_), _) => format!("cannot restore map from {found}"),
            (Shape::Scalar(Scalar::String), Json::Int(_))
            | (Shape::Scalar(Scalar::Int32 | Scalar::Int64), Json::Float(_)) => {
                format!("cannot convert {found} to {}", schema.go_type)
            }
            (Shape::Scalar(Scalar::String), _) => "unrecognized type: string".into(),
            _ => format!("unrecognized type: {}", schema.go_type),
        });
        value.clone()
    }

    fn mismatch(&mut self, go_type: &str, value: &Json, place: &Place) -> Json {
        let found = match value {
            Json::Int(_) | Json::Float(_) if go_type.starts_with("int") => &format!("number {value}"),
            _ => value.go_kind(),
        };
        let field = place.go_field().filter(|_| !self.converting);
        let target = field.map_or("value".into(), |(name, path)| format!("struct field {name}{path}"));
        self.mismatch.get_or_insert(format!("json: cannot unmarshal {found} into Go {target} of type {go_type}"));
        value.clone()
    }
}

fn canonical_base64(text: &str) -> Result<Json, String> {
    let text = text.replace(['\r', '\n'], "");
    BASE64.decode(&text).map(|bytes| BASE64.encode(bytes).into()).map_err(|error| {
        let stray = text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"+/=".contains(letter));
        let offset = stray.unwrap_or(match error {
            DecodeError::InvalidByte(offset, _) => offset,
            _ if text.ends_with('=') => text.len(),
            _ => text.len() / 4 * 4,
        });
        format!("illegal base64 data at input byte {offset}")
    })
}

fn canonical_time(text: &str, micro: bool) -> Result<Json, String> {
    let fraction = if micro { ".000000" } else { "" };
    let parts = ["2006", "-", "01", "-", "02", "T", "15", ":", "04", ":", "05", fraction, "Z07:00"];
    let mut rest = text;
    for part in parts {
        if part == "Z07:00" && !micro && rest.starts_with('.') {
            rest = rest[1..].trim_start_matches(|letter: char| letter.is_ascii_digit());
        }
        let alike = |shape: &str| {
            let same = |(want, have): (u8, u8)| want == have || (want.is_ascii_digit() && have.is_ascii_digit());
            rest.len() >= shape.len() && shape.bytes().zip(rest.bytes()).all(same)
        };
        let shapes = if part == "Z07:00" { &["Z", "+07:00", "-07:00"][..] } else { &[part] };
        let Some(shape) = shapes.iter().find(|shape| alike(shape)) else {
            let (text, layout, rest) = (quoted(text), parts.concat(), quoted(rest));
            return Err(format!("parsing time {text} as \"{layout}\": cannot parse {rest} as \"{part}\""));
        };
        rest = &rest[shape.len()..];
    }
    if !rest.is_empty() {
        return Err(format!("parsing time {}: extra text: {}", quoted(text), quoted(rest)));
    }
    let time: Timestamp = text.parse().map_err(|_| {
        let limits = [("month", 5, "12"), ("hour", 11, "23"), ("minute", 14, "59"), ("second", 17, "59")];
        let unit = limits.iter().find(|(_, at, most)| text[*at..at + 2] > **most).map_or("day", |limit| limit.0);
        format!("parsing time {}: {unit} out of range", quoted(text))
    })?;
    Ok(match time {
        _ if text.starts_with("0001-01-01T00:00:00") => Json::Null,
        _ if micro => format_str!("{time:.6}").into(),
        _ => time.into(),
    })
}
