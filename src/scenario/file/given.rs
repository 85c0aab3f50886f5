//! A scenario's `given`, as it is written.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use crate::{
    image::Image,
    input::{InputError, OneOrMany, Shorthand, Spanned},
    manifest::Manifest,
    outside::{Installed, Outside, Service},
    scenario::{Given, render::Package},
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GivenFile {
    /// Manifest files, folders, kustomizations and charts, which are applied first.
    files: Option<Spanned<OneOrMany<PathBuf>>>,
    /// Objects that are applied first, each written out or named by its file.
    objects: Vec<Spanned<Value>>,
    /// What images do, by pattern.
    images: BTreeMap<String, Image>,
    /// What answers outside the cluster, by host name.
    services: BTreeMap<String, Service>,
    /// What installed programs give, by file name.
    programs: BTreeMap<String, Installed>,
}

impl Reader<'_> {
    pub(super) fn given(
        &self,
        written: Option<Spanned<Shorthand<GivenFile>>>,
        assume: bool,
    ) -> Result<Given, InputError> {
        let given = written.map_or_else(GivenFile::default, |Spanned { value, referenced }| match value {
            Shorthand::Full(given) => given,
            Shorthand::Short(files) => {
                let value = OneOrMany(files.into_iter().map(PathBuf::from).collect());
                GivenFile { files: Some(Spanned { value, referenced }), ..GivenFile::default() }
            }
        });
        let mut objects = Vec::new();
        if let Some(files) = &given.files {
            for path in &files.value.0 {
                objects.extend(self.objects_in(path, files)?);
            }
        }
        for written in &given.objects {
            let object = &written.value;
            let identity = [&object["apiVersion"], &object["kind"], &object["metadata"]["name"]];
            if let Some(path) = object.as_str() {
                objects.extend(self.objects_in(Path::new(path), written)?);
            } else if identity.iter().all(|field| field.is_string()) {
                objects.push(object.clone());
            } else {
                let message = "expected a file, or an object with apiVersion, kind and metadata.name";
                return Err(self.source.error_at(written, message));
            }
        }
        let outside = Outside { services: given.services, programs: given.programs };
        Ok(Given { objects, images: given.images, outside, assume })
    }

    fn objects_in<T>(&self, path: &Path, written: &Spanned<T>) -> Result<Vec<Value>, InputError> {
        let manifests: Vec<Manifest> = Package::at(self.locate(path, written)?).objects()?;
        Ok(manifests.into_iter().map(|manifest| manifest.value).collect())
    }
}
