//! What a command gets of the user's own: a few variables, and Helm's repositories in a private HOME.

use std::{
    collections::BTreeMap,
    env, fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

/// These say how to speak and where tools are, and hold no credentials.
const PASSED_ON: [&str; 12] = [
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "USER",
    "LOGNAME",
    "SHELL",
    "JAVA_HOME",
    "PYTHONPATH",
    "VIRTUAL_ENV",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

const PROXIES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];

/// The allow-listed variables, and those that the command asks for.
pub fn variables(asked: &[String], has_network: bool) -> BTreeMap<String, String> {
    let usual = PASSED_ON.into_iter().chain(PROXIES.into_iter().filter(|_| has_network));
    let read = |word: &str| match word.split_once('=') {
        Some((name, value)) => Some((name.into(), value.into())),
        None => Some((word.into(), env::var(word).ok()?)),
    };
    usual.chain(["TERM=dumb"]).chain(asked.iter().map(String::as_str)).filter_map(read).collect()
}

/// Makes a HOME at `home`, and gives the variables that lead to it.
pub fn furnish(home: &Path) -> io::Result<Vec<(&'static str, PathBuf)>> {
    let [config, cache, data] = [".config/helm", ".cache/helm", ".local/share/helm"].map(|path| home.join(path));
    [&config, &cache, &data].into_iter().try_for_each(fs::create_dir_all)?;
    let (own_config, own_cache, own_data) = match cfg!(target_os = "macos") {
        true => ("Library/Preferences", "Library/Caches", "Library"),
        false => (".config", ".cache", ".local/share"),
    };
    if let Some(list) = of_helm("HELM_REPOSITORY_CONFIG", "CONFIG", own_config, "repositories.yaml") {
        fs::copy(list, config.join("repositories.yaml"))?;
    }
    if let Some(indexes) = of_helm("HELM_REPOSITORY_CACHE", "CACHE", own_cache, "repository") {
        copy_folder(&indexes, &cache.join("repository"), home)?;
    }
    if let Some(plugins) = of_helm("HELM_PLUGINS", "DATA", own_data, "plugins") {
        symlink(plugins, data.join("plugins"))?;
    }
    Ok(vec![("HOME", home.into()), ("HELM_CONFIG_HOME", config), ("HELM_CACHE_HOME", cache), ("HELM_DATA_HOME", data)])
}

/// One of the user's Helm files, looked for as Helm does.
fn of_helm(variable: &str, sort: &str, in_home: &str, name: &str) -> Option<PathBuf> {
    let path = |variable: &str| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let base = || path(&format!("XDG_{sort}_HOME")).or_else(|| Some(env::home_dir()?.join(in_home)));
    let folder = || path(&format!("HELM_{sort}_HOME")).or_else(|| Some(base()?.join("helm")));
    path(variable).or_else(|| Some(folder()?.join(name)))?.canonicalize().ok()
}

/// Copies what can be read of a folder, with links as links, and leaving out `except`.
pub fn copy_folder(from: &Path, to: &Path, except: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| entry.path() != except).flatten() {
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        let copied = match entry.file_type() {
            sort if sort.is_dir() || entry.depth() == 0 => fs::create_dir_all(target),
            sort if sort.is_symlink() => symlink(fs::read_link(entry.path())?, target),
            sort if sort.is_file() => fs::copy(entry.path(), target).map(drop),
            _ => Ok(()),
        };
        match copied {
            Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound) => {}
            copied => copied?,
        }
    }
    Ok(())
}
