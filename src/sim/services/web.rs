//! What the simulated web APIs share: a request taken apart, and the ways to answer it.

use std::collections::BTreeMap;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::{
    sim::{Simulator, status::Status, world::World},
    trace::Event,
    wire::{self, Request, Response, Socket},
};

pub struct Call {
    pub method: String,
    /// Decoded, and without empty ones.
    segments: Vec<String>,
    query: BTreeMap<String, String>,
    headers: HeaderMap,
    pub body: Bytes,
    /// The body, or null if it is not JSON.
    pub json: Value,
}

/// None for what is not modelled.
pub type Answer = Option<Response>;

impl Call {
    fn new(request: Request) -> Self {
        let (head, body) = request.into_parts();
        let segments = head.uri.path().split('/').filter(|segment| !segment.is_empty());
        Self {
            method: head.method.to_string(),
            segments: segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy().into()).collect(),
            query: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
            headers: head.headers,
            json: serde_json::from_slice(&body).unwrap_or_default(),
            body,
        }
    }

    pub fn path(&self) -> Vec<&str> {
        self.segments.iter().map(String::as_str).collect()
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// A text of the body.
    pub fn field(&self, pointer: &str) -> Option<&str> {
        self.json.pointer(pointer)?.as_str()
    }

    /// The bearer token, or the access key of Amazon's signature.
    pub fn credential(&self) -> &str {
        match self.header("authorization").split_once(' ') {
            Some(("AWS4-HMAC-SHA256", signed)) => between(signed, "Credential=", "/").unwrap_or_default(),
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") || scheme == "token" => token,
            _ => "",
        }
    }
}

pub fn between<'a>(text: &'a str, opening: &str, closing: &str) -> Option<&'a str> {
    Some(text.split_once(opening)?.1.split_once(closing)?.0)
}

pub fn bytes(code: u16, kind: &'static str, body: impl Into<Bytes>) -> Answer {
    Some(wire::respond(StatusCode::from_u16(code).ok()?, kind, wire::whole(body)))
}

pub fn json(code: u16, body: Value) -> Answer {
    bytes(code, "application/json", if body.is_null() { String::new() } else { body.to_string() })
}

pub fn xml(code: u16, root: &str, inside: &str) -> Answer {
    bytes(code, "application/xml", format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{root}>{inside}</{root}>"))
}

pub fn with_header(answer: Answer, name: &'static str, value: &str) -> Answer {
    let mut response = answer?;
    response.headers_mut().insert(name, HeaderValue::try_from(value).ok()?);
    Some(response)
}

impl Simulator {
    /// Answers the requests of one connection to `host`.
    pub(super) async fn serve_web(
        &self,
        host: &str,
        socket: impl Socket,
        answer: impl Fn(&mut World, &Call) -> Answer,
    ) {
        let respond = |world: &mut World, call: Call| {
            answer(world, &call).unwrap_or_else(|| {
                let what = format!("this use of {} /{} at {host}", call.method, call.segments.join("/"));
                let detail = Status::not_modelled(&what).message;
                world.record_once(Event::Gap { detail: detail.clone() });
                wire::respond_text(StatusCode::NOT_IMPLEMENTED, detail)
            })
        };
        wire::serve(socket, |request| std::future::ready(Some(self.with(|world| respond(world, Call::new(request))))))
            .await;
    }
}
