//! Request bodies in Kubernetes' protobuf, read into JSON.

use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;

use super::{Field, Link, Object, Scalar, Schema, Shape};
use crate::sim::json::{Json, format_str, json};

const MAGIC: &[u8] = b"k8s\0";

/// Only a CustomResourceDefinition's schema nests without end. This is as deep as JSON is read.
const DEEPEST: usize = 128;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("provided data does not appear to be a protobuf message, expected prefix [107 56 115 0]")]
    NoMagic,
    #[error("empty body")]
    Empty,
    #[error("unexpected EOF")]
    Truncated,
    #[error("proto: integer overflow")]
    Overflow,
    #[error("proto: illegal wireType {0}")]
    WireType(u64),
    #[error("proto: exceeded max depth")]
    TooDeep,
    #[error("proto: a field holds JSON that is not valid")]
    Json,
}

/// A `runtime.Unknown`: a message, and what kind it is.
pub struct Envelope<'a> {
    pub api_version: String,
    pub kind: String,
    message: &'a [u8],
}

impl<'a> Envelope<'a> {
    pub fn open(body: &'a [u8]) -> Result<Self, Error> {
        let outer = Message::read(body.strip_prefix(MAGIC).ok_or(Error::NoMagic)?)?;
        if outer.0.is_empty() {
            return Err(Error::Empty);
        }
        let type_meta = Message::read(outer.last(1).bytes)?;
        Ok(Self { api_version: type_meta.last(1).text(), kind: type_meta.last(2).text(), message: outer.last(2).bytes })
    }

    /// The message as JSON, with the zero values that protobuf always sends still in it.
    pub fn to_json(&self, schema: &Schema) -> Result<Json, Error> {
        let mut object = value(schema, Wire { number: 0, bytes: self.message }, 0)?;
        object.set("apiVersion", &self.api_version);
        object.set("kind", &self.kind);
        Ok(object)
    }
}

/// A field's value: one of the two parts is used, according to its wire type.
#[derive(Clone, Copy, Default)]
struct Wire<'a> {
    number: u64,
    bytes: &'a [u8],
}

impl Wire<'_> {
    fn text(self) -> String {
        String::from_utf8_lossy(self.bytes).into_owned()
    }
}

struct Message<'a>(Vec<(u64, Wire<'a>)>);

impl<'a> Message<'a> {
    fn read(mut rest: &'a [u8]) -> Result<Self, Error> {
        let mut fields = Vec::new();
        while !rest.is_empty() {
            let tag = varint(&mut rest)?;
            let (number, length) = match tag & 7 {
                0 => (varint(&mut rest)?, 0),
                1 => (0, 8),
                2 => (0, varint(&mut rest)? as usize),
                5 => (0, 4),
                other => return Err(Error::WireType(other)),
            };
            fields.push((tag >> 3, Wire { number, bytes: rest.split_off(..length).ok_or(Error::Truncated)? }));
        }
        Ok(Self(fields))
    }

    fn all(&self, number: u32) -> impl Iterator<Item = Wire<'a>> {
        self.0.iter().filter(move |(found, _)| *found == u64::from(number)).map(|(_, wire)| *wire)
    }

    fn last(&self, number: u32) -> Wire<'a> {
        self.all(number).last().unwrap_or_default()
    }
}

fn varint(rest: &mut &[u8]) -> Result<u64, Error> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = rest.split_off_first().ok_or(Error::Truncated)?;
        number |= u64::from(byte & 0x7f) << shift;
        if *byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Error::Overflow)
}

fn value(schema: &Schema, wire: Wire, depth: usize) -> Result<Json, Error> {
    match &schema.shape {
        _ if depth > DEEPEST => Err(Error::TooDeep),
        Shape::Scalar(kind) => scalar(*kind, wire, depth),
        // A list that is a map's value is wrapped in a message of its own.
        Shape::List(list) => Message::read(wire.bytes)?.all(1).map(|item| value(&list.item, item, depth + 1)).collect(),
        Shape::Object(object) => {
            let (message, mut out) = (Message::read(wire.bytes)?, Json::object());
            for field in &object.fields {
                out.set_or_remove(&field.name, member(field, &field.protobuf, &message, depth + 1)?);
            }
            Ok(out)
        }
        Shape::Any => Ok(Json::Null),
    }
}

fn member(field: &Field, numbers: &[u32], message: &Message, depth: usize) -> Result<Json, Error> {
    let Some((&number, inner)) = numbers.split_first().filter(|(number, _)| message.all(**number).next().is_some())
    else {
        return Ok(Json::Null);
    };
    match &field.schema.shape {
        _ if !inner.is_empty() => member(field, inner, &Message::read(message.last(number).bytes)?, depth),
        Shape::List(list) => message.all(number).map(|item| value(&list.item, item, depth)).collect(),
        Shape::Object(Object { others: Some(values), .. }) => {
            let entry = |wire: Wire| {
                let entry = Message::read(wire.bytes)?;
                Ok((entry.last(1).text(), value(values, entry.last(2), depth)?))
            };
            message.all(number).map(entry).collect::<Result<_, _>>().map(Json::Object)
        }
        _ => value(&field.schema, message.last(number), depth),
    }
}

fn scalar(kind: Scalar, wire: Wire, depth: usize) -> Result<Json, Error> {
    let parts = || Message::read(wire.bytes);
    let schema = |wire| value(&Link::schema_props(), wire, depth + 1);
    Ok(match kind {
        Scalar::Bool => (wire.number != 0).into(),
        Scalar::Int32 => (wire.number as i32).into(),
        Scalar::Int64 => (wire.number as i64).into(),
        Scalar::Float => {
            let number = f64::from_le_bytes(wire.bytes.try_into().map_err(|_| Error::Truncated)?);
            number.is_finite().then_some(number).into()
        }
        Scalar::String => wire.text().into(),
        Scalar::Bytes => STANDARD.encode(wire.bytes).into(),
        Scalar::Time | Scalar::MicroTime | Scalar::Raw | Scalar::Json if wire.bytes.is_empty() => Json::Null,
        Scalar::Time | Scalar::MicroTime => {
            let (seconds, nanos) = (parts()?.last(1).number as i64, parts()?.last(2).number as i32);
            let time = Timestamp::new(seconds, nanos).map_err(|_| Error::Overflow)?;
            if kind == Scalar::Time { time.into() } else { format_str!("{time:.6}").into() }
        }
        Scalar::Quantity => parts()?.last(1).text().into(),
        Scalar::IntOrString if parts()?.last(1).number == 0 => (parts()?.last(2).number as i32).into(),
        Scalar::IntOrString => parts()?.last(3).text().into(),
        Scalar::Raw | Scalar::Json => Json::parse(parts()?.last(1).bytes).map_err(|_| Error::Json)?,
        Scalar::SchemaOrBool => match parts()?.all(2).last() {
            Some(nested) => schema(nested)?,
            None => json!(parts()?.last(1).number != 0),
        },
        Scalar::SchemaOrArray | Scalar::SchemaOrStrings => match parts()?.all(1).last() {
            Some(nested) => schema(nested)?,
            None if kind == Scalar::SchemaOrArray => parts()?.all(2).map(schema).collect::<Result<_, _>>()?,
            None => parts()?.all(2).map(Wire::text).collect(),
        },
    })
}
