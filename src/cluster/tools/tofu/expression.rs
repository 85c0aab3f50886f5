//! The expressions inside the strings of a `.tf.json` file: references, indexes, literals and a few functions.

use serde_json::{Map, Value};

use super::{Error, Result};

/// What names and files mean where an expression stands.
pub trait Scope {
    /// The value of `first.second`, such as `var.name` or `vault_mount.secret`.
    fn look_up(&self, first: &str, second: &str) -> Result<Value>;

    fn read_file(&self, path: &str) -> Result<String>;
}

/// The value with every template in it evaluated.
pub fn evaluate(value: &Value, scope: &dyn Scope) -> Result<Value> {
    Ok(match value {
        Value::String(text) => template(text, scope)?,
        Value::Array(items) => items.iter().map(|item| evaluate(item, scope)).collect::<Result<_>>()?,
        Value::Object(fields) => {
            let field = |(name, value): (&String, &Value)| Ok((name.clone(), evaluate(value, scope)?));
            Value::Object(fields.iter().map(field).collect::<Result<_>>()?)
        }
        _ => value.clone(),
    })
}

pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// A template that is one interpolation keeps that value's type.
fn template(text: &str, scope: &dyn Scope) -> Result<Value> {
    let (mut parser, mut done) = (Parser { rest: text, scope }, String::new());
    while let Some((before, rest)) = parser.rest.split_once("${") {
        let is_first = parser.rest.len() == text.len();
        parser.rest = rest;
        if let Some(before) = before.strip_suffix('$') {
            done += &format!("{before}${{");
            continue;
        }
        let value = parser.expression()?;
        parser.expect('}')?;
        if is_first && before.is_empty() && parser.rest.is_empty() {
            return Ok(value);
        }
        done += &(before.to_owned() + &as_text(&value));
    }
    Ok(Value::String(done + parser.rest))
}

struct Parser<'a> {
    rest: &'a str,
    scope: &'a dyn Scope,
}

impl<'a> Parser<'a> {
    fn take(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: char) -> Result<()> {
        if self.take(sign) { Ok(()) } else { Err(Error::Gap(format!("an expression at `{}`", self.rest))) }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let length = text.find(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
        let (word, rest) = text.split_at(length.unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn list(&mut self, end: char) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(self.expression()?);
            self.take(',');
        }
        Ok(items)
    }

    fn expression(&mut self) -> Result<Value> {
        let mut value = self.term()?;
        loop {
            let key = if self.take('.') {
                self.word().into()
            } else if self.take('[') {
                self.list(']')?.pop().unwrap_or_default()
            } else {
                return Ok(value);
            };
            let found = key.as_u64().map_or_else(|| value.get(as_text(&key)), |index| value.get(index as usize));
            value =
                found.cloned().ok_or_else(|| Error::said("Invalid index", format!("There is no element {key}.")))?;
        }
    }

    fn term(&mut self) -> Result<Value> {
        if self.take('[') {
            return self.list(']').map(Value::Array);
        } else if self.take('"') {
            let plain = self.rest.split_once('"').filter(|(text, _)| !text.contains(['\\', '$']));
            let (text, rest) = plain.ok_or_else(|| Error::Gap("escapes in an expression's string".into()))?;
            self.rest = rest;
            return Ok(text.into());
        }
        let word = self.word();
        if let Ok(literal) = serde_json::from_str(word) {
            return Ok(literal);
        } else if self.take('(') {
            let arguments = self.list(')')?;
            return self.call(word, &arguments);
        }
        self.expect('.')?;
        let second = self.word();
        self.scope.look_up(word, second)
    }

    fn call(&self, function: &str, arguments: &[Value]) -> Result<Value> {
        Ok(match (function, arguments) {
            ("jsonencode", [value]) => value.to_string().into(),
            ("toset", [Value::Array(items)]) => items.iter().map(|item| (as_text(item), item.clone())).collect(),
            ("merge", maps) => maps.iter().filter_map(Value::as_object).flat_map(Map::clone).collect(),
            ("file", [Value::String(path)]) => self.scope.read_file(path)?.into(),
            ("replace", [Value::String(text), Value::String(old), Value::String(new)])
                if old.len() == 1 || !old.starts_with('/') =>
            {
                text.replace(old, new).into()
            }
            _ => return Err(Error::Gap(format!("this use of the function {function}"))),
        })
    }
}
