//! The catalogue in words, for `kubesquall faults` and the reference page. Both come from the types' own docs.

use std::fmt::Write;

use serde_json::Value;

use super::{CATALOGUE, Entry, Nature};
use crate::fault::admin::text;

/// A parameter of a kind of fault.
pub struct Parameter {
    /// Its key in YAML.
    pub name: String,
    /// Its default, as YAML; `none` if it has none.
    pub default: String,
    /// What it means, and what it can be.
    pub about: String,
}

impl Entry {
    /// What the fault does. The first sentence stands on its own.
    pub fn about(&self) -> String {
        description((self.schema)())
    }

    /// Its own parameters; every fault also takes those of the schedule.
    pub fn parameters(&self) -> Vec<Parameter> {
        let describe = |(name, schema): (&String, &Value)| {
            let choices = schema["oneOf"].as_array().into_iter().flatten();
            let choices = choices.map(|choice| format!(" `{}`: {}", text(&choice["const"]), description(choice)));
            let default = match &schema["default"] {
                Value::Null => "none".into(),
                Value::String(default) => default.clone(),
                default => default.to_string(),
            };
            Parameter { name: name.clone(), default, about: description(schema) + &choices.collect::<String>() }
        };
        (self.schema)()["properties"].as_object().into_iter().flatten().map(describe).collect()
    }

    /// The sentences on its schedule and on what it can be taken for.
    pub fn remarks(&self) -> String {
        let mut remarks = format!("By default it acts {}.", self.usual);
        remarks += match self.nature {
            Nature::Passing => " It is passing by nature.",
            Nature::Lasting => " It is lasting by nature.",
            Nature::Slow => " It is lasting by nature, but looks like slowness.",
            Nature::Fatal => "",
        };
        if !self.counts {
            remarks += " It is a state, so it takes no `times`.";
        }
        if !self.shows_as.is_empty() {
            let causes: Vec<String> = self.shows_as.iter().map(|cause| format!("`{cause}`")).collect();
            write!(remarks, " It can also show as {}.", causes.join(", ")).expect("a string takes any text");
        }
        remarks
    }
}

fn description(schema: &Value) -> String {
    text(&schema["description"]).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The whole catalogue as Markdown.
pub fn reference_page() -> String {
    let mut lines = Vec::new();
    for family in CATALOGUE.chunk_by(|left, right| left.family == right.family) {
        lines.push(format!("## {}\n", family[0].family));
        for entry in family {
            lines.push(format!("### {}\n\n{} {}\n", entry.name, entry.about(), entry.remarks()));
            let parameters = entry.parameters();
            if !parameters.is_empty() {
                lines.push("| Parameter | Default | Meaning |\n|---|---|---|".into());
                lines.extend(
                    parameters.iter().map(|row| format!("| `{}` | `{}` | {} |", row.name, row.default, row.about)),
                );
                lines.push(String::new());
            }
            lines.push(format!("```yaml\n- {}\n```\n", entry.example));
        }
    }
    lines.join("\n")
}
