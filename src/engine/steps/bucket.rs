//! `bucket`: a bucket in an S3-compatible store, known as ours by an object in it.

use std::time::Duration;

use futures::future::BoxFuture;
use http::Method;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Action, Loaded};
use crate::{
    cause::Class,
    engine::{
        json::text,
        outside::{
            api::{Api, Login, escaped, private_url},
            attempts::retrying,
            settings::{bad_input, not_ours},
            xml::each,
        },
        plan::Loader,
        problem::Result,
        step::Step,
    },
};

const MARK_KEY: &str = ".kubesquall";

/// The one region that Amazon refuses to be told.
const FIRST_REGION: &str = "us-east-1";

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spec {
    /// The bucket's name.
    name: String,
    /// The access key's id.
    access_key: String,
    /// Its secret.
    secret_key: String,
    /// With temporary keys.
    session_token: Option<String>,
    /// `us-east-1` by default.
    region: Option<String>,
    /// The store's address; by default, Amazon's.
    url: Option<String>,
    /// A text that tells the bucket as ours even if the journal is lost.
    mark: Option<String>,
    /// Whether to use a bucket that someone else made, and never remove it.
    #[serde(default)]
    shared: bool,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    mark: String,
    /// Whether our bucket may be there without its mark, because it is being made or removed.
    is_unmarked: bool,
}

#[derive(PartialEq)]
enum Found {
    Nothing,
    Ours,
    OursUnmarked,
    Theirs,
}

struct Bucket<'a> {
    step: &'a Step,
    spec: Spec,
    region: String,
    url: Url,
    login: Login,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    loader.check_if_known(&spec.name, check_name)?;
    loader.check_if_known(&spec.region, check_name)?;
    loader.check_if_known(&spec.url, private_url)?;
    Ok(Box::new(spec))
}

fn check_name(name: &str) -> std::result::Result<(), String> {
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    let has_plain_ends = name.starts_with(is_plain) && name.ends_with(is_plain);
    match (3..64).contains(&name.len()) && has_plain_ends && name.chars().all(|one| is_plain(one) || ".-".contains(one))
    {
        true => Ok(()),
        false => Err(format!("expected a name of 3 to 63 small letters, digits, `.` and `-`, found `{name}`")),
    }
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let bucket = Bucket::new(step, step.filled(self)?)?;
            retrying(step, |deadline| bucket.ensure(deadline)).await?;
            step.output("name", &bucket.spec.name);
            step.output("url", bucket.url.as_str().trim_end_matches('/'));
            step.output("region", &bucket.region);
            Ok(())
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let bucket = Bucket::new(step, step.filled(self)?)?;
            if self.shared { Ok(()) } else { retrying(step, |deadline| bucket.remove(deadline)).await }
        })
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        vec![format!("create the bucket {}, unless it is there", step.fill(&self.name))]
    }
}

impl<'a> Bucket<'a> {
    fn new(step: &'a Step, spec: Spec) -> Result<Self> {
        let region = spec.region.clone().unwrap_or_else(|| FIRST_REGION.into());
        check_name(&spec.name).and(check_name(&region)).map_err(bad_input)?;
        let url = spec.url.clone().unwrap_or_else(|| format!("https://s3.{region}.amazonaws.com"));
        let login =
            Login::aws(step, "s3", &region, [&spec.access_key, &spec.secret_key], spec.session_token.as_deref());
        Ok(Self { step, url: private_url(&url).map_err(bad_input)?, spec, region, login })
    }

    fn memory(&self) -> String {
        format!("{} at {}", self.spec.name, self.url)
    }

    fn path(&self, key: &str) -> String {
        format!("/{}/{}", self.spec.name, key.split('/').map(escaped).collect::<Vec<_>>().join("/"))
    }

    /// Gives the mark.
    fn claim(&self, is_unmarked: bool) -> Result<String> {
        let earlier = self.step.recall(&self.memory()).map(|claim: Claim| claim.mark);
        let mark = self.spec.mark.clone().or(earlier).unwrap_or_else(|| self.step.unique_word());
        self.step.remember(&self.memory(), &Claim { mark: mark.clone(), is_unmarked })?;
        Ok(mark)
    }

