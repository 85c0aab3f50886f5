//! Manifests, kustomizations and charts: telling them apart, and getting their objects.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::{
    input::{self, InputError, Source},
    manifest::{self, Manifest},
};

const CHART_FILE: &str = "Chart.yaml";
const KUSTOMIZATION_FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// What the simulator is, for charts that ask.
const KUBERNETES_VERSION: &str = "1.34.3";

/// A file or folder that stands for some objects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    /// Where it is.
    pub path: PathBuf,
    /// What it is.
    pub form: Form,
}

/// How objects are written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A manifest file, or a folder of them.
    Manifests,
    /// A folder that `kubectl kustomize` renders.
    Kustomization,
    /// A folder or archive that `helm template` renders.
    Chart,
}

/// What a chart is rendered as.
#[derive(Clone, Default)]
pub struct Release {
    pub name: Option<String>,
    pub namespace: Option<String>,
    /// Each with the one cloud that it is for, if it is not for all.
    pub values: Vec<(Option<String>, Values)>,
}

#[derive(Clone)]
pub enum Values {
    File(PathBuf),
    Inline(Value),
}

/// Why a package gave no objects.
#[derive(Clone, Debug)]
pub enum Unrendered {
    /// It is at fault itself.
    Broken(InputError),
    /// The program that renders it could not be run.
    NoTool(InputError),
}

impl Package {
    /// What is at `path`. A `Chart.yaml` or a `kustomization.yaml` stands for its folder.
    pub fn at(path: PathBuf) -> Self {
        let is_named = |name: &&str| path.file_name().is_some_and(|own| own == *name);
        if KUSTOMIZATION_FILES.iter().chain(&[CHART_FILE]).any(is_named) && path.is_file() {
            return Self::at(path.with_file_name("."));
        }
        let form = if kustomization_in(&path).is_some() {
            Form::Kustomization
        } else if path.join(CHART_FILE).is_file() || path.extension().is_some_and(|end| end == "tgz") {
            Form::Chart
        } else {
            Form::Manifests
        };
        Self { path, form }
    }

    /// Its `Chart.yaml` or `kustomization.yaml`, if it has one that can be read.
    pub fn description(&self) -> Option<Value> {
        input::load(kustomization_in(&self.path).unwrap_or(self.path.join(CHART_FILE))).ok()
    }

    /// Its objects; a chart's with its default values.
    pub fn objects(&self) -> Result<Vec<Manifest>, InputError> {
        let stages = self.render(&Release::default(), "").map(super::hooks::in_stages);
        let stages = stages.map_err(|(Unrendered::Broken(error) | Unrendered::NoTool(error))| error)?;
        Ok(stages.into_iter().flat_map(|(_, objects)| objects).collect())
    }

    /// For a plain folder, every manifest file, kustomization and chart at any depth.
    pub(crate) fn with_all_below(self) -> Result<Vec<Self>, InputError> {
        let (mut found, mut entries) =
            (Vec::new(), WalkDir::new(&self.path).follow_links(true).sort_by_file_name().into_iter());
        while let Some(entry) = entries.next() {
            let entry =
                entry.map_err(|error| InputError::new(self.path.display(), format!("cannot be read: {error}")))?;
            let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            let (is_folder, package) = (entry.file_type().is_dir(), Self::at(entry.into_path()));
            let is_whole = package.form != Form::Manifests;
            if is_folder && (is_hidden || is_whole) {
                entries.skip_current_dir();
            }
            if !is_hidden && (is_whole || !is_folder && manifest::has_extension(&package.path)) {
                found.push(package);
            }
        }
        Ok(found)
    }

    pub(super) fn render(&self, release: &Release, cloud: &str) -> Result<Vec<Manifest>, Unrendered> {
        // A path must not be taken for a flag, or for a chart in a repository.
        let path = Path::new(".").join(&self.path);
        match self.form {
            Form::Manifests => manifest::load(&[&self.path]).map_err(Unrendered::Broken),
            Form::Kustomization if which::which("kubectl").is_err() && which::which("kustomize").is_ok() => {
                self.printed_by(Command::new("kustomize").arg("build").arg(path))
            }
            Form::Kustomization => self.printed_by(Command::new("kubectl").arg("kustomize").arg(path)),
            Form::Chart => {
                let mut helm = Command::new("helm");
                helm.args(["template", "--include-crds", "--skip-tests", "--kube-version", KUBERNETES_VERSION]);
                helm.arg(format!("--namespace={}", release.namespace.as_deref().unwrap_or("default")));
                let _inline = release.add_values(&mut helm, cloud).map_err(|error| self.no_tool("helm", &error))?;
                self.printed_by(helm.arg("--").arg(release.name.clone().unwrap_or_else(|| self.chart_name())).arg(path))
            }
        }
    }

    fn chart_name(&self) -> String {
        let named = self.description().and_then(|chart| Some(chart["name"].as_str()?.to_lowercase().replace('_', "-")));
        named.unwrap_or("release".into())
    }

    fn printed_by(&self, command: &mut Command) -> Result<Vec<Manifest>, Unrendered> {
        let words = [command.get_program()].into_iter().chain(command.get_args().take(1));
        let tool = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        // Rendering needs no cluster, so it is not shown the user's.
        let ran = command.env("KUBECONFIG", "/dev/null").stdin(Stdio::null()).output();
        let ran = ran.map_err(|error| self.no_tool(&tool, &error))?;
        if !ran.status.success() {
            // That flag is Helm's, and would be taken for ours.
            let said = String::from_utf8_lossy(&ran.stderr).replace("Use --debug flag to render out invalid YAML", "");
            let message = format!("`{tool}` failed\n{}", said.trim_end());
            return Err(Unrendered::Broken(InputError::new(self.path.display(), message)));
        }
        let source = Source::from_bytes(&format!("{tool} {}", self.path.display()), ran.stdout);
        source.and_then(|source| manifest::parse(&source)).map_err(Unrendered::Broken)
    }

    fn no_tool(&self, tool: &str, error: &io::Error) -> Unrendered {
        let why =
            if error.kind() == io::ErrorKind::NotFound { "it is not on the PATH".into() } else { error.to_string() };
        Unrendered::NoTool(InputError::new(self.path.display(), format!("needs `{tool}`, which cannot be run: {why}")))
    }
}

impl Release {
    /// Gives the files that hold the inline values, which must outlast the command. They may hold secrets, so they
    /// stay off its command line.
    fn add_values(&self, helm: &mut Command, cloud: &str) -> io::Result<Vec<NamedTempFile>> {
        let mut inline = Vec::new();
        for (_, values) in self.values.iter().filter(|(only, _)| only.as_ref().is_none_or(|only| only == cloud)) {
            helm.arg("--values");
            match values {
                Values::File(path) => {
                    helm.arg(Path::new(".").join(path));
                }
                Values::Inline(values) => {
                    let mut file = NamedTempFile::new()?;
                    write!(file, "{values}")?;
                    helm.arg(file.path());
                    inline.push(file);
                }
            }
        }
        Ok(inline)
    }
}

fn kustomization_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATION_FILES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}
