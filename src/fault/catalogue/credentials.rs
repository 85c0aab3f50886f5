//! Faults of the kubeconfig and its credential plugin.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::{Parameters, choice, parameters};
use crate::fault::{
    action::{Action, Next, Staging},
    call::{Call, Reply, Status},
    live::Live,
    stage::{Condition, Misbehaviour, Stage},
};

parameters! {
    /// The kubeconfig's credential plugin is not installed.
    ExecMissing {
        /// Whether the subject has credentials for the cloud itself, from which EKS and GKE tokens can be made.
        logged_in: bool = true,
    }
}

parameters! {
    /// The credential plugin fails.
    ExecFails {
        /// Its exit code.
        code: u8 = 255,
        /// What it prints.
        stderr: String = "Unable to locate credentials.".into(),
    }
}

parameters! {
    /// The credential plugin never ends, as when it waits for a login.
    ExecHangs {}
}

parameters! {
    /// The credential plugin speaks `v1alpha1`, which clients have dropped.
    ExecOldVersion {
        /// Where the old version stands.
        found_in: OldVersionIn = OldVersionIn::Plugin,
    }
}

choice! {
    /// Where a credential plugin's API version stands.
    OldVersionIn {
        /// in what the plugin prints.
        Plugin,
        /// in the kubeconfig.
        Kubeconfig,
    }
}

parameters! {
    /// The kubeconfig has not been written yet.
    KubeconfigMissing {}
}

parameters! {
    /// Every token from the credential plugin is rejected with 401 before its time; a new one works.
    TokenExpires {}
}

const SELF_CONTAINED: &str = "the kubeconfig is self-contained";

/// Keeps up a condition in the subject's surroundings; none if there is no plugin to break.
pub(super) struct Impose(pub Option<Condition>);

impl Action for Impose {
    fn moot(&self, _stage: &Stage) -> Option<String> {
        self.0.is_none().then(|| SELF_CONTAINED.into())
    }

    fn concerns(&self, _call: &Call) -> bool {
        true
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        if let Some(condition) = &self.0 {
            live.stage.impose(condition.clone(), live);
            // No one sees a subject look for a file, so taking it away is the strike.
            match condition {
                Condition::Program(name, Misbehaviour::Missing) => live.strike(|| format!("removed {name}")),
                Condition::KubeconfigMissing => live.strike(|| "removed the kubeconfig".into()),
                Condition::KubeconfigOldVersion => live.strike(|| "rewrote the kubeconfig".into()),
                _ => false,
            };
        }
        Box::pin(async { Ok(()) })
    }
}

fn plugin(stage: &Stage, misbehaviour: Misbehaviour) -> Box<dyn Action> {
    Box::new(Impose(stage.cloud.plugin().map(|plugin| Condition::Program(plugin.command.clone(), misbehaviour))))
}

impl Parameters for ExecMissing {
    fn action(&self, stage: &Stage) -> Box<dyn Action> {
        let missing = plugin(stage, Misbehaviour::Missing);
        if self.logged_in { missing } else { Box::new(LoggedOut(missing)) }
    }
}

/// Takes the cloud's credentials away as well.
struct LoggedOut(Box<dyn Action>);

impl Action for LoggedOut {
    fn moot(&self, stage: &Stage) -> Option<String> {
        self.0.moot(stage)
    }

    fn concerns(&self, call: &Call) -> bool {
        self.0.concerns(call)
    }

    fn begin<'a>(&'a self, live: &'a Arc<Live>) -> Staging<'a> {
        live.stage.impose(Condition::LoggedOut, live);
        self.0.begin(live)
    }
}

impl Parameters for ExecFails {
    fn action(&self, stage: &Stage) -> Box<dyn Action> {
        plugin(stage, Misbehaviour::Fails { code: self.code, stderr: self.stderr.clone() })
    }
}

impl Parameters for ExecHangs {
    fn action(&self, stage: &Stage) -> Box<dyn Action> {
        plugin(stage, Misbehaviour::Hangs)
    }
}

impl Parameters for ExecOldVersion {
    fn action(&self, stage: &Stage) -> Box<dyn Action> {
        match self.found_in {
            OldVersionIn::Plugin => plugin(stage, Misbehaviour::OldVersion),
            OldVersionIn::Kubeconfig => Box::new(Impose(stage.cloud.plugin().map(|_| Condition::KubeconfigOldVersion))),
        }
    }
}

impl Parameters for KubeconfigMissing {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(Impose(Some(Condition::KubeconfigMissing)))
    }
}

impl Parameters for TokenExpires {
    fn action(&self, _: &Stage) -> Box<dyn Action> {
        Box::new(self.clone())
    }
}

impl Action for TokenExpires {
    fn moot(&self, stage: &Stage) -> Option<String> {
        stage.cloud.plugin().is_none().then(|| SELF_CONTAINED.into())
    }

    fn intercept<'a>(&'a self, live: &'a Arc<Live>, call: Call, next: Next<'a>) -> BoxFuture<'a, Reply> {
        if !live.strike_at(&call) {
            return next.run(call);
        }
        live.stage.credentials.expire_tokens();
        Box::pin(async { Ok(Status::unauthorized().into()) })
    }
}
