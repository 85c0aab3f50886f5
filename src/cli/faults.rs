//! `kubesquall faults`.

use kubesquall::fault::{CATALOGUE, Entry};

use super::{Exit, PASSED, Stop, show};

/// List the faults, or show one's parameters and an example.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall faults
  kubesquall faults reply-lost")]
pub struct Faults {
    /// The fault to show.
    name: Option<String>,
}

impl Faults {
    pub fn execute(self) -> Exit {
        show(match self.name {
            Some(name) => describe(Entry::named(&name).map_err(Stop::bad_input)?),
            None => list(),
        })?;
        Ok(PASSED)
    }
}

fn list() -> String {
    let mut text = String::new();
    for family in CATALOGUE.chunk_by(|left, right| left.family == right.family) {
        text += &format!("{}\n", family[0].family);
        for entry in family {
            let about = entry.about();
            text +=
                &format!("  {:24} {}\n", entry.name, about.split_inclusive(". ").next().unwrap_or_default().trim_end());
        }
    }
    text + "\n`kubesquall faults NAME` shows a fault's parameters and an example.\n"
}

fn describe(entry: &Entry) -> String {
    let mut text = format!("{}\n\n{}\n{}\n\nParameters:\n", entry.name, entry.about(), entry.remarks());
    for parameter in entry.parameters() {
        text += &format!("  {:12} {} Default: {}\n", parameter.name, parameter.about, parameter.default);
    }
    text += "  from, until  A time such as 5s, {request: N}, {step: NAME} or {object: KIND/NAME, is: STATE}.\n";
    text += if entry.counts {
        "  for, times   How long it lasts, or how often it strikes.\n"
    } else {
        "  for          How long it lasts.\n"
    };
    text += "  match        Only some requests: {verb, kind, name, namespace, step}.\n";
    text + &format!("\nExample:\n  kubesquall run --fault {}\n", shell_words::quote(entry.example))
}
