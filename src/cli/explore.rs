//! `kubesquall explore`.

use std::{
    io::{self, IsTerminal},
    num::NonZero,
    path::{Path, PathBuf},
    time::Instant,
};

use kubesquall::{
    command::Command,
    explore::{Accepted, Error, Exploration, Progress},
    period::Period,
    report::Part,
    scenario::{Scenario, Subject, Trial},
};

use super::{
    Exit, Stop,
    flags::{SharedFlags, clouds},
    real::Interruption,
    run::parse_faults,
    tell,
};

/// Read if it is there and no other is named.
const ACCEPTED: &str = "kubesquall-accepted.yaml";

/// Search for the faults that break an installer, and write each finding as a scenario.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubesquall explore -- ./install.sh
  kubesquall explore --budget 5m -- helm upgrade --install web ./chart --wait
  kubesquall explore scenarios/install.yaml --cloud all
  kubesquall explore web.yaml --schedules 4000 --budget 1h --shard 2/4 --json 2.json

Exit codes: 0 no finding, 1 findings, 2 bad input, 3 it fails even with no fault, or the harness could not tell.")]
pub struct Explore {
    /// A scenario that gives the subject, unless a command does, and what is there beforehand
    #[arg(required_unless_present = "command")]
    scenario: Option<PathBuf>,
    /// How long to search
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = budget)]
    budget: Period,
    /// Stop after this many schedules, counted over all shards
    #[arg(long, value_name = "N")]
    schedules: Option<NonZero<usize>>,
    /// Where to write the findings' scenarios
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// A list of findings that do not count, each with a reason [default: kubesquall-accepted.yaml]
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// A variable for the command: NAME to pass yours on, or NAME=value
    #[arg(long, value_name = "NAME", requires = "command")]
    env: Vec<String>,
    #[command(flatten)]
    shared: SharedFlags,
    /// The installer, which runs in a copy of the current folder
    #[arg(last = true)]
    command: Vec<String>,
}

fn budget(text: &str) -> Result<Period, String> {
    Some(text.parse::<Period>()?).filter(|budget| !budget.0.is_zero()).ok_or("expected more than no time".into())
}

impl Explore {
    pub fn execute(self) -> Exit {
        let (options, interruption) = (self.shared.cluster.options()?, Interruption::watch()?);
        let exploration = self.exploration(&interruption)?;
        self.shared.output.check()?;
        if self.out.ancestors().find(|path| path.exists()).is_some_and(|path| !path.is_dir()) {
            return Err(Stop::bad_input(format!("cannot write to {}: it is not a folder", self.out.display())));
        }
        let kind = options.as_ref().map(|options| options.kind.to_string());
        let names: Vec<&String> = exploration.clouds.iter().map(|cloud| &cloud.name).collect();
        let manner = format!("{:?}", (kind, names, self.schedules, &exploration.accepted));
        let part = Part::of(std::slice::from_ref(&exploration.trial), &manner, self.shared.shard);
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
        real.iter().try_for_each(|real| self.shared.cluster.finish(real, false))?;
        let mut explored = explored.or_else(|error| {
            interruption.check()?;
            Err(if matches!(error, Error::BadInput(_)) { Stop::bad_input(error) } else { Stop::cannot_tell(error) })
        })?;

        explored.provenance.part = Some(Part { runs: None, ..part });
        explored.provenance.gaps.extend(interruption.check().err().map(|_| "the search was interrupted".into()));
        let written = explored.findings.iter_mut().try_for_each(|finding| finding.write(&exploration.trial, &self.out));
        let code = self.shared.output.publish_search(&explored);
        if let Err(error) = written {
            tell(format_args!("error: cannot write to {}: {error}", self.out.display()));
        }
        interruption.check()?;
        Ok(code)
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
        let mut clouds = clouds(&self.shared.cloud)?;
        if clouds.is_empty() {
            clouds = scenario.clouds.clone().unwrap_or_default();
        }
        let accepted = self.accepted.as_deref().or(Some(Path::new(ACCEPTED)).filter(|path| path.exists()));
        let (more_faults, setting) = (parse_faults(&self.shared.fault)?, self.shared.setting.setting(interruption));
        Ok(Exploration {
            trial: Trial { seed: self.shared.seed, more_faults, setting, ..Trial::of(scenario) },
            clouds,
            budget: self.budget.0,
            schedules: self.schedules.map(NonZero::get),
            shard: self.shared.shard,
            jobs: self.shared.jobs,
            accepted: accepted.map(Accepted::load).transpose()?.unwrap_or_default(),
        })
    }
}
