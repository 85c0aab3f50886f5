//! One attempt's conversation with a web API that speaks JSON or XML. Nothing here retries.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Method, Request, StatusCode, header};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqsign_aws_v4::{Credential, RequestSigner};
use reqsign_core::{SignRequest, time::Timestamp};
use serde_json::Value;
use url::{Host, Position, Url};

use super::{
    Peer, parse_url,
    settings::{bad_input, sha256},
    signing, xml,
};
use crate::{
    cause::{Cause, Class},
    engine::{
        json::descendants,
        problem::{Problem, Result},
        step::Step,
    },
};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Amazon's codes for refusals that time resolves, though their status is 400 or 409.
const PASSING_CODES: [&str; 4] = ["Throttling", "PriorRequestNotComplete", "OperationAborted", "RequestTimeout"];

/// Who calls.
#[derive(Clone)]
pub enum Login {
    Nobody,
    Bearer(String),
    Aws { keys: Credential, service: &'static str, region: String },
}

/// What a request carries: its media type and its text.
pub type Content = Option<(&'static str, String)>;

pub struct Api<'a> {
    step: &'a Step,
    base: Url,
    login: Login,
    deadline: Duration,
    peer: Option<Peer>,
    /// Sent with each request.
    pub headers: Vec<(String, String)>,
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// The body as JSON, also if it was XML; null if it was neither.
    pub data: Value,
    refusal: Option<Problem>,
}

pub fn json(value: &Value) -> Content {
    Some(("application/json", value.to_string()))
}

/// A text as one segment of a path, or as a value in a query.
pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// An address to which a credential may go, since it never crosses a network in the clear.
pub fn private_url(text: &str) -> std::result::Result<Url, &'static str> {
    let url = parse_url(text)?;
    let is_local = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if is_local || url.scheme() == "https" {
        Ok(url)
    } else {
        Err("expected https:// for a service on another machine")
    }
}

impl Login {
    /// A token's file often ends in a line break, which is no part of it.
    pub fn bearer(step: &Step, token: &str) -> Self {
        step.run.redactor.hide(token);
        Self::Bearer(token.trim().into())
    }

    pub fn aws(step: &Step, service: &'static str, region: &str, keys: [&str; 2], session: Option<&str>) -> Self {
        let [access_key_id, secret_access_key] = keys.map(|key| key.trim().to_owned());
        session.into_iter().chain([keys[1]]).for_each(|secret| step.run.redactor.hide(secret));
        let session_token = session.map(|token| token.trim().into());
        let keys = Credential { access_key_id, secret_access_key, session_token, expires_in: None };
        Self::Aws { keys, service, region: region.into() }
    }
}

impl Answer {
    pub fn accepted(mut self) -> Result<Self> {
        self.refusal.take().map_or(Ok(self), Err)
    }

    /// Amazon's name for the error, if it is one.
    pub fn code(&self) -> &str {
        descendants(&self.data).find_map(|part| part["Code"].as_str()).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn message(&self) -> String {
        let said = |part: &'_ Value| {
            let keys = ["message", "Message", "reason", "error_description", "error"];
            keys.into_iter().find_map(|key| part[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned))
        };
        let mut words: Vec<String> = descendants(&self.data).filter_map(said).take(3).collect();
        // GitLab lists its objections by field.
        words.extend(self.data["message"].is_object().then(|| self.data["message"].to_string()));
        words.join("; ")
    }

    /// GitHub's rate limits come as a 403.
    fn passes(&self) -> bool {
        PASSING_CODES.contains(&self.code())
            || self.status == StatusCode::FORBIDDEN
                && (self.header("x-ratelimit-remaining") == Some("0") || self.header("retry-after").is_some())
    }
}

impl<'a> Api<'a> {
    pub fn new(step: &'a Step, base: &Url, login: &Login, deadline: Duration) -> Self {
        Self { step, base: base.clone(), login: login.clone(), deadline, peer: None, headers: Vec::new() }
    }

