//! The API server's errors, with its codes, reasons, details and wording.

use super::{
    field_error::FieldError,
    json::{Json, json},
    resource::Resource,
};

pub type Result<T, E = Status> = std::result::Result<T, E>;

/// A failure, as a `metav1.Status`.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub code: u16,
    pub reason: super::json::Str,
    pub message: String,
    pub details: Json,
    /// Holds the token with which to go on when a list has expired.
    pub metadata: Json,
}

impl Status {
    pub fn new(code: u16, reason: &str, message: impl Into<String>) -> Self {
        Self { code, reason: reason.into(), message: message.into(), details: Json::Null, metadata: Json::Null }
    }

    /// A Go error that is not a Status: it has no reason.
    pub fn plain(message: impl Into<String>) -> Self {
        Self::new(500, "", message)
    }

    /// One that the router gives, which says nothing of the object.
    pub fn generic(code: u16, reason: &str, message: &str) -> Self {
        Self { details: Json::object(), ..Self::new(code, reason, message) }
    }

    pub fn no_such_resource() -> Self {
        Self::generic(404, "NotFound", "the server could not find the requested resource")
    }

    pub fn method_not_allowed() -> Self {
        Self::generic(405, "MethodNotAllowed", "the server does not allow this method on the requested resource")
    }

    pub fn unsupported_verb(resource: &Resource, verb: &str) -> Self {
        let message = format!("{verb} is not supported on resources of kind \"{resource}\"");
        Self::new(405, "MethodNotAllowed", message).about(&resource.group, &resource.plural, "")
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, "BadRequest", message)
    }

    pub fn forbidden(resource: &Resource, name: &str, why: &str) -> Self {
        let subject = if name.is_empty() { resource.to_string() } else { format!("{resource} {name:?}") };
        Self::new(403, "Forbidden", format!("{subject} is forbidden: {why}")).about(
            &resource.group,
            &resource.plural,
            name,
        )
    }

    pub fn not_found(resource: &Resource, name: &str) -> Self {
        Self::new(404, "NotFound", format!("{resource} {name:?} not found")).about(
            &resource.group,
            &resource.plural,
            name,
        )
    }

    pub fn already_exists(resource: &Resource, name: &str) -> Self {
        let message = format!("{resource} {name:?} already exists");
        Self::new(409, "AlreadyExists", message).about(&resource.group, &resource.plural, name)
    }

    pub fn conflict(resource: &Resource, name: &str, why: &str) -> Self {
        let message = format!("Operation cannot be fulfilled on {resource} {name:?}: {why}");
        Self::new(409, "Conflict", message).about(&resource.group, &resource.plural, name)
    }

    pub fn invalid(group: &str, kind: &str, name: &str, errors: &[FieldError]) -> Self {
        let listed = aggregate(errors.iter().map(FieldError::to_string));
        let dot = if group.is_empty() { "" } else { "." };
        let mut status = Self::new(422, "Invalid", format!("{kind}{dot}{group} {name:?} is invalid: {listed}"))
            .about(group, kind, name);
        status.details.set("causes", errors.iter().map(FieldError::cause).collect::<Json>());
        status
    }

    pub fn internal(why: &str) -> Self {
        let details = json!({"causes": [{"message": why}]});
        Self { details, ..Self::new(500, "InternalError", format!("Internal error occurred: {why}")) }
    }

    /// The simulator never bluffs: this names what it lacks, and makes the run inconclusive.
    pub fn not_modelled(what: &str) -> Self {
        Self::new(501, "NotImplemented", format!("kubesquall does not model {what}"))
    }

    fn about(mut self, group: &str, kind: &str, name: &str) -> Self {
        for (key, value) in [("group", group), ("kind", kind), ("name", name)] {
            self.details.set_or_remove(key, (!value.is_empty()).then_some(value));
        }
        self
    }

    pub fn to_json(&self) -> Json {
        let mut status = json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": self.code});
        status.set("message", &self.message);
        status.set("metadata", self.metadata.as_map().cloned().unwrap_or_default());
        status.set_or_remove("reason", (!self.reason.is_empty()).then_some(&self.reason));
        status.set_or_remove("details", &self.details);
        status
    }
}

/// Several errors as one, each said once.
pub fn aggregate(errors: impl IntoIterator<Item = String>) -> String {
    let mut seen = std::collections::BTreeSet::new();
    let texts: Vec<String> = errors.into_iter().filter(|text| seen.insert(text.clone())).collect();
    if texts.len() == 1 { texts.concat() } else { format!("[{}]", texts.join(", ")) }
}
