//! One thing wrong with one field, worded as Kubernetes' `field.Error`.

use std::fmt;

use super::json::{Json, Str, json};

#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    /// Such as `spec.containers[0].name`.
    pub field: String,
    pub reason: &'static str,
    /// The message after the field's name.
    pub body: String,
}

impl FieldError {
    /// Joins the parts that are not empty, as Kubernetes does.
    pub fn new(field: impl fmt::Display, reason: &'static str, parts: &[&str]) -> Self {
        let parts: Vec<&str> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
        Self { field: field.to_string(), reason, body: parts.join(": ") }
    }

    pub fn required(field: impl fmt::Display, detail: &str) -> Self {
        Self::new(field, "FieldValueRequired", &["Required value", detail])
    }

    pub fn forbidden(field: impl fmt::Display, detail: &str) -> Self {
        Self::new(field, "FieldValueForbidden", &["Forbidden", detail])
    }

    pub fn invalid(field: impl fmt::Display, value: impl Into<Json>, detail: &str) -> Self {
        Self::invalid_text(field, &shown(&value.into()), detail)
    }

    /// For a value that is already worded.
    pub fn invalid_text(field: impl fmt::Display, value: &str, detail: &str) -> Self {
        Self::new(field, "FieldValueInvalid", &["Invalid value", value, detail])
    }

    pub fn too_long(field: impl fmt::Display, limit: usize) -> Self {
        let unit = if limit == 1 { "byte" } else { "bytes" };
        Self::new(field, "FieldValueTooLong", &["Too long", &format!("may not be more than {limit} {unit}")])
    }

    pub fn too_many(field: impl fmt::Display, count: usize, limit: usize) -> Self {
        let detail = format!("must have at most {limit} {}", if limit == 1 { "item" } else { "items" });
        Self::new(field, "FieldValueTooMany", &["Too many", &count.to_string(), &detail])
    }

    pub fn duplicate(field: impl fmt::Display, value: impl Into<Json>) -> Self {
        Self::new(field, "FieldValueDuplicate", &["Duplicate value", &shown(&value.into())])
    }

    pub fn not_found(field: impl fmt::Display, value: impl Into<Json>) -> Self {
        Self::new(field, "FieldValueNotFound", &["Not found", &shown(&value.into())])
    }

    pub fn unsupported(field: impl fmt::Display, value: impl Into<Json>, supported: &[&str]) -> Self {
        Self::unsupported_text(field, &shown(&value.into()), supported)
    }

    /// For a value that is already worded.
    pub fn unsupported_text(field: impl fmt::Display, value: &str, supported: &[&str]) -> Self {
        let quoted: Vec<String> = supported.iter().map(|value| format!("{value:?}")).collect();
        let detail = format!("supported values: {}", quoted.join(", "));
        Self::new(field, "FieldValueNotSupported", &["Unsupported value", value, &detail])
    }

    /// As an entry of a Status' `details.causes`.
    pub fn cause(&self) -> Json {
        json!({"reason": self.reason, "message": &self.body, "field": &self.field})
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.body)
    }
}

/// A value as an error shows it: a string as Go's `%q` does, and anything else as Go's JSON.
pub fn shown(value: &Json) -> String {
    value.as_str().map_or_else(|| ordered(value, &[]), quoted)
}

/// Go's `%q`.
pub fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\x07'..='\r' => out.extend(['\\', char::from(b"abtnvfr"[letter as usize - 7])]),
            '\0'..' ' | '\x7f' => out += &format!("\\x{:02x}", letter as u32),
            '\u{80}'..='\u{a0}' | '\u{ad}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{feff}' => {
                out += &format!("\\u{:04x}", letter as u32);
            }
            _ => out.push(letter),
        }
    }
    out + "\""
}

/// Go's JSON for structs, at any depth, whose fields come in the order of `members`. Other keys follow, sorted.
pub fn ordered(value: &Json, members: &[&str]) -> String {
    match value {
        Json::Array(items) => {
            format!("[{}]", items.iter().map(|item| ordered(item, members)).collect::<Vec<_>>().join(","))
        }
        Json::Object(map) => {
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_by_key(|(key, _)| members.iter().position(|member| member == key).unwrap_or(members.len()));
            let entry = |(key, value): (&Str, _)| format!("{}:{}", ordered(&key.into(), &[]), ordered(value, members));
            format!("{{{}}}", entries.into_iter().map(entry).collect::<Vec<_>>().join(","))
        }
        _ => value.to_string().replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"),
    }
}
