//! The settings of a step whose every text may hold references.

use std::path::PathBuf;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    cause::Cause,
    engine::{
        json::{descendants, edit_strings},
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
    input::{InputError, OneOrMany},
};

/// A mistake that showed only once the inputs were filled in.
pub fn bad_input(why: impl Into<String>) -> Problem {
    Problem::lasting(Cause::InvalidObject, why).advising("Correct the step, or the input that it takes this from.")
}

/// Something that has the name that a step wants, and that the plan did not make.
pub fn not_ours(what: &str) -> Problem {
    Problem::lasting(Cause::Leftover, format!("{what} exists already, and this plan did not make it"))
        .advising("Choose another name, or delete it yourself if nothing in it is needed.")
}

/// Reads one name or a list of them.
pub fn names<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<String>, D::Error> {
    OneOrMany::deserialize(deserializer).map(|names| names.0)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn sha256(content: &[u8]) -> String {
    hex(digest(&SHA256, content).as_ref())
}

fn as_json(settings: &impl Serialize) -> Value {
    serde_json::to_value(settings).expect("settings are plain data")
}

impl Loader<'_> {
    /// Checks the references in every text.
    pub fn texts(&mut self, settings: &impl Serialize) -> std::result::Result<(), InputError> {
        descendants(&as_json(settings)).filter_map(Value::as_str).try_for_each(|text| self.text(text).map(drop))
    }

    /// Tries `parse` on a text, unless it is yet to be filled in.
    pub fn check_if_known<'a, T, E: Into<String>>(
        &self,
        text: impl Into<Option<&'a String>>,
        parse: impl FnOnce(&'a str) -> std::result::Result<T, E>,
    ) -> std::result::Result<(), InputError> {
        let known = text.into().filter(|text| !text.contains("${") && !text.is_empty());
        known.map_or(Ok(()), |text| parse(text).map(drop).map_err(|why| self.error(why)))
    }
}

impl Step {
    /// The settings with every text filled in. A key that comes out empty counts as left out.
    pub fn filled<T: Serialize + DeserializeOwned>(&self, settings: &T) -> Result<T> {
        let mut value = as_json(settings);
        edit_strings(&mut value, &|text| *text = self.fill(text));
        if let Value::Object(keys) = &mut value {
            keys.retain(|_, value| !value.is_null() && value.as_str() != Some(""));
        }
        serde_json::from_value(value)
            .map_err(|error| bad_input(error.to_string().replace("missing field", "no value for")))
    }

    /// A folder that is this step's alone, and outlives the run.
    pub fn own_folder(&self) -> PathBuf {
        // A step may be named `..`.
        self.state().join(format!("step-{}", self.name()))
    }

    /// Twelve characters that nobody else will have chosen, fit for any name.
    pub fn unique_word(&self) -> String {
        hex(&self.secret_bytes::<6>())
    }

    /// 32 random characters.
    pub fn new_password(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.secret_bytes::<24>())
    }

    pub fn secret_bytes<const LENGTH: usize>(&self) -> [u8; LENGTH] {
        let mut bytes = [0; LENGTH];
        self.host().fill_secret(&mut bytes);
        bytes
    }
}
