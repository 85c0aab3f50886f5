//! `template`: a folder of files with their placeholders filled in. It is rendered whole before anything is written.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use futures::future::BoxFuture;
use regex::bytes::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{
            archive::plain,
            attempts::retrying,
            files::{self, Difference, File, Files, unwritable},
            git::{self, Git, Remote},
            settings::{bad_input, names},
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
    input,
};

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new("<([A-Z][A-Z0-9_]{2,})>").expect("it is valid"));

const MOST_LISTED: usize = 20;

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The template's folder.
    folder: Option<String>,
    /// A git URL or another folder, which wins over `folder`.
    from: Option<String>,
    /// With a git URL: a branch, a tag or a full commit id.
    #[serde(rename = "ref")]
    revision: Option<String>,
    /// For a private repository.
    user: Option<String>,
    /// For a private repository.
    token: Option<String>,
    /// The subfolder to take.
    path: Option<String>,
    /// The text for each `<NAME>`.
    #[serde(default)]
    values: BTreeMap<String, String>,
    /// Names that only look like placeholders.
    #[serde(default, deserialize_with = "names")]
    #[schemars(with = "crate::input::OneOrMany")]
    keep: Vec<String>,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    loader.check_if_known(&spec.revision, git::check_ref)?;
    loader.check_if_known(spec.from.as_ref().filter(|from| git::is_url(from)), git::check_url)?;
    let is_name = |name: &String| {
        let written = format!("<{name}>");
        PLACEHOLDER.find(written.as_bytes()).is_some_and(|found| found.len() == written.len())
    };
    if let Some(odd) = spec.values.keys().chain(&spec.keep).find(|name| !is_name(name)) {
        return Err(loader.error(format!("expected a name of three or more capitals, digits and `_`, found `{odd}`")));
    } else if spec.folder.is_none() && spec.from.is_none() {
        return Err(loader.error("expected `folder` or `from`"));
    }
    Ok(Box::new(spec))
}

fn rendered_folder(step: &Step) -> PathBuf {
    step.own_folder().join("files")
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let (spec, host, folder) = (step.filled(self)?, step.host(), rendered_folder(step));
            spec.check_values(step)?;
            let files = spec.render(spec.read(step).await?)?;
            let difference = Difference::between(host, &folder, &files, |_| true);
            if !difference.is_empty() {
                step.effect(format!("render {} files", files.len()), async { difference.make_up(host) }).await?;
            }
            step.output("folder", &folder.to_string_lossy());
            Ok(())
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        let folder = step.own_folder();
        let removing = async move { step.host().remove(&folder).map_err(unwritable(&folder)) };
        Box::pin(step.effect("delete the rendered files".into(), removing))
    }

    fn describe(&self, step: &Step) -> Vec<String> {
        let source = self.from.iter().chain(&self.folder).map(|text| step.fill(text)).find(|text| !text.is_empty());
        vec![format!("render the template {}", source.unwrap_or_default())]
    }
}

async fn export(step: &Step, remote: &Remote, revision: &str) -> Result<Files> {
    Git::afresh(step, remote).await?.export(revision).await
}

impl Spec {
    fn check_values(&self, step: &Step) -> Result {
        for (name, value) in &self.values {
            if value.contains(char::is_control) {
                return Err(bad_input(format!("the value of <{name}> has several lines or a control character")));
            } else if step.run.redactor.is_in(value) {
                return Err(bad_input(format!("the value of <{name}> is a secret, which must not be in a template")));
            }
        }
        Ok(())
    }

    async fn read(&self, step: &Step) -> Result<Files> {
        let source = self.from.as_ref().or(self.folder.as_ref()).ok_or_else(|| bad_input("no value for `from`"))?;
        let below = plain(Path::new(self.path.as_deref().unwrap_or_default()));
        let below = below.ok_or_else(|| bad_input("expected a `path` within the template"))?;
        let files = if git::is_url(source) {
            let remote = Remote::new(step, source, self.user.as_deref(), self.token.as_deref())?;
            let revision = self.revision.as_deref().unwrap_or("HEAD");
            git::check_ref(revision).map_err(bad_input)?;
            let all = retrying(step, |_| export(step, &remote, revision)).await?;
            all.into_iter().filter_map(|(name, file)| Some((name.strip_prefix(&below).ok()?.into(), file))).collect()
        } else {
            files::read(step.host(), &step.folder().join(source).join(&below))?
        };
        if files.keys().all(|name| name.as_os_str().is_empty()) {
            let within = self.path.as_ref().map(|path| format!(" in {path}")).unwrap_or_default();
            return Err(Problem::lasting(Cause::ObjectMissing, format!("the template {source} has no files{within}"))
                .advising("Check the template's address, and the step's `ref` and `path`."));
        }
        Ok(files)
    }

    fn render(&self, template: Files) -> Result<Files> {
        let (mut rendered, mut unfilled) = (Files::new(), Vec::new());
        for (path, File { content, executable }) in template {
            let written = path.to_string_lossy();
            let name = String::from_utf8_lossy(&self.fill(written.as_bytes(), &written, &mut unfilled)).into_owned();
            let content = match content[..] {
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => match input::decode(content.clone()) {
                    Some(text) if PLACEHOLDER.is_match(text.as_bytes()) => {
                        self.fill(text.as_bytes(), &written, &mut unfilled)
                    }
                    _ => content,
                },
                _ if content.contains(&0) => content,
                _ => self.fill(&content, &written, &mut unfilled),
            };
            let name =
                plain(Path::new(&name)).filter(|name| name.file_name().is_some() && !rendered.contains_key(name));
            let name = name.ok_or_else(|| {
                bad_input(format!("the values lead {written} out of its folder, or onto another file"))
            })?;
            rendered.insert(name, File { content, executable });
        }
        let Some(more) = unfilled.len().checked_sub(1) else { return Ok(rendered) };
        let others = if more > 0 { format!(", and {more} more") } else { String::new() };
        Err(Problem::lasting(Cause::InvalidObject, format!("a placeholder has no value: {}{others}", unfilled[0]))
            .shown_by(unfilled.into_iter().take(MOST_LISTED).skip(1))
            .advising("Add each to the step's `values`, or to `keep` if it is not a placeholder."))
    }

    /// In one pass, so that a value is never taken for a placeholder.
    fn fill(&self, text: &[u8], file: &str, unfilled: &mut Vec<String>) -> Vec<u8> {
        let value_of = |found: &Captures<'_>| {
            let name = String::from_utf8_lossy(&found[1]);
            if let Some(value) = self.values.get(&*name) {
                return value.clone().into_bytes();
            } else if !self.keep.iter().any(|kept| *kept == name) {
                let before = &text[..found.get(0).map_or(0, |whole| whole.start())];
                unfilled.push(format!("<{name}> at {file}:{}", memchr::memchr_iter(b'\n', before).count() + 1));
            }
            found[0].to_vec()
        };
        PLACEHOLDER.replace_all(text, value_of).into_owned()
    }
}
