//! Finding what a repository installs.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use kubesquall::{
    input::Source,
    manifest,
    scenario::{Form, Package},
};
use walkdir::{DirEntry, WalkDir};

const DEPTH: usize = 6;

/// These hold what is built, borrowed or only tested with.
const PASSED_OVER: [&str; 9] =
    ["target", "node_modules", "vendor", "third_party", "testdata", "fixtures", "test", "tests", "scenarios"];

/// A script with one of these in its name, and none of the next, is taken for an installer.
const INSTALLS: [&str; 6] = ["install", "deploy", "bootstrap", "setup", "apply", "provision"];
const REMOVES: [&str; 5] = ["uninstall", "undeploy", "destroy", "delete", "teardown"];

const CLIENTS: [&str; 3] = ["kubectl", "helm", "flux"];

/// Something to test.
pub enum Found {
    /// A chart, a kustomization, or a folder that holds only manifests.
    Package(Package),
    /// The manifests in a folder that holds other YAML too.
    Files(Vec<PathBuf>),
    Script(PathBuf),
}

/// What is at or below `root`. A file that is named is taken whatever its name.
pub fn below(root: &Path) -> Vec<Found> {
    let package = Package::at(root.into());
    if root.is_file() {
        let is_package = package.form != Form::Manifests || manifest::has_extension(root);
        return vec![if is_package { Found::Package(package) } else { Found::Script(root.into()) }];
    }
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_in_chart = || entry.path().parent().is_some_and(|parent| Package::at(parent.into()).form == Form::Chart);
        entry.depth() == 0
            || !(name.starts_with('.')
                || entry.file_type().is_dir() && (PASSED_OVER.contains(&&*name) || is_in_chart()))
    };
    let entries = WalkDir::new(root).max_depth(DEPTH).sort_by_file_name().into_iter().filter_entry(is_wanted);
    let (folders, files): (Vec<PathBuf>, Vec<PathBuf>) =
        entries.flatten().map(DirEntry::into_path).partition(|path| path.is_dir());
    let packages: Vec<Package> = folders.into_iter().map(Package::at).collect();
    let parts: BTreeSet<PathBuf> = packages.iter().flat_map(parts_of).collect();
    let is_part = |path: &Path| path.canonicalize().is_ok_and(|path| parts.contains(&path));
    let is_in_kustomization = |folder: &Path| {
        packages.iter().any(|package| package.form == Form::Kustomization && folder.starts_with(&package.path))
    };
    let mut found = Vec::new();
    for package in packages.iter().filter(|package| !is_part(&package.path)) {
        let description = package.description().unwrap_or_default();
        match package.form {
            _ if description["type"] == "library" || description["kind"] == "Component" => {}
            Form::Chart | Form::Kustomization => found.push(Found::Package(package.clone())),
            Form::Manifests if is_in_kustomization(&package.path) => {}
            Form::Manifests => {
                let is_here = |file: &&PathBuf| file.parent() == Some(&package.path) && manifest::has_extension(file);
                let (manifests, others): (Vec<PathBuf>, Vec<PathBuf>) =
                    files.iter().filter(is_here).cloned().partition(|file| !is_part(file) && holds_objects(file));
                // Results and the like come to lie at the top, so there the files are named one by one.
                let is_whole = others.is_empty() && package.path != Path::new(".");
                found.extend((!manifests.is_empty()).then(|| match is_whole {
                    true => Found::Package(package.clone()),
                    false => Found::Files(manifests),
                }));
            }
        }
    }
    found.extend(files.into_iter().filter(|file| is_installer(file)).map(Found::Script));
    found
}

/// The files and folders that a kustomization is made of, which are tested through it.
fn parts_of(package: &Package) -> Vec<PathBuf> {
    let description = package.description().filter(|_| package.form == Form::Kustomization).unwrap_or_default();
    let lists = ["resources", "bases", "components"].map(|key| description[key].as_array());
    let names = lists.into_iter().flatten().flatten().filter_map(|name| name.as_str());
    names.filter_map(|name| package.path.join(name).canonicalize().ok()).collect()
}

/// The settings of kind, k3d and the like look like objects too, but no cluster takes them.
fn holds_objects(file: &Path) -> bool {
    const TOOLS: [&str; 6] =
        ["kind.x-k8s.io/", "k3d.io/", "skaffold/", "eksctl.io/", "backstage.io/", "kustomize.config"];
    let is_for_a_cluster =
        |object: &manifest::Manifest| !TOOLS.iter().any(|tool| object.api_version().starts_with(tool));
    manifest::load(&[file]).is_ok_and(|objects| !objects.is_empty() && objects.iter().all(is_for_a_cluster))
}

fn is_installer(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named = INSTALLS.iter().any(|word| name.contains(word)) && !REMOVES.iter().any(|word| name.contains(word));
    let calls_a_client = |script: Source| {
        (name.ends_with(".sh") || script.text().starts_with("#!"))
            && CLIENTS.iter().any(|client| script.text().contains(client))
    };
    is_named && Source::read(file).is_ok_and(calls_a_client)
}
