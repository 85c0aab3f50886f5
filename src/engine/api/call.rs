//! One request to the API server, with its deadlines and retries.

use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use kube::{client::Body, core::Status};
use serde::de::DeserializeOwned;

use super::resource::{api_service_of, is_built_in};
use crate::{
    cause::{Cause, recognise_answer},
    engine::{
        connection::AnswerTimeout,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
    period::Period,
    request::{RequestInfo, STEP_MARK},
    wire,
};

const USER_AGENT: &str = concat!("kubesquall/", env!("CARGO_PKG_VERSION"));
pub const JSON: &str = "application/json";

/// A request that can be sent any number of times.
pub struct Call {
    method: Method,
    path: String,
    accept: &'static str,
    headers: Vec<(header::HeaderName, String)>,
    body: Option<(&'static str, Bytes)>,
    expected: Option<StatusCode>,
}

/// An answer that is a success, or the refusal that the call expected.
pub struct Answer {
    pub code: StatusCode,
    pub body: Bytes,
    /// Whether an earlier attempt failed, and so may have been carried out unseen.
    pub was_repeated: bool,
}

impl Call {
    pub fn new(method: Method, path: String) -> Self {
        Self { method, path, accept: JSON, headers: Vec::new(), body: None, expected: None }
    }

    pub fn get(path: String) -> Self {
        Self::new(Method::GET, path)
    }

    pub fn query(mut self, key: &str, value: &str) -> Self {
        self.path.push(if self.path.contains('?') { '&' } else { '?' });
        self.path += &form_urlencoded::Serializer::new(String::new()).append_pair(key, value).finish();
        self
    }

    pub fn accepting(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    pub fn header(mut self, name: header::HeaderName, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn sending(self, content_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self { body: Some((content_type, body.into())), ..self }
    }

    /// Makes a refusal with this status an answer rather than a problem.
    pub fn expecting(self, code: StatusCode) -> Self {
        Self { expected: Some(code), ..self }
    }

    fn refusal(&self, code: StatusCode, body: &[u8]) -> Problem {
        let status = serde_json::from_slice::<Status>(body).ok().filter(|status| !status.message.is_empty());
        let message = status.map_or_else(|| String::from_utf8_lossy(body).trim().to_owned(), |status| status.message);
        let (cause, class) = recognise_answer(code.as_u16(), &message);
        let summary = format!("the API server answered {code}{}{message}", if message.is_empty() { "" } else { ": " });
        let info = RequestInfo::parse(&self.method, &self.path.parse().unwrap_or_default());
        let api_version = format!("{}/{}", info.group, info.version);
        if code == StatusCode::SERVICE_UNAVAILABLE && message == "service unavailable" && !is_built_in(&api_version) {
            return Problem::passing(Cause::ApiserviceUnavailable, summary)
                .about(format!("apiservice/{}", api_service_of(&api_version)));
        }
        // No CRD can bring a kind of Kubernetes' own groups.
        if cause == Cause::CrdNotEstablished && !info.resource.is_empty() && is_built_in(&api_version) {
            return Problem::doubtful(Cause::ApiRemoved, summary);
        }
        Problem::new(cause, class, summary)
    }
}

impl Answer {
    /// The body, or none if the call expected a refusal and got it.
    pub fn found<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.code.is_success().then(|| self.parse()).transpose()
    }

    /// The error does not quote the body, which may be a Secret.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|_| {
            Problem::doubtful(
                Cause::ServerError,
                format!("the answer ({}) is not what a Kubernetes API server sends", self.code),
            )
        })
    }
}

impl Step {
    /// Sends a call until it is answered or the retries run out.
    pub(super) async fn request(&self, call: &Call) -> Result<Answer> {
        let (mut retries, mut was_repeated) = (Retries::new(self), false);
        loop {
            match self.attempt(call, retries.answer_timeout()).await {
                Ok(answer) => {
                    retries.succeeded();
                    return Ok(Answer { was_repeated, ..answer });
                }
                Err(problem) => retries.pause(problem).await?,
            }
            was_repeated = true;
        }
    }

    /// Sends a call once. `deadline` is for the head of the answer, and again for each piece of its body.
    pub(super) async fn attempt(&self, call: &Call, deadline: Duration) -> Result<Answer> {
        let response = self.open(call, deadline).await?;
        Ok(Answer {
            code: response.status(),
            body: self.read_all(response.into_body(), deadline).await?,
            was_repeated: false,
        })
    }

    /// Sends a call once, and leaves the body of a success unread.
    #[tracing::instrument(name = "request", level = "debug", skip_all, fields(method = %call.method, path = call.path))]
    pub(super) async fn open(&self, call: &Call, deadline: Duration) -> Result<Response<Body>> {
        let mut request = Request::builder()
            .method(&call.method)
            .uri(&call.path)
            .header(header::USER_AGENT, format!("{USER_AGENT}{STEP_MARK}{}", self.name()))
            .header(header::ACCEPT, call.accept);
        for (name, value) in &call.headers {
            request = request.header(name, value);
        }
        if let Some((content_type, _)) = call.body {
            request = request.header(header::CONTENT_TYPE, content_type);
        }
        let request = request.body(call.body.as_ref().map_or_else(Body::empty, |(_, body)| body.clone().into()));
        let request = request
            .map_err(|_| Problem::lasting(Cause::InvalidObject, format!("`{}` is not a valid API path", call.path)))?;
        let response = self.send(request, deadline).await?;
        let code = response.status();
        if code.is_success() || call.expected == Some(code) {
            return Ok(response);
        }
        let retry_after = wire::retry_after(&response);
        let body = self.read_all(response.into_body(), deadline).await?;
        Err(Problem { retry_after, ..call.refusal(code, &body) })
    }

    /// Sends a request once, and gives the head of whatever answer comes.
    pub(super) async fn send(&self, mut request: Request<Body>, deadline: Duration) -> Result<Response<Body>> {
        request.extensions_mut().insert(AnswerTimeout(deadline));
        self.run.client.send(request).await.map_err(|error| match error {
            kube::Error::Service(error) if error.is::<Problem>() => *error.downcast().expect("its type was checked"),
            other => Problem::lasting(Cause::Unknown, other.to_string()),
        })
    }

    async fn read_all(&self, mut body: Body, deadline: Duration) -> Result<Bytes> {
        let mut all = Vec::new();
        while let Some(piece) = self.read_piece(&mut body, deadline).await? {
            all.extend_from_slice(&piece);
        }
        Ok(all.into())
    }

    /// The next piece of a body, or none at its end.
    pub(super) async fn read_piece(&self, body: &mut Body, deadline: Duration) -> Result<Option<Bytes>> {
        match tokio::time::timeout(deadline, body.frame()).await {
            Ok(Some(Ok(frame))) => Ok(Some(frame.into_data().unwrap_or_default())),
            Ok(Some(Err(_))) => Err(Problem::passing(
                Cause::ConnectionReset,
                "the connection to the API server broke in the middle of an answer",
            )),
            Ok(None) => Ok(None),
            Err(_) => {
                self.run.connection.distrust();
                Err(Problem::passing(
                    Cause::ConnectionTimeout,
                    format!("the API server fell silent for {}", Period(deadline)),
                ))
            }
        }
    }
}
