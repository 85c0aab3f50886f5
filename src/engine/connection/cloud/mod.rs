//! The tokens of EKS and GKE, made in process for a kubeconfig whose plugin is not installed.

mod eks;
mod gke;
mod surroundings;

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;

use self::surroundings::Surroundings;
use crate::host::{Host, Program};

/// A plugin whose work the engine can do.
pub enum Issuer {
    Eks(eks::Request),
    Gke(gke::Request),
}

pub struct Token {
    pub value: String,
    pub expires: Option<Timestamp>,
}

impl Issuer {
    /// None also if it has an argument that is not understood, since that might choose another identity.
    pub fn replacing(plugin: &Program) -> Option<Self> {
        let arguments = Arguments::parse(&plugin.args)?;
        match plugin.command.file_name()?.to_str()?.trim_end_matches(".exe") {
            "aws" => eks::Request::of_cli(arguments).map(Self::Eks),
            "aws-iam-authenticator" => eks::Request::of_authenticator(arguments).map(Self::Eks),
            "gke-gcloud-auth-plugin" => gke::Request::of_plugin(arguments).map(Self::Gke),
            _ => None,
        }
    }

    /// What it makes tokens from.
    pub fn source(&self) -> &'static str {
        match self {
            Self::Eks(_) => "AWS credentials",
            Self::Gke(_) => "Google application default credentials",
        }
    }

    /// None if this machine has no credentials for the cloud. `variables` are those that the plugin would get.
    pub async fn token(
        &self,
        host: &Arc<dyn Host>,
        variables: &[(String, String)],
    ) -> reqsign_core::Result<Option<Token>> {
        let context = Surroundings::context(host.clone(), variables.to_vec());
        match self {
            Self::Eks(request) => request.token(&context, host.now()).await,
            Self::Gke(request) => request.token(&context, host.now()).await,
        }
    }
}

/// The flags that take no value.
const SWITCHES: [&str; 3] = ["--cache", "--no-cli-pager", "--use_application_default_credentials"];

struct Arguments {
    words: Vec<String>,
    flags: BTreeMap<String, String>,
}

impl Arguments {
    fn parse(arguments: &[String]) -> Option<Self> {
        let (mut words, mut flags, mut rest) = (Vec::new(), BTreeMap::new(), arguments.iter());
        while let Some(argument) = rest.next() {
            let (flag, value) =
                argument.split_once('=').map_or((&**argument, None), |(flag, value)| (flag, Some(value)));
            match value {
                _ if !flag.starts_with('-') => words.push(argument.clone()),
                _ if SWITCHES.contains(&flag) => {}
                Some(value) => drop(flags.insert(flag.into(), value.into())),
                None => drop(flags.insert(flag.into(), rest.next()?.clone())),
            }
        }
        Some(Self { words, flags })
    }

    /// The value of the flag that has these spellings.
    fn take(&mut self, spellings: &[&str]) -> Option<String> {
        spellings.iter().fold(None, |found, flag| self.flags.remove(*flag).or(found))
    }

    /// Whether these words are all that is left.
    fn are_just(&self, words: &[&str]) -> bool {
        self.flags.is_empty() && self.words == words
    }
}
