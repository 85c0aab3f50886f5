//! `ssh-key`: an Ed25519 key that is made once, and is durable before anyone learns of it.

use std::io;

use futures::future::BoxFuture;
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde::{Deserialize, Serialize};
use ssh_key::{HashAlg, LineEnding, PrivateKey, private::Ed25519Keypair};

use super::{Action, Loaded};
use crate::{
    cause::Cause,
    engine::{
        outside::{
            files::{unreadable, unwritable},
            settings::bad_input,
        },
        plan::Loader,
        problem::{Problem, Result},
        step::Step,
    },
};

const KEY: &str = "key";

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The public key's last word.
    comment: Option<String>,
    /// A file in which the private key is kept too.
    to: Option<String>,
}

pub fn load(spec: Spec, loader: &mut Loader) -> Loaded {
    loader.texts(&spec)?;
    Ok(Box::new(spec))
}

impl Action for Spec {
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let spec = step.filled(self)?;
            let private = spec.ensure(step).await?;
            let unusable = || {
                Problem::lasting(Cause::Leftover, "holds something other than an OpenSSH key without a passphrase")
                    .about(spec.to.as_deref().unwrap_or("the journal"))
                    .advising("Give the step another place in `to`.")
            };
            let key =
                PrivateKey::from_openssh(private.trim()).ok().filter(|key| !key.is_encrypted()).ok_or_else(unusable)?;
            step.secret_output("private", &private);
            step.output("public", &key.public_key().to_openssh().map_err(|_| unusable())?);
            step.output("fingerprint", &key.fingerprint(HashAlg::Sha256).to_string());
            Ok(())
        })
    }

    fn undo<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async move {
            let (Some(to), Some(ours)) = (step.filled(self)?.to, step.recall::<String>(KEY)) else { return Ok(()) };
            let (host, path) = (step.host(), step.folder().join(&to));
            if !host.read(&path).is_ok_and(|found| found == ours.as_bytes()) {
                return Ok(());
            }
            step.effect(format!("delete {to}"), async { host.remove(&path).map_err(unwritable(&path)) }).await
        })
    }

    fn describe(&self, _: &Step) -> Vec<String> {
        vec!["make an SSH key, unless there is one".into()]
    }
}

impl Spec {
    /// Gives the private key's text.
    async fn ensure(&self, step: &Step) -> Result<String> {
        let (host, path) = (step.host(), self.to.as_ref().map(|to| step.folder().join(to)));
        if let Some(path) = &path {
            match host.read(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                found => return Ok(crate::input::decode(found.map_err(unreadable(path))?).unwrap_or_default()),
            }
        }
        let key = match step.recall::<String>(KEY) {
            Some(key) => key,
            None => step.effect_once("make an SSH key".into(), KEY, async { self.generate(step) }).await?,
        };
        if let Some((path, to)) = path.as_ref().zip(self.to.as_ref()) {
            let writing = async { host.write_private(path, key.as_bytes()).map_err(unwritable(path)) };
            step.effect(format!("write {to}"), writing).await?;
        }
        Ok(key)
    }

    fn generate(&self, step: &Step) -> Result<String> {
        let comment = self.comment.as_deref().unwrap_or_default();
        if comment.contains(char::is_control) {
            return Err(bad_input("expected a `comment` of one line"));
        }
        let seed = step.secret_bytes::<32>();
        let pair = Ed25519KeyPair::from_seed_unchecked(&seed).expect("any 32 bytes are a seed");
        let both = [&seed[..], pair.public_key().as_ref()].concat().try_into().expect("each half has 32 bytes");
        let key = Ed25519Keypair::from_bytes(&both).and_then(|pair| PrivateKey::new(pair.into(), comment));
        Ok(key.and_then(|key| key.to_openssh(LineEnding::LF)).expect("a new key can be written").to_string())
    }
}
