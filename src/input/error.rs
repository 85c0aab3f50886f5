//! A mistake in a file, and where it is.

use std::fmt;

/// A mistake in a scenario, plan, profile or manifest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    /// The file, or another name for the text.
    pub file: String,
    /// The line, from 1, if the mistake is on one.
    pub line: Option<usize>,
    /// That line's text, less any secret value.
    pub snippet: Option<String>,
    /// What is wrong, and what was expected.
    pub message: String,
    /// The nearest valid name.
    pub nearest: Option<String>,
}

impl InputError {
    /// A mistake in `file` as a whole.
    pub fn new(file: impl fmt::Display, message: impl Into<String>) -> Self {
        Self { file: file.to_string(), line: None, snippet: None, message: message.into(), nearest: None }
    }

    /// Lists the names that are valid where `word` was found, and picks the nearest.
    pub fn expecting<'a>(mut self, word: &str, valid: impl IntoIterator<Item = &'a str>) -> Self {
        let valid: Vec<&str> = valid.into_iter().collect();
        self.nearest = super::nearest(word, valid.iter().copied()).map(str::to_owned);
        self.message += &match valid.as_slice() {
            [] => "; none is expected here".to_owned(),
            [only] => format!("; expected `{only}`"),
            several => format!("; expected one of `{}`", several.join("`, `")),
        };
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message)?,
            None => write!(f, "{}: {}", self.file, self.message)?,
        }
        if let (Some(line), Some(snippet)) = (self.line, &self.snippet) {
            write!(f, "\n  {line} | {snippet}")?;
        }
        match &self.nearest {
            Some(nearest) => write!(f, "\n  did you mean `{nearest}`?"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for InputError {}
