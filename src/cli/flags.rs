//! The flags that `run` and `explore` share.

use std::{num::NonZero, path::Path};

use kubesquall::{cloud::Cloud, scenario::Shard};

use super::{Stop, output::OutputFlags, real::ClusterFlags, setting::SettingFlags};

#[derive(clap::Args)]
pub struct SharedFlags {
    /// A cloud's name, `all`, or a profile's file [default: each scenario's own, or else generic]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub cloud: Vec<String>,
    /// A fault to add to every run, as YAML, such as 'container-exit: {code: 132}'
    #[arg(long, value_name = "SPEC")]
    pub fault: Vec<String>,
    /// The seed, which replays a run or a search exactly
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Do only this share of the work, counted from 1; `report` merges the shares
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// How many runs to make at once [default: enough for every core, or one real cluster]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    pub setting: SettingFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub cluster: ClusterFlags,
}

pub fn clouds(words: &[String]) -> Result<Vec<Cloud>, Stop> {
    Cloud::select_all(words, Path::new("")).map_err(Stop::bad_input)
}
