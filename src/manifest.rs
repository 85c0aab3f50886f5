//! Kubernetes objects from files, folders and standard input, meaning what they mean to kubectl.

use std::{
    fmt, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use crate::{
    input::{InputError, Source},
    yaml,
};

/// An object as written. It has an `apiVersion`, a `kind`, and a name or `generateName`.
#[derive(Clone, PartialEq)]
pub struct Manifest {
    /// The object.
    pub value: Value,
    /// Where it was written.
    pub origin: Origin,
}

/// Where an object, or the list that holds it, starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The file.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: usize,
}

/// Reads each path in turn: a file, `-` for standard input, or a folder's `.yaml`, `.yml` and `.json` files by name.
pub fn load(paths: &[impl AsRef<Path>]) -> Result<Vec<Manifest>, InputError> {
    let mut manifests = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path == Path::new("-") {
            manifests.extend(parse(&Source::from_reader("standard input", io::stdin().lock())?)?);
            continue;
        }
        for file in if path.is_dir() { files_in(path)? } else { vec![path.to_owned()] } {
            manifests.extend(parse(&Source::read(&file)?)?);
        }
    }
    Ok(manifests)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.map_err(|error| InputError::new(folder.display(), format!("cannot be read: {error}")))?;
    files.retain(|file| file.is_file() && has_extension(file));
    files.sort();
    if files.is_empty() {
        return Err(InputError::new(folder.display(), "holds no .yaml, .yml or .json file"));
    }
    Ok(files)
}

/// Whether a file in a folder counts as a manifest.
pub fn has_extension(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "json")
}

/// The objects in a text, with lists opened and empty documents left out.
pub fn parse(source: &Source) -> Result<Vec<Manifest>, InputError> {
    let quoting = |line: usize, message: String| {
        let error = source.error_on_line(line, message);
        // In text that does not parse, no line near a Secret can be trusted to be outside its data.
        if source.text().contains("Secret") { InputError { snippet: None, ..error } } else { error }
    };
    let mut manifests = Vec::new();
    for yaml::Document { line, value, .. } in
        yaml::documents(source.text()).map_err(|error| quoting(error.line, error.message))?
    {
        let origin = Origin { file: source.name().clone(), line };
        manifests.extend(from_value(value, &origin).map_err(|error| quoting(line, error.message))?);
    }
    Ok(manifests)
}

/// The object that `value` is, or the objects that it lists.
pub fn from_value(mut value: Value, origin: &Origin) -> Result<Vec<Manifest>, InputError> {
    if !value.is_object() {
        return Err(origin.error("expected a Kubernetes object, with `apiVersion`, `kind` and `metadata`"));
    }
    if let Some(missing) = ["apiVersion", "kind"].into_iter().find(|field| text(&value[field]).is_empty()) {
        return Err(origin.error(format!("the object has no `{missing}`")));
    }
    let kind = text(&value["kind"]).to_owned();
    let Some(item_kind) = kind.strip_suffix("List").filter(|_| value.get("items").is_some()) else {
        check_metadata(&value["metadata"]).map_err(|problem| origin.error(format!("the {kind} {problem}")))?;
        return Ok(vec![Manifest { value, origin: origin.clone() }]);
    };
    let items = match value["items"].take() {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        _ => return Err(origin.error(format!("expected a list as the `items` of the {kind}"))),
    };
    let mut manifests = Vec::new();
    for mut item in items {
        // The server leaves the type off the items of a typed list.
        if item.is_object() && item["kind"].is_null() && item["apiVersion"].is_null() {
            item["kind"] = item_kind.into();
            item["apiVersion"] = value["apiVersion"].clone();
        }
        manifests.extend(from_value(item, origin)?);
    }
    Ok(manifests)
}

fn check_metadata(metadata: &Value) -> Result<(), String> {
    let not_text = |field: &&str| !metadata[field].is_null() && !metadata[field].is_string();
    if let Some(field) = ["name", "namespace"].into_iter().find(not_text) {
        return Err(format!("has a `metadata.{field}` that is not text; put it in quotes"));
    }
    if text(&metadata["name"]).is_empty() && text(&metadata["generateName"]).is_empty() {
        return Err("has no `metadata.name`".to_owned());
    }
    Ok(())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Manifest {
    /// Such as `apps/v1`.
    pub fn api_version(&self) -> &str {
        text(&self.value["apiVersion"])
    }

    /// Such as `Deployment`.
    pub fn kind(&self) -> &str {
        text(&self.value["kind"])
    }

    /// Its name, which is empty if it has only a `generateName`.
    pub fn name(&self) -> &str {
        text(&self.value["metadata"]["name"])
    }

    /// Its namespace, if it gives one.
    pub fn namespace(&self) -> Option<&str> {
        Some(text(&self.value["metadata"]["namespace"])).filter(|namespace| !namespace.is_empty())
    }
}

impl fmt::Debug for Manifest {
    /// Leaves out the contents, which may be a Secret's.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} at {}", self.kind(), self.name(), self.origin)
    }
}

impl Origin {
    /// An error at this place.
    pub fn error(&self, message: impl Into<String>) -> InputError {
        InputError { line: Some(self.line), ..InputError::new(&self.file, message) }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
