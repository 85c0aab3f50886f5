//! Label selectors and field selectors, with Kubernetes' grammar and its complaints.

mod fields;
mod parser;

use std::fmt;

pub use fields::FieldSelector;

use super::{
    field_error::{FieldError, quoted},
    json::{Json, Str},
    kinds::syntax,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equals,
    DoubleEquals,
    NotEquals,
    In,
    NotIn,
    Exists,
    DoesNotExist,
    GreaterThan,
    LessThan,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    key: Str,
    operator: Operator,
    values: Vec<Str>,
}

/// Selects objects by their labels. The default selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelSelector {
    requirements: Vec<Requirement>,
    selects_nothing: bool,
}

impl LabelSelector {
    /// Reads text such as `app=web,tier in (a,b)`.
    pub fn parse(text: &str) -> Result<Self, String> {
        parser::parse(text).map(Self::of)
    }

    /// Reads a `metav1.LabelSelector`. As in Kubernetes, null selects nothing and `{}` everything. So does one with
    /// an unknown operator select nothing.
    pub fn from_object(selector: &Json) -> Self {
        let mut requirements = Self::from_labels(&selector["matchLabels"]).requirements;
        let mut selects_nothing = selector.is_null();
        for expression in selector["matchExpressions"].items() {
            let operator = match expression["operator"].str() {
                "In" => Operator::In,
                "NotIn" => Operator::NotIn,
                "Exists" => Operator::Exists,
                "DoesNotExist" => Operator::DoesNotExist,
                "Gt" => Operator::GreaterThan,
                "Lt" => Operator::LessThan,
                _ => {
                    selects_nothing = true;
                    continue;
                }
            };
            let values = expression["values"].items().iter().map(|value| value.str().into()).collect();
            requirements.push(Requirement { key: expression["key"].str().into(), operator, values });
        }
        Self { selects_nothing, ..Self::of(requirements) }
    }

    /// Selects what has all of `labels`, as a Service's selector does.
    pub fn from_labels(labels: &Json) -> Self {
        let equals = |(key, value): (&Str, &Json)| Requirement {
            key: key.clone(),
            operator: Operator::Equals,
            values: vec![value.str().into()],
        };
        Self::of(labels.entries().map(equals).collect())
    }

    fn of(mut requirements: Vec<Requirement>) -> Self {
        requirements.sort_by(|left, right| left.key.cmp(&right.key));
        Self { requirements, selects_nothing: false }
    }

    pub fn matches(&self, labels: &Json) -> bool {
        !self.selects_nothing && self.requirements.iter().all(|requirement| requirement.holds(labels))
    }

    pub fn selects_everything(&self) -> bool {
        !self.selects_nothing && self.requirements.is_empty()
    }
}

impl Requirement {
    fn holds(&self, labels: &Json) -> bool {
        let value = labels[self.key.as_str()].as_str();
        let listed = || value.is_some_and(|value| self.values.iter().any(|candidate| candidate == value));
        let order = || Some(value?.parse::<i64>().ok()?.cmp(&self.values.first()?.parse().ok()?));
        match self.operator {
            Operator::Equals | Operator::DoubleEquals | Operator::In => listed(),
            Operator::NotEquals | Operator::NotIn => !listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::GreaterThan => order().is_some_and(std::cmp::Ordering::is_gt),
            Operator::LessThan => order().is_some_and(std::cmp::Ordering::is_lt),
        }
    }

    fn checked(self) -> Result<Self, String> {
        let mut errors = Vec::new();
        let numeric = matches!(self.operator, Operator::GreaterThan | Operator::LessThan);
        for (index, value) in self.values.iter().enumerate().filter(|_| numeric) {
            if value.parse::<i64>().is_err() {
                let detail = "for 'Gt', 'Lt' operators, the value must be an integer";
                errors.push(FieldError::invalid(format!("values[{index}]"), value, detail).to_string());
            }
        }
        for (index, value) in self.values.iter().enumerate() {
            let complaints = syntax::label_value(value).join("; ");
            if !complaints.is_empty() {
                errors.push(
                    FieldError::invalid(format!("values[{index}][{}]", self.key), value, &complaints).to_string(),
                );
            }
        }
        match errors.len() {
            0 => Ok(self),
            1 => Err(errors.concat()),
            _ => Err(format!("[{}]", errors.join(", "))),
        }
    }
}

fn check_key(key: &str) -> Result<(), String> {
    let complaints = syntax::qualified_name(key).join("; ");
    if complaints.is_empty() { Ok(()) } else { Err(format!("<nil>: Invalid value: {}: {complaints}", quoted(key))) }
}

impl fmt::Display for LabelSelector {
    /// As a Scale's `status.selector` and `kubectl get -o wide` give it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Requirement { key, operator, values }) in self.requirements.iter().enumerate() {
            let mut values = values.clone();
            values.sort();
            let (comma, values) = (if index == 0 { "" } else { "," }, values.join(","));
            match operator {
                Operator::Equals => write!(f, "{comma}{key}={values}"),
                Operator::DoubleEquals => write!(f, "{comma}{key}=={values}"),
                Operator::NotEquals => write!(f, "{comma}{key}!={values}"),
                Operator::In => write!(f, "{comma}{key} in ({values})"),
                Operator::NotIn => write!(f, "{comma}{key} notin ({values})"),
                Operator::Exists => write!(f, "{comma}{key}"),
                Operator::DoesNotExist => write!(f, "{comma}!{key}"),
                Operator::GreaterThan => write!(f, "{comma}{key}>{values}"),
                Operator::LessThan => write!(f, "{comma}{key}<{values}"),
            }?;
        }
        Ok(())
    }
}
