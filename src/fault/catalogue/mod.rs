//! Every kind of fault. A kind is a struct of parameters, an action, and one row of the table below.

mod admission;
mod answers;
mod connection;
mod credentials;
mod discovery;
mod leftover;
mod namespaces;
mod reference;
mod restart;
mod services;
mod subject;
mod throttling;
mod watches;
mod workloads;

use std::sync::OnceLock;

pub use admission::*;
pub use answers::*;
pub use connection::*;
pub use credentials::*;
pub use discovery::*;
pub use leftover::*;
pub use namespaces::*;
pub use reference::{Parameter, reference_page};
pub use restart::*;
use serde::{Deserialize, Deserializer};
pub use services::*;
pub use subject::*;
pub use throttling::*;
pub use watches::*;
pub use workloads::*;

use super::{Fault, Match, Schedule, Trigger, action::Action, stage::Stage};
use crate::{cause::Cause, period::Period};

/// What the catalogue says of a kind of fault.
pub struct Entry {
    /// Its name.
    pub name: Cause,
    /// The family that it is listed under.
    pub family: &'static str,
    /// Whether waiting is the answer to it.
    pub nature: Nature,
    /// Its schedule, where none is given.
    pub usual: Schedule,
    /// Whether it strikes in a way that can be counted, and so takes `times`.
    pub counts: bool,
    /// The causes other than its own that a client may take it for.
    pub shows_as: &'static [Cause],
    /// A use of it, as `--fault` takes it.
    pub example: &'static str,
    pub(super) default: fn() -> Kind,
    schema: fn() -> &'static serde_json::Value,
}

/// Whether a kind of fault passes by itself, which decides what a sound installer does about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// Time usually fixes it, so it is to be outlasted.
    Passing,
    /// It stays until someone acts, so the installer should stop and say so.
    Lasting,
    /// It stays, but only a deadline can tell it from slowness.
    Slow,
    /// It ends the installer.
    Fatal,
}

/// Turns parameters into what acts on them.
trait Parameters {
    fn action(&self, stage: &Stage) -> Box<dyn Action>;
}

/// Declares a struct of parameters with their defaults.
macro_rules! parameters {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, rename_all = "kebab-case")]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}
use parameters;

/// Declares a parameter that is one of a few words.
macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        #[schemars(inline)]
        pub enum $name { $($(#[$doc])* $variant,)* }
    };
}
use choice;

macro_rules! catalogue {
    ($($family:literal { $($kind:ident: $nature:ident, $usual:expr, $counts:expr, [$($like:ident),*], $example:literal;)* })*) => {
        /// A kind of fault, with its parameters.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind($kind),)*)*
        }

        /// Every kind of fault.
        pub static CATALOGUE: &[Entry] = &[$($(Entry {
            name: Cause::$kind,
            family: $family,
            nature: Nature::$nature,
            usual: $usual,
            counts: $counts,
            shows_as: &[$(Cause::$like),*],
            example: $example,
            default: || Kind::$kind($kind::default()),
            schema: || {
                static SCHEMA: OnceLock<serde_json::Value> = OnceLock::new();
                SCHEMA.get_or_init(|| schemars::schema_for!($kind).to_value())
            },
        },)*)*];

        impl Entry {
            /// The schema of its own parameters, as a part of a larger one.
            pub(super) fn parameters_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                match self.name {
                    $($(Cause::$kind => <$kind as schemars::JsonSchema>::json_schema(generator),)*)*
                    _ => false.into(),
                }
            }
        }

        impl Kind {
            /// What the catalogue says of it.
            pub fn entry(&self) -> &'static Entry {
                let name = match self { $($(Self::$kind(_) => Cause::$kind,)*)* };
                Entry::of(name).expect("the table declares both")
            }

            pub(super) fn action(&self, stage: &Stage) -> Box<dyn Action> {
                match self { $($(Self::$kind(parameters) => parameters.action(stage),)*)* }
            }

            pub(super) fn parameters(&self) -> serde_json::Result<serde_json::Value> {
                match self { $($(Self::$kind(parameters) => serde_json::to_value(parameters),)*)* }
            }

            pub(super) fn read<'de, D: Deserializer<'de>>(name: Cause, parameters: D) -> Result<Self, D::Error> {
                match name {
                    $($(Cause::$kind => $kind::deserialize(parameters).map(Self::$kind),)*)*
                    _ => Err(serde::de::Error::custom(format!("{name} is not a fault"))),
                }
            }
        }

        $($(impl From<$kind> for Fault {
            fn from(parameters: $kind) -> Self {
                Self { kind: Kind::$kind(parameters), schedule: Schedule::default() }
            }
        })*)*
    };
}

