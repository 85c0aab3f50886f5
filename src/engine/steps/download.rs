//! `download`: a file from a URL, known by its checksum. It appears whole or not at all.

use std::{path::PathBuf, time::Duration};

use bytes::Bytes;
use futures::future::BoxFuture;
use http::{Request, header};
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use url::{Position, Url};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{Peer, parse_url, shown},
        plan::Loader,
        problem::{Problem, Result},
        retry::Retries,
        step::Step,
    },
};

const MOST_REDIRECTS: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    url: String,
    sha256: String,
    to: String,
    #[serde(default)]
    executable: bool,
    #[serde(skip)]
    folder: PathBuf,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    for text in [&spec.url, &spec.sha256, &spec.to] {
        loader.text(text)?;
    }
    if !spec.url.contains("${") {
        parse_url(&spec.url).map_err(|why| loader.error(why))?;
    }
    if !spec.sha256.contains("${") {
        parse_checksum(&spec.sha256).map_err(|why| loader.error(why))?;
    }
    Ok(Box::new(Spec { folder: loader.folder(), ..spec }))
}

fn parse_checksum(text: &str) -> std::result::Result<String, &'static str> {
    let is_valid = text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_valid { Ok(text.to_lowercase()) } else { Err("expected a `sha256` of 64 hexadecimal digits") }
}

/// A mistake that showed only once the inputs were filled in.
pub fn bad_input(why: &str) -> Problem {
    Problem::lasting(Cause::InvalidObject, why).advising("Correct the input that the step takes it from.")
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(self.ensure(step))
    }
}

impl Spec {
    async fn ensure(&self, step: &Step) -> Result {
        let url = parse_url(&step.fill(&self.url)).map_err(bad_input)?;
        let wanted = parse_checksum(&step.fill(&self.sha256)).map_err(bad_input)?;
        let (to, host) = (step.fill(&self.to), step.host());
        let path = self.folder.join(&to);
        let content = match host.read(&path).ok().filter(|content| checksum(content) == wanted) {
            Some(_) if !self.executable || host.is_executable(&path) => return Ok(()),
            Some(content) => content.into(),
            None => fetch(step, &url, &wanted).await.map_err(|problem| problem.about(shown(&url)))?,
        };
        let unwritable = |error| {
            Problem::lasting(Cause::Unknown, format!("cannot write {to}: {error}"))
                .advising("Make room for the file, or give the step another place in `to`.")
        };
        let write = async { host.write(&path, &content, self.executable).map_err(unwritable) };
        step.effect(format!("write {to}"), write).await
    }
}

async fn fetch(step: &Step, url: &Url, wanted: &str) -> Result<Bytes> {
    let mut retries = Retries::new(step);
    let content = loop {
        match follow(step, url.clone(), retries.answer_timeout()).await {
            Ok(content) => break content,
            Err(problem) => retries.pause(problem).await?,
        }
    };
    match checksum(&content) {
        found if found == wanted => Ok(content),
        found => Err(Problem::lasting(Cause::ChecksumMismatch, "is not the expected file, so it was not written")
            .shown_by([format!("expected SHA-256 {wanted}"), format!("got {found}, of {} bytes", content.len())])),
    }
}

async fn follow(step: &Step, mut url: Url, deadline: Duration) -> Result<Bytes> {
    let astray = |why: &str| Problem::lasting(Cause::ServiceRefuses, why);
    for _ in 0..=MOST_REDIRECTS {
        let request = Request::get(&url[Position::BeforePath..Position::AfterQuery]).body(Bytes::new());
        let request = request.map_err(|_| astray("leads to a path that cannot be sent"))?;
        let mut peer = Peer::dial(step, &url).await?;
        let response = peer.exchange(request, deadline).await?;
        let location = response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection());
        match location.map(|location| url.join(&String::from_utf8_lossy(location.as_bytes()))) {
            None if response.status().is_success() => return Ok(response.into_body()),
            None => return Err(peer.refusal(&response, "")),
            Some(next) => {
                let next = next.ok().and_then(|next| parse_url(next.as_str()).ok());
                url = next.ok_or_else(|| astray("redirects to something other than a plain HTTP or HTTPS URL"))?;
            }
        }
    }
    Err(astray(&format!("redirects more than {MOST_REDIRECTS} times")))
}

fn checksum(content: &[u8]) -> String {
    digest(&SHA256, content).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
