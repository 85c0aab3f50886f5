//! The kinds of step. Each is one file, with a `Spec` and a `load`, and one name in the list below.

mod apply;
mod argocd;
mod bucket;
mod delete;
mod dns;
mod download;
mod forward;
mod git_host;
mod helm;
mod http;
mod job;
mod push;
mod reference;
mod restart;
mod restore;
mod run;
mod secret;
mod ssh_key;
mod template;
mod tofu;
mod vault;
mod wait;

use futures::future::BoxFuture;
use serde::Deserialize;

pub use self::apply::applying;
use super::{object::Object, plan::Loader, problem::Result, step::Step, values::When};
use crate::{
    input::{InputError, OneOrMany, Spanned},
    period::Period,
};

/// What a step does.
pub trait Action: Send + Sync {
    /// Does it. It must be safe to run again after being stopped at any point.
    fn run<'a>(&'a self, step: &'a Step) -> BoxFuture<'a, Result>;

    /// Takes back what it made outside the cluster, and only that. Its objects are deleted for it, afterwards.
    fn undo<'a>(&'a self, _step: &'a Step) -> BoxFuture<'a, Result> {
        Box::pin(async { Ok(()) })
    }

    /// What it would do, a line for each change, without asking anyone.
    fn describe(&self, _step: &Step) -> Vec<String> {
        Vec::new()
    }

    /// The objects that it will apply, whose kinds are checked before the plan's first write.
    fn objects(&self) -> &[Object] {
        &[]
    }

    /// Whether it waits for someone else's work, which may bring kinds that the plan does not.
    fn awaits_others(&self) -> bool {
        false
    }
}

type Loaded = std::result::Result<Box<dyn Action>, InputError>;

macro_rules! kinds {
    ($($kind:ident),*) => {
        /// A step as it is written.
        #[derive(Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub struct StepFile {
            /// Letters, digits, `-`, `_` and `.`.
            pub name: Spanned<String>,
            /// The steps that must be ready first.
            pub needs: Option<Spanned<OneOrMany>>,
            /// The namespace of objects that name none.
            pub namespace: Option<Spanned<String>>,
            /// How long to wait for any one object.
            pub timeout: Option<Period>,
            /// If this does not hold, the step counts as done.
            pub when: Option<Spanned<When>>,
            /// Whether, once done, it is left until its text or the cluster changes.
            #[serde(default)]
            pub once: bool,
            $($kind: Option<Spanned<$kind::Spec>>,)*
        }

        impl StepFile {
            pub fn action(self, loader: &mut Loader) -> Loaded {
                let mut actions = Vec::new();
                $(if let Some(spec) = self.$kind {
                    loader.at(&spec);
                    actions.push($kind::load(spec.value, loader)?);
                })*
                match (actions.pop(), actions.is_empty()) {
                    (Some(action), true) => Ok(action),
                    _ => {
                        let kinds = [$(stringify!($kind)),*].join("`, `").replace('_', "-");
                        Err(loader.at(&self.name).error(format!("expected exactly one of `{kinds}` in this step")))
                    }
                }
            }
        }
    };
}

kinds!(
    apply, wait, job, secret, restart, delete, download, run, vault, dns, bucket, git_host, ssh_key, template, push,
    tofu, http, helm, argocd, forward, restore
);

impl StepFile {
    /// The names of the steps that it needs.
    pub fn needs(&self) -> impl Iterator<Item = &String> {
        self.needs.iter().flat_map(|needs| &needs.value.0)
    }
}