const START: Option<Trigger> = None;
const FIRST_REQUEST: Option<Trigger> = Some(Trigger::Request(1));
const COUNTED: bool = true;
const STATE: bool = false;

const fn schedule(from: Option<Trigger>, lasts: Option<Period>, times: Option<u32>) -> Schedule {
    let matching = Match { verb: None, kind: None, name: None, namespace: None, step: None };
    Schedule { from, until: None, lasts, times, matching }
}

const fn seconds(from: Option<Trigger>, seconds: u64) -> Schedule {
    schedule(from, Some(Period::seconds(seconds)), None)
}

const fn once(from: Option<Trigger>) -> Schedule {
    schedule(from, None, Some(1))
}

const LASTING: Schedule = schedule(START, None, None);

// A passing fault usually lasts 20 s: longer than kubectl's own retries, and well inside the engine's.
catalogue! {
    "Connection" {
        ApiserverRestart: Passing, seconds(FIRST_REQUEST, 5), STATE, [ConnectionRefused, ConnectionReset, ReplyLost, ServerError],
            "apiserver-restart: {from: {request: 5}, for: 2m}";
        ConnectionRefused: Passing, seconds(START, 20), COUNTED, [ApiserverRestart], "connection-refused: {from: 2s, for: 30s}";
        ConnectionReset: Passing, seconds(FIRST_REQUEST, 20), COUNTED, [ReplyLost], "connection-reset: {times: 2, match: {verb: patch}}";
        ConnectionTimeout: Passing, seconds(START, 45), COUNTED, [ReplyLost], "connection-timeout: {from: {step: install}, for: 1m}";
        TlsHandshakeTimeout: Passing, seconds(START, 20), COUNTED, [ConnectionTimeout], "tls-handshake-timeout: {times: 1}";
        Goaway: Passing, once(FIRST_REQUEST), COUNTED, [ConnectionReset, ReplyLost], "goaway: {match: {verb: watch}}";
        Latency: Passing, LASTING, COUNTED, [ConnectionTimeout, ReplyLost], "latency: {delay: 50ms}";
        ReplyLost: Passing, once(FIRST_REQUEST), COUNTED, [ConnectionReset, ConnectionTimeout], "reply-lost: {match: {kind: Secret}}";
        TlsWrongName: Lasting, LASTING, COUNTED, [], "tls-wrong-name: {from: {step: install}}";
        ClockSkew: Lasting, LASTING, COUNTED, [], "clock-skew: {behind: 10m}";
    }
    "Answers" {
        Throttled: Passing, seconds(FIRST_REQUEST, 20), COUNTED, [], "throttled: {retry-after: 5, times: 3}";
        ServerError: Passing, seconds(FIRST_REQUEST, 20), COUNTED, [], "server-error: {code: 503, times: 2}";
        EtcdLeaderChanged: Passing, seconds(FIRST_REQUEST, 5), COUNTED, [ServerError], "etcd-leader-changed: {times: 1}";
        EtcdTimeout: Passing, once(FIRST_REQUEST), COUNTED, [ServerError], "etcd-timeout: {stored: false}";
        RequestTooLarge: Lasting, LASTING, COUNTED, [], "request-too-large: {by: api-server, match: {kind: ConfigMap}}";
        Conflict: Passing, once(FIRST_REQUEST), COUNTED, [], "conflict: {times: 3, match: {kind: Deployment}}";
        StaleRead: Passing, seconds(FIRST_REQUEST, 5), COUNTED, [ObjectMissing, Conflict], "stale-read: {for: 10s}";
        RbacDelayed: Passing, seconds(FIRST_REQUEST, 10), COUNTED, [], "rbac-delayed: {for: 15s}";
    }
    "Watches" {
        WatchExpired: Passing, once(FIRST_REQUEST), COUNTED, [WatchClosed], "watch-expired: {times: 3}";
        WatchClosed: Passing, once(FIRST_REQUEST), COUNTED, [ConnectionReset], "watch-closed: {after: 1s, abruptly: true}";
        WatchSilent: Passing, once(FIRST_REQUEST), COUNTED, [ConnectionTimeout, NeverReady], "watch-silent: {match: {kind: Deployment}}";
    }
    "Discovery" {
        ApiserviceUnavailable: Slow, LASTING, STATE, [], "apiservice-unavailable: {name: v1beta1.metrics.k8s.io, backend: no-endpoints}";
        CrdNotEstablished: Passing, seconds(FIRST_REQUEST, 10), STATE, [ObjectMissing], "crd-not-established: {stranded: true, for: 5m}";
        ApiRemoved: Lasting, LASTING, STATE, [], "api-removed: {api-version: policy/v1}";
    }
    "Admission" {
        WebhookUnavailable: Passing, seconds(START, 20), COUNTED, [], "webhook-unavailable: {backend: wrong-ca, for: 1m}";
        AdmissionDenied: Lasting, LASTING, COUNTED, [], "admission-denied: {message: images must be signed}";
        QuotaExceeded: Lasting, LASTING, STATE, [], "quota-exceeded: {hard: {pods: '1'}}";
        PodSecurity: Lasting, LASTING, STATE, [], "pod-security: {level: baseline}";
        ServiceAccountDelayed: Passing, seconds(START, 10), STATE, [ObjectMissing], "service-account-delayed: {for: 20s}";
        NamespaceTerminating: Passing, seconds(START, 20), STATE, [], "namespace-terminating: {name: demo, for: 1m}";
        Leftover: Lasting, once(START), COUNTED, [], "leftover: {what: pending-release}";
    }
    "Workloads" {
        ContainerExit: Lasting, LASTING, COUNTED, [], "container-exit: {code: 132, image: '*/tools:3.14'}";
        WrongArchitecture: Lasting, LASTING, COUNTED, [ContainerExit], "wrong-architecture: {image: '*/web'}";
        CommandNotFound: Lasting, LASTING, COUNTED, [ContainerExit], "command-not-found: {in-shell: true}";
        OutOfMemory: Lasting, LASTING, COUNTED, [ContainerExit], "out-of-memory: {after: 2s}";
        ImagePullFails: Lasting, LASTING, COUNTED, [], "image-pull-fails: {times: 1}";
        NeverReady: Slow, LASTING, COUNTED, [], "never-ready: {image: '*/web'}";
        Unschedulable: Slow, LASTING, STATE, [], "unschedulable: {for: 20s}";
        VolumePending: Slow, LASTING, STATE, [Unschedulable], "volume-pending: {provisioner: ebs.csi.aws.com}";
        NodeNotReady: Slow, LASTING, STATE, [Unschedulable], "node-not-ready: {nodes: 1, for: 1m}";
    }
    "Credentials" {
        ExecMissing: Lasting, LASTING, STATE, [], "exec-missing: {from: {step: restart}}";
        ExecFails: Lasting, LASTING, COUNTED, [], "exec-fails: {code: 1, times: 2}";
        ExecHangs: Lasting, LASTING, COUNTED, [], "exec-hangs: {times: 1}";
        ExecOldVersion: Lasting, LASTING, STATE, [], "exec-old-version: {found-in: kubeconfig}";
        TokenExpires: Passing, once(FIRST_REQUEST), COUNTED, [], "token-expires: {from: {request: 4}}";
        KubeconfigMissing: Passing, seconds(START, 20), STATE, [], "kubeconfig-missing: {for: 1m}";
    }
    "Outside services" {
        ServiceUnavailable: Passing, seconds(START, 20), COUNTED, [], "service-unavailable: {host: '*.example.test', how: overloaded}";
        ToolFails: Lasting, LASTING, COUNTED, [], "tool-fails: {program: helm, times: 1}";
        PortForwardDrops: Passing, once(START), COUNTED, [VaultKeysLost], "port-forward-drops: {silently: true, times: 2}";
        VaultSealed: Passing, once(START), COUNTED, [], "vault-sealed: {times: 2}";
    }
    "The subject" {
        SubjectKilled: Fatal, once(FIRST_REQUEST), COUNTED, [], "subject-killed: {from: {request: 3}, stored: false}";
    }
}

impl Kind {
    /// How long a container that it strikes runs first, if it does.
    pub fn exits_after(&self) -> Option<std::time::Duration> {
        match self {
            Self::ContainerExit(ContainerExit { after, .. }) | Self::OutOfMemory(OutOfMemory { after, .. }) => {
                after.map(|after| after.0)
            }
            _ => None,
        }
    }
}

impl Entry {
    /// The fault that goes by a cause's name, if one does.
    pub fn of(name: Cause) -> Option<&'static Self> {
        CATALOGUE.iter().find(|entry| entry.name == name)
    }

    /// The fault with all its defaults.
    pub fn fault(&self) -> Fault {
        Fault { kind: (self.default)(), schedule: Schedule::default() }
    }

    /// The fault of that name, or a message with the nearest.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        name.parse().ok().and_then(Self::of).ok_or_else(|| {
            match crate::input::nearest(name, CATALOGUE.iter().map(|entry| <&str>::from(entry.name))) {
                Some(near) => format!("unknown fault `{name}`; did you mean `{near}`?"),
                None => format!("unknown fault `{name}`; `kubesquall faults` lists them"),
            }
        })
    }
}
