//! `kubesquall explore`.

use std::{
    io::{self, IsTerminal, Write},
    num::NonZero,
    path::{Path, PathBuf},
    time::Instant,
};

use kubesquall::{
    cloud::Cloud,
    command::Command,
    explore::{Accepted, Error, Exploration, Progress},
    period::Period,
    scenario::{Scenario, Shard, Subject, Trial},
};

use super::{
    CANNOT_TELL, Exit, FAILED, PASSED, Stop,
    real::{ClusterFlags, Interruption},
    run::{create, parse_faults},
    setting::SettingFlags,
    show, tell,
};

/// Read if it is there and no other is named.
const ACCEPTED: &str = "kubesquall-accepted.yaml";

/// Search for the faults that break an installer, and write each finding as a scenario.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall explore -- ./install.sh
  kubesquall explore --budget 5m -- helm upgrade --install web ./chart --wait
  kubesquall explore scenarios/install.yaml --cloud all

Exit codes: 0 no finding, 1 findings, 2 bad input, 3 it fails even with no fault, or the harness could not tell.")]
pub struct Explore {
    /// A scenario that gives the subject, unless a command does, and what is there beforehand
    #[arg(required_unless_present = "command")]
    scenario: Option<PathBuf>,
    /// How long to search
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = budget)]
    budget: Period,
    /// Stop after this many schedules
    #[arg(long, value_name = "N")]
    schedules: Option<NonZero<usize>>,
    /// Where to write the findings' scenarios
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Write the results to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// A list of findings that do not count, each with a reason [default: kubesquall-accepted.yaml]
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// A cloud's name, `all`, or a profile's file [default: the scenario's own, or else generic]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    cloud: Vec<String>,
    /// A fault to add to every schedule, as YAML
    #[arg(long, value_name = "SPEC")]
    fault: Vec<String>,
    /// Decides the random combinations
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Try only this share of the schedules, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many runs to make at once [default: enough for every core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// A variable for the command: NAME to pass yours on, or NAME=value
    #[arg(long, value_name = "NAME", requires = "command")]
    env: Vec<String>,
    #[command(flatten)]
    setting: SettingFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// The installer, which runs in a copy of the current folder
    #[arg(last = true)]
    command: Vec<String>,
}

fn budget(text: &str) -> Result<Period, String> {
    Some(text.parse::<Period>()?).filter(|budget| !budget.0.is_zero()).ok_or("expected more than no time".into())
}

impl Explore {
    pub fn execute(self) -> Exit {
        let (options, interruption) = (self.cluster.options()?, Interruption::watch()?);
        let exploration = self.exploration(&interruption)?;
        // Before the search, so that its results are not lost to a mistyped path.
        let json = self.json.as_deref().map(create).transpose()?;
        if self.out.ancestors().find(|path| path.exists()).is_some_and(|path| !path.is_dir()) {
            return Err(Stop::bad_input(format!("cannot write to {}: it is not a folder", self.out.display())));
        }
        let real = options.map(|options| interruption.start(options)).transpose()?;

        let (began, is_live) = (Instant::now(), io::stderr().is_terminal());
        let wipe = if is_live { "\r\x1b[K" } else { "" };
        let explored = exploration.run_on(real.as_ref(), |progress| match progress {
            Progress::Learned { requests, sweep } => {
                tell(format_args!(
                    "kubesquall: with no fault it sends {requests} requests; {sweep} single faults to try"
                ));
            }
            Progress::Tried(count) if is_live => {
                eprint!("{wipe}{count} schedules, {}s of {}", began.elapsed().as_secs(), self.budget)
            }
            Progress::Tried(count) if count.is_power_of_two() && count >= 16 => {
                tell(format_args!("kubesquall: {count} schedules"))
            }
            Progress::Tried(_) => {}
            Progress::Found(finding) => eprintln!("{wipe}kubesquall: found {}", finding.violation.name),
        });
        eprint!("{wipe}");
        real.iter().try_for_each(|real| self.cluster.finish(real, false))?;
        let mut explored = explored.or_else(|error| {
            interruption.check()?;
            Err(if matches!(error, Error::BadInput(_)) { Stop::bad_input(error) } else { Stop::cannot_tell(error) })
        })?;

        for finding in &mut explored.findings {
            let cannot_write = |error| Stop::cannot_tell(format!("cannot write to {}: {error}", self.out.display()));
            finding.write(&exploration.trial, &self.out).map_err(cannot_write)?;
        }
        show(&explored)?;
        if let Some(mut file) = json {
            writeln!(file, "{}", serde_json::to_string_pretty(&explored).map_err(io::Error::from)?)?;
        }
        interruption.check()?;
        Ok(match explored.findings.is_empty() {
            false => FAILED,
            true if explored.schedules > explored.coverage.inconclusive => PASSED,
            true => CANNOT_TELL,
        })
    }

    fn exploration(&self, interruption: &Interruption) -> Result<Exploration, Stop> {
        let command = (!self.command.is_empty()).then(|| Command::new(self.command.clone(), Path::new("")));
        let command = command.transpose().map_err(Stop::bad_input)?;
        let command = command.map(|command| Subject::Command(Command { env: self.env.clone(), ..command }));
        let scenario = match (&self.scenario, command) {
            (Some(path), None) => Scenario::load(path)?,
            (Some(path), subject) => Scenario { subject, ..Scenario::load_to_serve(path)? },
            (None, subject) => Scenario::of("command", subject.expect("clap asks for one or the other")),
        };
        let mut clouds = Cloud::select_all(&self.cloud, Path::new("")).map_err(Stop::bad_input)?;
        if clouds.is_empty() {
            clouds = scenario.clouds.clone().unwrap_or_default();
        }
        let accepted = self.accepted.as_deref().or(Some(Path::new(ACCEPTED)).filter(|path| path.exists()));
        let (more_faults, setting) = (parse_faults(&self.fault)?, self.setting.setting(interruption));
        Ok(Exploration {
            trial: Trial { seed: self.seed, more_faults, setting, ..Trial::of(scenario) },
            clouds,
            budget: self.budget.0,
            schedules: self.schedules.map(NonZero::get),
            shard: self.shard,
            jobs: self.jobs,
            accepted: accepted.map(Accepted::load).transpose()?.unwrap_or_default(),
        })
    }
}
