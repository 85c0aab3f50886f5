//! `kubesquall init`.

mod discover;
mod starter;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use self::starter::{Starter, list, scalar};
use super::{Exit, PASSED, Stop, flags, output, show, tell};

const SCENARIOS: &str = "scenarios";

/// It lies beside the scenarios, for editors.
const SCHEMA_FILE: &str = "scenario.schema.json";

const GITLAB_FILE: &str = ".gitlab-ci.yml";

/// Start a suite for the charts, kustomizations, manifests and scripts in this folder, with a CI job for each cloud.
#[derive(clap::Args)]
#[command(after_help = "No file that is there already is changed.

Examples:
  kubesquall init
  kubesquall init charts/web --cloud aws,civo --ci gitlab")]
pub struct Init {
    /// Where to look, or the very file to test
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// The clouds to test on, or `all`
    #[arg(long, value_name = "NAME", value_delimiter = ',', default_value = "aws,gcp,azure")]
    cloud: Vec<String>,
    /// The CI system [default: gitlab if there is a .gitlab-ci.yml, or else github]
    #[arg(long)]
    ci: Option<Ci>,
    /// The git URL that CI installs kubesquall from [default: the published crate]
    #[arg(long, value_name = "URL", value_parser = plain_url)]
    git: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ci {
    Github,
    Gitlab,
    None,
}

/// It goes into a shell's command line in a file that is committed.
fn plain_url(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.~/:@%+".contains(letter));
    match url::Url::parse(text) {
        Ok(url) if is_plain && url.password().is_none() => Ok(text.into()),
        _ => Err("expected a plain URL, with no password in it"),
    }
}

impl Init {
    pub fn execute(self) -> Exit {
        let clouds = flags::clouds(&self.cloud)?;
        if clouds.iter().any(|cloud| cloud.file.is_some()) {
            return Err(Stop::bad_input(
                "init takes built-in clouds; add a profile's file to the scenarios afterwards",
            ));
        }
        let mut starters = Vec::new();
        for path in &self.paths {
            let found = within_here(path)
                .map_err(|error| Stop::bad_input(format!("cannot read {}: {error}", path.display())))?;
            starters.extend(discover::below(&found).iter().map(|found| Starter::of(found, &clouds)));
        }
        if starters.is_empty() {
            let message = "found no chart, kustomization, manifest or install script; `kubesquall init PATH` names one";
            return Err(Stop::bad_input(message));
        }
        let mut files = scenario_files(&starters);
        // A job in which nothing runs would never pass.
        let names = clouds.into_iter().map(|cloud| cloud.name);
        let names = names.filter(|name| starters.iter().any(|starter| starter.clouds.contains(name)));
        files.extend(self.ci_file(&list(names), &starters));
        let is_new = |path: &Path| path.symlink_metadata().is_err();
        files.iter().filter(|(path, _)| is_new(path)).try_for_each(|(path, _)| output::check_writable(path))?;

        for starter in &starters {
            show(format_args!("found {}\n", starter.what))?;
            starter.warning.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
        }
        for (path, text) in &files {
            let done = if is_new(path) { output::write(path, text).map(|()| "wrote")? } else { "kept your" };
            show(format_args!("{done} {}\n", path.display()))?;
        }
        if let Some((path, _)) = files.iter().find(|(path, _)| path.starts_with(".gitlab")) {
            show(format_args!("\nAdd this to the `include` of {GITLAB_FILE}:\n  - local: {}\n", path.display()))?;
        }
        show(include_str!("next.txt"))?;
        Ok(PASSED)
    }

    fn ci_file(&self, clouds: &str, starters: &[Starter]) -> Option<(PathBuf, String)> {
        let gitlab = std::fs::read(GITLAB_FILE).ok();
        let (path, template) = match self.ci.unwrap_or(if gitlab.is_some() { Ci::Gitlab } else { Ci::Github }) {
            Ci::None => return None,
            Ci::Github => (".github/workflows/kubesquall.yml", include_str!("github.template")),
            Ci::Gitlab => {
                let is_theirs = gitlab.is_some_and(|text| !String::from_utf8_lossy(&text).contains("kubesquall run"));
                (if is_theirs { ".gitlab/kubesquall.yml" } else { GITLAB_FILE }, include_str!("gitlab.template"))
            }
        };
        let source = match &self.git {
            Some(url) => format!("--git {url} kubesquall"),
            None => concat!("kubesquall@", env!("CARGO_PKG_VERSION")).into(),
        };
        let has_script = starters.iter().any(|starter| starter.is_script);
        let preparations = || starters.iter().filter_map(|starter| starter.preparation.as_deref());
        // A line that starts with `?` is only for a suite with a script in it.
        let expand = |line: &str| match line.strip_prefix('?') {
            Some(line) => line.repeat(has_script.into()),
            None if line.contains("@PREPARE@") => {
                preparations().map(|command| line.replace("@PREPARE@", &scalar(command))).collect()
            }
            None => line.to_owned(),
        };
        let text: String = template.split_inclusive('\n').map(expand).collect();
        let text = text.replace("@CLOUDS@", clouds).replace("@RUST@", env!("CARGO_PKG_RUST_VERSION"));
        Some((path.into(), text.replace("@SOURCE@", &source)))
    }
}

/// A path from the current folder if it lies in that, so that the scenarios work in any checkout.
fn within_here(path: &Path) -> std::io::Result<PathBuf> {
    let (whole, here) = (path.canonicalize()?, std::env::current_dir()?);
    Ok(whole.strip_prefix(here).map_or(path.into(), |inner| Path::new(".").join(inner)))
}

fn scenario_files(starters: &[Starter]) -> Vec<(PathBuf, String)> {
    let (mut files, mut taken) = (Vec::new(), BTreeSet::new());
    for starter in starters {
        let mut names =
            (1..).map(|number| if number == 1 { starter.name.clone() } else { format!("{}-{number}", starter.name) });
        let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        files.push((Path::new(SCENARIOS).join(format!("{name}.yaml")), starter.scenario.clone()));
    }
    files.push((Path::new(SCENARIOS).join(SCHEMA_FILE), kubesquall::schema::scenario()));
    files
}