    /// What is at `path`, or none after a 404.
    pub async fn find(&mut self, path: &str) -> Result<Option<Answer>> {
        let answer = self.send(Method::GET, path, None).await?;
        if answer.status == StatusCode::NOT_FOUND { Ok(None) } else { answer.accepted().map(Some) }
    }

    pub async fn get(&mut self, path: &str) -> Result<Answer> {
        self.send(Method::GET, path, None).await?.accepted()
    }

    /// A request through the gate.
    pub async fn change(&mut self, what: String, method: Method, path: &str, content: Content) -> Result<Answer> {
        let step = self.step;
        step.effect(what, async { self.send(method, path, content).await?.accepted() }).await
    }

    /// Makes sure of a connection, so that a failure to connect is not taken for a lost answer.
    pub async fn connect(&mut self) -> Result<&mut Peer> {
        let mut open = self.peer.take();
        if let Some(peer) = &mut open
            && peer.is_closed().await
        {
            open = None;
        }
        Ok(self.peer.insert(match open {
            Some(peer) => peer,
            None => Peer::dial(self.step, &self.base).await?,
        }))
    }

    /// `path`, with its query, is added to the base; an empty one asks for the base itself. Any status is an answer.
    pub async fn send(&mut self, method: Method, path: &str, content: Content) -> Result<Answer> {
        let (request, deadline) = (self.request(method, path, content).await?, self.deadline);
        let peer = self.connect().await?;
        let response = peer.exchange(request, deadline).await?;
        let (status, headers, body) = (response.status(), response.headers().clone(), response.body().clone());
        let data = serde_json::from_slice(&body).ok().or_else(|| xml::to_json(&body)).unwrap_or_default();
        let mut answer = Answer { status, headers, body, data, refusal: None };
        if !status.is_success() {
            let mut refusal = peer.refusal(&response, &answer.message());
            if answer.passes() {
                (refusal.cause, refusal.class) = (Cause::ServiceUnavailable, Class::Passing);
                refusal.retry_after = answer.header("retry-after").and_then(|seconds| seconds.parse().ok());
            }
            answer.refusal = Some(refusal);
        }
        Ok(answer)
    }

    fn request(
        &self,
        method: Method,
        path: &str,
        content: Content,
    ) -> impl Future<Output = Result<Request<Bytes>>> + use<'a> {
        let uri = match path {
            "" => self.base[..Position::AfterQuery].to_owned(),
            _ => format!("{}{path}", self.base[..Position::AfterPath].trim_end_matches('/')),
        };
        let (kind, body) = content.map_or((None, String::new()), |(kind, text)| (Some(kind), text));
        let mut request = Request::builder().method(method.clone()).uri(uri);
        if method != Method::GET {
            request = request.header(header::CONTENT_LENGTH, body.len());
        }
        let is_given = |name: &str| self.headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name));
        if let Some(kind) = kind.filter(|_| !is_given("content-type")) {
            request = request.header(header::CONTENT_TYPE, kind);
        }
        request = match &self.login {
            Login::Nobody => request,
            Login::Bearer(token) => request.header(header::AUTHORIZATION, format!("Bearer {token}")),
            Login::Aws { .. } => request.header("x-amz-content-sha256", sha256(body.as_bytes())),
        };
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        signed(self.step, self.login.clone(), request.body(Bytes::from(body)))
    }
}

async fn signed(step: &Step, login: Login, request: http::Result<Request<Bytes>>) -> Result<Request<Bytes>> {
    let request = request.map_err(|_| bad_input("a name, a header or the token has characters that HTTP cannot carry"));
    let (mut head, body) = request?.into_parts();
    if let Login::Aws { keys, service, region } = &login {
        let unsigned = |error: reqsign_core::Error| bad_input(format!("the request cannot be signed: {error}"));
        let now = Timestamp::from_second(step.host().now().as_second()).map_err(unsigned)?;
        let signer = RequestSigner::new(service, region).with_time(now);
        signer.sign_request(&signing::context(), &mut head, Some(keys), None).await.map_err(unsigned)?;
        // The peer adds its own.
        head.headers.remove(header::HOST);
    }
    head.uri = head.uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
    Ok(Request::from_parts(head, body))
}
