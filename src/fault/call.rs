//! A request on its way through the faults, and the answers that faults give.

use std::{ops::Deref, sync::Arc};

use http::{HeaderValue, StatusCode, header};
use serde::Deserialize;
use serde_json::{Value, json};

use super::front::line::{Cut, Line};
use crate::{
    request::{self, RequestInfo, STEP_MARK},
    trace::Sent,
    wire::{self, Request, Response},
};

/// An answer, or the way in which the connection breaks instead.
pub type Reply = Result<Response, Cut>;

#[derive(Clone)]
pub struct Call {
    pub request: Request,
    pub sent: Sent,
    /// The connection that it came over.
    pub line: Arc<Line>,
}

impl Deref for Call {
    type Target = Sent;

    fn deref(&self) -> &Sent {
        &self.sent
    }
}

impl Call {
    pub fn new(id: u64, request: Request, line: Arc<Line>) -> Self {
        let info = RequestInfo::parse(request.method(), request.uri());
        let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
        let object =
            if info.name.is_empty() { unnamed_object(&request).unwrap_or_default() } else { info.name.to_string() };
        let sent = Sent { id, line: format!("{} {target}", request.method()), info, object, writes: false, step: None };
        let mut call = Self { request, sent, line };
        call.sent.writes = call.is_admitted() && call.query("dryRun").is_none();
        call.sent.step = call.header(header::USER_AGENT).split_once(STEP_MARK).map(|(_, step)| step.into());
        call
    }

    /// Whether it is about objects, and not discovery, health or the like.
    pub fn is_for_objects(&self) -> bool {
        !self.info.resource.is_empty()
    }

    /// Whether it goes through admission, as writes and their dry runs do. Reviews are questions.
    pub fn is_admitted(&self) -> bool {
        let is_review = matches!(&*self.info.group, "authorization.k8s.io" | "authentication.k8s.io");
        self.is_for_objects() && self.info.verb.writes() && !is_review
    }

    /// Whether it brings an object or a change to one.
    pub fn submits(&self) -> bool {
        use request::Verb::{Create, Patch, Update};
        self.is_admitted() && matches!(self.info.verb, Create | Update | Patch) && self.info.subresource.is_empty()
    }

    pub fn path(&self) -> &str {
        self.request.uri().path()
    }

    pub fn query(&self, key: &str) -> Option<String> {
        request::query_value(self.request.uri(), key)
    }

    pub fn header(&self, name: header::HeaderName) -> &str {
        self.request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// The path of the object that it is about, even if it was sent to the collection.
    pub fn object_path(&self) -> String {
        let RequestInfo { group, version, namespace, resource, .. } = &self.info;
        let root = if group.is_empty() { "/api".into() } else { format!("/apis/{group}") };
        let within = if namespace.is_empty() { String::new() } else { format!("/namespaces/{namespace}") };
        format!("{root}/{version}{within}/{resource}/{}", super::admin::escape(&self.object))
    }

    /// The resource as error messages name it: `deployments.apps`.
    pub fn resource(&self) -> String {
        let RequestInfo { group, resource, .. } = &self.info;
        if group.is_empty() { resource.to_string() } else { format!("{resource}.{group}") }
    }

    /// The `details` of a Status about its object.
    pub fn details(&self, name: &str) -> Value {
        let parts = [("name", name), ("group", &self.info.group), ("kind", &self.info.resource)];
        parts.into_iter().filter(|(_, value)| !value.is_empty()).collect()
    }

    /// A 403 in the API server's words.
    pub fn forbidden(&self, name: &str, why: &str) -> Status {
        let subject = if name.is_empty() { self.resource() } else { format!("{} {name:?}", self.resource()) };
        Status::new(403, "Forbidden", format!("{subject} is forbidden: {why}")).with_details(self.details(name))
    }
}

/// The name of the object of a request to a collection, from a field selector or the body.
fn unnamed_object(request: &Request) -> Option<String> {
    #[derive(Deserialize)]
    struct Object {
        metadata: Metadata,
    }
    #[derive(Deserialize)]
    struct Metadata {
        name: String,
    }
    if request.body().is_empty() {
        return Some(request::query_value(request.uri(), "fieldSelector")?.strip_prefix("metadata.name=")?.into());
    }
    match request.body().strip_prefix(b"k8s\0") {
        // The envelope's second field is the object, whose first is its metadata, whose first is its name.
        Some(envelope) => String::from_utf8([2, 1, 1].into_iter().try_fold(envelope, protobuf_field)?.into()).ok(),
        None => Some(serde_json::from_slice::<Object>(request.body()).ok()?.metadata.name),
    }
}

fn protobuf_field(message: &[u8], number: u8) -> Option<&[u8]> {
    protobuf_fields(message, number).next()
}

/// The fields with that number, among leading fields that all have a length.
pub fn protobuf_fields(mut message: &[u8], number: u8) -> impl Iterator<Item = &[u8]> {
    let next = move || {
        let (tag, rest) = message.split_first().filter(|(tag, _)| *tag & 0x87 == 2)?;
        let width = rest.iter().take(4).position(|byte| *byte < 0x80)? + 1;
        let length = rest[..width].iter().rev().fold(0, |length, byte| length << 7 | usize::from(byte & 0x7f));
        let (value, rest) = rest[width..].split_at_checked(length)?;
        message = rest;
        Some((tag >> 3, value))
    };
    std::iter::from_fn(next).filter(move |(found, _)| *found == number).map(|(_, value)| value)
}

/// A failure as the API server reports it.
pub struct Status(pub Value);

impl Status {
    /// An error that the API server has no `reason` for gets an empty one.
    pub fn new(code: u16, reason: &str, message: impl Into<String>) -> Self {
        let mut status =
            json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure", "code": code});
        status["message"] = message.into().into();
        if !reason.is_empty() {
            status["reason"] = reason.into();
        }
        Self(status)
    }

    pub fn unauthorized() -> Self {
        Self::new(401, "Unauthorized", "Unauthorized")
    }

    pub fn too_large() -> Self {
        Self::new(413, "RequestEntityTooLarge", "Request entity too large: limit is 3145728")
    }

    pub fn with_details(mut self, details: Value) -> Self {
        self.0["details"] = details;
        self
    }

    pub fn retry_after(self, seconds: u64) -> Self {
        self.with_details(json!({"retryAfterSeconds": seconds}))
    }
}

impl From<Status> for Response {
    fn from(Status(status): Status) -> Self {
        let code = status["code"].as_u64().and_then(|code| StatusCode::from_u16(code as u16).ok());
        let body = wire::whole(format!("{status}\n"));
        let mut response = wire::respond(code.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), "application/json", body);
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache, private"));
        with_retry_after(response, status["details"]["retryAfterSeconds"].as_u64())
    }
}

pub fn with_retry_after(mut response: Response, seconds: Option<u64>) -> Response {
    response.headers_mut().extend(seconds.map(|seconds| (header::RETRY_AFTER, seconds.into())));
    response
}

/// What the API server says of a path that nothing serves.
pub fn page_not_found() -> Response {
    wire::respond_text(StatusCode::NOT_FOUND, "404 page not found\n")
}

#[cfg(test)]
mod tests {
    use super::protobuf_field;

    #[test]
    fn protobuf_fields_are_found_and_short_input_is_not_trusted() {
        assert_eq!(protobuf_field(b"\x0a\x01a\x12\x02bc", 2), Some(&b"bc"[..]));
        assert_eq!(protobuf_field(b"\x0a\x01a\x12\x7fbc", 2), None);
        assert_eq!(protobuf_field(b"\x0a\xff\xff\xff\xff\xff", 1), None);
    }
}
