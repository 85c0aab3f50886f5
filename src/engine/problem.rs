//! The engine's one error type.

use std::fmt::Display;

use crate::cause::{Cause, Class};

pub type Result<T = ()> = std::result::Result<T, Problem>;

/// Something in a step's way. It may hold secret values, which are taken out on the way to an event or report.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{summary}", object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default())]
pub struct Problem {
    pub cause: Cause,
    pub class: Class,
    pub object: Option<String>,
    pub summary: String,
    pub evidence: Vec<String>,
    /// What to do, where more can be said than for the cause in general.
    pub advice: Option<Box<str>>,
    /// The image at fault, which a fallback may replace.
    pub image: Option<Box<str>>,
    /// The seconds of a `Retry-After` header.
    pub retry_after: Option<u32>,
}

impl Problem {
    pub fn new(cause: Cause, class: Class, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        Self { cause, class, object: None, summary, evidence: Vec::new(), advice: None, image: None, retry_after: None }
    }

    pub fn passing(cause: Cause, summary: impl Into<String>) -> Self {
        Self::new(cause, Class::Passing, summary)
    }

    pub fn doubtful(cause: Cause, summary: impl Into<String>) -> Self {
        Self::new(cause, Class::Doubtful, summary)
    }

    pub fn lasting(cause: Cause, summary: impl Into<String>) -> Self {
        Self::new(cause, Class::Lasting, summary)
    }

    /// Names the object, unless one has been named already.
    pub fn about(mut self, object: impl Display) -> Self {
        self.object.get_or_insert_with(|| object.to_string());
        self
    }

    pub fn shown_by(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub fn advising(self, advice: impl Into<Box<str>>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// Whether the step lacks something that only a person can supply.
    pub fn blocks(&self) -> bool {
        matches!(
            self.cause,
            Cause::InputMissing
                | Cause::ExecMissing
                | Cause::ExecOldVersion
                | Cause::KubeconfigInvalid
                | Cause::ToolMissing
                | Cause::VaultKeysLost
        )
    }
}
