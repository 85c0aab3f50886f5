//! The names of the things that go wrong. Every fault is one; the engine reports them.

mod advice;
mod recognise;
mod wording;

use serde::{Deserialize, Serialize};

pub(crate) use self::wording::{Hits, Rule, squeeze};
pub use self::{
    recognise::{Class, recognise, recognise_answer, signal_of},
    wording::Wording,
};

/// Why something failed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[expect(missing_docs, reason = "the fault of the same name describes each")]
pub enum Cause {
    ApiserverRestart,
    ConnectionRefused,
    ConnectionReset,
    ConnectionTimeout,
    TlsHandshakeTimeout,
    Goaway,
    Latency,
    ReplyLost,
    TlsWrongName,
    ClockSkew,

    Throttled,
    ServerError,
    EtcdLeaderChanged,
    EtcdTimeout,
    RequestTooLarge,
    Conflict,
    StaleRead,
    RbacDelayed,

    WatchExpired,
    WatchClosed,
    WatchSilent,

    ApiserviceUnavailable,
    CrdNotEstablished,
    ApiRemoved,

    WebhookUnavailable,
    AdmissionDenied,
    QuotaExceeded,
    PodSecurity,
    ServiceAccountDelayed,
    NamespaceTerminating,
    Leftover,

    ContainerExit,
    WrongArchitecture,
    CommandNotFound,
    OutOfMemory,
    ImagePullFails,
    NeverReady,
    Unschedulable,
    VolumePending,
    NodeNotReady,

    ExecMissing,
    ExecFails,
    ExecHangs,
    ExecOldVersion,
    TokenExpires,
    KubeconfigMissing,

    ServiceUnavailable,
    ToolFails,
    PortForwardDrops,
    VaultSealed,

    SubjectKilled,

    // No fault has these names: they are mistakes in what the subject was given.
    /// A plan's declared input has no value.
    InputMissing,
    /// The kubeconfig is there but cannot be used.
    KubeconfigInvalid,
    /// The server's certificate is not from the kubeconfig's authority.
    TlsUntrusted,
    /// The API server refused an object as malformed.
    InvalidObject,
    /// Something that an object or step needs does not exist: a namespace, a Secret, a kind.
    ObjectMissing,
    /// An object's deletion is held up by a finalizer.
    FinalizerStuck,
    /// A program that a step runs is not installed.
    ToolMissing,
    /// A download is not the file that its checksum names.
    ChecksumMismatch,
    /// An outside service turned a request down, as with a 403 or a 404.
    ServiceRefuses,
    /// Vault is initialised, and its keys are not where they should be.
    VaultKeysLost,
    /// The journal cannot be read or written, or belongs to another plan or cluster.
    JournalUnusable,
    /// Another run of the plan holds its journal.
    AlreadyRunning,
    /// Nothing above fits; the evidence holds the server's own words.
    Unknown,
}
