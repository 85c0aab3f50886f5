//! `http`: one call, with a look before it and a wait after it.

use std::{collections::BTreeMap, time::Duration};

use futures::future::BoxFuture;
use http::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Action, Loaded};
use crate::{
    cause::{Cause, Class},
    engine::{
        connection::looks_secret,
        outside::{
            api::{self, Api, Content, Login, private_url},
            attempts::{polling, retrying},
            parse_url,
            settings::{bad_input, sha256},
            shown,
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
};

const CALL: &str = "call";

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// What to call.
    url: String,
    /// `POST` by default.
    method: Option<String>,
    /// What to send, as JSON.
    json: Option<Value>,
    /// What to send, as text.
    body: Option<String>,
    /// A bearer token.
    token: Option<String>,
    /// More headers.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// A URL that must answer with a success first.
    healthy: Option<String>,
    /// If this holds, the call has been made.
    unless: Option<Check>,
    /// What to wait for afterwards.
    until: Option<Check>,
    /// The call for `--destroy`.
    undo: Option<Undo>,
}

#[derive(Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    /// What to call.
    url: String,
    /// A text that the answer must have.
    #[serde(default)]
    contains: String,
}

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Undo {
    /// What to call.
    url: String,
    /// `POST` by default.
    method: Option<String>,
}

/// A call that has been sent, and not refused.
#[derive(Serialize, Deserialize)]
struct Sent {
    digest: String,
    is_answered: bool,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    let (checks, undo) = (spec.unless.iter().chain(&spec.until), spec.undo.as_ref());
    let others = checks.map(|check| &check.url).chain(&spec.healthy).chain(undo.map(|undo| &undo.url));
    others.chain([&spec.url]).try_for_each(|url| loader.check_if_known(url, parse_url))?;
    loader.check_if_known(&spec.method, parse_method)?;
    loader.check_if_known(undo.and_then(|undo| undo.method.as_ref()), parse_method)?;
    if spec.json.is_some() && spec.body.is_some() {
        return Err(loader.error("expected `json` or `body`, not both"));
    }
    Ok(Box::new(spec))
}

fn parse_method(text: &str) -> std::result::Result<Method, String> {
    let known = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
    let found = known.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(text));
    found.ok_or_else(|| format!("expected the method GET, POST, PUT, PATCH or DELETE, found `{text}`"))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let spec = step.filled(self)?;
            if let Some(url) = spec.healthy.clone() {
                let check = Check { url, contains: String::new() };
                polling(step, |deadline| spec.awaited(step, &check, deadline)).await?;
            }
            retrying(step, |deadline| spec.attempt(step, deadline)).await?;
            match &spec.until {
                Some(check) => polling(step, |deadline| spec.awaited(step, check, deadline)).await,
                None => Ok(()),
            }
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            if self.undo.is_none() || step.recall::<Sent>(CALL).is_none() {
                return Ok(());
            }
            let spec = step.filled(self)?;
            retrying(step, |deadline| spec.take_back(step, deadline)).await
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let (method, url) = (step.fill(self.method.as_deref().unwrap_or("POST")), step.fill(&self.url));
        vec![format!("{method} {}, unless that has been done", url.split('?').next().unwrap_or_default())]
    }
}

impl Spec {
    fn open<'a>(&self, step: &'a Step, address: &str, deadline: Duration) -> Result<(Api<'a>, Url)> {
        let (url, own) = (parse_url(address).map_err(bad_input)?, parse_url(&self.url).map_err(bad_input)?);
        if url.origin() != own.origin() {
            return Ok((Api::new(step, &url, &Login::Nobody, deadline), url));
        }
        let is_secret =
            |name: &str| looks_secret(name) || ["auth", "key", "cookie"].iter().any(|word| name.contains(word));
        let secret_headers = self.headers.iter().filter(|(name, _)| is_secret(&name.to_lowercase()));
        for secret in secret_headers.map(|(_, value)| value).chain(&self.token) {
            private_url(address).map_err(bad_input)?;
            step.run.redactor.hide(secret);
        }
        let login = self.token.as_ref().map_or(Login::Nobody, |token| Login::bearer(step, token));
        let mut api = Api::new(step, &url, &login, deadline);
        api.headers = self.headers.clone().into_iter().collect();
        Ok((api, url))
    }

    /// What keeps the check from holding.
    async fn lacking(&self, step: &Step, check: &Check, deadline: Duration) -> Result<Option<Problem>> {
        let (mut api, url) = self.open(step, &check.url, deadline)?;
        let why = match api.find("").await.map_err(|problem| problem.about(shown(&url)))? {
            Some(answer) if String::from_utf8_lossy(&answer.body).contains(&check.contains) => return Ok(None),
            Some(_) => format!("does not say `{}`", check.contains),
            None => "answers 404 Not Found".into(),
        };
        Ok(Some(Problem::lasting(Cause::NeverReady, why).about(shown(&url))))
    }

    /// What is coming up may have no address yet, or a stand-in certificate, for longer than an outage is borne.
    async fn awaited(&self, step: &Step, check: &Check, deadline: Duration) -> Result<Option<Problem>> {
        match self.lacking(step, check, deadline).await {
            Err(problem) if problem.class == Class::Passing || problem.cause == Cause::TlsUntrusted => {
                Ok(Some(problem))
            }
            looked => looked,
        }
    }

    fn content(&self) -> Content {
        self.json.as_ref().map_or_else(|| self.body.clone().map(|body| ("text/plain", body)), api::json)
    }

    async fn attempt(&self, step: &Step, deadline: Duration) -> Result {
        let method = parse_method(self.method.as_deref().unwrap_or("POST")).map_err(bad_input)?;
        let (mut api, url) = self.open(step, &self.url, deadline)?;
        let what = format!("{method} {}", shown(&url));
        let digest = sha256(format!("{method} {url} {}", self.content().unwrap_or_default().1).as_bytes());
        match (&self.unless, step.recall(CALL).filter(|sent: &Sent| sent.digest == digest)) {
            (Some(check), _) if self.lacking(step, check, deadline).await?.is_none() => return Ok(()),
            (None, Some(sent)) if sent.is_answered => return Ok(()),
            (None, Some(_)) if !method.is_idempotent() => {
                step.forget(CALL)?;
                return Err(Problem::lasting(Cause::ReplyLost, format!("{what} was sent, and its answer was lost"))
                    .advising("The next run sends it again. If that would do harm, give the step an `unless` first."));
            }
            _ => {}
        }
        api.connect().await?;
        step.remember(CALL, &Sent { digest: digest.clone(), is_answered: false })?;
        let answer = step.effect(what, api.send(method, "", self.content())).await?;
        match answer.status {
            status if status.is_success() => step.remember(CALL, &Sent { digest, is_answered: true })?,
            // A proxy cannot tell whether the server behind it has acted.
            StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT => {}
            _ => step.forget(CALL)?,
        }
        answer.accepted().map(drop).map_err(|problem| problem.about(shown(&url)))
    }

    async fn take_back(&self, step: &Step, deadline: Duration) -> Result {
        let Some(undo) = &self.undo else { return Ok(()) };
        let method = parse_method(undo.method.as_deref().unwrap_or("DELETE")).map_err(bad_input)?;
        let (mut api, url) = self.open(step, &undo.url, deadline)?;
        let answer = step.effect(format!("{method} {}", shown(&url)), api.send(method, "", None)).await?;
        if !matches!(answer.status, StatusCode::NOT_FOUND | StatusCode::GONE) {
            answer.accepted()?;
        }
        step.forget(CALL)
    }
}
