//! The flags that say how runs are made and judged.

use kubesquall::{
    command::Confinement,
    scenario::{Check, Setting},
};

use super::real::Interruption;

#[derive(clap::Args)]
pub struct SettingFlags {
    /// The checks that fail a run [default: all six for the engine, and the first three for a command]
    #[arg(long, visible_alias = "check", value_name = "NAME", value_delimiter = ',')]
    checks: Vec<Check>,
    /// Let a command reach the machine's network, and not only the cluster
    #[arg(long)]
    allow_network: bool,
    /// Run commands without confinement, one at a time
    #[arg(long)]
    unconfined: bool,
}

impl SettingFlags {
    pub fn setting(&self, interruption: &Interruption) -> Setting {
        let confinement = match (self.unconfined, self.allow_network) {
            (true, _) => Confinement::Unconfined,
            (false, true) => Confinement::AllowNetwork,
            (false, false) => Confinement::Full,
        };
        let checks = (!self.checks.is_empty()).then(|| self.checks.iter().copied().collect());
        Setting { checks, confinement, stop: interruption.token.clone() }
    }
}