    async fn look(&self, api: &mut Api<'_>) -> Result<Found> {
        let claim: Option<Claim> = self.step.recall(&self.memory());
        let answer = api.send(Method::GET, &self.path(MARK_KEY), None).await?;
        let is_ours = match answer.code() {
            "NoSuchBucket" => return Ok(Found::Nothing),
            "NoSuchKey" if claim.as_ref().is_some_and(|claim| claim.is_unmarked) => {
                return Ok(if self.keys(api).await?.is_empty() { Found::OursUnmarked } else { Found::Theirs });
            }
            "NoSuchKey" => false,
            _ => {
                let found = answer.accepted()?.body;
                self.spec
                    .mark
                    .iter()
                    .chain(claim.as_ref().map(|claim| &claim.mark))
                    .any(|mark| found == mark.as_bytes())
            }
        };
        Ok(if is_ours { Found::Ours } else { Found::Theirs })
    }

    /// The first thousand.
    async fn keys(&self, api: &mut Api<'_>) -> Result<Vec<String>> {
        let listed = api.get(&format!("/{}?list-type=2", self.spec.name)).await?;
        Ok(each(&listed.data["Contents"]).iter().map(|object| text(&object["Key"]).into()).collect())
    }

    async fn ensure(&self, deadline: Duration) -> Result {
        let (name, mut api) = (&self.spec.name, Api::new(self.step, &self.url, &self.login, deadline));
        let found = self.look(&mut api).await.map_err(|problem| problem.about(format!("bucket {name}")))?;
        let mark = match found {
            Found::Ours => return Ok(()),
            Found::Theirs if self.spec.shared => return Ok(()),
            Found::Theirs => {
                return Err(not_ours(&format!("the bucket {name}"))
                    .advising("Choose another name, or say `shared: true` to use it without owning it."));
            }
            Found::Nothing | Found::OursUnmarked => self.claim(true)?,
        };
        if found == Found::Nothing {
            // Other stores take the region from their address.
            let place = (self.spec.url.is_none() && self.region != FIRST_REGION).then(|| {
                let place = format!("<LocationConstraint>{}</LocationConstraint>", self.region);
                ("application/xml", format!("<CreateBucketConfiguration>{place}</CreateBucketConfiguration>"))
            });
            match api.change(format!("create the bucket {name}"), Method::PUT, &format!("/{name}"), place).await {
                Err(refusal) if refusal.class == Class::Lasting => return self.claim(false).and(Err(refusal)),
                made => made?,
            };
        }
        let content = Some(("text/plain", mark));
        api.change(format!("mark the bucket {name} as ours"), Method::PUT, &self.path(MARK_KEY), content).await?;
        self.claim(false).map(drop)
    }

    async fn remove(&self, deadline: Duration) -> Result {
        let (name, mut api) = (&self.spec.name, Api::new(self.step, &self.url, &self.login, deadline));
        if !matches!(self.look(&mut api).await?, Found::Ours | Found::OursUnmarked) {
            return Ok(());
        }
        let mut keys = self.keys(&mut api).await?;
        for key in keys.iter().filter(|key| *key != MARK_KEY) {
            let state = api.get(&self.path(key)).await?.data;
            if !state["lineage"].is_string() || !each(&state["resources"]).is_empty() {
                // The journal is about to forget the mark.
                let mark = self.claim(false)?;
                self.step.note(&format!("the bucket {name} stays, since it still holds {key}; its `mark` is {mark}"));
                return Ok(());
            }
        }
        self.claim(true)?;
        keys.sort_by_key(|key| key == MARK_KEY);
        for key in keys {
            api.change(format!("delete {name}/{key}"), Method::DELETE, &self.path(&key), None).await?;
        }
        api.change(format!("delete the bucket {name}"), Method::DELETE, &format!("/{name}"), None).await?;
        self.step.forget(&self.memory())
    }
}
