//! One thing wrong with one field, worded as Kubernetes' `field.Error`.

use std::fmt;

use super::json::{Json, json};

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
        Self::new(field, "FieldValueInvalid", &["Invalid value", &value.into().to_string(), detail])
    }

    pub fn duplicate(field: impl fmt::Display, value: impl Into<Json>) -> Self {
        Self::new(field, "FieldValueDuplicate", &["Duplicate value", &value.into().to_string()])
    }

    pub fn not_found(field: impl fmt::Display, value: impl Into<Json>) -> Self {
        Self::new(field, "FieldValueNotFound", &["Not found", &value.into().to_string()])
    }

    pub fn unsupported(field: impl fmt::Display, value: impl Into<Json>, supported: &[&str]) -> Self {
        let quoted: Vec<String> = supported.iter().map(|value| format!("{value:?}")).collect();
        let detail = format!("supported values: {}", quoted.join(", "));
        Self::new(field, "FieldValueNotSupported", &["Unsupported value", &value.into().to_string(), &detail])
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
