//! `kubesquall completions` and `kubesquall schema`: what shells and editors complete from.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, PASSED, show};

/// Print the script that completes commands and flags in a shell.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(kubesquall completions bash)
  kubesquall completions fish > ~/.config/fish/completions/kubesquall.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "kubesquall", &mut script);
        show(String::from_utf8_lossy(&script))?;
        Ok(PASSED)
    }
}

/// Print the JSON Schema of a kind of file, for an editor.
#[derive(clap::Args)]
#[command(after_help = "Example:
  kubesquall schema scenario > scenarios/scenario.schema.json

Then begin each scenario with:
  # yaml-language-server: $schema=scenario.schema.json")]
pub struct Schema {
    /// The kind of file
    file: FileKind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FileKind {
    Scenario,
    Plan,
}

impl Schema {
    pub fn execute(self) -> Exit {
        show(match self.file {
            FileKind::Scenario => kubesquall::schema::scenario(),
            FileKind::Plan => kubesquall::schema::plan(),
        })?;
        Ok(PASSED)
    }
}
