//! The engine's defences. Each is one value, so a scenario's control can turn it off.

use serde::{Deserialize, Serialize};

use crate::period::Period;

/// How the engine waits, retries and protects itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    /// How long an error that time usually fixes is retried. `0s` turns retries off.
    pub retry_limit: Period,
    /// How long an error that is usually lasting, such as a 403 or a crash, is given to clear.
    pub patience: Period,
    /// Whether a server's `Retry-After` is obeyed.
    pub retry_after: bool,
    /// How long a step waits for its objects, unless it has a `timeout` of its own.
    pub timeout: Period,
    /// The deadline for a connection, and again for its TLS handshake.
    pub connect_timeout: Period,
    /// The deadline for an answer. It grows by a third each time that it is missed.
    pub answer_timeout: Period,
    /// The deadline for a credential plugin.
    pub exec_timeout: Period,
    /// Whether EKS and GKE tokens are made in process when the kubeconfig's plugin is not installed.
    pub cloud_tokens: bool,
    /// Whether a credential is fetched again when it expires or is refused.
    pub refresh_credentials: bool,
    /// How long to wait for a kubeconfig to appear.
    pub kubeconfig_wait: Period,
    /// How long to wait for missing inputs to appear in the inputs file.
    pub inputs_wait: Period,
    /// What a broken API group means for a plan that does not use it.
    pub discovery: Discovery,
    /// Whether a plan with a removed API or an unknown kind is refused before its first write.
    pub preflight: bool,
    /// Whether objects are written in the order that their kinds call for, rather than one by one as listed.
    pub ordering: bool,
    /// How long an APIService or webhook configuration is held back for its backend.
    pub backend_wait: Period,
    /// Whether a failed step removes the APIServices and webhook configurations that it made, and a delete removes
    /// those whose backend it takes away.
    pub remove_orphans: bool,
    /// Whether a CRD that is stuck before `Established` is annotated, which makes the server look at it again.
    pub nudge_crds: bool,
    /// Whether a Namespace that is being deleted is waited out and made again.
    pub outwait_namespaces: bool,
    /// Whether an object whose immutable field differs is deleted and made again. This can lose data, so it is off.
    pub replace_leftovers: bool,
    /// Whether pods and Jobs that an earlier run left failing are started afresh.
    pub restart_failed: bool,
    /// Whether a watch that ends or expires is opened again.
    pub resume_watches: bool,
    /// How long a watch may say nothing before it is taken for dead.
    pub watch_idle: Period,
    /// Whether a read that is older than what the engine has already seen is ignored.
    pub ignore_stale_reads: bool,
    /// Whether a wait ends as soon as the cause of a failure is evident, rather than at its deadline.
    pub fail_early: bool,
    /// How long containers must stay up after turning ready.
    pub settle: Period,
    /// Whether a step's `fallback-images` are used.
    pub fallback_images: bool,
    /// Whether steps go on after one that they do not need has failed.
    pub independent_steps: bool,
    /// Whether a journal is kept. Without one, a run knows nothing of those before it.
    pub journal: bool,
    /// How many writes a step has in flight at once.
    pub concurrency: std::num::NonZeroU8,
}

/// What to do about an API group that does not answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Discovery {
    /// Go on, unless the plan needs it.
    Tolerant,
    /// Fail.
    Strict,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            retry_limit: Period::seconds(180),
            patience: Period::seconds(24),
            retry_after: true,
            timeout: Period::seconds(300),
            connect_timeout: Period::seconds(10),
            answer_timeout: Period::seconds(15),
            exec_timeout: Period::seconds(14),
            cloud_tokens: true,
            refresh_credentials: true,
            kubeconfig_wait: Period::seconds(180),
            inputs_wait: Period::seconds(600),
            discovery: Discovery::Tolerant,
            preflight: true,
            ordering: true,
            backend_wait: Period::seconds(20),
            remove_orphans: true,
            nudge_crds: true,
            outwait_namespaces: true,
            replace_leftovers: false,
            restart_failed: true,
            resume_watches: true,
            watch_idle: Period::seconds(20),
            ignore_stale_reads: true,
            fail_early: true,
            settle: Period::seconds(10),
            fallback_images: true,
            independent_steps: true,
            journal: true,
            concurrency: const { std::num::NonZeroU8::new(12).unwrap() },
        }
    }
}
