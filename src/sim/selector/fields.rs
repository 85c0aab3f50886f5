//! Field selectors, such as `status.phase!=Running,spec.nodeName=a`.

use crate::sim::json::Str;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Term {
    field: Str,
    value: String,
    equal: bool,
}

/// Selects objects by the values of a few of their fields. The default selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldSelector {
    terms: Vec<Term>,
}

impl FieldSelector {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut escaped = false;
        let mut parts: Vec<&str> = text
            .split(|letter| {
                let separates = letter == ',' && !escaped;
                escaped = letter == '\\' && !escaped;
                separates
            })
            .filter(|part| !part.is_empty())
            .collect();
        parts.sort_unstable();
        let term = |part: &str| {
            let (field, rest) =
                part.split_once('=').ok_or_else(|| format!("invalid selector: '{text}'; can't understand '{part}'"))?;
            Ok(match field.strip_suffix('!') {
                Some(field) => Term { field: field.into(), value: unescaped(rest)?, equal: false },
                None => {
                    Term { field: field.into(), value: unescaped(rest.strip_prefix('=').unwrap_or(rest))?, equal: true }
                }
            })
        };
        Ok(Self { terms: parts.into_iter().map(term).collect::<Result<_, String>>()? })
    }

    /// Narrows the selector to objects whose `field` is `value`.
    pub fn require(&mut self, field: &str, value: &str) {
        self.terms.push(Term { field: field.into(), value: value.into(), equal: true });
    }

    /// The value that `field` must have, if there is one.
    pub fn required(&self, field: &str) -> Option<&str> {
        self.terms.iter().find(|term| term.equal && term.field == field).map(|term| term.value.as_str())
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.field.as_str())
    }

    pub fn matches(&self, value_of: impl Fn(&str) -> Str) -> bool {
        self.terms.iter().all(|term| (value_of(&term.field) == term.value) == term.equal)
    }
}

fn unescaped(value: &str) -> Result<String, String> {
    let mut plain = String::new();
    let mut letters = value.chars();
    while let Some(letter) = letters.next() {
        plain.push(match letter {
            '\\' => match letters.next() {
                Some(escaped @ ('\\' | ',' | '=')) => escaped,
                other => {
                    let sequence = String::from_iter(other);
                    return Err(format!("invalid field selector: invalid escape sequence: \\{sequence}"));
                }
            },
            ',' | '=' => {
                return Err(format!("invalid field selector: unescaped character in value: {}", letter as u32));
            }
            _ => letter,
        });
    }
    Ok(plain)
}
