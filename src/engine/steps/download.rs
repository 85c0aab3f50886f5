//! `download`: a file from a URL or from an archive there, known by its checksum. It appears whole or not at all.

use std::{path::Path, time::Duration};

use bytes::Bytes;
use futures::future::BoxFuture;
use http::{Request, header};
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{
            Peer,
            api::private_url,
            archive,
            attempts::retrying,
            files::unwritable,
            parse_url,
            settings::{bad_input, sha256},
            shown,
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
    input,
};

const MOST_REDIRECTS: usize = 10;

type UrlParser = fn(&str) -> std::result::Result<Url, &'static str>;

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spec {
    /// `http://` or `https://`.
    url: String,
    /// The download's checksum.
    sha256: Option<String>,
    /// Instead of `sha256`: the URL of the publisher's list of checksums.
    checksums: Option<String>,
    /// The file to take, if the download is a zip or tar.gz archive.
    member: Option<String>,
    /// Where it goes.
    to: String,
    /// Whether it may be run.
    #[serde(default)]
    executable: bool,
    /// A program's name. If it is on PATH, nothing is fetched.
    unless_installed: Option<String>,
}

/// What the step has put at a path.
#[derive(Serialize, Deserialize)]
struct Written {
    /// A digest of the settings that led to it.
    source: String,
    sha256: String,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    loader.check_if_known(&spec.url, parse_url)?;
    loader.check_if_known(&spec.sha256, parse_checksum)?;
    loader.check_if_known(&spec.checksums, private_url)?;
    if spec.sha256.is_none() && spec.checksums.is_none() {
        return Err(loader.error("expected `sha256` or `checksums`"));
    }
    Ok(Box::new(spec))
}

fn parse_checksum(text: &str) -> std::result::Result<String, &'static str> {
    let is_valid = text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_valid { Ok(text.to_lowercase()) } else { Err("expected a `sha256` of 64 hexadecimal digits") }
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let (spec, search) = (step.filled(self)?, step.host().variable("PATH").unwrap_or_default());
            let installed = spec.unless_installed.as_ref().and_then(|name| {
                let mut places = std::env::split_paths(&search).map(|folder| folder.join(name));
                places.find(|path| path.is_absolute() && step.host().is_executable(path))
            });
            let path = installed.clone().unwrap_or_else(|| step.folder().join(&spec.to));
            step.output("path", &path.to_string_lossy());
            if installed.is_some() { Ok(()) } else { spec.ensure(step, &path).await }
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let (to, host) = (step.fill(&self.to), step.host());
            let path = step.folder().join(&to);
            let is_intact = |ours: Written| host.read(&path).is_ok_and(|found| sha256(&found) == ours.sha256);
            if !step.recall(&to).is_some_and(is_intact) {
                return Ok(());
            }
            step.effect(format!("delete {to}"), async { host.remove(&path).map_err(unwritable(&path)) }).await
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let url = step.fill(&self.url);
        vec![format!("download {} to {}", url.split('?').next().unwrap_or_default(), step.fill(&self.to))]
    }
}

impl Spec {
    async fn ensure(&self, step: &Step, path: &Path) -> Result {
        let (url, host) = (parse_url(&self.url).map_err(bad_input)?, step.host());
        let pinned = self.sha256.as_deref().map(parse_checksum).transpose().map_err(bad_input)?;
        let source = sha256(serde_json::json!([self.url, pinned, self.checksums, self.member]).to_string().as_bytes());
        let earlier = step.recall(&self.to).filter(|written: &Written| written.source == source);
        let right = pinned.clone().filter(|_| self.member.is_none()).or(earlier.map(|written| written.sha256));
        let content = match host.read(path).ok().filter(|content| Some(sha256(content)) == right) {
            Some(_) if !self.executable || host.is_executable(path) => return Ok(()),
            Some(content) => content,
            None => {
                let content = self.obtain(step, &url, pinned).await.map_err(|problem| problem.about(shown(&url)))?;
                step.remember(&self.to, &Written { source, sha256: sha256(&content) })?;
                content
            }
        };
        let write = async { host.write(path, &content, self.executable).map_err(unwritable(path)) };
        step.effect(format!("write {}", self.to), write).await
    }

    async fn obtain(&self, step: &Step, url: &Url, pinned: Option<String>) -> Result<Vec<u8>> {
        let wanted = match pinned {
            Some(pinned) => pinned,
            None => self.published_checksum(step, url).await?,
        };
        let content = retrying(step, |deadline| follow(step, url.clone(), parse_url, deadline)).await?;
        let found = sha256(&content);
        if found != wanted {
            return Err(Problem::lasting(Cause::ChecksumMismatch, "is not the expected file, so it was not written")
                .shown_by([format!("expected SHA-256 {wanted}"), format!("got {found}, of {} bytes", content.len())]));
        }
        let Some(name) = &self.member else { return Ok(content.into()) };
        let member =
            archive::member(&content, name).map_err(|error| bad_input(format!("cannot be unpacked: {error}")))?;
        member.ok_or_else(|| bad_input(format!("has no file {name}")))
    }

    /// A list that came in the clear would prove nothing.
    async fn published_checksum(&self, step: &Step, url: &Url) -> Result<String> {
        let list = self.checksums.as_deref().ok_or_else(|| bad_input("no value for `sha256` or `checksums`"))?;
        let list = private_url(list).map_err(bad_input)?;
        let text = retrying(step, |deadline| follow(step, list.clone(), private_url, deadline)).await;
        let text = input::decode(text.map_err(|problem| problem.about(shown(&list)))?.into()).unwrap_or_default();
        let name =
            percent_encoding::percent_decode_str(url.path().rsplit('/').next().unwrap_or_default()).decode_utf8_lossy();
        let listed = text.lines().filter_map(|line| line.trim().split_once(' '));
        let mut own = listed.filter(|(_, file)| file.trim_start_matches([' ', '*']).rsplit('/').next() == Some(&*name));
        parse_checksum(own.next().map_or(text.trim(), |(sum, _)| sum)).map_err(|_| {
            Problem::lasting(Cause::ChecksumMismatch, format!("{} has no SHA-256 for {name}", shown(&list)))
        })
    }
}

async fn follow(step: &Step, mut url: Url, parse: UrlParser, deadline: Duration) -> Result<Bytes> {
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
                let next = next.ok().and_then(|next| parse(next.as_str()).ok());
                url = next.ok_or_else(|| astray("redirects to something other than a plain HTTP or HTTPS URL"))?;
            }
        }
    }
    Err(astray(&format!("redirects more than {MOST_REDIRECTS} times")))
}
