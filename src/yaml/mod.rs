//! YAML and JSON as Kubernetes and kubectl read them.
//!
//! That is YAML 1.1: `0644` is octal, `yes` is true even as a key, and of two equal keys the last wins.

mod scalar;

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{self, Event, Parser, ScalarStyle, StrInput, Tag};

/// The deepest nesting that is read.
pub const DEPTH_LIMIT: usize = 120;

/// How much the anchors and aliases of one text may copy, in bytes of memory.
pub const ALIAS_LIMIT: usize = 64 << 20;

/// One document of a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// What it holds.
    pub value: Value,
    /// Each key that a YAML mapping gave again, after the line of its new value.
    pub repeated_keys: Vec<(usize, String)>,
}

/// Why a text cannot be read. It never quotes a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

/// Every document that is not empty, from YAML or from JSON values one after another.
pub fn documents(text: &str) -> Result<Vec<Document>, Error> {
    if !text.trim_start().starts_with('{') {
        return Reader::new(text).documents();
    }
    // A YAML flow mapping starts with a brace too. If neither reading works, YAML is meant if it got further, or if
    // the first key has no quotes.
    let is_quoted = text.trim_start().trim_start_matches('{').trim_start().starts_with('"');
    let meant = |json: Error, yaml: Error| if is_quoted && yaml.line <= json.line { json } else { yaml };
    json_documents(text).or_else(|json| Reader::new(text).documents().map_err(|yaml| meant(json, yaml)))
}

fn json_documents(text: &str) -> Result<Vec<Document>, Error> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let (mut documents, mut line, mut counted) = (Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        match values.next() {
            Some(Ok(Value::Null)) => {}
            Some(Ok(value)) => documents.push(Document { line, value, repeated_keys: Vec::new() }),
            Some(Err(error)) => return Err(Error { line: error.line(), message: format!("invalid JSON: {error}") }),
            None => return Ok(documents),
        }
    }
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    line: usize,
    anchors: BTreeMap<usize, Anchored>,
    copied: usize,
    repeated_keys: Vec<(usize, String)>,
}

struct Anchored {
    value: Value,
    size: usize,
    height: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let options = granit_parser::options! { emit_comments: false };
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            line: 1,
            anchors: BTreeMap::new(),
            copied: 0,
            repeated_keys: Vec::new(),
        }
    }

    fn documents(mut self) -> Result<Vec<Document>, Error> {
        let mut documents = Vec::new();
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => return Ok(documents),
                Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. } => {
                    self.anchors.clear()
                }
                event => {
                    let line = self.line;
                    let value = self.node(event, 0)?;
                    let repeated_keys = std::mem::take(&mut self.repeated_keys);
                    documents.extend((!value.is_null()).then_some(Document { line, value, repeated_keys }));
                }
            }
        }
    }

    fn next(&mut self) -> Result<Event<'a>, Error> {
        let next = self.parser.next().ok_or_else(|| self.error("the text ends too soon"))?;
        let (event, span) = next.map_err(|error| Error { line: error.marker().line(), message: error.info() })?;
        self.line = span.start.line();
        Ok(event)
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error { line: self.line, message: message.into() }
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, Error> {
        self.check_depth(depth)?;
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                (self.scalar(&value, style, tag.as_deref())?, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (self.sequence(depth)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.mapping(depth)?, anchor_id),
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, depth),
            _ => return Err(self.error("expected a value")),
        };
        if anchor != 0 {
            let (size, height) = measure(&value);
            self.charge(size)?;
            self.anchors.insert(anchor, Anchored { value: value.clone(), size, height });
        }
        Ok(value)
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Value, Error> {
        let &Anchored { size, height, .. } =
            self.anchors.get(&anchor).ok_or_else(|| self.error("an anchor contains itself"))?;
        self.check_depth(depth + height)?;
        self.charge(size)?;
        Ok(self.anchors[&anchor].value.clone())
    }

    fn check_depth(&self, depth: usize) -> Result<(), Error> {
        if depth > DEPTH_LIMIT {
            return Err(self.error(format!("nested deeper than the limit of {DEPTH_LIMIT} levels")));
        }
        Ok(())
    }

    fn charge(&mut self, size: usize) -> Result<(), Error> {
        self.copied += size;
        if self.copied > ALIAS_LIMIT {
            return Err(self.error(format!("aliases expand to more than the limit of {} MiB", ALIAS_LIMIT >> 20)));
        }
        Ok(())
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, Error> {
        let resolved =
            || scalar::resolve(text).ok_or_else(|| self.error("JSON has no infinity or NaN; put it in quotes"));
        match tag.map(Tag::core_suffix) {
            None if matches!(style, ScalarStyle::Plain { .. }) => resolved(),
            Some(Some("int" | "float" | "bool" | "null")) => resolved(),
            Some(_) if tag.is_some_and(|tag| tag.suffix() == "binary") => {
                let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
                Ok(String::from_utf8_lossy(&bytes.map_err(|_| self.error("a !!binary value is not base64"))?).into())
            }
            _ => Ok(text.into()),
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(Value::Array(items)),
                event => items.push(self.node(event, depth + 1)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Error> {
        let mut map = Map::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd { .. } => return Ok(Value::Object(map)),
                Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. } if value == "<<" => None,
                event => Some(self.key(event, depth + 1)?),
            };
            let event = self.next()?;
            self.repeated_keys
                .extend(key.iter().filter(|key| map.contains_key(*key)).map(|key| (self.line, key.clone())));
            let value = self.node(event, depth + 1)?;
            match key {
                Some(key) => drop(map.insert(key, value)),
                None => self.merge(&mut map, value)?,
            }
        }
    }

    fn key(&mut self, event: Event<'a>, depth: usize) -> Result<String, Error> {
        match self.node(event, depth)? {
            Value::String(key) => Ok(key),
            key @ (Value::Bool(_) | Value::Number(_)) => Ok(key.to_string()),
            _ => {
                Err(self.error("a key must be text, a number or a boolean; is this a template that was not rendered?"))
            }
        }
    }

    /// As in Kubernetes, and unlike the YAML specification, a merge overrides the keys that stand before it.
    fn merge(&self, map: &mut Map<String, Value>, merged: Value) -> Result<(), Error> {
        let sources = match merged {
            Value::Array(sources) => sources,
            source => vec![source],
        };
        for source in sources.into_iter().rev() {
            let Value::Object(source) = source else {
                return Err(self.error("`<<` takes a mapping or a list of them"));
            };
            map.extend(source);
        }
        Ok(())
    }
}

/// Roughly the bytes that a value takes, and how deep it is.
fn measure(value: &Value) -> (usize, usize) {
    let add = |(size, height): (usize, usize), (more, below): (usize, usize)| (size + more, height.max(below + 1));
    match value {
        Value::Array(items) => items.iter().map(measure).fold((size_of::<Value>(), 0), add),
        Value::Object(map) => {
            let keys: usize = map.keys().map(|key| size_of::<String>() + key.len()).sum();
            // The smallest tree node has room for eleven entries.
            map.values().map(measure).fold((keys + 11 * size_of::<(String, Value)>(), 0), add)
        }
        other => (size_of::<Value>() + other.as_str().map_or(0, str::len), 0),
    }
}
